import pickle
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga

rng = np.random.default_rng(0)
t = rng.uniform(0, 30, 230).round(1)
errors = rng.uniform(0.05, 0.2, 230)
y = 10 + 0.1 * t + np.sin(t) + rng.normal(0, 0.2, 230)
WAYS = {
    "loo": {},
    "folds": {"folds": 7},
    "groups": {"groups": t // 4},
    "forward": {"forward": True},
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("mean", ["zero", "constant", "quadratic"])
@pytest.mark.parametrize(
    "kernel", ["rq(length=2) + white(sd=0.1)", "polynomial(center=15, length=9)"]
)
def test_equals_refitting(way, mean, kernel):
    gp = kriga.GP(kernel, mean, 0.15)
    result = gp.condition(t, y, errors).cv(**WAYS[way])
    assert len(result.rows) == 230 or way == "forward"
    for fold in np.unique(result.fold)[:8]:
        inside = result.fold == fold
        rows = result.rows[inside]
        known = t < t[rows].min() if way == "forward" else ~np.isin(np.arange(230), rows)
        brute = gp.condition(t[known], y[known], errors[known]).predict(t[rows], errors[rows])
        for field in ("mean", "sd_f", "sd_y", "lower"):
            assert_allclose(getattr(result.prediction, field)[inside], getattr(brute, field), 1e-7)


@pytest.mark.parametrize(("objective", "way"), [("loo", {}), ("kfold", {"folds": 10})])
def test_held_out_objectives_reach_the_optimum_of_their_score(objective, way):
    post = kriga.GP("matern32()", "linear").fit(t, y, objective=objective)
    best = np.array([parameter.value for parameter in post.report.parameters])

    def score(values):
        length, sd, noise = values
        gp = kriga.GP(f"matern32(length={length}, sd={sd})", "linear", noise)
        return gp.condition(t, y).cv(**way).scores.nll

    assert post.report.optimizer.converged
    for change in np.vstack([np.eye(3), -np.eye(3)]):
        assert score(best * np.exp(0.03 * change)) > score(best)


def test_refusals():
    post = kriga.GP("rbf()", "linear", 0.1).condition(t[:3], y[:3])
    with pytest.raises(kriga.DataError, match="too few rows remain"):
        post.cv(groups=[0, 0, 1])
    with pytest.raises(kriga.DataError, match="3 rows, and there are 2"):
        post.cv(groups=[0, 1])
    with pytest.raises(kriga.UsageError, match="at least 2"):
        post.cv(1)


@pytest.mark.parametrize("way", WAYS)
def test_the_baseline_is_the_mean_of_the_rows_that_a_fold_knows(way):
    weights = np.resize([1.0, 2.0, 0.5], 230)
    result = kriga.GP("rbf()", noise=0.2).condition(t, y, sample_weight=weights).cv(**WAYS[way])
    misses = []
    for row, fold in zip(result.rows, result.fold, strict=True):
        held = result.rows[result.fold == fold]
        known = t < t[held].min() if way == "forward" else ~np.isin(np.arange(230), held)
        misses.append(abs(y[row] - np.average(y[known], weights=weights[known])))
    own = weights[result.rows]
    assert_allclose(result.scores.baseline_rmse**2, np.average(np.square(misses), weights=own))
    assert_allclose(result.scores.baseline_mae, np.average(misses, weights=own))


def test_a_score_has_the_baseline_of_measurements_counts_and_classes():
    scores = (
        kriga.GP("rbf()", noise=0.2).condition(t[:150], y[:150]).predict(t[150:]).score(y[150:])
    )
    assert_allclose(scores.baseline_rmse, np.sqrt(np.mean((y[150:] - y[:150].mean()) ** 2)))
    assert scores.baseline_nll is None

    counts, hours = np.arange(230) % 7, 1 + t / 10
    post = kriga.GP("rbf()").condition(t[:150], counts[:150], exposure=hours[:150])
    scores = post.predict(t[150:], exposure=hours[150:]).score(counts[150:])
    rate = counts[:150].sum() / hours[:150].sum()
    assert_allclose(scores.baseline_mae, np.mean(abs(counts[150:] - rate * hours[150:])))

    codes = np.digitize(t, [4, 12])
    labels = np.array(["a", "b", "c"])[codes]
    scores = kriga.GP("rbf()").condition(t[:150], labels[:150]).predict(t[150:]).score(labels[150:])
    assert_allclose(
        scores.baseline_nll, -np.log(np.bincount(codes[:150]) / 150)[codes[150:]].mean()
    )
    assert_allclose(scores.baseline_accuracy, np.mean(codes[150:] == 2))


def same_partition(a, b):
    return np.array_equal(np.equal.outer(a, a), np.equal.outer(b, b))


def test_blocks_of_a_map_are_squares():
    X = np.stack(np.meshgrid(np.arange(12), np.arange(9)), -1).reshape(-1, 2)
    post = kriga.GP("matern32(length=0.3)", noise=0.1).condition(500 + X / 10, y[:108])
    squares = X[:, 0] // 3 * 10 + X[:, 1] // 3
    assert same_partition(post.cv(block=0.3).fold, squares)
    assert_allclose(post.cv(block=0.3).prediction.mean, post.cv(groups=squares).prediction.mean)
    assert same_partition(post.cv(block=0.3, block_by="x1").fold, X[:, 1] // 3)
    dealt = post.cv(4, block=0.3).fold
    assert [len(set(squares[dealt == k])) for k in range(4)] == [3] * 4


def test_blocks_of_a_place_are_in_kilometres():
    # At 60 degrees north, a degree of longitude is 55.6 km.
    X = {"latitude": 60 + np.arange(40) % 2 / 100, "longitude": np.arange(40) / 4}
    post = kriga.GP("matern32(length=50)", noise=0.1).condition(X, y[:40], lat_lon=tuple(X))
    assert same_partition(post.cv(block=111).fold, np.arange(40) // 8)


@pytest.mark.parametrize("year", ["1y", "12mo", timedelta(days=365.25), np.timedelta64(365, "D")])
def test_blocks_of_time_follow_the_calendar(year):
    X = {"date": pd.date_range("2001-01-01", periods=96, freq="MS"), "wind": t[:96]}
    post = kriga.GP("matern32(length=[100, 10])", noise=0.1).condition(X, y[:96])
    assert np.array_equal(post.cv(block=year).fold, np.arange(96) // 12)
    ahead = post.cv(block=year, forward=True)
    assert np.array_equal(ahead.rows // 12, 4 + ahead.fold)
    assert post.cv(2, block=year, forward=True).rows[0] == 72


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block": "30d"}, "no input is a date"),
        ({"block": "wide"}, "a number above 0"),
        ({"block": 0}, "above 0"),
        ({"block": 1, "block_by": "z"}, "'z'"),
        ({"block": 1, "groups": t // 4}, "cannot be combined"),
        ({"block_by": "x0"}, "goes with block"),
        ({"block": 100}, "all rows are in one block"),
    ],
)
def test_blocks_that_do_not_suit_are_refused(options, message):
    with pytest.raises((kriga.UsageError, kriga.DataError), match=message):
        kriga.GP("rbf()", noise=0.1).condition(t, y).cv(**options)


@pytest.mark.parametrize("way", [{"folds": 3}, {"folds": 2, "forward": True}, {"block": 10}])
def test_a_refit_is_the_whole_fit_of_the_other_rows(way):
    x, skewed = t[:45], np.exp(y[:45] / 2)
    result = kriga.fit(x, skewed).cv(refit=True, **way)
    prediction, losses = pickle.loads(pickle.dumps(result.prediction)), []
    for fold in np.unique(result.fold):
        inside = result.fold == fold
        rows = result.rows[inside]
        known = x < x[rows].min() if "forward" in way else ~np.isin(np.arange(45), rows)
        own = kriga.fit(x[known], skewed[known]).predict(x[rows])
        assert_allclose(prediction.mean[inside], own.mean, 1e-6)
        assert_allclose(prediction.quantile(0.8)[inside], own.quantile(0.8), 1e-6)
        losses += [own.score(skewed[rows]).crps] * len(rows)
    assert_allclose(result.scores.crps, np.mean(losses), 1e-6)


@pytest.mark.filterwarnings("ignore:.*no other row has it")
@pytest.mark.parametrize("edges", [[15], [15, np.sort(t[:40])[-1]]])
def test_a_refit_of_classes_allows_for_one_that_a_fold_takes_away(edges):
    labels = np.array(["a", "b", "c"])[np.digitize(t[:40], edges)]
    result = kriga.fit(t[:40], labels).cv(3, refit=True)
    assert result.prediction.probability.shape == (40, len(edges) + 1)
    assert_allclose(result.prediction.probability.sum(1), 1)
    assert result.scores.accuracy == np.mean(result.prediction.label == labels)
    assert result.scores.nll < 0.6 * result.scores.baseline_nll


def test_given_values_are_not_learned_by_a_refit():
    post = kriga.GP("rbf(length=2)", noise=0.2).condition(t, y)
    assert post.cv(refit=True).scores.rmse == post.cv(10).scores.rmse
