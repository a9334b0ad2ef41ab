"""The regressor's model where it has no kernel: kriga's automatic fit, one a target."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels as sk

from .. import _core
from .._arrays import Array
from .._data import Table, as_inputs
from .._gp import GP, fit
from .._kernel import Kernel
from .._posterior import Posterior
from .._prediction import Prediction
from ..errors import UnsupportedError

_MEASURED = ("gaussian", "student")
_SHAPES = ("degrees_of_freedom", "dispersion")
_WHITE = " + white"


class FittedKernel(sk.Kernel):  # type: ignore[misc]
    """A formula that the automatic fit found, with any noise as a `white` term.

    `names` are the learned parameters and `values` theirs, with variances in the place of sds,
    and the exponential of its radians in the place of an angle.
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

    def without_noise(self) -> tuple[Kernel, float | None]:
        """The function's kernel, and the noise's sd."""
        if not self.formula.endswith(_WHITE):
            return self.to_kriga(), None
        formula = self.formula.removesuffix(_WHITE)
        function = FittedKernel(
            formula, self.columns, self.names[:-1], np.atleast_1d(self.values)[:-1]
        )
        return function.to_kriga(), float(np.sqrt(np.atleast_1d(self.values)[-1]))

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
    theta = _core.theta_by_name(posterior._native)
    learned = [e.name for e in posterior.report.parameters if e.learned]
    estimates = {name: theta[name] for name in learned if name in theta}
    formula = str(posterior.kernel)
    if posterior.response.likelihood in _MEASURED:
        estimates["white.sd"] = posterior.noise
        formula += _WHITE
    values = [value**2 if name.endswith(".sd") else value for name, value in estimates.items()]
    columns = [column.name for column in posterior.columns]
    return FittedKernel(formula, columns, list(estimates), np.array(values))


def _likelihood(post: Posterior, kernel: FittedKernel, gradient: bool) -> tuple[float, Array]:
    """Of the rows that the fit kept, with its likelihood and scale, and a constant noise."""
    response, facts, x = post.response, post.training_facts, post.training_inputs
    kept = facts.sample_weight > 0 if len(facts.sample_weight) else slice(None)
    function, noise = kernel.without_noise()
    result: Any = GP(function, post.mean, noise).log_marginal_likelihood(  # type: ignore[call-overload]
        _core.Inputs(x.values[kept], x.columns),
        post.training_targets[kept],
        facts.y_error[kept] if len(facts.y_error) else None,
        gradient=gradient,
        transform=post.transform,
        likelihood=response.likelihood,
        shape=next((e.value for e in post.report.parameters if e.name in _SHAPES), None),
        y_range=(response.range.low, response.range.high),
    )
    if not gradient:
        return result, np.empty(0)
    names = ["noise" if name == "white.sd" else name for name in kernel.names]
    return result[0], kernel.powers * [result[1][name] for name in names]


def _predict(post: Posterior, X: Table) -> Prediction:
    """As in scikit-learn, `alpha` is of the training rows alone."""
    return post.predict(X, 0 if len(post.training_errors) else None)


def _is_its_own_scale(response: _core.Response) -> bool:
    unbounded = np.isinf([response.range.low, response.range.high]).all()
    return (
        response.likelihood in _MEASURED and response.transform.name == "none" and bool(unbounded)
    )


class AutomaticFit:
    """`y` is (n, targets), and `errors` holds its known sds, or is None."""

    def __init__(self, X: Array, y: Array, errors: Array | None, real: list[float]) -> None:
        if errors is None:
            whole = fit(X, y, real_values=real, joint=False)
            self.posteriors = [whole.target(j) for j in range(y.shape[1])]
        else:
            pairs = zip(y.T, errors.T, strict=True)
            self.posteriors = [fit(X, *pair, real_values=real) for pair in pairs]
        self._kernels = [_fitted_kernel(posterior) for posterior in self.posteriors]
        # On any other scale the mean needs the variance.
        self._plain = [_is_its_own_scale(posterior.response) for posterior in self.posteriors]

    @property
    def kernel(self) -> Any:
        return self._kernels[0] if len(self._kernels) == 1 else sk.CompoundKernel(self._kernels)

    def likelihood(self, theta: Array, gradient: bool) -> tuple[float, Array]:
        ends = np.cumsum([kernel.n_dims for kernel in self._kernels])
        parts = zip(self.posteriors, self._kernels, np.split(theta, ends[:-1]), strict=True)
        each = [_likelihood(post, k.clone_with_theta(part), gradient) for post, k, part in parts]
        return sum(value for value, _ in each), np.concatenate([slopes for _, slopes in each])

    def mean(self, X: Array) -> Array:
        x, means = as_inputs(X), np.empty((len(X), len(self.posteriors)))
        for j, (post, plain) in enumerate(zip(self.posteriors, self._plain, strict=True)):
            means[:, j] = _core.location_at(post._native, x) if plain else _predict(post, x).mean
        return means

    def mean_and_sd(self, X: Array) -> tuple[Array, Array]:
        each = [_predict(posterior, X) for posterior in self.posteriors]
        return np.column_stack([p.mean for p in each]), np.column_stack([p.sd_y for p in each])

    def mean_and_covariance(self, X: Array) -> tuple[Array, Array]:
        """The function's correlations, stretched to the sds of `predict`."""
        each = [_predict(posterior, X) for posterior in self.posteriors]
        covariances = []
        for posterior, p in zip(self.posteriors, each, strict=True):
            covariance = posterior.covariance(X)
            if posterior.transform == "log" or posterior.report.is_logarithmic:
                covariance = np.expm1(covariance)
            stretch = p.sd_f / np.sqrt(np.maximum(covariance.diagonal(), np.finfo(float).tiny))
            covariance = covariance * stretch * stretch[:, None]
            np.fill_diagonal(covariance, p.sd_y**2)
            covariances.append(covariance)
        return np.column_stack([p.mean for p in each]), np.stack(covariances, axis=-1)
