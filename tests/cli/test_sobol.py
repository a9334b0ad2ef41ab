import numpy as np
import pytest
from numpy.testing import assert_allclose

import kriga


@pytest.fixture
def plane(run, write):
    random = np.random.default_rng(0)
    dose, day, oil = random.uniform(0, 10, 40), random.permutation(40), np.arange(40) % 3
    y = dose + day / 4 + 6 * (oil == 2)
    labels = np.array(["corn", "olive", "palm"])[oil]
    write("a.csv", dose=dose, day=np.datetime64("2024-01-01") + day, oil=labels, y=y, z=dose * 2)
    kernel = "linear(dose,day,sd=30,length=10)+category(oil,sd=10)"
    run(f"fit a.csv --y y,z --kernel {kernel} --noise 0.001 --no-learn -o a.kriga")


def test_each_target_and_input_has_a_row(run, plane):
    s = run("sobol a.kriga --range dose=0:5 day=2024-01-01:2024-02-10 oil=corn,palm --seed 2")
    assert s.header[:5] == ["target", "input", "first", "first_lower", "first_upper"]
    assert s.texts("input") == ["dose", "day", "oil"] * 2
    variances = np.array([25 / 12, 100 / 12, 9])
    assert_allclose(s["total"], [*variances / variances.sum(), 1, 0, 0], atol=0.003)
    bounds = {"dose": (0, 5), "day": ("2024-01-01", "2024-02-10"), "oil": ["corn", "palm"]}
    in_python = kriga.load("a.kriga").target("y").sobol(bounds, seed=2)
    assert list(s["first_upper"][:3]) == list(in_python.first_upper)


@pytest.mark.parametrize(
    ("bounds", "words"),
    [("dose=5:1", "empty"), ("doze=1:5", "'dose'"), ("oil=1:2", "labels"), ("dose", "COL=")],
)
def test_bad_ranges_are_named(run, plane, bounds, words):
    assert words in run(f"sobol a.kriga --range {bounds}", status=2).err
