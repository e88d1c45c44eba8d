"""The answer in words, and on the graph."""

from dataclasses import replace
from functools import partial

from dashboard.figures.edge_graphs import network_graph
from dashboard.figures.graph import Graph
from dashboard.figures.graph_marks import graph_marks
from dashboard.session.state import workspace
from dashboard.widgets.graph import graph_panel
from dashboard.widgets.maps.view import chosen_view
from dashboard.widgets.text import headline, note
from dashboard.widgets.whatif.controls import click_node
from dashboard.widgets.whatif.question import GRAPH, WhatIf
from engine import ImpossibleEvidence
from engine.inference import ask
from engine.narrative.what_if import describe_certainty
from engine.text import _, paragraph


def answer_sentence(what_if: WhatIf) -> bool:
    """Lead with the answer. Returns False, having said so, if the findings cannot all hold."""
    try:
        answer = what_if.answer(ask)
    except ImpossibleEvidence as error:
        headline(str(error))
        note(_("Clear one of the marked findings to go on."))
        return False
    headline(answer.sentence)
    return True


def answer_ranges(what_if: WhatIf) -> None:
    """How sure the answer is, and what the rows say."""
    note(paragraph(describe_certainty(what_if.network, what_if.scenario, what_if.answer(ask))))


def belief_graph(what_if: WhatIf) -> None:
    marks, narrow = what_if.answer(graph_marks), chosen_view(what_if) == "both"
    graph_panel(graph_of(what_if), GRAPH, what_if.target, None, marks=marks, on_click=click_node, narrow=narrow)


def graph_of(what_if: WhatIf) -> Graph:
    space = workspace()
    draw = partial(network_graph, what_if.network, what_if.run, what_if.scenario.scale)
    graph = replace(space.remember("belief graph", what_if.network, draw), target=what_if.target)
    return graph.with_short_names(space.presentation.short_names)
