"""A scikit-learn program with only its import changed, and what that import costs."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor as Theirs
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

from harness import Table, duration, race, simulated, standings, timed
from kriga.sklearn import GaussianProcessRegressor as Ours

REGRESSORS = {"kriga": Ours, "scikit-learn": Theirs}
IMPORT = "import numpy, time; t = time.perf_counter(); import kriga; print(time.perf_counter() - t)"


def fits(base: Any, rows: int) -> dict[str, float]:
    x, y = simulated(rows)
    kernel = ConstantKernel() * base + WhiteKernel()
    results = {name: timed(partial(make(kernel).fit, x, y)) for name, make in REGRESSORS.items()}
    ours, theirs = (model.log_marginal_likelihood_value_ for _, model in results.values())
    if ours < theirs - 0.01:
        sys.exit(f"kriga's log likelihood is {ours:.3f}, and scikit-learn's {theirs:.3f}")
    return {name: seconds for name, (seconds, _) in results.items()}


def one_point(return_std: bool) -> dict[str, float]:
    x, y = simulated(201)
    kernel = ConstantKernel() * Matern(np.full(8, 3.0), nu=2.5) + WhiteKernel(0.02)
    models = {name: make(kernel, optimizer=None) for name, make in REGRESSORS.items()}
    ways = {
        name: partial(model.fit(x[1:], y[1:]).predict, x[:1], return_std=return_std)
        for name, model in models.items()
    }
    return race(ways, 1e-9, budget=0.5)


def run(quick: bool) -> Iterator[Table]:
    table = Table(
        "`kriga.sklearn.GaussianProcessRegressor` on 8 inputs. Its fits reach scikit-learn's log "
        "likelihood, to 0.01 or better.",
        ["job", "n", *REGRESSORS, "ratio"],
    )
    rows = 200 if quick else 2000
    table.add("fit, Matérn 5/2", rows, *standings(fits(Matern(np.ones(8), nu=2.5), rows)))
    table.add("fit, RBF", rows, *standings(fits(RBF(np.ones(8)), rows)))
    table.add("predict one point", 200, *standings(one_point(return_std=False)))
    table.add("predict one point with its sd", 200, *standings(one_point(return_std=True)))
    yield table

    table = Table("Importing, after NumPy.", ["module", "time"])
    with tempfile.TemporaryDirectory() as cache:  # For byte code, which pip would have compiled.
        command = [sys.executable, "-X", f"pycache_prefix={cache}", "-c", IMPORT]
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        times = [float(subprocess.check_output(command, env=environment)) for _ in range(7)]
    table.add("kriga", duration(min(times)))
    yield table
