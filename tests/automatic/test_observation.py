"""What the automatic fit makes of rows that are not plain measurements of one noise."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


def rmse(post, X, truth):
    return np.sqrt(np.mean((post.predict(X).mean - truth) ** 2))


def inside(p, y):
    return (p.lower <= y) & (y <= p.upper)


def slope(rng, rows):
    X = rng.uniform(0, 10, (rows, 2))
    return X, 10 * X[:, 0] + 20 * np.sin(X[:, 1] / 2) + 50


def test_clean_rows_stay_gaussian_with_one_noise(rng):
    def is_plain():
        X, f = slope(rng, 150)
        report = kriga.fit(X, f + rng.normal(0, 0.5, 150)).report
        return not report.observation and not report.discounted and report.transform == "none"

    assert sum(is_plain() for _ in range(10)) >= 7


@pytest.mark.parametrize(("count", "shift"), [(1, -1000), (3, 1e6), (10, 30)])
def test_mistakes_are_named_and_cost_no_accuracy(rng, count, shift):
    X, f = slope(rng, 700)
    y = f[:200] + rng.normal(0, 0.5, 200)
    clean = kriga.fit(X[count:200], y[count:])
    y[:count] += shift
    post = kriga.fit(X[:200], y)
    assert {f"row {i}" for i in range(count)} <= {misfit.row for misfit in post.report.discounted}
    assert rmse(post, X[200:], f[200:]) < 1.3 * rmse(clean, X[200:], f[200:])
    loaded = kriga.deserialize(post.serialize())
    assert_allclose(loaded.predict(X).upper, post.predict(X).upper, rtol=1e-12)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize(
    "feature", [lambda x: 10 * np.exp(-(((x - 5) / 0.1) ** 2)), lambda x: 5.0 * (x > 5)]
)
def test_a_peak_or_a_step_is_no_mistake(rng, feature, noise):
    x = np.linspace(0, 10, 200)
    post = kriga.fit(x, np.sin(x) + feature(x) + rng.normal(0, noise, 200))
    assert [misfit.row for misfit in post.report.discounted] == []


def test_values_that_are_rounded_the_other_way_are_no_mistakes(rng):
    x = rng.random(250)
    assert not kriga.fit(x, np.round(5 + 3 * x + rng.normal(0, 0.15, 250))).report.discounted


def test_a_flat_function_does_not_give_away_its_rows_errors(rng):
    def varies():
        return bool(kriga.fit(rng.random((200, 2)), rng.normal(size=200)).report.observation)

    assert sum(varies() for _ in range(6)) <= 1


def test_update_discounts_a_mistake_and_keeps_the_names_of_earlier_ones(rng):
    X, f = slope(rng, 110)
    y = f + rng.normal(0, 0.5, 110)
    y[[7, 103]] += 60
    post = kriga.fit(X[:100], y[:100])
    assert post.update(X[104:], y[104:]).kernel == post.kernel
    with pytest.warns(kriga.KrigaWarning, match="looks like a mistake"):
        names = [misfit.row for misfit in post.update(X[100:], y[100:]).report.discounted]
    assert names == ["row 7", "row 3 of the added rows"]


def test_each_instrument_gets_its_own_noise(rng):
    x, cheap = rng.uniform(0, 10, 4300), rng.random(4300) < 0.15
    X = pd.DataFrame({"x": x, "meter": np.where(cheap, "cheap", "lab")})
    post = kriga.fit(X[:300], (np.sin(x) + rng.normal(0, np.where(cheap, 1, 0.1)))[:300])
    sd_y = post.predict({"x": [5, 5], "meter": ["cheap", "lab"]}).sd_y
    assert_allclose(sd_y, [1, 0.1], rtol=0.4)
    assert "differs by meter" in post.report.observation[0]


@pytest.mark.parametrize("gp", [kriga.GP(), kriga.GP("matern52", noise="varying")])
def test_noise_that_grows_is_covered_at_both_ends(rng, gp):
    x = rng.uniform(0, 10, 5000)
    y = 2 * np.sin(x) + rng.normal(0, 0.03 + 0.015 * x**2)
    hit = inside(gp.fit(x[:600], y[:600]).predict(x[600:]), y[600:])
    assert_allclose([hit[x[600:] < 2].mean(), hit[x[600:] > 8].mean()], 0.93, atol=0.065)


def test_rows_without_an_error_bar_get_a_noise_of_their_own(rng):
    x, has_bar = rng.uniform(0, 10, 300), np.arange(300) % 2 == 0
    y = np.sin(x) + rng.normal(0, np.where(has_bar, 0.1, 0.6))
    post = kriga.GP("matern52").fit(x, y, np.where(has_bar, 0.1, np.nan))
    assert_allclose(post.predict([5, 5], y_error=[0.1, np.nan]).sd_y, [0.11, 0.6], rtol=0.35)


def test_heavy_tails_all_through_get_students_noise(rng):
    def likelihood():
        x = rng.uniform(0, 10, 300)
        return kriga.fit(x, np.sin(x) + 0.1 * rng.standard_t(2.5, 300)).report.likelihood

    assert [likelihood() for _ in range(5)].count("student") >= 2


def test_rain_is_never_negative_and_has_its_dry_days(rng):
    y = np.round((rng.random(730) < 0.27) * rng.gamma(0.8, 12, 730), 1)
    p = kriga.fit(np.arange(730.0), y).predict(np.arange(0.5, 730))
    assert p.lower.max() == 0
    assert_allclose([p.above(0).mean(), p.mean.mean()], [np.mean(y > 0), y.mean()], rtol=0.15)


def test_a_chosen_scale_or_rate_does_not_explode_far_from_the_rows(rng):
    x = np.arange(60.0)
    for y in np.exp(x / 10 + rng.normal(0, 0.2, 60)), rng.poisson(np.exp(x / 10 - 2)):
        post = kriga.fit(x, y)
        assert post.transform == "log" or post.report.likelihood != "gaussian"
        assert post.predict([200]).upper[0] < 100 * y.max()


def test_a_value_that_the_fit_ruled_out_has_it_learned_again(rng):
    x = rng.uniform(0, 10, 80)
    post = kriga.fit(x, rng.poisson(np.exp(np.sin(x))))
    assert post.report.likelihood in ("poisson", "negative_binomial")
    with pytest.warns(kriga.KrigaWarning, match="ruled out"):
        assert post.update([5], [-0.5]).report.likelihood in ("gaussian", "student")


def test_a_classifier_with_many_inputs_does_not_overfit_their_lengths(rng):
    X = rng.normal(size=(2150, 25))
    y = X.sum(axis=1) / 2 + rng.normal(size=2150) > 0
    post = kriga.fit(X[:150], y[:150])
    assert post.predict(X[150:]).score(y[150:]).nll < 0.48
    assert post.predict(X[:150]).outside.mean() < 0.05


@pytest.mark.parametrize("cell", [4000, -40])
def test_a_mistyped_count_is_discounted_and_the_rest_stay_counts(rng, cell):
    def is_found():
        x = rng.uniform(0, 10, 120)
        y = rng.poisson(np.exp(np.sin(x))).astype(float)
        y[0] = cell
        report = kriga.fit(x, y).report
        return report.likelihood != "gaussian" and [m.row for m in report.discounted] == ["row 0"]

    assert sum(is_found() for _ in range(4)) >= 3


def test_a_wild_cell_among_zeros_and_ones_leaves_a_probability(rng):
    x = rng.uniform(0, 10, 150)
    y = 1.0 * (rng.random(150) < 0.5 + 0.45 * np.sin(x))
    y[20] = 100000.5
    post = kriga.deserialize(kriga.fit(x, y).serialize())
    assert post.report.likelihood == "binomial"
    assert [(m.row, m.observed) for m in post.report.discounted] == [("row 20", 100000.5)]
    assert post.cv().scores.rows == 149


def test_uneven_noise_does_not_swallow_a_spike_in_a_small_table(rng):
    for _ in range(6):
        x = rng.uniform(0, 10, 45)
        y = np.sin(x) + rng.normal(0, 0.1, 45) + 30 * (np.arange(45) == 0)
        assert "row 0" in [misfit.row for misfit in kriga.fit(x, y).report.discounted]


def test_booleans_may_be_plain_numbers(rng):
    x = rng.uniform(0, 10, 60)
    post = kriga.fit(x, x > 5, likelihood="gaussian").update([7], np.array([True]))
    assert not any("censored" in line for line in post.report.observation)
    assert_allclose(kriga.deserialize(post.serialize()).predict([2, 8]).mean, [0, 1], atol=0.1)


def test_the_size_of_the_weights_changes_no_interval_and_held_out_rows_have_their_own(rng):
    x, readings = rng.uniform(0, 10, 300), rng.integers(1, 50, 300)
    y = np.sin(x) + rng.normal(0, readings**-0.5)
    posts = [kriga.GP("rbf").fit(x, y, sample_weight=size * readings) for size in (1, 1e-2)]
    assert_allclose(*(post.predict([5]).sd_y for post in posts), rtol=0.03)
    assert 0.9 < posts[0].cv().scores.coverage < 0.99


def test_a_weight_counts_where_copies_were_merged(rng):
    x = rng.uniform(0, 10, 50)
    with pytest.warns(kriga.KrigaWarning, match="copies"):
        post = kriga.fit(np.tile(x, 2), np.tile(np.sin(x) + rng.normal(0, 0.3, 50), 2))
    heavy = post.update([5, 5], [-0.5, -0.5], sample_weight=[1, 1000])
    assert_allclose(heavy.predict([5]).mean, -0.5, atol=0.02)


def test_a_row_with_no_exposure_and_no_count_says_nothing(rng):
    x, exposure = rng.uniform(0, 10, 40), np.arange(40.0)
    assert kriga.fit(x, rng.poisson(exposure), exposure=exposure).report.rows == 39
