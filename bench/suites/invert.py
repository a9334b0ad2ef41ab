"""WiFi localisation on two real surveys, beside k nearest neighbours."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsRegressor

import kriga
from harness import Table, data_file, duration, timed

FLOOR = -95
# File, columns of position, their unit's length, and whether an empty cell means a weak signal.
SURVEYS = [
    ("wifi_robot_wireless", ["x", "y"], 1.0, True),
    ("wifi_feng_office", ["x_grid", "y_grid"], 0.6, False),
]


def locate(table: Table, name: str, position: list[str], unit: float, floored: bool) -> None:
    data = pd.read_csv(data_file(f"{name}.csv"))
    signals = data.filter(regex="^ap")
    signals = signals.fillna(FLOOR) if floored else signals
    places, training = unit * data[position], data.split == "train"
    truth = places[~training].to_numpy()
    fitting, model = timed(lambda: kriga.fit(places[training], signals[training]), budget=0)
    # Some scans were made just beyond the survey, so the prior covers all.
    ends = {column: (places[column].min(), places[column].max()) for column in position}
    seconds, found = timed(
        lambda: model.invert(signals[~training], range=ends, density=True), budget=0
    )
    cells = [np.linalg.norm(found.points - place, axis=1).argmin() for place in truth]
    density = found.density[np.arange(len(truth)), cells]
    area = np.prod([high - low for low, high in ends.values()])

    filled = signals.fillna(FLOOR)
    neighbors = [
        KNeighborsRegressor(k).fit(filled[training], places[training]).predict(filled[~training])
        for k in (1, 3, 5, 10, 20, 50, 100, 200)
    ]
    errors = [np.linalg.norm(guess - truth, axis=1).mean() for guess in (found.mean, *neighbors)]
    table.add(
        name,
        f"{errors[0]:.2f}",
        f"{min(errors[1:]):.2f}",
        f"{np.mean(density >= found.threshold):.0%}",
        f"{found.size.mean():.0f} of {area:.0f}",
        f"{np.log(density * area).mean():.2f}",
        duration(fitting),
        duration(seconds),
    )


def run(quick: bool) -> Iterator[Table]:
    table = Table(
        "Test scans located with the automatic fit. The neighbours' k is the best on those scans; "
        "the gain is the mean log density at the true position over the uniform prior's.",
        ["survey", "mean error", "k-NN", "95% regions hold", "area", "gain", "fit", "invert"],
    )
    for survey in SURVEYS[: 1 if quick else None]:
        locate(table, *survey)
    yield table
