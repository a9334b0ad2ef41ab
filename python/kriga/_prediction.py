from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, vector
from .errors import UsageError

_COLUMNS = ("mean", "median", "sd_f", "sd_y", "lower", "upper")


def target_position(names: Sequence[str], target: int | str) -> int:
    if isinstance(target, str) and target in names:
        return names.index(target)
    if not isinstance(target, str) and -len(names) <= target < len(names):
        return target % len(names)
    raise UsageError(f"there is no target {target!r}; the targets are {', '.join(names)}")


class Prediction:
    """What a posterior says of m points, in the units of y.

    Each array is (m,) for one target and (m, targets) for several.
    """

    __slots__ = ("_names", "_parts")

    def __init__(self, parts: Sequence[_core.Prediction], names: Sequence[str]) -> None:
        self._parts = parts
        self._names = names

    def _stacked(self, field: str) -> NDArray[Any]:
        arrays: list[NDArray[Any]] = [getattr(part, field) for part in self._parts]
        return arrays[0] if len(arrays) == 1 else np.column_stack(arrays)

    @property
    def mean(self) -> Array:
        """m(x) + k*ᵀα; under a log transform, the mean of the log-normal."""
        return self._stacked("mean")

    @property
    def median(self) -> Array:
        """Equal to the mean for one member on the scale of y."""
        return self._stacked("median")

    @property
    def sd_f(self) -> Array:
        """The standard deviation of the function."""
        return self._stacked("sd_f")

    @property
    def sd_y(self) -> Array:
        """That of a new observation: sd_y² = sd_f² + noise² + white terms + y_error²."""
        return self._stacked("sd_y")

    @property
    def lower(self) -> Array:
        """The lower end of the central interval for a new observation."""
        return self._stacked("lower")

    @property
    def upper(self) -> Array:
        """The upper end of the central interval for a new observation."""
        return self._stacked("upper")

    @property
    def outside(self) -> NDArray[np.bool_]:
        """True where the data say little, as beyond their range or at an unseen label."""
        return self._stacked("outside").astype(bool)

    @property
    def location(self) -> Array:
        """The mean of a new observation on the modelled scale."""
        return self._stacked("location")

    @property
    def scale(self) -> Array:
        """Its sd there. For a posterior of one member it is normal."""
        return self._stacked("scale")

    @property
    def logarithmic(self) -> bool:
        """Whether the modelled scale is log y."""
        return self._only("logarithmic").logarithmic

    def above(self, value: float) -> Array:
        """The probability that a new observation exceeds `value`."""
        arrays = [part.above(value) for part in self._parts]
        return arrays[0] if len(arrays) == 1 else np.column_stack(arrays)

    def score(self, observed: ArrayLike, *, real_values: Sequence[float] = ()) -> _core.Scores:
        """RMSE, MAE, NLL, CRPS and coverage against the (m,) values that were observed.

        Args:
            real_values: Values such as -999 that were measured, and are no codes for "missing".
        """
        part, values = self._only("score"), vector(observed, "observed")
        _core.refuse_missing_code("observed", values, part.median, real_values)
        return part.score(values)

    def target(self, target: int | str) -> Prediction:
        """The prediction of one target, by name or position."""
        position = target_position(self._names, target)
        return Prediction([self._parts[position]], [self._names[position]])

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """The columns of `kriga predict`, ready for `pandas.DataFrame` or `polars.DataFrame`.

        Several targets share one `outside`, which is true where any of theirs is.
        """
        prefixes = [f"{name}_" for name in self._names] if len(self._parts) > 1 else [""]
        columns = {
            prefix + column: getattr(part, column)
            for prefix, part in zip(prefixes, self._parts, strict=True)
            for column in _COLUMNS
        }
        return {**columns, "outside": np.any([part.outside for part in self._parts], axis=0)}

    def _only(self, operation: str) -> _core.Prediction:
        if len(self._parts) > 1:
            raise UsageError(f"{operation} is for one target: pick it with .target(name)")
        return self._parts[0]

    def __len__(self) -> int:
        return len(self._parts[0].mean)

    def __repr__(self) -> str:
        with np.printoptions(precision=4, threshold=6, edgeitems=3):
            lines = [f"  {name}={values}," for name, values in self.to_dict().items()]
        return "\n".join(["Prediction(", *lines, ")"])


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Training rows, each predicted with its fold held out.

    Attributes:
        rows: The rows that were predicted, ascending.
        fold: The fold of each.
        observed: Their y.
    """

    rows: NDArray[np.intp]
    fold: NDArray[np.intp]
    observed: Array
    prediction: Prediction
    scores: _core.Scores
