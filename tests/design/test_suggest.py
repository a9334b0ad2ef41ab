import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import qmc

import kriga

SQUARE = [(0, 1), (0, 1)]


def bowl(x):
    return ((np.asarray(x) - [0.3, 0.8]) ** 2).sum(axis=-1)


def campaign(f, runs, n=1, **options):
    x = kriga.suggest(n=n, **options).x
    while len(x) < runs:
        x = np.vstack([x, kriga.suggest(x, f(x), n=n, **options).x])
    return x


def test_with_no_runs_the_design_fills_the_space():
    first = kriga.suggest(space=[(0, 1)] * 3, n=16)
    assert first.prediction is None
    assert first.rows is None
    random = [qmc.discrepancy(np.random.default_rng(s).random((16, 3))) for s in range(50)]
    assert qmc.discrepancy(first.x) < min(random)
    assert np.array_equal(first.x, kriga.suggest([], [], space=[(0, 1)] * 3, n=16).x)
    assert not np.array_equal(first.x, kriga.suggest(space=[(0, 1)] * 3, n=16, seed=1).x)


def test_each_kind_of_input_keeps_its_type_and_is_covered():
    space = {
        "rate": kriga.Log(1e-6, 1),
        "depth": range(10, 60, 10),
        "size": [16, 64, 32],
        "solvent": ["water", "thf", None],
        "trees": kriga.Log(1, 1000, whole=True),
    }
    x = kriga.suggest(space=space, n=15).x
    assert 5 <= (x["rate"] < 1e-3).sum() <= 10
    assert set(x["depth"]) == set(space["depth"])
    assert set(x["size"]) == {16, 32, 64}
    assert all(4 <= list(x["solvent"]).count(label) <= 6 for label in space["solvent"])
    assert x["depth"].dtype.kind == x["size"].dtype.kind == x["trees"].dtype.kind == "i"
    again = kriga.suggest(x, np.log(x["rate"]) ** 2, space=space)
    assert again.x["rate"][0] > 0.01


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_comes_back_as_one_and_is_predicted_as_fit_would(frame):
    space = {"t": (0, 10), "kind": ["a", "b"]}
    runs = frame({k: v.tolist() for k, v in kriga.suggest(space=space, n=14).x.items()})
    y = -((runs["t"].to_numpy() - 7) ** 2) + 9 * (runs["kind"].to_numpy() == "b")
    chosen = kriga.suggest(runs, y, goal="max", space=space)
    assert type(chosen.x) is frame
    assert chosen.x["kind"][0] == "b"
    assert chosen.x["t"][0] == pytest.approx(7, abs=0.3)
    assert chosen.prediction.mean == pytest.approx(kriga.fit(runs, y).predict(chosen.x).mean)
    assert list(chosen.front) == [y.argmax()]


def test_a_column_that_has_not_varied_is_explored():
    x = np.column_stack([np.linspace(0, 1, 12), np.full(12, 0.1)])
    assert np.ptp(kriga.suggest(x, bowl(x), space=SQUARE, n=3).x[:, 1]) > 0.2


def test_a_batch_is_spread_and_running_rows_are_counted_on():
    x = kriga.suggest(space=SQUARE, n=6).x
    y = np.sin(7 * x[:, 0]) + np.cos(5 * x[:, 1])
    batch = kriga.suggest(x, y, space=SQUARE, n=5).x
    assert pdist(batch).min() > 0.02
    after = kriga.suggest(np.vstack([x, batch]), [*y, *[np.nan] * 5], space=SQUARE).x
    assert cdist(after, batch).min() > 0.02


def test_the_region_of_failed_runs_is_avoided():
    def f(x):
        return np.where(x[:, 0] + x[:, 1] > 1.3, np.inf, -x[:, 0] - 2 * x[:, 1])

    x = campaign(f, 40, space=SQUARE)
    assert np.isinf(f(x[10:])).mean() < 0.35
    assert f(x).min() < -2.15
    y, failed = f(x), np.isinf(f(x))
    expected = kriga.suggest(x, y, space=SQUARE).x
    flagged = kriga.suggest(x, np.where(failed, np.nan, y), failed=failed, space=SQUARE).x
    worded = kriga.suggest(x, ["failed" if np.isinf(v) else v for v in y], space=SQUARE).x
    assert np.array_equal(flagged, expected)
    assert np.array_equal(worded, expected)


