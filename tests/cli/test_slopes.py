from pathlib import Path

import numpy as np
import pytest

import kriga


def write(name, x):
    lines = [f"{one},{np.sin(one)},{np.cos(one) if k != 1 else ''}" for k, one in enumerate(x)]
    Path(name).write_text("\n".join(["x,y,slope", *lines, ""]))


def test_columns_of_slopes_are_no_inputs_and_later_tables_supply_them(run):
    x = np.arange(8.0)
    write("first.csv", x[:4])
    write("more.csv", x[4:])
    run("fit first.csv --y y --y-gradient slope=x --kernel rbf --noise 0 --no-learn -o a.kriga")
    assert "6 observed slopes" in run("update a.kriga more.csv -o a.kriga").out
    slopes = np.where(x % 4 == 1, np.nan, np.cos(x))
    expected = kriga.GP("rbf", noise=0).condition(x, np.sin(x), y_gradient=slopes)
    result = run("predict a.kriga --grid x=0:7:12")
    assert result["mean"] == pytest.approx(expected.predict(result["x"]).mean, abs=1e-6)


def test_a_contradicted_effect_is_held_and_named(run):
    write("a.csv", np.linspace(0, 4, 15))
    result = run("fit a.csv --y y --x x --increasing x -o a.kriga")
    assert "only rises with 'x'" in result.out + result.err
    assert np.diff(run("predict a.kriga --grid x=0:4:50")["mean"]).min() > -1e-4


def test_slopes_need_their_input(run):
    write("a.csv", np.arange(5.0))
    assert "dy_dx=x" in run("fit a.csv --y y --y-gradient slope", status=2).err
