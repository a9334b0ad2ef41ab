"""The command and the package read the same columns alike, and give the same results."""

import numpy as np
import pandas as pd

import kriga


def test_several_targets_share_one_outside(run, write):
    x = np.linspace(0, 10, 30)
    a, b = np.sin(x) + np.random.default_rng(0).normal(0, 0.1, (2, 30))
    post = kriga.fit({"x": x}, {"a": a, "b": np.where(x < 5, b, np.nan)})
    post.save("m.kriga")
    write("new.csv", x=[2, 8, 12])
    theirs = run("predict m.kriga new.csv")
    ours = post.predict(pd.read_csv("new.csv")).to_dict()
    assert ["x", *ours] == theirs.header
    assert ours["outside"].tolist() == theirs["outside"].tolist() == [0, 1, 1]
