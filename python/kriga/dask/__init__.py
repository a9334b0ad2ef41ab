"""Maps and series that no one machine holds, and prediction over a partitioned table.

model = kriga.dask.fit(frame[["east", "north"]], frame["depth"])
model.predict(points).to_parquet("depths")
"""

from ._fit import fit
from ._predict import TiledPosterior, predict

__all__ = ["TiledPosterior", "fit", "predict"]
