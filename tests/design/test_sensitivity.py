"""Sobol's indices, against closed forms and against plain Monte Carlo on the true function."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

BOREHOLE = np.array(
    [
        [0.05, 100, 63_070, 990, 63.1, 700, 1120, 9855],
        [0.15, 50_000, 115_600, 1110, 116, 820, 1680, 12_045],
    ]
).T


def ishigami(x):
    return np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2


def ishigami_indices():
    first = np.array([(1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0])
    joint = 0.01 * np.pi**8 * (1 / 18 - 1 / 50)
    return np.array([first, first + joint * np.array([1, 0, 1])]) / (first.sum() + joint)


def borehole(x):
    rw, r, tu, hu, tl, hl, length, kw = x.T
    spread = np.log(r / rw)
    resistance = spread * (1 + 2 * length * tu / (spread * rw**2 * kw) + tu / tl)
    return 2 * np.pi * tu * (hu - hl) / resistance


def by_quadrature(function, bounds, nodes=5):
    """Both indices, from the definitions, on a grid of Gauss's nodes."""
    points, weights = np.polynomial.legendre.leggauss(nodes)
    grid = np.meshgrid(*[(a + b + (b - a) * points) / 2 for a, b in bounds], indexing="ij")
    values = function(np.column_stack([g.ravel() for g in grid])).reshape(grid[0].shape)

    def mean(array, axes):
        for axis in sorted(axes, reverse=True):
            array = np.tensordot(array, weights / 2, (axis, 0))
        return array

    axes = set(range(len(bounds)))
    values = values - mean(values, axes)
    whole = mean(values**2, axes)
    first = [mean(mean(values, axes - {i}) ** 2, [0]) for i in axes]
    rest = [mean(mean(values, [i]) ** 2, range(len(axes) - 1)) for i in axes]
    return np.array([first, whole - np.array(rest)]) / whole


def hypercube(rng, runs, bounds):
    low, high = np.transpose(bounds)
    strata = rng.permuted(np.tile(np.arange(runs)[:, None], len(low)), axis=0)
    return low + (high - low) * (strata + rng.uniform(size=strata.shape)) / runs


def covered(s, truth, slack=1e-3):
    lower, upper = [s.first_lower, s.total_lower], [s.first_upper, s.total_upper]
    return (lower <= truth + slack) & (truth - slack <= upper)


def test_ishigami_is_found_and_the_doubt_falls_with_more_runs(rng):
    bounds, truth = [(-np.pi, np.pi)] * 3, ishigami_indices()
    x = hypercube(rng, 300, bounds)
    few = kriga.GP(noise=0).fit(x[:50], ishigami(x[:50])).sobol(bounds, level=0.99)
    many = kriga.fit(x, ishigami(x)).sobol(bounds, level=0.99)
    assert many.inputs == ["x0", "x1", "x2"]
    assert_allclose([many.first, many.total], truth, atol=0.015)
    assert covered(many, truth).sum() >= 5
    assert covered(few, truth).sum() >= 4
    assert np.ptp([few.total_lower, few.total_upper], axis=0).min() > 0.05
    assert np.ptp([many.total_lower, many.total_upper], axis=0).max() < 0.04


def test_borehole_is_found_on_any_scale(rng):
    x = hypercube(rng, 80, BOREHOLE)
    truth = by_quadrature(borehole, BOREHOLE)
    for transform in ("none", "log"):
        post = kriga.fit(x, borehole(x), transform=transform, plug_in=True)
        s = post.sobol(BOREHOLE, level=0.99)
        assert_allclose([s.first, s.total], truth, atol=0.01)
        assert covered(s, truth).sum() >= 14


@pytest.mark.filterwarnings("ignore:the rows say little")
def test_the_interval_is_that_of_the_weights_posterior(rng):
    """For a plane, each index is w² / Σ w², and w has a normal posterior."""
    x = rng.uniform(-1, 1, (25, 3))
    y = x @ [1, 0.6, 0] + 0.4 * rng.normal(size=25)
    post = kriga.GP("linear(sd=2, length=1, center=0)", "zero", 0.4).condition(x, y)
    covariance = np.linalg.inv(x.T @ x / 0.16 + np.eye(3) / 4)
    mean = covariance @ x.T @ y / 0.16
    w = rng.multivariate_normal(mean, covariance, 20_000) ** 2
    lower, upper = np.quantile(w / w.sum(1, keepdims=True), [0.1, 0.9], axis=0)
    expected = [lower, mean**2 / (mean @ mean), upper]
    s = post.sobol([(-1, 1)] * 3, level=0.8)
    assert_allclose([s.first_lower, s.first, s.first_upper], expected, atol=0.035)
    assert_allclose([s.total_lower, s.total, s.total_upper], expected, atol=0.035)
    assert s.noise == pytest.approx(0.16 / (0.16 + w.sum(1).mean() / 3), abs=0.01)


