"""The command and the package read the same columns alike, and give the same results."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


def test_several_targets_share_one_outside(run, write):
    x = np.linspace(0, 10, 30)
    a, b = np.sin(x) + np.random.default_rng(0).normal(0, 0.1, (2, 30))
    post = kriga.fit({"x": x}, {"a": a, "b": np.where(x < 5, b, np.nan)})
    post.save("m.kriga")
    write("new.csv", x=[2, 8, 12])
    theirs = run("predict m.kriga new.csv")
    ours = post.predict(pd.read_csv("new.csv")).to_dict()
    assert ["x", *ours] == theirs.header
    assert ours["outside"].tolist() == theirs["outside"].tolist() == [0, 1, 1]


@pytest.mark.filterwarnings("ignore::kriga.KrigaWarning")
@pytest.mark.parametrize(
    "cells",
    [
        ["1_1", "1_11", "11_1"],
        ["1,5", " 2", "1 234,5"],
        ["2020Q1", "2020Q2", "2021Q1"],
        ["01/02/2024", "13/02/2024", "01/03/2024"],
        ["2024-01-01T08:00:00+0100", "2024-07-01T08:00:00+0200", "2024-09-01T08:00Z"],
        ["08:00", "12:30", "18:00"],
        ["'+ve", "'-ve", "neutral"],
    ],
)
def test_text_is_read_alike(run, write, cells):
    write("a.csv", x=cells, y=[1, 2, 4])
    run("fit a.csv --y y --noise 0.1 --no-learn -o m.kriga")
    theirs = kriga.load("m.kriga").training_inputs
    ours = kriga.GP(noise=0.1).condition({"x": cells}, [1, 2, 4]).training_inputs
    assert ours.columns[0].kind == theirs.columns[0].kind
    assert sorted(ours.columns[0].labels) == sorted(theirs.columns[0].labels)
    assert sorted(ours.values[:, 0]) == sorted(theirs.values[:, 0])


def test_either_holds_the_others_model_to_its_zone(run, write):
    zoned = pd.date_range("2024-01-01", periods=4, freq="h", tz="America/New_York")
    plain = zoned.tz_localize(None)
    write("zoned.csv", t=zoned, y=[1, 2, 3, 2])
    write("plain.csv", t=plain)
    kriga.GP("matern32", noise=0.1).condition({"t": zoned}, [1, 2, 3, 2]).save("m.kriga")
    assert "have a zone" in run("predict m.kriga plain.csv", status=1).err
    run("fit zoned.csv --y y -o m.kriga")
    with pytest.raises(kriga.DataError, match="have a zone"):
        kriga.load("m.kriga").predict({"t": plain})


def test_a_date_is_joined_with_its_time_by_both_or_neither(run, write):
    write(
        "a.csv",
        Date=["2024-01-01", "2024-01-02"] * 2,
        Time=["06:00"] * 2 + ["18:00"] * 2,
        y=[1, 2, 3, 4],
    )
    frame = pd.read_csv("a.csv")
    run("fit a.csv --y y --kernel matern32 --noise 0.1 --no-learn -o joined.kriga")
    kriga.GP("matern32", noise=0.1).condition(frame[["Date"]], frame.y).save("apart.kriga")
    for model in ("joined.kriga", "apart.kriga"):
        assert_allclose(
            kriga.load(model).predict(frame).mean, run("predict", model, "a.csv")["mean"]
        )


def test_guarded_labels_and_names_read_back_as_themselves(run, write):
    write("a.csv", **{"-log p": [1, 2, 3, 4], "pole": ["+ve", "-ve"] * 2, "y": [3, -3, 4, -2]})
    run("fit a.csv --y y --kernel matern32 --noise 0.1 --no-learn -o m.kriga")
    run("predict m.kriga a.csv -o out.csv")
    again = run("predict m.kriga out.csv")
    assert again.texts("pole") == ["'+ve", "'-ve"] * 2
    assert again["mean"].tolist() == again["input_mean"].tolist()
    assert_allclose(kriga.load("m.kriga").predict(pd.read_csv("out.csv")).mean, again["mean"])
