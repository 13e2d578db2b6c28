"""What a measurement records about the machine and the libraries that made it."""

import platform
import time
from importlib import import_module

import numpy as np

from advisor.algorithms import Algorithm

REFERENCE_SPEED_INDEX = 6.0  # of the machine that the cost models were fitted on


def speed_index() -> float:
    """CPU milliseconds of a fixed mix of compiled, linear-algebra and interpreted work. Higher is slower."""
    from sklearn.tree import DecisionTreeClassifier

    values = np.random.RandomState(0).normal(size=(600, 10))
    timings = []
    for _ in range(3):
        started = time.thread_time()
        DecisionTreeClassifier(random_state=0).fit(values, values[:, 0] * values[:, 1] > 0)
        np.tanh(values @ values.T).sum()
        sum(index * index for index in range(50_000))
        timings.append(time.thread_time() - started)
    return 1000 * float(np.median(timings))


def library_versions(algorithm: Algorithm) -> dict[str, str]:
    libraries = sorted({"numpy", "scipy", "sklearn", algorithm.module.partition(".")[0]})
    versions = {name: getattr(import_module(name), "__version__", "unknown") for name in libraries}
    return {"python": platform.python_version()} | versions
