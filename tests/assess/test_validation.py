"""The summary's held-out error is the one met at new points, by the median of some draws."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kriga


def typical(measure, draws=5):
    return np.median([measure(np.random.default_rng([0, i])) for i in range(draws)])


def claimed_over_met(post, X, y, loss="rmse"):
    return getattr(post.report.validation.scores, loss) / getattr(post.predict(X).score(y), loss)


def friedman(rng, rows, inputs):
    X = rng.random((rows, inputs))
    a, b, c, d, e = X.T[:5]
    f = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return X, f + rng.normal(0, 1, rows)


@pytest.mark.parametrize("inputs", [2, 4])
def test_with_nearly_repeated_sites(inputs):
    def measure(rng):
        S = rng.uniform(0, 1000, (1060, inputs))
        y = np.sin(S[:, 0] / 200) + np.cos(S[:, 1] / 200) + rng.normal(0, 0.4, 1060)
        X = np.repeat(S[:60], 4, 0) + rng.normal(0, 0.5, (240, inputs))
        post = kriga.fit(X, np.repeat(y[:60], 4) + rng.normal(0, 0.02, 240))
        assert "clusters together" in str(post)
        return claimed_over_met(post, S[60:], y[60:])

    assert 0.8 < typical(measure) < 1.25


def test_with_loose_clusters_on_a_map():
    def measure(rng):
        sites = np.repeat(rng.random((20, 2)), 8, 0) + rng.normal(0, 0.02, (160, 2))
        X = np.r_[sites, rng.random((500, 2))]
        gp = kriga.GP("matern12(length=0.2)", noise=0.1)
        y = gp.sample(X, seed=int(rng.integers(1000)), noisy=True)[0]
        return claimed_over_met(gp.condition(sites, y[:160]), X[160:], y[160:])

    assert 0.8 < typical(measure, 9) < 1.25


@pytest.mark.parametrize("inputs", [1, 2, 5])
@pytest.mark.parametrize("draw", ["random", "standard_normal", "standard_exponential"])
def test_rows_placed_at_random_are_no_clusters(rng, inputs, draw):
    for rows in (20, 50, 300):
        X = getattr(rng, draw)(size=(rows, inputs))
        post = kriga.GP("rbf()", noise=0.1).condition(X, X[:, 0])
        assert post.report.validation.method == "leave-one-out"
        assert post.report.validation.scores.rmse == post.cv().scores.rmse


def test_copies_that_count_once_are_no_clusters(rng):
    X, y = friedman(rng, 40, 5)
    with pytest.warns(kriga.KrigaWarning, match="exact copies"):
        post = kriga.fit(np.r_[X, X], np.r_[y, y])
    assert post.report.validation.method == "leave-one-out"


def test_with_as_many_inputs_as_rows():
    def measure(rng):
        X, y = friedman(rng, 600, 100)
        post = kriga.fit(X[:100], y[:100])
        assert post.report.validation.relearned
        assert post.report.validation.beats_baseline
        return claimed_over_met(post, X[100:], y[100:])

    assert 0.8 < typical(measure) < 1.25


def test_with_classes_and_many_inputs():
    def measure(rng):
        X, y = friedman(rng, 600, 50)
        return claimed_over_met(kriga.fit(X[:80], y[:80] > 14), X[80:], y[80:] > 14, "nll")

    assert 0.8 < typical(measure) < 1.25


def test_noise_in_many_inputs_does_not_beat_the_mean(rng):
    for _ in range(5):
        post = kriga.fit(rng.random((40, 40)), rng.normal(size=40))
        assert not post.report.validation.beats_baseline


def test_the_claim_does_not_depend_on_the_order_of_rows(rng):
    X, y = friedman(rng, 50, 6)
    a, b = (kriga.GP("matern52").fit(X[::k], y[::k]).report.validation for k in (1, -1))
    assert_allclose(a.scores.rmse, b.scores.rmse, 1e-3)


@pytest.mark.parametrize("value", [3.0, -2e6, 0.0])
def test_equal_values_give_no_certainty_away_from_them(rng, value):
    X = rng.random((3, 4))
    p = kriga.fit(X, np.full(3, value)).predict(np.r_[X, [[50.0] * 4]])
    size = abs(value) or 1
    assert (p.mean == value).all()
    assert (p.sd_y[:3] < 1e-3 * size).all()
    assert p.sd_y[3] > 0.1 * size


def rational(X):
    a, b, c, d, e, f, g = X.T
    return np.sin(2 * a) * (1 + b) / (1 + c * d) + 0.3 * e**2 + 0.1 * f * g - 1


def ishigami(X):
    a, b, c = np.pi * (2 * X.T[:3] - 1)
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


@pytest.mark.parametrize(
    ("f", "rows", "inputs", "noise"), [(rational, 260, 7, 0), (ishigami, 300, 3, None)]
)
def test_a_simulator_is_covered(f, rows, inputs, noise):
    def measure(rng):
        X = rng.random((rows + 500, inputs))
        post = kriga.GP(noise=noise).fit(X[:rows], f(X[:rows]))
        return post.predict(X[rows:]).score(f(X[rows:])).coverage

    assert 0.9 < typical(measure) < 0.99
