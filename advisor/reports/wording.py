"""The words that the terminal and the page share, so that both give the same answer."""

from advisor.advice.result import Advice, AlgorithmAdvice, DatasetSummary
from advisor.text import arguments, counted, duration, listing
from advisor.trials.metrics import Metric, metric_of_result

SMALLEST_SHOWN = 0.0005  # a smaller gain is written as zero


def verdict(row: AlgorithmAdvice, advice: Advice) -> str:
    """The action wherever there is one, even if a search would be too slow."""
    if row.action is None:
        return row.status.replace("_", " ").capitalize()
    keep = "Keep yours" if advice.settings else "Default"
    return {"use_default": keep, "use_try_first": "One setting", "tune": "Tune"}[row.action]


def baseline(advice: Advice) -> str:
    return "your settings" if advice.settings or advice.estimator else "the default"


def column_count(dataset: DatasetSummary) -> str:
    return counted(sum(role != "ignored" for role in dataset.columns.values()), "column")


def kind_of_target(dataset: DatasetSummary) -> str:
    """The words before its name."""
    return f"{len(dataset.classes)} classes of" if dataset.classes else "regression on"


def meaning_of_pays(advice: Advice) -> str:
    metric = metric_of_result(advice.metric, advice.task)
    bar = f"{advice.min_gain * 100:g}%" if metric.is_error else f"{advice.min_gain:g}"
    direction = "Lower scores are better, and a gain is the share of the error that goes away. " * metric.is_error
    return f"{direction}A search pays when it gains at least {bar} on held-out rows, clear of the noise."


def _amount(gain: float, metric: Metric) -> str:
    return f"about {metric.format_gain(gain)}" if gain >= SMALLEST_SHOWN else "nothing"


def the_one_setting(row: AlgorithmAdvice) -> list[str]:
    """Nothing where no probed setting beat the baseline."""
    return [f"One setting: {', '.join(arguments(row.try_first))}"] if row.try_first else []


def search_gains(row: AlgorithmAdvice) -> bool:
    return row.gain is not None and row.gain.expected >= SMALLEST_SHOWN


def about_the_search(row: AlgorithmAdvice, advice: Advice) -> list[str]:
    """What a search gains with and without the one setting, how long it needs, and where the gain comes from."""
    if not (row.gain and row.search_seconds and row.trials):
        return []
    metric, start = metric_of_result(advice.metric, advice.task), baseline(advice)
    search = f"A search of {counted(row.trials, 'trial')} ({duration(row.search_seconds.expected)})"
    if row.try_first and row.try_first_gain and row.gain_after_try_first:
        first, after = (_amount(each.expected, metric) for each in (row.try_first_gain, row.gain_after_try_first))
        is_unadvised = row.action == "use_default" and first != "nothing"
        unadvised = ", which is too little or too unsure to advise it" * is_unadvised
        sentences = [f"The one setting gains {first}{unadvised}. {search} adds {after} to it."]
    else:
        sentences = [f"{search} gains {_amount(row.gain.expected, metric)}."]
    if not search_gains(row):
        return sentences
    if row.trials_needed:
        seconds = duration(seconds_for(row, row.trials_needed))
        sentences.append(f"It needs {counted(row.trials_needed, 'trial')} ({seconds}) for 90% of its gain.")
    if row.seconds_to_beat_default and row.probability_to_beat_default is not None:
        sentences.append(
            f"Its chance of beating {start} at all is {row.probability_to_beat_default:.0%}, "
            f"after about {duration(row.seconds_to_beat_default.expected)}."
        )
    if row.matters:
        sentences.append(f"What matters: {listing([f'{each.parameter} ({each.share:.0%})' for each in row.matters])}.")
    return sentences


def seconds_for(row: AlgorithmAdvice, trials: int) -> float:
    assert row.search_seconds is not None and row.trials is not None
    return row.search_seconds.expected * trials / row.trials
