import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import kriga


def holds(found, truth):
    cells = [np.linalg.norm(found.points - place, axis=1).argmin() for place in truth]
    return found.density[np.arange(len(truth)), cells] >= found.threshold


def known_survey(inputs, targets, seed, rows=120, new=100):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, (rows + new, inputs))
    gp = kriga.GP("matern52(length=0.4)", "zero", 0.25)
    y = gp.sample(x, targets, seed, noisy=True).T
    return gp, x[:rows], y[:rows], x[rows:], y[rows:]


LINE = kriga.Curve([10, 0], [21, 1], 0.3)


def test_a_line_inverts_in_closed_form():
    found = LINE.invert([8.0, np.nan, 1.1, 30], 0.4, level=0.9, density=True)
    assert_allclose([found.mean[0], found.median[0], found.mode[0]], 3.5, atol=2e-3)
    assert_allclose(found.sd[0], 0.25, rtol=1e-3)
    ((part,), (), *_) = found.intervals
    assert_allclose([part.lower, part.upper], norm.interval(0.9, 3.5, 0.25), atol=3e-3)
    assert_allclose([part.probability, found.size[0]], [0.9, part.upper - part.lower], atol=2e-3)
    assert_allclose(found.density[0], norm.pdf(found.points[:, 0], 3.5, 0.25), atol=1e-4)
    assert np.isnan(found.mean[1, 0])
    assert_array_equal([found.edge, found.misfit], [[0, 0, 1, 1], [0, 0, 0, 1]])


def test_candidates_take_the_formula_as_it_stands():
    gp, x, y, _, observed = known_survey(2, 3, 0, new=4)
    observed[0, 1] = np.nan
    post = gp.condition(x, y)
    points = np.random.default_rng(1).uniform(size=(50, 2))
    found = post.invert(observed, 0.1, candidates=points, calibrate=False, density=True)
    p = post.predict(points, 0.1)
    expected = np.exp(np.nansum(norm.logpdf(observed[:, None], p.mean, p.sd_y), axis=2))
    expected /= expected.sum(axis=1, keepdims=True)
    assert_allclose(found.density, expected, atol=1e-10)
    assert_allclose(found.mean, expected @ points)
    assert_array_equal(found.mode, points[expected.argmax(axis=1)])


def test_a_narrow_peak_is_found_on_both_branches():
    x = np.linspace(-1, 1, 40)
    post = kriga.GP("polynomial(degree=2)", noise=1e-5).condition(x, x**2)
    left, right = post.invert([0.25]).intervals[0]
    assert left.lower < -0.5 < left.upper < left.lower + 1e-4
    assert right.lower < 0.5 < right.upper < right.lower + 1e-4
    assert_allclose(post.invert([0.25], range=(0, 2)).mean, 0.5, atol=1e-5)


@pytest.mark.parametrize(("inputs", "targets"), [(1, 1), (2, 4), (3, 3)])
def test_regions_are_honest_on_a_known_process(inputs, targets):
    held = []
    for seed in range(4 if inputs < 3 else 1):
        gp, x, y, truth, observed = known_survey(inputs, targets, seed, new=150)
        whole = {f"x{j}": (0, 1) for j in range(inputs)}
        found = gp.condition(x, y).invert(observed, range=whole, density=True)
        held.append(holds(found, truth))
    assert 0.92 <= np.mean(held) <= 0.98


def test_errors_shared_between_targets_are_learned():
    gp, x, y, truth, observed = known_survey(2, 3, 0)
    post = gp.condition(x, np.repeat(y, 4, axis=1))
    plain, learned = (
        post.invert(np.repeat(observed, 4, axis=1), calibrate=c, density=True)
        for c in (False, True)
    )
    assert holds(plain, truth).mean() < 0.7
    assert holds(learned, truth).mean() > 0.88
    assert learned.errors.sharing > 0.1


def test_repeated_scans_are_pooled_exactly():
    rng = np.random.default_rng(0)
    x = np.repeat(np.arange(10.0), 30)
    y = np.sin(x / 3) + rng.normal(0, 0.2, 300)
    post = kriga.GP("rbf(length=3) + white(sd=0.1)", noise=0.15).condition(x, y)
    found = post.invert([0.5], candidates=[1, 2, 7.5], density=True)
    p = post.predict([1, 2, 7.5])
    expected = norm.pdf(0.5, p.mean, p.sd_y)
    assert_allclose(found.density[0], expected / expected.sum(), rtol=1e-8)


def test_frames_dates_logarithms_and_the_floor():
    days = pd.date_range("2024-01-01", periods=20)
    growth = pd.DataFrame({"mass": np.exp(np.arange(20) / 4), "height": np.arange(1.0, 21)})
    gp = kriga.GP("matern52(length=30)", "linear", 0.01)
    post = gp.condition({"day": days}, growth, transform="log")
    observed = pd.DataFrame({"note": ["a", "b"], "height": [np.nan, -1], "mass": [np.exp(2), 5]})
    found = post.invert(observed, range=("2024-01-03", "2024-01-15"))
    assert found.to_dict()["day_median"][0] == pytest.approx(19723 + 8, abs=0.01)
    assert_array_equal(found.misfit, [0, 1])
    assert_array_equal(post.invert(observed, floor=9).mean, post.invert(observed.fillna(9)).mean)


@pytest.mark.parametrize(
    ("observed", "options", "message"),
    [
        ([[1, 2, 3]], {}, "has 2 targets"),
        ({"y0": [1]}, {}, "no column 'y1'"),
        ([[np.inf, 1]], {}, "infinite"),
        ([[1, 1]], {"y_error": -1}, "not negative"),
        ([[1, 1]], {"level": 95}, "between 0 and 1"),
        ([[1, 1]], {"range": {"x": (0, 1)}}, "x0"),
        ([[1, 1]], {"range": (1, 1)}, "different"),
        ([[1, 1]], {"range": (0, 1), "candidates": [1]}, "not both"),
        ([[1, 1]], {"floor": 0}, "'y1' had empty cells"),
    ],
)
def test_bad_requests_name_the_cause(observed, options, message):
    post = kriga.GP(noise=0.1).condition([0, 1, 2], [[0, 1], [1, np.nan], [2, 0]])
    with pytest.raises(kriga.Error, match=message):
        post.invert(observed, **options)


def test_limits_of_models_and_curves():
    with pytest.raises(kriga.UnsupportedError, match="one to three inputs"):
        kriga.GP(noise=0.1).condition(np.eye(4), np.arange(4)).invert([1])
    with pytest.raises(kriga.DataError, match="reaches only from 0 to 10"):
        LINE.invert([5], range=(0, 11))
    with pytest.raises(kriga.DataError, match="same input"):
        kriga.Curve([0, 1, 1], [0, 1, 2], 0.1).invert([1])
