from pathlib import Path

import numpy as np
import pytest

import kriga


def test_rows_are_repeated_with_their_summaries(run, write, wave):
    write("seen.csv", sample=["a", "b", "c"], y=[-0.5, "", 9])
    done = run("invert wave.kriga seen.csv --range x=2:8 --density d.csv --report page.html")
    summaries = ["x_mean", "x_median", "x_mode", "x_sd", "region", "region_size"]
    assert done.header == ["sample", "y", *summaries, "misfit", "edge"]
    assert done["x_mean"][0] == pytest.approx(1.5 * np.pi, abs=0.3)
    assert np.sin(done["x_mode"][0]) == pytest.approx(-0.5, abs=0.1)
    assert [text.count("%") for text in done.texts("region")[:2]] == [2, 0]
    assert done.texts("misfit") == ["0", "", "1"]
    assert "1 of 3 rows fit nowhere" in done.err
    x, line, density = np.loadtxt("d.csv", delimiter=",", skiprows=1, unpack=True)
    assert density[line == 2].sum() * (x[1] - x[0]) == pytest.approx(1)
    assert Path("page.html").read_text().count("<figure") == 2


def test_a_floor_serves_the_fit_and_the_inversion(run, write):
    x, y = np.reshape(np.meshgrid(np.arange(5), np.arange(4)), (2, -1))
    near = [value if value > -72 else "" for value in -60 - 5 * x]
    write("survey.csv", x=x, y=y, near=near, far=-60 - 4 * y)
    write("scans.csv", far=[-64], near=[""])
    fit = "fit survey.csv --y near,far --kernel matern32(length=3,sd=9) --noise 1 --no-learn"
    run(fit, "-o", "gaps.kriga")
    assert "same floor" in run("invert gaps.kriga scans.csv --floor -80", status=1).err
    run(fit, "--floor", -80, "-o", "wifi.kriga")
    done = run("invert wifi.kriga scans.csv --floor -80 --report page.html")
    assert done["x_mean"] > 2.8
    assert done["y_mean"] == pytest.approx(1, abs=0.1)
    assert "data:image/png" in Path("page.html").read_text()
    write("rooms.csv", y=[1, 1], x=[0, 4])
    assert run("invert wifi.kriga scans.csv --floor -80 --candidates rooms.csv")["x_mode"] == 4


def test_a_curve_over_dates(run, write):
    write("curve.csv", day=["2024-01-01", "2024-01-11"], level=[0, 10], sd=[0.3, 0.3])
    write("seen.csv", level=[4.5], sd=[0.4])
    done = run("invert curve.csv seen.csv --curve day,level,sd")
    assert done.texts("day_mean") == ["2024-01-05T12:00"]
    assert done["day_sd"] == pytest.approx(0.5, rel=1e-3)


@pytest.mark.parametrize("role", ["trials", "exposure"])
def test_a_count_is_read_beside_what_it_is_out_of(run, write, role):
    x = np.linspace(0, 10, 21)
    write("a.csv", x=x, n=[10_000] * 21, y=np.round(10_000 * (0.1 + 0.05 * x)))
    seen = {"y": [200, 200, 200], "n": [1000, 400, ""]}
    write("seen.csv", **seen)
    write("bare.csv", y=[200], effort=[400])
    run(f"fit a.csv --y y --kernel rbf(length=8) --no-learn --{role} n -o m.kriga")
    done = run("invert m.kriga seen.csv")
    assert done["x_mode"] == pytest.approx([2, 8, np.nan], abs=0.1, nan_ok=True)
    assert "no results for line 4" in done.err
    assert "Gaussian" not in done.err
    assert "no column 'n'" in run("invert m.kriga bare.csv", status=1).err
    assert run(f"invert m.kriga bare.csv --{role} effort")["x_mode"] == done["x_mode"][1]

    post = kriga.load("m.kriga")
    by_name = post.invert({name: cells[:2] for name, cells in seen.items()})
    assert by_name.mean[:, 0] == pytest.approx(done["x_mean"][:2])
    assert post.invert([200], **{role: 400}).mean[0, 0] == pytest.approx(done["x_mean"][1])
    with pytest.raises(kriga.DataError, match=f"each row's {role}"):
        post.invert([200])


def test_a_class_is_found_by_its_text(run, write):
    write("a.csv", x=range(12), y=np.repeat(["sand", "clay", "loam"], 4))
    write("seen.csv", y=["Loam", "sand"])
    run("fit a.csv --y y --kernel rbf(length=3,sd=3) --no-learn -o m.kriga")
    found = run("invert m.kriga seen.csv")["x_median"]
    assert found == pytest.approx([9.5, 1.5], abs=1)
    assert kriga.load("m.kriga").invert(["loam", "sand"]).median[:, 0] == pytest.approx(found)


def test_a_flagged_limit_is_not_taken_for_a_value(run, write):
    write("a.csv", x=range(5), y=[1, 1, 2, 3, 4], low=[1, 0, 0, 0, 0])
    run("fit a.csv --y y --kernel rbf(length=3) --noise 0.1 --no-learn --at-most low -o m.kriga")
    done = run("invert m.kriga a.csv")
    assert np.isnan(done["x_mean"]).tolist() == [True, False, False, False, False]
    assert "line 2, where the value is flagged" in done.err
    with pytest.raises(kriga.DataError, match="row 1 is flagged"):
        kriga.load("m.kriga").invert({"y": [2, 1], "low": [0, 1]})
