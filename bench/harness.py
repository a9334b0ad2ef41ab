"""What the suites share: the clock, the check that contenders agree, data and tables."""

import os
import re
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Result = TypeVar("Result")


class MissingData(Exception):
    """Ends a suite with a note, not a failure."""


def data_file(name: str) -> Path:
    path = Path(os.environ.get("KRIGA_DATA", "")) / name
    if not path.exists():
        raise MissingData(f"it needs {name} in the folder that KRIGA_DATA names")
    return path


def simulated(rows: int, inputs: int = 8, seed: int = 0) -> tuple[Array, Array]:
    """Standard normal inputs of unequal relevance, and a smooth function of them with noise."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, inputs))
    scaled = x / np.linspace(1, 3, inputs)
    y = np.sin(scaled).sum(axis=1) + scaled[:, 0] * scaled[:, -1] + 0.1 * random.normal(size=rows)
    return x, (y - y.mean()) / y.std()


def timed(work: Callable[[], Result], budget: float = 1.5) -> tuple[float, Result]:
    """The best time in seconds, and the result.

    The work is repeated for `budget` seconds, and at least three times unless that takes ten times
    as long. Other programs and first-call costs only ever add time, hence the best.
    """
    time.sleep(0.2)  # The last contender's idle threads spin for a while.
    times: list[float] = []
    total = 0.0
    while not times or total < (budget if len(times) >= 3 else 10 * budget):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
        total += times[-1]
    return min(times), result


def require_agreement(what: str, ours: ArrayLike, theirs: ArrayLike, tolerance: float) -> None:
    """Fails the suite unless the two differ by `tolerance` of the largest entry at most."""
    gap = np.max(np.abs(np.subtract(ours, theirs))) / np.max(np.abs(theirs))
    if not gap <= tolerance:
        sys.exit(f"{what}: the results differ by {gap:.1e}, where {tolerance:.0e} is allowed")


def race(
    contenders: Mapping[str, Callable[[], Any]], tolerance: float, budget: float = 1.5
) -> dict[str, float]:
    """Each contender's time. All must return the array, or arrays, that the first does."""
    results = {name: timed(work, budget) for name, work in contenders.items()}
    (first, (_, expected)), *others = results.items()
    for name, (_, result) in others:
        pairs = (
            zip(expected, result, strict=True) if type(result) is tuple else [(expected, result)]
        )
        for ours, theirs in pairs:
            require_agreement(f"{first} and {name}", ours, theirs, tolerance)
    return {name: seconds for name, (seconds, _) in results.items()}


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.{3 if seconds < 999 * size else 4}g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def standings(times: Mapping[str, float]) -> list[str]:
    """Table cells: each time, then how many times faster the first is than the best other."""
    ours, *theirs = times.values()
    return [*map(duration, times.values()), f"{min(theirs) / ours:.1f}×"]


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def add(self, *cells: object) -> None:
        self.rows.append([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells])
        print("  ", *self.rows[-1], sep="  ", file=sys.stderr, flush=True)

    def __str__(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return f"{self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def peak_bytes() -> int:
    """Of this process. `getrusage` would count those of the one that started it."""
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(peak)
