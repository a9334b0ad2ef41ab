from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypedDict, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, BatchFunction, checked_seed
from ._data import Coords, LatLon, Table, as_inputs, as_training_inputs, series_name
from ._execution import on_device
from ._facts import FACTS, Fact, look_up, read_facts, set_apart
from ._kernel import Kernel
from ._mean import Mean
from ._posterior import Posterior
from ._slopes import InputNames, input_names, read_slopes, slope_columns
from ._targets import read_targets
from ._warnings import warn
from .errors import DataError, UsageError

if TYPE_CHECKING:
    from typing_extensions import Unpack

Ends: TypeAlias = tuple[float | None, float | None]


class _ConditionOptions(TypedDict, total=False):
    solver: str
    neighbors: int | None
    transform: str
    lat_lon: LatLon | None
    coords: Coords | None
    likelihood: str
    shape: float | None
    y_range: Ends | None
    sample_weight: Fact
    trials: Fact
    exposure: Fact
    at_most: Fact
    at_least: Fact
    y_gradient: Table


@dataclass(frozen=True, init=False)
class GP:
    """A prior: y = m(x) + f(x) + e, with f ~ GP(0, k) and e ~ N(0, noise² + y_error²).

        gp = GP(kernel="matern52(length=[2, 2])", mean="zero", noise=0.1)

    X is n points: (n, d), (n,) for one input, or a frame, whose dates and categories keep their
    meaning. A missing input makes its row count for less, and its prediction wider.

    y is (n,) or (n, targets), with NaN where a target was not observed. It holds numbers, limits
    such as "<0.5", or classes: text, booleans or a categorical type.

    Attributes:
        kernel: Without one, `fit` chooses it from the data and all else takes Matérn 5/2.
        mean: "constant", "linear", "quadratic", "zero", a number, a function or a `Mean`.
        noise: An sd that `fit` holds fixed; 0 interpolates. Without one, `fit` learns it, and
            `condition` needs error bars or a `white` term to stand for it. "constant" and
            "varying" say whether the noise that `fit` learns is of one size in all rows.
    """

    kernel: Kernel | None
    mean: Mean
    noise: float | str | None

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        mean: Mean | str | float | BatchFunction = "constant",
        noise: float | str | None = None,
    ) -> None:
        object.__setattr__(self, "kernel", None if kernel is None else Kernel(kernel))
        object.__setattr__(self, "mean", Mean(mean))
        object.__setattr__(self, "noise", noise if isinstance(noise, str | None) else float(noise))
        if isinstance(noise, str):
            _ = self._prior  # Refuses an unknown name.

    @property
    def _prior(self) -> _core.GP:
        kernel = None if self.kernel is None else self.kernel._native
        sd, form = (None, self.noise) if isinstance(self.noise, str) else (self.noise, "auto")
        return _core.GP(kernel, self.mean._native, sd, form)

    def condition(
        self,
        X: Table,
        y: Table,
        y_error: Fact = None,
        *,
        solver: str = "auto",
        neighbors: int | None = None,
        transform: str = "none",
        lat_lon: LatLon | None = None,
        coords: Coords | None = None,
        likelihood: str = "auto",
        shape: float | None = None,
        y_range: Ends | None = None,
        sample_weight: Fact = None,
        trials: Fact = None,
        exposure: Fact = None,
        at_most: Fact = None,
        at_least: Fact = None,
        y_gradient: Table = None,
        increasing: InputNames = None,
        decreasing: InputNames = None,
        real_values: Sequence[float] = (),
        device: str = "auto",
    ) -> Posterior:
        """The posterior at the hyperparameters as given.

        `y_error`, `sample_weight`, `trials`, `exposure` and the flags are each one value a row, one
        for all, or the name of a column of X. That column is no input, and later frames supply it.

        Args:
            y_error: Known error bars, as sds, with NaN for none. The noise adds to them.
            solver: "auto", "dense", "weight_space", "state_space" or "vecchia".
            neighbors: For the "vecchia" solver.
            transform: "log", "sqrt" or "logit" models that of y; results are still in its units.
            likelihood: "gaussian", "student", "binomial", "categorical", "poisson" or
                "negative_binomial". With "auto", classes, trials or an exposure decide.
            shape: Student's degrees of freedom, or the r of a count's variance μ + μ²/r.
            y_range: The values that y can take, with None for no end. One at an end is censored.
            sample_weight: A row of weight 2 counts as that row twice.
            trials: Of a binomial, whose y is the number of successes.
            exposure: Of a count, whose expected value is in proportion to it.
            at_most, at_least: Flags for the rows whose true value is at most, or at least, y.
            y_gradient: ∂y/∂x at the rows, (n, d), with NaN where unknown; or a frame or a dict by
                input, whose values may name columns of X. `fit` learns their noise; here it is 0.
            increasing, decreasing: Inputs, by name or position, with which y only rises, or falls.
            lat_lon: Two columns of degrees that make a place, with distances in km.
            coords: East, north and perhaps depth, in one unit. Usual names need no mention.
            real_values: Values such as -999 that were measured, and are no codes for "missing".
            device: "cpu", "cuda", or "auto" for a GPU where there is one and the job gains by it.
                The posterior keeps to it.
        """
        settings = (solver, neighbors, transform, lat_lon, coords, likelihood, shape, y_range)
        given = (sample_weight, trials, exposure, at_most, at_least)
        facts: dict[str, Any] = dict(zip(FACTS[1:], given, strict=True))
        facts |= {"y_gradient": y_gradient, "increasing": increasing, "decreasing": decreasing}
        problem = _problem(X, y, y_error, *settings, **facts)
        problem.refuse_codes(real_values)
        with on_device(device):
            return problem.posterior(self._prior.condition(problem.x, problem.y, problem.options))

    def fit(
        self,
        X: Table,
        y: Table,
        y_error: Fact = None,
        *,
        objective: str = "map",
        solver: str = "auto",
        starts: int | None = None,
        neighbors: int | None = None,
        transform: str = "auto",
        lat_lon: LatLon | None = None,
        coords: Coords | None = None,
        folds: int = 10,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        plug_in: bool = False,
        keep_inputs: bool = False,
        joint: bool | str = "auto",
        likelihood: str = "auto",
        shape: float | None = None,
        y_range: Ends | None = None,
        sample_weight: Fact = None,
        trials: Fact = None,
        exposure: Fact = None,
        at_most: Fact = None,
        at_least: Fact = None,
        y_gradient: Table = None,
        increasing: InputNames = None,
        decreasing: InputNames = None,
        real_values: Sequence[float] = (),
        device: str = "auto",
    ) -> Posterior:
        """The posterior at hyperparameters learned from the data. See also `condition`.

        Args:
            objective: "map", the marginal likelihood with weak priors; "ml", without them; or the
                held-out log density, "loo" or "kfold" (with `folds`).
            starts: Starting points a kernel; 1 trusts the formula's values.
            transform, likelihood: With "auto" the fit chooses them, unless it has a kernel.
            shape: Unless given, it is learned.
            bounds: Lowest and highest values, by the parameter names of `report.parameters`.
            plug_in: Treat the learned hyperparameters as known, so intervals are mean ± z·sd.
            keep_inputs: Use even the columns that look like identifiers or repeat another.
            joint: Whether several targets are one model. With "auto" they are where that predicts
                better, unless there is a kernel.
        """
        settings = (solver, neighbors, transform, lat_lon, coords, likelihood, shape, y_range)
        given = (sample_weight, trials, exposure, at_most, at_least)
        facts: dict[str, Any] = dict(zip(FACTS[1:], given, strict=True))
        facts |= {"y_gradient": y_gradient, "increasing": increasing, "decreasing": decreasing}
        problem = _problem(X, y, y_error, *settings, **facts)
        problem.refuse_codes(real_values)
        options = _core.FitOptions(
            problem.options,
            objective,
            starts,
            folds,
            dict(bounds or {}),
            bool(plug_in),
            bool(keep_inputs),
            joint if isinstance(joint, str) else "yes" if joint else "no",
        )
        with on_device(device):
            return problem.posterior(self._prior.fit(problem.x, problem.y, options))

    @overload
    def log_marginal_likelihood(
        self,
        X: Table,
        y: ArrayLike,
        y_error: Fact = None,
        *,
        gradient: Literal[False] = False,
        device: str = "auto",
        **options: Unpack[_ConditionOptions],
    ) -> float: ...

    @overload
    def log_marginal_likelihood(
        self,
        X: Table,
        y: ArrayLike,
        y_error: Fact = None,
        *,
        gradient: Literal[True],
        device: str = "auto",
        **options: Unpack[_ConditionOptions],
    ) -> tuple[float, dict[str, float]]: ...

    def log_marginal_likelihood(
        self,
        X: Table,
        y: ArrayLike,
        y_error: Fact = None,
        *,
        gradient: bool = False,
        device: str = "auto",
        **options: Unpack[_ConditionOptions],
    ) -> float | tuple[float, dict[str, float]]:
        """log p(y | X) = -½ (y - m)ᵀ C⁻¹ (y - m) - ½ log|C| - (n/2) log 2π, for one target.

        With `gradient` it also returns ∂/∂ log parameter, by name, for "noise" and each parameter
        that is not `fixed`. The other options are those of `condition`.
        """
        x, targets, _, common, *_ = _problem(X, y, y_error, **options)
        if targets.values.shape[1] != 1:
            raise DataError(f"y must be one column, but its shape is {targets.values.shape}")
        if any(targets.classes) and options.get("likelihood", "auto") == "auto":
            options["likelihood"] = "binomial" if len(targets.classes[0]) == 2 else "categorical"
            common = _problem(X, y, y_error, **options).options
        values = targets.values[:, 0]
        with on_device(device):
            if not gradient:
                return self._prior.log_marginal_likelihood(x, values, common)
            value, slopes = self._prior.log_marginal_likelihood_gradient(x, values, common)
        return value, dict(slopes)

    def sample(self, X: Table, n: int = 1, seed: int = 0, *, noisy: bool = False) -> Array:
        """Joint draws at m points, (n, m). Estimated coefficients of the mean count as 0."""
        return self._prior.sample(
            as_inputs(X), _core.SampleOptions(n, checked_seed(seed), bool(noisy))
        )

    def sample_functions(self, n: int = 1, seed: int = 0) -> Callable[[Table], Array]:
        """Whole random functions: called with any m points, it returns their values, (n, m)."""
        return _PriorFunctions(self, n, checked_seed(seed))


