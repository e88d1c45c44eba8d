"""A graph opens readable, and its boxes stay where they are."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.layouts import drawings, faults
from dashboard.figures.edge_graphs import learned_graph, network_graph
from dashboard.figures.graph import Edge, Graph, Node
from dashboard.figures.graph_arrangement import arrange, opening_display, visible
from dashboard.figures.graph_data import graph_data
from dashboard.figures.graph_routes import routed
from dashboard.figures.graph_spread import overlapping
from dashboard.figures.graph_views import LAPTOP, Display


def random_graph(seed, count):
    """A tree and a few more links, with boxes of many sizes."""
    chance = np.random.default_rng(seed)
    nodes = [Node(f"v{k}" + " word" * chance.integers(6), states=("a",) * chance.integers(2, 9)) for k in range(count)]
    pairs = {(int(chance.integers(k)), k) for k in [*range(1, count), *range(4, count, 4)]}
    return Graph(tuple(nodes), tuple(Edge(nodes[a].name, nodes[b].name, chance.random()) for a, b in sorted(pairs)))


def places(graph, display):
    return {graph.nodes[index].name: centre for index, centre in arrange(graph, display).layout.centres.items()}


@pytest.mark.parametrize(
    ("seed", "count", "room"), [(0, 6, LAPTOP), (1, 14, LAPTOP), (2, 80, LAPTOP), (3, 20, (490, 410))]
)
def test_a_graph_opens_readable(seed, count, room):
    graph = random_graph(seed, count)
    display = opening_display(graph, Display(room=room))
    boxes, layout = arrange(graph, display)
    assert len(boxes) >= 5 and 14 * layout.zoom(room) >= 11
    assert not overlapping([box.size for box in boxes.values()], [layout.centres[index] for index in boxes])
    found = faults(next(drawings(graph, display, None))[1])
    assert found["through_boxes"] == found["bundled"] == 0 and found["crossings"] <= 2


def test_places_do_not_depend_on_the_columns_order_or_on_the_links_shown():
    graph = random_graph(4, 9)
    extra = Edge(graph.nodes[8].name, graph.nodes[7].name)
    fuller = Graph(graph.nodes[::-1], (*graph.edges[::-1], extra), minor=frozenset([extra[:2]]))
    assert places(graph, Display()) == places(fuller, Display()) == places(fuller, Display(links="all"))
    [spare] = graph_data(fuller, Display())["spare"]
    assert (spare["from"], spare["to"]) == (0, 1)


def test_every_scale_has_the_same_places(whole_landscape):
    run = whole_landscape
    assert len({tuple(run.network(scale).edges) for scale in run.scales}) > 1
    for draw in (lambda scale: learned_graph(run, scale), lambda scale: network_graph(run.network(scale), run, scale)):
        graphs = list(map(draw, run.scales))
        for display in (opening_display(graphs[0], Display()), Display(layout="layered")):
            assert len({graph_data(graph, display)["placement"] for graph in graphs}) == 1


def test_a_far_finding_is_shown_with_its_way_to_the_target():
    names = [f"link {k} of a long chain" for k in range(9)]
    leaves = [f"leaf {k} beside the target" for k in range(60)]
    pairs = [*itertools.pairwise(names), *((names[0], leaf) for leaf in leaves)]
    graph = Graph(tuple(map(Node, names + leaves)), tuple(Edge(*pair) for pair in pairs))
    display = opening_display(graph, Display(centre=names[0]))
    assert names[-1] not in visible(graph, display)
    assert set(names) < set(visible(graph, display._replace(also=(names[-1],))))


def test_short_names_bring_more_into_view():
    graph = replace(random_graph(5, 24), nodes=tuple(node._replace(states=()) for node in random_graph(5, 24).nodes))
    long = graph.with_short_names({node.name: node.name + " and many more words" * 4 for node in graph.nodes})
    assert (
        opening_display(long, Display()).view == "neighbourhood" and opening_display(graph, Display()).view == "whole"
    )


def test_a_link_bends_round_a_box_and_from_its_opposite():
    sizes, centres = dict.fromkeys(range(3), (80, 40)), {0: (50, 200), 1: (250, 200), 2: (450, 200)}
    routes = routed(sizes, centres, [(0, 1), (1, 0), (0, 2)], [], (500, 400))
    assert routes[0, 1] == [pytest.approx((90, 200)), pytest.approx((210, 200))]
    assert all(abs(y - 200) > 5 for x, y in routes[1, 0])
    assert all(abs(y - 200) > 20 for x, y in routes[0, 2] if abs(x - 250) <= 40)
