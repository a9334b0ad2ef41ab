"""The held-out error that the summary claims, over the error at new points."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.stats import qmc

import kriga
from harness import Array, Table, data_file

POINTS = 1000

# Training inputs and targets, and new ones.
Draw = tuple[Array, Any, Array, Any]
Function = Callable[[Array], Array]


def friedman(x: Array) -> Array:
    a, b, c, d, e = x.T[:5]
    return np.asarray(10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e)


def fading_slopes(x: Array) -> Array:
    return np.asarray(x @ (10 / np.arange(1, x.shape[1] + 1) ** 0.7))


def ishigami(x: Array) -> Array:
    a, b, c = np.pi * (2 * x.T - 1)
    return np.asarray(np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a))


def borehole(x: Array) -> Array:
    low = np.array([0.05, 100, 63070, 990, 63.1, 700, 1120, 9855])
    high = np.array([0.15, 50000, 115600, 1110, 116, 820, 1680, 12045])
    rw, r, tu, hu, tl, hl, length, kw = (low + (high - low) * x).T
    ratio = np.log(r / rw)
    resistance = ratio * (1 + 2 * length * tu / (ratio * rw**2 * kw) + tu / tl)
    return np.asarray(2 * np.pi * tu * (hu - hl) / resistance)


def rational(x: Array) -> Array:
    a, b, c, d, e, f, g = x.T
    return np.asarray(np.sin(2 * a) * (1 + b) / (1 + c * d) + 0.3 * e**2 + 0.1 * f * g - 1)


def scattered(f: Function, rows: int, inputs: int, noise: float, random: Generator) -> Draw:
    x = random.random((rows + POINTS, inputs))
    y = f(x) + random.normal(0, noise, len(x))
    return x[:rows], y[:rows], x[rows:], y[rows:]


def designed(f: Function, rows: int, inputs: int, random: Generator) -> Draw:
    x, new = qmc.LatinHypercube(inputs, seed=random).random(rows), random.random((POINTS, inputs))
    return x, f(x), new, f(new)


def two_classes(f: Function, rows: int, inputs: int, random: Generator) -> Draw:
    x, y, new, truth = scattered(f, rows, inputs, 1, random)
    return x, y > np.median(truth), new, truth > np.median(truth)


def nearly_repeated(inputs: int, random: Generator) -> Draw:
    x, y, new, truth = scattered(lambda x: np.sin(5 * x[:, :3]).sum(1), 60, inputs, 0.4, random)
    x, y = np.repeat(x, 4, 0), np.repeat(y, 4)
    return x + random.normal(0, 0.002, x.shape), y + random.normal(0, 0.02, len(y)), new, truth


def clustered(kernel: str, count: int, size: int, width: float, random: Generator) -> Draw:
    x = np.repeat(random.random((count, 2)), size, 0) + random.normal(0, width, (count * size, 2))
    points = np.r_[x, random.uniform(0.05, 0.95, (POINTS, 2))]
    y = kriga.GP(kernel).sample_functions(1, int(random.integers(1 << 30)))(points)[0]
    y += random.normal(0, 0.1, len(y))
    return x, y[: len(x)], points[len(x) :], y[len(x) :]


def real(name: str, target: str, rows: int, random: Generator) -> Draw:
    import pandas as pd

    frame = pd.read_csv(data_file(name)).drop(columns=["split", "fold"], errors="ignore")
    frame = frame.sample(frac=1, random_state=random)[: rows + POINTS]
    y, x = frame.pop(target).to_numpy(), frame.to_numpy(float)
    return x[:rows], y[:rows], x[rows:], y[rows:]


KINDS: dict[str, dict[str, Callable[[Generator], Draw]]] = {
    "many inputs": {
        "Friedman, 100 × 100": partial(scattered, friedman, 100, 100, 1),
        "Friedman, 40 × 40": partial(scattered, friedman, 40, 40, 1),
        "linear, 60 × 60": partial(scattered, fading_slopes, 60, 60, 1),
        "noise, 50 × 50": partial(scattered, lambda x: 0 * x[:, 0], 50, 50, 1),
    },
    "clustered": {
        "near repeats, 2 inputs": partial(nearly_repeated, 2),
        "near repeats, 5 inputs": partial(nearly_repeated, 5),
        "rough map, 20 clusters": partial(clustered, "matern12(length=0.2)", 20, 10, 0.015),
        "smooth map, 30 clusters": partial(clustered, "matern52(length=0.15)", 30, 8, 0.025),
    },
    "simulators": {
        "borehole, 80 × 8": partial(designed, borehole, 80, 8),
        "Ishigami, 100 × 3": partial(designed, ishigami, 100, 3),
        "Ishigami, 300 × 3": partial(scattered, ishigami, 300, 3, 0),
        "rational, 260 × 7": partial(scattered, rational, 260, 7, 0),
    },
    "classes": {
        "Friedman, 100 × 50": partial(two_classes, friedman, 100, 50),
        "linear, 60 × 60": partial(two_classes, fading_slopes, 60, 60),
        "ionosphere, 200 × 34": partial(real, "class_ionosphere.csv", "class", 200),
        "glass, 130 × 9": partial(real, "class_glass.csv", "type", 130),
    },
    "tables": {
        "concrete, 600 × 8": partial(real, "uci_concrete.csv", "strength_mpa", 600),
        "energy, 400 × 8": partial(real, "uci_energy.csv", "heating_load", 400),
        "yacht, 200 × 6": partial(real, "uci_yacht.csv", "residuary_resistance", 200),
        "Boston, 300 × 12": partial(real, "outlier_boston.csv", "medv", 300),
    },
}


def measure(gp: kriga.GP, draw: Draw) -> list[float]:
    x, y, new, truth = draw
    started = time.process_time()
    with warnings.catch_warnings(action="ignore", category=kriga.KrigaWarning):
        post = gp.fit(x, y)
    fitted = time.process_time()
    validation = post.report.validation
    cost = (time.process_time() - fitted) / (fitted - started)
    assert validation is not None
    met = post.predict(new).score(truth)
    loss = "rmse" if met.accuracy is None else "nll"
    claims = [getattr(s, loss) / getattr(met, loss) for s in (validation.scores, post.cv().scores)]
    return [*claims, met.coverage, cost]


def run(quick: bool) -> Iterator[Table]:
    draws = 3 if quick else 9
    table = Table(
        f"Claimed error over that at new points: RMSE, or for classes log loss. Medians of {draws} "
        "draws. The last column is the summary's CPU time over the fit's.",
        ["kind", "data", "the summary", "plain leave-one-out", "95% intervals cover", "cost"],
    )
    for kind, cases in KINDS.items():
        gp = kriga.GP(noise=0 if kind == "simulators" else None)
        for name, make in cases.items():
            results = [measure(gp, make(np.random.default_rng(seed))) for seed in range(draws)]
            summary, plain, coverage, cost = np.median(results, axis=0)
            covered = "" if kind == "classes" else f"{coverage:.1%}"
            table.add(kind, name, f"{summary:.2f}", f"{plain:.2f}", covered, f"{cost:.2f}")
    yield table
