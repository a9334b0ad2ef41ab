"""`KrigaRegressor` and `KrigaClassifier`."""

import inspect
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kriga
from kriga.sklearn import KrigaClassifier, KrigaRegressor

CHECK = """
import sys, warnings
import kriga.sklearn
from sklearn.utils.estimator_checks import check_estimator
warnings.simplefilter("ignore")
results = check_estimator(getattr(kriga.sklearn, sys.argv[1])(), on_fail=None, on_skip=None)
assert len(results) > 50
for one in results:
    assert one["status"] == "passed", one
"""


@pytest.fixture
def table(rng):
    X = pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(90), "D"),
            "dose": rng.uniform(0, 4, 90),
            "soil": rng.choice(["clay", "loam", "sand"], 90),
        }
    )
    y = np.sin(X["dose"]) + (X["soil"] == "clay") + rng.normal(0, 0.1, 90)
    X.loc[::11, "dose"] = np.nan
    return X, y.rename("growth")


@pytest.mark.parametrize("name", ["KrigaRegressor", "KrigaClassifier"])
def test_every_check_of_scikit_learn_passes_and_none_is_skipped(name):
    # SciPy reads this as it is imported, and without it one check is skipped.
    environment = os.environ | {"SCIPY_ARRAY_API": "1"}
    subprocess.run([sys.executable, "-c", CHECK, name], env=environment, check=True)


def test_every_option_of_the_fit_is_a_parameter_with_its_default():
    options = inspect.signature(kriga.GP).parameters | inspect.signature(kriga.fit).parameters
    defaults = {name: one.default for name, one in options.items() if name not in ("X", "y")}
    defaults["y_transform"] = defaults.pop("transform")
    del defaults["sample_weight"]
    assert KrigaRegressor().get_params() == defaults
    assert KrigaClassifier().get_params().items() <= defaults.items()


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas])
def test_the_regressor_is_the_automatic_fit(table, form):
    X, y = table
    mean, sd = KrigaRegressor().fit(form(X), y).predict(form(X[:9]), return_std=True)
    expected = kriga.fit(X, y).predict(X[:9])
    assert_allclose(mean, expected.mean, rtol=1e-9)
    assert_allclose(sd, expected.sd_y, rtol=1e-9)


def test_rows_of_numbers_and_words_keep_their_numbers(table):
    X, y = table[0][["dose", "soil"]], table[1]
    rows = X.to_numpy().tolist()
    assert_allclose(
        KrigaRegressor().fit(rows, list(y)).predict(rows), kriga.fit(X, y).predict(X).mean, 1e-6
    )


def test_formulas_are_searched_over_inside_a_pipeline(table):
    scale = make_column_transformer(
        (StandardScaler(), ["dose"]), remainder="passthrough", verbose_feature_names_out=False
    ).set_output(transform="pandas")
    kernels = ["matern52(dose)", "matern52(dose) + category(soil)"]
    search = GridSearchCV(
        make_pipeline(scale, KrigaRegressor()), {"krigaregressor__kernel": kernels}, cv=3
    ).fit(*table)
    assert search.best_params_ == {"krigaregressor__kernel": kernels[1]}
    assert search.best_score_ > 0.8


def test_an_exposure_follows_its_rows_through_the_folds(rng):
    X = pd.DataFrame({"t": rng.uniform(0, 6, 90), "hours": rng.uniform(1, 50, 90)})
    y = rng.poisson(X["hours"] * np.exp(np.sin(X["t"])))
    assert cross_val_score(KrigaRegressor(exposure="hours"), X, y, cv=3).min() > 0.9


def test_weights_are_those_of_the_fit(table, rng):
    X, y = table[0][["dose", "soil"]].dropna(), table[1]
    y, weights = y[X.index], rng.choice([0, 0.5, 3], len(X))
    model = KrigaRegressor("matern52(dose) + category(soil)").fit(X, y, sample_weight=weights)
    expected = kriga.GP(model.kernel).fit(X, y, sample_weight=weights).predict(X)
    assert_allclose(model.predict(X, return_std=True), [expected.mean, expected.sd_y], atol=1e-5)


