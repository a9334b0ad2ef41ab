"""Loads the extension so that its own copy of OpenBLAS starts no threads.

OpenBLAS starts one thread a core when it is loaded, unless the environment says otherwise, and
kriga only ever calls it on one. NumPy is loaded first, so that its copy never sees the setting.
"""

import mmap
import os

import numpy  # noqa: F401

from .errors import LimitError

# OpenBLAS ends the process if, once it is loaded, there is no room for its first buffer.
try:
    mmap.mmap(-1, 80 << 20, flags=mmap.MAP_PRIVATE).close()
except OSError:
    raise LimitError("loading kriga needs 84 MB of memory; see ulimit -v and -d") from None

_VARIABLE = "OPENBLAS_NUM_THREADS"
_previous = os.environ.get(_VARIABLE)
os.environ[_VARIABLE] = "1"
try:
    from . import _core  # noqa: F401
finally:
    if _previous is None:
        del os.environ[_VARIABLE]
    else:
        os.environ[_VARIABLE] = _previous
