import numpy as np
import pandas as pd
import pytest

import kriga

YEAR = 365.2425


def periods(post):
    return sorted(cycle.period for cycle in post.report.cycles)


@pytest.mark.parametrize(
    ("step", "rows", "period"),
    [("QS", 32, YEAR), ("MS", 48, YEAR), ("ME", 48, YEAR), ("B", 60, 7), ("h", 100, 1)],
)
def test_a_period_of_the_calendar_is_exact(rng, step, rows, period):
    dates = pd.date_range("2001", periods=rows, freq=step)
    days = ((dates - dates[0]) / pd.Timedelta(days=1)).to_numpy()
    post = kriga.fit({"date": dates}, np.sin(2 * np.pi * days / period) + rng.normal(0, 0.3, rows))
    assert periods(post) == [period]
    assert not any(p.learned for p in post.report.parameters if p.name.endswith("period"))


def test_a_period_near_one_of_the_calendar_is_not_taken_for_it(rng):
    days = np.arange(0, 1400, 10)
    y = np.sin(2 * np.pi * days / 340) + rng.normal(0, 0.1, 140)
    post = kriga.fit({"date": np.datetime64("2001-01-01") + days}, y)
    assert periods(post) == [pytest.approx(340, rel=0.01)]


@pytest.mark.parametrize("period", [0.57, 3.3])
def test_a_period_shorter_than_the_gaps_between_nights(rng, period):
    nights = np.r_[rng.choice(400, 120, replace=False), rng.integers(0, 400, 300)]
    t = 60000 + nights + rng.uniform(0.1, 0.4, 420)
    f = 15 + 0.35 * np.sin(2 * np.pi * t / period) + 0.12 * np.sin(4 * np.pi * t / period + 0.6)
    post = kriga.fit(t[:120], f[:120] + rng.normal(0, 0.02, 120))
    assert np.std(post.predict(t[120:]).mean - f[120:]) < 0.02


def test_whole_days_with_long_gaps_give_the_slowest_of_the_aliases(rng):
    t = rng.choice(900, 100, replace=False)
    post = kriga.fit(t, np.sin(2 * np.pi * t / 4.3) + rng.normal(0, 0.2, 100))
    assert periods(post) == [pytest.approx(4.3, rel=0.001)]


def test_many_short_series_show_a_period_that_none_shows_alone(rng):
    site, t = np.arange(40).repeat(10), rng.uniform(0, 30, 400)
    y = np.sin(2 * np.pi * (t / 4.1 + rng.uniform(size=40)[site])) + rng.normal(0, 0.4, 400)
    post = kriga.fit({"t": t, "site": [f"s{k}" for k in site]}, y)
    assert periods(post) == [pytest.approx(4.1, rel=0.02)]


def test_a_cycle_under_flares(rng):
    t = np.arange(400.0)
    flares = (rng.uniform(size=400) < 0.04) * rng.exponential(40, 400)
    y = np.sin(2 * np.pi * t / 23.3) + flares + rng.normal(0, 0.2, 400)
    assert periods(kriga.fit(t, y)) == [pytest.approx(23.3, rel=0.01)]


@pytest.mark.parametrize("dated", [False, True])
def test_no_cycle_in_noise_or_a_random_walk_at_uneven_times(dated):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        t = np.sort(rng.uniform(0, 1500, 80))
        x = {"t": pd.to_datetime(t, unit="D") if dated else t}
        steps = rng.normal(size=80)
        assert periods(kriga.fit(x, steps)) == periods(kriga.fit(x, steps.cumsum())) == []


def test_a_week_whose_days_differ_only_in_shape(rng):
    hours = pd.date_range("2024-01-01", periods=336, freq="2h")
    weekend = np.where(hours.day_of_week >= 5, -1, 0.4)
    angle = 2 * np.pi * hours.hour.to_numpy() / 24
    y = 3 * np.exp(np.cos(angle)) + weekend * np.sin(2 * angle) + rng.normal(0, 0.2, 336)
    assert periods(kriga.fit({"time": hours}, y)) == [1, 7]
