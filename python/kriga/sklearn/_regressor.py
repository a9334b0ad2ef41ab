from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import gaussian_process
from sklearn.base import clone
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from .._arrays import Array
from .._core import find_missing_code
from .._posterior import Posterior
from .._warnings import warn
from ..errors import UnsupportedError
from ._automatic import AutomaticFit
from ._given import GivenKernel
from ._snapshot import Snapshot
from ._translation import UntranslatableError

_DEFAULT_ALPHA = 1e-10


def _warn_of_codes(X: Array, y: Array) -> list[float]:
    """Values such as -999, which `kriga.fit` would refuse and scikit-learn takes as measured."""
    codes: list[float] = []
    while found := {find_missing_code(column, codes) for column in (*X.T, *y.T)} - {None}:
        codes += sorted(code for code in found if code is not None)
    advice = "looks like a code for no value, and is taken as measured. If it is one, drop its rows"
    warn([f"{code:.10g} in X or y {advice}" for code in codes])
    return codes


class GaussianProcessRegressor(gaussian_process.GaussianProcessRegressor):  # type: ignore[misc]
    """Scikit-learn's regressor, with its arguments, kernels, methods and attributes.

    With a kernel the model is the same, and only the optimiser differs: "fmin_l_bfgs_b" stands for
    kriga's Newton method, from the same starts and within the same bounds. With none it runs
    `kriga.fit`, and `posteriors_` holds the result for each target.

    What kriga's engine cannot know is left to scikit-learn's own code: a kernel with no formula, a
    fit to a subclass's likelihood, and predictions from fitted attributes that were changed.
    """

    _model: GivenKernel | AutomaticFit | None = None
    _snapshot: Snapshot | None = None  # Of the attributes that `_model` stands for.

    def fit(self, X: ArrayLike, y: ArrayLike) -> GaussianProcessRegressor:
        """Learns the hyperparameters and conditions on X, (n, d), and y, (n,) or (n, targets)."""
        self._validate_params()
        self._model = self._snapshot = None
        self.__dict__.pop("L_", None)
        takes_numbers = self.kernel is None or self.kernel.requires_vector_input
        if takes_numbers and not self._overrides("log_marginal_likelihood"):
            with suppress(UntranslatableError):
                self._fit_on_engine(X, y)
                return self
        super().fit(X, y)
        return self

    def _overrides(self, name: str) -> bool:
        return getattr(getattr(self, name), "__func__", None) is not _ORIGINAL_METHODS[name]

    def _fit_on_engine(self, X: ArrayLike, y: ArrayLike) -> None:
        points, observed = validate_data(self, X, y, multi_output=True, y_numeric=True)
        points = (np.array if self.copy_X_train else np.ascontiguousarray)(points, dtype=float)
        targets = np.array(observed, dtype=float).reshape(len(points), -1)
        if self.n_targets not in (None, targets.shape[1]):
            raise ValueError(
                f"The number of targets seen in `y` is {targets.shape[1]}, "
                f"and `n_targets` is {self.n_targets}."
            )
        if np.size(self.alpha) != 1 and np.shape(self.alpha) != (len(points),):
            raise ValueError(
                "alpha must be a scalar or an array with same number of entries as y, "
                f"{len(points)}, and its shape is {np.shape(self.alpha)}."
            )
        alpha = np.full(len(points), np.ravel(self.alpha), dtype=float)

        center, scale = np.zeros(targets.shape[1]), np.ones(targets.shape[1])
        if self.normalize_y:
            center, spread = targets.mean(axis=0), targets.std(axis=0)
            scale = np.where(spread < 10 * np.finfo(float).eps, 1.0, spread)
        own_optimizer = callable(self.optimizer) or self._overrides("_constrained_optimization")
        automatic = self.kernel is None and self.optimizer and not own_optimizer and len(points) > 1
        if automatic:
            errors = None if (alpha == _DEFAULT_ALPHA).all() else np.outer(np.sqrt(alpha), scale)
            center, scale = np.zeros_like(center), np.ones_like(scale)
        targets = (targets - center) / scale
        self._y_train_mean, self._y_train_std = center, scale
        self._rescaled = bool(center.any() or (scale != 1).any())
        self._rng = check_random_state(self.random_state)
        self.X_train_ = points
        self.y_train_ = targets.reshape(observed.shape)
        if automatic:
            weights = self._fit_automatically(points, targets, errors)
        else:
            weights = self._fit_kernel(points, targets, alpha, own_optimizer)
        self.alpha_ = weights.reshape(observed.shape)
        self._take_snapshot()

    def _fit_kernel(self, X: Array, y: Array, alpha: Array, own_optimizer: bool) -> Array:
        self.kernel_ = ConstantKernel() * RBF() if self.kernel is None else clone(self.kernel)
        model = GivenKernel(self.kernel_, X, y, alpha)
        if self.optimizer is not None and self.kernel_.n_dims > 0:
            minimize = self._constrained_optimization if own_optimizer else None
            model.learn(minimize, self.n_restarts_optimizer, self._rng)
            self.kernel_.theta = model.theta
            self.kernel_._check_bounds_params()
        self.log_marginal_likelihood_value_ = np.float64(model.posterior.log_likelihood())
        self._model = model
        return model.posterior.alpha()

    def _fit_automatically(self, X: Array, y: Array, errors: Array | None) -> Array:
        self._model = model = AutomaticFit(X, y, errors, _warn_of_codes(X, y))
        self.kernel_ = clone(model.kernel)
        self.log_marginal_likelihood_value_ = np.sum(
            [posterior.log_marginal_likelihood for posterior in model.posteriors]
        )
        return np.column_stack([posterior.alpha for posterior in model.posteriors])

    def _take_snapshot(self) -> None:
        if isinstance(self._model, AutomaticFit):
            # It cannot follow a change, and to look for one could cost more than a prediction.
            self.X_train_, self.alpha_ = self.X_train_.view(), self.alpha_.view()
            self.X_train_.flags.writeable = self.alpha_.flags.writeable = False
        self._snapshot = Snapshot(self)

    def _as_fitted(self) -> bool:
        return self._snapshot is not None and self._snapshot.matches(self)

    def __getstate__(self) -> dict[str, Any]:
        """A snapshot knows objects by their identity, so a copy takes its own, unless told None."""
        state = dict(super().__getstate__())
        state["_snapshot"] = None
        if self._as_fitted():
            del state["_snapshot"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._model is not None and "_snapshot" not in state:
            self._take_snapshot()

    @cached_property
    def L_(self) -> Array:
        """The Cholesky factor of the training covariance, (n, n), after a fit with a kernel."""
        if not isinstance(self._model, GivenKernel):
            raise AttributeError("only a fit with a kernel has L_: others may have no factor")
        return self._model.posterior.factor()

    @property
    def posteriors_(self) -> list[Posterior]:
        """Each target's `kriga.Posterior`, after a fit with no kernel."""
        if not isinstance(self._model, AutomaticFit):
            raise AttributeError("only the automatic fit, with kernel=None, has posteriors_")
        return self._model.posteriors

    def predict(self, X: Any, return_std: bool = False, return_cov: bool = False) -> Any:
        """The mean, (m,), and if asked its sd, (m,), or covariance, (m, m), with white noise in.

        Several targets add a last axis to each. Before a fit, these are the prior's.
        """
        if self._model is None or (return_std and return_cov):
            return super().predict(X, return_std, return_cov)
        # Once handed out, L_ may have been written to.
        uses_factor = (return_std or return_cov) and "L_" in vars(self)
        if uses_factor or not self._as_fitted():
            if isinstance(self._model, AutomaticFit):
                raise UnsupportedError(
                    "a fitted attribute was changed, and the automatic fit cannot follow: its "
                    "attributes are only a part of its model. Fit again, or give a kernel"
                )
            return super().predict(X, return_std, return_cov)
        # Validation takes ten times as long as a prediction, and the engine checks the values.
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and len(X) > 0
        if plain and isinstance(self._model, AutomaticFit):  # It would take NaN for a gap.
            plain = bool(np.isfinite(X).all())
        if not plain or X.shape[1] != self.n_features_in_ or hasattr(self, "feature_names_in_"):
            X = validate_data(self, X, dtype=np.float64, reset=False)
        if return_std:
            mean, spread = self._model.mean_and_sd(X)
            spread = spread * self._y_train_std
        elif return_cov:
            mean, spread = self._model.mean_and_covariance(X)
            spread = spread * self._y_train_std**2
        else:
            mean, spread = self._model.mean(X), None
        if self._rescaled:
            mean = mean * self._y_train_std + self._y_train_mean
        if mean.shape[1] == 1:
            return mean[:, 0] if spread is None else (mean[:, 0], spread[..., 0])
        return mean if spread is None else (mean, spread)

    def log_marginal_likelihood(
        self, theta: ArrayLike | None = None, eval_gradient: bool = False, clone_kernel: bool = True
    ) -> Any:
        """At `theta`, laid out as `kernel_.theta`, and summed over targets; or as fitted."""
        if theta is None:
            return super().log_marginal_likelihood(None, eval_gradient)
        values = np.array(theta, dtype=float).ravel()
        if len(values) != self.kernel_.n_dims:
            raise ValueError(f"theta needs {self.kernel_.n_dims} entries, and has {len(values)}")
        try:
            value, slopes = self._present_model().likelihood(values, eval_gradient)
        except UntranslatableError:
            return super().log_marginal_likelihood(values, eval_gradient, clone_kernel)
        if not clone_kernel:
            self.kernel_.theta = values
        return (np.float64(value), slopes) if eval_gradient else np.float64(value)

    def _present_model(self) -> GivenKernel | AutomaticFit:
        """What the attributes describe now, whether or not they are as fitted."""
        if isinstance(self._model, AutomaticFit) and type(self.kernel_) is type(self._model.kernel):
            return self._model
        if not self.kernel_.requires_vector_input:
            raise UntranslatableError
        X = np.asarray(self.X_train_, float)
        y = np.asarray(self.y_train_, float).reshape(len(X), -1)
        alpha = np.full(len(X), np.ravel(self.alpha), dtype=float)
        if (
            isinstance(self._model, GivenKernel)
            and self._as_fitted()
            and self._model.holds(y, alpha)
        ):
            return self._model
        return GivenKernel(self.kernel_, X, y, alpha)


_ORIGINAL_METHODS = {
    name: getattr(GaussianProcessRegressor, name)
    for name in ("log_marginal_likelihood", "_constrained_optimization")
}
