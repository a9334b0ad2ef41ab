"""Numbers in any container, as the float64 arrays that the engine takes."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._warnings import warn
from .errors import DataError, UsageError

Array: TypeAlias = NDArray[np.float64]
BatchFunction: TypeAlias = Callable[[Array], ArrayLike]


def missing(cell: object) -> bool:
    """Whether a cell is None or pandas' NA, or differs from itself as NaN and NaT do."""
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def has_text(array: NDArray[Any]) -> bool:
    """Whether some cell is text or a time, or an object that only its text can stand for."""
    if array.dtype.kind != "O":
        return array.dtype.kind in "UST"
    return any(not _is_numeric(kind) for kind in set(map(type, array.flat)))


def _is_numeric(kind: type) -> bool:
    if issubclass(kind, str | bytes | np.datetime64):  # NumPy's have a __float__ too.
        return False
    return hasattr(kind, "__float__") or kind.__name__ in ("NoneType", "NAType")


def texts(array: NDArray[Any]) -> list[str | None]:
    """Each cell as a file would have it, or None where it is missing."""
    return [cell if type(cell) is str else _text(cell) for cell in array.ravel().tolist()]


def _text(cell: Any) -> str | None:
    if missing(cell):
        return None
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, np.datetime64):
        return str(cell.astype("datetime64[us]"))
    # A column of whole numbers turns into floats as soon as one cell is missing.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def numbers(values: Any, what: str) -> Array:
    """`values` in their own shape. Missing and masked cells become NaN."""
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values
    if hasattr(values, "toarray"):
        raise DataError(f"{what} is a sparse matrix; pass its .toarray()")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        if has_text(array):
            array = _read_numbers(array, what)
        elif array.dtype.kind == "O":
            cells = [np.nan if missing(cell) else float(cell) for cell in array.flat]
            array = np.reshape(cells, array.shape)
        array = array.astype(np.float64, copy=False)
    except DataError:
        raise
    except (TypeError, ValueError) as error:
        raise DataError(f"{what} must be real numbers: {error}") from None
    return np.where(values.mask, np.nan, array) if hasattr(values, "recordmask") else array


def _read_numbers(array: NDArray[Any], what: str) -> Array:
    column = _core.Column("", _core.ColumnKind.number, [])
    values, _, _, unit, notes = _core.read_text(
        texts(array), what, column, kind_is_known=True, optional=False
    )
    if unit:
        raise DataError(f"{what} has '{unit}' in its cells. Convert it to numbers")
    warn(notes)
    return np.reshape(values, array.shape)


def matrix(values: Any, what: str) -> Array:
    """One row a point: a vector is one column, and a single number is one point."""
    array = numbers(values, what)
    if array.ndim > 2:
        raise DataError(f"{what} must have one or two dimensions, but its shape is {array.shape}")
    return np.asfortranarray(array if array.ndim == 2 else array.reshape(-1, 1))


def vector(values: Any, what: str) -> Array:
    array = matrix(values, what)
    if array.shape[1] != 1:
        raise DataError(f"{what} must be one column, but its shape is {array.shape}")
    return array[:, 0]


def per_row(values: Any, rows: int, what: str) -> Array:
    """One number a row, from one a row or one for all; empty for None."""
    if values is None:
        return np.empty(0)
    array = numbers(values, what)
    column = np.full(rows, array) if array.ndim == 0 else vector(array, what)
    if len(column) != rows:
        raise DataError(f"{what} has {len(column)} values, but X has {rows} rows")
    return column


def batched(function: BatchFunction, what: str) -> Callable[[Array], Array]:
    """A user's function, made to return a matrix whatever array-like it gives."""
    if not callable(function):
        raise TypeError(f"{what} must be callable, not {type(function).__name__}")
    return lambda points: matrix(function(points), f"the result of {what}")


def checked_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise UsageError(f"seed must be a whole number from 0 to 2**64 - 1, not {seed}")
    return operator.index(seed)
