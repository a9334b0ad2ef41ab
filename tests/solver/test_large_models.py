"""What makes large models quick: shared neighbours, the memo in the file, and small updates."""

import json
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def draw(gp, X, noise):
    f = gp.sample_functions(1, seed=0)(X)[0]
    return f + np.random.default_rng(1).normal(0, noise, len(X))


ROUGH = kriga.GP("matern12(length=0.3)", noise=0.02)


@pytest.fixture(scope="module")
def holed():
    """A map with a hole, by the approximation and exactly."""
    X = np.random.default_rng(0).uniform(0, 1, (4500, 2))
    X = X[np.linalg.norm(X - [0.45, 0.55], axis=1) > 0.25]
    y = draw(ROUGH, X, 0.02)
    return X, y, *(ROUGH.condition(X, y, solver=name) for name in ("vecchia", "dense"))


@pytest.fixture(scope="module")
def wide():
    """A smooth function of many inputs, likewise."""
    gp = kriga.GP("rbf(length=0.7)", noise=0.03)
    X = np.random.default_rng(0).uniform(0, 1, (3000, 8))
    y = draw(gp, X, 0.03)
    return X, y, *(gp.condition(X, y, solver=name) for name in ("vecchia", "dense"))


@pytest.fixture(params=["holed", "wide"])
def either(request):
    X, y, ours, dense = request.getfixturevalue(request.param)
    return X, y, ours, dense, np.random.default_rng(2).uniform(0, 1, (300, X.shape[1]))


def errors(p, exact):
    return np.array([rms((p.mean - exact.mean) / exact.sd_y), rms(p.sd_f / exact.sd_f - 1)])


def test_patches_are_nearer_the_exact_answer_than_a_points_own_neighbors(holed):
    X, y, ours, dense = holed
    solver = ours.report.solver
    assert solver.shared_neighbors > solver.neighbors
    assert solver.blocks == 0
    alone = ROUGH.condition(X, y, solver="vecchia", neighbors=solver.neighbors)
    assert alone.report.solver.shared_neighbors == 0
    new = np.random.default_rng(2).uniform(0, 1, (300, 2))
    shared, own, exact = (post.predict(new) for post in (ours, alone, dense))
    assert (errors(shared, exact) < errors(own, exact)).all()


def test_blocks_are_near_the_exact_answer(wide):
    *_, ours, dense = wide
    assert ours.report.solver.blocks > 1
    new = np.random.default_rng(2).uniform(0, 1, (300, 8))
    assert (errors(ours.predict(new), dense.predict(new)) < [0.15, 0.1]).all()


def test_a_prediction_is_the_same_among_any_points_on_any_threads_and_without_its_sd(either):
    *_, ours, _, new = either
    p = ours.predict(new)
    few = ours.predict(new[[7, 200]])
    assert_allclose([few.mean, few.sd_f], [p.mean[[7, 200]], p.sd_f[[7, 200]]], rtol=1e-9)
    assert_allclose(ours.predict(new, mean_only=True).mean, p.mean, rtol=1e-12)
    with kriga.Execution(threads=1):
        serial = ours.predict(new)
    assert_array_equal([serial.mean, serial.sd_f], [p.mean, p.sd_f])
    assert_allclose(np.diag(ours.covariance(new[:5])), p.sd_f[:5] ** 2)


def test_the_cells_leave_no_seams(either):
    X, _, ours, dense, _ = either
    ends = np.full((2, X.shape[1]), [[0.33], [0.61]])
    p, exact = (post.predict(np.linspace(*ends, 2000)) for post in (ours, dense))
    for error in (p.mean - exact.mean, p.sd_f - exact.sd_f):
        assert np.abs(np.diff(error)).max() < 0.1 * np.ptp(error)


def test_a_loaded_model_predicts_the_same_and_saves_the_same(either):
    X, _, ours, dense, new = either
    for post in (ours, dense):
        stored = post.serialize()
        assert len(stored) < 8 * len(X) * (X.shape[1] + 5)
        for points in (new[:1], new):
            loaded, p = kriga.deserialize(stored), post.predict(points)
            assert_allclose(loaded.predict(points, mean_only=True).mean, p.mean, rtol=1e-9)
            assert_array_equal(loaded.predict(points).sd_f, p.sd_f)
        assert loaded.serialize() == stored
        assert_allclose(loaded.covariance(new[:3]), post.covariance(new[:3]), atol=1e-12)


