import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

LONG_PREDICTION = ["predict", "wave.kriga", "--grid", "x=0:1:5000000"]


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def start_replacing(command, name):
    """A process that is in the middle of writing a new version of this file."""
    Path(name).write_text("old")
    before = set(os.listdir())
    process = subprocess.Popen([command, *LONG_PREDICTION, "-o", name], stderr=subprocess.PIPE)
    while not any(os.path.getsize(new) for new in set(os.listdir()) - before):
        assert process.poll() is None
        time.sleep(0.005)
    return process


def test_killed_while_saving_leaves_the_old_file(command, wave):
    with start_replacing(command, "out.csv") as process:
        process.kill()
    assert Path("out.csv").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_while_saving_leaves_nothing_new(command, wave, number):
    with start_replacing(command, "out.csv") as process:
        process.send_signal(number)
        assert (process.wait(10), process.stderr.read()) == (-number, b"")
    assert sorted(files()) == ["out.csv", "wave.csv", "wave.kriga"]
    assert Path("out.csv").read_text() == "old"


def test_interrupted_while_fitting(command, run):
    rows = np.random.default_rng(0).uniform(size=(6000, 4))
    arguments = [command, "fit", "-", "--y", "y", "-o", "m.kriga"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as process:
        np.savetxt(process.stdin, rows, header="a b c y")
        process.stdin.close()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(5) == -signal.SIGINT
    assert files() == {}


@pytest.mark.parametrize(
    "arguments",
    [
        "fit wave.csv --y y --kernel rbf -o wave.kriga",
        "update wave.kriga wave.csv -o wave.kriga",
        "predict wave.kriga wave.csv -o old.txt",
        "show wave.kriga --report old.txt",
    ],
)
def test_out_of_space_leaves_the_old_file(run, wave, arguments):
    Path("old.txt").write_text("old")
    before = files()

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    assert "cannot write" in run(arguments, status=1, preexec_fn=small_disk).err
    assert files() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "fit wave.csv --y y -o ./wave.csv",
        "fit wave.csv --y y --report link.csv",
        "fit wave.csv --y y -o both --report ./both",
        "predict wave.kriga wave.csv -o wave.csv",
        "predict wave.kriga wave.csv -o wave.kriga",
        "sample --kernel rbf link.csv -o wave.csv",
        "update wave.kriga wave.csv -o wave.csv",
        "cv wave.kriga -o wave.kriga",
        "show wave.kriga --report wave.kriga",
    ],
)
def test_an_output_never_replaces_an_input(run, wave, arguments):
    Path("link.csv").symlink_to("wave.csv")
    before = files()
    run(arguments, status=2)
    assert files() == before


def test_nor_one_that_came_through_standard_input(command, wave):
    before = files()
    with Path("wave.csv").open() as table:
        arguments = [command, "predict", "wave.kriga", "-", "-o", "wave.csv"]
        assert subprocess.run(arguments, stdin=table, check=False).returncode == 2
    assert files() == before


def test_a_bad_output_path_is_refused_before_the_work(run):
    assert "cannot write absent/m" in run("fit - --y y -o absent/m", status=1).err


def test_a_closed_pipe_ends_quietly(command, wave):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([command, *LONG_PREDICTION], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(10), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize(
    ("arguments", "table"),
    [
        (["fit", "-", "--y", "y"], b"x,y\n" + b"1" * 5_000_000),
        (["fit", "-", "--y", "y"], b'x,y\n"' + b"1,2\n" * 2_000_000),
        (["fit", "-", "--y", "y"], b"x," * 10_000 + b"y\n"),
        (["predict", "wave.kriga", "--grid", "x=0:1:1e300"], b""),
        (["sample", "--kernel", "rbf", "--grid", "a=0:1:5000", "b=0:1:5000"], b""),
        (["sample", "--kernel", "rbf", "--grid", "t=1900-01:2100-01:1s"], b""),
    ],
    ids=["line", "quote", "columns", "grid", "grid of two", "grid of times"],
)
def test_limits_are_named(run, wave, arguments, table):
    assert "limit of" in run("", *arguments, stdin=table, status=1).err


@pytest.mark.parametrize(
    "formula", ["(" * 5000 + "rbf" + ")" * 5000, "rbf+" * 5000 + "rbf"], ids=["depth", "terms"]
)
def test_a_formula_past_a_limit_is_bad_usage(run, formula):
    assert len(run("sample --grid x=1 --kernel", formula, status=2).err) < 500


def test_a_job_too_large_for_memory_is_refused(run, wave):
    assert "TB of memory" in run("sample wave.kriga --grid x=0:1:1e6 -n 100000", status=1).err


def test_a_table_too_long_for_memory_is_refused_before_its_end(run):
    def confine():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    Path("long.csv").write_bytes(b"x,y\n" + b"1,2\n" * 2_000_000 + b"1,2,3\n")
    assert "give fewer rows" in run("fit long.csv --y y", status=1, preexec_fn=confine).err


def test_reading_takes_little_more_memory_than_the_numbers(command, run):
    def peak_bytes(rows):
        # The table is read whole before the fit refuses its last latitude.
        table = b"lat,lon,y\n" + b"12.3456789012345,12.3456789012345,0.123456789012345\n" * rows
        Path("big.csv").write_bytes(table + b"99,0,0\n")
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        fit = [command, "fit", "big.csv", "--y", "y", "--lat-lon", "lat,lon"]
        done = subprocess.run(
            [sys.executable, "-c", measure, *fit], capture_output=True, check=True
        )
        assert f"line {rows + 2}" in done.stderr.decode()
        return 1024 * int(done.stdout)

    assert peak_bytes(1_000_000) - peak_bytes(1) < 3 * (1_000_000 * 3 * 8)
