"""Plain sentences about the inputs that moved this prediction of the gain the most."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from advisor.advice.forecast import input_matrix
from advisor.advice.inputs import PROBE, Inputs
from advisor.advice.model import Model
from advisor.advice.quantities import StageName
from advisor.features.description import TableDescription
from advisor.text import listing
from advisor.trials.metrics import Metric

MAX_REASONS = 3
MIN_PUSH = 0.03  # on the gain's scale; a third reason must matter at least this much


_LANDMARKER_NAMES = {
    "linear": "a linear model",
    "small_tree": "a small tree",
    "naive_bayes": "naive Bayes",
    "stump": "one split",
    "one_nn": "1-NN",
}


@dataclass(frozen=True)
class _Facts:
    inputs: Inputs
    metric: Metric
    table: TableDescription

    def __getitem__(self, name: str) -> float:
        return self.inputs[name]

    def score(self, name: str) -> str:
        """An input that is a level, in the metric's units."""
        level, metric = self.inputs[name], self.metric
        return metric.format_score((1 - level) * self.table.naive_errors[metric.name] if metric.is_error else level)

    @property
    def baseline(self) -> str:
        return "your model" if self.inputs.get(f"{PROBE}own_baseline") else "the default"


def _probes(x: _Facts) -> str:
    lead, default = x[f"{PROBE}lead"], x.score(f"{PROBE}default")
    if not lead > 0:
        return f"No probed setting beat {x.baseline}'s {default}"
    within_noise = ", which is within the noise" if lead < max(0.0005, x[f"{PROBE}lead_noise"]) else ""
    return f"A probed setting scored {x.score(f'{PROBE}best')} against {x.baseline}'s {default}{within_noise}"


def _overfit(x: _Facts) -> str:
    verdict = "overfits" if x[f"{PROBE}train_gap"] > 0.04 else "hardly overfits"
    scores = f"{x.score(f'{PROBE}train')} on training rows, {x.score(f'{PROBE}default')} held out"
    return f"{x.baseline.capitalize()} {verdict}: {scores}"


def _headroom(x: _Facts) -> str:
    shortfall = 1 - x[f"{PROBE}default"]
    if x.metric.is_error:
        return f"The error of {x.baseline} is {shortfall:.0%} of a constant prediction's"
    return f"{x.baseline.capitalize()} is {shortfall:.3f} short of a perfect score"


def _against_simple(x: _Facts) -> str:
    return (
        f"The best of four simple models scores {x.score('landmark_best')}, {x.baseline} {x.score(f'{PROBE}default')}"
    )


def _simple_models(x: _Facts) -> str:
    scores = [
        f"{title} {x.score(f'landmark_{name}')}"
        for name, title in _LANDMARKER_NAMES.items()
        if name in x.table.landmarkers
    ]
    return f"Simple models score: {listing(scores)}"


def _size(x: _Facts) -> str:
    return f"The table has {x.table.shape.rows:,} rows for {x.table.shape.width:,} encoded columns"


def _labels(x: _Facts) -> str:
    if classes := x.table.shape.classes:
        return f"The rarest of the {classes} classes has {x.table.shape.rarest:,} rows"
    return f"One row holds {x['label_outlier_share']:.1%} of the target's variance"


def _columns(x: _Facts) -> str:
    return (
        f"{x['categorical_share']:.0%} of the columns are categories and {x['repeated_share']:.0%} of the rows repeat"
    )


def _history(_: _Facts) -> str:
    return "This algorithm's record on other tables"


# An input belongs to the first topic that has a prefix of its name.
_TOPICS: dict[Callable[[_Facts], str], tuple[str, ...]] = {
    _probes: (f"{PROBE}lead", f"{PROBE}default_"),  # how noisy and how settled their scores are, too
    _overfit: (f"{PROBE}train",),
    _against_simple: (f"{PROBE}behind", f"{PROBE}best_behind"),
    _headroom: (f"{PROBE}default", f"{PROBE}best"),
    _simple_models: ("landmark",),
    _size: ("log_rows", "log_features", "log_width", f"{PROBE}log_rows", f"{PROBE}log_features"),
    _labels: ("class", "label_", "log_rarest", "log_imbalance"),
    _columns: ("categorical_share", "repeated_share"),
    _history: ("is_",),
}


def reasons(model: Model, stage: StageName, inputs: Inputs, metric: Metric, table: TableDescription) -> tuple[str, ...]:
    facts = _Facts(inputs, metric, table)
    row, names = pd.DataFrame([inputs]), model.card.stages[stage].heads["gain"].inputs
    contributions = model.trees[f"{stage}.gain.centre"].contributions(input_matrix(row, names)[0])
    pushes: dict[Callable[[_Facts], str], float] = {}
    for name, push in zip(names, contributions, strict=True):
        if topic := next((topic for topic, prefixes in _TOPICS.items() if name.startswith(prefixes)), None):
            pushes[topic] = pushes.get(topic, 0) + push
    # The probes come first wherever they ran: their lead is the guess that the trees only correct.
    sentences = [f"{_probes(facts)}."] if pushes.pop(_probes, None) is not None else []
    for topic in sorted(pushes, key=lambda topic: -abs(pushes[topic])):
        if len(sentences) < 2 or (len(sentences) < MAX_REASONS and abs(pushes[topic]) >= MIN_PUSH):
            link = "" if topic is _history else ": that"
            sentences.append(f"{topic(facts)}{link} {'raises' if pushes[topic] > 0 else 'lowers'} the expected gain.")
    return tuple(sentences)
