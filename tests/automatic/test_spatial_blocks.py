"""The automatic fit of dense fields."""

import numpy as np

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
