"""What a GPU does beyond test_conformance.py. Both also run on the stand-in for one."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga
from kriga.sklearn import GaussianProcessRegressor

GP = kriga.GP("matern52(length=[1, 2])", noise=0.1)


@pytest.fixture
def rows(gpu, rng):
    X = rng.uniform(-2, 2, (70, 2))
    return X, np.sin(X).sum(axis=1) + rng.normal(0, 0.1, len(X))


def agree(compute, tolerance=1e-9):
    for ours, expected in zip(compute("cuda"), compute("cpu"), strict=True):
        assert_allclose(ours, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def test_everything_passes_on_the_stand_in(with_stand_in):
    files = [__file__, Path(__file__).with_name("test_conformance.py")]
    command = [sys.executable, "-m", "pytest", "-q", "-k", "cuda and not stand_in", *files]
    done = subprocess.run(command, env=with_stand_in, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout


def test_a_sum_of_many_terms(rows):
    terms = [f"matern32({k % 2}, length={1 + k / 9}) * rq(alpha={1 + k})" for k in range(12)]
    gp = kriga.GP(" + ".join(terms), noise=0.3)

    def compute(device):
        value, slopes = gp.log_marginal_likelihood(*rows, gradient=True, device=device)
        return value, list(slopes.values())

    agree(compute)


def test_observed_slopes(rows):
    X, y = rows

    def compute(device):
        options = {"y_gradient": np.cos(X), "device": device}
        gp = kriga.GP("matern32(length=[1, 2])", noise=0.1)
        post = gp.condition(X, y, **options)
        slopes = gp.log_marginal_likelihood(X, y, gradient=True, **options)[1]
        p = post.predict(X + 0.1)
        return list(slopes.values()), p.mean, p.sd_f, post.loo().mean

    agree(compute, 1e-7)


@pytest.mark.parametrize("objective", ["map", "loo"])
def test_learning_ends_where_the_cpus_does(rows, objective):
    def compute(device):
        p = kriga.GP("rbf").fit(*rows, objective=objective, device=device).predict(rows[0] + 0.1)
        return p.mean, p.sd_y

    agree(compute, 1e-4)


def test_targets_that_share_a_kernel(rows):
    X, y = rows

    def compute(device):
        with kriga.Execution(device=device):
            model = GaussianProcessRegressor(alpha=0.01).fit(X, np.column_stack([y, y**2]))
            return model.predict(X + 0.1, return_std=True)

    agree(compute, 1e-5)


def test_noise_free_rows_get_the_jitter_that_they_need(gpu):
    x = np.linspace(0, 1, 60)
    post = kriga.GP("rbf", noise=0).condition(x, np.sin(3 * x), device="cuda")
    assert 0 < post.report.solver.jitter < 1e-11
    assert_allclose(post.predict(x[1:] - 0.01).mean, np.sin(3 * (x[1:] - 0.01)), atol=1e-5)


def test_a_posterior_keeps_its_device(rows, gpu):
    post = GP.condition(*rows, device="cuda")
    assert f"on the {gpu}" in str(post)
    assert post.update([[0, 0]], [0]).report.solver.device == gpu
    with kriga.Execution(device="cpu"):
        assert post.update([[0, 0]], [0]).report.solver.device == ""
    assert_allclose(pickle.loads(pickle.dumps(post)).alpha, post.alpha, rtol=1e-8)


def test_a_choice_of_the_cpu_outlasts_inner_blocks_and_copies(rows):
    with kriga.Execution(device="cuda"):
        post = GP.condition(*rows, device="cpu")
        with kriga.Execution(threads=1):
            assert GP.condition(*rows).report.solver.device
    assert post.report.solver.device == ""
    assert pickle.loads(pickle.dumps(post))._device == "cpu"


def test_threads_share_a_card_and_get_the_same_bits(rows):
    def work(_):
        post = GP.condition(*rows, device="cuda")
        slopes = GP.log_marginal_likelihood(*rows, gradient=True, device="cuda")[1]
        return [*post.predict(rows[0] + 0.1).sd_f, *slopes.values()]

    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(work, range(12)):
            assert_array_equal(result, work(0))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_is_told_that_it_has_no_card(rows):
    if (child := os.fork()) == 0:
        try:
            GP.condition(*rows, device="cuda")
        except kriga.UnsupportedError as error:
            os._exit(0 if "fork" in str(error) and GP.condition(*rows).noise == 0.1 else 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
