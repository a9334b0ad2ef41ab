"""Several targets as one model, and labels that are copies of each other."""

import copy
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def gauges(rng, rows=120, noise=0.1):
    """Three records of one weather, the second with a wide gap; and the truth."""
    day = np.arange(float(rows))
    weather = np.cos(np.outer(day, rng.normal(0, 0.25, 50)) + rng.uniform(0, 6, 50)).sum(1) / 5
    truth = pd.DataFrame({"a": weather, "b": 10 + 4 * weather, "c": np.cos(day / 30) - weather})
    seen = truth + rng.normal(0, noise, truth.shape)
    seen.loc[50:80, "b"] = np.nan
    return pd.DataFrame({"depth": day}), seen, truth


@pytest.fixture(scope="module")
def joined():
    X, Y, truth = gauges(np.random.default_rng(0))
    return X, Y, truth, kriga.fit(X, Y)


def test_a_gap_is_filled_from_the_other_targets(rng):
    X, Y, truth = gauges(rng)
    gap = Y.b.isna()
    joint, apart = (kriga.fit(X, Y, joint=j).predict(X[gap]).target("b") for j in ("auto", False))
    assert rmse(joint.mean - truth.b[gap]) < min(0.7, rmse(apart.mean - truth.b[gap]) / 2)
    assert rmse((joint.mean - truth.b[gap]) / joint.sd_f) < 2.5


def test_a_long_table_is_filled_as_the_wide_one_is(joined):
    X, Y, truth, _ = joined
    long = Y.assign(depth=X.depth).melt("depth", var_name="gauge").dropna()
    post = kriga.fit(long[["depth", "gauge"]], long.value)
    p = post.predict(X[50:81].assign(gauge="b"))
    assert rmse(p.mean - truth.b[50:81]) < 0.4
    stranger = post.predict(X[:1].assign(gauge="new"))
    assert stranger.outside[0] and stranger.sd_f[0] > 1
    with pytest.warns(kriga.KrigaWarning, match="learned again"):
        more = post.update(long[:5][["depth", "gauge"]], long.value[:5] + 0.05)
    assert_allclose(more.predict(X[:5].assign(gauge="a")).mean, truth.a[:5], atol=0.4)


def test_targets_at_different_sites_inform_each_other(rng):
    X, new = rng.uniform(0, 1, (70, 2)), rng.uniform(0, 1, (200, 2))

    def g(x):
        return np.sin(7 * x[:, 0]) * np.cos(5 * x[:, 1])

    Y = np.column_stack([g(X), 5 - 30 * g(X)])
    Y[60:, 0] = Y[:60, 1] = np.nan
    assert rmse(kriga.fit(X, Y).predict(new).mean[:, 1] - (5 - 30 * g(new))) < 4


def test_the_noise_of_a_row_is_shared_with_its_missing_cell(rng):
    x, common = rng.uniform(0, 10, 150), rng.normal(0, 1, 150)
    full = np.column_stack([np.sin(x) + common, 2 * common + np.sin(x)])
    full += rng.normal(0, 0.1, full.shape)
    Y = full.copy()
    Y[100:, 1] = np.nan
    post = kriga.fit(x, Y).target(1)
    there, elsewhere = post.predict(x[100:]), post.predict(x[100:] + 1e-3)
    assert rmse(there.mean - full[100:, 1]) < 0.5
    assert 0.6 < rmse((there.mean - full[100:, 1]) / there.sd_y) < 1.5
    assert (elsewhere.sd_y > 1.4).all()


def test_repeats_keep_their_rows_and_a_new_point_is_none_of_them(rng):
    x, common = np.repeat(np.linspace(0, 10, 25), 3), rng.normal(0, 0.5, 75)
    full = np.outer(np.sin(x) + common, [1, 2]) + rng.normal(0, 0.05, (75, 2))
    Y = full.copy()
    Y[::6, 1] = np.nan
    post = kriga.fit(x, Y, joint=True)
    p = post.predict(x[::6]).target(1)
    assert rmse((p.mean - full[::6, 1]) / p.sd_y) < 1.8
    assert post.target(1).loo().score(post.target(1).training_targets).rmse > 0.7
    assert np.corrcoef(post.sample([3.3], 2000, noisy=True)[:, 0].T)[0, 1] > 0.95


