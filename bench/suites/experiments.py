"""Whole loops of optimisation, and one suggestion from many runs, beside BoTorch and Optuna."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import kriga
from harness import Table, duration
from optima import TASKS, Task, levy, shifted
from optimizers import botorch_step, peer_result, play

# The optima are known no better than this.
LEAST_REGRET = 1e-8


def loops(quick: bool) -> Table:
    seeds = range(1 if quick else 10)
    table = Table(
        f"Median regret and mean CPU time of a whole loop, over {len(seeds)} seeds, on one thread.",
        [
            *("function", "inputs", "runs", "kriga", "BoTorch", "Optuna", "over the better"),
            *("kriga's time", "faster than BoTorch", "than Optuna"),
        ],
    )
    ratios = []
    for task in TASKS[: 1 if quick else None]:
        results = np.array(
            [
                [play("kriga", task, seed) for seed in seeds],
                [peer_result("botorch", task, seed) for seed in seeds],
                [peer_result("optuna", task, seed) for seed in seeds],
            ]
        )
        regrets = np.median(results[:, :, 0], axis=1).clip(LEAST_REGRET)
        times = results[:, :, 1].mean(axis=1)
        ratios.append([regrets[0] / regrets[1:].min(), *(times[1:] / times[0])])
        table.add(
            *(task.name, len(task.box), task.budget),
            *(f"{value:.2g}" for value in (*regrets, ratios[-1][0])),
            duration(times[0]),
            *(f"{ratio:.0f}×" for ratio in ratios[-1][1:]),
        )
    regret, *speeds = gmean(ratios)
    table.add("geometric mean", *[""] * 5, f"{regret:.2g}", "", *(f"{s:.0f}×" for s in speeds))
    return table


def cpu_time(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def one_suggestion(rows: int) -> Table:
    import torch

    torch.set_num_threads(1)
    task = Task("Levy", levy, shifted(-10, 10, 10), 0, rows)
    x = np.random.default_rng(0).uniform(*np.transpose(task.box), (rows, 10))
    y = np.array([levy(point) for point in x])
    botorch_step(task, torch.tensor(x[:20]), torch.tensor(-y[:20, None]))  # For its imports.
    ours = np.median([cpu_time(lambda: kriga.suggest(x, y, space=task.box)) for _ in range(3)])
    whole = cpu_time(lambda: kriga.suggest(x, y, space=task.box).prediction)
    theirs = cpu_time(lambda: botorch_step(task, torch.tensor(x), torch.tensor(-y[:, None])))
    table = Table(
        f"One suggestion from {rows:,} runs of 10 inputs, on one thread.",
        ["kriga", "BoTorch", "faster", "kriga, with the automatic fit's prediction"],
    )
    table.add(duration(ours), duration(theirs), f"{theirs / ours:.0f}×", duration(whole))
    return table


def run(quick: bool) -> Iterator[Table]:
    with threadpool_limits(1), kriga.Execution(threads=1):
        yield one_suggestion(100 if quick else 1000)
        yield loops(quick)
