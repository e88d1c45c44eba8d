"""Saying what can be changed, at what cost, and to what end."""

from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from dashboard.session.state import workspace
from dashboard.widgets.frame import noting_errors, show_notices
from dashboard.widgets.text import label, note
from dashboard.widgets.whatif.question import WhatIf
from engine.data import Variable
from engine.inference import Network, Stakes, Values
from engine.inference.decision import settable_states, usual_goal
from engine.inference.wording import describe_state, with_labels
from engine.text import N_, _, pgettext

GOALS = {"lower": N_("Lower it"), "raise": N_("Raise it")}


class Sheet(NamedTuple):
    """What the editors started from. They keep their edits by position, so it stays while only they make changes."""

    network: Network
    stakes: Stakes  # As last saved.
    costs: pd.DataFrame
    values: pd.DataFrame
    budget: float | None
    version: int

    def key(self, editor: str) -> str:
        return f"{editor}_{self.version}"


def current_stakes(what_if: WhatIf) -> Stakes:
    """The saved stakes, without levers that this network lacks. Until they have a target, it is the page's."""
    stakes, network = workspace().stakes, what_if.network
    stakes = stakes.but(levers={name: own for name, own in stakes.levers.items() if name in network.names})
    stakes = stakes.but(scale=what_if.scenario.scale)
    states = network.states.get(stakes.target or "", ())
    fits = bool(states) and stakes.state in (*states, None)
    if stakes.must_act or (stakes.values and not stakes.target) or (stakes.levers and fits):
        return stakes
    if (stakes.target, stakes.state) == (what_if.target, what_if.exact.state):
        return stakes
    return _aimed_at(what_if, stakes)


def stakes_controls(what_if: WhatIf, stakes: Stakes) -> None:
    network = what_if.network
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if stakes.target:
            _goal_control(what_if, stakes)
        st.session_state["levers"] = list(stakes.levers)
        st.multiselect(
            _("What can be changed?"),
            [name for name in network.names if name != stakes.target],
            key="levers",
            on_change=_choose_levers,
            args=(stakes,),
        )
    if stakes.target and (stakes.target, stakes.state) != (what_if.target, what_if.exact.state):
        with st.container(horizontal=True, vertical_alignment="center"):
            note(_("These levers are aimed at another outcome than the question above."))
            st.button(_("Aim at the question's"), on_click=_save, args=(_aimed_at(what_if, stakes),))
    show_notices("stakes")
    if stakes.levers:
        with st.expander(_("Costs, values and budget"), key="stakes_open"):
            _amounts(network, stakes)
            show_notices("amounts")


def _aimed_at(what_if: WhatIf, stakes: Stakes) -> Stakes:
    target, state = what_if.target, what_if.exact.state or ""
    return stakes.but(
        target=target,
        state=state,
        goal=usual_goal(what_if.network.variable(target), state),
        levers={name: own for name, own in stakes.levers.items() if name != target},
        values=[own for own in stakes.values if _values_states_of(own, what_if.network.variable(target))],
    )


def _values_states_of(values: Values, target: Variable) -> bool:
    return values.variables == (target.name,) and all(row[0][0] in target.states for row in values.rows)


def _goal_control(what_if: WhatIf, stakes: Stakes) -> None:
    outcome = describe_state(what_if.network.variable(stakes.target or ""), stakes.state or "")
    with st.container(width="content", gap="xxsmall"):
        label(_("The chance of {outcome}", outcome=outcome))
        st.session_state["goal"] = stakes.goal
        st.segmented_control(
            _("Goal"),
            list(GOALS),
            format_func=lambda goal: _(GOALS[goal]),
            key="goal",
            required=True,
            label_visibility="collapsed",
            on_change=lambda: _save(stakes.but(goal=st.session_state["goal"])),
        )


