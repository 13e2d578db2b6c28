"""An estimator that misbehaves on request. It has its own module because the worker must import it."""

import os
import time
from dataclasses import replace

import numpy as np
from sklearn.naive_bayes import GaussianNB

from advisor.algorithms import ALGORITHMS
from advisor.algorithms.space import Choice

FAULTS = ("spin", "crash", "memory", "raise")


class Faulty(GaussianNB):
    def __init__(self, fault=None):
        super().__init__()
        self.fault = fault

    def fit(self, values, labels):
        if len(labels) < 20:  # the fit that warms the library up
            return super().fit(values, labels)
        while self.fault == "spin":
            pass
        if self.fault == "sleep":
            time.sleep(600)
        if self.fault == "crash":
            os._exit(9)
        if self.fault == "memory":
            np.empty(20 * 2**30, dtype=np.uint8)
        if self.fault == "raise":
            raise ValueError("no good")
        return super().fit(values, labels)


def space(_shape):
    return {"fault": Choice((*FAULTS, None, None, None, None))}


FAULTY = replace(
    ALGORITHMS["naive_bayes"], key="faulty", module=__name__, estimator="Faulty", space=space, n_settings=8
)
