import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def rng():
    """Random numbers for a test that must pass on any draw; KRIGA_SEED makes another."""
    return np.random.default_rng(int(os.environ.get("KRIGA_SEED", "0")))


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


@pytest.fixture(scope="session")
def gpu():
    """The GPU's name; without one the test is skipped."""
    import kriga

    try:
        return kriga.GP(noise=1).condition([0, 1], [0, 1], device="cuda").report.solver.device
    except kriga.UnsupportedError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def with_stand_in(build_folder):
    """The environment of a process whose GPU is tests/card/stand_in.hpp."""
    folders = [str(build_folder / "tests/stand_in"), os.environ.get("LD_LIBRARY_PATH")]
    return os.environ | {"LD_LIBRARY_PATH": ":".join(filter(None, folders))}


def cmake(*arguments):
    done = subprocess.run(["cmake", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def prefix(build_folder, tmp_path_factory):
    """A folder in which the library and the command are installed."""
    folder = tmp_path_factory.mktemp("prefix")
    cmake("--install", build_folder, "--prefix", folder)
    return folder


@pytest.fixture(scope="session")
def compile_program(prefix, repository, tmp_path_factory):
    """compile_program(source, flags) builds one C++ file as a user's project would."""
    folder = tmp_path_factory.mktemp("user")

    def build(source, flags=""):
        options = [
            f"-DCMAKE_PREFIX_PATH={prefix}",
            f"-DSOURCE={source}",
            f"-DCMAKE_CXX_FLAGS={flags}",
        ]
        cmake("-S", repository / "tests/package", "-B", folder, "-G", "Ninja", *options)
        cmake("--build", folder)
        return folder / "program"

    return build
