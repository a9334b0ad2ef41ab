"""How good the automatic fit is, with no options: errors, and how often its intervals hold."""

import statistics
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

import kriga
from harness import Table, data_file

# Test RMSE of scikit-learn 1.9 on the same rows, standardised: a constant times Matérn 5/2 with one
# length an input, plus white noise.
RECIPE = {
    "yacht": 0.390,
    "energy": 0.434,
    "concrete": 5.05,
    "wine_red": 0.618,
    "kin8nm": 0.0808,
    "power_plant": 4.15,
}


def uci(quick: bool) -> Table:
    table = Table(
        "The automatic fit on raw units, from the first 2,000 training rows at most.",
        ["set", "kernel", "scale", "test RMSE", "of scikit-learn's recipe", "95% intervals cover"],
    )
    ratios, covered, rows = [], 0.0, 0
    for name, recipe in list(RECIPE.items())[: 2 if quick else None]:
        frame = pd.read_csv(data_file(f"uci_{name}.csv"))
        split = frame.pop("split")
        train, test = frame[split == "train"][:2000], frame[split == "test"]
        post = kriga.fit(train.iloc[:, :-1], train.iloc[:, -1])
        scores = post.predict(test).score(test.iloc[:, -1])
        ratios.append(scores.rmse / recipe)
        covered, rows = covered + scores.coverage * len(test), rows + len(test)
        family = post.kernel.formula.partition("(")[0]
        table.add(
            name,
            family,
            post.transform,
            f"{scores.rmse:.3g}",
            f"{ratios[-1]:.3f}",
            f"{scores.coverage:.1%}",
        )
    table.add(
        "together", "", "", "", f"{statistics.geometric_mean(ratios):.3f}", f"{covered / rows:.1%}"
    )
    return table


def known_processes(count: int, plug_in: bool) -> tuple[float, float]:
    """Coverage of y and of f: 100 rows, each smoothness, 1, 2 and 5 inputs."""
    designs = list(product(("matern12", "matern32", "matern52", "rbf"), (1, 2, 5)))
    hits = []
    for seed in range(count):
        family, inputs = designs[seed % len(designs)]
        random = np.random.default_rng(seed)
        x = random.uniform(size=(300, inputs))
        lengths = random.uniform(0.1, 0.5, inputs) * np.sqrt(inputs)
        f = kriga.GP(f"{family}(length={lengths.tolist()})").sample(x, seed=seed)[0]
        y = f + random.normal(0, random.uniform(0.1, 0.5), 300)
        p = kriga.fit(x[:100], y[:100], plug_in=plug_in).predict(x[100:])
        hits.append((p.score(y[100:]).coverage, np.mean(np.abs(f[100:] - p.mean) <= 1.96 * p.sd_f)))
    of_y, of_f = np.mean(hits, axis=0)
    return of_y, of_f


def twenty_rows(name: str, plug_in: bool) -> float:
    values = pd.read_csv(data_file(f"uci_{name}.csv")).drop(columns="split").to_numpy()
    shares = []
    for seed in range(20):
        train, test = np.split(np.random.default_rng(seed).permutation(values), [20])
        post = kriga.fit(train[:, :-1], train[:, -1], plug_in=plug_in)
        shares.append(post.predict(test[:, :-1]).score(test[:, -1]).coverage)
    return float(np.mean(shares))


def coverage(quick: bool) -> Table:
    table = Table("How often 95% intervals hold.", ["data", "default", "plug-in hyperparameters"])
    count = 24 if quick else 300
    shares = zip(known_processes(count, False), known_processes(count, True), strict=True)
    for what, both in zip("yf", shares, strict=True):
        table.add(f"{what}, over {count} draws from known processes", *(f"{s:.1%}" for s in both))
    for name in ("yacht", "concrete"):
        both = twenty_rows(name, False), twenty_rows(name, True)
        table.add(f"{name}, from 20 random rows, over 20 draws", *(f"{s:.1%}" for s in both))
    return table


def forecasts() -> Table:
    table = Table(
        "Forecasts.", ["series", "from", "months", "scale", "cycles", "RMSE", "95% intervals cover"]
    )
    co2 = pd.read_csv(data_file("co2_mauna_loa_monthly.csv"), parse_dates=["month"])
    airline = pd.read_csv(data_file("airline_passengers.csv"), parse_dates=["month"])
    for name, frame, year, months in (
        ("CO2", co2[["month", "co2_ppm"]], 2016, 126),
        *(("airline passengers", airline, year, 24) for year in (1959, 1958, 1957)),
    ):
        train, test = frame[frame.month.dt.year < year], frame[frame.month.dt.year >= year][:months]
        post = kriga.fit(train.iloc[:, :-1], train.iloc[:, -1])
        scores = post.predict(test).score(test.iloc[:, -1])
        cycles = ", ".join(f"{c.period / 365.2425:.4f} y, {c.kind}" for c in post.report.cycles)
        table.add(
            name,
            str(year),
            months,
            post.transform,
            cycles,
            f"{scores.rmse:.3g}",
            f"{scores.coverage:.0%}",
        )
    return table


def run(quick: bool) -> Iterator[Table]:
    yield coverage(quick)
    yield uci(quick)
    yield forecasts()
