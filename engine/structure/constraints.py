"""Required edges, forbidden edges and tiers, checked and turned into one rule for each ordered pair."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.model.graph import from_arcs, is_ancestor, topological_order
from engine.settings.search import MAX_PARENTS, SearchSettings
from engine.structure.counting import MAX_CELLS
from engine.structure.moves import FORBIDDEN, FREE, REQUIRED
from engine.text import Note, _, joined

MOST_LINKED_INPUTS = 3  # Of a formula. With more, its table would be too sparse, and the search picks among them.


def edge_rules(names: Sequence[str], settings: SearchSettings) -> NDArray[np.uint8]:
    """The rule at [child, parent]. Raises `InputError` where the constraints contradict each other."""
    index = {name: position for position, name in enumerate(names)}
    _check_names(index, settings)
    if settings.target is not None and settings.target not in index:
        message = _(
            "The target {name} is not among the chosen variables, which are {names}.",
            name=settings.target,
            names=joined(names),
        )
        raise InputError(message)
    rules = np.full((len(names), len(names)), FREE, np.uint8)
    np.fill_diagonal(rules, FORBIDDEN)
    earlier: list[int] = []
    for tier in settings.tiers:
        members = [index[name] for name in tier]
        rules[np.ix_(earlier, members)] = FORBIDDEN
        earlier += members
    for parent, child in settings.forbidden:
        rules[index[child], index[parent]] = FORBIDDEN
    if settings.required:
        _check_required(names, index, rules, settings)
    for parent, child in settings.required:
        rules[index[child], index[parent]] = REQUIRED
    for name in settings.derived_from:
        if name in index:
            _follow_formula(name, rules, index, settings)
    return rules


def limit_to_order(rules: NDArray[np.uint8], order: Sequence[int], names: Sequence[str]) -> NDArray[np.uint8]:
    """The rules, with no edge from a later variable to an earlier one."""
    place = np.argsort(order)
    backwards = place[:, None] < place[None, :]
    for child, parent in np.argwhere(backwards & (rules == REQUIRED)):
        edge = f"{names[parent]} → {names[child]}"
        raise InputError(_("The link {edge} is required, but goes against the order.", edge=edge))
    return np.where(backwards, np.uint8(FORBIDDEN), rules)


def check_required_tables(names: Sequence[str], states: NDArray[np.int64], rules: NDArray[np.uint8]) -> None:
    for child in np.flatnonzero((rules == REQUIRED).any(axis=1)).tolist():
        cells = int(states[child]) * math.prod(states[rules[child] == REQUIRED].tolist())
        if cells > MAX_CELLS:
            raise InputError(Note.of("required_table_too_large", name=names[child], cells=cells, limit=MAX_CELLS))


def _follow_formula(name: str, rules: NDArray[np.uint8], index: dict[str, int], settings: SearchSettings) -> None:
    """A derived variable acts on none of its inputs. If they are all variables, they act on it, and nothing else does.

    The user's own rules stand.
    """
    derived_from, child = settings.derived_from, index[name]
    inputs = [used for used in derived_from[name] if used in index]
    places = [index[used] for used in inputs]
    rules[places, child] = np.where(rules[places, child] == REQUIRED, REQUIRED, FORBIDDEN)
    if not all(used in index or used in derived_from for used in derived_from[name]):
        return
    others = rules[child] != REQUIRED
    others[places] = False
    rules[child, others] = FORBIDDEN
    farther = {far for used in inputs for far in derived_from.get(used, ())}
    required = [np.flatnonzero(row == REQUIRED).tolist() for row in rules]
    nearest = [index[used] for used in inputs if used not in farther and rules[child, index[used]] == FREE]
    nearest = [parent for parent in nearest if not is_ancestor(required, child, parent)]
    limit = MOST_LINKED_INPUTS if settings.max_parents is None else min(MOST_LINKED_INPUTS, settings.max_parents)
    if len(required[child]) + len(nearest) <= limit and not settings.order and settings.algorithm != "k2":
        rules[child, nearest] = REQUIRED


def _check_names(index: dict[str, int], settings: SearchSettings) -> None:
    order = settings.order if isinstance(settings.order, tuple) else ()
    groups: dict[str, Iterable[Sequence[str]]] = {
        _("required links"): settings.required,
        _("forbidden links"): settings.forbidden,
        _("tiers"): settings.tiers,
        _("order"): [order],
    }
    for where, lists in groups.items():
        mentions = Counter(name for names in lists for name in names)
        if unknown := [name for name in mentions if name not in index]:
            raise InputError(
                _(
                    "Named in the {setting}, but not among the chosen variables: {names}.",
                    setting=where,
                    names=joined(unknown, 20),
                )
            )
        if where in (_("tiers"), _("order")) and (twice := [name for name, times in mentions.items() if times > 1]):
            raise InputError(
                _("Named more than once in the {setting}: {names}.", setting=where, names=joined(twice, 20))
            )
    if order and (absent := [name for name in index if name not in order]):
        raise InputError(_("The order leaves out: {names}.", names=joined(absent, 20)))


def _check_required(
    names: Sequence[str], index: dict[str, int], rules: NDArray[np.uint8], settings: SearchSettings
) -> None:
    parents = from_arcs(len(names), {(index[parent], index[child]) for parent, child in settings.required})
    try:
        topological_order(parents)
    except CycleError as error:
        cycle = " → ".join(names[node] for node in error.args[1])
        raise InputError(_("The required links form a cycle: {cycle}.", cycle=cycle)) from None
    for parent, child in settings.required:
        edge = f"{parent} → {child}"
        if (parent, child) in settings.forbidden:
            raise InputError(_("The link {edge} is both required and forbidden.", edge=edge))
        if rules[index[child], index[parent]] == FORBIDDEN:
            raise InputError(_("The link {edge} is both required and against the tiers.", edge=edge))
    limit = MAX_PARENTS if settings.max_parents is None else settings.max_parents
    for child, family in zip(names, parents, strict=True):
        if len(family) > limit:
            edges = joined([f"{names[parent]} → {child}" for parent in family], MAX_PARENTS)
            raise InputError(
                _(
                    "{name} has more required parents ({edges}) than the most allowed, which is {limit} (max_parents).",
                    name=child,
                    edges=edges,
                    limit=limit,
                )
            )
