import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest


class Result:
    def __init__(self, done):
        self.out = done.stdout.decode()
        self.err = done.stderr.decode()

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

    @property
    def header(self):
        return next(csv.reader(io.StringIO(self.out, newline="")))

    def texts(self, name):
        return [row[name] for row in self.rows]

    def __getitem__(self, name):
        return np.array([float(text or "nan") for text in self.texts(name)])


@pytest.fixture(scope="session")
def command():
    """The path of the command under test: KRIGA_COMMAND, or else kriga on PATH."""
    found = shutil.which(os.environ.get("KRIGA_COMMAND", "kriga"))
    assert found, "put kriga on PATH, or name it in KRIGA_COMMAND"
    return os.path.abspath(found)


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    """run("fit a.csv --y y", "--kernel", "a b") runs in a scratch folder and checks the status."""
    monkeypatch.chdir(tmp_path)

    def run_command(words, *more, status=0, stdin=b"", **options):
        arguments = [command, *words.split(), *map(str, more)]
        done = subprocess.run(
            arguments, input=stdin, capture_output=True, check=False, timeout=120, **options
        )
        assert done.returncode == status, done.stderr.decode()
        return Result(done)

    return run_command


@pytest.fixture
def write(tmp_path):
    """write("a.csv", x=[1, 2], y=[3, 4]) saves a clean table in the scratch folder."""

    def write_table(name, **columns):
        with Path(tmp_path, name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])

    return write_table


@pytest.fixture
def wave(run, write):
    """wave.csv, and wave.kriga at known hyperparameters; returns x, y and the exact posterior."""
    random = np.random.default_rng(0)
    x = np.sort(random.uniform(0, 10, 40))
    y = np.sin(x) + 0.1 * random.normal(size=40)
    write("wave.csv", x=x, y=y)
    run("fit wave.csv --y y --kernel rbf(length=1.5) --noise .1 --mean 0 --no-learn -o wave.kriga")

    def exact(new, rows=slice(None)):
        def k(a, b):
            return np.exp(-0.5 * (np.subtract.outer(a, b) / 1.5) ** 2)

        cross = k(x[rows], np.asarray(new, float))
        weights = np.linalg.solve(k(x[rows], x[rows]) + 0.01 * np.eye(len(cross)), cross)
        return weights.T @ y[rows], np.sqrt(1 - (weights * cross).sum(0))

    return x, y, exact
