"""What the automatic fit makes of a table's inputs: warps, slopes, sums, fast inputs and codes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kriga


def rmse(post, X, truth):
    return np.sqrt(np.mean((post.predict(X).mean - truth) ** 2))


def typical(measure, draws=5):
    return np.median([measure() for _ in range(draws)])


def test_an_input_that_spans_decades_is_as_good_as_its_logarithm(rng):
    def measure():
        u, b = rng.uniform(-6, -1, 360), rng.uniform(0, 1, 360)
        f = 0.25 * (u + 3.8) ** 2 + 0.5 * np.sin(3 * b) - 1
        y = f[:60] + rng.normal(0, 0.03, 60)
        raw, told = (
            rmse(kriga.fit(X[:60], y), X[60:], f[60:]) for X in (np.c_[10**u, b], np.c_[u, b])
        )
        return raw / told

    assert typical(measure) < 1.3


def test_a_dilution_series_with_a_blank(rng):
    dose, new = (
        np.repeat([0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100], 3),
        np.geomspace(0.01, 100, 200),
    )

    def curve(d):
        return 100 / (1 + (d / 0.5) ** 1.5)

    assert (
        typical(lambda: rmse(kriga.fit(dose, curve(dose) + rng.normal(0, 3, 30)), new, curve(new)))
        < 2.5
    )


def test_a_straight_effect_is_carried_beyond_the_data(rng):
    def measure():
        height = np.r_[rng.uniform(0, 900, 60), rng.uniform(1200, 2800, 300)]
        X = np.c_[rng.uniform(0, 100, (360, 2)), height]
        f = 18 - 0.0065 * height + 1.5 * np.sin(X[:, 0] / 20) * np.cos(X[:, 1] / 25)
        return rmse(kriga.fit(X[:60], f[:60] + rng.normal(0, 0.3, 60)), X[60:], f[60:])

    assert typical(measure) < 1


def test_a_stray_input_gives_no_absurd_value_on_the_log_scale(rng):
    X = rng.normal(size=(150, 4))
    y = np.exp(X @ [0.8, 0.5, 0.3, 0] + rng.normal(0, 0.3, 150))
    post = kriga.fit(X, y)
    assert post.transform == "log"
    assert post.predict([[40, 0, 0, 0]]).median[0] < y.max()


def test_a_sum_of_effects_with_a_kink(rng):
    def measure():
        X = rng.random((540, 2))
        f = np.abs(X[:, 0] - 0.4) + X[:, 1] ** 2
        told = kriga.GP("matern32(0) + matern32(1)").fit(X[:40], f[:40])
        return rmse(kriga.fit(X[:40], f[:40]), X[40:], f[40:]) / rmse(told, X[40:], f[40:])

    assert typical(measure) < 1.5


def test_a_fast_input_is_found_among_idle_ones(rng):
    X = rng.random((1000, 10))
    f = np.sin(60 * X[:, 3]) + X[:, 1]
    assert rmse(kriga.fit(X[:500], f[:500] + rng.normal(0, 0.1, 500)), X[500:], f[500:]) < 0.1


def test_a_few_inputs_are_picked_from_many(rng):
    def measure():
        X = rng.random((400, 60))
        f = np.sin(5 * X[:, 0]) * 2 * X[:, 1]
        return rmse(kriga.fit(X[:80], f[:80] + rng.normal(0, 0.05, 80)), X[80:], f[80:])

    assert typical(measure, 3) < 0.1


@pytest.mark.parametrize("name", ["animal", "subject_id"])
def test_numbered_subjects_are_labels(rng, name):
    animal, day = np.repeat(np.arange(1, 25), 8), np.tile(np.arange(0, 24, 3), 24)
    y = 40 + day * (6 + rng.normal(0, 1.5, 25)[animal]) + rng.normal(0, 3, 192)
    post = kriga.fit({"day": day, name: animal}, y)
    assert np.ptp(post.predict({"day": [21] * 3, name: [25, 26, 40]}).mean) < 1
    assert f"'{name}' is taken as labels" in str(post)


def test_more_numbered_groups_than_a_sample_shows_are_labels_too(rng):
    shop, x = np.repeat(np.arange(400), 3), rng.uniform(0, 5, 1200)
    f = np.sin(x) + rng.normal(0, 1, 400)[shop]
    post = kriga.fit({"x": x, "shop": shop}, f + rng.normal(0, 0.3, 1200))
    assert rmse(post, {"x": x, "shop": shop}, f) < 0.22


def test_whole_numbers_with_a_smooth_effect_stay_numbers(rng):
    month, load = np.tile(np.arange(1, 13), 10), rng.random(120)
    y = np.sin(month) + load + rng.normal(0, 0.1, 120)
    post = kriga.fit({"setting": month, "load": load}, y)
    between = np.arange(1.5, 12)
    assert rmse(post, {"setting": between, "load": [0.5] * 11}, np.sin(between) + 0.5) < 0.1


def test_many_rows_are_an_average_of_kernels_that_survives_a_file_and_an_update(rng):
    X = np.c_[rng.lognormal(size=620), rng.normal(size=(620, 3))]
    y = np.log(X[:, 0]) + np.sin(X[:, 1]) + 0.3 * X[:, 2] + rng.normal(0, 1, 620)
    post = kriga.fit(X[:600], y[:600])
    assert len(post.members) > 1
    means = [m.weight * m.posterior.predict(X[600:]).mean for m in post.members]
    assert_allclose(post.predict(X[600:]).mean, np.sum(means, axis=0), atol=1e-9)
    loaded = kriga.deserialize(post.serialize())
    assert_allclose(loaded.predict(X).upper, post.predict(X).upper, rtol=1e-10)
    assert len(post.update(X[600:], y[600:]).members) == len(post.members)
