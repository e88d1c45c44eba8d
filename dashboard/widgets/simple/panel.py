"""The answer and its controls. They are one component, as a live region must outlast each change of the page."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.assets import asset
from dashboard.session.state import workspace
from dashboard.widgets.simple.subject import current_subject, opening_question
from dashboard.widgets.whatif.question import WhatIf, ask_instead, current_what_if
from engine import InputError
from engine.inference import Scenario, percent, resolve
from engine.inference.question import describe_as_typed
from engine.inference.scenario import Finding
from engine.inference.wording import describe_state
from engine.narrative.glance import at_a_glance
from engine.text import _

KEY = "simple_view"
HANDLED = "simple_view_handled"  # The number of the last event. The browser sends each until it is given back.


def simple_panel(what_if: WhatIf) -> None:
    component = st.components.v2.component(
        "simple", html=asset("simple.html"), css=asset("simple.css"), js=asset("elements.js") + asset("simple.js")
    )
    data = _content(what_if) | {"handled": st.session_state.get(HANDLED, 0)}
    component(key=KEY, data=data, height="content", on_events_change=_receive)


def _content(what_if: WhatIf) -> dict[str, Any]:
    subject, glance = current_subject(what_if), what_if.answer(at_a_glance)
    controls = [_control(what_if, name) for name in subject.variables]
    shown = {control["name"] for control in controls if control["chosen"] is not None}
    conditions = describe_as_typed(what_if.network, what_if.scenario)
    hint = _("Choose what you know, and the answer follows.")
    if not controls:
        hint = _("In this network, no other variable tells anything more about {target}.", target=what_if.target)
    title, restart = workspace().presentation.title, _("Start again")
    if title != subject.title:
        restart = _("Back to “{title}”", title=title)
    return {
        "title": subject.title,
        "question": _question(what_if),
        "answer": vars(glance) | {"figure": "" if glance.chance is None else percent(glance.chance)},
        "controls": [*controls, *_scale_control(what_if)],
        "others": [
            {"name": name, "label": label, "action": _("Clear {finding}", finding=label)}
            for name, label in conditions.items()
            if name not in shown
        ],
        "scenarios": [{"name": name, "open": _is_open(what_if, own)} for name, own in workspace().scenarios.items()],
        "texts": {
            "answer": _("Answer"),
            "scenarios": _("Scenarios"),
            "controls": _("What if…"),
            "hint": hint,
            "others": _("Also given"),
            "restart": restart,
            "details": _("Behind this answer"),
        },
    }


def _question(what_if: WhatIf) -> str:
    target = what_if.network.variable(what_if.target)
    shown = replace(target, name=workspace().presentation.short(target.name))
    outcome = describe_state(shown, what_if.exact.state or "")
    if what_if.run and len(what_if.run.scales) > 1:
        return _("The chance of {outcome}, at scale {scale}", outcome=outcome, scale=what_if.scenario.scale)
    return _("The chance of {outcome}", outcome=outcome)


def _control(what_if: WhatIf, name: str) -> dict[str, Any]:
    """`chosen` is a place among the options. It is None for what they cannot show, such as an intervention."""
    variable, finding = what_if.network.variable(name), what_if.exact.findings.get(name)
    values: list[Finding | None] = [None, *variable.states]
    plain = finding in values and name not in what_if.exact.interventions
    return {
        "name": name,
        "label": workspace().presentation.short(name),
        "options": [_("Any"), *variable.labels],
        "events": [{"variable": name, "state": value} for value in values],
        "chosen": values.index(finding) if plain else None,
    }


def _scale_control(what_if: WhatIf) -> list[dict[str, Any]]:
    scales = list(what_if.run.scales) if what_if.run else []
    if len(scales) < 2:
        return []
    events, chosen = [{"scale": scale} for scale in scales], scales.index(what_if.scenario.scale or "")
    return [{"name": None, "label": _("Scale"), "options": scales, "events": events, "chosen": chosen}]


def _is_open(what_if: WhatIf, saved: Scenario) -> bool:
    exact = what_if.exact
    with suppress(InputError):
        filled = saved.but(target=saved.target or exact.target, scale=saved.scale or exact.scale)
        return resolve(what_if.network, filled) == exact
    return False


def _receive() -> None:
    for number, event in st.session_state[KEY].get("events") or []:
        if number > st.session_state.get(HANDLED, 0) and (what_if := current_what_if()):
            st.session_state[HANDLED] = number
            _handle(what_if, event)


def _handle(what_if: WhatIf, event: object) -> None:
    space = workspace()
    match event:
        case {"variable": str(name), "state": str(state)}:
            ask_instead(what_if.scenario.observe(name, state))
        case {"variable": str(name)}:
            ask_instead(what_if.scenario.clear(name))
        case {"scale": str(scale)}:
            space.choices["scale"] = scale
        case {"scenario": str(name)} if name in space.scenarios:
            ask_instead(space.scenarios[name])
        case {"restart": True}:
            ask_instead(opening_question(what_if))
