"""Arrays, lists and frames, as the engine's `Inputs` and `Targets`.

Frames are told by what they offer, so that neither pandas nor Polars is ever imported.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, matrix, vector
from ._columns import read_column
from ._core import Column, ColumnKind, Inputs, Targets, inputs_from_rows
from .errors import DataError, UsageError

Table: TypeAlias = Any
"""A list, an array, a pandas or Polars frame or series, or a dict of columns."""

LatLon: TypeAlias = tuple[str, str] | tuple[int, int]


def as_inputs(
    x: Table,
    like: Sequence[Column] = (),
    optional: Sequence[Column] = (),
    lat_lon: LatLon | None = None,
) -> Inputs:
    """The points of `x`. `like` and `optional` hold a model's columns, where there is one."""
    rows = type(x) is np.ndarray and x.dtype == np.float64 and x.ndim == 2 and x.flags.c_contiguous
    if rows and not _has_labels([*like, *optional]):
        inputs = inputs_from_rows(x)
    elif isinstance(x, Inputs):
        inputs = x
    elif (columns := _named_columns(x)) is None:
        inputs = _by_position(x, like, optional)
    elif like and all(column.name in columns for column in like):
        read = [_read_like(column, columns[column.name]) for column in like]
        read += [_read_optional(c, columns[c.name]) for c in optional if c.name in columns]
        inputs = _stack(read)
    else:
        inputs = _stack([read_column(name, cells) for name, cells in columns.items()])
    return inputs if lat_lon is None else _with_place(inputs, lat_lon)


def as_targets(y: Table, wanted: Sequence[str] = ()) -> Targets:
    """The columns of `y`; only the `wanted` ones, if it has them all."""
    columns = _named_columns(y)
    if not columns:
        return Targets(matrix(y, "y"), [])
    if wanted and all(name in columns for name in wanted):
        columns = {name: columns[name] for name in wanted}
    values = [vector(cells, f"target '{name}'") for name, cells in columns.items()]
    return Targets(_side_by_side(values, list(columns)), list(columns))


def series_name(values: object) -> str:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else ""


def _has_labels(columns: Sequence[Column]) -> bool:
    return any(column.kind is ColumnKind.label for column in columns)


def _named_columns(table: Table) -> dict[str, Any] | None:
    if isinstance(table, Mapping):
        keys = list(table)
    elif isinstance(table, np.ndarray):
        if table.dtype.names is None:
            return None
        keys = list(table.dtype.names)
    elif hasattr(table, "dtype"):
        return {name: table} if (name := series_name(table)) else None
    elif hasattr(table, "columns"):
        keys = list(getattr(table, "column_names", table.columns))
    else:
        return None
    names = [str(key) for key in keys]
    if len(set(names)) < len(names):
        raise DataError(f"two columns are named '{max(names, key=names.count)}'")
    return {name: table[key] for name, key in zip(names, keys, strict=True)}


def _read_like(column: Column, cells: Any) -> tuple[Array, Column]:
    """An array may give dates as days since 1970, but in a frame a number is more likely a year."""
    read = read_column(column.name, cells, None if column.kind is ColumnKind.time else column.kind)
    if read[1].kind is not column.kind and len(read[0]) > 0:
        raise DataError(f"column '{column.name}' must hold dates, as it did in training")
    return read if len(read[0]) > 0 else (read[0], column)


def _read_optional(column: Column, cells: Any) -> tuple[Array, Column]:
    """What cannot be read as the column's kind is NaN."""
    try:
        return _read_like(column, cells)
    except DataError:
        if len(cells) == 1:
            return np.full(1, np.nan), column
        return np.concatenate([_read_optional(column, [cell])[0] for cell in cells]), column


def _by_position(x: Table, like: Sequence[Column], optional: Sequence[Column]) -> Inputs:
    """Points with no column names. Dates and labels still need a `Column` to say what they are."""
    try:
        array = np.asanyarray(x)
    except ValueError:
        raise DataError("the rows of X differ in length") from None
    plain = array.dtype.kind in "biufc" and not _has_labels([*like, *optional])
    declared = str(getattr(x, "dtype", "")).lower().startswith("categor")
    if (plain and not declared) or array.ndim > 2 or hasattr(x, "toarray"):
        return Inputs(matrix(x, "X"), [])
    if not hasattr(x, "dtype"):
        array = np.array(x, dtype=object)  # NumPy would make text of the numbers beside a label.
    cells = list(array.T) if array.ndim == 2 else [x]
    if len(cells) == len(like):
        pairs = zip(like, cells, strict=True)
        return _stack([read_column(c.name, values, c.kind) for c, values in pairs])
    names = [column.name for column in like]
    numbered = {f"x{j}": values for j, values in enumerate(cells)}
    if _has_labels([*like, *optional]) and numbered.keys() >= set(names):
        read = [read_column(c.name, numbered[c.name], c.kind) for c in like]
        read += [_read_optional(c, numbered[c.name]) for c in optional if c.name in numbered]
        return _stack(read)
    if _has_labels(like):
        raise DataError(
            f"the model takes {', '.join(names)}: give a frame with those columns, or just them in "
            f"that order, not {len(cells)} unnamed ones"
        )
    inputs = _stack([read_column(f"x{j}", values) for j, values in enumerate(cells)])
    dated = not like and any(column.kind is ColumnKind.time for column in inputs.columns)
    return inputs if dated or _has_labels([*like, *inputs.columns]) else Inputs(inputs.values, [])


def _stack(read: list[tuple[Array, Column]]) -> Inputs:
    if not read:
        raise DataError("X has no columns")
    columns = [column for _, column in read]
    return Inputs(_side_by_side([v for v, _ in read], [c.name for c in columns]), columns)


def _side_by_side(values: list[Array], names: list[str]) -> Array:
    for column, name in zip(values, names, strict=True):
        if len(column) != len(values[0]):
            raise DataError(
                f"column '{name}' has {len(column)} rows, but '{names[0]}' has {len(values[0])}"
            )
    return np.array(values).T


def _with_place(inputs: Inputs, lat_lon: LatLon) -> Inputs:
    width = inputs.values.shape[1]
    columns = inputs.columns or [Column(f"x{j}", ColumnKind.number, []) for j in range(width)]
    names = [column.name for column in columns]
    if isinstance(lat_lon, str) or len(lat_lon) != 2:
        raise UsageError(f"lat_lon must be two columns, such as ('lat', 'lon'), not {lat_lon!r}")
    for key, kind in ((lat_lon[0], ColumnKind.latitude), (lat_lon[1], ColumnKind.longitude)):
        if key not in names and key not in range(width):
            raise DataError(f"lat_lon names {key!r}, but the columns are {', '.join(names)}")
        position = names.index(key) if isinstance(key, str) else key
        if columns[position].kind is not ColumnKind.number:
            raise DataError(f"lat_lon needs two columns of degrees, and {key!r} is not one")
        columns[position] = Column(names[position], kind, [])
    return Inputs(inputs.values, columns)
