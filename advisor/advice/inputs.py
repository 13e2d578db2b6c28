"""The metamodels' inputs for one algorithm and metric, derived from a description.

Every input is always there. One that doesn't apply, such as the balance of classes in regression, is NaN.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from advisor.algorithms import ALGORITHM_NAMES, Algorithm
from advisor.algorithms.boosters import max_trees
from advisor.algorithms.shape import PREPARATION_COST
from advisor.features.description import Probe, Run, TableDescription
from advisor.features.probes import modelled_probe_seconds
from advisor.trials.machine import REFERENCE_SPEED_INDEX
from advisor.trials.metrics import METRICS, Metric
from advisor.trials.splits import FOLDS
from advisor.trials.tasks import TASKS

Inputs = dict[str, float]

PROBE = "probe_"  # the prefix of inputs that quick effort lacks
CLOCK = "clock_"  # in the name of inputs that depend on a clock; only the models of seconds may see them
LANDMARKERS = tuple(dict.fromkeys(name for task in TASKS.values() for name in task.landmarkers))
MAX_LEADS = 6
_SHORTEST_SECONDS = 1e-4


def as_level(score: np.ndarray | float, metric: Metric, table: TableDescription) -> np.ndarray:
    """A score without the target's unit, where 1 is perfect. An error is set against that of a constant."""
    return np.asarray(1 - score / table.naive_errors[metric.name] if metric.is_error else score)


def block_scores(runs: list[Run], metric: Metric) -> np.ndarray:
    """Runs x blocks, without the blocks that the metric can't score. If that is all of them, one block of NaN."""
    scores = np.array([run.scores[metric.name] for run in runs])
    scorable = np.isfinite(scores).all(axis=0)
    return scores[:, scorable] if scorable.any() else np.full((len(runs), 1), np.nan)


@dataclass(frozen=True)
class Leads:
    """What the probed settings that a metric allows gain over the baseline, which comes first."""

    trials: list[int]
    runs: list[Run]
    baseline_score: float
    by_block: np.ndarray  # runs x blocks

    @classmethod
    def of(cls, probe: Probe, metric: Metric, allowed_by: Metric | None = None) -> Leads:
        weights = (allowed_by or metric).class_weights
        kept = [index for index, weighted in enumerate(probe.weighted) if weights or not weighted]
        runs = [probe.runs[index] for index in kept]
        scores = block_scores(runs, metric)
        merits = metric.merit(scores, baseline := float(scores[0].mean()))
        return cls([probe.trials[index] for index in kept], runs, baseline, (merits - merits[0]).clip(-3, 3))

    @cached_property
    def mean(self) -> np.ndarray:
        return self.by_block.mean(axis=1)

    @cached_property
    def best(self) -> int:
        """The position of the best setting other than the baseline."""
        return 1 + int(np.nan_to_num(self.mean[1:]).argmax())

    @property
    def winner(self) -> int | None:
        """The trial to suggest, unless none beat the baseline."""
        return self.trials[self.best] if self.mean[self.best] > 0 else None


def _log_seconds(seconds: float) -> float:
    return math.log(max(seconds, _SHORTEST_SECONDS))  # some systems' CPU clocks tick coarsely


def table_inputs(table: TableDescription, metric: Metric) -> Inputs:
    shape, runs = table.shape, list(table.landmarkers.values())
    blocks = dict(zip(table.landmarkers, as_level(block_scores(runs, metric), metric, table), strict=True))
    level = dict.fromkeys(LANDMARKERS, math.nan) | {name: float(own.mean()) for name, own in blocks.items()}
    main = METRICS["auc" if shape.classes else "r2"]
    by_main = dict(zip(table.landmarkers, block_scores(runs, main).mean(axis=1), strict=True))
    balanced = np.mean(table.landmarkers["linear"].scores.get("balanced_accuracy", math.nan))
    return {
        "log_rows": math.log(shape.rows),
        "log_features": math.log(shape.features),
        "log_width": math.log(shape.width),
        "log_rows_per_column": math.log(shape.rows / shape.width),
        "many_levelled": shape.many_levelled,
        "classes": shape.classes,
        "log_rarest_rows": math.log(shape.rarest),
        "log_rarest_share": math.log(shape.rarest / shape.rows),
        "log_imbalance": math.log(shape.imbalance),
        **table.meta_features,
        **{f"landmark_{name}": value for name, value in level.items()},
        **{f"landmark_{name}_lead": level[name] - level["linear"] for name in level if name != "linear"},
        "landmark_best": max(level[name] for name in blocks),
        "landmark_best_auc": float(max(by_main.values())),
        "landmark_spread": float(blocks["linear"].std()),
        "landmark_balance_gap": float(by_main["linear"] - balanced),
        **dict.fromkeys((f"{CLOCK}{name}" for name in LANDMARKERS), math.nan),
        **{f"{CLOCK}{name}": _log_seconds(run.seconds / table.speed_index) for name, run in table.landmarkers.items()},
    }


def _other_leads(probe: Probe, metric: Metric) -> Inputs:
    """The same fits by the task's other metrics, some of which are less noisy."""
    leads = {other: Leads.of(probe, other, metric).mean[1:].max() for other in TASKS[metric.task].metrics}
    ranking, loss = (
        METRICS[name] for name in (("auc", "log_loss") if metric.task == "classification" else ("r2", "rmse"))
    )
    return {
        "lead_auc": leads[ranking],
        "lead_log_loss": leads[loss],
        "lead_all_metrics": float(np.mean([lead for other, lead in leads.items() if other.name != "log_loss"])),
    }


