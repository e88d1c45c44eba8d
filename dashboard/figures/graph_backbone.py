"""Which links a crowded graph leaves out until they are asked for."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import networkx

from dashboard.figures.graph import Pair

if TYPE_CHECKING:
    from engine.runs import Run

FEW_LINKS = 12
DRAWN = 1.3  # Links for each variable.
SPARE = 2  # It is not worth leaving out so few.
TARGET_LINKS = 6
MOST_UNTANGLED = 60  # Variables. More than this are never seen at once.


def minor_links(run: "Run", scales: Sequence[str]) -> frozenset[Pair]:
    """The links that are in the backbone of none of these scales."""
    minor: set[Pair] = set()
    main: set[Pair] = set()
    for scale in scales:
        gains = link_gains(run, scale)
        kept = [pair for pair in gains if run.settings.target in pair][:TARGET_LINKS]
        kept += [pair for pair in gains if pair in run.settings.required]
        if run.settings.graph is not None:  # A link that the user has drawn is never hidden.
            kept += [pair for pair in gains if pair not in run.settings.in_doubt]
        own = beyond_backbone(list(gains), kept, len(run.variables))
        minor |= own
        main |= gains.keys() - own
    return frozenset(pair for pair in minor - main if pair[::-1] not in main)


def link_gains(run: "Run", scale: str) -> Mapping[Pair, float]:
    """The largest first."""
    edges = run.edges
    own = edges[edges["scale"] == scale]
    return dict(zip(zip(own["parent"], own["child"], strict=True), own["gain"].clip(lower=0), strict=True))


def beyond_backbone(pairs: Sequence[Pair], kept: Collection[Pair], variables: int) -> frozenset[Pair]:
    """All but the backbone of these links, which are given strongest first.

    It has the `kept` links, and the strongest that keep connected what the graph connects. The next strongest then
    fill it up, but for those that could not be drawn without a crossing.
    """
    room = int(DRAWN * variables)
    if len(pairs) <= max(FEW_LINKS, room + SPARE):
        return frozenset()
    main, pieces = set(kept), networkx.utils.UnionFind()
    for parent, child in pairs:
        if pieces[parent] != pieces[child]:
            main.add((parent, child))
            pieces.union(parent, child)
    for pair in (pair for pair in pairs if pair not in main):
        if len(main) >= room:
            break
        if variables > MOST_UNTANGLED or networkx.is_planar(networkx.Graph([*main, pair])):
            main.add(pair)
    return frozenset(pairs) - main