@pytest.fixture(scope="module")
def recipe():
    rng = np.random.default_rng(0)
    X = {
        "rate": np.exp(rng.uniform(0, 4, 90)),
        "oil": rng.choice(["corn", "olive", "palm"], 90),
        "lid": rng.integers(0, 2, 90),
    }
    y = np.log(X["rate"]) + 3 * (X["oil"] == "palm") + 2 * X["lid"]
    kernel = "linear(log(rate)) + category(oil) + linear(lid)"
    return kriga.GP(kernel, noise=0.001).condition(X, y)


@pytest.mark.filterwarnings("ignore:the rows say little")
@pytest.mark.parametrize(
    ("bounds", "variances"),
    [
        ({"rate": kriga.Log(1, np.exp(4))}, [16 / 12, 2, 1]),
        ({"rate": [1, np.e**2], "oil": ["corn", "palm"], "lid": (0, 1)}, [1, 9 / 4, 1 / 3]),
        ({"rate": range(1, 4), "oil": "olive"}, [np.var(np.log([1, 2, 3])), 0, 1]),
        ({"rate": 5, "lid": (1, 1)}, [0, 1, 0]),
    ],
)
def test_labels_switches_and_bounds_of_every_kind(recipe, bounds, variances):
    s = recipe.sobol(bounds)
    assert_allclose([s.first, s.total], [variances / np.sum(variances)] * 2, atol=0.003)


def test_a_seed_and_a_file_give_the_same_indices(recipe):
    s = recipe.sobol(seed=3)
    with kriga.Execution(threads=1):
        again = kriga.deserialize(recipe.serialize()).sobol(seed=3)
    assert_array_equal(s.total_upper, again.total_upper)
    assert list(s.to_dict())[:3] == ["input", "first", "first_lower"]
    assert str(s).splitlines()[2].startswith("oil    0.")


@pytest.mark.parametrize(
    ("bounds", "words"),
    [
        ({"rate": (3, 2)}, "'rate' are empty"),
        ({"rate": (1, np.inf)}, "must be finite"),
        ({"rate": kriga.Log(0, 2)}, "above 0"),
        ({"rate": ["fast"]}, "must be numbers"),
        ({"rat": (1, 2)}, "did you mean 'rate'"),
        ({"oil": (0, 1)}, "some of its labels"),
        ({"oil": ["olives"]}, "did you mean 'olive'"),
        ({"rate": 2, "oil": "corn", "lid": 0}, "no input varies"),
        ([(1, 2)], "each of rate, oil, lid"),
    ],
)
def test_bad_bounds_are_named(recipe, bounds, words):
    with pytest.raises(kriga.UsageError, match=words):
        recipe.sobol(bounds)


def test_a_place_is_one_input_and_x_and_y_are_two(rng):
    a, b, c = rng.uniform(0, 1, (3, 60))
    gp, y = kriga.GP("linear(sd=10)", noise=0.001), a + 2 * b + c
    place = gp.condition({"east": a, "dose": c, "north": b}, y)
    s = place.sobol({"dose": (0, 1)})
    assert s.inputs == ["east, north", "dose"]
    assert s.total[0] == pytest.approx(1 / (1 + 1 / 12 / np.var(a + 2 * b)), abs=0.003)
    assert place.sobol({"east": (0, 1)}).inputs == ["east", "dose", "north"]
    assert gp.condition({"x": a, "y": b, "z": c}, y).sobol().inputs == ["x", "y", "z"]


def test_a_column_that_was_set_aside_may_have_bounds(rng):
    x = np.column_stack([rng.uniform(0, 1, 20), np.ones(20), rng.uniform(0, 1, 20)])
    with pytest.warns(kriga.KrigaWarning):
        post = kriga.fit(x, x @ [1, 1, 2] + 0.001 * rng.normal(size=20), plug_in=True)
    assert_allclose(post.sobol([(0, 1)] * 3).first, [0.2, 0.8], atol=0.01)


def test_inputs_that_go_together_get_a_warning(rng):
    x = rng.uniform(0, 1, (60, 1)) + 0.02 * rng.normal(size=(60, 2))
    post = kriga.GP("rbf", noise=0.1).condition(x, x.sum(1))
    with pytest.warns(kriga.KrigaWarning, match="vary independently"):
        post.sobol()


@pytest.mark.parametrize(("solver", "likelihood"), [("vecchia", "gaussian"), ("dense", "binomial")])
def test_other_solvers_and_likelihoods_find_the_input_that_matters(rng, solver, likelihood):
    x = rng.uniform(-1, 1, (300, 2))
    y = 2 * x[:, 0] + 0.3 * rng.normal(size=300)
    gp = kriga.GP("matern52(length=[2, 8], sd=3)", noise=0.3)
    y = y > 0 if likelihood == "binomial" else y
    s = gp.condition(x, y, solver=solver, likelihood=likelihood).sobol()
    assert s.first_lower[0] > 0.85
    assert s.total_lower[1] < s.total_upper[1] < 0.15


def test_a_target_that_never_varies_has_no_indices(rng):
    with pytest.raises(kriga.DataError, match="never varies"):
        kriga.fit(rng.uniform(size=(30, 2)), np.ones(30)).sobol()
