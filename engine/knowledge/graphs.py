"""A graph that is given as pairs of names."""

import math
from collections.abc import Iterable, Sequence
from graphlib import CycleError

from engine.errors import InputError
from engine.model.graph import Parents, from_arcs, topological_order
from engine.model.variable import Variable
from engine.settings import Settings
from engine.settings.search import MAX_PARENTS, Edge
from engine.structure.counting import MAX_CELLS
from engine.text import _, joined


def parents_of(names: Sequence[str], edges: Iterable[Edge]) -> tuple[tuple[int, ...], ...]:
    """Each variable's parents. An unknown name is refused, and so is a cycle, by naming it.

    Args:
        names: The variables.
        edges: (parent, child) for each link.

    Example:
        >>> parents_of(["rain", "wet"], [("rain", "wet")])
        ((), (0,))
    """
    index, edges = {name: position for position, name in enumerate(names)}, list(edges)
    if unknown := [name for edge in edges for name in edge if name not in index]:
        message = _(
            "The graph names {unknown}, but the variables are {names}. A variable without data needs its states.",
            unknown=joined(dict.fromkeys(unknown)),
            names=joined(names),
        )
        raise InputError(message)
    parents = from_arcs(len(names), {(index[parent], index[child]) for parent, child in edges})
    try:
        topological_order(parents)
    except CycleError as error:
        cycle = " → ".join(names[node] for node in error.args[1])
        raise InputError(_("The links form a cycle: {cycle}.", cycle=cycle)) from None
    return parents


def check_families(variables: Sequence[Variable], parents: Parents) -> None:
    for variable, family in zip(variables, parents, strict=True):
        cells = len(variable.states) * math.prod(len(variables[parent].states) for parent in family)
        if len(family) > MAX_PARENTS or cells > MAX_CELLS:
            message = _(
                "{name} would have {parents} parents and {cells:,} cells. The limits are {most} and {limit:,}.",
                name=variable.name,
                parents=len(family),
                cells=cells,
                most=MAX_PARENTS,
                limit=MAX_CELLS,
            )
            raise InputError(message)


def check_graph(measured: Sequence[str], settings: Settings) -> None:
    """Refuse a given graph that cannot be fitted, or that breaks a rule on one of its links."""
    if settings.graph is None:
        return
    parents_of(list(dict.fromkeys([*measured, *settings.states])), settings.graph)
    broken = [edge for edge in settings.required if edge not in settings.graph]
    broken += [edge for edge in settings.forbidden if edge in settings.graph]
    if broken:
        links = joined(f"{parent} → {child}" for parent, child in broken)
        raise InputError(_("The given graph breaks the rule on {links}. Change one or the other.", links=links))
