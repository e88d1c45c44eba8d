"""The paths that are shown are open ones, and there is one whenever the finding moves the target."""

import itertools

import networkx
import numpy as np
import pytest

import engine
from engine.data import Variable
from engine.inference import Network, Scenario
from engine.inference.trails import trails


def random_question(seed):
    chance = np.random.default_rng(seed)
    parents = [tuple(parent for parent in range(child) if chance.random() < 0.3) for child in range(8)]
    tables = [chance.dirichlet([1, 1, 1], (3,) * len(family)) for family in parents]
    network = Network([Variable(name, ("x", "y", "z")) for name in "abcdefgh"], parents, tables)
    target, one, other, several, forced = chance.permutation(network.names).tolist()[:5]
    findings = {one: "x", other: "y", several: ("x", "z")}
    return network, Scenario(target=target, findings=findings, interventions={forced: "x"} if seed % 2 else {})


def is_open(network, scenario, path):
    """By the textbook's definition, variable by variable."""
    graph = networkx.DiGraph(edge for edge in network.edges if edge[1] not in scenario.interventions)
    known = {name for name, finding in (scenario.findings | scenario.interventions).items() if isinstance(finding, str)}
    if not all(graph.has_edge(a, b) or graph.has_edge(b, a) for a, b in itertools.pairwise(path)):
        return False
    for before, middle, after in zip(path, path[1:], path[2:], strict=False):
        if graph.has_edge(before, middle) and graph.has_edge(after, middle):
            if not ({middle} | networkx.descendants(graph, middle)) & (scenario.findings.keys() - {path[0]}):
                return False
        elif middle in known:
            return False
    return True


def chances(network, scenario):
    return list(network.posteriors(scenario.findings, scenario.interventions)[scenario.target].values())


@pytest.mark.parametrize("seed", range(60))
def test_paths_are_open_and_exist_just_where_the_answer_moves(seed):
    network, scenario = random_question(seed)
    found = trails(network, scenario)
    assert found.keys() == {*scenario.findings, *scenario.interventions}
    for name, paths in found.items():
        for path in paths:
            assert (path[0], path[-1]) == (name, scenario.target) and len(set(path)) == len(path)
            assert is_open(network, scenario, path)
        other = scenario.intervene(name, "z") if name in scenario.interventions else scenario.observe(name, "z")
        assert bool(paths) == (chances(network, scenario) != pytest.approx(chances(network, other), abs=1e-13, rel=0))


def test_a_finding_on_an_effect_opens_the_way_between_its_causes():
    asia = engine.read_network("sample_data/asia.bif")
    alone = Scenario(target="lung", findings={"tub": "yes"})
    assert trails(asia, alone) == {"tub": []}
    assert trails(asia, alone.observe("xray", "yes"))["tub"] == [("tub", "either", "lung")]
    assert trails(asia, alone.observe("lung", "yes")) == {}
