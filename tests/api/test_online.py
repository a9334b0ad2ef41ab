"""A model that has forgotten rows is the model of the others, and `refit` finds what `fit` does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

pytestmark = pytest.mark.filterwarnings("ignore::kriga.KrigaWarning")


def waves(rng, rows, noise=0.1):
    X = rng.uniform(0, 5, (rows, 2))
    return X, np.sin(X[:, 0]) + 0.3 * X[:, 1] + noise * rng.normal(size=rows)


def assert_same(one, other, new, tolerance=1e-8):
    for post in (one, kriga.deserialize(one.serialize())):
        for name in ("mean", "sd_f", "upper"):
            ours, theirs = (getattr(each.predict(new), name) for each in (post, other))
            assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("gone", [[0], [299], [3, 127, 128, 200], list(range(20, 250))])
@pytest.mark.parametrize(
    ("solver", "kernel"),
    [
        ("dense", "matern52(length=2) + white(sd=0.05)"),
        ("weight_space", "polynomial(0, degree=3, center=2)"),
        ("state_space", "matern32(0, length=2)"),
        ("vecchia", "matern32(length=2)"),
    ],
)
def test_forgetting_is_conditioning_on_the_rest(rng, solver, kernel, gone):
    X, y = waves(rng, 300)
    bars, kept = rng.uniform(0, 0.2, 300), np.setdiff1d(range(300), gone)
    gp = kriga.GP(kernel, "linear", 0.1)
    whole = gp.condition(X, y, bars, solver=solver)
    before = whole.predict(X[:5]).mean
    fewer, rest = whole.forget(gone), gp.condition(X[kept], y[kept], bars[kept], solver=solver)
    assert_same(fewer, rest, X[:20] + 0.1, 1e-4 if solver == "vecchia" else 1e-8)
    assert fewer.log_marginal_likelihood == pytest.approx(rest.log_marginal_likelihood)
    assert_array_equal(whole.predict(X[:5]).mean, before)


@pytest.mark.parametrize("kind", ["counts", "classes", "limits", "slopes", "gaps", "copies"])
def test_what_was_known_of_a_row_goes_with_it(rng, kind):
    X, y = waves(rng, 60)
    first = np.arange(60) < 10
    gp, facts = kriga.GP("matern52(length=2)", noise=0.1), {}
    if kind == "counts":
        facts = {"exposure": rng.uniform(1, 3, 60)}
        y = rng.poisson(np.exp(y) * facts["exposure"])
    elif kind == "classes":
        y = np.array(["a", "b", "c"])[np.digitize(y, np.quantile(y, [0.3, 0.7]))]
    elif kind == "limits":
        facts = {"at_most": first}
    elif kind == "slopes":
        facts = {"y_gradient": np.where(first[:, None], 0.3, np.full((60, 2), np.nan))}
    elif kind == "gaps":
        X[:10, 1] = np.nan
    else:
        gp, X[10], y[10] = kriga.GP("matern32(length=2)", noise=0), X[0], y[0]
    rest = gp.condition(X[10:], y[10:], **{name: cells[10:] for name, cells in facts.items()})
    fewer = gp.condition(X, y, **facts).forget(first)
    if kind == "classes":
        assert_allclose(fewer.predict(X).probability, rest.predict(X).probability, atol=1e-4)
    else:
        assert_same(fewer, rest, X[10:] + 0.1, 1e-4)


def test_forgetting_undoes_an_update_of_a_learned_model(rng):
    X, y = waves(rng, 90)
    y[7] += 30
    post = kriga.fit(X[:80], y[:80])
    assert_same(post.update(X[80:], y[80:]).forget(slice(80, None)), post, X[80:], 1e-6)
    assert [one.row for one in post.forget([0, 1]).report.discounted] == ["row 5"]
    assert not post.forget(7).report.discounted


def test_targets_forget_together(rng):
    X, y = waves(rng, 60)
    Y = np.column_stack([y, 2 * y + 0.1 * rng.normal(size=60)])
    post = kriga.fit(X[:50], Y[:50], joint=True)
    assert_same(post.update(X[50:], Y[50:]).forget(range(-10, 0)), post, X[50:], 1e-6)
    assert_array_equal(post.window(30).refit().target(1).training_targets, Y[20:50, 1])
    Y[3, 0] = np.nan
    uneven = kriga.GP("rbf", noise=0.1).condition(X, Y)
    assert_array_equal(uneven.window(9).target(0).training_targets, y[-9:])
    with pytest.raises(kriga.UsageError, match="different rows"):
        uneven.forget([0])


def test_a_long_loop_gathers_no_error_and_no_notes(rng):
    X, y = waves(rng, 1140)
    gp = kriga.GP("rbf(length=2)", noise=0.001)
    post = gp.condition(X[:140], y[:140], solver="dense")
    for row in range(140, 1140):
        post = post.update(X[[row, row]], [y[row], np.nan], window=140)
    assert_same(post, gp.condition(X[-140:], y[-140:], solver="dense"), X[:20], 1e-6)
    assert len(post.report.notes) <= 2


def test_a_window_keeps_the_latest_dates_and_every_class():
    days = np.datetime64("2024-01-31") - np.arange(20)
    post = kriga.GP("matern32(length=5d)", noise=0.1).condition({"day": days}, np.arange(20.0))
    assert_array_equal(post.window(3).training_targets, [0, 1, 2])
    assert len(post.window(99).training_targets) == 20
    classes = kriga.GP("rbf").condition(np.arange(10.0), list("aabccccccc"))
    assert "".join(classes.window(4).training_targets) == "abcc"
    with pytest.raises(kriga.DataError, match="class 'b'"):
        classes.forget([2])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda post: post.forget([5]), "5 rows"),
        (lambda post: post.forget([0.5]), "5 rows"),
        (lambda post: post.forget([True, False]), "5 rows"),
        (lambda post: post.forget(range(5)), "all its rows"),
        (lambda post: post.window(0), "1 row or more"),
    ],
)
def test_bad_rows_are_refused(call, words):
    with pytest.raises(kriga.UsageError, match=words):
        call(kriga.GP("rbf", noise=0.1).condition(np.arange(5.0), np.arange(5.0)))


def test_a_refit_finds_the_optimum_of_a_new_fit_from_fewer_starts(rng):
    X, y = waves(rng, 600)
    y[300:] += 0.3 * rng.normal(size=300)
    gp = kriga.GP("matern52")
    moved = gp.fit(X[:300], y[:300]).update(X[300:], y[300:], window=300)
    again, anew = kriga.deserialize(moved.serialize()).refit(), gp.fit(X[300:], y[300:])
    assert moved.noise < 0.12
    assert again.noise == pytest.approx(anew.noise, rel=0.01)
    assert_same(again, anew, X[:20], 0.01)
    assert again.report.optimizer.starts < anew.report.optimizer.starts


def test_a_refit_holds_what_was_fixed_and_learns_a_given_model(rng):
    X, y = waves(rng, 80)
    gp = kriga.GP("rbf(length=fixed(2)) + linear", noise=0.2)
    again = gp.condition(X, y).refit().forget([0]).refit()
    assert again.noise == 0.2
    assert_same(again, gp.fit(X[1:], y[1:]), X[:20], 0.01)


def test_a_refit_chooses_anew_once_the_rows_have_doubled(rng):
    X, y = waves(rng, 100)
    y = np.exp(2 * y)
    again = kriga.fit(X[:6], y[:6]).update(X[6:], y[6:]).refit()
    assert_same(again, kriga.fit(X, y), X[:20] + 0.1)


def test_a_refit_finds_an_input_that_has_come_to_matter(rng):
    X = rng.uniform(0, 5, (300, 3))
    y = np.sin(X[:, 0]) + (np.arange(300) >= 150) * np.sin(2 * X[:, 2]) / 2
    y += 0.15 * rng.normal(size=300)
    post = kriga.fit(X[:150], y[:150]).update(X[150:], y[150:], window=150).refit()
    assert post.report.validation.scores.rmse < 0.22


def test_refits_keep_a_drifting_stream_calibrated(rng):
    X, y = waves(rng, 1400, np.linspace(0.1, 0.4, 1400))
    fixed = kept_up = kriga.fit(X[:200], y[:200], plug_in=True)
    covered = []
    for rows in np.arange(200, 1400).reshape(-1, 50):
        both = (fixed, kept_up)
        covered.append([post.predict(X[rows]).score(y[rows]).coverage for post in both])
        fixed, kept_up = (post.update(X[rows], y[rows], window=200) for post in both)
        kept_up = kept_up.refit()
    without, with_refits = np.mean(covered, axis=0)
    assert without < 0.85
    assert 0.89 < with_refits < 0.97
