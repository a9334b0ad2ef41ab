import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

HOSTILE = "<img src=x onerror=alert(1)>'&amp;"

# Opens each page in a frame of each width, and reports what a reader would see.
VIEWER = """<pre></pre><script>
const view = (page, width) => new Promise(done => {
  const frame = Object.assign(document.createElement("iframe"), {src: page, width, height: 900});
  frame.onload = async () => {
    const all = selector => [...frame.contentDocument.querySelectorAll(selector)];
    const box = element => element.getBoundingClientRect();
    const labels = svg => [...svg.querySelectorAll("text")].map(box).filter(b => b.width > 0);
    const meets = a => b => a !== b && a.left < b.right && b.left < a.right &&
                            a.top < b.bottom - 3 && b.top < a.bottom - 3;
    await Promise.all(all("image").map(image => image.decode()));
    const root = frame.contentDocument.documentElement;
    done({
      page, width,
      overflow: root.scrollWidth - root.clientWidth,
      smallest: Math.min(...all("figure").flatMap(labels).map(b => b.height)),
      collisions: all("figure").map(labels).filter(l => l.some(a => l.some(meets(a)))).length,
      blank: all("figure").filter(f => ![...f.querySelectorAll(".frame path, image")]
                                         .some(mark => box(mark).width > 50)).length,
      foreign: all("script, img, iframe").length,
      requests: frame.contentWindow.performance.getEntriesByType("resource").length,
      headings: all("h1, h2").map(h => h.textContent),
      text: all("text").map(t => t.textContent),
    });
  };
  document.body.append(frame);
});
Promise.all(PAGES.flatMap(page => [view(page, 360), view(page, 1200)]))
  .then(views => document.querySelector("pre").textContent = JSON.stringify(views));
</script>"""


def view_in_chromium(pages):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("needs Chromium")
    Path("viewer.html").write_text(VIEWER.replace("PAGES", json.dumps(pages)))
    options = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
    options += " --allow-file-access-from-files --virtual-time-budget=20000 --user-data-dir=profile"
    arguments = [browser, *options.split(), Path("viewer.html").resolve().as_uri()]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True, timeout=120)
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", done.stdout, re.DOTALL)[1]))


def test_pages_read_well_on_a_desk_and_a_phone(run, write):
    random = np.random.default_rng(0)
    a, b = random.uniform(size=(2, 300))
    day = np.arange(300)
    y = np.sin(day / 5) + day / 100 + 0.1 * random.normal(size=300)
    write("series.csv", day=np.datetime64("2023-01-01") + day, y=y)
    write("map.csv", east=181000 + 3000 * a, north=330000 + 4000 * b, y=np.sin(5 * a) + b + y / 20)
    write(
        "many.csv",
        a=a * 1e-9,
        b=b,
        k=np.where(day % 2, "<b>x", "y"),
        **{HOSTILE: a * b + day % 2 + y / 20},
    )
    run("fit series.csv --y y --kernel matern52+linear --report series.html")
    run("fit map.csv --y y --kernel rbf --report map.html")
    run("fit many.csv --report many.html --y", HOSTILE)
    soils = np.array(["coarse sand", "heavy clay", "silty loam", "<i>peat"])
    write("soils.csv", a=a, b=b, soil=soils[2 * (a > 0.5) + (b > 0.5)])
    write("lead.csv", a=a, lead=[f"{v:.2f}" if v > 1 else "<1" for v in np.exp(6 * a + y - 2)])
    given = "--kernel rbf(length=0.3,sd=3) --no-learn"
    run(f"fit soils.csv --y soil {given} --report soils.html")
    run(f"fit lead.csv --y lead {given} --noise 1 --transform log --report lead.html")
    site = day % 10
    write(
        "net.csv",
        station=np.char.add("Station ", site.astype(str)),
        x_km=a[site],
        y_km=b[site],
        day=day // 10,
        y=y,
    )
    run(f"fit net.csv --y y --x x_km,y_km,day {given} --noise 1 --report net.html --title", HOSTILE)
    expected = {
        "net.html": ([HOSTILE, "Maps", "Curves by site", "Variogram"], "Station 0"),
        "soils.html": (["soil from a and b", "Maps"], "0.4"),
        "lead.html": (["lead from a", "The fit"], "0.4"),
        "series.html": (["y from day", "The fit", "Components"], "2023-07"),
        "map.html": (["y from east and north", "Maps", "Variogram"], "332000"),
        "many.html": ([f"{HOSTILE} from 3 inputs", "Each input's effect"], "<b>x"),
    }

    views = view_in_chromium(list(expected))
    assert len(views) == 12
    for view in views:
        headings, tick = expected[view["page"]]
        assert set(view["headings"]) >= {*headings, "Checks", "The model"}
        assert tick in view["text"]
        assert view["smallest"] >= 12
        faults = {
            key: view[key] for key in ("overflow", "collisions", "blank", "foreign", "requests")
        }
        assert not any(faults.values()), (view["page"], view["width"], faults)


