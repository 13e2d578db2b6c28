"""What to do, in a sentence or two."""

from collections.abc import Sequence

from advisor.advice.decision import score_if_followed
from advisor.advice.result import AlgorithmAdvice, DatasetSummary, Recommendation
from advisor.text import duration


def _what_to_do(best: AlgorithmAdvice, recommendation: Recommendation) -> str:
    if recommendation.action == "use_default":
        return f"Use {best.algorithm} as it is."
    if recommendation.action == "use_try_first":
        assert best.try_first_gain is not None
        gain = best.try_first_gain.expected
        return f"Use {best.algorithm} with the setting to try first: it gains about {gain:.3f} with no search."
    assert best.gain and best.search_seconds
    search = duration(best.search_seconds.expected)
    return f"Tune {best.algorithm}: about {search} of search should gain {best.gain.expected:.3f}."


def summarise(rows: Sequence[AlgorithmAdvice], recommendation: Recommendation, dataset: DatasetSummary) -> str:
    best = next(row for row in rows if row.algorithm == recommendation.algorithm)
    sentences = [_what_to_do(best, recommendation)]
    if tempting := [row for row in rows if row.tune and row is not best]:
        rival = max(tempting, key=score_if_followed)
        assert rival.gain is not None
        close = rival.algorithm in recommendation.too_close_to_call
        outcome = "about draw level" if close else "still leave it behind"
        sentences.append(f"Tuning {rival.algorithm} would gain about {rival.gain.expected:.3f}, and {outcome}.")
    if dataset.rows_dropped:
        rows_were = "row was" if dataset.rows_dropped == 1 else "rows were"
        sentences.append(f"{dataset.rows_dropped:,} {rows_were} dropped; the warnings say why.")
    return " ".join(sentences)
