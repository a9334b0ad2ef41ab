import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga
from kriga.kernels import matern52, step


def test_a_step_does_not_roughen_the_whole_curve(rng):
    def f(x):
        return 0.5 * np.sin(x) + 5 * (x > 5.5)

    new, errors = np.r_[np.linspace(0, 5, 100), np.linspace(6, 10, 100)], []
    for _ in range(5):
        x = rng.uniform(0, 10, 100)
        post = kriga.fit(x, f(x) + rng.normal(0, 0.1, 100))
        errors.append(np.sqrt(np.mean((post.predict(new).mean - f(new)) ** 2)))
    assert np.median(errors) < 0.05


def test_the_nile_fell_in_1899(data_file):
    rows = pd.read_csv(data_file("change_nile.csv"))
    report = kriga.fit(rows[["year"]], rows["flow"]).report
    (found,) = report.steps
    assert found.earliest <= found.at == 1899 <= found.latest
    assert found.lower < -250 < found.upper < 0
    assert "Step in year at 1899" in report.text()


def test_a_long_series_has_many_steps_and_keeps_its_solver(rng):
    t, places = np.arange(6000.0), np.arange(1, 10) * 600 + rng.integers(-200, 200, 9)
    jumps = rng.choice([-1, 1], 9) * rng.uniform(5, 9, 9)
    y = (t[:, None] >= places) @ jumps + np.sin(t / 300) + rng.standard_normal(6000)
    report = kriga.fit(t, y).report
    assert report.solver.name == "state_space"
    assert_allclose([one.at for one in report.steps], places, atol=2)
    assert_allclose([one.size for one in report.steps], jumps, atol=1.5)


def test_jumps_that_are_a_habit_suit_a_rough_kernel(rng):
    level = np.repeat(rng.normal(0, 5, 150), 40)
    y = level + rng.standard_normal(len(level))
    post = kriga.fit(np.arange(len(y)), y)
    assert post.report.steps == []
    assert np.median(np.abs(post.predict(np.arange(len(y))).mean - level)) < 0.5


@pytest.mark.parametrize(
    "draw",
    [
        lambda r, t: 3 * np.sin(t / 9) + r.standard_normal(len(t)),
        lambda r, t: r.standard_normal(len(t)).cumsum(),
        lambda r, t: np.resize(3 * r.standard_normal(12), len(t)) + r.standard_normal(len(t)),
        lambda r, t: np.abs(t - r.uniform(20, 60)),
    ],
    ids=["curve", "walk", "season", "kink"],
)
def test_false_steps_are_rare(draw, rng):
    t = np.arange(80.0)
    assert sum(bool(kriga.fit(t, draw(rng, t)).report.steps) for _ in range(15)) <= 3


def test_a_point_in_the_gap_of_a_step_may_be_on_either_side(rng):
    x = np.r_[np.linspace(0, 4, 50), np.linspace(6, 10, 50)]
    post = kriga.fit(x, 5.0 * (x > 5) + np.sin(x) / 4 + rng.normal(0, 0.05, 100), transform="none")
    p = post.predict([4.7, 5.3])
    assert (p.lower < 0.5).all()
    assert (p.upper > 4).all()


def test_a_series_that_has_stepped_may_step_again(rng):
    t = pd.date_range("2000", periods=200, freq="MS")
    y = np.repeat([0.0, 10, -5, 8, -3], 40) + rng.normal(0, 0.5, 200)
    post = kriga.fit({"date": t}, y)
    assert [pd.Timestamp(one.at, unit="D") for one in post.report.steps] == list(t[40::40])
    assert not post.report.cycles
    ahead = post.predict(post.ahead(30))
    assert ahead.sd_y[-1] > 3
    assert_allclose(pickle.loads(pickle.dumps(post)).predict(post.ahead(30)).sd_y, ahead.sd_y)


def test_a_given_step_is_a_regression_on_its_side(rng):
    x = np.arange(40.0)
    y = 2.0 * (x >= 25) + rng.standard_normal(40)
    (found,) = kriga.GP("step(at=25)").fit(x, y).report.steps
    squares = 25 * y[:25].var() + 15 * y[25:].var()
    assert found.at == found.earliest == found.latest == 25
    assert_allclose(found.size, y[25:].mean() - y[:25].mean())
    assert_allclose(found.upper - found.size, 1.96 * np.sqrt(squares / 38 * 40 / 375), rtol=1e-3)


def test_a_step_with_no_place_is_found_beside_other_inputs(rng):
    X = rng.uniform(0, 1, (150, 2))
    y = np.sin(4 * X[:, 0]) + (X[:, 1] > 0.7) + rng.normal(0, 0.05, 150)
    (found,) = kriga.GP("matern52(0) + step(1)").fit(X, y).report.steps
    assert found.at == X[X[:, 1] > 0.7, 1].min()


def test_a_place_may_be_a_date():
    t = pd.date_range("2020-03-01", periods=30)
    kernel = matern52("t", sd=0.01) + step("t", at=date(2020, 3, 15), sd=10)
    post = kriga.GP(kernel, noise=0.01).condition({"t": t}, 1.0 * (t >= "2020-03-15"))
    assert "at=2020-03-15," in post.kernel.formula
    assert_allclose(post.predict({"t": t[13:15]}).mean, [0, 1], atol=0.01)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("step(at=[3, 1])", "rising order"),
        ("step(at=2020-01-01)", "plain numbers"),
        ("step(at=2020-13-45)", "expected a date"),
        ("step() * rbf()", "only one step, which is added"),
    ],
)
def test_a_bad_step_is_refused(formula, message):
    with pytest.raises(kriga.FormulaError, match=message):
        kriga.GP(formula).fit(np.arange(20.0), np.sin(np.arange(20.0)))
