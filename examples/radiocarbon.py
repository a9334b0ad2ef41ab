"""Calibrates a radiocarbon date on a curve that is fitted to tree-ring measurements.

    python examples/radiocarbon.py [TREE_RINGS.csv] --age 4820 --error 40 --plot date.png

The table needs the columns cal_age_bp, c14_age_bp and c14_age_sd. The real measurements are those
behind IntCal20 (Reimer et al. 2020), published at intcal.org. Without a table, the rings are
simulated.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import kriga

Array = NDArray[np.float64]


def simulated_rings() -> tuple[Array, Array, Array]:
    random = np.random.default_rng(0)
    years = np.sort(random.integers(4500, 7500, 1500)).astype(float)
    wiggles = kriga.GP("matern32(length=70, sd=45)", "zero").sample(years, seed=0)[0]
    errors = random.uniform(12, 30, len(years))
    return years, 0.87 * years + wiggles + random.normal(0, np.hypot(errors, 10)), errors


def read_rings(path: str) -> tuple[Array, Array, Array]:
    table = np.genfromtxt(
        path,
        delimiter=",",
        names=True,
        usecols=("cal_age_bp", "c14_age_bp", "c14_age_sd"),
        encoding="utf-8-sig",
    )
    return table["cal_age_bp"], table["c14_age_bp"], table["c14_age_sd"]


def plot(curve: kriga.Posterior, date: kriga.Inversion, options: argparse.Namespace) -> None:
    """The measurement along the left, the curve in the middle, and the calendar density below."""
    import matplotlib.pyplot as plt

    years, density = date.points[:, 0], date.density[0]
    parts = date.intervals[0]
    near = (years > parts[0].lower - 150) & (years < parts[-1].upper + 150)
    years, density = years[near], density[near]
    p = curve.predict(years)
    low, high = (options.age + side * max(6 * options.error, 200) for side in (-1.3, 1))

    figure, axes = plt.subplots(figsize=(7, 4.6), layout="constrained")
    rings = curve.training_inputs.values[:, 0], curve.training_targets
    axes.plot(*rings, ".", color="0.6", markersize=3, label="tree rings")
    band = p.mean - 2 * p.sd_f, p.mean + 2 * p.sd_f
    axes.fill_between(years, *band, color="C0", alpha=0.5, linewidth=0, label="curve ± 2 sd")
    ages = np.linspace(low, high, 300)
    bell = np.exp(-(((ages - options.age) / options.error) ** 2) / 2)
    outline = years[-1] - 0.15 * np.ptp(years) * bell
    axes.fill_betweenx(ages, years[-1], outline, color="C3", alpha=0.4, label="measurement")
    height = low + 0.25 * (high - low) * density / density.max()
    axes.plot(years, height, color="0.2", linewidth=1)
    inside = density >= date.threshold[0]
    axes.fill_between(years, low, height, inside, color="0.2", alpha=0.4, label="95.4% region")
    axes.set(xlim=(years[-1], years[0]), ylim=(low, high))
    axes.set(xlabel="calendar years BP", ylabel="radiocarbon years BP")
    source = "" if options.rings else ", on simulated tree rings"
    axes.set_title(f"{options.age:g} ± {options.error:g} BP{source}")
    axes.legend(loc="upper right")
    figure.savefig(options.plot, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rings", nargs="?", help="a CSV file of tree-ring measurements")
    parser.add_argument("--age", type=float, default=4820, help="in radiocarbon years BP")
    parser.add_argument("--error", type=float, default=40, help="the laboratory's sd")
    parser.add_argument(
        "--scatter", action="store_true", help="add the scatter between laboratories to the date"
    )
    parser.add_argument("--plot", help="an image file to write; needs Matplotlib")
    options = parser.parse_args()

    if not options.rings:
        print("No table was given, so the tree rings are simulated.")
    years, ages, errors = read_rings(options.rings) if options.rings else simulated_rings()
    curve = kriga.GP("matern32 + matern32", mean="linear").fit(years, ages, errors)
    print(f"{len(years):,} measurements; scatter beyond their error bars: {curve.noise:.1f} years")

    date = curve.invert(
        options.age, options.error, level=0.954, noise=options.scatter, density=True
    )
    if date.misfit[0]:
        raise SystemExit(f"{options.age:g} BP lies beyond these tree rings.")
    print(f"{options.age:g} ± {options.error:g} BP: median {date.median[0, 0]:.0f} cal BP")
    for part in reversed(date.intervals[0]):
        print(f"  {part.upper:.0f} to {part.lower:.0f} cal BP ({part.probability:.1%})")
    if options.plot:
        plot(curve, date, options)


if __name__ == "__main__":
    main()