def test_an_odd_one_among_many_targets_keeps_its_own_model(rng):
    X, new = rng.uniform(0.5, 1.5, (40, 3)), rng.uniform(0.6, 1.4, (100, 3))

    def curves(x):
        time = np.linspace(0, 1, 60)
        y = x[:, :1] * np.exp(-3 * x[:, 1:2] * time) + x[:, 2:] * time**2
        y[:, 0], y[:, 20] = 1, 5 * np.sin(6 * x[:, 2])
        return y

    Y = curves(X) + rng.normal(0, 0.02, (40, 60)) * (np.arange(60) > 0)
    Y[3, 41] *= 100
    post = kriga.fit(X, Y)
    assert np.abs(post.predict(new).mean - curves(new)).mean(axis=0).max() < 0.05
    assert post.target(5).report.joint and not post.target(41).report.joint


def test_refitting_folds_keeps_the_other_targets(joined):
    X, Y, _, post = joined
    folds = {"block": 20, "refit": True}
    alone = kriga.fit(X, Y, joint=False).target("b").cv(**folds)
    assert post.target("b").cv(**folds).scores.rmse < alone.scores.rmse / 2


def test_a_row_without_inputs_does_not_part_the_targets(joined):
    X, Y, _, _ = joined
    with pytest.warns(kriga.KrigaWarning, match="no input"):
        assert kriga.fit(X.mask(X == 3), Y).target("b").report.joint


def test_unrelated_targets_lose_nothing(rng):
    X, new = rng.uniform(0, 1, (80, 2)), rng.uniform(0, 1, (300, 2))

    def f(x):
        return np.column_stack([np.sin(9 * x[:, 0]), np.abs(x[:, 1] - 0.5), x[:, 0] * x[:, 1]])

    Y = f(X) + rng.normal(0, 0.03, (80, 3))
    Y[:10, 0] = np.nan
    auto, apart = (kriga.fit(X, Y, joint=j).predict(new).mean - f(new) for j in ("auto", False))
    assert rmse(auto) < 1.02 * rmse(apart)


@pytest.mark.parametrize("factor", [2, -1.5])
def test_a_few_fine_runs_borrow_from_many_coarse_ones(factor, rng):
    def measure():
        X = pd.DataFrame(rng.uniform(0, 1, (368, 2)), columns=["a", "b"])
        X["mesh"] = ["coarse"] * 60 + ["fine"] * 308
        g = np.sin(7 * X.a) * np.cos(5 * X.b) + X.a
        f = np.where(X.mesh == "fine", factor * g + 1 - 0.5 * X.b, g)
        p = kriga.fit(X[:68], f[:68]).predict(X[68:])
        return rmse(p.mean - f[68:]), np.mean((p.lower <= f[68:]) & (f[68:] <= p.upper))

    error, covered = np.median([measure() for _ in range(5)], axis=0)
    assert error < 0.25 and covered > 0.85


def test_a_curve_a_run_has_few_functions_and_a_short_summary(rng):
    X, new, time = rng.uniform(0, 1, (60, 3)), rng.uniform(0, 1, (100, 3)), np.linspace(0, 1, 200)

    def curves(x):
        return (1 + x[:, :1]) * np.exp(-time * (1 + x[:, 1:2])) * np.cos(6 * time + x[:, 2:])

    post = kriga.fit(X, curves(X) + rng.normal(0, 0.02, (60, 200)))
    p = post.predict(new)
    assert rmse(p.mean - curves(new)) < 0.012
    assert np.mean(abs(p.mean - curves(new) + rng.normal(0, 0.02, (100, 200))) < 2 * p.sd_y) > 0.9
    assert "All share one model" in str(post) and len(str(post).splitlines()) < 24


