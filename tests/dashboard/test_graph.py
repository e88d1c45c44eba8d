import io
import itertools
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from dashboard.figures.colours import PALETTE
from dashboard.figures.graph import Edge, Graph, Node
from dashboard.figures.graph_arrangement import opening_display, visible
from dashboard.figures.graph_boxes import NAME_SIZE, TEXT_SIZE, box_of
from dashboard.figures.graph_data import graph_data
from dashboard.figures.graph_export import graph_csv, graph_embed, graph_html, graph_svg
from dashboard.figures.graph_layout import layered
from dashboard.figures.graph_marks import graph_marks
from dashboard.figures.graph_views import LAPTOP, Display
from dashboard.figures.labels import literal, wrap
from dashboard.server.start import streamlit_options
from engine.data import Variable
from engine.inference import Network, Scenario, ask, solver
from tests.inference.networks import likely_findings, random_network

AWKWARD = ["<b>x</b>", "</script>", "![a](b)", "<= 3", "=1+1", "href_count", "../x", "<!--", "高"]


def graph_of(*pairs, alone=()):
    names = dict.fromkeys([*(name for pair in pairs for name in pair), *alone])
    return Graph(tuple(map(Node, names)), tuple(Edge(*pair) for pair in pairs))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.integers(18, 260), st.integers(18, 200)), min_size=14, max_size=14),
    st.lists(
        st.tuples(st.integers(0, 13), st.integers(0, 13)).filter(lambda link: link[0] != link[1]),
        unique=True,
        max_size=40,
    ),
)
def test_boxes_never_overlap_and_edges_join_their_boxes_even_with_cycles(boxes, links):
    layout = layered(dict(enumerate(boxes)), links, LAPTOP)

    def gap(node, point):
        return max(abs(layout.centres[node][axis] - point[axis]) - boxes[node][axis] / 2 for axis in (0, 1))

    for a, b in itertools.combinations(range(14), 2):
        apart = [abs(layout.centres[a][k] - layout.centres[b][k]) - (boxes[a][k] + boxes[b][k]) / 2 for k in (0, 1)]
        assert max(apart) > 0
    assert layout.routes.keys() == set(links)
    for (parent, child), route in layout.routes.items():
        assert gap(parent, route[0]) == pytest.approx(0, abs=1e-6) == gap(child, route[-1])


def test_views_show_what_they_say():
    graph = graph_of("at", "tc", "sc", "cd", "ga", alone="z")
    assert set(visible(graph, Display())) == set("atcsdgz")
    assert set(visible(graph, Display("blanket", "t"))) == set("atcs")
    assert set(visible(graph, Display("neighbourhood", "t", cap=3))) == set("atc")
    assert visible(graph, Display("key", cap=1)) == ["c"]


def test_a_large_network_opens_on_the_targets_neighbourhood():
    graph = graph_of(*((f"node {k // 2}", f"node {k}") for k in range(1, 700)))
    shown = visible(graph, opening_display(graph, Display(centre="node 50")))
    assert shown[0] == "node 50" and {"node 25", "node 100", "node 101"} < set(shown) and len(shown) <= 60
    assert len(graph_data(graph, Display())["nodes"]) == 600
    assert opening_display(graph_of("ab"), Display(centre="a")).view == "whole"


def test_graphs_without_edges_or_nodes_are_drawn():
    assert len(graph_data(graph_of(alone="abc"), Display())["nodes"]) == 3
    assert graph_data(graph_of(), opening_display(graph_of(), Display()))["nodes"] == []


def test_names_stay_text_in_exports():
    graph = graph_of(*itertools.pairwise(AWKWARD))
    assert [text.text for text in ElementTree.fromstring(graph_svg(graph)).findall("{*}text")] == AWKWARD
    assert graph_embed(graph).count("<") == 4
    assert "<b>x" not in graph_html(graph, AWKWARD[0])


