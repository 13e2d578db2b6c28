"""The measuring policies: the protocol's fixed settings, and a real study by Optuna's TPE."""

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np

from advisor.algorithms import Algorithm, Params, Shape
from advisor.algorithms.space import params_at
from advisor.trials.candidate import Candidate, fingerprint
from advisor.trials.evaluator import Deadline, Evaluator
from advisor.trials.machine import library_versions, speed_index
from advisor.trials.measurement import Measurement, Sampler
from advisor.trials.protocol import protocol_settings, protocol_splits, trial_cost
from advisor.trials.splits import splitting_of
from advisor.trials.tasks import task_of
from advisor.trials.trial import FitOptions, Request, Trial

MIN_DEADLINE_SECONDS = 120
DEADLINE_IN_MEAN_FITS = 30
STUDY_TRIALS = 100


class OutOfTime(Exception):
    """A time limit came before the work was complete."""


def estimate_seconds(algorithm: Algorithm, shape: Shape, sampler: Sampler = "fixed", trials_done: int = 0) -> float:
    """Rough CPU seconds of what is left of a measurement."""
    trials = len(protocol_settings(algorithm, shape)) if sampler == "fixed" else STUDY_TRIALS + 1
    return max(0, trials - trials_done) * trial_cost(algorithm, shape)


def guiding_blocks(n_blocks: int) -> np.ndarray:
    """Flags the blocks that a study sees. It is scored on the others."""
    return np.arange(n_blocks) % 2 == 1


class _Run:
    """The trials of one measurement, as they are made."""

    def __init__(self, evaluator: Evaluator, algorithm: Algorithm, repeat: int, deadline: Deadline, keep: bool) -> None:
        self.evaluator, self.algorithm, self.shape = evaluator, algorithm, Shape.of(evaluator.dataset)
        self.outer, self.inner = protocol_splits(evaluator.dataset, self.shape, repeat)
        self.candidate = Candidate.of(algorithm, self.shape)
        self.settings: list[Params] = []
        self.trials: list[list[Trial]] = []  # each ends at its first failure
        allowance = max(MIN_DEADLINE_SECONDS, DEADLINE_IN_MEAN_FITS * algorithm.cost.fit_seconds(self.shape))
        self._deadline = replace(deadline, cpu_seconds=deadline.cpu_seconds or allowance)
        self._options = FitOptions(keep_predictions=keep)

    def add(self, setting: Params) -> list[Trial]:
        fits: list[Trial] = []
        for split in (*self.outer, *self.inner):
            fits.append(self.evaluator.evaluate(Request(self.candidate, setting, split, self._options), self._deadline))
            if fits[-1].failure:
                if time.monotonic() >= self._deadline.until:
                    raise OutOfTime
                break
        self.settings.append(setting)
        self.trials.append(fits)
        return fits

    def scores(self, fits: list[Trial], metric: str) -> np.ndarray:
        if fits[-1].failure:
            return np.full(sum(len(split.blocks) for split in (*self.outer, *self.inner)), np.nan)
        return np.concatenate([fit.scores[metric] for fit in fits])

    def arrays(self) -> dict[str, Any]:
        def of_fits(name: str) -> np.ndarray:
            count = len(self.outer) + len(self.inner)
            rows = [[getattr(fit, name) for fit in fits] + [0] * (count - len(fits)) for fits in self.trials]
            return np.array(rows, dtype=np.float32)

        metrics = [metric.name for metric in task_of(self.evaluator.dataset).metrics]
        return {
            "failures": tuple(fits[-1].failure for fits in self.trials),
            "scores": {m: np.array([self.scores(fits, m) for fits in self.trials], dtype=np.float32) for m in metrics},
            "fit_seconds": of_fits("fit_seconds"),
            "predict_seconds": of_fits("predict_seconds"),
            **({"trees": of_fits("trees")} if self.algorithm.boosting else {}),
        }


def _study(run: _Run) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    metric, space = task_of(run.evaluator.dataset).metrics[0], run.candidate.space
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    for _ in range(STUDY_TRIALS):
        asked = study.ask()
        fits = run.add(params_at(space, [asked.suggest_float(name, 0, 1) for name in space]))
        scores = run.scores(fits, metric.name)[: sum(len(split.blocks) for split in run.outer)]
        study.tell(asked, float(metric.merit(scores[guiding_blocks(len(scores))].mean(), 1.0)))


def _lengthened(earlier: Measurement, later: Measurement) -> Measurement:
    """On the clock of the later machine."""
    pace = later.speed_index / earlier.speed_index
    return replace(
        later,
        failures=earlier.failures + later.failures,
        scores={name: np.vstack([earlier.scores[name], scores]) for name, scores in later.scores.items()},
        fit_seconds=np.vstack([pace * earlier.fit_seconds, later.fit_seconds]),
        predict_seconds=np.vstack([pace * earlier.predict_seconds, later.predict_seconds]),
        trees=np.vstack([earlier.trees, later.trees]) if later.trees.size else later.trees,
    )


def measure(
    evaluator: Evaluator,
    algorithm: Algorithm,
    *,
    repeat: int = 0,
    sampler: Sampler = "fixed",
    earlier: Measurement | None = None,
    deadline_seconds: float | None = None,
    time_limit_seconds: float = math.inf,
    keep_predictions: bool = False,
) -> tuple[Measurement, dict[str, np.ndarray]]:
    """The measurement and, if asked for, each trial's held-out predictions in the order of the splits' blocks.

    The trials of an `earlier` measurement with the same fingerprint are not run again.
    """
    deadline = Deadline(deadline_seconds, time.monotonic() + time_limit_seconds)
    run, dataset = _Run(evaluator, algorithm, repeat, deadline, keep_predictions), evaluator.dataset
    record = Measurement(
        dataset=dataset.content_hash(),
        algorithm=algorithm.key,
        fingerprint=fingerprint(algorithm, run.shape, splitting_of(dataset)),
        repeat=repeat,
        sampler=sampler,
        status="ok",
    )
    done, speed = earlier.n_trials if earlier else 0, evaluator.call(speed_index).result()
    if not earlier and (failure := run.add({})[-1].failure):
        return replace(record, status="failed", cause=f"the default: {failure}"), {}
    if sampler == "tpe":
        _study(run)
    else:
        for setting in protocol_settings(algorithm, run.shape)[max(1, done) :]:
            run.add(setting)
    record = replace(
        record,
        folds=len(run.outer),
        settings=tuple(run.settings) if sampler == "tpe" else (),
        prepare_seconds=float(np.median([fit.prepare_seconds for fit in run.trials[0][: len(run.outer)]])),
        speed_index=(speed + evaluator.call(speed_index).result()) / 2,
        versions=evaluator.call(library_versions, algorithm).result(),
        **run.arrays(),
    )
    predictions = {
        f"trial_{number}": np.concatenate([fit.predictions.output for fit in fits if fit.predictions])
        for number, fits in enumerate(run.trials, start=done)
        if fits[-1].predictions
    }
    return _lengthened(earlier, record) if earlier else record, predictions
