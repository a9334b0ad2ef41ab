"""The space of an experiment, between users' objects and the engine's factors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, texts
from .errors import UsageError


@dataclass(frozen=True)
class Log:
    """A range in which ratios matter, such as `Log(1e-5, 1)`; with `whole`, of whole numbers."""

    low: float
    high: float
    whole: bool = False


Space: TypeAlias = Sequence[Any] | Mapping[str, Any] | Array
"""A list of (low, high); or a dict of (low, high), `Log`, `range`, or lists of labels or values."""


class Axis:
    """One input: the engine's factor, and the user's objects for its values."""

    def __init__(self, name: str, given: Any, place: str) -> None:
        self.name = name
        self.choices: dict[float, Any] = {}
        self.labels: list[str] = []
        self.is_whole = isinstance(given, range) or (isinstance(given, Log) and given.whole)
        if isinstance(given, Log):
            low, high = _ends((given.low, given.high), place)
            low, high = (np.ceil(low), np.floor(high)) if given.whole else (low, high)
            self.factor = _core.Factor(name, low, high, log=True, step=float(given.whole))
        elif isinstance(given, str | bytes | Mapping) or not hasattr(given, "__len__"):
            raise UsageError(
                f"{place} must be (low, high), a kriga.Log, a range or a list, not {given!r}"
            )
        elif len(given) == 0:
            raise UsageError(f"{place} has an empty range or list, {given!r}")
        elif isinstance(given, range):
            low, high = sorted((given[0], given[-1]))
            self.factor = _core.Factor(name, low, high, step=abs(given.step))
        elif not name or (isinstance(given, tuple) and len(given) == 2 and _are_numbers(given)):
            self.factor = _core.Factor(name, *_ends(given, place))
        elif _are_numbers(given):
            self.choices = {float(value): value for value in given}
            self.factor = _core.Factor(name, values=list(self.choices))
        else:
            listed = sorted(given, key=str) if isinstance(given, set | frozenset) else given
            self.choices = dict(enumerate(listed))
            self.labels = label_texts(self.choices.values())
            self.factor = _core.Factor(name, labels=self.labels)

    def value(self, number: float) -> Any:
        """The user's object for the engine's number."""
        return self.choices[number] if self.choices else int(number) if self.is_whole else number

    def column(self, numbers: Array) -> NDArray[Any]:
        values = [self.value(number) for number in numbers.tolist()]
        return np.fromiter(values, object, len(values)) if self.labels else np.array(values)


def read_space(space: Space) -> list[Axis]:
    if isinstance(space, str) or not hasattr(space, "__len__") or len(space) == 0:
        raise UsageError(f"space must be a list of (low, high) or a dict of inputs, not {space!r}")
    if isinstance(space, Mapping):
        return [Axis(str(name), given, f"'{name}'") for name, given in space.items()]
    return [Axis("", given, f"entry {j} of the space") for j, given in enumerate(space)]


def label_texts(cells: Any) -> list[str]:
    """As a file would have them; None is a label like any other."""
    return [str(text) for text in texts(np.fromiter(cells, object))]


def _are_numbers(cells: Any) -> bool:
    return all(isinstance(cell, Real | Integral) and not isinstance(cell, bool) for cell in cells)


def _ends(given: Any, place: str) -> tuple[float, float]:
    if len(given) != 2 or not _are_numbers(given):
        raise UsageError(f"{place} must be two numbers, (low, high), not {given!r}")
    return float(given[0]), float(given[1])
