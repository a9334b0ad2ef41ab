"""However the rows are split into a first model and updates, the result is the same."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import kriga

ROWS = 300
KERNELS = {
    "dense": "matern52(length=2) + white(sd=0.05)",
    "weight_space": "polynomial(0, degree=3, center=2)",
    "state_space": "matern32(0, length=2)",
    "vecchia": "matern32(length=2)",
}
cuts = st.lists(st.integers(12, ROWS - 1), min_size=1, max_size=4, unique=True).map(sorted)


def table(rng, rows=ROWS):
    """The second input is constant at first, so that a mean cannot yet use it."""
    X = rng.uniform(0, 5, (rows, 2))
    X[:30, 1] = 1
    return X, np.exp(np.sin(X[:, 0]) + 0.3 * X[:, 1] + rng.normal(0, 0.1, rows))


def updated(post, X, y, steps, errors=None):
    for k, (start, end) in enumerate(pairwise([*steps, len(y)])):
        post = kriga.deserialize(post.serialize()) if k == 1 else post
        post.predict(X[:1])
        post = post.update(X[start:end], y[start:end], errors)
    return post


def assert_same(one, other, new, rtol):
    for name in ("mean", "sd_f", "lower", "upper", "outside"):
        ours, theirs = (getattr(post.predict(new), name) for post in (one, other))
        assert_allclose(ours, theirs, rtol=rtol, atol=rtol, err_msg=name)


@pytest.mark.parametrize("solver", KERNELS)
@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(
    steps=cuts,
    mean=st.sampled_from(["zero", "constant", "linear", "quadratic"]),
    transform=st.sampled_from(["none", "log"]),
    errors=st.sampled_from([None, 0.1]),
)
def test_any_split_agrees_with_conditioning_on_all_rows(solver, steps, mean, transform, errors):
    rng = np.random.default_rng(steps)
    X, y = table(rng)
    gp = kriga.GP(KERNELS[solver], mean, 0.1)
    options = {"solver": solver, "transform": transform}
    first = gp.condition(X[: steps[0]], y[: steps[0]], errors, **options)
    whole = gp.condition(X, y, errors, **options)
    assert_same(updated(first, X, y, steps, errors), whole, rng.uniform(-1, 6, (20, 2)), 1e-7)


@pytest.mark.parametrize("fitted", [12, 280])
@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(steps=cuts)
def test_a_learned_model_does_not_depend_on_how_rows_arrive(fitted, steps):
    rng = np.random.default_rng(steps)
    X, y = table(rng, 30 + fitted + ROWS)
    X, y = X[30:], y[30:]
    first = kriga.fit(X[:fitted], y[:fitted])
    in_steps = updated(first, X, y, [fitted, *(fitted + step for step in steps)])
    assert in_steps.kernel == first.kernel
    assert_same(in_steps, first.update(X[fitted:], y[fitted:]), rng.uniform(0, 5, (20, 2)), 1e-4)


def test_intervals_shrink_smoothly_as_rows_arrive(rng):
    x = rng.uniform(0, 10, 1004)
    y = np.sin(x) + rng.normal(0, 0.1, 1004)
    new = np.linspace(0, 10, 200)
    post = kriga.fit(x[:8], y[:8], transform="none").update(x[8:998], y[8:998])
    for row in range(998, 1004):
        before, post = post.predict(new).sd_y, post.update(x[[row]], y[[row]])
        assert np.mean(post.predict(new).sd_y / before) > 0.98


def test_vecchia_chooses_its_neighbors_again(rng):
    X, new = rng.uniform(0, 1, (600, 8)), rng.uniform(0, 1, (40, 8))
    gp = kriga.GP("rbf(length=1)", noise=0.001)
    y = gp.sample(X, noisy=True)[0]
    post = gp.condition(X[:80], y[:80], solver="vecchia").update(X[80:], y[80:])
    assert_same(post, gp.condition(X, y, solver="vecchia"), new, 1e-4)  # It iterates.


def test_the_weight_space_follows_a_mean_that_gains_a_term(rng):
    X, y = table(rng, 60)
    gp = kriga.GP(KERNELS["weight_space"], "linear", 0.1)
    post = gp.condition(X[:20], y[:20], solver="weight_space").update(X[20:], y[20:])
    assert_same(post, gp.condition(X, y, solver="dense"), X, 1e-7)
