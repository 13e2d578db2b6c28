"""What had been predicted for a learned table, beside what was measured."""

from typing import Literal

from pydantic import BaseModel, Field

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.registry import newest_model_without
from advisor.algorithms import ALGORITHMS, select_algorithms
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import DatasetRecord
from advisor.metalearning.examples import Examples, pays
from advisor.metalearning.out_of_family import advise_examples
from advisor.trials.measurement import Measurement
from advisor.trials.tasks import TASKS


class Figures(BaseModel):
    """By the lesson's metric, for the standard search and the default `min_gain`."""

    tune: bool
    default_score: float
    gain: float
    search_seconds: float


class Verdicts(BaseModel):
    algorithm: str
    status: Literal["ok", "failed", "skipped", "unfinished"]
    cause: str = ""
    predicted: Figures | None = None
    measured: Figures | None = None


class Lesson(BaseModel):
    name: str
    family: str
    metric: str = Field(default="auc", description="The task's default.")
    predicted_by: str = Field(description="The newest model that had not learned the table from this store.")
    in_shipped_base: bool = Field(description="If so, that model had seen the table all the same.")
    algorithms: list[Verdicts]


def _without_figures(algorithm: str, measurement: Measurement | None) -> Verdicts:
    if measurement is None or measurement.status == "ok":
        return Verdicts(algorithm=algorithm, status="unfinished", cause="not both measured and probed yet")
    return Verdicts(algorithm=algorithm, status=measurement.status, cause=measurement.cause)


def lesson(knowledge: KnowledgeBase, examples: Examples, record: DatasetRecord, algorithms: tuple[str, ...]) -> Lesson:
    model, labels = newest_model_without(record.content_hash, knowledge.home), examples.labels
    metric = TASKS[record.task].metrics[0].name
    is_own = (labels["dataset"] == record.content_hash) & (labels["metric"] == metric) & ~labels["own_baseline"]
    own = examples.where(is_own & labels["algorithm"].isin(model.card.experience))
    outcomes = {}
    if len(own.labels):
        predicted = advise_examples(model, own, "standard", DEFAULT_MIN_GAIN).to_dict("records")
        measured = own.labels.assign(tune=pays(own.labels, DEFAULT_MIN_GAIN)).to_dict("records")
        for guess, truth in zip(predicted, measured, strict=True):
            outcomes[truth["algorithm"]] = Verdicts(
                algorithm=ALGORITHMS[truth["algorithm"]].name,
                status="ok",
                predicted=Figures.model_validate(guess),
                measured=Figures.model_validate(truth),
            )
    current = knowledge.datasets()[record.content_hash]
    stored = {
        m.algorithm: m
        for m in knowledge.measurements({record.content_hash: current})
        if not m.repeat and m.sampler == "fixed"
    }
    return Lesson(
        name=record.provenance.name,
        family=record.provenance.family,
        metric=metric,
        predicted_by=model.card.version,
        in_shipped_base=record.content_hash in knowledge.shipped_datasets(),
        algorithms=[
            outcomes.get(algorithm.key) or _without_figures(algorithm.name, stored.get(algorithm.key))
            for algorithm in select_algorithms(algorithms, record.task, metric)
        ],
    )
