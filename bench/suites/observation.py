"""Classes, counts, limits, outliers and uneven noise, with no options but the columns' roles."""

import statistics
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

import kriga
from experts import EXPERTS, Expert, Frame
from harness import Array, Table, data_file, simulated, standings, timed


@dataclass
class Case:
    name: str
    target: str
    roles: dict[str, str] = field(default_factory=dict)
    unused: tuple[str, ...] = ()
    large: bool = False

    def rows(self) -> Frame:
        rows = pd.read_csv(data_file(self.name + (".csv.gz" if self.large else ".csv")))
        return rows.drop(columns=list(self.unused))

    def folds(self) -> list[tuple[Frame, Frame]]:
        """The published split, or four folds by row number modulo 4; of a large set, one."""
        rows = self.rows()
        if "split" in rows:
            masks = [rows.pop("split") == "test"]
        else:
            masks = [rows.index % 4 == k for k in range(1 if self.large else 4)]
        return [(rows[~is_test], rows[is_test]) for is_test in masks]

    def loss(self, log_scores: Expert) -> float:
        return -np.concatenate([log_scores(*fold) for fold in self.folds()]).mean()

    def by_kriga(self, train: Frame, test: Frame) -> Array:
        post = kriga.fit(train.drop(columns=self.target), train[self.target], **self.roles)
        return np.full(len(test), -post.predict(test).score(test[self.target]).nll)

    def by_classifier(self, fit: Callable[..., object], train: Frame, test: Frame) -> Array:
        both = pd.concat([train, test])
        y = pd.factorize(both.pop(self.target), sort=True)[0]
        x, count = pd.get_dummies(both, drop_first=True).to_numpy(float), len(train)
        x = StandardScaler().fit(x[:count]).transform(x)
        shares = fit(x[:count], y[:count]).predict_proba(x[count:])
        return np.log(shares[np.arange(len(test)), y[count:]])


CLASSES = [
    Case("class_pima", "diabetes"),
    Case("class_banana", "class"),
    Case("class_crabs", "sex"),
    Case("class_ionosphere", "class", unused=("fold",)),
    Case("class_glass", "type"),
    Case("class_satellite", "class", large=True),
    Case("class_magic", "class", large=True),
]
COUNTS_AND_LIMITS = [
    Case("censored_missouri_dioxin", "tcdd", {"at_most": "below_limit"}, ("transect_ft",)),
    Case("censored_tce_groundwater", "tce", {"at_most": "below_limit"}),
    Case("censored_leukaemia", "days", {"at_least": "above_limit"}),
    Case("binomial_loaloa", "infected", {"trials": "examined"}),
    Case("presence_pcod", "present", unused=("density",)),
    Case("count_yelloweye", "catch", {"exposure": "hooks"}),
]


def catboost(x: Array, y: Array) -> object:
    from catboost import CatBoostClassifier

    return CatBoostClassifier(verbose=False, allow_writing_files=False).fit(x, y)


def scikit_learn(x: Array, y: Array, one_length: bool = False) -> GaussianProcessClassifier:
    length = np.sqrt(x.shape[1]) * (1 if one_length else np.ones(x.shape[1]))
    return GaussianProcessClassifier(ConstantKernel() * Matern(length, nu=2.5)).fit(x, y)


def classes(cases: list[Case]) -> Table:
    table = Table(
        "Held-out log loss. CatBoost has its defaults. Scikit-learn has a constant times Matérn "
        "5/2 on standardised inputs, and the better of one length and a length an input; it "
        "is not run on the two large sets, having an n × n matrix for each hyperparameter.",
        ["set", "kriga", "CatBoost", "scikit-learn", "of CatBoost's"],
    )
    ratios = []
    for case in cases:
        ours = case.loss(case.by_kriga)
        trees = case.loss(partial(case.by_classifier, catboost))
        fits = [partial(scikit_learn, one_length=one) for one in (True, False) if not case.large]
        best = min((case.loss(partial(case.by_classifier, fit)) for fit in fits), default=None)
        ratios.append(ours / trees)
        cells = (f"{value:.3f}" if value else "" for value in (ours, trees, best, ratios[-1]))
        table.add(case.name, *cells)
    table.add("geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.3f}")
    return table


def counts_and_limits(cases: list[Case]) -> Table:
    table = Table(
        "Held-out negative log score, in the units of y, beside the models of bench/experts.py.",
        ["set", "kriga", "the experts'", "less the best of those"],
    )
    for case in cases:
        ours = case.loss(case.by_kriga)
        theirs = {name: case.loss(expert) for name, expert in EXPERTS[case.name].items()}
        cell = "; ".join(f"{name} {loss:.3f}" for name, loss in theirs.items())
        table.add(case.name, f"{ours:.3f}", cell, f"{ours - min(theirs.values()):+.3f}")
    return table


