"""One evaluation of the log marginal likelihood and its gradient."""

from collections.abc import Iterator

import numpy as np

from harness import Table, race, simulated, standings, timed
from peers import LIBRARIES, co2, matern52


def dgemm_rate(size: int) -> float:
    a = np.random.default_rng(0).standard_normal((size, size))
    b, product = a.copy(), np.empty_like(a)
    seconds, _ = timed(lambda: np.matmul(a, b, out=product))
    return 2 * size**3 / seconds


def run(quick: bool) -> Iterator[Table]:
    table = Table(
        "Likelihood and gradient, Matérn 5/2 with 8 lengths. The last column is n³ flops over "
        "kriga's time, as a share of the rate of NumPy's dgemm.",
        ["n", *LIBRARIES, "against the fastest", "of dgemm"],
    )
    peak = dgemm_rate(1000 if quick else 4000)
    for n in (100, 500) if quick else (100, 500, 2000, 4000):
        problem = (matern52(1.2, np.linspace(2, 5, 8)), 0.15, *simulated(n))
        times = race({name: make(*problem).likelihood for name, make in LIBRARIES.items()}, 1e-7)
        table.add(n, *standings(times), f"{n**3 / times['kriga'] / peak:.0%}")
    yield table

    table = Table(
        "Likelihood and gradient, the CO2 kernel rbf + rbf·periodic + rq + rbf.",
        ["n", *LIBRARIES, "against the fastest"],
    )
    years = np.arange(700) / 12
    ppm = 0.8 * years + 0.012 * years**2 + 3 * np.sin(2 * np.pi * years)
    ppm += 0.2 * np.random.default_rng(0).standard_normal(700) - ppm.mean()
    models = {name: make(co2(), 0.19, years[:, None], ppm) for name, make in LIBRARIES.items()}
    # The libraries give the terms different parameters, so only the values are compared.
    times = race({name: lambda m=m: m.likelihood()[0] for name, m in models.items()}, 1e-6)
    table.add(700, *standings(times))
    yield table
