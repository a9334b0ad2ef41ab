import pickle

import numpy as np
import optuna
import pytest

import kriga


def camel(x):
    a, b = x
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2


BOX = [(-2.5, 3.5), (-1.5, 2.3)]


def test_a_heavy_tailed_function_is_minimised_to_many_digits():
    found = kriga.minimize(camel, BOX, budget=35)
    assert found.y == camel(found.x) == min(run.y for run in found.history)
    assert found.y == pytest.approx(-1.0316284535, abs=1e-4)
    assert len(found.history) == 35
    assert np.array_equal(kriga.minimize(camel, BOX, budget=35).x, found.x)


def test_a_dict_space_passes_the_users_own_objects():
    def f(p):
        return np.log10(p["rate"] / 1e-3) ** 2 + (p["depth"] - 4) ** 2 + p["shape"](0.5)

    space = {"rate": kriga.Log(1e-6, 1), "depth": range(1, 12), "shape": [np.cos, np.sin, np.exp]}
    found = kriga.minimize(f, space, budget=35)
    assert found.x == {"rate": pytest.approx(1e-3, rel=0.1), "depth": 4, "shape": np.sin}


def test_a_small_space_ends_when_all_has_been_run():
    found = kriga.minimize(lambda p: (p["k"] - 3) ** 2, {"k": range(8)}, budget=30)
    assert sorted(run.x["k"] for run in found.history) == list(range(8))


def test_a_last_repeat_shows_that_the_best_result_was_luck():
    noise = np.random.default_rng(0)
    earlier = [kriga.Run([x], x**2 + noise.normal(0, 0.5)) for x in np.linspace(-2, 2, 81)]
    earlier[60] = kriga.Run([1.0], -1.4)
    found = kriga.minimize(lambda x: x @ x, [(-2, 2)], budget=1, history=earlier)
    assert found.history[-1].x == [1]
    assert abs(found.x[0]) < 0.5


def test_exceptions_and_nan_are_failed_runs():
    def f(x):
        if x[0] > 2:
            raise ZeroDivisionError("too far")
        return np.nan if x[1] > 1.5 else camel(x)

    with pytest.warns(kriga.KrigaWarning, match="of 40 runs failed.*too far"):
        found = kriga.minimize(f, BOX, budget=40)
    assert found.y < -1.02
    assert all(isinstance(r.error, ZeroDivisionError) == (r.x[0] > 2) for r in found.history)
    with pytest.raises(kriga.FitError, match="all 4 runs failed") as caught:
        kriga.minimize(lambda x: 1 / 0, BOX, budget=4)
    assert len(caught.value.history) == 4


def test_an_interrupted_search_goes_on_from_its_history():
    calls = []

    def f(x):
        calls.append(x)
        if len(calls) == 12:
            raise KeyboardInterrupt
        return camel(x)

    with pytest.raises(KeyboardInterrupt) as caught:
        kriga.minimize(f, BOX, budget=30)
    assert len(caught.value.history) == 11
    found = kriga.minimize(f, BOX, budget=20, history=caught.value.history)
    assert len(found.history) == 31
    assert found.y < -1.03


def test_other_outputs_may_be_limited():
    def f(x):
        return {"cost": x[0] + x[1], "radius": np.hypot(*x)}

    found = kriga.minimize(f, BOX, budget=30, require="radius <= 1")
    assert np.hypot(*found.x) <= 1
    assert found.y == pytest.approx(-np.sqrt(2), abs=0.005)


@pytest.mark.parametrize("penalty", [1e10, 1e30])
def test_a_huge_penalty_does_not_hide_the_rest(penalty):
    def f(x):
        return penalty if x[0] > 0.7 else np.sum((x - 0.3) ** 2)

    assert (
        np.median([kriga.minimize(f, [(0, 1)] * 2, budget=30, seed=s).y for s in range(5)]) < 1e-4
    )


def test_outputs_that_nothing_limits_may_be_anything():
    found = kriga.minimize(
        lambda x: {"loss": camel(x), "extra": np.nan, "log": "a.out"}, BOX, budget=12
    )
    assert found.y == kriga.minimize(camel, BOX, budget=12).y
    assert found.history[0].outputs["log"] == "a.out"


def test_a_result_that_is_no_number_ends_the_search_and_is_kept():
    with pytest.raises(kriga.UsageError, match="must return a number") as caught:
        kriga.minimize(lambda x: {"log": "a.out", "loss": 1}, BOX)
    assert caught.value.history[0].outputs["loss"] == 1
    with pytest.raises(kriga.UsageError, match="the history has 'c' for 'k'"):
        kriga.minimize(len, {"k": ["a", "b"]}, history=[({"k": "c"}, 1.0)])


@pytest.mark.parametrize("so_far", [lambda y, k: (y + 5) * k / 20, lambda y, k: y + 100 / k])
def test_optuna_is_not_misled_by_a_pruned_trials_last_value(so_far):
    def f(trial):
        y = (trial.suggest_float("a", -5, 5) - 1) ** 2 + trial.suggest_float("b", -5, 5) ** 2
        for step in range(1, 21):
            trial.report(so_far(y, step), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return so_far(y, 20)

    for seed in range(4):
        study = optuna.create_study(sampler=kriga.optuna.Sampler(seed=seed))
        study.optimize(f, n_trials=30)
        assert study.best_value < 5.05


def test_optuna_finds_the_best_of_each_kind_of_parameter():
    def f(trial):
        rate = trial.suggest_float("rate", 1e-5, 1, log=True)
        share = trial.suggest_float("share", 0, 1, step=0.1)
        depth = trial.suggest_int("depth", 1, 64, log=True)
        kind = trial.suggest_categorical("kind", [None, "a", 3])
        extra = trial.suggest_float("extra", 0, 1) if kind == "a" else kind is None
        return (
            -(np.log10(rate / 0.01) ** 2)
            - 9 * (share - 0.3) ** 2
            - np.log(depth / 4) ** 2
            - extra
            - (kind == "a")
        )

    study = optuna.create_study(direction="maximize", sampler=kriga.optuna.Sampler(seed=0))
    study.optimize(f, n_trials=25)
    study.sampler = pickle.loads(pickle.dumps(study.sampler))
    study.optimize(f, n_trials=25)
    expected = {"rate": pytest.approx(0.01, rel=0.2), "share": pytest.approx(0.3)}
    assert study.best_params == expected | {"depth": 4, "kind": 3}


def test_optuna_takes_failures_constraints_and_several_objectives():
    def f(trial):
        a, b = trial.suggest_float("a", -2, 2), trial.suggest_float("b", -2, 2)
        if b < -1:
            raise ValueError("diverged")
        trial.set_constraint("left", a - 0.5)
        return a**2 + b**2, (a - 1) ** 2 + b**2

    study = optuna.create_study(directions=["minimize"] * 2, sampler=kriga.optuna.Sampler(seed=0))
    study.optimize(f, n_trials=30, catch=ValueError)
    assert len(study.best_trials) > 12
    assert all(trial.params["a"] <= 0.5 for trial in study.best_trials)


def test_optuna_gives_running_trials_different_settings():
    space = {"k": optuna.distributions.IntDistribution(0, 19)}
    study = optuna.create_study(sampler=kriga.optuna.Sampler(seed=0))
    study.optimize(lambda trial: (trial.suggest_int("k", 0, 19) - 7) ** 2, n_trials=6)
    for _ in range(6):
        study.ask(space)
    assert len({trial.params["k"] for trial in study.trials}) == 12
