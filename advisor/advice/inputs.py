"""The metamodels' inputs for one algorithm and metric, derived from a description. A missing input is NaN."""

import math

import numpy as np

from advisor.algorithms import Algorithm
from advisor.algorithms.record import PREPARATION_COST
from advisor.features.description import Probe, Run, TableDescription
from advisor.trials.machine import REFERENCE_SPEED_INDEX
from advisor.trials.metrics import STORED_METRICS, Metric
from advisor.trials.splits import FOLDS

Inputs = dict[str, float]

PROBE = "probe_"  # the prefix of inputs that quick effort lacks
CLOCK = "clock_"  # in the name of inputs that depend on a clock; only the models of seconds may see them

_AUC, _LOG_LOSS = STORED_METRICS.index("auc"), STORED_METRICS.index("log_loss")
_SHORTEST_SECONDS = 1e-4


def _scores(runs: list[Run]) -> np.ndarray:
    """Runs x blocks x STORED_METRICS."""
    return np.array([run.scores for run in runs])


def _log_seconds(seconds: float) -> float:
    return math.log(max(seconds, _SHORTEST_SECONDS))  # some systems' CPU clocks tick coarsely


def _table_inputs(table: TableDescription, column: int) -> Inputs:
    shape = table.shape
    means = dict(zip(table.landmarkers, _scores(list(table.landmarkers.values())).mean(axis=1), strict=True))
    score = {name: float(mean[column]) for name, mean in means.items()}
    return {
        "log_rows": math.log(shape.rows),
        "log_features": math.log(shape.features),
        "log_width": math.log(shape.width),
        "log_rows_per_column": math.log(shape.rows / shape.width),
        "classes": shape.classes,
        "log_rarest_rows": math.log(min(shape.class_counts)),
        "log_rarest_share": math.log(min(shape.class_counts) / shape.rows),
        "log_imbalance": math.log(max(shape.class_counts) / min(shape.class_counts)),
        **table.meta_features,
        **{f"landmark_{name}": value for name, value in score.items()},
        **{f"landmark_{name}_lead": score[name] - score["linear"] for name in score if name != "linear"},
        "landmark_best": max(score.values()),
        "landmark_best_auc": max(float(mean[_AUC]) for mean in means.values()),
        "landmark_spread": float(np.std(np.array(table.landmarkers["linear"].scores)[:, column])),
        "landmark_balance_gap": float(
            means["linear"][_AUC] - means["linear"][STORED_METRICS.index("balanced_accuracy")]
        ),
        **{
            f"{CLOCK}{name}": _log_seconds(run.seconds) - math.log(table.speed_index)
            for name, run in table.landmarkers.items()
        },
    }


def best_setting(probe: Probe, metric: Metric) -> int:
    """The position in `probe.trials` of the best setting other than the default."""
    return 1 + int(_scores(probe.runs)[1:, :, STORED_METRICS.index(metric)].mean(axis=1).argmax())


def _probe_inputs(probe: Probe, table: Inputs, metric: Metric) -> Inputs:
    assert probe.shape is not None
    column, scores = STORED_METRICS.index(metric), _scores(probe.runs)
    default, best = scores[0].mean(axis=0), best_setting(probe, metric)
    block_leads = scores[:, :, column] - scores[0, :, column]
    leads, all_leads = block_leads.mean(axis=1), scores[1:].mean(axis=1) - default
    blocks = block_leads.shape[1]
    chosen_elsewhere = (block_leads.sum(axis=1, keepdims=True) - block_leads).round(9).argmax(axis=0)
    noise = block_leads[best].std() / math.sqrt(max(1, blocks - 1))
    found = {
        "default": default[column],
        "default_spread": scores[0, :, column].std(),
        "best": default[column] + leads[best],
        "lead": leads[best],
        "lead_mean": leads[1:].mean(),
        "lead_median": np.median(leads[1:]),
        "lead_worst": leads[1:].min(),
        "lead_held_out": block_leads[chosen_elsewhere, np.arange(blocks)].mean(),
        "lead_noise": noise,
        "lead_to_noise": leads[best] / (noise + 0.003),
        "lead_of_headroom": leads[best] / (1.005 - default[column]),
        "lead_auc": all_leads[:, _AUC].max(),
        "lead_all_metrics": all_leads[:, :_LOG_LOSS].max(axis=0).mean(),
        "lead_log_loss": -all_leads[:, _LOG_LOSS].min() / (default[_LOG_LOSS] + 0.02),
        **{f"lead_{position}": lead for position, lead in enumerate(leads[1:], start=1)},
        "train": probe.default_train_scores[column],
        "train_gap": probe.default_train_scores[column] - default[column],
        "behind_landmarkers": table["landmark_best"] - default[column],
        "behind_linear": table["landmark_linear"] - default[column],
        "best_behind_landmarkers": table["landmark_best"] - default[column] - max(0, leads[best]),
        "log_rows_unseen": table["log_rows"] - math.log(probe.shape.rows),
        "log_features_unseen": table["log_features"] - math.log(probe.shape.features),
        f"{CLOCK}settings": _log_seconds(max(r.seconds for r in probe.runs[1:])) - _log_seconds(probe.runs[0].seconds),
    }
    return {PROBE + name: float(value) for name, value in found.items()}


def _time_inputs(algorithm: Algorithm, table: TableDescription, probe: Probe | None) -> Inputs:
    """First guesses at the standard search's log seconds on this machine, which the metamodels correct."""
    fit, prepare = algorithm.cost.fit_seconds(table.shape), PREPARATION_COST.fit_seconds(table.shape)
    timed = probe if probe and probe.shape else table  # a stored probe can come from another machine than its table
    fits, pace = FOLDS * algorithm.search_trials, timed.speed_index / REFERENCE_SPEED_INDEX
    found = {
        "log_modelled_search": math.log(fits * (fit + prepare)),
        "preparation_share": prepare / (fit + prepare),
        "guess_log_seconds": math.log(fits * (fit + prepare) * pace),
        f"{CLOCK}pace": math.log(pace),
    }
    if probe and probe.shape:
        probed = max(_SHORTEST_SECONDS, sum(run.seconds for run in probe.runs) / len(probe.runs))
        slowness = probed / algorithm.cost.fit_seconds(probe.shape)
        found[f"{PROBE}guess_log_seconds"] = math.log(fits * (fit * slowness + prepare * pace))
        found[f"{PROBE}{CLOCK}slowness"] = math.log(slowness / pace)
    return found


def derive_inputs(algorithm: Algorithm, metric: Metric, table: TableDescription, probe: Probe | None) -> Inputs:
    inputs = _table_inputs(table, STORED_METRICS.index(metric))
    if probe:
        inputs |= _probe_inputs(probe, inputs, metric)
    return inputs | _time_inputs(algorithm, table, probe) | {f"is_{algorithm.name}": 1, f"is_{metric}": 1}
