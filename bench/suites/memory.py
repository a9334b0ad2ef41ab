"""The peak memory of a dense fit by likelihood, Python and NumPy included."""

import multiprocessing
import resource
from collections.abc import Iterator

import kriga
from harness import Table, duration, simulated, timed


def fit(rows: int, inputs: int) -> tuple[float, int]:
    x, y = simulated(rows, inputs)
    gp = kriga.GP("matern52")
    seconds, _ = timed(lambda: gp.fit(x, y, objective="ml", solver="dense", starts=1), budget=0)
    return seconds, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def run(quick: bool) -> Iterator[Table]:
    rows = 1000 if quick else 10_000
    table = Table(
        "A dense fit of Matérn 5/2 with one length an input; the memory is the whole process's.",
        ["n", "inputs", "time", "peak memory", "bytes over n²"],
    )
    for inputs in (2, 20):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, peak = pool.apply(fit, (rows, inputs))
        table.add(rows, inputs, duration(seconds), f"{peak / 1e6:.0f} MB", f"{peak / rows**2:.2f}")
    yield table
