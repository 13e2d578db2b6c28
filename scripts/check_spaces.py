"""Are the search spaces good? Prints how often the best setting lies at an edge, and how many trials fail."""

import numpy as np

from advisor.algorithms import ALGORITHMS
from advisor.algorithms.space import Choice, fixed_points
from advisor.knowledge.base import KnowledgeBase
from advisor.trials.metrics import METRICS
from advisor.trials.replay import held_out_and_choosing

EDGE = 1 / 8  # so an even spread puts 12.5% at each end
FLAT = 0.002  # where the best setting leads the median by less, which one is best is chance


def main() -> None:
    knowledge = KnowledgeBase.default()
    datasets, measurements = knowledge.datasets(), knowledge.measurements()
    for name, algorithm in ALGORITHMS.items():
        own = [m for m in measurements if m.algorithm == name and m.gives_labels]
        means = [held_out_and_choosing(m, metric)[0][1:].mean(axis=1) for m in own for metric in METRICS]
        best = [np.nanargmax(scores) for scores in means if np.nanmax(scores) - np.nanmedian(scores) > FLAT]
        failures = [bool(cause) for m in own for cause in m.failures]
        print(f"{name}: {len(own)} datasets, {sum(failures)} of {len(failures)} trials failed")
        space = algorithm.space(datasets[own[0].dataset].shape)
        for (parameter, dimension), units in zip(
            space.items(), fixed_points(algorithm.n_settings)[best].T, strict=False
        ):
            if not isinstance(dimension, Choice):
                low, high = np.mean(units < EDGE), np.mean(units > 1 - EDGE)
                print(f"  {parameter:20} lowest eighth {low:4.0%}, highest {high:4.0%}")


if __name__ == "__main__":
    main()
