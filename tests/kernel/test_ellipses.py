"""Turned axes, and the terms of geostatistics."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import gamma, kv

import kriga

GSTAT = Path(__file__).with_name("gstat")
# gstat's range is the length, over √2 for "Gau" and times √(2 kappa) for "Mat".
MODELS = {
    "spherical": "spherical(length=[700, 280], angle=30, sd=1.2)",
    "nested": "exponential(length=[400, 100], angle=-14)"
    f" + gaussian(length=[{150 / 2**0.5}, {75 / 2**0.5}], angle=290, sd=0.5)",
    "matern": f"matern(nu=0.8, length=[{300 * 1.6**0.5}, {150 * 1.6**0.5}], angle=115, sd=1.2)",
    "spherical_3d": "spherical(length=[900, 540, 180], angle=[30, 20, 35], sd=1.2)",
    "matern_3d": "matern(nu=2, length=[500, 250, 125], angle=[125, -15], sd=1.2)",
}
MEANS = {"simple": 6.0, "ordinary": "constant", "universal": "linear"}


def survey(rows, kernel, columns="xy", seed=0):
    values = np.random.default_rng(seed).uniform(0, 1000, (rows, len(columns)))
    X = pd.DataFrame(values, columns=list(columns))
    return X, kriga.GP(kernel, noise=0.1).sample(X, seed=seed, noisy=True)[0]


@pytest.mark.parametrize("kind", MEANS)
@pytest.mark.parametrize("model", MODELS)
def test_kriging_agrees_with_gstat(model, kind):
    sites = pd.read_csv(GSTAT / "sites.csv")
    theirs = pd.read_csv(GSTAT / "kriged.csv").query("model == @model and kind == @kind")
    columns = list("xyz" if model.endswith("3d") else "xy")
    gp = kriga.GP(MODELS[model], mean=MEANS[kind], noise=0.2)
    ours = gp.condition(sites[columns], sites.value).predict(theirs[columns])
    assert_allclose(ours.mean, theirs["mean"], rtol=1e-6)
    assert_allclose(ours.sd_y**2, theirs.variance, rtol=1e-6)


def test_cokriging_agrees_with_gstat():
    tables = {"a": pd.read_csv(GSTAT / "sites.csv"), "b": pd.read_csv(GSTAT / "second.csv")}
    rows = pd.concat(table.assign(q=name) for name, table in tables.items())
    post = kriga.GP(
        "coregion(q, covariance=[[1.44, -3], [-3, 9]]) * spherical(length=[700, 280], angle=30)"
        " + coregion(q, covariance=[[0.04, -0.1], [-0.1, 1]]) * shared(x, y)"
    ).condition(rows[["x", "y", "q"]], rows.value)
    theirs = pd.read_csv(GSTAT / "cokriged.csv")
    points = [theirs[["x", "y"]].assign(q=name) for name in tables]
    for name, at in zip(tables, points, strict=True):
        assert_allclose(post.predict(at).mean, theirs[f"{name}.pred"], rtol=1e-6)
        assert_allclose(post.predict(at).sd_y ** 2, theirs[f"{name}.var"], rtol=1e-6)
    between = np.diag(post.covariance(pd.concat(points)), len(theirs))
    assert_allclose(between - 0.1, theirs["cov.a.b"], rtol=1e-6)


@pytest.mark.parametrize("solver", ["dense", "vecchia"])
@pytest.mark.parametrize("name", ["matern.angle.azimuth", "matern.angle.dip", "matern.angle.roll"])
def test_the_gradient_by_an_angle_is_per_radian_far_from_the_origin(name, solver):
    X, y = survey(25, "matern32(length=300)", "xyzw")
    X += 5e6
    angles = np.array([30.0, -20, 70])
    step = 1e-3 * np.array([name.endswith(end) for end in ("azimuth", "dip", "roll")])

    def gp(degrees):
        formula = f"matern(length=[600, 300, 100, 900], angle={degrees.tolist()}, nu=0.9)"
        return kriga.GP(formula, noise=0.1)

    up, down = (gp(angles + sign * step).log_marginal_likelihood(X, y) for sign in (1, -1))
    options = {"solver": solver, "neighbors": 30 if solver == "vecchia" else None}
    _, gradient = gp(angles).log_marginal_likelihood(X, y, gradient=True, **options)
    assert_allclose(gradient[name], (up - down) / np.radians(2e-3), rtol=1e-5)


def test_neighbours_follow_the_ellipse():
    def gap(X, kernel):
        gp = kriga.GP(kernel, noise=0.1)
        near = gp.log_marginal_likelihood(X, y, solver="vecchia", neighbors=10)
        return gp.log_marginal_likelihood(X, y, solver="dense") - near

    kernel = "matern32(length=[900, 30], angle=45)"
    X, y = survey(700, kernel)
    by_hand = X.to_numpy() @ np.array([[1, -1], [1, 1]]) / np.sqrt(2)
    assert_allclose(gap(X, kernel), gap(by_hand, "matern32(length=[900, 30])"), atol=3)


def test_slopes_turn_with_the_axes():
    kernel = "matern(length=[600, 200], angle=20, unit=[1, 2], nu=2.2)"
    X, y = survey(40, kernel)
    post, new = kriga.GP(kernel, noise=0.1).condition(X, y), X[:5] + 20
    up, down = (post.predict(new.assign(y=new.y + step)).mean for step in (0.01, -0.01))
    assert_allclose(post.gradient(new).mean[:, 1], (up - down) / 0.02, rtol=1e-5)
    with pytest.raises(kriga.UnsupportedError, match="no slope"):
        kriga.GP("matern(length=300, nu=0.9)", noise=0.1).condition(X, y).gradient(new)


def test_a_learned_angle_is_stated_in_degrees_bounded_and_saved(tmp_path):
    X, y = survey(150, "matern32(length=[600, 100], angle=-40)")
    post = kriga.GP("matern32(angle=0)").fit(X, y, bounds={"matern32.angle": (-90, 10)})
    angle = next(one for one in post.report.parameters if one.name == "matern32.angle")
    assert -50 < angle.lower < angle.value < angle.upper < -30
    post.save(tmp_path / "map.kriga")
    again = kriga.load(tmp_path / "map.kriga")
    assert np.array_equal(again.predict(X + 5).mean, post.predict(X + 5).mean)
    assert "angle=fixed(-40)" in str(kriga.GP("matern32(angle=fixed(-40))").fit(X, y).kernel)


def test_east_and_north_share_an_entry_of_a_short_list():
    X, _ = survey(6, "rbf", "wxy")
    assert_allclose(
        kriga.Kernel("rbf(length=[900, 300])")(X), kriga.Kernel("rbf(length=[900, 300, 300])")(X)
    )


@pytest.mark.parametrize("nu", [0.1, 0.37, 1, 3.3, 50])
def test_matern_is_the_bessel_function_at_any_distance(nu):
    r = np.geomspace(1e-5, 300, 500)
    z = np.sqrt(2 * nu) * r
    ours = kriga.Kernel(f"matern(nu={nu})")(r, [0.0])[:, 0]
    assert_allclose(ours, 2 * (z / 2) ** nu * kv(nu, z) / gamma(nu), rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("nu", [0.4, 1.8])
def test_the_smoothness_is_learned(nu):
    post = kriga.GP("matern(length=100)").fit(*survey(400, f"matern(length=200, nu={nu})"))
    learned = next(one for one in post.report.parameters if one.name == "matern.nu")
    assert learned.lower < nu < learned.upper < 4 * learned.lower


def test_a_held_half_integer_has_a_state_space_form():
    t = np.linspace(0, 9, 50)
    ours = kriga.GP("matern(nu=fixed(1.5))", noise=0.1).condition(
        t, np.sin(t), solver="state_space"
    )
    exact = kriga.GP("matern(nu=1.5)", noise=0.1).condition(t, np.sin(t), solver="dense")
    assert_allclose(ours.log_marginal_likelihood, exact.log_marginal_likelihood, rtol=1e-10)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("spherical", "up to 3 dimensions"),
        ("rbf(0, angle=30)", "first two columns"),
        ("rbf(0, 1, angle=[30, 10])", "first three"),
        ("rbf(angle=[1, 2, 3, 4])", "azimuth, dip, roll"),
        ("rbf(unit=[1, 2])", "needs an angle"),
        ("matern(nu=0)", "from 0.1 to 50"),
    ],
)
def test_what_is_no_covariance_is_refused(formula, message):
    with pytest.raises(kriga.FormulaError, match=message):
        kriga.Kernel(formula)(np.eye(4))
