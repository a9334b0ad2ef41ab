"""Loads the extension so that its own copy of OpenBLAS starts no threads.

OpenBLAS starts one thread a core when it is loaded, unless the environment says otherwise, and
kriga only ever calls it on one. NumPy is loaded first, so that its copy never sees the setting.
"""

import os

import numpy  # noqa: F401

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
