"""Calibrates a radiocarbon date on a curve that is fitted to tree-ring measurements.

    python examples/radiocarbon.py [TREE_RINGS.csv] --age 4820 --error 40 --plot date.png
    python examples/radiocarbon.py [TREE_RINGS.csv] --f14c 0.5350 --error 0.0025 --offset 200 30

The table needs the columns cal_age_bp, c14_age_bp and c14_age_sd. The real measurements are those
behind IntCal20 (Reimer et al. 2020), published at intcal.org. Without a table, the rings are
simulated.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import kriga

Array = NDArray[np.float64]

LIBBY_MEAN_LIFE = 8033
"""By convention, a radiocarbon age is −8033 ln F14C."""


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


def calibrate(curve: kriga.Posterior, options: argparse.Namespace) -> kriga.Inversion:
    """A reservoir's carbon is older than the air's: its offset shifts the curve, and widens it."""
    offset, offset_error = options.offset
    settings = {"level": 0.954, "density": True}
    if options.f14c is None:
        age, error = options.age - offset, np.hypot(options.error, offset_error)
        return curve.invert(age, error, noise=options.scatter, **settings)
    # The error of F14C is normal, and that of an old sample's age is not: the curve is converted.
    known = curve.training_inputs.values
    years = np.arange(known.min(), known.max() + 1)
    p = curve.predict(years, y_error=0)
    f14c = np.exp(-(p.mean + offset) / LIBBY_MEAN_LIFE)
    sd = f14c * np.hypot(p.sd_y if options.scatter else p.sd_f, offset_error) / LIBBY_MEAN_LIFE
    return kriga.Curve(years, f14c, sd).invert(options.f14c, options.error, **settings)


def plot(
    curve: kriga.Posterior, date: kriga.Inversion, age: float, error: float, title: str, path: str
) -> None:
    """The measurement along the left, the curve in the middle, and the calendar density below."""
    import matplotlib.pyplot as plt

    years, density = date.points[:, 0], date.density[0]
    parts = date.intervals[0]
    near = (years > parts[0].lower - 150) & (years < parts[-1].upper + 150)
    years, density = years[near], density[near]
    p = curve.predict(years)
    low, high = (age + side * max(6 * error, 200) for side in (-1.3, 1))

    figure, axes = plt.subplots(figsize=(7, 4.6), layout="constrained")
    rings = curve.training_inputs.values[:, 0], curve.training_targets
    axes.plot(*rings, ".", color="0.6", markersize=3, label="tree rings")
    band = p.mean - 2 * p.sd_f, p.mean + 2 * p.sd_f
    axes.fill_between(years, *band, color="C0", alpha=0.5, linewidth=0, label="curve ± 2 sd")
    ages = np.linspace(low, high, 300)
    bell = np.exp(-(((ages - age) / error) ** 2) / 2)
    outline = years[-1] - 0.15 * np.ptp(years) * bell
    axes.fill_betweenx(ages, years[-1], outline, color="C3", alpha=0.4, label="measurement")
    height = low + 0.25 * (high - low) * density / density.max()
    axes.plot(years, height, color="0.2", linewidth=1)
    inside = density >= date.threshold[0]
    axes.fill_between(years, low, height, inside, color="0.2", alpha=0.4, label="95.4% region")
    axes.set(xlim=(years[-1], years[0]), ylim=(low, high))
    axes.set(xlabel="calendar years BP", ylabel="radiocarbon years BP")
    axes.set_title(title)
    axes.legend(loc="upper right")
    figure.savefig(path, dpi=110)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rings", nargs="?", help="a CSV file of tree-ring measurements")
    measured = parser.add_mutually_exclusive_group()
    measured.add_argument("--age", type=float, default=4820, help="in radiocarbon years BP")
    measured.add_argument("--f14c", type=float, help="the fraction of modern carbon")
    parser.add_argument("--error", type=float, help="the laboratory's sd of that; for an age, 40")
    parser.add_argument(
        "--offset",
        type=float,
        nargs=2,
        default=(0, 0),
        metavar=("YEARS", "SD"),
        help="by how much the sample's reservoir is older than the air",
    )
    parser.add_argument(
        "--scatter", action="store_true", help="add the scatter between laboratories to the date"
    )
    parser.add_argument("--plot", help="an image file to write; needs Matplotlib")
    options = parser.parse_args()
    if options.f14c is not None and (options.error is None or not 0 < options.f14c < 2):
        parser.error("--f14c is a fraction, not a percentage, and needs its own --error")
    options.error = 40 if options.error is None else options.error
    if not (options.error > 0 and options.offset[1] >= 0):
        parser.error("--error must be above 0, and the offset's sd 0 or more")
    return options


def main() -> None:
    options = read_options()
    if not options.rings:
        print("No table was given, so the tree rings are simulated.")
    years, ages, errors = read_rings(options.rings) if options.rings else simulated_rings()
    curve = kriga.GP("matern32 + matern32", mean="linear").fit(years, ages, errors)
    print(f"{len(years):,} measurements; scatter beyond their error bars: {curve.noise:.1f} years")

    date = calibrate(curve, options)
    age, error = options.age, options.error
    title = f"{age:g} ± {error:g} BP"
    if options.f14c is not None:
        age, error = -LIBBY_MEAN_LIFE * np.log(options.f14c), LIBBY_MEAN_LIFE * error / options.f14c
        title = f"F14C {options.f14c:g} ± {options.error:g}"
    if any(options.offset):
        age, error = age - options.offset[0], np.hypot(error, options.offset[1])
        title += ", less an offset of {:g} ± {:g}".format(*options.offset)
    if date.misfit[0]:
        raise SystemExit(f"{title} lies beyond these tree rings.")
    print(f"{title}: median {date.median[0, 0]:.0f} cal BP")
    for part in reversed(date.intervals[0]):
        if part.probability >= 0.0005:  # Anything less would show as 0.0%.
            print(f"  {part.upper:.0f} to {part.lower:.0f} cal BP ({part.probability:.1%})")
    if options.plot:
        source = "" if options.rings else ", on simulated tree rings"
        plot(curve, date, age, error, title + source, options.plot)


if __name__ == "__main__":
    main()
