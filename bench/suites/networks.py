"""Daily wind at twelve Irish stations: the automatic fit's time, and its error where it is used.

The time, with the summary, is beside that of a map with as many rows. For the errors, the kernel
that was learned is conditioned on 1971, which no fit saw. Each day of its second half is predicted
from all before it, and each station from all the others.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import kriga
from harness import Array, Table, data_file, duration

INPUTS = ["date", "lat", "lon"]
PLACE = ("lat", "lon")
STATIONS = 12


def summarised(X: pd.DataFrame, y: Any, **options: Any) -> tuple[float, kriga.Posterior]:
    started = time.process_time()
    post = kriga.fit(X, y, **options)
    post.report.text()
    return time.process_time() - started, post


def a_map(rows: int) -> tuple[pd.DataFrame, Array]:
    """A Matérn 3/2 field, ten lengths wide, under noise."""
    r = np.random.default_rng(0)
    x = r.uniform(0, 1, (rows, 2))
    frequencies = 10 * r.standard_normal((600, 2)) / np.sqrt(r.chisquare(3, (600, 1)) / 3)
    f = np.sqrt(2 / 600) * np.cos(x @ frequencies.T + r.uniform(0, 2 * np.pi, 600)).sum(axis=1)
    return pd.DataFrame(x, columns=["east", "north"]), f + r.normal(0, 0.3, rows)


def errors(post: kriga.Posterior, later: pd.DataFrame) -> list[str]:
    given = kriga.GP(post.kernel, noise=post.noise).condition(
        later[INPUTS], later["wind_knots"], transform=post.transform, lat_lon=PLACE
    )
    both = given.cv(block="1d", forward=True), given.cv(groups=later["station"])
    return [f"{one.scores.rmse:.3f} ({one.scores.coverage:.1%})" for one in both]


def rms(misses: Any) -> str:
    return f"{np.sqrt(np.mean(np.square(misses))):.3f}"


def run(quick: bool) -> Iterator[Table]:
    wind = pd.read_csv(data_file("spacetime_irish_wind.csv.gz"), parse_dates=["date"])
    train, later = wind[wind["split"] == "train"], wind[wind["date"].dt.year == 1971]
    table = Table(
        "RMSE in knots, with the share that 95% intervals cover.",
        ["model", "rows", "CPU", "a map's", "a day ahead", "a station left out"],
    )
    for rows in (365 * STATIONS, len(train))[: 1 if quick else 2]:
        seconds, post = summarised(train[INPUTS][:rows], train["wind_knots"][:rows], lat_lon=PLACE)
        of_map, _ = summarised(*a_map(rows))
        table.add("kriga", rows, duration(seconds), duration(of_map), *errors(post, later))

    past, y = (one["wind_knots"].to_numpy().reshape(-1, STATIONS) for one in (train, later))
    half, means = len(y) // 2 + 1, past.mean(axis=0)
    memory = [np.corrcoef(one[1:], one[:-1])[0, 1] for one in past.T]
    others = (y.sum(axis=1, keepdims=True) - y) / (STATIONS - 1)
    places = later[list(PLACE)].to_numpy()[:STATIONS] * [1, np.cos(np.radians(53.5))]
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    before, today = y[half - 1 : -1], y[half:]
    table.add("yesterday", "", "", "", rms(today - before), "")
    table.add("the station's mean", len(train), "", "", rms(today - means), "")
    table.add("its AR(1)", len(train), "", "", rms(today - means - memory * (before - means)), "")
    table.add("the nearest station", "", "", "", "", rms(y - y[:, nearest]))
    table.add("the others' mean", "", "", "", "", rms(y - others))
    yield table
