"""Missing inputs, in fits and in all that a posterior gives."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

SLOPES = np.array([1.0, -2.0, 0.5])
COVARIANCE = np.array([[1, 0.7, 0.2], [0.7, 1, -0.3], [0.2, -0.3, 1]])
WAVES = kriga.GP("rbf(length=1.5, sd=2)", noise=0.1)


def with_gaps(X, share, rng):
    """Each row keeps some input."""
    missing = rng.random(X.shape) < share
    return np.where(missing & ~missing.all(axis=1, keepdims=True), np.nan, X)


def bowl(rows, rng, share=0.15):
    X = rng.uniform(-2, 2, (rows, 2))
    y = X[:, 0] ** 2 + np.sin(2 * X[:, 1]) + 0.1 * rng.normal(size=rows)
    return with_gaps(X, share, rng), y


def plane(rows, rng):
    X = rng.multivariate_normal(np.zeros(3), COVARIANCE, rows)
    return X, X @ SLOPES + 0.1 * rng.normal(size=rows)


def given_the_rest(point):
    """The mean and the variance of the plane, by the formula for a normal distribution."""
    gap = np.isnan(point)
    gain = COVARIANCE[gap][:, ~gap] @ np.linalg.inv(COVARIANCE[~gap][:, ~gap])
    spread = COVARIANCE[gap][:, gap] - gain @ COVARIANCE[~gap][:, gap]
    mean = (SLOPES[~gap] + SLOPES[gap] @ gain) @ point[~gap]
    return mean, SLOPES[gap] @ spread @ SLOPES[gap]


@pytest.mark.parametrize("share", [0, 0.25])
def test_a_plane_over_normal_inputs_has_the_known_moments(share, rng):
    X, y = plane(8000, rng)
    post = kriga.GP("linear").fit(with_gaps(X, share, rng), y)
    new = np.array([[1, np.nan, -1], [np.nan, 1, np.nan], [0.5, 0.5, np.nan], [np.nan] * 3])
    mean, variance = np.transpose([given_the_rest(point) for point in new])
    p = post.predict(new)
    assert_allclose(p.mean, mean, atol=0.12)
    assert_allclose(p.sd_f, np.sqrt(variance), rtol=0.08)
    assert p.outside.tolist() == [0, 0, 0, 1]
    assert post.noise == pytest.approx(0.1, rel=0.1)


def test_the_function_is_averaged_and_not_taken_at_the_average(rng):
    x = rng.lognormal(0, 0.5, 1000)
    post = kriga.GP("polynomial(degree=2)", noise=0.01).fit(x, x**2)
    assert post.predict([np.nan]).mean[0] == pytest.approx(np.mean(x**2), rel=0.06)


def test_on_a_log_scale_the_mean_is_that_of_the_values(rng):
    x = -rng.exponential(2, 3000)
    post = kriga.GP("linear", noise=0.01).fit(x, np.exp(x), transform="log")
    assert post.predict([np.nan]).mean[0] == pytest.approx(1 / 3, rel=0.15)


def test_a_missing_label_is_a_mixture_by_what_the_other_inputs_say(rng):
    kind = rng.choice(["a", "b"], 1000)
    size = rng.normal(2.0 * (kind == "b") - 1)
    y = 4.0 * (kind == "b") + 0.1 * rng.normal(size=1000)
    post = kriga.GP("category(kind)").fit({"size": size, "kind": kind}, y)
    at = np.array([-0.5, 0, 1])
    chance = 1 / (1 + np.exp(-2 * at))
    p = post.predict({"size": at, "kind": [None] * 3})
    assert_allclose(p.mean / 4, chance, atol=0.08)
    assert_allclose(p.sd_f / 4, np.sqrt(chance * (1 - chance)), atol=0.08)


def test_the_distribution_has_the_shape_of_the_function_over_the_gap(rng):
    x = rng.uniform(0, 1, 3000)
    post = kriga.GP("linear", noise=0.01).fit(x, 3 * x + 0.01 * rng.normal(size=3000))
    p = post.predict([np.nan, 0.5])
    shares = np.array([0.025, 0.2, 0.5, 0.8, 0.975])
    assert_allclose(p.quantile(shares)[:, 0], 3 * shares, atol=0.1)
    assert_allclose(p.quantile(shares)[:, 1], 1.5, atol=0.025)
    assert post.predict([np.nan], interval="function").upper == pytest.approx(p.upper[0], abs=0.01)
    draws = post.sample([np.nan], 20_000, noisy=True)[:, 0]
    assert_allclose(np.quantile(draws, shares), p.quantile(shares)[:, 0], atol=0.04)
    crps = np.abs(draws - 1).mean() - np.abs(draws - draws[::-1]).mean() / 2
    assert post.predict([np.nan]).score([1.0]).crps == pytest.approx(crps, abs=0.02)


@pytest.mark.parametrize("offset", [0, 3])
def test_a_gap_that_says_something_gets_an_offset(offset, rng):
    X, y = plane(2300, rng)
    gap = rng.random(2300) < 0.25
    X[gap, 2], y = np.nan, y + offset * gap
    post = kriga.fit(X[:250], y[:250]).update(X[250:300], y[250:300])
    assert any("lack 'x2' lie higher" in note for note in post.report.notes) == (offset > 0)
    p = pickle.loads(pickle.dumps(post)).predict(X[300:])
    errors, gap = p.mean - y[300:], gap[300:]
    assert errors[gap].mean() == pytest.approx(0, abs=0.2)
    assert errors[~gap].std() < 0.12
    assert np.median(p.sd_y[~gap]) < 0.13


def test_the_automatic_fit_covers_rows_with_gaps_and_stays_sharp_on_whole_ones(rng):
    post = kriga.fit(*bowl(250, rng))
    new, truth = bowl(3000, rng)
    gap = np.isnan(new).any(axis=1)
    assert 0.92 < post.predict(new[gap]).score(truth[gap]).coverage < 0.98
    assert post.predict(new[~gap]).score(truth[~gap]).rmse < 0.13
    assert post.report.rows == 250
    assert 0.9 < post.cv().scores.coverage < 0.99


@pytest.mark.parametrize("solver", ["dense", "vecchia"])
def test_a_whole_row_does_not_depend_on_the_gaps_beside_it(solver, rng):
    post = WAVES.condition(*bowl(150, rng), solver=solver)
    new, _ = bowl(20, rng, 0.3)
    together = post.predict(new)
    assert_allclose([post.predict([row]).sd_y[0] for row in new], together.sd_y)
    assert_allclose([post.predict([row]).mean[0] for row in new], together.mean)


def test_samples_covariance_and_components_agree_with_predict(rng):
    post = kriga.fit(*bowl(80, rng))
    new = np.array([[np.nan, 1], [0.5, np.nan], [0.5, 1]])
    p = post.predict(new)
    assert_allclose(np.sqrt(post.covariance(new).diagonal()), p.sd_f)
    assert_allclose(sum(part.mean for part in post.components(new)), p.location)
    draws = post.sample(new, 4000)
    assert_allclose((draws.mean(axis=0) - p.mean) / p.sd_f, 0, atol=0.08)
    assert_allclose(draws.std(axis=0), p.sd_f, rtol=0.08)


@pytest.mark.parametrize("likelihood", ["student", "poisson", "binomial", "categorical"])
def test_every_likelihood_takes_gaps_through_an_update_and_a_file(likelihood, rng):
    X = rng.uniform(-1, 1, (140, 2))
    f = 2 * X[:, 0] + X[:, 1]
    y = {
        "student": f + 0.1 * rng.standard_t(4, 140),
        "poisson": rng.poisson(np.exp(1 + f)),
        "binomial": f > rng.normal(0, 0.3, 140),
        "categorical": np.digitize(f + rng.normal(0, 0.3, 140), [-0.7, 0.7]),
    }[likelihood]
    X = with_gaps(X, 0.15, rng)
    post = kriga.GP("rbf").fit(X[:100], y[:100], likelihood=likelihood).update(X[100:], y[100:])
    assert f"in {np.isnan(X).sum()} of 140 rows" in post.report.notes[-1]
    assert post.report.validation.beats_baseline
    again = pickle.loads(pickle.dumps(post))
    assert_allclose(again.predict(X).score(y).nll, post.predict(X).score(y).nll, rtol=1e-7)
    assert_allclose(again.cv().scores.nll, post.cv().scores.nll, rtol=1e-7)


def test_rows_with_gaps_inform_a_model_that_had_none(rng):
    X, y = plane(2030, rng)
    few = kriga.GP("linear(sd=3)", noise=0.1).condition(X[:30], y[:30])
    X[30:, 2] = np.nan
    more = few.update(X[30:], y[30:])
    point = [[1.0, 1.0, 0.0]]
    assert more.predict(point).sd_f < 0.8 * few.predict(point).sd_f
    assert more.predict(point).mean == pytest.approx(-1, abs=0.2)


def test_hundreds_of_labels_with_gaps_are_shrunk_and_new_ones_are_wide(rng):
    shop, x = rng.integers(0, 250, 2000), rng.uniform(0, 6, 2000)
    y = np.sin(x) + rng.normal(size=250)[shop] + 0.2 * rng.normal(size=2000)
    names = np.where(rng.random(2000) < 0.15, None, np.char.add("s", shop.astype(str)))
    names[-1] = "new"
    table = pd.DataFrame({"shop": names, "x": x})
    post = kriga.GP("rbf(x) + category(shop, correlation=fixed(0))").fit(table[:900], y[:900])
    assert post.noise == pytest.approx(0.2, rel=0.15)
    p, gap = post.predict(table[900:]), table.shop[900:].isna().to_numpy()
    assert np.median(p.sd_y[~gap]) < 0.3
    assert np.median(p.sd_y[gap]) == pytest.approx(1, rel=0.3)
    assert p.sd_y[-1] == pytest.approx(1, rel=0.2)


def test_exact_values_are_still_interpolated(rng):
    X = rng.integers(0, 6, (80, 2)).astype(float)
    y = np.sin(X[:, 0]) + X[:, 1]
    given = with_gaps(X, 0.2, rng)
    whole = ~np.isnan(given).any(axis=1)
    post = kriga.GP("matern52", noise=0).fit(given, y)
    assert_allclose(post.predict(X[whole]).mean, y[whole], atol=1e-5)


def test_a_column_that_is_nearly_empty_changes_nothing(rng):
    X, y = bowl(100, rng, 0)
    frame = pd.DataFrame({"rare": np.nan, "a": X[:, 0], "none": np.nan, "b": X[:, 1]})
    frame.loc[:5, "rare"] = y[:6]
    with pytest.warns(kriga.KrigaWarning) as caught:
        post = kriga.fit(frame, y)
    assert "'rare' is known in only 6 of 100 rows" in str(caught[0].message)
    assert "'none' is missing in every row" in str(caught[1].message)
    assert_array_equal(post.predict(frame.to_numpy()).mean, kriga.fit(X, y).predict(X).mean)


def test_rows_with_no_target_or_no_input_are_left_out_and_the_rest_keep_their_names(rng):
    X, y = bowl(100, rng, 0)
    X[3], y[[5, 8]] = np.nan, np.nan
    y[50] += 100
    with pytest.warns(kriga.KrigaWarning) as caught:
        post = kriga.fit(X, y)
    assert [str(one.message) for one in caught[:2]] == [
        "left out 2 of 100 rows, for a missing 'y': row 5, row 8",
        "left out 1 of 98 rows, for having no input at all: row 3",
    ]
    assert post.report.rows == 97
    assert "row 50" in str(pickle.loads(pickle.dumps(post)).report)
    with pytest.warns(kriga.KrigaWarning, match="update, left out 2 of 10 rows"):
        assert post.update(X[4:14], y[4:14]).report.rows == 105
