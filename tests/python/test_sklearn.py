"""The drop-in regressor, against scikit-learn's own."""

import copy
import pickle

import joblib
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


TARGETS = {
    "plain": Y[:, 0],
    "skewed": np.exp(3 * Y[:, 0]),
    "skewed and negative": -np.exp(3 * Y[:, 0]),
    "often zero": np.maximum(Y[:, 0] - np.median(Y[:, 0]), 0),
    "0 and 1": 1.0 * (Y[:, 0] > np.median(Y[:, 0])),
    "counts": 1.0 * np.random.default_rng(0).poisson(np.exp(Y[:, 0] - np.median(Y[:, 0]))),
    "one mistake": np.r_[Y[0, 0] + 50, Y[1:, 0]],
}


@pytest.mark.filterwarnings("ignore:'x0' is the same in every row")
@pytest.mark.parametrize("y", TARGETS.values(), ids=TARGETS)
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
    # Where rows are not Gaussian, the gradient is only as exact as the fixed point is settled.
    response = model.posteriors_[0].response
    exact = response.likelihood == "gaussian" and not (y == response.range.low).any()
    slopes = likelihood(theta + 1, eval_gradient=True)[1]
    assert_allclose(slopes, differences, atol=1e-3, rtol=1e-7 if exact else 5e-3)


def test_each_target_has_its_own_automatic_kernel():
    model = Ours().fit(X, Y[:, :2])
    assert len(model.kernel_.kernels) == len(model.posteriors_) == 2
    likelihood = model.log_marginal_likelihood
    assert likelihood(model.kernel_.theta) == pytest.approx(likelihood())


def test_related_targets_are_fitted_apart():
    y = np.column_stack([Y[:, 0], 2 * Y[:, 0] + 0.1 * Y[:, 1]])
    assert_allclose(Ours().fit(X, y).predict(NEW)[:, 1], Ours().fit(X, y[:, 1]).predict(NEW))


def assert_same_predictions(ours, theirs):
    assert_allclose(ours.predict(NEW), theirs.predict(NEW), atol=1e-7)
    assert_allclose(*(each.predict(NEW, return_std=True) for each in (ours, theirs)), atol=1e-7)
    assert_allclose(*(each.predict(NEW, return_cov=True)[1] for each in (ours, theirs)), atol=1e-7)


class Stretched(sk.RBF):
    def __call__(self, X, Y=None, eval_gradient=False):
        return super().__call__(2 * X, None if Y is None else 2 * Y, eval_gradient)


class Cautious(sk.RBF):
    def diag(self, X):
        return super().diag(X) + 1


@pytest.mark.parametrize(
    "kernel",
    [
        2 * Stretched(),
        Cautious() + sk.WhiteKernel(),
        sk.Matern(nu=1.2, length_scale_bounds="fixed"),
        sk.ExpSineSquared(1, 100, "fixed", "fixed"),
        sk.PairwiseKernel(gamma_bounds="fixed"),
        sk.RBF() ** 0.5,
    ],
)
def test_a_kernel_with_no_formula_means_what_it_does_in_scikit_learn(kernel):
    assert_same_predictions(*(make(kernel, alpha=0.1).fit(X, Y[:, 0]) for make in (Ours, Theirs)))


class OneStep:
    def _constrained_optimization(self, obj_func, initial_theta, bounds):
        theta = initial_theta - 0.1 * np.sign(obj_func(initial_theta)[1])
        theta += 0.1 * np.arange(self.kernel_.n_dims) * hasattr(self, "_rng")
        return theta, obj_func(theta, eval_gradient=False)


class Penalised:
    def log_marginal_likelihood(self, theta=None, eval_gradient=False, clone_kernel=True):
        value, slopes = super().log_marginal_likelihood(theta, True, clone_kernel)
        value, slopes = value - 50 * theta @ theta, slopes - 100 * theta
        return (value, slopes) if eval_gradient else value


@pytest.mark.parametrize("kernel", [ARD, None])
@pytest.mark.parametrize("methods", [OneStep, Penalised])
def test_the_methods_of_a_subclass_are_used(methods, kernel):
    options = {"alpha": 0.01, "n_restarts_optimizer": 2, "random_state": 0}
    ours, theirs = (
        type("Mine", (methods, base), {})(kernel, **options).fit(X, Y[:, 0])
        for base in (Ours, Theirs)
    )
    assert_allclose(ours.kernel_.theta, theirs.kernel_.theta, atol=1e-6)
    assert_allclose(ours.log_marginal_likelihood_value_, theirs.log_marginal_likelihood_value_)
    assert_same_predictions(ours, theirs)


CHANGES = {
    "kernel_": lambda model: setattr(model, "kernel_", model.kernel_ + sk.WhiteKernel()),
    "theta": lambda model: setattr(model.kernel_, "theta", model.kernel_.theta + 0.01),
    "a parameter": lambda model: model.kernel_.set_params(k2__noise_level=1),
    "a length": lambda model: model.kernel_.k1.k2.length_scale.__setitem__(0, 0.999),
    "alpha_": lambda model: setattr(model, "alpha_", 2 * model.alpha_),
    "a weight": lambda model: model.alpha_.__setitem__(3, 0),
    "a point": lambda model: model.X_train_.__setitem__((3, 1), 9),
    "L_": lambda model: setattr(model, "L_", 2 * model.L_),
    "a pivot": lambda model: model.L_.__setitem__((149, 149), 50),
    "the mean": lambda model: setattr(model, "_y_train_mean", 5),
    "y_train_": lambda model: setattr(model, "y_train_", -model.y_train_ + 1),
}


@pytest.mark.filterwarnings("ignore:Predicted variances smaller than 0")
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_it_follows_a_fitted_attribute_that_was_changed(change):
    ours, theirs = (make(ARD, optimizer=None).fit(X, Y[:, 0]) for make in (Ours, Theirs))
    change(ours)
    change(theirs)
    assert_same_predictions(pickle.loads(pickle.dumps(ours)), theirs)
    assert_same_predictions(ours, theirs)
    theta = theirs.kernel_.theta
    assert_allclose(ours.log_marginal_likelihood(theta), theirs.log_marginal_likelihood(theta))
    assert_same_predictions(ours.fit(X[:50], Y[:50, 1]), theirs.fit(X[:50], Y[:50, 1]))


@pytest.mark.parametrize("kernel", [ARD, None])
def test_an_unchanged_model_and_its_copies_stay_on_the_engine(kernel, tmp_path, monkeypatch):
    model = Ours(kernel).fit(X, Y[:, 0])
    joblib.dump(model, tmp_path / "model")
    monkeypatch.delattr(Theirs, "predict")
    for other in (copy.deepcopy(model), joblib.load(tmp_path / "model")):
        assert_allclose(other.predict(NEW, return_std=True), model.predict(NEW, return_std=True))


def test_the_automatic_fit_refuses_a_change_that_it_cannot_follow():
    model = Ours().fit(X, Y[:, 0])
    with pytest.raises(ValueError, match="read-only"):
        model.alpha_[0] = 0
    model.alpha_ = 2 * model.alpha_
    with pytest.raises(kriga.UnsupportedError, match="give a kernel"):
        model.predict(NEW)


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


def test_a_code_for_no_value_is_taken_with_a_warning():
    with pytest.warns(kriga.KrigaWarning, match="-999 in X or y .* taken as measured"):
        model = Ours().fit(X[:30], np.r_[Y[:29, 0], -999])
    assert model.posteriors_[0].training_targets[-1] == -999
