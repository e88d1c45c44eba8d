import dataclasses
import itertools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from scipy.spatial.distance import jensenshannon

from engine import InputError
from engine.data import Encoded, Variable
from engine.inference import (
    Network,
    Scenario,
    ask,
    compare_networks,
    compare_scenarios,
    finding_effects,
    impact,
    influences,
    intervention_range,
    most_probable,
    percent,
    resolve,
)
from engine.model.estimation import Estimator
from engine.model.graph import from_arcs, v_structures
from engine.structure.equivalence import reversible_edges
from tests.inference import naive
from tests.inference.networks import asia, by_hand, questions

ASIA = asia()
ROWS = ASIA.sample(2000)
LEARNED = Network.fit(ROWS, ASIA.parents, reversible=reversible_edges(ASIA.parents))
COUGH = Scenario(target="lung", findings={"smoke": "yes", "dysp": "yes"})
seeded = settings(max_examples=80, derandomize=True, deadline=None)


def landscape(*cuts):
    """Rain in bins with these cuts, and a yield that grows with it."""
    edges = [0, *cuts, 100]
    labels = tuple(f"{low} to {high}" for low, high in itertools.pairwise(edges))
    rain = Variable("rain", labels, "quantile_numeric", cuts=cuts, means=tuple(np.convolve(edges, [0.5, 0.5], "valid")))
    crop = Variable("crop", ("1", "3", "(missing)"), "ordinal_numeric", cuts=(2,), means=(1, 3, None), missing_state=2)
    good = np.linspace(0.1, 0.7, len(labels))
    tables = [np.full(len(labels), 1 / len(labels)), np.stack([0.8 - good, good, np.full_like(good, 0.2)], axis=1)]
    return Network([rain, crop], [(), (0,)], tables)


@pytest.mark.parametrize(
    ("scenario", "sentence"),
    [
        (Scenario(target="lung"), "With no findings, the chance of lung = yes is 5.5%."),
        (COUGH, "Among cases with smoke = yes and dysp = yes, the chance of lung = yes rises from 5.5% to 15%."),
        (
            Scenario(target="smoke", state="no", findings={"lung": "yes"}),
            "Among cases with lung = yes, the chance of smoke = no falls from 50% to 9.1%.",
        ),
        (
            Scenario(target="smoke", interventions={"lung": "yes"}),
            "The network cannot show an effect of lung on smoke: no chain of links leads that way.",
        ),
    ],
)
def test_the_answer_is_a_sentence(scenario, sentence):
    assert ask(ASIA, scenario).sentence == sentence


def test_percentages_never_round_to_certainty():
    chances = [0, 1e-7, 0.0555, 0.0999, 0.264, 0.996, 0.99999, 1]
    assert list(map(percent, chances)) == ["0%", "under 0.1%", "5.5%", "10%", "26%", "99.6%", "over 99.9%", "100%"]


def test_matching_rows_are_counted():
    smokers = ROWS.codes[2] == 0
    assert ask(LEARNED, COUGH).matching_rows == (smokers & (ROWS.codes[7] == 0)).sum()
    assert ask(LEARNED, COUGH.observe("dysp", ["yes", "no"])).matching_rows == smokers.sum()
    assert ask(LEARNED, COUGH.observe("dysp", {"yes": 2, "no": 1})).matching_rows is None
    assert ask(LEARNED.without_rows(), COUGH).matching_rows is None


def test_a_raw_value_finds_its_bin_and_a_number_has_an_expected_value():
    scenario = Scenario.of(target="crop", findings={"Rain": 72.5})
    assert resolve(landscape(50), scenario) == Scenario(target="crop", state="3", findings={"rain": "50 to 100"})
    answer = ask(landscape(50), scenario)
    assert (answer.prior_expected, answer.expected) == pytest.approx((2, (0.1 * 1 + 0.7 * 3) / 0.8))
    assert ask(ASIA, COUGH).expected is None


