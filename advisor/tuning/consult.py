"""Asks the advisor about the searched rows, and picks the algorithms that could end up best."""

from dataclasses import replace
from threading import TIMEOUT_MAX, Timer

from advisor.advice.advise import Question, advise_dataset, describe_for
from advisor.advice.decision import best_first, score_if_followed
from advisor.advice.options import MAX_TRIALS
from advisor.advice.registry import active_model
from advisor.advice.result import Advice, AlgorithmAdvice
from advisor.algorithms import Algorithm
from advisor.features.description import TableDescription
from advisor.tables import Dataset
from advisor.trials.worker import Workers, default_jobs
from advisor.tuning.options import TuningOptions

MAX_CONTENDERS = 4
WITHOUT_ADVICE = ("logistic_regression", "ridge", "random_forest", "lightgbm")
# The part of the budget that probes may take. They are worth more where they pick the algorithms.
PROBING_SHARE_TO_PICK = 0.25
PROBING_SHARE_TO_PREDICT = 0.05


def consult(
    searched: Dataset, options: TuningOptions, question: Question, seconds: float
) -> tuple[Advice, TableDescription]:
    """Raises WorkerClosed after `seconds`."""
    algorithms = question.algorithms
    share = PROBING_SHARE_TO_PICK if options.follows_advice else PROBING_SHARE_TO_PREDICT
    can_probe = sum(algorithm.probe_seconds for algorithm in algorithms) <= share * options.budget_seconds
    asked = replace(
        options.for_advice(),
        trials=min(MAX_TRIALS, options.trials or max(algorithm.search_trials for algorithm in algorithms)),
        budget_seconds=options.budget_seconds / (MAX_CONTENDERS if options.follows_advice else len(algorithms)),
        effort="standard" if can_probe or options.has_baseline else "quick",
    )
    with Workers() as workers:
        timer, n_jobs = Timer(min(seconds, TIMEOUT_MAX / 2), workers.close), min(options.cores, default_jobs())
        timer.start()
        try:
            description = describe_for(searched, asked, active_model(), n_jobs=n_jobs, workers=workers)
        finally:
            timer.cancel()
    return advise_dataset(searched, asked, description=description), description.table


def contenders(advice: Advice | None, question: Question) -> list[Algorithm]:
    """The recommended algorithm, then those that are too close to call or that a lucky search would take past it."""
    if advice is None:
        return [algorithm for algorithm in question.algorithms if algorithm.name in WITHOUT_ADVICE]
    leader, metric = advice[advice.recommendation.algorithm], question.metric

    def could_pass(row: AlgorithmAdvice) -> bool:
        if row.default_score is None:
            return False
        lucky = metric.after_gain(row.default_score.expected, row.gain.high if row.gain else 0)
        return bool(metric.gain(lucky, score_if_followed(leader, metric)) >= 0)

    close = advice.recommendation.too_close_to_call
    rivals = [row for row in advice.advice if row is not leader and (row.algorithm in close or could_pass(row))]
    names = [row.algorithm for row in [leader, *best_first(rivals, metric)][:MAX_CONTENDERS]]
    return [algorithm for algorithm in question.algorithms if algorithm.name in names]
