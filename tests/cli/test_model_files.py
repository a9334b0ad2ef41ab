import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kriga

VERSION_1 = Path(__file__).parent / "version1"


def now_and_then(run, name):
    now = run("predict", VERSION_1 / f"{name}.kriga", VERSION_1 / "new.csv")
    return now, pd.read_csv(VERSION_1 / f"{name}.csv")


@pytest.mark.parametrize("name", ["many_rows", "two_targets"])
def test_a_version_1_file_still_predicts_the_same(run, name):
    now, then = now_and_then(run, name)
    for column in then.columns[4:]:
        np.testing.assert_allclose(now[column], then[column], rtol=1e-6)


@pytest.mark.parametrize("solver", ["dense", "weight_space", "state_space", "vecchia"])
def test_the_alternatives_of_a_version_1_file_become_members(run, solver):
    path = VERSION_1 / f"{solver}.kriga"
    assert run("show --json", path).json["solver"]["name"] == solver
    now, then = now_and_then(run, solver)
    assert (np.abs(now["mean"] - then["mean"]) < 0.3 * then.sd_f).all()
    np.testing.assert_allclose(now["upper"] - now["lower"], then.upper - then.lower, rtol=0.15)
    np.testing.assert_array_equal(now["outside"], then.outside)

    stored = path.read_bytes()
    (target,) = json.loads(stored[28 : 28 + int.from_bytes(stored[12:20], "little")])["targets"]
    members = [member.posterior for member in kriga.load(path).members]
    assert len(members) == 1 + len(target["alternatives"])
    new = pd.read_csv(VERSION_1 / "new.csv")
    np.testing.assert_allclose(members[0].predict(new).median, then["median"], rtol=1e-6)


@pytest.mark.parametrize("name", ["dense", "many_rows", "two_targets"])
def test_a_version_1_file_is_saved_and_updated_as_a_new_one_is(run, name):
    kriga.load(VERSION_1 / f"{name}.kriga").save("again.kriga")
    assert Path("again.kriga").read_bytes()[8] == 2
    assert run("predict again.kriga", VERSION_1 / "new.csv").out == now_and_then(run, name)[0].out
    assert "from" in run("update again.kriga", VERSION_1 / "train.csv", "-o", "again.kriga").out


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
