"""What an intervention rests on."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import engine
from dashboard.figures.whatif import answer_bars, side_by_side, tornado
from engine.inference import (
    Network,
    Scenario,
    ask,
    compare_networks,
    credible_interval,
    elimination,
    influences,
    intervention_range,
)
from engine.model.graph import arcs
from engine.narrative import markdown_report
from engine.narrative.what_if import describe_swing
from engine.stability.bootstrap import Tallies, Tally
from engine.stability.checks import Checks
from engine.structure.equivalence import orientations_around, reversible_edges
from tests.inference import naive
from tests.inference.networks import by_hand, questions, random_network

WATER = Scenario(target="green", interventions={"rain": "yes"})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(questions())
def test_elimination_matches_enumeration(question):
    network, findings, _ = question
    kept = sorted({len(network.names) - 1, len(network.names) // 2}, reverse=True)
    expected = np.einsum(naive.joint(network, findings, {}), range(len(network.names)), kept)
    found = elimination.joint(network, kept, network.given(findings))
    assert found / (found.sum() or 1) == pytest.approx(expected / (expected.sum() or 1))


def reoriented(network, parents):
    """The network of another graph that has the same joint distribution."""
    joint = naive.joint(network)
    tables = [np.einsum(joint, range(joint.ndim), [*family, child]) for child, family in enumerate(parents)]
    return Network(network.variables, parents, [table / table.sum(axis=-1, keepdims=True) for table in tables])


@pytest.mark.parametrize("seed", range(12))
def test_the_range_is_that_of_the_equivalent_graphs(seed):
    drawn = random_network(seed, 6)
    network = Network(drawn.variables, drawn.parents, drawn.tables, reversible=reversible_edges(drawn.parents))
    for forced in {end for edge in network.reversible for end in edge}:
        cause, target, seen = (network.variables[(forced + step) % 6] for step in (0, 1 + seed % 3, 5))
        findings = {seen.name: seen.states[0]} if seed % 2 else {}
        scenario = Scenario(target=target.name, findings=findings, interventions={cause.name: cause.states[0]})
        graphs = orientations_around(network.parents, network.reversible, forced)
        chances = [ask(reoriented(network, graph), scenario).probability for graph in graphs]
        assert intervention_range(network, scenario)[:2] == pytest.approx((min(chances), max(chances)))


def test_two_interventions_are_turned_together():
    drawn = by_hand(a=("", 0.3), b=("a", [0.9, 0.2]), c=("b", [0.8, 0.1]))
    network = Network(drawn.variables, drawn.parents, drawn.tables, reversible=arcs(drawn.parents))
    found = intervention_range(network, Scenario(target="b", interventions={"a": "no", "c": "yes"}))
    assert found[:2] == pytest.approx((0.2, 0.41 * 0.8 / (0.41 * 0.8 + 0.59 * 0.1)))


def landscape(rows, backwards, seed=0):
    """Two unlinked variables meet in rain, if `backwards`, and otherwise in green."""
    rng = np.random.default_rng(seed)
    first, other = rng.random((2, rows)) < 0.5
    second = rng.random(rows) < 0.1 + 0.5 * first + 0.3 * other
    green, rain = (first, second) if backwards else (second, first)
    return pd.DataFrame({"green": green, "rain": rain, "soil": other}).map({True: "yes", False: "no"}.get)


@cache
def learned(backwards):
    return engine.learn(landscape(3000, backwards))


def test_without_a_path_no_effect_is_claimed_and_none_denied():
    answer = ask(learned(True).network(), WATER)
    assert not answer.shows_effect
    assert answer.sentence.startswith("The network cannot show an effect of rain on green: no chain of links leads")
    assert answer.orientation_range[:2] == pytest.approx((0.5, 0.78), abs=0.03)
    assert intervention_range(learned(True).network(), WATER.but(interventions={"soil": "yes"})) is None
    assert "If there is one, the rows suggest that the chance of green = yes would go from 5" in answer.sentence
    hidden = ask(learned(True).without_rows().network(), WATER)
    assert "could be 5" in hidden.sentence and any("may still be an effect" in note for note in hidden.notes)
    report = markdown_report(learned(True), about=WATER)
    assert answer.sentence in report and "would stay" not in report and "credible" not in report


def test_a_direction_that_resamples_bear_out_has_no_range():
    assert intervention_range(learned(False).network(), WATER) is None


def test_resamples_open_a_direction_that_the_equivalence_class_fixes():
    run = learned(False)
    assert not run.network().reversible
    green, rain, soil = map(run.network().index, ("green", "rain", "soil"))
    disputed = Tallies(20, (Tally(rain, green, 14, 14), Tally(green, rain, 6, 6), Tally(soil, green, 20, 20)))
    checked = replace(run, checks=Checks(bootstrap={run.scales[0]: disputed}))
    for own in (checked, checked.without_rows()):
        answer = ask(own.network(), WATER)
        noise = 0.02 if own.has_rows else 0
        ends = answer.prior_probability - noise, answer.probability + noise
        assert answer.orientation_range[:2] == pytest.approx(ends, abs=0.003)
        assert "could be anywhere from" in answer.sentence and answer.sentence in markdown_report(own, about=WATER)
    assert "For 1 of the 2 links, the data do not settle the direction." in markdown_report(checked)


def test_resamples_are_made_when_the_checks_have_not_been_run():
    rng = np.random.default_rng(1)
    rain, soil = rng.random((2, 1500)) < 0.5
    green = rng.random(1500) < 0.15 + 0.5 * rain + 0.1 * soil  # The link that fixes the direction is barely found.
    run = engine.learn(pd.DataFrame({"green": green, "rain": rain, "soil": soil}).map({True: "yes", False: "no"}.get))
    assert len(run.network().edges) == 2 and not run.network().reversible
    assert intervention_range(run.network(), WATER).edges == [("rain", "green")]


def test_with_neither_rows_nor_resamples_only_a_rule_settles_a_direction():
    assert intervention_range(learned(False).without_rows().network(), WATER).edges == [("rain", "green")]
    ruled = engine.learn(landscape(3000, False), tiers=[["rain"], ["green"]])
    assert intervention_range(ruled.without_rows().network(), WATER) is None
    explained = engine.learn(landscape(3000, False), target="green")
    assert intervention_range(explained.without_rows().network(), WATER) is None


def test_an_arrow_that_turns_between_scales_does_not_pass_for_a_scale_effect():
    run = engine.learn({"fine": landscape(3000, True), "coarse": landscape(2000, False)})
    table = compare_networks({scale: run.network(scale) for scale in run.scales}, WATER).set_index("scale")
    assert np.isnan(table.loc["fine", "probability"]) and "cannot show an effect" in table.loc["fine", "note"]
    assert table["direction_low"].tolist() == pytest.approx([0.48, 0.48], abs=0.03)
    assert table["direction_high"].tolist() == pytest.approx([0.78, 0.78], abs=0.03)
    assert all(
        "with the directions in doubt" in text
        for text in side_by_side(table.reset_index(), "scale").figure.data[-1].text
    )


def confounded(effect, rows=6000, seed=0):
    """Soil acts on both rain and green. Rain adds `effect` to the chance of green, which is otherwise 40% overall."""
    rng = np.random.default_rng(seed)
    soil = rng.random(rows) < 0.5
    rain = rng.random(rows) < 0.2 + 0.6 * soil
    green = rng.random(rows) < 0.2 + 0.4 * soil + effect * rain
    return pd.DataFrame({"green": green, "rain": rain, "soil": soil}).map({True: "yes", False: "no"}.get)


def without_the_link(table):
    return engine.learn(table, forbidden=[("rain", "green"), ("green", "rain")], tiers=[["soil"], ["rain", "green"]])


def test_rows_compared_like_for_like_are_the_stratified_share():
    table = confounded(0.2)
    by_soil = table[table["rain"] == "yes"].groupby("soil")["green"].agg(lambda green: green.eq("yes").mean())
    stratified = (by_soil * table["soil"].value_counts(normalize=True)).sum()
    run = without_the_link(table)
    answer = ask(run.network(), WATER)
    assert answer.like_for_like.share == pytest.approx(stratified, abs=1e-3) == pytest.approx(0.6, abs=0.03)
    assert answer.like_for_like.alike_in == ["soil"] and answer.row_share > 0.7
    assert answer.rows_disagree and f"to {stratified:.0%} (" in answer.sentence
    assert [bar.name for bar in answer_bars(answer).figure.data] == ["Before"]
    assert "Learning with green as the target would serve this question." in answer.notes
    assert compare_networks({"all": run.network()}, WATER)["like_for_like"][0] == answer.like_for_like.share


def test_confounding_alone_is_not_taken_for_an_effect():
    answer = ask(without_the_link(confounded(0)).network(), WATER)
    assert answer.row_share > 0.5 and not answer.rows_disagree and "suggest" not in answer.sentence
    assert answer.like_for_like.low < 0.4 < answer.like_for_like.high


def test_a_range_from_a_network_that_lacks_the_link_is_not_falsely_narrow():
    table = confounded(0.2)
    table["wind"] = table["rain"].where(np.random.default_rng(1).random(len(table)) < 0.1, "no")
    rows = engine.learn(table).network().data
    families = {"soil": [], "rain": ["soil"], "green": ["soil"], "wind": ["rain"]}
    parents = [[rows.names.index(parent) for parent in families[name]] for name in rows.names]
    network = Network.fit(rows, parents, reversible=[(rows.names.index("rain"), rows.names.index("wind"))])
    found = intervention_range(network, WATER)
    assert found.low < 0.52 and found.high > 0.6
    assert intervention_range(network.without_rows(), WATER) is None


def test_rows_that_contradict_a_chain_of_links_reach_the_headline_and_the_interval():
    table = confounded(0.2)
    table["wind"] = table["rain"].where(np.random.default_rng(1).random(len(table)) < 0.2, "no")
    chain = [("soil", "rain"), ("soil", "green"), ("rain", "wind"), ("wind", "green")]
    network = engine.learn(table, forbidden=[("rain", "green")], required=chain).network()
    answer = ask(network, WATER)
    assert answer.shows_effect and answer.probability < 0.55
    assert "But the rows, compared like for like, put it at 6" in answer.sentence
    assert credible_interval(network, WATER).high > 0.6


def test_rows_with_no_like_among_the_matching_ones_are_owned_up_to():
    table = confounded(0.2)
    table.loc[table["soil"] == "no", "rain"] = "no"
    network = engine.learn(table, tiers=[["soil"], ["rain"], ["green"]]).network()
    answer, interval = ask(network, WATER), credible_interval(network, WATER)
    assert interval.high - interval.low > 0.15
    assert answer.like_for_like.covered == pytest.approx(table["soil"].eq("yes").mean())
    assert any("unlike any matching row" in note for note in answer.notes)


def test_a_ranked_bar_that_the_rows_contradict_gives_their_share():
    table = confounded(0.2)
    network = without_the_link(table).network()
    ranking = influences(network, Scenario(target="green")).set_index("variable")
    assert ranking.loc["rain", "high_rows_share"] == table["green"][table["rain"] == "yes"].eq("yes").mean()
    assert np.isnan(ranking.loc["soil", "high_rows_share"])
    assert ", but 7" in describe_swing(ranking.loc["rain"], "green")
    assert "but 7" in tornado(ranking.reset_index(), 0.5).figure.data[-1].text[1]
