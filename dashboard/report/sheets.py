"""Every table of a run, each with a title and a line on what it holds."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from dashboard.report.headings import worded_table
from engine.errors import InputError
from engine.inference import Network, Scenario, Stakes, advise, compare_scenarios, drivers, influences
from engine.inference.tables import LISTED_WHOLE
from engine.narrative.drivers import drivers_note, networks_of, variables_of
from engine.narrative.methods import data_decisions
from engine.narrative.report import outcomes_of, scenarios_of, stakes_scale
from engine.runs import Run, evidence, tables
from engine.runs.run import without_paths
from engine.text import _


class Sheet(NamedTuple):
    title: str
    about: str
    table: pd.DataFrame


def sheets(run: Run, scale: str | None = None, about: Scenario | None = None) -> list[Sheet]:
    """As in the report, the target and the question of `about` come first."""
    found = [*_questions(run, run.scale(scale), about), *_results(run), *_checks(run), *_methods(run)]
    variables = variables_of(run)
    return [sheet._replace(table=worded_table(sheet.table, variables)) for sheet in found]


def _questions(run: Run, scale: str, about: Scenario | None) -> Iterator[Sheet]:
    if outcomes := outcomes_of(run, scale, about):
        asked = {name: Scenario(target=name, state=state, scale=scale) for name, state in outcomes.items()}
        table = _stack({name: influences(run.network(scale), own) for name, own in asked.items()}, "target")
        table.insert(0, "scale", scale)
        table.insert(2, "state", table["target"].map(outcomes))
        yield Sheet(_("Target"), _("How far knowing one variable moves the chance of the target's state."), table)
        by_scale = _stack({name: drivers(networks_of(run), own) for name, own in asked.items()}, "target")
        yield Sheet(_("Drivers"), drivers_note(run, next(iter(asked.values()))), by_scale)
    if scenarios := scenarios_of(run, about):
        answers = compare_scenarios(run.network, scenarios)
        answers.insert(1, "scale", [scenario.scale or run.scales[0] for scenario in scenarios.values()])
        yield Sheet(
            _("Scenarios"),
            _("What-if answers, with 90% intervals, the rows' share, and the range over directions."),
            answers,
        )
    yield from _levers(run.network(stakes_scale(run, scale)), run.stakes)


def _levers(network: Network, stakes: Stakes) -> Iterator[Sheet]:
    if stakes.complete:
        with suppress(InputError):  # The report gives the reason.
            about = _("Each action's gain over doing nothing, with its 90% interval and verdict. Above 0 is good.")
            yield Sheet(_("Levers"), about, advise(network, Scenario(), stakes).table)


def _results(run: Run) -> Iterator[Sheet]:
    yield Sheet(_("Overview"), _("The size and fit of each scale's network."), run.overview)
    yield Sheet(_("Edges"), _("Each link at each scale. The child depends on the parent."), run.edges)
    if run.settings.graph is None:
        yield Sheet(_("Stability"), _("Each link's share of the scales."), run.stability)
    yield Sheet(_("Blankets"), _("The variables that are enough to predict each one."), run.blankets)
    colliders = _by_scale(run, lambda scale: tables.colliders(run, scale))
    yield Sheet(_("Colliders"), _("Pairs of unlinked parents of one child."), colliders)
    if run.network().data:  # A table's smallest cells can give away single rows.
        about = _(
            "Each variable's chances, given its parents, with the counts behind them. "
            "Of a large table that borrows strength, only the commonest combinations are here."
        )
        yield Sheet(_("Probabilities"), about, _by_scale(run, lambda scale: _probabilities(run.network(scale))))


def _probabilities(network: Network) -> pd.DataFrame:
    """The rare combinations of a large table would take most of the workbook, and all but list the rows."""
    parts = []
    for child, name in enumerate(network.names):
        listing = network.cpt(name)
        if network.is_listed_in_part(child):
            listing = listing[~listing["sparse"]]
            rows = listing.groupby("parent_states")["count"].sum()
            listing = listing[listing["parent_states"].isin(rows.nlargest(LISTED_WHOLE).index)]
        parts.append(listing)
    return pd.concat(parts)


def _checks(run: Run) -> Iterator[Sheet]:
    checks = run.checks
    if len(run.scales) > 1:
        yield Sheet(_("Presence"), _("Each link at each scale, and why it may be missing."), evidence.presence(run))
    if not run.look_alikes.empty:
        about = _("Pairs that vary together here, but no more than unrelated patterns would by chance.")
        yield Sheet(_("Look-alikes"), about, run.look_alikes)
    if checks.bootstrap:
        yield Sheet(_("Verdicts"), _("How far to trust each link."), run.verdicts)
        confidence = _by_scale(run, lambda scale: evidence.confidence(run, scale))
        yield Sheet(_("Bootstrap"), _("Each pair's share of the resamples."), confidence)
    for title, variants in ((_("Nearby settings"), checks.settings), (_("Shuffled orders"), checks.orders)):
        if variants:
            shares = _stack({scale: evidence.sensitivity(run, scale, own) for scale, own in variants.items()})
            yield Sheet(title, _("Each pair's share of the graphs that were learned in this way."), shares)
    if checks.pc:
        opinions = _by_scale(run, lambda scale: evidence.against(run, scale, checks.pc[scale]).table)
        yield Sheet(_("PC"), _("The graph that PC finds, against the learned one."), opinions)
    if checks.validations:
        figures = ["scale", "target", "folds", "rows", "accuracy", "baseline_accuracy", "log_loss", "baseline_log_loss"]
        summary = pd.DataFrame(map(vars, checks.validations))[figures]
        yield Sheet(
            _("Validation"), _("Predictions of held-out rows. The baseline guesses the overall shares."), summary
        )
        cases = [
            (own.scale, own.target, own.states[true], own.states[predicted], int(count))
            for own in checks.validations
            for (true, predicted), count in np.ndenumerate(own.confusion)
        ]
        confusion = pd.DataFrame(cases, columns=["scale", "target", "true", "predicted", "rows"])
        yield Sheet(_("Confusion"), _("Held-out rows by their true and predicted states."), confusion)
    if checks.recoveries:
        trials = _stack({recovery.title: recovery.table for recovery in checks.recoveries}, "network")
        yield Sheet(_("Recovery"), _("How much of a known network is found again from rows drawn from it."), trials)


def _methods(run: Run) -> Iterator[Sheet]:
    decisions = pd.DataFrame(data_decisions(run), columns=["scale", "decision"])
    yield Sheet(_("Data decisions"), _("What was left out or changed. No scale means all of them."), decisions)
    bins = _by_scale(run, lambda scale: tables.states(run, scale))
    yield Sheet(_("States"), _("Each variable's states. A bin runs from above lower, up to and including upper."), bins)
    settings = [
        (
            name,
            json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value,
            run.reasons.get(name),
        )
        for name, value in without_paths(run.settings).model_dump(mode="json").items()
    ]
    table = pd.DataFrame(settings, columns=["setting", "value", "reason"])
    yield Sheet(_("Settings"), _("Every setting, with the reason for those chosen automatically."), table)
    yield Sheet(
        _("Search"), _("The accepted steps of the best restart."), _by_scale(run, lambda s: tables.trace(run, s))
    )


def _by_scale(run: Run, make: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
    return _stack({scale: make(scale) for scale in run.scales})


def _stack(parts: dict[str, pd.DataFrame], key: str = "scale") -> pd.DataFrame:
    return pd.concat(parts, names=[key]).reset_index(level=key)
