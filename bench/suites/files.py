"""Reading and writing tables, beside pandas; and what a report adds to a fit."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from harness import Table, duration, require_agreement, timed
from processes import of_program

REPEATS = 3


def best(folder: Path, *arguments: str) -> float:
    return min(of_program(list(arguments), folder, limit=600).seconds for _ in range(REPEATS))


def numbers(rows: int, columns: int = 4) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(size=(rows, columns))
    return pd.DataFrame(values, columns=[*(f"x{j}" for j in range(1, columns)), "y"])


def kinds_of_file(rows: int) -> Iterator[tuple[str, pd.DataFrame, dict, dict]]:
    """A frame, how to write it, and what pandas must be told to read it."""
    plain = numbers(rows)
    short = plain.round(6)
    minutes = pd.date_range("2020-01-01", periods=rows, freq="min")
    sites = np.random.default_rng(0).choice([f"site {k}" for k in range(50)], rows)
    commas = {"sep": ";", "decimal": ","}
    gzip = {"compression": {"method": "gzip", "compresslevel": 1}}
    yield "4 numbers, in full", plain, {}, {}
    yield "4 numbers, to 6 decimals", short, {}, {}
    yield "a date and 3 numbers", short.assign(x1=minutes), {}, {"parse_dates": ["x1"]}
    yield "a label and 3 numbers", short.assign(x1=sites), {}, {"dtype": {"x1": "category"}}
    yield "4 numbers in quotes", short, {"quoting": 1}, {}
    yield "4 numbers with decimal commas", short, commas, commas
    yield "4 numbers, gzipped", short, gzip, {"compression": "gzip"}
    yield "1,000 numbers", numbers(rows // 250, 1000).round(6), {}, {}


def reading(rows: int, folder: Path) -> Table:
    table = Table(
        "Reading a table into numbers. kriga works out the layout and each column's kind, and "
        "pandas's C engine is told them; it reads a workbook with openpyxl.",
        ["each row has", "rows", "MB", "kriga", "pandas", "kriga over pandas"],
    )

    def add(name: str, count: int, path: Path, peer: Callable[[Path], pd.DataFrame]) -> None:
        ours = best(folder, "read", path.name)
        theirs, _ = timed(partial(peer, path), budget=0.5)
        size = f"{path.stat().st_size / 1e6:.0f}"
        table.add(name, count, size, duration(ours), duration(theirs), f"{ours / theirs:.2f}")

    for name, frame, writing, told in kinds_of_file(rows):
        frame.to_csv(folder / "table.csv", index=False, **writing)
        add(name, len(frame), folder / "table.csv", partial(pd.read_csv, **told))
    sheet = numbers(rows // 10).round(6)
    sheet["x1"] = pd.date_range("2020-01-01", periods=len(sheet), freq="min")
    sheet.to_excel(folder / "table.xlsx", index=False, engine="openpyxl")
    peer = partial(pd.read_excel, engine="openpyxl")
    add("a date and 3 numbers, in .xlsx", len(sheet), folder / "table.xlsx", peer)
    return table


def writing(rows: int, folder: Path) -> Table:
    table = Table(
        "Writing. The command reads the points, predicts from a line, and writes 11 columns; "
        "pandas only reads and writes the same files.",
        ["job", "rows", "kriga", "pandas", "kriga over pandas"],
    )
    frame = numbers(rows)
    frame.to_csv(folder / "table.csv", index=False)
    frame[:100].to_csv(folder / "few.csv", index=False)

    def add(job: str, ours: float, theirs: float) -> None:
        table.add(job, rows, duration(ours), duration(theirs), f"{ours / theirs:.2f}")

    ours = best(folder, "write", "table.csv")
    written = pd.read_csv(folder / "out.csv", float_precision="round_trip")
    require_agreement("what kriga read and wrote", written, frame, 0)
    add(
        "write 4 numbers",
        ours,
        timed(lambda: frame.to_csv(folder / "out.csv", index=False), 0.1)[0],
    )

    fit = "kriga fit few.csv --y y --kernel linear --noise 1 --no-learn -o line.kriga"
    subprocess.run(fit.split(), cwd=folder, check=True, capture_output=True)
    ours = best(folder, "command", "kriga", "predict", "line.kriga", "table.csv", "-o", "out.csv")
    results = pd.read_csv(folder / "out.csv")

    def theirs() -> None:
        pd.read_csv(folder / "table.csv")
        results.to_csv(folder / "out.csv", index=False)

    add("`kriga predict`", ours, timed(theirs, budget=0.1)[0])
    return table


def reported_tables(scale: float) -> Iterator[tuple[str, pd.DataFrame]]:
    """The targets' names start with y."""
    random = np.random.default_rng(0)

    def field(rows: int, inputs: list[str], side: float, targets: int) -> pd.DataFrame:
        x = random.uniform(0, side, (round(scale * rows), len(inputs)))
        waves = np.sin(x @ random.normal(size=(len(inputs), 8)) + np.arange(8))
        y = waves @ random.normal(size=(8, targets)) + 0.2 * random.normal(size=(len(x), targets))
        return pd.DataFrame(np.hstack([x, y]), columns=inputs + [f"y{k}" for k in range(targets)])

    yield "30 targets of 4 inputs", field(300, list("abcd"), 2, 30)
    yield "30 targets on a map", field(300, ["east", "north"], 6, 30)
    yield "30 targets in time", field(1000, ["t"], 50, 30)
    yield "a target of 8 inputs", field(1000, list("abcdefgh"), 1, 1)
    yield "a series", field(2000, ["t"], 100, 1)
    yield "a small map", field(300, ["east", "north"], 6, 1)
    yield "a large map", field(50_000, ["east", "north"], 40, 1)


def reports(scale: float, folder: Path) -> Table:
    table = Table(
        "What `--report` adds to the command's automatic fit.",
        ["data", "rows", "fit", "the report adds", "over the fit"],
    )
    for name, frame in reported_tables(scale):
        frame.to_csv(folder / "table.csv", index=False)
        targets = ",".join(frame.filter(regex="^y"))
        fit = ["command", "kriga", "fit", "table.csv", "--y", targets, "-o", "model.kriga"]
        alone = best(folder, *fit)
        added = max(best(folder, *fit, "--report", "page.html") - alone, 0)
        table.add(name, len(frame), duration(alone), duration(added), f"{added / alone:.2f}")
    return table


def run(quick: bool) -> Iterator[Table]:
    rows = 20_000 if quick else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        yield reading(rows, Path(name))
        yield writing(rows, Path(name))
        yield reports(0.1 if quick else 1, Path(name))
