import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def data_file():
    """data_file("meuse.csv") is that file in KRIGA_DATA; without it the test is skipped."""

    def find(name):
        folder = os.environ.get("KRIGA_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"needs {name} in the folder that KRIGA_DATA names")
        return Path(folder).resolve() / name

    return find


@pytest.fixture(scope="session")
def build_folder():
    """The CMake build whose Python package is on PYTHONPATH."""
    import kriga

    folder = Path(kriga.__file__).absolute().parents[2]
    if not (folder / "CMakeCache.txt").exists():
        pytest.skip("needs the package of a build folder, as `make test` arranges")
    return folder
