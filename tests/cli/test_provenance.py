"""A model remembers how its table was read."""

from pathlib import Path

import numpy as np
import pytest

import kriga

GIVEN = "--y y --kernel matern32 --noise 0.1 --no-learn -o m.kriga"


def test_marks_for_missing_cells_hold_for_later_tables(run, write):
    write("a.csv", x=[1, 2, 3, 4], y=[1, -999, 2, -9999])
    write("b.csv", x=[5, 6], y=[3, -999])
    run(f"fit a.csv {GIVEN} --missing=-999,-9999")
    kriga.load("m.kriga").save("m.kriga")
    assert run("score m.kriga b.csv --json").json["rows"] == 1
    assert run("update m.kriga b.csv -o m.kriga --json").json["rows"] == 3
    assert run("score m.kriga b.csv --json").json["rows"] == 1


def test_the_floor_holds_for_later_tables(run, write):
    write("a.csv", x=range(8), y=[-40, -50, -60, -70, -80, -90, "", ""])
    write("b.csv", x=[7], y=[""])
    run("fit a.csv --y y --floor -95 -o m.kriga")
    assert run("score m.kriga b.csv --json").json["rmse"] < 3
    assert run("invert m.kriga b.csv")["x_mean"][0] > 5


@pytest.mark.parametrize("weak", ["<0.8", "ND"])
def test_the_floor_leaves_the_gaps_beside_a_limit(run, write, weak):
    write("a.csv", x=range(7), y=[weak, weak, 3, 8, "", -999, 9])
    write("b.csv", x=[4, 7], y=["", 9])
    notes = run(f"fit a.csv {GIVEN} --floor 0.4 --missing=-999 --missing", weak).err
    assert f"read 2 cells such as '{weak}' as the floor" in notes
    assert kriga.load("m.kriga").training_targets.tolist() == [0.4, 0.4, 3, 8, 9]
    assert run("score m.kriga b.csv --json").json["rows"] == 1
    assert np.isnan(run("invert m.kriga b.csv")["x_mean"]).tolist() == [True, False]


def test_the_floor_stands_for_one_kind_of_gap(run, write):
    write("a.csv", x=range(4), y=[-40, -60, 100, -80])
    write("b.csv", x=range(4), y=[-40, "", 100, -80])
    run(f"fit a.csv {GIVEN} --floor=-999 --missing 100")
    assert kriga.load("m.kriga").training_targets.tolist() == [-40, -60, -999, -80]
    assert run("score m.kriga b.csv --json").json["rows"] == 3
    assert "either" in run(f"fit b.csv {GIVEN} --floor -95 --missing 100", status=1).err


@pytest.mark.usefixtures("wave")
def test_a_code_for_no_value_is_refused_in_later_tables(run, write):
    write("b.csv", x=[1], y=[9.96921e36])
    write("c.csv", x=[-999], y=[0])
    assert "--missing=9.96921e+36" in run("score wave.kriga b.csv", status=1).err
    assert "--real=-999" in run("update wave.kriga c.csv -o m.kriga", status=1).err
    assert run("predict wave.kriga c.csv")["outside"] == 1
    run("update wave.kriga c.csv -o m.kriga --real=-999")
    assert run("score m.kriga c.csv --json").json["rows"] == 1


def test_times_with_and_without_a_zone_are_not_mixed(run, write):
    write("a.csv", t=[f"2024-01-01T{hour}:00+10:00" for hour in (11, 12, 13)], y=[1, 2, 3])
    write("plain.csv", t=["2024-01-01 12:00"])
    write("utc.csv", t=["2024-01-01 02:00Z"])
    run(f"fit a.csv {GIVEN} --report page.html")
    assert "have a zone" in run("predict m.kriga plain.csv", status=1).err
    assert "have a zone" in run("predict m.kriga --grid t=2024-01-01T12:00", status=2).err
    assert abs(run("predict m.kriga utc.csv")["mean"][0] - 2) < 1e-9
    assert run("cv m.kriga -o -").texts("t")[0] == "2024-01-01T01:00Z"
    assert "t (UTC)" in Path("page.html").read_text()


def test_times_of_day_are_written_without_a_date(run, write):
    write("a.csv", t=["22:00", "22:30", "23:00"], y=[1, 2, 3])
    run(f"fit a.csv {GIVEN}")
    assert run("predict m.kriga --grid t=22:00:23:00:1h").texts("t") == ["22:00", "23:00"]
    assert run("cv m.kriga -o -").texts("t") == ["22:00", "22:30", "23:00"]


