"""The mixed solver against the dense one, and `coregion` against plain algebra."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


def long_table(rng, labels, sites, missing):
    X = pd.DataFrame({"x": np.repeat(rng.uniform(0, 10, sites), labels)})
    X["q"] = np.tile([f"q{j:02}" for j in range(labels)], sites)
    X = X.drop(rng.choice(np.arange(labels, len(X)), missing, replace=False))
    return X, rng.normal(size=len(X)) + X.q.str[1:].astype(int)


def mixing(rng, labels, processes, shared):
    own = rng.uniform(0.2, 0.6, labels)
    directions = np.linalg.qr(rng.normal(size=(labels, processes)))[0]
    if processes == labels:
        directions += rng.normal(0, 0.2, directions.shape)
    kernels = ["matern32(x, length=2)", "rbf(x, length=1)", "matern12(x, length=4)"]
    return " + ".join(
        [
            f"coregion(q, scale={(3 * own * column).tolist()}, covariance=1)"
            f" * ({kernel} + shared(x, sd={shared}))"
            for column, kernel in zip(directions.T, kernels, strict=False)
        ]
        + [f"coregion(q, scale={own.tolist()}, covariance=1) * white()"] * (processes < labels)
    )


@pytest.mark.parametrize("missing", [0, 15])
@pytest.mark.parametrize(("labels", "processes"), [(3, 3), (18, 2)])
def test_it_agrees_with_the_dense_solver(labels, processes, missing, rng):
    X, y = long_table(rng, labels, 25, missing)
    gp = kriga.GP(mixing(rng, labels, processes, 0.3))
    ours, dense = gp.condition(X, y), gp.condition(X, y, solver="dense")
    assert ours.report.solver.name == "mixed"
    new = pd.concat([X[:4], pd.DataFrame({"x": [1.0, 1.0, 12.0], "q": ["q00", "q02", "q01"]})])
    sites = np.unique(X.x, return_inverse=True)[1]
    for measure in (
        lambda post: post.log_marginal_likelihood,
        lambda post: post.mean_coefficients,
        lambda post: post.predict(new).mean,
        lambda post: post.predict(new).sd_y,
        lambda post: post.covariance(new),
        lambda post: post.loo().mean,
        lambda post: post.loo().sd_y,
        lambda post: post.cv(groups=sites).prediction.sd_y,
        lambda post: post.cv(groups=sites).prediction.mean,
        lambda post: post.cv(3).prediction.mean,
        lambda post: post.cv(3).prediction.sd_y,
    ):
        assert_allclose(measure(ours), measure(dense), rtol=1e-7, atol=1e-9)
    draws = ours.sample(new, 20_000)
    assert_allclose(np.cov(draws.T), dense.covariance(new), atol=0.05 * draws.var(axis=0).max())


@pytest.mark.parametrize("shared", [0.05, 0.4])
def test_an_empty_cell_is_predicted_as_that_row_left_out(shared, rng):
    X, y = long_table(rng, 3, 20, 0)
    gp = kriga.GP(mixing(rng, 3, 3, shared))
    left_out = gp.condition(X, y, solver="dense").loo()
    p = gp.condition(X.drop(7), y.drop(7)).predict(X.loc[[7]])
    assert_allclose([p.mean[0], p.sd_y[0]], [left_out.mean[7], left_out.sd_y[7]], rtol=1e-7)


def test_other_kernels_are_refused(rng):
    X, y = long_table(rng, 3, 5, 0)
    with pytest.raises(kriga.UnsupportedError, match="mixing"):
        kriga.GP("coregion(q) * rbf(x)", noise=1).condition(X, y, solver="mixed")


W, OWN, SCALE = [[1, 0.2], [-0.7, 0.5], [0.3, -1.1]], [0.3, 0.1, 0.6], [1, 2, 0.5]


def coregion(weights=W, own=OWN):
    return f"coregion(q, weights={weights}, own={own}, scale={SCALE}, sd=1.5) * rbf(x, length=2)"


@pytest.mark.parametrize("solver", ["dense", "vecchia"])
def test_coregion_is_its_formula_with_a_mean_for_each_label(solver, rng):
    X, y = long_table(rng, 3, 10, 5)
    q, x = X.q.str[1:].astype(int).to_numpy(), X.x.to_numpy()
    B = 1.5**2 * np.outer(SCALE, SCALE) * (W @ np.transpose(W) + np.diag(np.square(OWN)))
    K = B[np.ix_(q, q)] * np.exp(-((x[:, None] - x) ** 2) / 8)
    H, inverse = np.eye(3)[q], np.linalg.inv(K + 0.09 * np.eye(len(x)))
    beta = np.linalg.solve(H.T @ inverse @ H, H.T @ inverse @ y)
    post = kriga.GP(coregion(), noise=0.3).condition(X, y, solver=solver)
    assert_allclose(post.mean_coefficients, beta, rtol=1e-6)
    assert_allclose(post.predict(X).mean, H @ beta + K @ inverse @ (y - H @ beta), atol=1e-6)


@pytest.mark.parametrize("solver", ["dense", "vecchia"])
def test_the_gradient_of_coregion_matches_differences(solver, rng):
    X, y = long_table(rng, 3, 8, 3)

    def likelihood(kernel, **options):
        return kriga.GP(kernel, noise=0.3).log_marginal_likelihood(X, y, solver=solver, **options)

    gradient = likelihood(coregion(), gradient=True)[1]
    step = np.zeros((3, 2))
    step[1, 1] = 1e-5
    ahead, behind = (likelihood(coregion((W + s).tolist())) for s in (step, -step))
    assert_allclose(gradient["coregion.weights.q01.2"], (ahead - behind) / 2e-5, rtol=1e-5)
    ahead, behind = (likelihood(coregion(own=[0.3, 0.1, 0.6 * np.e**h])) for h in (1e-5, -1e-5))
    assert_allclose(gradient["coregion.own.q02"], (ahead - behind) / 2e-5, rtol=1e-5)


def test_coregion_learns_a_mirrored_group_from_codes_and_is_saved(rng):
    x, code = rng.uniform(0, 10, 70), np.r_[np.full(60, 5.0), np.full(10, 2.0)]
    y = np.where(code == 5, np.sin(x), 100 - 40 * np.sin(x)) + rng.normal(0, 0.01, 70)
    post = kriga.GP("coregion(1) * rbf(0)").fit(np.column_stack([x, code]), y)
    new = np.column_stack([np.linspace(0.5, 9.5, 50), np.full(50, 2.0)])
    assert_allclose(post.predict(new).mean, 100 - 40 * np.sin(new[:, 0]), atol=2)
    assert (kriga.deserialize(post.serialize()).predict(new).mean == post.predict(new).mean).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scale=[1, 2]", "2 labels, and 'q' has 3"),
        ("rank=4", "rank of 4"),
        ("covariance=[[1, 2, 0], [2, 1, 0], [0, 0, 1]]", "positive semi-definite"),
        ("covariance=1, own=1", "either"),
    ],
)
def test_a_wrong_coregion_names_its_fault(arguments, cause, rng):
    X, y = long_table(rng, 3, 5, 0)
    with pytest.raises(kriga.FormulaError, match=cause):
        kriga.GP(f"coregion(q, {arguments})", noise=1).condition(X, y)
