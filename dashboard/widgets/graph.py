"""The interactive graph on a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import streamlit as st

from dashboard.assets import Json, asset
from dashboard.assets.bundles import GRAPH_SCRIPT_URL
from dashboard.figures.graph import Graph
from dashboard.figures.graph_arrangement import opening_display, visible
from dashboard.figures.graph_data import graph_data, link_control
from dashboard.figures.graph_export import graph_csv
from dashboard.figures.graph_views import AS_FIT, CAPS, LAPTOP, Display, usual_cap
from dashboard.session.state import workspace
from dashboard.widgets.charts import asked_for_csv
from dashboard.widgets.short_names import short_names_dialog
from engine.text import N_, _, language

# The renderer comes from a URL of its own, so the browser loads it once instead of with every update.
LOADER = f"""
await import(location.origin + "{GRAPH_SCRIPT_URL}");
export default ({{ data, parentElement, setTriggerValue }}) =>
  showGraph(parentElement.querySelector(".bs-graph"), data, setTriggerValue);
"""
CONTROLS: dict[str, dict[Any, str]] = {
    "view": {
        "whole": N_("Whole graph"),
        "neighbourhood": N_("Neighbourhood"),
        "blanket": N_("Markov blanket"),
        "key": N_("Best linked"),
    },
    "cap": {AS_FIT: N_("As many as fit")} | dict.fromkeys(CAPS, N_("Up to {value}")),
    "labels": {"bars": N_("Belief bars"), "names": N_("All names"), "few": N_("Key names")},
    "layout": {"spread": N_("Spread"), "layered": N_("Layered"), "force": N_("Force")},
}
CONTROL_TITLES = {"view": N_("View"), "cap": N_("Variables shown"), "labels": N_("Labels"), "layout": N_("Layout")}
BARS_HEIGHT = 92  # What the toolbar, the legend and the margins take of a graph's height.
NARROW = (490, 410)  # The room beside a map.

OnClick = Callable[[str, int | None], object]


class Selection(NamedTuple):
    node: str | None = None
    edge: tuple[str, str] | None = None


@dataclass
class Panel:
    """One graph's state in one browser tab."""

    graph: Graph
    display: Display
    target: str | None
    selection: Selection = field(default_factory=Selection)
    sought: str | None = None  # A node to bring into view on the next drawing.
    searches: int = 0
    last_event: float = 0
    renaming: bool = False
    drawn: tuple[Graph, Display, str, Json] | None = None  # With the language.


def focus_graph(key: str, name: str, edge: tuple[str, str] | None = None) -> None:
    """From a callback: select a node of the graph under `key`, and perhaps an edge, and bring it into view."""
    if panel := st.session_state.get(f"{key}_panel"):
        panel.selection, panel.sought = Selection(name, edge), name
        panel.searches += 1


def graph_panel(
    graph: Graph,
    key: str,
    target: str | None = None,
    height: int | None = 540,
    *,
    marks: Json | None = None,
    on_click: OnClick | None = None,
    whole: bool = False,
    narrow: bool = False,
) -> Selection:
    """Draw the graph and return what is selected on it. With no `height`, page.css must give it one.

    `on_click` is called, before the page is drawn again, with a node's name and the index of the state clicked if any.
    A `whole` graph opens with all its variables, even where a neighbourhood would be easier to read. Its boxes
    stay where they are while links are added.
    A `narrow` one has half the usual width.
    """
    space, marks = workspace(), marks or {}
    room = NARROW if narrow else (LAPTOP[0], height - BARS_HEIGHT if height else LAPTOP[1])
    panel = _panel(graph.with_short_names(space.presentation.short_names), f"{key}_panel", target, whole, room)
    graph = panel.graph
    given = [graph.nodes[index].name for kind in ("forced", "observed") for index in marks.get(kind, ())]
    _keep_in_view(panel, [target, *given] if target and marks else given)
    if panel.drawn is None or panel.drawn[:3] != (graph, panel.display, language()):
        panel.drawn = (graph, panel.display, language(), graph_data(graph, panel.display))
    node, edge = panel.selection
    if edge and not any(other[:2] == edge for other in graph.edges):
        panel.selection = node, edge = Selection()
    data = {
        "graph": panel.drawn[3],
        "marks": {"target": graph.ids.get(target or ""), **marks},
        "selected": {"node": graph.ids.get(node or ""), "edge": edge and [graph.ids[name] for name in edge]},
        "searches": panel.searches,
        "controls": _controls(graph, panel.display),
        "height": height,
        "csv": graph_csv(graph, marks) if asked_for_csv(key) else None,
        "renames": not space.read_only and bool(space.run or space.imported),
    }
    component = st.components.v2.component(
        "graph", html='<div class="bs-graph"></div>\n<i></i>', css=asset("graph.css"), js=LOADER
    )
    component(
        key=key,
        data=data,
        height=height or "content",
        on_events_change=lambda: _receive(graph, key, on_click),
        on_csv_change=lambda: None,
    )
    if panel.renaming and not space.read_only:
        panel.renaming = False
        short_names_dialog(
            list(dict.fromkeys(filter(None, [node, *visible(graph, panel.display), *graph.ids]))), list(graph.ids)
        )
    return panel.selection


