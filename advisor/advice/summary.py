"""What to do, in a few sentences."""

from advisor.advice.decision import score_if_followed
from advisor.advice.result import Advice, AlgorithmAdvice
from advisor.algorithms import select_algorithms
from advisor.text import duration, quoted
from advisor.trials.metrics import Metric, metric_of_result


def _search(row: AlgorithmAdvice) -> str:
    assert row.search_seconds is not None
    return f"{row.trials}-trial search ({duration(row.search_seconds.expected)})"


def _what_to_do(best: AlgorithmAdvice, metric: Metric, has_settings: bool) -> list[str]:
    gain = best.action_gain
    if gain is None:
        keep = f"Keep your {best.algorithm} settings." if has_settings else f"Use {best.algorithm} as it is."
        return [keep]
    if best.action == "tune":
        return [f"Tune {best.algorithm}: a {_search(best)} should gain about {metric.format_gain(gain.expected)}."]
    sentences = [f"Use {best.algorithm} with one setting, which gains about {metric.format_gain(gain.expected)}."]
    if after := best.gain_after_try_first:
        added = metric.format_gain(after.expected) if after.expected >= 0.0005 else "nothing"
        sentences.append(f"A {_search(best)} would add {added}: skip it.")
    return sentences


def _about_the_others(advice: Advice, best: AlgorithmAdvice, metric: Metric) -> list[str]:
    def behind(row: AlgorithmAdvice) -> float:
        return -float(metric.gain(score_if_followed(row, metric), score_if_followed(best, metric)))

    simplicity = {record.name: record.simplicity for record in select_algorithms((), advice.task)}
    close = [advice[name] for name in advice.recommendation.too_close_to_call]
    as_good = [row for row in close if behind(row) <= advice.min_gain / 2 and row.action != "tune"]
    if simpler := [row for row in as_good if simplicity[row.algorithm] > simplicity[best.algorithm]]:
        return [f"{max(simpler, key=lambda row: simplicity[row.algorithm]).algorithm} is as good, and simpler."]
    if not (tempting := [row for row in advice.advice if row.action == "tune" and row is not best]):
        return []
    rival = min(tempting, key=behind)
    assert rival.gain is not None
    outcome = f"score about as well as {best.algorithm}" if rival in close else "still leave it behind"
    return [f"Tuning {rival.algorithm} would gain about {metric.format_gain(rival.gain.expected)}, and {outcome}."]


def summarise(advice: Advice) -> str:
    """A leak comes first, since the rest means nothing if it is one."""
    best, metric = advice[advice.recommendation.algorithm], metric_of_result(advice.metric, advice.task)
    sentences = [
        f"Column {quoted(warning.column or '')} all but gives the label away: check that it is known in time."
        for warning in advice.warnings
        if warning.code == "possible_leak"
    ]
    sentences += _what_to_do(best, metric, bool(advice.settings or advice.estimator)) + _about_the_others(
        advice, best, metric
    )
    if dropped := advice.dataset.rows_dropped:
        sentences.append(f"{dropped:,} {'row was' if dropped == 1 else 'rows were'} dropped; the warnings say why.")
    return " ".join(sentences)
