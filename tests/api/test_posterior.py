from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

import kriga

rng = np.random.default_rng(0)
X, new = rng.uniform(-2, 2, (150, 2)), rng.uniform(-2, 2, (7, 2))
y = 4 + np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.1, 150)


def test_representer_weights_and_influence():
    post = kriga.GP("matern52()", noise=0.1).condition(X, y)
    mean = post.predict(new).mean
    assert_allclose(post.mean_coefficients[0] + post.kernel(new, X) @ post.alpha, mean)
    assert_allclose(post.influence(new) @ y, mean)
    assert_allclose(post.influence(new).sum(axis=1), 1)


def test_noise_free_data_is_interpolated_and_equal_repeats_are_fine():
    sites, values = X[[*range(30), 3, 3]], y[[*range(30), 3, 3]]
    post = kriga.GP("matern52()", noise=0).condition(sites, values)
    p = post.predict(sites)
    assert_allclose(p.mean, values, atol=1e-10)
    assert p.sd_f.max() < 1e-6
    assert post.alpha.shape == post.loo().mean.shape == (32,)
    assert_allclose(post.update(sites[:1], values[:1]).predict(new).mean, post.predict(new).mean)
    with pytest.raises(kriga.DataError, match="row 5 and row 32"):
        post.update(sites[[5]], [0.0])
    with pytest.raises(kriga.FitError, match="cannot pass through"):
        kriga.GP("linear()", noise=0).condition(X, y)


@pytest.mark.parametrize("steps", [[1, 2, 3, 150], [127, 128, 129, 130, 150], [140, 141, 150]])
def test_update_equals_conditioning_anew_and_leaves_the_original(steps):
    gp = kriga.GP("matern52() + white(sd=0.1)", noise=0.1)
    first = post = gp.condition(X[: steps[0]], y[: steps[0]])
    before = first.predict(new).mean
    for start, end in pairwise(steps):
        post = post.update(X[start:end], y[start:end])
    whole = gp.condition(X, y)
    assert_allclose(post.predict(new).sd_f, whole.predict(new).sd_f, 1e-10)
    assert_allclose(post.alpha, whole.alpha, atol=1e-9)
    assert_allclose(post.log_marginal_likelihood, whole.log_marginal_likelihood, 1e-12)
    assert_array_equal(first.predict(new).mean, before)


def test_components_are_centred_and_add_up():
    post = kriga.GP("rbf(0) + 2 * linear(1) * rbf(1) + bias() + white(sd=0.1)").condition(X, y)
    parts = post.components(X)
    assert [part.name for part in parts] == ["mean", "rbf_1", "linear*rbf_2"]
    assert_allclose(sum(part.mean for part in parts), post.predict(X).mean)
    assert_allclose([part.mean.mean() for part in parts[1:]], 0, atol=1e-10)

    own = kriga.Kernel("rbf(0)")(X)
    inverse = np.linalg.inv(post.kernel(X))
    totals = inverse.sum(axis=0)
    precision = inverse - np.outer(totals, totals) / totals.sum()
    centring = np.eye(150) - 1 / 150
    assert_allclose(
        parts[1].sd ** 2, np.diag(centring @ (own - own @ precision @ own) @ centring), 1e-6
    )


@pytest.mark.parametrize(
    "gp",
    [
        kriga.GP("matern52(length=[1, 2]) + rq() * linear()", "quadratic", 0.1),
        kriga.GP("periodic(period=3) * polynomial(degree=2) + white(sd=0.1)"),
        kriga.GP("features(map=bumps, count=4) * rbf()", lambda p: p[:, 0] ** 3, 0.1),
        kriga.GP(
            kriga.mapped("rbf()", np.tanh) * kriga.modulation(lambda p: np.exp(p[:, 0])), noise=0.1
        ),
    ],
)
@pytest.mark.parametrize("lat_lon", [None, (0, 1)])
def test_gradient_equals_differences_of_the_mean_and_covariance(gp, lat_lon):
    if lat_lon:
        gp = kriga.GP("matern52(length=200)", gp.mean, 0.1)
    post = gp.condition(X, y, lat_lon=lat_lon)
    gradient = post.gradient(new)
    for column, step in enumerate(1e-3 * np.eye(2)):
        both = np.vstack([new + step, new - step])
        difference = np.hstack([np.eye(7), -np.eye(7)]) / 2e-3
        assert_allclose(gradient.mean[:, column], difference @ post.predict(both).mean, atol=1e-4)
        variance = np.diag(difference @ post.covariance(both) @ difference.T)
        assert_allclose(gradient.sd[:, column] ** 2, variance, rtol=2e-3)


