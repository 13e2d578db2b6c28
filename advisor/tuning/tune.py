"""From a table to a tuned model: ask the advisor, search, and score on rows that neither saw."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import closing
from time import monotonic
from typing import Any

from threadpoolctl import threadpool_limits

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.algorithms import select_algorithms
from advisor.durations import parse_seconds
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.table_options import NameOrValues, as_names
from advisor.tables import Dataset, TableOptions, load_dataset
from advisor.trials.metrics import Metric
from advisor.tuning.consult import contenders
from advisor.tuning.experience import read_experience
from advisor.tuning.options import DEFAULT_BUDGET_SECONDS, TuningOptions
from advisor.tuning.outcome import outcome
from advisor.tuning.result import Tuning
from advisor.tuning.rows import Rows
from advisor.tuning.session import Session
from advisor.tuning.worker import Worker


def tune(
    table: Any,
    y: Any = None,
    *,
    target: NameOrValues = None,
    algorithms: str | Iterable[str] = (),
    metric: Metric = "auc",
    search: str = "bayes",
    budget: str | float | None = None,
    trials: int | None = None,
    min_gain: float = DEFAULT_MIN_GAIN,
    on_progress: OnProgress | None = None,
    **table_options: Any,
) -> Tuning:
    """Tune a classifier on a table: `tune(frame_or_path, target="y")` or `tune(X, y)`.

    With no `algorithms`, the advice picks them. `budget` is for the whole call, in seconds or as text such as "10m",
    which is the default. `trials` asks for that many settings of each algorithm, in place of stopping when less than
    `min_gain` is left to gain. An interrupt returns the best so far. The result's `pipeline` predicts on raw rows.
    `table_options` are the fields of `TableOptions`, such as `ignore`, `group`, `time`, `sheet` and `decimal`.
    Raises `InputError`, whose message names the cause and the fix, for a table or an option that can't be used.
    """
    started = monotonic()
    options = TuningOptions(
        algorithms=as_names(algorithms),
        metric=metric,
        search=search,
        budget_seconds=parse_seconds(budget) or DEFAULT_BUDGET_SECONDS,
        trials=trials,
        min_gain=min_gain,
    )
    dataset = load_dataset(table, TableOptions(target=target, **table_options), y)
    return tune_dataset(dataset, options, started=started, on_progress=on_progress)


def _search(session: Session, knowledge: KnowledgeBase) -> None:
    options, rows = session.options, session.worker.rows
    session.ask_advice()
    algorithms = select_algorithms(options.algorithms) if options.algorithms else contenders(session.advice)
    names = [algorithm.name for algorithm in algorithms]
    experience = read_experience(knowledge, names, options.metric, rows, session.description)
    # The strategies run in this process. Their models are small, and warn about much that is harmless.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        session.search(algorithms, experience)


def run_session(session: Session, search: Callable[[], None]) -> Tuning:
    """A first interrupt ends the search, and a second one the scoring."""
    try:
        search()
    except KeyboardInterrupt:
        if not session.ranking():
            raise  # there is nothing to keep yet
        session.interrupted = True
    try:
        session.score()
    except KeyboardInterrupt:
        session.interrupted = True
    return outcome(session)


def tune_dataset(
    dataset: Dataset,
    options: TuningOptions,
    *,
    knowledge: KnowledgeBase | None = None,
    started: float | None = None,
    seconds_kept_back: float = 0,
    on_progress: OnProgress | None = None,
) -> Tuning:
    """The budget runs from `started`, by the monotonic clock. The caller may keep some of it for its own work."""
    started = monotonic() if started is None else started
    with closing(Worker(Rows.of(dataset))) as worker:
        session = Session(worker, options, started, started + options.budget_seconds - seconds_kept_back, on_progress)
        return run_session(session, lambda: _search(session, knowledge or KnowledgeBase.default()))
