import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

SOLVERS = ("state_space", "dense")


def series(rows, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    t = rng.uniform(0, rows / 10, rows)
    return t, np.sin(t) + noise * rng.standard_normal(rows)


@pytest.mark.parametrize("length", [0.15, 1, 30])
def test_a_periodic_term_is_cut_at_its_stated_tolerance(length):
    # The mean after one exact observation of 1 is the kernel itself.
    gp = kriga.GP(f"periodic(period=7, length={length})", "zero", 0)
    lags = np.linspace(-20, 20, 401)
    mean = gp.condition([0.0], [1.0], solver="state_space").predict(lags).mean
    assert_allclose(mean, np.exp(-2 * (np.sin(np.pi * lags / 7) / length) ** 2), rtol=0, atol=2e-10)


@pytest.mark.parametrize("length", [1e-6, 0.3, 1e7])
def test_an_rbf_is_right_to_rounding_at_any_length(length):
    lags = length * np.linspace(-15, 15, 601)
    post = kriga.GP(f"rbf(length={length})", "zero", 0).condition([0], [1], solver="state_space")
    kernel = np.exp(-((lags / length) ** 2) / 2)
    p = post.predict(lags)
    assert_allclose([p.mean, p.sd_f**2], [kernel, 1 - kernel**2], rtol=0, atol=1e-14)


@pytest.mark.parametrize("noise", [0.1, 1e-4])
def test_an_rbf_is_as_in_the_dense_solver(noise):
    t, y = series(500, noise)
    gp = kriga.GP("rbf(length=2)", noise=noise)
    new = np.linspace(-5, 55, 50)

    def results(solver):
        post = gp.condition(t, y, solver=solver)
        value, slopes = gp.log_marginal_likelihood(t, y, gradient=True, solver=solver)
        p, slope = post.predict(new), post.gradient(new)
        return [value, *slopes.values()], [p.mean, p.sd_f, slope.mean.ravel()]

    for actual, expected in zip(*map(results, SOLVERS), strict=True):
        assert_allclose(actual, expected, rtol=1e-4, atol=1e-3 * noise)


@pytest.mark.parametrize("kernel", ["matern32(length=2)", "rbf(length=0.5) + matern12(sd=0.2)"])
@pytest.mark.parametrize("crowded", [False, True])
def test_stretches_filtered_apart_agree_with_one_pass(kernel, crowded):
    t, y = series(30_000)
    if crowded:  # There the filter forgets nothing in the rows that it does twice.
        t[:20_000] = 1500 + t[:20_000] / 1e4

    def results(formula):
        gp = kriga.GP(formula, noise=0.3)
        value, slopes = gp.log_marginal_likelihood(t, y, gradient=True)
        p = gp.condition(t, y).predict(np.linspace(0, 3000, 500))
        return [value, *slopes.values(), *p.mean, *p.sd_f]

    # A constant is never forgotten, so that with one there is a single pass.
    whole = results(f"{kernel} + bias(sd=fixed(1e-12))")
    assert_allclose(results(kernel), whole, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("kernel", ["matern12(length=3)", "matern32", "matern52(length=0.5)"])
def test_noise_free_data_is_interpolated(kernel):
    t, y = series(300, noise=0)
    ours, dense = (kriga.GP(kernel, noise=0).condition(t, y, solver=s) for s in SOLVERS)
    assert_allclose(ours.predict(t).mean, y, atol=1e-9)
    assert ours.predict(t).sd_f.max() < 1e-6
    new = np.linspace(-1, 31, 200)
    assert_allclose(ours.predict(new).mean, dense.predict(new).mean, atol=1e-4)
    assert_allclose(ours.predict(new).sd_f, dense.predict(new).sd_f, atol=1e-4)


def test_variances_before_the_first_row_survive_a_wide_prior():
    t, y = series(200)
    gp = kriga.GP("linear(sd=1000) + bias(sd=1000)", "zero", 0.1)
    new = np.append(np.sort(t)[:3] + 1e-3, t.min() - 0.1)
    ours, exact = (gp.condition(t, y, solver=s).predict(new) for s in (SOLVERS[0], "weight_space"))
    assert_allclose(ours.sd_f, exact.sd_f, rtol=1e-2)  # Rounding is some 3e-3, over many draws.


def test_covariance_reaches_back_past_a_repeated_first_time():
    gp = kriga.GP("matern32(length=2)", noise=0.1)
    ours, dense = (
        gp.condition([0, 0, 0, 1], [0, 0.1, 0.3, 0.2], solver=name).covariance([-2, -1, 0, 0.5, 2])
        for name in ("state_space", "dense")
    )
    assert_allclose(ours, dense, atol=1e-12)


def test_a_smooth_kernel_with_faint_noise_has_the_dense_solvers_sds():
    t, early = np.linspace(0, 30, 700), np.linspace(-2, 0.5, 20)
    gp = kriga.GP("rbf(length=2)", noise=1e-6)
    expected = gp.condition(t, np.sin(t), solver="dense").predict(early).sd_f
    assert_allclose(gp.condition(t, np.sin(t)).predict(early).sd_f, expected, rtol=1e-6)
    grown = gp.condition(t[:100], np.sin(t[:100])).update(t[100:], np.sin(t[100:]))
    assert_allclose(grown.predict(early).sd_f, expected, rtol=0.02)
    long = np.arange(13_000) * t[1]
    assert_allclose(gp.condition(long, np.sin(long)).predict(early).sd_f, expected, rtol=0.1)
    noisy = kriga.GP("rbf(length=2)", noise=1e-3).condition(t, np.sin(t))
    assert noisy.report.solver.name == "state_space"


def test_error_bars_keep_every_member_on_the_filter(rng):
    t = np.sort(rng.uniform(0, 100, 200))
    y = np.sin(t / 5) + rng.normal(0, 0.1, 200)
    post = kriga.GP("rbf", noise=0).fit(t, y, 0.1)
    later = np.linspace(100, 1000, 3000)
    grown = post.update(later, np.sin(later / 5), 0.1)
    assert len(grown.members) > 1
    assert {member.posterior.report.solver.name for member in grown.members} == {"state_space"}


def test_timestamps_cost_no_digits():
    t, y = series(400)
    t = np.round(t * 1024) / 1024
    gp = kriga.GP("matern52 + periodic(period=6.3)", noise=0.1)
    near, far = (
        gp.log_marginal_likelihood(t + shift, y, gradient=True, solver="state_space")
        for shift in (0, 2.0**31)
    )
    assert_allclose([far[0], *far[1].values()], [near[0], *near[1].values()], rtol=1e-10)


def test_a_long_series_takes_it_with_the_same_bits_on_any_threads():
    t, y = series(20_000)
    results = []
    for threads in (1, 2):
        with kriga.Execution(threads=threads):
            post = kriga.GP("matern32 + matern52(length=50)").fit(t, y, starts=1)
            p = post.predict(np.linspace(-5, 2005, 3000))
        results.append([p.mean, p.sd_f])
    assert_array_equal(*results)
    assert (post.report.solver.name, post.report.solver.exact) == ("state_space", True)
    assert post.noise == pytest.approx(0.1, rel=0.03)
    assert_array_equal(post.predict([1234.5]).mean, post.predict([3.0, 1234.5]).mean[1:])


@pytest.mark.parametrize(
    ("kernel", "obstacle"),
    [
        ("rq(0)", "no rq term"),
        ("rbf(0) * periodic(0)", "an rbf and a periodic"),
        ("matern32", "only one input"),
        ("matern32(0) * matern12(0)", "two Matérn, sho"),
        ("wiener(0, center=0.5)", "center is after the first row"),
        ("periodic(0, length=0.001)", "at most 500 states"),
    ],
)
def test_other_kernels_are_refused_with_a_solver_that_can(kernel, obstacle):
    x = np.random.default_rng(0).uniform(size=(20, 2))
    with pytest.raises(kriga.UnsupportedError, match=f"{obstacle}.*the dense solver can"):
        kriga.GP(kernel, noise=0.1).condition(x, x[:, 0], solver="state_space")


def test_a_shift_by_label_is_as_in_the_dense_solver_also_for_new_labels():
    t, y = series(150)
    kind = np.random.default_rng(1).choice(["a", "b", "c"], 150)
    X, y = {"t": t, "kind": kind}, y + (kind == "b")
    new = {"t": [-2, 3, 3, 3, 17.0], "kind": ["b", "a", "new", "newer", "c"]}
    gp = kriga.GP("category(correlation=0.3) + matern32(t)", noise=0.1)

    def results(solver):
        post = gp.condition(X, y, solver=solver)
        p = post.predict(new)
        value, slopes = gp.log_marginal_likelihood(X, y, gradient=True, solver=solver)
        return post, [value, *slopes.values(), *p.mean, *p.sd_f]

    (ours, actual), (dense, expected) = map(results, SOLVERS)
    assert_allclose(actual, expected, rtol=1e-7, atol=1e-8)
    assert_allclose(np.cov(ours.sample(new, 4000).T), dense.covariance(new), atol=0.08)
    ours, dense = (gp.fit(X, y, solver=s, starts=1).predict(new) for s in SOLVERS)
    assert_allclose([ours.mean, ours.sd_f], [dense.mean, dense.sd_f], atol=1e-3)
