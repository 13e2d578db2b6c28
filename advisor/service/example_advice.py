"""The answer that the OpenAPI schema shows. Its numbers show only the shape."""

from advisor.advice.result import Advice, AlgorithmAdvice, DatasetSummary, Interval, Recommendation
from advisor.tables import Notice

EXAMPLE_ADVICE = Advice(
    summary="Tune svm: about 52 s of search should gain 0.021.",
    recommendation=Recommendation(algorithm="svm", action="tune", too_close_to_call=()),
    metric="auc",
    min_gain=0.01,
    budget_seconds=600,
    effort="standard",
    model_version="3f9a1c0b72de",
    dataset=DatasetSummary(
        rows=4000,
        rows_dropped=0,
        target="churned",
        classes={"no": 3100, "yes": 900},
        columns={"id": "ignored", "age": "numeric", "plan": "categorical"},
    ),
    advice=(
        AlgorithmAdvice(
            algorithm="svm",
            status="ok",
            tune=True,
            probability=0.83,
            probability_to_beat_default=0.95,
            trials=24,
            rows_probed=1400,
            default_score=Interval(expected=0.91, low=0.89, high=0.93),
            gain=Interval(expected=0.021, low=0.004, high=0.05),
            seconds_to_beat_default=Interval(expected=4, low=1.1, high=15),
            seconds_to_most_gain=Interval(expected=20, low=6, high=45),
            search_seconds=Interval(expected=52, low=30, high=90),
            try_first={"C": 12.0, "gamma": 0.004},
            try_first_gain=Interval(expected=0.012, low=-0.002, high=0.03),
            reasons=("A probed setting scored 0.924 against the default's 0.905.",),
        ),
    ),
    warnings=(Notice("target_guessed", "Took 'churned' as the target, because it is the last column.", "churned"),),
)
