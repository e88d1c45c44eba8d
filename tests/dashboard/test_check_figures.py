import pandas as pd
import pytest

import engine
from dashboard.figures.across_scales import presence_heatmap
from dashboard.figures.edge_graphs import change_meanings, difference_graph, learned_graph, stable_graph
from dashboard.figures.edge_rows import edge_labels
from dashboard.figures.learning import cpt_plot
from dashboard.figures.resampling import bootstrap_plot
from dashboard.figures.validation import confusion_plot, roc_plot
from engine.stability.comparison import compare_edges
from sample_data import SAMPLES


def test_the_heat_map_puts_widespread_edges_first_and_marks_the_gaps():
    cells = [
        ("a", "b", "fine", "present", 9.0, None),
        ("a", "b", "middle", "truly absent", None, 1.0),
        ("a", "b", "coarse", "too few rows", None, 0.2),
        ("c", "d", "fine", "present", 1.0, None),
        ("c", "d", "middle", "present", 1.0, None),
        ("c", "d", "coarse", "reversed", 1.0, None),
    ]
    figure = presence_heatmap(
        pd.DataFrame(cells, columns=["parent", "child", "scale", "status", "gain", "survival"])
    ).figure
    assert figure.layout.yaxis.ticktext == ("c → d", "a → b")
    assert (figure.data[0].z > 0).tolist() == [[True, True, True], [True, False, False]]
    marks = {trace.name: (*trace.x, *trace.y) for trace in figure.data[2:]}
    assert marks == {"found, pointing the other way": (2, 0), "truly absent": (1, 1), "too few rows to tell": (2, 1)}


def test_long_names_take_two_lines_and_keep_their_ends():
    opening = "Generally speaking, is it rude to wake a passenger up if you are trying to"
    (label,) = edge_labels([(f"{opening} walk around?", f"{opening} go to the bathroom?")])
    first, second = label.split("<br>")
    assert first.endswith("walk around?") and second.endswith("bathroom?")


def test_the_bootstrap_plot_parts_missed_links_from_learned_ones():
    links = [("a", "b", 0.9, 0.5, 0.1, True), ("b", "c", 0.8, 0.2, 0.0, False)]
    columns = ["parent", "child", "confidence", "forward", "backward", "learned"]
    figure = bootstrap_plot(pd.DataFrame(links, columns=columns), 0.75).figure
    assert [(*bar.y, *bar.x) for bar in figure.data[:4]] == [(0, 0.9), (0, 0.5), (1, 0.8), (1, 0.2)]
    assert figure.layout.shapes[0].x0 == 0.75


def test_a_difference_is_signed_as_well_as_coloured():
    first, second = [("a", "b"), ("b", "c"), ("c", "d")], [("a", "b"), ("c", "b"), ("a", "d")]
    graph = difference_graph(
        compare_edges(tuple("abcd"), first, set(), second, set()), change_meanings("only old", "only new")
    )
    assert {edge.parent + edge.child: edge.label for edge in graph.edges} == {"ab": "", "cb": "⇄", "ad": "+", "cd": "−"}
    assert dict(graph.tones)["red"] == "only old (−)"


def test_the_learned_graph_shows_confidence_once_it_is_known(asia_run):
    plain = learned_graph(asia_run, "asia")
    assert {edge[:2] for edge in plain.edges if edge.reversible} == asia_run.network().reversible_edges
    assert not any(edge.label for edge in plain.edges)
    few_rows = engine.learn(engine.read_table(SAMPLES["asia"].path).head(300))  # So that some link is in doubt.
    checked = engine.check(few_rows, ["bootstrap"], 30)
    labels = [edge.label for edge in learned_graph(checked, "all").edges]
    assert any(labels)
    assert labels == [f"{int(100 * share)}%" if share < 1 else "" for share in checked.edges["confidence"]]


def test_the_stable_graph_follows_its_threshold():
    run = engine.learn(SAMPLES["landscape"].path, scales=["4km", "8km"])
    first, second = (set(run.network(scale).edges) for scale in run.scales)
    assert {edge[:2] for edge in stable_graph(run, 1).edges} == first & second
    assert {edge[:2] for edge in stable_graph(run, 0.5).edges} == first | second


def test_a_probability_table_is_drawn_with_its_cases(asia_run):
    network = asia_run.network()
    figure = cpt_plot(network, "xray").figure
    assert figure.data[0].z == pytest.approx(network.cpt_grid("xray").to_numpy())
    cases = network.cpt("xray").groupby("parent_states", sort=False)["count"].sum()
    assert all(label.endswith(f"({n:,})") for label, n in zip(figure.layout.yaxis.ticktext, cases, strict=True))


def test_two_states_need_one_curve(asia_run):
    result = engine.validate(asia_run, "lung").checks.validations[0]
    (curve,) = roc_plot(result).figure.data
    assert curve.name.startswith("yes (AUC")
    assert confusion_plot(result).figure.data[0].customdata.sum() == 10_000
