"""Sobol's indices of two functions whose indices are known, from a few runs of each."""

import time
from collections.abc import Iterator

import numpy as np
from scipy.stats import qmc, sobol_indices, uniform

import kriga
from harness import Array, Table, duration


def ishigami(x: Array) -> Array:
    return np.sin(x[0]) * (1 + 0.1 * x[2] ** 4) + 7 * np.sin(x[1]) ** 2


def borehole(x: Array) -> Array:
    rw, r, tu, hu, tl, hl, length, kw = x
    spread = np.log(r / rw)
    resistance = spread * (1 + 2 * length * tu / (spread * rw**2 * kw) + tu / tl)
    return 2 * np.pi * tu * (hu - hl) / resistance


BOREHOLE = [
    *((0.05, 0.15), (100, 50_000), (63_070, 115_600), (990, 1110)),
    *((63.1, 116), (700, 820), (1120, 1680), (9855, 12_045)),
]
CASES = (
    (ishigami, [(-np.pi, np.pi)] * 3, ((40, 0), (100, 0), (300, 0), (300, 1))),
    (borehole, BOREHOLE, ((20, 0), (40, 0), (100, 0), (100, 5))),
)


def run(quick: bool) -> Iterator[Table]:
    seeds = 2 if quick else 10
    table = Table(
        "The automatic fit of a Latin hypercube, with `noise=0` if it is exact; means over "
        f"{seeds} seeds. The truth is from SciPy's `sobol_indices` on over a million runs.",
        ["function", "runs", "noise", "worst error", "95% cover", "to 0.001", "widest", "time"],
    )
    for function, bounds, sizes in CASES:
        low, high = np.transpose(bounds)
        laws = [uniform(a, b - a) for a, b in bounds]
        exact = sobol_indices(func=function, n=2**18, dists=laws, rng=0)
        truth = np.concatenate([exact.first_order, exact.total_order])
        for runs, noise in sizes:
            results = []
            for seed in range(seeds):
                x = qmc.scale(qmc.LatinHypercube(len(bounds), rng=seed).random(runs), low, high)
                y = function(x.T) + noise * np.random.default_rng(seed).normal(size=runs)
                post = kriga.GP(noise=None if noise else 0).fit(x, y)
                started = time.perf_counter()
                s = post.sobol(bounds)
                seconds = time.perf_counter() - started
                lower, upper = (
                    np.r_[s.first_lower, s.total_lower],
                    np.r_[s.first_upper, s.total_upper],
                )
                miss = np.maximum(lower - truth, truth - upper)
                covers = np.mean(miss <= 1e-5), np.mean(miss <= 1e-3)  # The truth is out by 1e-5.
                error = np.abs(np.r_[s.first, s.total] - truth).max()
                results.append([error, *covers, (upper - lower).max(), seconds])
            error, cover, nearly, width, seconds = np.mean(results, axis=0)
            cells = (
                f"{error:.4f}",
                f"{cover:.0%}",
                f"{nearly:.0%}",
                f"{width:.3f}",
                duration(seconds),
            )
            table.add(function.__name__, runs, noise, *cells)
    yield table
