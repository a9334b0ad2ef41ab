"""Evidence decides what a column is. Its name, or the order of the rows, does not."""

import numpy as np
import pandas as pd
import pytest

import kriga

pytestmark = pytest.mark.filterwarnings("ignore::kriga.KrigaWarning")


@pytest.mark.parametrize("name", ["row_spacing", "key_length", "id"])
def test_a_measurement_is_an_input_under_any_name(rng, name):
    spacing, rain = rng.choice(np.arange(150, 900), 40, replace=False), rng.uniform(0, 1, 40)
    y = np.sin(spacing / 150) + 0.2 * rain + rng.normal(0, 0.05, 40)
    assert name in kriga.fit({name: spacing, "rain": rain}, y).report.inputs


@pytest.mark.parametrize("name", ["dose", "run"])
def test_an_input_that_counts_up_with_the_target_is_kept(rng, name):
    dose = np.arange(1, 31)
    X = {name: dose, "temp": np.sqrt(dose) + rng.normal(0, 1, 30)}
    assert name in kriga.fit(X, 2 * dose + rng.normal(0, 0.3, 30)).report.inputs


@pytest.mark.parametrize("name", ["plot", "id"])
def test_the_rank_of_the_target_is_no_input(rng, name):
    x = rng.uniform(0, 5, 60)
    y = np.sin(x) + rng.normal(0, 0.2, 60)
    X = {name: np.arange(60), "x": x[y.argsort()]}
    assert kriga.fit(X, np.sort(y)).report.inputs == ["x"]


def test_a_row_counter_is_set_aside_whatever_the_solver(rng):
    t = rng.uniform(0, 20, 80)
    X = {"n": np.arange(1, 81), "t": t}
    report = kriga.fit(X, np.sin(t) + rng.normal(0, 0.1, 80), solver="state_space").report
    assert (report.inputs, report.solver.name) == (["t"], "state_space")


@pytest.mark.parametrize(
    ("names", "method"),
    [
        (["T", "temperature", "T (K)", "t_air", "day_length", "age"], "leave-one-out"),
        (["t", "time_s", "Time (h)", "elapsedDays"], "forward in time"),
    ],
)
def test_only_a_time_is_validated_forward(rng, names, method):
    kelvin = rng.uniform(280, 360, 40)
    y = np.tanh((kelvin - 340) / 8) + rng.normal(0, 0.05, 40)
    assert {kriga.fit({name: kelvin}, y).report.validation.method for name in names} == {method}


def test_the_cycles_found_among_ten_labels_do_not_depend_on_their_order(rng):
    counts = [4] * 8 + [70, 70]  # Eight quiet sites, then two that cycle in opposite phases.
    t = np.concatenate([rng.uniform(0, 100, 32), np.tile(rng.uniform(0, 100, 70), 2)])
    y = np.sin(2 * np.pi * t / 5.3) * np.repeat([0] * 8 + [1, -1], counts) + rng.normal(0, 0.1, 172)
    for sites in ("abcdefghij", "jihgfedcba"):
        post = kriga.fit(pd.DataFrame({"t": t, "site": np.repeat(list(sites), counts)}), y)
        assert [round(cycle.period, 1) for cycle in post.report.cycles] == [5.3]


def test_a_longitude_given_as_the_latitude_is_refused(rng):
    place = {"lat": rng.uniform(40, 50, 20), "lon": rng.uniform(0, 20, 20)}
    for make in (kriga.fit, kriga.GP(noise=0.1).condition):
        with pytest.raises(kriga.DataError, match="latitude first"):
            make(place, rng.normal(size=20), lat_lon=("lon", "lat"))
