"""Arrays, lists and frames, as the engine's `Inputs`.

Frames are told by what they offer, so that neither pandas nor Polars is ever imported.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, matrix
from ._columns import Read, is_categorical, read_column
from ._core import (
    Column,
    ColumnKind,
    Coordinate,
    Inputs,
    Provenance,
    TimeSpelling,
    check_same_unit,
    inputs_from_rows,
    unguarded,
    unreadable,
)
from ._warnings import warn
from .errors import DataError, UsageError

Table: TypeAlias = Any
"""A list, an array, a pandas or Polars frame or series, or a dict of columns."""

LatLon: TypeAlias = tuple[str, str] | tuple[int, int]
Coords: TypeAlias = Sequence[str] | Sequence[int]


def as_inputs(
    x: Table,
    like: Sequence[Column] = (),
    optional: Sequence[Column] = (),
    known: Provenance | None = None,
) -> Inputs:
    """The points of `x`. The other arguments are a model's, where there is one."""
    read = _read(x, like, optional, known)
    return read if isinstance(read, Inputs) else _stack(read)


def as_training_inputs(
    x: Table, lat_lon: LatLon | None, coords: Coords | None = None
) -> tuple[Inputs, Provenance]:
    """The points of `x`, and what a model must remember of their times and units."""
    read, provenance = _read(x, (), (), None), Provenance()
    if not isinstance(read, Inputs):
        times = [(values, column.name, how) for values, column, how, _ in read if how is not None]
        provenance.units = {one.column.name: one.unit for one in read if one.unit}
        provenance.times = {name: how for _, name, how in times}
        # The command must not add a column of times of day to dates that had none added.
        provenance.clocks = {name: "" for values, name, _ in times if _are_whole(values)}
        read = _stack(read)
    if lat_lon is not None:
        if isinstance(lat_lon, str) or len(lat_lon) != 2:
            raise UsageError(
                f"lat_lon must be two columns, such as ('lat', 'lon'), not {lat_lon!r}"
            )
        kinds = (ColumnKind.latitude, ColumnKind.longitude)
        read = _with_place(read, "lat_lon", lat_lon, [(kind, Coordinate.none) for kind in kinds])
    if coords is not None:
        if isinstance(coords, str) or len(coords) not in (2, 3):
            raise UsageError(
                f"coords must be east, north and perhaps depth, such as ('x', 'y'), not {coords!r}"
            )
        marks = (Coordinate.east, Coordinate.north, Coordinate.depth)
        read = _with_place(read, "coords", coords, [(ColumnKind.number, mark) for mark in marks])
    return read, provenance


def series_name(values: object) -> str:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else ""


def has_labels(columns: Sequence[Column]) -> bool:
    return any(column.kind is ColumnKind.label for column in columns)


def named_columns(table: Table, exact: Sequence[str] = ()) -> dict[str, Any] | None:
    """The columns of a frame, a dict or a named series; None where they have no names."""
    if isinstance(table, Mapping):
        keys = list(table)
    elif isinstance(table, np.ndarray):
        if table.dtype.names is None:
            return None
        keys = list(table.dtype.names)
    elif hasattr(table, "dtype"):
        return {name: table} if (name := series_name(table)) else None
    elif hasattr(table, "columns") and not isinstance(table, Inputs):
        keys = list(getattr(table, "column_names", table.columns))
    else:
        return None
    names = [name if name in exact else unguarded(name) for name in map(str, keys)]
    if len(set(names)) < len(names):
        raise DataError(f"two columns are named '{max(names, key=names.count)}'")
    return {name: table[key] for name, key in zip(names, keys, strict=True)}


def _read(
    x: Table, like: Sequence[Column], optional: Sequence[Column], known: Provenance | None
) -> Inputs | list[Read]:
    """Plain numbers as they are, and anything else by columns."""
    rows = type(x) is np.ndarray and x.dtype == np.float64 and x.ndim == 2 and x.flags.c_contiguous
    if rows and not has_labels(like) and not has_labels(optional):
        return inputs_from_rows(x)
    if isinstance(x, Inputs):
        return x
    if (columns := named_columns(x, [column.name for column in like])) is None:
        return _by_position(x, like, optional, known)
    lacking = [column.name for column in like if column.name not in columns]
    if lacking and not all(re.fullmatch(r"x\d+", column.name) for column in like):
        raise DataError(f"the model needs a column '{lacking[0]}', and X has {list(columns)}")
    if lacking or not like:  # A model of unnamed columns takes a frame's by position.
        return _in_order(columns, optional if len(columns) > len(like) else ())
    read = [read_like(column, columns, known, in_frame=True) for column in like]
    return read + [_read_optional(c, columns, known) for c in optional if c.name in columns]


