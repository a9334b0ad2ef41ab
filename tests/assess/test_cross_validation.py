import numpy as np
import pytest
from numpy.testing import assert_allclose

import kriga

rng = np.random.default_rng(0)
t = rng.uniform(0, 30, 230).round(1)
errors = rng.uniform(0.05, 0.2, 230)
y = 10 + 0.1 * t + np.sin(t) + rng.normal(0, 0.2, 230)
WAYS = {
    "loo": {},
    "folds": {"folds": 7},
    "groups": {"groups": t // 4},
    "forward": {"forward": True},
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("mean", ["zero", "constant", "quadratic"])
@pytest.mark.parametrize(
    "kernel", ["rq(length=2) + white(sd=0.1)", "polynomial(center=15, length=9)"]
)
def test_equals_refitting(way, mean, kernel):
    gp = kriga.GP(kernel, mean, 0.15)
    result = gp.condition(t, y, errors).cv(**WAYS[way])
    assert len(result.rows) == 230 or way == "forward"
    for fold in np.unique(result.fold)[:8]:
        inside = result.fold == fold
        rows = result.rows[inside]
        known = t < t[rows].min() if way == "forward" else ~np.isin(np.arange(230), rows)
        brute = gp.condition(t[known], y[known], errors[known]).predict(t[rows], errors[rows])
        for field in ("mean", "sd_f", "sd_y", "lower"):
            assert_allclose(getattr(result.prediction, field)[inside], getattr(brute, field), 1e-7)


@pytest.mark.parametrize(("objective", "way"), [("loo", {}), ("kfold", {"folds": 10})])
def test_held_out_objectives_reach_the_optimum_of_their_score(objective, way):
    post = kriga.GP("matern32()", "linear").fit(t, y, objective=objective)
    best = np.array([parameter.value for parameter in post.report.parameters])

    def score(values):
        length, sd, noise = values
        gp = kriga.GP(f"matern32(length={length}, sd={sd})", "linear", noise)
        return gp.condition(t, y).cv(**way).scores.nll

    assert post.report.optimizer.converged
    for change in np.vstack([np.eye(3), -np.eye(3)]):
        assert score(best * np.exp(0.03 * change)) > score(best)


def test_refusals():
    post = kriga.GP("rbf()", "linear", 0.1).condition(t[:3], y[:3])
    with pytest.raises(kriga.DataError, match="too few rows remain"):
        post.cv(groups=[0, 0, 1])
    with pytest.raises(kriga.DataError, match="3 rows, and there are 2"):
        post.cv(groups=[0, 1])
    with pytest.raises(kriga.UsageError, match="at least 2"):
        post.cv(1)
