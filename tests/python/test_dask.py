"""`kriga.dask`, on threads and on a cluster of processes."""

import os
import signal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, futures_of
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import kriga
from kriga import _core
from kriga._data import as_training_inputs

PLACE = ["east", "north"]


@pytest.fixture(autouse=True)
def in_this_process():
    with dask.config.set(scheduler="synchronous", **{"dataframe.shuffle.method": "tasks"}):
        yield


def field(rows, seed=0, noise=0.1):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.uniform(0, 10, (rows, 2)), columns=PLACE)
    truth = kriga.GP("matern32(length=1.5)").sample_functions(1, seed=0)(table)[0]
    return table.assign(z=truth + random.normal(0, noise, rows)), truth


def in_tiles(table, y="z", tile_rows=1000, **options):
    return kriga.dask.fit(dd.from_pandas(table, npartitions=3), y, tile_rows=tile_rows, **options)


def rmse(predicted, truth):
    return np.sqrt(np.mean((np.asarray(predicted) - truth) ** 2))


@pytest.fixture(scope="module")
def survey():
    with dask.config.set(scheduler="synchronous"):
        table, _ = field(4000)
        return table, in_tiles(table, kernel="matern32")


def tiling_of(table, count, lat_lon=None):
    x, _ = as_training_inputs(table, lat_lon)
    return _core.cut_into_tiles(x, count), x


@pytest.mark.parametrize("seed", range(6))
def test_each_row_is_in_one_box_and_each_point_has_a_whole_say(seed):
    random = np.random.default_rng(seed)
    values = random.lognormal(size=(3000, 1 + seed % 3)).round(1 + 3 * (seed % 2))
    tiling, x = tiling_of(values, random.integers(2, 30))
    rows = tiling.of_rows(x)
    assert_array_equal(np.sort(rows.row[rows.weight == 1]), np.arange(len(values)))
    anywhere = np.vstack([values, random.normal(0, 100, values.shape)])
    points = tiling.of_points(_core.Inputs(anywhere, []))
    assert_allclose(np.bincount(points.row, points.weight), 1)
    speaking = {(r, t) for r, t in zip(points.row, points.tile, strict=True) if r < len(values)}
    assert speaking <= set(zip(rows.row, rows.tile, strict=True))


def test_tiles_are_alike_in_rows_however_those_cluster(rng):
    table = pd.DataFrame(rng.standard_cauchy((20_000, 2)), columns=PLACE)
    tiling, x = tiling_of(table, 13)
    assert_allclose(np.bincount(tiling.of_rows(x).tile), 1.2 * len(table) / 13, rtol=0.02)


def test_the_date_line_is_no_edge(rng):
    table = {
        "lat": rng.uniform(-20, 20, 5000),
        "lon": (rng.uniform(150, 210, 5000) + 180) % 360 - 180,
    }
    tiling, x = tiling_of(table, 5, ("lat", "lon"))
    both = tiling.of_points(_core.Inputs(np.array([[3.0, 180], [3.0, -180]]), x.columns))
    assert_array_equal(both.tile[both.row == 0], both.tile[both.row == 1])


def test_tiles_learn_and_predict_as_one_machine_does(survey):
    table, model = survey
    assert (model.rows, model.tiles, model.mistakes) == (4000, 4, 0)
    whole = kriga.GP("matern32").fit(table[PLACE], table["z"], plug_in=True)
    assert model.noise == pytest.approx(whole.noise, rel=0.02)
    new, truth = field(500, seed=1)
    ours, theirs = model.predict(new), whole.predict(new)
    assert rmse(ours["mean"], truth) == pytest.approx(rmse(theirs.mean, truth), rel=0.01)
    assert_allclose(ours["sd_y"], theirs.sd_y, rtol=0.03)
    assert list(ours) == [*new, *theirs.to_dict()]


def test_the_tiles_move_the_values_that_the_pilot_found():
    table, _ = field(3000)
    pilot = kriga.GP("matern32(length=1.5)").fit(table[PLACE][:60], table["z"][:60], plug_in=True)
    engine = _core.TiledFit(pilot._native)
    rows = engine.rows_of(*pilot._new_rows(table, table["z"], {}, None, ()))
    findings = engine.examine(rows)
    theta = engine.learn(lambda at: [engine.evaluate(rows, findings, at)], len(table))
    whole = kriga.GP("matern32").fit(table[PLACE], table["z"])
    assert abs(pilot.noise / whole.noise - 1) > 0.05
    assert engine.noise(theta) == pytest.approx(whole.noise, rel=0.005)


def test_no_seam_shows_where_tiles_meet(survey):
    _, model = survey
    line = np.linspace(0, 10, 4001)
    p = model.predict({"east": line, "north": line})
    for column in ("mean", "sd_f"):
        bends = np.abs(np.diff(p[column], 2))
        assert bends.max() < 3e-4  # A step of that size is under 0.01 sd_f.


def test_points_keep_their_partitions_index_and_columns(survey):
    _, model = survey
    new = field(300, seed=2)[0].drop(columns="z").assign(name=lambda t: "p" + t.index.astype(str))
    new.index += 1000
    new.loc[1005, "east"] = np.nan
    lazy = model.predict(dd.from_pandas(new, npartitions=4), level=0.5)
    assert lazy.npartitions == 4
    found = lazy.compute()
    assert_frame_equal(found, model.predict(new, level=0.5), check_exact=False, atol=1e-9)
    assert found.dtypes.equals(lazy.dtypes)
    assert_array_equal(found.index, new.index)
    assert found["sd_f"].idxmax() == 1005
    assert_allclose(
        (found["upper"] - found["mean"]).drop(1005), 0.67449 * found["sd_y"].drop(1005), 1e-4
    )


