"""Expectation propagation over many rows: beside a Markov chain, and beside its own differences."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from scipy import special, stats

import kriga

VALUES = {"matern52.sd": 1.2, "matern52.length": 2.0, "noise": 0.3}
MEAN = 0.4


@dataclass
class Problem:
    x: np.ndarray
    y: np.ndarray
    log_mass: object  # Of each row, given f with the rows along its last axis.
    options: dict = field(default_factory=dict)


KINDS = ["censored", "student", "probit", "binomial", "poisson", "negative_binomial", "capped"]


def problem(kind, rows):
    random = np.random.default_rng(1)
    x = np.sort(random.uniform(0, 10, rows))
    f, noise = MEAN + 1.2 * np.sin(x), VALUES["noise"]
    size = random.integers(2, 7, rows)
    if kind == "censored":
        z = f + noise * random.normal(size=rows)
        y, side = np.clip(z, -0.2, 1.2), 1 * (z > 1.2) - (z < -0.2)

        def log_mass(f):
            score = (f - y) / noise
            return np.where(side, special.log_ndtr(side * score), -(score**2) / 2)

        flags = {"at_most": side < 0, "at_least": side > 0}
        return Problem(x, y, log_mass, {"likelihood": "gaussian", **flags})
    if kind == "student":
        y = f + noise * random.standard_t(4, rows)
        y[rows // 2] += 3
        options = {"likelihood": kind, "shape": 4.0}
        return Problem(x, y, lambda f: -2.5 * np.log1p(((y - f) / noise) ** 2 / 4), options)
    if kind in ("probit", "binomial"):
        trials = size if kind == "binomial" else 1
        y = random.binomial(trials, stats.norm.cdf(f))
        options = {"likelihood": "binomial"} | ({"trials": size} if kind == "binomial" else {})
        ndtr = special.log_ndtr
        return Problem(x, y, lambda u: y * ndtr(u) + (trials - y) * ndtr(-u), options)
    exposure = size / 4
    options = {"likelihood": "poisson", "exposure": exposure}
    if kind == "negative_binomial":
        y = random.negative_binomial(2, 2 / (2 + exposure * np.exp(f)))
        options |= {"likelihood": kind, "shape": 2.0}
        return Problem(x, y, lambda u: y * u - (y + 2) * np.log(2 + exposure * np.exp(u)), options)
    most = 4 if kind == "capped" else 1000
    y = np.minimum(random.poisson(exposure * np.exp(f)), most)

    def log_mass(u):
        mean = exposure * np.exp(u)
        tail = np.log(special.gammainc(most, mean)) if kind == "capped" else 0
        return np.where(y == most, tail, y * u - mean)

    return Problem(x, y, log_mass, options | {"at_least": y == most})


def prior(values=VALUES, mean=MEAN):
    formula = f"matern52(sd={values['matern52.sd']}, length={values['matern52.length']})"
    return kriga.GP(formula, mean=mean, noise=values["noise"])


def elliptical_slices(covariance, log_mass, chains=300, steps=400):
    """Draws of a normal vector given its rows (Murray, Adams and MacKay 2010), past a warm-up."""
    random = np.random.default_rng(0)
    root = np.linalg.cholesky(covariance)
    f = np.zeros((chains, len(root)))
    height = log_mass(MEAN + f).sum(axis=1)
    draws = []
    for _ in range(steps):
        other = random.normal(size=f.shape) @ root.T
        floor = height - random.exponential(size=chains)
        angle = random.uniform(0, 2 * np.pi, chains)
        low, high, left = angle - 2 * np.pi, angle, np.arange(chains)
        while len(left):
            tried = f[left] * np.cos(angle)[:, None] + other[left] * np.sin(angle)[:, None]
            there = log_mass(MEAN + tried).sum(axis=1)
            taken = there > floor[left]
            f[left[taken]], height[left[taken]] = tried[taken], there[taken]
            low, high = np.where(angle < 0, (angle, high), (low, angle))[:, ~taken]
            left, angle = left[~taken], random.uniform(low, high)
        draws.append(MEAN + f)
    return np.concatenate(draws[steps // 3 :])


def one_row_at_a_time(covariance, log_mass):
    """Expectation propagation as in Rasmussen and Williams, section 3.6, with sums over a grid."""
    count = len(covariance)
    precision, shift = np.zeros(count), np.zeros(count)
    scores = np.linspace(-9, 9, 241)
    for i in np.tile(range(count), 10):
        posterior = np.linalg.inv(np.linalg.inv(covariance) + np.diag(precision))
        mean = posterior @ shift
        cavity = 1 / posterior[i, i] - precision[i]
        pull = mean[i] / posterior[i, i] - shift[i]
        f = pull / cavity + scores / np.sqrt(cavity)
        weights = special.softmax(log_mass(MEAN + f[:, None])[:, i] - scores**2 / 2)
        tilted = 1 / np.cov(f, aweights=weights, ddof=0)
        precision[i], shift[i] = tilted - cavity, tilted * (weights @ f) - pull
    return MEAN + mean, np.sqrt(np.diag(posterior))


def small_posterior(kind):
    """f's mean and sd at the rows, by kriga; then its prior covariance, and the rows' log mass."""
    one = problem(kind, 12)
    # Without a noise behind the counts, a prediction's location and scale are f's.
    noise = VALUES["noise"] if kind in ("censored", "student") else 0
    p = prior(VALUES | {"noise": noise}).condition(one.x, one.y, **one.options).predict(one.x)
    r = np.sqrt(5) * np.abs(one.x[:, None] - one.x) / VALUES["matern52.length"]
    covariance = VALUES["matern52.sd"] ** 2 * (1 + r + r**2 / 3) * np.exp(-r)
    return p.location, p.sd_f if noise else p.scale, covariance, one.log_mass


@pytest.mark.parametrize("kind", KINDS)
def test_the_posterior_is_near_that_of_a_long_markov_chain(kind):
    mean, sd, *model = small_posterior(kind)
    draws = elliptical_slices(*model)
    assert np.abs((mean - draws.mean(axis=0)) / sd).max() < 0.07
    # The method is too sure along a run of censored rows, and no outlier may widen the function.
    slack = {"censored": 0.12, "student": 0.15}.get(kind, 0.04)
    assert sd == pytest.approx(draws.std(axis=0), rel=slack)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "student"])
def test_moving_all_rows_at_once_ends_where_the_textbook_does(kind):
    mean, sd, *model = small_posterior(kind)
    assert np.array([mean, sd]) == pytest.approx(np.array(one_row_at_a_time(*model)), abs=1e-4)


@pytest.mark.parametrize("mean", [MEAN, "constant"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_gradient_is_the_slope_of_the_evidence(kind, mean):
    one = problem(kind, 150)
    _, slopes = prior(mean=mean).log_marginal_likelihood(one.x, one.y, gradient=True, **one.options)

    def moved(name, factor):
        if name in VALUES:
            gp = prior(VALUES | {name: VALUES[name] * factor}, mean)
            return gp.log_marginal_likelihood(one.x, one.y, **one.options)
        options = one.options | {"shape": one.options["shape"] * factor}
        return prior(mean=mean).log_marginal_likelihood(one.x, one.y, **options)

    step = 1e-3
    differences = {
        name: (moved(name, np.exp(step)) - moved(name, np.exp(-step))) / (2 * step)
        for name in slopes
    }
    # The header of expectation_propagation.hpp says why two of these are looser.
    slack = 0.15 if kind == "student" else 0.02 if mean == "constant" else 1e-3
    assert slopes == pytest.approx(differences, abs=slack)


@pytest.mark.parametrize("censored", [False, True])
def test_stand_ins_with_far_to_go_still_reach_their_fixed_point(censored):
    """Separable classes, or long runs below a sharp limit. Short of it, the gradient is far out."""
    x = np.linspace(0, 10, 300)
    f = np.sin(x)
    y, options = (np.maximum(f, 0.7), {"at_most": f < 0.7}) if censored else (f > 0, {})
    sd, noise = (1, 0.003) if censored else (30, 0)

    def evidence(factor):
        gp = prior(VALUES | {"matern52.sd": sd * factor, "noise": noise})
        return gp.log_marginal_likelihood(x, y, gradient=True, **options)

    difference = (evidence(np.exp(0.01))[0] - evidence(np.exp(-0.01))[0]) / 0.02
    assert evidence(1)[1]["matern52.sd"] == pytest.approx(difference, abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_weight_of_two_is_the_row_twice(kind):
    one = problem(kind, 30)
    weights = np.resize([2, 1, 1, 3, 0, 2], 30)
    rows = np.repeat(np.arange(30), weights)
    copied = {k: v[rows] if isinstance(v, np.ndarray) else v for k, v in one.options.items()}
    gp = prior(mean="constant")

    def results(x, y, options):
        value, slopes = gp.log_marginal_likelihood(x, y, gradient=True, **options)
        p = gp.condition(x, y, **options).predict(one.x)
        return [value, *slopes.values(), *p.location, *p.scale]

    weighted = results(one.x, one.y, one.options | {"sample_weight": weights})
    twice = results(one.x[rows], one.y[rows], copied)
    assert weighted == pytest.approx(twice, abs=2e-4)
