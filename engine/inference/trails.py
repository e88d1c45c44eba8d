"""The paths along which findings reach the target: active trails, in the sense of d-separation."""

import math
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise

import networkx

from engine.inference.network import Given, Network
from engine.inference.scenario import Scenario
from engine.model.graph import Arc, Parents, arcs

Trail = tuple[str, ...]

MOST_TRAILS = 3
WEAKEST = 0.1  # A further trail is listed if it has this share of the strength of the best.
LEAST_STRENGTH = 1e-9
MOST_TRIED = 12
END = (-1, True)


def trails(network: Network, scenario: Scenario, most: int = MOST_TRAILS) -> dict[str, list[Trail]]:
    """For each finding and intervention, its strongest paths to the target that are open, given all the others.

    A path is closed at a variable whose state is known, unless two of its links point to that variable. There it is
    closed unless the variable, or one that descends from it, has a finding. An intervention cuts the links into its
    variable. Paths are ranked by the product of their links' strengths. With none, the finding tells nothing more.

    Args:
        network: A learned or imported network.
        scenario: With a target.
        most: How many paths to list for each, at most.

    Example:
        >>> asia = engine.read_network("sample_data/asia.bif")
        >>> trails(asia, Scenario(target="lung", findings={"xray": "yes", "either": "yes"}))
        {'xray': [], 'either': [('either', 'lung')]}
    """
    given, target = network.given(scenario.findings, scenario.interventions), network.index(scenario.target or "")
    if target in given.variables or not given.variables:
        return {}
    forced = dict(given.interventions)
    # An open path keeps to the ancestors of the target and of the findings.
    relevant = _ancestry(network.parents, given, {target, *given.variables})
    costs = {
        arc: -math.log(min(max(network.edge_strengths[edge], LEAST_STRENGTH), 0.99))
        for arc, edge in zip(arcs(network.parents), network.edges, strict=True)
        if arc[1] in relevant and arc[1] not in forced
    }
    # A finding of several states, or an unsure one, closes no path.
    known = {variable for variable, state in (*given.findings, *given.interventions) if isinstance(state, int)}
    found = {}
    for source, _state in (*given.interventions, *given.findings):
        opened = _ancestry(network.parents, given, set(dict(given.findings)) - {source})
        paths = _cheapest(_steps(costs, known - {source}, opened, source, target), source)
        found[network.names[source]] = [tuple(network.names[v] for v in path) for path in islice(paths, most)]
    return found


def _ancestry(parents: Parents, given: Given, variables: set[int]) -> set[int]:
    """The variables and their ancestors, once the interventions have cut their links."""
    forced, found, waiting = dict(given.interventions), set(variables), list(variables)
    while waiting:
        child = waiting.pop()
        if child not in forced:
            waiting += set(parents[child]) - found
            found.update(parents[child])
    return found


def _steps(costs: Mapping[Arc, float], known: set[int], opened: set[int], source: int, target: int) -> networkx.DiGraph:
    """The moves that keep a trail open. A place is a variable, and whether it was reached from one of its parents."""
    moves = [((target, False), END, 0.0), ((target, True), END, 0.0)]
    for (parent, child), cost in costs.items():
        if parent not in known and parent != target and child != source:
            moves += [((parent, False), (child, True), cost), ((parent, True), (child, True), cost)]
        if child != target and parent != source:
            if child not in known:
                moves.append(((child, False), (parent, False), cost))
            if child in opened:
                moves.append(((child, True), (parent, False), cost))
    steps = networkx.DiGraph()
    steps.add_node((source, False))
    steps.add_weighted_edges_from(moves)
    return steps


def _cheapest(steps: networkx.DiGraph, source: int) -> Iterator[list[int]]:
    if not networkx.has_path(steps, (source, False), END):
        return
    least = math.inf
    for places in islice(networkx.shortest_simple_paths(steps, (source, False), END, "weight"), MOST_TRIED):
        cost = sum(steps.edges[step]["weight"] for step in pairwise(places))
        least = min(least, cost)
        if cost > least - math.log(WEAKEST):
            return
        path = [place[0] for place in places[:-1]]
        if len(set(path)) == len(path):  # Always so of the cheapest.
            yield path
