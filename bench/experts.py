"""Models that a statistician would write for counts and censored rows, in mgcv and GPBoost.

Each gives the log probability, or log density in the units of y, of every test row. Like kriga's,
it is averaged over the doubt in the linear predictor.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special, stats

from harness import Array, MissingData

Frame = pd.DataFrame
Expert = Callable[[Frame, Frame], Array]


def averaged(log_mass: Callable[[Array], Array], mean: Array, sd: Array) -> Array:
    """The logarithm of the mean of exp log_mass(u), for u ~ N(mean, sd²)."""
    scores = np.linspace(-8, 8, 1601)[:, None]
    log_weights = special.log_softmax(-(scores**2) / 2)
    return special.logsumexp(log_mass(mean + sd * scores) + log_weights, axis=0)


def successes(count: Array, trials: Array | int) -> Callable[[Array], Array]:
    return lambda u: stats.binom.logpmf(count, trials, special.expit(np.clip(u, -30, 30)))


def events(count: Array, exposure: Array, shape: Array) -> Callable[[Array], Array]:
    return lambda u: stats.nbinom.logpmf(count, shape, shape / (shape + exposure * np.exp(u)))


def mgcv(formula: str, family: str, train: Frame, test: Frame) -> Array:
    """Three rows: the linear predictor, its sd, and the family's own parameter."""
    if not shutil.which("Rscript"):
        raise MissingData("it needs R with mgcv")
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.csv"), Path(folder, "test.csv")
        train.to_csv(files[0], index=False)
        test.to_csv(files[1], index=False)
        command = ["Rscript", Path(__file__).with_name("additive.R"), formula, family, *files]
        return np.loadtxt(subprocess.check_output(command, text=True).splitlines()).T


def gpboost(
    likelihood: str,
    place: list[str],
    effects: Callable[[Frame], Array],
    train: Frame,
    test: Frame,
    y: Array,
    trials: Array | None = None,
    exposure: Array | None = None,
) -> tuple[Array, Array, Array]:
    """Linear effects and an exponential field; with trials, also an effect of each row's own."""
    from gpboost import GPModel

    rows = None if trials is None else np.arange(len(train) + len(test))
    model = GPModel(
        gp_coords=train[place].to_numpy(),
        group_data=None if rows is None else rows[: len(train)],
        cov_function="exponential",
        likelihood=likelihood,
        weights=trials,
        matrix_inversion_method="cholesky",
    )
    model.fit(y, X=effects(train), offset=None if exposure is None else np.log(exposure))
    latent = model.predict(
        gp_coords_pred=test[place].to_numpy(),
        group_data_pred=None if rows is None else rows[len(train) :],
        X_pred=effects(test),
        offset=None if exposure is None else np.log(exposure),
        offset_pred=None if exposure is None else np.zeros(len(test)),
        predict_var=True,
        predict_response=False,
    )
    return latent["mu"], np.sqrt(latent["var"]), np.ravel(model.get_aux_pars())


def censored(target: str, flag: str, side: int, terms: str, power: float) -> Expert:
    """Normal on the Box-Cox scale of this power. A flagged row lies to `side` of its value."""

    def scaled(rows: Frame) -> Frame:
        z = special.boxcox(rows[target], power)
        return rows.assign(z=z, end=np.where(rows[flag], side * np.inf, z))

    def log_scores(train: Frame, test: Frame) -> Array:
        mean, sd, noise = mgcv(f"cbind(z, end) ~ {terms}", "cnorm()", scaled(train), test)
        law, z = stats.norm(mean, np.hypot(sd, noise)), scaled(test).z
        density = law.logpdf(z) + (power - 1) * np.log(test[target])
        return np.where(test[flag], law.logsf(z) if side > 0 else law.logcdf(z), density)

    return log_scores


def on_two_scales(target: str, flag: str, side: int, terms: str) -> dict[str, Expert]:
    return {
        f"mgcv, {scale}": censored(target, flag, side, terms, power)
        for scale, power in [("log", 0), ("fourth root", 0.25)]
    }


SURVEY = "factor(year) + s(log(depth_m)) + s(x_km, y_km, k = 100)"


def survey_effects(rows: Frame, years: Array) -> Array:
    depth = np.log(rows.depth_m.to_numpy() / 100)
    later = rows.year.to_numpy()[:, None] == years[1:]
    return np.column_stack([np.ones(len(rows)), later, depth, depth**2, depth**3])


def cod_by_mgcv(train: Frame, test: Frame) -> Array:
    mean, sd, _ = mgcv(f"present ~ {SURVEY}", "binomial()", train, test)
    return averaged(successes(test.present.to_numpy(), 1), mean, sd)


def cod_by_gpboost(train: Frame, test: Frame) -> Array:
    mean, sd, _ = gpboost(
        "bernoulli_logit",
        ["x_km", "y_km"],
        lambda rows: survey_effects(rows, train.year.unique()),
        train,
        test,
        train.present.to_numpy(),
    )
    return averaged(successes(test.present.to_numpy(), 1), mean, sd)


def yelloweye_by_mgcv(train: Frame, test: Frame) -> Array:
    mean, sd, shape = mgcv(f"catch ~ offset(log(hooks)) + {SURVEY}", "nb()", train, test)
    return averaged(events(test.catch.to_numpy(), np.ones(len(test)), shape), mean, sd)


def yelloweye_by_gpboost(train: Frame, test: Frame) -> Array:
    mean, sd, shape = gpboost(
        "negative_binomial",
        ["x_km", "y_km"],
        lambda rows: survey_effects(rows, train.year.unique()),
        train,
        test,
        train.catch.to_numpy(),
        exposure=train.hooks.to_numpy(),
    )
    return averaged(events(test.catch.to_numpy(), test.hooks.to_numpy(), shape), mean, sd)


def loaloa_by_gpboost(train: Frame, test: Frame) -> Array:
    """The effects of Diggle et al. (2007), with their bends."""

    def effects(rows: Frame) -> Array:
        bends = [np.maximum(rows.elevation_m / 1000 - knot, 0) for knot in (0, 0.65, 1)]
        green = np.minimum(rows.ndvi_max, 0.8)
        return np.column_stack([np.ones(len(rows)), *bends, green, rows.ndvi_sd])

    trials = train.examined.to_numpy(float)
    share = train.infected.to_numpy() / trials
    mean, sd, _ = gpboost("binomial_logit", ["lon", "lat"], effects, train, test, share, trials)
    return averaged(successes(test.infected.to_numpy(), test.examined.to_numpy()), mean, sd)


EXPERTS: dict[str, dict[str, Expert]] = {
    "censored_missouri_dioxin": on_two_scales(
        "tcdd", "below_limit", -1, "s(x_ft) + s(y_ft, k = 5) + ti(x_ft, y_ft, k = c(5, 4))"
    ),
    "censored_tce_groundwater": on_two_scales(
        "tce", "below_limit", -1, "s(pop_density, k = 5) + s(pct_industrial, k = 5) + s(log(depth))"
    ),
    "censored_leukaemia": on_two_scales(
        "days", "above_limit", 1, "sex + s(age) + s(log1p(wbc)) + s(townsend) + ti(age, log1p(wbc))"
    ),
    "binomial_loaloa": {"GPBoost": loaloa_by_gpboost},
    "presence_pcod": {"mgcv": cod_by_mgcv, "GPBoost": cod_by_gpboost},
    "count_yelloweye": {"mgcv": yelloweye_by_mgcv, "GPBoost": yelloweye_by_gpboost},
}
