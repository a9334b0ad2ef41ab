"""What the summary says must be so; where it cannot tell, it says nothing."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga

MONTHS = pd.date_range("2001-01-01", periods=48, freq="MS")


def test_a_line_beside_a_warped_input_has_the_slope_of_least_squares(rng):
    a, b = rng.lognormal(0, 1.5, 80), rng.normal(size=80)
    y = np.log(a) + b + rng.normal(0, 0.1, 80)
    gp = kriga.GP("linear(log(a), b, sd=100)", noise=0.1)
    (trend,) = gp.condition({"a": a, "b": b}, y).report.trends
    basis = np.c_[np.ones(80), np.log(a), b]
    inverse = np.linalg.inv(basis.T @ basis)
    expected = (inverse @ basis.T @ y)[2] + 0.1959964 * inverse[2, 2] ** 0.5 * np.r_[-1:2]
    assert trend.input == "b"
    assert_allclose([trend.lower, trend.slope, trend.upper], expected, rtol=1e-4)


def test_a_hump_along_a_depth_is_no_trend(rng):
    depth, noise = rng.uniform(0, 10, 80), rng.normal(0, 0.05, 80)
    assert not kriga.fit({"depth": depth}, np.exp(-((depth - 3.5) ** 2) / 8) + noise).report.trends
    assert kriga.fit({"depth": depth}, np.tanh(depth - 4) + noise).report.trends[0].lower > 0


def test_a_line_that_shares_its_input_is_no_trend(rng):
    X = {"a": rng.normal(size=40), "b": rng.normal(size=40)}
    y = X["a"] + X["b"] + rng.normal(0, 0.1, 40)
    post = kriga.GP("linear(a, b) + rbf(a)", noise=0.1).condition(X, y)
    assert [trend.input for trend in post.report.trends] == ["b"]
    assert not kriga.fit(X, y).report.trends


def test_a_lone_warped_input_has_no_one_slope():
    dose = np.geomspace(0.1, 300, 24)
    gp = kriga.GP("matern52(log(dose), length=3, sd=3)", noise=0.1)
    assert not gp.condition({"dose": dose}, 8 / (1 + dose / 3)).report.trends


def test_a_classifiers_trend_is_the_slope_at_the_average_level(rng):
    X = rng.normal(size=(200, 2))
    y = np.where(2 * X[:, 0] + rng.normal(size=200) > 0, "b", "a")
    post = kriga.GP("linear(sd=5)").condition(X, y)
    trend = post.report.trends[0]
    assert trend.lower < 2 / np.sqrt(2 * np.pi) < trend.upper
    assert 0.2 < trend.upper - trend.lower < 0.8
    assert "at the rows' average level" in str(post)


@pytest.mark.parametrize("names", [["a", "b"], ["b", "a"], [7, 3]])
def test_a_trend_averages_the_labels_whatever_their_names(names):
    X = {"date": np.tile(MONTHS, 2), "s": np.repeat(names, 48)}
    years = ((MONTHS - MONTHS[0]).days / 365.2425).to_numpy()
    gp = kriga.GP("matern52(date, length=9y, sd=50) * category(s)", noise=0.01)
    post = gp.condition(X, np.r_[100 + 12 * years, 200 - 8 * years])
    assert post.report.trends[0].slope == pytest.approx(2, abs=0.01)
    assert "the trend in date is an average over s" in str(post)


@pytest.mark.parametrize(("quality", "cycles"), [(0.3, 0), (0.6, 0), (3, 1)])
def test_an_oscillator_is_a_cycle_only_if_it_swings(rng, quality, cycles):
    gp = kriga.GP(f"sho(period=9, quality={quality})", noise=0.1)
    assert len(gp.condition(np.arange(30), rng.normal(size=30)).report.cycles) == cycles


def test_numbers_that_are_only_compared_are_labels(rng):
    X = {"t": np.tile(np.arange(10.0), 4), "chick": np.repeat([1.0, 2, 30, 40], 10)}
    y = X["t"] + np.repeat(rng.normal(size=4), 10)
    post = kriga.GP("rbf(t, length=9, sd=9) + category(chick)", noise=0.1).condition(X, y)
    gradient = post.gradient(X)
    assert_allclose(gradient.mean[:, 0], 1, atol=0.15)
    assert not gradient.mean[:, 1].any()
    assert not gradient.sd[:, 1].any()
    assert post.cv(block=5).scores.rmse == post.cv(block=5, block_by=["t"]).scores.rmse
    assert [trend.input for trend in post.report.trends] == ["t"]
    ahead = post.ahead(1)
    assert (ahead["t"].tolist(), ahead["chick"].tolist()) == ([10] * 4, [1, 2, 30, 40])
    assert post.predict(ahead).mean.shape == (4,)


@pytest.mark.parametrize(("rows", "told"), [(8, False), (30, True)])
def test_a_few_rows_tell_no_coverage(rng, rows, told):
    post = kriga.GP("rbf", noise=1).condition(np.arange(rows), rng.normal(size=rows))
    assert "RMSE" in str(post)
    assert ("intervals cover" in str(post)) == told


def test_a_long_kernel_has_a_line_a_term_and_its_labels_are_named(rng):
    X = {name: rng.normal(size=40) for name in ("height", "width", "depth")}
    X |= {"site": rng.choice(list("abc"), 40), "a + b": rng.choice(list("xy"), 40)}
    line = "linear(height, width, depth, length=[fixed(1.5), fixed(2.5), fixed(3.5)])"
    gp = kriga.GP(f'category(site) + category("a + b") + {line}')
    post = gp.fit(X, X["width"] + rng.normal(size=40))
    assert '\n              + category("a + b", correlation=' in str(post)
    assert "\n              + linear(height, width, depth, center=[…], length=[…]" in str(post)
    assert "category_1.sd (site)" in str(post)
    assert 'category_2.sd ("a + b")' in str(post)
    assert "fixed(2.5)" in post.report.kernel


def test_years_and_a_large_cycle_are_told_in_plain_words():
    year = 2000 + np.arange(48) / 12
    y = 100 ** ((1 + np.cos(2 * np.pi * year)) / 2) * 1.1 ** (year - 2000)
    gp = kriga.GP("periodic(period=1, sd=3) + linear", noise=0.01)
    text = str(gp.condition({"year": year}, y, transform="log"))
    assert "%) a year." in text
    assert "cycle of 1 year in year: the peak is 100.0 (" in text
