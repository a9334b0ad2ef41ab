"""How rows travel between tasks, and keep their names on the way."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed

from ..errors import DataError

ROW, DESTINATION = "_kriga_row", "_kriga_destination"
ROW_BITS = 40


def constant(value: Any) -> Delayed:
    """One node of a graph, so that each worker unpickles it once."""
    return delayed(value, traverse=False, pure=False)


def numbered(part: pd.DataFrame, number: int) -> pd.DataFrame:
    """With an index that tells each row's partition, and its position there."""
    return part.set_axis((number << ROW_BITS) + np.arange(len(part)))


def addressed(rows: pd.DataFrame, destinations: Any) -> pd.DataFrame:
    return rows.assign(**{ROW: rows.index, DESTINATION: np.asarray(destinations, np.int64)})


def deliver(parts: Sequence[Delayed], like: pd.DataFrame, count: int) -> list[Delayed]:
    """A frame for each destination of some `addressed` rows, which are `like` these."""
    sent = dd.from_delayed(parts, meta=like, verify_meta=False)
    arrived = sent.set_index(DESTINATION, divisions=[*range(count), count - 1])
    return [delayed(_in_order)(part) for part in arrived.to_delayed()]


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Whatever the order in which they came."""
    return rows.set_index(ROW).sort_index(kind="stable")


@contextmanager
def naming(rows: pd.DataFrame) -> Iterator[None]:
    """Makes errors speak of the user's partitions, and not of positions among these rows."""

    def name(found: re.Match[str]) -> str:
        number, position = divmod(rows.index[int(found[1])], 1 << ROW_BITS)
        return f"row {position} of partition {number}"

    try:
        yield
    except DataError as error:
        raise DataError(re.sub(r"\brow (\d+)", name, str(error))) from None
