"""The automatic fit on a place, and the variogram that it states."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kriga


def survey(kernel, rows=200, columns=("x", "y"), seed=0, noise=0.1):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(0, 1000, (rows, len(columns))), columns=list(columns))
    f = kriga.GP(kernel).sample_functions(1, seed=seed)(X)[0]
    return X, f + random.normal(0, noise, rows)


def variogram_of(kernel, columns=("x_m", "y_m"), **options):
    X, y = survey("rbf", 20, columns)
    return kriga.GP(kernel, noise=0.5).condition(X, y, **options).report.variogram


@pytest.mark.parametrize("seed", range(3))
def test_a_field_drawn_out_at_an_angle_needs_no_names_or_common_unit(seed):
    kernel = "matern52(length=[600, 60], angle=127)"
    X, y = survey(kernel, 500, seed=seed, noise=0.05)
    told = kriga.GP(kernel, noise=0.05).condition(X[:200], y[:200]).predict(X[200:])
    plain, scaled = (
        kriga.fit(A[:200], y[:200]).predict(A[200:])
        for A in (X.to_numpy(), X.to_numpy() * [1e-3, 50] + 7)
    )
    assert plain.score(y[200:]).rmse < 1.1 * told.score(y[200:]).rmse
    assert_allclose(scaled.mean, plain.mean, atol=1e-5)


def test_a_round_field_gets_no_stripes():
    fits = [kriga.fit(*survey("exponential(length=70)", 140, seed=seed)) for seed in range(20)]
    assert sum(post.report.variogram.azimuth is not None for post in fits) <= 2


@pytest.mark.parametrize(("rows", "solver"), [(200, "dense"), (1500, "vecchia")])
def test_the_azimuth_is_found_on_few_rows_and_on_many(rows, solver):
    post = kriga.fit(*survey("matern32(length=[300, 100], angle=160)", rows), solver=solver)
    variogram = post.report.variogram
    assert abs(variogram.azimuth - 160) < 10
    assert 0.2 < variogram.ratio < 0.5


def test_an_ellipse_is_found_beside_a_covariate_under_any_names(tmp_path):
    X, y = survey("matern32(length=[400, 80], angle=60)", columns=("a", "b"))
    X.insert(0, "clay", np.random.default_rng(1).normal(size=200))
    post = kriga.fit(X[["clay", "b", "a"]], y + 2 * X.clay, coords=("a", "b"))
    post.save(tmp_path / "map.kriga")
    variogram = kriga.load(tmp_path / "map.kriga").report.variogram
    assert variogram.coordinates == ["a", "b"]
    assert abs(variogram.azimuth - 60) < 10


def test_three_dimensions_are_round_layered_or_tilted():
    def structure(kernel):
        (only,) = kriga.fit(*survey(kernel, 300, "xyz")).report.variogram.structures
        return only

    round_, layered, tilted = map(
        structure,
        [
            "matern32(length=400)",
            "matern32(length=[700, 100])",
            "matern32(length=[1500, 400, 200], angle=[40, 30])",
        ],
    )
    assert round_.azimuth is None and round_.vertical_ratio == pytest.approx(1)
    assert layered.azimuth is None and layered.vertical_ratio < 0.25
    assert_allclose([tilted.azimuth, tilted.dip], [40, 30], atol=10)


def test_x_and_y_in_unlike_units_are_still_fitted():
    X, y = survey("matern52(length=300)", 300)
    X["y"] /= 1e4
    named, unnamed = (kriga.fit(A[:150], y[:150]).predict(A[150:]) for A in (X, X.to_numpy()))
    assert named.score(y[150:]).rmse < 1.05 * unnamed.score(y[150:]).rmse


def test_the_variogram_states_the_longest_axis_whichever_comes_first():
    variogram = variogram_of("spherical(length=[100, 400], angle=76, sd=2)")
    assert_allclose([variogram.nugget, variogram.sill, variogram.ratio], [0.25, 4.25, 0.25])
    assert str(variogram) == (
        "Variogram (spherical): nugget 0.25, sill 4.25, range 400 m along the azimuth 166° (N14°W) "
        "and 100 m across it."
    )
    assert variogram_of("rbf(length=[5, 1])", ("y", "x")).azimuth == pytest.approx(0)
    (tilted,) = variogram_of("rbf(length=[9, 3, 1], angle=[40, -20, 15])", "xyz").structures
    assert_allclose([tilted.azimuth, tilted.dip, tilted.roll], [40, -20, 15])
    assert variogram_of("rbf", ("a", "b")) is None


def test_a_range_is_where_the_correlation_has_fallen_to_a_twentieth():
    assert variogram_of("exponential(length=10)").range == pytest.approx(10 * np.log(20))
    kernel = "exponential(length=10) + matern(nu=1, length=[90, 30], angle=90)"
    nested = variogram_of(kernel)
    assert [part.model for part in nested.structures] == ["exponential", "Matérn 1"]
    assert nested.azimuth == 90
    assert_allclose(kriga.Kernel(kernel)([[0, 0]], [[nested.range, 0]]), 0.05 * 2)


def test_the_command_takes_coordinates_and_states_the_variogram(tmp_path, build_folder):
    X, y = survey("matern32(length=[400, 80], angle=60)", columns=("a", "b"))
    X.assign(v=y).to_csv(tmp_path / "survey.csv", index=False)
    command = [
        build_folder / "bin/kriga",
        "fit",
        "survey.csv",
        "--y",
        "v",
        "--coords",
        "a,b",
        "--json",
    ]
    summary = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert abs(summary["variogram"]["azimuth"] - 60) < 10


@pytest.mark.parametrize("coords", ["xy", ("x",), ("x", "x"), ("x", "w"), ("x", "soil")])
def test_wrong_coordinates_are_refused(coords):
    X, y = survey("rbf", 10)
    with pytest.raises((kriga.UsageError, kriga.DataError), match="coords"):
        kriga.fit(X.assign(soil=list("ab") * 5), y, coords=coords)