def _amounts(network: Network, stakes: Stakes) -> None:
    """Each edit counts at once. In a form, a cell that is left by clicking the button would be lost."""
    sheet = st.session_state.get("stakes_sheet")
    if (
        sheet is None
        or (sheet.network, sheet.stakes) != (network, stakes)
        or sheet.key("costs") not in st.session_state
    ):
        version = sheet.version + 1 if sheet else 0
        sheet = Sheet(
            network, stakes, _cost_rows(network, stakes), _value_rows(network, stakes), stakes.budget, version
        )
        st.session_state["stakes_sheet"] = sheet
    note(_("All amounts are for one case, in one unit. A cost is paid for every case, whatever its state now."))
    left, right = st.columns([3, 2], gap="large")
    columns = {
        "variable": st.column_config.TextColumn(_("Lever"), disabled=True),
        "state": st.column_config.TextColumn(_("Set to"), disabled=True),
        "possible": st.column_config.CheckboxColumn(_("Possible")),
        "cost": st.column_config.NumberColumn(_("Cost"), min_value=0.0),
    }
    editor: dict[str, Any] = {"hide_index": True, "placeholder": "", "on_change": _apply}
    left.data_editor(
        with_labels(sheet.costs, network.variables), column_config=columns, key=sheet.key("costs"), **editor
    )
    with right:
        title, key = _("Budget for each case"), sheet.key("budget")
        st.number_input(title, 0.0, value=sheet.budget, placeholder=_("No limit"), key=key, on_change=_apply)
        if len(sheet.values):
            columns = {
                "state": st.column_config.TextColumn(_("Outcome"), disabled=True),
                "value": st.column_config.NumberColumn(pgettext("worth", "Value")),
            }
            values = sheet.values.assign(state=sheet.values["state"].map(network.variable(stakes.target or "").label))
            st.data_editor(values, column_config=columns, key=sheet.key("values"), **editor)
            note(_("With values, actions are ranked by what they gain after costs. A loss is a negative value."))


def _cost_rows(network: Network, stakes: Stakes) -> pd.DataFrame:
    rows = [
        (name, state, state in costs or not costs, costs.get(state, 0.0))
        for name, costs in stakes.levers.items()
        for state in settable_states(network.variable(name))
    ]
    return pd.DataFrame(rows, columns=["variable", "state", "possible", "cost"])


def _value_rows(network: Network, stakes: Stakes) -> pd.DataFrame:
    """The target's states. Tables of other variables come from files or Python, and are left as they are."""
    known = {
        states[0]: value for own in stakes.values if own.variables == (stakes.target,) for states, value in own.rows
    }
    target = network.variable(stakes.target) if stakes.target else None
    states = target.states[: target.apart_state] if target else ()
    return pd.DataFrame({"state": states, "value": pd.Series([known.get(state) for state in states], dtype=float)})


def _edited(frame: pd.DataFrame, key: str) -> list[dict[Any, Any]]:
    rows = frame.to_dict("records")
    for row, changes in st.session_state.get(key, {}).get("edited_rows", {}).items():
        rows[int(row)] |= changes
    return rows


@noting_errors("amounts")
def _apply() -> None:
    sheet: Sheet = st.session_state["stakes_sheet"]
    stakes = sheet.stakes
    levers: dict[str, dict[str, float]] = {}
    for row in _edited(sheet.costs, sheet.key("costs")):
        if row["possible"]:
            levers.setdefault(row["variable"], {})[row["state"]] = row["cost"] or 0.0
    tables = [own for own in stakes.values if own.variables != (stakes.target,)]
    worth = {row["state"]: row["value"] for row in _edited(sheet.values, sheet.key("values")) if pd.notna(row["value"])}
    if stakes.target and any(worth.values()):
        tables.append(Values.by_state(stakes.target, worth))
    stakes = stakes.but(levers=levers, values=tables, budget=st.session_state[sheet.key("budget")])
    workspace().set_stakes(stakes)
    st.session_state["stakes_sheet"] = sheet._replace(stakes=stakes)


def _choose_levers(stakes: Stakes) -> None:
    """A lever that is taken off by mistake gets its costs back when it is chosen again."""
    choices = workspace().choices
    choices["costs"] = known = {**choices.get("costs", {}), **stakes.levers}
    _save(stakes.but(levers={name: known.get(name, {}) for name in st.session_state["levers"]}))


@noting_errors("stakes")
def _save(stakes: Stakes) -> None:
    workspace().set_stakes(stakes)
