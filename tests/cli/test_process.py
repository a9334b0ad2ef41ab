"""The command as a process: how a shell sees it end, and its threads and limits."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

# More than a pipe holds, so that the command is reading by the time that it is written.
LONG_TABLE = b"x,y\n" + b"1,2\n" * 500_000


@pytest.fixture(params=["built", "through the wheel's entry"])
def start(request, command, repository, tmp_path):
    if request.param == "built":
        return [command]
    shutil.copytree(repository / "python/_kriga_command", tmp_path / "_kriga_command")
    (tmp_path / "kriga/bin").mkdir(parents=True)
    (tmp_path / "kriga/bin/kriga").symlink_to(command)
    return [sys.executable, "-c", "import _kriga_command; _kriga_command.main()"]


def test_ctrl_c_stops_a_shell_loop(start, run):
    loop = ["bash", "-c", 'for i in 1 2; do "$@" fit - --y y; echo went on; done', "bash", *start]
    with subprocess.Popen(
        loop,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as shell:
        shell.stdin.write(LONG_TABLE)
        shell.stdin.flush()
        os.killpg(shell.pid, signal.SIGINT)
        assert (shell.communicate(timeout=60)[0], shell.returncode) == (b"", -signal.SIGINT)


def test_it_starts_with_one_thread_and_all_its_cores(start, run):
    fit = ["fit", "-", "--y", "y", "--threads", "1"]
    with subprocess.Popen([*start, *fit], stdin=subprocess.PIPE) as process:
        process.stdin.write(LONG_TABLE)
        process.stdin.flush()
        threads, cores = os.listdir(f"/proc/{process.pid}/task"), os.sched_getaffinity(process.pid)
        process.kill()
    assert (len(threads), cores) == (1, os.sched_getaffinity(0))


def test_under_any_limit_on_memory_it_succeeds_or_says_why(command, run, write):
    x = np.linspace(0, 10, 700)
    write("long.csv", x=x, y=np.sin(x))
    fit = "fit long.csv --y y --kernel rbf --noise .1 --no-learn --solver dense -o model.kriga"
    outcomes = []
    for megabytes in [600, *range(240, 0, -12)]:  # A system's OpenBLAS needs the first.
        limit = (megabytes << 20,) * 2
        options = {
            "preexec_fn": lambda limit=limit: resource.setrlimit(resource.RLIMIT_AS, limit),
            "capture_output": True,
        }
        if subprocess.run([command, "--version"], check=False, **options).returncode != 0:
            break  # Its libraries no longer load.
        done = subprocess.run([command, *fit.split()], check=False, text=True, **options)
        assert (done.returncode, done.stderr[:6]) in [(0, ""), (1, "kriga:")], done.stderr
        outcomes.append(done.returncode)
    assert (outcomes[0], outcomes[-1]) == (0, 1)
    assert Path("model.kriga").exists()
