"""The automatic fit of Walker Lake and of the Meuse's zinc, beside textbook variograms."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

import kriga
from harness import Table, data_file

# The nested model of Isaaks and Srivastava (1989).
TEXTBOOK = kriga.GP(
    "spherical(length=[30, 25], angle=-14, sd=200)"
    " + spherical(length=[150, 50], angle=-14, sd=212.1)",
    noise=148.3,
)


def walker_lake(quick: bool) -> Table:
    sample = pd.read_csv(data_file("aniso_walker_sample.csv"))
    truth = pd.read_csv(data_file("aniso_walker_exhaustive.csv.gz"))[:: 7 if quick else 1]
    sites = sample[["x", "y"]]
    table = Table(
        f"Walker Lake: V from 470 sites, at {len(truth):,} cells.",
        ["model", "RMSE", "least prediction", "azimuth", "ratio"],
    )
    for name, post in {
        "automatic": kriga.fit(sites, sample.V),
        "the textbook's variogram": TEXTBOOK.condition(sites, sample.V),
        "a round exponential": kriga.GP("exponential(length=20)").fit(sites, sample.V),
    }.items():
        mean, variogram = post.predict(truth[["x", "y"]]).mean, post.report.variogram
        assert variogram is not None
        rmse = np.sqrt(np.mean((mean - truth.V) ** 2))
        azimuth = "none" if variogram.azimuth is None else f"{variogram.azimuth:.0f}°"
        table.add(name, f"{rmse:.1f}", f"{mean.min():.1f}", azimuth, f"{variogram.ratio:.2f}")
    return table


def meuse() -> Table:
    frame = pd.read_csv(data_file("meuse.csv"))
    table = Table("The Meuse's zinc, in five folds.", ["covariates", "RMSE", "CRPS"])
    for covariates in ([], ["river_dist_norm"], ["river_dist_norm", "elevation_m"]):
        x, y = frame[["x_m", "y_m", *covariates]], frame.zinc_ppm
        folds = [frame.index % 5 == k for k in range(5)]
        scores = [kriga.fit(x[~out], y[~out]).predict(x[out]).score(y[out]) for out in folds]
        rmse = np.sqrt(np.mean([score.rmse**2 for score in scores]))
        crps = np.mean([score.crps for score in scores])
        table.add(", ".join(covariates) or "none", f"{rmse:.1f}", f"{crps:.1f}")
    return table


def run(quick: bool) -> Iterator[Table]:
    warnings.simplefilter("ignore")
    yield walker_lake(quick)
    yield meuse()
