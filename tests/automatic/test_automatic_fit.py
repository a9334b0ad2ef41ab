import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import kriga


def surface(seed, rows=80, inputs=3):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows + 30, inputs))
    f = np.sin(3 * X[:, 0]) + X[:, -1] ** 2
    return X[:rows], f[:rows] + rng.normal(0, 0.1, rows), X[rows:], f[rows:]


def rmse(post, X, truth):
    return post.predict(X).score(truth).rmse


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10**6), st.sampled_from([(25, 3), (80, 1), (80, 3), (450, 2)]))
def test_units_offsets_and_order_do_not_matter(seed, shape):
    X, y, new, _ = surface(seed, *shape)
    rng = np.random.default_rng(seed + 1)
    units, offsets = 10 ** rng.uniform(-9, 9, X.shape[1]), rng.normal(0, 1000, X.shape[1])
    unit, offset = 10 ** rng.uniform(-12, 12), rng.normal(0, 1000)
    rows, columns = rng.permutation(len(y)), rng.permutation(X.shape[1])

    def changed(points):
        return ((points + offsets) * units)[:, columns]

    plain = kriga.fit(X, y, transform="none").predict(new)
    other = kriga.fit(changed(X)[rows], (y[rows] + offset) * unit, transform="none").predict(
        changed(new)
    )
    assert_allclose(other.mean / unit - offset, plain.mean, atol=2e-3)
    assert_allclose(other.sd_f / unit, plain.sd_f, rtol=0.02)


def test_ml_reaches_scikit_learns_optimum():
    X, y, _, _ = surface(0, inputs=2)
    kernel = sk.ConstantKernel() * sk.Matern([1, 1], nu=2.5) + sk.WhiteKernel(0.1)
    peer = GaussianProcessRegressor(kernel, alpha=0).fit(X, y)
    post = kriga.GP("matern52()", "zero").fit(X, y, objective="ml", starts=1)
    assert post.log_marginal_likelihood == pytest.approx(
        peer.log_marginal_likelihood_value_, abs=2e-3
    )
    assert post.report.optimizer.evaluations < 20
    again = kriga.GP(post.kernel.formula, "zero", post.noise).condition(X, y)
    assert_allclose(again.predict(X).sd_f, post.predict(X).sd_f, 1e-12)


@pytest.mark.parametrize("family", ["matern12", "rbf"])
def test_the_smoothness_is_found(family):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(250, 2))
    y = kriga.GP(f"{family}(length=0.3)", noise=0.02).sample(X, noisy=True)[0]
    assert kriga.fit(X, y).kernel.formula.startswith(family)


def test_fixed_values_stay_and_redundant_ones_are_held():
    X, y, _, _ = surface(0)
    gp = kriga.GP("rbf(0, length=fixed(0.5)) * rbf(1) + linear(2) + bias() + white()")
    estimates = gp.fit(X, y).report.parameters
    assert [e.name for e in estimates if e.learned] == [
        "rbf_1.sd",
        "rbf_2.length",
        "linear.sd",
        "white.sd",
    ]
    assert estimates[0].value == 0.5
    assert all(e.lower < e.value < e.upper for e in estimates if e.learned)


def test_a_given_kernel_recovers_from_a_bad_start_unless_told_not_to():
    rng = np.random.default_rng(0)
    t = rng.uniform(0, 5000, 150)
    y = np.sin(2 * np.pi * t / 370) ** 3 + rng.normal(0, 0.1, 150)
    for formula in ("periodic()", "periodic(period=1000)"):
        assert kriga.GP(formula).fit(t, y).report.cycles[0].period == pytest.approx(370, rel=0.01)
    assert kriga.GP("rbf(length=0.001)").fit(t, y).noise < 0.15
    assert (
        kriga.GP("rbf(length=0.001)").fit(t, y, starts=1, objective="ml").report.parameters[0].value
        < 1
    )


@pytest.mark.parametrize("rows", [40, 200])
def test_no_cycle_in_white_noise_or_a_random_walk(rows):
    for seed in range(10):
        steps = np.random.default_rng(seed).normal(size=rows)
        for y in (steps, steps.cumsum()):
            assert kriga.fit(np.arange(rows), y).report.cycles == []