def test_impact_ranks_every_unobserved_variable():
    table = impact(ASIA, COUGH)
    prior, posterior = ASIA.posteriors(), ASIA.posteriors(COUGH.findings)
    assert set(table["variable"]) == set(ASIA.names) - set(COUGH.findings)
    assert table["delta_max"].is_monotonic_decreasing
    assert (table["variable"][0], table["state"][0]) == ("bronc", "yes")
    for row in table.itertuples():
        before, after = (np.array(list(beliefs[row.variable].values())) for beliefs in (prior, posterior))
        assert row.delta_max == pytest.approx(np.abs(after - before).max())
        assert row.js == pytest.approx(jensenshannon(before, after, base=2) ** 2, abs=1e-12)


@seeded
@given(questions())
def test_information_and_tornado_match_enumeration(question):
    network, findings, interventions = question
    joint = naive.joint(network, findings, interventions)
    assume(joint.any())
    table = influences(network, Scenario(target="v0", state="s0", findings=findings, interventions=interventions))
    assert set(table["variable"]) == {*network.names[1:]} - {*findings, *interventions}
    for row in table.itertuples():
        pair = naive.marginal(joint, 0, network.index(row.variable))
        chances = [column[0] / column.sum() for column in pair.T if column.any()]
        assert row.information == pytest.approx(naive.mutual_information(pair), abs=1e-10)
        assert (row.low, row.high) == pytest.approx((min(chances), max(chances)))


@seeded
@given(questions())
def test_the_explanation_matches_enumeration(question):
    network, findings, interventions = question
    joint = naive.joint(network, findings, interventions)
    assume(joint.any())
    best = most_probable(network, Scenario(findings=findings, interventions=interventions))
    case = tuple(
        v.states.index(best.states[v.name]) if v.name in best.states else slice(None) for v in network.variables
    )
    assert joint[case].sum() == pytest.approx(joint.max())
    assert best.probability == pytest.approx(joint.max() / joint.sum())


def test_the_best_explanation_is_not_each_variables_best_state():
    variables = [Variable(name, ("0", "1")) for name in "ab"]
    network = Network(variables, [(), (0,)], [[3 / 7, 4 / 7], [[0, 1], [0.5, 0.5]]])
    assert most_probable(network, Scenario()).states == {"a": "0", "b": "1"}


def test_findings_are_ranked_by_what_is_lost_without_them():
    table = finding_effects(ASIA, COUGH.intervene("asia", "no"))
    assert table["finding"].tolist() == ["dysp = yes", "smoke = yes", "asia set to no"]
    assert table["without"].tolist()[::2] == pytest.approx([0.1, 0.148334], abs=1e-6)
    assert finding_effects(ASIA, Scenario(target="lung")).empty


@pytest.mark.parametrize("forced", [["lung"], ["bronc"], ["lung", "bronc"], ["smoke", "tub"]])
def test_the_range_of_an_intervention_spans_every_equivalent_graph(forced):
    scenario = Scenario(target="dysp", interventions=dict.fromkeys(forced, "yes"))
    arcs = [(ASIA.index(parent), ASIA.index(child)) for parent, child in ASIA.edges]
    choices = [[arc, arc[::-1]] if arc in LEARNED.reversible else [arc] for arc in arcs]
    graphs = [from_arcs(8, edges) for edges in itertools.product(*choices)]
    graphs = [graph for graph in graphs if sorted(v_structures(graph)) == sorted(v_structures(ASIA.parents))]
    chances = [naive.marginal(naive.joint(Network.fit(ROWS, g), {}, scenario.interventions), 7)[0] for g in graphs]
    found = intervention_range(LEARNED.without_rows(), scenario)
    assert (found.low, found.high) == pytest.approx((min(chances), max(chances)))
    assert found.complete


def test_a_settled_intervention_has_no_range():
    assert intervention_range(LEARNED, Scenario(target="dysp", interventions={"either": "yes"})) is None
    assert intervention_range(LEARNED, COUGH) is None


def test_scenarios_are_compared_even_if_one_is_impossible():
    clash = Scenario(target="tub", findings={"lung": "yes", "either": "no"})
    table = compare_scenarios(lambda scale: ASIA, {"cough": COUGH, "clash": clash}).set_index("scenario")
    assert table.loc["cough", "probability"] == pytest.approx(0.148334, abs=1e-6)
    assert np.isnan(table.loc["clash", "probability"]) and "impossible" in table.loc["clash", "note"]


