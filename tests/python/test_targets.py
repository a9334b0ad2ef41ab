"""Classes, limits and the facts of rows, in the forms that a program has them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kriga

GP = kriga.GP("matern52(length=3, sd=2)")
NOISY = kriga.GP("matern52(length=3)", noise=0.3)
X = np.arange(12.0)


@pytest.mark.parametrize(
    ("kinds", "container"),
    [
        ([False, True], np.array),
        ([False, True], list),
        ([False, True], lambda y: pd.Series(y, dtype="boolean")),
        (["absent", "present"], pl.Series),
        (["not found", "found"], np.array),
        (["clay", "loam", "sand"], lambda y: pd.DataFrame({"soil": y})),
        ([2, 5, 10], pd.Categorical),
        ([0.5, 1.0, 1.5], pd.Categorical),
        (["1", "2", "NA"], pd.Categorical),
        (["1", "2", "10"], pd.Categorical),
    ],
)
def test_classes_come_back_as_they_were_given(kinds, container):
    y = np.repeat(kinds[::-1], 12 // len(kinds)).tolist()
    post = kriga.deserialize(GP.condition(X, container(y)).serialize())
    assert [(c, type(c)) for c in post.classes] == [(c, type(c)) for c in kinds]
    p = post.predict(X)
    assert p.label.tolist() == post.training_targets.tolist() == y
    assert p.score(container(y)).accuracy == 1
    own = p.probability[np.arange(12), [kinds.index(c) for c in y]]
    assert p.score(y).nll == pytest.approx(-np.log(own).mean())
    assert set(post.sample(X, 20, noisy=True).ravel().tolist()) == set(kinds)
    assert post.update([20], y[:1]).training_targets.tolist() == y + y[:1]


def test_limits_in_text_are_flags():
    y = np.sin(X / 2).round(2)
    cells = [f"<{v}" if v < -0.5 else f">= {v}" if v > 0.9 else v for v in y]
    flagged = NOISY.condition(X, y, at_most=y < -0.5, at_least=np.where(y > 0.9, "yes", ""))
    for stated in (cells, pd.Series(cells), np.array(cells)):
        assert_array_equal(NOISY.condition(X, stated).predict(X).mean, flagged.predict(X).mean)
    p = flagged.predict(X)
    assert (
        p.score(cells).nll == p.score(y, at_most=y < -0.5, at_least=y > 0.9).nll != p.score(y).nll
    )


def test_targets_of_different_kinds_share_a_table():
    y = pd.DataFrame({"lead": ["<1", *range(11)], "wet": X > 5})
    both = kriga.fit(X, y)
    assert_allclose(both.predict(X).mean[:, 1], kriga.fit(X, y["wet"]).predict(X).mean)
    more = both.update([3], {"wet": [False], "lead": ["<4"]})
    assert more.target("lead").training_facts.at_most.ravel().nonzero()[0].tolist() == [0, 12]
    assert more.target("wet").classes == [False, True]


def test_only_a_columns_name_is_remembered():
    frame, y = pd.DataFrame({"x": X, "hours": 1 + X % 3}), X.astype(int)
    named = GP.condition(frame, y, exposure="hours")
    unnamed = GP.condition(frame[["x"]], y, exposure=frame["hours"])
    assert [column.name for column in named.columns] == ["x"]
    assert_allclose(named.predict(frame).mean, unnamed.predict(frame).mean * frame["hours"])
    assert_allclose(named.predict(frame, exposure=2).mean, 2 * named.predict(X).mean)
    with pytest.raises(kriga.DataError, match="exposure, or a column 'hours'"):
        named.predict(X).score(y)
    with pytest.raises(kriga.DataError, match="each row's exposure"):
        unnamed.update(frame, y)


def test_several_quantiles_add_a_first_axis():
    p = NOISY.condition(X, np.sin(X)).predict([1, 2, 3], level=0.8)
    assert_allclose(p.quantile([0.1, 0.9]), [p.lower, p.upper])


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([*X[1:], "oops"], {}, "row 11: 'oops' is not a number"),
        ([f"sample {k}" for k in X], {}, "too many for classes"),
        (["ND", *X[1:]], {}, "row 0: 'ND' states no limit"),
        (["yes", "no", "?"] * 4, {}, "may be a class or mean no value"),
        (X, {"trials": "n"}, "trials names a column 'n'"),
        (X, {"sample_weight": [1, 2]}, "sample_weight has 2 values"),
        (X, {"at_most": ["maybe"] * 12}, "'maybe' is no flag"),
        (X, {"y_range": 5}, "two ends"),
    ],
)
def test_bad_targets_are_named(y, options, message):
    with pytest.raises(kriga.Error, match=message):
        kriga.fit(X, y, **options)


def test_several_classes_are_a_function_each():
    post = GP.condition(X, np.repeat(["clay", "loam", "sand"], 4))
    assert [member.posterior.classes[1] for member in post.members] == post.classes
    assert post.members[1].posterior.covariance(X).shape == (12, 12)
    assert repr(post).endswith("12 rows, 3 classes>")
    for ask in (post.covariance, post.components, post.gradient, post.influence):
        with pytest.raises(kriga.Error, match="members"):
            ask(X)
    worst = post.report.worst_rows[0]
    row = int(worst.row.split()[-1])
    assert worst.label == post.training_targets[row]
    assert worst.predicted == pytest.approx(post.loo().probability[row, row // 4])


def test_a_model_with_named_facts_takes_its_own_inputs():
    post = GP.condition({"x": X, "hours": 1 + X}, X, exposure="hours")
    assert_array_equal(post.predict(post.training_inputs).mean, post.predict(X).mean)
    assert post.report.is_logarithmic
