"""The directions that follow from what a study is about: arrows lead into its outcomes, and out of a cause."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.model.graph import from_arcs, is_ancestor
from engine.model.variable import Variable
from engine.settings import Resolved
from engine.structure.counting import Rows
from engine.structure.scores import FamilyScorer, criterion_for

Flags = NDArray[np.bool_]

CHANCE_GAIN = 2.0  # Independent variables seldom gain more than this by AIC.


def arrows_against_outcomes(variables: Sequence[Variable], rows: Rows, settings: Resolved) -> Flags:
    """At [child, parent]: whether the target, or a response's role, speaks against the edge.

    Where the user's own constraints put a variable before another, nothing speaks against that edge.
    """
    names = [variable.name for variable in variables]
    barred = np.zeros((len(names), len(names)), np.bool_)
    responses = np.array([variable.role == "response" for variable in variables])
    if settings.responses_last and responses.any():
        scorer = FamilyScorer(rows, criterion_for("sparse-aic", rows))  # Its prices take a look at every pair.
        for response in np.flatnonzero(responses).tolist():
            barred[:, response] = ~responses & ~_clear_effects(scorer, response)
    if settings.target is not None:
        target = names.index(settings.target)
        barred[:, target] = settings.target_is == "outcome"
        barred[target] = settings.target_is == "cause"
        for name, inputs in settings.derived_from.items():
            if settings.target_is == "outcome" and settings.target in inputs and name in names:
                barred[:, names.index(name)] = True  # What is made of an outcome is one too.
    if barred.any():
        barred &= ~_put_after(names, settings, barred)
    return barred


def _clear_effects(scorer: FamilyScorer, cause: int) -> Flags:
    """The variables that the data show to be effects of `cause`, by a v-structure.

    Such a variable depends on `cause` and on a third, and those two are independent until it is known.
    """
    criterion, effects = scorer.criterion, np.zeros(len(scorer.rows.states), np.bool_)
    alone = scorer.gains(cause, (), grow=True)[1]
    independent = alone + criterion.link_prices + criterion.link_prices[cause] < CHANCE_GAIN * criterion.unit
    for other in np.flatnonzero(alone > 0).tolist():
        linked_to_other = scorer.gains(other, (), grow=True)[1] > 0
        linked_given_other = scorer.gains(cause, (other,), grow=True)[1] > 0
        effects[other] = (independent & linked_to_other & linked_given_other).any()
    return effects


def _put_after(names: Sequence[str], settings: Resolved, among: Flags) -> Flags:
    """At [later, earlier]: whether the tiers, an order, a formula or a path of required edges say so."""
    index = {name: position for position, name in enumerate(names)}
    after = np.zeros_like(among)
    in_order = [(name,) for name in settings.order] if isinstance(settings.order, tuple) else []
    for groups in (settings.tiers, in_order):
        earlier: list[int] = []
        for group in groups:
            members = [index[name] for name in group]
            after[np.ix_(members, earlier)] = True
            earlier += members
    for name in settings.derived_from.keys() & index.keys():
        after[index[name], [index[used] for used in settings.derived_from[name] if used in index]] = True
    required = from_arcs(len(names), {(index[parent], index[child]) for parent, child in settings.required})
    for later, first in np.argwhere(among).tolist():
        after[later, first] |= is_ancestor(required, first, later)
    return after
