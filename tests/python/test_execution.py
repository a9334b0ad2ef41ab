"""Threads, signals, forks and other libraries in the same process."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kriga

PROBLEM = """
import os
import numpy as np
import kriga

def problem(n):
    x = np.random.default_rng(0).normal(size=(n, 3))
    return x, np.sin(x).sum(axis=1) + 0.1 * np.cos(99 * x[:, 0])

def threads():
    return len(os.listdir("/proc/self/task"))
"""
X = np.random.default_rng(0).normal(size=(600, 3))
Y = np.sin(X).sum(axis=1) + 0.1 * np.cos(99 * X[:, 0])


def python(code, before="", **variables):
    """What a new interpreter prints. A hang fails the test."""
    inherited = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", textwrap.dedent(before) + PROBLEM + textwrap.dedent(code)]
    return subprocess.check_output(command, env=inherited | variables, text=True, timeout=240)


def test_other_threads_run_during_a_fit_and_can_stop_it():
    started, stop = threading.Event(), threading.Event()

    def fit():
        with kriga.Execution(progress=lambda *_: started.set(), interrupted=stop.is_set):
            x = np.random.default_rng(0).normal(size=(4000, 3))
            kriga.fit(x, np.sin(x).sum(axis=1))

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(fit)
        assert started.wait(60)
        stop.set()
        assert isinstance(future.exception(), kriga.Interrupted)


def test_ctrl_c_stops_a_fit_and_leaves_the_package_usable():
    # The signal comes from a Python thread, which could not run if the fit held the GIL.
    code = f"""
        import threading, time
        x, y = problem(9000)
        threading.Timer(0.3, os.kill, (os.getpid(), {signal.SIGINT:d})).start()
        try:
            kriga.GP("rbf").fit(x, y, solver="dense", starts=1)
        except KeyboardInterrupt:
            print(time.process_time(), len(kriga.fit(*problem(30)).alpha))
    """
    processor_seconds, rows = python(code, OMP_NUM_THREADS="2").split()
    assert float(processor_seconds) < 10  # A whole fit takes minutes of them.
    assert rows == "30"


def test_an_exception_in_a_progress_function_comes_through():
    with pytest.raises(ZeroDivisionError), kriga.Execution(progress=lambda *_: 1 / 0):
        kriga.fit(X, Y)


def test_threads_predict_from_one_posterior():
    post = kriga.GP("matern32", noise=0.1).condition(X, Y)
    batches = [X[start : start + 1 + start % 90] + 0.1 for start in range(0, 600, 10)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(post.predict, batches))
    for batch, prediction in zip(batches, together, strict=True):
        assert_array_equal(prediction.upper, post.predict(batch).upper)


def test_fit_fork_and_fit_again():
    code = """
        import signal
        x, y = problem(300)
        gp = kriga.GP("rbf(sd=fixed(1), length=fixed(1))")
        fit = lambda: gp.fit(x, y, starts=1).log_marginal_likelihood
        statuses = set()
        for _ in range(200):
            expected = fit()
            if (child := os.fork()) == 0:
                signal.alarm(60)
                os._exit(fit() != expected)
            statuses.add(os.waitpid(child, 0)[1])
        print(statuses)
    """
    assert python(code).strip() == "{0}"


def test_a_child_forked_while_a_thread_first_predicts_does_not_hang():
    code = """
        import pickle, signal, threading
        x, y = problem(600)
        original = kriga.GP("matern52", noise=0.1).condition(x, y)
        post, expected = pickle.loads(pickle.dumps(original)), original.predict(x[:5]).mean
        conditioning, forked = threading.Event(), threading.Event()
        def first_prediction():
            with kriga.Execution(progress=lambda *_: (conditioning.set(), forked.wait())):
                post.predict(x[:5])
        threading.Thread(target=first_prediction).start()
        conditioning.wait()
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(not np.allclose(post.predict(x[:5]).mean, expected))
        forked.set()
        print(os.wait()[1])
    """
    assert python(code).strip() == "0"


@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", 0), ("RLIMIT_DATA", 5)])
def test_a_limit_on_memory_is_an_error_or_fewer_threads_and_never_the_end(limit, field):
    if not kriga.build_info().blas.startswith("OpenBLAS"):
        pytest.skip("only OpenBLAS maps buffers")
    code = f"""
        import resource
        x, y = problem(700)
        for room in range(20, 400, 10):
            used = int(open("/proc/self/statm").read().split()[{field}]) * resource.getpagesize()
            hard = resource.getrlimit(resource.{limit})[1]
            resource.setrlimit(resource.{limit}, (used + (room << 20), hard))
            try:
                print(len(kriga.GP("rbf", noise=0.1).condition(x, y, solver="dense").alpha))
            except MemoryError as error:
                print(type(error).__name__)
    """
    outcomes = python(code).split()
    assert (outcomes[0], outcomes[-1]) == ("LimitError", "700")


def test_thread_limits_are_respected():
    code = """
        before = threads()
        with kriga.Execution(threads={}):
            kriga.GP("rbf", noise=0.1).condition(*problem(1200))
        print(threads() - before)
    """
    assert int(python(code.format(0), OMP_NUM_THREADS="1")) == 0
    assert int(python(code.format(1))) == 0
    if len(os.sched_getaffinity(0)) > 1:
        assert int(python(code.format(2), OMP_NUM_THREADS="1")) == 1


def test_joblib_workers_share_the_cores():
    code = """
        from joblib import Parallel, cpu_count, delayed
        def extra_threads():
            before = threads()
            kriga.GP("rbf", noise=0.1).condition(*problem(1200))
            return threads() - before
        extra = Parallel(2)(delayed(extra_threads)() for _ in range(2))
        print(max(extra) < max(cpu_count() // 2, 1))
    """
    assert python(code).strip() == "True"


def test_numpy_and_scipy_keep_their_blas_settings():
    before = """
        import os, sys, scipy.linalg, threadpoolctl
        state = lambda: (set(map(str, threadpoolctl.threadpool_info())), dict(os.environ))
        first, tasks = state(), os.listdir("/proc/self/task")
    """
    code = """
        print(threads() == len(tasks))
        print({"matplotlib", "pandas", "polars", "sklearn"}.isdisjoint(sys.modules))
        kriga.fit(*problem(100))
        print(state()[0] >= first[0] and state()[1] == first[1])  # A system BLAS is one more.
    """
    assert python(code, before).split() == ["True"] * 3
