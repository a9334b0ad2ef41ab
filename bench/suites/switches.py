"""The accuracy of `auto` with one row fewer, and one more, than where it changes solver."""

from collections.abc import Iterator

import numpy as np

import kriga
from harness import Array, Table
from suites.vecchia import split

# Inputs, kernel and noise.
FIELDS = {
    "a rough map": (2, "matern12(length=0.2)", 0.1),
    "a smooth map under heavy noise": (2, "matern52(length=0.3)", 1.0),
    "20 inputs": (20, "matern52(length=3)", 0.1),
    "6 inputs, almost no noise": (6, "rbf(length=0.7)", 1e-3),
}
POINTS = 1500

Problem = tuple[str, Array, Array, Array, Array]


def problems(rows: int) -> Iterator[Problem]:
    for name, (inputs, kernel, noise) in FIELDS.items():
        random = np.random.default_rng(0)
        x = random.uniform(size=(rows + POINTS, inputs))
        f = kriga.GP(kernel).sample_functions(1, seed=0)(x)[0]
        yield name, x[:rows], f[:rows] + random.normal(0, noise, rows), x[rows:], f[rows:]
    x, y, new, observed = split("uci_kin40k", 1)
    yield "kin40k", x[:rows], y[:rows], new[:POINTS], observed[:POINTS]


def run(quick: bool) -> Iterator[Table]:
    table = Table(
        f"The automatic fit's RMSE at {POINTS:,} new points: against f itself for simulated data, "
        "which shows more than against y. The last column is the mean of sd_f, above over below.",
        ["switch", "data", "below", "above", "ratio", "of sd_f"],
    )
    for rows in (3000,) if quick else (3000, 12_000):
        for name, x, y, new, truth in problems(rows + 1):
            sides = [kriga.fit(x[:n], y[:n]).predict(new) for n in (rows, rows + 1)]
            below, above = (np.sqrt(np.mean((p.mean - truth) ** 2)) for p in sides)
            widening = sides[1].sd_f.mean() / sides[0].sd_f.mean()
            table.add(
                rows,
                name,
                f"{below:.3g}",
                f"{above:.3g}",
                f"{above / below:.3f}",
                f"{widening:.2f}",
            )
    yield table
