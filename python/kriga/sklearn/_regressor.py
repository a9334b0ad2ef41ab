from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import gaussian_process
from sklearn.base import clone
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from .._arrays import Array
from .._posterior import Posterior
from ._automatic import AutomaticFit
from ._given import GivenKernel
from ._translation import translate

_DEFAULT_ALPHA = 1e-10


class GaussianProcessRegressor(gaussian_process.GaussianProcessRegressor):  # type: ignore[misc]
    """Scikit-learn's regressor, with its arguments, kernels, methods and attributes.

    With a kernel the model is the same, and only the optimiser differs: "fmin_l_bfgs_b" stands for
    kriga's Newton method, from the same starts and within the same bounds. With none it runs
    `kriga.fit`, and `posteriors_` holds the result for each target. A kernel that kriga cannot run
    raises `kriga.UnsupportedError`, which names it.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> GaussianProcessRegressor:
        """Learns the hyperparameters and conditions on X, (n, d), and y, (n,) or (n, targets)."""
        self._validate_params()
        if self.kernel is not None and not self.kernel.requires_vector_input:
            translate(self.kernel, inputs=1)  # To name the kernel, before its X is refused.
        points, observed = validate_data(self, X, y, multi_output=True, y_numeric=True)
        points = np.array(points, dtype=float) if self.copy_X_train else np.asarray(points, float)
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
        if self.kernel is None and isinstance(self.optimizer, str) and len(points) > 1:
            errors = None if (alpha == _DEFAULT_ALPHA).all() else np.outer(np.sqrt(alpha), scale)
            weights = self._fit_automatically(points, targets, errors)
            center, scale = np.zeros_like(center), np.ones_like(scale)
        else:
            targets = (targets - center) / scale
            weights = self._fit_kernel(points, targets, alpha)
        self._y_train_mean, self._y_train_std = center, scale
        self._rescaled = bool(center.any() or (scale != 1).any())
        self.X_train_ = points
        self.y_train_ = targets.reshape(observed.shape)
        self.alpha_ = weights.reshape(observed.shape)
        return self

    def _fit_kernel(self, X: Array, y: Array, alpha: Array) -> Array:
        kernel = ConstantKernel() * RBF() if self.kernel is None else clone(self.kernel)
        model = GivenKernel(kernel, X, y, alpha)
        if self.optimizer is not None and kernel.n_dims > 0:
            random = check_random_state(self.random_state)
            model.learn(self.optimizer, self.n_restarts_optimizer, random)
            kernel.theta = model.theta
            kernel._check_bounds_params()
        self.log_marginal_likelihood_value_ = np.float64(model.posterior.log_likelihood())
        self._model: GivenKernel | AutomaticFit = model
        self.kernel_ = kernel
        return model.posterior.alpha()

    def _fit_automatically(self, X: Array, y: Array, errors: Array | None) -> Array:
        self._model = model = AutomaticFit(X, y, errors)
        self.kernel_ = clone(model.kernel)
        self.log_marginal_likelihood_value_ = np.sum(
            [posterior.log_marginal_likelihood for posterior in model.posteriors]
        )
        return np.column_stack([posterior.alpha for posterior in model.posteriors])

    @property
    def L_(self) -> Array:
        """The Cholesky factor of the training covariance, (n, n), after a fit with a kernel."""
        if not isinstance(self._model, GivenKernel):
            raise AttributeError("the automatic fit has no L_: its solver may have no factor")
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
        if not hasattr(self, "_model") or (return_std and return_cov):
            return super().predict(X, return_std, return_cov)
        # Validation takes ten times as long as a prediction, and the engine checks the values.
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and len(X) > 0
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
        if not clone_kernel:
            self.kernel_.theta = values
        value, slopes = self._model.likelihood(values, eval_gradient)
        return (np.float64(value), slopes) if eval_gradient else np.float64(value)
