"""Against gstat's results, which block_kriging.R wrote."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga

KERNELS = {
    "round": "exponential(length=220, sd={sd})",
    "ellipse": "spherical(east, north, length=[600, 240], angle=30, sd={sd})",
}


@pytest.mark.parametrize("model", KERNELS)
def test_block_kriging_agrees_with_gstat(model):
    k = np.arange(1, 61)
    east, north = k * 373 % 1009, k**2 * 71 % 809
    z = np.sin(east / 170) + np.cos(north / 110) + 0.3 * np.sin(k**2)
    gp = kriga.GP(KERNELS[model].format(sd=1.3**0.5), mean="constant", noise=0.3)
    post = gp.condition({"east": east, "north": north}, z)
    gstat = pd.read_csv(Path(__file__).with_name("block_kriging.csv")).query("model == @model")
    across, up = np.meshgrid(np.arange(-70, 71, 20), np.arange(-30, 31, 20))
    cells = {
        "east": np.add.outer(gstat["east"].to_numpy(), across).ravel(),
        "north": np.add.outer(gstat["north"].to_numpy(), up).ravel(),
    }
    blocks = post.average(cells, by=np.arange(3).repeat(across.size))
    assert_allclose(blocks.mean, gstat["mean"], rtol=1e-6)
    assert_allclose(blocks.sd_f**2, gstat["variance"], rtol=1e-6)
