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


@pytest.mark.parametrize("flags", ["-UEIGEN_MAX_ALIGN_BYTES", "-DEIGEN_MALLOC_ALREADY_ALIGNED=1"])
def test_a_program_that_would_allocate_otherwise_does_not_compile(compile_program, flags):
    with pytest.raises(AssertionError, match="kriga needs -DEIGEN_MAX_ALIGN_BYTES=64"):
        compile_program(Path(__file__).with_name("program.cpp"), flags)


@pytest.mark.parametrize(("wanted", "found"), [("0.1", True), ("0.2", True), ("0.3", False)])
def test_it_serves_programs_written_for_earlier_versions(prefix, tmp_path, wanted, found):
    project = Path(__file__).parent
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DWANTED={wanted}", "-DSOURCE=program.cpp"]
    command = ["cmake", "-S", project, "-B", tmp_path, "-G", "Ninja", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == found, done.stderr


def test_the_installed_command_needs_no_build_folder(prefix, build_folder):
    command = prefix / "bin" / "kriga"
    assert b"kriga" in subprocess.check_output([command, "--version"])
    assert str(build_folder) not in subprocess.check_output(["ldd", command], text=True)
