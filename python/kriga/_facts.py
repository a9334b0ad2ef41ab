"""What is known of rows beside their values, given as values or as the name of a column of X."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, has_text, matrix, per_row, texts
from ._data import Table, named_columns
from ._slopes import NO_SLOPES
from ._targets import Observed
from .errors import DataError

Fact: TypeAlias = ArrayLike | str | None
"""One value a row, one for all, or the name of a column of X."""

FACTS = ("y_error", "sample_weight", "trials", "exposure", "at_most", "at_least")


def look_up(X: Table, given: Mapping[str, Fact], usual: Mapping[str, str]) -> dict[str, Any]:
    """The cells of each fact that there is. One that is None may be in its `usual` column."""
    named = {fact: value for fact, value in given.items() if isinstance(value, str)}
    cells = {fact: value for fact, value in given.items() if value is not None}
    if not named and not usual:
        return cells
    columns = named_columns(X) or {}
    for fact, name in named.items():
        if name not in columns:
            has = f"has {list(columns)}" if columns else "has no names"
            raise DataError(f"{fact} names a column '{name}', and X {has}")
    names = {fact: name for fact, name in usual.items() if fact in given and fact not in cells}
    return cells | {f: columns[name] for f, name in (names | named).items() if name in columns}


def point_facts(X: Table, usual: Mapping[str, str]) -> dict[str, Any]:
    """The cells of those `usual` columns of X that bear on a prediction."""
    return look_up(X, dict.fromkeys(("y_error", "trials", "exposure")), usual)


def set_apart(
    X: Table, given: Mapping[str, Fact], slopes: Mapping[str, str] | None = None
) -> tuple[Table, _core.FactColumns]:
    """X without the columns that hold facts or slopes, which are never inputs; and their names."""
    names = {fact: value for fact, value in given.items() if isinstance(value, str)}
    slopes = dict(slopes or {})
    if apart := {*names.values(), *slopes.values()}:
        columns = named_columns(X) or {}
        X = {name: cells for name, cells in columns.items() if name not in apart}
    return X, _core.FactColumns(**{fact: names.get(fact, "") for fact in FACTS}, y_gradient=slopes)


def read_facts(
    cells: Mapping[str, Any],
    rows: int,
    observed: Observed | None = None,
    slopes: _core.KnownSlopes = NO_SLOPES,
) -> _core.RowFacts:
    """With the limits that the cells of `observed` state, beside those that are flagged."""
    numbers = {fact: per_row(cells.get(fact), rows, fact) for fact in FACTS[:4]}
    flags = {fact: _flags(cells.get(fact), rows, fact) for fact in FACTS[4:]}
    for fact, flagged in flags.items() if observed else ():
        stated = getattr(observed, fact)
        if stated.size:
            mergeable = len(stated) == len(flagged) and flagged.shape[1] in (1, stated.shape[1])
            if flagged.size and not mergeable:
                raise DataError(f"{fact} has shape {flagged.shape}, but y has {stated.shape}")
            flags[fact] = np.where(flagged == 0, stated, flagged) if flagged.size else stated
    return _core.RowFacts(**numbers, **flags, y_gradient=slopes)


def _flags(cells: Any, rows: int, what: str) -> Array:
    """One column for all targets, or one for each. A missing cell is no flag."""
    if cells is None:
        return np.empty((0, 0))
    array = np.asarray(cells)
    if has_text(array):
        cells = _core.read_text_flags(texts(array), what).reshape(array.shape)
    flags = matrix(cells, what) if array.ndim > 1 else per_row(cells, rows, what)[:, None]
    return np.where(np.isnan(flags), 0.0, flags)
