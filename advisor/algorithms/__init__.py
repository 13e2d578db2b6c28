"""One declarative record for each algorithm: its default, search space and cost."""

from advisor.algorithms.catalogue import ALGORITHMS, select_algorithms
from advisor.algorithms.record import Algorithm, Params, Shape, as_plain

__all__ = ["ALGORITHMS", "Algorithm", "Params", "Shape", "as_plain", "select_algorithms"]
