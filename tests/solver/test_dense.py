"""The dense solver against scikit-learn and 50-digit arithmetic."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import kriga

PAIRS = {
    "rbf(length=[0.7, 1.3], sd=2)": 4 * sk.RBF([0.7, 1.3]),
    "matern12(length=0.8)": sk.Matern(0.8, nu=0.5),
    "matern32(length=[0.7, 1.3])": sk.Matern([0.7, 1.3], nu=1.5),
    "matern52(length=[0.7, 1.3], sd=0.5)": 0.25 * sk.Matern([0.7, 1.3], nu=2.5),
    "rq(length=0.9, alpha=1.7)": sk.RationalQuadratic(0.9, 1.7),
    "linear(center=0) + bias(sd=0.5)": sk.DotProduct(0.5),
    "polynomial(center=0, degree=3, offset=0.5)": sk.DotProduct(0.5) ** 3,
    "2 * rbf(length=3) * (matern32() + linear(center=0))": 2
    * sk.RBF(3)
    * (sk.Matern(1, nu=1.5) + sk.DotProduct(0)),
}


def assert_close(actual, expected, tolerance=1e-9):
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance * np.abs(expected).max() / 10)


@pytest.mark.parametrize("formula", PAIRS)
@pytest.mark.parametrize("rows", [1, 37, 300])
def test_agrees_with_scikit_learn(formula, rows):
    rng = np.random.default_rng(rows)
    X, new = rng.normal(size=(rows, 2)), rng.normal(size=(270, 2))
    y, errors = rng.normal(size=rows), rng.uniform(0.1, 0.5, rows)
    peer = GaussianProcessRegressor(PAIRS[formula], alpha=0.3**2 + errors**2, optimizer=None)
    mean, covariance = peer.fit(X, y).predict(new, return_cov=True)

    post = kriga.GP(formula, "zero", 0.3).condition(X, y, errors, solver="dense")
    p = post.predict(new)
    assert_close(p.mean, mean)
    assert_close(p.sd_f**2, np.diag(covariance))
    assert_close(p.sd_y**2, np.diag(covariance) + 0.3**2 + np.mean(errors**2))
    assert_close(post.covariance(new), covariance)
    assert_close(post.alpha, peer.alpha_)
    assert_close(post.log_marginal_likelihood, peer.log_marginal_likelihood_value_)
    assert post.report.solver.jitter == 0


def test_gradient_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    t = rng.uniform(0, 10, (200, 1))
    y = np.sin(3 * t[:, 0]) + rng.normal(0, 0.1, 200)
    kernel = 4 * sk.ExpSineSquared(1.2, 2.1) * sk.RBF(7) + sk.WhiteKernel(0.04)
    peer = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(t, y)
    value, slopes = peer.log_marginal_likelihood(kernel.theta, eval_gradient=True)

    gp = kriga.GP(
        "periodic(period=2.1, length=1.2, sd=2) * rbf(length=7, sd=fixed(1))", "zero", 0.2
    )
    ours, gradient = gp.log_marginal_likelihood(t, y, gradient=True)
    names = ["periodic.sd", "periodic.length", "periodic.period", "rbf.length", "noise"]
    assert sorted(gradient) == sorted(names)
    assert_close(ours, value)
    assert_close([gradient[name] for name in names], slopes * [2, 1, 1, 1, 2])


@pytest.mark.parametrize("noise", [1e-2, 1e-4, 1e-6])
def test_ill_conditioned_problems_lose_only_what_the_condition_number_takes(noise):
    x, new = np.linspace(0, 1, 25), np.array([0.013, 0.5001, 1.2])
    y = np.sin(5 * x)
    with mpmath.workdps(50):

        def gram(a, b):
            half = mpmath.mpf(0.5)
            return mpmath.matrix(
                [[mpmath.exp(-half * ((mpmath.mpf(p) - q) / 0.4) ** 2) for q in b] for p in a]
            )

        C = gram(x, x) + mpmath.mpf(noise) ** 2 * mpmath.eye(25)
        inverse, cross, values = C**-1, gram(new, x), mpmath.matrix(y)
        mean = [float(v) for v in cross * inverse * values]
        variance = [float(1 - (cross * inverse * cross.T)[i, i]) for i in range(3)]
        misfit = (values.T * inverse * values)[0]
        likelihood = float(-(misfit + mpmath.log(mpmath.det(2 * mpmath.pi * C))) / 2)
    allowed = np.linalg.cond(np.array(C.tolist(), float)) * np.finfo(float).eps

    post = kriga.GP("rbf(length=0.4)", "zero", noise).condition(x, y)
    assert_allclose(post.predict(new).mean, mean, rtol=0, atol=allowed)
    assert_allclose(post.predict(new).sd_f ** 2, variance, rtol=0, atol=allowed * 1e-2 + 1e-15)
    assert abs(post.log_marginal_likelihood - likelihood) < 10 * allowed


def test_a_rows_prediction_does_not_depend_on_the_others():
    rng = np.random.default_rng(1)
    X, new = rng.normal(size=(400, 3)), rng.normal(size=(600, 3))
    post = kriga.GP("matern52() + linear()", noise=0.1).condition(X, np.sin(X).sum(axis=1))
    together = post.predict(new)
    for row in (0, 255, 256, 599):
        alone = post.predict(new[[row]])
        assert_allclose(
            [alone.mean[0], alone.sd_f[0]], [together.mean[row], together.sd_f[row]], 1e-10
        )


def test_timestamps_keep_their_digits():
    t = np.arange(50.0)
    gp = kriga.GP("matern52(length=3) + periodic(period=8)", noise=0.1)
    near, far = (
        gp.condition(t + origin, np.sin(t)).predict(t + origin + 0.5) for origin in (0, 2.0**50)
    )
    assert_allclose(far.mean, near.mean, atol=1e-12)


def test_jitter_is_least_relative_and_reported():
    x = np.linspace(0, 1, 200)
    jitters = [
        kriga.GP(f"rbf(length=0.3, sd={sd})", noise=0)
        .condition(x, sd * np.sin(x))
        .report.solver.jitter
        for sd in (2.0**-40, 1, 2.0**40)
    ]
    assert 0 < jitters[0] == jitters[1] == jitters[2] <= 1e-12
