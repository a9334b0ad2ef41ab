"""Starts the `kriga` command that the wheel holds.

This is outside the `kriga` package so that starting the command does not import NumPy.
"""

import os
import signal
import sys


def main() -> None:
    command = os.path.join(os.path.dirname(os.path.dirname(__file__)), "kriga", "bin", "kriga")
    # Python ignores the first two, and the command would inherit that. Of Ctrl-C it only makes a
    # note for later, which would be lost with the interpreter.
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command, ["kriga", *sys.argv[1:]])
