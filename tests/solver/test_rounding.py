"""A learned model of many rows takes its variances from floats, where those are near enough."""

import numpy as np
import pytest

import kriga

ROWS = 1650


def learned(rng, inputs, noise, size=1.0):
    """A model whose noise alone is learned, the same as a given one, and points of all sorts."""
    x = rng.normal(size=(ROWS, inputs))
    y = size * (np.sin(x).sum(axis=1) + noise * rng.normal(size=ROWS))
    kernel = f"matern52(length=fixed({inputs}), sd=fixed({3 * size}))"
    post = kriga.GP(kernel).fit(x, y, plug_in=True, starts=1)
    given = kriga.GP(post.kernel, noise=post.noise).condition(x, y)
    new = rng.normal(size=(200, inputs))
    return post, given, np.vstack([new, 4 * new[:30], x[:30], x[-30:]])


@pytest.mark.parametrize(
    ("inputs", "noise", "size"), [(8, 0.1, 1), (4, 0.2, 1e-25), (6, 0.01, 1), (2, 0.001, 1)]
)
def test_sds_are_near_the_exact_ones_and_means_the_same(rng, inputs, noise, size):
    post, given, new = learned(rng, inputs, noise, size)
    rough, exact = post.predict(new), given.predict(new)
    np.testing.assert_allclose(rough.sd_f, exact.sd_f, rtol=0.005)
    np.testing.assert_allclose(rough.mean, exact.mean, atol=1e-7 * size)


def test_other_points_change_only_a_points_rounding_and_threads_nothing(rng):
    post, given, new = learned(rng, 8, 0.1)
    together = post.predict(new).sd_f
    assert np.abs(together / given.predict(new).sd_f - 1).max() > 1e-7
    for count in (1, 3, 50):
        alone = post.predict(new[7 : 7 + count]).sd_f
        np.testing.assert_allclose(alone, together[7 : 7 + count], rtol=1e-4)
    with kriga.Execution(threads=1):
        np.testing.assert_array_equal(post.predict(new).sd_f, together)
    exact = np.sqrt(np.diag(given.covariance(new)))
    np.testing.assert_allclose(given.predict(new).sd_f, exact, rtol=1e-9)
