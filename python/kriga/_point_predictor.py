from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._data import Table, has_labels
from ._facts import point_facts
from ._posterior import Posterior


class PointPredictor:
    """Predicts one point at a time with the least delay, as a control loop needs.

    A point is one row of what `Posterior.predict` takes: a sequence, a dict, a named tuple, a
    frame's row or a frame of one row. Plain numbers are the quickest, and a point with an error
    bar, trials or an exposure the slowest.

    It averages the members, but from many rows its sds leave out most of the small doubt about the
    hyperparameters. Making one, or unpickling one, factorises each member's covariance, in O(n³).
    """

    def __init__(self, posterior: Posterior) -> None:
        self._posterior = posterior
        self._native = _core.PointPredictor(posterior._native)
        self._has_labels = has_labels([*posterior.columns, *posterior.optional_columns])

    def mean(self, x: Table) -> float:
        """O(n), or under a log transform O(n²)."""
        numbers = self._numbers(x)
        return self.predict(x).mean if numbers is None else self._native.mean(numbers)

    def predict(self, x: Table) -> _core.PointPrediction:
        """`mean`, `sd_f` and `sd_y`, in O(n²)."""
        if (numbers := self._numbers(x)) is not None:
            return self._native.predict(numbers)
        row, posterior = _as_table(x), self._posterior
        point = posterior._inputs(row)
        if point.rows != 1 or not point_facts(row, posterior._fact_columns):
            return self._native.predict_row(point)
        p = posterior.predict(row)
        return _core.PointPrediction(p.mean.item(), p.sd_f.item(), p.sd_y.item())

    def _numbers(self, x: Table) -> list[float] | None:
        """None for a point whose cells must be matched by name, or read."""
        if self._has_labels or hasattr(x, "keys") or hasattr(x, "columns") or hasattr(x, "_fields"):
            return None
        array = np.asarray(x)
        is_plain = array.dtype.kind in "fiub" and not hasattr(x, "recordmask")
        return array.ravel().tolist() if is_plain else None

    def __reduce__(self) -> tuple[type[PointPredictor], tuple[Posterior]]:
        return type(self), (self._posterior,)


def _as_table(x: Table) -> Any:
    if hasattr(x, "columns"):
        return x
    if hasattr(x, "_asdict"):
        x = x._asdict()
    if isinstance(x, Mapping) or hasattr(x, "keys"):
        return {name: cell if np.ndim(cell) else [cell] for name, cell in x.items()}
    if isinstance(x, np.ndarray) and x.dtype.names is None:
        return x.reshape(1, -1)
    return x if np.ndim(x) == 2 or hasattr(x, "dtype") else [x]
