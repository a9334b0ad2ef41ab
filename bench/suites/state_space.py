"""Long series: a million times beside celerite2 and tinygp, and Melbourne's temperatures."""

import multiprocessing
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import kriga
from harness import Array, Table, data_file, duration, peak_bytes, race, standings, timed

LENGTH, SD, NOISE = 2.0, 1.2, 0.3


def series(rows: int) -> tuple[Array, Array]:
    """Uneven times, sorted as the peers need them."""
    random = np.random.default_rng(0)
    t = np.sort(random.uniform(0, rows / 10, rows))
    return t, np.sin(t) + NOISE * random.standard_normal(rows)


def celerite_likelihood(t: Array, y: Array) -> float:
    import celerite2

    gp = celerite2.GaussianProcess(celerite2.terms.Matern32Term(sigma=SD, rho=LENGTH, eps=1e-4))
    gp.compute(t, yerr=NOISE)
    return float(gp.log_likelihood(y))


def tinygp_gradient(t: Array, y: Array) -> Callable[[], tuple[Array, Array]]:
    import jax
    import tinygp

    jax.config.update("jax_enable_x64", True)

    def likelihood(logs: jax.Array, t: jax.Array, y: jax.Array) -> jax.Array:
        length, sd, noise = jax.numpy.exp(logs)
        kernel = tinygp.kernels.quasisep.Matern32(scale=length, sigma=sd)
        gp = tinygp.GaussianProcess(kernel, t, diag=noise**2, assume_sorted=True)
        return gp.log_probability(y)

    arguments = [jax.numpy.asarray(each) for each in (np.log([LENGTH, SD, NOISE]), t, y)]
    compiled = jax.jit(jax.value_and_grad(likelihood)).lower(*arguments).compile()
    return lambda: tuple(map(np.asarray, compiled(*arguments)))


def likelihoods(rows: int) -> Table:
    table = Table(
        f"Matérn 3/2 on {rows:,} uneven times. tinygp is compiled before the clock starts.",
        ["what", "peer", "kriga", "the peer", "ratio"],
    )
    t, y = series(rows)
    gp = kriga.GP(f"matern32(length={LENGTH}, sd={SD})", "zero", NOISE)

    def gradient() -> tuple[float, list[float]]:
        value, slopes = gp.log_marginal_likelihood(t, y, gradient=True)
        return value, list(slopes.values())

    values = {
        "kriga": lambda: gp.log_marginal_likelihood(t, y),
        "peer": lambda: celerite_likelihood(t, y),
    }
    table.add("likelihood", "celerite2", *standings(race(values, 1e-7)))
    gradients = {"kriga": gradient, "peer": tinygp_gradient(t, y)}
    table.add("with its gradient", "tinygp", *standings(race(gradients, 1e-7)))
    return table


def fit_and_predict(rows: int) -> tuple[float, float, int]:
    t, y = series(rows)
    fitting, post = timed(lambda: kriga.GP("matern32").fit(t, y), budget=0)
    predicting, _ = timed(lambda: post.predict(np.linspace(0, rows / 10, rows)), budget=0)
    return fitting, predicting, peak_bytes()


def memory(rows: int) -> Table:
    table = Table(
        "A fit of Matérn 3/2, and as many predictions with sd; the memory is the whole process's.",
        ["n", "fit", "prediction", "peak memory"],
    )
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        fitting, predicting, peak = pool.apply(fit_and_predict, (rows,))
    table.add(rows, duration(fitting), duration(predicting), f"{peak / 1e6:.0f} MB")
    return table


def melbourne(quick: bool) -> Table:
    data = pd.read_csv(data_file("melbourne_temperature_hourly.csv.gz"), parse_dates=["time"])
    data = data.head(5000) if quick else data
    y = data.temp_c.to_numpy()
    # One gap in every ten days, each at a random hour.
    slots = np.arange(48, len(y) - 240, 240)
    starts = slots + np.random.default_rng(0).integers(0, 144, len(slots))
    gaps = (starts[:, None] + np.arange(24)).ravel()
    kept = np.setdiff1d(np.arange(len(y)), gaps)
    seconds, post = timed(lambda: kriga.fit(data[["time"]].iloc[kept], y[kept]), budget=0)
    p = post.predict(data[["time"]].iloc[gaps])
    cycles = " and ".join(f"{cycle.period:.6g}" for cycle in post.report.cycles)
    table = Table(
        f"{len(starts)} gaps of 24 hours in {len(y):,} hourly temperatures. The automatic fit took "
        f"{duration(seconds)} and found cycles of {cycles} days; its 95% intervals cover "
        f"{p.score(y[gaps]).coverage:.1%}.",
        ["method", "RMSE, °C"],
    )
    for method, filled in {
        "kriga": p.mean,
        "linear interpolation": np.interp(gaps, kept, y[kept]),
        "mean of the day before and after": (y[gaps - 24] + y[gaps + 24]) / 2,
    }.items():
        table.add(method, f"{np.sqrt(np.mean((filled - y[gaps]) ** 2)):.2f}")
    return table


def run(quick: bool) -> Iterator[Table]:
    rows = 20_000 if quick else 1_000_000
    yield likelihoods(rows)
    yield memory(rows)
    yield melbourne(quick)
