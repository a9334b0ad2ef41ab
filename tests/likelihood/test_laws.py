"""A prediction's every number, beside sums over its latent normal with SciPy's distributions."""

import numpy as np
import pytest
from scipy import special, stats

import kriga

X = np.linspace(0, 5, 12)
WAVE = np.sin(X) + 0.2 * np.cos(7 * X)
POINTS = [1.7, 4.6, 6.5]  # Near the top, near the bottom, and beyond the rows.
NOISE = 0.3
SHARES = [0.001, 0.025, 0.3, 0.5, 0.975, 0.999]
SCORES = np.linspace(-8, 8, 321)
WEIGHTS = special.softmax(-(SCORES**2) / 2)


def prior(noise):
    return kriga.GP("matern52(sd=0.8, length=2)", noise=noise)


def check_draws(post, p, **sizes):
    """Noisy draws have the predicted quantiles, and the others the predicted function."""
    count = 20_000
    noisy = post.sample(POINTS, count, seed=1, noisy=True, **sizes)
    for share in SHARES:
        slack, value = 4.5 * np.sqrt(share * (1 - share) / count), p.quantile(share)
        assert np.all(np.mean(noisy < value, axis=0) < share + slack)
        assert np.all(np.mean(noisy <= value, axis=0) > share - slack)
    draws = post.sample(POINTS, count, seed=2, **sizes)
    assert draws.std(axis=0) == pytest.approx(p.sd_f, rel=0.08)
    return draws


# y as a function of the modelled z, the level of the rows' z, and the options.
MEASURED = {
    "plain": (lambda z: z, 0, {}),
    "log": (np.exp, 0, {"transform": "log"}),
    "mirrored log": (lambda z: -np.exp(-z), 0, {"transform": "log"}),
    "sqrt": (lambda z: np.maximum(z, 0) ** 2, 1.3, {"transform": "sqrt"}),
    "sqrt with zeros": (lambda z: np.maximum(z, 0) ** 2, 0.5, {"transform": "sqrt"}),
    "mirrored sqrt": (lambda z: -(np.minimum(z, 0) ** 2), -1.3, {"transform": "sqrt"}),
    "logit": (special.expit, 0, {"transform": "logit"}),
    "logit of a range": (
        lambda z: 10 + 80 * special.expit(z),
        1,
        {"transform": "logit", "y_range": (10, 90)},
    ),
    "range": (lambda z: np.clip(z, -0.7, 0.9), 0, {"y_range": (-0.7, 0.9)}),
    "student": (lambda z: z, 0, {"likelihood": "student", "shape": 3.0}),
    "student in a range": (
        lambda z: np.clip(z, -0.7, 0.9),
        0,
        {"likelihood": "student", "shape": 4.0, "y_range": (-0.7, 0.9)},
    ),
    "student on a root": (
        lambda z: np.maximum(z, 0) ** 2,
        1.3,
        {"likelihood": "student", "shape": 6.0, "transform": "sqrt"},
    ),
}


