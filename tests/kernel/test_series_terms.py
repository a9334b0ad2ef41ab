import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import dblquad

import kriga
from kriga import kernels

SOLVERS = ("state_space", "dense")


def test_a_trend_is_the_integral_of_its_slope():
    def slopes(a, b):
        return (3 / 2) ** 2 * np.exp(-abs(a - b) / 2)

    times = [-1.5, 0.01, 4]
    expected = [[dblquad(slopes, 0, s, 0, t, epsabs=1e-6)[0] for s in times] for t in times]
    assert_allclose(kernels.trend(length=2, sd=3)(times), expected, rtol=1e-4)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_walk_is_a_bridge_between_its_rows_and_free_beyond_them(solver):
    gp = kriga.GP("wiener(sd=2)", noise=0)
    p = gp.condition([10.0, 14.0], [1.0, 5.0], solver=solver).predict([-15, 9, 11, 23])
    assert_allclose(p.mean, [1, 1, 2, 5])
    assert_allclose(p.sd_f**2, 4 * np.array([25, 1, 3 / 4, 9]))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("quality", [0.1, 0.49, 0.7, 30])
def test_an_oscillator_has_the_likelihood_that_celerite_gives(solver, quality):
    celerite2 = pytest.importorskip("celerite2")
    rng = np.random.default_rng(0)
    t = np.sort(rng.uniform(0, 50, 200))
    y = np.sin(t) + rng.normal(0, 0.2, 200)
    peer = celerite2.GaussianProcess(celerite2.terms.SHOTerm(sigma=1.5, rho=6, Q=quality))
    peer.compute(t, yerr=0.2)
    gp = kriga.GP(kernels.sho(sd=1.5, period=6, quality=quality), "zero", 0.2)
    assert gp.log_marginal_likelihood(t, y, solver=solver) == pytest.approx(peer.log_likelihood(y))


def test_a_critically_damped_oscillator_is_a_matern():
    t = np.linspace(0, 5, 30)
    matern = kernels.matern32(length=np.sqrt(3) * 4 / (2 * np.pi))
    assert_allclose(kernels.sho(period=4, quality=0.5)(t), matern(t), atol=1e-14)


def test_an_oscillator_is_learned():
    t = np.arange(1500.0)
    rng = np.random.default_rng(0)
    y = np.linalg.cholesky(kernels.sho(period=20, quality=5)(t) + 0.01 * np.eye(1500)) @ rng.normal(
        size=1500
    )
    found = {one.name: one.value for one in kriga.GP("sho").fit(t, y).report.parameters}
    assert found["sho.period"] == pytest.approx(20, rel=0.06)
    assert found["sho.quality"] == pytest.approx(5, rel=0.4)


@pytest.mark.parametrize("solver", SOLVERS)
def test_samples_run_both_ways_from_the_center(solver):
    t = np.linspace(0, 3, 8)
    gp = kriga.GP("trend(length=2, center=-1) + sho(period=3, quality=2) + wiener(sd=0.3)", noise=1)
    post = gp.condition(t, np.sin(t), solver=solver)
    new = np.array([-4, -1.5, -0.5, 2, 6])
    expected = post.covariance(new)
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    assert_allclose(np.cov(post.sample(new, 4000).T) / scale, expected / scale, atol=0.08)


@pytest.mark.parametrize("name", ["wiener", "trend", "sho", "cosine"])
def test_a_term_for_series_refuses_several_columns(name):
    with pytest.raises(kriga.FormulaError, match=f"{name} works on one column"):
        kriga.Kernel(name)(np.eye(2))


def test_other_names_give_the_same_terms():
    assert str(kriga.Kernel("gaussian + exponential")) == str(kriga.Kernel("rbf + matern12"))
