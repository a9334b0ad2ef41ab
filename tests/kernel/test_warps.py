"""A warped column in a formula is that column transformed beforehand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kriga
from kriga.kernels import asinh, log, rbf, sqrt

WARPS = {"log(a)": np.log, "sqrt(0)": np.sqrt, 'asinh("a"/0.25)': lambda a: np.arcsinh(a / 0.25)}
FORMS = ["matern52({})", "rbf({}, b) + linear({})", "periodic({}, period=2) + matern32({})"]


def table(rng, rows):
    return {"a": rng.lognormal(size=rows), "b": rng.random(rows)}


@pytest.mark.parametrize("solver", ["auto", "dense", "vecchia"])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("warp", WARPS)
def test_a_warp_is_a_transformed_column(rng, warp, form, solver):
    X, new = table(rng, 60), table(rng, 10)
    y = np.sin(np.log(X["a"])) + X["b"] + rng.normal(0, 0.1, 60)
    post = kriga.GP(form.replace("{}", warp), noise=0.1).condition(X, y, solver=solver)
    told = kriga.GP(form.replace("{}", "a"), noise=0.1).condition(
        X | {"a": WARPS[warp](X["a"])}, y, solver=solver
    )
    ours = kriga.deserialize(post.serialize()).predict(new)
    theirs = told.predict(new | {"a": WARPS[warp](new["a"])})
    assert_allclose([ours.mean, ours.sd_f], [theirs.mean, theirs.sd_f], atol=1e-7)


@pytest.mark.parametrize("warp", WARPS)
def test_learning_and_slopes_go_through_a_warp(rng, warp):
    X, new = table(rng, 60), table(rng, 10)
    y = np.sin(np.log(X["a"])) + X["b"] + rng.normal(0, 0.1, 60)
    post = kriga.GP(f"rbf({warp}, b)").fit(X, y, plug_in=True)
    told = kriga.GP("rbf(a, b)").fit(X | {"a": WARPS[warp](X["a"])}, y, plug_in=True)
    assert post.log_marginal_likelihood == pytest.approx(told.log_marginal_likelihood, abs=1e-3)
    up, down = (post.predict(new | {"a": new["a"] + step}).mean for step in (1e-5, -1e-5))
    assert_allclose(post.gradient(new).mean[:, 0], (up - down) / 2e-5, rtol=1e-4, atol=1e-6)


def test_a_value_that_a_warp_cannot_take_is_named():
    gp = kriga.GP("rbf(log(dose))", noise=0.1)
    with pytest.raises(kriga.DataError, match=r"log\(dose\) is given 0, and needs values above 0"):
        gp.fit({"dose": [0.0, 1, 2]}, [1, 2, 3])
    with pytest.raises(kriga.DataError, match=r"log\(dose\) is given -1"):
        gp.condition({"dose": [3.0, 1, 2]}, [1, 2, 3]).predict({"dose": [1.0, -1]})
    with pytest.raises(kriga.DataError, match="needs plain numbers"):
        kriga.GP("category(log(a))").fit({"a": ["x", "y", "x"]}, [1, 2, 3])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("rbf(exp(a))", "inside log"),
        ("rbf(log(a/0))", "must be positive"),
        ("rbf(log(a, b))", "')'"),
    ],
)
def test_a_bad_warp_is_explained(formula, message):
    with pytest.raises(kriga.FormulaError) as error:
        kriga.Kernel(formula)
    assert message in str(error.value)


def test_warps_can_be_built_in_code():
    kernel = rbf(log("wind speed"), sqrt(1), asinh("c", 0.5))
    assert str(kernel) == 'rbf(log("wind speed"), sqrt(1), asinh(c/0.5))'
