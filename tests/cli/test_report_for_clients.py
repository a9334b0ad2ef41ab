"""What the page says of places, groups, rows and several targets, read back from its markup."""

import base64
import html
import io
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

FIELD = "--kernel matern12(x_m,y_m,length=300,sd=2) --noise 0.5 --no-learn"


def page_of(name="a.html"):
    page = Path(name).read_text()
    assert "Not drawn" not in page
    return page


def open_text(page):
    """What a reader sees without opening anything."""
    page = re.sub("<(details|style)>.*?</\\1>", "", page, flags=re.DOTALL)
    return html.unescape(re.sub("<[^>]*>", " ", page))


def figure(page, title):
    return next(f for f in page.split("<figure") if f"<h3>{title}" in f).partition("</figure>")[0]


def lookup(figure):
    """A map's pixel at a place, located by the map's own ticks."""
    image = imread(io.BytesIO(base64.b64decode(re.search('base64,([^"]*)', figure)[1])))
    frame = figure.partition("<rect")[0]
    lines = [
        np.polyfit(*np.array(re.findall(pattern, frame), float).T[::-1], 1) / 100
        for pattern in (rf'<text {axis}="([\d.]+)%"[^>]*>(\d+)<' for axis in "xy")
    ]
    aspect = float(re.search(r"aspect-ratio:([\d.]+)", figure)[1])
    assert aspect == pytest.approx(-lines[1][0] / lines[0][0], rel=0.01)
    height, width = image.shape[:2]
    return lambda x, y: image[
        int(height * np.polyval(lines[1], y)), int(width * np.polyval(lines[0], x))
    ]


def variogram_table(page):
    table = page.partition("The variogram as a table")[2].partition("</table>")[0]
    cells = re.findall("<td>(.*?)</td>", re.sub("<wbr>|,", "", table))
    return np.array(cells, float).reshape(-1, 4).T


@pytest.fixture
def survey(rng):
    """Sites in the shape of an L, and a draw of FIELD at them."""
    sites = rng.uniform(0, 3000, (600, 2)).round()
    sites = sites[(sites < 1200).any(axis=1)]
    apart = np.linalg.norm(sites[:, None] - sites, axis=2)
    covariance = 4 * np.exp(-apart / 300) + 0.25 * np.eye(len(sites))
    return *sites.T, np.linalg.cholesky(covariance) @ rng.normal(size=len(sites)), apart


def test_a_map_with_a_covariate_shows_its_effect_only_near_the_sites(run, write, survey):
    x, y, z, _ = survey
    soil = np.where(x > 2000, "clay", "sand")
    write("a.csv", x_m=x, y_m=y, soil=soil, zinc=z + 40 * (soil == "clay"))
    kernel = "matern12(x_m,y_m,length=300,sd=2)+category(soil,sd=30)"
    run(f"fit a.csv --y zinc --kernel {kernel} --noise .5 --no-learn --above 20,90 --report a.html")
    page = page_of()
    assert "soil, known only at the sites" in page
    assert "no official limit" not in page
    assert "Nowhere" in figure(page, "Chance of exceeding 90")
    chance = figure(page, "Chance of exceeding 20")
    assert int(re.search(r"(\d+)% of the mapped area", chance)[1]) == pytest.approx(23, abs=4)
    at = lookup(chance)
    assert at(2500, 600)[1] < 0.1 < 0.9 < at(600, 2500)[1]
    for title in ("Estimated zinc", "Uncertainty", "Chance of exceeding 20"):
        at = lookup(figure(page, title))
        assert (at(600, 600)[3], at(2500, 2500)[3]) == (1, 0)
    doubt = lookup(figure(page, "Uncertainty"))
    across = [min(doubt(east, north)[1] for east in range(1900, 2100, 10)) for north in (300, 900)]
    inland = np.argmin(np.hypot(x - 600, y - 600))
    assert max(across) < doubt(x[inland], y[inland])[1] - 0.2


