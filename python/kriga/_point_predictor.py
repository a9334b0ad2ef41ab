from __future__ import annotations

from numpy.typing import ArrayLike

from . import _core
from ._arrays import numbers
from ._posterior import Posterior


class PointPredictor:
    """Predicts one point at a time with the least delay, as a control loop needs.

    A point is (d,): one number for each of `posterior.columns`. It averages the members, but
    from many rows its sds leave out most of the small doubt about the hyperparameters. Making one
    factorises each member's covariance, in O(n³).
    """

    def __init__(self, posterior: Posterior) -> None:
        self._native = _core.PointPredictor(posterior._native)

    def mean(self, x: ArrayLike) -> float:
        """O(n), or under a log transform O(n²)."""
        return self._native.mean(numbers(x, "the point").ravel().tolist())

    def predict(self, x: ArrayLike) -> _core.PointPrediction:
        """`mean`, `sd_f` and `sd_y`, in O(n²)."""
        return self._native.predict(numbers(x, "the point").ravel().tolist())