class _PriorFunctions:
    """A pickle keeps the first points, which settle the columns and the kernel's centres."""

    def __init__(self, gp: GP, n: int, seed: int, first: _core.Inputs | None = None) -> None:
        self._made_of = gp, n, seed
        self._native = gp._prior.sample_functions(n, seed)
        self._first: _core.Inputs | None = None
        if first is not None:
            self(first)

    def __call__(self, X: Table) -> Array:
        x = as_inputs(X, () if self._first is None else self._first.columns)
        values = self._native.values_at(x)
        if self._first is None and x.rows > 0:
            self._first = x
        return values

    def __reduce__(self) -> tuple[type[_PriorFunctions], tuple[Any, ...]]:
        return type(self), (*self._made_of, self._first)


class _Problem(NamedTuple):
    """The arguments of a fit, as the engine takes them."""

    x: _core.Inputs
    y: _core.Targets
    facts: _core.RowFacts
    options: _core.ConditionOptions
    ends: _core.Range
    provenance: _core.Provenance
    text_classes: list[int]

    def refuse_codes(self, real_values: Sequence[float]) -> None:
        real = [*real_values, self.ends.low, self.ends.high]
        _core.refuse_missing_codes(self.x, self.y, self.facts, real, None)

    def posterior(self, native: _core.Posterior) -> Posterior:
        warn(native.warnings())
        self.provenance.text_classes = {native.target_names()[j] for j in self.text_classes}
        return Posterior(native.with_provenance(self.provenance))


