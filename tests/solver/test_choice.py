"""Which solver `auto` takes, what it says, and that nothing is lost where it switches."""

import os
import subprocess
import sys

import numpy as np
import pytest

import kriga

TRUTH = kriga.GP("matern52(length=[0.2, 0.3, 0.5, 1])", noise=0.1)


def draw(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 1, (rows, 4))
    return X, TRUTH.sample_functions(1, seed=0)(X)[0] + rng.normal(0, 0.1, rows)


def test_learning_loses_nothing_where_it_turns_approximate():
    X, y = draw(3001, 1)
    new, observed = draw(1000, 2)
    gp = kriga.GP(TRUTH.kernel)
    below, above = (gp.fit(X[:n], y[:n], starts=1) for n in (3000, 3001))
    assert "approximately" not in below.report.solver.reason
    assert "approximately" in above.report.solver.reason
    assert above.report.solver.exact
    exact, approximate = (post.predict(new).score(observed) for post in (below, above))
    assert above.log_marginal_likelihood == pytest.approx(
        kriga.GP(below.kernel, noise=below.noise).log_marginal_likelihood(X, y), abs=0.5
    )
    assert approximate.rmse < 1.005 * exact.rmse
    assert approximate.nll < exact.nll + 0.005


def test_prediction_loses_nothing_where_it_turns_approximate():
    rng = np.random.default_rng(0)
    X, new = rng.uniform(0, 1, (12_001, 12)), rng.uniform(0, 1, (300, 12))
    gp = kriga.GP("matern52(length=2)", noise=0.05)  # Where far rows matter.
    f = gp.sample_functions(1, seed=0)
    y = f(X)[0] + rng.normal(0, 0.05, len(X))
    below, above = (gp.condition(X[:n], y[:n]) for n in (12_000, 12_001))
    with pytest.raises(kriga.UnsupportedError, match="vecchia"):
        _ = above.alpha
    assert below.alpha.shape == (12_000,)
    exact, approximate = (post.predict(new) for post in (below, above))
    truth = f(new)[0]
    assert np.linalg.norm(approximate.mean - truth) < 1.01 * np.linalg.norm(exact.mean - truth)
    assert 1 < np.mean(approximate.sd_f / exact.sd_f) < 1.3
    assert "budget of time" in above.report.solver.reason


def test_refusals_name_a_solver_that_can():
    X, y = np.random.default_rng(0).normal(size=(1_000_000, 2)), np.zeros(1_000_000)
    gp = kriga.GP("rbf", noise=1)
    with pytest.raises(kriga.LimitError, match="the vecchia solver can"):
        gp.condition(X, y, solver="dense")
    with pytest.raises(kriga.UnsupportedError, match="the vecchia solver can"):
        gp.condition(X, y, solver="weight_space")
    with pytest.raises(kriga.UnsupportedError, match="at most 1000 neighbours"):
        gp.condition(X, y, neighbors=5000)
    with pytest.raises(kriga.UsageError, match="neighbors are for the vecchia solver"):
        gp.condition(X[:50], y[:50], solver="dense", neighbors=5)
    with pytest.raises(kriga.UnsupportedError, match="the dense solver can"):
        gp.fit(X[:50], X[:50, 0], solver="vecchia", objective="loo")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_limit_on_memory_counts():
    program = """
import resource, numpy as np, kriga
X = np.random.default_rng(0).normal(size=(11_500, 2))
resource.setrlimit(resource.RLIMIT_AS, (1_200_000_000, resource.RLIM_INFINITY))
print(kriga.GP("matern12", noise=0.1).condition(X, X[:, 0]).report.solver.reason)
"""
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-c", program], env=one_thread, text=True)
    assert "over half the memory" in output
