"""Means and standard deviations at many points, from a model that is already conditioned."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from harness import Table, race, simulated, standings
from peers import LIBRARIES, matern52


def run(quick: bool) -> Iterator[Table]:
    rows, points = (400, 1000) if quick else (2000, 10_000)
    problem = (matern52(1.2, np.linspace(2, 5, 8)), 0.15, *simulated(rows))
    new, _ = simulated(points, seed=1)
    table = Table(
        "Mean and sd, Matérn 5/2 with 8 lengths.",
        ["rows", "points", *LIBRARIES, "against the fastest"],
    )
    contenders = {name: partial(make(*problem).predict, new) for name, make in LIBRARIES.items()}
    table.add(rows, points, *standings(race(contenders, 1e-7)))
    yield table
