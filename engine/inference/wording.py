"""Findings and probabilities in plain words."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from engine.inference.scenario import Finding, Scenario
from engine.model.variable import Variable
from engine.text import N_, _, joined, language
from engine.text.catalogue import ENGLISH

if TYPE_CHECKING:
    import pandas as pd

RANGE = re.compile(r"(-?\d\S*) to (-?\d\S*)")
_STATE_COLUMNS = {  # Each with the columns that may name its variable.
    "state": ("target", "variable"),
    "low_state": ("variable",),
    "high_state": ("variable",),
    "highest_state": ("variable",),
    "label": ("variable",),
    "true": ("target",),
    "predicted": ("target",),
}


def percent(probability: float) -> str:
    """Rounded for reading, but never to 0% or 100% unless it is so.

    Args:
        probability: From 0 to 1.

    Example:
        >>> percent(0.055), percent(0.0001)
        ('5.5%', 'under 0.1%')
    """
    if probability <= 0 or probability > 1 - 1e-12:
        return f"{probability:.0%}"
    if not 0.001 <= probability <= 0.999:
        return _("under 0.1%") if probability < 0.5 else _("over 99.9%")
    return f"{probability:.0%}" if 0.0995 <= probability <= 0.99 else f"{probability:.1%}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def rounded_rows(rows: float) -> int:
    """Effective rows are known to two figures at best."""
    return max(1, round(float(f"{rows:.2g}")))


def named(name: str) -> str:
    """A name as it stands in a sentence: in quotes, unless it is one plain word that spaces set apart."""
    return f"“{name}”" if language() != ENGLISH and not name.isascii() else _beside_state(name)


def _beside_state(name: str) -> str:
    """Its state shows where a name ends, in any language."""
    return name if re.fullmatch(r"\w+", name) else f"“{name}”"


def shown_finding(variable: Variable, finding: Finding) -> Finding:
    """The finding with each state as `Variable.label` shows it."""
    if isinstance(finding, dict):
        return {variable.label(state): weight for state, weight in finding.items()}
    return variable.label(finding) if isinstance(finding, str) else tuple(map(variable.label, finding))


def describe_finding(name: Variable | str, finding: Finding) -> str:
    """A finding as a label.

    Args:
        name: The variable. With just its name, states are shown as they are stored.
        finding: A state, several states, or likelihoods by state.

    Example:
        >>> describe_finding("grazing", ("light", "heavy"))
        'grazing = light or heavy'
    """
    if isinstance(name, Variable):
        return describe_finding(name.name, shown_finding(name, finding))
    if isinstance(finding, dict):
        weights = [_("{weight:.3g} for {state}", weight=weight, state=state) for state, weight in finding.items()]
        return _("{name} weighted {weights}", name=name, weights=joined(weights, len(weights)))
    states = finding if isinstance(finding, str) else joined(finding, len(finding), either=True)
    return f"{name} {states}" if states.startswith(tuple("<>≤≥")) else f"{name} = {states}"


def describe_state(variable: Variable, finding: Finding) -> str:
    """A finding within a sentence. A range of numbers is placed among the others: "high income (40 to 90)"."""
    name = _beside_state(variable.name)
    if not (variable.binned and variable.cuts and isinstance(finding, str) and (ends := RANGE.fullmatch(finding))):
        return describe_finding(name, shown_finding(variable, finding))
    place = variable.states.index(finding) if finding in variable.states else -1
    levels = {0: N_("low {name} ({low} to {high})"), len(variable.cuts): N_("high {name} ({low} to {high})")}
    template = levels.get(place, N_("{name} between {low} and {high}"))
    return _(template, name=name, low=ends[1], high=ends[2])


def with_labels(table: "pd.DataFrame", variables: Iterable[Variable]) -> "pd.DataFrame":
    """A table of results for reading, with the states that we named in the reader's language."""
    if language() == ENGLISH:
        return table
    labels = {(own.name, state): own.label(state) for own in variables for state in own.states}
    given = {f"{name} = {state}": f"{name} = {label}" for (name, state), label in labels.items()}
    shown = {}
    for column, owners in _STATE_COLUMNS.items():
        owner = next((name for name in owners if name in table), None)
        if column in table and owner:
            shown[column] = [labels.get(pair, pair[1]) for pair in zip(table[owner], table[column], strict=True)]
    if "parent_states" in table:
        lines = (line.split("; ") for line in table["parent_states"])
        shown["parent_states"] = ["; ".join(given.get(part, part) for part in line) for line in lines]
    return table.assign(**shown)


def joined_bins(labels: Sequence[str]) -> str:
    """One label for neighbouring bins."""
    first, last = RANGE.fullmatch(labels[0]), RANGE.fullmatch(labels[-1])
    return f"{first[1]} to {last[2]}" if first and last else joined(labels, len(labels), either=True)


def describe_intervention(name: Variable | str, state: str) -> str:
    """An intervention as a label.

    Args:
        name: The variable, or its name.
        state: What it is set to.

    Example:
        >>> describe_intervention("smoke", "no")
        'smoke set to no'
    """
    if isinstance(name, Variable):
        return describe_intervention(name.name, name.label(state))
    return _("{name} set to {state}", name=name, state=state)


def describe_conditions(scenario: Scenario, variables: Iterable[Variable] = ()) -> list[str]:
    """A label for each intervention, and then for each finding.

    Args:
        scenario: Any scenario.
        variables: The network's, so that the states that we named are in the reader's language.

    Example:
        >>> describe_conditions(Scenario(findings={"xray": "yes"}, interventions={"smoke": "no"}))
        ['smoke set to no', 'xray = yes']
    """
    known = {variable.name: variable for variable in variables}
    return [
        *(describe_intervention(known.get(name, name), state) for name, state in scenario.interventions.items()),
        *(describe_finding(known.get(name, name), finding) for name, finding in scenario.findings.items()),
    ]
