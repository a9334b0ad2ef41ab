import numpy as np
import pytest
from scipy import stats


def held_out_rmse(wave, groups):
    x, y, exact = wave
    errors = [exact(x[groups == g], groups != g)[0] - y[groups == g] for g in set(groups)]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


def test_score_follows_the_formulas(run, write, wave):
    x, y = np.array([1, 4, 12.0]), np.array([0.8, 0, 0.5])
    write("test.csv", y=[*y, "NA"], x=[*x, 1])
    mean, sd_f = wave[2](x)
    scores = run("score wave.kriga test.csv --json").json
    assert scores["rows"] == 3
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean((mean - y) ** 2)))
    assert scores["nll"] == pytest.approx(-stats.norm(mean, np.hypot(sd_f, 0.1)).logpdf(y).mean())
    assert scores["coverage"] == pytest.approx(2 / 3)
    assert f"{scores['mae']:.5g}" in run("score wave.kriga test.csv").out
    plain = np.sqrt(np.mean((y - wave[1].mean()) ** 2))
    assert scores["baseline_rmse"] == pytest.approx(plain)
    assert f"the plain mean has {plain:.5g}" in run("score wave.kriga test.csv").out


def test_cv_equals_refitting(run, write, wave):
    x, y, _ = wave
    loo = run("cv wave.kriga --json").json
    assert loo["rmse"] == pytest.approx(held_out_rmse(wave, np.arange(40)))

    rows = run("cv wave.kriga --folds 4 -o -")
    np.testing.assert_array_equal([rows["x"], rows["observed"]], [x, y])
    assert len(set(rows["fold"])) == 4
    folds = run("cv wave.kriga --folds 4 --json").json
    assert folds["rmse"] == pytest.approx(held_out_rmse(wave, rows["fold"]))

    assert run("cv wave.kriga --forward --json").json["rmse"] > loo["rmse"]


def test_cv_in_blocks_of_time_with_a_new_fit_for_each(run, write, rng):
    days = np.arange(60)
    y = np.sin(days / 5) + rng.normal(0, 0.1, 60)
    write("days.csv", date=np.datetime64("2024-01-01") + days, y=y)
    run("fit days.csv --y y --kernel matern32 -o m.kriga")
    np.testing.assert_array_equal(run("cv m.kriga --block 2w -o -")["fold"], days // 14)
    fixed, refitted = (run(f"cv m.kriga --block 2w --json {how}").json for how in ("", "--refit"))
    assert refitted["method"] == "5 folds, in blocks of 2w, refitted"
    assert refitted["baseline_rmse"] == fixed["baseline_rmse"]
    assert refitted["rmse"] != fixed["rmse"]
    assert "such as 30d" in run("cv m.kriga --block wide", status=2).err
    assert "goes with --block" in run("cv m.kriga --block-by date", status=2).err


def test_cv_by_a_group_that_is_no_input(run, write, wave):
    x, y, _ = wave
    farm = np.arange(40) // 8
    write("farms.csv", x=x, y=y, farm=farm)
    scores = run("cv wave.kriga --group farm --data farms.csv --json").json
    assert scores["rmse"] == pytest.approx(held_out_rmse(wave, farm))
    assert "--data" in run("cv wave.kriga --group farm", status=1).err
    write("farms.csv", x=x[::-1], y=y[::-1], farm=farm)
    assert "line for line" in run("cv wave.kriga --group farm --data farms.csv", status=1).err


def test_update_equals_conditioning_on_all_rows(run, write, wave):
    x, y, exact = wave
    write("early.csv", x=x[:25], y=y[:25])
    write("late.csv", Y=y[25:], X=x[25:])
    run("fit early.csv --y y --kernel rbf(length=1.5) --noise 0.1 --mean 0 --no-learn -o m.kriga")
    assert run("update m.kriga late.csv -o m.kriga --json").json["rows"] == 40
    np.testing.assert_allclose(run("predict m.kriga --grid x=3,9")["mean"], exact([3, 9])[0])