def _panel(graph: Graph, slot: str, target: str | None, whole: bool, room: tuple[int, int]) -> Panel:
    panel: Panel | None = st.session_state.get(slot)
    wanted = Display(centre=target, room=room)
    if panel is None or panel.graph.ids != graph.ids:
        display = wanted if whole else opening_display(graph, wanted)
        panel = st.session_state[slot] = Panel(graph, display, target)
    if whole:
        graph = replace(graph, scales=panel.graph.drawings)
    if panel.graph != graph:  # Otherwise the one that is held has its arrangements ready.
        renamed = [node.short_name for node in graph.nodes] != [node.short_name for node in panel.graph.nodes]
        panel.graph = graph
        if renamed and not whole and panel.display.cap == AS_FIT:
            panel.display = opening_display(graph, panel.display._replace(view="whole", cap=wanted.cap, centre=target))
    if panel.display.room != room:
        panel.display = opening_display(panel.graph, wanted)
    if target != panel.target:
        panel.target = target
        if panel.display.view != "whole" or panel.display.cap < len(graph.nodes):
            panel.display = panel.display._replace(centre=target, also=())
    if panel.sought in graph.ids and panel.sought not in visible(panel.graph, panel.display):
        _centre_on(panel, panel.sought)
    if panel.sought and panel.selection.edge:
        _keep_in_view(panel, panel.selection.edge)
    panel.sought = None
    return panel


def _keep_in_view(panel: Panel, names: Sequence[str]) -> None:
    """The boxes move only if one of these is missing."""
    if not set(names) <= set(visible(panel.graph, panel.display)):
        panel.display = panel.display._replace(also=tuple(names))


def _centre_on(panel: Panel, name: str) -> None:
    if panel.display.view not in ("neighbourhood", "blanket"):
        panel.display = panel.display._replace(view="neighbourhood", cap=AS_FIT)
    panel.display = panel.display._replace(centre=name)


def _controls(graph: Graph, display: Display) -> list[Json]:
    controls = []
    for name, options in CONTROLS.items():
        if name == "cap":
            if len(graph.nodes) <= CAPS[0] and display.cap != AS_FIT:
                continue
            options = _caps(len(graph.nodes), display.cap)
        offered = [
            [value, _(text, value=value)] for value, text in options.items() if value != "bars" or graph.has_bars
        ]
        controls.append(
            {
                "name": name,
                "title": _(CONTROL_TITLES[name]),
                "options": offered,
                "value": getattr(display, name),
                "folded": name != "view",
            }
        )
    if graph.minor:
        controls.append(link_control(graph, display))
    return controls


def _caps(total: int, current: int) -> dict[int, str]:
    """Of the caps that would hide nothing, only one is offered."""
    caps = {cap: text for cap, text in CONTROLS["cap"].items() if cap < total}
    return caps | {current if current >= total else CAPS[-1]: N_("No limit")} if total <= CAPS[-1] else caps


def _receive(graph: Graph, key: str, on_click: OnClick | None) -> None:
    panel: Panel = st.session_state[f"{key}_panel"]
    for number, event in st.session_state[key].get("events") or []:
        if number > panel.last_event:
            panel.last_event = number
            _handle(graph, key, panel, event, on_click)


def _handle(graph: Graph, key: str, panel: Panel, event: object, on_click: OnClick | None) -> None:
    match event:
        case {"control": "view", "value": view} if view in CONTROLS["view"]:
            # The blanket is the target's; a neighbourhood is that of the node last pointed at.
            wanted = [panel.target, panel.selection.node] if view == "blanket" else [panel.selection.node, panel.target]
            centre = next(filter(None, wanted), None)
            panel.display = panel.display._replace(view=view, cap=usual_cap(view), centre=centre)
        case {"control": "links", "value": "main" | "all" as links}:
            panel.display = panel.display._replace(links=links)
        case {"control": str(name), "value": value} if value in CONTROLS.get(name, ()):
            panel.display = panel.display._replace(**{name: value})
        case {"action": action, "node": str(name), **rest} if name in graph.ids:
            state = rest.get("state")
            panel.selection = Selection(name if state is None else None)
            if action == "find":
                focus_graph(key, name)
            elif action == "centre":
                _centre_on(panel, name)
            if on_click:
                on_click(name, state if isinstance(state, int) else None)
        case {"edge": [str(parent), str(child)]}:
            panel.selection = Selection(edge=(parent, child))
        case {"action": "rename"}:
            panel.renaming = True
        case {"action": "deselect"}:
            panel.selection = Selection()
