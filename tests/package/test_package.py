"""The installed library, used from a separate CMake project."""

import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("flags", ["", "-O1 -march=native"])
def test_a_program_finds_links_and_runs(compile_program, tmp_path, flags):
    program = compile_program(Path(__file__).with_name("program.cpp"), flags)
    done = subprocess.run([program], cwd=tmp_path, capture_output=True, text=True, check=True)
    error, refusal = done.stdout.split()
    assert float(error) < 0.01
    assert refusal == "refused"


def test_the_installed_command_needs_no_build_folder(prefix, build_folder):
    command = prefix / "bin" / "kriga"
    assert b"kriga" in subprocess.check_output([command, "--version"])
    assert str(build_folder) not in subprocess.check_output(["ldd", command], text=True)
