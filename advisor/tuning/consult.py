"""Asks the advisor about the searched rows, and picks the algorithms that could end up best."""

import time
from dataclasses import replace

from advisor.advice.advise import Question, advise_dataset, describe_for
from advisor.advice.decision import best_first, score_if_followed
from advisor.advice.options import MAX_TRIALS
from advisor.advice.registry import active_model
from advisor.advice.result import Advice, AlgorithmAdvice
from advisor.algorithms import Algorithm
from advisor.features.describe import ComingSearch
from advisor.features.description import Effort, TableDescription
from advisor.features.probes import allowance_seconds, modelled_probe_seconds
from advisor.trials.evaluator import Evaluator
from advisor.tuning.objective import BudgetSpent
from advisor.tuning.options import TuningOptions
from advisor.tuning.splits import TuningSplits

MAX_CONTENDERS = 4
WITHOUT_ADVICE = ("logistic_regression", "ridge", "random_forest", "lightgbm")
# The part of the budget that probes may take. They are worth more where they pick the algorithms.
PROBING_SHARE_TO_PICK = 0.25
PROBING_SHARE_TO_PREDICT = 0.05
PROBING_SHARE_TO_REUSE = 0.15


def _effort(splits: TuningSplits, options: TuningOptions, algorithms: list[Algorithm]) -> Effort:
    """A booster's search begins with the settings of its probes, so on whole folds they cost nothing."""
    budget, shape = options.budget_seconds, splits.shape
    if all(algorithm.boosting for algorithm in algorithms):
        seconds = len(splits.folds) * sum((1 + a.probe_settings) * modelled_probe_seconds(a, shape) for a in algorithms)
        if seconds <= PROBING_SHARE_TO_REUSE * budget:
            return "thorough"
    share = PROBING_SHARE_TO_PICK if options.follows_advice else PROBING_SHARE_TO_PREDICT
    can_probe = sum(allowance_seconds(algorithm, shape) for algorithm in algorithms) <= share * budget
    return "standard" if can_probe or options.has_baseline else "quick"


def consult(
    splits: TuningSplits, evaluator: Evaluator, options: TuningOptions, question: Question, until: float
) -> tuple[Advice, TableDescription]:
    """Raises BudgetSpent if the probes are not done when the monotonic clock reaches `until`."""
    algorithms, searched = question.algorithms, splits.searched()
    asked = replace(
        options.for_advice(),
        trials=min(MAX_TRIALS, options.trials or max(algorithm.search_trials for algorithm in algorithms)),
        budget_seconds=options.budget_seconds / (MAX_CONTENDERS if options.follows_advice else len(algorithms)),
        effort=_effort(splits, options, algorithms),
    )
    search = ComingSearch(evaluator, splits.folds, splits.shape, until)
    description = describe_for(searched, asked, active_model(), n_jobs=options.cores, search=search)
    if time.monotonic() >= until and any(probe.status == "too_slow" for probe in description.probes.values()):
        raise BudgetSpent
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
