from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from . import _core
from .errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How the kriga calls that this thread makes inside a `with` block are run.

        with kriga.Execution(threads=2, progress=print):
            post = kriga.fit(X, y)

    None of it changes a result: every thread count gives the same bits.

    Attributes:
        threads: 0 means `OMP_NUM_THREADS` where that is set, and otherwise every allowed core.
        progress: Called with each stage of long work and the fraction of it done, or None.
        interrupted: Polled some ten times a second; True makes the work raise `Interrupted`.
    """

    threads: int = 0
    progress: Callable[[str, float | None], None] | None = None
    interrupted: Callable[[], bool] | None = None

    def __enter__(self) -> None:
        if self.threads < 0:
            raise UsageError(f"threads must be 0 or more, not {self.threads}")
        interrupted = self.interrupted
        stop = None if interrupted is None else lambda: bool(interrupted())
        _core.enter_execution(self.threads, self.progress, stop)

    def __exit__(self, *exception: object) -> None:
        _core.exit_execution()
