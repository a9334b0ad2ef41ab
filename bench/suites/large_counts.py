"""Many rows that each say little: beside GPBoost's Vecchia-Laplace, and beside a Gaussian fit."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal, stats

import kriga
from harness import Array, Table, data_file, duration, peak_bytes

LENGTH = 0.05


@dataclass
class Case:
    name: str
    likelihood: str
    smoothness: float
    x: Array
    y: Array
    new: Array
    observed: Array

    def log_loss(self, mean: Array) -> float:
        """Of the test rows, at the predicted means alone."""
        family = stats.bernoulli if self.likelihood == "binomial" else stats.poisson
        return float(-family.logpmf(self.observed, mean).mean())


def matern_map(rows: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Places in the unit square, and a Matérn 3/2 field of sd 1 there, drawn on a fine torus."""
    side = 2048
    waves = 2 * np.pi * np.fft.fftfreq(side, 1.5 / side)
    amplitude = (3 / LENGTH**2 + waves[:, None] ** 2 + waves**2) ** -1.25
    amplitude /= np.sqrt(np.mean(amplitude**2))
    grid = np.fft.ifft2(amplitude * np.fft.fft2(random.normal(size=(side, side)))).real
    x = random.uniform(0, 1, (rows, 2))
    return x, ndimage.map_coordinates(grid, x.T * side / 1.5, order=1)


def binary_map(rows: int) -> Case:
    random = np.random.default_rng(0)
    x, f = matern_map(rows + rows // 4, random)
    y = 1.0 * (f + random.normal(size=len(f)) > 0)
    return Case("a binary map", "binomial", 1.5, x[:rows], y[:rows], x[rows:], y[rows:])


def trees(stride: int) -> Case:
    rows = np.loadtxt(data_file("count_rainforest_trees.csv"), delimiter=",", skiprows=1)[::stride]
    is_test = np.random.default_rng(0).uniform(size=len(rows)) < 0.1
    x, y = rows[:, :2], rows[:, 2]
    return Case("trees", "poisson", 0.5, x[~is_test], y[~is_test], x[is_test], y[is_test])


def ours(case: Case) -> Array:
    # A single starting value makes it one length for both columns, as GPBoost's is.
    gp = kriga.GP(f"matern{2 * case.smoothness:.0f}2(length={np.ptp(case.x) / 10})")
    return gp.fit(case.x, case.y, likelihood=case.likelihood).predict(case.new).mean


def gpboost(case: Case) -> Array:
    from gpboost import GPModel

    model = GPModel(
        gp_coords=case.x,
        cov_function="matern",
        cov_fct_shape=case.smoothness,
        gp_approx="vecchia",
        likelihood={"binomial": "bernoulli_probit", "poisson": "poisson"}[case.likelihood],
    )
    model.fit(case.y, X=np.ones(len(case.y)))
    result = model.predict(gp_coords_pred=case.new, X_pred=np.ones(len(case.new)))
    return np.asarray(result["mu"])


def fit_many(rows: int, shape: str, likelihood: str) -> tuple[float, int, float]:
    """The time, the peak memory, and the error in y's expected value at some of the rows.

    Gaussian rows are the same function with a noise of 1, which says about as much.
    """
    random = np.random.default_rng(0)
    if shape == "map":
        x, f = matern_map(rows, random)
    else:
        x = random.exponential(1, rows).cumsum()
        f = signal.lfilter([1], np.poly([0.99, 0.99]), random.normal(size=rows))
        f /= f.std()
    expected = {"gaussian": f, "binomial": stats.norm.cdf(f), "poisson": np.exp(f)}[likelihood]
    draw: Callable[[], Array] = {
        "gaussian": lambda: f + random.normal(size=rows),
        "binomial": lambda: 1.0 * (random.uniform(size=rows) < expected),
        "poisson": lambda: 1.0 * random.poisson(expected),
    }[likelihood]
    y, some = draw(), slice(None, None, 1 + rows // 10_000)
    started = time.perf_counter()
    mean = kriga.GP("matern32").fit(x, y, likelihood=likelihood).predict(x[some]).mean
    seconds = time.perf_counter() - started
    peak = peak_bytes()
    return seconds, peak, float(np.sqrt(np.mean((mean - expected[some]) ** 2)))


def beside_gaussian(rows: int) -> Table:
    table = Table(
        f"A `matern32` fit to {rows:,} simulated rows, with up to 10,000 predictions; the memory "
        "is the whole process's, and the RMSE is of y's expected value.",
        ["data", "likelihood", "time", "over the Gaussian", "peak memory", "RMSE"],
    )
    for shape, other in [("series", "poisson"), ("map", "binomial")]:
        times = []
        for likelihood in ("gaussian", other):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                seconds, peak, rmse = pool.apply(fit_many, (rows, shape, likelihood))
            times.append(seconds)
            cells = duration(seconds), f"{seconds / times[0]:.1f}×", f"{peak / 1e6:.0f} MB"
            table.add(shape, likelihood, *cells, f"{rmse:.3g}")
    return table


def run(quick: bool) -> Iterator[Table]:
    # First, since a child's peak memory starts at its parent's.
    yield beside_gaussian(15_000 if quick else 1_000_000)
    table = Table(
        "Fit and prediction of the test rows, run once, with the same kernel and link in both "
        "libraries and otherwise their defaults. The log loss is that of the predicted means.",
        ["data", "rows", "library", "time", "over kriga's", "log loss"],
    )
    for case in binary_map(1000 if quick else 20_000), trees(21 if quick else 1):
        times = []
        for library, predict in [("kriga", ours), ("GPBoost", gpboost)]:
            started = time.perf_counter()
            mean = predict(case)
            times.append(time.perf_counter() - started)
            cells = duration(times[-1]), f"{times[-1] / times[0]:.1f}×"
            table.add(case.name, len(case.y), library, *cells, f"{case.log_loss(mean):.4f}")
    yield table
