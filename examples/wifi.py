"""Locates WiFi scans with one model of all the access points in a survey.

    python examples/wifi.py [SURVEY.csv] --position x,y --floor -95 --plot where.png

The table has the position, one column an access point whose name starts with "ap" (in dBm, empty
where it was not heard), and a column split: rows marked train are the survey, and rows marked test
are located. Real surveys are published by Feng, Nguyen and Luo (doi:10.5281/zenodo.11558792) and,
as robot_wireless from Ferris, Fox and Lawrence (2007), in GPy's data sets. Without a table, the
survey is simulated.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import kriga

Array = NDArray[np.float64]
Survey = tuple[Array, Array, NDArray[np.bool_]]
"""Positions, signals, and which rows are for training."""


def simulated_survey() -> Survey:
    """Eight access points on a floor of 40 by 25 m, with path loss, shadows and noise."""
    random = np.random.default_rng(0)
    places = random.uniform((0, 0), (40, 25), (200, 2))
    stations = random.uniform((0, 0), (40, 25), (8, 2))
    distances = np.linalg.norm(places[:, None] - stations, axis=2)
    shadows = kriga.GP("matern32(length=6, sd=4)", "zero").sample(places, n=8, seed=0).T
    signals = -38 - 35 * np.log10(distances + 1) + shadows + random.normal(0, 2, shadows.shape)
    return places, np.where(signals < -90, np.nan, signals.round()), np.arange(200) < 150


def read_survey(path: str, position: list[str]) -> Survey:
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    stations = [name for name in rows[0] if name.startswith("ap")]
    return (
        np.array([[float(row[name]) for name in position] for row in rows]),
        np.array([[float(row[name] or "nan") for name in stations] for row in rows]),
        np.array([row["split"] == "train" for row in rows]),
    )


def plot(
    model: kriga.Posterior, found: kriga.Inversion, truth: Array, path: str, note: str
) -> None:
    """The strongest access point's map, and the density of the scan with the median error."""
    import matplotlib.pyplot as plt

    x, y = (column.reshape(found.shape, order="F") for column in found.points.T)
    station = max(map(model.target, model.target_names), key=lambda s: s.training_targets.mean())
    signal = station.predict(found.points).mean.reshape(found.shape, order="F")
    scan = np.argsort(np.linalg.norm(found.mean - truth, axis=1))[len(truth) // 2]
    density = found.density[scan].reshape(found.shape, order="F")

    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    figure.colorbar(left.pcolormesh(x, y, signal), label="dBm", shrink=0.8)
    left.plot(*station.training_inputs.values.T, "w.", markersize=3)
    left.set(title=f"One access point{note}", aspect="equal")
    figure.colorbar(right.pcolormesh(x, y, density, cmap="Blues"), label="density", shrink=0.8)
    right.contour(x, y, density, [found.threshold[scan]], colors="C0", linewidths=1)
    right.plot(*truth[scan], "x", color="C3", label="true position")
    right.set(title="One scan, and its 95% region", aspect="equal")
    right.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("survey", nargs="?", help="a CSV file of scans")
    parser.add_argument("--position", default="x,y", help="its two columns of position")
    parser.add_argument("--floor", type=float, help="the dBm that an empty cell stands for")
    parser.add_argument("--plot", help="an image file to write; needs Matplotlib")
    options = parser.parse_args()

    if options.survey:
        places, signals, training = read_survey(options.survey, options.position.split(","))
    else:
        print("No table was given, so the survey is simulated.")
        places, signals, training = simulated_survey()
    if options.floor is not None:
        signals = np.nan_to_num(signals, nan=options.floor)

    model = kriga.fit(places[training], signals[training])
    found = model.invert(signals[~training], density=True)
    truth = places[~training]
    cells = [np.linalg.norm(found.points - place, axis=1).argmin() for place in truth]
    held = found.density[np.arange(len(truth)), cells] >= found.threshold
    print(f"{training.sum()} scans of {signals.shape[1]} access points; {found.errors}")
    print(
        f"{len(truth)} scans located: mean error "
        f"{np.nanmean(np.linalg.norm(found.mean - truth, axis=1)):.2f}; 95% regions of mean area "
        f"{np.nanmean(found.size):.1f} hold {held.mean():.0%} of the true positions"
    )
    if options.plot:
        plot(model, found, truth, options.plot, "" if options.survey else " (simulated)")


if __name__ == "__main__":
    main()
