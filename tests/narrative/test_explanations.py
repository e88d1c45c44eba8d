import re
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import engine
from dashboard.figures.edge_graphs import learned_graph, verdict_graph
from dashboard.figures.graph_marks import graph_marks
from engine import narrative
from engine.inference import Scenario, ask, compare_scenarios, percent
from engine.model.graph import arcs
from engine.model.variable import Variable
from engine.narrative import to_markdown
from engine.narrative.drivers import drivers_headline
from engine.stability.across_scales import edge_stability
from engine.stability.bootstrap import Tallies, Tally
from engine.stability.checks import Checks
from sample_data import ASIA_NETWORK
from tests.narrative.studies import WEATHER, empty_run, full_run, plain_run

FINE = WEATHER["1km"]


def test_the_network_headline_counts_and_names_the_strongest_link():
    assert narrative.network_headline(plain_run(), "4km") == (
        "At 4km: 2 links join the 6 variables; the strongest is between src_rain and resp_growth."
    )
    assert "lottery is linked to nothing." in narrative.describe_shape(plain_run(), "1km")


def test_an_empty_network_is_explained():
    run = empty_run()
    assert narrative.network_headline(run) == "No links were found among the 3 variables."
    assert "may be independent" in to_markdown(narrative.explain_network(run))
    assert narrative.stability_headline(run) == "No links were found, so there are none to check."
    assert narrative.blanket_headline(run, None, "a") == "The network links a to no other variable."


def test_an_edge_quotes_the_shares_in_the_data():
    text = to_markdown(narrative.explain_edge(plain_run(), "1km", "fire", "src_rain"))
    dry, wet = (percent((FINE["fire"][FINE["src_rain"] == rain] == "yes").mean()) for rain in (0, 2))
    assert "fire = yes is less likely where src_rain is higher" in text
    assert f"in {dry} of rows where src_rain is “0”, and in {wet} where that is “2”" in text
    assert "linked at every scale" in text and "has not been checked" in text
    assert "do not settle the direction" in text


def test_an_edge_that_a_scale_lacks_is_explained_where_it_is_found():
    text = to_markdown(narrative.explain_edge(full_run(), "4km", "wind", "waves"))
    assert "At 1km: Its gain" in text and "At 4km it is absent" in text and "It is specific to scale" in text
    with pytest.raises(engine.InputError, match="links lottery and fire"):
        narrative.explain_edge(full_run(), None, "lottery", "fire")


def test_a_blanket_says_what_is_enough_and_at_which_scales():
    text = to_markdown(narrative.explain_blanket(plain_run(), "1km", "waves"))
    assert "To predict waves, the network uses wind." in text
    assert "add nothing" not in text and "not found at 4km, which does not show that it is absent" in text
    checked = to_markdown(narrative.explain_blanket(full_run(), "1km", "waves"))
    assert "The link with wind is absent at 4km, where there are enough rows to show it." in checked


def test_a_gap_at_a_scale_with_too_few_rows_is_not_called_a_finding():
    absences = tuple(own._replace(survival=0.5) for own in full_run().checks.absences)
    run = replace(full_run(), checks=replace(full_run().checks, absences=absences))
    text = narrative.markdown_report(run, about=Scenario(target="waves"))
    assert "At 4km there are too few rows to tell whether it is linked with wind." in text
    assert "only some" not in text and "is absent at" not in text


def test_a_table_names_its_extremes_and_its_thin_lines():
    text = to_markdown(narrative.explain_cpt(plain_run(), "1km", "fire"))
    assert "highest where src_rain = 0" in text and "lowest where src_rain = 2" in text
    assert f"at least {FINE['src_rain'].value_counts().min()} rows" in text
    assert "has no parents" in to_markdown(narrative.explain_cpt(plain_run(), "1km", "lottery"))
    thin = engine.learn(FINE.head(30), required=[("src_rain", "fire"), ("wind", "fire")])
    assert "on under 5 rows" in to_markdown(narrative.explain_cpt(thin, None, "fire"))
    assert "The settings require this link" in to_markdown(narrative.explain_edge(thin, None, "wind", "fire"))


