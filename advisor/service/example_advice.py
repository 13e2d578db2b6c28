"""The answer that the OpenAPI schema shows. Its numbers show only the shape."""

from advisor.advice.result import (
    Advice,
    AlgorithmAdvice,
    DatasetSummary,
    Importance,
    Interval,
    Recommendation,
    SearchStep,
)
from advisor.tables import Notice

EXAMPLE_ADVICE = Advice(
    summary="Tune svm: a 24-trial search (52 s) should gain about 0.021.",
    recommendation=Recommendation(algorithm="svm", action="tune", too_close_to_call=()),
    task="classification",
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
            action="tune",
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
            try_first_gain=Interval(expected=0.009, low=-0.002, high=0.03),
            gain_after_try_first=Interval(expected=0.012, low=0.001, high=0.03),
            gain_by_trials=(
                SearchStep(trials=1, gain=0.003, seconds=2.17),
                SearchStep(trials=8, gain=0.017, seconds=17.3),
                SearchStep(trials=24, gain=0.021, seconds=52),
                SearchStep(trials=200, gain=0.024, seconds=433),
            ),
            trials_needed=12,
            matters=(Importance(parameter="gamma", share=0.7), Importance(parameter="C", share=0.3)),
            reasons=("A probed setting scored 0.924 against the default's 0.905.",),
        ),
    ),
    warnings=(Notice("target_guessed", "Took 'churned' as the target, because it is the last column.", "churned"),),
)
