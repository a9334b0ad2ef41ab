import numpy as np
import pytest

import kriga


@pytest.mark.parametrize("across", [0, 1])
def test_a_point_far_from_a_strip_of_sites_is_outside(rng, across):
    along = rng.uniform(0, 2800, 120)
    X = np.c_[along, along + rng.uniform(-200, 200, 120)]
    y = np.sin(X[:, 0] / 200) + across * np.cos(X[:, 1] / 150) + rng.normal(0, 0.1, 120)
    assert kriga.fit(X, y).predict([[1400, 1400], [300, 2500]]).outside.tolist() == [False, True]


def test_the_middle_of_a_ring_and_a_long_gap_are_outside(rng):
    angle = rng.uniform(0, 2 * np.pi, 200)
    X = np.c_[np.cos(angle), np.sin(angle)] * rng.uniform(9, 10, (200, 1))
    gp = kriga.GP("matern52(length=2)", noise=0.1)
    post = gp.condition(X, gp.sample(X, noisy=True)[0])
    assert post.predict([[0, 9.5], [0, 0]]).outside.tolist() == [False, True]
    t = np.r_[0:20:0.5, 22:40:0.5, 80:100:0.5]
    post = gp.condition(t, gp.sample(t, noisy=True)[0])
    assert post.predict([21, 60]).outside.tolist() == [False, True]


@pytest.mark.parametrize("signal", [0, 1])
def test_points_like_the_rows_are_seldom_outside_and_the_rows_never(rng, signal):
    X = rng.normal(size=(1200, 3)) @ rng.normal(size=(3, 3))
    post = kriga.fit(X[:200], signal * np.sin(X[:200, 0]) + rng.normal(0, 0.2, 200))
    assert not post.predict(X[:200]).outside.any()
    if signal:  # Of pure noise a short kernel may make a signal, about which the data say little.
        assert post.predict(X[200:]).outside.mean() < 0.1


@pytest.mark.parametrize("west", [-82, 177])
def test_longitudes_wrap(rng, west):
    lat, east = rng.uniform(38, 42, 80), rng.uniform(0, 6, 80)
    place = {"lat": lat, "lon": (west + east + 180) % 360 - 180}
    post = kriga.fit(place, np.sin(lat) + np.cos(east), lat_lon=("lat", "lon"))
    p = post.predict({"lat": [40.0] * 4, "lon": west + np.array([3, 363, -357, 100])})
    assert p.outside.tolist() == [False, False, False, True]


def test_an_absurd_row_leaves_the_others_their_predictions(rng):
    lat, lon = rng.uniform(0, 10, (2, 60))
    y = np.exp(-((lat - 5) ** 2) - (lon - 5) ** 2 + rng.normal(0, 0.05, 60))
    for lat_lon in (None, (0, 1)):
        post = kriga.fit(np.c_[lat, lon], y, lat_lon=lat_lon)
        p = post.predict([[-999, 5], [5, 5], [5, 1e200]])
        assert p.outside.tolist() == [True, False, True]
        assert p.mean[1] == pytest.approx(post.predict([[5, 5]]).mean[0], rel=1e-3)
