"""The slopes of the sd, and of sampled functions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kriga


@pytest.mark.parametrize(("noise", "offset"), [(0.1, 0), (1e-3, 1e6)])
def test_the_slope_of_the_sd_is_that_of_its_formula(rng, noise, offset):
    x, new = rng.uniform(0, 5, (40, 2)), rng.uniform(-1, 6, (30, 2))
    length = np.array([1, 2])

    def k(a, b):
        return np.exp(-0.5 * (((a[:, None] - b) / length) ** 2).sum(2))

    weights = np.linalg.solve(k(x, x) + noise**2 * np.eye(40), k(x, new))
    sd = np.sqrt(1 - (weights * k(x, new)).sum(0))
    pulls = (x[:, None] - new) / length**2
    exact = -np.einsum("ij,ijd->jd", weights * k(x, new), pulls) / sd[:, None]
    post = kriga.GP("rbf(length=[1, 2])", "zero", noise).condition(x + offset, np.sin(x[:, 0]))
    assert_allclose(post.sd_gradient(new + offset), exact, atol=2e-5)


def test_it_follows_scales_warps_members_and_labels(rng):
    X = {"oil": rng.choice(["a", "b"], 40), "rate": np.exp(rng.uniform(-9, 0, 40))}
    y = np.exp(np.sin(np.log(X["rate"])) + (X["oil"] == "a") + 0.1 * rng.normal(size=40))
    post = kriga.GP("matern52(log(rate)) * category(oil)").fit(X, y, transform="log")
    rate = np.array([1e-7, 1e-3, 0.5])
    up, down = (post.predict({"oil": ["a"] * 3, "rate": rate * f}).sd_f for f in (1.0001, 0.9999))
    slopes = post.sd_gradient({"oil": ["a"] * 3, "rate": rate})
    assert len(post.members) > 1
    assert_allclose(slopes, ((up - down) / (2e-4 * rate))[:, None], rtol=1e-3)


def test_a_jump_nearby_does_not_count(rng):
    x = rng.uniform(0, 10, 30)
    post = kriga.GP("rbf(length=2) + step(0, at=5)", noise=0.3).condition(x, np.sin(x) + (x > 5))
    up, down = post.predict([5 + 3e-6, 5 + 1e-6]).sd_f
    assert post.sd_gradient([5 + 2e-6])[0, 0] == pytest.approx((up - down) / 2e-6, abs=1e-3)


def test_the_slopes_of_draws_are_theirs_and_spread_as_the_gradient_says(rng):
    x, new = rng.uniform(0, 5, (15, 2)), rng.uniform(0, 5, (4, 2))
    post = kriga.GP("rbf(length=1.5)", noise=0.2).condition(x, np.sin(x[:, 0]) + x[:, 1])
    draws = post.sample_functions(400, seed=1)
    slopes, whole = draws.gradient(new), post.gradient(new)
    assert slopes.shape == (400, 4, 2)
    step = np.array([0, 1e-5])
    assert_allclose(slopes[..., 1], (draws(new + step) - draws(new - step)) / 2e-5, atol=1e-4)
    assert np.abs((slopes.mean(0) - whole.mean) / whole.sd).max() < 0.2
    assert_allclose(slopes.std(0), whole.sd, rtol=0.2)


def test_rough_draws_have_no_slope(rng):
    x = rng.uniform(0, 5, 15)
    post = kriga.GP("matern12", noise=0.2).condition(x, np.sin(x))
    with pytest.raises(kriga.UnsupportedError, match="not differentiable"):
        post.sample_functions().gradient([1.0])
    assert post.sd_gradient([9.0]) > 0
