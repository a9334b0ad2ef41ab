from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypedDict, overload

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, BatchFunction, checked_seed, error_bars, vector
from ._data import LatLon, Table, as_inputs, as_targets, as_training_inputs, series_name
from ._kernel import Kernel
from ._mean import Mean
from ._posterior import Posterior
from ._warnings import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _ConditionOptions(TypedDict, total=False):
    solver: str
    neighbors: int | None
    transform: str
    lat_lon: LatLon | None


@dataclass(frozen=True, init=False)
class GP:
    """A prior: y = m(x) + f(x) + e, with f ~ GP(0, k) and e ~ N(0, noise² + y_error²).

        gp = GP(kernel="matern52(length=[2, 2])", mean="zero", noise=0.1)

    X is n points: (n, d), (n,) for one input, or a frame, whose dates and categories keep their
    meaning. y is (n,), or (n, targets) with NaN where a target was not observed.

    Attributes:
        kernel: Without one, `fit` chooses it from the data and all else takes Matérn 5/2.
        mean: "constant", "linear", "quadratic", "zero", a number, a function or a `Mean`.
        noise: An sd that `fit` holds fixed; 0 interpolates. Without one, `fit` learns it, and
            `condition` needs error bars or a `white` term to stand for it.
    """

    kernel: Kernel | None
    mean: Mean
    noise: float | None

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        mean: Mean | str | float | BatchFunction = "constant",
        noise: float | None = None,
    ) -> None:
        object.__setattr__(self, "kernel", None if kernel is None else Kernel(kernel))
        object.__setattr__(self, "mean", Mean(mean))
        object.__setattr__(self, "noise", None if noise is None else float(noise))

    @property
    def _prior(self) -> _core.GP:
        kernel = None if self.kernel is None else self.kernel._native
        return _core.GP(kernel, self.mean._native, self.noise)

    def condition(
        self,
        X: Table,
        y: Table,
        y_error: ArrayLike | None = None,
        *,
        solver: str = "auto",
        neighbors: int | None = None,
        transform: str = "none",
        lat_lon: LatLon | None = None,
        real_values: Sequence[float] = (),
    ) -> Posterior:
        """The posterior at the hyperparameters as given.

        Args:
            y_error: Known error bars, one sd a row or one for all. The noise adds to them.
            solver: "auto", "dense", "weight_space", "state_space" or "vecchia".
            neighbors: For the "vecchia" solver.
            transform: "log" models log y; predictions are still in the units of y.
            lat_lon: Two columns of degrees that make a place, with distances in km.
            real_values: Values such as -999 that were measured, and are no codes for "missing".
        """
        x, provenance, options = _problem(X, y_error, solver, neighbors, transform, lat_lon)
        return _posterior(
            self._prior.condition(x, _observed(x, y, real_values), options), provenance
        )

    def fit(
        self,
        X: Table,
        y: Table,
        y_error: ArrayLike | None = None,
        *,
        objective: str = "map",
        solver: str = "auto",
        starts: int | None = None,
        neighbors: int | None = None,
        transform: str = "auto",
        lat_lon: LatLon | None = None,
        folds: int = 10,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        plug_in: bool = False,
        keep_inputs: bool = False,
        real_values: Sequence[float] = (),
    ) -> Posterior:
        """The posterior at hyperparameters learned from the data. See also `condition`.

        Args:
            objective: "map", the marginal likelihood with weak priors; "ml", without them; or the
                held-out log density, "loo" or "kfold" (with `folds`).
            starts: Starting points a kernel; 1 trusts the formula's values.
            transform: "auto", "none" or "log".
            bounds: Lowest and highest values, by the parameter names of `report.parameters`.
            plug_in: Treat the learned hyperparameters as known, so intervals are mean ± z·sd.
            keep_inputs: Use even the columns that look like identifiers or repeat another.
        """
        x, provenance, common = _problem(X, y_error, solver, neighbors, transform, lat_lon)
        options = _core.FitOptions(
            common, objective, starts, folds, dict(bounds or {}), bool(plug_in), bool(keep_inputs)
        )
        return _posterior(self._prior.fit(x, _observed(x, y, real_values), options), provenance)

    @overload
    def log_marginal_likelihood(
        self,
        X: Table,
        y: ArrayLike,
        y_error: ArrayLike | None = None,
        *,
        gradient: Literal[False] = False,
        **options: Unpack[_ConditionOptions],
    ) -> float: ...

    @overload
    def log_marginal_likelihood(
        self,
        X: Table,
        y: ArrayLike,
        y_error: ArrayLike | None = None,
        *,
        gradient: Literal[True],
        **options: Unpack[_ConditionOptions],
    ) -> tuple[float, dict[str, float]]: ...

    def log_marginal_likelihood(
        self,
        X: Table,
        y: ArrayLike,
        y_error: ArrayLike | None = None,
        *,
        gradient: bool = False,
        **options: Unpack[_ConditionOptions],
    ) -> float | tuple[float, dict[str, float]]:
        """log p(y | X) = -½ (y - m)ᵀ C⁻¹ (y - m) - ½ log|C| - (n/2) log 2π, for one target.

        With `gradient` it also returns ∂/∂ log parameter, by name, for "noise" and each parameter
        that is not `fixed`. The other options are those of `condition`.
        """
        x, _, common = _problem(X, y_error, **options)
        if not gradient:
            return self._prior.log_marginal_likelihood(x, vector(y, "y"), common)
        value, slopes = self._prior.log_marginal_likelihood_gradient(x, vector(y, "y"), common)
        return value, dict(slopes)

    def sample(self, X: Table, n: int = 1, seed: int = 0, *, noisy: bool = False) -> Array:
        """Joint draws at m points, (n, m). Estimated coefficients of the mean count as 0."""
        return self._prior.sample(
            as_inputs(X), _core.SampleOptions(n, checked_seed(seed), bool(noisy))
        )

    def sample_functions(self, n: int = 1, seed: int = 0) -> Callable[[Table], Array]:
        """Whole random functions: called with any m points, it returns their values, (n, m)."""
        functions = self._prior.sample_functions(n, checked_seed(seed))
        return lambda X: functions.values_at(as_inputs(X))


def _problem(
    X: Table,
    y_error: ArrayLike | None,
    solver: str = "auto",
    neighbors: int | None = None,
    transform: str = "none",
    lat_lon: LatLon | None = None,
) -> tuple[_core.Inputs, _core.Provenance, _core.ConditionOptions]:
    x, provenance = as_training_inputs(X, lat_lon)
    errors = error_bars(y_error, x.rows)
    options = _core.ConditionOptions(errors, series_name(y_error), solver, neighbors, transform)
    return x, provenance, options


def _observed(x: _core.Inputs, y: Table, real_values: Sequence[float]) -> _core.Targets:
    targets = as_targets(y)
    _core.refuse_missing_codes(x, targets, real_values, None)
    return targets


def _posterior(native: _core.Posterior, provenance: _core.Provenance) -> Posterior:
    warn(native.warnings())
    return Posterior(native.with_provenance(provenance))


fit = GP().fit
