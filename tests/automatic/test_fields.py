"""The automatic fit of dense fields."""

import numpy as np
import pandas as pd

import kriga

SIDE = np.linspace(0, 1, 62)
GRID = np.stack(np.meshgrid(SIDE, SIDE), axis=-1).reshape(-1, 2)
GAP = (np.hypot(*(GRID % 0.5 - 0.25).T) < 0.13) & (GRID.min(axis=1) < 0.5)  # Three round holes.


def observe(gp):
    return gp.sample_functions(1, seed=4)(GRID)[0] + np.random.default_rng(0).normal(
        0, gp.noise, len(GRID)
    )


def error_in_gaps(post, y):
    return post.predict(GRID[GAP]).score(y[GAP]).rmse


def test_gaps_overrule_the_likelihood():
    y = observe(kriga.GP("rbf(length=0.25) + rbf(length=0.025, sd=0.1)", noise=0.01))
    fractions = []
    with kriga.Execution(progress=lambda _, fraction: fractions.append(fraction)):
        chosen = kriga.fit(GRID[~GAP], y[~GAP])
    smoother = kriga.GP("matern52").fit(GRID[~GAP], y[~GAP])
    assert smoother.log_marginal_likelihood > chosen.log_marginal_likelihood
    assert error_in_gaps(chosen, y) < 0.9 * error_in_gaps(smoother, y)
    assert any(fractions)


def test_a_smooth_field_keeps_a_smooth_kernel():
    truth = kriga.GP("rbf(length=0.1)", noise=0.05)
    y = observe(truth)
    chosen = kriga.fit(GRID[~GAP], y[~GAP])
    assert str(chosen.kernel).startswith("rbf")
    assert error_in_gaps(chosen, y) < 1.05 * error_in_gaps(truth.condition(GRID[~GAP], y[~GAP]), y)


def test_chance_on_few_rows_does_not_overrule_the_likelihood():
    X = np.random.default_rng(1).uniform(0, 1, (3100, 2))
    y = kriga.GP("matern32(length=0.2)", noise=0.1).sample(X, seed=1, noisy=True)[0]
    assert str(kriga.fit(X, y).kernel).startswith("matern32")


def test_the_satellites_clouds_are_filled_by_a_rough_kernel(data_file):
    frame = pd.read_csv(data_file("heaton_satellite_temps.csv.gz"))
    known = frame.pop("split") == "train"
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    corner = known & X.le(X[known].median()).all(axis=1)  # Where Matérn 3/2 is the likelier.
    assert str(kriga.fit(X[corner], y[corner]).kernel).startswith("matern12")
