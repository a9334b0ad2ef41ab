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
