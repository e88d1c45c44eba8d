"""One network against another: any two that are chosen, or a known one against what is learned back from it."""

import re
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

import engine
from dashboard.figures.edge_graphs import change_meanings
from dashboard.figures.validation import recovery_curve
from dashboard.session.effective import for_learning
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.difference import show_difference
from dashboard.widgets.results import check_button, result_table
from dashboard.widgets.setup.controls import choose
from dashboard.widgets.stability.networks import network_picker
from dashboard.widgets.text import label, note, translated
from engine import InputError, narrative
from engine.narrative.stability import quoted_trial
from engine.stability.recovery import Recovery
from engine.text import N_, N_plural, _, ngettext
from engine.text.networks import network_title

if TYPE_CHECKING:
    from engine.runs import Run

RECOVERY_MEANINGS = {
    "same": N_("found"),
    "extra": N_("false"),
    "missing": N_("missed"),
    "turned": N_("wrong direction"),
}
ROWS = N_plural("{count} row", "{count:,} rows")
USUAL_ROWS = (100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)


def compare(run: "Run") -> None:
    left, right = st.columns(2, gap="large")
    with left:
        first = network_picker(run, _("First network"), "first")
    with right:
        second = network_picker(run, _("Second network"), "second", last_scale=True)
    if first is None or second is None:
        return
    if first.network is second.network:
        note(_("Choose two different networks. To compare algorithms, learn with each: every run is saved."))
        return
    pair = first.network, second.network
    found = workspace().remember("comparison", pair, lambda: engine.compare(*pair))
    if len(found.variables) < 2:
        note(_("These two networks have no pair of variables in common."))
        return
    label(narrative.comparison_headline(found, network_title(first.name), network_title(second.name)))
    if len(found.variables) < max(len(network.names) for network in pair):
        note(
            ngettext(
                "Only the {count} variable that they share is compared.",
                "Only the {count:,} variables that they share are compared.",
                len(found.variables),
            )
        )
    show_difference(found, change_meanings(_("only in the first"), _("only in the second")), "comparison")


def recovery(run: "Run") -> None:
    left, right = st.columns(2, gap="large")
    with left:
        known = network_picker(run, _("Draw rows from"), "known")
    if known is None:
        return
    name = workspace().remember("known name", known, known.distinct_name)
    with right, st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.multiselect(
            _("Row counts"),
            [f"{rows:,}" for rows in USUAL_ROWS],
            placeholder=_("Automatic"),
            accept_new_options=True,
            select_all=False,
            key="recovery_rows",
        )
        settings = for_learning(workspace()) if workspace().stale else run.requested
        check = partial(engine.recover, run, _row_counts(typed), known.network, name, settings)
        check_button(_("Test"), _("Running the recovery test"), check, "recover")
    done = {own.name: own for own in run.checks.recoveries}
    if found := done.pop(name, None):
        _show_recovery(run, found, known.network.rows)
    else:
        note(_("Rows are drawn from a network taken as true. The test shows how much of it is learned back from them."))
    if done:
        with st.expander(_("Earlier tests")):
            name = st.selectbox(_("Network"), list(done), format_func=network_title, key="earlier_recovery")
            result_table(done[name].table, "earlier_recovery")


def _row_counts(typed: list[str]) -> list[int] | None:
    if not all(re.fullmatch(r"\d+|\d{1,3}(,\d{3})+", text.strip()) for text in typed):
        raise InputError(_("Each row count must be a whole number, such as 5000."))
    return [int(text.replace(",", "")) for text in typed] or None


def chosen_trials() -> dict[str, int]:
    """For each recovery test, the rows of the trial that the user has asked to see."""
    chosen: dict[str, int] = workspace().choices.get("trials", {})
    return chosen


def _show_recovery(run: "Run", found: Recovery, have: int | None) -> None:
    finding, sizes = st.container(), [trial.rows for trial in found.trials]
    if len(sizes) > 1:
        chart(
            recovery_curve(found, have), "recovery_curve", _("The share of the links recovered, by the number of rows")
        )
    result_table(found.table, "recovery")
    trial = quoted_trial(run, found, chosen_trials())

    def remember(rows: int) -> None:
        workspace().choices["trials"] = chosen_trials() | {found.name: rows}

    names = {rows: ngettext(*ROWS, rows) for rows in sizes}
    choose(_("Learned from"), "recovery_trial", trial.rows, names, remember, width=200)
    with finding:
        label(narrative.recovery_headline(found, trial.rows))
    show_difference(trial.comparison, translated(RECOVERY_MEANINGS), "recovery_difference")
