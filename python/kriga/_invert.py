"""From observed values back to the inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, per_row, vector
from ._data import Table, as_inputs, read_like
from .errors import UsageError

Range: TypeAlias = Mapping[str, tuple[Any, Any]] | tuple[Any, Any]


@dataclass(frozen=True, eq=False)
class Inversion:
    """Where each of m observations was made, in d inputs. A row with nothing observed is NaN.

    Attributes:
        inputs: The names of the inputs. Dates are in days since 1970.
        mean, median, mode, sd: (m, d); the median is of each input by itself.
        size: The length, area or volume of the highest-density region, or its candidates' count.
        intervals: For one input, the parts of each row's region, ascending.
        misfit: True where the observation is implausible everywhere.
        edge: True where the range's edge has over half the mode's density.
        errors: What was learned from held-out blocks of the training rows.
        threshold: The region is where the density is at least this.
        points: (p, d): the candidates, or the centres of the grid's cells.
        shape: The grid's cells along each input; `density[i].reshape(shape, order="F")` is a map.
        density: (m, p) if it was asked for: per unit of size, or for candidates a probability.
    """

    inputs: list[str]
    mean: Array
    median: Array
    mode: Array
    sd: Array
    size: Array
    intervals: list[list[_core.Interval]] = field(repr=False)
    misfit: NDArray[np.bool_]
    edge: NDArray[np.bool_]
    errors: _core.ErrorModel
    threshold: Array = field(repr=False)
    points: Array = field(repr=False)
    shape: tuple[int, ...] = field(repr=False)
    density: Array = field(repr=False)

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """The numbers of `kriga invert`, ready for `pandas.DataFrame` or `polars.DataFrame`."""
        columns = {
            f"{name}_{summary}": getattr(self, summary)[:, position]
            for position, name in enumerate(self.inputs)
            for summary in ("mean", "median", "mode", "sd")
        }
        return columns | {"region_size": self.size, "misfit": self.misfit, "edge": self.edge}


def from_native(native: _core.Inversion) -> Inversion:
    arrays = ("mean", "median", "mode", "sd", "size", "threshold", "points", "density")
    return Inversion(
        inputs=[column.name for column in native.inputs],
        intervals=native.intervals,
        misfit=native.misfit.astype(bool),
        edge=native.edge.astype(bool),
        errors=native.errors,
        shape=tuple(native.shape),
        **{name: np.array(getattr(native, name)) for name in arrays},
    )


def ends_by_input(
    range: Range | None, columns: Sequence[_core.Column], known: _core.Provenance | None = None
) -> dict[str, tuple[float, float]]:
    if range is None:
        return {}
    if not isinstance(range, Mapping):
        if len(columns) > 1:
            raise UsageError("with several inputs, range is a dict such as {'x': (0, 10)}")
        range = {columns[0].name if columns else "x0": range}
    like = {name: _core.Column(name, _core.ColumnKind.number, []) for name in range}
    like |= {column.name: column for column in columns}
    read = {name: read_like(like[name], range, known).values for name in range}
    if any(len(ends) != 2 for ends in read.values()):
        raise UsageError("a range has two ends")
    return {name: (ends[0], ends[1]) for name, ends in read.items()}


class Curve:
    """A published calibration: the mean and the sd of y at values of one input, linear between."""

    def __init__(self, x: Table, mean: ArrayLike, sd: ArrayLike) -> None:
        self._x = as_inputs(x)
        self._mean = vector(mean, "mean")
        self._sd = per_row(sd, self._x.rows, "sd")

    def invert(
        self,
        observed: ArrayLike,
        y_error: ArrayLike | None = None,
        *,
        level: float = 0.95,
        range: Range | None = None,
        candidates: Table | None = None,
        density: bool = False,
    ) -> Inversion:
        """As `Posterior.invert`, with Gaussian errors."""
        values = vector(observed, "observed")
        options = _core.InvertOptions(
            y_error=per_row(y_error, len(values), "y_error"),
            level=level,
            range=ends_by_input(range, self._x.columns),
            candidates=None if candidates is None else as_inputs(candidates, self._x.columns),
            floor=None,
            noise=True,
            calibrate=False,
            densities=len(values) if density else 0,
            trials=np.empty(0),
            exposure=np.empty(0),
        )
        return from_native(_core.invert_curve(self._x, self._mean, self._sd, values, options))
