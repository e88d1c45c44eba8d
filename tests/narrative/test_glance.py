"""One figure for an answer, and what must be said beside it."""

import pytest

from engine.inference import Scenario, ask, compare_scenarios, credible_interval
from engine.narrative import explain_what_if, to_markdown
from engine.narrative.glance import at_a_glance
from tests.inference.networks import asia
from tests.inference.test_support import POOR, fitted, survey

RARE = Scenario(target="wet", findings={"bog": "yes"})


def bogs(rows):
    return fitted([(), (0,)], bog=[1] * rows + [0] * 400, wet=[1] * (rows - 1) + [0] * 301 + [1] * 100)


def test_it_gives_the_full_pages_figure_interval_and_sentences():
    network = survey([(), (0,)])
    glance, answer = at_a_glance(network, POOR), ask(network, POOR)
    assert (glance.chance, glance.before) == (answer.probability, answer.prior_probability)
    assert glance.interval == tuple(credible_interval(network, POOR))
    assert glance.remarks[0] == "Up from 17%" and not glance.cautions
    assert glance.basis == "Checked against 100 matching rows."
    assert {answer.sentence, *answer.notes} < set(glance.details)


def test_where_the_rows_disagree_the_figure_is_theirs():
    glance = at_a_glance(survey(), POOR)
    assert glance.chance == 0.37 and glance.remarks == ("Up from 17%", "90% interval: 29% to 45%")
    assert glance.cautions == ("This is from the 100 matching rows. The network gives 17%.",)


def test_few_matching_rows_are_a_caution():
    assert at_a_glance(bogs(6), RARE).cautions == ("Only 6 rows match, so this is a rough guide.",)
    assert not at_a_glance(bogs(60), RARE).cautions


@pytest.mark.parametrize(
    ("scenario", "why"),
    [
        (Scenario(target="smoke", findings={"lung": "yes", "either": "no"}), "impossible together"),
        (Scenario(target="smoke", interventions={"xray": "yes"}), "cannot show an effect"),
        (Scenario(target="smoke", findings={"smoke": "yes"}), "already given"),
    ],
)
def test_a_question_without_an_answer_gets_no_figure(scenario, why):
    glance = at_a_glance(asia(), scenario)
    assert glance.chance is None and why in glance.cautions[0]


def test_an_intervention_says_what_it_rests_on():
    glance = at_a_glance(asia(), Scenario(target="lung", interventions={"smoke": "no"}))
    assert glance.chance == pytest.approx(0.01) and len(glance.cautions) == 1 and "links" in glance.cautions[0]


@pytest.mark.parametrize("given", [{"findings": {"grounded": "yes"}}, {"interventions": {"grounded": "no"}}])
def test_a_target_that_is_given_neither_rises_nor_falls(given):
    network, scenario = survey([(), (0,)]), Scenario(target="grounded", **given)
    answer = ask(network, scenario)
    assert answer.target_given and answer.sentence.startswith("grounded is already given") and not answer.notes
    assert "100%" not in to_markdown(explain_what_if(network, scenario))
    row = compare_scenarios(network, {"given": scenario}).iloc[0]
    assert row["prior"] == row["probability"] and row["note"] == answer.sentence


def test_doubt_about_the_target_itself_is_still_a_question():
    assert (
        "rises from 50% to 80%"
        in ask(asia(), Scenario(target="smoke", findings={"smoke": {"yes": 4, "no": 1}})).sentence
    )