def _problem(
    X: Table,
    y: Table,
    y_error: Fact,
    solver: str = "auto",
    neighbors: int | None = None,
    transform: str = "none",
    lat_lon: LatLon | None = None,
    coords: Coords | None = None,
    likelihood: str = "auto",
    shape: float | None = None,
    y_range: Ends | None = None,
    y_gradient: Table = None,
    increasing: InputNames = None,
    decreasing: InputNames = None,
    **given: Fact,
) -> _Problem:
    given["y_error"] = y_error
    if unknown := given.keys() - {*FACTS}:
        raise TypeError(f"there is no option {min(unknown)!r}")
    cells = look_up(X, given, {})
    inputs, columns = set_apart(X, given, slope_columns(y_gradient))
    x, provenance = as_training_inputs(inputs, lat_lon, coords)
    provenance.facts = columns
    implied = "binomial" if "trials" in cells else "poisson" if "exposure" in cells else likelihood
    observed = read_targets(y, _core.Purpose.fit, likelihood=implied)
    facts, ends = (
        read_facts(cells, x.rows, observed, read_slopes(X, y_gradient, {})),
        _range(y_range),
    )
    y_error_name = columns.y_error or series_name(y_error)
    options = _core.ConditionOptions(
        facts,
        y_error_name,
        solver,
        neighbors,
        transform,
        likelihood,
        shape,
        ends,
        input_names(increasing, x, "increasing"),
        input_names(decreasing, x, "decreasing"),
    )
    return _Problem(x, observed.targets, facts, options, ends, provenance, observed.text_classes)


def _range(ends: Ends | None) -> _core.Range:
    try:
        low, high = (None, None) if ends is None else ends
        return _core.Range(
            -np.inf if low is None else float(low), np.inf if high is None else float(high)
        )
    except (TypeError, ValueError):
        raise UsageError(f"y_range must be two ends, such as (0, None), not {ends!r}") from None


fit = GP().fit
