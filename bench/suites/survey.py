"""Every operation through each door, for each solver and likelihood, at two sizes.

KRIGA_SURVEY picks cases, operations and doors by name, as in `dense,vecchia,predict,python`.
bench/survey.cpp has the same operations in C++.
"""

import os
import shlex
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import kriga
from harness import Array, Table, duration, timed
from processes import Cost, Failed, TooSlow, of_program, of_python

POINTS, FEW = 2000, 200
LIMIT = 20  # Seconds for one job.
DOORS = ("command", "python", "c++")
EVALUATIONS = 10  # Of the likelihood and its gradient, which a fit from a fair start needs.


class Case(NamedTuple):
    solver: str
    likelihood: str
    rows: int
    inputs: int
    kernel: str = "matern52"
    targets: int = 1


CASES = {
    "dense": Case("dense", "gaussian", 150, 4),
    "weight_space": Case("weight_space", "gaussian", 2000, 10, "linear"),
    "state_space": Case("state_space", "gaussian", 5000, 1),
    "vecchia": Case("vecchia", "gaussian", 1500, 2),
    "mixed": Case("mixed", "gaussian", 40, 2, targets=3),
    **{
        name: Case("dense", name, 40, 2)
        for name in ("student", "binomial", "categorical", "poisson", "negative_binomial")
    },
    "state_space_poisson": Case("state_space", "poisson", 1000, 1),
    "vecchia_binomial": Case("vecchia", "binomial", 400, 2),
}


class Work(NamedTuple):
    """So many of a solver's basic steps, and passes over the rows' bytes."""

    factorizations: float = 0
    means: float = 0
    variances: float = 0
    flops: float = 0
    passes: float = 1


def flops_of_steps(solver: str, n: int, d: int) -> tuple[float, float, float]:
    """Of a factorisation, one mean and one variance. A kernel's entry counts as 3d + 20."""
    entry = 3 * d + 20
    dense = (n**3 / 3 + n * n * entry / 2, n * entry, n * n)
    return {
        "weight_space": (n * d * d, 2 * d, d * d),
        "state_space": (4 * 3**3 * n, 4 * 3**2, 4 * 3**3),
        "vecchia": (n * (30**3 / 3 + 30**2 * entry / 2), 100 * entry, 100**3 / 3),
    }.get(solver, dense)


class Job:
    """One case at one size: its rows, its model, and their files in `folder`."""

    model: kriga.Posterior

    def __init__(self, case: Case, rows: int, folder: Path) -> None:
        self.case, self.folder = case, folder
        random = np.random.default_rng(0)
        # A series or a map grows in extent, and a table in density.
        side = max(5, (rows / 50) ** (1 / case.inputs)) if case.inputs <= 2 else 3
        self.x, self.points = (random.uniform(0, side, (n, case.inputs)) for n in (rows, POINTS))
        self.few, self.one = self.points[:FEW], self.points[:1]
        waves = self.x @ random.normal(size=(case.inputs, 6))
        shapes = waves if case.kernel == "linear" else np.sin(waves + np.arange(6))
        f = shapes @ random.normal(size=(6, case.targets))
        f = (f - f.mean(axis=0)) / f.std(axis=0)
        noisy = f + 0.5 * random.normal(size=f.shape)
        self.y = {
            "gaussian": lambda: f + 0.1 * random.normal(size=f.shape),
            "student": lambda: f + 0.1 * random.standard_t(4, f.shape),
            "binomial": lambda: noisy > 0,
            "categorical": lambda: np.digitize(noisy, [-0.5, 0.5]),
            "poisson": lambda: random.poisson(np.exp(1 + f)),
            "negative_binomial": lambda: random.negative_binomial(5, 5 / (5 + np.exp(1 + f))),
        }[case.likelihood]().astype(float)
        self.names = ["y"] if case.targets == 1 else [f"y{k}" for k in range(case.targets)]
        self.options: dict[str, Any] = {"likelihood": case.likelihood}
        self.options |= {"joint": True} if case.solver == "mixed" else {"solver": case.solver}

    def write_files(self) -> None:
        def table(name: str, header: list[str], *parts: Array) -> None:
            path = self.folder / f"{name}.csv"
            np.savetxt(path, np.hstack(parts), "%.9g", ",", header=",".join(header), comments="")

        inputs = [f"x{j}" for j in range(self.case.inputs)]
        table("rows", inputs + self.names, self.x, self.y)
        table("row", inputs + self.names, self.one, self.y[:1])
        table("observed", self.names, self.y[:1])
        for name in ("points", "few", "one"):
            table(name, inputs, getattr(self, name))
        for name in ("x", "y", "points", "few"):
            values = getattr(self, name)
            np.append(values.shape, values.T).tofile(self.folder / f"{name}.doubles")
        self.fit().save(self.folder / "model.kriga")

    def words(self) -> dict[str, str]:
        """For the blanks in a command."""
        solver, likelihood, _, _, kernel, _ = self.case
        joint = "--joint yes" if solver == "mixed" else ""
        return {
            "y": f"--y {','.join(self.names)}",
            "given": f"--kernel {kernel} --likelihood {likelihood}"
            + ("" if joint else f" --solver {solver}"),
            "joint": joint,
            "likelihood": "auto" if likelihood == "gaussian" else likelihood,
            "fixed": {"gaussian": "--noise 0.1", "student": "--noise 0.1"}.get(likelihood, "")
            + ("--shape 5" if likelihood == "negative_binomial" else ""),
        }

    def observed(self, rows: slice = slice(None)) -> Array:
        return self.y[rows, 0] if self.case.targets == 1 else self.y[rows]

    def ready(self, posterior: kriga.Posterior) -> kriga.Posterior:
        """Members are conditioned when they are first needed."""
        posterior.predict(self.one)
        return posterior

    def fit(self) -> kriga.Posterior:
        return self.ready(kriga.GP(self.case.kernel).fit(self.x, self.observed(), **self.options))

    def automatic(self) -> kriga.Posterior:
        options = {"likelihood": self.words()["likelihood"], "joint": "joint" in self.options}
        return self.ready(kriga.fit(self.x, self.observed(), **options))

    def condition(self) -> kriga.Posterior:
        likelihood = self.case.likelihood
        gp = kriga.GP(
            self.case.kernel, noise=0.1 if likelihood in ("gaussian", "student") else None
        )
        options = {name: value for name, value in self.options.items() if name != "joint"}
        shape = 5 if likelihood == "negative_binomial" else None
        return self.ready(gp.condition(self.x, self.observed(), shape=shape, **options))

    def load(self) -> kriga.Posterior:
        return self.ready(kriga.load(self.folder / "model.kriga"))

    def each(self, use: Callable[[kriga.Posterior], object]) -> list[object]:
        return [use(self.model.target(name)) for name in self.names]


