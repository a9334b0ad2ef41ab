import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


def stations(rng, count=8, days=40):
    """Weather that lasts some days and reaches some stations, on a climate and under noise."""
    places = rng.uniform(0, 100, (count, 2))
    root = np.linalg.cholesky(np.exp(-np.linalg.norm(places[:, None] - places, axis=2) / 150))
    weather = [root @ rng.standard_normal(count)]
    for _ in range(days - 1):
        weather.append(0.8 * weather[-1] + 0.6 * root @ rng.standard_normal(count))
    rows = pd.DataFrame(np.tile(places, (days, 1)), columns=["east", "north"])
    rows["date"] = pd.date_range("2020", periods=days).repeat(count)
    rows["station"] = [f"s{k}" for k in range(count)] * days
    climate = 0.5 * root @ rng.standard_normal(count)
    return rows, (weather + climate).ravel() + rng.normal(0, 0.1, len(rows))


def test_stations_are_held_out_whole_and_forward(rng):
    rows, y = stations(rng)
    post = kriga.fit(rows, y)
    by_station = post.report.place_validation
    assert post.report.validation.method == "forward in time"
    assert by_station.beats_baseline
    assert_allclose(by_station.scores.rmse, post.cv(groups=rows["station"]).scores.rmse)
    assert "Held out (station by station): RMSE" in post.report.text()


@pytest.mark.parametrize("time", ["date", "day"])
def test_each_station_goes_ahead_from_its_last_weather(time, rng):
    rows, y = stations(rng)
    rows["day"] = np.arange(len(y)) // 8
    post = kriga.fit(rows[["east", "north", time]], y)
    ahead = post.ahead(1)
    assert_allclose(ahead["east"], rows["east"][:8])
    assert np.abs(post.predict(ahead).mean - y[-8:]).mean() < 0.7
    assert post.report.validation.method == "forward in time"


def test_a_network_keeps_its_season(rng):
    rows, y = stations(rng, count=5, days=72)
    rows["date"] = pd.date_range("2000", periods=72, freq="MS").repeat(5)
    report = kriga.fit(rows, y + 3 * np.cos(2 * np.pi * rows["date"].dt.month / 12)).report
    assert report.cycles[0].period == 365.2425
    assert 5 < report.cycles[0].size < 7


def test_scattered_readings_have_no_stations(rng):
    X = rng.uniform(0, 10, (500, 3))
    rows = pd.DataFrame(X, columns=["x", "y", "time"])
    f = np.sin(X[:, 0] / 2) + np.cos(X[:, 1] / 3) * np.sin(X[:, 2] / 2)
    post = kriga.fit(rows[:300], f[:300] + rng.normal(0, 0.1, 300))
    assert post.predict(rows[300:]).score(f[300:]).rmse < 0.1
    assert post.report.place_validation is None
    with pytest.raises(kriga.UsageError, match="also needs"):
        post.ahead(1)
