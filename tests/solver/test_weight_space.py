"""The weight view against the textbook's formulas and ridge regression."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn.linear_model import BayesianRidge, Ridge

import kriga

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 3))
y = X @ [1.0, -2.0, 0.5] + rng.normal(0, 0.3, 60)


def test_the_mean_is_ridge_regression():
    post = kriga.GP("linear(sd=2)", noise=0.3).condition(X, y)
    ridge = Ridge(alpha=0.3**2 / 2**2).fit(X, y)
    assert post.report.solver.name == "weight_space"
    assert_allclose(post.weights.mean, ridge.coef_, rtol=1e-10)
    assert_allclose(post.predict(X + 1).mean, ridge.predict(X + 1), rtol=1e-10)


@pytest.mark.parametrize("prior", [2.0, [1, 2, 3, 4.0], np.eye(4) + 0.5])
@pytest.mark.parametrize("solver", ["dense", "weight_space"])
def test_weights_for_any_prior_covariance(prior, solver):
    def psi(points):
        return np.column_stack([np.ones(len(points)), points])

    covariance = np.array(prior) if np.ndim(prior) == 2 else np.eye(4) * prior
    precision = psi(X).T @ psi(X) / 0.09 + np.linalg.inv(covariance)
    post = kriga.GP(kriga.features(psi, prior), "zero", 0.3).condition(X, y, solver=solver)
    weights = post.weights
    assert_allclose(weights.covariance, np.linalg.inv(precision), rtol=1e-9)
    assert_allclose(weights.mean, np.linalg.solve(precision, psi(X).T @ y / 0.09), rtol=1e-9)
    assert_allclose(weights.map, weights.mean)
    assert_allclose(weights.ml, np.linalg.lstsq(psi(X), y)[0], rtol=1e-9)
    evidence = multivariate_normal(cov=psi(X) @ covariance @ psi(X).T + 0.09 * np.eye(60)).logpdf(y)
    assert_allclose(post.log_marginal_likelihood, evidence, rtol=1e-10)
    draws = weights.sample(40_000, seed=1)
    assert_allclose(draws.mean(axis=0), weights.mean, atol=1e-3)
    assert_allclose(np.cov(draws.T), weights.covariance, atol=6e-5)


def test_learning_finds_the_evidence_optimum_of_bayesian_ridge():
    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    peer = BayesianRidge(fit_intercept=False, tol=1e-12, **flat).fit(X, y)
    post = kriga.GP("features(map=identity)", "zero").fit(X, y, objective="ml")
    assert_allclose(post.noise, peer.alpha_**-0.5, rtol=2e-3)
    assert_allclose(post.weights.mean, peer.coef_, rtol=1e-4)


def test_taylor_features_and_their_limit():
    points = X[:9] / 2
    kernel = kriga.Kernel("features(map=taylor, degree=16)")
    assert_allclose(kernel(points), np.exp(points @ points.T), rtol=1e-9)
    x = np.linspace(-1, 1, 20)
    post = kriga.GP("features(map=taylor, degree=3)", "zero", 1e-6).condition(x, x**3)
    assert_allclose(post.weights.mean, [0, 0, 0, math.sqrt(6)], atol=1e-8)


def test_bumps():
    x = np.linspace(0, 1, 7)
    bumps = np.exp(-((x[:, None] - [0.2, 0.7]) ** 2) / (2 * 0.3**2))
    kernel = kriga.Kernel("features(map=bumps, centers=[0.2, 0.7], length=0.3)")
    assert_allclose(kernel(x), bumps @ bumps.T, rtol=1e-13)
    t = np.linspace(5000, 9000, 300)
    post = kriga.GP("features(map=bumps, count=20)").fit(
        t, np.sin(t / 500) + rng.normal(0, 0.05, 300)
    )
    assert np.abs(post.predict(t).mean - np.sin(t / 500)).max() < 0.08
    assert_allclose(
        kriga.deserialize(post.serialize()).predict(t[:5]).mean, post.predict(t[:5]).mean
    )


@pytest.mark.parametrize("family", ["rbf", "matern12", "matern32", "matern52"])
def test_fourier_features_tend_to_their_kernel(family):
    random = kriga.Kernel(
        f"features(map=fourier, spectrum={family}, count=20000, length=[1, 2, 3])"
    )
    assert_allclose(random(X[:8]), kriga.Kernel(f"{family}(length=[1, 2, 3])")(X[:8]), atol=0.03)


def test_auto_takes_it_only_where_it_applies_and_is_cheaper():
    def solver(formula, rows, noise=0.1):
        return kriga.GP(formula, noise=noise).condition(X[:rows], y[:rows]).report.solver.name

    assert solver("linear(0) * linear(1) + bias()", 60) == "weight_space"
    assert solver("polynomial(degree=6)", 60) == "dense"
    assert solver("linear() + rbf()", 60) == "dense"
    assert solver("linear()", 3, noise=0) == "dense"
    with pytest.raises(kriga.UnsupportedError, match=r"weight_space solver takes only .* dense"):
        kriga.GP("rbf()", noise=0.1).condition(X, y, solver="weight_space")
    with pytest.raises(kriga.UnsupportedError, match="finitely many"):
        _ = kriga.GP("rbf()", noise=0.1).condition(X, y).weights


@pytest.mark.parametrize("apart", [1, 1e-2, 1e-7])
def test_many_rows_keep_their_digits_however_alike_the_columns(apart):
    random = np.random.default_rng(1)
    x = random.normal(size=(20_000, 3))
    x[:, 1] = x[:, 0] + apart * x[:, 1]
    bars = random.uniform(0.5, 2, len(x))
    values = x @ [1.0, -2.0, 0.5] + bars * random.normal(size=len(x))
    gp = kriga.GP("linear(center=0, sd=1e6)", "zero", 0)
    rows = np.vstack([x / bars[:, None], np.eye(3) / 1e6])
    expected = np.linalg.lstsq(rows, np.append(values / bars, [0, 0, 0]))[0]
    assert_allclose(gp.condition(x, values, y_error=bars).weights.mean, expected, rtol=1e-6)
