"""The one function that describes a table, for training and for answering alike."""

import math
from collections.abc import Callable
from concurrent.futures import as_completed
from contextlib import nullcontext
from dataclasses import dataclass, replace

from advisor.algorithms import Algorithm, Params, Shape
from advisor.features.description import Description, Effort, Portfolio, TableDescription
from advisor.features.landmarkers import RunningLandmarkers
from advisor.features.meta_features import of_sample, of_table
from advisor.features.probes import RunningProbe, allowance_seconds, probed_trials, unavailable
from advisor.features.sampling import Sampler
from advisor.tables import Dataset
from advisor.trials.evaluator import Evaluator
from advisor.trials.machine import speed_index
from advisor.trials.metrics import Metric
from advisor.trials.splits import Split
from advisor.trials.tasks import naive_errors
from advisor.trials.worker import Workers

OnProgress = Callable[[str, float, float], None]  # the stage, work done, work in all


@dataclass(frozen=True)
class ComingSearch:
    """A search that will follow. Probes run on its evaluator and folds, so that it finds their trials made."""

    evaluator: Evaluator  # its table has the described rows, and others that no fold touches
    folds: tuple[Split, ...]
    shape: Shape
    until: float  # by the monotonic clock; a probe that is not done then counts as too slow


def describe(
    dataset: Dataset,
    algorithms: list[Algorithm],
    portfolio: Portfolio,
    *,
    metric: Metric | None = None,
    effort: Effort = "standard",
    baseline: Params | None = None,
    other_baselines: dict[str, Params] | None = None,
    seed: int = 0,
    n_jobs: int = 1,
    workers: Workers | None = None,
    search: ComingSearch | None = None,
    on_progress: OnProgress | None = None,
) -> Description:
    """Without a metric, the probes serve all of them. `other_baselines` are probed as well, by algorithm's key.

    At quick effort nothing is probed, and `probes` holds only the algorithms that are ruled out.
    """
    shape, until = (search.shape, search.until) if search else (Shape.of(dataset), math.inf)
    sampler = Sampler(search.evaluator.dataset, shape, seed, search.folds) if search else Sampler(dataset, shape, seed)
    # Of a very wide table, only some columns are probed.
    shared = nullcontext(search.evaluator) if search and sampler.dataset is search.evaluator.dataset else None
    probes = {algorithm.key: verdict for algorithm in algorithms if (verdict := unavailable(algorithm, shape))}
    to_probe = [algorithm for algorithm in algorithms if algorithm.key not in probes and effort != "quick"]
    to_probe.sort(key=lambda algorithm: -allowance_seconds(algorithm, shape))  # so that the last fits are short
    with shared or Evaluator(sampler.dataset, n_jobs=n_jobs, workers=workers) as evaluator:
        speed = evaluator.call(speed_index)
        landmarkers = RunningLandmarkers(sampler, evaluator)
        measures = evaluator.call(
            of_sample,
            replace(sampler.dataset.take(landmarkers.samples[0].split.train), encoder=None, given=None, cv=()),
        )

        def start(algorithm: Algorithm, settings: Params) -> RunningProbe:
            trials = probed_trials(algorithm, shape, portfolio)
            return RunningProbe(algorithm, trials, sampler, evaluator, effort, metric, settings, until)

        running = {a.key: start(a, baseline or {}) for a in to_probe}
        others = {
            a.key: start(a, other_baselines[a.key]) for a in to_probe if other_baselines and a.key in other_baselines
        }
        general, futures = of_table(dataset), {future for probe in running.values() for future in probe.futures}
        for done, _ in enumerate(as_completed(futures), start=1):
            if on_progress:
                on_progress("Probing", done, len(futures))
        probes |= {key: probe.result(speed.result()) for key, probe in running.items()}
        runs, (measured, seconds) = landmarkers.result(), measures.result()
        table = TableDescription(
            shape=shape,
            meta_features=measured | general,
            landmarkers=runs,
            naive_errors=naive_errors(dataset),
            speed_index=speed.result(),
            total_seconds=seconds + sampler.folds * sum(run.seconds for run in runs.values()),
        )
        return Description(table, probes, {key: probe.result(speed.result()) for key, probe in others.items()})
