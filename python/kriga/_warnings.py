from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable

from .errors import KrigaWarning


def warn(notes: Iterable[str]) -> None:
    """Issues each note at the line outside the package that led to it."""
    for note in notes:
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "kriga":
            level, frame = level + 1, frame.f_back
        warnings.warn(note, KrigaWarning, stacklevel=level)
