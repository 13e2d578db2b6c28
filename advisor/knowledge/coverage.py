"""How much the knowledge base holds, by algorithm and size."""

from collections import Counter

from pydantic import BaseModel

from advisor.algorithms import ALGORITHMS, Shape
from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.base import KnowledgeBase

WIDE_FEATURES = 100


class AlgorithmCoverage(BaseModel):
    datasets: int
    rows_2000_plus: int
    rows_10000_plus: int
    rows_50000_plus: int
    features_100_plus: int
    multi_class: int
    described: int
    incomplete: int  # with fewer trials than the protocol has; `collect` and `learn` lengthen them
    outdated: int  # kept, but made in a way that the protocol has left, and not measured again since
    studies: int
    failed: int
    skipped: int
    cpu_hours: float


class Coverage(BaseModel):
    datasets: int
    families: int
    measured: dict[str, int]
    coverage: dict[str, AlgorithmCoverage]
    rejected: dict[str, str]  # each dataset that could not be read, with the cause


def coverage(knowledge: KnowledgeBase) -> Coverage:
    datasets, described = knowledge.datasets(), {record.key for record in knowledge.descriptions()}
    current = [m for m in knowledge.measurements(datasets) if m.repeat == 0]
    measurements = [m for m in current if m.sampler == "fixed"]
    ever_measured = {(m.dataset, m.algorithm) for m in knowledge.all_measurements() if m.gives_labels}
    outdated = Counter(
        key for _, key in ever_measured - {(m.dataset, m.algorithm) for m in measurements if m.gives_labels}
    )

    def of(name: str) -> AlgorithmCoverage:
        own = [m for m in measurements if m.algorithm == name]
        statuses = Counter(m.status for m in own)
        shapes: list[Shape] = [datasets[m.dataset].shape for m in own if m.status == "ok"]
        return AlgorithmCoverage(
            datasets=len(shapes),
            rows_2000_plus=sum(shape.rows >= 2_000 for shape in shapes),
            rows_10000_plus=sum(shape.rows >= 10_000 for shape in shapes),
            rows_50000_plus=sum(shape.rows > 50_000 for shape in shapes),
            features_100_plus=sum(shape.features >= WIDE_FEATURES for shape in shapes),
            multi_class=sum(shape.classes > 2 for shape in shapes),
            described=sum((m.dataset, FEATURE_VERSION, name) in described for m in own),
            incomplete=sum(
                m.n_trials < len(ALGORITHMS[name].settings(datasets[m.dataset].shape)) for m in own if m.gives_labels
            ),
            outdated=outdated[name],
            studies=sum(m.algorithm == name and m.sampler == "tpe" and m.status == "ok" for m in current),
            failed=statuses["failed"],
            skipped=statuses["skipped"],
            cpu_hours=round(sum(m.cpu_seconds for m in current if m.algorithm == name) / 3600, 2),
        )

    measured, by_algorithm = {m.dataset for m in measurements if m.status == "ok"}, {n: of(n) for n in ALGORITHMS}
    return Coverage(
        datasets=len(measured),
        families=len({datasets[content_hash].provenance.family for content_hash in measured}),
        measured={name: own.datasets for name, own in by_algorithm.items()},
        coverage=by_algorithm,
        rejected={reject.name: reject.cause for reject in knowledge.rejects()},
    )
