import numpy as np
import pytest
from numpy.testing import assert_allclose

import kriga


@pytest.fixture
def monthly(run, write):
    months = np.arange("2020-01", "2023-07", dtype="datetime64[M]")
    write("sales.csv", month=months, sales=10 + np.sin(np.arange(len(months))))
    run("fit sales.csv --y sales --kernel matern32(length=90) --noise .3 --no-learn -o sales.kriga")
    return kriga.load("sales.kriga")


def test_a_table_is_grouped_by_its_own_cells_as_they_first_appear(run, write, wave):
    x, plots = [1, 2, 3, 4, 5], ["07", "a", " 07", "", "a"]
    write("new.csv", x=x, plot=plots)
    out = run("predict wave.kriga new.csv --average-by Plot --above 0,0.5 --quantiles 0.1")
    assert out.header[:3] == ["plot", "points", "mean"]
    assert out.texts("plot") == ["07", "a", ""]
    assert out.texts("points") == ["2", "2", "1"]
    same = kriga.load("wave.kriga").average(x, by=[0, 1, 0, 2, 1])
    columns = {"p_above_0": same.above(0), "p_above_0.5": same.above(0.5), **same.to_dict()}
    del columns["group"]
    for name, values in (columns | {"quantile_0.1": same.quantile(0.1)}).items():
        assert_allclose(out[name], values, rtol=1e-12)


def test_all_points_are_one_group(run, wave):
    mean, _ = wave[2](np.linspace(0, 10, 50))
    assert_allclose(run("predict wave.kriga --grid x=0:10:50 --total")["mean"], [mean.sum()])
    assert_allclose(run("predict wave.kriga --grid x=0:10:50 --average")["mean"], [mean.mean()])


def test_dates_are_grouped_by_the_calendar(run, monthly):
    out = run("predict sales.kriga --ahead 18 --total-by year(month)")
    assert (out.texts("year"), out.texts("points")) == (["2023", "2024"], ["6", "12"])
    ahead = monthly.ahead(18)
    same = monthly.total(ahead, by=ahead["month"].astype("datetime64[Y]"))
    assert_allclose(out["upper"], same.upper)
    days = run(
        "predict sales.kriga --grid month=2024-01-30:2024-03-01:1d --average-by month(month)"
    )
    assert days.texts("month") == ["2024-01", "2024-02", "2024-03"]
    assert days.texts("points") == ["2", "29", "1"]


def test_a_date_to_group_by_need_be_no_input(run, write, wave):
    write("new.csv", x=[1, 2, 3], seen=["31/12/2023", "01/01/2024", "15/06/2024"], site=[*"aab"])
    out = run("predict wave.kriga new.csv --average-by year(seen),site")
    assert [(row["year"], row["site"]) for row in out.rows] == [
        ("2023", "a"),
        ("2024", "a"),
        ("2024", "b"),
    ]


def test_a_group_that_lacks_an_exposure_has_no_total(run, write):
    write("counts.csv", x=range(12), hours=[2] * 12, n=[3, 5, 4] * 4)
    run("fit counts.csv --y n --exposure hours --kernel rbf --no-learn -o counts.kriga")
    write("new.csv", x=[1, 2, 3, 4], hours=[1, 5, "", 2], plot=[*"aabb"])
    out = run("predict counts.kriga new.csv --total-by plot")
    assert_allclose(out["mean"], [run("predict counts.kriga new.csv")["mean"][:2].sum(), np.nan])


def test_a_skewed_block_mean_is_the_mean_of_the_cells(run, write):
    random = np.random.default_rng(0)
    east, north = random.uniform(0, 1000, (2, 150))
    cd = np.exp(1.2 + np.sin(east / 200) * np.cos(north / 250) + 0.7 * random.normal(size=150))
    write("soil.csv", east=east, north=north, cd=cd)
    run("fit soil.csv --y cd --kernel matern32 --transform log --plug-in -o soil.kriga")
    cells = "predict soil.kriga --grid east=25:975:20 north=25:975:20"
    block = run(cells + " --average --interval function")
    assert_allclose(block["mean"], run(cells)["mean"].mean())
    assert block["lower"] < cd.mean() < block["upper"]


def test_one_value_to_exceed_keeps_its_plain_name(run, wave):
    several = run("predict wave.kriga --above=-0.5,1 --above 0 wave.csv")
    assert several.header[-3:] == ["p_above_-0.5", "p_above_1", "p_above_0"]
    assert_allclose(several["p_above_0"], run("predict wave.kriga --above 0 wave.csv")["p_above"])


def test_samples_continue_a_series(run, monthly):
    out = run("sample sales.kriga --ahead 3 -n 2 --seed 4")
    assert out.texts("month") == ["2023-07", "2023-08", "2023-09"]
    assert_allclose(out["sample_2"], monthly.sample(monthly.ahead(3), n=2, seed=4)[1])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--average-by plot", "no 'plot' to group by; there are 'x', 'y'"),
        ("--average-by month(x)", "'x' holds no dates"),
        ("--average-by x,x", "given twice"),
        ("--average --total-by x", "not both"),
        ("--total --gradient", "single points"),
        ("--above 1,1", "given twice"),
        ("--above 1,000", "write 1000"),
    ],
)
def test_bad_usage_is_named(run, wave, words, message):
    assert message in run("predict wave.kriga wave.csv " + words, status=2).err