def test_a_rough_kernel_has_no_gradient():
    with pytest.raises(kriga.UnsupportedError, match="matern12 is not differentiable in 'x1'"):
        kriga.GP("rbf(0) + matern12(1)", noise=0.1).condition(X, y).gradient(new)


@pytest.mark.parametrize("transform", ["none", "log"])
def test_predictions_and_scores_are_those_of_the_distribution(transform):
    gp = kriga.GP("rbf()", noise=0.3)
    post = gp.condition(X, y, transform=transform)
    p = post.predict(new[:1], level=0.8)
    location, scale = p.location[0], p.scale[0]
    law = (
        stats.lognorm(scale, scale=np.exp(location))
        if p.logarithmic
        else stats.norm(location, scale)
    )
    expected = [law.mean(), law.median(), law.std(), *law.interval(0.8), law.sf(4)]
    assert_allclose(np.ravel([p.mean, p.median, p.sd_y, p.lower, p.upper, p.above(4)]), expected)
    crps = integrate.quad(lambda v: (law.cdf(v) - (v >= 4)) ** 2, -10, 60, points=[0, 4])[0]
    assert_allclose([p.score([4]).nll, p.score([4]).crps], [-law.logpdf(4), crps], 1e-7)
    if p.logarithmic:
        of_logs = gp.log_marginal_likelihood(X, np.log(y))
        assert_allclose(post.log_marginal_likelihood, of_logs - np.log(y).sum())


def test_outside_marks_extrapolation_and_unseen_labels():
    frame = pd.DataFrame({"x": [0.0, 1, 2], "kind": ["a", "b", "a"]})
    post = kriga.GP(noise=0.1).condition(frame, [1, 2, 3])
    asked = pd.DataFrame({"kind": ["b", "c", "a"], "x": [1.5, 1, 2.1]})
    assert post.predict(asked).outside.tolist() == [False, True, True]


def test_users_functions_are_called_once_a_batch_and_cannot_be_saved():
    calls = []

    def warp(points):
        calls.append(len(points))
        return np.tanh(points)

    kernel = kriga.mapped("rbf(0) + matern32(1)", warp) * kriga.modulation(
        lambda p: 1 + p[:, 0] ** 2
    )
    post = kriga.GP(kernel).fit(X, y)
    post.predict(new)
    assert calls == [150, 7]
    weights = 1 + X[:, 0] ** 2
    assert_allclose(
        kernel(X), kriga.Kernel("rbf(0) + matern32(1)")(np.tanh(X)) * np.outer(weights, weights)
    )
    with pytest.raises(kriga.UnsupportedError, match="cannot go into a model file"):
        post.serialize()


def test_check_gram():
    assert kriga.check_gram(kriga.Kernel("rbf()")(X)).positive_semidefinite
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    check = kriga.check_gram(np.exp(-2 * np.sin(np.pi * distances) ** 2))
    assert check.symmetric
    assert not check.positive_semidefinite
    assert not kriga.check_gram([[1, 0.5], [0, 1]]).symmetric


def spoiled(array, value):
    copy = array.copy()
    copy.flat[5] = value
    return copy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X * np.nan, y), "column 'x0' is missing .* in every row|no row has both"),
        ((spoiled(X, np.inf), y), "row 2, column 'x1' is infinite"),
        ((X, spoiled(y, np.inf)), "row 5, column 'y' is infinite"),
        ((X, y * np.nan), "'y' has no values"),
        ((X, y[:-1]), "150 rows, and y has 149"),
        ((X[:0], y[:0]), "no rows"),
        ((X, y, spoiled(y, -1)), "row 5: y_error"),
    ],
)
def test_bad_data_names_its_cause(arguments, message):
    for way in (kriga.fit, kriga.GP(noise=0.1).condition):
        with pytest.raises(kriga.DataError, match=message):
            way(*arguments)
