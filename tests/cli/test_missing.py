"""Tables with gaps among their inputs."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import kriga


def test_rows_with_gaps_are_kept_by_every_command_as_in_python(run, rng):
    table = pd.DataFrame(
        {"a": rng.uniform(0, 3, 90), "b": rng.normal(size=90), "kind": rng.choice(["p", "q"], 90)}
    )
    table["y"] = np.sin(table.a) + table.b + (table.kind == "p") + 0.1 * rng.normal(size=90)
    table.loc[:9, "a"], table.loc[8:14, "kind"], table.loc[[20, 80], "b"] = np.nan, None, np.nan
    table[:70].to_csv("old.csv", index=False)
    table[70:].to_csv("new.csv", index=False)

    fit = run("fit old.csv --y y -o m.kriga --report m.html --json")
    assert (fit.json["rows"], fit.err) == (70, "")
    assert "16 of 70 rows ('a' in 10, 'b' in 1, 'kind' in 7)" in " ".join(fit.json["notes"])
    assert not re.search(r"\b(nan|inf)\b", Path("m.html").read_text())
    held_out = run("cv m.kriga -o -")
    assert (held_out.texts("a").count(""), held_out.texts("kind").count("")) == (10, 7)
    assert "line 10" in run("cv m.kriga --group kind", status=1).err
    assert run("score m.kriga new.csv --json").json["rows"] == 20

    run("update m.kriga new.csv -o m.kriga")
    own = kriga.fit(table[:70].drop(columns="y"), table.y[:70]).update(table[70:], table.y[70:])
    p, expected = run("predict m.kriga old.csv"), own.predict(table[:70])
    assert_allclose(p["mean"], expected.mean, atol=1e-3)
    assert_allclose(p["upper"], expected.upper, atol=1e-3)
    assert p["sd_y"][20] > 4 * p["sd_y"][21]
