"""What the checks found, as tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.libraries import pd
from engine.model.graph import Arc, arcs
from engine.runs.neighbours import allowed_anywhere, allowed_for, effective_rows, unchecked
from engine.runs.results import Results
from engine.stability.comparison import Comparison, compare_edges
from engine.stability.sensitivity import Variant, link_shares
from engine.stability.size_matched import home_scales
from engine.stability.verdicts import MEANINGS, Verdict, verdict

PRESENT, REVERSED, TRULY_ABSENT, TOO_FEW_ROWS, ABSENT = "present", "reversed", "truly absent", "too few rows", "absent"


def _rows(run: Results) -> dict[str, int]:
    return {scale: learned.rows for scale, learned in run.learned.items()}


def _home_edges(run: Results) -> list[tuple[int, int, str]]:
    """Each linked pair as it is directed at its home: the scale with the most rows that has it."""
    graphs = {scale: learned.structure.parents for scale, learned in run.learned.items()}
    homes = home_scales(graphs, _rows(run))
    return [
        (a, b, scale) for scale, graph in graphs.items() for a, b in arcs(graph) if homes[frozenset((a, b))] == scale
    ]


def presence(run: Results) -> pd.DataFrame:
    """One row for each linked pair at each scale. `survival` is from the size-matched check, where it applies."""
    names, rows, records = run.variables, _rows(run), []
    absences = {(found.a, found.b, found.scale): found for found in run.checks.absences or ()}
    for a, b, home in _home_edges(run):
        for scale, learned in run.learned.items():
            parents, absence = learned.structure.parents, absences.get((min(a, b), max(a, b), scale))
            status, gain = ABSENT, None
            if a in parents[b]:
                status, gain = PRESENT, learned.fit.gains[b][parents[b].index(a)]
            elif b in parents[a]:
                status, gain = REVERSED, learned.fit.gains[a][parents[a].index(b)]
            elif absence and absence.truly_absent:
                status = TRULY_ABSENT
            elif absence and rows[scale] < rows[home]:
                status = TOO_FEW_ROWS
            records.append((names[a], names[b], scale, status, gain, absence and absence.survival))
    table = pd.DataFrame(records, columns=["parent", "child", "scale", "status", "gain", "survival"])
    return table.astype({"gain": float, "survival": float})


class _Judged(NamedTuple):
    parent: str
    child: str
    verdict: Verdict
    confidence: float
    forward: float
    backward: float
    settings_share: float | None
    scale: str
    found_at: str
    truly_absent_at: str
    too_few_rows_at: str
    effective_rows: float


def verdicts(run: Results) -> pd.DataFrame:
    """One verdict for each linked pair, with the figures behind it, taken at the pair's home `scale`."""
    records = list(_judge(run)) if run.checks.bootstrap else []
    records.sort(key=lambda link: (list(MEANINGS).index(link.verdict), -link.confidence, link.parent, link.child))
    table = pd.DataFrame(records, columns=list(_Judged._fields))
    table = table.astype({"confidence": float, "settings_share": float})
    return table if allowed_anywhere(run) else table.drop(columns="effective_rows")


def _judge(run: Results) -> Iterator[_Judged]:
    names, checks = run.variables, run.checks
    links = {scale: {link[:2]: link for link in tallies.links(names)} for scale, tallies in checks.bootstrap.items()}
    shares = {scale: link_shares(variants) for scale, variants in checks.settings.items() if variants}
    where: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for parent, child, scale, status in presence(run).iloc[:, :4].itertuples(index=False):
        where[parent, child, PRESENT if status == REVERSED else status].append(scale)
    for a, b, scale in _home_edges(run):
        confidence = forward = backward = 0.0
        if (a, b) in links[scale]:
            confidence, forward, backward = links[scale][a, b][2:]
        elif (b, a) in links[scale]:
            confidence, backward, forward = links[scale][b, a][2:]
        share = shares[scale].get(frozenset((a, b)), 0.0) if scale in shares else None
        edge = names[a], names[b]
        found, absent, unclear = (", ".join(where[*edge, status]) for status in (PRESENT, TRULY_ABSENT, TOO_FEW_ROWS))
        word, alike = verdict(confidence, share, bool(absent)), allowed_for(run, scale)
        if edge in run.settings.required:
            word = "required"
        elif alike and alike.by_chance(a, b):
            word = "look-alike"
        elif run.settings.graph is not None:
            word = "given"
        elif word == "solid" and unchecked(run, scale):
            word = "provisional"
        worth = effective_rows(run, scale, a, b)
        yield _Judged(*edge, word, confidence, forward, backward, share, scale, found, absent, unclear, worth)


def confidence(run: Results, scale: str) -> pd.DataFrame:
    """Every pair that any replicate linked. `learned` is false for those that the run itself missed."""
    names, learned = run.variables, _linked(run, scale)
    records = [
        (names[a], names[b], *shares, frozenset((a, b)) in learned)
        for a, b, *shares in run.checks.bootstrap[scale].links(names)
    ]
    table = pd.DataFrame(records, columns=["parent", "child", "confidence", "forward", "backward", "learned"])
    return table.astype({"confidence": float, "learned": bool})


def sensitivity(run: Results, scale: str, variants: Sequence[Variant]) -> pd.DataFrame:
    """Each pair's share of the variants (`checks.settings` or `checks.orders`), in all and by kind of change."""
    names, learned, overall = run.variables, _linked(run, scale), link_shares(variants)
    kinds = {kind: [v for v in variants if v.kind == kind] for kind in dict.fromkeys(v.kind for v in variants)}
    by_kind = {kind: link_shares(own) for kind, own in kinds.items()}
    directed = {frozenset(edge): edge for variant in variants for edge in variant.edges} | learned
    records = [
        (names[a], names[b], pair in learned, overall.get(pair, 0.0), *(own.get(pair, 0.0) for own in by_kind.values()))
        for pair, (a, b) in directed.items()
    ]
    table = pd.DataFrame(sorted(records), columns=["parent", "child", "learned", "share", *by_kind])
    return table.astype({"learned": bool}).sort_values("share", ascending=False, kind="stable", ignore_index=True)


def against(run: Results, scale: str, variant: Variant) -> Comparison:
    """A variant's graph, such as `checks.pc[scale]`, against the learned one."""
    network = run.network(scale)

    def named(edges: Iterable[Arc]) -> list[tuple[str, str]]:
        return [(network.names[a], network.names[b]) for a, b in edges]

    edges, reversible = named(variant.edges), set(named(variant.reversible))
    return compare_edges(network.names, network.edges, network.reversible_edges, edges, reversible)


def _linked(run: Results, scale: str) -> dict[frozenset[int], Arc]:
    return {frozenset(edge): edge for edge in arcs(run.network(scale).parents)}
