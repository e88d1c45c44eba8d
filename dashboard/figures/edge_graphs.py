"""Graphs whose edges carry a finding: their gain, stability or verdict, or how two networks differ."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from dashboard.figures.graph import Edge, Graph, Node, Pair, Tone
from dashboard.figures.graph_backbone import beyond_backbone, link_gains, minor_links
from engine.inference.signs import link_sign
from engine.narrative.edges import came_back, open_directions
from engine.stability.bootstrap import THRESHOLD
from engine.stability.verdicts import share
from engine.text import _

if TYPE_CHECKING:
    from engine.inference import Network
    from engine.runs import Run
    from engine.stability.comparison import Comparison

VERDICT_TONES: dict[str, Tone] = {
    "solid": "blue",
    "provisional": "blue",
    "likely": "plain",
    "specific to scale": "green",
    "fragile": "orange",
    "look-alike": "red",
    "required": "purple",
    "given": "purple",
}
CHANGE_TONES: dict[str, Tone] = {"same": "faint", "extra": "blue", "missing": "red", "turned": "green"}
MOST_LABELLED = 30  # With more edges than this, a figure on each would hide the graph.


def network_graph(network: "Network", run: "Run | None" = None, scale: str | None = None) -> Graph:
    """With belief bars. Widths are strengths. A network that was learned is given with its run and scale."""
    scale = run.scale(scale) if run else ""
    dashed = open_directions(run, scale) if run else network.reversible_edges
    signs = _signs(run, scale) if run else {pair: link_sign(network, *pair) for pair in network.edges}
    edges = tuple(
        Edge(
            *pair,
            strength,
            pair in dashed,
            tooltip=_("Strength {strength:.2f}", strength=strength),
            sign=signs[pair],
            numbers=(("strength", strength),),
        )
        for pair, strength in network.edge_strengths.items()
    )
    graph = Graph(tuple(Node(v.name, v.role, v.labels) for v in network.variables), edges, _("strength"))
    return _of_run(replace(graph, minor=minor_links(run, [scale])), run) if run else graph


def _signs(run: "Run", scale: str) -> dict[Pair, int]:
    """A link that may only look linked has none."""
    network, edges = run.network(scale), run.edges
    signs = {}
    for row in edges[edges["scale"] == scale].to_dict("records"):
        pair = row["parent"], row["child"]
        signs[pair] = 0 if row.get("look_alike") else link_sign(network, *pair, row.get("effective_rows"))
    return signs


def _of_run(graph: Graph, run: "Run") -> Graph:
    """The graph of one scale, placed as those of the others are."""
    scales = []
    for scale, learned in run.learned.items():
        minor, gains = minor_links(run, [scale]), link_gains(run, scale)
        nodes = tuple(Node(v.name, v.role, v.labels if graph.has_bars else ()) for v in learned.variables)
        scales.append(Graph(nodes, tuple(Edge(*pair, gain) for pair, gain in gains.items() if pair not in minor)))
    placed = replace(graph, scales=tuple(scales), target=run.settings.target)
    return placed.with_short_names(run.presentation.short_names)


def learned_graph(run: "Run", scale: str) -> Graph:
    """Widths are gains. After the bootstrap, a confidence short of 100% is shown, and doubtful edges stand out."""
    own = run.edges[run.edges["scale"] == scale].to_dict("records")
    edges, dashed, minor = [], open_directions(run, scale), minor_links(run, [scale])
    signs = _signs(run, scale)
    for row in own:
        tooltip = _("Gain {gain:,.1f}", gain=row["gain"])
        pair = row["parent"], row["child"]
        numbers = tuple((column, row[column]) for column in ("gain", "confidence") if column in row)
        edge = Edge(*pair, max(row["gain"], 0), pair in dashed, tooltip=tooltip, sign=signs[pair], numbers=numbers)
        if (confidence := row.get("confidence")) is not None:
            edge = edge._replace(
                tone="orange" if confidence < THRESHOLD else "plain",
                label=share(confidence)
                if confidence < (1 if len(own) - len(minor) <= MOST_LABELLED else THRESHOLD)
                else "",
                tooltip=_("Gain {gain:,.1f}, found in {share} of resamples", gain=row["gain"], share=share(confidence)),
            )
        edges.append(edge._replace(tone="red") if row.get("look_alike") else edge)
    legend: dict[Tone, str] = {
        "plain": _("in {share} or more of resamples", share=share(THRESHOLD)),
        "orange": _("in under {share}", share=share(THRESHOLD)),
    }
    legend = (legend if run.checks.bootstrap else {}) | {"red": _("may only look linked")}
    return _of_run(_graph(_nodes(run), edges, _("gain"), legend, minor), run)


def stable_graph(run: "Run", threshold: float) -> Graph:
    """The edges in at least this share of the scales. One is dashed if no scale settles its direction."""
    reversible = run.edges.groupby(["parent", "child"])["reversible"].all().to_dict()
    table, total = run.stability_at(threshold), len(run.scales)
    edges = [
        Edge(
            parent,
            child,
            count,
            reversible[parent, child],
            tone="blue" if count == total else "plain",
            label="" if count == total else _("{count} of {total}", count=count, total=total),
            tooltip=_("At {scales}", scales=scales),
            numbers=(("count", count),),
        )
        for parent, child, count, scales in table[table["stable"]][["parent", "child", "count", "scales"]].to_numpy()
    ]
    legend: dict[Tone, str] = {"blue": _("at every scale"), "plain": _("at some scales")}
    minor = minor_links(run, run.scales)
    pairs = sorted((edge[:2] for edge in edges), key=lambda pair: pair in minor)
    minor = beyond_backbone(pairs, set(pairs) - minor, len(run.variables))
    return _graph(_nodes(run), edges, "", legend, minor)


def verdict_graph(run: "Run") -> Graph:
    """Every link of every scale, coloured by its verdict."""
    dashed = {scale: open_directions(run, scale) for scale in run.scales}
    edges = [
        Edge(
            row["parent"],
            row["child"],
            row["confidence"] ** 2,
            (row["parent"], row["child"]) in dashed[row["scale"]],
            tone=VERDICT_TONES[row["verdict"]],
            tooltip=f"{_(row['verdict']).capitalize()}. {came_back(run, row['scale'], row['confidence'])}",
            numbers=(("confidence", row["confidence"]),),
        )
        for row in run.verdicts.to_dict("records")
    ]
    legend = {tone: _(word) for word, tone in VERDICT_TONES.items() if word in set(run.verdicts["verdict"])}
    return _graph(_nodes(run), edges, _("confidence"), legend, minor_links(run, run.scales))


def change_meanings(only_first: str, only_second: str) -> dict[str, str]:
    """Each status of a comparison in words, given those for a link that only one network has."""
    return {"same": _("in both"), "extra": only_second, "missing": only_first, "turned": _("direction differs")}


def difference_graph(comparison: "Comparison", meanings: Mapping[str, str]) -> Graph:
    """What two networks share is faint, and the rest is coloured and signed. See `change_meanings`."""
    signs = {"same": "", "extra": "+", "missing": "−", "turned": "⇄"}
    edges = [
        Edge(parent, child, float(status != "same"), reversible, CHANGE_TONES[status], signs[status], meanings[status])
        for parent, child, status, reversible in comparison.changes
    ]
    legend = {
        tone: f"{meanings[status]} ({signs[status]})".removesuffix(" ()") for status, tone in CHANGE_TONES.items()
    }
    changed = [change[:2] for change in comparison.changes if change.status != "same"]
    minor = beyond_backbone([edge[:2] for edge in edges], changed, len(comparison.variables))
    return _graph(tuple(map(Node, comparison.variables)), edges, "", legend, minor)


def _nodes(run: "Run") -> tuple[Node, ...]:
    return tuple(Node(variable.name, variable.role) for variable in run.network().variables)


def _graph(
    nodes: tuple[Node, ...], edges: list[Edge], width_means: str, legend: Mapping[Tone, str], minor: frozenset[Pair]
) -> Graph:
    used = {edge.tone for edge in edges}
    tones = tuple(entry for entry in legend.items() if entry[0] in used)
    return Graph(nodes, tuple(edges), width_means, tones, minor)
