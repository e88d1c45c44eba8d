"""The analyst's choices for the simple view. Each is saved with the run as it is made."""

from typing import Any

import streamlit as st

from dashboard.session.state import workspace
from dashboard.widgets.setup.controls import bound, choose
from dashboard.widgets.simple.subject import offered_variables, opening_question
from dashboard.widgets.text import note
from dashboard.widgets.whatif.question import WhatIf, ask_instead
from engine.inference import Scenario, move_scenario, resolve
from engine.text import _

LONGEST_TITLE = 100


def view_editor(what_if: WhatIf) -> None:
    space, start = workspace(), opening_question(what_if)
    network = what_if.network_at(start.scale)
    target = network.variable(start.target or "")

    def save(question: Scenario = start, **changes: Any) -> None:
        space.present(target=question.target, state=question.state, scale=question.scale, **changes)
        if question != Scenario(target=what_if.target, state=what_if.exact.state, scale=what_if.scenario.scale):
            ask_instead(question)

    def retarget(name: str) -> None:
        save(resolve(network, start.but(target=name, state=None)))

    def rescale(scale: str) -> None:
        away = what_if.network_at(scale)
        save(resolve(away, move_scenario(network, away, start).but(scale=scale)))

    with st.popover(_("Choose the title and variables"), icon=":material/edit:", key="simple_editor"):
        bound(
            st.text_input,
            _("Title"),
            "simple_title",
            space.presentation.title,
            lambda title: save(title=title.strip()),
            max_chars=LONGEST_TITLE,
            width=460,
        )
        choose(_("Target"), "simple_target", target.name, {name: name for name in network.names}, retarget)
        states = dict(zip(target.states, target.labels, strict=True))
        choose(_("Target's state"), "simple_state", start.state, states, lambda state: save(start.but(state=state)))
        if what_if.run and len(what_if.run.scales) > 1:
            choose(_("Scale"), "simple_scale", start.scale, {scale: scale for scale in what_if.run.scales}, rescale)
        bound(
            st.multiselect,
            _("Variables"),
            "simple_variables",
            offered_variables(network, start),
            lambda names: save(variables=names),
            options=[name for name in network.names if name != target.name],
            select_all=False,
            help=_("Clear them all to get back those that tell most about the target."),
            width=460,
        )
        if space.scenario_folder:
            note(_("These are saved with the network. Scenarios that you save become buttons."))
        else:
            note(_("These are kept for this visit. Scenarios that you save become buttons."))
