import gzip
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def survey(write):
    random = np.random.default_rng(1)
    a, b = random.uniform(0, 3, (2, 60))
    soil = random.choice(["clay", "sand"], 60)
    y = np.sin(2 * a) + (soil == "clay") + 0.05 * random.normal(size=60)
    split = ["test" if i % 4 == 0 else "train" for i in range(60)]
    write(
        "survey.csv", a=a, b=b, soil=soil, y=y, z=b**2 + 0.05 * random.normal(size=60), split=split
    )


def test_the_main_job(run, survey):
    summary = run("fit survey.csv --y y --exclude z --where split=train -o m.kriga --json").json
    assert (summary["rows"], summary["inputs"]) == (45, ["a", "b", "soil"])
    scores = run("score m.kriga survey.csv --where split=test --json").json
    assert scores["rows"] == 15
    assert scores["rmse"] < 0.15
    assert run("show m.kriga --json").json == summary
    assert summary["kernel"].split("(")[0] + "(a, b" in run("show m.kriga").out


def test_inputs_are_those_that_the_kernel_names(run, survey):
    assert run("fit survey.csv --y y --kernel rbf(A) --json").json["inputs"] == ["A"]


def test_several_targets_each_use_their_own_rows(run, write):
    x = np.linspace(0, 6, 30)
    write("two.csv", x=x, s=["", *np.sin(x[1:])], c=[*np.cos(x[:-2]), "NA", "NA"])
    summaries = run("fit two.csv --y s,c --kernel rbf --noise 0.01 -o m.kriga --json").json
    assert [(each["target"], each["rows"]) for each in summaries] == [("s", 29), ("c", 28)]
    p = run("predict m.kriga --grid x=1,2")
    assert p.header[:3] == ["x", "s_mean", "s_median"]
    assert p.header[-2:] == ["c_upper", "outside"]
    np.testing.assert_allclose(
        [p["s_mean"], p["c_mean"]], [np.sin([1, 2]), np.cos([1, 2])], atol=0.02
    )
    assert [each["rows"] for each in run("score m.kriga two.csv --json").json] == [29, 28]


def test_rows_with_missing_values_are_left_out_and_named(run):
    table = b"# note\nx,y\n1,2\n2,NA\n3,5\n#DIV/0!,4\n5,9\n6,\n7,12\n"
    result = run("fit - --y y --kernel linear --json", stdin=table)
    assert result.json["rows"] == 4
    assert "left out 3 of 7 rows" in result.err
    assert "lines 4, 6, 8" in result.err
    assert any("lines 4, 6, 8" in note for note in result.json["notes"])


def test_the_engine_names_lines_of_the_file(run):
    table = b"x,y\n\n1,2\n3,NA\n2,3\n1,5\n"
    error = run("fit - --y y --kernel rbf --noise 0", stdin=table, status=1).err
    assert "line 3" in error
    assert "line 6" in error


def test_a_place_wraps_around_the_date_line(run, write):
    lon = np.arange(-175, 180, 10)
    write("ring.csv", north=10 + lon % 3, east=lon, y=np.sin(np.radians(lon)) + 0.01 * np.cos(lon))
    run("fit ring.csv --y y --lat-lon north,east --kernel matern52 --noise 0.05 -o m.kriga")
    west, east = run("predict m.kriga --grid north=11 east=-180,180")["mean"]
    assert west == pytest.approx(east, abs=1e-9)


def test_error_bars_are_found_again_by_name(run, write):
    write("bars.csv", x=[1, 2, 3, 4], y=[1, 3, 2, 4], sd=[0.3, 0.3, 0.3, 0.3])
    run("fit bars.csv --y y --y-error sd --kernel rbf --noise 0 --no-learn -o m.kriga")
    p = run("predict m.kriga -", stdin=b"SD,x\n2,1.5\n,1.5\n")
    np.testing.assert_allclose(np.sqrt(p["sd_y"] ** 2 - p["sd_f"] ** 2), [2, 0.3])


def test_every_way_in_gives_the_same_model(run, wave):
    clean = Path("wave.csv").read_bytes()
    fit = "fit --y y --kernel rbf --json"
    expected = run(fit, "wave.csv").out
    Path("two members.CSV.gz").write_bytes(
        gzip.compress(clean[:99]) + gzip.compress(clean[99:]) + bytes(70_000)
    )
    Path("wide.txt").write_bytes(clean.decode().replace(",", "\t").encode("utf-16"))
    assert run(fit, "two members.CSV.gz").out == expected
    assert run(fit, "-", stdin=gzip.compress(clean)).out == expected
    assert run(fit, "wide.txt", "--encoding", "utf-16").out == expected
    assert run(fit, "wave.csv", "--threads", 3).out == expected
    assert "--encoding" in run(fit, "wide.txt", status=1).err
    assert "cut short" in run(fit, "-", stdin=gzip.compress(clean)[:-9], status=1).err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "SUBCOMMAND"),
        ("fti", 2, "fti"),
        ("fit survey.csv", 2, "--y"),
        ("fit survey.csv --y y --frobnicate", 2, "--frobnicate"),
        ("fit survey.csv --y y --kernel matren52", 2, "matern52"),
        ("fit survey.csv --y y --noise 0,5", 2, "--noise: '0,5'"),
        ("fit survey.csv --y y --objective best", 2, "kfold"),
        ("fit survey.csv --y y --x a --solver fast", 2, "dense"),
        ("fit survey.csv --y y --x a,y", 2, "a target"),
        ("fit survey.csv --y y --lat-lon a", 2, "two columns"),
        ("fit survey.csv --y y --folds 3", 2, "kfold"),
        ("fit survey.csv --y yy", 1, "no column 'yy'; it has 'a', 'b'"),
        ("fit survey.csv --y soil --likelihood gaussian", 1, "line 2"),
        ("fit survey.csv --y y --where split=tarin", 1, "--where"),
        ("fit absent.csv --y y", 1, "absent.csv"),
        ("fit - --y y", 1, "standard input is empty"),
        ("show survey.csv", 1, "model"),
    ],
)
def test_mistakes_get_their_status_and_a_reason(run, survey, arguments, status, message):
    result = run(arguments, status=status)
    assert message in result.err
    assert result.out == ""


@pytest.mark.parametrize("name", ["", "fit", "predict", "sample", "score", "cv", "update", "show"])
def test_help_shows_examples(run, name):
    assert f"Examples:\n  kriga {name}" in run(f"{name} --help").out


def test_version_names_the_blas_and_simd(run):
    assert [line.split()[0] for line in run("--version").out.splitlines()] == [
        "kriga",
        "BLAS:",
        "SIMD:",
    ]


def test_progress_shows_only_on_a_terminal(command, run, write):
    x = np.random.default_rng(2).uniform(size=(3, 1500))
    write("big.csv", a=x[0], b=x[1], y=np.sin(5 * x[0]) + x[2])
    screen, terminal = pty.openpty()
    with subprocess.Popen([command, "fit", "big.csv", "--y", "y"], stderr=terminal) as process:
        os.close(terminal)
        shown = os.read(screen, 1000)
        process.terminate()
    os.close(screen)
    assert shown.startswith(b"\r\x1b[K")
    assert run("fit big.csv --y y --kernel rbf --starts 1").err == ""
