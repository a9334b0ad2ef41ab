"""The time and the peak memory of one job, in a process of its own."""

import multiprocessing
import re
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    bytes: float


class Failed(Exception):
    """With the job's own message."""


class TooSlow(Exception):
    pass


def of_program(arguments: list[str], folder: Path, limit: int) -> Cost:
    """The arguments are those of bench/survey.cpp."""
    result = subprocess.run(
        ["kriga_survey", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.alarm(limit),
    )
    if result.returncode == -signal.SIGALRM:
        raise TooSlow
    if result.returncode != 0:
        raise Failed(result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}")
    return Cost(*map(float, result.stdout.split()))


def of_python(prepare: Callable[[], Callable[[], object]], limit: int) -> Cost:
    """Of the work that `prepare` returns. Both run in a fork."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def measure() -> None:
        signal.alarm(limit)
        try:
            work = prepare()
            Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
            started = time.perf_counter()
            work()
            seconds = time.perf_counter() - started
            (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
            sender.send(Cost(seconds, 1024 * int(peak)))
        except Exception as error:
            sender.send(str(error)[:1000])

    process = multiprocessing.get_context("fork").Process(target=measure)
    process.start()
    process.join()
    if process.exitcode == -signal.SIGALRM:
        raise TooSlow
    result = receiver.recv() if process.exitcode == 0 else f"status {process.exitcode}"
    if isinstance(result, str):
        raise Failed(result)
    return result
