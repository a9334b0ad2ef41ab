"""The automatic fit as scikit-learn's estimators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from .._arrays import Array, BatchFunction, has_text, missing, numbers
from .._data import Coords, LatLon, Table
from .._gp import GP, Ends
from .._kernel import Kernel
from .._mean import Mean
from .._prediction import Prediction
from .._slopes import InputNames
from ..errors import DataError
from ._weights import row_weights


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def _keep(self, arguments: Mapping[str, Any]) -> None:
        self.__dict__.update((name, arguments[name]) for name in arguments if name != "self")

    def _checked(self, X: Table, *, reset: bool) -> Table:
        """A frame stays one, since its dates and labels mean something."""
        if not hasattr(X, "columns"):
            # NumPy would make text of the numbers beside a label.
            has_words = not hasattr(X, "shape") and has_text(np.asarray(X))
            X = check_array(X, dtype=object if has_words else None, ensure_all_finite=False)
        return validate_data(self, X, skip_check_array=True, reset=reset)

    def _require(self, y: Table) -> None:
        if y is None:
            name = type(self).__name__
            raise DataError(f"{name} requires y to be passed, but the target y is None")

    def _fit(self, X: Table, y: Table, weights: Array | None, **settled: Any) -> None:
        options = self.get_params(deep=False) | settled
        gp = GP(options.pop("kernel"), options.pop("mean"), options.pop("noise"))
        transform = options.pop("y_transform", "auto")
        self.posterior_ = gp.fit(X, y, sample_weight=weights, transform=transform, **options)

    def _predict(self, X: Table, *, mean_only: bool) -> Prediction:
        check_is_fitted(self)
        return self.posterior_.predict(self._checked(X, reset=False), mean_only=mean_only)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class KrigaRegressor(MultiOutputMixin, RegressorMixin, _Estimator):  # type: ignore[misc]
    """`kriga.fit` as a regressor. X may be a frame with dates, labels and missing values.

    The parameters are those of `kriga.GP` and its `fit`, but that `transform`, which would make it
    a transformer, is `y_transform`. Error bars, trials and the like are names of columns of X, so
    that they follow their rows through cross-validation.

    Attributes:
        posterior_: The `kriga.Posterior`, for intervals, samples, the summary and all else.
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        *,
        mean: Mean | str | float | BatchFunction = "constant",
        noise: float | str | None = None,
        likelihood: str = "auto",
        shape: float | None = None,
        y_transform: str = "auto",
        y_range: Ends | None = None,
        y_error: str | float | None = None,
        trials: str | float | None = None,
        exposure: str | float | None = None,
        at_most: str | None = None,
        at_least: str | None = None,
        y_gradient: Mapping[str, str] | None = None,
        joint: bool | str = "auto",
        increasing: InputNames = None,
        decreasing: InputNames = None,
        lat_lon: LatLon | None = None,
        coords: Coords | None = None,
        keep_inputs: bool = False,
        real_values: Sequence[float] = (),
        objective: str = "map",
        folds: int = 10,
        starts: int | None = None,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        plug_in: bool = False,
        solver: str = "auto",
        neighbors: int | None = None,
        device: str = "auto",
    ) -> None:
        self._keep(locals())

    def fit(self, X: Table, y: Table, sample_weight: ArrayLike | None = None) -> KrigaRegressor:
        """y is (n,) or (n, targets): numbers, NaN where unknown, or limits such as "<0.5"."""
        self._require(y)
        X = self._checked(X, reset=True)
        cells = np.asarray(y)
        if cells.dtype.kind == "b" or not (hasattr(y, "shape") or has_text(cells)):
            y = numbers(cells, "y")
        if len(cells) == 1:
            raise DataError("nothing can be learned from one sample")
        self._is_flat = cells.ndim == 1
        self._fit(X, y, row_weights(X, y, sample_weight, only_copies=True))
        # 0 and 1 may be modelled as classes, and their mean is still y's.
        if any(values.tolist() not in ([], [0, 1]) for values in self.posterior_._class_values):
            del self.posterior_
            raise DataError("y holds classes, which are for KrigaClassifier")
        return self

    def predict(self, X: Table, return_std: bool = False) -> Any:
        """y's expected value, and if asked the sd of a new observation, each in the shape of y."""
        p = self._predict(X, mean_only=not return_std)
        shape = (len(p),) if self._is_flat else (len(p), len(self.posterior_.target_names))
        mean = np.array(p.mean).reshape(shape)
        return (mean, np.array(p.sd_y).reshape(shape)) if return_std else mean


class KrigaClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """`kriga.fit` as a classifier. X may be a frame with dates, labels and missing values.

    The parameters are those of `kriga.GP` and its `fit` that bear on classes.

    Attributes:
        classes_: The labels, sorted, in the order of `predict_proba`.
        posterior_: The `kriga.Posterior`, whose classes are positions in `classes_`.
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        *,
        mean: Mean | str | float | BatchFunction = "constant",
        noise: float | None = None,
        increasing: InputNames = None,
        decreasing: InputNames = None,
        lat_lon: LatLon | None = None,
        coords: Coords | None = None,
        keep_inputs: bool = False,
        real_values: Sequence[float] = (),
        objective: str = "map",
        starts: int | None = None,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        plug_in: bool = False,
        solver: str = "auto",
        neighbors: int | None = None,
        device: str = "auto",
    ) -> None:
        self._keep(locals())

    def fit(self, X: Table, y: Table, sample_weight: ArrayLike | None = None) -> KrigaClassifier:
        """y is (n,), with two classes or more."""
        self._require(y)
        X = self._checked(X, reset=True)
        y = column_or_1d(y, warn=True)
        if y.dtype == object and any(map(missing, y)):
            raise DataError("y has rows with no class; drop them")
        y = check_array(y, dtype=None, ensure_2d=False, input_name="y")
        check_classification_targets(y)
        classes, positions = np.unique(y, return_inverse=True)
        weights = row_weights(X, positions, sample_weight, only_copies=False)
        weighed = positions if weights is None else positions[weights > 0]
        if np.ptp(weighed) == 0:
            raise DataError(f"y has only one class, {classes[weighed[0]]}, and needs two")
        self._fit(X, positions, weights, likelihood="categorical")
        self.classes_ = classes
        return self

    def predict_proba(self, X: Table) -> Array:
        """The probability of each of `classes_`, (m, classes). One with no weight has none."""
        p = self._predict(X, mean_only=True)
        probability = np.zeros((len(p), len(self.classes_)))
        probability[:, self.posterior_.classes] = p.probability
        return probability

    def predict_log_proba(self, X: Table) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Table) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
