"""Landmarkers: four simple models, fitted on a small sample."""

from advisor.algorithms import ALGORITHMS, Params
from advisor.errors import InputError
from advisor.features.description import Run
from advisor.features.probes import MAX_CELLS, PROBE_DEADLINE
from advisor.features.sampling import Sampler
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.tasks import task_of
from advisor.trials.trial import Request, Trial

LANDMARKER_ROWS = 1400


class RunningLandmarkers:
    def __init__(self, sampler: Sampler, evaluator: Evaluator) -> None:
        rows = min(LANDMARKER_ROWS, sampler.max_train_rows, MAX_CELLS // sampler.shape.width)
        self.samples = [sampler.sample(fold, rows) for fold in range(sampler.folds)]
        self._evaluator, self._shape, self._models = evaluator, sampler.shape, task_of(sampler.dataset).landmarkers
        for key, setting in self._models.values():
            for request in self._requests(key, setting):
                evaluator.submit(request, PROBE_DEADLINE)

    def _requests(self, key: str, setting: Params) -> list[Request]:
        candidate = Candidate.of(ALGORITHMS[key], self._shape)
        return [Request(candidate, setting, sample.split) for sample in self.samples]

    def _trials(self, key: str, setting: Params) -> list[Trial]:
        return [self._evaluator.evaluate(request, PROBE_DEADLINE) for request in self._requests(key, setting)]

    def _run(self, key: str, setting: Params) -> Run:
        trials = self._trials(key, setting)
        if any(trial.failure for trial in trials):  # such as naive Bayes where nothing varies: a tree that never splits
            trials = self._trials(self._models["small_tree"][0], {"min_impurity_decrease": 1e9})
        if failure := max(trial.failure for trial in trials):
            raise InputError("no_algorithm_ran", f"Not even a simple model can be fitted to this table. {failure}")
        return Run.of(trials)

    def result(self) -> dict[str, Run]:
        return {name: self._run(*model) for name, model in self._models.items()}
