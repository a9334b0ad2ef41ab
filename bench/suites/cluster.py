"""`kriga.dask.fit` on a cluster of processes, each with one thread and a limit on its memory."""

import logging
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client
from scipy.ndimage import map_coordinates

import kriga
from harness import Table, duration, peak_bytes

PLACE = ["east", "north"]
GRID, NOISE, PARTITION = 2048, 0.1, 500_000
POINTS_A_ROW = 0.05


class Survey:
    """Scattered readings of a rough periodic field, a million a period, in Parquet files."""

    def __init__(self, rows: int, folder: Path) -> None:
        random = np.random.default_rng(0)
        waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(GRID), np.fft.fftfreq(GRID)))
        white = np.fft.rfft2(random.standard_normal((GRID, GRID)))
        field = np.fft.irfft2(white * (waves**2 + 0.002**2) ** -1.1)
        self.side = GRID * np.sqrt(rows / 1e6)
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        for name, count in (("rows", rows), ("points", round(POINTS_A_ROW * rows))):
            (self.folder / name).mkdir()
            for first in range(0, count, PARTITION):
                x = random.uniform(0, self.side, (min(PARTITION, count - first), 2))
                f = map_coordinates(field / field.std(), x.T, order=1, mode="grid-wrap")
                z = f + random.normal(0, NOISE, len(f)) if name == "rows" else f
                part = pd.DataFrame(x, columns=PLACE).assign(z=z)
                part.to_parquet(self.folder / name / f"{first:010}.parquet")

    def read(self, name: str) -> dd.DataFrame:
        return dd.read_parquet(self.folder / name)


class Outcome(NamedTuple):
    model: "kriga.dask.TiledPosterior"
    fit: float
    prediction: float
    rmse: float
    bytes: int


@contextmanager
def cluster(workers: int) -> Iterator[Client]:
    options = {"threads_per_worker": 1, "memory_limit": "2GB", "silence_logs": logging.ERROR}
    with Client(n_workers=workers, host="127.0.0.1", dashboard_address=None, **options) as client:
        yield client


def fit_and_predict(client: Client, survey: Survey, tile_rows: int) -> Outcome:
    start = time.perf_counter()
    model = kriga.dask.fit(survey.read("rows"), "z", tile_rows=tile_rows)
    fitted = time.perf_counter()
    p = model.predict(survey.read("points"))
    rmse = np.sqrt(((p["mean"] - p["z"]) ** 2).mean().compute())
    seconds = fitted - start, time.perf_counter() - fitted
    return Outcome(model, *seconds, rmse, max(client.run(peak_bytes).values()))


def largest_step(model: "kriga.dask.TiledPosterior", side: float) -> float:
    """Across the boxes' edges, in sd_f, between points a millionth of the map apart."""
    tiling, random = model._tiling, np.random.default_rng(0)
    lows, highs = (np.clip(ends * tiling.units, 0, side) for ends in (tiling.lows, tiling.highs))
    edges = np.vstack([random.uniform(lows, highs) for _ in range(200)])
    axes = np.arange(len(edges)) // len(lows) % 2
    edges[np.arange(len(edges)), axes] = np.tile(highs, (200, 1))[np.arange(len(edges)), axes]
    sides = [edges + way * 5e-7 * side * np.eye(2)[axes] for way in (-1, 1)]
    p = model.predict(pd.DataFrame(np.vstack(sides), columns=PLACE))
    before, after = np.split(p[["mean", "sd_f"]].to_numpy(), 2)
    return float((np.abs(after - before) / before[:, 1:]).max())


def row_of(name: str, outcome: Outcome) -> list[object]:
    times = map(duration, (outcome.fit, outcome.prediction))
    return [name, outcome.model.tiles, *times, f"{outcome.rmse:.5f}", f"{outcome.bytes / 1e9:.2f}"]


HEADER = ["run", "tiles", "fit", "prediction", "RMSE", "GB a worker"]


def beside_one_machine(rows: int, tile_rows: int, folder: Path) -> Table:
    survey = Survey(rows, folder)
    table = Table(f"{rows:,} rows, beside `kriga.fit`.", HEADER)
    with cluster(2) as client:
        calm = fit_and_predict(client, survey, tile_rows)
        table.add(*row_of("two workers", calm))
        step = largest_step(calm.model, survey.side)
        victim = next(iter(client.run(os.getpid).values()))
        threading.Timer(0.6 * calm.fit, os.kill, (victim, signal.SIGKILL)).start()
        table.add(*row_of("one of them killed", fit_and_predict(client, survey, tile_rows)))
    known, points = (survey.read(name).compute() for name in ("rows", "points"))
    start = time.perf_counter()
    post = kriga.fit(known[PLACE], known["z"])
    fitted = time.perf_counter()
    rmse = np.sqrt(np.mean((post.predict(points).mean - points["z"]) ** 2))
    times = map(duration, (fitted - start, time.perf_counter() - fitted))
    table.add("one process", "", *times, f"{rmse:.5f}", "")
    table.title += f" Across a tile's edge the mean and the sd change by {step:.2g} sd at most."
    return table


def by_workers(rows: int, tile_rows: int, counts: tuple[int, ...], folder: Path) -> Table:
    survey = Survey(rows, folder)
    table = Table(f"{rows:,} rows.", HEADER)
    for workers in counts:
        with cluster(workers) as client:
            outcome = fit_and_predict(client, survey, tile_rows)
            table.add(*row_of(f"{workers} worker{'s' * (workers > 1)}", outcome))
    return table


def run(quick: bool) -> Iterator[Table]:
    shrink = 200 if quick else 1
    with tempfile.TemporaryDirectory() as folder:
        tile_rows = 200_000 // shrink
        yield beside_one_machine(1_000_000 // shrink, tile_rows, Path(folder))
        yield by_workers(4_000_000 // shrink, tile_rows, (1, 2), Path(folder))
        if not quick:
            yield by_workers(20_000_000, tile_rows, (2,), Path(folder))
