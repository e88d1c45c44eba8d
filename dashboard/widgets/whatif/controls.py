"""Asking with ordinary controls: everything that a click on the graph does, and the findings that it cannot make."""

from collections import Counter
from collections.abc import Callable
from html import escape
from typing import Any

import streamlit as st

from dashboard.figures.graph_marks import graph_marks
from dashboard.widgets.frame import noting_errors, show_notices
from dashboard.widgets.graph import focus_graph
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.text import note
from dashboard.widgets.whatif.question import GRAPH, WhatIf, ask_instead, current_what_if
from engine.data import Variable, find_state
from engine.inference import Scenario, resolve
from engine.inference.question import describe_as_typed
from engine.text import N_, _

FINDING = "finding"  # Where a refused finding is told.
MODES = {"observe": N_("Observe"), "intervene": N_("Intervene")}
MODE_HELP = N_(
    "**Observe** asks about cases that are like this. "
    "**Intervene** asks what would happen if it were made so, and takes the links to be causal."
)


def question_controls(what_if: WhatIf, beside_graph: bool = True) -> None:
    network, scenario = what_if.network, what_if.scenario
    if what_if.run:
        scale_picker(what_if.run.scales, width="stretch")
    new_target = _bind(what_if, "target", what_if.target, lambda name: scenario.but(target=name, state=None))
    st.selectbox(_("Target"), network.names, **new_target)
    new_state = _bind(what_if, "target_state", what_if.exact.state, lambda state: scenario.but(state=state))
    target = network.variable(what_if.target)
    st.selectbox(
        _("Target's state"), target.states, format_func=target.label, label_visibility="collapsed", **new_state
    )
    with st.container(border=True, gap="xsmall"):
        st.segmented_control(
            _("What if we…"),
            list(MODES),
            format_func=lambda mode: _(MODES[mode]),
            default="observe",
            required=True,
            key="mode",
            help=_(MODE_HELP),
            width="stretch",
        )
        _finding_editor(what_if)
    if what_if.has_conditions:
        _conditions(what_if)
    elif beside_graph:
        note(_("Click a state on the graph, and every bar follows. Click it again to clear it."))
    else:
        note(_("Observe a state to pick out its places, or intervene to see what would change where."))


def click_node(name: str, state: int | None) -> None:
    """A click on a state sets it, or clears it if it was set."""
    st.session_state["variable"] = name
    what_if = current_what_if()  # Not the one last drawn: a quick second click must add to the first.
    if state is None or what_if is None:
        return
    label, exact = what_if.network.variable(name).states[state], what_if.exact
    if (exact.interventions if _intervening() else exact.findings).get(name) == label:
        ask_instead(what_if.scenario.clear(name))
    else:
        ask_instead(_given(what_if, name, label))


def point_at(name: str) -> None:
    """Make a variable the one being edited, and show it on the graph. Call this from a callback."""
    st.session_state["variable"] = name
    focus_graph(GRAPH, name)


def _intervening() -> bool:
    return bool(st.session_state.get("mode") == "intervene")


def _given(what_if: WhatIf, name: str, value: Any) -> Scenario:
    scenario = what_if.scenario
    if not value:
        return scenario.clear(name)
    return scenario.intervene(name, value) if _intervening() else scenario.observe(name, value)


