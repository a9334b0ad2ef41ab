"""Observed gradients, against kernels written here and differentiated by complex steps."""

import pickle

import numpy as np
import pandas as pd
import pytest

import kriga
from kriga.errors import DataError, UnsupportedError, UsageError

LENGTHS = np.array([0.7, 1.3])


def radial(profile):
    """k(a, b) and ∂k/∂a, from a profile and its derivative over the distance."""

    def kernel(a, b):
        gaps = (a[:, None] - b[None]) / LENGTHS
        value, slope = profile(np.sqrt((gaps**2).sum(2)))
        return value, slope[..., None] * gaps / LENGTHS

    return kernel


def matern52(r):
    tail = np.exp(-np.sqrt(5) * r)
    return (1 + np.sqrt(5) * r + 5 * r**2 / 3) * tail, -5 / 3 * (1 + np.sqrt(5) * r) * tail


def matern32(r):
    tail = np.exp(-np.sqrt(3) * r)
    return (1 + np.sqrt(3) * r) * tail, -3 * tail


rbf = radial(lambda r: (np.exp(-(r**2) / 2), -np.exp(-(r**2) / 2)))


def warped(a, b):
    value, slopes = rbf(*(np.c_[np.log(x[:, 0]), x[:, 1]] for x in (a, b)))
    return value, slopes * np.c_[1 / a[:, 0], np.ones(len(a))][:, None]


def composed(a, b):
    value, slopes = rbf(a, b)
    phase = np.pi * (a[:, None, 0] - b[None, :, 0]) / 0.9
    cycle = np.exp(-2 * np.sin(phase) ** 2)
    turn = -2 * np.sin(2 * phase) * np.pi / 0.9 * cycle
    slopes = slopes * cycle[..., None] + (value * turn)[..., None] * [1, 0]
    return value * cycle + a @ b.T, slopes + b[None]


KERNELS = {
    "rbf(length=[0.7, 1.3])": rbf,
    "matern52(length=[0.7, 1.3])": radial(matern52),
    "matern32(length=[0.7, 1.3])": radial(matern32),
    "rq(length=[0.7, 1.3], alpha=2)": radial(lambda r: ((q := 1 + r**2 / 4) ** -2, -(q**-3))),
    "rbf(log(x0), x1, length=[0.7, 1.3])": warped,
    "rbf(length=[0.7, 1.3]) * periodic(x0, period=0.9, length=1) + linear(center=0)": composed,
}


def joint(kernel, a, b):
    """Of the values and then each point's slopes, at a and at b."""
    value, by_a = kernel(a, b)
    by_b = kernel(b, a)[1].transpose(1, 0, 2)
    both = np.stack([kernel(a, b + 1e-20j * step)[1].imag * 1e20 for step in np.eye(2)], 3)
    return np.block(
        [
            [value, by_b.reshape(len(a), -1)],
            [
                by_a.transpose(0, 2, 1).reshape(-1, len(b)),
                both.transpose(0, 2, 1, 3).reshape(2 * len(a), -1),
            ],
        ]
    )


def waves(x):
    y = np.sin(2 * x[:, 0]) + x[:, 0] * np.cos(x[:, 1])
    return y, np.c_[2 * np.cos(2 * x[:, 0]) + np.cos(x[:, 1]), -x[:, 0] * np.sin(x[:, 1])]


@pytest.fixture
def runs(rng):
    x = np.stack(np.meshgrid(*2 * [[0.8, 1.8, 2.8]]), 2).reshape(-1, 2)
    x = x + rng.uniform(-0.3, 0.3, x.shape)
    y, slopes = waves(x)
    slopes[[1, 4, 4], [0, 0, 1]] = np.nan
    return x, y, slopes


