"""The automatic fit's accuracy and time on both sides of each size at which it changes its ways."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import kriga
from harness import Array, Table, duration, timed
from suites.vecchia import split

# Inputs, kernel and noise.
FIELDS = {
    "a rough map": (2, "matern12(length=0.2)", 0.1),
    "a smooth map under heavy noise": (2, "matern52(length=0.3)", 1.0),
    "20 inputs": (20, "matern52(length=3)", 0.1),
    "6 inputs, almost no noise": (6, "rbf(length=0.7)", 1e-3),
}
POINTS = 1500
# The last rows for: probes about the optimum; a table that is its own sample; full revisions; a
# series that is its own sample; three second chances; integration; two chances; one; dense
# learning; ellipses on all rows; dense conditioning.
SWITCHES = (256, 300, 400, 480, 600, 640, 800, 1000, 3000, 6000, 12_000)

Problem = tuple[str, Array, Array, Array, Array]


def problems(rows: int) -> Iterator[Problem]:
    for name, (inputs, kernel, noise) in FIELDS.items():
        random = np.random.default_rng(0)
        x = random.uniform(size=(rows + POINTS, inputs))
        f = kriga.GP(kernel).sample_functions(1, seed=0)(x)[0]
        yield name, x[:rows], f[:rows] + random.normal(0, noise, rows), x[rows:], f[rows:]
    x, y, new, observed = split("uci_kin40k", 1)
    yield "kin40k", x[:rows], y[:rows], new[:POINTS], observed[:POINTS]


def series(rows: int) -> Iterator[Problem]:
    random = np.random.default_rng(0)
    total = rows + POINTS
    steps = random.permutation(total).astype(float)
    uneven = random.uniform(0, 10, total)
    walk = np.cumsum(random.normal(0, 0.05, total))[steps.astype(int)]
    for name, t, f in (
        ("a smooth series", uneven, np.sin(uneven**2 / 4)),
        ("a rough series", uneven, kriga.GP("matern12").sample_functions(1, seed=0)(uneven)[0]),
        ("a walk with a season", steps, walk + np.sin(2 * np.pi * steps / 24)),
    ):
        yield name, t[:rows], f[:rows] + random.normal(0, 0.1, rows), t[rows:], f[rows:]


def run(quick: bool) -> Iterator[Table]:
    table = Table(
        f"The automatic fit's RMSE at {POINTS:,} new points: against f itself for simulated data, "
        "which shows more than against y. Then the mean of sd_f, above over below, and the fit's "
        "time.",
        ["switch", "data", "below", "above", "ratio", "of sd_f", "time below", "above", "ratio"],
    )
    for rows in (640,) if quick else SWITCHES:
        for name, x, y, new, truth in (*series(rows + 1), *problems(rows + 1)):
            fits = [timed(partial(kriga.fit, x[:n], y[:n]), budget=0.3) for n in (rows, rows + 1)]
            sides = [post.predict(new) for _, post in fits]
            below, above = (np.sqrt(np.mean((p.mean - truth) ** 2)) for p in sides)
            widening = sides[1].sd_f.mean() / sides[0].sd_f.mean()
            (before, _), (after, _) = fits
            table.add(
                rows,
                name,
                f"{below:.3g}",
                f"{above:.3g}",
                f"{above / below:.3f}",
                f"{widening:.2f}",
                duration(before),
                duration(after),
                f"{after / before:.2f}",
            )
    yield table
