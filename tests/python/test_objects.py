"""What the Python classes add to the engine: stacking, operators, reprs, pickles, exceptions."""

import copy
import dataclasses
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga
from kriga.kernels import bias, fixed, periodic, rbf

X = np.linspace(0, 6, 25)
Y = np.sin(X) + 0.05 * np.cos(40 * X)
GP = kriga.GP("rbf", noise=0.1)


@pytest.fixture(scope="module")
def post():
    return kriga.GP("matern52").fit(pd.DataFrame({"<t>": X}), pd.Series(Y, name="level"))


def test_several_targets_are_stacked_and_can_be_picked():
    both = GP.condition(X, pd.DataFrame({"a": Y, "b": 2 * Y}))
    p, alone = both.predict([1, 2, 3]), GP.condition(X, 2 * Y).predict([1, 2, 3])
    assert p.mean.shape == p.outside.shape == p.above(0).shape == (3, 2)
    for picked in (p.target("b"), p.target(-1), both.target("b").predict([1, 2, 3])):
        assert_array_equal(picked.upper, alone.upper)
    assert_array_equal(p.to_dict()["b_sd_y"], alone.sd_y)
    with pytest.raises(kriga.UsageError, match="target"):
        both.covariance([1])
    with pytest.raises(kriga.UsageError, match="the targets are a, b"):
        both.target("c")


def test_operators_functions_and_formulas_build_the_same_kernel():
    built = np.float64(2) * rbf("t", length=9) * periodic("t", period=fixed(1)) + "bias(sd=3)"
    frame = {"t": X}
    expected = 2 * kriga.Kernel("rbf(t, length=9) * periodic(t)")(frame) + bias(sd=3)(frame)
    assert_allclose(built(frame), expected)
    assert kriga.Kernel(str(built)) == built
    assert rbf(0, 1, length=np.array([1, 2])) == kriga.Kernel("rbf(0, 1, length=[1, 2])")


@pytest.mark.parametrize("name", ["a b", 'depth (")', "it's", "0", "\\", "höhe"])
def test_any_column_name_goes_into_a_kernel(name):
    assert rbf(name).named_columns == [name]


def test_a_point_predictor_agrees_with_its_posterior():
    post = GP.condition(X, Y)
    predictor, expected = kriga.PointPredictor(post), post.predict([1.5])
    assert predictor.mean(1.5) == pytest.approx(expected.mean[0])
    assert predictor.predict([1.5]).sd_y == pytest.approx(expected.sd_y[0])


@pytest.fixture(scope="module")
def of_a_frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"s{k}" for k in range(60)],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(60), "D"),
            "plot": pd.Categorical(random.integers(1, 4, 60)),
            "dose": random.uniform(0, 4, 60),
        }
    )
    y = np.sin(frame["dose"]) + frame["plot"].astype(int) + random.normal(0, 0.1, 60)
    with pytest.warns(kriga.KrigaWarning, match="'id'"):
        return frame, kriga.fit(frame, y, plug_in=True)


@pytest.mark.parametrize("change", [{}, {"dose": np.nan}, {"plot": 7}, {"day": "2024-02-03"}])
def test_a_point_predictor_takes_the_columns_that_predict_does(of_a_frame, change):
    frame, post = of_a_frame
    row = frame[5:6].assign(**change)
    expected = post.predict(row)
    predictor = pickle.loads(pickle.dumps(kriga.PointPredictor(post)))
    backwards = dict(reversed(row.iloc[0].to_dict().items()))
    for point in (row, row.iloc[0], backwards, row.iloc[0].tolist()[1:]):
        p = predictor.predict(point)
        found = [predictor.mean(point), p.mean, p.sd_y]
        assert_allclose(found, np.r_[expected.mean, expected.mean, expected.sd_y], rtol=1e-6)
    with pytest.raises(kriga.DataError, match="one point, not 2"):
        predictor.predict(frame[:2])


def test_a_point_predictor_takes_a_named_tuple_and_its_exposure(rng):
    table = pd.DataFrame({"a": rng.uniform(0, 3, 60), "b": rng.uniform(0, 3, 60), "hours": 2.0})
    post = kriga.GP("rbf").fit(table, rng.poisson(4 * table.a + 1), exposure="hours")
    for points in [table[["b", "a"]][:3], table[["hours", "b", "a"]][:3]]:
        means = [kriga.PointPredictor(post).mean(row) for row in points.itertuples()]
        assert_allclose(means, post.predict(points).mean, rtol=0.01)


