"""One column of a frame, as numbers and a kind: number, time or label."""

from __future__ import annotations

import datetime
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, missing, numbers
from ._core import Column, ColumnKind
from .errors import DataError

_DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64("1970-01-01")
_ISO_DATE = r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?)?"


def read_column(name: str, cells: Any, kind: ColumnKind | None = None) -> tuple[Array, Column]:
    """The column as the `kind` that it had in training, or else as what its type says."""
    dtype = str(getattr(cells, "dtype", "")).lower()
    array = _cells(name, cells, dtype)
    if kind is None:
        declared = dtype.startswith(("categor", "enum", "dictionary"))
        kind = ColumnKind.label if declared else _kind_of(name, array)
    if kind is ColumnKind.label:
        codes, labels = label_codes(array)
        return codes, Column(name, kind, labels)
    if kind is ColumnKind.time:
        values = _days(name, array)
    elif array.dtype.kind == "m":
        values = array / _DAY
    else:
        values = numbers(array, f"column '{name}'")
    if hasattr(cells, "recordmask"):
        values = np.where(cells.mask, np.nan, values)
    return values, Column(name, kind, [])


def label_codes(cells: NDArray[Any]) -> tuple[Array, list[str]]:
    """Each cell's position among the sorted labels, NaN where it is missing, and those labels."""
    texts = [None if missing(cell) else _label_text(cell) for cell in cells.tolist()]
    labels = sorted({text for text in texts if text is not None})
    position: dict[str | None, float] = {label: code for code, label in enumerate(labels)}
    return np.array([position.get(text, np.nan) for text in texts], dtype=np.float64), labels


def _label_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode()
    # A column of whole numbers turns into floats as soon as one cell is missing.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _cells(name: str, cells: Any, dtype: str) -> NDArray[Any]:
    if dtype.startswith("period"):
        cells = cells.array.to_timestamp()
    elif dtype.startswith("datetime64") and getattr(cells.dtype, "tz", None):
        cells = cells.array.tz_convert(None)
    array = np.asarray(cells, dtype=None if dtype else object)
    if array.ndim > 1:
        raise DataError(f"column '{name}' must hold one value a row, not shape {array.shape}")
    if array.size > 0 and isinstance(array.flat[0], datetime.timedelta):
        array = array.astype("timedelta64[us]")
    return array.reshape(-1)


def _kind_of(name: str, array: NDArray[Any]) -> ColumnKind:
    if array.dtype.kind not in "OUST":
        return ColumnKind.time if array.dtype.kind == "M" else ColumnKind.number
    present = [cell for cell in array.tolist() if not missing(cell)]
    for kind, noun, fits in (
        (ColumnKind.number, "numbers", _is_number),
        (ColumnKind.time, "dates", _is_date),
    ):
        strays = [cell for cell in present if not fits(cell)]
        if not strays:
            return kind
        # One stray word must not silently turn a measurement into hundreds of categories.
        if 2 * len(strays) < len(present):
            raise DataError(
                f"column '{name}' holds {noun} and also {strays[0]!r}; mend that cell, "
                "or give the column a categorical type if these are labels"
            )
    if present and re.match(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}\b", str(present[0])):
        raise DataError(
            f"column '{name}' holds text that looks like dates, such as {present[0]!r}; "
            "convert it to a date type, or to a categorical type if these are labels"
        )
    return ColumnKind.label


def _is_number(cell: Any) -> bool:
    if isinstance(cell, np.datetime64):
        return False
    try:
        float(cell)
    except (TypeError, ValueError):
        return False
    return True


def _is_date(cell: object) -> bool:
    if isinstance(cell, str):
        return re.fullmatch(_ISO_DATE, cell) is not None
    return isinstance(cell, datetime.date | np.datetime64)


def _days(name: str, array: NDArray[Any]) -> Array:
    """Days since 1970 in UTC, which is also the zone of a time that names none."""
    if array.dtype.kind in "OUST" and any(map(_is_date, array.tolist())):
        try:
            array = np.array([_instant(cell) for cell in array.tolist()], dtype="datetime64[us]")
        except ValueError as error:
            raise DataError(f"column '{name}' must hold dates: {error}") from None
    if array.dtype.kind != "M":
        return numbers(array, f"column '{name}', if it is not dates,")
    days: Array = (array - _EPOCH) / _DAY
    return days


def _instant(cell: Any) -> Any:
    if missing(cell):
        return None
    if not _is_date(cell):
        raise ValueError(f"{cell!r} is none")
    if isinstance(cell, str) and re.search(r":\d\d.*[Z+-]", cell):
        cell = datetime.datetime.fromisoformat(cell.replace("Z", "+00:00"))
    if getattr(cell, "tzinfo", None):
        return cell.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    return cell
