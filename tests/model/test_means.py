import numpy as np
import pytest
from numpy.testing import assert_allclose
from pykrige import OrdinaryKriging, UniversalKriging

import kriga

rng = np.random.default_rng(0)
X, new = rng.uniform(0, 10, (40, 2)), rng.uniform(-2, 12, (9, 2))
y = 5 + X @ [1, -0.5] + np.sin(X[:, 0]) + rng.normal(0, 0.1, 40)


def quadratic(points):
    a, b = points.T
    return np.column_stack([np.ones(len(a)), a, b, a * a, a * b, b * b])


@pytest.mark.parametrize(
    ("mean", "peer", "options"),
    [
        ("constant", OrdinaryKriging, {}),
        ("linear", UniversalKriging, {"drift_terms": ["regional_linear"]}),
    ],
)
def test_agrees_with_pykrige(mean, peer, options):
    variogram = {"psill": 4.0, "range": 9.0, "nugget": 0.09}  # Its range is three lengths.
    values, variances = peer(*X.T, y, "exponential", variogram, **options).execute("points", *new.T)
    p = kriga.GP("matern12(length=3, sd=2)", mean, 0.3).condition(X, y).predict(new)
    assert_allclose(p.mean, values, rtol=1e-9)
    assert_allclose(p.sd_y**2, variances, rtol=1e-9)


@pytest.mark.parametrize("mean", ["quadratic", kriga.Mean.basis(quadratic)])
def test_a_basis_is_a_very_wide_prior_with_gls_coefficients(mean):
    post = kriga.GP("rbf()", mean, 0.3).condition(X, y)
    wide = kriga.GP("rbf()" + kriga.features(quadratic, 1e6), "zero", 0.3).condition(X, y)
    assert_allclose(post.predict(new).mean, wide.predict(new).mean, atol=2e-4)
    assert_allclose(post.covariance(new), wide.covariance(new), atol=2e-4)
    H, inverse = quadratic(X), np.linalg.inv(kriga.Kernel("rbf()")(X) + 0.09 * np.eye(40))
    beta = np.linalg.solve(H.T @ inverse @ H, H.T @ inverse @ y)
    assert_allclose(post.mean_coefficients, beta, rtol=1e-8)
    at_beta = kriga.GP("rbf()", "zero", 0.3).log_marginal_likelihood(X, y - H @ beta)
    assert_allclose(post.log_marginal_likelihood, at_beta, rtol=1e-10)


@pytest.mark.parametrize("mean", [3.5, lambda points: points[:, 0] ** 2])
def test_a_known_mean_is_subtracted_and_added(mean):
    known = mean if callable(mean) else lambda points: mean
    p = kriga.GP("rbf()", mean, 0.3).condition(X, y).predict(new)
    rest = kriga.GP("rbf()", "zero", 0.3).condition(X, y - known(X)).predict(new)
    assert_allclose([p.mean, p.sd_f], [rest.mean + known(new), rest.sd_f])


def test_monomials_that_others_span_are_left_out():
    with_flag = np.column_stack([X[:, 0], X[:, 1] > 5, np.full(40, 0.7)])
    p = kriga.GP("rbf()", "quadratic", 0.3).condition(with_flag, y).predict(with_flag)
    assert p.sd_f.max() < 0.3


def test_a_mean_that_the_rows_cannot_determine_is_an_error():
    with pytest.raises(kriga.DataError, match=r"6 coefficients .* only 4 rows"):
        kriga.GP("rbf()", "quadratic", 0.3).condition(X[:4], y[:4])
    with pytest.raises(kriga.DataError, match="not independent"):
        kriga.GP("rbf()", kriga.Mean.basis(lambda p: p[:, [0, 0]]), 0.3).condition(X, y)
