import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import kriga


def model(X):
    rows = len(pd.DataFrame(X))
    return kriga.GP("matern12(t)", noise=0.1).condition(X, np.sin(np.arange(rows)))


STEPS = ["YS", "YE", "2YS", "QS", "QE", "MS", "ME", "BME", "BMS", "W-WED", "2W", "28D", "30D", "D"]


@pytest.mark.parametrize("step", [*STEPS, "B", "bh", "h", "7h", "15min", "s", "250ms"])
@pytest.mark.parametrize("lost", [[], [7, 8, 9, 70, 118]])
def test_dates_go_on_as_pandas_counts_them(step, lost):
    dates = pd.date_range("1900-01-01" if "Y" in step else "2019-01-31", periods=150, freq=step)
    ahead = model({"t": dates[:120].delete(lost)}).ahead(30)
    assert_array_equal(ahead["t"], dates[120:].to_numpy())


def test_the_thirtieth_comes_back_after_february():
    ahead = model({"t": ["2023-11-30", "2023-12-30", "2024-01-30", "2024-02-29"]}).ahead(2)
    assert ahead["t"].astype(str).tolist() == ["2024-03-30", "2024-04-30"]


@pytest.mark.parametrize(
    ("step", "keep"),
    [("D", lambda t: t.day_of_week.isin([0, 2, 4])), ("MS", lambda t: t.month.isin([6, 7, 8]))],
)
def test_what_was_always_left_out_is_left_out_again(step, keep):
    dates = pd.date_range("2001-01-01", periods=140, freq=step)
    dates = dates[keep(dates)]
    assert_array_equal(model({"t": dates[:-7]}).ahead(7)["t"], dates[-7:].to_numpy())


@pytest.mark.parametrize(
    ("past", "future"),
    [
        ([1990, 1995, 2005, 2010], [2015, 2020]),
        ([0.1, 0.2], [0.3, 0.4]),
        ([-3, -1, -2, -2], [0, 1]),
        (1.7e9 + 60 * np.arange(9), [1.7e9 + 540, 1.7e9 + 600]),
    ],
)
def test_numbers(past, future):
    assert model({"t": past}).ahead(2)["t"].tolist() == future


def test_months_in_rounded_years():
    years = 2000 + np.arange(132) / 12
    assert model({"t": years[:120].round(3)}).ahead(12)["t"] == pytest.approx(
        years[120:], abs=0.001
    )


def test_each_label_goes_on_from_its_own_end_with_its_own_constants():
    X = {"t": [1, 2, 3, 4, 1, 2, 3], "site": list("aaaabbb"), "height": [9, 9, 9, 9, 5, 5, 5]}
    X["t"] = np.datetime64("2020-01-01") + np.array(X["t"])
    post = kriga.GP("matern12(t, height) * category(site)", noise=1).condition(X, np.arange(7.0))
    ahead = post.ahead(2)
    assert pd.DatetimeIndex(ahead["t"]).day.tolist() == [6, 7, 5, 6]
    assert (ahead["site"].tolist(), ahead["height"].tolist()) == (list("aabb"), [9, 9, 5, 5])
    assert post.predict(ahead).mean.shape == (4,)


def test_predict_takes_the_points_of_unnamed_and_of_zoned_times():
    post = kriga.GP("rbf(length=3)", noise=0.1).condition(np.arange(9), np.arange(9.0))
    assert_array_equal(post.predict(post.ahead(2)).mean, post.predict([9, 10]).mean)
    times = pd.date_range("2024-03-30", periods=50, freq="h", tz="Europe/Paris")
    post = model({"t": times[:48]})
    assert post.ahead(2)["t"].tolist() == times[48:].tolist()
    assert_array_equal(post.predict(post.ahead(2)).mean, post.predict({"t": times[48:]}).mean)


def test_what_cannot_be_continued_is_refused_by_name(rng):
    days, y = pd.date_range("2020", periods=40), rng.normal(size=40)
    with pytest.raises(kriga.UsageError, match=r"also needs.*price"):
        kriga.GP("rbf", noise=1).condition({"t": days, "price": y}, y).ahead(3)
    with pytest.raises(kriga.UsageError, match=r"also needs.*weather"):
        X = {"t": days, "weather": rng.choice(["dry", "wet"], 40)}
        kriga.GP("rbf(t) + category(weather)", noise=1).condition(X, y).ahead(3)
    with pytest.raises(kriga.UsageError, match="only a series"):
        kriga.GP("rbf", noise=1).condition(rng.normal(size=(40, 2)), y).ahead(3)
    for times in (rng.uniform(0, 9, 40), days[0] + pd.to_timedelta(rng.choice(900, 40), "D"), [3]):
        with pytest.raises(kriga.DataError, match="t has no steady step"):
            model({"t": times}).ahead(3)
    with pytest.raises(kriga.UsageError, match="from 1"):
        model({"t": days}).ahead(0)


def test_before_and_after_are_not_two_series():
    X = {"t": np.arange(20.0), "law": np.repeat(["before", "after"], 10)}
    with pytest.raises(kriga.UsageError, match=r"also needs.*law"):
        kriga.GP("rbf(t) + category(law)", noise=1).condition(X, X["t"]).ahead(3)


def test_months_go_on_however_few_the_record_has():
    dates = pd.date_range("2001-01-01", periods=123, freq="MS")
    kept = np.r_[np.sort(np.random.default_rng(1).choice(119, 24, replace=False)), 119]
    assert_array_equal(model({"t": dates[kept]}).ahead(3)["t"], dates[120:].to_numpy())
