"""Whatever holds the data, the model is the same."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

GP = kriga.GP("matern32(length=3)", noise=0.1)
X = np.random.default_rng(0).integers(0, 20, (12, 2)).astype(float)
Y = np.sin(X).sum(axis=1)
DAYS = np.datetime64("2021-03-01") + np.arange(0, 36, 3)
SITES = ["b", "a", "c"] * 4


def kinds(posterior):
    return [column.kind.name for column in posterior.columns]


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.ma.array,
        pd.DataFrame,
        pl.DataFrame,
        lambda x: np.repeat(x, 2, axis=0)[::2],
        lambda x: np.broadcast_to(x, x.shape),
        lambda x: x.astype(np.float32),
        lambda x: x.astype(">f8"),
        lambda x: x.astype(np.uint8),
        lambda x: x.astype(object),
        lambda x: {"a": x[:, 0].tolist(), "b": x[:, 1]},
        lambda x: np.rec.fromarrays(x.T, names="a,b"),
        lambda x: pd.DataFrame(x).convert_dtypes(),
    ],
)
def test_any_container_gives_the_same_bits(convert):
    expected = GP.condition(X, Y).predict(X[::-1]).mean
    assert_array_equal(
        GP.condition(convert(X), Y.tolist()).predict(convert(X[::-1])).mean, expected
    )


def test_many_rows_keep_their_places():
    x = np.random.default_rng(1).normal(size=(300, 3))
    assert_array_equal(GP.condition(x, x[:, 0]).training_inputs.values, x)


def test_a_vector_is_one_input_and_a_number_is_one_point():
    expected = GP.condition(X[:, :1], Y[:, None]).predict([[2.5]]).mean
    for x in (X[:, 0], pd.Series(X[:, 0]), pl.Series("t", X[:, 0])):
        assert_array_equal(GP.condition(x, Y).predict(2.5).mean, expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_columns_are_matched_by_name_and_labels_by_text(frame):
    gp = kriga.GP("rbf(x) * category(site)", noise=0.1)
    post = gp.condition(frame({"x": X[:, 0], "site": SITES}), Y)
    assert kinds(post) == ["number", "label"]
    expected = post.predict(post.training_inputs).mean[2:3]
    one_row = frame({"note": [None], "site": ["c"], "x": X[2:3, 0]})
    assert_allclose(post.predict(one_row).mean, expected)
    assert_allclose(post.predict([[X[2, 0], "c"]]).mean, expected)
    assert post.predict(frame({"x": X[:2, 0], "site": ["a", "new"]})).outside.tolist() == [0, 1]
    with pytest.raises(kriga.DataError, match="needs a column 'site'"):
        post.predict(frame({"x": [1.0], "share": ["10%"]}))


def test_text_in_one_unit_is_numbers_in_it():
    with pytest.warns(kriga.KrigaWarning, match="numbers in 'mg'"):
        post = GP.condition({"dose": [f"{k} mg" for k in range(12)]}, Y)
    plain = GP.condition({"dose": range(12)}, Y)
    assert post.predict({"dose": [2.5]}).mean == plain.predict({"dose": [2.5]}).mean
    with pytest.raises(kriga.DataError, match="is in 'g', and the model's in 'mg'"):
        post.predict({"dose": ["2 g"]})


@pytest.mark.filterwarnings("ignore::kriga.KrigaWarning")
def test_an_unnamed_column_keeps_its_unit():
    doses = [f"{k} mg" for k in range(12)]
    assert_allclose(*(GP.condition(x, Y).predict(x).mean for x in (doses, range(12))))


def test_error_bars_may_be_text_but_carry_no_unit():
    assert GP.condition(X, Y, y_error=["0.5"] * 12).alpha == pytest.approx(
        GP.condition(X, Y, y_error=0.5).alpha
    )
    with pytest.raises(kriga.DataError, match="y_error has '%' in its cells"):
        GP.condition(X, Y, y_error=["5%"] * 12)


def test_numbers_declared_as_categories_stay_labels_at_prediction():
    frame = pd.DataFrame({"batch": pd.Categorical([10, 30, 20] * 4)})
    post = kriga.GP("category", noise=0.1).condition(frame, Y)
    expected = post.predict(frame[1:2]).mean
    for same in (pd.DataFrame({"batch": [30]}), {"batch": [30.0]}, np.array([30.0])):
        assert_array_equal(post.predict(same).mean, expected)


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        DAYS.tolist(),
        DAYS.astype(str),
        [f"{day}T02:00+02:00" for day in DAYS],
        pd.DatetimeIndex(DAYS.astype("datetime64[ns]")),
        pd.Series(DAYS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        pd.Series(DAYS).dt.to_period("D"),
        pl.Series(DAYS),
        pa.array(DAYS),
        pa.array(DAYS.astype("datetime64[ns]")),
        pa.chunked_array([DAYS.astype("datetime64[ns]")], pa.timestamp("ns", "Asia/Tokyo")),
        pd.Series(DAYS).dt.tz_localize("UTC").astype("timestamp[ns, Asia/Tokyo][pyarrow]"),
        pl.Series(DAYS.astype("datetime64[us]"))
        .dt.replace_time_zone("UTC")
        .dt.convert_time_zone("Asia/Tokyo"),
    ],
)
def test_dates_are_days_since_1970(dates):
    for x in (dates, {"day": dates}):
        post = GP.condition(x, Y)
        assert kinds(post) == ["time"]
        assert_array_equal(post.training_inputs.values[:, 0], DAYS.astype(float))
        instant = datetime.datetime(2021, 3, 4, tzinfo=datetime.timezone.utc)
        assert_allclose(post.predict([instant]).mean, post.predict(x).mean[1])


@pytest.mark.parametrize("spelling", ["%Y-%m-%dT00:00:00+0000", "%d %b %Y", "%Y-%j", "%Y%m%d"])
@pytest.mark.filterwarnings("ignore:.*a year and a day of it")
def test_dates_may_be_text_in_any_clear_spelling(spelling):
    post = GP.condition({"when": list(pd.DatetimeIndex(DAYS).strftime(spelling))}, Y)
    assert kinds(post) == ["time"]
    assert_array_equal(post.training_inputs.values[:, 0], DAYS.astype(float))


@pytest.mark.parametrize(
    "with_zone",
    [
        lambda times: times,
        lambda times: times.tolist(),
        lambda times: times.astype(str),
        pl.Series,
        pa.array,
    ],
)
def test_times_with_and_without_a_zone_are_not_mixed(with_zone):
    plain = pd.Series(DAYS)
    zoned = with_zone(plain.dt.tz_localize("America/New_York"))
    for trained, new, message in ((zoned, plain, "have a zone"), (plain, zoned, "have no zone")):
        post = GP.condition({"t": trained}, Y).update({"t": trained}, Y)
        with pytest.raises(kriga.DataError, match=message):
            pickle.loads(pickle.dumps(post)).predict({"t": new})


def test_an_underscore_between_digits_makes_a_label():
    plots = ["1_1", "1_2", "1_11", "11_1"] * 3
    assert kriga.fit({"plot": plots}, Y).columns[0].labels == sorted(set(plots))
    assert kriga.GP("rbf").condition(X, plots).classes == sorted(set(plots))
    with pytest.raises(kriga.DataError, match="'1_1' is not a number"):
        GP.condition(X, [plots[0], *Y[1:]])


def test_any_text_is_a_label_once_it_is_declared_one():
    gp, text = kriga.GP("category", noise=0.1), ["NA", "10%", "20%"] * 4
    post = gp.condition({"k": pd.Categorical(text)}, Y)
    assert sorted(post.columns[0].labels) == sorted(set(text))
    assert not post.predict({"k": text}).outside.any()


def test_labels_that_a_model_holds_as_typed_still_match():
    typed = kriga._core.Column(
        "k", kriga._core.ColumnKind.label, ["a ", "'=b", "c ", "c", "e\u0301"]
    )
    x = kriga._core.Inputs(np.arange(5.0)[:, None], [typed])
    post = kriga.GP("category", noise=0.1).condition(x, Y[:5])
    for text in (typed.labels, ["a", "=b", "c ", " c", "\u00e9"]):
        assert_array_equal(post.predict({"k": text}).mean, post.predict(x).mean)


@pytest.mark.parametrize("constant", [1, "2024-01-31"])
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.filterwarnings("ignore:.*the same in every row")
def test_text_in_a_watched_column_is_a_change(constant, named):
    def table(cells):
        rows = np.array(list(zip(cells, X[:, 0], strict=False)), dtype=object)
        return {"machine": rows[:, 0], "x": rows[:, 1]} if named else rows

    post, new = kriga.fit(table([constant] * 12), Y), table([constant, "2b", None, "-"])
    assert post.predict(new).outside.tolist() == [False, True, False, False]
    with pytest.raises(kriga.DataError, match=r"machine|x0"):
        post.update(new, Y[:4])


@pytest.mark.filterwarnings("ignore:.*the same in every row")
def test_dates_in_a_watched_column_of_numbers_are_a_change():
    post = kriga.fit({"x": X[:, 0], "lot": [1] * 12}, Y)
    with pytest.warns(kriga.KrigaWarning, match="counts as changed"):
        result = post.predict({"x": X[:2, 0], "lot": np.array([DAYS[0], "NaT"], DAYS.dtype)})
    assert result.outside.tolist() == [True, False]


def test_what_is_assumed_of_text_is_a_warning_at_the_callers_line():
    with pytest.warns(kriga.KrigaWarning, match="'007' is read as a number") as caught:
        GP.condition({"code": ["007", "012", "100"] * 4}, Y)
    assert caught[0].filename == __file__


def test_a_code_for_no_value_is_refused_unless_it_is_real():
    spoiled, clean = np.r_[Y[:-1], -999], GP.condition(X, Y)
    for call in (
        lambda **real: GP.fit(X, spoiled, **real),
        lambda **real: GP.condition({"a": spoiled}, Y, **real),
        lambda **real: clean.update(X, spoiled, **real),
        lambda **real: clean.update(np.c_[X[:, 0], spoiled], Y, **real),
        lambda **real: clean.predict(X).score(spoiled, **real),
    ):
        with pytest.raises(kriga.DataError, match=r"row 11: -999 .* real_values=\[-999\]"):
            call()
        call(real_values=[-999])
    with pytest.raises(kriga.DataError, match="9999"):
        clean.update([[1, 9999]], [0])
    assert clean.predict([[1, -999]]).outside[0]


def test_a_number_in_a_frames_date_column_is_refused():
    post = GP.condition({"day": DAYS}, Y)
    assert len(post.predict({"day": []})) == 0
    with pytest.raises(kriga.DataError, match="'day' must hold dates"):
        post.predict({"day": [2021.5]})


def test_durations_are_days():
    hours = np.arange(12).astype("timedelta64[h]")
    for spans in (hours, hours.tolist(), pd.Series(hours)):
        values = GP.condition({"age": spans}, Y).training_inputs.values
        assert_allclose(values[:, 0], np.arange(12) / 24)


def test_latitude_and_longitude_make_a_place():
    frame = pd.DataFrame({"lon": 10 * X[:, 0] - 90, "lat": X[:, 1]})
    post = kriga.GP("rbf(length=900)", noise=0.1).condition(frame, Y, lat_lon=("lat", "lon"))
    assert kinds(post) == ["longitude", "latitude"]
    sides = post.predict({"lat": [5, 5], "lon": [-80, 280]}).mean
    assert sides[0] == pytest.approx(sides[1])


def test_error_bars_may_be_one_number_and_keep_their_name():
    post = GP.condition(X, Y, pd.Series(np.full(12, 0.3), name="error"))
    assert post.y_error_name == "error"
    assert_array_equal(GP.condition(X, Y, 0.3).alpha, post.alpha)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.zeros((12, 2, 2)), r"shape is \(12, 2, 2\)"),
        (X + 1j, "complex"),
        ([[1, 2]] * 11 + [[3]], "differ in length"),
        (pd.DataFrame(X, columns=["a", "a"]), "two columns are named 'a'"),
        ({"depth": [*"12345678901", "n.d."]}, "'depth', row 11: 'n.d.' is not a number"),
        (
            {"day": [f"0{day % 9 + 1}/03/2021" for day in range(12)]},
            "Convert the column to a date type",
        ),
        ({"delay": ["10 ms", "20 ms", "2 s"] * 4}, "differ in their unit"),
        ({"a": X[:, 0], "b": X[1:, 1]}, "'b' has 11 rows"),
        ({}, "no columns"),
        (X[1:], "11"),
    ],
)
def test_bad_inputs_are_named(x, message):
    with pytest.raises(kriga.DataError, match=message):
        GP.condition(x, Y)


@pytest.mark.parametrize(
    "cells",
    [
        np.ma.masked_equal(np.arange(12.0), 11),
        pd.array([*range(11), None]),
        [*SITES[1:], None],
        [*DAYS[1:], pd.NaT],
    ],
)
def test_each_kind_of_column_may_have_a_gap(cells):
    post = GP.condition({"x": X[:, 0], "other": cells}, Y)
    assert "1 of 12 rows ('other' in 1)" in post.report.notes[0]


def test_bad_targets_and_error_bars_are_named():
    with pytest.raises(kriga.DataError, match="y, row 0: 'b' is not a number"):
        GP.condition(X, ["b", *Y[1:]])
    with pytest.raises(kriga.DataError, match="y_error has 0 values"):
        GP.condition(X, Y, [])
