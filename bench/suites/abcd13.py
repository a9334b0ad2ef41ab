"""The last tenth of each of the 13 series of Lloyd et al. 2014, forecast by the automatic fit."""

import statistics
import time
from collections.abc import Iterator

import pandas as pd

import kriga
from harness import Table, data_file, duration

# The least RMSE of the nine methods of that paper.
BEST = {
    "airline": 14.62,
    "solar": 0.383,
    "mauna": 1.373,
    "wheat": 42.7,
    "temperature": 2.75,
    "internet": 5160,
    "call_centre": 13.65,
    "radio": 0.641,
    "gas": 3036,
    "sulphuric": 29.1,
    "unemployment": 124,
    "births": 27.5,
    "wages": 4.92,
}


def run(quick: bool) -> Iterator[Table]:
    frame = pd.read_csv(data_file("series_abcd13.csv"))
    table = Table(
        "The last tenth of each series, from the rest.",
        ["series", "rows", "RMSE", "over the best published", "95% intervals cover", "CPU"],
    )
    ratios = []
    for name, best in list(BEST.items())[: 2 if quick else None]:
        rows = frame[frame.series == name]
        train, test = rows[rows.split == "train"], rows[rows.split == "test"]
        started = time.process_time()
        scores = kriga.fit(train[["t"]], train.y).predict(test[["t"]]).score(test.y)
        seconds = time.process_time() - started
        ratios.append(scores.rmse / best)
        table.add(
            name,
            len(train),
            f"{scores.rmse:.4g}",
            f"{ratios[-1]:.2f}",
            f"{scores.coverage:.0%}",
            duration(seconds),
        )
    table.add("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}", "", "")
    yield table
