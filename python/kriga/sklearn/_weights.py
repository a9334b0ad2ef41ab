"""Scikit-learn's rule that a row of weight 2 gives the same fit as that row twice."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length

from .. import _core
from .._arrays import Array, numbers
from .._data import Table, as_inputs
from .._targets import read_targets
from .._warnings import held_back
from ..errors import DataError


def row_weights(
    X: Table, y: Table, sample_weight: ArrayLike | None, *, only_copies: bool
) -> Array | None:
    """The one form that both ways of saying it lead to: a row's copies give it their weight.

    With `only_copies`, equal rows stay apart where they may be measurements that agree by chance.
    """
    check_consistent_length(X, y)
    weights = _checked(sample_weight, len(y))
    rows = np.flatnonzero(weights)
    weights /= min(weights[rows].mean(), 1)  # Shares of a whole are not so few rows.
    with held_back():  # The fit reads them again.
        x = as_inputs(X).values[rows]
        observed = read_targets(y, _core.Purpose.fit)
    values = observed.targets.values[rows]
    limits = [flags[rows] for flags in (observed.at_most, observed.at_least) if flags.size]
    cells = np.nan_to_num(np.hstack([x, values, *limits]), nan=np.inf)
    _, first, group = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    if len(first) < len(rows) and (
        not only_copies or _core.has_copied_rows(cells[:, : x.shape[1]], cells[:, x.shape[1]])
    ):
        weights[rows] = np.bincount(first[group.ravel()], weights[rows], len(rows))
    return weights if (weights != 1).any() else None


def _checked(sample_weight: ArrayLike | None, rows: int) -> Array:
    weights = numbers(1.0 if sample_weight is None else sample_weight, "sample_weight")
    if weights.shape not in ((), (rows,)):
        raise DataError(f"sample_weight has shape {weights.shape}, and X has {rows} rows")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("sample_weight must be finite, and 0 or more, in every row")
    if not weights.any():
        raise DataError("sample_weight is zero in every row")
    return np.full(rows, weights)
