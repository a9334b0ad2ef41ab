"""Times this build beside another of kriga, in turns: beside.py OTHER_BUILD [JOB ...].

OTHER_BUILD is a folder such as build/release of an earlier commit. Each job runs in a process of
its own, and gives its best time and a figure by which to compare the results.
"""

import atexit
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import kriga
from harness import Array, Table, data_file, duration, simulated

Job = Callable[[], float]
MATERN = kriga.GP(f"matern52(length={np.linspace(2, 5, 8).tolist()})", noise=0.15)


def automatic(x: Array, y: Array, new: Array, truth: Array) -> Job:
    return lambda: kriga.fit(x, y).predict(new).score(truth).rmse


def table(name: str, most: int) -> Job:
    frame = pd.read_csv(data_file(name))
    split = frame.pop("split")
    train, test = frame[split == "train"].to_numpy()[:most], frame[split == "test"].to_numpy()
    return automatic(train[:, :-1], train[:, -1], test[:, :-1], test[:, -1])


def field(rows: int, points: int, inputs: int) -> Job:
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, (rows + points, inputs))
    f = np.sin(x[:, 0]) * np.cos(x[:, -1] / 2)
    return automatic(x[:rows], f[:rows] + random.normal(0, 0.1, rows), x[rows:], f[rows:])


def real_tables() -> Job:
    import panel  # Only this job needs the package of tables.

    filled = [
        (x.fillna(middle), y, new.fillna(middle), truth)
        for entry in panel.listed()
        for x, y, new, truth in panel.folds(entry)
        for middle in [x.median(numeric_only=True)]
    ]
    return lambda: np.exp(np.mean([np.log(automatic(*fold)()) for fold in filled]))


def summary(rows: int) -> Job:
    x, y = simulated(rows)
    return lambda: kriga.fit(x, y).report.validation.scores.rmse


def likelihood(rows: int) -> Job:
    x, y = simulated(rows)
    return lambda: MATERN.log_marginal_likelihood(x, y, gradient=True)[0]


def prediction(rows: int, points: int, learned: bool) -> Job:
    post = (kriga.fit if learned else MATERN.condition)(*simulated(rows))
    new, _ = simulated(points, seed=1)
    return lambda: post.predict(new).sd_y.mean()


def from_many_rows(rows: int, means: bool) -> Job:
    """A build with no `mean_only` predicts all."""
    x, y = simulated(rows)
    kernel = f"matern52(length=fixed({np.linspace(2, 5, 8).tolist()}))"
    post = kriga.GP(kernel).fit(x, y, starts=1)
    new, _ = simulated(10_000, seed=1)
    if means and "mean_only" in inspect.signature(post.predict).parameters:
        return lambda: post.predict(new, mean_only=True).mean.std()
    return lambda: post.predict(new).mean.std() if means else post.predict(new).sd_y.mean()


def wide(columns: int) -> Job:
    random = np.random.default_rng(0)
    x = random.standard_normal((600, columns))
    f = np.sin(x[:, 0]) + x[:, 1]
    return automatic(x[:100], f[:100] + random.normal(0, 0.1, 100), x[100:], f[100:])


def one_more_row(rows: int) -> Job:
    x, y = simulated(rows + 1)
    post = MATERN.condition(x[:-1], y[:-1])
    return lambda: post.update(x[-1:], y[-1:]).alpha[-1]


def series(rows: int, fit: bool) -> Job:
    random = np.random.default_rng(0)
    t = random.exponential(1, rows).cumsum()
    y = np.sin(t / 20) + random.normal(0, 0.3, rows)
    if fit:
        return lambda: kriga.GP("matern32").fit(t, y).predict(t).sd_y.mean()
    return lambda: kriga.GP("matern32(length=30)", noise=0.3).log_marginal_likelihood(t, y)


def features(rows: int) -> Job:
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, 100))
    y = x @ random.standard_normal(100) + random.standard_normal(rows)
    gp = kriga.GP("linear(length=fixed(1))")
    return lambda: gp.fit(x, y, objective="ml").predict(x[:1000]).sd_y.mean()


def large(name: str) -> tuple[kriga.Posterior, Array]:
    """A model of many rows, and some further rows with their targets in the last column."""
    if name == "a map":
        random = np.random.default_rng(0)
        x = random.uniform(0, 100, (200_100, 2))
        gp = kriga.GP("matern32(length=3)", noise=0.1)
        y = np.sin(x[:, 0]) * np.cos(x[:, 1] / 2) + random.normal(0, 0.1, len(x))
        return gp.condition(x[100:], y[100:]), np.column_stack([x, y])[:100]
    if name == "satellite":
        frame = pd.read_csv(data_file("heaton_satellite_temps.csv.gz"))
        rows = frame[frame.pop("split") == "train"].to_numpy()
        return kriga.fit(rows[:, :-1], rows[:, -1]), rows
    rows = pd.read_csv(data_file("uci_kin40k.csv.gz")).drop(columns="split").to_numpy()
    count = int(name.replace(",", ""))
    gp = kriga.GP("rbf(length=[2.42, 2.23, 1.43, 1.44, 1.5, 1.15, 1.16, 1.63])", noise=0.035)
    return gp.condition(rows[:count, :-1], rows[:count, -1]), rows[-10_000:]


