import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import nnls

import kriga
from kriga.errors import UsageError

GRID = np.linspace(-0.1, 1.1, 701)


def ramp(x):
    return np.clip(3 * (x - 0.3), 0, 1)


def deepest_fall(values):
    return (np.maximum.accumulate(values) - values).max()


@pytest.fixture
def rows(rng):
    x = np.linspace(0, 1, 25)
    return x, ramp(x) + rng.normal(0, 0.15, 25)


@pytest.mark.parametrize("mean", ["zero", "linear"])
@pytest.mark.parametrize("kernel", ["matern12(length=0.3)", "matern52(length=0.15)"])
def test_the_mean_is_the_nearest_monotone_function(rows, kernel, mean):
    gp = kriga.GP(kernel, mean, 0.15)
    free, held = gp.condition(*rows), gp.condition(*rows, increasing=0)
    grid = np.linspace(-0.2, 1.2, 337)
    metric = kriga.GP(f"matern32(length=0.1, sd={rows[1].std()})", mean, 0.15).condition(*rows)
    covariance, steps = metric.covariance(grid), np.diff(np.eye(337), axis=0)
    root = np.linalg.cholesky(steps @ covariance @ steps.T + 1e-12 * np.eye(336))
    start = free.predict(grid).mean
    weights = nnls(root.T, -np.linalg.solve(root, steps @ start), maxiter=10_000)[0]
    expected = start + covariance @ steps.T @ weights
    assert deepest_fall(start) > 0.05
    assert deepest_fall(held.predict(GRID).mean) < 1e-3
    assert held.predict(grid).mean[48:-48] == pytest.approx(expected[48:-48], abs=0.04)
    assert held.covariance(grid) == pytest.approx(free.covariance(grid))


def test_every_door_has_the_same_mean(rows):
    post = kriga.GP("matern52(length=0.15)", noise=0.15).condition(
        *rows, decreasing=[], increasing=0
    )
    new = GRID[::70]
    p = post.predict(new)
    rise = (post.predict(new + 1e-5).mean - post.predict(new - 1e-5).mean) / 2e-5
    assert post.gradient(new).mean[:, 0] == pytest.approx(rise, abs=1e-4)
    assert np.all(abs(post.sample(new, 2000).mean(0) - p.mean) < 0.1 * p.sd_f)
    assert sum(part.mean for part in post.components(new)) == pytest.approx(p.mean)


def test_it_survives_the_model_file_and_an_update(rows):
    x, y = rows
    post = kriga.GP("matern52(length=0.1)", noise=0.15).condition(x[::2], -y[::2], decreasing="x0")
    loaded = pickle.loads(pickle.dumps(post))
    assert loaded.predict(GRID).mean == pytest.approx(post.predict(GRID).mean)
    updated = loaded.update(x[1::2], -y[1::2])
    assert deepest_fall(-updated.predict(GRID).mean) < 1e-3
    assert "the mean only falls with x0" in updated.report.observation


@pytest.mark.parametrize("likelihood", ["binomial", "poisson"])
def test_the_expected_value_is_monotone_on_a_curved_scale(rng, likelihood):
    x = np.linspace(0, 1, 30)
    trials = {"trials": 10} if likelihood == "binomial" else {}
    y = rng.binomial(10, 0.1 + 0.8 * ramp(x))
    gp = kriga.GP("matern52(length=0.2)")
    p = gp.condition(x, y, likelihood=likelihood, increasing=0, **trials).predict(GRID, **trials)
    assert deepest_fall(p.mean) < 1e-3


def test_other_inputs_and_labels_stay_free(rng):
    table = pd.DataFrame({"dose": rng.random(60), "age": rng.random(60), "arm": 30 * ["a", "b"]})
    y = (
        ramp(table.dose) * (1 + (table.arm == "b"))
        + np.sin(6 * table.age)
        + rng.normal(0, 0.15, 60)
    )
    post = kriga.fit(table, y, increasing="dose")
    for age in rng.random(5):
        for arm in "ab":
            line = pd.DataFrame({"dose": GRID, "age": age, "arm": arm})
            assert deepest_fall(post.predict(line).mean) < 2e-3
    assert deepest_fall(post.predict(line.assign(dose=0.5, age=GRID)).mean) > 1


def test_many_rows_keep_their_solver(rng):
    x = rng.random(20_000)
    gp = kriga.GP("matern32(length=0.2)", noise=0.3)
    post = gp.condition(x, ramp(x) + rng.normal(0, 0.3, len(x)), increasing=0)
    mean = post.predict(GRID).mean
    assert post.report.solver.name == "state_space"
    assert deepest_fall(mean) < 1e-3
    assert mean[60:-60] == pytest.approx(ramp(GRID[60:-60]), abs=0.08)


def test_only_rows_that_contradict_it_get_a_warning(rows):
    x, y = rows
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        kriga.fit({"dose": x}, y, increasing="dose")
    with pytest.warns(kriga.KrigaWarning, match="contradict that 'y' only falls with 'dose'"):
        post = kriga.fit({"dose": x}, y, decreasing="dose")
    assert deepest_fall(-post.predict({"dose": GRID}).mean) < 1e-3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"increasing": "does"}, "did you mean 'dose'"),
        ({"increasing": "arm"}, "'arm' holds labels"),
        ({"increasing": "dose", "decreasing": 0}, "'dose' is named twice"),
        ({"increasing": True}, "names or positions"),
    ],
)
def test_refusals_name_the_cause(rows, options, words):
    with pytest.raises(UsageError, match=words):
        kriga.fit({"dose": rows[0], "arm": 5 * [*"abcde"]}, rows[1], **options)


FAR = np.r_[-np.geomspace(1e4, 0.01, 200), np.linspace(0, 1, 50), 1 + np.geomspace(0.01, 1e4, 200)]


@pytest.mark.parametrize(
    ("kernel", "likelihood"),
    [
        ("matern52(length=0.3)", "gaussian"),
        ("linear + periodic(period=0.7)", "gaussian"),
        ("matern52(length=0.3)", "poisson"),
        ("matern52(length=0.3)", "binomial"),
    ],
)
@pytest.mark.parametrize(("way", "sign"), [("increasing", 1), ("decreasing", -1)])
def test_it_holds_at_any_distance(rng, kernel, likelihood, way, sign):
    x = np.linspace(0, 1, 30)
    y = rng.binomial(10, 0.5 + sign * 0.8 * (ramp(x) - 0.5))
    trials = {"trials": 10} if likelihood == "binomial" else {}
    gp = kriga.GP(kernel, noise=1 if likelihood == "gaussian" else None)
    post = gp.condition(x, y, likelihood=likelihood, **{way: 0}, **trials)
    mean = post.predict(FAR, **trials).mean
    assert deepest_fall(sign * mean) < 2e-3
    assert post.predict(FAR[[330]], **trials).mean == pytest.approx(mean[330])


def test_a_plateau_stays_level_and_a_trend_goes_on(rows):
    far = np.array([-30, -2, 1.4, 3, 30])
    trend = kriga.GP("matern52(length=0.2, sd=0.01)", "linear", 0.15)
    free, held = trend.condition(*rows), trend.condition(*rows, increasing=0)
    assert held.predict(far).mean == pytest.approx(free.predict(far).mean, abs=1e-4)
    post = kriga.GP("matern52(length=0.3)", noise=0.15).condition(*rows, increasing=0)
    assert post.predict(far[2:]).mean == pytest.approx(post.predict([1.15]).mean[0], abs=0.01)
    assert post.gradient(far).mean == pytest.approx(0, abs=1e-5)
