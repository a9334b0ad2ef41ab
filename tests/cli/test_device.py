import os

import numpy as np
import pytest
from numpy.testing import assert_allclose

NO_CARD = os.environ | {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def table(write, rng):
    a, b = rng.uniform(-2, 2, (2, 60))
    write("a.csv", a=a, b=b, z=np.sin(a) * b + rng.normal(0, 0.1, 60))


def test_a_model_from_a_card_predicts_alike_without_one(run, table, with_stand_in):
    fit = run("fit a.csv --y z --kernel rbf --device cuda -o a.kriga", env=with_stand_in)
    assert "dense, exact, on the stand-in" in fit.out
    there = run("predict a.kriga a.csv --device cuda", env=with_stand_in)
    here = run("predict a.kriga a.csv", env=NO_CARD)
    for column in ("mean", "sd_y", "upper"):
        assert_allclose(here[column], there[column], rtol=1e-5, atol=1e-8)
    assert here.err == ""


def test_a_missing_card_is_an_error_only_if_it_was_asked_for(run, table):
    assert (
        "the device is cuda, but" in run("fit a.csv --y z --device cuda", env=NO_CARD, status=1).err
    )
    assert run("fit a.csv --y z --json", env=NO_CARD).json["solver"]["device"] == ""
    assert "cuda" in run("fit a.csv --y z --device metal", status=2).err


def test_a_job_too_large_for_the_card(run, write, rng, with_stand_in):
    a, b = rng.uniform(-2, 2, (2, 2000))
    write("a.csv", a=a, b=b, z=np.sin(a) * b + rng.normal(0, 0.1, 2000))
    small = with_stand_in | {"STAND_IN_BYTES": "1e7"}
    fit = "fit a.csv --y z --kernel rbf --starts 1"
    assert "has 0.01 GB free" in run(fit, "--device", "cuda", env=small, status=1).err
    assert "stand-in" not in run(fit, env=small).out


def test_a_model_that_fills_the_card_still_has_its_summary(run, write, rng, with_stand_in):
    days, b = rng.permutation(400), rng.uniform(-2, 2, 400)
    dates = (np.datetime64("2020-01-01") + days).astype(str)
    write("a.csv", date=dates, b=b, z=np.sin(days / 30) * b + rng.normal(0, 0.1, 400))
    tight = with_stand_in | {"STAND_IN_SIDE": "32", "STAND_IN_BYTES": "1.3e6"}
    fit = "fit a.csv --y z --kernel matern52 --starts 1 --json --device"
    ours, expected = run(fit, "cuda", env=tight).json, run(fit, "cpu").json
    assert ours["solver"]["device"] == "stand-in"
    assert_allclose(*(one["validation"]["scores"]["nll"] for one in (ours, expected)), rtol=1e-5)
