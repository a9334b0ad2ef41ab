from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, checked_seed, error_bars
from ._columns import label_codes
from ._data import Table, as_inputs, as_targets
from ._invert import Inversion, Range, ends_by_input, from_native
from ._kernel import Kernel
from ._mean import Mean
from ._prediction import CrossValidation, Prediction, target_position
from ._warnings import warn
from .errors import DataError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Member(NamedTuple):
    """One of the models that a posterior averages."""

    weight: float
    posterior: Posterior


class Posterior:
    """A Gaussian process conditioned on n rows. It is immutable and safe to share between threads.

    With C = K(X, X) + diag(noise² + y_error²) and α = C⁻¹ (y - m(X)):

        mean(x) = m(x) + k(X, x)ᵀ α        cov(x, x') = k(x, x') - k(X, x)ᵀ C⁻¹ k(X, x')

    After `fit` it may be an average of several such `members`. What belongs to one kernel and its
    values, such as `kernel`, `alpha` and `cv`, is then the heaviest one's.

    New points are m rows; a frame's columns are matched by name and an array's by position.
    With several targets, `predict`, `update`, `save` and `print` take them all; for the rest, pick
    one with `target`.
    """

    def __init__(self, native: _core.Posterior) -> None:
        self._native = native
        self._columns = native.columns()
        self._optional = native.optional_columns()
        self._provenance = native.provenance()
        self._names = native.target_names()
        self._parts = [native.target(position) for position in range(len(self._names))]

    def _inputs(self, X: Table) -> _core.Inputs:
        return as_inputs(X, self._columns, self._optional, self._provenance)

    def predict(
        self, X: Table, y_error: ArrayLike | None = None, *, level: float = 0.95
    ) -> Prediction:
        """Means, standard deviations and intervals at new points.

        Args:
            y_error: The new rows' error bars. None or NaN means the training rows' RMS.
            level: The probability of the interval, which is for a new observation.
        """
        x = self._inputs(X)
        errors = None if y_error is None else error_bars(y_error, x.rows)
        return Prediction([part.predict(x, errors, level) for part in self._parts], self._names)

    def covariance(self, X: Table) -> Array:
        """The function's joint covariance, (m, m), on the modelled scale."""
        return self._native.covariance(self._inputs(X))

    def components(self, X: Table) -> list[_core.Component]:
        """The mean function and each additive term; their means add up to the `location`."""
        return self._native.components(self._inputs(X))

    def gradient(self, X: Table) -> _core.Gradient:
        """∂f/∂x with its sd. A kernel that is not differentiable raises `UnsupportedError`."""
        return self._native.gradient(self._inputs(X))

    def influence(self, X: Table) -> Array:
        """The weight that the mean at each point gives to each observation, (m, n)."""
        return self._native.influence(self._inputs(X))

    def sample(self, X: Table, n: int = 1, seed: int = 0, *, noisy: bool = False) -> Array:
        """Joint draws of the function, or with `noisy` of new observations, (n, m)."""
        return self._native.sample(
            self._inputs(X), _core.SampleOptions(n, checked_seed(seed), bool(noisy))
        )

    def sample_functions(self, n: int = 1, seed: int = 0) -> Callable[[Table], Array]:
        """Whole random functions: called with any m points, it returns their values, (n, m)."""
        functions = self._native.sample_functions(n, checked_seed(seed))
        return lambda X: functions.values_at(self._inputs(X))

    def loo(self, *, level: float = 0.95) -> Prediction:
        """Each training row predicted from all the others, in closed form."""
        return Prediction([self._native.loo(level)], self._names)

    def cv(
        self,
        folds: int | None = None,
        *,
        groups: ArrayLike | None = None,
        forward: bool = False,
        seed: int = 0,
        level: float = 0.95,
    ) -> CrossValidation:
        """Cross-validation at these hyperparameters; with no arguments, leave-one-out.

        Args:
            folds: The number of seeded random folds, or with `forward` of blocks of time.
            groups: One label a training row; rows with equal labels are held out together.
            forward: Predict each block of the later half from all that came before it.
        """
        codes = np.empty(0) if groups is None else label_codes(np.asarray(groups).ravel())
        if groups is not None and len(codes) == 0:
            raise DataError("groups is empty, and needs one label a training row")
        if np.isnan(codes).any():
            raise DataError(f"groups has no label in row {np.isnan(codes).argmax()}")
        labels = codes.astype(int).tolist()
        result = self._native.cv(
            _core.CvOptions(folds, labels, bool(forward), checked_seed(seed), level)
        )
        return CrossValidation(
            rows=np.array(result.rows, dtype=np.intp),
            fold=np.array(result.fold, dtype=np.intp),
            observed=result.observed,
            prediction=Prediction([result.prediction], self._names),
            scores=result.scores,
        )

    def invert(
        self,
        observed: Table,
        y_error: ArrayLike | None = None,
        *,
        level: float = 0.95,
        range: Range | None = None,
        candidates: Table | None = None,
        floor: float | None = None,
        noise: bool = True,
        calibrate: bool = True,
        density: bool = False,
    ) -> Inversion:
        """Where x is, given the targets' values there, for one to three inputs.

            p(x | y*) ∝ p(x) · Π_j p(y*_j | mean_j(x), variance_j(x) + y_error²)

        Args:
            observed: (m, targets), with NaN where one is missing; a frame is matched by name.
            y_error: Each row's own error bar. None or NaN means the training rows' RMS.
            level: The probability of the highest-density region.
            range: The prior is uniform between these ends, as {input: (from, to)}; by default,
                over the training range.
            candidates: Or it is uniform over these points.
            floor: Stands for each missing value; fill the training rows with it too.
            noise: Whether an observation carries the model's noise as well as its own error bar.
            calibrate: Learn the errors' tails, scatter and sharing from held-out training rows.
            density: Keep each row's whole density.
        """
        y = as_targets(observed, self._names)
        rows = len(y.values)
        options = _core.InvertOptions(
            y_error=error_bars(y_error, rows),
            level=level,
            range=ends_by_input(range, self._columns, self._provenance),
            candidates=None if candidates is None else self._inputs(candidates),
            floor=floor,
            noise=noise,
            calibrate=calibrate,
            densities=rows if density else 0,
        )
        return from_native(_core.invert(self._native, y, options))

    def update(
        self,
        X: Table,
        y: Table,
        y_error: ArrayLike | None = None,
        *,
        real_values: Sequence[float] = (),
    ) -> Posterior:
        """A new posterior with more rows and the same hyperparameters, at O(n²) a row.

        It is learned again, with a `KrigaWarning`, if the rows break what the fit assumed of a
        column or of the scale.

        Args:
            real_values: Values such as -999 that were measured, and are no codes for "missing".
        """
        x, targets = self._inputs(X), as_targets(y)
        _core.refuse_missing_codes(x, targets, real_values, self._native)
        updated = self._native.update(x, targets, error_bars(y_error, x.rows))
        warn(updated.warnings())
        return Posterior(updated)

    def target(self, target: int | str) -> Posterior:
        """The posterior of one target, by name or position."""
        return Posterior(self._parts[target_position(self._names, target)])

    @property
    def members(self) -> list[Member]:
        """The models that are averaged, heaviest first. Their weights add up to 1."""
        return [Member(weight, Posterior(native)) for weight, native in self._native.members()]

    @property
    def target_names(self) -> list[str]:
        return list(self._names)

    @property
    def columns(self) -> list[_core.Column]:
        """The input columns, in the order in which an array gives them."""
        return list(self._columns)

    @property
    def optional_columns(self) -> list[_core.Column]:
        """Columns that were constant or followed another. New points may have them or not."""
        return list(self._optional)

    @property
    def y_error_name(self) -> str:
        """The column in which the `kriga` command looks for error bars; empty for none."""
        return self._native.y_error_name()

    @property
    def alpha(self) -> Array:
        """α, (n,): mean(x) = m(x) + Σ αᵢ k(xᵢ, x)."""
        return self._native.alpha()

    @property
    def mean_coefficients(self) -> Array:
        """The estimated coefficients of the mean's basis."""
        return self._native.mean_coefficients()

    @property
    def weights(self) -> _core.Weights:
        """The weight view. It raises `UnsupportedError` unless the features are finitely many."""
        return self._native.weights()

    @property
    def log_marginal_likelihood(self) -> float:
        """log p(y | X) = -½ (y - m)ᵀα - ½ log|C| - (n/2) log 2π, in the units of y."""
        return self._native.log_marginal_likelihood()

    @property
    def kernel(self) -> Kernel:
        """The kernel with its hyperparameters, in the units of the data."""
        return Kernel(self._native.kernel())

    @property
    def mean(self) -> Mean:
        return Mean(self._native.mean())

    @property
    def noise(self) -> float:
        """The noise's standard deviation, on the modelled scale."""
        return self._native.noise()

    @property
    def transform(self) -> str:
        """What is modelled: "none" for y, or "log"."""
        return self._native.transform()

    @property
    def report(self) -> _core.Report:
        """Solver, optimiser, hyperparameters and held-out scores, which the first use computes."""
        return self._native.report()

    @property
    def training_inputs(self) -> _core.Inputs:
        """The training points: `.values`, (n, d), and `.columns`. Any method takes it as X."""
        return self._native.training_inputs()

    @property
    def training_targets(self) -> Array:
        return self._native.training_targets()

    @property
    def training_errors(self) -> Array:
        return self._native.training_errors()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model, with its training data, atomically."""
        self._native.save(path)

    def serialize(self) -> bytes:
        """The bytes that `save` writes, and that a pickle holds."""
        return self._native.serialize()

    def plot(self, *, samples: int = 0, figure: Figure | None = None) -> Figure:
        """Draws the model with Matplotlib, one row of panels a target.

        One input gives the data, the mean, the 95% bands and `samples` draws; two give maps of the
        mean and the sd; more give leave-one-out predictions against observations.
        """
        from ._plot import plot

        return plot(self._parts, samples, figure)

    def __str__(self) -> str:
        return "\n".join(part.report().text() for part in self._parts)

    def _repr_html_(self) -> str:
        return "\n".join(part.report()._repr_html_() for part in self._parts)  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        inputs = ", ".join(column.name for column in self._columns)
        if len(self._parts) > 1:
            return f"<Posterior of {', '.join(self._names)} given {inputs}>"
        return (
            f"<Posterior of {self._names[0]} given {inputs}: {len(self.training_targets)} rows, "
            f"{self._native.kernel().rounded()}, noise {self.noise:.4g}>"
        )

    def __deepcopy__(self, memo: object) -> Posterior:
        return self

    def __reduce__(self) -> tuple[Callable[[bytes], Posterior], tuple[bytes]]:
        return deserialize, (self.serialize(),)


def load(path: str | os.PathLike[str]) -> Posterior:
    """Reads a model that `Posterior.save` or the `kriga` command wrote."""
    return Posterior(_core.load(path))


def deserialize(data: bytes) -> Posterior:
    """The model whose `serialize` gave these bytes."""
    return Posterior(_core.deserialize(data))