def test_a_point_predictor_takes_plain_numbers_with_gaps_or_with_columns_set_aside():
    x = np.c_[np.ones(len(X)), X, np.cos(7 * X)]
    post = kriga.fit(x, Y, plug_in=True, increasing=2)
    for point in ([1, 1.5, 0.2], [1, 1.5, np.nan]):
        assert kriga.PointPredictor(post).mean(point) == pytest.approx(
            post.predict([point]).mean[0]
        )


def test_sampled_functions_pickle_and_take_the_columns_that_predict_does(of_a_frame):
    frame, post = of_a_frame
    functions = post.sample_functions(3, seed=1)
    twin = pickle.loads(pickle.dumps(functions))
    assert_allclose(twin(frame[frame.columns[::-1]]), functions(frame), atol=1e-9)
    assert np.isfinite(twin(frame[:2].assign(dose=np.nan, plot=7))).all()

    prior = kriga.GP("linear(dose) + matern32(day) + category(plot)").sample_functions(2)
    values = prior(frame[["day", "plot", "dose"]])
    assert_allclose(pickle.loads(pickle.dumps(prior))(frame[-5:]), values[:, -5:], atol=1e-9)


def test_a_prior_is_immutable():
    with pytest.raises(dataclasses.FrozenInstanceError):
        GP.noise = 1
    assert dataclasses.replace(GP, noise=1) == kriga.GP("rbf", noise=1)


def test_a_posterior_cannot_be_changed_through_its_arrays():
    post = GP.condition(X, Y)
    post.training_targets[:] = post.training_inputs.values[:] = post.alpha[:] = 0
    assert post.serialize() == GP.condition(X, Y).serialize()


def test_pickles_hold_the_model_file(post, tmp_path):
    post.save(tmp_path / "m.kriga")
    assert (tmp_path / "m.kriga").read_bytes() in pickle.dumps(post)
    for twin in (pickle.loads(pickle.dumps(post)), kriga.load(str(tmp_path / "m.kriga"))):
        assert_allclose(twin.predict(X + 0.1).upper, post.predict(X + 0.1).upper, rtol=1e-12)


def test_priors_and_results_pickle(post):
    p = post.predict(X)
    for value in (kriga.GP("rbf * periodic", 0.1, 2), p, p.score(Y), post.report, post.cv(3)):
        assert repr(pickle.loads(pickle.dumps(value))) == repr(value)


@pytest.mark.parametrize(
    "gp", [kriga.GP(kriga.features(np.cos), noise=1), kriga.GP(None, np.cos, 1)]
)
def test_a_users_function_is_copied_but_never_pickled(gp):
    for value in (gp, gp.condition(X, Y)):
        assert type(copy.deepcopy(value)) is type(value)
        with pytest.raises(kriga.UnsupportedError, match="function"):
            pickle.dumps(value)


def test_a_users_function_sees_a_matrix_and_its_exception_comes_through():
    def broken(points):
        raise ZeroDivisionError(points.ndim)

    with pytest.raises(ZeroDivisionError, match="2"):
        kriga.GP(kriga.mapped("rbf", broken)).fit(X, Y)


def test_summaries_are_readable_and_names_stay_text(post):
    assert repr(post).startswith("<Posterior of level given <t>: 25 rows, matern52(")
    assert str(post) == post.report.text()
    assert "&lt;t&gt;" in post._repr_html_()
    assert "<t>" not in post._repr_html_()
    assert json.loads(post.report.json())["target"] == "level"
    assert len(repr(post.predict(np.zeros(1000)))) < 1000


@pytest.mark.parametrize(
    ("ours", "built_in", "mistake"),
    [
        (kriga.FormulaError, ValueError, lambda: kriga.Kernel("rfb")),
        (kriga.UsageError, ValueError, lambda: GP.fit(X, Y, objective="best")),
        (kriga.UsageError, ValueError, lambda: GP.sample(X, seed=-1)),
        (kriga.DataError, ValueError, lambda: GP.fit(X, Y * np.nan)),
        (kriga.UnsupportedError, NotImplementedError, lambda: GP.condition(X, Y).weights),
        (kriga.LimitError, MemoryError, lambda: GP.condition(X, Y).covariance(np.zeros(10**6))),
        (
            kriga.FileError,
            OSError,
            lambda: kriga.load(b"/no/such/\xff".decode(errors="surrogateescape")),
        ),
        (kriga.FileError, OSError, lambda: kriga.deserialize(b"not a model")),
    ],
)
def test_exceptions_are_of_fitting_types(ours, built_in, mistake):
    with pytest.raises(ours) as raised:
        mistake()
    assert isinstance(raised.value, built_in)
