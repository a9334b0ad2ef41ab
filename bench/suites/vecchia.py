"""The automatic fit on large data: beside GPBoost's Vecchia approximation, and as the rows grow."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.stats import norm

import kriga
from harness import Array, Table, data_file, duration, peak_bytes

Predictor = Callable[[Array, Array, Array], tuple[Array, Array]]
# The covariance function, its smoothness, and the neighbours of a prediction.
PEER_SETTINGS = {"heaton_satellite_temps": ("matern", 0.5, 100), "uci_kin40k": ("gaussian", 0, 400)}


def ours(x: Array, y: Array, new: Array, neighbors: int | None = None) -> tuple[Array, Array]:
    prediction = kriga.fit(x, y, neighbors=neighbors).predict(new)
    return prediction.mean, prediction.sd_y


def gpboost(covariance: str, smoothness: float, neighbors: int) -> Predictor:
    """With its own 20 neighbours in learning, and on centred y.

    Given a constant to estimate, its default optimiser diverges on the temperatures.
    """

    def predict(x: Array, y: Array, new: Array) -> tuple[Array, Array]:
        from gpboost import GPModel

        model = GPModel(
            gp_coords=x, cov_function=covariance, cov_fct_shape=smoothness, gp_approx="vecchia"
        )
        model.fit(y - y.mean())
        model.set_prediction_data("order_obs_first_cond_obs_only", num_neighbors_pred=neighbors)
        result = model.predict(gp_coords_pred=new, predict_var=True)
        return result["mu"] + y.mean(), np.sqrt(result["var"])

    return predict


def scores(mean: Array, sd: Array, observed: Array) -> list[str]:
    z = (observed - mean) / sd
    crps = sd * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - np.pi**-0.5)
    rmse = np.sqrt(np.mean((observed - mean) ** 2))
    return [f"{rmse:.4g}", f"{crps.mean():.3g}", f"{np.mean(np.abs(z) < 1.96):.1%}"]


def split(name: str, stride: int) -> tuple[Array, Array, Array, Array]:
    import pandas as pd

    frame = pd.read_csv(data_file(f"{name}.csv.gz"))[::stride]
    is_training = frame.pop("split") == "train"
    train, test = frame[is_training].to_numpy(float), frame[~is_training].to_numpy(float)
    return train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]


def fit_simulated(rows: int) -> tuple[float, int, float]:
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, (rows + rows // 10, 2))
    f = np.zeros(len(x))
    for frequency in np.geomspace(3, 3000, 40):
        direction = random.normal(size=2)
        f += np.sin(frequency * x @ direction + random.uniform(0, 7)) / frequency**0.7
    y = f + random.normal(0, 0.05, len(x))
    started = time.perf_counter()
    mean, _ = ours(x[:rows], y[:rows], x[rows:])
    seconds = time.perf_counter() - started
    peak = peak_bytes()
    return seconds, peak, float(np.sqrt(np.mean((mean - y[rows:]) ** 2)))


def growth(sizes: tuple[int, int]) -> Table:
    table = Table(
        "The automatic fit of a simulated field in 2-D with noise 0.05, and a tenth as many "
        "predictions; the memory is the whole process's.",
        ["n", "time", "peak memory", "RMSE"],
    )
    results = []
    for rows in sizes:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, peak, rmse = pool.apply(fit_simulated, (rows,))
        table.add(rows, duration(seconds), f"{peak / 1e6:.0f} MB", f"{rmse:.4f}")
        results.append((seconds, peak))
    table.add(
        "growth", *(f"{large / small:.1f}×" for small, large in zip(*results, strict=True)), ""
    )
    return table


def run(quick: bool) -> Iterator[Table]:
    # First, since a child's peak memory starts at its parent's.
    yield growth((1500, 15_000) if quick else (100_000, 1_000_000))
    table = Table(
        "Fit and prediction of the test rows with their sds, run once. "
        "GPBoost is told the smoothness and the neighbours for prediction that kriga chose, and "
        "runs with one length for all inputs, which is faster, and with one length an input.",
        ["data", "library", "time", "over kriga's", "RMSE", "CRPS", "95% coverage"],
    )
    for name, settings in PEER_SETTINGS.items():
        x, y, new, observed = split(name, 100 if quick else 1)
        contenders: dict[str, Predictor] = {
            "kriga": ours,
            "kriga, 400 neighbours": partial(ours, neighbors=400),
            "GPBoost, one length": gpboost(*settings),
            "GPBoost, a length an input": gpboost(f"{settings[0]}_ard", *settings[1:]),
        }
        times = []
        for library, predict in contenders.items():
            started = time.perf_counter()
            mean, sd = predict(x, y, new)
            times.append(time.perf_counter() - started)
            ratio = f"{times[-1] / times[0]:.1f}×"
            table.add(name, library, duration(times[-1]), ratio, *scores(mean, sd, observed))
    yield table
