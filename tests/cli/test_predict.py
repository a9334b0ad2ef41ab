import csv
import io
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

RESULTS = ["mean", "median", "sd_f", "sd_y", "lower", "upper", "outside"]


def test_columns_follow_the_formulas(run, wave):
    p = run("predict wave.kriga --grid x=-1:11:7 --level 0.8 --above -0.5 --gradient --components")
    x, exact = p["x"], wave[2]
    mean, sd_f = exact(x)
    new = stats.norm(mean, np.hypot(sd_f, 0.1))
    assert p.header[:8] == ["x", *RESULTS]
    assert list(x) == [-1, 1, 3, 5, 7, 9, 11]
    assert p.texts("outside") == list("1000001")
    expected = [mean, mean, sd_f, new.std(), new.ppf(0.1), new.ppf(0.9), new.sf(-0.5)]
    np.testing.assert_allclose([p[name] for name in [*RESULTS[:6], "p_above"]], expected, atol=1e-8)
    slope = (exact(x + 1e-5)[0] - exact(x - 1e-5)[0]) / 2e-5
    np.testing.assert_allclose(p["gradient_x"], slope, atol=1e-6)
    parts = [
        name for name in p.header if name.startswith("component_") and not name.endswith("_sd")
    ]
    np.testing.assert_allclose(sum(p[name] for name in parts), mean, atol=1e-8)


def test_means_alone(run, wave):
    p = run("predict wave.kriga --grid x=-1:11:7 --mean-only")
    assert p.header == ["x", "mean"]
    np.testing.assert_allclose(p["mean"], wave[2](p["x"])[0], atol=1e-8)
    refused = run("predict wave.kriga --grid x=0:1:2 --mean-only --above 1", status=2)
    assert "--mean-only goes with no" in refused.err


def test_rows_come_back_as_typed_and_incomplete_ones_stay(run, wave):
    p = run("predict wave.kriga -", stdin=b"id;X;mean;\n007;1,50;a;\n008;n/a;b;\n009;2,5E0;c;\n")
    assert p.header == ["id", "X", "input_mean", *RESULTS]
    assert (p.texts("id"), p.texts("X")) == (["007", "008", "009"], ["1,50", "n/a", "2,5E0"])
    np.testing.assert_allclose(p["mean"][[0, 2]], wave[2]([1.5, 2.5])[0])
    assert p.texts("outside") == ["0", "1", "0"]
    assert p["sd_y"][1] == pytest.approx(wave[1].std(), rel=0.1)
    assert run("predict wave.kriga -", stdin=b"x\nNA\n")["mean"] == pytest.approx([p["mean"][1]])


def test_text_cannot_run_as_a_formula(run, wave):
    cells = ["=1+1", "@SUM(A1)", "+a", "-2+3", "a;=b", "-2.5", "-"]
    Path("new.csv").write_text("x,=name\n" + "".join(f"1,{cell}\n" for cell in cells))
    p = run("predict wave.kriga new.csv")
    assert p.texts("'=name") == ["'=1+1", "'@SUM(A1)", "'+a", "'-2+3", "a;=b", "-2.5", "-"]
    by_semicolons = csv.reader(io.StringIO(p.out.replace(",", ";")), delimiter=";")
    assert not any(cell.startswith("=") for row in by_semicolons for cell in row)
    assert [row["=name"] for row in run("predict wave.kriga new.csv --json").json] == cells


