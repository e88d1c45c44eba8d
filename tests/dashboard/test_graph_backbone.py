"""A crowded graph opens on its main links, and says how many it leaves out."""

import itertools

import networkx
import pytest

import engine
from dashboard.figures.edge_graphs import difference_graph, learned_graph, stable_graph
from dashboard.figures.graph_arrangement import visible
from dashboard.figures.graph_backbone import beyond_backbone, link_gains
from dashboard.figures.graph_data import graph_data
from dashboard.figures.graph_export import graph_svg
from dashboard.figures.graph_views import Display
from sample_data import SAMPLES


@pytest.fixture(scope="module")
def run():
    return engine.learn(SAMPLES["credit"].path, target="credit_status")


def drawn(graph, display):
    data = graph_data(graph, display)
    return {(data["names"][edge["from"]], data["names"][edge["to"]]) for edge in data["edges"]}


def test_the_backbone_has_the_targets_strongest_links_and_counts_the_rest(run):
    graph, links = learned_graph(run, run.scale()), set(run.network().edges)
    main = drawn(graph, Display())
    assert set([link for link in link_gains(run, run.scale()) if "credit_status" in link][:6]) < main
    assert len(main) < 0.6 * len(links)
    assert f"{len(links - main)} more links are not drawn" in graph_svg(graph)
    assert 'fill="white">credit_status<' in graph_svg(graph)
    assert drawn(graph, Display(links="all")) == links
    assert "not drawn" not in str(graph_data(graph, Display(links="all"))["legend"])
    assert drawn(stable_graph(run, 1), Display()) == main


def test_a_markov_blanket_is_that_of_the_whole_graph(run):
    graph = learned_graph(run, run.scale())
    for name in run.variables:
        assert set(visible(graph, Display("blanket", name))) == {name, *run.network().blanket(name)}


def test_a_sparse_graph_and_a_given_one_are_drawn_whole(run):
    given = [edge for edge in run.network().edges if edge[1] != "credit_status"][:24]
    for whole in (engine.learn(SAMPLES["asia"].path), engine.learn(run.study, graph=given)):
        assert drawn(learned_graph(whole, whole.scale()), Display()) == set(whole.network().edges)


def test_no_change_is_left_out_of_a_difference(run):
    comparison = engine.compare(run.network(), engine.learn(run.study, target="credit_status", bins=3).network())
    graph = difference_graph(comparison, dict.fromkeys(["same", "extra", "missing", "turned"], ""))
    assert graph.minor
    assert {change[:2] for change in comparison.changes if change.status != "same"} <= drawn(graph, Display())


def test_the_backbone_leaves_no_variable_looking_unlinked():
    pairs = list(itertools.combinations("abcdefghij", 2))
    main = set(pairs) - beyond_backbone(pairs, [("i", "j")], 10)
    assert ("i", "j") in main
    assert len(main) == 13 and networkx.is_connected(networkx.Graph(main)) and networkx.is_planar(networkx.Graph(main))
    assert not beyond_backbone(pairs[:15], [], 10)
