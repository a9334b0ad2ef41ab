"""An installed wheel in one process with other copies of its libraries; check-install runs this.

The neighbours are SciPy's OpenBLAS, the oneTBB of the `tbb` package, the system's copies of the
rest, and PyTorch where it is installed. Each library is loaded with RTLD_GLOBAL, before kriga and
after it, and the loader is asked where every symbol was found.
"""

import ctypes
import ctypes.util
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

BINDING = re.compile(r"binding file (.+) \[0\] to (.+) \[0\]: normal symbol `([^']+)'")
RUNTIME = re.compile(r"(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so|(lib)?python)")
STANDARD_LIBRARY = re.compile(r"_Z[A-Z]*S[a-z]")


def folder_of(package: str) -> Path:
    return Path(importlib.util.find_spec(package).origin).parent


def use_kriga() -> None:
    import kriga

    x = np.random.default_rng(0).uniform(size=(600, 2))
    with kriga.Execution(threads=2):
        posterior = kriga.GP("matern52").fit(x, np.sin(6 * x).sum(axis=1))
    print(posterior.predict(x[:9] / 2).mean.tobytes().hex())


def use_neighbours() -> None:
    import scipy.linalg

    (openblas,) = (folder_of("scipy").parent / "scipy.libs").glob("libscipy_openblas*")
    systems = map(ctypes.util.find_library, ["expat", "fmt", "hwy", "minizip", "utf8proc"])
    for library in [openblas, *filter(None, systems)]:
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    tbb = ctypes.CDLL(Path(sys.prefix) / "lib/libtbb.so.12", ctypes.RTLD_GLOBAL)
    # tbb::this_task_arena::max_concurrency(), which starts that scheduler.
    assert tbb._ZN3tbb6detail2r115max_concurrencyEPKNS0_2d115task_arena_baseE(None) >= 1
    assert scipy.linalg.cholesky(4 * np.eye(500)).trace() == 1000
    if importlib.util.find_spec("torch"):
        import torch

        assert torch.linalg.cholesky(4 * torch.eye(500)).trace() == 1000


def check_bindings(log: str) -> None:
    package = f"{folder_of('kriga')}/"
    inside, crossing = 0, []
    for user, owner, symbol in BINDING.findall(log):
        if RUNTIME.match(Path(owner).name) or STANDARD_LIBRARY.match(symbol):
            continue
        if user.startswith(package) != owner.startswith(package):
            crossing.append(f"{Path(user).name} takes {symbol} from {owner}")
        elif user.startswith(package):
            inside += "3tbb" in symbol
    assert not crossing, "\n".join([f"{len(crossing)} symbols cross, such as", *crossing[:10]])
    assert inside, "the log shows no use of the package's own oneTBB"


def predictions_after(*steps: str) -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": f"{scratch}/log"}
        output = subprocess.check_output([sys.executable, __file__, *steps], env=environment)
        check_bindings("".join(log.read_text() for log in Path(scratch).iterdir()))
    return set(output.decode().split())


def main(steps: list[str]) -> None:
    for step in steps:
        {"kriga": use_kriga, "neighbours": use_neighbours}[step]()
    if not steps:
        before = predictions_after("kriga", "neighbours", "kriga")
        assert len(before) == 1, "neighbours that come later change kriga's results"
        assert predictions_after("neighbours", "kriga", "neighbours") == before


if __name__ == "__main__":
    main(sys.argv[1:])
