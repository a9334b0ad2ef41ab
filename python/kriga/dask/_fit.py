"""The fit, top to bottom: sample, cut, deal the rows, fit a pilot, examine, learn."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed

from .. import _core
from .._arrays import Array
from .._data import as_training_inputs
from .._facts import FACTS, set_apart
from .._gp import GP
from .._kernel import Kernel
from .._mean import Mean
from .._warnings import warn
from ..errors import DataError, UsageError
from . import _tile
from ._exchange import constant, deliver, naming, numbered
from ._predict import TiledPosterior
from ._tile import OWN, Pattern

# A pilot sees the widest variation in a uniform sample, and the finest in patches.
_SAMPLED_ROWS, _PATCHED_ROWS, _PATCHES = 8000, 8000, 8
# So many sampled rows a tile tell its size to 7%.
_SAMPLED_A_TILE = 200
# The thin rows that each tile borrows add this share to its work.
_THIN_SHARE = 0.04
_FEWEST_TILE_ROWS = 1000


def fit(
    X: dd.DataFrame,
    y: dd.Series | str,
    *,
    kernel: Kernel | str | None = None,
    mean: Mean | str | float = "constant",
    noise: float | str | None = None,
    tile_rows: int = 200_000,
    **options: Any,
) -> TiledPosterior:
    """Learns one model of a map or a series, of which no process holds more than a tile.

    Args:
        X: A Dask frame with a place, a date or both, and any other inputs.
        y: One target: a Dask series with the same partitions, or the name of a column of X.
        kernel, mean, noise: As in `kriga.GP`.
        tile_rows: About how many rows a tile has, but for its margins.
        options: Those of `GP.fit`. Error bars and other facts of a row are names of columns of X.
    """
    if operator.index(tile_rows) < _FEWEST_TILE_ROWS:
        raise UsageError(f"tile_rows must be at least {_FEWEST_TILE_ROWS}, and is {tile_rows}")
    gp = GP(kernel, mean, noise)
    frame, target = _with_target(X, y, options)
    weight = options.get("sample_weight")
    given = frame.to_delayed()
    parts = [delayed(_counted)(part, k, target, weight) for k, part in enumerate(given)]
    lengths = dask.compute([[delayed(len)(part) for part in some] for some in (given, parts)])[0]
    all_rows, rows = map(sum, lengths)
    if rows == 0:
        raise DataError(f"the target '{target}' has no values")

    share = max(_SAMPLED_ROWS / rows, _SAMPLED_A_TILE / tile_rows)
    drawn = dask.compute(*(delayed(_draw)(part, k, share) for k, part in enumerate(parts)))
    sample = pd.concat([some for some, _ in drawn]).sample(frac=1, random_state=0)
    extremes = _extremes(pd.concat([ends for _, ends in drawn]))
    with naming(sample):
        inputs, _ = set_apart(sample.drop(columns=target), {f: options.get(f) for f in FACTS})
        x, _ = as_training_inputs(inputs, options.get("lat_lon"), options.get("coords"))
        tiling = _core.cut_into_tiles(x, round(rows / tile_rows))
    thin = sample[: round(_THIN_SHARE * tile_rows)]
    tiles = _deal(parts, thin, tiling)

    patched = np.unique(np.linspace(0, len(tiling) - 1, _PATCHES).round().astype(int))
    size = _PATCHED_ROWS // len(patched)
    patches = [delayed(_tile.patch_of)(tiles[k], tiling, size) for k in patched]
    pilot_rows = [constant(sample[:_SAMPLED_ROWS]), constant(extremes), *patches]
    (pattern,) = dask.persist(delayed(_fit_pilot)(pilot_rows, target, constant(gp), options))
    findings = dask.persist(*(delayed(_tile.examine)(tile, pattern) for tile in tiles))
    counting = [delayed(_tile.count_own)(*pair) for pair in zip(tiles, findings, strict=True)]
    own_pattern, counts = dask.compute(pattern, counting)
    placed, mistakes = np.sum(counts[:-1], axis=0).tolist()
    if placed < all_rows:
        lacking = " or ".join(f"'{name}'" for name in (target, *(c.name for c in tiling.columns)))
        why = f"a missing {lacking}" + (", or a weight of 0" if weight else "")
        warn([f"left out {all_rows - placed:,} of {all_rows:,} rows, for {why}"])

    # With one tile, the thin rows would tell nothing that it does not.
    terms = list(zip(tiles, findings, strict=True))[: 1 if len(tiling) == 1 else None]

    def terms_at(theta: Array) -> Sequence[_core.Term]:
        values = constant(np.array(theta))
        return list(dask.compute(*(delayed(_tile.evaluate)(*of, pattern, values) for of in terms)))

    theta = own_pattern.engine.learn(terms_at, placed)
    return TiledPosterior(own_pattern, theta, tiling, tiles, findings, placed, mistakes)


def _with_target(X: dd.DataFrame, y: Any, options: Mapping[str, Any]) -> tuple[dd.DataFrame, str]:
    if not isinstance(X, dd.DataFrame):
        raise TypeError(
            f"X must be a Dask frame, not {type(X).__name__}; kriga.fit takes the others"
        )
    X = X.rename(columns=str)
    for fact in FACTS:
        if (column := options.get(fact)) is None:
            continue
        if not isinstance(column, str):
            raise UsageError(f"{fact} must be the name of a column of X")
        if column not in X.columns:
            raise DataError(f"{fact} names a column {column!r}, and X has {list(X.columns)}")
    if isinstance(y, dd.Series):
        name = y.name if isinstance(y.name, str) else "y"
        if name in X.columns:
            raise DataError(f"the target '{name}' is also among the inputs")
        return X.assign(**{name: y}), name
    if not isinstance(y, str):
        raise TypeError(f"y must be a Dask series or the name of a column, not {type(y).__name__}")
    if y not in X.columns:
        raise DataError(f"y names a column '{y}', and X has {list(X.columns)}")
    if len(X.columns) == 1:
        raise DataError("X has no column but the target; if its index is the input, reset_index()")
    return X, y


def _counted(part: pd.DataFrame, number: int, target: str, weight: str | None) -> pd.DataFrame:
    rows = numbered(part, number).dropna(subset=target)
    return rows if weight is None else rows[rows[weight] != 0]


def _draw(rows: pd.DataFrame, number: int, share: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    return rows[np.random.default_rng(number).random(len(rows)) < share], _extremes(rows)


def _extremes(rows: pd.DataFrame) -> pd.DataFrame:
    """With them, the pilot knows where a series starts, and which values its scale must take."""
    ordered = rows.select_dtypes(["number", "bool", "datetime", "datetimetz"])
    ordered = ordered.dropna(axis=1, how="all")
    ends = {end for _, cells in ordered.items() for end in (cells.idxmin(), cells.idxmax())}
    return rows.loc[sorted(ends)]


def _deal(parts: Sequence[Delayed], thin: pd.DataFrame, tiling: _core.Tiling) -> list[Delayed]:
    """The tiles, kept on the workers; and last the thin rows alone, as a tile of the whole."""
    shared_thin, shared_tiling = constant(thin), constant(tiling)
    sent = [delayed(_tile.to_tiles)(part, shared_tiling) for part in parts]
    arrived = deliver(sent, _tile.to_tiles(thin[:0], tiling), len(tiling))
    tiles = [delayed(_tile.with_thin_rows)(tile, shared_thin) for tile in arrived]
    return list(dask.persist(*tiles, constant(thin.assign(**{OWN: True}))))


def _fit_pilot(
    parts: Sequence[pd.DataFrame], target: str, gp: GP, options: Mapping[str, Any]
) -> Pattern:
    rows = pd.concat(parts).sort_index()
    rows = rows[~rows.index.duplicated()]
    with naming(rows):
        pilot = gp.fit(rows.drop(columns=target), rows[target], **{"plug_in": True, **options})
    return Pattern(pilot, target, options.get("real_values", ()), options.get("device", "auto"))
