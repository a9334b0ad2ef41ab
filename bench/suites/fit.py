"""Whole fits on UCI sets: the same model as the peers', and the automatic fit."""

import statistics
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import WhiteKernel

import kriga
from harness import Array, Table, data_file, duration, standings, timed
from peers import GPyTorch, fit_libkriging, matern52

SETS = ("yacht", "energy", "concrete", "wine_red", "kin8nm", "power_plant")
SMALL_SETS = SETS[:3]
START_NOISE = 0.1**0.5


def training_rows(name: str, most: int) -> tuple[Array, Array]:
    frame = pd.read_csv(data_file(f"uci_{name}.csv{'.gz' if name == 'kin40k' else ''}"))
    values = frame[frame.pop("split") == "train"].to_numpy(float)[:most]
    return values[:, :-1], values[:, -1]


def standardised(values: Array) -> Array:
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)


def same_model(x: Array, y: Array) -> dict[str, tuple[float, float]]:
    """Each library's time and likelihood, from sd 1 and lengths 1."""
    start = matern52(1.0, np.ones(x.shape[1]))

    def ours() -> float:
        gp = kriga.GP(start.kriga, "zero")
        return gp.fit(x, y, objective="ml", starts=1).log_marginal_likelihood

    def scikit_learn() -> float:
        model = GaussianProcessRegressor(start.sklearn + WhiteKernel(START_NOISE**2))
        return model.fit(x, y).log_marginal_likelihood_value_

    def gpytorch() -> float:
        return GPyTorch(matern52(1.0, np.ones(x.shape[1])), START_NOISE, x, y).fit()

    ways = {"kriga": ours, "scikit-learn": scikit_learn, "GPyTorch": gpytorch}
    return {name: timed(way, budget=0.5) for name, way in ways.items()}


def beside_the_same_model(quick: bool) -> Table:
    warnings.simplefilter("ignore", ConvergenceWarning)
    table = Table(
        "Matérn 5/2 by maximum likelihood from one start on standardised data, the peers with "
        "L-BFGS; and kriga's automatic fit on the raw data. Ratios are to the faster peer.",
        [
            *("set", "n", "kriga", "scikit-learn", "GPyTorch", "ratio"),
            *("log likelihood, less the better peer's", "automatic fit", "ratio"),
        ],
    )
    ratios = []
    for name in SETS[:2] if quick else SETS:
        x, y = training_rows(name, 150 if quick else 2000)
        times, likelihoods = zip(
            *same_model(standardised(x), standardised(y)).values(), strict=True
        )
        automatic, _ = timed(lambda x=x, y=y: kriga.fit(x, y), budget=0.5)
        ratios.append((min(times[1:]) / times[0], min(times[1:]) / automatic))
        table.add(
            *(name, len(y), *map(duration, times), f"{ratios[-1][0]:.1f}×"),
            f"{likelihoods[0] - max(likelihoods[1:]):+.2f}",
            *(duration(automatic), f"{ratios[-1][1]:.1f}×"),
        )
    same, whole = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    table.add("geometric mean", "", "", "", "", f"{same:.1f}×", "", "", f"{whole:.1f}×")
    return table


def small_fits(quick: bool) -> Table:
    table = Table(
        "Small fits by maximum likelihood from one start, with a constant mean. libKriging's "
        "Matérn 5/2 is a product over the inputs, and so not quite the same model.",
        ["set", "n", "kriga", "libKriging", "ratio", "log likelihood, less libKriging's"],
    )
    for name in SMALL_SETS[:1] if quick else SMALL_SETS:
        x, y = map(standardised, training_rows(name, 2000))
        gp = kriga.GP(f"matern52(sd=1, length={[1] * x.shape[1]})")
        ours, posterior = timed(partial(gp.fit, x, y, objective="ml", starts=1), budget=0.5)
        theirs, likelihood = timed(partial(fit_libkriging, x, y), budget=0.5)
        lead = f"{posterior.log_marginal_likelihood - likelihood:+.2f}"
        table.add(name, len(y), *standings({"kriga": ours, "libKriging": theirs}), lead)
    return table


def beside_catboost(quick: bool) -> Table:
    table = Table(
        "The automatic fit of kin40k's first rows, and CatBoost at its defaults.",
        ["n", "kriga", "CatBoost", "kriga over CatBoost"],
    )
    for rows in (200,) if quick else (2000, 3000):
        x, y = training_rows("kin40k", rows)
        ours, _ = timed(partial(kriga.fit, x, y), budget=0.5)
        trees = CatBoostRegressor(verbose=False, allow_writing_files=False)
        theirs, _ = timed(partial(trees.fit, x, y), budget=0.5)
        table.add(rows, duration(ours), duration(theirs), f"{ours / theirs:.2f}")
    return table


def run(quick: bool) -> Iterator[Table]:
    yield beside_the_same_model(quick)
    yield small_fits(quick)
    yield beside_catboost(quick)
