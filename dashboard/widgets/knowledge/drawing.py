"""Drawing links on the graph, with undo, and with what the rows say of each step."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
import streamlit as st

import engine
from dashboard.figures.graph import Edge, Graph, Node, Pair, Tone
from dashboard.figures.graph_backbone import FEW_LINKS, minor_links
from dashboard.session.sketching import Sketch
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.graph import Selection, graph_panel
from dashboard.widgets.learning.revisions import GRAPH_AND_SIDE, GRAPH_HEIGHT, revise_in_place
from dashboard.widgets.setup.controls import action, guarded
from dashboard.widgets.text import headline, label, note
from engine.runs.editing import Advice, Adviser
from engine.structure.advice import SUPPORT
from engine.text import _, ngettext, paragraph

if TYPE_CHECKING:
    from engine.runs import Run

MOST_ADVISED = 5
MOST_DRAWN_WHOLE = 40  # Variables.


class Drawing(NamedTuple):
    subject: object  # What the sketch started from.
    sketch: Sketch
    source: str | None = None  # The variable that was clicked first, from which the next link will lead.


def drawing_of(subject: object) -> Drawing | None:
    drawing: Drawing | None = workspace().choices.get("drawing")
    return drawing if drawing and drawing.subject == subject else None


def start_drawing(subject: object, sketch: Sketch) -> None:
    workspace().choices["drawing"] = Drawing(subject, sketch)


def stop_drawing() -> None:
    workspace().choices.pop("drawing", None)


def draw_button(run: "Run", scale: str) -> None:
    if run.has_rows and not workspace().read_only:
        sketch = partial(Sketch.of, run.network(scale))
        action(_("Draw links"), "draw", lambda: start_drawing(run.id, sketch()), icon=":material/edit:")


def draw_on_run(run: "Run", scale: str, drawing: Drawing) -> None:
    space, sketch = workspace(), drawing.sketch
    adviser = space.remember("adviser", (run.id, scale), lambda: Adviser(run, scale))
    advice = space.remember("advice", (adviser, sketch.edges), lambda: adviser.weigh(sketch.edges))
    start = space.remember("first fit", (adviser, sketch.first.edges), lambda: adviser.fit(sketch.first.edges))
    details = [_("Nothing changes until you fit it.")]
    if len(run.scales) > 1:
        details.append(_("It is weighed at {scale}, and will be fitted at every scale.", scale=scale))
    headline(_describe_fit(len(sketch.edges), round(advice.fit - start, 1)), paragraph(details))
    if drawing_board(drawing, _("Fit this graph"), advice, minor_links(run, [scale])):
        title = _("Fitting your graph")
        revise_in_place(title, run, partial(engine.redraw, run, sketch.edges, sketch.states, scale, sketch.drawn))
    _advice_lists(advice)


def _describe_fit(links: int, change: float) -> str:
    if change > 0:
        return ngettext(
            "Your graph of {count} link fits {points:,.1f} points better than the one you started from.",
            "Your graph of {count:,} links fits {points:,.1f} points better than the one you started from.",
            links,
            points=change,
        )
    if change < 0:
        return ngettext(
            "Your graph of {count} link fits {points:,.1f} points worse than the one you started from.",
            "Your graph of {count:,} links fits {points:,.1f} points worse than the one you started from.",
            links,
            points=-change,
        )
    return ngettext(
        "Your graph of {count} link fits as well as the one you started from.",
        "Your graph of {count:,} links fits as well as the one you started from.",
        links,
    )


def drawing_board(
    drawing: Drawing, done: str, advice: Advice | None = None, minor: frozenset[Pair] = frozenset()
) -> bool:
    """The graph and its tools. Returns whether the button that ends the drawing, labelled `done`, was pressed."""
    sketch, selection = drawing.sketch, Selection()
    main, side = st.columns(GRAPH_AND_SIDE, gap="medium")
    with main:
        if sketch.names:
            graph, whole = _graph(sketch, advice, minor), len(sketch.names) <= MOST_DRAWN_WHOLE
            selection = graph_panel(graph, "drawing", height=GRAPH_HEIGHT, on_click=_clicked, whole=whole)
        else:
            note(_("Add the first variable."))
    with side, st.container(gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall"):
            finished = st.button(done, key="fit_graph", type="primary", disabled=workspace().busy or not sketch.names)
            st.button(_("Cancel"), key="stop_drawing", on_click=stop_drawing)
        show_notices("sketch")
        _selected(drawing, selection)
        if len(sketch.names) > 1:
            _link_picker(sketch)
        with st.container(horizontal=True, gap="xsmall"):
            _step(_("Undo"), "undo_step", lambda now: now.earlier or now, disabled=sketch.earlier is None)
            _step(_("Clear all links"), "clear", lambda now: now.with_edges([]), disabled=not sketch.edges)
        with st.expander(_("Add a variable without data"), expanded=not sketch.measured):
            _variable_form()
    return finished


def _graph(sketch: Sketch, advice: Advice | None, minor: frozenset[Pair]) -> Graph:
    unsupported = set(map(tuple, advice.unsupported[["parent", "child"]].to_numpy())) if advice else set()
    tones: dict[tuple[str, str], Tone] = dict.fromkeys(sketch.drawn, "blue")
    tones |= dict.fromkeys(unsupported, "orange")
    edges = tuple(Edge(*edge, tone=tones.get(edge, "plain")) for edge in sketch.edges)
    legend: dict[Tone, str] = {"blue": _("just drawn"), "orange": _("not supported by the rows")}
    used = tuple((tone, meaning) for tone, meaning in legend.items() if tone in tones.values())
    hidden = minor.intersection(sketch.edges).difference(sketch.drawn) if len(sketch.edges) > FEW_LINKS else frozenset()
    return Graph(tuple(map(Node, sketch.names)), edges, tones=used, minor=hidden)


def _change(change: Callable[[Sketch], Sketch]) -> None:
    choices = workspace().choices
    if drawing := choices.get("drawing"):
        choices["drawing"] = drawing._replace(source=None)
        choices["drawing"] = Drawing(drawing.subject, change(drawing.sketch))


def _step(text: str, key: str, change: Callable[[Sketch], Sketch], disabled: bool = False) -> None:
    action(text, key, partial(_change, change), "sketch", disabled=disabled)


def _clicked(name: str, _state: int | None) -> None:
    choices = workspace().choices
    drawing = choices.get("drawing")
    if drawing is None:
        return
    if drawing.source in (None, name):
        choices["drawing"] = drawing._replace(source=None if drawing.source else name)
    else:
        guarded("sketch", partial(_change, lambda now: now.linked(drawing.source, name)))()


def _selected(drawing: Drawing, selection: Selection) -> None:
    if drawing.source and selection.node != drawing.source:  # A click on anything else ends the link.
        drawing = workspace().choices["drawing"] = drawing._replace(source=None)
    if selection.edge:
        parent, child = selection.edge
        label(f"{parent} → {child}")
        with st.container(horizontal=True, gap="xsmall"):
            _step(_("Remove"), "remove_link", lambda now: now.unlinked(parent, child))
            _step(_("Reverse"), "reverse_link", lambda now: now.linked(child, parent))
    elif name := drawing.source:
        note(_("Now click the variable that depends on {name}.", name=name))
        if name in drawing.sketch.states:
            _step(_("Remove this variable"), "remove_variable", lambda now: now.without_variable(name))
    elif drawing.sketch.names:
        note(_("Click two variables to link them, or a link to change it."))


def _link_picker(sketch: Sketch) -> None:
    parent = st.selectbox(_("From"), sketch.names, key="sketch_parent")
    child = st.selectbox(_("To"), [name for name in sketch.names if name != parent], key="sketch_child")
    if (parent, child) in sketch.edges:
        _step(_("Remove this link"), "unlink", lambda now: now.unlinked(parent, child))
    else:
        _step(_("Add this link"), "link", lambda now: now.linked(parent, child))


def _variable_form() -> None:
    def add() -> None:
        states = [line.strip() for line in st.session_state["new_states"].splitlines() if line.strip()]
        _change(lambda now: now.with_variable(st.session_state["new_name"].strip(), states))
        st.session_state["new_name"] = ""

    with st.form("new_variable", border=False):
        st.text_input(_("Name"), key="new_name")
        st.text_area(_("States, one a line"), key="new_states", height="content")
        st.form_submit_button(_("Add the variable"), on_click=guarded("new_variable", add))
    show_notices("new_variable")


def _advice_lists(advice: Advice) -> None:
    wanted, unsupported = st.columns(2, gap="large")
    with wanted, st.container(gap="xsmall"):
        label(_("Links that the data most want"))
        _advised(advice.wanted, _("Add"), Sketch.linked, _("The rows ask for no other link."))
    with unsupported, st.container(gap="xsmall"):
        label(_("Links that the data do not support"))
        _advised(advice.unsupported, _("Drop"), Sketch.unlinked, _("The rows support every link that they can test."))


def _advised(links: pd.DataFrame, text: str, change: Callable[[Sketch, str, str], Sketch], if_none: str) -> None:
    def step(parent: str, child: str, now: Sketch) -> Sketch:
        return change(now, parent, child)

    if links.empty:
        note(if_none)
    for number, record in enumerate(links.head(MOST_ADVISED).to_dict("records")):
        link = {str(name): value for name, value in record.items()}
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            _step(text, f"{change.__name__}_{number}", partial(step, link["parent"], link["child"]))
            if link["look_alike"]:
                note(_("{parent} → {child}: neighbouring rows are so alike that this may be chance", **link))
            elif link["p_value"] > SUPPORT:
                note(_("{parent} → {child}: chance alone would show as much {p_value:.0%} of the time", **link))
            else:
                note(_("{parent} → {child}: gain {gain:,.1f}", **link))
    if len(links) > MOST_ADVISED:
        note(_("And {count:,} more.", count=len(links) - MOST_ADVISED))
