"""From a table to a tuned model: ask the advisor, search, and score on rows that neither saw."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.own_rows import load_for_model
from advisor.advice.result import Advice
from advisor.algorithms import as_plain
from advisor.durations import parse_seconds
from advisor.errors import InputError
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.table_options import NameOrValues, as_names
from advisor.tables import Dataset, TableOptions
from advisor.trials.evaluator import Evaluator
from advisor.trials.metrics import METRICS, is_ours
from advisor.trials.worker import start_workers
from advisor.tuning.consult import contenders
from advisor.tuning.journal import Journal, JournalledEvaluator
from advisor.tuning.neighbours import read_neighbours
from advisor.tuning.options import DEFAULT_BUDGET_SECONDS, DEFAULT_SEARCH, TuningOptions
from advisor.tuning.outcome import outcome
from advisor.tuning.result import TableSource, Tuning
from advisor.tuning.session import Session
from advisor.tuning.splits import TuningSplits


def tune(
    table: Any,
    y: Any = None,
    *,
    target: NameOrValues = None,
    algorithms: str | Iterable[str] = (),
    metric: Any = None,
    search: str = DEFAULT_SEARCH,
    budget: str | float | None = None,
    trials: int | None = None,
    min_gain: float = DEFAULT_MIN_GAIN,
    settings: Mapping[str, Any] | None = None,
    estimator: Any = None,
    space: Any = None,
    cv: Any = None,
    sample_weight: NameOrValues = None,
    random_state: int | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    advice: Advice | None = None,
    on_progress: OnProgress | None = None,
    **table_options: Any,
) -> Tuning:
    """Tune a model on a table: `tune(frame_or_path, target="y")` or `tune(X, y)`.

    With no `algorithms`, the advice picks them. `budget` is for the whole call, in seconds or as text such as "10m",
    which is the default. `trials` asks for that many settings of each algorithm, in place of stopping when less than
    `min_gain` is left to gain. `settings` are your own keyword arguments for one algorithm, to be the baseline.
    So is an `estimator`, which needs a `space` unless we know it. `cv` is what scikit-learn takes as one.
    `metric` may be any of its scorers too.
    `advice` on the same table saves asking again, and gives the metric and settings unless you do.
    Fits run on `n_jobs` cores, all by default, or on the Dask cluster at `scheduler`.
    An interrupt returns the best so far. The result's `pipeline` predicts on raw rows.
    `table_options` are the fields of `TableOptions`, such as `task`, `ignore`, `group`, `time` and `decimal`.
    Raises `InputError`, whose message names the cause and the fix, for a table or an option that can't be used.
    """
    started = monotonic()
    if advice is not None and not isinstance(advice, Advice):
        raise InputError("bad_option", f"advice must be what advise returned, not a {type(advice).__name__}.")
    metric = metric or (advice.metric if advice and is_ours(advice.metric) else None)
    if advice and not advice.estimator and estimator is None:
        settings = advice.settings if settings is None else settings
        algorithms = algorithms or (advice.recommendation.algorithm if advice.settings else ())
    options = TuningOptions(
        algorithms=as_names(algorithms),
        metric=metric if is_ours(metric) else None,
        search=search,
        budget_seconds=parse_seconds(budget) or DEFAULT_BUDGET_SECONDS,
        trials=trials,
        min_gain=min_gain,
        settings=dict(settings or {}),
        estimator=estimator,
        space=space,
        seed=random_state or 0,
        n_jobs=n_jobs,
        scheduler=scheduler,
    )
    start_workers()
    table_options.setdefault("weight", sample_weight)
    dataset, reading = load_for_model(table, y, TableOptions(target=target, **table_options), metric, estimator, cv)
    tuning = tune_dataset(dataset, options, advice=advice, started=started, on_progress=on_progress)
    return tuning.model_copy(update={"source": table_source(table, reading, dataset)})


def table_source(table: Any, options: TableOptions, dataset: Dataset) -> TableSource:
    """Values that were given for each row are expected in a column that is named after their option."""
    given = {name: value for name, value in vars(options).items() if value is not None}
    plain = {name: value if isinstance(value, str | int) else name for name, value in given.items()}
    plain |= {name: given[name] for name in ("ignore", "categorical", "numeric")}
    path = Path(table).expanduser() if isinstance(table, str | os.PathLike) else None
    file = str(path.resolve()) if path and path.is_file() else None
    return TableSource(file=file, options=plain | {"target": dataset.target})


def _check_advice(advice: Advice, session: Session) -> None:
    matches = {
        "table, or one that was read otherwise": advice.dataset.content_hash == session.splits.dataset.content_hash(),
        "metric": advice.metric == session.question.metric.name,
        "estimator": advice.estimator == session.question.estimator,
        "baseline": advice.settings == as_plain(session.question.baseline),
    }
    if other := next((what for what, is_same in matches.items() if not is_same), None):
        message = f"The advice is about another {other}. Give both calls the same options, or leave the advice out."
        raise InputError("conflicting_options", message)


def _search(session: Session, knowledge: KnowledgeBase, evaluator: Evaluator) -> None:
    if session.advice is None:
        session.ask_advice(evaluator)
    question = session.question
    algorithms = contenders(session.advice, question) if session.options.follows_advice else question.algorithms
    neighbours = read_neighbours(
        knowledge, algorithms, METRICS[question.metric.measured_as], session.splits, session.description
    )
    session.search(evaluator, algorithms, neighbours)


def run_session(
    session: Session, search: Callable[[Evaluator], None], open_evaluator: Callable[[], Evaluator]
) -> Tuning:
    """A first interrupt ends the search, and a second one the scoring."""
    with ExitStack() as stack:
        evaluator = stack.enter_context(open_evaluator())
        try:
            search(evaluator)
        except KeyboardInterrupt:
            if not session.ranking():
                raise  # there is nothing to keep yet
            session.interrupted = True
        try:
            if session.interrupted:  # the fits under way would hold up the scoring
                evaluator.close()
                evaluator = stack.enter_context(open_evaluator())
            session.score(evaluator)
        except KeyboardInterrupt:
            session.interrupted = True
    return outcome(session)


def tune_dataset(
    dataset: Dataset,
    options: TuningOptions,
    *,
    advice: Advice | None = None,
    knowledge: KnowledgeBase | None = None,
    journal: Journal | None = None,
    started: float | None = None,
    seconds_kept_back: float = 0,
    refits: bool = False,
    on_progress: OnProgress | None = None,
) -> Tuning:
    """The budget runs from `started`, by the monotonic clock.

    The caller may keep some of it for its own work, and for fitting the result's pipeline if it `refits`.
    """
    started = monotonic() if started is None else started
    ends, splits = started + options.budget_seconds - seconds_kept_back, TuningSplits.of(dataset, options.seed)
    session = Session(splits, options, started=started, ends=ends, refits=refits, on_progress=on_progress)
    if advice:
        _check_advice(advice, session)
        session.advice, session.advice_saw_held_out = advice, True
    evaluator = partial(JournalledEvaluator, dataset, journal) if journal else partial(Evaluator, dataset)
    search = partial(_search, session, knowledge or KnowledgeBase.default())
    return run_session(session, search, partial(evaluator, n_jobs=options.cores, scheduler=options.scheduler))
