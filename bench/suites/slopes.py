"""What observed gradients and monotone effects do for the automatic fit."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.stats import qmc

import kriga
from harness import Table, duration


def borehole(x: Any) -> Any:
    well, reach, upper, head, lower, foot, length, conductivity = x.T
    ratio = np.log(reach / well)
    drag = 1 + 2 * length * upper / (ratio * well**2 * conductivity) + upper / lower
    return 2 * np.pi * upper * (head - foot) / (ratio * drag)


def branin(x: Any) -> Any:
    a, b = x.T
    valley = b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10


def ishigami(x: Any) -> Any:
    return np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2


def friedman(x: Any) -> Any:
    a, b, c, d, e = x.T
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


BOREHOLE = (
    [0.05, 100, 63070, 990, 63.1, 700, 1120, 9855],
    [0.15, 50000, 115600, 1110, 116, 820, 1680, 12045],
)
# The function, its box, the runs, and the noise of values and slopes as a share of their sds.
SIMULATORS = {
    "borehole": (borehole, BOREHOLE, 20, 0.0),
    "borehole, 5% noise": (borehole, BOREHOLE, 20, 0.05),
    "Branin": (branin, ([-5, 0], [10, 15]), 15, 0.0),
    "Ishigami": (ishigami, ([-np.pi] * 3, [np.pi] * 3), 40, 0.0),
    "Friedman": (friedman, ([0] * 5, [1] * 5), 20, 0.0),
}
CURVES: dict[str, Callable[[Any], Any]] = {
    "dose and response": lambda x: 1 / (1 + np.exp(-12 * (x - 0.5))),
    "saturating": lambda x: x / (x + 0.1),
    "flat, then rising": lambda x: 2 * np.maximum(x - 0.5, 0),
    "steep between flats": lambda x: 1 / (1 + np.exp(-40 * (x - 0.4))),
    "line": lambda x: x,
}


def judge(x: Any, y: Any, new: Any, truth: Any, **options: Any) -> tuple[float, float, float]:
    """The RMSE against the function, the share of it that the intervals hold, and the seconds."""
    start = time.perf_counter()
    p = kriga.fit(x, y, **options).predict(new, interval="function")
    inside = (p.lower <= truth) & (truth <= p.upper)
    return np.sqrt(np.mean((p.mean - truth) ** 2)), inside.mean(), time.perf_counter() - start


def simulator_draw(name: str, seed: int) -> list[tuple[float, float, float]]:
    function, box, runs, noise = SIMULATORS[name]
    random, width = np.random.default_rng(seed), len(box[0])
    x = qmc.scale(qmc.LatinHypercube(width, seed=seed).random(runs), *box)
    new = random.uniform(*box, (1000, width))
    y = function(x)
    slopes = np.column_stack([function(x + 1e-20j * step).imag * 1e20 for step in np.eye(width)])
    y += noise * y.std() * random.normal(size=runs)
    slopes += noise * slopes.std(0) * random.normal(size=slopes.shape)
    return [judge(x, y, new, function(new), y_gradient=given) for given in (None, slopes)]


def curve_draw(name: str, seed: int) -> list[tuple[float, float, float]]:
    random, new = np.random.default_rng(seed), np.linspace(0, 1, 200)
    x = random.random(20)
    y = CURVES[name](x) + random.normal(0, 0.15, 20)
    return [judge(x, y, new, CURVES[name](new), increasing=given) for given in (None, 0)]


def cells(draws: list[list[tuple[float, float, float]]]) -> list[str]:
    errors, inside, seconds = np.transpose(draws)
    ratios = errors[1] / errors[0]
    return [
        *(f"{one:.3g}" for one in errors.mean(1)),
        f"{errors[1].mean() / errors[0].mean():.3f}",
        f"{ratios.max():.3f}",
        *(f"{one:.0%}" for one in inside.mean(1)),
        duration(seconds[1].mean()),
    ]


def run(quick: bool) -> Iterator[Table]:
    warnings.simplefilter("ignore", kriga.KrigaWarning)
    header = ["RMSE without", "with", "ratio", "worst ratio", "coverage without", "with", "time"]
    count = 2 if quick else 20
    table = Table(
        f"Observed gradients, on {count} Latin hypercubes each. Coverage is of the function, by "
        "95% intervals.",
        ["function", "runs", *header],
    )
    for name, (_, _, runs, _) in SIMULATORS.items():
        table.add(name, runs, *cells([simulator_draw(name, seed) for seed in range(count)]))
    yield table

    table = Table(
        f"`increasing=`, on {2 * count} draws of 20 rows with a noise of 0.15.", ["curve", *header]
    )
    for name in CURVES:
        table.add(name, *cells([curve_draw(name, seed) for seed in range(2 * count)]))
    yield table
