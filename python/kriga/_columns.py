"""One column of a frame, as numbers and a kind: number, time or label.

A column's type is taken at its word. What text is, the engine decides, as it does for a file.
"""

from __future__ import annotations

import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, has_text, numbers, texts
from ._core import Column, ColumnKind, TimeSpelling
from ._warnings import warn
from .errors import DataError

_DAY = np.timedelta64(1, "D")
_DURATIONS = (datetime.timedelta, np.timedelta64)
_EPOCH = np.datetime64("1970-01-01")


class Read(NamedTuple):
    values: Array
    column: Column
    spelling: TimeSpelling | None = None
    """Of times, where they were given as such."""
    unit: str = ""
    """That its cells carry, as 10% does."""


def read_column(name: str, cells: Any, like: Column | None = None, optional: bool = False) -> Read:
    """The column as the kind of the model's column `like`, or else as what it holds.

    Where it is `optional`, text of another kind is infinite.
    """
    array = _cells(name, cells)
    if like is None and is_categorical(cells):
        # Among declared labels even NA is one, and only None and NaN are missing.
        own = {text for text in texts(array) if text is not None and _core.is_missing(text)}
        like = Column(name, ColumnKind.label, sorted(own))
    if has_text(array) or (like and like.kind is ColumnKind.label):
        read = _read_text(name, array, like, optional)
    elif array.dtype.kind == "M":
        if like and like.kind is not ColumnKind.time:
            raise DataError(f"column '{name}' holds dates, and the model was fitted on numbers")
        read = Read((array - _EPOCH) / _DAY, Column(name, ColumnKind.time, []), _spelling(cells))
    else:
        values = array / _DAY if array.dtype.kind == "m" else numbers(array, f"column '{name}'")
        read = Read(values, like or Column(name, ColumnKind.number, []))
    if hasattr(cells, "recordmask"):
        return read._replace(values=np.where(cells.mask, np.nan, read.values))
    return read


def column_cells(values: Array, column: Column, spelling: TimeSpelling | None) -> NDArray[Any]:
    """Cells that `read_column` takes back to these values."""
    if column.kind is ColumnKind.label:
        return np.array(column.labels)[values.astype(np.intp)]
    if column.kind is not ColumnKind.time:
        return np.array(values)
    days = np.floor(values)
    # Far from 1970 a double no longer resolves a microsecond.
    tick = 1 if np.abs(days).max() < 32768 else 1000
    clock = np.rint((values - days) * (86400e6 / tick)).astype(np.int64) * tick
    times: NDArray[Any] = _EPOCH + days.astype(np.int64) * _DAY + clock.astype("timedelta64[us]")
    if spelling is TimeSpelling.clock:
        return np.array([time.time() for time in times.tolist()])
    if spelling in (TimeSpelling.utc, TimeSpelling.offset):
        return np.array([time.replace(tzinfo=datetime.timezone.utc) for time in times.tolist()])
    return times if clock.any() else times.astype("datetime64[D]")


def is_categorical(cells: Any) -> bool:
    return str(_type_of(cells)).lower().startswith(("categor", "enum", "dictionary"))


def label_codes(cells: NDArray[Any]) -> Array:
    """Each cell's position among the sorted labels, and NaN where it is missing."""
    labels = texts(cells)
    distinct = sorted({label for label in labels if label is not None})
    position: dict[str | None, float] = {label: code for code, label in enumerate(distinct)}
    return np.array([position.get(label, np.nan) for label in labels], dtype=np.float64)


def _type_of(cells: Any) -> Any:
    """Arrow's arrays call it `type`, and a list has none."""
    return getattr(cells, "dtype", getattr(cells, "type", None))


def _zone(cells: Any) -> Any:
    kind = _type_of(cells)
    kind = getattr(kind, "pyarrow_dtype", kind)
    return getattr(kind, "tz", None) or getattr(kind, "time_zone", None)


def _spelling(cells: Any) -> TimeSpelling:
    if (zone := _zone(cells)) is None:
        return TimeSpelling.plain
    is_utc = str(zone).removeprefix("Etc/") in ("UTC", "GMT", "Z", "+00:00", "tzutc()")
    return TimeSpelling.utc if is_utc else TimeSpelling.offset


def _cells(name: str, cells: Any) -> NDArray[Any]:
    kind = _type_of(cells)
    if str(kind).startswith("period"):
        cells = cells.array.to_timestamp()
    if _zone(cells) and hasattr(cells, "array"):  # pandas would give an object a cell.
        array: NDArray[Any] = cells.array.to_numpy(f"datetime64[{getattr(kind, 'unit', 'us')}]")
    else:
        array = np.asarray(cells, dtype=object if kind is None else None)
    if array.ndim > 1:
        raise DataError(f"column '{name}' must hold one value a row, not shape {array.shape}")
    if array.dtype == object and array.size > 0 and isinstance(array.flat[0], _DURATIONS):
        array = array.astype("timedelta64[us]")
    return array.reshape(-1)


def _read_text(name: str, array: NDArray[Any], like: Column | None, optional: bool) -> Read:
    values, column, spelling, unit, notes = _core.read_text(
        texts(array),
        f"column '{name}'",
        like or Column(name, ColumnKind.number, []),
        kind_is_known=like is not None,
        optional=optional,
    )
    warn(notes)
    return Read(values, column, spelling if column.kind is ColumnKind.time else None, unit)
