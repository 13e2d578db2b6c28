"""From a finished session to its result."""

import time

import numpy as np

from advisor.advice.advise import summarise_dataset
from advisor.algorithms import as_plain
from advisor.errors import InputError
from advisor.tables import Notice
from advisor.text import duration
from advisor.tuning.result import AlgorithmResult, Trial, Tuning
from advisor.tuning.rows import Rows
from advisor.tuning.search import Attempt, Search
from advisor.tuning.session import Session

FEW_HELD_OUT = 10


def _trial(search: Search, attempt: Attempt, started: float) -> Trial:
    return Trial(
        algorithm=search.algorithm.name,
        origin=attempt.origin,
        status=attempt.status,
        params=as_plain(attempt.params),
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
    return AlgorithmResult(
        algorithm=name,
        status="ok",
        params=as_plain(search.best.params),
        trials=search.settings_tried,
        stopped=search.stopped or "interrupted",
        folds=len(default.scores),
        validation_default=default.score,
        validation_tuned=search.best.score,
        held_out=session.held_out.get(name),
        predicted_gain=session.predicted_gain(name),
    )


def summarise(winner: AlgorithmResult, metric: str) -> str:
    scores = winner.held_out
    if not winner.params:
        why = "no other setting beat it in validation" if winner.trials > 1 else "no other setting was tried"
        score = f" Its held-out {metric} is {scores.default.value:.3f}." if scores else ""
        return f"Use {winner.algorithm} as it is: {why}.{score}"
    if scores is None:
        return f"Use {winner.algorithm} with the tuned settings. They won in validation, but have no held-out score."
    figures = f"{metric} {scores.tuned.value:.3f} against the default's {scores.default.value:.3f} on held-out rows"
    if scores.gain.value <= 0:
        verdict = "may be safer" if scores.gain.high < 0 else "would do about as well"
        return f"Tuned {winner.algorithm} won in validation, but scored {figures}. The default {verdict}."
    doubt = "" if scores.gain.low > 0 else " That difference could be chance."
    return f"Use {winner.algorithm} with the tuned settings: {figures}.{doubt}"


def _few_rows_notices(rows: Rows) -> list[Notice]:
    dataset = rows.dataset
    counts = np.bincount(dataset.labels[rows.held_out], minlength=len(dataset.class_names))
    if counts.min() >= FEW_HELD_OUT:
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


def outcome(session: Session) -> Tuning:
    options, rows, ranking = session.options, session.worker.rows, session.ranking()
    results = [_row(session, search) for search in (*ranking, *(s for s in session.searches if not s.best))]
    if not ranking:
        causes = " ".join(f"{row.algorithm}: {row.cause}" for row in results)
        if any(row.status == "too_slow" for row in results):
            message = f"A budget of {duration(options.budget_seconds)} is too short; give a longer one. {causes}"
            raise InputError("budget_too_short", message)
        raise InputError("no_algorithm_ran", f"None of the algorithms can be used. {causes}")
    trials = (_trial(search, attempt, session.started) for search in session.searches for attempt in search.attempts)
    return Tuning(
        summary=summarise(results[0], options.metric),
        algorithm=results[0].algorithm,
        params=results[0].params,
        metric=options.metric,
        search=options.search,
        min_gain=options.min_gain,
        budget_seconds=options.budget_seconds,
        seconds=round(time.monotonic() - session.started, 2),
        interrupted=session.interrupted,
        dataset=summarise_dataset(rows.dataset),
        rows_searched=len(rows.final.train),
        rows_held_out=len(rows.held_out),
        results=tuple(results),
        warnings=(*rows.dataset.notices, *session.notices, *_one_class_notices(results[0]), *_few_rows_notices(rows)),
        trials=tuple(sorted(trials, key=lambda trial: trial.elapsed_seconds)),
        rows=rows,
    )