def test_weights_leave_the_rows_their_numbers(rng):
    x = rng.uniform(0, 5, (100, 1))
    y = np.sin(x[:, 0]) + rng.normal(0, 0.05, 100) + 9 * (np.arange(100) == 7)
    model = KrigaRegressor().fit(x, y, sample_weight=np.r_[2, 0, np.ones(98)])
    assert "row 7" in str(model.posterior_)


def test_weights_that_add_up_to_one_are_not_one_row(rng):
    x = rng.uniform(0, 5, (80, 1))
    fits = [KrigaClassifier().fit(x, x[:, 0] > 2, sample_weight=w) for w in (None, 1 / 80)]
    assert_allclose(*(fit.predict_proba(x) for fit in fits), atol=1e-3)


@pytest.mark.parametrize("shares", [(20, 80), (20, 50, 80)])
def test_tallies_are_held_out_as_their_rows_would_be(shares):
    dose = np.repeat(np.arange(len(shares)), 100)[:, None]
    dead = np.concatenate([np.arange(100) < k for k in shares])
    fits = KrigaClassifier().fit(dose, dead).posterior_, kriga.fit(dose, dead)
    tallied, plain = (fit.report.validation for fit in fits)
    assert tallied.beats_baseline
    assert_allclose(
        [tallied.scores.nll, tallied.baseline_nll],
        [plain.scores.nll, plain.baseline_nll],
        rtol=0.05,
    )


def test_copies_count_once_whatever_the_weights_of_other_rows(rng):
    x = rng.uniform(0, 5, 40)
    x, y = np.tile(x, 2), np.tile(np.sin(x) + rng.normal(0, 0.2, 40), 2)
    with pytest.warns(kriga.KrigaWarning, match="copies"):
        post = kriga.fit(np.r_[x, 2], np.r_[y, 0.9], sample_weight=np.r_[np.ones(80), 1.5])
    assert post.noise > 0.1


def test_readings_that_agree_by_chance_stay_apart(rng):
    x = np.repeat(np.arange(10.0), 20)[:, None]
    y = np.round(np.sin(x[:, 0]) + rng.normal(0, 1, len(x)))
    assert len(KrigaRegressor().fit(x, y).posterior_.training_targets) == len(y)


def test_several_targets_with_gaps_keep_the_shape_of_y(rng):
    x = rng.uniform(0, 6, (60, 1))
    y = np.hstack([np.sin(x), np.cos(x)])
    seen = np.where(rng.random(y.shape) < 0.2, np.nan, y + rng.normal(0, 0.02, y.shape))
    mean, sd = KrigaRegressor().fit(x, seen).predict(x, return_std=True)
    assert sd.shape == y.shape
    assert_allclose(mean, y, atol=0.08)


def test_the_regressor_refuses_classes(table):
    with pytest.raises(ValueError, match="KrigaClassifier"):
        KrigaRegressor().fit(table[0][["day"]], table[0]["soil"])


def test_the_classifier_is_the_automatic_fit(table):
    X, y = table
    labels = np.array(["low", "mid", "high"])[np.digitize(y, [0, 1])]
    model = KrigaClassifier().fit(X, labels)
    post = kriga.fit(X, labels)
    assert model.classes_.tolist() == post.classes
    assert_allclose(model.predict_proba(X), post.predict(X).probability, atol=1e-6)
    assert_array_equal(model.predict(X), post.predict(X).label)


def test_more_than_ten_classes_keep_their_order(rng):
    x = np.repeat(np.arange(12.0), 6) + rng.uniform(0, 0.3, 72)
    labels = 5 * np.floor(x).astype(int)
    assert KrigaClassifier("rbf").fit(x[:, None], labels).score(x[:, None], labels) == 1
