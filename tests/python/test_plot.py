import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import kriga

GP = kriga.GP("matern52", noise=0.1)
X = np.random.default_rng(0).uniform(0, 3, (30, 3))
Y = np.sin(X).sum(axis=1)


def drawn(posterior, **options):
    figure = posterior.plot(figure=Figure(), **options)
    figure.draw_without_rendering()
    return figure.axes


def test_one_input_is_a_curve_and_names_are_no_mathematics():
    post = GP.condition({r"cost $\nosuch$": X[:, 0]}, Y)
    (axes,) = drawn(post, samples=2)
    *samples, mean, data = axes.lines
    assert len(samples) == 2
    assert_allclose(mean.get_ydata(), post.predict(mean.get_xdata()).mean)
    assert_allclose(data.get_ydata(), Y)


def test_dates_are_shown_as_dates():
    (axes,) = drawn(GP.condition(np.datetime64("2021-01-01") + np.arange(30), Y))
    assert axes.get_xticklabels()[1].get_text().startswith("2021")


@pytest.mark.parametrize(("inputs", "targets", "panels"), [(2, 1, 4), (3, 1, 1), (3, 2, 2)])
def test_more_inputs_give_maps_or_held_out_predictions(inputs, targets, panels):
    assert len(drawn(GP.condition(X[:, :inputs], np.tile(Y[:, None], targets)))) == panels
