"""What is known of y's slopes: their values at the rows, or their signs everywhere."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from . import _core
from ._arrays import matrix, vector
from ._data import Table, named_columns, side_by_side
from .errors import DataError, UsageError

InputNames: TypeAlias = str | int | Sequence[str | int] | None
"""One input or several, each by its name or its position."""

NO_SLOPES = _core.KnownSlopes(np.empty((0, 0)), [])


def slope_columns(y_gradient: Table) -> dict[str, str]:
    """For each input whose slopes are in a column of X, that column's name."""
    if not isinstance(y_gradient, Mapping):
        return {}
    return {str(along): name for along, name in y_gradient.items() if isinstance(name, str)}


def read_slopes(
    X: Table, y_gradient: Table, usual: Mapping[str, str], inputs: Sequence[str] = ()
) -> _core.KnownSlopes:
    """Where none are given, they may be in their `usual` columns of X. `inputs` are a model's."""
    if y_gradient is None and not usual:
        return NO_SLOPES
    columns = named_columns(X) or {}
    if y_gradient is None:
        y_gradient = {along: name for along, name in usual.items() if name in columns}
    if isinstance(y_gradient, str):
        raise UsageError(f"y_gradient must say which input, as in {{'x': {y_gradient!r}}}")
    named = None if hasattr(y_gradient, "name") else named_columns(y_gradient)
    if named is None:
        values = matrix(y_gradient, "y_gradient")
        in_order = values.shape[1] == len(columns) and columns.keys() & {*inputs}
        return _core.KnownSlopes(values, list(columns) if in_order else [])
    for along, name in slope_columns(y_gradient).items():
        if name not in columns:
            raise DataError(f"y_gradient names a column '{name}', and X has {list(columns)}")
        named[along] = columns[name]
    if not named:
        return NO_SLOPES
    slopes = [vector(cells, f"y_gradient's '{along}'") for along, cells in named.items()]
    return _core.KnownSlopes(side_by_side(slopes, list(named)), list(named))


def input_names(given: InputNames, x: _core.Inputs, option: str) -> list[str]:
    if given is None:
        return []
    names = [column.name for column in x.columns] or [f"x{j}" for j in range(x.values.shape[1])]
    chosen = [given] if isinstance(given, str | int | np.integer) else list(given)
    for one in chosen:
        if isinstance(one, bool | np.bool_) or not (
            isinstance(one, str) or one in range(len(names))
        ):
            raise UsageError(f"{option} takes names or positions among {names}, not {one!r}")
    return [one if isinstance(one, str) else names[int(one)] for one in chosen]
