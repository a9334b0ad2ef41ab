"""`Posterior.plot`. Importing this module imports Matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array
from ._core import Column, ColumnKind, Inputs, Posterior, SampleOptions

try:
    from matplotlib import pyplot
except ImportError as error:
    raise ImportError("Posterior.plot needs Matplotlib: pip install matplotlib") from error

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LEVEL = 0.95
_CURVE_POINTS = 1000
_MAP_POINTS = 80


def plot(targets: Sequence[Posterior], samples: int, figure: Figure | None) -> Figure:
    """`targets` are the engine's posteriors, one a target."""
    columns = targets[0].columns()
    continuous = all(column.kind is not ColumnKind.label for column in columns)
    panels = 2 if continuous and len(columns) == 2 else 1
    if figure is None:
        figure = pyplot.figure(figsize=(4 + 3 * panels, 4 * len(targets)), layout="constrained")
    rows = figure.subplots(len(targets), panels, squeeze=False)
    for target, row in zip(targets, rows, strict=True):
        if panels == 2:
            _maps(target, row)
        elif continuous and len(columns) == 1:
            _curve(target, row[0], samples)
        else:
            _held_out(target, row[0])
    return figure


def _curve(posterior: Posterior, axes: Axes, samples: int) -> None:
    (column,) = posterior.columns()
    x = posterior.training_inputs().values[:, 0]
    grid = _span(x, _CURVE_POINTS)
    points, along = Inputs(grid[:, None], [column]), _shown(grid, column)
    p = posterior.predict(points, None, _LEVEL)
    axes.fill_between(along, p.lower, p.upper, alpha=0.25, linewidth=0, label="95% of new values")
    if samples:
        draws = posterior.sample(points, SampleOptions(samples, 0, False))
        axes.plot(along, draws.T, color="C1", linewidth=0.6)
    axes.plot(along, p.mean, color="C0", label="mean")
    axes.plot(_shown(x, column), posterior.training_targets(), "k.", ms=_dot(x), label="data")
    _label(axes, column.name, posterior.target_names()[0])
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)


def _maps(posterior: Posterior, row: NDArray[Any]) -> None:
    columns, x = posterior.columns(), posterior.training_inputs().values
    across, up = (1, 0) if columns[0].kind is ColumnKind.latitude else (0, 1)
    grids = np.meshgrid(_span(x[:, 0], _MAP_POINTS), _span(x[:, 1], _MAP_POINTS))
    points = Inputs(np.column_stack([grid.ravel() for grid in grids]), columns)
    p = posterior.predict(points, None, _LEVEL)
    mesh = [_shown(grids[j], columns[j]) for j in (across, up)]
    sites = [_shown(x[:, j], columns[j]) for j in (across, up)]
    panels = (("mean", p.mean, "viridis"), ("sd", p.sd_f, "magma"))
    for axes, (title, values, colours) in zip(row, panels, strict=True):
        image = axes.pcolormesh(*mesh, values.reshape(grids[0].shape), cmap=colours)
        axes.figure.colorbar(image, ax=axes)
        axes.plot(*sites, "w.", ms=_dot(x) / 2)
        axes.set_title(f"{title} of {posterior.target_names()[0]}", parse_math=False)
        _label(axes, columns[across].name, columns[up].name)


def _held_out(posterior: Posterior, axes: Axes) -> None:
    p, y, name = posterior.loo(_LEVEL), posterior.training_targets(), posterior.target_names()[0]
    axes.vlines(y, p.lower, p.upper, alpha=0.25, linewidth=0.8)
    axes.plot(y, p.mean, "C0.", ms=_dot(y))
    axes.axline((y[0], y[0]), slope=1, color="black", linewidth=0.8)
    _label(axes, f"observed {name}", "predicted from the other rows, with 95% intervals")


def _span(values: Array, points: int) -> Array:
    margin = 0.05 * np.ptp(values) or 1.0
    grid: Array = np.linspace(values.min() - margin, values.max() + margin, points)
    return grid


def _shown(values: Array, column: Column) -> NDArray[Any]:
    if column.kind is not ColumnKind.time:
        return values
    return (values * 86_400_000).round().astype("datetime64[ms]")


def _dot(values: Array) -> float:
    return float(np.clip(80 / np.sqrt(len(values)), 0.5, 6))


def _label(axes: Axes, horizontal: str, vertical: str) -> None:
    axes.set_xlabel(horizontal, parse_math=False)
    axes.set_ylabel(vertical, parse_math=False)