def edited(stored, edit):
    """The file after edit(its target, its numbers), with a sound checksum."""
    end = 28 + int.from_bytes(stored[12:20], "little")
    header, numbers = json.loads(stored[28:end]), np.frombuffer(stored[end:-4]).copy()
    edit(header["targets"][0], numbers)
    text = json.dumps(header).encode()
    body = stored[:12] + len(text).to_bytes(8, "little") + stored[20:28] + text + numbers.tobytes()
    return body + zlib.crc32(body).to_bytes(4, "little")


def test_a_memo_that_has_changed_is_refused(holed):
    def shift(target, numbers):
        memo = target["members"][0]["memo"]
        numbers[memo.get("order", memo.get("alpha"))[2]] += 1

    for post in holed[2:]:
        with pytest.raises(kriga.FileError, match=r"damaged.*does not add up"):
            kriga.deserialize(edited(post.serialize(), shift))

    def add_knots(target, _):
        target["report"]["solver"]["knots"] = 9

    with pytest.raises(kriga.FileError, match=r"damaged.*memo"):
        kriga.deserialize(edited(holed[2].serialize(), add_knots)).predict(holed[0][:1])


def test_a_memo_of_other_values_is_not_used(holed):
    _, y, *posts = holed

    def negate(target, numbers):
        numbers[target["y"][2] :][: len(y)] *= -1

    for post in posts:
        loaded = kriga.deserialize(edited(post.serialize(), negate))
        means = loaded.predict([[0.5, 0.5]], mean_only=True).mean
        assert_allclose(means, -post.predict([[0.5, 0.5]]).mean, rtol=1e-8)


def test_an_updated_exact_model_keeps_its_mean_through_the_file():
    gp = kriga.GP("matern32(length=0.1)", "linear", noise=0.1)
    X = np.random.default_rng(0).uniform(0, 1, (2100, 2))
    X[2000:] += 1
    y = 3 * X[:, 0] + np.sin(9 * X[:, 1])
    post = gp.condition(X[:2000], y[:2000]).update(X[2000:], y[2000:])
    stored = post.serialize()
    assert b'"alpha"' in stored
    means = kriga.deserialize(stored).predict(X[::99] + 0.3, mean_only=True).mean
    assert_allclose(means, gp.condition(X, y).predict(X[::99] + 0.3).mean, rtol=1e-8)


@pytest.mark.parametrize(
    ("kernel", "noise"), [("matern32(length=0.1)", 0.1), ("rbf(length=0.4)", 1)]
)
def test_a_few_more_rows_of_a_large_map_are_taken_in_as_a_new_conditioning_would(kernel, noise):
    gp = kriga.GP(kernel, "linear", noise=noise)
    X = np.random.default_rng(0).uniform(0, 1, (6030, 2))
    X[-10:-3] = 1.1 + 0.1 * X[-10:-3]
    X[-3:] = X[:3]
    y = draw(kriga.GP(kernel), X, noise)
    before = gp.condition(X[:-10], y[:-10], solver="vecchia")
    assert (before.report.solver.knots > 0) == (noise == 1)
    after = kriga.deserialize(before.serialize()).update(X[-10:], y[-10:])
    assert after.report.rows == len(X)
    assert any("on the first 6020" in note for note in after.report.notes)

    exact_before = gp.condition(X[:-10], y[:-10], solver="dense")
    exact = exact_before.update(X[-10:], y[-10:])
    assert after.log_marginal_likelihood - before.log_marginal_likelihood == pytest.approx(
        exact.log_marginal_likelihood - exact_before.log_marginal_likelihood, abs=0.2
    )
    new = np.vstack([X[-10:] + 0.01, X[:50] + 0.01, [[3, 3]]])
    p, expected = after.predict(new), exact.predict(new)
    anew = gp.condition(X, y, solver="vecchia").predict(new)
    assert (errors(p, expected) < 1.5 * errors(anew, expected) + 1e-3).all()
    assert_allclose(kriga.deserialize(after.serialize()).predict(new).mean, p.mean, rtol=1e-10)
