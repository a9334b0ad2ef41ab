"""Gaussian-process regression that is right with no tuning.

    post = kriga.fit(X, y)
    p = post.predict(X_new)     # p.mean, p.sd_f, p.sd_y, p.lower, p.upper

`GP` is a prior, `Posterior` is one conditioned on data, and `Prediction` is what it says of new
points. `kriga.sklearn`, `kriga.dask` and `kriga.optuna` fit it into those libraries.
"""

import importlib
from typing import TYPE_CHECKING

from . import _loader  # noqa: F401  # isort: skip  # It must be the first to import _core.
from . import kernels
from ._core import (
    BuildInfo,
    Column,
    ColumnKind,
    Component,
    ErrorModel,
    Gradient,
    GramCheck,
    Inputs,
    Interval,
    PointPrediction,
    Report,
    Response,
    RowFacts,
    Scores,
    Weights,
    build_info,
)
from ._core import version as __version__
from ._execution import Execution
from ._gp import GP, fit
from ._invert import Curve, Inversion
from ._kernel import Kernel, check_gram, features, mapped, modulation
from ._mean import Mean
from ._minimize import Minimum, Run, minimize
from ._point_predictor import PointPredictor
from ._posterior import Member, Posterior, SampledFunctions, deserialize, load
from ._prediction import CrossValidation, Prediction
from ._sensitivity import Sensitivity
from ._space import Log
from ._suggest import Suggestion, suggest
from .errors import (
    DataError,
    Error,
    FileError,
    FitError,
    FormulaError,
    Interrupted,
    KrigaWarning,
    LimitError,
    UnsupportedError,
    UsageError,
)

__all__ = [
    "GP",
    "BuildInfo",
    "Column",
    "ColumnKind",
    "Component",
    "CrossValidation",
    "Curve",
    "DataError",
    "Error",
    "ErrorModel",
    "Execution",
    "FileError",
    "FitError",
    "FormulaError",
    "Gradient",
    "GramCheck",
    "Inputs",
    "Interrupted",
    "Interval",
    "Inversion",
    "Kernel",
    "KrigaWarning",
    "LimitError",
    "Log",
    "Mean",
    "Member",
    "Minimum",
    "PointPrediction",
    "PointPredictor",
    "Posterior",
    "Prediction",
    "Report",
    "Response",
    "RowFacts",
    "Run",
    "SampledFunctions",
    "Scores",
    "Sensitivity",
    "Suggestion",
    "UnsupportedError",
    "UsageError",
    "Weights",
    "__version__",
    "build_info",
    "check_gram",
    "deserialize",
    "features",
    "fit",
    "kernels",
    "load",
    "mapped",
    "minimize",
    "modulation",
    "suggest",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Each of these imports its library, and so waits until it is used."""
        if name in ("dask", "optuna", "sklearn"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
