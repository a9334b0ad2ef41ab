import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


def months(count):
    return pd.DataFrame({"date": pd.date_range("2000", periods=count, freq="MS")})


def is_structural(post):
    return "wiener" in post.kernel.formula


def test_a_short_random_walk_is_forecast_honestly(rng):
    t, shares = np.arange(30.0), []
    for _ in range(100):
        y = rng.normal(0.3, 1, 30).cumsum() + rng.normal(0, 1, 30)
        shares.append(kriga.fit(t[:20], y[:20]).predict(t[20:]).score(y[20:]).coverage)
    assert np.mean(shares) > 0.9


def test_office_hours_say_little_of_the_night(rng):
    t, shares = pd.date_range("2024-03-01", periods=480, freq="h"), []
    seen = (t.hour >= 9) & (t.hour <= 17)
    for _ in range(5):
        y = 15 + 5 * np.cos(2 * np.pi * (t.hour.to_numpy() - 13) / 24) + rng.normal(0, 0.5, 480)
        post = kriga.fit({"t": t[seen]}, y[seen])
        shares.append(post.predict({"t": t[~seen]}).score(y[~seen]).coverage)
    assert np.median(shares) > 0.85


def test_a_short_series_is_an_average_of_few_members_that_widens_with_the_horizon():
    rng = np.random.default_rng(0)
    step, dates = np.arange(72), months(72)
    f = 0.3 * step + 4 * np.sin(np.pi * step / 6) + rng.normal(0, 0.5, 72).cumsum()
    post = kriga.fit(dates[:48], (f + rng.normal(0, 0.5, 72))[:48])
    assert is_structural(post)
    assert [cycle.period for cycle in post.report.cycles] == [365.2425]
    assert 5 < len(post.members) < 40
    p = post.predict(dates[48:])
    assert p.sd_y[-1] > 1.5 * p.sd_y[0]
    assert p.score(f[48:]).rmse < np.std(f[48:])


def test_a_forecast_does_not_depend_on_the_unit_of_y():
    y, dates = np.random.default_rng(1).normal(size=30).cumsum(), months(36)
    small, large = (kriga.fit(dates[:30], y * unit).predict(dates[30:]) for unit in (1e-6, 1e6))
    assert_allclose(1e12 * small.upper, large.upper, rtol=1e-3)


def test_a_walk_is_given_no_season():
    rng = np.random.default_rng(2)
    posts = [kriga.fit(months(60), rng.normal(size=60).cumsum()) for _ in range(20)]
    assert sum(len(post.report.cycles) > 0 for post in posts) <= 2


@pytest.mark.parametrize("curve", [np.sin, np.tanh, lambda x: np.exp(-x * x)])
def test_a_smooth_curve_is_not_taken_for_a_walk(curve):
    x = np.linspace(-3, 4, 25)
    assert not is_structural(kriga.fit(x, curve(x) + np.random.default_rng(0).normal(0, 0.02, 25)))


def test_holidays_shift_a_long_series_that_keeps_its_cycle():
    rng = np.random.default_rng(0)
    t = pd.date_range("2010", periods=3000)
    kind = rng.choice(["plain", "holiday", "eve"], 3000, p=[0.92, 0.04, 0.04])
    f = -6.0 * (kind == "holiday") + 2.0 * (kind == "eve") - 3.0 * (t.day_of_week >= 5)
    y = f + rng.normal(0, 0.05, 3000).cumsum() + rng.normal(0, 0.5, 3000)
    post = kriga.fit({"date": t, "kind": kind}, y)
    assert post.report.solver.name == "state_space"
    assert [cycle.period for cycle in post.report.cycles] == [7]
    plain, holiday = post.predict({"date": t[[-1, -1]], "kind": ["plain", "holiday"]}).mean
    assert holiday - plain == pytest.approx(-6, abs=0.2)


