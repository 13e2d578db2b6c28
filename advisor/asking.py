"""`advise`, as Python programs and notebooks call it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import PrivateAttr

from advisor.advice.advise import Question, advise_dataset
from advisor.advice.options import DEFAULT_MIN_GAIN, AdviceOptions, require_one_of
from advisor.advice.own_rows import load_for_model
from advisor.advice.result import Advice
from advisor.algorithms import Algorithm, Params, Shape, as_plain
from advisor.algorithms.space import Choice
from advisor.durations import parse_seconds
from advisor.errors import InputError
from advisor.features.describe import OnProgress
from advisor.features.description import Effort
from advisor.reports.origin import Origin
from advisor.table_options import NameOrValues, TableOptions, as_names
from advisor.tables import Dataset
from advisor.trials.candidate import Candidate
from advisor.trials.metrics import METRICS, Metric, is_ours
from advisor.trials.worker import start_workers

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


class InteractiveAdvice(Advice):
    """Advice that shows itself in a notebook, and knows how its table was read."""

    _dataset: Dataset = PrivateAttr()  # without its rows
    _shape: Shape = PrivateAttr()
    _algorithms: list[Algorithm] = PrivateAttr()
    _baseline: Params = PrivateAttr()
    _origin: Origin = PrivateAttr()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Advice) and dict(self) == dict(other)

    def pipeline(self, algorithm: str | None = None) -> Pipeline:
        """An unfitted pipeline from raw rows to your labels, with the settings of the advised action.

        It is for the recommended algorithm unless another is named. Where the action is to tune, it has `try_first`.
        """
        from advisor.trials.pipeline import make_pipeline

        record, candidate = self._candidate(algorithm)
        params = self._first_setting(record, candidate) if self[record.name].action != "use_default" else {}
        return make_pipeline(self._dataset, record, params or candidate.baseline, scales_target=candidate.scales_target)

    def space(self, algorithm: str | None = None, *, form: str = "sklearn", prefix: str = "") -> dict[str, Any]:
        """A search space of what `matters`, around `try_first`, at which the other parameters stay.

        `form` is "sklearn" for RandomizedSearchCV or "optuna" for `study.ask`. `prefix` names a pipeline's step.
        """
        from advisor.tuning.spaces import as_optuna, as_sklearn, narrowed, plain_space

        require_one_of("form", form, ("sklearn", "optuna"))
        record, candidate = self._candidate(algorithm)
        whole = plain_space(record, self._shape, self._scoring())
        matters = [each.parameter for each in self[record.name].matters]
        space = narrowed(whole, self._first_setting(record, candidate) or candidate.baseline, matters)
        return {prefix + name: own for name, own in (as_sklearn if form == "sklearn" else as_optuna)(space).items()}

    def _scoring(self) -> Metric:
        return self._dataset.metric or METRICS[self.metric]

    def _candidate(self, algorithm: str | None) -> tuple[Algorithm, Candidate]:
        name = algorithm or self.recommendation.algorithm
        records = {record.name: record for record in self._algorithms}
        if name not in records:
            raise InputError("unknown_algorithm", f"The advice is about {', '.join(records)}, not {name!r}.")
        return records[name], Candidate.of(records[name], self._shape, self._scoring(), self._baseline)

    def _first_setting(self, record: Algorithm, candidate: Candidate) -> Params:
        """`try_first`, with the user's own objects where it shows them as plain values."""
        plain = self[record.name].try_first or {}
        choices = ((name, own.options) for name, own in candidate.space.items() if isinstance(own, Choice))
        known = [*candidate.baseline.items(), *((name, option) for name, options in choices for option in options)]
        return plain | {
            name: own for name, own in known if name in plain and as_plain({name: own})[name] == plain[name]
        }

    def _repr_html_(self) -> str:
        from advisor.reports.html import render_for_notebook

        return render_for_notebook(self, self._origin)


def advise(
    table: Any,
    y: Any = None,
    *,
    target: NameOrValues = None,
    algorithms: str | Iterable[str] = (),
    metric: Any = None,
    min_gain: float = DEFAULT_MIN_GAIN,
    trials: int | None = None,
    budget: str | float | None = None,
    effort: Effort = "standard",
    settings: Mapping[str, Any] | None = None,
    estimator: Any = None,
    space: Any = None,
    cv: Any = None,
    sample_weight: NameOrValues = None,
    random_state: int | None = None,
    on_progress: OnProgress | None = None,
    **table_options: Any,
) -> InteractiveAdvice:
    """Say for each algorithm whether tuning will pay on a table: `advise(frame_or_path, target="y")` or `advise(X, y)`.

    `trials` is the length of the search to ask about. `budget` is the time that you would spend on it, in seconds or as
    text such as "10m". `settings` are your own keyword arguments for one algorithm, to be the baseline. So is an
    `estimator`, which needs a `space` unless we know it. `cv` is what scikit-learn takes as one.
    `metric` may be any of its scorers too.
    `table_options` are the fields of `TableOptions`, such as `task`, `ignore`, `group`, `time` and `decimal`.
    Raises `InputError`, whose message names the cause and the fix, for a table or an option that can't be used.
    """
    options = AdviceOptions(
        algorithms=as_names(algorithms),
        metric=metric if is_ours(metric) else None,
        min_gain=min_gain,
        trials=trials,
        budget_seconds=parse_seconds(budget),
        effort=effort,
        settings=dict(settings or {}),
        estimator=estimator,
        space=space,
        seed=random_state or 0,
    )
    start_workers()
    table_options.setdefault("weight", sample_weight)
    dataset, reading = load_for_model(table, y, TableOptions(target=target, **table_options), metric, estimator, cv)
    advice = InteractiveAdvice(**dict(advise_dataset(dataset, options, on_progress=on_progress)))
    advice._dataset, advice._shape = replace(dataset.take(np.arange(0)), cv=()), Shape.of(dataset)
    question = Question.of(dataset, options)
    advice._algorithms, advice._baseline = question.algorithms, question.baseline
    advice._origin = Origin.of(table if y is None else None, dataset, reading)
    if estimator is not None or dataset.cv or dataset.metric:
        advice._origin = replace(advice._origin, needs_objects=True)
    return advice
