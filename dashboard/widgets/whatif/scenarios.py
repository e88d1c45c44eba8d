"""Saving, opening and deleting scenarios."""

import streamlit as st

from dashboard.session.state import workspace
from dashboard.widgets.frame import noting_errors, show_notices
from dashboard.widgets.text import message, note
from dashboard.widgets.whatif.comparisons import compare_answers
from dashboard.widgets.whatif.question import WhatIf, ask_instead
from engine import InputError
from engine.inference import Scenario, compare_scenarios, describe_conditions
from engine.text import _, free_name

MOST_SCENARIOS = 100
LONGEST_NAME = 80


def scenarios(what_if: WhatIf) -> None:
    space = workspace()
    saved = space.scenarios
    saving, opening = st.columns(2, gap="large")
    with saving, st.form("save_scenario", clear_on_submit=True, border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = _("Keep this question as")
            st.text_input(title, key="scenario_name", placeholder=_usual_name(what_if), max_chars=LONGEST_NAME)
            st.form_submit_button(_("Save"), icon=":material/bookmark_add:", on_click=_save, args=(what_if,))
        show_notices("save_scenario")
        if space.scenario_folder:
            note(_("Scenarios are saved with the network. The page's address also reopens the question on screen."))
        else:
            note(_("Scenarios are kept for this visit. The page's address also reopens the question on screen."))
    with opening:
        if saved:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                name = st.selectbox(_("Saved scenarios"), list(saved), key="saved_scenario")
                st.button(_("Open"), on_click=ask_instead, args=(saved[name],))
                st.button(_("Delete"), on_click=_delete, args=(name,))
        if deleted := space.choices.get("deleted"):
            with st.container(horizontal=True, vertical_alignment="center"):
                message(_("The scenario {name} was deleted.", name=deleted[-1][0]))
                st.button(_("Undo"), icon=":material/undo:", on_click=_undo_deletion)
        show_notices("saved_scenarios")
    if saved:
        key = (what_if.run or what_if.network, saved)
        answers = space.remember("scenarios", key, lambda: compare_scenarios(what_if.network_at, saved))
        if what_if.run and len(what_if.run.scales) > 1:
            answers = answers.copy()
            answers.insert(1, "scale", [own.scale or what_if.run.scales[0] for own in saved.values()])
        compare_answers(what_if, answers, "scenario", _("The answer for each scenario, with its credible interval"))


def _usual_name(what_if: WhatIf) -> str:
    return ("; ".join(describe_conditions(what_if.exact, what_if.network.variables)) or _("No findings"))[:LONGEST_NAME]


def _add(name: str, scenario: Scenario) -> None:
    """A name already taken by another question gets a number, so that saving never loses a scenario."""

    def add(saved: dict[str, Scenario]) -> None:
        if len(saved) >= MOST_SCENARIOS:
            raise InputError(_("The limit is {most} scenarios. Delete one to make room.", most=MOST_SCENARIOS))
        saved[free_name(name, [other for other in saved if saved[other] != scenario])] = scenario

    workspace().edit_scenarios(add)


@noting_errors("save_scenario")
def _save(what_if: WhatIf) -> None:
    name = st.session_state["scenario_name"].strip() or _usual_name(what_if)
    _add(name, what_if.scenario.but(state=what_if.exact.state))


@noting_errors("saved_scenarios")
def _delete(name: str) -> None:
    space = workspace()

    def delete(saved: dict[str, Scenario]) -> None:
        if name in saved:
            space.choices["deleted"] = (*space.choices.get("deleted", ()), (name, saved.pop(name)))

    space.edit_scenarios(delete)


@noting_errors("saved_scenarios")
def _undo_deletion() -> None:
    choices = workspace().choices
    if deleted := choices.get("deleted"):
        _add(*deleted[-1])
        choices["deleted"] = deleted[:-1]