def _probe_inputs(probe: Probe, table: TableDescription, known: Inputs, metric: Metric) -> Inputs:
    assert probe.shape is not None
    found = Leads.of(probe, metric)
    leads, best, blocks = found.mean, found.best, found.by_block.shape[1]
    default = float(as_level(found.baseline_score, metric, table))
    best_level = float(as_level(metric.after_gain(found.baseline_score, leads[best]), metric, table))
    chosen_elsewhere = (found.by_block.sum(axis=1, keepdims=True) - found.by_block).round(9).argmax(axis=0)
    noise = found.by_block[best].std() / math.sqrt(max(1, blocks - 1))
    training = float(as_level(probe.training_scores[metric.name], metric, table))
    fewer = block_scores([probe.on_fewer_rows], metric).mean() if probe.on_fewer_rows else math.nan
    growth = math.log((1.01 - as_level(fewer, metric, table)) / (1.01 - default))
    rows_unseen, trees = known["log_rows"] - math.log(probe.shape.rows), found.runs[best].trees
    inputs = {
        "own_baseline": probe.own_baseline,
        "default": default,
        "default_spread": as_level(block_scores(found.runs, metric)[0], metric, table).std(),
        "best": best_level,
        "lead": leads[best],
        "lead_mean": leads[1:].mean(),
        "lead_median": np.median(leads[1:]),
        "lead_worst": leads[1:].min(),
        "lead_held_out": found.by_block[chosen_elsewhere, np.arange(blocks)].mean(),
        "lead_noise": noise,
        "lead_to_noise": leads[best] / (noise + 0.003),
        "lead_of_headroom": (best_level - default) / (1.005 - default),
        **_other_leads(probe, metric),
        **{f"lead_{place}": leads[place] if place < len(leads) else math.nan for place in range(1, MAX_LEADS + 1)},
        "train": training,
        "train_gap": training - default,
        "behind_landmarkers": known["landmark_best"] - default,
        "behind_linear": known["landmark_linear"] - default,
        "best_behind_landmarkers": known["landmark_best"] - max(default, best_level),
        "growth": growth,  # how far four times the rows cut the baseline's shortfall
        "growth_to_come": growth * rows_unseen,
        "log_rows_unseen": rows_unseen,
        "log_features_unseen": known["log_features"] - math.log(probe.shape.features),
        "log_trees": math.log(trees) if trees else math.nan,
        "log_trees_unspent": math.log(probe.max_trees / trees) if trees else math.nan,
        "log_trees_of_largest": math.log(found.runs[3].trees) if trees else math.nan,
        "lead_of_largest": leads[3] - leads[1] if trees else math.nan,
        f"{CLOCK}settings": _log_seconds(max(r.seconds for r in found.runs[1:])) - _log_seconds(found.runs[0].seconds),
    }
    return {PROBE + name: float(value) for name, value in inputs.items()}


def _time_inputs(algorithm: Algorithm, table: TableDescription, probe: Probe | None, metric: Metric) -> Inputs:
    """First guesses at the standard search's log seconds on this machine, which the metamodels correct."""
    fit, prepare = algorithm.cost.fit_seconds(table.shape), PREPARATION_COST.fit_seconds(table.shape)
    timed = probe or table  # a stored probe can come from another machine than its table
    fits, pace = FOLDS * algorithm.search_trials, timed.speed_index / REFERENCE_SPEED_INDEX
    found = {
        "log_modelled_search": math.log(fits * (fit + prepare)),
        "preparation_share": prepare / (fit + prepare),
        "guess_log_seconds": math.log(fits * (fit + prepare) * pace),
        f"{CLOCK}pace": math.log(pace),
    }
    if probe and probe.shape:
        probed = max(_SHORTEST_SECONDS, float(np.mean([run.seconds for run in Leads.of(probe, metric).runs[1:]])))
        slowness = probed / modelled_probe_seconds(algorithm, probe.shape)
        found[f"{PROBE}guess_log_seconds"] = math.log(fits * (fit * slowness + prepare * pace))
        found[f"{PROBE}{CLOCK}slowness"] = math.log(slowness / pace)
    return found


def as_unmeasured(inputs: Inputs) -> Inputs:
    """Without what tells the algorithm."""
    of_boosters = {name: math.nan for name in inputs if "_trees" in name or name == f"{PROBE}lead_of_largest"}
    return inputs | of_boosters | {f"is_{name}": False for name in (*ALGORITHM_NAMES, "booster")}


def derive_inputs(
    algorithm: Algorithm, metric: Metric, table: TableDescription, probe: Probe | None, of_table: Inputs | None = None
) -> Inputs:
    """`of_table` is what `table_inputs` gave, for a caller that has it."""
    inputs = of_table or table_inputs(table, metric)
    inputs = (
        inputs
        | (_probe_inputs(probe, table, inputs, metric) if probe else {})
        | _time_inputs(algorithm, table, probe, metric)
        | {"log_max_trees": math.log(max_trees(table.shape)) if algorithm.boosting else math.nan}
        | {f"is_{name}": name == algorithm.name for name in ALGORITHM_NAMES}
        | {f"is_{name}": name == metric.measured_as for name in METRICS}
        | {"is_booster": algorithm.boosting is not None, "is_error": metric.is_error}
    )
    return inputs if algorithm.is_measured else as_unmeasured(inputs)
