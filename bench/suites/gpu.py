"""The dense solver on an NVIDIA GPU, beside GPyTorch on the same card. It needs the CUDA module."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.utils.checkpoint import checkpoint

import kriga
from harness import Array, MissingData, Result, Table, duration, require_agreement, simulated, timed
from peers import GPyTorch, Kernel, Kriga, gpytorch, matern52
from suites.vecchia import scores, split

MODEL = (1.2, np.linspace(2, 5, 8))
NOISE = 0.15


class InStrips(gpytorch.kernels.Kernel):
    """Keeps none of a kernel's intermediate matrices, where the card has no room for them."""

    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, a: torch.Tensor, b: torch.Tensor, diag: bool = False, **_: Any) -> Any:
        if diag:
            return self.inner.forward(a, b, diag=True)
        return torch.cat(
            [checkpoint(self.inner.forward, rows, b, use_reentrant=False) for rows in a.split(4096)]
        )


def with_room(kernel: Callable[[], Kernel], work: Callable[[Kernel], Result]) -> tuple[Result, str]:
    """GPyTorch's result, and a remark if it needed strips. It leaves the card empty."""
    try:
        try:
            return work(kernel()), ""
        except torch.OutOfMemoryError:
            plain = kernel()
        torch.cuda.empty_cache()
        return work(replace(plain, gpytorch=InStrips(plain.gpytorch))), ", in strips"
    finally:
        torch.cuda.empty_cache()


def once(work: Callable[[], Result]) -> tuple[float, Result]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def dgemm_rate(size: int = 12_288) -> float:
    a, b = torch.randn(2, size, size, device="cuda")
    return 2 * size**3 / timed(lambda: (a @ b)[0, 0].item(), 0.3)[0]


def gap(ours: Any, theirs: Any) -> float:
    return np.max(np.abs(np.subtract(ours, theirs))) / np.max(np.abs(theirs))


def against_the_cpu(sizes: tuple[int, ...]) -> Table:
    table = Table(
        "The GPU's largest difference from the CPU, over the largest entry; and each one's time.",
        ["n", "likelihood", "gradient", "mean", "sd", "leave-one-out", "GPU", "CPU"],
    )
    new = simulated(1000, seed=1)[0]
    for n in sizes:
        results, times = [], []
        for device in ("cuda", "cpu"):
            model = Kriga(matern52(*MODEL), NOISE, *simulated(n), device)
            seconds, likelihood = timed(model.likelihood, 0.2)
            results.append([*likelihood, *model.predict(new), model.posterior.loo().mean])
            times.append(duration(seconds))
        table.add(n, *(f"{gap(*pair):.0e}" for pair in zip(*results, strict=True)), *times)
    return table


def likelihoods(sizes: tuple[int, ...]) -> Table:
    peak = dgemm_rate()
    table = Table(
        "Likelihood and gradient, Matérn 5/2 with 8 lengths. The last column is n³ flops over "
        f"kriga's time, as a share of the {peak / 1e12:.1f} TFLOP/s of cuBLAS's dgemm.",
        ["n", "kriga", "GPyTorch's Cholesky", "ratio", "of dgemm"],
    )
    for n in sizes:
        problem = (NOISE, *simulated(n), "cuda")
        (theirs, expected), remark = with_room(
            lambda: matern52(*MODEL),
            lambda kernel, problem=problem: timed(GPyTorch(kernel, *problem).likelihood, 0.5),
        )
        ours, found = timed(Kriga(matern52(*MODEL), *problem).likelihood, 0.5)
        for one, other in zip(found, expected, strict=True):
            require_agreement("kriga and GPyTorch", one, other, 1e-7)
        times = (duration(ours), duration(theirs) + remark)
        table.add(n, *times, f"{theirs / ours:.1f}×", f"{n**3 / ours / peak:.0%}")
    return table


def by_cholesky(model: GPyTorch, new: Array) -> tuple[Array, Array]:
    model.fit()
    return model.predict(new)


def by_its_defaults(model: GPyTorch, new: Array) -> tuple[Array, Array]:
    """As in its tutorial: conjugate gradients, and 50 steps of Adam."""
    x, y = model.model.train_inputs[0], model.model.train_targets
    optimizer = torch.optim.Adam(model.raw, lr=0.1)
    with gpytorch.settings.max_cholesky_size(800), gpytorch.settings.fast_computations():
        for _ in range(50):
            optimizer.zero_grad()
            (-model.mean_density(model.model(x), y)).backward()
            optimizer.step()
        return model.predict(new)


def kin40k(every: int, peers: bool = True) -> Table:
    x, y, new, observed = split("uci_kin40k", every)
    table = Table(
        f"Fitting {len(y):,} rows of kin40k and predicting {len(new):,}. GPyTorch has one Matérn "
        "5/2 with 8 lengths.",
        ["", "time", "ratio", "RMSE", "CRPS", "coverage"],
    )

    def automatic() -> tuple[Array, Array]:
        prediction = kriga.fit(x, y).predict(new)
        return prediction.mean, prediction.sd_y

    ours, moments = once(automatic)
    table.add("kriga, automatic", duration(ours), "", *scores(*moments, observed))
    ways = {"Cholesky and L-BFGS": by_cholesky, "its defaults": by_its_defaults}
    for name, way in ways.items() if peers else ():
        (theirs, moments), remark = with_room(
            lambda: matern52(1.0, np.ones(8)),
            lambda k, way=way: once(lambda: way(GPyTorch(k, 0.1**0.5, x, y, "cuda"), new)),
        )
        cells = (duration(theirs), f"{theirs / ours:.1f}×", *scores(*moments, observed))
        table.add(f"GPyTorch, {name}{remark}", *cells)
    return table


def largest(rows: int) -> Table:
    table = Table(
        "The automatic fit of simulated rows. Memory is the most that the card had in use.",
        ["n", "solver", "fit", "evaluations", "summary", "4,000 points", "memory", "RMSE/noise"],
    )
    x, y = simulated(rows + 4000)
    used, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            free, total = torch.cuda.mem_get_info()
            used.append(total - free)

    threading.Thread(target=watch, daemon=True).start()
    fitting, post = once(lambda: kriga.fit(x[:rows], y[:rows]))
    summing, report = once(lambda: post.report)
    predicting, prediction = once(lambda: post.predict(x[rows:]))
    done.set()
    error = np.sqrt(np.mean((prediction.mean - y[rows:]) ** 2))
    table.add(
        *(rows, report.solver.name, duration(fitting), report.optimizer.evaluations),
        *(duration(summing), duration(predicting), f"{max(used) / 1e9:.1f} GB"),
        f"{error / post.noise:.3f}",
    )
    return table


def run(quick: bool) -> Iterator[Table]:
    try:
        post = kriga.GP(noise=1).condition([0, 1], [0, 1], device="cuda")
    except kriga.UnsupportedError as error:
        raise MissingData(str(error)) from None
    print(f"{post.report.solver.device}.\n")
    yield against_the_cpu((500,) if quick else (500, 2000, 5000, 10_000))
    yield likelihoods((2000,) if quick else (5000, 20_000, 40_000))
    yield kin40k(10 if quick else 1)
    yield largest(10_000 if quick else 100_000)
