"""Probability tables: checking and listing them, and measuring each parent's strength."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.inference.factors import Floats, Integers
from engine.libraries import pd
from engine.model.encoded import Counts
from engine.model.variable import MAX_STATES, Variable
from engine.settings.knowledge import ROUNDING
from engine.text import N_, _, all_of

SPARSE_ROWS = 5
LISTED_WHOLE = 256  # Combinations of the parents' states.


def check_table(family: Sequence[Variable], values: Any) -> Floats:
    """The table of a family (parents, then child), with rows that sum to exactly one."""
    name, states = family[-1].name, family[-1].states
    if not 0 < len(states) <= MAX_STATES:
        raise InputError(
            _(
                "{name} has {count} states, but must have from 1 to {most}.",
                name=name,
                count=len(states),
                most=MAX_STATES,
            )
        )
    if len(set(states)) < len(states):
        raise InputError(_("{name} has two states with the same label.", name=name))
    table = np.asarray(values, np.float64)
    shape = tuple(len(member.states) for member in family)
    if table.shape != shape:
        template = N_("The table of {name} has the shape {found}, but its variables call for {shape}.")
        raise InputError(_(template, name=name, found=table.shape, shape=shape))
    if not (table >= 0).all():
        raise InputError(_("The table of {name} holds a value that is negative or not a number.", name=name))
    totals = table.sum(axis=-1)
    worst = np.unravel_index(np.abs(totals - 1).argmax(), totals.shape)
    if abs(totals[worst] - 1) > ROUNDING:
        given = all_of(f"{parent.name} = {parent.labels[s]}" for parent, s in zip(family, worst, strict=False))
        template = N_("The probabilities of {name} given {given} sum to {total:g}, not 1.")
        if not given:
            template = N_("The probabilities of {name} sum to {total:g}, not 1.")
        raise InputError(_(template, name=name, given=given, total=totals[worst]))
    # Rows that are right already keep their very digits, so that saving and opening changes nothing.
    return np.ascontiguousarray(table if abs(totals[worst] - 1) < 1e-14 else _normalise(table))


def listing(family: Sequence[Variable], table: Floats, counts: Counts | None, combinations: Integers) -> pd.DataFrame:
    """A line for each state of the child in each of these combinations of its parents' states."""
    *parents, child = family
    size = len(child.states)
    states_of = np.unravel_index(combinations * size, table.shape)
    conditions = [
        np.array([f"{parent.name} = {state}" for state in parent.states], object)[states]
        for parent, states in zip(parents, states_of, strict=False)
    ]
    given = ["; ".join(condition) for condition in zip(*conditions, strict=True)] if parents else [""]
    columns: dict[str, Any] = {
        "variable": child.name,
        "parent_states": [condition for condition in given for _state in child.states],
        "state": child.states * len(given),
    }
    chances = table.reshape(-1, size)[combinations].ravel()
    if counts is None:
        return pd.DataFrame(columns | {"probability": chances})
    counts = counts.reshape(-1, size)[combinations]
    totals = np.repeat(counts.sum(axis=-1), size)
    columns |= {"count": counts.ravel(), "frequency": counts.ravel() / np.where(totals > 0, totals, np.nan)}
    return pd.DataFrame(columns | {"probability": chances, "sparse": totals < SPARSE_ROWS})


def grid(family: Sequence[Variable], table: Floats) -> pd.DataFrame:
    *parents, child = family
    levels, names = [parent.states for parent in parents], [parent.name for parent in parents]
    index = pd.MultiIndex.from_product(levels, names=names) if parents else None
    return pd.DataFrame(table.reshape(-1, len(child.states)), index=index, columns=list(child.states))


def parent_strengths(table: Floats, counts: Counts) -> list[float]:
    """For each parent, the share of the child's uncertainty that it removes once the other parents are known."""
    weights = counts.sum(axis=-1, keepdims=True)
    joint = table * weights / max(1, weights.sum())
    with_all = _conditional_entropy(joint)
    without = [_conditional_entropy(joint.sum(axis=axis)) for axis in range(table.ndim - 1)]
    return [max(0.0, 1 - with_all / bits) if bits > 1e-12 else 0.0 for bits in without]


def entropy_terms(probabilities: Floats) -> Floats:
    """−p log₂ p, cell by cell."""
    return -probabilities * np.log2(np.where(probabilities > 0, probabilities, 1.0))


def _conditional_entropy(joint: Floats) -> float:
    return float(entropy_terms(joint).sum() - entropy_terms(joint.sum(axis=-1)).sum())


def _normalise(weights: Floats) -> Floats:
    table: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return table
