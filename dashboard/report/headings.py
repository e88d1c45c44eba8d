"""A table of results in the reader's language. In English it keeps the engine's names, as CSV and JSON always do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from engine.inference.wording import with_labels
from engine.libraries import pd
from engine.model.variable import Variable
from engine.narrative.drivers import DIRECTIONS
from engine.narrative.levers import VERDICTS
from engine.narrative.methods import KINDS, describe_step
from engine.stability.verdicts import MEANINGS
from engine.text import N_, N_context, _, language
from engine.text.catalogue import ENGLISH

HEADINGS = {
    "sheet": N_("Sheet"),
    "holds": N_("What it holds"),
    "scale": N_("Scale"),
    "target": N_("Target"),
    "state": N_("State"),
    "variable": N_("Variable"),
    "information": N_("Information (bits)"),
    "information_low": N_("Information, from"),
    "information_high": N_("Information, to"),
    "share": N_("Share"),
    "low": N_("Low end"),
    "high": N_("High end"),
    "low_state": N_("State at the low end"),
    "high_state": N_("State at the high end"),
    "swing": N_("Swing"),
    "error": N_("Sampling error"),
    "low_rows": N_("Rows at the low end"),
    "high_rows": N_("Rows at the high end"),
    "low_rows_share": N_("Share in the rows at the low end"),
    "high_rows_share": N_("Share in the rows at the high end"),
    "rows": N_("Rows"),
    "variance_reduction": N_("Variance reduction"),
    "variance_reduction_low": N_("Variance reduction, from"),
    "variance_reduction_high": N_("Variance reduction, to"),
    "direction": N_("Direction"),
    "highest_state": N_("Highest at"),
    "scenario": N_("Scenario"),
    "findings": N_("Findings"),
    "finding": N_("Finding"),
    "without": N_("Without it"),
    "effect": N_("Effect"),
    "prior": N_("Before"),
    "posterior": N_("After"),
    "delta": N_("Change"),
    "delta_max": N_("Size of the change"),
    "js": N_("Jensen-Shannon divergence"),
    "probability": N_("Probability"),
    "expected": N_("Expected value"),
    "evidence_probability": N_("Probability of the findings"),
    "matching_rows": N_("Matching rows"),
    "row_share": N_("In the matching rows"),
    "like_for_like": N_("Like for like"),
    "direction_low": N_("With other directions, from"),
    "direction_high": N_("With other directions, to"),
    "note": N_("Note"),
    "action": N_("Action"),
    "goal": N_("Goal"),
    "cost": N_("Cost"),
    "gain": N_("Gain"),
    "rows_gain": N_("Gain in the rows"),
    "verdict": N_("Verdict"),
    "recommended": N_("Recommended"),
    "nodes": N_("Variables"),
    "edges": N_("Links"),
    "density": N_("Pairs linked"),
    "total_bic": N_("Total BIC"),
    "score": N_("Score"),
    "mean_blanket_size": N_("Mean blanket size"),
    "finished": N_("Search finished"),
    "parent": N_("From"),
    "child": N_("To"),
    "reversible": N_("Direction open"),
    "parent_role": N_("Role, from"),
    "child_role": N_("Role, to"),
    "further": N_("Further link"),
    "confidence": N_("Resamples"),
    "effective_rows": N_("Effective rows"),
    "look_alike": N_("Look-alike"),
    "other": N_("Looks linked to"),
    "closeness": N_("Closeness"),
    "p_value": N_("p"),
    "stability": N_("Share of scales"),
    "stable": N_("Stable"),
    "either_direction": N_("In either direction"),
    "count": N_("Count"),
    "scales": N_("Scales"),
    "role": N_("Role"),
    "size": N_("Size"),
    "parents": N_("Parents"),
    "children": N_("Children"),
    "co_parents": N_("Children's other parents"),
    "other_parent": N_("Also from"),
    "parent_states": N_("Given"),
    "frequency": N_("Observed share"),
    "opinion_cases": N_("Cases of opinion"),
    "sparse": N_("Few rows"),
    "status": N_("Status"),
    "survival": N_("Found again with fewer rows"),
    "forward": N_("Settled this way"),
    "backward": N_("Settled the other way"),
    "settings_share": N_("Settings"),
    "found_at": N_("Found at"),
    "truly_absent_at": N_("Truly absent at"),
    "too_few_rows_at": N_("Too few rows at"),
    "learned": N_("In the network"),
    "bins": N_("With other bins"),
    "parent limit": N_("With another limit on parents"),
    "variables": N_("With variables left out"),
    "order": N_("With another order"),
    "folds": N_("Folds"),
    "accuracy": N_("Accuracy"),
    "baseline_accuracy": N_("Accuracy of guessing"),
    "log_loss": N_("Log loss"),
    "baseline_log_loss": N_("Log loss of guessing"),
    "true": N_("True state"),
    "predicted": N_("Predicted state"),
    "network": N_("Network"),
    "shd": N_("Wrong links (SHD)"),
    "shd_graphs": N_("SHD, all directions"),
    "precision": N_("Precision"),
    "recall": N_("Recall"),
    "true_score": N_("Score of the true graph"),
    "learned_score": N_("Score of the learned graph"),
    "decision": N_("Decision"),
    "kind": N_("Kind"),
    "label": N_("Label"),
    "lower": N_("Lower limit"),
    "upper": N_("Upper limit"),
    "mean": N_("Mean"),
    "setting": N_("Setting"),
    "value": N_("Value"),
    "reason": N_("Why"),
    "step": N_("Step"),
    "absent": N_("No column"),
    "blank": N_("Blank cells"),
    "unseen": N_("Unseen values"),
}
_ROLES = {"source": N_("source"), "control": N_("control"), "response": N_("response"), "other": N_("other")}
_STATUSES = {
    "present": N_context("status of a link", "present"),
    "reversed": N_context("status of a link", "reversed"),
    "truly absent": N_context("status of a link", "truly absent"),
    "too few rows": N_context("status of a link", "too few rows"),
    "absent": N_context("status of a link", "absent"),
    "same": N_context("status of a link", "same"),
    "extra": N_context("status of a link", "extra"),
    "missing": N_context("status of a link", "missing"),
    "turned": N_context("status of a link", "turned"),
}
_CODES: dict[str, Mapping[str, str]] = {  # The columns whose cells are our own words.
    "role": _ROLES,
    "parent_role": _ROLES,
    "child_role": _ROLES,
    "status": _STATUSES,
    "kind": KINDS,
    "direction": DIRECTIONS | {"unordered": N_context("direction", "unordered")},
    "goal": {"lower": N_context("goal", "lower"), "raise": N_context("goal", "raise")},
    "verdict": {verdict: verdict for verdict in MEANINGS} | dict[str, str](VERDICTS.items()),
}


def with_worded_cells(table: pd.DataFrame, variables: Iterable[Variable]) -> pd.DataFrame:
    """The table with our own words in its cells translated: states that we named, verdicts, roles and the like."""
    if language() == ENGLISH:
        return table
    shown = with_labels(table, variables)
    for column in _CODES.keys() & set(shown.columns):
        shown[column] = shown[column].replace({code: _(template) for code, template in _CODES[column].items()})
    if "step" in shown and "action" in shown:
        shown["action"] = shown["action"].map(describe_step)
    return shown


def heading(column: str) -> str:
    return _(HEADINGS[column]) if column in HEADINGS and language() != ENGLISH else column


def worded_table(table: pd.DataFrame, variables: Iterable[Variable] = ()) -> pd.DataFrame:
    """The table with its headings translated too."""
    return with_worded_cells(table, variables).rename(columns=heading)