def grid() -> Job:
    post, rows = large("satellite")
    axes = np.linspace(rows[:, :2].min(axis=0), rows[:, :2].max(axis=0), 1000).T
    cells = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    return lambda: post.predict(cells).sd_y.mean()


def many_points(name: str) -> Job:
    post, rows = large(name)
    return lambda: post.predict(rows[:, :-1]).score(rows[:, -1]).crps


def reopened(name: str, update: bool, command: bool) -> Job:
    """Loads a model, and predicts one mean or adds one row and saves."""
    post, rows = large(name)
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    model, table = f"{folder}/model.kriga", f"{folder}/new.csv"
    output = f"{folder}/{'updated.kriga' if update else 'mean.csv'}"
    post.save(model)
    x, y = rows[:1, :-1], rows[:1, -1]
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(table, index=False)
    has_means = "mean_only" in inspect.signature(post.predict).parameters

    def in_python() -> float:
        loaded = kriga.load(model)
        if update:
            loaded = loaded.update(x, y)
            loaded.save(output)
        return (loaded.predict(x, mean_only=True) if has_means else loaded.predict(x)).mean[0]

    def by_command() -> float:
        program = Path(kriga.__file__).parents[2] / "bin" / "kriga"
        words = ["update"] if update else ["predict", *["--mean-only"] * has_means]
        subprocess.run(
            [program, *words, model, table, "-o", output], check=True, capture_output=True
        )
        return os.path.getsize(output) if update else pd.read_csv(output)["mean"][0]

    return by_command if command else in_python


JOBS: dict[str, Callable[[], Job]] = {
    "likelihood, 100 rows": partial(likelihood, 100),
    "likelihood, 2,000 rows": partial(likelihood, 2000),
    "likelihood, a million times": partial(series, 1_000_000, False),
    "predict 1 point from 200 given rows": partial(prediction, 200, 1, False),
    "predict 1 point from 200 fitted rows": partial(prediction, 200, 1, True),
    "predict 10,000 points from 30 fitted rows": partial(prediction, 30, 10_000, True),
    "predict 10,000 points from 200 fitted rows": partial(prediction, 200, 10_000, True),
    "predict 10,000 points from 2,000 given rows": partial(prediction, 2000, 10_000, False),
    "large: 10,000 points from 10,000 fitted rows": partial(from_many_rows, 10_000, False),
    "large: their means alone": partial(from_many_rows, 10_000, True),
    **{f"fit 100 rows of {count} columns": partial(wide, count) for count in (200, 400, 1000)},
    "add a row to 4,000": partial(one_more_row, 4000),
    "fit a million times": partial(series, 1_000_000, True),
    "fit 300,000 rows of 100 features": partial(features, 300_000),
    "fit and summarise 1,000 rows": partial(summary, 1000),
    "fit a series of 100": partial(field, 100, 100, 1),
    "fit a map of 150": partial(field, 150, 3000, 2),
    "fit a map of 4,000": partial(field, 4000, 1000, 2),
    "fit a map of 100,000": partial(field, 100_000, 10_000, 2),
    **{
        f"fit {name}": partial(table, f"uci_{name}.csv", 2000)
        for name in ("yacht", "energy", "concrete", "wine_red", "kin8nm", "power_plant")
    },
    "fit 24 real tables": real_tables,
    "fit the satellite data": partial(table, "heaton_satellite_temps.csv.gz", 200_000),
    "fit kin40k": partial(table, "uci_kin40k.csv.gz", 36_000),
    "large: a million cells from the satellite model": grid,
    "large: 10,000 points from 15,000 rows": partial(many_points, "15,000"),
    **{
        f"large: load {title} and {work}{door}": partial(reopened, name, "add" in work, bool(door))
        for name, title, work in [
            ("10,000", "10,000 rows", "predict a mean"),
            ("15,000", "15,000 rows", "predict a mean"),
            ("a map", "a map of 200,000", "predict a mean"),
            ("a map", "a map of 200,000", "add a row"),
        ]
        for door in ("", ", by the command")
    },
}


def run_here(name: str) -> None:
    warnings.simplefilter("ignore")
    job, times = JOBS[name](), [0.0]
    while sum(times) < 0.5:
        start = time.perf_counter()
        figure = job()
        times.append(time.perf_counter() - start)
    print(json.dumps([min(times[1:]), figure]))


def run_in(build: Path, name: str) -> list[float]:
    command = [sys.executable, __file__, "--here", name]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(build)}))


def main(other: str, *chosen: str) -> None:
    builds = [Path(other) / "python", Path(kriga.__file__).parents[1]]
    result = Table(
        "Beside another build.", ["job", "the other", "this", "ratio", "its result", "this one's"]
    )
    for name in JOBS:
        if chosen and not any(part in name for part in chosen):
            continue
        runs = [run_in(build, name) for build in builds]
        if max(runs)[0] < 3:
            runs += [run_in(build, name) for build in builds]
        (before, theirs), (now, ours) = min(runs[::2]), min(runs[1::2])
        times = duration(before), duration(now), f"{now / before:.2f}"
        result.add(name, *times, f"{theirs:.4g}", f"{ours:.4g}")
    print(result)


if __name__ == "__main__":
    run_here(sys.argv[2]) if sys.argv[1] == "--here" else main(*sys.argv[1:])
