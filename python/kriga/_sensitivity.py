"""Sobol's indices."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array
from ._data import read_like
from ._space import Axis, Log, Space
from .errors import UsageError


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """The shares of the function's variance that are owed to each of d inputs, each array (d,).

    An index is that of the predicted mean. Its interval, from `_lower` to `_upper`, is of the
    functions that the data allow, with the error of the integrals.

    Attributes:
        inputs: Their names. A place counts as one.
        first: Var E[f | xᵢ] / Var f, the input's effect by itself.
        total: E Var[f | all but xᵢ] / Var f, the same with all its interactions.
        noise: The share of an observation's variance that is no part of f.
    """

    inputs: list[str]
    first: Array
    first_lower: Array
    first_upper: Array
    total: Array
    total_lower: Array
    total_upper: Array
    noise: float

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """The columns of `kriga sobol`, ready for `pandas.DataFrame` or `polars.DataFrame`."""
        return {"input": np.array(self.inputs)} | {name: getattr(self, name) for name in _INDICES}

    def __str__(self) -> str:
        width = max(len(name) for name in ["input", *self.inputs])
        lines = [f"{'input':{width}}  {'first':22}  total"]
        for name, *row in zip(*self.to_dict().values(), strict=True):
            cells = ["{:.3f} ({:.3f} to {:.3f})".format(*part) for part in (row[:3], row[3:])]
            lines.append("  ".join([f"{name:{width}}", *cells]))
        if self.noise >= 0.01:
            lines.append(f"These leave out the noise, which is {self.noise:.0%} of the variance.")
        return "\n".join(lines)


_INDICES = [field.name for field in fields(Sensitivity)[1:-1]]


def read_sensitivity(native: _core.Sensitivity) -> Sensitivity:
    indices = {name: np.array(getattr(native, name)) for name in _INDICES}
    return Sensitivity(native.inputs, noise=native.noise, **indices)


def read_bounds(bounds: Space | None, model: _core.Posterior) -> list[_core.Factor]:
    if bounds is None:
        return []
    columns = {column.name: column for column in model.columns()}
    if not isinstance(bounds, Mapping):
        names = _core.names_as_given(model)
        if not isinstance(bounds, Collection) or len(bounds) not in (len(columns), len(names)):
            raise UsageError(
                f"bounds must be a dict, or have an entry for each of {', '.join(columns)}"
            )
        pairs = zip(names if len(bounds) == len(names) else columns, bounds, strict=True)
        ranges = (list, np.ndarray)
        bounds = {n: tuple(b) if isinstance(b, ranges) else b for n, b in pairs if n}
    factors = []
    for name, given in bounds.items():
        is_one = isinstance(given, str) or not isinstance(given, Log | Collection)
        cells: Any = [given] if is_one else given
        if name in columns and columns[name].kind is _core.ColumnKind.time:
            days = read_like(columns[name], {name: list(cells)}, model.provenance()).values.tolist()
            cells = tuple(days) if isinstance(cells, tuple) else days
        factors.append(Axis(str(name), cells, f"the bounds of '{name}'").factor)
    return factors