def _bind(what_if: WhatIf, key: str, value: object, changed: Callable[[Any], Scenario]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and turn an edit into a new question."""

    @noting_errors(FINDING)
    def on_change() -> None:
        scenario = changed(st.session_state[key])
        resolve(what_if.network, scenario)  # A value that fits no state leaves the question as it was.
        ask_instead(scenario)

    st.session_state[key] = value
    return {"key": key, "on_change": on_change}


def _finding_editor(what_if: WhatIf) -> None:
    name = st.selectbox(
        _("Variable"),
        what_if.network.names,
        index=None,
        key="variable",
        placeholder=_("Choose a variable"),
        label_visibility="collapsed",
        on_change=lambda: focus_graph(GRAPH, st.session_state["variable"]),
    )
    if name is None:
        return
    variable = what_if.network.variable(name)
    _state_picker(what_if, variable)
    if variable.binned:
        typed = _bind(what_if, "value", "", lambda text: _given(what_if, name, text.strip()))
        st.text_input(_("Value"), placeholder=_("or type a number"), label_visibility="collapsed", **typed)
    show_notices(FINDING)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if not _intervening():
            _likelihood_editor(what_if, variable)
        if name != what_if.target:
            retargeted = what_if.scenario.clear(name).but(target=name, state=None)
            st.button(_("Make it the target"), type="tertiary", on_click=ask_instead, args=(retargeted,))


def _state_picker(what_if: WhatIf, variable: Variable) -> None:
    name, sizes = variable.name, Counter(state for spelling, state in variable.aliases)
    members = [spelling for spelling, state in variable.aliases if sizes[state] > 1]  # Of groups, by their own names.
    options = list(dict.fromkeys([*variable.states, *members]))
    if _intervening():
        forced = _bind(what_if, "forced", what_if.exact.interventions.get(name), lambda s: _given(what_if, name, s))
        st.selectbox(
            _("Set to"),
            options,
            None,
            variable.label,
            placeholder=_("Set it to…"),
            label_visibility="collapsed",
            **forced,
        )
        return
    finding = what_if.exact.findings.get(name, ())
    states = list(finding) if isinstance(finding, tuple) else []
    if isinstance(finding, str):
        states = [finding]
    seen = _bind(
        what_if, "states", states, lambda chosen: _given(what_if, name, chosen[0] if len(chosen) == 1 else chosen)
    )
    st.multiselect(
        _("States"),
        options,
        format_func=variable.label,
        placeholder=_("One state or several"),
        label_visibility="collapsed",
        select_all=False,
        **seen,
    )


def _likelihood_editor(what_if: WhatIf, variable: Variable) -> None:
    popover = st.popover(_("Not sure?"), type="tertiary", key="unsure", on_change="rerun")
    if not popover.open:
        return
    finding, weights = what_if.scenario.findings.get(variable.name), [1.0] * len(variable.states)
    if isinstance(finding, dict):  # As typed. The network's own are scaled so that the largest is 1.
        for state, weight in finding.items():
            weights[find_state(variable, state)] = weight
    keys = {state: f"likelihood_{what_if.network.index(variable.name)}_{k}" for k, state in enumerate(variable.states)}

    @noting_errors("likelihoods")
    def apply() -> None:
        scenario = what_if.scenario.observe(
            variable.name, {state: st.session_state[key] for state, key in keys.items()}
        )
        resolve(what_if.network, scenario)
        ask_instead(scenario)
        st.session_state["unsure"] = False

    with popover, st.form("likelihoods", border=False):
        note(_("How likely is what you saw, under each state?"))
        for number, (state, key) in enumerate(keys.items(), 1):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(variable.label(state), width=150)
                st.number_input(
                    _("Likelihood of state {number}", number=number),
                    value=weights[number - 1],
                    step=0.1,
                    format="%g",
                    key=key,
                    label_visibility="collapsed",
                )
        st.form_submit_button(_("Use these likelihoods"), on_click=apply)
        show_notices("likelihoods")


def _conditions(what_if: WhatIf) -> None:
    exact, scenario = what_if.exact, what_if.scenario
    labels = describe_as_typed(what_if.network, scenario)
    rows = [(name, "forced", labels[name]) for name in exact.interventions]
    conflicting = what_if.answer(graph_marks).get("conflicting", ())
    for name in exact.findings:
        kind = "conflicting" if what_if.network.index(name) in conflicting else "observed"
        rows.append((name, kind, labels[name]))
    with st.container(gap="xxsmall"):
        for name, kind, text in rows:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
                st.html(f'<div class="bs-condition {kind}">{escape(text)}</div>')
                key = f"clear_{what_if.network.index(name)}"
                st.button(_("Clear"), key=key, type="tertiary", on_click=ask_instead, args=(scenario.clear(name),))
        if len(rows) > 1:
            cleared = scenario.but(findings={}, interventions={})
            st.button(
                _("Clear all"), type="tertiary", icon=":material/restart_alt:", on_click=ask_instead, args=(cleared,)
            )
