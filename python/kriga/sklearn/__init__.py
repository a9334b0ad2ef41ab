"""Scikit-learn's Gaussian-process regressor on kriga's engine: change the import and nothing else.

from kriga.sklearn import GaussianProcessRegressor
"""

from sklearn.gaussian_process import kernels

from ._regressor import GaussianProcessRegressor

__all__ = ["GaussianProcessRegressor", "kernels"]
