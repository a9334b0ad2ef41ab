"""Runs the benchmark suites and prints their tables as Markdown.

A suite is one file in bench/suites with `def run(quick: bool) -> Iterator[Table]`; see harness.py.
Each runs in a process of its own, in which every library has the same number of threads.
"""

import argparse
import importlib
import importlib.metadata
import os
import re
import subprocess
import sys
from pathlib import Path

SUITES = sorted(path.stem for path in Path(__file__).with_name("suites").glob("*.py"))
PEERS = (
    "numpy",
    "scikit-learn",
    "gpytorch",
    "botorch",
    "optuna",
    "torch",
    "george",
    "celerite2",
    "tinygp",
    "pylibkriging",
    "pandas",
    "gpboost",
    "catboost",
    "statsforecast",
)
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def describe_machine(threads: int) -> str:
    import kriga

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    build = kriga.build_info()
    peers = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in PEERS)
    return (
        f"{processor[1] if processor else os.uname().machine}, {threads} threads, float64. "
        f"kriga {build.version} on {build.simd} and {build.blas}; {peers}.\n"
    )


def run_here(name: str, quick: bool) -> None:
    from harness import MissingData

    try:
        for table in importlib.import_module(f"suites.{name}").run(quick):
            print(table, flush=True)
    except MissingData as missing:
        print(f"Skipped the rest of {name}: {missing}.\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(SUITES), help="of %(default)s")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it runs")
    parser.add_argument("--here", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        run_here(options.here, options.quick)
        return 0

    names = options.only.split(",")
    if unknown := set(names) - set(SUITES):
        parser.error(f"there is no suite {min(unknown)}; the suites are {', '.join(SUITES)}")
    print(describe_machine(options.threads), flush=True)
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(options.threads))
    command = [sys.executable, __file__, *sys.argv[1:], "--here"]
    failed = [name for name in names if subprocess.call([*command, name], env=environment)]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
