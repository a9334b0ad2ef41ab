"""Whole loops of kriga, BoTorch and Optuna on a task, each with its defaults."""

import json
import os
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array
from optima import Task

# Optuna's default, and so that of the BoTorch loop too.
FIRST_RUNS = 10


class Runs:
    """The task as an optimiser sees it. The regret is that of the best run within the limits."""

    def __init__(self, task: Task, seed: int) -> None:
        self.task, self.random, self.regret = task, np.random.default_rng(seed), np.inf

    def __call__(self, x: Array) -> list[float]:
        value, limits = self.task.function(x), self.task.limits(x)
        if all(limit <= 0 for limit in limits):
            self.regret = min(self.regret, float(value - self.task.least))
        return [float(value + self.task.noise * self.random.normal()), *map(float, limits)]


def kriga_loop(task: Task, run: Runs, seed: int) -> None:
    import kriga

    space: dict[str, Any] = {f"x{j}": side for j, side in enumerate(task.box)}
    space |= {f"x{j}": range(int(task.box[j][0]), int(task.box[j][1]) + 1) for j in task.whole}
    space |= {f"x{j}": [str(k) for k in range(count)] for j, count in task.labels.items()}
    limits = [f"limit{k}" for k in range(len(task.limits(np.mean(task.box, axis=1))))]

    def f(settings: dict[str, Any]) -> dict[str, float]:
        x = np.array([float(value) for value in settings.values()])
        return dict(zip(["y", *limits], run(x), strict=True))

    require = [f"{name} <= 0" for name in limits]
    kriga.minimize(f, space, budget=task.budget, seed=seed, require=require)


def botorch_step(task: Task, x: Any, y: Any) -> Any:
    """The next point. `y` has the objective, negated, and then the limits."""
    import torch
    from botorch.acquisition import analytic
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import MixedSingleTaskGP, SingleTaskGP
    from botorch.models.transforms import Normalize
    from botorch.optim import optimize_acqf, optimize_acqf_mixed_alternating
    from gpytorch.mlls import ExactMarginalLogLikelihood

    bounds = torch.tensor(task.box, dtype=torch.float64).T
    numbers = [j for j in range(len(task.box)) if j not in task.labels]
    scaling = Normalize(len(task.box), indices=numbers, bounds=bounds[:, numbers])
    if task.labels:
        model = MixedSingleTaskGP(x, y, list(task.labels), input_transform=scaling)
    else:
        model = SingleTaskGP(x, y, input_transform=scaling)
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))

    values = (model.posterior(x).mean.detach() if task.noise else y)[:, 0]
    within = (y[:, 1:] <= 0).all(dim=1)
    best = values[within].max() if within.any() else values.min()
    if limits := dict.fromkeys(range(1, y.shape[1]), (None, 0.0)):
        acquisition = analytic.LogConstrainedExpectedImprovement(model, best, 0, limits)
    else:
        acquisition = analytic.LogExpectedImprovement(model, best)
    effort = {"q": 1, "num_restarts": 10, "raw_samples": 512}
    if not task.labels and not task.whole:
        return optimize_acqf(acquisition, bounds, **effort)[0]
    whole = {j: np.arange(task.box[j][0], task.box[j][1] + 1.0).tolist() for j in task.whole}
    labels = {j: list(range(count)) for j, count in task.labels.items()}
    return optimize_acqf_mixed_alternating(acquisition, bounds, whole, labels, **effort)[0]


def botorch_loop(task: Task, run: Runs, seed: int) -> None:
    import torch

    torch.manual_seed(seed)
    low, high = torch.tensor(task.box, dtype=torch.float64).T
    unit = torch.quasirandom.SobolEngine(len(low), True, seed).draw(FIRST_RUNS, dtype=torch.float64)
    x = low + (high - low) * unit
    for j in (*task.labels, *task.whole):
        x[:, j] = torch.floor(low[j] + (high[j] - low[j] + 1) * unit[:, j])
    results = [run(point) for point in x.numpy()]
    while len(x) < task.budget:
        y = torch.tensor(results, dtype=torch.float64)
        y[:, 0] *= -1
        x = torch.cat([x, botorch_step(task, x, y).detach()])
        results.append(run(x[-1].numpy()))


def optuna_loop(task: Task, run: Runs, seed: int) -> None:
    import optuna

    def setting(trial: optuna.Trial, j: int) -> float:
        if j in task.labels:
            return trial.suggest_categorical(f"x{j}", range(task.labels[j]))
        return (trial.suggest_int if j in task.whole else trial.suggest_float)(
            f"x{j}", *task.box[j]
        )

    def f(trial: optuna.Trial) -> float:
        value, *limits = run(np.array([setting(trial, j) for j in range(len(task.box))], float))
        for k, limit in enumerate(limits):
            trial.set_constraint(f"limit{k}", limit)
        return value

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed)).optimize(f, task.budget)


LOOPS = {"kriga": kriga_loop, "botorch": botorch_loop, "optuna": optuna_loop}


def play(name: str, task: Task, seed: int) -> tuple[float, float]:
    """The regret, and the CPU seconds."""
    run, started = Runs(task, seed), time.process_time()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        LOOPS[name](task, run, seed)
    return run.regret, time.process_time() - started


def remembered(key: str, work: Callable[[], Any]) -> Any:
    """The peers take most of an hour, so their results are kept in the user's cache folder."""
    folder = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kriga-bench"
    path = folder / f"{key}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def peer_result(name: str, task: Task, seed: int) -> tuple[float, float]:
    def work() -> tuple[float, float]:
        # Imports and first calls are no part of a loop's time.
        play(name, Task("", task.function, task.box, 0, FIRST_RUNS + 1), seed)
        return play(name, task, seed)

    return remembered(f"{name} {version(name)} {task.name} {task.budget} {seed}", work)