def test_the_variogram_is_that_of_the_rows_and_of_the_kernel(run, write, survey):
    x, y, z, apart = survey
    write("a.csv", x_m=x, y_m=y, zinc=np.exp(z))
    run(f"fit a.csv --y zinc {FIELD} --transform log --report a.html")
    page = page_of()
    distance, pairs, observed, model = variogram_table(page)
    upper = np.triu_indices(len(z), 1)
    order = np.argsort(apart[upper])
    halves = (np.subtract.outer(z, z)[upper] ** 2 / 2)[order]
    classes = np.split(halves, np.cumsum(pairs).astype(int))[:-1]
    assert observed == pytest.approx([one.mean() for one in classes], rel=1e-3)
    assert model == pytest.approx(0.25 + 4 * (1 - np.exp(-distance / 300)), rel=2e-3)
    assert "is no official limit" in page


def test_an_ellipse_is_given_in_the_usual_words(run, write, survey):
    x, y, z, _ = survey
    write("a.csv", x_m=x, y_m=y, zinc=z)
    kernel = "matern12(x_m,y_m,length=[300,100],angle=30,sd=2)"
    run(f"fit a.csv --y zinc --kernel {kernel} --noise 0.5 --no-learn --report a.html")
    page = page_of()
    figures = dict(re.findall("<strong>(.*?)</strong><b>(.*?)</b>", page))
    assert figures == {
        "Nugget": "0.25",
        "Sill": "4.25",
        "Range": "899 m",
        "Azimuth": "30° (NNE–SSW)",
    }
    assert "300 m across it" in page
    assert "<h3>ESE–WNW (120°)</h3>" in page


def test_the_variogram_is_after_the_covariates(run, write, survey, rng):
    x, y, z, _ = survey
    height = rng.normal(size=len(z))
    write("a.csv", x_m=x, y_m=y, height=height, zinc=z + 10 * height)
    write("b.csv", x_m=x, y_m=y, zinc=z)
    kernel = "matern12(x_m,y_m,length=300,sd=2)+linear(height,sd=10)"
    run(f"fit a.csv --y zinc --kernel {kernel} --noise 0.5 --no-learn --report a.html")
    run(f"fit b.csv --y zinc {FIELD} --report b.html")
    assert variogram_table(page_of()) == pytest.approx(variogram_table(page_of("b.html")), rel=0.03)


def test_the_variogram_of_counts_is_that_of_their_rate(run, write, survey, rng):
    x, y, z, _ = survey
    write("a.csv", x_m=x, y_m=y, seen=rng.poisson(np.exp(z / 2 + 2)))
    write("b.csv", x_m=x, y_m=y, seen=z / 2)
    given = "--y seen --kernel matern12(x_m,y_m,length=300,sd=1) --noise 0.25 --no-learn"
    run(f"fit a.csv {given} --likelihood poisson --report a.html")
    run(f"fit b.csv {given} --report b.html")
    assert variogram_table(page_of()) == pytest.approx(variogram_table(page_of("b.html")), rel=0.15)


def test_rows_go_by_their_identifier_and_the_words_are_plain(run, write, survey):
    x, y, z, _ = (values[:80] for values in survey)
    z[17] += 12
    names = [f"<B{k}>" for k in range(80)]
    write("a.csv", owner=[f"P{k}" for k in range(80)], hole=names, x_m=x, y_m=y, lead=z / 7e5)
    fit = "fit a.csv --y lead --x x_m,y_m --kernel matern12 --report a.html"
    run(f"{fit} --exclude owner -o m.kriga")
    run("show m.kriga --report b.html")
    assert page_of() == page_of("b.html")
    text = open_text(page_of())
    assert re.search(rf"hole .*<B17>\s+{x[17]:.0f}\s+{y[17]:.0f}", text, re.DOTALL)
    jargon = r"line \d|kernel|hyperparam|matern|log loss|RMS|\bsds?\b|held-out|\d{10}|\de[-+]\d"
    assert not re.search(jargon, text)
    run(f"{fit} --id owner")
    assert "<td>P17</td>" in page_of()


def test_a_formula_has_no_long_numbers(run, wave):
    kernel = "linear(center=4.123456789012)"
    run(f"fit wave.csv --y y --kernel {kernel} --no-learn --noise 1 --report a.html")
    assert "center=4.123457," in page_of()


