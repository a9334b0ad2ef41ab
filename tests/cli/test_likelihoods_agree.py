"""For each kind of target, the command and the package give the same results throughout."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import kriga

# The target's column, the command's options, and the package's.
CASES = {
    "student": ("plain", "--likelihood student --shape 3", {"likelihood": "student", "shape": 3}),
    "varying noise": ("plain", "--noise varying", {"noise": "varying"}),
    "weights": ("plain", "--weight n --y-error sd", {"sample_weight": "n", "y_error": "sd"}),
    "signs": ("signed", "--transform log", {"transform": "log"}),
    "flags": ("plain", "--at-least flag", {"at_least": "flag"}),
    "rain": ("rain", "--transform sqrt --range 0:", {"transform": "sqrt", "y_range": (0, None)}),
    "shares": ("share", "--transform logit", {"transform": "logit"}),
    "yes and no": ("answer", "", {}),
    "booleans": ("flag", "", {}),
    "digits": ("digit", "--likelihood binomial", {"likelihood": "binomial"}),
    "trials": ("successes", "--trials n", {"trials": "n"}),
    "soils": ("soil", "", {}),
    "grades": ("grade", "--likelihood categorical", {"likelihood": "categorical"}),
    "poisson": ("count", "--likelihood poisson", {"likelihood": "poisson"}),
    "exposure": (
        "count",
        "--likelihood negative_binomial --exposure n",
        {"likelihood": "negative_binomial", "exposure": "n"},
    ),
}


def survey(random, rows):
    x = random.uniform(0, 10, rows)
    f, n = np.sin(x), random.integers(1, 6, rows)
    z = f + random.normal(0, 0.4, rows)
    third = np.digitize(z, [-0.4, 0.4])
    columns = {
        "x": x,
        "plot": np.arange(rows) % 4,
        "n": n,
        "sd": np.where(n > 2, 0.2, np.nan),
        "plain": z,
        "signed": [f"{v:.3f}" if v > 0.5 else "<0.5" for v in np.exp(z)],
        "rain": np.maximum(z, 0) ** 2,
        "share": stats.logistic.cdf(z),
        "answer": np.where(z > 0, "yes", "no"),
        "flag": z > 0.7,
        "digit": (z > 0).astype(int),
        "successes": random.binomial(n, stats.norm.cdf(f)),
        "soil": np.array(["sand", "clay", "loam"])[third],
        "grade": np.array([10, 2, 5])[third],
        "count": random.poisson(n * np.exp(z)),
    }
    return pd.DataFrame(columns)


def assert_same(result, columns):
    for name, values in columns.items():
        if values.dtype.kind == "f":
            assert_allclose(result[name], values, rtol=1e-9, err_msg=name)
        else:
            assert result.texts(name) == [str(value) for value in values], name


def assert_same_scores(printed, scores):
    assert ("accuracy" in printed) == (scores.accuracy is not None)
    for name in ("rows", "rmse", "mae", "nll", "crps", *printed.keys() & {"accuracy"}):
        assert printed[name] == pytest.approx(getattr(scores, name), rel=1e-9), name


@pytest.mark.parametrize("case", CASES)
def test_every_subcommand_agrees_with_its_method(run, rng, case):
    target, words, options = CASES[case]
    train, test = survey(rng, 70), survey(rng, 20)
    train.to_csv("train.csv", index=False)
    test.to_csv("test.csv", index=False)
    summary = run(f"fit train.csv --y {target} --x x --kernel matern52 {words} -o m.kriga").out
    gp = kriga.GP("matern52", noise=options.get("noise"))
    options = {name: value for name, value in options.items() if name != "noise"}
    roles = [value for value in options.values() if value in list(train)]
    post = gp.fit(train[["x", *roles]], train[target], **options)
    post.save("python.kriga")
    assert run("show m.kriga").out == summary
    assert run("show m.kriga --json").json["kernel"] == json.loads(post.report.json())["kernel"]

    p = post.predict(test)
    columns = p.to_dict()
    columns["outside"] = columns["outside"].astype(int)
    for model in ("m.kriga", "python.kriga"):
        predicted = run("predict", model, "test.csv")
        assert predicted.header == [*test, *columns]
        assert_same(predicted, columns)
        assert_same_scores(run("score --json", model, "test.csv").json, p.score(test[target]))
        again = pickle.loads(pickle.dumps(kriga.load(model).predict(test)))
        assert again.score(test[target]).nll == pytest.approx(p.score(test[target]).nll, rel=1e-9)
    if post.classes:
        assert post.classes == kriga.load("m.kriga").classes == sorted(set(train[target]))
    if len(post.classes) <= 2:
        narrow = post.predict(test, interval="function")
        predicted = run("predict m.kriga test.csv --interval function --quantiles 0.3")
        assert_same(predicted, {"upper": narrow.upper, "quantile_0.3": p.quantile(0.3)})

    held_out = post.cv(5)
    assert_same_scores(run("cv m.kriga --folds 5 --json").json, held_out.scores)
    assert held_out.prediction.score(held_out.observed).nll == pytest.approx(held_out.scores.nll)
    assert_same(run("cv m.kriga --folds 5 -o -"), {"observed": held_out.observed})
    by_plot = run("cv m.kriga --group plot --data train.csv --json").json
    assert_same_scores(by_plot, post.cv(groups=train["plot"]).scores)

    for noisy in (False, True):
        drawn = run("sample m.kriga test.csv -n 2 --seed 4" + " --noisy" * noisy)
        assert_same(drawn, {"sample_2": post.sample(test, 2, seed=4, noisy=noisy)[1]})

    run("update m.kriga test.csv -o more.kriga")
    more = post.update(test, test[target])
    assert_same_scores(run("cv more.kriga --json").json, more.cv().scores)
    assert more.cv().scores.rows == 90

    run("show m.kriga --report page.html")
    page = re.sub('base64,[^"]*', "", Path("page.html").read_text())
    assert "Not drawn" not in page
    assert not re.search(r"\b(nan|inf)\b", page)
    post.plot(figure=Figure()).draw_without_rendering()
