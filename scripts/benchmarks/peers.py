"""The tuners that ours is raced against. Each gets the searched rows and all cores, and gives settings."""

import time
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import optuna
from flaml.automl.automl import AutoML
from flaml.default.suggest import suggest_hyperparams

from advisor.algorithms import Algorithm, Params
from advisor.tables.matrix import matrix_encoder
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Deadline, Evaluator
from advisor.trials.metrics import Metric
from advisor.trials.trial import Request
from advisor.tuning.spaces import as_optuna
from advisor.tuning.splits import TuningSplits

STUDY_TRIALS = 50
MAX_STUDY_SECONDS = 300
FLAML_NAMES = {"lightgbm": "lgbm", "xgboost": "xgboost"}


@dataclass(frozen=True)
class Race:
    splits: TuningSplits
    evaluator: Evaluator
    algorithm: Algorithm
    metric: Metric

    @property
    def candidate(self) -> Candidate:
        return Candidate.of(self.algorithm, self.splits.shape, self.metric)

    def held_out_score(self, params: Params) -> float:
        trial = self.evaluator.evaluate(Request(self.candidate, params, self.splits.final))
        if trial.failure:
            raise RuntimeError(trial.failure)
        return float(np.nanmean(trial.scores[self.metric.name]))

    def searched_rows(self) -> tuple[Any, np.ndarray]:
        rows = self.splits.searched()
        encoder = matrix_encoder(rows.values, rows.categorical.tolist(), rows.task, native=True)
        labels = rows.labels if rows.class_names else (rows.labels - rows.labels.mean()) / rows.labels.std()
        return encoder.fit_transform(rows.values, labels), labels


def optuna_tpe(race: Race, trials: int = STUDY_TRIALS, seconds: float = MAX_STUDY_SECONDS) -> Params:
    """In our space and on our folds, with early stopping, and a trial on each core."""
    space, deadline = as_optuna(race.candidate.space), Deadline(until=time.monotonic() + seconds)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))

    def run_one() -> None:
        asked = study.ask(space)
        fits = [race.evaluator.evaluate(Request(race.candidate, asked.params, f), deadline) for f in race.splits.folds]
        if any(fit.failure for fit in fits):
            study.tell(asked, state=optuna.trial.TrialState.FAIL)
            return
        asked.set_user_attr("n_estimators", round(float(np.median([fit.trees for fit in fits]))))
        score = np.mean([np.nanmean(fit.scores[race.metric.name]) for fit in fits])
        study.tell(asked, float(race.metric.merit(score, 1)))

    joblib.Parallel(race.evaluator.n_jobs, backend="threading")(joblib.delayed(run_one)() for _ in range(trials))
    return study.best_params | study.best_trial.user_attrs


def _without_threads(params: Params) -> Params:
    return {name: value for name, value in params.items() if name not in ("n_jobs", "random_state", "callbacks")}


def flaml_search(race: Race, seconds: float) -> Params:
    """In its own space and on its own split of the rows, since its method depends on both."""
    automl, classes = AutoML(), race.splits.shape.classes
    automl.fit(
        *race.searched_rows(),
        task=race.algorithm.task,
        estimator_list=[FLAML_NAMES[race.algorithm.name]],
        metric="rmse" if not classes else "roc_auc" if classes == 2 else "roc_auc_ovr",
        time_budget=seconds,
        auto_augment=False,
        retrain_full=False,
        n_jobs=race.evaluator.n_jobs,
        seed=0,
        verbose=0,
    )
    return _without_threads(automl.model.params)


def flaml_zero_shot(race: Race) -> Params:
    params, _ = suggest_hyperparams(race.algorithm.task, *race.searched_rows(), FLAML_NAMES[race.algorithm.name])
    return _without_threads(params)