@dataclass
class Operation:
    """A door that lacks the operation has None. Python and C++ start from a model that is ready,
    and the command from its file."""

    command: str | None
    python: Callable[[Job], object] | None
    work: Work
    model: Callable[[Job], kriga.Posterior] | None = Job.load
    cases: tuple[str, ...] = tuple(CASES)


FIT = Work(factorizations=3 * EVALUATIONS)
JOINT = Work(variances=FEW, flops=FEW**3 / 3)
TABLES = ("weight_space", "state_space")
OPERATIONS = {
    "fit": Operation("fit rows.csv {y} {given} {joint} -o out.kriga", Job.fit, FIT, None),
    "automatic": Operation(
        "fit rows.csv {y} --likelihood {likelihood} {joint} -o out.kriga", Job.automatic, FIT, None
    ),
    "condition": Operation(
        "fit rows.csv {y} {given} {fixed} --no-learn", Job.condition, Work(1), None
    ),
    "predict": Operation(
        "predict model.kriga points.csv",
        lambda job: job.model.predict(job.points),
        Work(means=POINTS, variances=POINTS),
    ),
    "means": Operation(
        "predict model.kriga points.csv --mean-only",
        lambda job: job.model.predict(job.points, mean_only=True),
        Work(means=POINTS),
    ),
    "sample": Operation(
        "sample model.kriga few.csv -n 10", lambda job: job.model.sample(job.few, 10), JOINT
    ),
    "covariance": Operation(None, lambda job: job.each(lambda t: t.covariance(job.few)), JOINT),
    "average": Operation(
        "predict model.kriga points.csv --average",
        lambda job: job.each(lambda target: target.average(job.points)),
        Work(means=POINTS, variances=1, flops=10 * POINTS**2),
    ),
    # A model's file holds its summary, which the command only prints.
    "summary": Operation("show model.kriga", lambda job: str(job.model), Work(1), Job.condition),
    "cv": Operation(
        "cv model.kriga --folds 10", lambda job: job.each(lambda target: target.cv(10)), Work(2)
    ),
    "update": Operation(
        "update model.kriga row.csv -o out.kriga",
        lambda job: job.ready(job.model.update(job.one, job.observed(slice(1)))),
        Work(means=1, variances=2),
    ),
    "save": Operation(None, lambda job: job.model.save(job.folder / "out.kriga"), Work()),
    "load": Operation("predict model.kriga one.csv", Job.load, Work(1), None),
    "report": Operation("show model.kriga --report out.html", None, Work(1, variances=1000)),
    "invert": Operation(
        "invert model.kriga observed.csv",
        lambda job: job.model.invert(job.observed(slice(1))),
        Work(2, means=1000, variances=1000),
        cases=("state_space", "vecchia", "mixed", "student", "binomial", "poisson"),
    ),
    "suggest": Operation(
        "suggest rows.csv {y} --goal min",
        lambda job: kriga.suggest(job.x, job.observed(), goal="min"),
        FIT,
        None,
        cases=("dense", "mixed"),
    ),
    "sobol": Operation(
        "sobol model.kriga",
        lambda job: job.each(lambda target: target.sobol()),
        Work(means=10_000),
        cases=("dense", "weight_space", "binomial"),
    ),
    "read": Operation(None, None, Work(passes=2), cases=TABLES),
    "write": Operation(None, None, Work(passes=2), cases=TABLES),
}


