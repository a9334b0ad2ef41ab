from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, numbers, vector
from ._facts import read_facts
from ._targets import read_targets
from .errors import DataError, UsageError

_COLUMNS = ("mean", "median", "sd_f", "sd_y", "lower", "upper")
SCORED = ("sample_weight", "at_most", "at_least")
"""The facts that bear on a score and not on a prediction."""


def target_position(names: Sequence[str], target: int | str) -> int:
    if isinstance(target, str) and target in names:
        return names.index(target)
    if not isinstance(target, str) and -len(names) <= target < len(names):
        return target % len(names)
    raise UsageError(f"there is no target {target!r}; the targets are {', '.join(names)}")


def _by_target(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.column_stack(arrays)


class Prediction:
    """What a posterior says of m points, in the units of y.

    Each array is (m,) for one target and (m, targets) for several. With more than two classes y
    has no units: see `label` and `probability`, for the arrays of numbers are NaN.
    """

    __slots__ = ("_classes", "_facts", "_groups", "_lacking", "_names", "_parts")

    def __init__(
        self,
        parts: Sequence[_core.Prediction],
        names: Sequence[str],
        classes: Sequence[NDArray[Any]],
        facts: Mapping[str, Any],
        lacking: str = "",
        groups: NDArray[Any] | None = None,
    ) -> None:
        """`facts` are the points' own for `score`, and `lacking` is what keeps it from scoring."""
        self._parts = parts
        self._names = names
        self._classes = classes
        self._facts = facts
        self._lacking = lacking
        self._groups = groups

    def _stacked(self, field: str) -> NDArray[Any]:
        if field != "mean" and self._parts[0].is_mean_only():
            raise UsageError(f"{field} needs more than means: predict without mean_only")
        return _by_target([getattr(part, field) for part in self._parts])

    @property
    def groups(self) -> NDArray[Any] | None:
        """After `average` or `total` with `by`, each row's label."""
        return self._groups

    @property
    def mean(self) -> Array:
        """y's expected value; for two classes, the probability of the second."""
        return self._stacked("mean")

    @property
    def median(self) -> Array:
        """Equal to the mean for one member on the scale of y."""
        return self._stacked("median")

    @property
    def sd_f(self) -> Array:
        """The standard deviation of that expected value."""
        return self._stacked("sd_f")

    @property
    def sd_y(self) -> Array:
        """That of a new observation; for plain noise, sd_y² = sd_f² + noise² + y_error²."""
        return self._stacked("sd_y")

    @property
    def lower(self) -> Array:
        """The lower end of the central interval: unless otherwise asked, for a new observation."""
        return self._stacked("lower")

    @property
    def upper(self) -> Array:
        """The upper end of that interval."""
        return self._stacked("upper")

    @property
    def outside(self) -> NDArray[np.bool_]:
        """True where the data say little, as beyond their range or at an unseen label."""
        return self._stacked("outside").astype(bool)

    @property
    def location(self) -> Array:
        """On the modelled scale, the mean of a new observation, or of what lies behind a count."""
        return self._stacked("location")

    @property
    def scale(self) -> Array:
        """Its sd there."""
        return self._stacked("scale")

    @property
    def logarithmic(self) -> bool:
        """Whether the modelled scale is log y."""
        return self._only("logarithmic").logarithmic

    @property
    def probability(self) -> Array:
        """Of each class, (m, classes), in the order of `Posterior.classes`."""
        return self._of_classes("probability").probability

    @property
    def label(self) -> NDArray[Any]:
        """The likeliest class."""
        part = self._of_classes("label")
        position = {text: k for k, text in enumerate(part.response.classes)}
        return self._classes[0][[position[text] for text in part.label]]

    def above(self, value: float) -> Array:
        """The probability that a new observation exceeds `value`."""
        return _by_target([part.above(value) for part in self._parts])

    def quantile(self, q: ArrayLike) -> Array:
        """The value that a new observation stays at or below with probability `q`.

        Several probabilities add a first axis, as in NumPy.
        """
        levels = numbers(q, "q")
        if levels.ndim > 0:
            return np.array([self.quantile(level) for level in levels])
        return _by_target([part.quantile(float(levels)) for part in self._parts])

    def score(
        self,
        observed: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        at_most: ArrayLike | None = None,
        at_least: ArrayLike | None = None,
        real_values: Sequence[float] = (),
    ) -> _core.Scores:
        """RMSE, MAE, NLL, CRPS, coverage and accuracy against the (m,) values that were observed.

        Args:
            sample_weight, at_most, at_least: As in `GP.condition`. By default they are the points'
                own, where their frame had the columns that the fit was given by name.
            real_values: Values such as -999 that were measured, and are no codes for "missing".
        """
        part = self._only("score")
        if self._lacking:
            raise DataError(f"to score a prediction, {self._lacking}")
        read = read_targets(observed, _core.Purpose.score, self._names, [part.response])
        values = vector(read.targets.values, "observed")
        given = zip(SCORED, (sample_weight, at_most, at_least), strict=True)
        cells = {**self._facts, **{fact: value for fact, value in given if value is not None}}
        facts = read_facts(cells, len(self), read)
        if not part.response.classes and not part.is_mean_only():
            limits = [
                values[f.ravel() == 1]
                for f in (facts.at_most, facts.at_least)
                if f.size == len(values)
            ]
            real = np.unique(np.concatenate([real_values, *limits])).tolist()
            _core.refuse_missing_code("observed", values, self.median, real)
        return part.score(values, facts)

    def target(self, target: int | str) -> Prediction:
        """The prediction of one target, by name or position."""
        position = target_position(self._names, target)
        one = slice(position, position + 1)
        own = self._parts[one], self._names[one], self._classes[one]
        return Prediction(*own, self._facts, self._lacking, self._groups)

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """The columns of `kriga predict`, ready for `pandas.DataFrame` or `polars.DataFrame`.

        Several targets share one `outside`, which is true where any of theirs is.
        """
        columns: dict[str, NDArray[Any]] = {} if self._groups is None else {"group": self._groups}
        mean_only = self._parts[0].is_mean_only()
        numeric = ("mean",) if mean_only else _COLUMNS
        for position, (name, part) in enumerate(zip(self._names, self._parts, strict=True)):
            prefix, classes = f"{name}_" if len(self._parts) > 1 else "", part.response.classes
            if len(classes) <= 2:
                columns |= {prefix + column: getattr(part, column) for column in numeric}
            if classes:
                columns[prefix + "label"] = self.target(position).label
                columns |= {f"{prefix}p_{c}": part.probability[:, k] for k, c in enumerate(classes)}
        if mean_only:
            return columns
        return {**columns, "outside": np.any([part.outside for part in self._parts], axis=0)}

    def _only(self, operation: str) -> _core.Prediction:
        if len(self._parts) > 1:
            raise UsageError(f"{operation} is for one target: pick it with .target(name)")
        return self._parts[0]

    def _of_classes(self, operation: str) -> _core.Prediction:
        part = self._only(operation)
        if not part.response.classes:
            raise UsageError(f"{operation} is for classes, and '{self._names[0]}' is a number")
        return part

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
    observed: NDArray[Any]
    prediction: Prediction
    scores: _core.Scores