def test_each_group_has_a_curve_through_its_own_rows(run, write, rng):
    day, chick = np.tile(np.arange(8), 14), np.repeat(np.arange(14), 8)
    weight = day * (1 + chick % 2 + chick / 20) + rng.normal(0, 0.05, 112)
    diet = np.where(chick % 2, "<rich>", "lean")
    write("a.csv", day=day, chick=np.char.add("c", chick.astype(str)), diet=diet, weight=weight)
    run("fit a.csv --y weight --report a.html")
    page = page_of()
    assert "These are 12 of the 14" in page
    for title, rows in {"&#60;rich&#62;<": 56, "lean<": 56, "c0<": 8, "c13<": 8}.items():
        panel = figure(page, title)
        line, dots = (
            np.array(
                re.findall(r"(-?\d+) (-?\d+)", re.search(f'"{name}".*? d="(.*?)"', panel)[1]), int
            )
            for name in ("mean", "data")
        )
        assert len(dots) == rows
        assert np.mean(np.interp(dots[:, 0], *line.cumsum(axis=0).T) - dots[:, 1]) == pytest.approx(
            0, abs=20
        )


def test_many_targets_get_an_overview_and_a_few_in_detail(run, write):
    x = np.linspace(0, 1, 30)
    write("a.csv", x=x, **{f"t{k}": np.sin(3 * x + k / 20) for k in range(200)})
    targets = ",".join(f"t{k}" for k in range(200))
    run(f"fit a.csv --y {targets} --kernel rbf --noise 0.01 --no-learn -o m.kriga --report a.html")
    page = page_of()
    assert page.count("<article") == 3
    assert "The error along them" in page
    assert len(page) < 200_000
    run("show m.kriga --report a.html --details t7")
    assert re.findall('<article id="(.*?)"', page_of()) == ["target-7"]


def test_a_series_shows_the_chance_of_exceeding(run, wave):
    run("show wave.kriga --report a.html --above 0.5")
    assert "The chance that a new observation would exceed 0.5" in page_of()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--title x", "go with --report"),
        ("--above 1", "go with --report"),
        ("--report a.html --details z", "'z'"),
        ("--report a.html --above 1,2,3,4,5,6,7", "at most six"),
    ],
)
def test_options_that_cannot_be_met_are_refused(run, wave, options, words):
    assert words in run(f"show wave.kriga {options}", status=2).err


def test_the_page_states_a_step(run, write, rng):
    year = np.arange(1900, 1980)
    write("a.csv", year=year, flow=10 * (year >= 1930) + rng.normal(size=80))
    run("fit a.csv --y flow --report a.html")
    assert "Step in year at 1930" in open_text(page_of())


def test_a_network_s_page_states_its_error_at_hidden_sites(run, write, rng):
    x, y = rng.uniform(0, 1000, (2, 8)).repeat(12, axis=1)
    date = np.tile(np.datetime64("2024-01-01") + np.arange(12), 8)
    write("a.csv", x=x, y=y, date=date, wind=x / 300 + rng.normal(0, 0.2, 96))
    report = run("fit a.csv --y wind --report a.html --json").json
    error = re.search(r"To test the maps.*?off by ([\d.]+)", open_text(page_of()))[1]
    assert float(error) == pytest.approx(report["place_validation"]["scores"]["rmse"], rel=0.05)


def test_a_gain_within_chance_is_not_called_none(run, write):
    write("a.csv", x=range(6), y=[0, 2.5, 1, 3.5, 2, 4.5], z=[1.5, 0, 2, 0, 1, 0.5])
    given = "--kernel rbf(length=6,sd=2) --noise 1 --no-learn"
    out = run(f"fit a.csv --y y,z {given} --report a.html").out
    assert "beyond what chance can give" in out
    text = open_text(page_of())
    assert "For y they did better than the plain average, but by no more than chance" in text
    assert "this model did better than the plain average, but by no more than chance" in text
    assert "For z they did no better than the plain average." in text