def test_a_later_report_has_the_units_and_the_notes(run, write):
    write("a.csv", x=["m", 1, 2, 3, 4], y=["[<°C>]", 1, "", 2, 4])
    run(f"fit a.csv {GIVEN}")
    run("show m.kriga --report page.html")
    page = Path("page.html").read_text()
    assert "x (m)" in page
    assert "y (&#60;°C&#62;)" in page
    assert "left out 1 of 4 rows" in page


def test_update_names_labels_that_are_new(run, write):
    write("a.csv", plot=["01", "02", "01", "02"], y=[1, 2, 1.1, 2.2])
    write("b.csv", plot=[1], y=[1])
    run("fit a.csv --y y --labels plot -o m.kriga")
    assert "has not seen '1'" in run("update m.kriga b.csv -o m.kriga").err


@pytest.mark.usefixtures("wave")
def test_a_quoted_gap_in_one_column_keeps_its_row(run):
    result = run("predict wave.kriga -", stdin=b'x\n1\n""\n3\n')
    assert result.texts("outside") == ["0", "1", "0"]


def test_a_date_is_joined_with_its_time_as_in_training(run, write):
    dates, times = ["2024-01-01", "2024-01-01", "2024-01-02"], ["06:00", "18:00", "06:00"]
    write("a.csv", Date=dates, Time=times, y=[1, 2, 3])
    write("apart.csv", Date=dates, site="ABC", Time=times)
    write("digits.csv", Date=dates, Time=[600, 1800, 600])
    run(f"fit a.csv {GIVEN}")
    joined = run("predict m.kriga a.csv")["mean"]
    assert run("predict m.kriga apart.csv")["mean"].tolist() == joined.tolist()
    assert "times of day" in run("predict m.kriga digits.csv", status=1).err
    assert "includes" in run("predict m.kriga --grid Date=2024-01-01 time=18:00", status=2).err

    run(f"fit a.csv {GIVEN} --exclude Time")
    by_day = run("predict m.kriga a.csv")["mean"]
    assert by_day[0] == by_day[1]


def test_the_models_labels_are_never_totals(run, write):
    write("a.csv", k=["Average", "Good", "Good", "Average"], x=[1, 2, 3, 4], y=[1, 2, 3, 4])
    write("b.csv", k=["Good", "Good", "Average"], x=[1, 3, 2])
    run("fit a.csv --y y -o m.kriga")
    assert run("predict m.kriga b.csv").texts("k") == ["Good", "Good", "Average"]


def test_other_units_and_other_marks_are_refused(run):
    run(f"fit - {GIVEN}", stdin=b"x;y\nm;kPa\n1.200;1,5\n2.400;2,5\n3.600;3\n")
    assert "is in 'km'" in run("predict m.kriga -", stdin=b"x,n\nkm,g\n2,1\n", status=1).err
    assert "--decimal" in run("predict m.kriga -", stdin=b"x\n1.800\n", status=1).err


def test_a_unit_in_the_cells_holds_for_later_tables(run, write):
    write("plain.csv", x=[10, 20, 30], y=[1, 2.5, 3])
    write("a.csv", x=["10%", "20%", "30%"], y=["1 ms", "2.5 ms", "3 ms"], e=["1%"] * 3)
    write("seconds.csv", x=["20%"], y=["2s"])
    run(f"fit plain.csv {GIVEN}")
    expected = run("predict m.kriga plain.csv")["mean"].tolist()
    assert "the model's had no unit" in run("predict m.kriga a.csv", status=1).err
    assert "its target is not" in run(f"fit a.csv {GIVEN} --y-error e", status=1).err

    run(f"fit a.csv {GIVEN} --x x")
    later = run("predict m.kriga a.csv")
    assert (later["mean"].tolist(), later.texts("x")[0]) == (expected, "10%")
    model = kriga.load("m.kriga")
    assert model.predict({"x": ["10%", "20%", "30%"]}).mean.tolist() == expected
    with pytest.warns(kriga.KrigaWarning, match="7% is 7"):
        model.predict({"x": [0.1]})
    assert "taken to be in '%'" in run("predict m.kriga plain.csv").err
    assert "is in '$'" in run("predict m.kriga -", stdin=b"x\n$20\n", status=1).err
    for words in ["score m.kriga seconds.csv", "update m.kriga seconds.csv -o m.kriga"]:
        assert "is in 's', and the model's in 'ms'" in run(words, status=1).err
    assert run("update m.kriga a.csv -o m.kriga --json").json["rows"] == 6


