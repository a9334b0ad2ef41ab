"""Runs every python, sh and cpp snippet of the manual, page by page and in order.

A page runs in a scratch folder that holds a copy of examples/. Its Python snippets share one
namespace. A C++ snippet with a `main` is a program; the others of a page are joined into one, which
runs in the place of the last. Output is fenced as `text`, and commands not to be run as `console`.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "317ec96"
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def pages_in(root):
    return sorted([*root.glob("README.md"), *root.glob("docs/*.md")])


PAGES = pages_in(ROOT)


def snippets(page):
    """(language, line, code) of each, with C++ fragments joined."""
    text = page.read_text()
    found = [
        (match[2], text.count("\n", 0, match.start(3)), textwrap.dedent(match[3]))
        for match in FENCE.finditer(text)
        if match[2] in ("python", "sh", "cpp")
    ]
    fragments = [each for each in found if each[0] == "cpp" and "int main(" not in each[2]]
    if fragments:
        lines = "".join(code for _, _, code in fragments).splitlines()
        includes = [line for line in lines if line.startswith("#include")]
        body = [line for line in lines if line not in includes]
        program = ["#include <kriga/kriga.hpp>", *includes, "int main() {", *body, "}"]
        found[found.index(fragments[-1])] = ("cpp", fragments[-1][1], "\n".join(program))
    return [each for each in found if each not in fragments]


@pytest.fixture
def run_page(build_folder, monkeypatch, request):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("PYTHONPATH", str(build_folder / "python"))
    monkeypatch.setenv("PATH", f"{build_folder / 'bin'}:{Path(sys.executable).parent}", os.pathsep)

    def run(page, root, folder):
        shutil.copytree(root / "examples", folder / "examples")
        monkeypatch.chdir(folder)
        namespace = {"__name__": "__main__"}
        for language, line, code in snippets(page):
            if language == "python":
                exec(compile("\n" * line + code, str(page), "exec"), namespace)
                continue
            if language == "sh":
                command = ["bash", "-eu", "-c", code]
            else:
                source = folder / f"line_{line}.cpp"
                source.write_text(code)
                command = [request.getfixturevalue("compile_program")(source)]
            done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
            assert done.returncode == 0, f"{page.name}:{line}\n{done.stderr}"

    return run


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=lambda p: p.name)
def test_snippets_run(page, run_page, tmp_path):
    run_page(page, ROOT, tmp_path)


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first_release")
    command = ["git", "-C", ROOT, "archive", FIRST_RELEASE, "README.md", "docs", "examples"]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode != 0:
        pytest.skip("this checkout has no history")
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
    return folder


def test_snippets_of_the_first_release_still_run(first_release, run_page, tmp_path):
    pages = [page for page in pages_in(first_release) if snippets(page)]
    assert len(pages) > 10
    for page in pages:
        run_page(page, first_release, tmp_path / page.stem)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:\s]*)(?:#([^)]*))?\)", FENCE.sub("", page.read_text()))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
