"""The regressor's model where it has no kernel: kriga's automatic fit, one a target."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels as sk

from .. import _core
from .._arrays import Array
from .._data import as_inputs
from .._gp import GP, fit
from .._kernel import Kernel
from .._posterior import Posterior
from ..errors import UnsupportedError


class FittedKernel(sk.Kernel):  # type: ignore[misc]
    """A formula that the automatic fit found, with its noise as a `white` term.

    `names` are the learned parameters and `values` theirs, with variances in the place of sds.
    `columns` are the names, x0, x1, …, of the inputs that it uses.
    """

    def __init__(self, formula: str, columns: list[str], names: list[str], values: Any) -> None:
        self.formula, self.columns, self.names, self.values = formula, columns, names, values

    @property
    def hyperparameter_values(self) -> Any:
        return sk.Hyperparameter("values", "numeric", (1e-300, 1e300), len(self.names))

    @property
    def powers(self) -> Array:
        return np.array([0.5 if name.endswith(".sd") else 1.0 for name in self.names])

    def inputs(self, X: Any) -> _core.Inputs:
        return as_inputs({name: np.asarray(X)[:, int(name[1:])] for name in self.columns})

    def to_kriga(self) -> Kernel:
        ties = dict(zip(self.names, map(_core.Tie, range(self.n_dims), self.powers), strict=True))
        point = as_inputs({name: [0.0] for name in self.columns})
        return Kernel(_core.kernel_at(_core.Kernel(self.formula), point, ties, self.theta))

    def __call__(self, X: Any, Y: Any = None, eval_gradient: bool = False) -> Array:
        if eval_gradient:
            raise UnsupportedError("an automatic fit's kernel stores no derivative matrices")
        return self.to_kriga()(self.inputs(X), None if Y is None else self.inputs(Y))

    def diag(self, X: Any) -> Array:
        blocks = np.array_split(np.asarray(X), len(X) // 256 + 1)
        return np.concatenate([self(block).diagonal() for block in blocks])

    def is_stationary(self) -> bool:
        return "linear" not in self.formula

    def __repr__(self) -> str:
        return self.to_kriga()._native.rounded()


def _fitted_kernel(posterior: Posterior) -> FittedKernel:
    estimates = {e.name: e.value for e in posterior.report.parameters if e.learned}
    estimates.pop("noise", None)
    estimates["white.sd"] = posterior.noise
    values = [value**2 if name.endswith(".sd") else value for name, value in estimates.items()]
    columns = [column.name for column in posterior.columns]
    return FittedKernel(f"{posterior.kernel} + white", columns, list(estimates), np.array(values))


class AutomaticFit:
    """`y` is (n, targets), and `errors` holds its known sds, or is None."""

    def __init__(self, X: Array, y: Array, errors: Array | None, real: list[float]) -> None:
        if errors is None:
            whole = fit(X, y, real_values=real)
            self.posteriors = [whole.target(j) for j in range(y.shape[1])]
        else:
            pairs = zip(y.T, errors.T, strict=True)
            self.posteriors = [fit(X, *pair, real_values=real) for pair in pairs]
        self._kernels = [_fitted_kernel(posterior) for posterior in self.posteriors]

    @property
    def kernel(self) -> Any:
        return self._kernels[0] if len(self._kernels) == 1 else sk.CompoundKernel(self._kernels)

    def likelihood(self, theta: Array, gradient: bool) -> tuple[float, Array]:
        ends = np.cumsum([kernel.n_dims for kernel in self._kernels])
        value, slopes = 0.0, []
        parts = np.split(theta, ends[:-1])
        for post, fitted, part in zip(self.posteriors, self._kernels, parts, strict=True):
            gp = GP(fitted.clone_with_theta(part).to_kriga(), post.mean, noise=0)
            errors = post.training_errors if len(post.training_errors) else None
            data = (post.training_inputs, post.training_targets, errors)
            if gradient:
                own, by_name = gp.log_marginal_likelihood(
                    *data, gradient=True, transform=post.transform
                )
                slopes += list(fitted.powers * [by_name[name] for name in fitted.names])
            else:
                own = gp.log_marginal_likelihood(*data, transform=post.transform)
            value += own
        return value, np.array(slopes)

    def mean(self, X: Array) -> Array:
        x, means = as_inputs(X), np.empty((len(X), len(self.posteriors)))
        for j, post in enumerate(self.posteriors):
            plain = post.transform == "none"  # A log-normal's mean needs its variance.
            means[:, j] = _core.location_at(post._native, x) if plain else post.predict(x, 0).mean
        return means

    def mean_and_sd(self, X: Array) -> tuple[Array, Array]:
        each = [posterior.predict(X, y_error=0) for posterior in self.posteriors]
        return np.column_stack([p.mean for p in each]), np.column_stack([p.sd_y for p in each])

    def mean_and_covariance(self, X: Array) -> tuple[Array, Array]:
        """Correlations with the heaviest member's noise, stretched to the sds of `predict`."""
        mean, sds = self.mean_and_sd(X)
        covariances = []
        for posterior, sd in zip(self.posteriors, sds.T, strict=True):
            covariance = posterior.covariance(X) + posterior.noise**2 * np.eye(len(X))
            if posterior.transform == "log":
                covariance = np.expm1(covariance)
            stretch = sd / np.sqrt(np.maximum(covariance.diagonal(), np.finfo(float).tiny))
            covariances.append(covariance * stretch * stretch[:, None])
        return mean, np.stack(covariances, axis=-1)
