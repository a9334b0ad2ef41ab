"""A scikit-learn kernel as a kriga formula, and how its parameters follow from `theta`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels as sk

from .._core import Kernel, Tie
from ..errors import DataError, FormulaError

_MATERN = {0.5: "matern12", 1.5: "matern32", 2.5: "matern52", np.inf: "rbf"}
_FAMILIES = {
    sk.ConstantKernel: "bias",
    sk.WhiteKernel: "white",
    sk.RBF: "rbf",
    sk.RationalQuadratic: "rq",
    sk.ExpSineSquared: "periodic",
    sk.DotProduct: "polynomial",
}
# Each hyperparameter's keyword, and the power of it that the keyword holds.
_KEYWORDS = {
    "constant_value": ("sd", 0.5),
    "noise_level": ("sd", 0.5),
    "length_scale": ("length", 1.0),
    "alpha": ("alpha", 1.0),
    "periodicity": ("period", 1.0),
    "sigma_0": ("offset", 1.0),
}


class UntranslatableError(Exception):
    """No formula computes what this kernel does."""


@dataclass
class _Term:
    family: str
    ties: dict[str, Tie]  # By the parameter's path within the term.


def translate(kernel: Any, inputs: int) -> tuple[Kernel, dict[str, Tie]]:
    """The formula at the kernel's values, and a tie to `theta` for each that is not "fixed"."""
    terms: list[_Term] = []
    formula = _formula(kernel, inputs, 0, terms)
    uses = Counter(term.family for term in terms)
    seen: Counter[str] = Counter()
    ties: dict[str, Tie] = {}
    for term in terms:
        seen[term.family] += 1
        name = term.family if uses[term.family] == 1 else f"{term.family}_{seen[term.family]}"
        ties |= {f"{name}.{path}": tie for path, tie in term.ties.items()}
    try:
        return Kernel(formula), ties
    except FormulaError as error:  # Such as a negative constant, or too many terms.
        raise UntranslatableError from error


def _formula(kernel: Any, inputs: int, first: int, terms: list[_Term]) -> str:
    """`first` is where this kernel's part of theta starts."""
    if type(kernel) in (sk.Sum, sk.Product):
        left = _formula(kernel.k1, inputs, first, terms)
        right = _formula(kernel.k2, inputs, first + kernel.k1.n_dims, terms)
        return f"({left} + {right})" if type(kernel) is sk.Sum else f"{left} * {right}"
    if type(kernel) is sk.Exponentiation:
        if kernel.exponent not in range(1, 101):
            raise UntranslatableError
        factors = range(int(kernel.exponent))
        return " * ".join(_formula(kernel.kernel, inputs, first, terms) for _ in factors)

    term = _Term(_family(kernel, inputs), {})
    terms.append(term)
    arguments = ["degree=1", "center=0", "length=1"] if term.family == "polynomial" else []
    for parameter in kernel.hyperparameters:
        keyword, power = _KEYWORDS[parameter.name]
        values = (np.ravel(getattr(kernel, parameter.name)).astype(float) ** power).tolist()
        if len(values) not in (1, inputs):
            raise DataError(f"{kernel} has {len(values)} lengths, and X has {inputs} columns")
        arguments.append(f"{keyword}={values if len(values) > 1 else values[0]}")
        for path in () if parameter.fixed else _paths(keyword, len(values)):
            term.ties[path] = Tie(first, power)
            first += 1
    return f"{term.family}({', '.join(arguments)})"


def _paths(keyword: str, count: int) -> Iterator[str]:
    return (keyword if count == 1 else f"{keyword}.x{column}" for column in range(count))


def _family(kernel: Any, inputs: int) -> str:
    """By the exact class, since a subclass may compute anything."""
    if type(kernel) is sk.Matern and kernel.nu in _MATERN:
        return _MATERN[kernel.nu]
    # On several inputs ExpSineSquared is no valid covariance, and is not kriga's `periodic`.
    if type(kernel) not in _FAMILIES or (type(kernel) is sk.ExpSineSquared and inputs > 1):
        raise UntranslatableError
    return _FAMILIES[type(kernel)]