@pytest.mark.parametrize("apart", [False, True], ids=["mixing", "coregion"])
@pytest.mark.parametrize("noisy", [False, True])
def test_samples_are_joint_and_spread_as_the_predictions(apart, noisy):
    X, Y, _ = gauges(np.random.default_rng(1))
    if apart:
        Y.loc[::2, "a"] = Y.loc[1::2, "b"] = np.nan
    post = kriga.fit(X, Y, joint=True, transform="none")
    new = {"depth": [20.5, 160.0]}
    draws, p = post.sample(new, 4000, noisy=noisy), post.predict(new)
    assert_allclose(draws.std(axis=0), p.sd_y if noisy else p.sd_f, rtol=0.1)
    assert_allclose(draws.mean(axis=0), p.mean, atol=0.1 * p.sd_y.max())
    assert np.corrcoef(draws[:, 1, 0], draws[:, 1, 1])[0, 1] > 0.7
    whole = [post.target(name).sample_functions(60)(new)[:, 1] for name in "ab"]
    assert np.corrcoef(*whole)[0, 1] > 0.5


def test_a_joint_model_survives_its_file(joined):
    X, _, _, post = joined
    again = kriga.deserialize(post.serialize())
    assert_array_equal(again.predict(X).mean, post.predict(X).mean)
    assert_array_equal(again.predict(X).sd_y, post.predict(X).sd_y)
    assert str(again) == str(post)
    one = kriga.deserialize(post.target("b").serialize())
    assert_array_equal(one.predict(X).mean, post.target("b").predict(X).mean)
    assert copy.deepcopy(post).target("b").report.joint.startswith("beside a, c")


def test_an_update_of_one_target_informs_the_others(joined):
    X, Y, truth, _ = joined
    post = kriga.fit(X[:95], Y[:95], joint=True)
    more = post.update(X[95:], Y[95:].assign(b=np.nan))
    before, after = (one.predict(X[100:]).target("b") for one in (post, more))
    assert rmse(after.mean - truth.b[100:]) < rmse(before.mean - truth.b[100:]) / 3
    assert (after.sd_f < before.sd_f).all()


def test_the_other_doors_agree_with_predict(joined):
    X, Y, _, _ = joined
    b, new = (
        kriga.GP("matern52()").fit(X, Y, joint=True).target("b"),
        {"depth": np.array([10.3, 60.5])},
    )
    p = b.predict(new)
    assert_allclose(np.sqrt(np.diag(b.covariance(new))), p.sd_f, rtol=1e-6)
    assert_allclose(kriga.PointPredictor(b).mean([60.5]), p.mean[1])
    ahead, behind = (b.predict({"depth": new["depth"] + h}).mean for h in (1e-4, -1e-4))
    assert_allclose(b.gradient(new).mean[:, 0], (ahead - behind) / 2e-4, rtol=1e-3)
    assert b.cv(5).scores.rmse < 0.6
    with pytest.raises(kriga.UnsupportedError, match="joint=False"):
        b.influence(X)


def test_what_cannot_be_joined_stays_apart_or_is_refused(joined):
    X, Y, _, _ = joined
    weights = np.ones(len(X))
    assert kriga.fit(X, Y, sample_weight=weights).target("b").report.joint == ""
    with pytest.raises(kriga.UnsupportedError, match="sample_weight"):
        kriga.fit(X, Y, sample_weight=weights, joint=True)
    with pytest.raises(kriga.UsageError, match="auto"):
        kriga.fit(X, Y, joint="perhaps")


def test_the_command_joins_targets(joined, tmp_path):
    X, Y, _, post = joined
    pd.concat([X, Y], axis=1).to_csv(tmp_path / "t.csv", index=False)

    def run(line):
        return subprocess.check_output(["kriga", *line.split()], cwd=tmp_path, text=True)

    assert "joint       beside a, c" in run("fit t.csv --y a,b,c -o m.kriga --report m.html")
    run("predict m.kriga t.csv -o p.csv")
    assert_allclose(pd.read_csv(tmp_path / "p.csv").b_mean, post.predict(X).mean[:, 1], atol=1e-4)
    assert "joint " not in run("fit t.csv --y a,b,c --joint no")