def picked(names: Any) -> list[str]:
    words = set(filter(None, os.environ.get("KRIGA_SURVEY", "").split(",")))
    if unknown := words - {*CASES, *OPERATIONS, *DOORS}:
        sys.exit(f"KRIGA_SURVEY: {min(unknown)} is no case, operation or door")
    return [name for name in names if name in words] or list(names)


def measure(job: Job, name: str, door: str) -> Cost | str:
    operation, (solver, likelihood, _, _, kernel, _) = OPERATIONS[name], job.case

    def prepare() -> Callable[[], object]:
        if operation.model:
            job.model = operation.model(job)
        return partial(operation.python, job)

    try:
        if door == "python":
            return of_python(prepare, LIMIT) if operation.python else ""
        if door == "c++":
            own = ["rows.csv"] if name in ("read", "write") else [kernel, solver, likelihood]
            return of_program([name, *own], job.folder, LIMIT)
        if operation.command is None:
            return ""
        words = shlex.split(operation.command.format(**job.words()))
        return of_program(["command", "kriga", *words], job.folder, LIMIT)
    except TooSlow:
        return f"over {LIMIT} s"
    except Failed as error:
        print(f"    {name}, {door}: {error}", file=sys.stderr)
        return "refused"


def bound(job: Job, work: Work, flop_rate: float, byte_rate: float) -> float:
    steps = flops_of_steps(job.case.solver, *job.x.shape)
    flops = job.case.targets * (np.dot(work[:3], steps) + work.flops)
    return max(flops / flop_rate, work.passes * (job.x.nbytes + job.y.nbytes) / byte_rate)


def rates() -> tuple[float, float]:
    """Of dgemm in flops, and of a copy in bytes, a second."""
    square, block = np.ones((1500, 1500)), np.ones((2, 1 << 23))
    product, _ = timed(lambda: square @ square, budget=0.3)
    copy, _ = timed(lambda: np.copyto(block[0], block[1]), budget=0.1)
    return 2 * len(square) ** 3 / product, block[0].nbytes / copy


def cells_of(costs: list[list[Cost | str]], least: float) -> list[str]:
    """From each door's cost at each size."""
    cells = []
    for small, large in costs:
        times = [duration(c.seconds) if isinstance(c, Cost) else c for c in (small, large)]
        cells.append(times[0] if times[0] == times[1] else " → ".join(times))
        cells.append(f"{large.bytes / 1e6:.0f}" if isinstance(large, Cost) else "")
    whole = [pair for pair in costs if all(isinstance(cost, Cost) for cost in pair)]
    if not whole:
        return [*cells, "", duration(least), ""]
    small, large = min(whole, key=lambda pair: pair[1].seconds)
    growth, gap = large.seconds / small.seconds, large.seconds / least
    return [*cells, f"{growth:.1f}×", duration(least), f"{gap:,.0f}×"]


def survey(name: str, quick: bool, folder: Path, machine: tuple[float, float]) -> Table:
    case = CASES[name]
    sizes = (30, 60) if quick else (case.rows, 10 * case.rows)
    jobs = [Job(case, rows, Path(tempfile.mkdtemp(dir=folder))) for rows in sizes]
    for job in jobs:
        of_python(lambda job=job: job.write_files, limit=10 * LIMIT)
    doors = picked(DOORS)
    table = Table(
        f"`{name}`: {case.kernel} on {case.inputs} inputs, at {sizes[0]:,} → {sizes[1]:,} rows.",
        ["operation", *(cell for door in doors for cell in (door, "MB")), "growth", "bound", "gap"],
    )
    print(table.title, file=sys.stderr)
    for operation in picked(OPERATIONS):
        if name in OPERATIONS[operation].cases:
            costs = [[measure(job, operation, door) for job in jobs] for door in doors]
            least = bound(jobs[1], OPERATIONS[operation].work, *machine)
            table.add(operation, *cells_of(costs, least))
    return table


def run(quick: bool) -> Iterator[Table]:
    warnings.simplefilter("ignore")
    machine = rates()
    table = Table(
        "The machine. Below, the memory is the whole process's at the larger size; the bound is "
        "that size's flops or bytes at these rates; the growth, and the gap to the bound, are the "
        f"fastest door's. There are {POINTS:,} points to predict, and {FEW} to draw jointly.",
        ["dgemm", "copy"],
    )
    table.add(f"{machine[0] / 1e9:.0f} GFLOP/s", f"{machine[1] / 1e9:.1f} GB/s")
    yield table
    for name in picked(CASES):
        with tempfile.TemporaryDirectory() as folder:
            yield survey(name, quick, Path(folder), machine)
