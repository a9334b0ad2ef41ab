"""The peak memory of a dense fit by likelihood, Python and NumPy included."""

import multiprocessing
from collections.abc import Iterator

import kriga
from harness import Table, peak_bytes, simulated


def fit(rows: int, inputs: int) -> int:
    x, y = simulated(rows, inputs)
    # Each evaluation has the same peak, so a start near the optimum only saves time.
    pilot = kriga.GP("matern52").fit(x[: rows // 5], y[: rows // 5], objective="ml", starts=1)
    gp = kriga.GP(pilot.kernel + f"white(sd={pilot.noise})")
    assert gp.fit(x, y, objective="ml", solver="dense", starts=1).report.solver.name == "dense"
    return peak_bytes()


def run(quick: bool) -> Iterator[Table]:
    rows = 1000 if quick else 10_000
    table = Table(
        "A dense fit of Matérn 5/2 with one length an input; the memory is the whole process's.",
        ["n", "inputs", "peak memory", "bytes over n²"],
    )
    inputs = 20
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        peak = pool.apply(fit, (rows, inputs))
    table.add(rows, inputs, f"{peak / 1e6:.0f} MB", f"{peak / rows**2:.2f}")
    yield table