@pytest.mark.parametrize("name", MEASURED)
def test_a_measurement_has_the_law_of_its_scale(name):
    inverse, shift, options = MEASURED[name]
    post = prior(NOISE).condition(X, inverse(WAVE + shift), **options)
    shape = options.get("shape")
    noise = stats.t(shape, scale=NOISE) if shape else stats.norm(scale=NOISE)
    for point in POINTS:
        p = post.predict([point])
        f = p.location + np.sqrt(p.scale**2 - noise.var()) * SCORES

        # z's distribution function, on a grid that reaches far into heavy tails.
        z = p.location + np.sinh(np.linspace(-1, 1, 3001) * (7 if shape else 3))
        below = noise.cdf(z[:, None] - f[::4]) @ WEIGHTS[::4] / WEIGHTS[::4].sum()
        y, middles, masses = inverse(z), inverse((z[1:] + z[:-1]) / 2), np.diff(below)
        mean = masses @ middles
        sd = np.sqrt(masses @ (middles - mean) ** 2)
        given = inverse(f[:, None] + noise.ppf((np.arange(2000) + 0.5) / 2000)).mean(axis=1)
        given = np.exp(f) if name == "log" else given  # There the function is the median.
        sd_f = np.sqrt(np.cov(given, aweights=WEIGHTS, ddof=0))
        # Through a bent scale, the moments of a heavy-tailed noise are those of a normal one.
        slack = 0.12 if shape and name != "student" else 2e-3
        assert p.mean == pytest.approx(mean, abs=slack * sd)
        assert [*p.sd_y, *p.sd_f] == pytest.approx([sd, sd_f], rel=slack)

        quantiles = inverse(np.interp(SHARES, below, z))
        assert np.ravel([p.quantile(share) for share in SHARES]) == pytest.approx(
            quantiles, rel=1e-3, abs=1e-3 * sd
        )
        assert [*p.lower, *p.median, *p.upper] == pytest.approx(
            quantiles[[1, 3, 4]], rel=1e-3, abs=1e-3 * sd
        )
        for k in np.searchsorted(below, [0.002, 0.4, 0.99]):
            same = np.flatnonzero(y == y[k])
            scores = p.score([y[k]])
            squares = (below[1:] - masses / 2 - (np.arange(len(masses)) >= k)) ** 2
            assert scores.crps == pytest.approx(squares @ np.diff(y), rel=5e-3, abs=1e-4 * sd)
            if len(same) > 1:  # At an end, which has a probability of its own.
                share = below[same[-1]] if same[0] == 0 else 1 - below[same[0]]
                assert scores.nll == pytest.approx(-np.log(share), abs=0.05)
                continue
            density = (below[k + 1] - below[k - 1]) / (y[k + 1] - y[k - 1])
            assert scores.nll == pytest.approx(-np.log(density), abs=2e-3)
            assert p.above(y[k]) == pytest.approx(1 - below[k], rel=1e-3)
            assert p.score([y[k]], at_most=True).nll == pytest.approx(-np.log(below[k]), abs=1e-3)
    p = post.predict(POINTS)
    draws = check_draws(post, p)
    if name != "log":
        assert np.all(np.abs(draws.mean(axis=0) - p.mean) < 0.03 * p.sd_f)


def binomial(u, trials):
    return stats.binom(trials, special.ndtr(u))


def poisson(u, exposure):
    return stats.poisson(exposure * np.exp(u))


def negative_binomial(u, exposure):
    return stats.nbinom(2.5, 2.5 / (2.5 + exposure * np.exp(u)))


@pytest.mark.parametrize(
    ("family", "size", "noise"),
    [
        (binomial, 1, 0),
        (binomial, 2, 0),
        (binomial, 12, NOISE),
        (binomial, 300, 0),
        (poisson, 0.7, 0),
        (poisson, 4, NOISE),
        (poisson, 60, 0),
        (negative_binomial, 1.5, 0),
        (negative_binomial, 20, NOISE),
    ],
)
def test_a_count_has_the_law_of_its_likelihood(family, size, noise):
    sizes = {"trials" if family is binomial else "exposure": size}
    shape = 2.5 if family is negative_binomial else None
    rows = np.round(family(WAVE, size).mean())
    post = prior(noise).condition(X, rows, likelihood=family.__name__, shape=shape, **sizes)
    for point in POINTS:
        p = post.predict([point], **sizes)
        law = family(p.location + p.scale * SCORES, size)
        counts = np.arange(min(3 * p.quantile(0.999)[0] + 20, 3000))
        masses = law.pmf(counts[:, None]) @ WEIGHTS
        below = np.cumsum(masses)

        mean = law.mean() @ WEIGHTS
        f = p.location + np.sqrt(p.scale**2 - noise**2) * SCORES
        given = family(f[:, None] + noise * SCORES, size).mean() @ WEIGHTS
        variances = [
            (law.var() + (law.mean() - mean) ** 2) @ WEIGHTS,
            (given - mean) ** 2 @ WEIGHTS,
        ]
        assert [*p.mean, *p.sd_y, *p.sd_f] == pytest.approx([mean, *np.sqrt(variances)], rel=1e-4)

        quantiles = np.searchsorted(below, SHARES)
        assert [p.quantile(share)[0] for share in SHARES] == list(quantiles)
        assert [*p.lower, *p.median, *p.upper] == list(quantiles[[1, 3, 4]])
        for k in {0, *quantiles}:
            scores = p.score([k])
            assert scores.crps == pytest.approx(
                np.sum((below - (counts >= k)) ** 2), rel=5e-3, abs=1e-5
            )
            assert p.above(k) == pytest.approx(1 - below[k], abs=1e-5)
            if masses[k] > 1e-8:
                assert scores.nll == pytest.approx(-np.log(masses[k]), abs=1e-4)
                assert p.score([k], at_most=True).nll == pytest.approx(-np.log(below[k]), abs=1e-4)
    p = post.predict(POINTS, **sizes)
    draws = check_draws(post, p, **sizes)
    assert np.all(np.abs(draws.mean(axis=0) - p.mean) < 0.03 * p.sd_f)
