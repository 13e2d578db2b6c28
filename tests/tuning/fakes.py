"""An evaluator that fits nothing and a clock that only it moves, so that budgets are tested without timing anything."""

import math
from concurrent.futures import Future
from contextlib import AbstractContextManager
from types import SimpleNamespace

import numpy as np

from advisor.algorithms import ALGORITHMS
from advisor.trials.trial import Trial
from advisor.tuning.options import TuningOptions
from advisor.tuning.result import HeldOut, Measured
from advisor.tuning.session import Session


def hill(_algorithm, params, fold):
    """The default scores 0.7. An SVM's best, 0.9, is at C=10."""
    return (0.9 - 0.05 * abs(math.log(params.get("C", 1) / 10)) if params else 0.7) + 0.001 * fold


def _finished(result):
    future = Future()
    future.set_result(result)
    return future


class FakeEvaluator(AbstractContextManager):
    n_jobs = 1

    def __init__(self, splits, score=hill, seconds=lambda _algorithm, _params: 1.0, trees=lambda _params: 0):
        self.now, self.splits, self.score, self.seconds, self._known = 0.0, splits, score, seconds, {}
        self.trees = trees

    def _run(self, request, deadline):
        name, is_final = request.candidate.key, request.split is self.splits.final
        seconds = self.seconds(name, request.setting) * (1.25 if is_final else 1)
        allowed = min(deadline.until - self.now, deadline.cpu_seconds or math.inf)
        if seconds > allowed:
            self.now += max(0, allowed)
            return Trial(failure="timeout")
        self.now += seconds
        fold = 0 if is_final else [id(own.blocks) for own in self.splits.folds].index(id(request.split.blocks))
        try:
            score = self.score(name, request.setting, fold)
        except ZeroDivisionError:
            return Trial(failure="ZeroDivisionError")
        return Trial(
            scores=dict.fromkeys(("auc", "log_loss"), np.array([score])),
            predictions=score,
            fit_seconds=seconds,
            trees=min(self.trees(request.setting), request.candidate.max_trees),
        )

    def submit(self, request, deadline):
        if request.key not in self._known or self._known[request.key].failure:
            self._known[request.key] = self._run(request, deadline)
        return _finished(self._known[request.key])

    def call(self, function, *args, wall_seconds):
        return _finished(function(*args))

    def close(self):
        pass

    def __exit__(self, *_):
        pass


def _compare(default, tuned, *_):
    exact = {"default": default, "tuned": tuned, "gain": tuned - default}
    return HeldOut(**{name: Measured(value=value, low=value, high=value) for name, value in exact.items()})


def fake_session(monkeypatch, evaluator, **options):
    for module in ("attempt", "search", "booster_search", "session", "outcome", "lookahead"):
        monkeypatch.setattr(f"advisor.tuning.{module}.time", SimpleNamespace(monotonic=lambda: evaluator.now))
    monkeypatch.setattr("advisor.tuning.held_out.compare", _compare)
    asked = TuningOptions(**{"algorithms": ("svm",), "budget_seconds": 1e6, "search": "random"} | options)
    return Session(evaluator.splits, asked, started=0, ends=asked.budget_seconds)


def records(*names):
    return [ALGORITHMS[name] for name in names]
