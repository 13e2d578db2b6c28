"""Are the search spaces good, and what does the plan cost?

Prints how often the best setting lies at an edge of its range, how many trials fail, and how measured costs compare
with the cost model's.
"""

import numpy as np

from advisor.algorithms import ALGORITHMS, Algorithm, Shape
from advisor.algorithms.boosters import max_trees
from advisor.algorithms.space import Choice, fixed_points
from advisor.knowledge.base import KnowledgeBase
from advisor.trials.measure import estimate_seconds
from advisor.trials.measurement import Measurement
from advisor.trials.replay import block_scores, stopped_trees
from advisor.trials.tasks import TASKS

EDGE = 1 / 8  # so an even spread puts 12.5% at each end
FLAT = 0.002  # where the best setting leads the median by less, which one is best is chance


def best_trials(measurement: Measurement, algorithm: Algorithm, shape: Shape) -> list[int]:
    """Among the first batch of drawn settings, for each metric that tells them apart."""
    first, best = 1 + len(algorithm.anchors(shape)), []
    for metric in TASKS[algorithm.task].metrics:
        if algorithm.serves(metric.name) and (scores := block_scores(measurement, metric)):
            means = scores.held_out[first : first + algorithm.n_settings].mean(axis=1)
            if np.nanmax(means) - np.nanmedian(means) > FLAT:
                best.append(int(np.nanargmax(means)))
    return best


def report(algorithm: Algorithm, measured: list[tuple[Measurement, Shape]]) -> None:
    failures = [bool(cause) for m, _ in measured for cause in m.failures]
    modelled = sum(
        estimate_seconds(algorithm, s) - estimate_seconds(algorithm, s, "fixed", m.n_trials) for m, s in measured
    )
    cost = sum(m.cpu_seconds for m, _ in measured) / modelled
    print(
        f"{algorithm.key}: {len(measured)} datasets, {sum(failures)} of {len(failures)} trials failed, "
        f"{cost:.2f} of the modelled cost"
    )
    best = [(m, shape, trial) for m, shape in measured for trial in best_trials(m, algorithm, shape)]
    points = fixed_points(algorithm.n_settings)[[trial for *_, trial in best]]
    for (parameter, dimension), units in zip(algorithm.space(measured[0][1]).items(), points.T, strict=False):
        if best and not isinstance(dimension, Choice):
            print(
                f"  {parameter:20} lowest eighth {np.mean(units < EDGE):4.0%}, highest {np.mean(units > 1 - EDGE):4.0%}"
            )
    if best and algorithm.boosting:
        shares = [stopped_trees(m, 1 + len(algorithm.anchors(s)) + trial) / max_trees(s) for m, s, trial in best]
        print(f"  {'trees':20} highest eighth {np.mean(np.array(shares) > 1 - EDGE):4.0%}")


def main() -> None:
    knowledge = KnowledgeBase.default()
    datasets, measurements = knowledge.datasets(), knowledge.measurements()
    for key, algorithm in ALGORITHMS.items():
        if measured := [(m, datasets[m.dataset].shape) for m in measurements if m.algorithm == key and m.gives_labels]:
            report(algorithm, measured)


if __name__ == "__main__":
    main()
