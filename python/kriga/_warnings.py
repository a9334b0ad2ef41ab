from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .errors import KrigaWarning

_silent = ContextVar("silent", default=False)


@contextmanager
def held_back() -> Iterator[None]:
    """Drops this thread's notes. The filters of `warnings` would be every thread's."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def warn(notes: Iterable[str]) -> None:
    """Issues each note at the line outside the package that led to it."""
    for note in () if _silent.get() else notes:
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "kriga":
            level, frame = level + 1, frame.f_back
        warnings.warn(note, KrigaWarning, stacklevel=level)
