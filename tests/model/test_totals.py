"""Averages and totals against `predict`, `covariance`, `sample` and simulated truths."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import kriga

FIELDS = ("mean", "median", "sd_f", "sd_y", "lower", "upper")
KERNEL = "matern32(length=0.3, sd=0.8)"


def grid(side, low=0.0, high=1.0):
    axis = low + (high - low) * (np.arange(side) + 0.5) / side
    return np.stack(np.meshgrid(axis, axis), -1).reshape(-1, 2)


def survey(kind):
    """A posterior on the unit square, and the sizes of its new points."""
    random = np.random.default_rng(1)
    X = random.uniform(size=(50, 2))
    f = np.sin(5 * X[:, 0]) + np.cos(4 * X[:, 1])
    z = f + 0.3 * random.normal(size=50)
    y, options = {
        "normal": (z, {}),
        "student": (z, {"likelihood": "student", "shape": 3}),
        "log": (np.exp(z), {"transform": "log"}),
        "sqrt": (np.maximum(z + 1, 0) ** 2, {"transform": "sqrt"}),
        "logit": (1 / (1 + np.exp(-z)), {"transform": "logit"}),
        "censored": (np.maximum(z, 0), {"y_range": (0, np.inf)}),
        "poisson": (random.poisson(3 * np.exp(f)), {"exposure": 3}),
        "negative_binomial": (
            random.poisson(3 * np.exp(z)),
            {"exposure": 3, "likelihood": "negative_binomial", "shape": 2},
        ),
        "binomial": (random.binomial(5, stats.norm.cdf(f)), {"trials": 5}),
        "classes": (z > 0, {}),
    }[kind]
    sizes = {name: options[name] for name in ("trials", "exposure") if name in options}
    noise = 0 if sizes or kind == "classes" else 0.3
    return kriga.GP(KERNEL, noise=noise).condition(X, y, **options), sizes


KINDS = [
    "normal",
    "student",
    "log",
    "sqrt",
    "logit",
    "censored",
    "poisson",
    "negative_binomial",
    "binomial",
    "classes",
]


@pytest.fixture(scope="module")
def members():
    random = np.random.default_rng(2)
    x = np.arange(25.0)
    post = kriga.fit(x, np.exp(0.05 * x + 0.2 * random.normal(size=25).cumsum()))
    assert len(post.members) > 1
    return post


@pytest.mark.parametrize("interval", ["observation", "function"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_group_of_one_is_that_point(kind, interval):
    post, sizes = survey(kind)
    X = grid(5, -0.2, 1.2)
    each = post.predict(X, interval=interval, **sizes)
    alone = post.total(X, by=np.arange(len(X)), interval=interval, **sizes)
    for field in FIELDS:
        assert_allclose(getattr(alone, field), getattr(each, field), rtol=2e-3, atol=1e-4)
    assert_allclose(alone.above(0.6), each.above(0.6), atol=1e-4)
    assert_array_equal(alone.outside, each.outside)


@pytest.mark.parametrize("side", [2, 7])
@pytest.mark.parametrize("kind", KINDS)
def test_totals_are_distributed_as_sums_of_samples(kind, side):
    post, sizes = survey(kind)
    X = grid(side, 0.3, 1.3)
    total = post.total(X, level=0.9, **sizes)
    assert_allclose(total.mean, post.predict(X, **sizes).mean.sum(), rtol=1e-12)
    functions = post.sample(X, 2500, **sizes).sum(1)
    assert_allclose(total.sd_f, functions.std(), rtol=0.07)
    draws = post.sample(X, 10_000, noisy=True, **sizes).astype(float).sum(1)
    assert_allclose(total.sd_y, draws.std(), rtol=0.1 if kind == "student" else 0.05)
    # The discrete Gaussian model is roughest near a corner.
    tolerance = 0.075 if kind in ("sqrt", "censored") else 0.025
    for value in (total.lower[0], total.median[0], total.upper[0]):
        assert_allclose(total.above(value), np.mean(draws > value), atol=tolerance)
    if kind != "log":  # Whose samples are of the median.
        bounds = post.total(X, level=0.9, interval="function", **sizes)
        shares = np.mean(functions < bounds.lower), np.mean(functions > bounds.upper)
        assert_allclose(shares, 0.05, atol=tolerance)


def test_an_average_of_counts_is_their_total_over_their_number():
    post, _ = survey("poisson")
    X, exposure = grid(10)[:10], np.linspace(0.1, 1, 10)
    total, average = post.total(X, exposure=exposure), post.average(X, exposure=exposure)
    assert total.upper == np.round(total.upper)
    for field in FIELDS:
        assert_allclose(getattr(average, field), getattr(total, field) / 10, rtol=1e-12)
    for count in range(30):
        assert_allclose(average.above(count / 10), total.above(count), rtol=1e-12)


def test_a_lognormal_total_has_its_closed_form():
    post, _ = survey("log")
    X = grid(9)
    mean, covariance = post.predict(X).mean, post.covariance(X) + 0.09 * np.eye(len(X))
    assert_allclose(post.total(X).sd_y ** 2, mean @ np.expm1(covariance) @ mean, rtol=1e-5)


@pytest.mark.parametrize(
    ("solver", "kernel"),
    [
        ("dense", "matern32(length=2) + white(sd=0.1)"),
        ("state_space", "matern32(length=2) + wiener(sd=0.1) + white(sd=0.1)"),
        ("state_space", "periodic(period=6) * matern12(length=30) + step(x0, at=20)"),
        ("weight_space", "linear + bias"),
        ("vecchia", "matern32(length=2)"),
    ],
)
def test_each_solver_gives_the_sum_of_the_dense_covariance(solver, kernel):
    random = np.random.default_rng(3)
    x = random.uniform(0, 50, 400)
    y = np.sin(x) + 0.3 * random.normal(size=400)
    gp = kriga.GP(kernel, noise=0.3)
    post, dense = gp.condition(x, y, solver=solver), gp.condition(x, y, solver="dense")
    new = random.permutation(np.concatenate([x[:20], x[:3], random.uniform(-5, 55, 500)]))
    by = np.digitize(new, [-1, 0.5, 1, 20, 49])
    average, covariance, each = post.average(new, by), dense.covariance(new), dense.predict(new)
    tolerance = 0.02 if solver == "vecchia" else 1e-7
    for g, label in enumerate(average.groups):
        own = by == label
        variance = covariance[np.ix_(own, own)].mean()
        noise = np.mean(each.sd_y[own] ** 2 - each.sd_f[own] ** 2) / own.sum()
        assert_allclose(average.sd_f[g], np.sqrt(variance), rtol=tolerance)
        assert_allclose(average.sd_y[g], np.sqrt(variance + noise), rtol=tolerance)
    assert_allclose(average.upper, average.mean + 1.959963985 * average.sd_y, atol=1e-7)


@pytest.mark.parametrize("length", [0.01, 0.3])
@pytest.mark.parametrize("transform", ["none", "log"])
def test_a_large_group_has_nearly_the_sum_over_all_its_pairs(transform, length):
    random = np.random.default_rng(4)
    X, y = random.uniform(size=(100, 2)), random.lognormal(size=100)
    gp = kriga.GP(f"matern12(length={length})", noise=0.2)
    post, cells = gp.condition(X, y, transform=transform), grid(55)
    covariance, mean = post.covariance(cells), post.predict(cells).mean
    covariance[np.diag_indices(len(cells))] += 0.04
    exact = covariance.sum() if transform == "none" else mean @ np.expm1(covariance) @ mean
    assert_allclose(post.total(cells).sd_y, np.sqrt(exact), rtol=0.01)


def test_a_very_large_group_has_the_limit_of_finer_cells():
    post, _ = survey("normal")
    coarse, fine = post.average(grid(45)), post.average(grid(400))
    assert_allclose([fine.mean, fine.sd_f, fine.sd_y], [coarse.mean, *[coarse.sd_f] * 2], rtol=0.01)


def test_members_keep_their_mixture(members):
    ahead = np.arange(25.0, 37.0)
    each, alone = members.predict(ahead), members.total(ahead, by=ahead)
    for field in FIELDS:
        assert_allclose(getattr(alone, field), getattr(each, field), rtol=1e-4)
    total, draws = members.total(ahead), members.sample(ahead, 10_000, noisy=True).sum(1)
    for share in (0.025, 0.5, 0.975):
        assert_allclose(np.mean(draws < total.quantile(share)), share, atol=0.025)


@pytest.mark.parametrize("solver", ["dense", "vecchia"])
def test_intervals_cover_the_block_means_of_lognormal_fields(solver):
    gp = kriga.GP("matern12(length=0.15)", mean=0, noise=0.3)
    random, cells = np.random.default_rng(5), grid(18)
    by = (3 * cells).astype(int) @ [1, 3]
    X = random.uniform(size=(120, 2))
    covered = []
    for field in gp.sample(np.vstack([X, cells]), n=40, seed=5):
        y = np.exp(field[:120] + 0.3 * random.normal(size=120))
        options = {"neighbors": 20} if solver == "vecchia" else {}
        post = gp.condition(X, y, transform="log", solver=solver, **options)
        truth = np.bincount(by, np.exp(field[120:] + 0.045)) / 36
        block = post.average(cells, by, interval="function", level=0.9)
        covered.append((block.lower < truth) & (truth < block.upper))
    assert 0.86 < np.mean(covered) < 0.94


def test_many_classes_give_their_shares_and_counts():
    X = np.random.default_rng(6).uniform(size=(60, 2))
    post = kriga.GP(KERNEL, noise=0).condition(X, np.array(list("abc"))[(3 * X[:, 0]).astype(int)])
    cells = grid(6)
    side = np.where(cells[:, 0] < 1 / 3, "west", "east")
    shares, total = post.predict(cells).probability, post.total(cells, side)
    assert_allclose(total.probability, [shares[side == name].sum(0) for name in ("east", "west")])
    assert_allclose(post.average(cells).probability, [shares.mean(0)])
    assert total.label[1] == "a"


def test_groups_come_from_a_column_and_serve_every_target():
    x = np.linspace(0, 1, 30)
    post = kriga.GP(KERNEL, noise=0.1).condition({"x": x}, {"a": np.sin(x), "b": x})
    new = {"x": [0.1, 0.5, np.nan, 0.9], "plot": ["z", "k", "z", "k"]}
    average = pickle.loads(pickle.dumps(post.average(new, by="plot")))
    assert list(average.to_dict()["group"]) == list(average.target("b").groups) == ["k", "z"]
    each = post.predict(new).mean
    assert_allclose(average.mean, [each[1::2].mean(0), each[::2].mean(0)])
    assert_allclose(average.quantile(0.975), average.upper)
    covariance = post.target("a").covariance(new)
    assert_allclose(average.sd_f[1, 0] ** 2, covariance[::2, ::2].mean())


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ([1, 2], "one label for each of 4 points"),
        ([1, 2, np.nan, 1], "no label in row 2"),
        (["a", None, "b", "b"], "no label in row 1"),
        ("plot", "names a column 'plot'"),
    ],
)
def test_bad_groups_are_refused(by, message):
    with pytest.raises(kriga.errors.DataError, match=message):
        survey("normal")[0].average(grid(2), by)
