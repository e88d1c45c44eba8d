"""The figures of a report. They are the dashboard's own, cut to a size that fits a page."""

from dataclasses import replace
from itertools import accumulate

from dashboard.figures.across_scales import presence_heatmap
from dashboard.figures.drivers import drivers_plot
from dashboard.figures.edge_graphs import learned_graph
from dashboard.figures.graph import Graph
from dashboard.figures.graph_views import Display, candidates
from dashboard.figures.resampling import bootstrap_plot
from dashboard.figures.style import Chart
from dashboard.figures.validation import calibration_plot, roc_plot
from dashboard.figures.whatif import answer_bars, side_by_side, tornado
from engine.inference import Scenario, ask, compare_scenarios, distinct_influences, drivers
from engine.narrative.blocks import Picture
from engine.narrative.drivers import leading, networks_of
from engine.runs import Run, evidence
from engine.stability.validation import Validation

MOST_LINKS = 18
MOST_INFLUENCES = 8
PRINTED_NODES = 30
PRINTED_LETTERS = 900


def plots(run: Run, picture: Picture) -> list[Chart]:
    """The plots of any picture but the graph, to be set side by side."""
    network = run.network(picture.scale)
    variables = network.variables
    match picture.kind, picture.subject:
        case "presence", _:
            return [presence_heatmap(evidence.presence(run), slice(MOST_LINKS))]
        case "confidence", _:
            links = evidence.confidence(run, picture.scale)
            return [bootstrap_plot(links[links["learned"]], rows=slice(-MOST_LINKS, None))]
        case "scenarios", dict() as scenarios:
            asked = {name: scenario for name, scenario in scenarios.items() if scenario.target}
            return [side_by_side(compare_scenarios(run.network, asked), "scenario", variables)]
        case "answer", Scenario() as scenario:
            return [answer_bars(ask(network, scenario), bool(scenario.findings or scenario.interventions), variables)]
        case "influence", Scenario() as scenario:
            influences = distinct_influences(network, scenario, MOST_INFLUENCES)
            return [tornado(influences, ask(network, scenario).probability, variables)]
        case "drivers", Scenario() as scenario:
            return [drivers_plot(leading(drivers(networks_of(run), scenario)), run.scales, variables)]
        case "curves", Validation() as validation:
            return [roc_plot(validation, variables), calibration_plot(validation, variables)]
    raise ValueError(f"There is no plot of the kind {picture.kind}.")


def report_graph(run: Run, scale: str) -> Graph:
    """Only doubtful links carry their confidence, which leaves the rest of the graph clear."""
    graph = learned_graph(run, scale)
    return replace(
        graph, edges=tuple(edge._replace(label="") if edge.tone == "plain" else edge for edge in graph.edges)
    )


def printable(graph: Graph) -> Graph:
    """The whole graph, or as much around its best-linked variable as can be read on paper."""
    names = list(dict.fromkeys(candidates(graph, Display("neighbourhood")) + graph.key_nodes))[:PRINTED_NODES]
    letters = accumulate(min(len(name), 110) for name in names)  # A longer name is cut short in its box.
    kept = {name for name, total in zip(names, letters, strict=True) if total <= PRINTED_LETTERS}
    return graph.among(kept)
