"""A worker that fits nothing and a clock that only it moves, so that budgets are tested without timing anything."""

import math
from types import SimpleNamespace

from advisor.algorithms import ALGORITHMS
from advisor.trials.sandbox import WorkerLost
from advisor.tuning.held_out import score_held_out
from advisor.tuning.options import TuningOptions
from advisor.tuning.result import HeldOut, Measured
from advisor.tuning.session import Session
from advisor.tuning.worker import Worker


def hill(_algorithm, params, fold):
    """The default scores 0.7. An SVM's best, 0.9, is at C=10."""
    return (0.9 - 0.05 * abs(math.log(params.get("C", 1) / 10)) if params else 0.7) + 0.001 * fold


class FakeWorker(Worker):
    def __init__(self, rows, score=hill, seconds=lambda _algorithm, _params: 1.0):
        super().__init__(rows)
        self.now, self.score, self.seconds = 0.0, score, seconds

    def call(self, function, algorithm, params, _metric, *fold_and_share, until):
        seconds = self.seconds(algorithm.name, params)
        if function is score_held_out:
            seconds = 1.25 * (seconds + self.seconds(algorithm.name, {}) * bool(params))
        if self.now + seconds > until:
            self.now = max(self.now, until)
            raise WorkerLost("timeout")
        self.now += seconds
        if function is score_held_out:
            default, tuned = (self.score(algorithm.name, setting, 0) for setting in ({}, params))
            exact = {"default": default, "tuned": tuned, "gain": tuned - default}
            return HeldOut(**{name: Measured(value=v, low=v, high=v) for name, v in exact.items()})
        return self.score(algorithm.name, params, fold_and_share[0]), seconds


def fake_session(monkeypatch, worker, **options):
    for module in ("search", "session", "outcome"):
        monkeypatch.setattr(f"advisor.tuning.{module}.time", SimpleNamespace(monotonic=lambda: worker.now))
    asked = TuningOptions(**{"algorithms": ("svm",), "budget_seconds": 1e6, "search": "random"} | options)
    return Session(worker, asked, 0, asked.budget_seconds, None)


def records(*names):
    return [ALGORITHMS[name] for name in names]
