"""Crossing two graphs: each is right in other places, so the better one takes the best parts of the worse."""

from engine.structure.result import SearchResult
from engine.structure.scores import FamilyScorer

Graph = list[tuple[int, ...]]


def cross(scorer: FamilyScorer, first: SearchResult, second: SearchResult) -> tuple[tuple[int, ...], ...]:
    """A graph whose every family is from one of the two, and that scores no lower than either."""
    graph, donor = (list(result.parents) for result in sorted((first, second), key=lambda result: -result.score))
    gains = {
        child: scorer.gains(child, theirs, grow=False)[0] - scorer.gains(child, own, grow=False)[0]
        for child, (own, theirs) in enumerate(zip(graph, donor, strict=True))
        if own != theirs
    }
    for child in sorted(gains, key=lambda child: -gains[child]):
        if gains[child] > 0 and graph[child] != donor[child]:
            grafted = _graft(graph, donor, child, gains)
            if sum(gain for own, gain in gains.items() if grafted[own] != graph[own]) > 0:
                graph = grafted
    return tuple(graph)


def _graft(graph: Graph, donor: Graph, child: int, gains: dict[int, int]) -> Graph:
    """The graph with the donor's family for `child`, and for as many others as it takes to leave no cycle."""
    grafted, unchecked = graph.copy(), [child]
    grafted[child] = donor[child]
    while unchecked:
        if cycle := _cycle_through(grafted, unchecked[-1]):
            # The donor has no cycle, so one of these edges at least is not the donor's.
            breaker = max((b for a, b in cycle if a not in donor[b]), key=gains.__getitem__)
            grafted[breaker] = donor[breaker]
            unchecked.append(breaker)
        else:
            unchecked.pop()
    return grafted


def _cycle_through(graph: Graph, start: int) -> list[tuple[int, int]]:
    """The edges of a shortest cycle through `start`, if there is one."""
    child_of: dict[int, int] = {}
    ancestors = [start]
    for node in ancestors:
        for parent in graph[node]:
            if parent not in child_of:
                child_of[parent] = node
                ancestors.append(parent)
        if start in child_of:
            cycle = [(start, child_of[start])]
            while (last := cycle[-1][1]) != start:
                cycle.append((last, child_of[last]))
            return cycle
    return []