def test_a_page_of_many_rows_and_targets_stays_small(run):
    rows = np.random.default_rng(1).uniform(size=(60_000, 8))
    np.savetxt("big.csv", rows, fmt="%.5f", header="a b c d e f g h")
    run("fit big.csv --y c,d,e,f,g,h --kernel linear --noise 0.3 --no-learn --report big.html")
    page = Path("big.html").read_text()
    assert len(page.encode()) < 2_000_000
    assert page.count("<article") == 6
    assert "Not drawn" not in page
    assert "http" not in page.replace("http-equiv", "")


@pytest.mark.parametrize("table", ["x,y\n1,2\n", "x,y\n1,7\n2,7\n3,7\n", "x,z,y\n1,0,1\n2,0,3\n"])
def test_degenerate_data_still_get_a_page(run, table):
    run("fit - --y y --kernel rbf --noise 0 --no-learn --report p.html", stdin=table.encode())
    page = re.sub('base64,[^"]*', "", Path("p.html").read_text())
    assert "<figure" in page
    assert not re.search(r"\b(nan|inf)\b", page)


def pins_of(page):
    return {pins.count("M") for pins in re.findall(r'<path class="pin" [^>]* d="([^"]*)"', page)}


def test_a_map_names_its_date_and_shows_that_dates_observations(run, write):
    random = np.random.default_rng(0)
    lat, lon = np.tile(random.uniform(50, 52, (2, 12)), 11)
    day = np.arange(132) // 12
    dates = [f"2024-03-{d + 1:02}" for d in day]
    write("a.csv", lat=lat, lon=lon, date=dates, y=lat + 4 * day + random.normal(0, 0.5, 132))
    run("fit a.csv --y y --lat-lon lat,lon --report a.html")
    page = Path("a.html").read_text()
    assert "The maps are for date = 2024-03-06, and show the observations made there." in page
    assert pins_of(page) == {12}
    assert re.findall("<h3>(2024-.*?)</h3>", page)[::3] == ["2024-03-01", "2024-03-11"]


def test_a_value_that_a_few_sites_share_hides_no_others(run, write):
    random = np.random.default_rng(0)
    lat, lon = random.uniform(50, 52, (2, 40))
    write("a.csv", lat=lat, lon=lon, height=np.arange(40) // 4, y=lat + lon)
    run("fit a.csv --y y --lat-lon lat,lon --kernel rbf --noise 0.1 --no-learn --report a.html")
    assert pins_of(Path("a.html").read_text()) == {40}


@pytest.mark.parametrize(
    ("sign", "options", "words"),
    [
        (1, "--likelihood poisson", "%) per unit"),
        (1, "--transform log", "%) per unit"),
        (-1, "--transform log", "further down than up"),
    ],
)
def test_the_summary_speaks_of_the_modelled_scale(run, write, sign, options, words):
    write("a.csv", x=range(8), y=sign * np.array([2, 3, 5, 9, 12, 21, 35, 50]))
    run(f"fit a.csv --y y --kernel linear {options} --report a.html")
    page = Path("a.html").read_text()
    assert words in page
    assert ("%) per unit" in page) == (sign > 0)


def test_a_limit_that_fits_badly_is_shown_as_one(run, write):
    write("a.csv", x=range(8), y=[5, 5, 5, "<1", 5, 5, 5, 5])
    run("fit a.csv --y y --kernel rbf(length=9) --noise 0.5 --no-learn --report a.html")
    page = Path("a.html").read_text()
    assert "<td>line 5</td><td>3</td><td>at most 1</td>" in page
    assert "one distribution for all rows" in page


def test_numbers_taken_as_labels_get_curves_and_no_map(run, write):
    t, pen = np.tile(np.arange(8), 3), np.repeat([101, 202, 907], 8)
    write("a.csv", t=t, pen=pen, y=np.sin(t) + pen % 5)
    run("fit a.csv --y y --kernel rbf(t)+category(pen) --report a.html")
    page = Path("a.html").read_text()
    assert "Maps" not in page
    assert "<h3>pen 907</h3>" in page
    assert "<span>category (pen)</span>" in page


def test_a_warped_input_has_a_warped_axis(run, write):
    dose = np.geomspace(0.01, 100, 21)
    write("a.csv", dose=dose, y=8 / (1 + dose) + np.resize([0.1, -0.1], 21))
    run("fit a.csv --y y --kernel rbf(log(dose)) --report a.html")
    page = Path("a.html").read_text()
    assert "Not drawn" not in page
    assert re.search(r'<text x="50.00%"[^>]*>1</text>', page)
    assert ">0.1</text>" in page
