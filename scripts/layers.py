"""Fails if an include points up the layers that docs/architecture.md draws: layers.py [ROOT]."""

import re
import sys
from pathlib import Path

# From the top. A folder may include those on lower lines, and none on its own.
LAYERS = [
    ["cli", "python/bindings", "cuda"],
    ["src/raster"],
    ["src/roles", "src/report"],
    ["src/table"],
    ["src/cell"],
    ["src/workbook", "src/api"],
    ["src/invert", "src/design", "src/automatic"],
    ["src/store"],
    ["src/assess"],
    ["src/model"],
    ["src/learn"],
    ["src/inference"],
    ["src/likelihood", "src/solver"],
    ["src/card"],
    ["src/kernel"],
    ["src/data"],
    ["src/numeric"],
    ["src/platform"],
]
DEPTH = {folder: depth for depth, folders in enumerate(LAYERS) for folder in folders}
INCLUDE = re.compile(r'^#include "((\w+)/[^"]+)"', re.MULTILINE)
# Only the choice among solvers may know them by name.
ONE_SOLVER = re.compile(r"solver/\w+/")


def faults_in(path: Path, root: Path) -> list[str]:
    name = path.relative_to(root).as_posix()
    own = next((folder for folder in DEPTH if name.startswith(f"{folder}/")), None)
    if own is None:
        return [f"{name} is in no layer"]
    faults = []
    for header, top in INCLUDE.findall(path.read_text()):
        used = f"src/{top}"
        if top == "kriga" or used == own:
            continue
        if DEPTH.get(used, -1) <= DEPTH[own]:
            faults.append(f"{name} includes {header}, which is not below it")
        elif ONE_SOLVER.match(header):
            faults.append(f"{name} includes {header}, which is one solver's own")
    return faults


def main(root: Path) -> int:
    sources = sorted(
        path for top in ("src", "cli", "python", "cuda") for path in (root / top).rglob("*.[ch]pp")
    )
    faults = [fault for path in sources for fault in faults_in(path, root)]
    print(*faults, f"layers: {len(faults)} faults in {len(sources)} files", sep="\n")
    return 1 if faults or not sources else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]))
