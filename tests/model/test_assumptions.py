"""What a fit sets aside or takes for granted, and what comes of that later."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

pytestmark = pytest.mark.filterwarnings("ignore::kriga.KrigaWarning")


def machines(rng):
    rows = pd.DataFrame({"a": rng.random(100), "machine": ["A"] * 50 + ["B"] * 50})
    return rows, np.sin(4 * rows.a) + 2 * (rows.machine == "B") + rng.normal(0, 0.05, 100)


BOTH = {"a": [0.5, 0.5], "machine": ["A", "B"]}


def test_another_label_in_a_constant_column_is_outside_and_wide(rng):
    rows, y = machines(rng)
    with pytest.warns(kriga.KrigaWarning, match="'machine' is the same in every row"):
        post = kriga.deserialize(kriga.fit(rows[:50], y[:50]).serialize())
    p = post.predict(BOTH)
    assert p.outside.tolist() == [False, True]
    assert p.sd_f[1] > 1.9 * y[:50].std(ddof=0) > 20 * p.sd_f[0]
    assert_allclose(post.predict({"a": [0.5]}).sd_f, p.sd_f[:1])
    assert_allclose(post.sample(BOTH, 4000).std(axis=0)[1], p.sd_f[1], rtol=0.05)
    assert_allclose(post.covariance(BOTH)[1, 1], p.sd_f[1] ** 2, rtol=0.01)


@pytest.mark.parametrize("kernel", [None, "rbf()"])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_a_constant_number_is_remembered_in_any_unit(rng, kernel, unit):
    x = rng.uniform(0, 5, 30)
    post = kriga.GP(kernel).fit(np.c_[x, np.full(30, unit)], np.sin(x) + rng.normal(0, 0.1, 30))
    p = post.predict([[np.median(x), unit], [np.median(x), 2 * unit]])
    assert p.outside.tolist() == [False, True]
    assert p.sd_f[1] > 5 * p.sd_f[0]


def test_leaving_the_line_that_two_inputs_followed_is_outside_and_uncertain():
    t = np.linspace(0, 1, 12)
    post = kriga.fit(np.c_[t, 0.6 * t], np.sin(3 * t) + 1.2 * t)
    p = post.predict([[0.5, 0.3], [0.51, 0.31], [0.1, 0.6]])
    assert p.outside.tolist() == [False, False, True]
    assert p.sd_f[2] > 10 * p.sd_f[0]


def test_a_row_number_beside_an_even_time_may_start_again(rng):
    t = np.linspace(0, 10, 40)
    post = kriga.fit({"n": np.arange(40), "t": t}, np.sin(t) + rng.normal(0, 0.1, 40))
    assert not post.predict({"n": [0], "t": [7.0]}).outside[0]


def test_update_takes_in_a_column_that_starts_to_vary(rng):
    rows, y = machines(rng)
    first = kriga.deserialize(kriga.fit(rows[:40], y[:40]).serialize())
    first = first.update(rows[["a"]][40:50], y[40:50])
    with pytest.warns(kriga.KrigaWarning, match="'machine', so the model was learned again"):
        post = first.update(rows[50:], y[50:])
    assert_allclose(post.predict(BOTH).mean, [0.91, 2.91], atol=0.15)
    assert_array_equal(post.predict(BOTH).upper, kriga.fit(rows, y).predict(BOTH).upper)
    assert not any("same in every row" in note for note in post.report.notes)


def test_update_takes_in_a_column_that_parts_from_its_twin_for_all_targets(rng):
    X = rng.uniform(0, 1, (60, 2))
    X[:30, 1] = 2 * X[:30, 0] - 0.5
    y = np.c_[np.sin(3 * X[:, 0]) + X[:, 1], X[:, 1] ** 2] + rng.normal(0, 0.02, (60, 2))
    y[::4, 1] = np.nan
    post = kriga.fit(X[:30], y[:30]).update(X[30:], y[30:])
    assert_allclose(post.predict(X).mean, kriga.fit(X, y).predict(X).mean, atol=1e-3)


def test_update_takes_a_value_that_only_an_automatic_scale_had_ruled_out(rng):
    x = rng.uniform(0, 10, 80)
    y = np.exp(2 * np.sin(x) + rng.normal(0, 0.2, 80))
    post = kriga.fit(x, y)
    assert post.transform == "log"
    with pytest.warns(kriga.KrigaWarning, match="no logarithm"):
        assert np.isfinite(post.update([4.7], [-0.05]).predict([4.7]).mean).all()
    with pytest.raises(kriga.DataError, match=r"row 0, .* its logarithm"):
        kriga.fit(x, y, transform="log").update([4.7], [-0.05])


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        ({"lot": 45001234}, {"lot": 45001235}, {}),
        ({"lat": 53.0, "lon": -8.0}, {"lat": 53.0, "lon": -7.0}, {"lat_lon": ("lat", "lon")}),
    ],
)
def test_the_next_lot_or_another_place_is_new(rng, first, second, options):
    rows, y = machines(rng)
    old, new = rows[["a"]][:50].assign(**first), rows[["a"]][50:].assign(**second)
    post = kriga.fit(old, y[:50], **options)
    assert post.predict(new).sd_f.min() > y[:50].std()
    assert post.update(new, y[50:]).predict(new).score(y[50:]).rmse < 0.1


def test_inputs_in_step_are_watched_even_if_both_are_kept(rng):
    X = rng.uniform(0, 1, (60, 2))
    X[:30, 1] = 2 * X[:30, 0] - 0.5
    y = np.sin(6 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.02, 60)
    post = kriga.fit(X[:30], y[:30], keep_inputs=True).update(X[30:], y[30:])
    assert_allclose(post.predict(X).mean, kriga.fit(X, y).predict(X).mean, atol=1e-3)


def test_a_column_that_starts_to_vary_may_have_a_gap(rng):
    rows, y = machines(rng)
    post = kriga.fit(rows[:50], y[:50])
    rows.loc[60, "machine"] = None
    notes = post.update(rows[50:], y[50:]).report.notes
    assert any("('machine' in 1)" in note for note in notes)
