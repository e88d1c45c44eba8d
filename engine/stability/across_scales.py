"""Which edges hold from one scale to the next."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from engine.libraries import pd

Edge = tuple[str, str]


def edge_stability(edges: Mapping[str, Sequence[Edge]], threshold: float) -> pd.DataFrame:
    """Each directed edge's share of the scales, beside the share that links its pair in either direction."""
    found: defaultdict[Edge, list[str]] = defaultdict(list)
    for scale, own in edges.items():
        for edge in own:
            found[edge].append(scale)
    linked = Counter(frozenset(edge) for own in edges.values() for edge in own)
    records = [
        (*edge, len(scales) / len(edges), linked[frozenset(edge)] / len(edges), len(scales), ", ".join(scales))
        for edge, scales in found.items()
    ]
    records.sort(key=lambda record: (-record[2], -record[3], record[:2]))
    table = pd.DataFrame(records, columns=["parent", "child", "stability", "either_direction", "count", "scales"])
    table.insert(3, "stable", table["stability"] >= threshold - 1e-9)
    return table
