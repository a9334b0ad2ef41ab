"""The terms of the formula language as functions, for kernels that are built in code.

    k = rbf("t", length=90) * periodic("t", period=fixed(1)) + linear("t")

Positional arguments are columns, by name or 0-based number; none means all inputs. Keywords are
those of the formula: a number, one number a column, or either inside `fixed`.
Every term but `white` is sd² times its docstring's formula, with r² = Σ ((xⱼ - x'ⱼ) / lengthⱼ)².
A term of r also takes `angle`, the azimuth of its first length.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol

import numpy as np

from ._kernel import Kernel


@dataclass(frozen=True)
class fixed:
    """A parameter's value that a fit leaves alone."""

    value: float | Iterable[float]


@dataclass(frozen=True)
class _Warped:
    name: str
    column: str | int
    scale: float = 1.0


def log(column: str | int) -> _Warped:
    """A column's logarithm, to stand in its place in a term."""
    return _Warped("log", column)


def sqrt(column: str | int) -> _Warped:
    """A column's root, to stand in its place in a term."""
    return _Warped("sqrt", column)


def asinh(column: str | int, scale: float = 1.0) -> _Warped:
    """asinh(column / scale): a logarithm above the scale, and a line through 0 below it."""
    return _Warped("asinh", column, scale)


class _Term(Protocol):
    def __call__(
        self,
        *columns: str | int | _Warped,
        **parameters: float | fixed | str | date | Iterable[float | fixed | str | date],
    ) -> Kernel: ...


def _value_text(value: Any) -> str:
    if isinstance(value, fixed):
        return f"fixed({_value_text(value.value)})"
    if isinstance(value, str):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, np.datetime64):
        return str(value)
    if np.ndim(value) > 0:
        return f"[{', '.join(map(_value_text, value))}]"
    return repr(float(value))


def _column_text(column: str | int | _Warped) -> str:
    if isinstance(column, _Warped):
        return f"{column.name}({_column_text(column.column)}/{float(column.scale)!r})"
    if isinstance(column, str):
        return '"{}"'.format(column.replace('"', '""'))
    return str(operator.index(column))


def _term(name: str, formula: str) -> _Term:
    def term(*columns: str | int | _Warped, **parameters: object) -> Kernel:
        keywords = [f"{key}={_value_text(value)}" for key, value in parameters.items()]
        return Kernel(f"{name}({', '.join([*map(_column_text, columns), *keywords])})")

    term.__name__ = term.__qualname__ = name
    term.__doc__ = formula
    return term


rbf = _term("rbf", "exp(-r²/2). Keywords: sd, length.")
matern12 = _term("matern12", "exp(-r). Keywords: sd, length.")
matern32 = _term("matern32", "(1 + √3 r) exp(-√3 r). Keywords: sd, length.")
matern52 = _term("matern52", "(1 + √5 r + 5r²/3) exp(-√5 r). Keywords: sd, length.")
matern = _term("matern", "2 (z/2)^nu K_nu(z) / Γ(nu), z = √(2 nu) r. Keywords: sd, length, nu.")
spherical = _term("spherical", "1 - 3r/2 + r³/2 up to r = 1, then 0. Keywords: sd, length.")
rq = _term("rq", "(1 + r² / (2 alpha))^-alpha. Keywords: sd, length, alpha.")
periodic = _term(
    "periodic", "exp(-2 Σ sin²(π (xⱼ - x'ⱼ) / periodⱼ) / lengthⱼ²). Keywords: sd, length, period."
)
cosine = _term("cosine", "cos(2π (x - x') / period), on one column. Keywords: sd, period.")
sho = _term(
    "sho", "A damped oscillator that noise drives, on one column. Keywords: sd, period, quality."
)
wiener = _term("wiener", "A random walk from 0 at center. Keywords: sd, length, center.")
trend = _term(
    "trend",
    "A path from 0 at center, whose random slope has the sd sd / length, and lasts about a length. "
    "Keywords: sd, length, center.",
)
exponential = matern12
gaussian = rbf
linear = _term("linear", "Σ (xⱼ - cⱼ)(x'ⱼ - cⱼ) / lengthⱼ². Keywords: sd, length, center.")
polynomial = _term(
    "polynomial",
    "(offset² + Σ (xⱼ - cⱼ)(x'ⱼ - cⱼ) / lengthⱼ²)^degree. "
    "Keywords: sd, length, center, offset, degree.",
)
step = _term(
    "step",
    "1 unless a place of `at`, a number or a date or a list of them, lies between the two; else 0. "
    "Keywords: sd, at.",
)
bias = _term("bias", "1. Keyword: sd.")
white = _term("white", "sd² where the two are the same observation, else 0. Keyword: sd.")
shared = _term(
    "shared", "A white that is the same in rows which agree in its columns. Keyword: sd."
)
coregion = _term(
    "coregion",
    "A covariance among labels. Keywords: sd, rank, weights, own, scale, covariance, codes.",
)
category = _term("category", "1 for equal labels, else a correlation. Keywords: sd, correlation.")
