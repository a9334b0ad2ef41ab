import csv
from pathlib import Path

import numpy as np
import pytest

VERSION_1 = Path(__file__).parent / "version1"


@pytest.mark.parametrize("solver", ["dense", "weight_space", "state_space", "vecchia"])
def test_a_version_1_file_still_predicts_the_same(run, solver):
    model = VERSION_1 / f"{solver}.kriga"
    assert run("show --json", model).json["solver"]["name"] == solver
    now = run("predict", model, VERSION_1 / "new.csv")
    with model.with_suffix(".csv").open() as file:
        then = list(csv.DictReader(file))
    for name in ("mean", "median", "sd_f", "sd_y", "lower", "upper", "outside"):
        np.testing.assert_allclose(now[name], [float(row[name]) for row in then], rtol=1e-6)


def test_a_newer_file_is_refused(run):
    model = (VERSION_1 / "dense.kriga").read_bytes()
    Path("new.kriga").write_bytes(model[:8] + (1000).to_bytes(4, "little") + model[12:])
    assert "use a newer kriga" in run("show new.kriga", status=1).err


def test_a_cut_or_damaged_file_is_refused(run):
    model = (VERSION_1 / "dense.kriga").read_bytes()
    for at in range(0, len(model), len(model) // 12):
        for bad in (model[:at], model[:at] + bytes([model[at] ^ 16]) + model[at + 1 :]):
            Path("bad.kriga").write_bytes(bad)
            assert "bad.kriga" in run("show bad.kriga", status=1).err
