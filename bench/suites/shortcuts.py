"""What closed forms save: leave-one-out, adding a row, and the weight view."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import BayesianRidge

import kriga
from harness import Array, Table, race, simulated, standings, timed

GP = kriga.GP(f"matern52(length={np.linspace(2, 5, 8).tolist()})", noise=0.15)


def leave_one_out(rows: int) -> dict[str, float]:
    x, y = simulated(rows)
    return {
        "kriga": timed(lambda: GP.condition(x, y).loo())[0],
        "other": timed(lambda: GP.log_marginal_likelihood(x, y, gradient=True))[0],
    }


def one_more_row(rows: int) -> dict[str, float]:
    x, y = simulated(rows + 1)
    posterior = GP.condition(x[:-1], y[:-1])
    ways = {
        "kriga": lambda: posterior.update(x[-1:], y[-1:]).alpha,
        "other": lambda: GP.condition(x, y).alpha,
    }
    return race(ways, 1e-8)


def weight_view(rows: int) -> dict[str, float]:
    """Both learn one prior variance and the noise, and return the weights' posterior."""
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, 100))
    y = x @ random.standard_normal(100) + random.standard_normal(rows)

    def ours() -> Array:
        gp = kriga.GP("linear(length=fixed(1))")
        return gp.fit(x, y, objective="ml").weights.mean

    return race({"kriga": ours, "other": lambda: BayesianRidge().fit(x, y).coef_}, 1e-4)


def run(quick: bool) -> Iterator[Table]:
    table = Table("Closed forms.", ["job", "n", "beside", "kriga", "the other", "ratio"])
    for job, rows, other, measure in (
        ("condition and leave-one-out", 2000, "one likelihood gradient", leave_one_out),
        ("add one row", 4000, "conditioning anew", one_more_row),
        ("fit 100 linear features", 1_000_000, "scikit-learn's BayesianRidge", weight_view),
    ):
        n = rows // 10 if quick else rows
        table.add(job, n, other, *standings(measure(n)))
    yield table
