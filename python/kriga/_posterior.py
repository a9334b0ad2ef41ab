from __future__ import annotations

import operator
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, checked_seed, per_row
from ._columns import column_cells, label_codes
from ._data import Table, as_inputs
from ._execution import keeps_device, on_device
from ._facts import FACTS, Fact, look_up, read_facts, set_apart
from ._groups import Groups, read_groups
from ._invert import Inversion, Range, ends_by_input, from_native
from ._kernel import Kernel
from ._mean import Mean
from ._prediction import SCORED, CrossValidation, Prediction, target_position
from ._sensitivity import Sensitivity, read_bounds, read_sensitivity
from ._slopes import read_slopes
from ._space import Space
from ._targets import class_values, labelled, read_targets
from ._warnings import warn
from .errors import DataError, UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Member(NamedTuple):
    """One of the models that a posterior averages."""

    weight: float
    posterior: Posterior


class SampledFunctions:
    """n random functions of a posterior. The same point always gives the same values."""

    def __init__(self, posterior: Posterior, n: int, seed: int) -> None:
        self._posterior = posterior
        self._n, self._seed = n, checked_seed(seed)
        self._native = posterior._native.sample_functions(n, self._seed)

    def __call__(self, X: Table) -> NDArray[Any]:
        """Their values at m points, (n, m)."""
        classes = self._posterior._class_values[0]
        values = self._native.values_at(self._posterior._inputs(X))
        return labelled(values, classes if len(classes) > 2 else np.empty(0))

    def gradient(self, X: Table) -> Array:
        """Their slopes along the d inputs that are no labels, (n, m, d)."""
        x = self._posterior._inputs(X)
        return np.array(self._posterior._native.sampled_gradients(self._native, x))

    def __reduce__(self) -> tuple[type[SampledFunctions], tuple[Posterior, int, int]]:
        return type(self), (self._posterior, self._n, self._seed)


