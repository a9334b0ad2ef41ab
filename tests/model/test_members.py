"""A posterior is a weighted set of members, with one predictive distribution."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

import kriga


def fitted(rng, rows, transform="none", kernel=None):
    X = rng.uniform(0, 5, (rows, 3))
    y = np.exp(0.5 * np.sin(X[:, 0]) + 0.15 * X[:, 1] + rng.normal(0, 0.05, rows))
    return kriga.GP(kernel).fit(X, y, transform=transform), rng.uniform(0, 5, (20, 3))


def test_the_heaviest_member_is_the_single_best_model(rng):
    post, new = fitted(rng, 15)
    weights = [member.weight for member in post.members]
    assert len(weights) > 1
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(1)
    best = kriga.fit(post.training_inputs, post.training_targets, transform="none", plug_in=True)
    assert len(best.members) == 1
    assert best.kernel == post.kernel == post.members[0].posterior.kernel
    assert_allclose(post.members[0].posterior.predict(new).mean, best.predict(new).mean)


@pytest.mark.parametrize("transform", ["none", "log"])
def test_predictions_and_scores_are_those_of_the_mixture(rng, transform):
    post, new = fitted(rng, 15, transform)
    laws = []
    for weight, member in post.members:
        own = member.predict(new[:1])
        location, scale = own.location[0], own.scale[0]
        log_normal = stats.lognorm(scale, scale=np.exp(location))
        laws.append((weight, log_normal if transform == "log" else stats.norm(location, scale)))

    def mixed(name, *arguments):
        return sum(weight * getattr(law, name)(*arguments) for weight, law in laws)

    p = pickle.loads(pickle.dumps(post.predict(new[:1], level=0.99)))
    assert_allclose(mixed("cdf", np.r_[p.lower, p.median, p.upper]), [0.005, 0.5, 0.995], 1e-7)
    if transform == "none":
        assert_allclose([p.mean**2 + p.sd_y**2, p.mean], [[mixed("moment", 2)], [mixed("mean")]])
    else:
        matched = stats.lognorm(p.scale, scale=np.exp(p.location))
        assert_allclose([p.mean, p.sd_y], [matched.mean(), matched.std()])
    y = p.median[0] + p.sd_y[0]
    crps = integrate.quad(
        lambda v: (mixed("cdf", v) - (v >= y)) ** 2, -20, 40, points=[y, *p.lower, *p.upper]
    )[0]
    assert_allclose(p.above(y), mixed("sf", y))
    assert_allclose([p.score([y]).nll, p.score([y]).crps], [-np.log(mixed("pdf", y)), crps], 1e-5)


@pytest.mark.parametrize("rows", [15, 300])
def test_samples_and_covariance_spread_as_the_prediction_does(rng, rows):
    post, new = fitted(rng, rows)
    p, covariance = post.predict(new), post.covariance(new)
    assert_allclose(np.diag(covariance), p.sd_f**2, 1e-6)
    draws = post.sample(new, 20_000)
    assert_allclose((np.cov(draws.T) - covariance) / np.outer(p.sd_f, p.sd_f), 0, atol=0.2)
    assert_allclose((draws.mean(axis=0) - p.mean) / p.sd_f, 0, atol=0.05)
    assert np.mean(post.sample_functions(400)(new).std(axis=0) / p.sd_f) == pytest.approx(1, 0.2)
    noisy = post.sample(new, 20_000, noisy=True)
    assert np.mean((p.lower < noisy) & (noisy < p.upper)) == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize("rows", [15, 300])
def test_gradient_influence_and_components_agree_with_the_mean(rng, rows):
    post, new = fitted(rng, rows, kernel="rbf(0, 1) + linear(2)")
    mean, gradient = post.predict(new).mean, post.gradient(new)
    assert_allclose(post.influence(new) @ post.training_targets, mean, atol=1e-6)
    assert_allclose(sum(part.mean for part in post.components(new)), mean, atol=1e-6)
    both = np.vstack([new + np.array([1e-2, 0, 0]), new - np.array([1e-2, 0, 0])])
    difference = np.hstack([np.eye(20), -np.eye(20)]) / 2e-2
    assert_allclose(gradient.mean[:, 0], difference @ post.predict(both).mean, atol=2e-3)
    variance = np.diag(difference @ post.covariance(both) @ difference.T)
    assert_allclose(gradient.sd[:, 0] ** 2, variance, rtol=0.02)


def test_members_survive_the_file_and_an_update(rng):
    post, new = fitted(rng, 15)
    loaded = kriga.deserialize(post.serialize())
    assert_array_equal(loaded.predict(new).upper, post.predict(new).upper)
    y = post.predict(new).mean
    each = [weight * member.update(new, y).predict(new).mean for weight, member in post.members]
    assert_allclose(loaded.update(new, y).predict(new).mean, sum(each), 1e-6)


@pytest.mark.parametrize("transform", ["none", "log"])
def test_a_point_predictor_averages_the_members(rng, transform):
    post, new = fitted(rng, 15, transform)
    predictor, p = kriga.PointPredictor(post), post.predict(new[:1])
    own = predictor.predict(new[0])
    ours = [predictor.mean(new[0]), own.mean, own.sd_f, own.sd_y]
    assert_allclose(ours, np.r_[p.mean, p.mean, p.sd_f, p.sd_y], 1e-6)


def test_one_wide_member_does_not_rule_the_mean_of_a_logarithm(data_file):
    values = np.loadtxt(data_file("pool_p3ht.csv"), delimiter=",", skiprows=1, usecols=range(6))
    train = values[np.random.default_rng(9).permutation(len(values))[:40]]
    post = kriga.fit(train[:, :5], train[:, 5], transform="log")
    assert post.predict(values[:, :5]).mean.max() < 20 * values[:, 5].max()
