"""Small tables on which other tools go wrong; cases/README.md says how."""

import shlex
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kriga

CASES = Path(__file__).parent / "cases"
EXPECTED = pd.read_csv(CASES / "expected.csv", index_col="case", keep_default_na=False)


def table(case, part="train"):
    frame = pd.read_csv(CASES / case / f"{part}.csv")
    return frame.drop(columns="y"), frame["y"]


@cache
def fitted(case):
    X, y = table(case)
    words = shlex.split(EXPECTED["options"].get(case, ""))
    options = dict(zip(words[::2], words[1::2], strict=True))
    errors = X.pop(options["--y-error"]) if "--y-error" in options else None
    place = tuple(options["--lat-lon"].split(",")) if "--lat-lon" in options else None
    return kriga.GP(options.get("--kernel")).fit(X, y, errors, lat_lon=place)


@pytest.mark.parametrize("case", EXPECTED.index)
def test_error(case):
    X, truth = table(case, "test")
    assert fitted(case).predict(X).score(truth).rmse <= EXPECTED["max_rmse"][case]


def test_the_three_inputs_that_matter_rank_first():
    shares = [entry.share for entry in fitted("high_dim").report.relevance]
    assert sum(shares[:3]) > 0.98
    assert shares[2] > 10 * shares[3]


def test_conflicting_repeats_without_noise():
    with pytest.raises(kriga.DataError, match="row 0 and row 1 have the same inputs"):
        kriga.GP(noise=0).fit(*table("duplicates"))


@pytest.mark.parametrize(("case", "noise"), [("copied_rows", 0.2), ("rounded_repeats", 0.85)])
def test_copies_and_real_repeats_are_told_apart(case, noise):
    assert fitted(case).noise == pytest.approx(noise, rel=0.25)


def test_noise_free_variances_and_samples():
    grid = np.linspace(0, 1, 2000)
    p = fitted("noise_free").predict(grid)
    assert (p.sd_f >= 0).all()
    assert np.abs(fitted("noise_free").sample(grid, 3) - p.mean).max() < 1e-4


def test_two_uncertainties():
    p = fitted("latent_vs_noisy").predict(table("latent_vs_noisy", "test")[0])
    assert p.sd_y == pytest.approx(0.5, rel=0.2)
    assert p.sd_f.mean() < 0.15


def test_constants_get_a_note():
    assert "'setting' is the same in every row" in fitted("constant_column").report.notes[0]
    assert "7.7 in every row" in fitted("constant_y").report.notes[0]
    assert (fitted("constant_y").predict(table("constant_y", "test")[0]).mean == 7.7).all()


def test_one_point():
    X, y = table("one_point")
    with pytest.raises(kriga.DataError, match="no scale can be learned from one row"):
        kriga.fit(X, y)
    post = kriga.GP("rbf(length=1, sd=2)", noise=0.1).fit(X, y)
    assert post.predict(X).mean == pytest.approx(y)


def test_the_library_names_the_rows_with_no_target():
    with pytest.warns(kriga.KrigaWarning, match="8 of 90 rows, for a missing 'y': row 9, row 28"):
        kriga.fit(*table("missing_values"))


def test_the_hidden_period_is_found():
    assert [cycle.period for cycle in fitted("trend_season").report.cycles] == [
        pytest.approx(7.3, rel=0.005)
    ]