def test_labels_are_matched_by_text(run, write):
    write("k.csv", k=["b", "a", "b", "a"], y=[5, 1, 5.2, 1.2])
    run("fit k.csv --y y --kernel category(k,sd=3) --noise 0.1 --no-learn -o m.kriga")
    p = run("predict m.kriga -", stdin=b"k\na\nc\nb\n")
    np.testing.assert_allclose(p["mean"], [1.1, 3.1, 5.1], atol=0.05)
    assert p.texts("outside") == ["0", "1", "0"]
    assert "has not seen 'c'" in p.err
    assert run("predict m.kriga --grid k=a,c,b").out == p.out


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        ("2023-11:2024-02:1mo", "2023-11 2023-12 2024-01 2024-02"),
        ("2024-01-31:2024-04-29:1mo", "2024-01-31 2024-02-29 2024-03-31"),
        ("2020-02-29:2022-03-01:1y", "2020-02-29 2021-02-28 2022-02-28"),
        ("2024-01-01:2024-01-15:1w", "2024-01-01 2024-01-08 2024-01-15"),
        ("2024-01-01:2024-01-02:3", "2024-01-01T00:00 2024-01-01T12:00 2024-01-02T00:00"),
        ("2024-01-01T23:00:2024-01-02T00:30:90min", "2024-01-01T23:00 2024-01-02T00:30"),
        ("2024-01-01:2024-01-01T06:00:6h", "2024-01-01T00:00 2024-01-01T06:00"),
        ("2024-06-01T12:00+02:00:2024-06-01T11:00Z:2", "2024-06-01T10:00Z 2024-06-01T11:00Z"),
        ("2024-01-01T08:30,2024-03-01", "2024-01-01T08:30 2024-03-01T00:00"),
        ("-0.3:0.3:7", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"),
        ("1000:10:2", "1000 10"),
    ],
)
def test_grid_axes(run, axis, expected):
    zone = {"TZ": "America/New_York"}
    assert run(f"sample --kernel rbf --grid t={axis}", env=zone).texts("t") == expected.split()


def test_a_grid_of_dates_meets_the_same_dates_in_a_table(run):
    table = b"day,y\n30/01/2024,1\n31/01/2024,2\n01/02/2024,4\n"
    run("fit - --y y --kernel rbf(length=36h) --noise 0 --no-learn -o m.kriga", stdin=table)
    p = run("predict m.kriga --grid day=2024-01-30:2024-02-01:1d")
    np.testing.assert_allclose(p["mean"], [1, 2, 4], atol=1e-6)
    assert "--dates" in run("predict m.kriga -", stdin=b"day\n01/02/2024\n", status=1).err
    assert "not a date" in run("predict m.kriga -", stdin=b"day\n45323\n", status=1).err


@pytest.mark.parametrize(
    "grid",
    [
        "",
        "--grid x",
        "--grid x=0:1",
        "--grid x=0:1:0.5",
        "--grid x=0:1:1d",
        "--grid t=0:1:2",
        "--grid x=1 x=2",
        "wave.csv --grid x=1",
    ],
)
def test_bad_grids_are_bad_usage(run, wave, grid):
    assert "--grid" in run(f"predict wave.kriga {grid}", status=2).err


def test_a_long_table_is_predicted_in_step(run, wave):
    run("predict wave.kriga --grid x=0:10:250003 -o long.csv")
    last = np.loadtxt(Path("long.csv").read_text().splitlines()[-6:], delimiter=",")
    np.testing.assert_allclose(last[:, 1], wave[2](last[:, 0])[0], atol=1e-8)


def test_samples_are_seeded_and_have_the_right_moments(run, wave):
    sample = "sample wave.kriga --grid x=5,12 -n 3000 --seed"
    draws = np.array([[float(cell) for cell in row.values()][1:] for row in run(sample, 1).rows])
    mean, sd = wave[2]([5, 12])
    np.testing.assert_allclose((draws.mean(1) - mean) / sd, 0, atol=0.08)
    np.testing.assert_allclose(draws.std(1) / sd, 1, atol=0.06)
    assert run(sample, 1).out == run(sample, 1).out != run(sample, 2).out


def test_prior_samples(run, wave):
    flat = run("sample --kernel bias(sd=0.1) --mean 50 wave.csv")
    assert flat.header == ["x", "y", "sample_1"]
    assert np.ptp(flat["sample_1"]) < 1e-3
    assert flat["sample_1"][0] == pytest.approx(50, abs=0.5)
    noisy = run("sample --kernel bias+white(sd=2) --grid a=0:1:20 b=0:1:30 --noisy")
    assert list(noisy["a"][29:31]) == pytest.approx([0, 1 / 19])
    assert noisy["sample_1"].std() == pytest.approx(2, rel=0.1)


def test_a_constant_named_in_x_is_kept_and_watched(run, write, rng):
    x = rng.uniform(0, 5, 30)
    write("a.csv", x=x, dose=[1] * 30, y=np.sin(x) + rng.normal(0, 0.1, 30))
    assert run("fit a.csv --y y --x x,dose -o m.kriga --json").json["inputs"] == ["x", "dose"]
    write("new.csv", x=[np.median(x)] * 2, dose=[1, 50])
    assert run("predict m.kriga new.csv").texts("outside") == ["0", "1"]
