import numpy as np
from numpy.testing import assert_allclose

import kriga


def test_a_window_drops_the_oldest_rows(run, write, wave):
    x, y, exact = wave
    write("again.csv", x=x[:5], y=y[:5])
    run("update wave.kriga again.csv --window 30 -o later.kriga")
    mean, sd = exact([1, 5], np.r_[15:40, 0:5])
    later = run("predict later.kriga --grid x=1,5")
    assert_allclose([later["mean"], later["sd_f"]], [mean, sd], atol=1e-9)


def test_a_refit_needs_no_more_rows(run, wave):
    expected = kriga.load("wave.kriga").window(25).refit()
    summary = run("update wave.kriga --window 25 --refit -o wave.kriga --json").json
    assert summary["rows"] == 25
    assert summary["optimizer"]["converged"]
    assert kriga.load("wave.kriga").kernel == expected.kernel


def test_an_update_must_ask_for_something(run, wave):
    assert "--window or --refit" in run("update wave.kriga -o b.kriga", status=2).err
    assert "--window" in run("update wave.kriga --window 0 -o b.kriga", status=2).err


def test_slopes_of_the_sd_and_of_draws(run, wave):
    _, _, exact = wave
    slopes = run("predict wave.kriga --grid x=3,11 --sd-gradient")["sd_f_gradient_x"]
    up, down = (exact(np.array([3, 11]) + step)[1] for step in (1e-5, -1e-5))
    assert_allclose(slopes, (up - down) / 2e-5, atol=1e-6)
    draws = run("sample wave.kriga --grid x=4.999,5,5.001 -n 2 --gradient")
    rise = (draws["sample_2"][2] - draws["sample_2"][0]) / 0.002
    assert_allclose(draws["sample_2_gradient_x"][1], rise, atol=1e-5)
    run("sample wave.kriga --grid x=5 --gradient --noisy", status=2)