@pytest.mark.parametrize("formula", KERNELS)
def test_posterior_is_that_of_the_joint_normal(formula, runs, rng):
    x, y, slopes = runs
    new, kernel = rng.uniform(0.5, 3, (5, 2)), KERNELS[formula]
    seen = np.r_[y, slopes.ravel()]
    known = ~np.isnan(seen)
    noise = np.diag(np.r_[np.full(9, 0.01), np.zeros(18)])
    covariance = (joint(kernel, x, x) + noise)[np.ix_(known, known)]
    cross = joint(kernel, new, x)[:, known]
    mean = cross @ np.linalg.solve(covariance, seen[known])
    doubt = joint(kernel, new, new) - cross @ np.linalg.solve(covariance, cross.T)
    fit = seen[known] @ np.linalg.solve(covariance, seen[known])
    evidence = -(fit + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2

    post = kriga.GP(formula, "zero", 0.1).condition(x, y, y_gradient=slopes)
    gradient = post.gradient(new)
    assert post.predict(new).mean == pytest.approx(mean[:5], abs=1e-8)
    assert post.covariance(new) == pytest.approx(doubt[:5, :5], abs=1e-8)
    assert gradient.mean.ravel() == pytest.approx(mean[5:], abs=1e-8)
    assert gradient.sd.ravel() ** 2 == pytest.approx(np.diag(doubt)[5:], abs=1e-8)
    assert post.log_marginal_likelihood == pytest.approx(evidence, rel=1e-7)


@pytest.mark.parametrize(
    "formula",
    [
        "rbf(length=[{}, 1.3])",
        "matern32(length={}) + linear",
        "matern52(length=[1, 1]) * polynomial(degree=3, length={})",
        "rq(length=1, alpha={})",
        "matern52(length=1) * periodic(x0, period={}) + white(sd=0.1)",
        "matern52(length=1) + sho(x1, period={})",
        "matern52(length=1) + trend(x0, length={})",
        "matern52(length=[1, 2], angle=30) + rbf(length={})",
        "matern(length={}, nu=fixed(2.2))",
        "matern52(length=1, sd={}) * (bias + linear)",
    ],
)
def test_likelihood_gradient_matches_differences(formula, runs):
    x, y, slopes = runs

    def likelihood(step, **options):
        gp = kriga.GP(formula.format(0.9 * np.exp(step)), "linear", 0.1)
        return gp.log_marginal_likelihood(x, y, y_gradient=slopes, **options)

    expected = (likelihood(1e-5) - likelihood(-1e-5)) / 2e-5
    gradient = likelihood(0, gradient=True)[1]
    assert any(value == pytest.approx(expected, rel=1e-5) for value in gradient.values())


def test_a_held_out_row_takes_its_slopes_with_it(runs):
    x, y, slopes = runs
    gp = kriga.GP("matern52(length=1.5)", noise=0.05)
    loo = gp.condition(x, y, y_gradient=slopes).loo()
    for row in (0, 4, 8):
        rest = np.arange(9) != row
        p = gp.condition(x[rest], y[rest], y_gradient=slopes[rest]).predict(x[[row]])
        assert [loo.mean[row], loo.sd_y[row]] == pytest.approx([p.mean[0], p.sd_y[0]])


def test_a_scale_and_a_mean_follow_the_chain_rule(runs, rng):
    x, z, slopes = runs
    new = rng.uniform(0.5, 3, (5, 2))
    gp = kriga.GP("matern52(length=1.5)", lambda x: x[:, 0] ** 2, 0.05)
    logged = gp.condition(x, np.exp(z), y_gradient=slopes * np.exp(z)[:, None], transform="log")
    plain = kriga.GP(gp.kernel, "zero", 0.05).condition(
        x, z - x[:, 0] ** 2, y_gradient=slopes - 2 * x * [1, 0]
    )
    jacobian = z @ (1 + (~np.isnan(slopes)).sum(1))
    assert np.log(logged.predict(new).median) == pytest.approx(
        plain.predict(new).mean + new[:, 0] ** 2, abs=1e-7
    )
    assert logged.log_marginal_likelihood == pytest.approx(plain.log_marginal_likelihood - jacobian)


def test_functions_components_and_single_points_see_the_slopes(runs, rng):
    x, y, slopes = runs
    new = rng.uniform(0.5, 3, (4, 2))
    post = kriga.GP("matern52(length=1.5) + linear", noise=0.05).condition(x, y, y_gradient=slopes)
    p, draws = post.predict(new), post.sample_functions(400)(new)
    assert np.all(abs(draws.mean(0) - p.mean) < 0.25 * p.sd_f)
    assert draws.std(0) == pytest.approx(p.sd_f, rel=0.4)
    assert sum(part.mean for part in post.components(new)) == pytest.approx(p.mean)
    assert kriga.PointPredictor(post).mean(new[0]) == pytest.approx(p.mean[0])


@pytest.mark.parametrize("first_has_slopes", [True, False])
def test_update_and_the_model_file_keep_them(runs, first_has_slopes):
    x, y, slopes = runs
    slopes[: 0 if first_has_slopes else 5] = np.nan
    gp = kriga.GP("matern52(length=1.5)", noise=0.05)
    first = pickle.loads(pickle.dumps(gp.condition(x[:5], y[:5], y_gradient=slopes[:5])))
    updated = pickle.loads(pickle.dumps(first.update(x[5:], y[5:], y_gradient=slopes[5:])))
    whole = gp.condition(x, y, y_gradient=slopes)
    assert updated.predict(x + 0.3).mean == pytest.approx(whole.predict(x + 0.3).mean)


def test_frames_go_by_name(runs):
    x, y, slopes = runs
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "by_b": slopes[:, 1]})
    gp = kriga.GP("matern52(length=1.5)", noise=0.05)
    expected = gp.condition(x, y, y_gradient=slopes * [np.nan, 1]).predict(x + 0.3).mean
    for post in (
        gp.condition(table[["a", "b"]], y, y_gradient=pd.DataFrame({"b": slopes[:, 1]})),
        gp.condition(table[:5], y[:5], y_gradient={"b": "by_b"}).update(table[5:], y[5:]),
        gp.condition(table[["a", "b"]][:5], y[:5], y_gradient={"b": slopes[:5, 1]}).update(
            table[["b", "a"]][5:], y[5:], y_gradient=slopes[5:, ::-1] * [1, np.nan]
        ),
    ):
        assert post.predict(table + 0.3).mean == pytest.approx(expected)