def test_two_cycles_and_a_covariate_beside_a_date():
    rng = np.random.default_rng(0)
    day, load = np.arange(400), rng.uniform(size=400)
    frame = pd.DataFrame(
        {"load": load, "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")}
    )
    f = np.sin(2 * np.pi * day / 7) + np.cos(2 * np.pi * day / 30.4) + 3 * load**2
    post = kriga.fit(frame[:300], f[:300] + rng.normal(0, 0.2, 300))
    assert sorted(cycle.period for cycle in post.report.cycles) == pytest.approx(
        [7, 30.4], rel=0.01
    )
    assert post.report.validation.method == "forward in time"
    assert rmse(post, frame[300:], f[300:]) < 0.15


def test_labels_become_categories():
    X, y, new, truth = surface(0, inputs=2)
    shifts = {"north": 0, "south": 5, "east": -2}
    kinds = np.resize(list(shifts), 110)
    frame = pd.DataFrame(np.vstack([X, new]), columns=["a", "b"]).assign(kind=kinds)
    shift = frame["kind"].map(shifts).to_numpy(float)
    post = kriga.fit(frame[:80], y + shift[:80])
    assert "category(kind" in post.kernel.formula
    assert rmse(post, frame[80:], truth + shift[80:]) < 0.1


@pytest.mark.parametrize(
    "extra",
    [
        {"n": np.arange(80)},
        {"sampleId": np.arange(80) * 37 + 10_000},
        {"name": [f"s{i}" for i in range(80)]},
    ],
)
def test_identifiers_are_set_aside_even_in_a_table_sorted_by_the_target(extra):
    X, y, new, _ = surface(0, inputs=2)
    frame = pd.DataFrame(X[y.argsort()], columns=["a", "b"])
    post = kriga.fit(frame.assign(**extra), np.sort(y))
    assert post.report.inputs == ["a", "b"]
    assert next(iter(extra)) in post.report.notes[0]
    assert_allclose(post.predict(new).mean, kriga.fit(frame, np.sort(y)).predict(new).mean)


def test_an_identifier_is_kept_on_request():
    X, y, _, _ = surface(0, inputs=2)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(id=range(80))
    assert kriga.fit(frame, y, keep_inputs=True).report.inputs == ["a", "b", "id"]


def test_stations_get_a_climate_beside_their_weather():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.tile(rng.uniform(0, 10, (15, 2)), (30, 1)), np.arange(450) // 15])
    truth = kriga.GP("matern52(0, 1, length=1.5) + matern52(length=[8, 8, 4], sd=0.5)", noise=0.05)
    y = truth.sample(X, seed=0, noisy=True)[0]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(X[:, 2], "D")
    post = kriga.fit({"east": X[:, 0], "north": X[:, 1], "day": days}, y)
    assert post.loo().score(y).rmse < 1.05 * truth.condition(X, y).loo().score(y).rmse


def test_a_counter_that_explains_the_target_stays():
    X, y, _, _ = surface(0, inputs=2)
    post = kriga.fit(np.column_stack([np.arange(80), X]), y + 2 * np.sin(np.arange(80) / 8))
    assert post.report.inputs == ["x0", "x1", "x2"]


def test_the_log_scale_is_taken_only_where_it_is_clearly_better():
    X, y, _, _ = surface(0, inputs=2)
    assert kriga.fit(X, np.exp(2 * y)).transform == "log"
    assert kriga.fit(X, y + 1.5).transform == "none"
    assert kriga.GP("rbf()").fit(X, np.exp(2 * y)).transform == "none"
    assert kriga.fit(X, np.exp(2 * y), 0.1).transform == "none"
    with pytest.raises(kriga.DataError, match="logarithm"):
        kriga.fit(X, y, transform="log")


def test_several_targets_each_use_their_own_rows():
    X, y, new, _ = surface(0)
    both = np.column_stack([y, np.where(np.arange(80) % 3, -2 * y, np.nan)])
    post = kriga.deserialize(kriga.fit(X, both, joint=False).serialize())
    for j, present in enumerate(~np.isnan(both.T)):
        alone = kriga.fit(X[present], both[present, j]).predict(new)
        assert_allclose(post.predict(new).upper[:, j], alone.upper, 1e-12)


@pytest.mark.parametrize("rows", [15, 400])
def test_uncertain_hyperparameters_widen_the_intervals(rows):
    X, y, new, _ = surface(0, rows)
    honest, plug_in = (kriga.fit(X, y, plug_in=choice).predict(new) for choice in (False, True))
    assert (np.abs(honest.mean - plug_in.mean) < honest.sd_f).all()
    widening = np.mean(honest.sd_f / plug_in.sd_f)
    assert (1.1 < widening < 3) if rows == 15 else (1.005 < widening < 1.5)


