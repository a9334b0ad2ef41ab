"""Campaigns from no runs on finite sets of real experiments, through `kriga.suggest`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import kriga
from harness import Table, data_file


def arylation(seed: int) -> tuple[float, float]:
    """The best yield after 30 and 50 runs, in batches of 5."""
    pool = pd.read_csv(data_file("pool_direct_arylation.csv"), dtype="category")
    y = pool.pop("yield").astype(float).to_numpy()
    pool = pool.astype({"concentration": float, "temp_c": float})
    rows: list[int] = []
    while len(rows) < 50:
        batch = kriga.suggest(pool.iloc[rows], y[rows], goal="max", candidates=pool, n=5, seed=seed)
        rows.extend(batch.rows)
    return y[rows[:30]].max(), y[rows].max()


def crossed_barrel(seed: int) -> int:
    """Runs until 24 of the 30 toughest settings are found. A setting's repeats are averaged."""
    data = pd.read_csv(data_file("pool_crossed_barrel.csv"))
    pool = data.groupby(["n", "theta", "r", "t"]).toughness.mean().reset_index().to_numpy()
    x, y = pool[:, :-1], pool[:, -1]
    is_top = y >= np.sort(y)[-30]
    rows: list[int] = []
    while is_top[rows].sum() < 24:
        rows.extend(kriga.suggest(x[rows], y[rows], goal="max", candidates=x, seed=seed).rows)
    return len(rows)


def frameworks(seed: int) -> float:
    """Simulated hours until the most selective framework has had its costly simulation."""
    data = pd.read_csv(data_file("multi_fidelity_cofs.csv"))
    x = data.loc[:, "pore_diameter":"frac_metals"].to_numpy()
    results = data[["low", "high"]].to_numpy()
    hours = data[["low_minutes", "high_minutes"]].to_numpy() / 60
    costs = dict(enumerate(hours.mean(axis=0)))
    rows: list[int] = []
    levels: list[int] = []
    while (results[:, 1].argmax(), 1) not in zip(rows, levels, strict=True):
        runs = np.column_stack([x[rows], levels])
        chosen = kriga.suggest(
            runs,
            results[rows, levels],
            goal="max",
            candidates=x,
            fidelity="x14",
            costs=costs,
            seed=seed,
        )
        rows.append(chosen.rows[0])
        levels.append(int(chosen.x[0, -1]))
    return hours[rows, levels].sum()


def run(quick: bool) -> Iterator[Table]:
    seeds = range(2 if quick else 30)
    table = Table(f"Over {len(seeds)} seeds.", ["pool", "figure", "kriga", "published"])
    early, late = np.mean([arylation(seed) for seed in seeds], axis=0)
    table.add("direct arylation", "mean best yield after 30 runs", f"{early:.1f}", "97.5")
    table.add("direct arylation", "after 50 runs", f"{late:.1f}", "99.8")
    hours = [frameworks(seed) for seed in seeds]
    table.add("frameworks", "median hours to find the best", f"{np.median(hours):.0f}", "48")
    table.add("frameworks", "mean hours", f"{np.mean(hours):.0f}", "")
    runs = np.median([crossed_barrel(seed) for seed in seeds[:10]])
    table.add(
        "crossed barrel, 10 seeds", "median runs to find 24 of the best 30", f"{runs:.0f}", "165"
    )
    yield table
