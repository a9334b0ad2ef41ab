"""Several targets: gaps in real records, beside GPyTorch's multitask model; and a curve a run."""

import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import kriga
from harness import Array, Table, data_file, duration, timed

RECORDS = {
    "EEG": ("multi_eeg.csv", "time_s", "electrode", "microvolts"),
    "exchange rates": ("multi_fx2007.csv", "day", "series", "usd"),
    "weather": ("multi_weather.csv.gz", "day", "station", "air_temp_c"),
}
TUTORIAL_STEPS = 50


def gpytorch_step(x: Array, task: Array, y: Array) -> float:
    """Seconds for a step of its Hadamard multitask tutorial, by the faster of its two solvers."""
    from peers import gpytorch, torch

    class Multitask(gpytorch.models.ExactGP):
        def __init__(self, inputs: Any, values: Any) -> None:
            super().__init__(inputs, values, gpytorch.likelihoods.GaussianLikelihood())
            self.mean = gpytorch.means.ConstantMean()
            self.along = gpytorch.kernels.MaternKernel(0.5)
            self.across = gpytorch.kernels.IndexKernel(int(task.max()) + 1, rank=2)

        def forward(self, at: Any, tasks: Any) -> Any:
            covariance = self.along(at).mul(self.across(tasks))
            return gpytorch.distributions.MultivariateNormal(self.mean(at), covariance)

    inputs = (torch.tensor((x - x.mean()) / x.std())[:, None], torch.tensor(task).long()[:, None])
    model = Multitask(inputs, torch.tensor(y))
    objective = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)

    def step(iterative: bool) -> float:
        started = time.perf_counter()
        with (
            gpytorch.settings.max_cholesky_size(800 if iterative else 10**9),
            gpytorch.settings.fast_computations(iterative, iterative, iterative),
        ):
            (-objective(model(*inputs), model.train_targets)).backward()
        return time.perf_counter() - started

    # Of the largest table, a Cholesky factor and its gradient do not fit in memory.
    return min(map(step, [True] if len(y) > 5000 else [True, False] * 2))


def gaps(name: str, with_peer: bool) -> list[str]:
    file, x, label, y = RECORDS[name]
    rows = pd.read_csv(data_file(file))
    train, test = rows[rows.split == "train"], rows[rows.split == "test"]
    wide = train.pivot(index=x, columns=label, values=y)
    baseline = (test if name == "EEG" else train).groupby(label)[y].mean()

    def error(mean: Array) -> str:
        squares = pd.DataFrame(
            {"ours": (mean - test[y]) ** 2, "plain": (test[label].map(baseline) - test[y]) ** 2}
        )
        sums = squares.groupby(test[label]).sum()
        return f"{(sums.ours / sums.plain).mean():.3f}"

    def of_wide(joint: Any) -> list[Array]:
        p = kriga.fit({x: wide.index}, wide, joint=joint).predict(test[[x]])
        cells = np.arange(len(test)), wide.columns.get_indexer(test[label])
        return [values[cells] for values in (p.mean, p.lower, p.upper)]

    seconds, (mean, lower, upper) = timed(lambda: of_wide("auto"), 0.1)
    long_seconds, long = timed(
        lambda: kriga.fit(train[[x, label]], train[y]).predict(test[[x, label]]), 0.1
    )
    cells = [
        error(of_wide(False)[0]),
        error(mean),
        error(long.mean),
        f"{np.mean((lower <= test[y]) & (test[y] <= upper)):.0%}",
        duration(seconds),
        duration(long_seconds),
    ]
    if not with_peer:
        return [*cells, "", ""]
    standard = train.groupby(label)[y].transform(lambda v: (v - v.mean()) / v.std())
    task = wide.columns.get_indexer(train[label])
    peer = TUTORIAL_STEPS * gpytorch_step(train[x].to_numpy(float), task, standard.to_numpy())
    return [*cells, duration(peer), f"{peer / seconds:.0f}×"]


def curves(runs: int, noise: float) -> list[str]:
    random = np.random.default_rng(0)
    x, new = random.uniform(0, 1, (runs, 4)), random.uniform(0, 1, (200, 4))

    def truth(at: Array) -> Array:
        t = np.linspace(0, 1, 200)
        swing = np.cos((5 + 4 * at[:, 3:]) * t + at[:, 2:3])
        return (1 + at[:, :1]) * np.exp(-t * (1 + at[:, 1:2])) * swing

    y = truth(x) + noise * random.normal(size=(runs, 200))
    five = slice(20, None, 40)
    few, _ = timed(lambda: kriga.fit(x, y[:, five]).predict(new), 0.1)
    many, joint = timed(lambda: kriga.fit(x, y).predict(new), 0.1)
    apart = kriga.fit(x, y[:, five], joint=False).predict(new)
    errors = [np.linalg.norm(m - truth(new)[:, five]) for m in (joint.mean[:, five], apart.mean)]
    return [duration(few), duration(many), f"{many / few:.2f}", f"{errors[0] / errors[1]:.2f}"]


def run(quick: bool) -> Iterator[Table]:
    warnings.simplefilter("ignore")
    table = Table(
        "A curve a run: the fit, and 200 predictions",
        ["runs", "noise", "5 targets", "200 targets", "ratio", "error over separate fits"],
    )
    for runs in (60, 300) if quick else (60, 300, 1000):
        for noise in (0.0, 0.02):
            table.add(runs, noise, *curves(runs, noise))
    yield table
    errors = ["apart", "joint", "joint, as a long table", "95% intervals cover"]
    times = ["time", "as a long table", f"GPyTorch, {TUTORIAL_STEPS} × one step", "faster"]
    table = Table("Gaps in real records: standardised MSE", ["record", *errors, *times])
    for name in RECORDS:
        table.add(name, *gaps(name, not quick))
    yield table
