"""Each likelihood against quadrature in mpmath.

With one row, expectation propagation is exact and the prior is the cavity. So the evidence, its
gradient and the posterior's moments are integrals of the row's probability over a normal.
"""

import itertools
from dataclasses import dataclass, replace
from functools import cache

import mpmath as mp
import pytest
from mpmath.calculus.quadrature import GaussLegendre

import kriga


@dataclass(frozen=True)
class Row:
    likelihood: str
    y: float
    mean: float
    sd: float
    side: int = 0
    size: float = 1
    noise: float = 0
    shape: float | None = None

    @property
    def counts(self):
        return self.likelihood not in ("gaussian", "student")


def gaussian(row, f):
    z = (row.y - f) / row.noise
    return mp.ncdf(-row.side * z) if row.side else mp.npdf(z) / row.noise


def student(row, f):
    z, half = (row.y - f) / row.noise, mp.mpf(row.shape) / 2
    if not row.side:
        return (1 + z**2 / row.shape) ** (-half - 0.5) / (
            mp.sqrt(row.shape) * mp.beta(half, 0.5) * row.noise
        )
    tail = mp.betainc(half, 0.5, 0, row.shape / (row.shape + z**2), regularized=True) / 2
    return tail if row.side * z > 0 else 1 - tail


def binomial(row, u):
    yes, no = mp.ncdf(u), mp.ncdf(-u)
    counts = {-1: range(row.y + 1), 0: [row.y], 1: range(row.y, row.size + 1)}[row.side]
    return mp.fsum(mp.binomial(row.size, k) * yes**k * no ** (row.size - k) for k in counts)


def poisson(row, u):
    mean = row.size * mp.exp(u)
    if row.side:
        ends = (row.y, 0, mean) if row.side > 0 else (row.y + 1, mean, mp.inf)
        return mp.gammainc(*ends, regularized=True)
    return mean**row.y * mp.exp(-mean) / mp.factorial(row.y)


def negative_binomial(row, u):
    mean, r = row.size * mp.exp(u), mp.mpf(row.shape)
    go, stop = mean / (mean + r), r / (mean + r)
    if row.side:
        arguments = (row.y, r, 0, go) if row.side > 0 else (r, row.y + 1, 0, stop)
        return mp.betainc(*arguments, regularized=True)
    return mp.binomial(row.y + r - 1, row.y) * go**row.y * stop**r


MASS = {one.__name__: one for one in (gaussian, student, binomial, poisson, negative_binomial)}
RULE = GaussLegendre(mp.mp).calc_nodes(2, 80)


def nodes(density, edges):
    """Places and masses, by halving each panel that matters until its logarithm is nearly level."""
    height = cache(lambda x: mp.log(density(x)))
    panels, top = list(itertools.pairwise(edges)), max(map(height, edges))
    while panels:
        a, b = panels.pop()
        left, middle, right = height(a), height((a + b) / 2), height(b)
        top = max(top, middle)
        if max(left, middle, right) < top - 24:
            continue
        slack = 1 + (top - max(left, middle, right)) / 2
        if abs(left - right) > 2 * slack or abs(left + right - 2 * middle) > 0.1 * slack:
            panels += [(a, (a + b) / 2), ((a + b) / 2, b)]
            continue
        for node, weight in RULE:
            x = (a + b) / 2 + node * (b - a) / 2
            yield x, weight * (b - a) / 2 * density(x)


@mp.workdps(25)
def exact(row):
    """The log evidence, its gradient, and f's mean and variance, in the prior's sds."""
    mass = MASS[row.likelihood]
    # A count's noise lies behind it, and so only widens the normal.
    sd = mp.hypot(row.sd, row.noise if row.counts else 0)
    edges = [mp.mpf(k) for k in (-64, -32, -16, -8, -4, -2, 0, 2, 4, 8, 16, 32, 64)]
    if not row.counts:
        edges += [(row.y + k * row.noise - row.mean) / sd for k in (-16, -4, -1, 0, 1, 4, 16)]
    points = list(nodes(lambda t: mp.npdf(t) * mass(row, row.mean + sd * t), sorted(set(edges))))
    total = mp.fsum(weight for _, weight in points)

    def expected(of):
        return mp.fsum(weight * of(t) for t, weight in points) / total

    def slope(name):
        step = mp.mpf(1e-9)
        moved = replace(row, **{name: getattr(row, name) * mp.exp(step)})
        ratio = expected(lambda t: mass(moved, row.mean + sd * t) / mass(row, row.mean + sd * t))
        return (ratio - 1) / step

    share, first, second = (row.sd / sd) ** 2, expected(lambda t: t), expected(lambda t: t * t)
    slopes = {"rbf.sd": share * (second - 1)}
    slopes["noise"] = (1 - share) * (second - 1) if row.counts else slope("noise")
    if row.shape:
        slopes["dispersion" if row.counts else "degrees_of_freedom"] = slope("shape")
    moments = mp.sqrt(share) * first, 1 + share * (second - first**2 - 1)
    return float(mp.log(total)), {k: float(v) for k, v in slopes.items()}, *map(float, moments)


def options(row, others=0):
    result = {"likelihood": row.likelihood, "shape": row.shape}
    if row.side:
        result["at_least" if row.side > 0 else "at_most"] = [True] + [False] * others
    if row.size != 1:
        result["trials" if row.likelihood == "binomial" else "exposure"] = row.size
    return result


