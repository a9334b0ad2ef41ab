"""Starts the `kriga` command that the wheel holds.

This is outside the `kriga` package so that starting the command does not import NumPy.
"""

import os
import signal
import sys


def main() -> None:
    command = os.path.join(os.path.dirname(os.path.dirname(__file__)), "kriga", "bin", "kriga")
    # Python ignores these, and the command would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(command, ["kriga", *sys.argv[1:]], {**os.environ, "OPENBLAS_NUM_THREADS": "1"})
