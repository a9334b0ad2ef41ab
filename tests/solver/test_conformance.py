"""Every solver against the dense one. A solver joins with a line in CASES."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr, ndtri

import kriga

# solver, kernel, inputs, tolerance, options, and the operations that it lacks
CASES = [
    ("weight_space", "linear(length=[1, 2]) + bias(sd=0.5)", 2, 1e-9, {}, ()),
    (
        "weight_space",
        "polynomial(degree=3, offset=0.7, length=2) + 2 * linear(0) * linear(1)",
        2,
        1e-8,
        {},
        (),
    ),
    (
        "weight_space",
        "features(map=fourier, count=20) * (bias() + linear(0)) + features(map=taylor)",
        2,
        1e-8,
        {},
        (),
    ),
    ("state_space", "matern32(length=0.6, sd=1.5)", 1, 1e-9, {}, ()),
    ("state_space", "matern52(length=0.9) + 2 * white(sd=0.1)", 1, 1e-9, {}, ()),
    ("state_space", "matern32(1, sd=0.5) + matern52(1) * linear(1) + bias()", 2, 1e-9, {}, ()),
    (
        "state_space",
        "periodic(period=3.1, length=3) * matern32(length=4) + matern52(length=2)"
        " + periodic(period=1.3, length=2, sd=0.3) * (bias() + linear(length=3))",
        1,
        1e-7,
        {},
        (),
    ),
    ("state_space", "wiener(length=2) + trend(length=0.7) + cosine(period=1.7)", 1, 1e-8, {}, ()),
    (
        "state_space",
        "sho(period=2, quality=3) + sho(period=5, quality=0.3) * linear()"
        " + trend(length=3) * cosine(period=1.7)",
        1,
        1e-8,
        {},
        (),
    ),
    ("state_space", "matern32() * step(at=[0.4, 1]) + step(at=0.7) + trend()", 1, 1e-8, {}, ()),
    ("weight_space", "step(0, at=[0.4, 1]) * linear(1) + step(1, at=0.7)", 2, 1e-8, {}, ()),
]
LOCAL = ({"neighbors": 100}, ("alpha", "influence", "components", "functions"))
CASES += [
    ("vecchia", "matern52(length=[1, 2])", 2, 1e-9, *LOCAL),
    ("vecchia", "matern52() + step(0, at=[0.4, 1])", 2, 1e-9, *LOCAL),
    ("vecchia", "rq(0, 1) * periodic(2, period=3) + linear() + white(sd=0.1)", 3, 1e-9, *LOCAL),
    ("vecchia", "matern32(0) + white(sd=0.2) * rbf(0) * polynomial(0, degree=2)", 2, 1e-9, *LOCAL),
    (
        "vecchia",
        "trend(0) * sho(1, period=3) + trend(1) + cosine(1, period=fixed(2))",
        2,
        1e-9,
        *LOCAL,
    ),
]
# Between them, these have every step of a tile program.
CASES += [
    ("dense", kernel, inputs, 1e-9, {"device": "cuda"}, ())
    for kernel, inputs in [
        ("matern52(length=[1, 2])", 2),
        ("rq(0, 1) * periodic(2, period=3) + 2 * linear() + white(sd=0.1)", 3),
        ("matern(nu=3.3, length=[1, 2], angle=30) + matern32(0) * polynomial(1, degree=2)", 2),
        ("trend(0) * sho(1, period=3) + wiener(1) * (bias() + cosine(0, period=2))", 2),
    ]
]
ROWS = 90


# How rows are observed: each gives y, options, and facts with a value a row.
def plain(f, rng):
    return f + rng.normal(0, 0.2, ROWS) + 3, {}, {}


def with_errors(f, rng):
    return plain(f, rng)[0], {}, {"y_error": rng.uniform(0.05, 0.3, ROWS)}


def censored(f, rng):
    y = f + rng.normal(0, 0.2, ROWS)
    low = rng.choice([-0.8, -0.2], ROWS)
    return np.clip(y, low, 1), {}, {"at_most": y < low, "at_least": y > 1}


def binomial(f, rng):
    trials = rng.choice([1, 1, 7], ROWS)
    return rng.binomial(trials, ndtr(f)), {"likelihood": "binomial"}, {"trials": trials}


def poisson(f, rng):
    exposure = rng.uniform(0.5, 3, ROWS)
    return rng.poisson(exposure * np.exp(f)), {"likelihood": "poisson"}, {"exposure": exposure}


def negative_binomial(f, rng):
    y = rng.negative_binomial(3, 1 / (1 + np.exp(f)))
    return y, {"likelihood": "negative_binomial", "shape": 3}, {}


def student(f, rng):
    return f + 0.2 * rng.standard_t(3, ROWS), {"likelihood": "student", "shape": 3}, {}


class Case:
    def __init__(self, index, mean, observe):
        self.solver, kernel, inputs, self.tolerance, options, self.lacks = CASES[index]
        rng = np.random.default_rng(index)
        self.X = rng.uniform(-2, 2, (ROWS, inputs))
        self.X[-5:] = self.X[:5]
        self.y, likelihood, self.facts = observe(np.sin(2 * self.X).sum(axis=1), rng)
        self.new = np.vstack([rng.uniform(-2.5, 2.5, (12, inputs)), self.X[:2]])
        self.gp = kriga.GP(kernel, mean, 0.25)
        told = likelihood | self.facts
        self.options = [
            {"solver": self.solver, **options, **told},
            {"solver": "dense", "device": "cpu", **told},
        ]
        self.posteriors = [self.gp.condition(self.X, self.y, **o) for o in self.options]

    def same(self, actual, expected):
        assert_allclose(
            actual, expected, rtol=0, atol=self.tolerance * max(np.abs(expected).max(), 1)
        )

    def check(self, operation, compute):
        if operation == "gradient" and "wiener" in str(self.posteriors[0].kernel):
            with pytest.raises(kriga.UnsupportedError, match="wiener is not differentiable"):
                compute(self.posteriors[0])
        elif operation in self.lacks:
            with pytest.raises(kriga.UnsupportedError, match=self.solver):
                compute(self.posteriors[0])
        else:
            self.same(*(compute(post) for post in self.posteriors))


make_case = cache(Case)


def case_for(request, setting):
    if "device" in CASES[setting[0]][4]:
        request.getfixturevalue("gpu")
    return make_case(*setting)


def name_of(setting):
    index, mean, observe = setting
    return f"{CASES[index][4].get('device', CASES[index][0])}-{index}-{mean}-{observe.__name__}"


GAUSSIAN = [("zero", plain), ("constant", plain), ("linear", with_errors)]
SETTINGS = [(index, *rest) for index in range(len(CASES)) for rest in GAUSSIAN]
# The other likelihoods, on the first kernel of each solver.
FIRSTS = sorted({case[0]: index for index, case in reversed(list(enumerate(CASES)))}.values())
OTHERS = [
    (index, "constant", observe)
    for index in FIRSTS
    for observe in (censored, binomial, poisson, negative_binomial, student)
]


@pytest.fixture(params=SETTINGS + OTHERS, ids=name_of)
def case(request):
    return case_for(request, request.param)


def moments(p):
    return [p.mean, p.sd_f**2, p.sd_y**2]


def test_likelihood_and_gradient(case):
    (value, gradient), (dense_value, dense_gradient) = (
        case.gp.log_marginal_likelihood(case.X, case.y, gradient=True, **options)
        for options in case.options
    )
    assert case.posteriors[0].report.solver.name == case.solver
    assert bool(case.posteriors[0].report.solver.device) == ("device" in case.options[0])
    assert list(gradient) == list(dense_gradient)
    case.same(value, dense_value)
    case.same(*(post.log_marginal_likelihood for post in case.posteriors))
    # An iteration may stop a sweep apart in the two.
    assert value == pytest.approx(case.posteriors[0].log_marginal_likelihood, rel=1e-6)
    case.same(list(gradient.values()), list(dense_gradient.values()))


def updated(post, case):
    facts = {name: values[:3] for name, values in case.facts.items()}
    return post.update(case.new[:3], case.y[:3], **facts)


OPERATIONS = {
    "predict": lambda post, case: moments(post.predict(case.new)),
    "covariance": lambda post, case: post.covariance(case.new),
    "alpha": lambda post, _: post.alpha,
    "coefficients": lambda post, _: np.append(post.mean_coefficients, 0),
    "influence": lambda post, case: post.influence(case.new),
    "loo": lambda post, _: moments(post.loo()),
    "folds": lambda post, _: moments(post.cv(4).prediction),
    "small folds": lambda post, _: moments(post.cv(20).prediction),
    "components": lambda post, case: [[c.mean, c.sd**2] for c in post.components(case.new)],
    "gradient": lambda post, case: [(g := post.gradient(case.new)).mean, g.sd**2],
    "functions": lambda post, case: post.sample_functions(2, seed=1)(case.new),
    "update": lambda post, case: moments(updated(post, case).predict(case.new)),
    "file": lambda post, case: moments(kriga.deserialize(post.serialize()).predict(case.new)),
}


@pytest.mark.parametrize("operation", OPERATIONS)
def test_operation(case, operation):
    case.check(operation, lambda post: OPERATIONS[operation](post, case))


def test_samples_have_the_dense_moments(case):
    ours, dense = case.posteriors
    draws = ours.sample(case.new, 4000, seed=2)
    # A count's draws are of its expected value, averaged over the noise.
    likelihood = case.options[0].get("likelihood")
    if likelihood == "binomial":
        draws = ndtri(draws) * np.hypot(1, ours.noise)
    elif likelihood in ("poisson", "negative_binomial"):
        draws = np.log(draws) - ours.noise**2 / 2
    covariance = dense.covariance(case.new)
    sd = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(sd, sd)
    standardised = (draws - dense.predict(case.new).location) / sd
    assert_allclose(standardised.mean(axis=0), 0, atol=0.08)
    assert_allclose(np.cov(standardised.T), correlation, atol=0.11)


@pytest.mark.parametrize(
    "setting",
    [(index, "constant", with_errors) for index in range(len(CASES))] + OTHERS,
    ids=name_of,
)
@pytest.mark.filterwarnings("ignore:.*exact copies")
def test_learning_reaches_the_same_optimum(request, setting):
    case = case_for(request, setting)
    gp = kriga.GP(case.gp.kernel)
    ours, dense = (gp.fit(case.X, case.y, starts=1, **o) for o in case.options)
    assert abs(ours.log_marginal_likelihood - dense.log_marginal_likelihood) < 0.05
