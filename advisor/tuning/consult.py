"""Asks the advisor about the searched rows, and picks the algorithms that could end up best."""

from advisor.advice.advise import advise_dataset
from advisor.advice.decision import score_if_followed
from advisor.advice.options import AdviceOptions
from advisor.advice.registry import active_model
from advisor.advice.result import Advice
from advisor.algorithms import Algorithm, select_algorithms
from advisor.features.describe import describe
from advisor.features.description import TableDescription
from advisor.tuning.options import TuningOptions
from advisor.tuning.rows import keep_rows
from advisor.tuning.worker import Table

MAX_CONTENDERS = 4
WITHOUT_ADVICE = ("logistic_regression", "random_forest", "lightgbm")
# The part of the budget that probes may take. They are worth more where they pick the algorithms.
PROBING_SHARE_TO_PICK = 0.25
PROBING_SHARE_TO_PREDICT = 0.05


def consult(table: Table, options: TuningOptions) -> tuple[Advice, TableDescription]:
    searched, model = keep_rows(table.rows.dataset, table.rows.final.train), active_model()
    algorithms = select_algorithms(options.algorithms)
    share = PROBING_SHARE_TO_PREDICT if options.algorithms else PROBING_SHARE_TO_PICK
    can_probe = sum(algorithm.probe_seconds for algorithm in algorithms) <= share * options.budget_seconds
    asked = AdviceOptions(
        algorithms=options.algorithms,
        metric=options.metric,
        min_gain=options.min_gain,
        budget_seconds=options.budget_seconds / (len(algorithms) if options.algorithms else MAX_CONTENDERS),
        effort="standard" if can_probe else "quick",
    )
    description = describe(searched, algorithms, model.card.portfolio, effort=asked.effort)
    return advise_dataset(searched, asked, model=model, description=description), description.table


def contenders(advice: Advice | None) -> list[Algorithm]:
    """The recommended algorithm, then those that are too close to call or that a lucky search would take past it."""
    if advice is None:
        return select_algorithms(WITHOUT_ADVICE)
    leader = next(row for row in advice.advice if row.algorithm == advice.recommendation.algorithm)
    close = advice.recommendation.too_close_to_call
    rivals = [
        row
        for row in advice.advice
        if row is not leader
        and row.default_score
        and (
            row.algorithm in close
            or row.default_score.expected + (row.gain.high if row.gain else 0) >= score_if_followed(leader)
        )
    ]
    rivals.sort(key=score_if_followed, reverse=True)
    return select_algorithms(row.algorithm for row in [leader, *rivals][:MAX_CONTENDERS])
