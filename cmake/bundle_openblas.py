"""Copies the OpenBLAS of the scipy-openblas32 wheel into a folder, under a name of our own.

Under its original name the loader could take it for SciPy's copy, and threadpoolctl would reset
its thread count along with SciPy's. The two names are equally long, so the bytes are swapped in
place and no tool is needed.
"""

import importlib.metadata
import shutil
import sys
from pathlib import Path

THEIRS, OURS = "libscipy_openblas.so", "libkriga_openblas.so"


def main(folder: Path) -> None:
    files = [
        Path(str(file.locate())) for file in importlib.metadata.files("scipy-openblas32") or []
    ]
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
            shutil.copy2(file, folder / "OpenBLAS.txt")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
