"""The groups of points that are averaged or added up."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import texts
from ._data import Table
from ._facts import look_up
from .errors import DataError

Groups: TypeAlias = ArrayLike | str | None
"""One label a point, or the name of a column of X."""


def read_groups(X: Table, by: Groups, rows: int) -> tuple[NDArray[Any] | None, list[int]]:
    """The distinct labels, sorted, and each point's position among them."""
    if by is None:
        return None, []
    labels = np.asarray(look_up(X, {"by": by}, {})["by"])
    if labels.shape != (rows,):
        raise DataError(
            f"by needs one label for each of {rows} points, and has shape {labels.shape}"
        )
    if labels.dtype == object:
        missing = np.array([text is None for text in texts(labels)])
    else:
        missing = labels != labels
    if missing.any():
        raise DataError(f"by has no label in row {missing.argmax()}")
    try:
        groups, codes = np.unique(labels, return_inverse=True)
    except TypeError:
        groups, codes = np.unique(labels.astype(str), return_inverse=True)
    return groups, codes.tolist()
