"""Models travel to worker processes and back as pickles."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from numpy.testing import assert_allclose

import kriga

TIMES = np.tile(np.linspace(0, 6, 40), 3)
SCALES = np.repeat([1, 2, 3], 40)
TABLE = pd.DataFrame({"site": SCALES, "t": TIMES, "y": SCALES * np.sin(TIMES)})
GP = kriga.GP("matern52", noise=0.01)


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **options) as client:
        yield client


def test_one_fit_a_group(client):
    futures = {site: client.submit(GP.fit, g[["t"]], g["y"]) for site, g in TABLE.groupby("site")}
    for site, post in client.gather(futures).items():
        assert post.predict([np.pi / 2]).mean == pytest.approx([site], abs=0.01)


def test_prediction_over_a_partitioned_table(client):
    post = GP.fit(TABLE[["t"]][:40], TABLE["y"][:40])

    def predict(part):
        return part.assign(**post.predict(part).to_dict())

    result = dd.from_pandas(TABLE, npartitions=4).map_partitions(predict, meta=predict(TABLE[:0]))
    assert_allclose(result.compute()["upper"], post.predict(TABLE).upper, atol=1e-9)
