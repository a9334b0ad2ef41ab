"""Estimators for scikit-learn.

`KrigaRegressor` and `KrigaClassifier` are the automatic fit. `GaussianProcessRegressor` is
scikit-learn's own on kriga's engine: change the import and nothing else.
"""

from sklearn.gaussian_process import kernels

from ._estimators import KrigaClassifier, KrigaRegressor
from ._regressor import GaussianProcessRegressor

__all__ = ["GaussianProcessRegressor", "KrigaClassifier", "KrigaRegressor", "kernels"]