def test_a_skewed_map_with_mistakes_and_gaps_needs_no_options():
    table, truth = field(3000, noise=0.05)
    table["z"] = np.exp(table["z"])
    table.loc[[10, 2000], "z"] = 5000.0
    table.loc[20, "z"] = table.loc[30, "north"] = np.nan
    with pytest.warns(kriga.KrigaWarning, match="left out 2 of 3,000 rows"):
        model = in_tiles(table)
    assert (model.pilot.transform, model.mistakes) == ("log", 2)
    near = model.predict(table.loc[[10, 2000], PLACE])
    assert_allclose(near["mean"], np.exp(truth[[10, 2000]]), rtol=0.2)


def test_a_series_of_dates_with_error_bars_agrees_with_the_exact_posterior(rng):
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.sort(rng.uniform(0, 500, 6000)), "D")
    bars = rng.uniform(0.05, 0.5, 6000)
    table = pd.DataFrame({"when": when, "bar": bars})
    table["z"] = kriga.GP("matern32(length=5)").sample(table[["when"]])[0] + rng.normal(0, bars)
    model = in_tiles(table, kernel="matern32", y_error="bar")
    exact = kriga.GP(model.kernel, noise=model.noise).condition(
        table[["when", "bar"]], table["z"], "bar"
    )
    ours, theirs = model.predict(table[::7]), exact.predict(table[::7])
    gaps = np.abs((ours["mean"] - theirs.mean) / theirs.sd_y)
    assert gaps.mean() < 0.001
    assert gaps.max() < 0.03  # At the record's ends, where a tile's own estimate of the mean shows.
    assert_allclose(ours["sd_y"], theirs.sd_y, rtol=1e-3)


def test_columns_may_be_numbered_and_points_have_any_index(rng):
    x = rng.uniform(0, 10, 1500)
    model = in_tiles(pd.DataFrame({0: x, "z": np.sin(x)}), kernel="matern32", noise=0.1)
    points = pd.DataFrame({0: [1.0, 2.0]}, pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]))
    assert model.predict(points).index.equals(points.index)
    assert_allclose(model.predict([1.0, 2.0])["mean"], np.sin([1, 2]), atol=0.02)
    with pytest.raises(kriga.DataError, match="column 'mean', as a prediction does"):
        model.predict(points.assign(mean=3))


def test_two_classes_get_probabilities(rng):
    table, truth = field(2000)
    table["z"] = np.where(truth + rng.normal(size=len(truth)) > 0, "wet", "dry")
    p = in_tiles(table, kernel="matern32").predict(table[PLACE])
    assert np.corrcoef(p["p_wet"], truth)[0, 1] > 0.9
    assert_array_equal(p["label"] == "wet", p["p_wet"] > 0.5)


def test_bad_input_names_its_cause(rng):
    table, _ = field(2400)
    with pytest.raises(TypeError, match="must be a Dask frame"):
        kriga.dask.fit(table, "z")
    with pytest.raises(kriga.DataError, match="y names a column 'depth'"):
        in_tiles(table, "depth")
    with pytest.raises(kriga.UsageError, match="neither a place nor a date"):
        in_tiles(pd.DataFrame(rng.random((100, 5)), columns=[*"abcdz"]))
    table.loc[805, "z"] = np.inf
    with pytest.raises(kriga.DataError, match="row 5 of partition 1, column 'z' is infinite"):
        in_tiles(table)


def test_prediction_over_a_frame_conditions_nothing_until_it_is_computed():
    table, _ = field(300)
    post = kriga.deserialize(kriga.fit(table[PLACE], table["z"]).serialize())
    stages = []
    with kriga.Execution(progress=lambda stage, _: stages.append(stage)):
        lazy = kriga.dask.predict(post, dd.from_pandas(table, npartitions=4), level=0.8)
        assert "conditioning" not in stages
        post.predict(table[:1])
        assert "conditioning" in stages
    assert_allclose(lazy.compute()["upper"], post.predict(table, level=0.8).upper, atol=1e-6)


def test_a_killed_worker_costs_only_time():
    table, _ = field(4000)
    new, _ = field(200, seed=1)
    options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "1GB"}
    with (
        Client(host="127.0.0.1", dashboard_address=None, **options) as client,
        dask.config.set(scheduler=client, **{"dataframe.shuffle.method": "p2p"}),
    ):
        model = in_tiles(table, kernel="matern32")
        before = model.predict(new)
        holder = next(iter(client.who_has(futures_of(model._tiles[0][0])).values()))[0]
        os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
        assert_frame_equal(model.predict(new), before, check_exact=True)

        by_site = client.submit(kriga.GP("matern32").fit, table[PLACE][:99], table["z"][:99])
        lazy = kriga.dask.predict(by_site.result(), dd.from_pandas(new, npartitions=3))
        assert_allclose(lazy.compute()["mean"], by_site.result().predict(new).mean, atol=1e-9)