def test_a_date_is_made_of_the_same_parts_in_later_tables(run, write):
    rows = "".join(f"2022 09 01 {hour:02} 50 {hour % 5}.5\n" for hour in range(12))
    Path("buoy.txt").write_text("#YY MM DD hh mm y\n#yr mo dy hr mn m\n" + rows)
    times = [f"2022-09-01T{hour:02}:00" for hour in range(12)]
    write("whole.csv", date=times, y=np.arange(12) % 5 + 0.5)
    write("days.csv", YY=[2022], MM=[9], DD=[1])
    write("wrong.csv", YY=[2022], MM=[9], DD=[31], hh=[0])
    run(f"fit whole.csv {GIVEN}")
    expected = run("predict m.kriga whole.csv")["mean"].tolist()

    assert "as one time" in run(f"fit buoy.txt {GIVEN} --x YY,MM,DD,hh").err
    later = run("predict m.kriga buoy.txt")
    assert (later["mean"].tolist(), later.texts("date")) == (expected, times)
    assert run("predict m.kriga whole.csv")["mean"].tolist() == expected
    assert run("predict m.kriga --ahead 1").texts("date") == ["2022-09-01T12:00"]
    assert run("score m.kriga buoy.txt --json --where date>=2022-09-01T09:00").json["rows"] == 3
    write("both.csv", date=["2022-09-01"], hh=[5])
    assert "'hh' must hold times of day" in run("predict m.kriga both.csv", status=1).err
    write("clock.csv", date=["2022-09-01"], time=["05:00"])
    assert run("predict m.kriga clock.csv")["mean"][0] == pytest.approx(expected[5])
    assert "nor 'hh'" in run("predict m.kriga days.csv", status=1).err
    assert "is not a date" in run("predict m.kriga wrong.csv", status=1).err


@pytest.mark.parametrize(
    ("options", "inputs"),
    [
        ("--kernel rbf", ["date", "z"]),
        ("--kernel rbf(date)", ["date"]),
        ("--kernel rbf --keep-date-parts", ["year", "month", "z"]),
        ("--kernel rbf(year)+rbf(month)", ["year", "month"]),
        ("--kernel rbf --exclude month", ["year", "z"]),
        ("--kernel rbf(date)*rbf(z)", ["date", "z"]),
        ("--kernel rbf --exclude date", ["z"]),
    ],
)
def test_the_parts_of_a_date_are_joined_unless_something_needs_them(run, write, options, inputs):
    write(
        "a.csv", year=[2023, 2023, 2024, 2024], month=[11, 12, 1, 2], z=[0, 1, 3, 2], y=[1, 2, 4, 3]
    )
    run(f"fit a.csv --y y --noise 0.1 --no-learn -o m.kriga {options}")
    header = run("cv m.kriga -o -").header
    assert header[: header.index("target")] == inputs


def test_a_grid_takes_months_as_the_table_has_them(run, write):
    write("a.csv", month=[202411, 202412], y=[1, 2])
    run(f"fit a.csv {GIVEN}")
    months = run("predict m.kriga --grid month=202412:202501:1mo").texts("month")
    assert months == ["2024-12", "2025-01"]


def test_runs_and_candidates_have_one_unit_and_suggestions_carry_it(run, write):
    write("runs.csv", dose=["10 mg", "20 mg", "40 mg"], y=[1, 3, 2])
    write("grams.csv", dose=["1g", "30g"])
    words = "suggest runs.csv --y y --goal max --no-predict"
    assert "and that of the runs in 'mg'" in run(f"{words} --candidates grams.csv", status=1).err
    assert run(words).texts("dose")[0].endswith(" mg")


def test_the_model_file_keeps_no_excluded_names_unless_they_are_asked_for(run, write):
    y = np.sin(np.arange(30) / 3) + 5 * (np.arange(30) == 9)
    write("a.csv", patient_id=[f"SECRET{k}" for k in range(30)], x=range(30), y=y)
    run(f"fit a.csv {GIVEN} --exclude patient_id --report a.html")
    assert "SECRET9" in Path("a.html").read_text()
    assert b"SECRET" not in Path("m.kriga").read_bytes()
    run(f"fit a.csv {GIVEN} --id patient_id")
    assert b"SECRET9" in Path("m.kriga").read_bytes()
