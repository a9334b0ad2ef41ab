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
    from matplotlib.colors import ListedColormap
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
    x, classes = posterior.training_inputs().values[:, 0], posterior.response().classes
    grid = _span(x, _CURVE_POINTS)
    points, along = Inputs(grid[:, None], [column]), _shown(grid, column)
    y, name, is_rate = _observed(posterior)
    p = posterior.predict(points, None, _LEVEL, "function" if is_rate else "observation")
    if len(classes) > 2:
        for k, text in enumerate(classes):
            (line,) = axes.plot(along, p.probability[:, k], label=text.replace("$", r"\$"))
            own = _shown(x[y == k], column)
            axes.plot(own, np.full(len(own), -0.03 * (k + 1)), "|", color=line.get_color(), ms=4)
    else:
        band = "95% interval of the mean" if is_rate else "95% of new values"
        axes.fill_between(along, p.lower, p.upper, alpha=0.25, linewidth=0, label=band)
        if samples:
            draws = posterior.sample(points, SampleOptions(samples, 0, False))
            axes.plot(along, draws.T, color="C1", linewidth=0.6)
        axes.plot(along, p.mean, color="C0", label="mean")
        _rows(axes, posterior, _shown(x, column), y, "k.")
    _label(axes, column.name, name)
    _legend(axes)


def _maps(posterior: Posterior, row: NDArray[Any]) -> None:
    columns, x = posterior.columns(), posterior.training_inputs().values
    across, up = (1, 0) if columns[0].kind is ColumnKind.latitude else (0, 1)
    grids = np.meshgrid(_span(x[:, 0], _MAP_POINTS), _span(x[:, 1], _MAP_POINTS))
    points = Inputs(np.column_stack([grid.ravel() for grid in grids]), columns)
    p = posterior.predict(points, None, _LEVEL, "observation")
    mesh = [_shown(grids[j], columns[j]) for j in (across, up)]
    sites = [_shown(x[:, j], columns[j]) for j in (across, up)]
    classes, name = p.response.classes, _observed(posterior)[1]
    panels: list[tuple[str, NDArray[Any], Any]]
    if len(classes) > 2:
        palette = ListedColormap([f"C{k}" for k in range(len(classes))])
        panels = [
            (f"likeliest {posterior.target_names()[0]}", p.probability.argmax(axis=1), palette),
            ("its probability", p.probability.max(axis=1), "magma"),
        ]
    else:
        panels = [(name if classes else f"mean of {name}", p.mean, "viridis")]
        panels += [("its sd" if classes else f"sd of {name}", p.sd_f, "magma")]
    for axes, (title, values, colours) in zip(row, panels, strict=True):
        image = axes.pcolormesh(*mesh, values.reshape(grids[0].shape), cmap=colours)
        bar = axes.figure.colorbar(image, ax=axes)
        if not isinstance(colours, str):
            image.set_clim(-0.5, len(classes) - 0.5)
            bar.set_ticks(range(len(classes)), labels=classes, parse_math=False)
        axes.plot(*sites, "w.", ms=_dot(x) / 2)
        axes.set_title(title, parse_math=False)
        _label(axes, columns[across].name, columns[up].name)


def _held_out(posterior: Posterior, axes: Axes) -> None:
    p, (y, name, _) = posterior.loo(_LEVEL), _observed(posterior)
    if classes := p.response.classes:
        own = p.probability[np.arange(len(y)), y.astype(np.intp)]
        axes.plot(y + np.random.default_rng(0).uniform(-0.25, 0.25, len(y)), own, "C0.", ms=_dot(y))
        axes.set_xticks(range(len(classes)), classes, parse_math=False)
        _label(
            axes, f"observed {posterior.target_names()[0]}", "its probability, from the other rows"
        )
        return
    sizes = p.sizes if len(p.sizes) else 1.0
    predicted = p.mean / sizes
    axes.vlines(predicted, p.lower / sizes, p.upper / sizes, alpha=0.25, linewidth=0.8)
    axes.axline((predicted[0], predicted[0]), slope=1, color="black", linewidth=0.8)
    if _rows(axes, posterior, predicted, y, "C0."):
        _legend(axes)
    _label(axes, "predicted from the other rows, with 95% intervals", f"observed {name}")


def _observed(posterior: Posterior) -> tuple[Array, str, bool]:
    """The training values, what they are, and whether that is a probability or a rate."""
    y, facts = posterior.training_targets(), posterior.training_facts()
    name, classes = posterior.target_names()[0], posterior.response().classes
    if classes:
        return (
            y,
            f"probability that {name} is {classes[1]}" if len(classes) == 2 else "probability",
            True,
        )
    for sizes, unit in ((facts.trials, "trial"), (facts.exposure, "unit of exposure")):
        if len(sizes):
            return y / np.where(sizes > 0, sizes, np.nan), f"{name} per {unit}", True
    return y, name, False


def _rows(axes: Axes, posterior: Posterior, x: NDArray[Any], y: Array, style: str) -> bool:
    """Draws each training row as what it is. Returns whether some are no plain values."""
    facts = posterior.training_facts()
    below, above, discounted = (
        values.ravel() == mark if values.size else np.zeros(len(y), dtype=bool)
        for values, mark in ((facts.at_most, 1), (facts.at_least, 1), (facts.sample_weight, 0))
    )
    plain = ~(below | above | discounted)
    axes.plot(x[plain], y[plain], style, ms=_dot(y), label="data")
    for rows, marker, label in ((below, "C4v", "at most"), (above, "C4^", "at least")):
        if rows.any():
            axes.plot(x[rows & ~discounted], y[rows & ~discounted], marker, ms=_dot(y), label=label)
    if discounted.any():  # On the frame, where they lie beyond it.
        low, high = axes.set_ylim(axes.get_ylim())
        axes.plot(
            x[discounted], y[discounted].clip(low, high), "C3x", clip_on=False, label="discounted"
        )
    return not plain.all()


def _legend(axes: Axes) -> None:
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)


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