ROWS = [
    Row("gaussian", 0.5, 0, 1, side=1, noise=0.3),
    Row("gaussian", 0.5, 0, 1, side=-1, noise=0.3),
    Row("gaussian", 0.5, 0, 0.01, side=1, noise=1),
    Row("gaussian", 3, 0, 30, side=-1, noise=0.05),
    Row("gaussian", 25, 0, 1, side=1, noise=0.5),
    Row("gaussian", -6, 0, 1, side=1, noise=0.5),
    Row("student", 0.5, 0, 1, noise=0.3, shape=4),
    Row("student", 0.5, 0, 0.01, noise=1, shape=2.5),
    Row("student", 7, 0, 20, noise=0.1, shape=3),
    Row("student", 2, 0, 1, noise=0.5, shape=150),
    Row("student", 0.5, 0, 1, side=1, noise=0.3, shape=4),
    Row("student", 0.2, 0, 0.1, side=-1, noise=1, shape=3),
    Row("binomial", 1, 0.3, 1),
    Row("binomial", 0, 0.3, 30),
    Row("binomial", 1, -14, 0.5, noise=0.4),
    Row("binomial", 3, 0.3, 1, size=10),
    Row("binomial", 3, 0.3, 0.01, size=10),
    Row("binomial", 0, 0, 10, size=200),
    Row("binomial", 2, 1, 3, size=2),
    Row("binomial", 9000, -2, 0.2, size=10_000, noise=0.1),
    Row("binomial", 3, 0.3, 1, side=-1, size=10),
    Row("binomial", 8, -3, 0.3, side=1, size=10),
    Row("poisson", 3, 0.3, 1),
    Row("poisson", 0, 0.3, 1, size=2.5),
    Row("poisson", 0, -2, 6),
    Row("poisson", 1, 0, 10),
    Row("poisson", 2, 0.3, 0.01),
    Row("poisson", 1, 0.5, 0.09),
    Row("poisson", 0, -4, 0.25),
    Row("poisson", 20_000, 2, 0.5, size=900, noise=0.2),
    Row("poisson", 0, 9, 0.5),
    Row("poisson", 400, -3, 0.3),
    Row("poisson", 5, 0.3, 1, side=1),
    Row("poisson", 5, 3, 2, side=-1, noise=0.3),
    Row("poisson", 30, 1, 0.02, side=1),
    Row("poisson", 0, 1, 5, side=-1),
    Row("poisson", 0, 2, 0.3, side=-1),
    Row("poisson", 140, 0.2, 10, side=-1, size=8),
    Row("negative_binomial", 3, 0.3, 1, shape=2),
    Row("negative_binomial", 0, -2, 5, shape=0.04, size=450),
    Row("negative_binomial", 117, 1.3, 0.14, side=1, shape=0.25, size=4),
    Row("negative_binomial", 0, 1, 5, shape=0.2),
    Row("negative_binomial", 500, 1, 0.02, shape=1.5, size=3),
    Row("negative_binomial", 40, 1, 2, shape=5000, noise=0.3),
    Row("negative_binomial", 6, 1, 1, side=1, shape=2.5),
    Row("negative_binomial", 2, 4, 0.3, side=-1, shape=0.7),
]
OUTLIERS = [
    Row("student", 4, 0, 1, noise=0.1, shape=3),
    Row("student", 10, 0, 0.3, noise=0.5, shape=4),
    Row("student", -1e4, 0, 1, noise=0.2, shape=2.5),
    Row("student", 8, 0, 0.5, side=1, noise=0.3, shape=4),
]


def name_of(row):
    return "-".join(str(value) for value in vars(row).values())


def found(row):
    """What `exact` gives, by kriga."""
    gp = kriga.GP(f"rbf(sd={row.sd}, length=1)", mean=row.mean, noise=row.noise)
    value, slopes = gp.log_marginal_likelihood([0.0], [row.y], gradient=True, **options(row))
    del slopes["rbf.length"]
    # One row alone is often refused, so two others lie too far off to matter.
    post = gp.condition([0.0, 100, 200], [row.y, 0, 1], **options(row, others=2))
    p = post.predict([0.0])
    spread = row.shape / (row.shape - 2) if row.likelihood == "student" else 1
    variance = p.scale[0] ** 2 - spread * row.noise**2
    return value, slopes, (p.location[0] - row.mean) / row.sd, variance / row.sd**2


@pytest.mark.parametrize("row", ROWS, ids=name_of)
def test_one_row_has_its_exact_evidence_gradient_and_moments(row):
    for ours, theirs in zip(found(row), exact(row), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-4, abs=5e-5)


@pytest.mark.parametrize("row", OUTLIERS, ids=name_of)
def test_an_outlier_pulls_as_it_should_and_does_not_widen_the_function(row):
    value, slopes, mean, variance = found(row)
    true_value, true_slopes, true_mean, true_variance = exact(row)
    assert (value, mean) == pytest.approx((true_value, true_mean), rel=1e-4, abs=5e-5)
    for name in ("noise", "degrees_of_freedom"):
        assert slopes[name] == pytest.approx(true_slopes[name], rel=1e-3)
    assert 0.9 < variance <= 1 < true_variance