def test_the_gradient_of_a_walk_is_its_rise_over_a_step(rng):
    years = np.arange(1980.0, 2020)
    post = kriga.fit({"year": years}, rng.normal(1, 1, 40).cumsum(), transform="none")
    assert "wiener" in str(post.kernel)
    slope = post.gradient({"year": [1990, 2025]})
    ends = {"year": [1989.5, 1990.5, 2024.5, 2025.5]}
    differences = np.kron(np.eye(2), [-1, 1])
    variances = np.diag(differences @ post.covariance(ends) @ differences.T)
    assert slope.mean[:, 0] == pytest.approx(differences @ post.predict(ends).mean)
    assert slope.sd[:, 0] == pytest.approx(np.sqrt(variances))


def test_a_weekend_may_change_the_shape_of_its_days():
    t = pd.date_range("2024-01-01", periods=24 * 7 * 5, freq="h")
    peak = np.where(t.day_of_week >= 5, 14, 8)
    f = 10 * np.exp(-(((t.hour.to_numpy() - peak) / 2) ** 2)) + 6 * np.sin(t.hour.to_numpy() / 7.6)
    y = f + np.random.default_rng(0).normal(0, 0.5, len(t))
    post = kriga.fit({"t": t[:-168]}, y[:-168], transform="none")
    assert is_structural(post)
    assert sorted(cycle.period for cycle in post.report.cycles) == [1, 7]
    assert post.predict({"t": t[-168:]}).score(f[-168:]).rmse < 0.7


@pytest.mark.parametrize("rate", [0.02, -0.02])
def test_steady_growth_or_decay_is_forecast_far_beyond_the_values_seen(rate):
    y = 100 * np.exp(rate * np.arange(240) + np.random.default_rng(0).normal(0, 0.02, 240))
    p = kriga.fit(months(120), y[:120]).predict(months(240)[120:])
    assert p.score(y[120:]).coverage > 0.9
    assert p.median[-1] == pytest.approx(y[-1], rel=0.25)


def test_two_shifts_of_level_are_no_cycle():
    post = kriga.fit(months(60), np.repeat([9.99, 10.99, 12.49], 20))
    assert not post.report.cycles
    p = post.predict(months(61)[60:])
    assert p.lower[0] < 12.49 < p.upper[0]


def test_a_smooth_cycle_of_three_turns_is_found():
    y = np.sin(2 * np.pi * np.arange(60) / 20) + np.random.default_rng(0).normal(0, 0.1, 60)
    periods = [cycle.period for cycle in kriga.fit(months(60), y).report.cycles]
    assert periods == [pytest.approx(20 * 30.44, rel=0.05)]


def test_a_power_law_over_decades_is_no_series():
    rng = np.random.default_rng(0)
    body = np.exp(rng.normal(1, 3, 60))
    post = kriga.fit({"body": body}, 8 * body**0.75 * np.exp(rng.normal(0, 0.7, 60)))
    assert not is_structural(post)
    assert post.report.transform == "log"


def test_a_number_with_two_values_is_a_kind_of_day():
    rng = np.random.default_rng(0)
    t, holiday = pd.date_range("2010", periods=200), 1.0 * (rng.random(200) < 0.1)
    y = rng.normal(0, 0.3, 200).cumsum() - 6 * holiday + rng.normal(0, 0.5, 200)
    post = kriga.fit({"date": t, "holiday": holiday}, y)
    assert is_structural(post)
    plain, off = post.predict({"date": t[[-1, -1]], "holiday": [0, 1]}).mean
    assert off - plain == pytest.approx(-6, abs=0.4)


def test_a_label_too_rare_for_a_sample_keeps_its_shift():
    rng = np.random.default_rng(0)
    x, school = rng.normal(size=2000), rng.integers(1000, size=2000)
    y = 2 * x + rng.normal(0, 0.5, 1000)[school] + rng.normal(size=2000)
    post = kriga.fit({"x": x, "school": [f"s{k}" for k in school]}, y)
    assert "category" in post.kernel.formula