def test_stability_headlines_follow_what_has_been_checked():
    assert narrative.stability_headline(plain_run()) == "3 of the 3 links hold at 2 or more of the 3 scales."
    assert narrative.stability_headline(plain_run(), 1) == "2 of the 3 links hold at every scale."
    assert narrative.stability_headline(full_run()) == (
        "Of the 3 links found at any scale, 2 are provisional and 1 is specific to scale. The rows have no "
        "positions, so the links could not be checked for the chance likeness of two smooth maps."
    )
    assert "nothing was compared" in narrative.stability_headline(engine.learn(FINE))
    assert narrative.bootstrap_headline(full_run()) == (
        "At 1km: 3 of the 3 links came back in at least 70% of 10 resamples."
    )


def test_checks_that_were_not_run_are_not_claimed():
    run = engine.check(plain_run(), ["bootstrap"], replicates=5)
    assert "check of nearby settings was not run" in to_markdown(narrative.explain_stability(run))
    assert "% of nearby settings" not in narrative.markdown_report(run) + narrative.describe_support(
        run, "wind", "waves"
    )
    assert "80% of nearby settings" in narrative.describe_support(full_run(), "src_rain", "fire")


def with_resamples(run, found):
    """The run, with each link of a scale found in so many of 200 resamples."""
    tallies = {
        scale: Tallies(200, tuple(Tally(*edge, times, 0) for edge in arcs(run.network(scale).parents)))
        for scale, times in found.items()
    }
    return replace(run, checks=Checks(bootstrap=tallies))


@pytest.mark.parametrize(
    ("times", "shown", "verdict"), [(139, "69%", "fragile"), (140, "70%", "likely"), (179, "89%", "likely")]
)
def test_a_share_never_seems_to_reach_a_threshold_that_it_misses(times, shown, verdict):
    run = with_resamples(plain_run(), dict.fromkeys(WEATHER, times))
    assert f"came back in {shown} of resamples. It is {verdict}." in narrative.describe_support(run, "src_rain", "fire")
    assert {edge.label for edge in learned_graph(run, "1km").edges} == {shown}
    assert all(shown in edge.tooltip for edge in verdict_graph(run).edges)


def test_a_link_is_described_by_the_figure_that_is_drawn_on_it():
    run = with_resamples(plain_run(), {"1km": 194, "2km": 94, "4km": 94})
    text = to_markdown(narrative.explain_edge(run, "2km", "src_rain", "fire"))
    assert "At 2km: The link came back in 47% of resamples." in text
    assert "judged at 1km, which has more rows and where it came back in 97%" in text


def test_an_intervention_is_compared_with_the_same_findings_without_it():
    asia = engine.read_network(ASIA_NETWORK)
    scenario = Scenario(target="lung", findings={"xray": "yes"}, interventions={"smoke": "no"})
    text = to_markdown(narrative.explain_what_if(asia, scenario))
    assert "would fall from 49% to 14%" in text and "| 49% | 14% |" in text and "| either | no | 42% | 71% |" in text
    assert graph_marks(asia, scenario)["priors"][asia.index("lung")][0] == pytest.approx(0.4887, abs=1e-4)
    assert compare_scenarios(asia, {"quit": scenario})["prior"][0] == pytest.approx(0.4887, abs=1e-4)


def test_findings_that_only_an_intervention_allows_are_compared_with_nothing():
    variables, copy = [Variable(name, ("no", "yes")) for name in "abcd"], np.eye(2)
    chain = engine.Network(variables, [(), (0,), (1,), (2,)], [[0.5, 0.5], copy, copy, copy])
    scenario = Scenario(target="d", findings={"a": "no", "c": "yes"}, interventions={"b": "yes"})
    assert ask(chain, scenario).sentence.endswith("the chance of d = yes would be 100%.")


