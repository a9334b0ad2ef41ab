import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga

DATES = pd.date_range("2001-01-01", periods=60, freq="MS")
YEARS = ((DATES - DATES[0]).days / 365.2425).to_numpy()


@pytest.mark.parametrize("solver", ["dense", "state_space", "vecchia"])
def test_a_linear_means_trend_is_that_of_generalised_least_squares(rng, solver):
    y = 10 + 0.5 * YEARS + rng.normal(0, 0.3, 60)
    gp = kriga.GP("matern12(length=30d, sd=0.2)", "linear", 0.3)
    post = gp.condition({"date": DATES}, y, solver=solver)
    basis = np.c_[np.ones(60), YEARS]
    lags = np.abs(np.subtract.outer(YEARS, YEARS)) * 365.2425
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
    assert re.search(r"Trend in date: rises by 2[45]\.\d+% \(.+% to .+%\) a year", str(growing))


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


def test_a_trend_and_a_cycle_are_sums_of_the_exact_posterior(rng):
    t = np.arange(60.0)
    y = 0.1 * t + np.cos(2 * np.pi * (t - 2) / 6) + rng.normal(0, 0.3, 60)
    formula = "matern32(length=40) + matern12(length=2, sd=0.2) + periodic(period=6, length=1)"
    report = kriga.GP(formula, noise=0.3).condition(t, y).report

    def posterior(points, weights, term):
        """With a flat prior on a constant and a line."""
        r, basis = np.abs(t[:, None] - t), np.c_[np.ones(60), t]
        C = slow(r) + 0.04 * np.exp(-r / 2) + season(r) + 0.09 * np.eye(60)
        system = np.block([[C, basis], [basis.T, np.zeros((2, 2))]])
        line = [0, weights @ points if term is slow else 0]
        cross = np.r_[term(np.abs(t[:, None] - points)) @ weights, line]
        solved = np.linalg.solve(system, cross)
        variance = weights @ term(np.abs(points[:, None] - points)) @ weights - cross @ solved
        return solved[:60] @ y + 1.959964 * variance**0.5 * np.r_[-1:2]

    def slow(r):
        return (1 + 3**0.5 * r / 40) * np.exp(-(3**0.5) * r / 40)

    def season(r):
        return np.exp(-2 * np.sin(np.pi * r / 6) ** 2)

    grid = (np.arange(1000) + 0.5) * 59 / 1000
    (trend,), (cycle,) = report.trends, report.cycles
    slope = posterior(grid, (grid - 29.5) / ((grid - 29.5) ** 2).sum(), slow)
    assert_allclose([trend.lower, trend.slope, trend.upper], slope, rtol=1e-4)
    size = posterior(np.array([2, 5]), np.array([1, -1]), season)
    assert_allclose([cycle.lower, cycle.size, cycle.upper], size, rtol=1e-6)
    assert (cycle.peak, cycle.highest) == (56, "at 56")


@pytest.mark.parametrize("transform", ["none", "sqrt", "log"])
def test_a_trend_and_a_cycle_are_in_the_units_of_y_on_any_scale(rng, transform):
    y = 100 + 2 * YEARS + 3 * np.cos(2 * np.pi * (DATES.month - 5) / 12) + rng.normal(0, 0.2, 60)
    post = kriga.fit({"date": DATES}, y, transform=transform)
    (trend,), (cycle,) = post.report.trends, post.report.cycles
    assert trend.percent == cycle.percent == (transform == "log")
    expected = [1.92, 5.88] if trend.percent else [2, 6]
    assert_allclose([trend.slope, cycle.size], expected, rtol=0.05)
    assert "cycle of 1 year in date: " in str(post)
    assert " from trough to peak, highest in May." in str(post)
    assert json.loads(post.report.json())["cycles"][0]["size"] == cycle.size
    assert str(kriga.deserialize(post.serialize())) == str(post)


def test_a_cycle_that_differs_by_label_is_told_for_the_commonest(rng):
    hours = pd.date_range("2024-03-01", periods=96, freq="h")
    hours, site = hours.append(hours[:72]), np.repeat(["north", "south"], [96, 72])
    y = np.where(site == "north", 2, -2) * np.cos(2 * np.pi * (hours.hour - 14) / 24)
    gp = kriga.GP("periodic(time, period=fixed(1d)) * category(site)")
    (cycle,) = gp.fit({"time": hours, "site": site}, y + rng.normal(0, 0.1, 168)).report.cycles
    assert (cycle.where, cycle.highest) == ("site north", "at 14:00")
    assert cycle.size == pytest.approx(4, rel=0.05)


def test_the_trend_of_values_with_no_noise():
    t = np.arange(40.0)
    for y, slope in [(2 * t, 2), (t**2, 39), (1e6 - 0.5 * t + np.sin(t), -0.5)]:
        assert kriga.fit(t, y).report.trends[0].slope == pytest.approx(slope, rel=0.001)


def test_a_trend_that_a_drifting_cycle_carries_is_told_as_closely(rng):
    y = 2 * YEARS + 3 * np.cos(2 * np.pi * YEARS) + rng.normal(0, 0.2, 60)
    gp = kriga.GP("periodic(period=1y, length=9, sd=15) * matern32(length=25y)", noise=0.2)
    (trend,) = gp.condition({"date": DATES}, y).report.trends
    assert 1.8 < trend.lower < trend.upper < 2.2
