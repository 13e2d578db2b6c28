"""From a finished session to its result."""

import math
import time
from functools import partial
from typing import Any

import numpy as np

from advisor.advice.advise import summarise_dataset
from advisor.algorithms import Algorithm, Params, as_plain
from advisor.errors import InputError
from advisor.tables import Dataset, Notice
from advisor.text import duration
from advisor.trials.metrics import Metric
from advisor.trials.worker import WorkerLost, Workers
from advisor.tuning.attempt import Attempt
from advisor.tuning.result import AlgorithmResult, TrialResult, Tuning
from advisor.tuning.search import Search
from advisor.tuning.session import Session
from advisor.tuning.splits import TuningSplits

FEW_HELD_OUT = 10


def _trial(search: Search, attempt: Attempt, started: float) -> TrialResult:
    return TrialResult(
        algorithm=search.algorithm.name,
        origin=attempt.origin,
        status=attempt.status,
        params=as_plain(search.candidate.params(attempt.final_setting)),
        row_share=attempt.row_share,
        fold_scores=tuple(attempt.scores),
        score=attempt.score if attempt.status == "complete" else None,
        seconds=round(attempt.ended - attempt.started, 4),
        elapsed_seconds=round(attempt.ended - started, 4),
        cause=attempt.cause,
    )


def _row(session: Session, search: Search) -> AlgorithmResult:
    name, default = search.algorithm.name, next(iter(search.attempts), None)
    if default and default.status == "failed":
        return AlgorithmResult(algorithm=name, status="failed", cause=f"The default failed. {default.cause}")
    if default is None or search.best is None:
        when = "before the interruption" if session.interrupted else "in its share of the budget"
        return AlgorithmResult(algorithm=name, status="too_slow", cause=f"The default did not finish a fit {when}.")
    chosen, advised = search.chosen, session.advised(search)
    return AlgorithmResult(
        algorithm=name,
        status="ok",
        params=as_plain(search.candidate.params(chosen.final_setting)),
        improved=chosen is not default,
        trials=search.settings_tried,
        stopped=search.stopped or "interrupted",
        folds=len(default.scores),
        validation_default=default.score,
        validation_tuned=chosen.score,
        held_out=session.held_out.get(name),
        predicted_gain=advised.gain if advised else None,
    )


def _verdict(winner: AlgorithmResult, metric: Metric, has_settings: bool) -> str:
    scores, name, shown = winner.held_out, winner.algorithm, metric.format_score
    if not winner.improved:
        keep = f"Keep your {name} settings" if has_settings else f"Use {name} as it is"
        why = "won in validation by more than the noise" if winner.trials > 1 else "was tried"
        score = f" The held-out {metric.name} is {shown(scores.default.value)}." if scores else ""
        return f"{keep}: no other setting {why}.{score}"
    if scores is None:
        return f"Use {name} with the tuned settings. They won in validation, but have no held-out score."
    baseline, whose = ("Your settings", "your settings'") if has_settings else ("The default", "the default's")
    figures = (
        f"{metric.name} {shown(scores.tuned.value)} against {whose} {shown(scores.default.value)} on held-out rows"
    )
    if scores.gain.value <= 0:
        verdict = "may be safer" if scores.gain.high < 0 else "would do about as well"
        return f"Tuned {name} won in validation, but scored {figures}. {baseline} {verdict}."
    doubt = "" if scores.gain.low > 0 else " That difference could be chance."
    return f"Use {name} with the tuned settings: {figures}.{doubt}"


def _summary(session: Session, winner: AlgorithmResult) -> str:
    """A leak comes first, since the rest means nothing if it is one."""
    leaks = [notice.message for notice in session.splits.dataset.notices if notice.code == "possible_leak"]
    return " ".join([*leaks, _verdict(winner, session.question.metric, session.options.has_baseline)])


def _few_rows_notices(splits: TuningSplits) -> list[Notice]:
    dataset, counts = splits.dataset, splits.dataset.take(splits.held_out).class_counts
    if np.all(counts >= FEW_HELD_OUT):
        return []
    name = dataset.class_names[counts.argmin()]
    message = f"Class {name!r} has {counts.min()} of the held-out rows, so the scores and their intervals are rough."
    return [Notice("few_held_out", message)]


def _one_class_notices(winner: AlgorithmResult) -> list[Notice]:
    if not (winner.held_out and winner.held_out.predicts_one_class):
        return []
    message = (
        f"The chosen {winner.algorithm} gives every held-out row the same label. "
        "Use its scores with a threshold of your own, or tune for balanced_accuracy or f1."
    )
    return [Notice("predicts_one_class", message)]


def _fit(dataset: Dataset, algorithm: Algorithm, params: Params, scales_target: bool) -> Any:
    from advisor.trials.pipeline import fit_on_dataset, make_pipeline

    return fit_on_dataset(make_pipeline(dataset, algorithm, params, scales_target=scales_target), dataset)


def _fit_in_worker(*recipe: Any) -> Any:
    """There its warnings are silent: the setting was chosen by its score, converged or not."""
    try:
        with Workers() as workers:
            return workers.call(_fit, *recipe, wall_seconds=math.inf)
    except WorkerLost as lost:
        raise InputError("fit_failed", f"The pipeline could not be fitted on every row ({lost.cause}).") from None


def outcome(session: Session) -> Tuning:
    options, splits, ranking = session.options, session.splits, session.ranking()
    results = [_row(session, search) for search in (*ranking, *(s for s in session.searches if not s.best))]
    if not ranking:
        causes = " ".join(f"{row.algorithm}: {row.cause}" for row in results)
        if any(row.status == "too_slow" for row in results):
            message = f"A budget of {duration(options.budget_seconds)} is too short; give a longer one. {causes}"
            raise InputError("budget_too_short", message)
        raise InputError("no_algorithm_ran", f"None of the algorithms can be used. {causes}")
    trials = (_trial(search, attempt, session.started) for search in session.searches for attempt in search.attempts)
    dataset, winner = splits.dataset, ranking[0]
    params = winner.candidate.params(winner.chosen.final_setting)
    return Tuning(
        summary=_summary(session, results[0]),
        algorithm=results[0].algorithm,
        params=results[0].params,
        task=dataset.task,
        metric=session.question.metric.name,
        search=options.search,
        min_gain=options.min_gain,
        budget_seconds=options.budget_seconds,
        settings=as_plain(session.question.baseline),
        estimator=session.question.estimator,
        seed=options.seed,
        seconds=round(time.monotonic() - session.started, 2),
        interrupted=session.interrupted,
        dataset=summarise_dataset(dataset),
        rows_searched=len(splits.final.train),
        rows_held_out=len(splits.held_out),
        results=tuple(results),
        warnings=(*dataset.notices, *session.notices, *_one_class_notices(results[0]), *_few_rows_notices(splits)),
        trials=tuple(sorted(trials, key=lambda trial: trial.elapsed_seconds)),
        record=winner.algorithm,
        is_reproducible=options.estimator is None and not (dataset.cv or dataset.metric),
        fit_winner=partial(_fit_in_worker, dataset, winner.algorithm, params, winner.candidate.scales_target),
    )
