import html
import re
from pathlib import Path

import numpy as np
import pytest

HOSTILE = "<img src=x onerror=alert(1)>"


def page_of(run, words, *more):
    done = run(f"suggest {words} --report page.html", *more)
    page = Path("page.html").read_text()
    return done, page, re.findall("<h2>(.*?)</h2>", page)


def table_under(page, heading):
    part = page.split(f"<h2>{heading}</h2>")[1].split("</section>")[0].replace("<wbr>", "")
    rows = re.findall("<tr>(.*?)</tr>", part)
    return [[html.unescape(cell) for cell in re.findall("<t[hd]>(.*?)</t", row)] for row in rows]


@pytest.fixture
def runs(write):
    random = np.random.default_rng(0)
    a, b = random.uniform(0, 1, (2, 16)).round(3)
    gain = (5 * a + b / 5).round(3)
    cells = [*gain[:14], "failed", ""]
    kind = [HOSTILE, "plain"] * 8
    write("runs.csv", a=a, b=b, kind=kind, gain=cells, waste=[*a[:14], "", ""])
    return a[:14], gain[:14]


def test_the_best_run_that_meets_the_requirement_leads(run, runs):
    a, gain = runs
    words = "runs.csv --y gain --goal max --x a,b,kind --require waste<=0.7 -n 2"
    done, page, headings = page_of(run, words, "--title", HOSTILE)
    assert headings == [
        *("The best settings", "Progress", "To run next", "Where the runs are", "What matters")
    ]
    best = np.argmax(np.where(a <= 0.7, gain, -1))
    header, first, *others = table_under(page, "The best settings")
    assert header[:6] == ["run", "a", "b", "kind", "gain", "waste"]
    assert (first[0], float(first[4]), len(others)) == (str(best + 1), gain[best], 4)
    listed = [float(row[1]) for row in table_under(page, "To run next")[1:]]
    assert listed == pytest.approx(done["a"], abs=1e-4)
    assert "runs finished; 1 running; 1 failed" in page
    assert re.search('class="bars">\n<span>a</span>.*?<span>(9\\d|100)%', page)
    assert "<img" not in page
    assert HOSTILE in html.unescape(page)


def test_two_goals_show_their_front(run, runs):
    _, page, headings = page_of(run, "runs.csv --y gain,waste --goal max,min --x a,b --front f.csv")
    assert "Trade-offs" in headings
    front = Path("f.csv").read_text().splitlines()
    assert len(table_under(page, "The best settings")) == len(front)


def test_there_is_a_page_with_no_runs_and_with_none_that_count(run, runs):
    _, page, headings = page_of(run, "--range a=0:1 b=0.01:1:log -n 6")
    assert headings == ["To run next", "Where the runs are"]
    assert len(table_under(page, "To run next")) == 7
    _, page, headings = page_of(run, "runs.csv --y gain --goal max --x a,b --require waste<=-1")
    assert "No run has met the requirements yet" in page
    assert "The best settings" not in headings