@keeps_device
class Posterior:
    """A Gaussian process conditioned on n rows. It is immutable and safe to share between threads.

    With C = K(X, X) + diag(noise² + y_error²) and α = C⁻¹ (y - m(X)):

        mean(x) = m(x) + k(X, x)ᵀ α        cov(x, x') = k(x, x') - k(X, x)ᵀ C⁻¹ k(X, x')

    After `fit` it may be an average of several such `members`. What belongs to one kernel and its
    values, such as `kernel`, `alpha` and `cv`, is then the heaviest one's.

    New points are m rows; a frame's columns are matched by name and an array's by position.
    With several targets, `predict`, `update`, `forget`, `window`, `refit`, `save` and `print` take
    them all; for the rest, pick one with `target`.
    """

    def __init__(self, native: _core.Posterior) -> None:
        self._native = native
        self._device = _core.device_in_force()
        self._columns = native.columns()
        self._optional = native.optional_columns()
        self._provenance = native.provenance()
        self._names = native.target_names()
        self._parts = [native.target(position) for position in range(len(self._names))]
        self._responses = [part.response() for part in self._parts]
        self._class_values = [
            class_values(response.classes, name in self._provenance.text_classes)
            for name, response in zip(self._names, self._responses, strict=True)
        ]
        columns = self._provenance.facts
        self._fact_columns = {fact: name for fact in FACTS if (name := getattr(columns, fact))}

    @cached_property
    def _sizes(self) -> list[str]:
        """Those of "trials" and "exposure" that the training rows had."""
        facts = self._parts[0].training_facts()
        return [fact for fact in ("trials", "exposure") if len(getattr(facts, fact))]

    def _lacking_size(self, given: Collection[str], table: str = "X") -> str:
        """Why values observed with only these facts mean nothing; empty if they do."""
        for fact in self._sizes:
            if fact not in given:
                name = self._fact_columns.get(fact)
                return f"give each row's {fact}" + (
                    f", or a column '{name}' in {table}" if name else ""
                )
        return ""

    def _inputs(self, X: Table) -> _core.Inputs:
        return as_inputs(X, self._columns, self._optional, self._provenance)

    def ahead(self, steps: int) -> dict[str, NDArray[Any]]:
        """The points that continue a series at its own step, as columns that `predict` takes.

        There are `steps` of them for each label, a label at a time. Dates are `datetime64`, or
        where they had a time zone, `datetime`s in UTC.
        """
        x, times = self._native.ahead(operator.index(steps)), self._provenance.times
        return {
            column.name: column_cells(values, column, times.get(column.name))
            for values, column in zip(x.values.T, x.columns, strict=True)
        }

    def predict(
        self,
        X: Table,
        y_error: Fact = None,
        *,
        level: float = 0.95,
        interval: str = "observation",
        trials: Fact = None,
        exposure: Fact = None,
        mean_only: bool = False,
    ) -> Prediction:
        """Means, standard deviations and intervals at new points.

        A fact that the fit was given as the name of a column comes from that column, if X has it.

        Args:
            y_error: The new rows' error bars. None or NaN means the training rows' RMS.
            level: The probability of the interval.
            interval: It is for a new "observation", or for the "function", y's expected value.
            trials, exposure: Of each point, or of all. Without them, 1.
            mean_only: Only `mean`, and for classes `probability` and `label`. On y's own scale
                that needs no variance, and is far quicker from many rows.
        """
        x = self._inputs(X)
        given = {"y_error": y_error, "trials": trials, "exposure": exposure}
        cells = look_up(X, given | dict.fromkeys(SCORED), self._fact_columns)
        scored = {fact: np.array(cells.pop(fact)) for fact in SCORED if fact in cells}
        facts = read_facts(cells, x.rows) if cells else None
        parts = [part.predict(x, facts, level, interval, mean_only) for part in self._parts]
        return Prediction(parts, self._names, self._class_values, scored, self._lacking_size(cells))

    def average(
        self,
        X: Table,
        by: Groups = None,
        *,
        level: float = 0.95,
        interval: str = "observation",
        y_error: Fact = None,
        trials: Fact = None,
        exposure: Fact = None,
    ) -> Prediction:
        """The average over each group of points, with their joint uncertainty.

        `sd_f` is that of the average of y's expected values. `sd_y`, the interval, `above` and
        `quantile` are of the average of new observations, one at each point, whose noise shrinks
        as the points grow many. The other arguments are as in `predict`.

        Args:
            by: A label for each point, or the name of a column of X. The result has a row for each
                label, in the sorted order of its `groups`. Without it all points are one group.
        """
        given = {"y_error": y_error, "trials": trials, "exposure": exposure}
        return self._add_up(X, by, False, given, level, interval)

    def total(
        self,
        X: Table,
        by: Groups = None,
        *,
        level: float = 0.95,
        interval: str = "observation",
        y_error: Fact = None,
        trials: Fact = None,
        exposure: Fact = None,
    ) -> Prediction:
        """The same as `average`, of the sum. Its `probability` is each class's expected count."""
        given = {"y_error": y_error, "trials": trials, "exposure": exposure}
        return self._add_up(X, by, True, given, level, interval)

    def _add_up(
        self, X: Table, by: Groups, total: bool, given: dict[str, Fact], level: float, interval: str
    ) -> Prediction:
        x = self._inputs(X)
        groups, codes = read_groups(X, by, x.rows)
        cells = look_up(X, given, self._fact_columns)
        facts = read_facts(cells, x.rows) if cells else None
        parts = [part.add_up(x, codes, total, facts, level, interval) for part in self._parts]
        lacking = "it must be of single points, not of their averages or totals"
        return Prediction(parts, self._names, self._class_values, {}, lacking, groups)

    def covariance(self, X: Table) -> Array:
        """The function's joint covariance, (m, m), on the modelled scale."""
        return self._native.covariance(self._inputs(X))

    def components(self, X: Table) -> list[_core.Component]:
        """The mean function and each additive term; their means add up to the `location`."""
        return self._native.components(self._inputs(X))

    def gradient(self, X: Table) -> _core.Gradient:
        """∂f/∂x with its sd. A kernel that is not differentiable raises `UnsupportedError`."""
        return self._native.gradient(self._inputs(X))

    def sd_gradient(self, X: Table) -> Array:
        """The slope of a prediction's `sd_f`, in the shape of `gradient`'s mean, (m, d)."""
        return self._native.sd_gradient(self._inputs(X))

    def sobol(
        self, bounds: Space | None = None, *, level: float = 0.95, seed: int = 0
    ) -> Sensitivity:
        """Sobol's first-order and total index of each input, with intervals.

        Args:
            bounds: How the inputs vary, independently: a (low, high) for each; or a dict of some,
                whose values are as in the space of `suggest`, or one value to hold. The others vary
                evenly over the rows' range; or among their labels, sites, or only two values.
            level: The probability of the intervals.
        """
        factors = read_bounds(bounds, self._native)
        native = _core.sobol(self._native, factors, level, checked_seed(seed))
        warn(native.warnings)
        return read_sensitivity(native)

    def influence(self, X: Table) -> Array:
        """The weight that the mean at each point gives to each observation, (m, n)."""
        return self._native.influence(self._inputs(X))

    def sample(
        self,
        X: Table,
        n: int = 1,
        seed: int = 0,
        *,
        noisy: bool = False,
        trials: Fact = None,
        exposure: Fact = None,
    ) -> NDArray[Any]:
        """Joint draws of the function, or with `noisy` of new observations, (n, m).

        Of two classes the function is the probability of the second. Of more, each draw is a class.
        Several targets give (n, m, targets), and those that share a model are drawn together.
        """
        x = self._inputs(X)
        cells = look_up(X, {"trials": trials, "exposure": exposure}, self._fact_columns)
        facts = read_facts(cells, x.rows)
        options = _core.SampleOptions(
            n, checked_seed(seed), bool(noisy), facts.trials, facts.exposure
        )
        if len(self._parts) > 1:
            return np.stack(self._native.sample_targets(x, options), axis=-1)
        draws, classes = self._native.sample(x, options), self._class_values[0]
        return labelled(draws, classes) if noisy or len(classes) > 2 else draws

    def sample_functions(self, n: int = 1, seed: int = 0) -> SampledFunctions:
        """Whole random functions, to be called with any points. They also have a `gradient`."""
        return SampledFunctions(self, n, seed)

    def _held_out(self, prediction: _core.Prediction, rows: NDArray[np.intp]) -> Prediction:
        """Its `score` knows the weights and the limits of these training rows."""
        facts = self._native.training_facts()
        known = {fact: values[rows] for fact in SCORED if (values := getattr(facts, fact)).size}
        return Prediction([prediction], self._names, self._class_values, known)

    def loo(self, *, level: float = 0.95) -> Prediction:
        """Each training row predicted from all the others, in closed form."""
        prediction = self._native.loo(level)
        return self._held_out(prediction, np.arange(len(prediction.mean)))

    def cv(
        self,
        folds: int | None = None,
        *,
        groups: ArrayLike | None = None,
        forward: bool = False,
        block: float | str | timedelta | np.timedelta64 | None = None,
        block_by: str | Sequence[str] = (),
        refit: bool = False,
        seed: int = 0,
        level: float = 0.95,
    ) -> CrossValidation:
        """Cross-validation; with no arguments, leave-one-out at these hyperparameters.

        Args:
            folds: The number of seeded random folds, or with `forward` of blocks of time.
            groups: One label a training row; rows with equal labels are held out together.
            forward: Predict each block of the later half from all that came before it.
            block: The side of the blocks of space or time that are held out together: in the
                inputs' units, in km for a place, or a duration such as "30d".
            block_by: The inputs that are cut into blocks. By default the date for a duration, and
                otherwise the place, or else all of up to three numbers.
            refit: Make the fit again without each fold, with all its choices. There are then at
                most 10 folds, unless `folds` is given.
        """
        names = [block_by] if isinstance(block_by, str) else list(block_by)
        if names and block is None:
            raise UsageError("block_by goes with block")
        if isinstance(block, timedelta):
            block = f"{block / timedelta(days=1)}d"
        elif isinstance(block, np.timedelta64):
            block = f"{block / np.timedelta64(1, 'D')}d"
        blocks = None if block is None else _core.Block(str(block), names)
        codes = np.empty(0) if groups is None else label_codes(np.asarray(groups).ravel())
        if groups is not None and len(codes) == 0:
            raise DataError("groups is empty, and needs one label a training row")
        if np.isnan(codes).any():
            raise DataError(f"groups has no label in row {np.isnan(codes).argmax()}")
        labels = codes.astype(int).tolist()
        options = _core.CvOptions(
            folds, labels, bool(forward), checked_seed(seed), level, blocks, bool(refit)
        )
        result = self._native.cv(options)
        return CrossValidation(
            rows=np.array(result.rows, dtype=np.intp),
            fold=np.array(result.fold, dtype=np.intp),
            observed=labelled(result.observed, self._class_values[0]),
            prediction=self._held_out(result.prediction, np.array(result.rows, dtype=np.intp)),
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
        trials: Fact = None,
        exposure: Fact = None,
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
            trials, exposure: Of counts that were observed: one value a row, one for all, or a
                column of `observed`. By default it is the column that the fit was given by name.
        """
        given = {"trials": trials, "exposure": exposure, "at_most": None, "at_least": None}
        cells = look_up(observed, given, self._fact_columns)
        if lacking := self._lacking_size(cells, "observed"):
            raise DataError(f"to invert counts, {lacking}")
        values, _ = set_apart(observed, given)
        y = read_targets(values, _core.Purpose.invert, self._names, self._responses).targets
        rows = len(y.values)
        facts = read_facts(cells, rows)
        for flags in (facts.at_most, facts.at_least):
            if flags.any():
                raise DataError(
                    f"row {flags.argmax()} is flagged as a limit, and invert takes none"
                )
        options = _core.InvertOptions(
            y_error=per_row(y_error, rows, "y_error"),
            level=level,
            range=ends_by_input(range, self._columns, self._provenance),
            candidates=None if candidates is None else self._inputs(candidates),
            floor=floor,
            noise=noise,
            calibrate=calibrate,
            densities=rows if density else 0,
            trials=facts.trials,
            exposure=facts.exposure,
        )
        return from_native(_core.invert(self._native, y, options))

    def update(
        self,
        X: Table,
        y: Table,
        y_error: Fact = None,
        *,
        sample_weight: Fact = None,
        trials: Fact = None,
        exposure: Fact = None,
        at_most: Fact = None,
        at_least: Fact = None,
        y_gradient: Table = None,
        real_values: Sequence[float] = (),
        window: int | None = None,
    ) -> Posterior:
        """A new posterior with more rows and the same hyperparameters, at O(n²) a row.

        It is learned again, with a `KrigaWarning`, if the rows break what the fit assumed of a
        column or of the scale. The rows' facts are as in `GP.condition`.

        Args:
            real_values: Values such as -999 that were measured, and are no codes for "missing".
            window: Then keep only so many rows, as `window` does.
        """
        given = dict(
            zip(FACTS, (y_error, sample_weight, trials, exposure, at_most, at_least), strict=True)
        )
        updated = self._native.update(*self._new_rows(X, y, given, y_gradient, real_values))
        warn(updated.warnings())
        return Posterior(updated if window is None else updated.window(operator.index(window)))

    def _new_rows(
        self,
        X: Table,
        y: Table,
        given: Mapping[str, Fact],
        y_gradient: Table,
        real_values: Sequence[float],
    ) -> tuple[_core.Inputs, _core.Targets, _core.RowFacts]:
        x = self._inputs(X)
        cells = look_up(X, dict.fromkeys(FACTS) | dict(given), self._fact_columns)
        if lacking := self._lacking_size(cells):
            raise DataError(f"to update this model, {lacking}")
        observed = read_targets(y, _core.Purpose.update, self._names, self._responses)
        inputs = [column.name for column in self._columns]
        slopes = read_slopes(X, y_gradient, self._provenance.facts.y_gradient, inputs)
        facts = read_facts(cells, x.rows, observed, slopes)
        _core.refuse_missing_codes(x, observed.targets, facts, real_values, self._native)
        return x, observed.targets, facts

    def forget(self, rows: ArrayLike | slice) -> Posterior:
        """A new posterior without some training rows, at the same hyperparameters and O(n²) a row.

        Args:
            rows: Positions in `training_targets`, negative from the end; a slice; or a mask.
        """
        count = len(self._parts[0].training_targets())
        try:
            index = rows if isinstance(rows, slice) else np.asarray(rows)
            empty = isinstance(index, np.ndarray) and index.size == 0
            positions = [] if empty else np.ravel(np.arange(count)[index]).tolist()
        except IndexError as error:
            raise UsageError(f"rows must pick among the model's {count} rows: {error}") from None
        return Posterior(self._native.forget(positions))

    def window(self, rows: int) -> Posterior:
        """A new posterior with at most so many rows: the latest by date, or else the last to come.

        A class, or a count above 0, that would vanish keeps its latest row.
        """
        return Posterior(self._native.window(operator.index(rows)))

    def refit(self) -> Posterior:
        """A new posterior, learned again on these rows with the options of the first fit.

        It starts from the present kernels and their values. Once the rows have doubled, it makes
        all the fit's choices anew, but for that of the columns.
        """
        refitted = self._native.refit()
        warn(refitted.warnings())
        return Posterior(refitted)

    def target(self, target: int | str) -> Posterior:
        """The posterior of one target, by name or position."""
        return Posterior(self._parts[target_position(self._names, target)])

    @property
    def members(self) -> list[Member]:
        """The models that are averaged, heaviest first. Their weights add up to 1.

        Of more than two classes they are each class against the rest, in the order of `classes`.
        Ask one of those for `covariance`, `components`, `gradient`, `influence`, `alpha` and
        `weights`, which are of one function.
        """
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
        """What is modelled: "none" for y, or "log", "sqrt" or "logit". See `response.mirrored`."""
        return self._native.transform()

    @property
    def response(self) -> _core.Response:
        """How y comes of the modelled function: its `likelihood`, scale and `range`."""
        return self._native.response()

    @property
    def classes(self) -> list[Any]:
        """In the order of `Prediction.probability`; empty unless the target is one of classes."""
        return list(self._class_values[0].tolist()) if self.response.classes else []

    @property
    def report(self) -> _core.Report:
        """Solver, optimiser, hyperparameters and held-out scores, which the first use computes."""
        return self._native.report()

    @property
    def training_inputs(self) -> _core.Inputs:
        """The training points: `.values`, (n, d), and `.columns`. Any method takes it as X."""
        return self._native.training_inputs()

    @property
    def training_targets(self) -> NDArray[Any]:
        return labelled(self._native.training_targets(), self._class_values[0])

    @property
    def training_errors(self) -> Array:
        return self._native.training_errors()

    @property
    def training_facts(self) -> _core.RowFacts:
        """Weights, trials, exposure and limits. A row that the fit discounted has a weight of 0."""
        return self._native.training_facts()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model, with its training data, atomically."""
        self._native.save(path)

    def serialize(self) -> bytes:
        """The bytes that `save` writes, and that a pickle holds."""
        return self._native.serialize()

    def plot(self, *, samples: int = 0, figure: Figure | None = None) -> Figure:
        """Draws the model with Matplotlib, one row of panels a target.

        One input gives the data, the mean, the 95% bands and `samples` draws; two give maps of the
        mean and the sd; more give observations against leave-one-out predictions. For classes
        it draws their probabilities.
        """
        from ._plot import plot

        return plot(self._parts, samples, figure)

    def __str__(self) -> str:
        return self._native.summary()

    def _repr_html_(self) -> str:
        return "\n".join(part.report()._repr_html_() for part in self._parts)  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        inputs = ", ".join(column.name for column in self._columns)
        if len(self._parts) > 1:
            return f"<Posterior of {', '.join(self._names)} given {inputs}>"
        likelihood = self.response.likelihood
        noise = f"noise {self.noise:.4g}" if likelihood in ("gaussian", "student") else likelihood
        model = f"{self._native.kernel().rounded()}, {noise}"
        if likelihood == "categorical":
            model = f"{len(self.classes)} classes"
        rows = len(self.training_targets)
        return f"<Posterior of {self._names[0]} given {inputs}: {rows} rows, {model}>"

    def __deepcopy__(self, memo: object) -> Posterior:
        return self

    def __reduce__(self) -> tuple[Callable[[bytes], Posterior], tuple[bytes]]:
        # A copy keeps off the GPU too, but needs none.
        device = "cpu" if self._device == "cpu" else "auto"
        return partial(deserialize, device=device), (self.serialize(),)


def _opened(native: _core.Posterior) -> Posterior:
    warn(native.warnings())
    return Posterior(native)


def load(path: str | os.PathLike[str], *, device: str = "auto") -> Posterior:
    """Reads a model that `Posterior.save` or the `kriga` command wrote."""
    with on_device(device):
        return _opened(_core.load(path))


def deserialize(data: bytes, *, device: str = "auto") -> Posterior:
    """The model whose `serialize` gave these bytes."""
    with on_device(device):
        return _opened(_core.deserialize(data))
