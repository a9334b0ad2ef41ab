from __future__ import annotations

import numbers

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, BatchFunction, batched, matrix
from ._data import Table, as_inputs
from .errors import FormulaError, UnsupportedError


class Kernel:
    """A covariance function: an immutable tree of terms, built from a formula or with operators.

        k = Kernel("rbf(t, length=90) * periodic(t, period=fixed(1)) + linear(t)")
        wider = 2 * k + "bias(sd=3)"

    Positional arguments of a term are columns; none means all. A keyword is the value in a prior
    and the start in a fit, and `fixed(v)` holds it. `kriga.kernels` has one function a term.
    """

    __slots__ = ("_native",)
    __array_ufunc__ = None  # So that a NumPy number times a kernel is left to __rmul__.
    _native: _core.Kernel

    def __init__(self, formula: str | Kernel | _core.Kernel) -> None:
        if isinstance(formula, str):
            self._native = _core.Kernel(formula)
        elif isinstance(formula, Kernel):
            self._native = formula._native
        elif isinstance(formula, _core.Kernel):
            self._native = formula
        else:
            hint = "; kriga.sklearn takes scikit-learn's" if hasattr(formula, "theta") else ""
            raise TypeError(f"a kernel is a formula or a kriga.Kernel, not {formula!r}{hint}")

    @property
    def formula(self) -> str:
        """Parses back to the same kernel, bit for bit, unless it holds a user's function."""
        return self._native.formula()

    @property
    def named_columns(self) -> list[str]:
        """The columns that the terms name; empty if one takes all inputs or numbers them."""
        return self._native.named_columns()

    def __call__(self, X: Table, Y: Table | None = None) -> Array:
        """K(X, X), (n, n), with `white` terms on the diagonal; or K(X, Y), (n, m), without."""
        a = as_inputs(X)
        return self._native.gram(a) if Y is None else self._native.cross(a, as_inputs(Y, a.columns))

    def __add__(self, other: Kernel | str) -> Kernel:
        return Kernel(self._native.plus(Kernel(other)._native))

    def __radd__(self, other: str) -> Kernel:
        return Kernel(other) + self

    def __mul__(self, other: Kernel | str | float) -> Kernel:
        """A product of kernels, or a multiple whose factor is not negative and never learned."""
        if isinstance(other, numbers.Real | float | int):
            return Kernel(self._native.scaled(float(other)))
        return Kernel(self._native.times(Kernel(other)._native))

    def __rmul__(self, other: str | float) -> Kernel:
        return Kernel(other) * self if isinstance(other, str) else self * other

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Kernel):
            return NotImplemented
        same_text = self.formula == other.formula
        return self._native is other._native or (same_text and not self._holds_function())

    def __hash__(self) -> int:
        return hash(self.formula)

    def __str__(self) -> str:
        return self.formula

    def __repr__(self) -> str:
        return f"Kernel({self.formula!r})"

    def __deepcopy__(self, memo: object) -> Kernel:
        return self

    def __reduce__(self) -> tuple[type[Kernel], tuple[str]]:
        if self._holds_function():
            raise UnsupportedError(f"{self} holds a user's function, so it cannot be pickled")
        return Kernel, (self.formula,)

    def _holds_function(self) -> bool:
        try:
            _core.Kernel(self.formula)
        except FormulaError:
            return True
        return False


def features(map: BatchFunction, covariance: ArrayLike | None = None) -> Kernel:
    """sd² ψ(x)ᵀ Σp ψ(x'): Bayesian linear regression on your own features. Only sd is learned.

    Args:
        map: ψ, from (n, d) points to (n, D) features. It is called on batches, never on pairs.
        covariance: Σp, the weights' prior covariance: a number, (D,) for a diagonal, or (D, D).
            None means the identity.
    """
    prior = np.empty((0, 0)) if covariance is None else matrix(covariance, "covariance")
    return Kernel(_core.features(batched(map, "the feature map"), prior))


def modulation(g: BatchFunction) -> Kernel:
    """g(x) g(x'), to multiply another kernel by; `g` goes from (n, d) points to (n,) values."""
    return Kernel(_core.modulation(batched(g, "the modulation")))


def mapped(kernel: Kernel | str, map: BatchFunction) -> Kernel:
    """k(ψ(x), ψ(x')); `map` goes from (n, d) points to the (n, D) columns that `kernel` takes."""
    return Kernel(_core.mapped(Kernel(kernel)._native, batched(map, "the input map")))


def check_gram(gram: ArrayLike) -> _core.GramCheck:
    """Whether an (n, n) matrix is symmetric and positive semi-definite, as a covariance must be."""
    return _core.check_gram(matrix(gram, "the Gram matrix"))