def test_exact_slopes_cut_the_error_of_the_automatic_fit(rng):
    x, new = rng.uniform(0, 3, (15, 2)), rng.uniform(0.2, 2.8, (300, 2))
    y, slopes = waves(x)
    post = kriga.fit(x, y, y_gradient=slopes)
    errors = [one.predict(new).score(waves(new)[0]).rmse for one in (post, kriga.fit(x, y))]
    assert errors[0] < errors[1] / 8
    assert "30 observed slopes, as good as exact" in post.report.observation


def test_the_noise_of_slopes_is_learned(rng):
    x = rng.uniform(0, 3, (40, 2))
    y, slopes = waves(x)
    noisy = slopes + 0.2 * y.std() / x.std(0) * rng.normal(size=x.shape)
    post = kriga.GP("rbf").fit(x, y + rng.normal(0, 0.01, 40), y_gradient=noisy)
    learned = {one.name: one.value for one in post.report.parameters}
    assert learned["slope_noise"] == pytest.approx(0.2, rel=0.3)
    assert learned["noise"] < 0.03


@pytest.mark.parametrize(
    ("kernel", "options", "error", "words"),
    [
        ("rbf", {"y_gradient": np.ones((9, 3))}, DataError, "must be 9 × 2"),
        ("rbf", {"y_gradient": {"z": np.ones(9)}}, DataError, "'z', which is no input"),
        ("rbf", {"y_gradient": np.full((9, 2), np.inf)}, DataError, "row 0: the slope along 'x0'"),
        ("rbf", {"solver": "vecchia"}, UnsupportedError, "cannot take observed slopes; the dense"),
        ("rbf", {"likelihood": "student"}, UsageError, "normal noise"),
        ("matern12", {}, UnsupportedError, "matern12 is not differentiable"),
    ],
)
def test_refusals_name_the_cause(runs, kernel, options, error, words):
    x, y, slopes = runs
    with pytest.raises(error, match=words):
        kriga.GP(kernel).fit(x, y, **{"y_gradient": slopes} | options)


def test_too_many_slopes_are_refused_before_any_work(rng):
    x = rng.uniform(0, 3, (2500, 2))
    with pytest.raises(UnsupportedError, match=r"at most 6000 values and slopes .* 7500"):
        kriga.fit(x, waves(x)[0], y_gradient=waves(x)[1])


@pytest.mark.parametrize(("level", "jitter"), [(0, 0), (5, 0), (0, 1e-3), (0, 0.05)])
def test_slopes_show_a_wave_that_the_values_miss(rng, level, jitter):
    x = np.arange(8.0) + jitter * rng.normal(size=8)
    y = level + np.sin(np.pi * x).round(12)
    p = kriga.fit(x, y, y_gradient=np.pi * np.cos(np.pi * x)).predict([0.5, 3.5])
    assert p.mean - level == pytest.approx([1, -1], abs=0.25)