def read_like(
    like: Column,
    columns: Mapping[str, Any],
    known: Provenance | None,
    *,
    in_frame: bool = False,
    optional: bool = False,
) -> Read:
    """An array may give dates as days since 1970, but in a frame a number is more likely a year."""
    name = like.name
    read = read_column(name, columns[name], like, optional)
    if known and (in_frame or read.unit):
        warn(check_same_unit(f"column '{name}'", read.unit, known.units.get(name, "")))
    if like.kind is not ColumnKind.time or np.isnan(read.values).all():
        return read
    if read.spelling is None:
        if in_frame:
            raise DataError(f"column '{name}' must hold dates, as it did in training")
        return read
    if known and (conflict := known.spelling_conflict(name, read.spelling)):
        raise DataError(f"column '{name}': {conflict}")
    clock = known.clocks.get(name) if known else None
    if clock and clock in columns and _are_whole(read.values):
        hours = read_column(clock, columns[clock])
        if hours.spelling is not TimeSpelling.clock:
            raise DataError(f"column '{clock}' must hold times of day, to be added to '{name}'")
        return read._replace(values=read.values + hours.values)
    return read


def _read_optional(like: Column, columns: Mapping[str, Any], known: Provenance | None) -> Read:
    """What is there but cannot be read as the column's kind is infinite."""
    try:
        return read_like(like, columns, known, in_frame=True, optional=True)
    except DataError as error:
        warn([f"{error}. Until then it counts as changed"])
    name = like.name
    codes, column, *_ = read_column(name, columns[name], Column(name, ColumnKind.label, []))
    labels = column.labels
    return Read(np.array([k if np.isnan(k) else unreadable(labels[int(k)]) for k in codes]), like)


def _in_order(columns: Mapping[str, Any], watched: Sequence[Column]) -> list[Read]:
    """Each column as what it holds, but for the numbers that a model watches by their position."""
    places = {column.name for column in watched if column.kind is ColumnKind.number}
    return [
        _read_optional(Column(name, ColumnKind.number, []), columns, None)
        if f"x{j}" in places
        else read_column(name, cells)
        for j, (name, cells) in enumerate(columns.items())
    ]


def _are_whole(days: Array) -> bool:
    return not np.any(days > np.floor(days))


def _by_position(
    x: Table, like: Sequence[Column], optional: Sequence[Column], known: Provenance | None
) -> Inputs | list[Read]:
    """Points with no column names. Dates and labels still need a `Column` to say what they are."""
    try:
        array = np.asanyarray(x)
    except ValueError:
        raise DataError("the rows of X differ in length") from None
    labelled = has_labels([*like, *optional])
    plain = array.dtype.kind in "biufc" and not labelled and not is_categorical(x)
    if plain or array.ndim > 2 or hasattr(x, "toarray"):
        return Inputs(matrix(x, "X"), [])
    if not hasattr(x, "dtype"):
        array = np.array(x, dtype=object)  # NumPy would make text of the numbers beside a label.
    cells = list(array.T) if array.ndim == 2 else [x]
    names = [column.name for column in like]
    if len(cells) == len(like):
        return [read_like(c, dict(zip(names, cells, strict=True)), known) for c in like]
    numbered = {f"x{j}": values for j, values in enumerate(cells)}
    dated = any(column.kind is ColumnKind.time for column in [*like, *optional])
    if (labelled or dated) and numbered.keys() >= set(names):
        read = [read_like(column, numbered, known) for column in like]
        return read + [_read_optional(c, numbered, known) for c in optional if c.name in numbered]
    if has_labels(like):
        raise DataError(
            f"the model takes {', '.join(names)}: give a frame with those columns, or just them in "
            f"that order, not {len(cells)} unnamed ones"
        )
    read = _in_order(numbered, optional)
    kinds = {one.column.kind for one in read}
    if ColumnKind.label in kinds or (
        not like and (ColumnKind.time in kinds or any(one.unit for one in read))
    ):
        return read
    return Inputs(_stack(read).values, [])


def _stack(read: list[Read]) -> Inputs:
    if not read:
        raise DataError("X has no columns")
    columns = [one.column for one in read]
    return Inputs(side_by_side([one.values for one in read], [c.name for c in columns]), columns)


def side_by_side(values: list[Array], names: list[str]) -> Array:
    for column, name in zip(values, names, strict=True):
        if len(column) != len(values[0]):
            raise DataError(
                f"column '{name}' has {len(column)} rows, but '{names[0]}' has {len(values[0])}"
            )
    return np.array(values).T


def _with_place(
    inputs: Inputs,
    option: str,
    keys: Sequence[str | int],
    roles: Sequence[tuple[ColumnKind, Coordinate]],
) -> Inputs:
    width = inputs.values.shape[1]
    columns = inputs.columns or [Column(f"x{j}", ColumnKind.number, []) for j in range(width)]
    names = [column.name for column in columns]
    for key, (kind, coordinate) in zip(keys, roles, strict=False):
        if key not in names and key not in range(width):
            raise DataError(f"{option} names {key!r}, but the columns are {', '.join(names)}")
        position = names.index(key) if isinstance(key, str) else key
        column = columns[position]
        if (column.kind, column.coordinate) != (ColumnKind.number, Coordinate.none):
            wanted = (
                "two columns of degrees" if option == "lat_lon" else "its own columns of numbers"
            )
            raise DataError(f"{option} needs {wanted}, and {key!r} is not one")
        columns[position] = Column(names[position], kind, [], coordinate)
    return Inputs(inputs.values, columns)