def test_the_summary_says_when_nothing_was_found_and_names_an_outlier():
    X, y, _, _ = surface(0)
    assert "no better than the plain mean" in str(
        kriga.fit(X, np.random.default_rng(1).normal(size=80))
    )
    y[17] += 2
    report = kriga.fit(X, y).report
    assert report.validation.beats_baseline
    assert [misfit.row for misfit in report.discounted] == ["row 17"]
    assert report.relevance[-1].input == "x1"


def test_co2_forecast(data_file):
    frame = pd.read_csv(data_file("co2_mauna_loa_monthly.csv"), parse_dates=["month"])
    past, future = frame[frame.month < "2016"], frame[frame.month >= "2016"]
    post = kriga.fit(past[["month"]], past.co2_ppm)
    assert post.report.cycles[0].period == pytest.approx(365.24, rel=0.005)
    assert rmse(post, future[["month"]], future.co2_ppm) < 4


def test_airline_forecast_with_its_time_in_two_columns(data_file):
    frame = pd.read_csv(data_file("airline_passengers.csv"), parse_dates=["month"])
    y = frame.pop("passengers_thousands")
    post = kriga.fit(frame[:-24], y[:-24])
    assert post.report.inputs == ["month"]
    assert rmse(post, frame[-24:], y[-24:]) < 32.5


def test_meuse_zinc_is_modelled_on_the_log_scale(data_file):
    frame = pd.read_csv(data_file("meuse.csv"))
    post = kriga.fit(frame[["x_m", "y_m"]], frame.zinc_ppm)
    assert post.transform == "log"
    assert post.cv().scores.nll < 6.35


@pytest.mark.parametrize("amount", [1, np.random.default_rng(1).gamma(2, 5, 400).round(1)])
def test_repeats_that_agree_on_a_common_value_are_no_copies(amount):
    x = np.repeat(np.arange(10.0), 40)
    y = np.where(np.random.default_rng(0).random(400) < 0.06, amount, 0)
    post = kriga.fit(x, y)
    assert post.predict(x).mean.mean() == pytest.approx(y.mean(), rel=0.1)
    assert post.report.validation.method == "repeats together"


def test_a_new_row_that_disputes_copies_brings_them_back():
    X, y, new, _ = surface(0)
    post = kriga.fit(np.vstack([X, X]), np.tile(y, 2)).update(X[:1], y[:1] + 0.1)
    assert np.flatnonzero(post.alpha[80:]).tolist() == [0, 80]
    assert_allclose(post.predict(new).sd_y, kriga.deserialize(post.serialize()).predict(new).sd_y)


def test_a_dose_that_rises_by_one_is_an_input():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": np.arange(1, 21), "temp": rng.normal(size=20)})
    assert (
        rmse(kriga.fit(frame, 2 * frame.dose + rng.normal(0, 0.2, 20)), frame, 2 * frame.dose) < 0.3
    )


def test_a_running_total_beside_a_date_is_an_input():
    km = np.random.default_rng(0).exponential(10, 100).cumsum()
    frame = pd.DataFrame({"date": pd.date_range("2020", periods=100), "km": km})
    assert kriga.fit(frame, km + np.resize([0.1, -0.1], 100)).report.inputs == ["date", "km"]


def test_a_target_among_the_inputs_or_a_saturated_mean_is_refused():
    frame = pd.DataFrame(surface(0)[0], columns=["a", "b", "c"])
    with pytest.raises(kriga.DataError, match="'c' is also among the inputs"):
        kriga.fit(frame, frame.c)
    with pytest.raises(kriga.DataError, match="as many coefficients as there are rows"):
        kriga.GP(mean="linear").fit([0, 1], [1, 3])


def test_a_line_with_growing_scatter_is_forecast_as_a_line():
    months = pd.DataFrame({"month": pd.date_range("2000", periods=84, freq="MS")})
    line = 10 + 2 * np.arange(84)
    for seed in range(5):
        y = line * (1 + np.random.default_rng(seed).normal(0, 0.05, 84))
        assert rmse(kriga.fit(months[:60], y[:60]), months[60:], line[60:]) < 12


@pytest.mark.parametrize("other", [3, -10])
def test_each_label_may_have_its_own_cycle(other):
    frame = pd.DataFrame({"month": pd.date_range("2000", periods=72, freq="MS").repeat(2)})
    frame["site"] = ["north", "south"] * 72
    f = np.tile([10, other], 72) * np.cos(2 * np.pi * (np.arange(144) // 2) / 12)
    y = f + np.random.default_rng(0).normal(0, 0.5, 144)
    assert rmse(kriga.fit(frame[:120], y[:120]), frame[120:], f[120:]) < 0.7
