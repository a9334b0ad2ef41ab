"""What becomes of the file, or the stream, that an output names."""

import errno
import os
import struct
import subprocess
from pathlib import Path

import pytest

import kriga

SAMPLE = "sample --kernel rbf --grid x=0:1:3 -o"


@pytest.mark.parametrize(
    "name", ["/dev/stdout", "/dev/fd/{fd}", "/proc/self/fd/{fd}", "/proc/{pid}/fd/{fd}", "link"]
)
def test_output_to_an_open_stream_appends_to_a_log(command, run, name):
    Path("link").symlink_to("/dev/stdout")
    Path("log").write_text("an earlier line\n")
    with Path("log").open("a") as log:
        arguments = [command, *SAMPLE.split(), name.format(fd=log.fileno(), pid=os.getpid())]
        subprocess.run(arguments, stdout=log, pass_fds=[log.fileno()], check=True)
        log.write("a later line\n")
    lines = Path("log").read_text().splitlines()
    assert lines[:2] + lines[5:] == ["an earlier line", "x,sample_1", "a later line"]


def test_a_report_and_a_summary_share_standard_output(command, run, wave):
    summary = run("show wave.kriga --report page.html").out
    with Path("both").open("w") as both:
        arguments = [command, "show", "wave.kriga", "--report", "/dev/stdout"]
        subprocess.run(arguments, stdout=both, check=True)
    page = Path("page.html").read_text()
    assert Path("both").read_text() in (page + summary, summary + page)


def test_a_loop_of_links_is_an_error(run):
    Path("loop").symlink_to("loop")
    assert "symbolic links" in run(SAMPLE, "loop", status=1).err


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_replaced_file_keeps_its_owner_and_group(run):
    output = Path("draws.csv")
    output.touch()
    output.chmod(0o640)
    os.chown(output, 12345, 23456)
    run(SAMPLE, output)
    now = output.stat()
    assert (now.st_uid, now.st_gid, now.st_mode & 0o777) == (12345, 23456, 0o640)


def test_a_replaced_file_keeps_its_access_list(run):
    # Linux's form of user::rw-, user:12345:rw-, group::---, mask::rw-, other::---.
    rules = [(1, 6, -1), (2, 6, 12345), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    entries = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *rule) for rule in rules)
    Path("draws.csv").touch()
    try:
        os.setxattr("draws.csv", "system.posix_acl_access", entries)
    except OSError as error:
        assert error.errno in (errno.ENOTSUP, errno.EINVAL)
        pytest.skip("this file system takes no such list")
    run(SAMPLE, "draws.csv")
    assert os.getxattr("draws.csv", "system.posix_acl_access") == entries


def test_updates_at_the_same_time_all_succeed_and_lose_no_row(command, wave, write):
    for row in range(8):
        write(f"{row}.csv", x=[row + 0.5], y=[row / 10])
    updates = [
        subprocess.Popen(
            [command, "update", "wave.kriga", f"{row}.csv", "-o", "wave.kriga"],
            stdout=subprocess.DEVNULL,
        )
        for row in range(8)
    ]
    assert [update.wait(120) for update in updates] == [0] * 8
    assert len(kriga.load("wave.kriga").alpha) == 48


def test_an_update_runs_under_a_scripts_own_flock(command, wave, write):
    write("more.csv", x=[0.5], y=[0.5])
    update = [command, "update", "wave.kriga", "more.csv", "-o", "wave.kriga"]
    subprocess.run(["flock", "wave.kriga", *update], check=True, timeout=120)
    assert len(kriga.load("wave.kriga").alpha) == 41


@pytest.mark.parametrize(
    "words",
    [
        "fit none.csv --y y -o out.pkl",
        "fit none.csv --y y --report out.pdf",
        "show none.kriga --report out.png",
        "update none.kriga none.csv -o out.json",
        "predict none.kriga none.csv -o out.TIF",
        "predict none.kriga none.csv -o out.json",
        "predict none.kriga none.csv --json -o out.csv",
        "sample none.kriga none.csv -o out.xls",
        "sample none.kriga none.csv --json -o out.xlsx",
        "cv none.kriga -o out.tsv",
        "invert none.kriga none.csv -o out.csv.gz",
        "invert none.kriga none.csv --density out.nc",
        "invert none.kriga none.csv --report out.svg",
    ],
)
def test_another_format_is_refused_before_any_input_is_read(run, words):
    assert "End its name with" in run(words, status=2).err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["out", "out.CSV", "out.txt", "out.v2", "json.out"])
def test_a_name_that_promises_nothing_else_is_written(run, name):
    run("sample --kernel rbf --grid x=0:1:3 -o", name)
    assert Path(name).read_text().startswith("x,sample_1")
