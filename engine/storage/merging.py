"""Joining two copies of one run, so that the work done on each is kept.

`base` is what both started from. Whatever only one of them changed is taken from that one.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from engine.inference import Scenario, Stakes
from engine.runs import Presentation
from engine.stability.checks import Checks
from engine.text import free_name

Key = TypeVar("Key")
Result = TypeVar("Result")
Scenarios = Mapping[str, Scenario]


def merged_checks(first: Checks, second: Checks, base: Checks) -> Checks:
    """Every check of either. Where both ran the same one, that of `first`."""
    all_three = first, second, base
    validations = _merged(*({(own.scale, own.target): own for own in checks.validations} for checks in all_three))
    recoveries = _merged(*({own.name: own for own in checks.recoveries} for checks in all_three))
    by_scale: dict[str, Any] = {
        name: _merged(*(getattr(checks, name) for checks in all_three))
        for name in ("bootstrap", "settings", "orders", "pc")
    }
    fresh = second.absences is None or first.absences not in (None, base.absences)
    return Checks(
        absences=first.absences if fresh else second.absences,
        validations=tuple(validations.values()),
        recoveries=tuple(recoveries.values()),
        **by_scale,
    )


def _merged(first: dict[Key, Result], second: dict[Key, Result], base: dict[Key, Result]) -> dict[Key, Result]:
    merged = {key: result for key, result in second.items() if key not in first}
    for key, result in first.items():
        merged[key] = second.get(key, result) if result == base.get(key) else result
    return merged


def merged_stakes(first: Stakes, second: Stakes, base: Stakes) -> Stakes:
    """Part by part, and lever by lever. Where both changed the same one, that of `first`."""
    levers = {}
    for name in {**second.levers, **first.levers}:
        ours = first.levers.get(name)
        kept = second.levers.get(name) if ours == base.levers.get(name) else ours
        if kept is not None:
            levers[name] = kept
    # A goal means nothing apart from its target and state.
    aims = [{"target": own.target, "state": own.state, "goal": own.goal} for own in (first, second, base)]
    aim = aims[1] if aims[0] == aims[2] else aims[0]
    return Stakes.of(**_merged(vars(first), vars(second), vars(base)) | aim | {"levers": levers})


def merged_presentation(first: Presentation, second: Presentation, base: Presentation) -> Presentation:
    """Part by part, and name by name. Where both changed the same one, that of `first`."""
    named = {**second.short_names, **first.short_names}
    short_names = _merged(*({name: own.short(name) for name in named} for own in (first, second, base)))
    kept = {name: short for name, short in short_names.items() if short != name}
    return Presentation.of(**_merged(vars(first), vars(second), vars(base)) | {"short_names": kept})


def merged_scenarios(first: Scenarios, second: Scenarios, base: Scenarios) -> dict[str, Scenario]:
    """Where each saved another scenario under one name, that of `second` gets a number."""
    merged: dict[str, Scenario] = {}
    for name in {**first, **second}:
        ours, theirs, old = first.get(name), second.get(name), base.get(name)
        if ours == old:
            kept = [theirs]
        elif theirs in (old, ours):
            kept = [ours]
        else:
            kept = [ours, theirs]
        for position, scenario in enumerate(filter(None, kept)):
            taken = {other for own in (first, second, merged) for other in own if own[other] != scenario}
            merged[free_name(name, taken) if position else name] = scenario
    return merged
