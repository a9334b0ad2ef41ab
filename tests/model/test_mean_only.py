import numpy as np
import pytest

import kriga

TARGETS = {
    "plain": lambda f, rng: f + 0.1 * rng.normal(size=len(f)),
    "two targets": lambda f, rng: np.column_stack([f, f**2]) + 0.1 * rng.normal(size=(len(f), 2)),
    "logarithm": lambda f, rng: np.exp(2 * f + 0.3 * rng.normal(size=len(f))),
    "counts": lambda f, rng: rng.poisson(np.exp(f)),
    "two classes": lambda f, rng: f > 0.3 * rng.normal(size=len(f)),
    "three classes": lambda f, rng: np.array(list("abc"))[np.digitize(f, [-0.4, 0.4])],
}


@pytest.mark.parametrize("kind", TARGETS)
def test_means_are_those_of_the_whole_prediction(rng, kind):
    x, new = rng.normal(size=(60, 2)), rng.normal(size=(70, 2))
    new[3, 0] = np.nan
    post = kriga.fit(x, TARGETS[kind](np.sin(x).sum(axis=1), rng))
    whole, means = post.predict(new).to_dict(), post.predict(new, mean_only=True).to_dict()
    assert list(means) == [
        name for name in whole if name.endswith(("mean", "label")) or name.startswith("p_")
    ]
    for name, values in means.items():
        if name == "label":
            np.testing.assert_array_equal(values, whole[name])
        else:
            np.testing.assert_allclose(values, whole[name], rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize(
    "use",
    [
        lambda p: p.sd_y,
        lambda p: p.outside,
        lambda p: p.above(0),
        lambda p: p.quantile(0.5),
        lambda p: p.score([0.0]),
    ],
)
def test_what_needs_a_variance_says_so(use):
    post = kriga.GP("rbf(length=1, sd=1)", noise=0.1).condition([0.0, 1.0], [1.0, 2.0])
    with pytest.raises(kriga.UsageError, match="without mean_only"):
        use(post.predict([0.5], mean_only=True))
