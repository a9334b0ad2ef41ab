from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

from . import _core
from .errors import UsageError

Class = TypeVar("Class", bound=type)


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How the kriga calls that this thread makes inside a `with` block are run.

        with kriga.Execution(threads=2, progress=print):
            post = kriga.fit(X, y)

    Every thread count gives the same bits. A GPU agrees with the CPU to rounding, but is exact at
    sizes where the CPU would approximate.

    Attributes:
        threads: 0 means `OMP_NUM_THREADS` where that is set, and otherwise every allowed core.
        device: "cpu", "cuda", or "auto" for that of an outer block, and otherwise a GPU where
            there is one and the job gains by it.
        progress: Called with each stage of long work and the fraction of it done, or None.
        interrupted: Polled some ten times a second; True makes the work raise `Interrupted`.
    """

    threads: int = 0
    device: str = "auto"
    progress: Callable[[str, float | None], None] | None = None
    interrupted: Callable[[], bool] | None = None

    def __enter__(self) -> None:
        if self.threads < 0:
            raise UsageError(f"threads must be 0 or more, not {self.threads}")
        interrupted = self.interrupted
        stop = None if interrupted is None else lambda: bool(interrupted())
        _core.enter_execution(self.threads, self.device, self.progress, stop)

    def __exit__(self, *exception: object) -> None:
        _core.exit_execution()


@contextmanager
def on_device(device: str) -> Iterator[None]:
    """Changes only the device of the `Execution` in force, and with "auto" nothing."""
    _core.enter_device(device)
    try:
        yield
    finally:
        _core.exit_execution()


def keeps_device(cls: Class) -> Class:
    """Runs each public method and property on `self._device`, unless an `Execution` names one."""

    def kept(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def run(self: Any, /, *arguments: Any, **options: Any) -> Any:
            if self._device == "auto" or _core.device_in_force() != "auto":
                return method(self, *arguments, **options)
            with on_device(self._device):
                return method(self, *arguments, **options)

        return run

    for name, member in list(vars(cls).items()):
        if name.startswith("_") and name not in ("__str__", "__repr__", "__reduce__"):
            continue
        if isfunction(member):
            setattr(cls, name, kept(member))
        elif isinstance(member, property) and member.fget:
            setattr(cls, name, property(kept(member.fget)))
    return cls