def test_a_comparison_counts_shared_and_extra_links():
    fine, coarse = plain_run().network("1km"), plain_run().network("4km")
    assert narrative.comparison_headline(engine.compare(coarse, fine), "A", "B") == (
        "Compared with A, B has 2 of the 2 links, and 1 other."
    )
    assert "the same links" in narrative.comparison_headline(engine.compare(fine, fine), "A", "B")


@pytest.mark.parametrize(
    ("accuracy", "log_loss", "words"),
    [
        (0.8, 0.4, "correctly 80% of the time, against 60%"),
        (0.6, 0.5, "probabilities are better"),
        (0.58, 0.7, "no better"),
    ],
)
def test_validation_is_not_oversold(accuracy, log_loss, words):
    figures = {"accuracy": accuracy, "baseline_accuracy": 0.6, "log_loss": log_loss, "baseline_log_loss": 0.67}
    assert words in narrative.validation_headline(replace(full_run().checks.validations[0], **figures))


def test_a_what_if_on_an_imported_network():
    scenario = Scenario.of(target="lung", findings={"smoke": "yes", "dysp": "yes"})
    text = narrative.what_if_markdown(engine.read_network(ASIA_NETWORK), scenario, "Asia")
    assert text.startswith("# What if: Asia\n")
    assert "rises from 5.5% to 15%" in text
    assert "Leaving out dysp = yes, it would be 10%." in text
    assert "find out next is either" in text


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (Scenario.of(), "Nothing has been asked"),
        (Scenario.of(findings={"smoke": "yes"}), "| bronc | yes | 45% | 60% |"),
        (Scenario.of(target="tub", findings={"lung": "yes", "either": "no"}), "impossible"),
        (Scenario.of(target="lung", findings={"lung": "yes"}), "100%"),
        (Scenario.of(target="smoke", interventions={"lung": "yes"}), "cannot show an effect"),
    ],
)
def test_every_kind_of_question_gets_an_explanation(scenario, words):
    assert words in to_markdown(narrative.explain_what_if(engine.read_network(ASIA_NETWORK), scenario))


def test_an_intervention_on_an_open_edge_gives_the_range():
    run = full_run()
    assert "If links in doubt point the other way" in to_markdown(
        narrative.explain_what_if(run.network(), run.scenarios["Watered"])
    )


def test_a_link_that_turns_between_scales_still_holds():
    edges = {"1": [("a", "b"), ("b", "c")], "2": [("b", "a"), ("b", "c"), ("c", "d")]}
    run = SimpleNamespace(
        settings=plain_run().settings,
        scales=list(edges),
        edges=plain_run().edges,
        stability_at=partial(edge_stability, edges),
    )
    assert narrative.scales_headline(run, 1) == "2 of the 3 links hold at every scale. 1 does so in one direction."


@pytest.mark.parametrize(
    ("margin", "words"),
    [
        (0.2, "No variable clearly tells more about y than a, with b close by."),
        (0.01, "At 1km, no variable clearly tells more about y than a. At 2km, no variable"),
    ],
)
def test_the_leading_driver_changes_with_scale_only_if_the_intervals_part(margin, words):
    bits = np.array([0.5, 0.4, 0.4, 0.5])
    table = pd.DataFrame(
        {"scale": ["1km", "2km"] * 2, "variable": list("aabb"), "direction": "rises", "information": bits}
    )
    assert words in drivers_headline(table.assign(information_low=bits - margin, information_high=bits + margin), "y")


def test_a_table_of_weighted_rows_is_explained_in_whole_rows():
    cases = pd.DataFrame({"rain": ["no", "yes"] * 100, "wet": ["no", "yes", "yes", "yes"] * 50})
    run = engine.learn(cases.assign(weight=np.linspace(1, 2, 200)), weights="weight", graph=[("rain", "wet")])
    quoted = re.findall(r"(?:from|at least) (\S+) rows", to_markdown(narrative.explain_cpt(run, None, "wet")))
    assert quoted == ["97", "96", "96"]
