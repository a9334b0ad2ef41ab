"""Notices any change to what scikit-learn predicts from, in much less time than a prediction."""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import numpy as np
from sklearn.gaussian_process.kernels import Kernel

_fitted_attributes = attrgetter("kernel_", "X_train_", "alpha_", "_y_train_mean", "_y_train_std")


def _parts(whole: Any) -> Iterator[Any]:
    """Each dict, list and array through which `whole` could be changed in place."""
    if isinstance(whole, Kernel):
        whole = vars(whole)
    if isinstance(whole, dict | list) or (isinstance(whole, np.ndarray) and whole.flags.writeable):
        yield whole
    if isinstance(whole, dict | list | tuple):
        for part in whole.values() if isinstance(whole, dict) else whole:
            yield from _parts(part)


class Snapshot:
    """Holds containers beside shallow copies, since `==` passes at once over identical items, and
    arrays, which must be contiguous, beside their bytes."""

    def __init__(self, regressor: Any) -> None:
        self._attributes = _fitted_attributes(regressor)
        parts = list(_parts(self._attributes))
        self._containers = [part for part in parts if not isinstance(part, np.ndarray)]
        self._copies = [container.copy() for container in self._containers]
        self._memory = [part.ravel("K").data for part in parts if isinstance(part, np.ndarray)]
        self._contents = [bytes(memory) for memory in self._memory]

    def matches(self, regressor: Any) -> bool:
        # `==` would compare a memoryview's numbers one by one, and this compares its bytes.
        if not all(map(bytes.startswith, self._contents, self._memory)):
            return False
        try:
            same_attributes: bool = _fitted_attributes(regressor) == self._attributes
            return same_attributes and self._containers == self._copies
        except ValueError:  # An array was replaced, and compared with its successor.
            return False