def rongelap() -> Table:
    from gpboost import GPModel

    table = Table(
        "Poisson counts on Rongelap, with an exponential kernel.",
        ["library", "intercept", "variance", "range in m"],
    )
    rows = Case("count_rongelap", "counts").rows()
    x, y = rows[["x_m", "y_m"]].to_numpy(float), rows.counts.to_numpy()
    seconds = rows.seconds.to_numpy()
    for name, objective in [("kriga", "map"), ('kriga, `objective="ml"`', "ml")]:
        # A single starting value makes it one length for both columns, as GPBoost's is.
        gp = kriga.GP(f"matern12(length={np.ptp(x) / 10})")
        post = gp.fit(x, y, likelihood="poisson", exposure=seconds, objective=objective)
        values = {one.name.rpartition(".")[2]: one.value for one in post.report.parameters}
        figures = post.report.coefficients[0].value, values["sd"] ** 2, values["length"]
        table.add(name, *(f"{figure:.3g}" for figure in figures))
    model = GPModel(gp_coords=x, cov_function="exponential", likelihood="poisson")
    model.fit(y, X=np.ones(len(y)), offset=np.log(seconds))
    figures = *np.ravel(model.get_coef()), *np.ravel(model.get_cov_pars())
    table.add("GPBoost", *(f"{figure:.3g}" for figure in figures))
    return table


FITS = {"no options": kriga.fit, "Gaussian noise of one size": kriga.GP("matern52").fit}


def outliers() -> Table:
    table = Table("Neal's outliers.", ["fit", "RMSE against the true function at the test rows"])
    [(train, test)] = Case("outlier_neal", "y").folds()
    for name, fit in FITS.items():
        errors = fit(train[["x"]], train.y).predict(test).mean - test.true_f
        table.add(name, f"{np.sqrt(np.mean(errors**2)):.3f}")
    return table


def uneven_noise(designs: list[tuple[Case, int, int]]) -> Table:
    table = Table(
        "How often held-out 95% intervals hold in each fifth of x, over seeded shuffles of folds.",
        ["set", "shuffles × folds", "fit", *"12345"],
    )
    for case, shuffles, folds in designs:
        x = case.rows()
        y = x.pop(case.target)
        fifth = pd.qcut(x.iloc[:, 0].rank(method="first"), 5, labels=False)
        for name, fit in FITS.items():
            held = pd.Series(0.0, x.index)
            for seed, k in np.ndindex(shuffles, folds):
                is_test = np.random.default_rng(seed).permutation(len(x)) % folds == k
                p = fit(x[~is_test], y[~is_test]).predict(x[is_test])
                held[is_test] += y[is_test].between(p.lower, p.upper) / shuffles
            shares = (f"{share:.1%}" for share in held.groupby(fifth).mean())
            table.add(case.name, f"{shuffles} × {folds}", name, *shares)
    return table


def given_classifier(sizes: list[int]) -> Table:
    table = Table(
        "A Matérn 5/2 classifier with a length for each of 8 inputs: the fit and 1,000 "
        "predictions, and their log loss.",
        ["rows", "kriga", "scikit-learn", "faster", "kriga's loss", "scikit-learn's"],
    )
    for rows in sizes:
        x, f = simulated(rows + 1000)
        y = 2 * f + np.random.default_rng(1).normal(size=len(f)) > 0
        gp = kriga.GP(f"matern52(length={[8**0.5] * 8})")
        data, new = (x[:rows], y[:rows]), x[rows:]
        ours = timed(lambda gp=gp, data=data, new=new: gp.fit(*data).predict(new).probability)
        theirs = timed(lambda data=data, new=new: scikit_learn(*data).predict_proba(new))
        losses = (f"{log_loss(y[rows:], shares):.4f}" for _, shares in (ours, theirs))
        table.add(rows, *standings({"kriga": ours[0], "scikit-learn": theirs[0]}), *losses)
    return table


def run(quick: bool) -> Iterator[Table]:
    warnings.simplefilter("ignore")  # Of constant columns, and of lengths at their bounds.
    yield given_classifier([100] if quick else [500, 2000])
    yield rongelap()
    yield outliers()
    small = [(Case("noise_lidar", "logratio"), 5, 10), (Case("mcycle", "accel_g"), 5, 10)]
    large = (Case("noise_dutch_boys_bmi", "bmi"), 1, 4)
    yield uneven_noise([(small[0][0], 1, 2)] if quick else [*small, large])
    yield classes(CLASSES[:1] if quick else CLASSES)
    yield counts_and_limits(COUNTS_AND_LIMITS[:1] if quick else COUNTS_AND_LIMITS)