@pytest.mark.parametrize("text", ["Is it rude to recline your seat on a plane? " * 3, "高" * 70, "a_b" * 40])
@pytest.mark.parametrize("lines", [1, 3])
def test_long_names_keep_both_ends_within_their_room(text, lines):
    wrapped = wrap(text, 20, lines)
    assert len(wrapped) == lines and max(map(cell_len, wrapped)) <= 21
    assert wrapped[0][:3] == text[:3] and wrapped[-1][-3:] == text.strip()[-3:]


def test_plotly_gets_no_tags_or_templates():
    assert not any(mark in literal("<b>%{x} $a$") for mark in ("<", "%{", "$"))


def test_the_theme_and_the_figures_share_one_palette():
    assert tuple(streamlit_options()["theme.chartCategoricalColors"]) == PALETTE


def test_a_deep_graph_closes_up_to_stay_readable():
    frame = (1000, 500)
    assert layered(dict.fromkeys(range(8), (104, 110)), list(itertools.pairwise(range(8))), frame).zoom(frame) > 0.95


def test_a_label_on_a_long_edge_is_clear_of_every_box():
    edges = tuple(Edge(*pair, label="85%") for pair in [("a", "b"), ("b", "c"), ("a", "c")])
    data = graph_data(Graph(tuple(Node(name, states=("x", "y")) for name in "abc"), edges), Display())
    for edge, node in itertools.product(data["edges"], data["nodes"]):
        (x, y), (width, height) = edge["middle"], node["box"]
        assert abs(x - node["x"]) >= width / 2 + 20 or abs(y - node["y"]) >= height / 2 + 9


@pytest.mark.parametrize(
    ("chance", "figures"),
    [(0.055, ["94.5%", "5.5%"]), (0.89496, ["11%", "89%"]), (0.946, ["5%", "95%"]), (1, ["0%", "100%"])],
)
def test_a_bar_rounds_as_the_sentence_does_and_two_bars_add_up(chance, figures):
    network, scenario = Network([Variable("a", ("no", "yes"))], [()], [[1 - chance, chance]]), Scenario(target="a")
    assert graph_marks(network, scenario)["figures"] == [figures]
    assert f" {figures[1]}" in ask(network, scenario).sentence


def test_a_bar_never_rounds_to_certainty():
    network = Network([Variable("a", ("no", "yes"))], [()], [[0.99999, 0.00001]])
    assert graph_marks(network, Scenario(target="a"))["figures"] == [[">99.9%", "<0.1%"]]


@pytest.mark.parametrize("length", [3, 12, 13, 23, 40, 64])
def test_chinese_fits_its_box_in_even_lines(length):
    name, state = "".join(chr(0x4E00 + k) for k in range(length)), "常绿阔叶林与落叶阔叶混交林"
    box = box_of(Node(name, states=(state, "草地")), bars=True)
    assert "".join(box.lines) == name and len(box.lines[-1]) >= len(box.lines[0]) - 3
    assert box.size[0] >= max(NAME_SIZE * len(box.lines[0]) + 10, TEXT_SIZE * len(state) + 50)


def test_a_short_name_is_drawn_but_the_numbers_keep_the_full_one():
    graph = graph_of(("=How often do you fly?", "b")).with_short_names({"=How often do you fly?": "Flights"})
    assert [text.text for text in ElementTree.fromstring(graph_svg(graph)).findall("{*}text")] == ["Flights", "b"]
    assert pd.read_csv(io.StringIO(graph_csv(graph)))["parent"].item() == "'=How often do you fly?"


def test_on_a_sampled_network_the_targets_bar_is_the_sentences_figure(monkeypatch):
    network, findings = random_network(2, 50), likely_findings(random_network(2, 50), 6)
    monkeypatch.setattr(solver, "MAX_CELLS", 0)
    assert network.names[10] not in findings
    scenario = Scenario(target=network.names[10], findings=findings)
    marks = graph_marks(network, scenario)
    assert marks["approximate"]
    assert marks["beliefs"][10] == pytest.approx(list(ask(network, scenario).posterior.values()), abs=1e-4)