@pytest.mark.parametrize(
    ("finding", "used", "ranked"),
    [
        ("55", ["rain = 55, in the bin 50 to 100", "rain = 55, in the bin 30 to 60"], False),
        ("50 to 100", ["rain = 50 to 100", "rain = 60 to 100"], True),
        ({"0 to 50": 1, "50 to 100": 0.5}, ["0.5 for 50 to 100", "0.5 for 60 to 100"], True),
    ],
)
def test_scales_with_other_cuts_say_which_bins_were_used(finding, used, ranked):
    scenario = Scenario(target="crop", findings={"rain": finding})
    table = compare_networks({"fine": landscape(50), "coarse": landscape(30, 60)}, scenario)
    assert all(map(str.endswith, table["findings"], used))
    assert ["by rank" in note for note in table["note"]] == [False, ranked]


def test_a_scenario_survives_json():
    scenario = Scenario.of(target="高", findings={"a": 1, "b": ["x", 2], "c": {"x": 0.5}, "d": True}, scale="5")
    assert scenario.findings == {"a": "1", "b": ("x", "2"), "c": {"x": 0.5}, "d": "True"}
    assert Scenario.from_json(scenario.to_json()) == scenario
    assert "a" not in scenario.intervene("a", 2).findings
    with pytest.raises(InputError, match="cannot be read"):
        Scenario.from_json('{"findings": 3')


def test_tables_are_smoothed_and_listed_with_their_counts():
    rows = Encoded(ASIA.variables[:2], np.array([[1] * 6, [0, 0, 1, 1, 1, 1]], np.uint8))
    table = Network.fit(rows, [(), (0,)]).cpt("tub")
    assert table["parent_states"].tolist() == ["asia = yes"] * 2 + ["asia = no"] * 2
    assert table["probability"].tolist() == pytest.approx([0.5, 0.5, 2.25 / 6.5, 4.25 / 6.5])
    assert table["frequency"].tolist() == pytest.approx([np.nan, np.nan, 1 / 3, 2 / 3], nan_ok=True)
    assert table["sparse"].tolist() == [True, True, False, False]
    assert Network.fit(rows, [(), (0,)], Estimator(prior=0)).cpt_grid("tub").to_numpy().tolist() == [
        [0.5, 0.5],
        [1 / 3, 2 / 3],
    ]
    assert ASIA.blanket("lung") == ["tub", "smoke", "either"]


def test_a_huge_table_is_never_allocated():
    variables = tuple(Variable(f"v{v}", tuple("abcdefghijkl")) for v in range(13))
    with pytest.raises(InputError, match="v12 would have"):
        Network.fit(Encoded(variables, np.zeros((13, 5), np.uint8)), [()] * 12 + [tuple(range(12))])


def test_edge_strengths_run_from_no_dependence_to_full():
    network = by_hand(a=("", 0.5), b=("", 0.5), copy=("a b", [[1, 1], [0, 0]]), xor=("a b", [[0, 1], [1, 0]]))
    strengths = {("a", "copy"): 1, ("b", "copy"): 0, ("a", "xor"): 1, ("b", "xor"): 1}
    assert network.edge_strengths == pytest.approx(strengths, abs=1e-9)
    assert LEARNED.edge_strengths["smoke", "bronc"] == pytest.approx(ASIA.edge_strengths["smoke", "bronc"], abs=0.02)


@pytest.mark.parametrize(
    ("change", "parents", "table", "cause"),
    [
        ({}, (1,), [[0.5, 0.5]] * 2, "cycle"),
        ({}, (), [0.5, 0.6], "sum to 1.1"),
        ({}, (), [1.5, -0.5], "negative"),
        ({}, (), [1.0], "shape"),
        ({"name": "tub"}, (), [0.5, 0.5], "Two variables"),
        ({"states": ("a", "a")}, (), [0.5, 0.5], "same label"),
    ],
)
def test_a_faulty_network_is_refused(change, parents, table, cause):
    variables = [dataclasses.replace(ASIA.variables[0], **change), ASIA.variables[1]]
    with pytest.raises(InputError, match=cause):
        Network(variables, [parents, (0,)], [table, ASIA.tables[1]])
