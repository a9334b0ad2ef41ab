import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga

DATES = pd.date_range("2001-01-01", periods=60, freq="MS")
YEARS = ((DATES - DATES[0]).days / 365.25).to_numpy()


@pytest.mark.parametrize("solver", ["dense", "state_space", "vecchia"])
def test_a_linear_means_trend_is_that_of_generalised_least_squares(rng, solver):
    y = 10 + 0.5 * YEARS + rng.normal(0, 0.3, 60)
    gp = kriga.GP("matern12(length=30d, sd=0.2)", "linear", 0.3)
    post = gp.condition({"date": DATES}, y, solver=solver)
    basis = np.c_[np.ones(60), YEARS]
    lags = np.abs(np.subtract.outer(YEARS, YEARS)) * 365.25
    weighted = np.linalg.solve(0.04 * np.exp(-lags / 30) + 0.09 * np.eye(60), basis).T
    covariance = np.linalg.inv(weighted @ basis)
    expected = (covariance @ weighted @ y)[1] + 1.959964 * covariance[1, 1] ** 0.5 * np.r_[-1:2]
    (trend,) = post.report.trends
    assert (trend.input, trend.per) == ("date", "year")
    assert_allclose([trend.lower, trend.slope, trend.upper], expected, rtol=1e-4)
    assert_allclose([c.value for c in post.report.coefficients], post.mean_coefficients)
    assert "The mean's coefficients" in str(post)


@pytest.mark.parametrize("solver", ["dense", "weight_space"])
def test_a_linear_terms_trend_is_its_gradient(rng, solver):
    X = rng.uniform(0, 5, (40, 2))
    y = 2 * X[:, 0] + np.resize([0.3, -0.3], 40)
    post = kriga.GP("linear(sd=3)", noise=0.3).condition(X, y, solver=solver)
    gradient = post.gradient(X[:1])
    trends = post.report.trends
    assert_allclose([t.slope for t in trends], gradient.mean[0], atol=1e-9)
    assert_allclose([t.upper - t.slope for t in trends], 1.959964 * gradient.sd[0], rtol=1e-5)


def test_a_trend_is_told_in_words():
    flat = 10 + np.resize([0.3, -0.3, -0.3, 0.3], 60)
    gp = kriga.GP("linear()")
    assert "not distinguishable from none" in str(gp.fit({"date": DATES}, flat))
    growing = gp.fit({"date": DATES}, 1.25**YEARS * (flat + 1000), transform="log")
    assert "Trend in date: 25% per year" in str(growing)


def test_time_is_not_called_idle_beside_a_large_offset_between_labels(rng):
    t, second = np.sort(rng.uniform(0, 30, 50)), np.arange(50) % 2
    X = {"time": t, "tel": np.array(["a", "b"])[second]}
    post = kriga.fit(X, 20 * np.sin(t / 1.6) + rng.normal(0, 4, 50) - 5200 * second)
    assert "time under 1%" in str(post)


def test_a_fixed_noise_enters_sd_y_as_it_was_given(rng):
    X = rng.uniform(0, 5, (12, 2))
    y = np.sin(X[:, 0]) + np.cos(X[:, 1]) + rng.normal(0, 0.1, 12)
    p = kriga.GP("matern52", noise=0.1).fit(X, y).predict(X)
    assert_allclose(np.sqrt(p.sd_y**2 - p.sd_f**2), 0.1, rtol=1e-6)
