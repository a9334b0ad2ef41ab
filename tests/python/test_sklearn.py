"""The drop-in regressor, against scikit-learn's own."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor as Theirs
from sklearn.gaussian_process import kernels as sk
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kriga
from kriga.sklearn import GaussianProcessRegressor as Ours

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.uniform(-2, 2, (150, 2)), RANDOM.uniform(-2, 2, (7, 2))
Y = 3 + np.sin(X @ RANDOM.normal(size=(2, 6))) + 0.1 * RANDOM.normal(size=(150, 6))
ARD = 1.0 * sk.Matern([1, 1], nu=2.5) + sk.WhiteKernel(0.1)


@pytest.mark.parametrize("targets", [0, slice(None)])
@pytest.mark.parametrize(
    ("kernel", "inputs"),
    [
        (ARD, 2),
        (sk.Matern(2, nu=0.5) * sk.Matern([1, 2], "fixed", nu=1.5) + sk.Matern(3, nu=np.inf), 2),
        (0.5 * sk.RationalQuadratic(0.7, 2) + sk.ConstantKernel(3, "fixed"), 2),
        (sk.DotProduct(0.5) ** 2 + sk.DotProduct(0, "fixed") * sk.WhiteKernel(0.2), 2),
        ((2 * sk.RBF([1, 3]) + 0.1) ** 3, 2),
        (2 * sk.RBF([5.0]) * sk.ExpSineSquared(0.8, 1.5) + sk.RBF(0.3), 1),
    ],
)
def test_it_is_the_same_model(kernel, inputs, targets):
    options = {"alpha": np.linspace(0.01, 0.1, 150), "normalize_y": True, "optimizer": None}
    x, new, theta = X[:, :inputs], NEW[:, :inputs], kernel.theta + 0.1

    def results(regressor):
        model = regressor(kernel, **options).fit(x, Y[:, targets])
        return [
            *model.predict(new, return_std=True),
            *model.predict(new, return_cov=True),
            *model.log_marginal_likelihood(theta, eval_gradient=True),
            *(model.log_marginal_likelihood(), model.alpha_, model.L_, model.y_train_),
        ]

    for ours, theirs in zip(results(Ours), results(Theirs), strict=True):
        assert_allclose(ours, theirs, rtol=1e-7, atol=1e-9, strict=True)


@pytest.mark.parametrize("targets", [0, slice(None)])
def test_a_fit_reaches_the_same_optimum_within_bounds(targets):
    kernel = 1.0 * sk.RBF([1, 1], (0.1, 2)) + sk.WhiteKernel(0.1)
    ours, theirs = (make(kernel).fit(X, Y[:, targets]) for make in (Ours, Theirs))
    assert ours.log_marginal_likelihood() > theirs.log_marginal_likelihood() - 1e-7
    assert_allclose(ours.kernel_.theta, theirs.kernel_.theta, atol=1e-3)


@pytest.mark.parametrize("y", [Y[:, 0], np.exp(3 * Y[:, 0])])
def test_no_kernel_is_the_automatic_fit(y):
    x, new = (np.insert(points, 0, 7, axis=1) for points in (X, NEW))
    model, expected = Ours().fit(x, y), kriga.fit(x, y).predict(new)
    assert_allclose(model.predict(new, return_std=True), (expected.mean, expected.sd_y))
    assert_allclose(model.predict(new), expected.mean)
    assert_allclose(model.predict(new, return_cov=True)[1].diagonal(), expected.sd_y**2)
    assert_allclose(model.kernel_(x).diagonal(), model.kernel_.diag(x))

    likelihood, theta = model.log_marginal_likelihood, model.kernel_.theta
    assert likelihood(theta) == pytest.approx(likelihood())
    steps = 1e-4 * np.eye(len(theta))
    differences = [(likelihood(theta + 1 + h) - likelihood(theta + 1 - h)) / 2e-4 for h in steps]
    assert_allclose(likelihood(theta + 1, eval_gradient=True)[1], differences, atol=1e-3)


def test_each_target_has_its_own_automatic_kernel():
    model = Ours().fit(X, Y[:, :2])
    assert len(model.kernel_.kernels) == len(model.posteriors_) == 2
    likelihood = model.log_marginal_likelihood
    assert likelihood(model.kernel_.theta) == pytest.approx(likelihood())


class Mine(sk.RBF):
    pass


@pytest.mark.parametrize(
    ("kernel", "named"),
    [
        (2 * Mine(), "Mine"),
        (sk.Matern(nu=1.2), "1.2"),
        (sk.ExpSineSquared(), "ExpSineSquared"),
        (sk.PairwiseKernel(), "PairwiseKernel"),
        (sk.RBF() ** 0.5, "Exponentiation"),
    ],
)
def test_what_it_cannot_run_is_named(kernel, named):
    with pytest.raises(kriga.UnsupportedError, match=named):
        Ours(kernel).fit(X, Y)


def test_a_singular_covariance_fails_as_in_scikit_learn():
    with pytest.raises(np.linalg.LinAlgError, match="alpha"):
        Ours(sk.DotProduct(), alpha=0).fit(X, Y)


@pytest.mark.parametrize("kernel", [None, 1.0 * sk.RBF() + sk.WhiteKernel()])
def test_it_is_an_estimator(kernel):
    check_estimator(Ours(kernel), on_skip=None)


def test_it_works_in_pipelines_searches_and_workers():
    pipeline = make_pipeline(StandardScaler(), Ours())
    grid = {"gaussianprocessregressor__kernel": [sk.DotProduct() + sk.WhiteKernel(), ARD]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X, Y[:, 0])
    assert search.best_index_ == 1
    assert_allclose(pickle.loads(pickle.dumps(search)).predict(NEW), search.predict(NEW))
    assert cross_val_score(pipeline, X, Y[:, 0], cv=2, n_jobs=2).min() > 0.8
