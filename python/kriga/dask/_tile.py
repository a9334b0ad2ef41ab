"""One tile's rows, and the engine's work on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Array
from .._data import as_inputs
from .._execution import on_device
from .._posterior import Posterior
from ._exchange import addressed, naming

OWN = "_kriga_own"
"""Whether a row is in the tile's box, and not one that it borrows."""


class Pattern(NamedTuple):
    """The model that every tile takes."""

    pilot: Posterior
    target: str
    real_values: Sequence[float]
    device: str

    @property
    def engine(self) -> _core.TiledFit:
        return _core.TiledFit(self.pilot._native)

    def read(self, rows: pd.DataFrame) -> _core.TileRows:
        with naming(rows):
            read = self.pilot._new_rows(rows, rows[self.target], {}, None, self.real_values)
            return self.engine.rows_of(*read)


def shares_of(rows: pd.DataFrame, tiling: _core.Tiling) -> _core.Shares:
    with naming(rows):
        return tiling.of_rows(as_inputs(rows, tiling.columns))


def to_tiles(rows: pd.DataFrame, tiling: _core.Tiling) -> pd.DataFrame:
    shares = shares_of(rows, tiling)
    return addressed(rows.iloc[shares.row].assign(**{OWN: shares.weight > 0}), shares.tile)


def with_thin_rows(tile: pd.DataFrame, thin: pd.DataFrame) -> pd.DataFrame:
    """They tell the tile of the level around it, and of the far side of a gap."""
    borrowed = thin[~thin.index.isin(tile.index)].assign(**{OWN: False})
    return pd.concat([tile, borrowed]) if len(borrowed) else tile


def patch_of(tile: pd.DataFrame, tiling: _core.Tiling, size: int) -> pd.DataFrame:
    """About so many rows that lie together."""
    own = tile[tile[OWN]].drop(columns=OWN)
    patches = _core.cut_into_tiles(as_inputs(own, tiling.columns), len(own) // size)
    shares = shares_of(own, patches)
    return own.iloc[
        shares.row[(shares.tile == len(patches) // 3) & (shares.weight > 0)][: 2 * size]
    ]


def examine(tile: pd.DataFrame, pattern: Pattern) -> _core.Findings:
    rows = pattern.read(tile)
    with naming(tile), on_device(pattern.device):
        return pattern.engine.examine(rows)


def count_own(tile: pd.DataFrame, findings: _core.Findings) -> tuple[int, int]:
    """Its rows, and the mistakes among them."""
    return int(tile[OWN].sum()), int(findings.is_a_mistake[tile[OWN]].sum())


def evaluate(
    tile: pd.DataFrame, findings: _core.Findings, pattern: Pattern, theta: Array
) -> _core.Term:
    own = np.asarray(tile[OWN])
    of_own = _core.Findings(findings.levels[own], findings.is_a_mistake[own])
    with on_device(pattern.device):
        return pattern.engine.evaluate(pattern.read(tile[own]), of_own, theta)
