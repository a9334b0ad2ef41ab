"""The approximation with few neighbours; test_conformance.py has it with all."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

GP = kriga.GP("matern32(length=[0.3, 0.6])", noise=0.1)


def field(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 1, (rows, 2))
    return X, GP.sample(X, seed=seed, noisy=True)[0] + 5


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.fixture(scope="module")
def pair():
    X, y = field(1200)
    return X, y, GP.condition(X, y, solver="vecchia"), GP.condition(X, y, solver="dense")


def test_the_default_is_near_the_exact_answer_and_says_how_near(pair):
    X, y, ours, dense = pair
    new, _ = field(300, seed=1)
    for p, exact in [(ours.predict(new), dense.predict(new)), (ours.loo(), dense.loo())]:
        assert rms((p.mean - exact.mean) / exact.sd_y) < 0.1
        assert_allclose(p.sd_y, exact.sd_y, rtol=0.03)
    assert ours.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood, abs=2)
    assert ours.log_marginal_likelihood == pytest.approx(
        GP.log_marginal_likelihood(X, y, solver="vecchia"), abs=2
    )
    solver = ours.report.solver
    assert not solver.exact
    assert f"with {2 * solver.neighbors} neighbours," in solver.accuracy


def test_small_groups_are_held_out_as_the_dense_solver_does(pair):
    X, _, ours, dense = pair
    groups = (X * 8).astype(int) @ [8, 1]
    p, exact = (post.cv(groups=groups).prediction for post in (ours, dense))
    assert rms((p.mean - exact.mean) / exact.sd_y) < 0.2
    assert rms(p.sd_y / exact.sd_y - 1) < 0.05


def test_joint_samples_on_a_grid_have_the_posterior_moments(pair):
    *_, ours, dense = pair
    line = np.column_stack([np.linspace(-0.3, 1.3, 150), np.full(150, 0.5)])
    draws = ours.sample(line, 3000, seed=0)
    exact = dense.predict(line)
    scale = np.outer(exact.sd_f, exact.sd_f)
    assert rms((draws.mean(axis=0) - exact.mean) / exact.sd_f) < 0.3
    assert rms((np.cov(draws.T) - dense.covariance(line)) / scale) < 0.06
    assert_allclose(np.diag(ours.covariance(line)), ours.predict(line).sd_f ** 2)


def test_no_answer_depends_on_the_order_of_rows_or_on_the_other_points(pair):
    X, y, ours, _ = pair
    new, _ = field(100, seed=1)
    reversed_rows = GP.condition(X[::-1], y[::-1], solver="vecchia")
    assert_allclose(reversed_rows.predict(new[7:9]).mean, ours.predict(new).mean[7:9], rtol=1e-12)


def test_neighbors_survive_the_file_and_an_update(pair):
    X, y, default, _ = pair
    for post in (default, GP.condition(X, y, solver="vecchia", neighbors=7)):
        loaded = kriga.deserialize(post.serialize())
        assert_array_equal(loaded.predict(X[:20] + 0.01).mean, post.predict(X[:20] + 0.01).mean)
        assert loaded.log_marginal_likelihood == post.log_marginal_likelihood
    solver = loaded.update(X[:3] + 0.01, y[:3]).report.solver
    assert (solver.name, solver.neighbors, solver.likelihood_neighbors) == ("vecchia", 7, 7)


def test_repeated_rows_take_one_place_among_the_neighbors():
    sites, values = field(25)
    X = np.repeat(sites, 40, axis=0)
    y = np.repeat(values, 40) + np.random.default_rng(0).normal(0, 0.1, 1000)
    ours, dense = GP.condition(X, y, solver="vecchia", neighbors=25), GP.condition(X, y)
    assert ours.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood, rel=1e-10)
    assert_allclose(ours.predict(sites + 0.05).mean, dense.predict(sites + 0.05).mean, rtol=1e-10)
    assert_allclose(ours.loo().mean, dense.loo().mean, rtol=1e-10)


@pytest.mark.parametrize("kernel", ["matern52(length=1)", "rbf(length=0.5)"])
def test_noise_free_data_is_interpolated(kernel):
    X, _ = field(600)
    y = np.sin(3 * X[:, 0]) * X[:, 1]
    post = kriga.GP(kernel, noise=0).condition(X, y, solver="vecchia")
    assert_allclose(post.predict(X).mean, y, atol=1e-5)
    assert_allclose(post.sample(X[:50], 2), [y[:50]] * 2, atol=1e-4)


@pytest.mark.parametrize("rows", [1, 2, 9])
def test_a_few_rows_and_more_neighbors_than_rows(rows):
    X, y = field(rows)
    ours, dense = GP.condition(X, y, solver="vecchia", neighbors=10**9), GP.condition(X, y)
    assert_allclose(ours.covariance(X + 0.1), dense.covariance(X + 0.1), rtol=1e-9)
    assert ours.report.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood)


def test_neighbors_are_found_in_scaled_inputs():
    X, y = field(800)
    wide = np.column_stack([X, 1000 * np.random.default_rng(5).normal(size=(800, 3))])
    gp = kriga.GP("matern32(length=[0.3, 0.6, 1e9, 1e9, 1e9])", noise=0.1)
    ours, plain = (g.condition(x, y, solver="vecchia") for g, x in [(gp, wide), (GP, X)])
    assert_allclose(ours.loo().mean, plain.loo().mean, atol=0.01)


def test_under_heavy_noise_all_rows_reach_each_prediction():
    gp = kriga.GP("matern52(length=0.4)", noise=1)
    X, new = np.random.default_rng(0).uniform(0, 1, (2, 2000, 2))
    y = gp.sample(X, seed=0, noisy=True)[0]
    ours, dense = (gp.condition(X, y, solver=solver) for solver in ("vecchia", "dense"))
    assert ours.report.solver.knots > 0
    assert ours.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood, abs=0.2)
    for p, exact in [(ours.predict(new), dense.predict(new)), (ours.loo(), dense.loo())]:
        assert rms((p.mean - exact.mean) / exact.sd_f) < 0.1
        assert_allclose(p.sd_f, exact.sd_f, rtol=0.03)
    exact = dense.covariance(new[:40])
    assert_allclose(ours.covariance(new[:40]), exact, atol=0.05 * exact.diagonal().mean())
    assert_allclose(np.cov(ours.sample(new[:40], 4000).T), exact, atol=0.1 * exact.max())


def test_in_many_dimensions_passes_correct_the_means_and_survive_the_file():
    gp = kriga.GP("rbf(length=1)", "linear", noise=0.01)
    X, new = np.random.default_rng(0).uniform(0, 1, (2, 1500, 8))
    y = gp.sample(X, seed=0, noisy=True)[0]
    ours, dense = gp.condition(X, y, solver="vecchia", neighbors=30), gp.condition(X, y)
    assert ours.report.solver.passes > 0
    p, exact = ours.predict(new[:200]), dense.predict(new[:200])
    assert rms((p.mean - exact.mean) / exact.sd_f) < 0.25
    assert_array_equal(kriga.deserialize(ours.serialize()).predict(new[:200]).mean, p.mean)


def stations(rows):
    """A fixed climate, and weather that varies slowly in space, at 40 stations day after day."""
    rng = np.random.default_rng(0)
    places = np.tile(rng.uniform(0, 10, (40, 2)), (rows // 40, 1))
    X = np.column_stack([places, np.arange(rows) // 40])
    truth = kriga.GP("matern52(0, 1, length=1.5) + matern52(length=[8, 8, 5], sd=0.5)")
    y = truth.sample_functions(1, seed=0)(X)[0] + rng.normal(0, 0.05, rows)
    return X, y, rng.uniform(size=rows) < 0.95


def test_a_kernel_that_is_wrong_about_far_rows_still_gives_honest_intervals():
    X, y, known = stations(6000)
    post = kriga.GP("matern52 + matern32(2)").fit(X[known], y[known], starts=1)
    assert post.predict(X[~known]).score(y[~known]).coverage > 0.9


def test_groups_are_scored_as_real_predictions_would_be():
    X, y, _ = stations(3200)
    gp = kriga.GP("rbf(0, 1, length=1) + matern32(2, length=8, sd=0.4)", noise=0.2)
    ours, dense = (gp.condition(X, y, solver=name) for name in ("vecchia", "dense"))
    days = X[:, 2].astype(int)
    assert_allclose(ours.cv(groups=days).scores.rmse, dense.cv(groups=days).scores.rmse, rtol=0.03)


def test_the_gaps_between_tracks_count():
    rng = np.random.default_rng(0)
    along, track = np.tile(np.linspace(0, 10, 300), 10), np.repeat(np.arange(10), 300)
    X, new = (
        np.column_stack([along, track + 0.3 * np.sin(along + track)]),
        rng.uniform(0, 9, (200, 2)),
    )
    gp = kriga.GP("matern52(length=2)", noise=0.05)
    y = gp.sample_functions(1, seed=0)(X)[0] + rng.normal(0, 0.05, len(X))
    ours, dense = (gp.condition(X, y, solver=name).predict(new) for name in ("vecchia", "dense"))
    assert rms((ours.mean - dense.mean) / dense.sd_y) < 0.1


def test_a_term_on_some_columns_has_neighbors_of_its_own():
    rng = np.random.default_rng(0)
    X = {"x": rng.uniform(0, 10, 2000), "k": [f"k{code}" for code in rng.integers(20, size=2000)]}
    X["y"] = rng.uniform(0, 10, 2000)
    gp = kriga.GP("matern32(length=2) * category(correlation=0.8)", noise=0.1)
    y = gp.sample(X, seed=0, noisy=True)[0]
    ours, dense = (gp.condition(X, y, solver=name).loo() for name in ("vecchia", "dense"))
    assert rms(ours.sd_f) < 1.03 * rms(dense.sd_f)


def test_sd_f_is_near_the_exact_one_for_a_smooth_function_of_many_inputs():
    gp = kriga.GP("rbf(length=1)", noise=0.001)
    X, new = np.split(np.random.default_rng(0).uniform(0, 1, (840, 6)), [800])
    y = gp.sample(X, seed=0, noisy=True)[0]
    ours, dense = (gp.condition(X, y, solver=name).predict(new) for name in ("vecchia", "dense"))
    assert_allclose(ours.sd_f, dense.sd_f, rtol=0.1)


@pytest.mark.parametrize("rows", [500, 2500])
def test_the_noise_beside_rough_terms_on_separate_columns_is_the_exact_one(rows):
    formula = "matern12(0, length=5) + matern12(1, length=0.5)"
    X = np.random.default_rng(0).uniform(0, 10, (rows, 2))
    y = kriga.GP(formula, noise=0.1).sample(X, seed=0, noisy=True)[0]
    ours, dense = (kriga.GP(formula).fit(X, y, solver=s, starts=1) for s in ("vecchia", "dense"))
    assert ours.noise == pytest.approx(dense.noise, rel=0.15)


@pytest.mark.parametrize("likelihood", ["binomial", "poisson"])
def test_a_map_of_rows_that_say_little_is_learned_and_predicted_as_by_the_dense_solver(likelihood):
    rng = np.random.default_rng(0)
    X, new = np.split(rng.uniform(0, 1, (2600, 2)), [2400])
    f = kriga.GP("matern52(length=0.3)").sample_functions(1, seed=0)(X)[0]
    y = f + rng.normal(size=len(f)) > 0 if likelihood == "binomial" else rng.poisson(np.exp(f - 1))
    ours, dense = (
        kriga.GP("matern52(length=0.2)").fit(X, y, likelihood=likelihood, solver=name, starts=1)
        for name in ("vecchia", "dense")
    )
    assert "pooled into" in ours.report.solver.accuracy
    p, exact = ours.predict(new), dense.predict(new)
    assert ours.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood, abs=8)
    assert rms((p.mean - exact.mean) / exact.sd_f) < 0.25
    assert rms(p.sd_f / exact.sd_f - 1) < 0.1
    assert_array_equal(kriga.deserialize(ours.serialize()).predict(new).mean, p.mean)
    assert ours.loo().score(y).nll == pytest.approx(dense.loo().score(y).nll, abs=0.005)
