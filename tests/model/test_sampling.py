import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

x = np.array([-1.0, -0.3, 0.0, 0.2, 0.9, 2.0])
train = np.linspace(-1, 1, 9)
post = kriga.GP("matern32(length=0.8) + white(sd=0.1)", "linear", 0.1).condition(
    train, np.sin(3 * train)
)


def assert_moments(draws, mean, covariance):
    """Within four and a half standard errors."""
    sds, error = np.sqrt(np.diag(covariance)), 4.5 / np.sqrt(len(draws))
    assert_allclose((draws.mean(axis=0) - mean) / sds, 0, atol=error)
    assert_allclose((np.cov(draws.T) - covariance) / np.outer(sds, sds), 0, atol=1.5 * error)


def test_prior_moments_with_and_without_noise():
    gp = kriga.GP("rbf() + bias() + white(sd=0.5)", 2.0, 0.4)
    smooth = kriga.Kernel("rbf() + bias()")(x)
    assert_moments(gp.sample(x, 40_000), 2, smooth)
    assert_moments(gp.sample(x, 40_000, noisy=True), 2, smooth + (0.25 + 0.16) * np.eye(6))


def test_a_subset_of_a_posterior_draw_has_the_sub_block():
    draws = post.sample(np.append(x, np.linspace(-2, 2, 100)), 30_000, seed=3)[:, :6]
    assert_moments(draws, post.predict(x).mean, post.covariance(x))


@pytest.mark.parametrize(
    "formula",
    [
        "matern12(x) + 2 * rq(x, alpha=0.6)",
        "periodic(x, period=1.3) * (bias() + linear(x))",
        "polynomial(x, degree=2) + matern52(x) * category(kind, correlation=0.3)",
    ],
)
def test_whole_prior_functions_have_the_kernel(formula):
    points = pd.DataFrame({"x": x, "kind": list("aabbca")})
    draws = kriga.GP(formula).sample_functions(1500, seed=1)(points)
    assert_moments(draws, 0, kriga.Kernel(formula)(points))


def test_whole_posterior_functions_can_be_evaluated_anywhere():
    functions = post.sample_functions(1500, seed=1)
    draws = functions(x)
    assert_moments(draws, post.predict(x).mean, post.covariance(x))
    assert_allclose(functions(x[::-2]), draws[:, ::-2], atol=1e-11)


@pytest.mark.parametrize("points", [1500, 30_000])
def test_a_dense_grid_gives_smooth_draws_through_noise_free_data(points):
    grid = np.append(np.linspace(-2, 2, points), train)
    draws = kriga.GP("rbf(length=0.3)", noise=0).condition(train, train**2).sample(grid, 2)
    assert_allclose(draws[:, points:], [train**2] * 2, atol=1e-5)
    assert np.abs(np.diff(draws[:, :points], 2)).max() < 2e-3
    assert np.abs(draws[0, :100] - draws[1, :100]).max() > 0.01


def test_seeds():
    assert_array_equal(post.sample(x, 3, seed=7), post.sample(x, 5, seed=7)[:3])
    assert not np.allclose(post.sample(x, 3, seed=7), post.sample(x, 3, seed=8))
