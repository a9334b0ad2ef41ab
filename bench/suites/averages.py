"""Averages over many cells, beside the time of predicting those cells."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import kriga
from harness import Table, duration, timed


def run(quick: bool) -> Iterator[Table]:
    table = Table(
        "Averages on the log scale, Matérn 3/2.",
        ["solver", "rows", "cells", "predict", "one group", "groups of 2,500", "groups of 100"],
    )
    for solver, rows, side in (("dense", 300, 200 if quick else 1000), ("vecchia", 20_000, 200)):
        steps = np.stack(np.meshgrid(np.arange(side), np.arange(side)), -1).reshape(-1, 2)
        cells, widths = (steps + 0.5) / side, (side, 50, 10)
        random = np.random.default_rng(0)
        x = random.uniform(size=(rows, 2))
        y = np.exp(np.sin(9 * x[:, 0]) * np.cos(7 * x[:, 1]) + 0.3 * random.normal(size=rows))
        gp = kriga.GP("matern32(length=0.1)", noise=0.3)
        neighbors = 30 if solver == "vecchia" else None
        post = gp.condition(x, y, transform="log", solver=solver, neighbors=neighbors)
        jobs = [partial(post.average, cells, (steps // width) @ [1, side]) for width in widths]
        times = [timed(job, 0)[0] for job in (partial(post.predict, cells), *jobs)]
        table.add(solver, rows, side**2, *map(duration, times))
    yield table
