"""The next experiment, from the runs so far."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, checked_seed, has_text, matrix, texts, vector
from ._columns import column_cells, read_column
from ._core import Column, ColumnKind, Inputs
from ._data import Table, as_inputs, named_columns, side_by_side
from ._facts import read_facts
from ._posterior import Posterior
from ._prediction import Prediction
from ._space import Axis, Space, label_texts, read_space
from ._warnings import warn
from .errors import DataError, UsageError


class Suggestion:
    """The rows to run next.

    Attributes:
        x: An (n, d) array; or where the inputs are named, a frame if one was given and otherwise a
            dict of columns. Any fidelity is the last column.
        rows: Their positions among the candidates, or None.
        front: The positions of the finished runs that meet the requirements and that no other
            beats in every goal, best first by the first goal. With one goal, where repeats
            have differed, it is the one run that is likely the best.
    """

    def __init__(self, native: _core.Suggestion, x: Any, has_candidates: bool) -> None:
        self._native = native
        self.x = x
        self.rows = np.array(native.rows, dtype=np.intp) if has_candidates else None
        self.front = np.array(native.front, dtype=np.intp)

    @cached_property
    def posterior(self) -> Posterior | None:
        """The automatic fit of the finished runs, once there are two; made when first used."""
        return Posterior(self._native.model()) if self._native.finished > 1 else None

    @cached_property
    def prediction(self) -> Prediction | None:
        """What `posterior` says of `x`."""
        return self.posterior.predict(self._native.x) if self.posterior is not None else None

    def __repr__(self) -> str:
        return f"Suggestion(x={self.x!r}, rows={self.rows!r}, front={self.front!r})"


def suggest(
    X: Table = None,
    y: Table = None,
    *,
    goal: str | Sequence[str] | Mapping[str, str] = "min",
    space: Space | None = None,
    candidates: Table = None,
    n: int = 1,
    seed: int = 0,
    require: str | Sequence[str] = (),
    mixture: Sequence[str] = (),
    failed: ArrayLike | None = None,
    fidelity: str | None = None,
    costs: Mapping[Any, float] | None = None,
    budget: int | None = None,
    real_values: Sequence[float] = (),
) -> Suggestion:
    """Chooses the next `n` runs, to be made together. With few runs or none, they fill the space.

    Args:
        X, y: The runs so far. NaN in y is a run under way; infinity or "failed" is one that failed.
        goal: "min", "max" or "explore", for every target that `require` does not name; or a list
            or a dict of those.
        space: A list of (low, high); or a dict whose values are (low, high), a `Log`, a `range`,
            or a list of labels or values. Without it or candidates, the runs' own ranges.
        candidates: The only rows that may be run.
        require: Limits on a target, as "purity >= 0.9", or on inputs, as "x0 + 2*x1 <= 10".
        mixture: Inputs that add up to 1.
        failed: True for each run that failed.
        fidelity, costs: The column of X that tells cheap runs from costly ones, and what each
            costs, as `{"low": 1, "high": 20}`. The goal is about the costlier.
        budget: The runs there will be in all, if known. The last ones then take no risks.
        real_values: Values such as -999 that were measured, and are no codes for "missing".
    """
    X, y, candidates = _as_columns(X), _as_columns(y), _as_columns(candidates)
    axes = read_space(space) if space is not None else []
    pool = as_inputs(candidates) if candidates is not None else None
    runs = _read_runs(X, axes, pool, fidelity)
    require = listed(require)
    values, names = _read_results(y, runs.rows, failed)
    if runs.rows == 0 and not names:  # Requirements on targets have nothing to name yet.
        inputs = [axis.name for axis in axes] if pool is None else [c.name for c in pool.columns]
        inputs = inputs if any(inputs) else [f"x{j}" for j in range(_width(axes, pool))]
        require = [text for text in require if not _core.is_about_another(text, inputs)]
        names = list(goal) if isinstance(goal, Mapping) else []
        values = np.empty((0, 1 if isinstance(goal, str) else len(goal)))
    if runs.rows > 0 and len(values) == runs.rows:
        measured = _core.Targets(np.where(np.isinf(values), np.nan, values), names, [])
        facts = read_facts({}, runs.rows)
        _core.refuse_missing_codes(runs, measured, facts, list(real_values), None)
    native = _core.suggest(
        runs,
        _core.Targets(values, names, []),
        _read_goals(goal, names),
        [axis.factor for axis in axes],
        pool,
        n=operator.index(n),
        seed=checked_seed(seed),
        require=require,
        mixture=listed(mixture),
        fidelity=fidelity or "",
        costs=dict(zip(label_texts(costs or {}), (costs or {}).values(), strict=True)),
        budget=operator.index(budget or 0),
    )
    if native.x.rows == 0:
        raise DataError(native.notes[-1])
    warn(native.notes)
    return Suggestion(native, _next_rows(native, axes, X, candidates, fidelity), pool is not None)


def listed(given: str | Sequence[str]) -> list[str]:
    texts = [given] if isinstance(given, str) else list(given)
    if isinstance(given, Mapping) or not all(isinstance(text, str) for text in texts):
        raise UsageError(f"expected text such as 'purity >= 0.9', or names, not {given!r}")
    return texts


def _width(axes: list[Axis], pool: Inputs | None) -> int:
    return len(axes) if pool is None else int(pool.values.shape[1])


def _as_columns(table: Table) -> Table:
    """A list of dicts, one a run, as a dict of columns."""
    if isinstance(table, list | tuple) and table and all(isinstance(r, Mapping) for r in table):
        return {name: [row.get(name) for row in table] for name in table[0]}
    return table


def _is_empty(table: Table) -> bool:
    columns = named_columns(table) if table is not None else {}
    return len(table) == 0 if columns is None else all(len(c) == 0 for c in columns.values())


def _read_runs(X: Table, axes: list[Axis], pool: Inputs | None, fidelity: str | None) -> Inputs:
    if _is_empty(X):
        return Inputs(np.empty((0, 0)), [])
    columns = named_columns(X)
    if columns is None and axes and axes[0].name:
        cells = np.array(X, dtype=object)
        names = [axis.name for axis in axes] + ([fidelity] if fidelity else [])
        cells = cells.reshape(len(cells), -1)
        if cells.shape[1] != len(names):
            raise DataError(f"X has {cells.shape[1]} columns, and the inputs are {names}")
        columns = dict(zip(names, cells.T, strict=True))
    if columns is None:
        return as_inputs(X)
    like = {column.name: column for column in (pool.columns if pool else [])}
    if axes and axes[0].name:
        columns = {k: v for k, v in columns.items() if k in [fidelity, *(a.name for a in axes)]}
        like = {a.name: Column(a.name, ColumnKind.label, a.labels) for a in axes if a.labels}
    if not columns:
        raise DataError(f"the runs lack the column '{axes[0].name}'")
    read = [_read_input(name, cells, like.get(name)) for name, cells in columns.items()]
    return Inputs(side_by_side([v for v, _ in read], list(columns)), [c for _, c in read])


def _read_input(name: str, cells: Any, like: Column | None) -> tuple[Array, Column]:
    if like is not None and like.kind is ColumnKind.label and "None" in like.labels:
        cells = label_texts(cells)
    return read_column(name, cells, like)[:2]


def _read_results(y: Table, rows: int, failed: ArrayLike | None) -> tuple[Array, list[str]]:
    columns = named_columns(y) if y is not None else None
    if columns:
        names = list(columns)
        values = side_by_side([_results(columns[name], f"'{name}'") for name in names], names)
    elif _is_empty(y):
        names, values = [], np.empty((0, 1))
    else:
        names = []
        values = _results(y, "y")[:, None] if np.ndim(y) == 1 else np.array(matrix(y, "y"))
    if failed is not None:
        flags = vector(failed, "failed") != 0
        if not len(flags) == len(values) == rows:
            raise DataError(f"failed has {len(flags)} entries, for {rows} runs")
        values = np.where(flags[:, None], np.inf, values)
    return values, names


def _results(cells: Any, what: str) -> Array:
    if has_text(array := np.asarray(cells)):
        words = _core.failure_words()
        cells = ["inf" if text in words else text or "nan" for text in texts(array)]
        try:
            return np.array(cells, dtype=np.float64)
        except ValueError as error:
            raise DataError(f"{what} must hold numbers, or 'failed': {error}") from None
    return vector(cells, what)


def _read_goals(goal: str | Sequence[str] | Mapping[str, str], names: list[str]) -> list[Any]:
    words = list(goal.values()) if isinstance(goal, Mapping) else listed(goal)
    if wrong := [word for word in words if word not in ("min", "max", "explore")]:
        raise UsageError(f"a goal is 'min', 'max' or 'explore', not {wrong[0]!r}")
    if isinstance(goal, Mapping):
        if unknown := [name for name in goal if name not in names]:
            raise UsageError(f"the goal names {unknown[0]!r}, and the targets are {names}")
        words = [goal.get(name, "none") for name in names]
    return [_core.Goal[word] for word in words]


def _next_rows(
    native: _core.Suggestion, axes: list[Axis], X: Table, candidates: Table, fidelity: str | None
) -> Any:
    values, source = np.array(native.x.values), X if candidates is None else candidates
    own: dict[str, NDArray[Any]] = {
        column.name: column_cells(values[:, j], column, None)
        for j, column in enumerate(native.x.columns)
    }
    given = named_columns(source) if source is not None else None
    if not (axes[0].name if axes else given):
        if not any(column.labels for column in native.x.columns):
            return values
        return np.array([cells.astype(object) for cells in own.values()]).T
    columns = {axis.name: axis.column(values[:, j]) for j, axis in enumerate(axes)} or own
    if given and candidates is not None:
        columns = {name: np.asarray(cells)[native.rows] for name, cells in given.items()}
    if fidelity:
        columns[fidelity] = own[fidelity]
    if type(source).__name__ != "DataFrame":
        return columns
    return type(source)({k: v.tolist() if v.dtype == object else v for k, v in columns.items()})
