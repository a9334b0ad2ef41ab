import runpy
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


@pytest.fixture
def published(data_file):
    return pd.read_csv(data_file("radiocarbon_published_calibrations.csv"))


@pytest.fixture
def intcal(data_file):
    return pd.read_csv(data_file("intcal20_curve.csv"))


def test_the_published_curve_gives_the_published_ranges(published, intcal):
    dates = published.drop_duplicates("case")
    curve = kriga.Curve(intcal.cal_age_bp, intcal.c14_age_bp, intcal.c14_age_sd)
    found = curve.invert(dates.c14_age_bp, dates.c14_age_sd, level=0.954)
    assert_allclose(found.median[:, 0], dates.median_cal_bp, atol=2, rtol=0)
    ends = [(part.upper, part.lower) for parts in found.intervals for part in reversed(parts)]
    assert_allclose(ends, published[["older_cal_bp", "younger_cal_bp"]], atol=3, rtol=0)


def test_the_tree_rings_give_the_published_curve_and_medians(data_file, published, intcal):
    rings = pd.read_csv(data_file("intcal20_raw_tree_rings.csv"))
    gp = kriga.GP("matern32 + matern32", "linear")
    post = gp.fit(rings.cal_age_bp, rings.c14_age_bp, rings.c14_age_sd)
    assert post.report.solver.exact
    part = intcal[intcal.cal_age_bp.between(5100, 8400)]
    assert np.sqrt(np.mean((post.predict(part.cal_age_bp).mean - part.c14_age_bp) ** 2)) < 12
    dates = published.drop_duplicates("case")
    for noise in (False, True):
        found = post.invert(dates.c14_age_bp, dates.c14_age_sd, noise=noise)
        assert_allclose(found.median[:, 0], dates.median_cal_bp, atol=10, rtol=0)


@pytest.mark.parametrize("as_fraction", [False, True])
def test_the_example_allows_for_a_reservoir(as_fraction):
    example = runpy.run_path(Path(__file__).parents[2] / "examples" / "radiocarbon.py")
    gp = kriga.GP("matern32(length=70, sd=45)", "linear", noise=10)
    curve = gp.condition(*example["simulated_rings"]())
    measured, error = (np.exp(-5200 / 8033), 0.003) if as_fraction else (5200, 30)
    given = {"f14c": measured} if as_fraction else {"f14c": None, "age": measured}
    date = example["calibrate"](
        curve, Namespace(**given, error=error, offset=(300, 50), scatter=False)
    )

    # The offset and the curve's own error, integrated out by quadrature.
    years = date.points[:, 0]
    p = curve.predict(years)
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    ages = p.mean + 300 + np.outer(nodes, np.hypot(p.sd_f, 50))
    expected = np.exp(-ages / 8033) if as_fraction else ages
    density = weights @ np.exp(-(((measured - expected) / error) ** 2) / 2)
    median = np.interp(0.5, np.cumsum(density) / density.sum(), years)
    assert date.median[0, 0] == pytest.approx(median, abs=2)
    assert_allclose(
        date.density[0] / date.density[0].sum(),
        density / density.sum(),
        atol=0.02 * (density / density.sum()).max(),
    )
