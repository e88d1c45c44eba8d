"""Kernels do not check bounds, so everything in a saved run that indexes an array is checked here."""

import math
from graphlib import CycleError

from engine.data.columns.table import MAX_VARIABLES
from engine.errors import InputError
from engine.model.autocorrelation import MOST_BLOCKS, Autocorrelation
from engine.model.graph import arcs, topological_order
from engine.settings.search import MAX_PARENTS
from engine.stability.checks import Checks
from engine.storage.format import StoredScale
from engine.structure.counting import MAX_CELLS
from engine.text import _


def check_graph(scale: StoredScale) -> None:
    parents, sizes = scale.structure.parents, [len(variable.states) for variable in scale.variables]
    nodes = set(range(len(sizes)))
    sound = (
        2 <= len({variable.name for variable in scale.variables}) == len(sizes) == len(parents) <= MAX_VARIABLES
        and all(variable.is_sound for variable in scale.variables)
        and all(nodes.issuperset(family) and len(set(family)) == len(family) <= MAX_PARENTS for family in parents)
        and all(math.prod(sizes[v] for v in (child, *family)) <= MAX_CELLS for child, family in enumerate(parents))
        and set(scale.structure.reversible) <= set(arcs(parents))
        and {link[:2] for link in scale.structure.further} <= set(arcs(parents))
        and list(map(len, scale.fit.gains)) == list(map(len, parents))
        and all(nodes.union([-1]).issuperset(step[1:3]) for step in scale.structure.trace)
        and _is_about(scale.fit.autocorrelation, nodes)
    )
    try:
        topological_order(parents)
    except CycleError:
        sound = False
    if not sound:
        raise InputError(_("The graph of scale {name} is damaged.", name=scale.name))


def _is_about(found: Autocorrelation | None, nodes: set[int]) -> bool:
    if found is None or not found.ways:
        return True
    return (
        len(found.design_effects) == len(nodes)
        and all(2 <= way.blocks <= way.asked <= MOST_BLOCKS for way in found.ways)
        and all(nodes.issuperset(pair[:2]) for pair in (*found.links, *found.look_alikes))
    )


def checks_belong(checks: Checks, scales: set[str], variables: int) -> bool:
    variants = [v for own in (*checks.settings.values(), *checks.orders.values(), checks.pc.values()) for v in own]
    pairs = [edge for variant in variants for edge in variant.edges]
    pairs += [tally[:2] for tallies in checks.bootstrap.values() for tally in tallies.edges]
    by_scale = checks.bootstrap, checks.settings, checks.orders, checks.pc
    return all(own.keys() == scales for own in by_scale if own) and all(0 <= v < variables for p in pairs for v in p)
