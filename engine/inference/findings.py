"""Findings as people give them, turned into states and likelihoods."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from engine.data import find_state
from engine.errors import InputError
from engine.model.variable import Variable
from engine.text import N_, _, joined

Findings = Mapping[str, Any]
Weights = tuple[float, ...]  # A likelihood for each state, the largest being 1.


def find_name(names: Sequence[str], typed: object) -> int:
    """The one name that matches apart from letter case and word separators."""
    plain = [_plain(name) for name in names]
    matches = [index for index, name in enumerate(plain) if name == _plain(typed)]
    if len(matches) == 1:
        return matches[0]
    close = matches or [plain.index(name) for name in difflib.get_close_matches(_plain(typed), plain)]
    if close:
        hint = _("Did you mean {names}?", names=joined((names[index] for index in close), either=True))
    else:
        hint = _("The variables are {names}.", names=joined(names, 20))
    raise InputError(_("The network has no variable called {name}. {hint}", name=typed, hint=hint))


def read_finding(variable: Variable, finding: Any) -> int | Weights:
    """The state that a finding fixes or, if it leaves several open, their likelihoods."""
    if isinstance(finding, str) or not isinstance(finding, Iterable):
        return find_state(variable, finding)
    if isinstance(finding, Mapping):
        weights = _likelihoods(variable, finding)
    else:
        chosen = {find_state(variable, value) for value in finding}
        if not chosen:
            raise InputError(_("The finding for {name} names no state.", name=variable.name))
        weights = tuple(float(state in chosen) for state in range(len(variable.states)))
    return weights.index(1.0) if np.count_nonzero(weights) == 1 else weights


def is_soft(finding: int | Weights) -> bool:
    """Whether it is a matter of degree, and so neither has a probability nor picks out rows."""
    return isinstance(finding, tuple) and any(0 < weight < 1 for weight in finding)


def _likelihoods(variable: Variable, given: Mapping[Any, Any]) -> Weights:
    weights: dict[int, float] = {}
    name, states = variable.name, joined(variable.labels, len(variable.states))
    for label, value in given.items():
        try:
            weight = float(value)
        except (TypeError, ValueError):
            weight = math.nan
        if not 0 <= weight < math.inf:
            template = N_("The likelihood of {name} = {state} is {value}, but must be a number and not negative.")
            raise InputError(_(template, name=name, state=label, value=value))
        weights[find_state(variable, label)] = weight
    if not len(given) == len(weights) == len(variable.states):
        raise InputError(_("Give one likelihood for each state of {name}: {states}.", name=name, states=states))
    largest = max(weights.values())
    if largest == 0:
        raise InputError(_("The likelihoods for {name} are all zero, which rules out every state.", name=name))
    return tuple(weights[state] / largest for state in range(len(weights)))


def _plain(name: object) -> str:
    return re.sub(r"[\s_-]+", " ", str(name)).strip().casefold()
