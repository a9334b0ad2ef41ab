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
