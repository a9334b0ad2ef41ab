from pathlib import Path

import numpy as np
import pytest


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
