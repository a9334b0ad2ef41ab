from pathlib import Path

import numpy as np
import pytest

import kriga

SPACE = "--space temp=20:80 rate=0.001:1:log passes=1:6:int solvent=water,thf"


def simulate(row):
    shape = ((float(row["temp"]) - 62) / 20) ** 2 + np.log10(float(row["rate"]) / 0.01) ** 2
    return 90 - 10 * shape - (int(row["passes"]) - 2) ** 2 - 8 * (row["solvent"] == "water")


def test_a_spreadsheet_goes_from_its_header_to_the_optimum(run):
    table = Path("runs.csv")
    table.write_text("temp;rate;passes;solvent;yield;remark\n")
    results = []
    for _ in range(5):
        chosen = run(f"suggest runs.csv --y yield --goal max -n 6 {SPACE}")
        with table.open("a") as file:
            for row in chosen.rows:
                results.append(simulate(row))
                print(*list(row.values())[:4], results[-1], "ok", sep=";", file=file)
    assert chosen.header == [
        "temp",
        "rate",
        "passes",
        "solvent",
        "yield",
        "remark",
        "mean",
        "sd_f",
        "lower",
        "upper",
    ]
    assert max(results) > 89.5
    assert f"the best so far: line {np.argmax(results[:-6]) + 2}" in chosen.err


def test_without_predictions_the_rows_are_the_same(run, write):
    x = np.linspace(0, 1, 9)
    write("runs.csv", x=x, y=np.cos(5 * x))
    command = "suggest runs.csv --y y --goal min -n 2"
    alone = run(f"{command} --no-predict")
    assert alone.header == ["x", "y"]
    assert [row["x"] for row in alone.rows] == [row["x"] for row in run(command).rows]


def test_running_and_failed_rows_are_as_in_python(run, write):
    x = np.linspace(0, 1, 9)
    y = [*np.cos(5 * x[:6]), np.nan, np.inf, np.inf]
    write("runs.csv", x=x, y=[*y[:6], "", "failed", "ERROR"])
    chosen = run("suggest runs.csv --y y --goal min --range x=0:1 -n 2 --seed 3")
    expected = kriga.suggest({"x": x}, y, space={"x": (0, 1)}, n=2, seed=3)
    assert "6 runs finished, 1 running, 2 failed" in chosen.err
    assert np.array_equal(chosen["x"], expected.x["x"])
    assert chosen["mean"] == pytest.approx(expected.prediction.mean)


def test_candidates_are_repeated_whole_and_the_front_is_written(run, write):
    dose = np.arange(30) / 10
    write("stock.csv", shelf=[f"s{k}" for k in range(30)], dose=dose)
    done = dose[::4]
    write("runs.csv", dose=done, effect=done, cost=done**2, purity=1 - done / 10)
    chosen = run(
        "suggest runs.csv --y effect,cost --goal max,min --candidates stock.csv -n 3 "
        "--require purity>=0.85 --front front.csv"
    )
    assert chosen.header[:6] == ["dose", "effect", "cost", "purity", "shelf", "effect_mean"]
    assert chosen.texts("shelf") == [f"s{round(10 * value)}" for value in chosen["dose"]]
    assert (chosen["purity_mean"] > 0.849).all()
    assert not set(chosen["dose"]) & set(done)
    assert list(np.loadtxt("front.csv", delimiter=",", skiprows=1)[:, 0]) == [1.2, 0.8, 0.4, 0]


def test_pasted_rows_are_runs_under_way(run):
    words = "--y y --goal min --space a=0:1 b=0:1 -n 6"
    first = run(f"suggest {words}")
    assert first.header == ["a", "b", "y"]
    rows = [
        f"{k},{a},{b},{a + b},,,\n"
        for k, (a, b) in enumerate(zip(first["a"], first["b"], strict=True))
    ]
    table = Path("runs.csv")
    table.write_text("run,a,b,y,who,when,why\n" + "".join(rows))
    pasted = [
        ",".join(list(row.values())[:7]) + "\n" for row in run(f"suggest runs.csv {words}").rows
    ]
    table.write_text(table.read_text() + "".join(pasted))
    assert "6 runs finished, 6 running" in run(f"suggest runs.csv {words}").err


def test_a_run_number_is_no_input_and_the_best_run_meets_the_limits(run, write):
    a = np.array([5, 1, 4, 2, 6, 3]) / 2
    write("runs.csv", run=np.arange(1, 7), a=a, y=a)
    chosen = run("suggest runs.csv --y y --goal max")
    assert chosen.texts("run") == [""]
    assert "line 4" in run("suggest runs.csv --y y --goal max --x a --require a<=2").err
    assert "'A'" in run("suggest --space a=0:1 --require A<=0.1", status=2).err


def test_a_code_for_no_value_is_not_taken_for_the_best_result(run, write):
    write("runs.csv", x=np.arange(12), y=[-999, *np.cos(np.arange(11))])
    assert "-999" in run("suggest runs.csv --y y --goal min", status=1).err


def test_a_first_design_needs_no_table(run):
    chosen = run(
        "suggest --space a=0:1:0.1 b=0:1 c=0:1 --mixture a,b,c -n 8 --require purity>0.9 "
        "--fidelity mesh --costs coarse=1,fine=9"
    )
    assert chosen["a"] + chosen["b"] + chosen["c"] == pytest.approx(1)
    assert all(len(text) <= 3 for text in chosen.texts("a"))
    assert set(chosen.texts("mesh")) == {"coarse"}


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--space a=2:1", 2, "'a' has an empty range"),
        ("--space a=0.2:0.8:int", 2, "'a' has an empty range"),
        ("--space a=0:", 2, "needs both of its ends"),
        ("--space a=0:1:big", 2, "log, int or a step"),
        ("--space c=0:1", 1, "no column 'c'"),
        ("--candidates pool.csv", 1, "pool.csv lacks the column 'b'"),
        ("--space a=0:1 b=0:1 --require a+b>=3", 2, "nothing in the space meets 'a+b>=3'"),
        ("--require purity>=1", 2, "no column 'purity'"),
        ("--require a<=0.3", 2, "an input or a result"),
        ("--space a=0,5:1,5", 2, "a range is FROM:TO"),
        ("--space a=1-5", 2, "a range is FROM:TO"),
        ("--goal max", 2, "--goal has 2 entries"),
        ("-o runs.csv", 2, "is an input"),
    ],
)
def test_bad_input_is_named(run, write, words, status, message):
    write("runs.csv", a=[0.1, 0.5], b=[0.3, 0.2], y=[1, 2])
    write("pool.csv", a=[0.2, 0.3])
    assert message in run(f"suggest runs.csv --y y --goal min {words}", status=status).err
