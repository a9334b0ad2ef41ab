"""Predictions as further columns of a Dask frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed

from .. import _core
from .._arrays import Array
from .._data import Table, as_inputs, named_columns
from .._execution import on_device
from .._facts import point_facts, read_facts
from .._kernel import Kernel
from .._posterior import Posterior
from .._prediction import Prediction
from ..errors import DataError
from ._exchange import ROW_BITS, addressed, constant, deliver, naming, numbered
from ._tile import Pattern

_TILE, _WEIGHT = "_kriga_tile", "_kriga_weight"
_ANSWERS = [f"answer{k}" for k in range(_core.TiledFit.answer_width)]


def predict(posterior: Posterior, X: dd.DataFrame, **options: Any) -> dd.DataFrame:
    """X with the columns of `Posterior.predict`, whose options it takes, and as lazy as X is.

    Each worker conditions once, however many partitions it has, and this process never does.
    """
    if not isinstance(X, dd.DataFrame):
        raise TypeError(f"X must be a Dask frame, not {type(X).__name__}; see Posterior.predict")
    like = _with_prediction(X._meta, posterior, options)
    shared = constant(posterior)
    parts = [delayed(_with_prediction)(part, shared, options) for part in X.to_delayed()]
    return dd.from_delayed(parts, meta=like, divisions=X.divisions, verify_meta=False)


def _with_prediction(part: pd.DataFrame, posterior: Posterior, options: Any) -> pd.DataFrame:
    return _beside(part, posterior.predict(part, **options))


def _beside(part: pd.DataFrame, prediction: Prediction) -> pd.DataFrame:
    results = prediction.to_dict()
    if taken := [name for name in results if name in part]:
        raise DataError(f"X has a column '{taken[0]}', as a prediction does; rename it")
    return part.assign(**results)


class TiledPosterior:
    """What `kriga.dask.fit` gives. Its rows stay on the workers, and it lasts as long as they do.

    Attributes:
        kernel, noise: The hyperparameters, learned from all tiles.
        pilot: The fit of a sample of the rows, which chose the form of the model.
        rows, mistakes, tiles: How many rows count, how many of them were discounted as mistakes,
            and into how many tiles they were cut.
    """

    def __init__(
        self,
        pattern: Pattern,
        theta: Array,
        tiling: _core.Tiling,
        tiles: Sequence[Delayed],
        findings: Sequence[Delayed],
        rows: int,
        mistakes: int,
    ) -> None:
        self._pattern, self._theta, self._tiling = pattern, theta, tiling
        self._tiles = list(zip(tiles, findings, strict=True))
        self.kernel = Kernel(pattern.engine.kernel(theta))
        self.noise = pattern.engine.noise(theta)
        self.pilot = pattern.pilot
        self.rows, self.mistakes, self.tiles = rows, mistakes, len(tiling)

    def predict(self, X: Table, *, level: float = 0.95, interval: str = "observation") -> Any:
        """X with the columns of `Prediction.to_dict`: lazily for a Dask frame, or else in pandas.

        Each tile that has points is conditioned anew, so ask for all points at once. Their error
        bars, trials or exposure come from the columns that the fit was given.
        """
        if not isinstance(X, dd.DataFrame):
            names = None if named_columns(X) else [column.name for column in self.pilot.columns]
            table = pd.DataFrame(X, columns=names)
            points = dd.from_pandas(table.reset_index(drop=True), npartitions=1)
            predicted = self.predict(points, level=level, interval=interval).compute()
            return predicted.set_axis(table.index)
        pattern, theta = constant(self._pattern), constant(self._theta)
        tiling = constant(self._tiling)
        parts = X.to_delayed()
        none_asked = _ask(X._meta, 0, self._pattern, self._tiling)
        none_answered = _answers(none_asked, 0, np.empty((0, len(_ANSWERS))))
        like = _blend(X._meta, none_answered, self._pattern, self._theta, level, interval)

        asked = [delayed(_ask)(part, k, pattern, tiling) for k, part in enumerate(parts)]
        answered = [
            delayed(_answer)(points, k, *self._tiles[k], pattern, theta)
            for k, points in enumerate(deliver(asked, none_asked, len(self._tiles)))
        ]
        blended = [
            delayed(_blend)(part, answers, pattern, theta, level, interval)
            for part, answers in zip(
                parts, deliver(answered, none_answered, len(parts)), strict=True
            )
        ]
        return dd.from_delayed(blended, meta=like, divisions=X.divisions, verify_meta=False)

    def __repr__(self) -> str:
        return (
            f"<TiledPosterior of {self._pattern.target}: {self.rows:,} rows in {self.tiles} tiles, "
            f"{self.kernel._native.rounded()}, noise {self.noise:.4g}>"
        )


def _facts(points: pd.DataFrame, pilot: Posterior) -> _core.RowFacts:
    return read_facts(point_facts(points, pilot._fact_columns), len(points))


def _ask(part: pd.DataFrame, number: int, pattern: Pattern, tiling: _core.Tiling) -> pd.DataFrame:
    points, pilot = numbered(part, number).rename(columns=str), pattern.pilot
    with naming(points):
        shares = tiling.of_points(as_inputs(points, tiling.columns))
    used = {*(c.name for c in (*pilot.columns, *pilot.optional_columns)), pilot.y_error_name}
    asked = points[[name for name in points if name in used]].iloc[shares.row]
    return addressed(asked.assign(**{_WEIGHT: shares.weight}), shares.tile)


def _answer(
    points: pd.DataFrame,
    number: int,
    tile: pd.DataFrame,
    findings: _core.Findings,
    pattern: Pattern,
    theta: Array,
) -> pd.DataFrame:
    if len(points) == 0:
        return _answers(points, number, np.empty((0, len(_ANSWERS))))
    rows = pattern.read(tile)
    with naming(points), on_device(pattern.device):
        x, errors = pattern.pilot._inputs(points), _facts(points, pattern.pilot).y_error
        return _answers(points, number, pattern.engine.predict(rows, findings, theta, x, errors))


def _answers(points: pd.DataFrame, number: int, values: Array) -> pd.DataFrame:
    answers = pd.DataFrame(values, points.index, _ANSWERS)
    answers = answers.assign(**{_TILE: number, _WEIGHT: points[_WEIGHT].to_numpy()})
    return addressed(answers, points.index.to_numpy() >> ROW_BITS)


def _blend(
    part: pd.DataFrame,
    answers: pd.DataFrame,
    pattern: Pattern,
    theta: Array,
    level: float,
    interval: str,
) -> pd.DataFrame:
    answers = answers.sort_values(_TILE, kind="stable")  # For the same bits every time.
    positions = answers.index.to_numpy(np.int64) % (1 << ROW_BITS)
    shares = _core.Shares(positions, answers[_TILE].to_numpy(), answers[_WEIGHT].to_numpy())
    pilot, values = pattern.pilot, answers[_ANSWERS].to_numpy()
    x, facts = pilot._inputs(part), _facts(part, pilot)
    blended = pattern.engine.blend(x, shares, values, theta, facts, level, interval)
    return _beside(part, Prediction([blended], pilot._names, pilot._class_values, {}))
