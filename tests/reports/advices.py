"""Advice whose actions a test chooses, so that none depends on the model."""

from datetime import date

from advisor.advice.decision import recommend
from advisor.advice.result import Interval
from advisor.advice.summary import summarise
from advisor.algorithms import Shape, select_algorithms
from advisor.reports.origin import Origin
from advisor.service.example_advice import EXAMPLE_ADVICE
from advisor.trials.metrics import METRICS

ROW = EXAMPLE_ADVICE.advice[0]
ORIGIN = Origin(
    file="data/churn.csv", options={"target": "churned"}, shape=Shape(4000, 2, 3, (3100, 900)), day=date(2024, 3, 9)
)


def interval(low, high):
    return Interval(expected=(low + high) / 2, low=low, high=high)


def make_advice(metric="auc", *, others=False, **changes):
    """About svm, and if asked about all the other algorithms too."""
    task = METRICS[metric].task
    names = [record.name for record in select_algorithms(() if others else ("svm",), task, metric)]
    rows = tuple(ROW.model_copy(update={"algorithm": name, **changes}) for name in names)
    dataset = EXAMPLE_ADVICE.dataset.model_copy(update={"classes": {}} if task == "regression" else {})
    advice = EXAMPLE_ADVICE.model_copy(
        update={"task": task, "metric": metric, "advice": rows, "dataset": dataset, "budget_seconds": None}
    )
    advice = advice.model_copy(update={"recommendation": recommend(rows, METRICS[metric])})
    return advice.model_copy(update={"summary": summarise(advice)})
