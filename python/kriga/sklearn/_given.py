"""The regressor's model where it has a kernel: exactly scikit-learn's."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .. import _core
from .._arrays import Array
from ..errors import FitError
from ._translation import translate

# From a loss, a start and bounds, to the best theta and its loss.
Minimize = Callable[[Any, Array, Array], tuple[Array, float]]


class GivenKernel:
    """Targets that share a kernel. `y` is (n, targets), and `alpha` is (n,)."""

    def __init__(self, kernel: Any, X: Array, y: Array, alpha: Array) -> None:
        self.kernel, self._data = copy.deepcopy((kernel, (X, y, alpha)))
        self.theta = kernel.theta
        self._problem = self._translated()  # Now, and not inside a user's optimiser: it may raise.

    @cached_property
    def _problem(self) -> _core.SharedKernel:
        return self._translated()

    def _translated(self) -> _core.SharedKernel:
        X, y, alpha = self._data
        formula, ties = translate(self.kernel, X.shape[1])
        return _core.SharedKernel(formula, X, y, alpha, ties)

    @cached_property
    def posterior(self) -> _core.SharedPosterior:
        try:
            return self._problem.condition(self.theta)
        except FitError:
            # Programs match on scikit-learn's type and words.
            raise np.linalg.LinAlgError(
                f"The kernel, {self.kernel.clone_with_theta(self.theta)}, is not returning a "
                "positive definite matrix. Try gradually increasing the 'alpha' parameter of your "
                "GaussianProcessRegressor estimator."
            ) from None

    def holds(self, y: Array, alpha: Array) -> bool:
        return np.array_equal(y, self._data[1]) and np.array_equal(alpha, self._data[2])

    def likelihood(self, theta: Array, gradient: bool) -> tuple[float, Array]:
        return self._problem.evaluate(theta, gradient)

    def learn(
        self, minimize: Minimize | None, restarts: int, random: np.random.RandomState
    ) -> None:
        """By kriga's own optimiser where `minimize` is None."""
        bounds = self.kernel.bounds
        if restarts > 0 and not np.isfinite(bounds).all():
            raise ValueError("n_restarts_optimizer > 0 requires that all bounds are finite")
        # One at a time, since `minimize` may draw from the same generator.
        starts = chain([self.theta], (random.uniform(*bounds.T) for _ in range(restarts)))
        if minimize is not None:
            optima = [minimize(self._loss, start, bounds) for start in starts]
            self.theta = np.array(min(optima, key=lambda optimum: optimum[1])[0], dtype=float)
            return
        # A bound of 0 or of infinity is no bound, short of overflow.
        lower, upper = np.clip(np.nan_to_num(bounds, nan=-np.inf), -300, 300).T
        ascents = [self._problem.maximize(start, lower, upper) for start in starts]
        self.theta, value, converged, reason = max(ascents, key=lambda ascent: ascent[1])
        if not converged and np.isfinite(value):
            warnings.warn(f"The optimizer stopped: {reason}.", ConvergenceWarning, stacklevel=3)

    def _loss(self, theta: Array, eval_gradient: bool = True) -> float | tuple[float, Array]:
        value, slopes = self.likelihood(np.asarray(theta, dtype=float), eval_gradient)
        return (-value, -slopes) if eval_gradient else -value

    def mean(self, X: Array) -> Array:
        return self.posterior.mean(X)

    def mean_and_sd(self, X: Array) -> tuple[Array, Array]:
        return self.posterior.mean(X), self.posterior.sd(X)[:, None]

    def mean_and_covariance(self, X: Array) -> tuple[Array, Array]:
        return self.posterior.mean(X), self.posterior.covariance(X)[..., None]

    def __getstate__(self) -> dict[str, Any]:
        return {"kernel": self.kernel, "_data": self._data, "theta": self.theta}
