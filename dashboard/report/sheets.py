"""Every table of a run, each with a title and a line on what it holds."""

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.data import Encoded, describe_bins
from engine.inference import Network, compare_scenarios
from engine.narrative.methods import data_decisions, shareable_settings
from engine.runs import Run, evidence, tables


class Sheet(NamedTuple):
    title: str
    about: str
    table: pd.DataFrame


def sheets(run: Run) -> list[Sheet]:
    return [*_results(run), *_checks(run), *_methods(run)]


def _results(run: Run) -> Iterator[Sheet]:
    yield Sheet("Overview", "The size and fit of each scale's network.", run.overview)
    yield Sheet("Edges", "Each link at each scale. The child depends on the parent.", run.edges)
    yield Sheet("Stability", "Each link's share of the scales.", run.stability)
    yield Sheet("Blankets", "The variables that are enough to predict each one.", run.blankets)
    colliders = _by_scale(run, lambda scale: tables.colliders(run, scale))
    yield Sheet("Colliders", "Pairs of unlinked parents of one child.", colliders)
    if run.network().data:  # A table's smallest cells can give away single rows.
        cpts = pd.concat([tables.cpts(run, scale) for scale in run.scales])
        yield Sheet("Probabilities", "Each variable's chances, given its parents, with the counts behind them.", cpts)
    if run.scenarios:
        answers = compare_scenarios(run.network, run.scenarios)
        answers.insert(1, "scale", [scenario.scale or run.scales[0] for scenario in run.scenarios.values()])
        yield Sheet("Scenarios", "The saved what-if questions. Low and high bound a 90% interval.", answers)


def _checks(run: Run) -> Iterator[Sheet]:
    checks = run.checks
    if len(run.scales) > 1:
        yield Sheet("Presence", "Each link at each scale, and why it may be missing.", evidence.presence(run))
    if checks.bootstrap:
        yield Sheet("Verdicts", "How far to trust each link.", run.verdicts)
        confidence = _by_scale(run, lambda scale: evidence.confidence(run, scale))
        yield Sheet("Bootstrap", "Each pair's share of the resamples.", confidence)
    for title, variants in (("Nearby settings", checks.settings), ("Shuffled orders", checks.orders)):
        if variants:
            shares = _stack({scale: evidence.sensitivity(run, scale, own) for scale, own in variants.items()})
            yield Sheet(title, f"Each pair's share of the graphs learned under {title.lower()}.", shares)
    if checks.pc:
        opinions = _by_scale(run, lambda scale: evidence.against(run, scale, checks.pc[scale]).table)
        yield Sheet("PC", "The graph that PC finds, against the learned one.", opinions)
    if checks.validations:
        figures = ["scale", "target", "folds", "rows", "accuracy", "baseline_accuracy", "log_loss", "baseline_log_loss"]
        summary = pd.DataFrame(map(vars, checks.validations))[figures]
        yield Sheet("Validation", "Predictions of held-out rows. The baseline guesses the overall shares.", summary)
        cases = [
            (own.scale, own.target, own.states[true], own.states[predicted], int(count))
            for own in checks.validations
            for (true, predicted), count in np.ndenumerate(own.confusion)
        ]
        confusion = pd.DataFrame(cases, columns=["scale", "target", "true", "predicted", "rows"])
        yield Sheet("Confusion", "Held-out rows by their true and predicted states.", confusion)
    if checks.recoveries:
        trials = _stack({recovery.name: recovery.table for recovery in checks.recoveries}, "network")
        yield Sheet("Recovery", "How much of a known network is found again from rows drawn from it.", trials)


def _methods(run: Run) -> Iterator[Sheet]:
    decisions = pd.DataFrame(data_decisions(run), columns=["scale", "decision"])
    yield Sheet("Data decisions", "What was left out or changed. No scale means all of them.", decisions)
    bins = _by_scale(run, lambda scale: _bins(run.network(scale)))
    yield Sheet("States", "Each variable's states. A bin runs from above lower, up to and including upper.", bins)
    settings = [
        (
            name,
            json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value,
            run.reasons.get(name),
        )
        for name, value in shareable_settings(run).model_dump(mode="json").items()
    ]
    table = pd.DataFrame(settings, columns=["setting", "value", "reason"])
    yield Sheet("Settings", "Every setting, with the reason for those chosen automatically.", table)
    yield Sheet("Search", "The accepted steps of the best restart.", _by_scale(run, lambda s: tables.trace(run, s)))


def _bins(network: Network) -> pd.DataFrame:
    """The rows in each state come from the counts, which a run shared without its rows still has."""
    no_rows = Encoded(network.variables, np.empty((len(network.names), 0), np.uint8))
    rows = [counts.reshape(-1, counts.shape[-1]).sum(axis=0) for counts in network.counts or ()]
    return describe_bins(no_rows).assign(rows=np.concatenate(rows))


def _by_scale(run: Run, make: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
    return _stack({scale: make(scale) for scale in run.scales})


def _stack(parts: dict[str, pd.DataFrame], key: str = "scale") -> pd.DataFrame:
    return pd.concat(parts, names=[key]).reset_index(level=key)
