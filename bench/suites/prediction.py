"""Means and standard deviations at many points, from a model that is already conditioned."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import kriga
from harness import Table, race, simulated, standings
from peers import LIBRARIES, matern52


def run(quick: bool) -> Iterator[Table]:
    rows, points = (400, 1000) if quick else (2000, 10_000)
    x, y = simulated(rows)
    kernel = matern52(1.2, np.linspace(2, 5, 8))
    new, _ = simulated(points, seed=1)
    table = Table(
        "Mean and sd, Matérn 5/2 with 8 lengths. A model that kriga has fitted may take its sds "
        "from single precision; here it has learned only the noise.",
        ["model", "rows", "points", *LIBRARIES, "against the fastest"],
    )
    fixed = f"matern52(sd=fixed(1.2), length=fixed({np.linspace(2, 5, 8).tolist()}))"
    fitted = kriga.GP(fixed, "zero").fit(x, y, plug_in=True)
    libraries = {name: make(kernel, fitted.noise, x, y) for name, make in LIBRARIES.items()}
    contenders = {name: partial(library.predict, new) for name, library in libraries.items()}
    table.add("given", rows, points, *standings(race(contenders, 1e-7)))
    libraries["kriga"].posterior = fitted
    table.add("fitted", rows, points, *standings(race(contenders, 1e-3)))
    yield table
