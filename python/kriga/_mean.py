from __future__ import annotations

from . import _core
from ._arrays import BatchFunction, batched
from .errors import UnsupportedError


class Mean:
    """The mean function m(x): "constant", "linear", "quadratic", "zero", a number or a function.

    Coefficients of a basis come from generalised least squares, and their uncertainty is part of
    every prediction. A bare function is taken as `Mean.function`.
    """

    __slots__ = ("_native",)
    _native: _core.Mean

    def __init__(self, mean: str | float | BatchFunction | Mean | _core.Mean = "constant") -> None:
        if isinstance(mean, Mean):
            self._native = mean._native
        elif isinstance(mean, _core.Mean):
            self._native = mean
        elif callable(mean):
            self._native = _core.Mean.function(batched(mean, "the mean function"))
        else:
            self._native = _core.Mean(mean if isinstance(mean, str) else float(mean))

    @staticmethod
    def function(known: BatchFunction) -> Mean:
        """A known m(x): `known` goes from (n, d) points to (n,) values."""
        return Mean(_core.Mean.function(batched(known, "the mean function")))

    @staticmethod
    def basis(basis: BatchFunction) -> Mean:
        """m(x) = h(x)ᵀβ with β estimated: `basis` goes from (n, d) points to (n, len(β))."""
        return Mean(_core.Mean.basis(batched(basis, "the mean's basis")))

    @property
    def name(self) -> str:
        return self._native.name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mean):
            return NotImplemented
        same_text = self.name == other.name
        return self._native is other._native or (same_text and not self._native.holds_function)

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Mean({self.name!r})"

    def __deepcopy__(self, memo: object) -> Mean:
        return self

    def __reduce__(self) -> tuple[type[Mean], tuple[str]]:
        if self._native.holds_function:
            raise UnsupportedError("this mean holds a user's function, so it cannot be pickled")
        return Mean, (self.name,)
