"""A loop of 10,000 updates in a window: the time of a step, and whether its intervals hold."""

import time
from collections.abc import Iterator

import numpy as np

import kriga
from harness import Array, Table, duration, require_agreement, timed


def stream(rows: int, drifts: bool) -> tuple[Array, Array]:
    """Three inputs. With drift, the function turns into a faster one and the noise triples."""
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, (rows, 3))
    age = np.linspace(0, 1 if drifts else 0, rows)
    early = np.sin(x[:, 0]) + 0.3 * x[:, 1] ** 2
    late = np.cos(2 * x[:, 1]) + 0.5 * x[:, 0] * x[:, 2]
    return x, (1 - age) * early + age * late + (0.1 + 0.2 * age) * random.normal(size=rows)


def step_times(windows: tuple[int, ...]) -> Table:
    table = Table(
        "A step predicts a row, adds it and drops the oldest. Matérn 5/2, 3 inputs, one thread.",
        ["window", "step", "over window²", "conditioning anew", "ratio"],
    )
    steps = 50
    gp = kriga.GP("matern52(length=2)", noise=0.1)
    for window in windows:
        x, y = stream(window + steps, drifts=False)
        first = gp.condition(x[:window], y[:window], solver="dense")

        def loop(
            post: kriga.Posterior = first, x: Array = x, y: Array = y, window: int = window
        ) -> Array:
            for row in range(window, window + steps):
                post.predict(x[[row]])
                post = post.update(x[[row]], y[[row]], window=window)
            return post.predict(x[:20]).mean

        def anew(x: Array = x, y: Array = y) -> Array:
            return gp.condition(x[steps:], y[steps:], solver="dense").predict(x[:20]).mean

        (seconds, ours), (whole, exact) = timed(loop), timed(anew)
        require_agreement("the window and a new model", ours, exact, 1e-8)
        step = seconds / steps
        per_entry = f"{step / window**2 * 1e9:.1f} ns"
        table.add(window, duration(step), per_entry, duration(whole), f"{whole / step:.1f}×")
    return table


def calibration(steps: int, window: int) -> Table:
    table = Table(
        f"{steps:,} steps in a window of {window}, from the automatic fit of one window. Each row "
        "is predicted before it is added.",
        [
            *("stream", "refit", "95% cover", "in the last fifth", "sd of z", "RMSE"),
            *("step, first fifth", "last fifth", "refits' share"),
        ],
    )
    for drifts, refits in ((False, False), (False, True), (True, False), (True, True)):
        x, y = stream(window + steps, drifts)
        post = kriga.fit(x[:window], y[:window])
        seen, spent = np.empty((steps, 3)), np.zeros((steps, 2))
        for k, row in enumerate(range(window, window + steps)):
            started = time.process_time()
            p = post.predict(x[[row]])
            post = post.update(x[[row]], y[[row]], window=window)
            spent[k, 0] = time.process_time() - started
            if refits and (k + 1) % (window // 2) == 0:
                post = post.refit()
                spent[k, 1] = time.process_time() - started - spent[k, 0]
            seen[k] = p.lower[0] <= y[row] <= p.upper[0], y[row] - p.mean[0], p.sd_y[0]
        covered, errors, sds = seen.T
        fifth, total = steps // 5, spent.sum(axis=1)
        table.add(
            "drifting" if drifts else "steady",
            f"every {window // 2}" if refits else "never",
            f"{covered.mean():.1%}",
            f"{covered[-fifth:].mean():.1%}",
            f"{np.std(errors / sds):.2f}",
            f"{np.sqrt(np.mean(errors**2)):.3f}",
            duration(total[:fifth].mean()),
            duration(total[-fifth:].mean()),
            f"{spent[:, 1].sum() / total.sum():.0%}",
        )
    return table


def run(quick: bool) -> Iterator[Table]:
    with kriga.Execution(threads=1):
        yield step_times((250, 500) if quick else (500, 1000, 2000, 4000))
        yield calibration(1000 if quick else 10_000, 300 if quick else 500)
