"""The whole loop of suggesting and running, for a function that Python can call."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import checked_seed
from ._space import Axis, Space, label_texts, read_space
from ._suggest import listed
from ._warnings import warn
from .errors import FitError, UsageError


class Run(NamedTuple):
    """One call of the function. `y` is NaN if it failed, and `error` is then what it raised."""

    x: Any
    y: float
    outputs: Mapping[str, Any] = {}
    """All that it returned, if that was a dict."""
    error: Exception | None = None


@dataclass(frozen=True, eq=False)
class Minimum:
    """The best run that met the requirements, and every run in order."""

    x: Any
    y: float
    history: list[Run] = field(repr=False)


def minimize(
    f: Callable[[Any], Any],
    space: Space,
    *,
    budget: int = 50,
    seed: int = 0,
    require: str | Sequence[str] = (),
    mixture: Sequence[str] = (),
    history: Sequence[Run] = (),
) -> Minimum:
    """Looks for the least value of a costly function.

    A call that raises an exception, or gives NaN or infinity, is a failed run: it is recorded, and
    its region avoided. Whatever does end the search, such as Ctrl-C, has the runs so far as its
    attribute `history`.

    Args:
        f: Takes a vector if the space is a list, and otherwise a dict. It returns a number, or a
            dict whose first entry is minimised and whose others `require` may limit. Those that it
            does not limit may be anything.
        space: As for `suggest`.
        budget: The most calls. There are fewer if every setting has been run.
        require, mixture: As for `suggest`.
        history: Earlier runs to go on from, beside the budget.
    """
    if operator.index(budget) < 1:
        raise UsageError(f"budget must be at least 1, not {budget}")
    search = _Search(read_space(space), checked_seed(seed), listed(require), listed(mixture))
    for run in history:
        search.add(Run(*run))
    total = len(history) + budget
    try:
        while (native := search.next(total)).x.rows > 0 and len(search.runs) < total:
            search.add(run := _call(f, search.setting(native.x.values[0].tolist())))
            if isinstance(run.error, _NoNumber):
                raise run.error
        return _conclude(search.runs, native.front)
    except BaseException as error:
        error.history = search.runs  # type: ignore[attr-defined]
        raise


class _Search:
    def __init__(self, axes: list[Axis], seed: int, require: list[str], mixture: list[str]) -> None:
        self.runs: list[Run] = []
        self._axes, self._seed, self._require, self._mixture = axes, seed, require, mixture
        self._inputs = [axis.name or f"x{j}" for j, axis in enumerate(axes)]
        self._rows: list[list[float]] = []
        self._memory = _core.SuggestMemory()

    def setting(self, row: list[float]) -> Any:
        if not self._axes[0].name:
            return np.array(row)
        return {axis.name: axis.value(value) for axis, value in zip(self._axes, row, strict=True)}

    def add(self, run: Run) -> None:
        cells = [run.x[axis.name or j] for j, axis in enumerate(self._axes)]
        self._rows.append([_code(axis, cell) for axis, cell in zip(self._axes, cells, strict=True)])
        self.runs.append(run)

    def next(self, total: int) -> _core.Suggestion:
        worked = next((run for run in self.runs if not math.isnan(run.y)), None)
        names = list(worked.outputs) if worked else []
        results = [
            [math.inf if math.isnan(run.y) else run.y]
            + [_measured(run.outputs.get(name)) for name in names[1:]]
            for run in self.runs
        ]
        # Until a run has worked, nobody knows what the function's outputs are called.
        require = [
            t for t in self._require if worked or not _core.is_about_another(t, self._inputs)
        ]
        goals = [_core.Goal.min] + [_core.Goal.none] * len(names[1:])
        return _core.suggest(
            _core.Inputs(np.reshape(self._rows, (-1, len(self._axes))).astype(float), []),
            _core.Targets(np.reshape(results, (-1, len(goals))), names, []),
            goals,
            [axis.factor for axis in self._axes],
            seed=self._seed,
            require=require,
            mixture=self._mixture,
            budget=total,
            memory=self._memory,
        )


class _NoNumber(UsageError):
    """Ends the search, since every other call would be wasted too."""


def _code(axis: Axis, cell: Any) -> float:
    if not axis.labels:
        return float(cell)
    if (label := label_texts([cell])[0]) not in axis.labels:
        raise UsageError(f"the history has {label!r} for '{axis.name}', and the space does not")
    return axis.labels.index(label)


def _call(f: Callable[[Any], Any], x: Any) -> Run:
    try:
        result = f(x.copy())
    except Exception as error:
        return Run(x, math.nan, error=error)
    outputs = {str(k): v for k, v in result.items()} if isinstance(result, Mapping) else {}
    y = _number(next(iter(outputs.values())) if outputs else result)
    if y is None:
        fault = f"f must return a number, or a dict that starts with one, not {result!r}"
        return Run(x, math.nan, outputs, _NoNumber(fault))
    return Run(x, y if math.isfinite(y) else math.nan, outputs)


def _number(result: Any) -> float | None:
    try:
        return float(np.asarray(result, dtype=float).item())
    except (TypeError, ValueError):
        return None


def _measured(output: Any) -> float:
    return math.nan if (number := _number(output)) is None else number


def _conclude(runs: list[Run], front: list[int]) -> Minimum:
    failures = [run for run in runs if math.isnan(run.y)]
    error = next((run.error for run in failures if run.error is not None), None)
    cause = f"; the first exception was {error!r}" if error is not None else ""
    if len(failures) == len(runs):
        raise FitError(f"all {len(runs)} runs failed{cause}") from error
    if not front:
        raise FitError(f"none of the {len(runs)} runs met the requirements")
    if failures:
        warn([f"{len(failures)} of {len(runs)} runs failed{cause}"])
    return Minimum(runs[front[0]].x, runs[front[0]].y, runs)
