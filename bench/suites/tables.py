"""The automatic fit on real tables, against CatBoost and version 0.1."""

import warnings
from collections.abc import Iterator

import numpy as np

from harness import Table, duration
from panel import listed, score


def run(quick: bool) -> Iterator[Table]:
    warnings.simplefilter("ignore")
    table = Table(
        "The automatic fit on real tables",
        ["table", "RMSE over CatBoost's", "CRPS over 0.1's", "95% intervals cover", "CPU time"],
    )
    rows = []
    for entry in listed()[:: 7 if quick else 1]:
        own = score(entry)
        rmse, crps = own["rmse"] / entry.rmse_catboost, own["crps"] / entry.crps_0
        rows.append([rmse, crps, own["coverage"], own["seconds"]])
        table.add(
            entry.item,
            f"{rmse:.3f}",
            f"{crps:.3f}",
            f"{own['coverage']:.1%}",
            duration(own["seconds"]),
        )
    rmse, crps, coverage, seconds = np.transpose(rows)
    means = [f"{np.exp(np.log(ratios).mean()):.3f}" for ratios in (rmse, crps)]
    table.add("together", *means, f"{coverage.mean():.1%}", duration(seconds.sum()))
    yield table
