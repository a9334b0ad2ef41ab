from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


@pytest.mark.parametrize(
    ("step", "write"),
    [
        ("MS", "{:%Y-%m}".format),
        ("ME", "{:%d/%m/%Y}".format),
        ("MS", "{:%b %Y}".format),
        ("MS", "{:%Y%m}".format),
        ("QS", lambda t: f"{t.year} Q{t.quarter}"),
        ("W-MON", "{:%G-W%V}".format),
        ("B", lambda t: f"{t.month}/{t.day}/{t.year}"),
        ("D", "{:%a %d %B %Y}".format),
        ("6h", "{:%Y-%m-%d %H:%M:%S}".format),
        ("5h", "{:%Y-%m-%dT%H:%M:%S.000Z}".format),
        ("5h", "{:%Y-%m-%d %I:%M %p}".format),
        ("10min", "{:%H:%M}".format),
        ("YS", "{:%Y}".format),
    ],
)
def test_dates_come_out_as_they_went_in(run, step, write):
    cells = [write(time) for time in pd.date_range("2019-11-25", periods=45, freq=step)]
    Path("series.csv").write_text("date,y\n" + "".join(f"{cells[i]},{i % 7}\n" for i in range(30)))
    run("fit series.csv --y y --kernel matern12 -o series.kriga")
    ahead = run("predict series.kriga --ahead 15")
    assert ahead.texts("date") == cells[30:]
    post = kriga.load("series.kriga")
    assert_allclose(ahead["mean"], post.predict(post.ahead(15)).mean, rtol=1e-6)


def test_each_label_is_continued(run):
    rows = [f"2020-0{month},{site},{month}.5" for month in range(1, 7) for site in ("n", "s")]
    Path("sites.csv").write_text("\n".join(["month,site,y", *rows]))
    run("fit sites.csv --y y --kernel matern12(month)*category(site) -o sites.kriga")
    ahead = run("predict sites.kriga --ahead 2")
    assert ahead.texts("month") == ["2020-07", "2020-08"] * 2
    assert ahead.texts("site") == list("nnss")


def test_it_takes_no_other_points_and_needs_a_steady_step(run, wave):
    assert "no table or --grid" in run("predict wave.kriga wave.csv --ahead 2", status=2).err
    assert "--ahead" in run("predict wave.kriga --ahead 0", status=2).err
    assert "x has no steady step" in run("predict wave.kriga --ahead 2", status=1).err
