"""How a table says what its target is: limits, classes, counts, weights and mistakes."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import kriga

GIVEN = "--y y --kernel matern32(length=3) --no-learn -o m.kriga"


def test_values_below_a_detection_limit_count_as_such(run, write, rng):
    ratios = []
    for _ in range(5):
        y = np.exp(rng.normal(-0.78, 0.8, 200))
        cells = [f"{value:.2f}" if value >= 0.5 else "<0.5" for value in y]
        write("a.csv", depth=rng.uniform(0, 10, 200), y=cells)
        run("fit a.csv --y y -o m.kriga")
        p = run("predict m.kriga --grid depth=5 --above 1")
        ratios.append((p["mean"][0] / y.mean(), p["p_above"][0] / np.mean(y > 1)))
    assert_allclose(np.median(ratios, axis=0), 1, atol=0.15)


def test_spikes_are_named_and_do_not_set_the_noise(run, write, rng):
    hour = np.arange(336)
    time = np.datetime64("2024-06-01T00:00") + 60 * hour
    clean = (
        8 + 2 * np.sin(2 * np.pi * hour / 24) + 0.4 * np.sin(hour / 40) + rng.normal(0, 0.1, 336)
    )
    spiked = clean.copy()
    spiked[[30, 95, 150]] = 31, 0.2, 24
    gap = hour // 24 == 8
    write("gap.csv", time=time[gap], oxygen=clean[gap])
    scores = []
    for values in (clean, spiked):
        write("a.csv", time=time[~gap], oxygen=values[~gap])
        summary = run("fit a.csv --y oxygen -o m.kriga --report a.html").out
        scores.append(run("score m.kriga gap.csv --json").json)
    assert scores[1]["crps"] < 1.2 * scores[0]["crps"]
    named = [misfit.row for misfit in kriga.load("m.kriga").report.discounted]
    for line in ("line 32", "line 97", "line 152"):
        assert any(line in row for row in named)
        assert line in summary
        assert line in Path("a.html").read_text().partition("discounted as mistakes")[2]


@pytest.mark.parametrize("options", ["", "--floor 0.4", "--floor 0.4 --missing <0.8"])
def test_an_outage_is_not_below_the_limit(run, write, rng, options):
    day = np.arange(365)
    truth = np.exp(0.5 - 2 * np.cos(2 * np.pi * day / 120))
    cells = [f"{v:.2f}" if v >= 0.8 else "<0.8" for v in truth * rng.lognormal(0, 0.2, 365)]
    cells[52:68] = [""] * 16
    write("a.csv", date=np.datetime64("2023-01-01") + day, no3=cells)
    assert "left out 16 of 365" in run(f"fit a.csv --y no3 -o m.kriga {options}").err
    assert run("predict m.kriga --grid date=2023-03-02")["mean"][0] == pytest.approx(12.4, rel=0.3)


def test_a_limit_is_scored_by_the_probability_beyond_it(run, write):
    write("a.csv", x=range(6), y=[1, "<0.5", 2, "≥ 3", 2.5, 1])
    write("b.csv", x=[1.5, 2.5, 4.5], y=["<=1", ">2", 2])
    run(f"fit a.csv {GIVEN} --noise 0.4")
    p = run("predict m.kriga b.csv")
    law = stats.norm(p["mean"], p["sd_y"])
    expected = -np.mean([law.logcdf(1)[0], law.logsf(2)[1], law.logpdf(2)[2]])
    assert run("score m.kriga b.csv --json").json["nll"] == pytest.approx(expected)


def test_flags_and_signs_say_the_same(run, write):
    write("signs.csv", x=range(6), y=["<1", 2, 2.5, ">3", 2, "<1.5"])
    write(
        "flags.csv",
        x=range(6),
        y=[1, 2, 2.5, 3, 2, 1.5],
        low=["yes", "no", "", "No", "", "TRUE"],
        high=[0, 0, "", 1, 0, 0],
    )
    results = []
    for table, options in (("signs.csv", ""), ("flags.csv", "--at-most low --at-least high")):
        run(f"fit {table} {GIVEN} --noise 0.3 {options}")
        run(f"update m.kriga {table} -o m.kriga")
        held_out = run("cv m.kriga -o -")
        assert held_out["at_most"].tolist() == [1, 0, 0, 0, 0, 1] * 2
        results.append((held_out.out, run(f"score m.kriga {table}").out))
    assert results[0] == results[1]


def test_a_count_below_five_is_at_most_four(run, write):
    cells = ["<5", 7, "<=5", ">8", 6]
    write("a.csv", x=range(5), y=cells)
    run(f"fit a.csv {GIVEN} --likelihood poisson")
    post = kriga.GP("matern32").condition(range(5), cells, exposure=1)
    assert run("cv m.kriga -o -")["observed"].tolist() == [4, 7, 5, 9, 6]
    assert post.training_targets.tolist() == [4, 7, 5, 9, 6]


def test_a_word_for_too_little_needs_its_limit(run, write):
    write("a.csv", x=range(5), y=["ND", "<0.3", 2, "", 3])
    assert "--floor" in run(f"fit a.csv {GIVEN} --noise 0.3", status=1).err
    assert "at most the floor" in run(f"fit a.csv {GIVEN} --noise 0.3 --floor 0.5").err
    run("update m.kriga a.csv -o m.kriga")
    held_out = run("cv m.kriga -o -")
    assert held_out["observed"].tolist() == [0.5, 0.3, 2, 3] * 2
    assert held_out["at_most"].tolist() == [1, 1, 0, 0] * 2


def test_a_weight_of_two_is_the_row_twice(run, write):
    write("weights.csv", x=[0, 1, 2, 3], y=[1, 3, 2, 9], w=[1, 2, 1, 0])
    write("twice.csv", x=[0, 1, 1, 2], y=[1, 3, 3, 2])
    results = []
    for table, options in (("weights.csv", "--weight w"), ("twice.csv", "")):
        run(f"fit {table} {GIVEN} --noise 0.5 {options}")
        score = run(f"score m.kriga {table} --json").json
        results.append([*run("predict m.kriga --grid x=0:4:5")["mean"], score["nll"]])
    assert_allclose(*results)


def test_a_blank_error_bar_costs_no_row(run, write):
    write("a.csv", x=range(4), y=[1, 3, 2, 4], sd=[0.5, "", 0.5, ""])
    assert run(f"fit a.csv {GIVEN} --noise 0.1 --y-error sd --json").json["rows"] == 4


def test_later_tables_supply_the_exposure_by_name(run, write):
    write("a.csv", x=range(5), hours=[1, 2, 4, 2, 1], y=[3, 5, 14, 9, 4])
    write("bare.csv", x=[2], y=[4])
    write("other.csv", x=[2, 2], y=[4, 1], effort=[3, ""])
    assert run(f"fit a.csv {GIVEN} --exposure hours --json").json["inputs"] == ["x"]
    bare = run("predict m.kriga bare.csv")
    assert "an exposure of 1" in bare.err
    rate = bare["mean"][0]
    assert run("predict m.kriga a.csv")["mean"][2] == pytest.approx(4 * rate)
    assert run("predict m.kriga bare.csv --exposure 5")["mean"] == pytest.approx([5 * rate])
    assert_allclose(run("predict m.kriga other.csv --exposure effort")["mean"], [3 * rate, np.nan])
    on_a_grid = run("predict m.kriga --grid x=2 hours=1,10")
    assert (on_a_grid["mean"], on_a_grid.err) == (pytest.approx([rate, 10 * rate]), "")
    assert "no column 'hours'" in run("score m.kriga bare.csv", status=1).err
    assert "no column 'hours'" in run("update m.kriga bare.csv -o m.kriga", status=1).err
    assert run("score m.kriga other.csv --exposure effort --json").json["rows"] == 1


def test_classes_have_their_own_columns_and_scores(run, write):
    write("a.csv", x=range(9), y=np.repeat(["sand", "clay", "loam"], 3))
    write("new.csv", x=[1, 4, ""], y=["Sand", "clay", "clay"])
    write("peat.csv", x=[1], y=["peat"])
    run(f"fit a.csv {GIVEN}")
    p = run("predict m.kriga new.csv")
    assert p.header == ["x", "y", "label", "p_clay", "p_loam", "p_sand", "outside"]
    assert p.texts("label")[:2] == ["sand", "clay"]
    assert p["p_loam"][2] == pytest.approx(1 / 3, abs=0.05)
    score = run("score m.kriga new.csv --json").json
    assert score["nll"] == pytest.approx(-np.log([p["p_sand"][0], p["p_clay"][1]]).mean())
    assert score["accuracy"] == 1
    assert "rmse" not in run("cv m.kriga").out
    assert "line 2: 'peat' is none of" in run("score m.kriga peat.csv", status=1).err


def test_the_mean_of_two_classes_is_the_probability_of_yes(run, write):
    write("a.csv", x=range(8), y=["Yes"] * 4 + ["no"] * 4)
    write("digits.csv", x=[0, 7], y=[1, 0])
    run(f"fit a.csv {GIVEN}")
    p = run("predict m.kriga digits.csv")
    assert_allclose(p["mean"], p["p_Yes"])
    assert p.texts("label") == ["Yes", "no"]
    assert run("score m.kriga digits.csv --json").json["accuracy"] == 1


def test_a_number_is_no_new_class_among_words(run, write):
    write("a.csv", x=range(4), y=["no", "no", "yes", "yes"])
    write("more.csv", x=[5, 6], y=[1, 7])
    run(f"fit a.csv {GIVEN}")
    assert "line 3: '7' is a number" in run("update m.kriga more.csv -o m.kriga", status=1).err


def test_classes_stay_text_in_tables_and_pages(run, write):
    write("a.csv", x=range(9), y=np.repeat(["=1+1", "<script>", "@a"], 3))
    run(f"fit a.csv {GIVEN} --report a.html")
    p = run("predict m.kriga a.csv")
    assert p.texts("label")[1::3] == ["'=1+1", "<script>", "'@a"]
    assert run("cv m.kriga -o -").texts("observed")[0] == "'=1+1"
    assert set(run("sample m.kriga a.csv").texts("sample_1")) <= set(p.texts("label"))
    assert run("score m.kriga - --json", stdin=p.out.encode()).json["accuracy"] == 1
    run("invert m.kriga a.csv --report b.html")
    for page in ("a.html", "b.html"):
        assert "&#60;script&#62;" in Path(page).read_text()
        assert "<script" not in Path(page).read_text()


def test_a_discounted_row_is_named_by_its_identifier(run, write, rng):
    x = rng.uniform(0, 10, 80)
    y = np.sin(x) + rng.normal(0, 0.15, 80)
    y[17] = 95
    write("a.csv", sample_id=[f"<S-{k}>" for k in range(80)], x=x, y=y)
    assert "line 19, sample_id <S-17>" in run("fit a.csv --y y --report a.html").out
    assert "<td>&#60;S-17&#62;</td>" in Path("a.html").read_text()


@pytest.mark.parametrize("subcommand", ["score", "invert", "update -o m.kriga"])
@pytest.mark.parametrize(
    ("count", "why"), [(-1, "negative"), (6, "more successes"), (0.5, "whole")]
)
def test_a_later_count_that_cannot_be_is_named(run, write, subcommand, count, why):
    write("a.csv", x=range(4), n=[5] * 4, y=[0, 1, 4, 5])
    write("b.csv", x=[1, 2], n=[5, 5], y=[2, count])
    run(f"fit a.csv {GIVEN} --trials n")
    error = run(f"{subcommand} m.kriga b.csv", status=1).err
    assert "line 3" in error
    assert why in error


def test_quantiles_and_the_functions_interval(run, wave):
    mean, sd = wave[2]([2.5])
    p = run("predict wave.kriga --grid x=2.5 --quantiles 0.1,0.5 --interval function --level 0.8")
    assert_allclose(p["quantile_0.1"], stats.norm.ppf(0.1, mean, np.hypot(sd, 0.1)))
    assert_allclose(p["quantile_0.5"], mean)
    assert_allclose(p["upper"], stats.norm.ppf(0.9, mean, sd))


@pytest.mark.parametrize(
    ("cells", "options", "status", "message"),
    [
        ([1, -2, 3, 4], "--likelihood poisson", 1, "line 3"),
        ([1, 2, 7, 4], "--trials n", 1, "line 4"),
        (["a", "a", "a", "a"], "", 1, "class"),
        (["a", "b", "a", "b"], "--likelihood poisson", 1, "line 2: 'a' is not a number"),
        (["<1", "<2", "<1", "<1"], "", 1, "censored"),
        ([1, 2, 3, 12], "--range 0:10", 1, "line 5"),
        ([1, 2, 3, 4], "--at-most n", 1, "line 2: '5' is no flag"),
        ([1, 2, 3, 4], "--trials n --x x,n", 2, "given as the trials"),
        ([1, 2, 3, 4], "--range 5", 2, "LOW:HIGH"),
        ([1, 2, 3, 4], "--likelihood poison", 2, "poisson"),
        ([1, 2, 3, 4], "--noise vary", 2, "varying"),
    ],
)
def test_bad_targets_are_named(run, write, cells, options, status, message):
    write("a.csv", x=range(4), n=[5] * 4, y=cells)
    assert message in run(f"fit a.csv --y y {options}", status=status).err
