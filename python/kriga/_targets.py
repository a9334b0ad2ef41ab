"""Observed values, as the engine's `Targets`: numbers, limits such as "<0.5", or classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, has_text, matrix, missing, texts, vector
from ._columns import is_categorical
from ._core import Purpose
from ._data import Table, named_columns, side_by_side
from ._warnings import warn
from .errors import DataError

_BOOLEANS = ["False", "True"]


class Observed(NamedTuple):
    targets: _core.Targets
    at_most: Array
    """(n, targets), with 1 where a cell states such a limit; or empty if none does."""
    at_least: Array
    text_classes: list[int]
    """The positions of the targets whose classes were given as text."""


class _Target(NamedTuple):
    values: Array
    classes: Sequence[str] = ()
    at_most: Array = np.empty(0)
    at_least: Array = np.empty(0)
    is_text: bool = False


def read_targets(
    y: Table,
    purpose: Purpose,
    names: Sequence[str] = (),
    responses: Sequence[_core.Response] = (),
    likelihood: str = "auto",
) -> Observed:
    """`names` and `responses` are a model's, and `likelihood` is what a fit's options imply.

    If `y` has all of the model's targets, its other columns are ignored.
    """
    kinds = [(response.likelihood, response.classes) for response in responses]
    columns = named_columns(y, names)
    if not columns:
        cells = _unnamed_columns(y, any(classes for _, classes in kinds))
        if cells is None:
            no_flags = np.empty((0, 0))
            return Observed(_core.Targets(matrix(y, "y"), [], []), no_flags, no_flags, [])
        given, places = [], ["y"] if len(cells) == 1 else [f"y{j}" for j in range(len(cells))]
    else:
        has_all = names and all(name in columns for name in names)
        given = list(names if has_all else columns)
        cells, places = [columns[name] for name in given], [f"target '{name}'" for name in given]

    # Names that are not all the model's, such as a series may have, count for nothing.
    order = [names.index(name) for name in given] if given and {*given} <= {*names} else None
    known = ([kinds[j] for j in order] if order else kinds) + [(likelihood, [])] * len(cells)
    read = [_read_target(one, places[j], purpose, *known[j]) for j, one in enumerate(cells)]
    values = side_by_side([target.values for target in read], given or places)
    return Observed(
        _core.Targets(values, given, [list(target.classes) for target in read]),
        _flag_matrix([target.at_most for target in read]),
        _flag_matrix([target.at_least for target in read]),
        [j for j, target in enumerate(read) if target.is_text],
    )


def class_values(classes: Sequence[str], is_text: bool) -> NDArray[Any]:
    """The engine's classes as booleans or numbers, if that is what they all spell."""
    if not is_text and {*classes} <= {*_BOOLEANS}:
        return np.array([text == "True" for text in classes])
    for kind in () if is_text else (int, float):
        try:
            values = [kind(text) for text in classes]
        except ValueError:
            continue
        if all(text in (repr(v), f"{v:.0f}") for text, v in zip(classes, values, strict=True)):
            return np.array(values)
    return np.array(classes, dtype=object)


def labelled(positions: Array, classes: NDArray[Any]) -> NDArray[Any]:
    """The classes at these positions; for a target that has none, the numbers themselves."""
    return classes[positions.astype(np.intp)] if len(classes) else positions


def _unnamed_columns(y: Table, has_classes: bool) -> list[Any] | None:
    """None for plain numbers, which need no reading."""
    if is_categorical(y):
        return [y]
    try:
        array = np.asanyarray(y)
    except ValueError:
        raise DataError("the rows of y differ in length") from None
    plain = array.dtype.kind not in "bOUST" and not has_classes
    if plain or array.ndim > 2 or array.size == 0 or hasattr(y, "toarray"):
        return None
    return list(array.T) if array.ndim == 2 else [array.reshape(-1)]


def _read_target(
    cells: Any, place: str, purpose: Purpose, likelihood: str, known: list[str]
) -> _Target:
    array, declared = np.asarray(cells), is_categorical(cells)
    if array.ndim > 1 and array.size != len(array):
        raise DataError(f"{place} must be one column, but its shape is {array.shape}")
    first = next((cell for cell in array.flat if not missing(cell)), None)
    if purpose is Purpose.fit and not declared and isinstance(first, bool | np.bool_):
        values = vector(cells, place)
        return _Target(values, _BOOLEANS if np.isin(values[values == values], (0, 1)).all() else ())
    if not (has_text(array) or declared or known):
        return _Target(vector(cells, place))
    if known in (["0", "1"], _BOOLEANS) and array.dtype.kind in "biuf":
        values = vector(cells, place)
        if np.isin(values, (0, 1)).all():  # Spares many rows their way through text.
            return _Target(values, known)
    if hasattr(cells, "recordmask"):
        array = np.where(cells.mask, np.array(None), array)
    values, classes, at_most, at_least, notes = _core.read_text_target(
        texts(array), place, purpose, likelihood, known, declared
    )
    warn(notes)
    return _Target(values, classes, at_most, at_least, bool(classes) and isinstance(first, str))


def _flag_matrix(columns: list[Array]) -> Array:
    rows = max(map(len, columns))
    if rows == 0:
        return np.empty((0, 0))
    return np.array([column if len(column) else np.zeros(rows) for column in columns]).T
