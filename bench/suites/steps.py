"""Changes of level: how often the automatic fit finds those that are there, and those that are not.

Each kind of series is drawn many times, under noise of sd 1 unless it says otherwise. A step is
found if the fit has one within three rows of it.
"""

import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import kriga
from harness import Array, Table, duration

# From a generator and the times 0, 1, 2 and so on: the values.
Draw = Callable[[np.random.Generator, Array], Array]


def noise(r: np.random.Generator, t: Array) -> Array:
    return r.standard_normal(len(t))


def wave(r: np.random.Generator, t: Array) -> Array:
    return 5 * np.sin(r.uniform(3, 12) * t / len(t) + r.uniform(0, 6)) + noise(r, t)


def walk(r: np.random.Generator, t: Array) -> Array:
    return np.cumsum(noise(r, t))


def season(r: np.random.Generator, t: Array) -> Array:
    return np.resize(3 * r.standard_normal(12), len(t)) + 0.05 * t + noise(r, t)


def memory(r: np.random.Generator, t: Array) -> Array:
    return np.convolve(noise(r, t), 0.7**t)[: len(t)]


BACKGROUNDS: dict[str, Draw] = {
    "noise": noise,
    "a smooth curve": wave,
    "a random walk": walk,
    "a walk under noise": lambda r, t: 0.3 * walk(r, t) + noise(r, t),
    "a short memory": memory,
    "a season and a trend": season,
    "heavy tails": lambda r, t: r.standard_t(3, len(t)),
    "growth": lambda r, t: np.exp(3 * t / len(t) + 0.03 * walk(r, t)),
    "a steep rise": lambda r, t: 20 * np.tanh((t - r.uniform(0.3, 0.7) * len(t)) / 4) + noise(r, t),
    "a kink, no noise": lambda r, t: np.abs(t - r.uniform(0.3, 0.7) * len(t)),
}
# The background, the rows, and the number and size of the steps.
CASES = [(name, rows, 0, 0.0) for name in BACKGROUNDS for rows in (60, 200)] + [
    ("a random walk", 2000, 0, 0.0),
    ("noise", 100, 1, 1.5),
    ("noise", 100, 1, 3.0),
    ("noise", 200, 4, 3.0),
    ("noise", 2000, 10, 2.0),
    ("a smooth curve", 200, 1, 5.0),
    ("a season and a trend", 120, 1, 4.0),
    ("a random walk", 200, 2, 8.0),
]


def trial(seed: int, name: str, rows: int, count: int, size: float) -> tuple[float, ...]:
    """The share found, whether any step or cycle is false, and the seconds."""
    r = np.random.default_rng([seed, rows])
    t = np.arange(rows, dtype=float)
    places = np.round((np.arange(count) + r.uniform(0.7, 1.3, count)) * rows / (count + 1))
    y = BACKGROUNDS[name](r, t) + size * (t[:, None] >= places) @ r.choice([-1.0, 1.0], count)
    dates = pd.date_range("1850", periods=rows, freq="MS")
    dated = seed % 2 == 0
    started = time.process_time()
    report = kriga.fit({"date": dates} if dated else {"x": t / 10}, y).report
    seconds = time.process_time() - started
    inputs = (dates - pd.Timestamp(0)).days.to_numpy() if dated else t / 10
    found = np.searchsorted(inputs, [step.at for step in report.steps])
    near = np.abs(found[:, None] - places) <= 3
    cyclic = name in ("a smooth curve", "a season and a trend")
    return (
        near.any(axis=0).sum() / max(count, 1),
        len(found) > count,
        bool(report.cycles) and not cyclic,
        seconds,
    )


def run(quick: bool) -> Iterator[Table]:
    draws = 4 if quick else 60
    table = Table(
        f"Of {draws} draws each, half with monthly dates and half along a plain number.",
        ["series", "rows", "steps", "found", "a step too many", "a false cycle", "CPU"],
    )
    for name, rows, count, size in CASES:
        results = [trial(seed, name, rows, count, size) for seed in range(draws)]
        found, extra, cycle, seconds = np.mean(results, axis=0)
        table.add(
            name,
            rows,
            f"{count} of {size:g}" if count else "none",
            f"{found:.0%}" if count else "",
            f"{extra:.0%}",
            f"{cycle:.0%}",
            duration(seconds),
        )
    yield table
