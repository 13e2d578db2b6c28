"""One declarative record for each algorithm and task: its default, search space and cost."""

from advisor.algorithms.catalogue import ALGORITHM_NAMES, ALGORITHMS, select_algorithms
from advisor.algorithms.record import Algorithm, as_plain
from advisor.algorithms.shape import Shape
from advisor.algorithms.space import Params

__all__ = ["ALGORITHMS", "ALGORITHM_NAMES", "Algorithm", "Params", "Shape", "as_plain", "select_algorithms"]