def test_no_candidate_is_run_twice_until_none_is_left():
    pool = np.array(list(itertools.product(np.linspace(0, 1, 5), repeat=2)))
    rows = []
    while len(rows) < 24:
        chosen = kriga.suggest(pool[rows], bowl(pool[rows]), candidates=pool, n=3)
        assert np.array_equal(chosen.x, pool[chosen.rows])
        rows.extend(chosen.rows)
    assert len(set(rows)) == 24
    assert bowl(pool).argmin() in rows[:12]
    with pytest.warns(kriga.KrigaWarning, match="only 1 of 3"):
        rows.extend(kriga.suggest(pool[rows], bowl(pool[rows]), candidates=pool, n=3).rows)
    with pytest.raises(kriga.DataError, match="every candidate has been run"):
        kriga.suggest(pool[rows], bowl(pool[rows]), candidates=pool)


def test_noisy_runs_are_repeated_where_the_best_may_be():
    random = np.random.default_rng(0)
    level = {"a": 0, "b": 0.1, "c": 5, "d": 6}
    kinds = list("abcd") * 3
    y = [level[kind] + random.normal(0, 0.5) for kind in kinds]
    assert kriga.suggest({"kind": kinds}, y, space={"kind": list(level)}).x["kind"][0] in "ab"


def test_a_requirement_on_another_target_holds_the_search_to_its_border():
    def f(x):
        return {"cost": x.sum(axis=1), "purity": x[:, 0] * x[:, 1]}

    options = {"space": SQUARE, "require": "purity >= 0.25"}
    x = campaign(f, 25, **options)
    best = x[kriga.suggest(x, f(x), **options).front[0]]
    assert best[0] * best[1] >= 0.25
    assert best.sum() < 1.002


def test_mixtures_and_linear_constraints_hold_exactly():
    def f(x):
        return ((x - [0.6, 0.3, 0.1, 0]) ** 2).sum(axis=1)

    limits = {"mixture": ["x0", "x1", "x2", "x3"], "require": ["x0 <= 2*x2", "0.05 <= x3"]}
    x = campaign(f, 24, n=2, space=[(0, 1)] * 4, **limits)
    assert x.sum(axis=1) == pytest.approx(1, abs=1e-9)
    assert (x[:, 0] <= 2 * x[:, 2] + 1e-9).all()
    assert (x[:, 3] >= 0.05 - 1e-9).all()
    assert (x >= 0).all()
    # With both limits active, x = (2t, 0.95 − 3t, t, 0.05), and the least is at t = 3.25/14.
    t = 3.25 / 14
    assert f(x).min() == pytest.approx(f(np.array([[2 * t, 0.95 - 3 * t, t, 0.05]]))[0], abs=1e-4)


def test_whole_numbers_meet_an_equality():
    space = {name: range(101) for name in "abc"}
    found = kriga.minimize(
        lambda p: (p["a"] - 20) ** 2 + (p["b"] - 30) ** 2, space, budget=25, require="a+b+2c = 100"
    )
    assert all(run.x["a"] + run.x["b"] + 2 * run.x["c"] == 100 for run in found.history)
    assert found.x == {"a": 20, "b": 30, "c": 25}


@pytest.mark.parametrize("goals", [2, 3])
def test_several_goals_trace_the_front(goals):
    corners = np.array([[0.2, 0.2], [0.8, 0.3], [0.4, 0.8]])[:goals]

    def f(x):
        return cdist(x, corners, "sqeuclidean") * [1, -1, 1][:goals]

    options = {"space": [(-1, 2)] * 2, "goal": ["min", "max", "min"][:goals]}
    x = campaign(f, 36, n=2, **options)
    costs = np.abs(f(x))
    beaten = (costs[:, None] > costs).all(axis=2).any(axis=1)
    assert sorted(kriga.suggest(x, f(x), **options).front) == list(np.flatnonzero(~beaten))
    assert (~beaten).sum() > 18
    assert costs.min(axis=0).max() < 0.01


def test_cheap_runs_spare_costly_ones():
    def f(x, level):
        costly = (6 * x - 2) ** 2 * np.sin(12 * x - 4)
        return costly if level == "fine" else 0.8 * costly + 2 * x + 1

    options = {"space": {"x": (0, 1)}, "fidelity": "mesh", "costs": {"coarse": 1, "fine": 10}}
    runs, y = [], []
    while len(runs) < 20:
        x = kriga.suggest(runs, y, **options).x
        runs.append({"x": x["x"][0], "mesh": x["mesh"][0]})
        y.append(f(*runs[-1].values()))
        if runs[-1]["mesh"] == "fine" and y[-1] < -5.95:
            break
    assert y[-1] < -5.95
    assert sum(run["mesh"] == "fine" for run in runs) <= 3
    assert list(kriga.suggest(runs, y, **options).front) == [len(runs) - 1]


