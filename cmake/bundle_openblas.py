"""Copies the OpenBLAS of the scipy-openblas32 wheel into a folder, under a name of our own.

Under its original name the loader could take it for SciPy's copy, and threadpoolctl would reset
its thread count along with SciPy's. The two names are equally long, so the bytes are swapped in
place and no tool is needed. A second argument says where the wheel is, if not in this Python.
"""

import importlib.metadata
import shutil
import sys
from pathlib import Path

THEIRS, OURS = "libscipy_openblas.so", "libkriga_openblas.so"


def main(folder: Path, search_path: list[str]) -> None:
    wheel = next(importlib.metadata.distributions(name="scipy-openblas32", path=search_path), None)
    if wheel is None:
        sys.exit("scipy-openblas32 is not installed")
    files = [Path(str(file.locate())) for file in wheel.files or []]
    if not any(file.name == THEIRS for file in files):
        sys.exit(f"scipy-openblas32 has no {THEIRS} on this platform")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        if file.name == THEIRS:
            renamed = file.read_bytes().replace(f"{THEIRS}\0".encode(), f"{OURS}\0".encode())
            copy = folder / OURS
            # An untouched file relinks nothing.
            if not copy.exists() or copy.read_bytes() != renamed:
                copy.write_bytes(renamed)
        elif ".so" in file.suffixes:  # The Fortran runtime, in the builds that need it.
            shutil.copy2(file, folder)
        elif file.name.startswith("LICENSE"):
            shutil.copy2(file, folder / "LICENSE.txt")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or sys.path)
