"""A sampler for Optuna: `optuna.create_study(sampler=kriga.optuna.Sampler())`."""

from __future__ import annotations

import math
import threading
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.search_space import IntersectionSearchSpace
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from . import _core
from ._arrays import checked_seed

__all__ = ["Sampler"]

# Optuna's threads take turns, so that each knows what the others were just given.
_TURN = threading.Lock()


class Sampler(BaseSampler):  # type: ignore[misc]
    """Chooses the parameters that all finished trials share as `kriga.suggest` does.

    It takes up to three objectives and `Trial.set_constraint`. It counts on running trials, and
    avoids the region of failed ones. The first trial, and parameters that come and go, are random.

    Args:
        seed: Without one, each study differs.
        budget: The trials there will be in all, if known. The last ones then take no risks.
    """

    def __init__(self, seed: int | None = None, *, budget: int | None = None) -> None:
        self._seed = _new_seed() if seed is None else checked_seed(seed)
        self._budget = budget or 0
        self._random = RandomSampler(self._seed % 2**32)
        self._study = ""
        self._shared = IntersectionSearchSpace()
        self._given: dict[int, dict[str, Any]] = {}
        self._memory = _core.SuggestMemory()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_memory"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _memory=_core.SuggestMemory())

    def reseed_rng(self) -> None:
        self._seed = _new_seed()
        self._random.reseed_rng()

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        with _TURN:
            if study.study_name != self._study:
                self._study, self._given = study.study_name, {}
                self._shared, self._memory = IntersectionSearchSpace(), _core.SuggestMemory()
            return {k: v for k, v in self._shared.calculate(study).items() if not v.single()}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        return self._random.sample_independent(study, trial, param_name, param_distribution)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with _TURN:
            others = [t for t in study.get_trials(deepcopy=False) if t.number != trial.number]
            rows = [(other, row) for other in others if (row := self._row(other, search_space))]
            trials = [other for other, _ in rows]
            limits = sorted({name for other in trials for name in _constraints(other)})
            goals = [
                _core.Goal.min if direction == StudyDirection.MINIMIZE else _core.Goal.max
                for direction in study.directions
            ]
            results = [_results(other, len(goals), limits, trials) for other in trials]
            names = [f"y{k}" for k in range(len(goals) + len(limits))]
            chosen = _core.suggest(
                _core.Inputs(np.reshape([row for _, row in rows], (-1, len(search_space))), []),
                _core.Targets(np.reshape(results, (-1, len(names))), names, []),
                goals + [_core.Goal.none] * len(limits),
                [_factor(f"x{j}", one) for j, one in enumerate(search_space.values())],
                seed=self._seed,
                require=[f"{name} <= 0" for name in names[len(goals) :]],
                budget=self._budget,
                memory=self._memory,
            ).x
            if chosen.rows == 0:  # Every setting has been tried.
                return {}
            pairs = zip(search_space.items(), chosen.values[0].tolist(), strict=True)
            self._given[trial.number] = {k: one.to_external_repr(v) for (k, one), v in pairs}
            return dict(self._given[trial.number])

    def _row(self, trial: FrozenTrial, space: dict[str, BaseDistribution]) -> list[float]:
        """Empty for a trial that is not in this space."""
        params = self._given.get(trial.number, {}) | trial.params
        if any(
            name not in params or trial.distributions.get(name, one) != one
            for name, one in space.items()
        ):
            return []
        return [float(one.to_internal_repr(params[name])) for name, one in space.items()]


def _new_seed() -> int:
    return int(np.random.default_rng().integers(2**63))


def _constraints(trial: FrozenTrial) -> dict[str, float]:
    return getattr(trial, "constraints", None) or {}  # Optuna has them from version 5.


def _projected(pruned: FrozenTrial, trials: list[FrozenTrial]) -> float:
    """Where it would have ended: as far from the completed trial that was nearest at its last step.

    Its last value alone is not on the scale of theirs. Infinite, as for a failure, if none tells.
    """
    step = pruned.last_step
    lags = [
        (pruned.intermediate_values[step] - other.intermediate_values[step], other.value)
        for other in trials
        if other.state == TrialState.COMPLETE and step in other.intermediate_values
    ]
    known = [pair for pair in lags if math.isfinite(pair[0])]
    return float(sum(min(known, key=lambda pair: abs(pair[0])))) if known else math.inf


def _results(
    trial: FrozenTrial, goals: int, limits: list[str], trials: list[FrozenTrial]
) -> list[float]:
    if not trial.state.is_finished():
        return [math.nan] * (goals + len(limits))
    if trial.state == TrialState.COMPLETE:
        values = list(trial.values)
    else:
        values = [
            _projected(trial, trials) if trial.state == TrialState.PRUNED else math.inf
        ] * goals
    own = _constraints(trial) if limits else {}
    return values + [own.get(name, math.nan) for name in limits]


def _factor(name: str, distribution: Any) -> _core.Factor:
    if isinstance(distribution, CategoricalDistribution):
        return _core.Factor(name, labels=[str(k) for k in range(len(distribution.choices))])
    step = distribution.step or 0
    return _core.Factor(name, distribution.low, distribution.high, distribution.log, step)