def test_exploring_lowers_the_mean_variance_more_than_the_largest_sd_does():
    random = np.random.default_rng(0)
    grid = np.array(list(itertools.product(np.linspace(0, 1, 25), repeat=2)))
    gp = kriga.GP("matern52(length=0.3)", noise=0.05)
    x = random.random((30, 2))
    y = gp.sample(x, n=1, seed=0)[0] + 0.05 * random.normal(size=30)

    def sd(sites):
        return gp.condition(sites, np.zeros(len(sites))).predict(grid).sd_f

    greedy = x
    for _ in range(8):
        greedy = np.vstack([greedy, grid[sd(greedy).argmax()]])
    for where in ({"candidates": grid}, {"space": SQUARE}):
        chosen = kriga.suggest(x, y, goal="explore", n=8, **where).x
        assert np.mean(sd(np.vstack([x, chosen])) ** 2) < 0.95 * np.mean(sd(greedy) ** 2)


def test_units_and_threads_change_nothing():
    x = np.random.default_rng(0).random((300, 2))
    y = bowl(x) + 0.1 * np.sin(20 * x[:, 0])
    plain = kriga.suggest(x, y, space=SQUARE).x
    with kriga.Execution(threads=1):
        assert np.array_equal(kriga.suggest(x, y, space=SQUARE).x, plain)
    moved = kriga.suggest(1e6 + 4 * x, -1e-9 * y, goal="max", space=[(1e6, 1e6 + 4)] * 2).x
    assert (moved - 1e6) / 4 == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": {"a": (1, 1), "b": (0, 1)}}, "'a' has an empty range"),
        ({"space": {"a": range(3, 3)}}, "'a' has an empty range"),
        ({"space": {"a": kriga.Log(0, 1)}}, "ends above 0"),
        ({"space": {"a": (0, np.inf)}}, "finite ends"),
        ({"space": {"a": (0, 1), "c": (0, 1)}}, "runs lack the column 'c'"),
        ({"space": [(0, 1)]}, "2 columns"),
        ({"candidates": {"a": [0.0, 1.0]}}, "candidates lack the column 'b'"),
        ({"candidates": {"a": [0.0, 1.0], "b": [1.0, np.nan]}}, "row 1, column 'b' is missing"),
        ({"space": SQUARE, "candidates": [[0, 1]]}, "not both"),
        ({"space": SQUARE, "require": "a + b >= 3"}, "nothing in the space meets 'a . b >= 3'"),
        ({"space": SQUARE, "require": ["a <= b - 0.1", "b <= a"]}, "nothing in the space meets"),
        ({"space": SQUARE, "require": "a * b <= 1"}, "linear"),
        ({"space": SQUARE, "require": "purity >= 1"}, "no column 'purity'"),
        ({"space": SQUARE, "require": "a + y >= 1"}, "one target alone"),
        ({"space": SQUARE, "require": "1 <= y <= 0"}, "no range"),
        ({"space": SQUARE, "goal": "best"}, "not 'best'"),
        ({"space": SQUARE, "goal": ["min", "max"]}, "2 goals for 1 target"),
        ({"space": SQUARE, "n": 0}, "n must be"),
        ({"space": SQUARE, "costs": {"low": 1}}, "two different costs"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(kriga.Error, match=message):
        kriga.suggest({"a": [0.1, 0.5], "b": [0.2, 0.9]}, [1, 2], **options)


def test_settings_that_a_person_rounds_are_not_run_again():
    runs, space = [], {"t": (20, 80), "c": (0.1, 1)}
    for _ in range(24):
        y = [((run["t"] - 62) / 30) ** 2 + (run["c"] - 0.4) ** 2 for run in runs]
        x = kriga.suggest(runs or None, y or None, space=space).x
        runs.append({"t": round(x["t"][0]), "c": round(x["c"][0], 2)})
    assert len({tuple(run.values()) for run in runs}) == 24
    assert min(y) < 0.002


def test_a_batch_is_spread_even_where_the_optimum_is_plain():
    x = np.linspace(0, 1, 15) ** 1.1
    chosen = kriga.suggest(x, (x - 0.4) ** 2, space=[(0, 1)], n=5).x[:, 0]
    assert np.diff(np.sort(chosen)).min() > 0.01


def test_a_label_that_alone_tells_candidates_apart_is_an_input():
    pool = {"ligand": list("abcd"), "temp": [120] * 4}
    runs = {"ligand": list("abab"), "temp": [90, 90, 100, 100]}
    assert len(set(kriga.suggest(runs, [1, 2, 3, 4], candidates=pool, n=3).rows)) == 3


def test_a_code_for_no_value_is_refused():
    with pytest.raises(kriga.DataError, match="-999"):
        kriga.suggest(np.arange(12), [-999, *np.cos(np.arange(11))], space=[(0, 12)])
