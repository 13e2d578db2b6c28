"""Plain sentences about the inputs that moved this prediction of the gain the most."""

import math
from collections.abc import Callable

import pandas as pd

from advisor.advice.forecast import input_matrix
from advisor.advice.inputs import PROBE, Inputs
from advisor.advice.model import Model
from advisor.features.description import Effort

MAX_REASONS = 3
MIN_PUSH = 0.03  # on the gain's scale; a third reason must matter at least this much


def _probes(x: Inputs) -> str:
    lead, default = x[f"{PROBE}lead"], x[f"{PROBE}default"]
    if lead < 0.0005:
        return f"No probed setting beat the default's {default:.3f}"
    within_noise = ", which is within the noise" if lead < x[f"{PROBE}lead_noise"] else ""
    return f"A probed setting scored {default + lead:.3f} against the default's {default:.3f}{within_noise}"


def _overfit(x: Inputs) -> str:
    verdict = "overfits" if x[f"{PROBE}train_gap"] > 0.04 else "hardly overfits"
    return f"The default {verdict}: {x[f'{PROBE}train']:.2f} on training rows, {x[f'{PROBE}default']:.2f} held out"


def _headroom(x: Inputs) -> str:
    return f"The default is {1 - x[f'{PROBE}default']:.3f} short of a perfect score"


def _against_simple(x: Inputs) -> str:
    return f"The best of four simple models scores {x['landmark_best']:.3f}, the default {x[f'{PROBE}default']:.3f}"


def _simple_models(x: Inputs) -> str:
    return (
        f"A linear model scores {x['landmark_linear']:.2f}, a small tree {x['landmark_small_tree']:.2f}, "
        f"naive Bayes {x['landmark_naive_bayes']:.2f} and 1-NN {x['landmark_one_nn']:.2f}"
    )


def _size(x: Inputs) -> str:
    return f"The table has {math.exp(x['log_rows']):,.0f} rows for {math.exp(x['log_width']):,.0f} encoded columns"


def _classes(x: Inputs) -> str:
    return f"The rarest of the {x['classes']:.0f} classes has {math.exp(x['log_rarest_rows']):,.0f} rows"


def _columns(x: Inputs) -> str:
    return (
        f"{x['categorical_share']:.0%} of the columns are categories and {x['repeated_share']:.0%} of the rows repeat"
    )


def _history(_: Inputs) -> str:
    return "This algorithm's record on other tables"


# An input belongs to the first topic that has a prefix of its name.
_TOPICS: dict[Callable[[Inputs], str], tuple[str, ...]] = {
    _probes: (f"{PROBE}lead", f"{PROBE}default_"),  # how noisy and how settled their scores are, too
    _overfit: (f"{PROBE}train",),
    _against_simple: (f"{PROBE}behind", f"{PROBE}best_behind"),
    _headroom: (f"{PROBE}default", f"{PROBE}best"),
    _simple_models: ("landmark",),
    _size: ("log_rows", "log_features", "log_width", f"{PROBE}log"),
    _classes: ("class", "log_rarest", "log_imbalance"),
    _columns: ("categorical_share", "repeated_share"),
    _history: ("is_",),
}


def reasons(model: Model, effort: Effort, inputs: Inputs) -> tuple[str, ...]:
    row, names = pd.DataFrame([inputs]), model.card.stages[effort].heads["gain"].inputs
    contributions = model.trees[f"{effort}.gain.centre"].contributions(input_matrix(row, names)[0])
    pushes: dict[Callable[[Inputs], str], float] = {}
    for name, push in zip(names, contributions, strict=True):
        if topic := next((topic for topic, prefixes in _TOPICS.items() if name.startswith(prefixes)), None):
            pushes[topic] = pushes.get(topic, 0) + push
    # The probes come first wherever they ran: their lead is the guess that the trees only correct.
    sentences = [f"{_probes(inputs)}."] if pushes.pop(_probes, None) is not None else []
    for topic in sorted(pushes, key=lambda topic: -abs(pushes[topic])):
        if len(sentences) < 2 or (len(sentences) < MAX_REASONS and abs(pushes[topic]) >= MIN_PUSH):
            link = "" if topic is _history else ": that"
            sentences.append(f"{topic(inputs)}{link} {'raises' if pushes[topic] > 0 else 'lowers'} the expected gain.")
    return tuple(sentences)
