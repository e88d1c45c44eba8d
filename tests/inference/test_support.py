"""Answers beside the rows, ranked bars, impossible findings and drivers."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, entropy

import engine
from dashboard.figures.graph_marks import graph_marks
from dashboard.figures.whatif import side_by_side, tornado
from engine import ImpossibleEvidence
from engine.data import Encoded, Variable
from engine.inference import (
    Network,
    Scenario,
    ask,
    compare_networks,
    compare_scenarios,
    distinct_influences,
    drivers,
    impossible_findings,
    influences,
)
from engine.inference.rows import Matches
from engine.narrative import explain_what_if, to_markdown
from tests.inference.networks import asia, by_hand

POOR = Scenario(target="grounded", findings={"poor": "yes"})


def fitted(parents=None, **columns):
    """A network over columns of state numbers. Those of two states are no and yes."""
    variables = []
    for name, codes in columns.items():
        count = int(np.max(codes)) + 1
        ordered = Variable(name, tuple(map(str, range(count))), "ordinal_numeric", means=tuple(range(count)))
        variables.append(ordered if count > 2 else Variable(name, ("no", "yes")))
    rows = Encoded(tuple(variables), np.array(list(columns.values()), np.uint8))
    return Network.fit(rows, parents or [()] * len(columns))


def survey(parents=None):
    return fitted(parents, poor=np.repeat([1, 0], [100, 900]), grounded=np.repeat([1, 0, 1, 0], [37, 63, 133, 767]))


def test_where_the_rows_disagree_the_headline_gives_them_first():
    answer = ask(survey(), POOR)
    assert (answer.matching_rows, answer.row_share, answer.rows_disagree) == (100, 0.37, True)
    assert "the 100 matching rows put the chance of grounded = yes at 37%, but the network gives 17%" in answer.sentence
    text = to_markdown(explain_what_if(survey(), POOR))
    assert "rely on the rows: 29% to 45%" in text and "credible" not in text
    table = compare_scenarios(survey(), {"poor": POOR})
    assert (
        "disagree" in table["note"][0] and "37% in 100 rows" in side_by_side(table, "scenario").figure.data[-1].text[0]
    )


def test_where_they_agree_the_rows_stand_beside_the_answer():
    answer = ask(survey([(), (0,)]), POOR)
    assert not answer.rows_disagree and "rises from 17%" in answer.sentence
    assert answer.notes[0] == "100 of the 1,000 rows match, and 37% of them have grounded = yes."


def test_a_copy_without_rows_says_what_it_cannot_know():
    answer = ask(survey().without_rows(), POOR)
    assert answer.row_share is None and "the network finds no change" in answer.sentence
    assert "has not been checked against them" in answer.notes[0]


@pytest.mark.parametrize("rows", [1, 3, 10, 40, 300, 5000])
def test_luck_is_seldom_called_a_disagreement(rows):
    for chance in (0.003, 0.05, 0.3, 0.5, 0.98):
        draws = np.random.default_rng(0).binomial(rows, chance, 2000)
        assert np.mean([Matches(rows, int(hits)).contradict(chance) for hits in draws]) < 0.015
    assert Matches(rows, rows // 3).interval() == pytest.approx(
        binomtest(rows // 3, rows).proportion_ci(0.9, "wilson"), abs=1e-4
    )


def test_a_gap_must_matter_as_well_as_be_real():
    assert not Matches(10**6, 510_000).contradict(0.5)
    assert Matches(10**6, 9_000).contradict(0.002)


def test_bars_give_their_rows_and_are_faint_on_few():
    network = fitted([(), (0,)], smoked=np.repeat([1, 0], [7, 493]), rude=np.repeat([1, 0, 1, 0], [6, 1, 50, 443]))
    top = influences(network, Scenario(target="rude"))
    assert top.loc[0, ["low_rows", "high_rows"]].tolist() == [493, 7]
    falling, rising, _, label = tornado(top, 0.1).figure.data
    assert ">7 rows" in label.text[0] and rising.marker.opacity[0] < falling.marker.opacity[0]


def test_a_figure_that_several_variables_share_is_shown_once():
    rng = np.random.default_rng(0)
    online = rng.random(4000) < 0.7
    backup, support = online * rng.integers(1, 3, (2, 4000))
    churn = rng.random(4000) < 0.05 + 0.3 * online + 0.2 * (backup == 1) + 0.1 * (support == 1)
    network = fitted([(), (0,), (0,), (1, 2)], online=online, backup=backup, support=support, churn=churn)
    asked = Scenario(target="churn")
    assert np.ptp(influences(network, asked)["low"]) < 0.01
    for own in (network, network.without_rows()):
        bars = distinct_influences(own, asked, 10)
        assert bars[["variable", "low_state", "high_state"]].to_numpy().tolist() == [
            ["backup", "0", "1"],
            ["support", "2", "1"],
        ]


def test_separate_causes_of_equal_strength_each_keep_their_bar():
    network = by_hand(a=("", 0.5), b=("", 0.5), c=("a b", [[0.9, 0.5], [0.5, 0.1]]))
    assert len(distinct_influences(network, Scenario(target="c"), 10)) == 2


def test_the_findings_at_fault_are_named_and_marked():
    findings = dict.fromkeys(("asia", "smoke", "lung", "xray", "dysp"), "yes") | {"either": "no"}
    scenario, network = Scenario(target="bronc", findings=findings), asia()
    with pytest.raises(ImpossibleEvidence, match="The findings lung = yes and either = no are impossible together"):
        ask(network, scenario)
    assert graph_marks(network, scenario)["conflicting"] == [network.index("lung"), network.index("either")]
    assert impossible_findings(network, scenario.clear("lung")) == []
    forced = Scenario(target="bronc", findings={"smoke": "no", "either": "no"}, interventions={"tub": "yes"})
    with pytest.raises(ImpossibleEvidence, match=r"finding either = no is impossible.* with tub set to yes"):
        ask(network, forced)


def test_the_smallest_conflict_is_found_in_any_order():
    network = by_hand(a=("", 0.5), b=("", 0.5), c=("a b", [[1, 1], [1, 0]]), d=("", 0.5), e=("d", [1, 0]))
    findings = {"a": "no", "b": "no", "c": "yes", "d": "yes", "e": "no"}
    for order in itertools.permutations(findings):
        assert set(impossible_findings(network, Scenario(findings={n: findings[n] for n in order}))) == {"d", "e"}


def hillside(rows, seed):
    rng = np.random.default_rng(seed)
    rain, slope, noise = rng.integers(0, 4, (3, rows))
    cover = rng.binomial(3, 0.45 + 0.15 * rain - 0.12 * slope)
    return fitted(rain=rain, slope=slope, noise=noise, cover=cover)


def test_drivers_match_plain_sums_and_need_no_links():
    network = hillside(20_000, 0)
    table = drivers({"1km": network}, Scenario(target="cover")).set_index("variable")
    assert table["direction"].to_dict() == {"rain": "rises", "slope": "falls", "noise": "unclear"}
    rows = pd.DataFrame(network.data.codes.T, columns=network.names)
    cells = pd.crosstab(rows["rain"], rows["cover"]).to_numpy()
    bits = entropy(cells.sum(0), base=2) + entropy(cells.sum(1), base=2) - entropy(cells.ravel(), base=2)
    explained = rows.groupby("rain")["cover"].transform("mean").var() / rows["cover"].var()
    assert table.loc["rain", ["information", "variance_reduction"]].tolist() == pytest.approx(
        [bits, explained], abs=0.001
    )


def test_the_intervals_of_drivers_hold_and_few_rows_earn_nothing():
    asked = Scenario(target="cover")
    truth = drivers({"": hillside(10**6, 0)}, asked).set_index("variable")
    small = drivers({str(seed): hillside(300, seed) for seed in range(1, 201)}, asked)
    for measure in ("information", "variance_reduction"):
        true = small["variable"].map(truth[measure].round(4))
        held = true.between(small[f"{measure}_low"], small[f"{measure}_high"]).groupby(small["variable"]).mean()
        assert held.min() >= 0.85
    noise = small[small["variable"] == "noise"]
    assert noise["information"].mean() < 0.006 and (noise["direction"] == "unclear").mean() > 0.96


def test_drivers_without_rows_are_the_networks_own():
    table = drivers({"": asia()}, Scenario(target="lung"))
    assert table["information"].tolist() == pytest.approx(
        influences(asia(), Scenario(target="lung"))["information"].tolist(), abs=1e-9
    )
    assert table["information_low"].isna().all()
    with pytest.raises(engine.InputError, match="Choose a target"):
        drivers({"": asia()}, Scenario())


def test_a_typed_number_beyond_the_data_is_noted():
    age = Variable("age", ("young", "old"), "custom_numeric", cuts=(40,), limits=(18, 70))
    network = Network([age, Variable("ill", ("no", "yes"))], [(), (0,)], [[0.5, 0.5], [[0.9, 0.1], [0.6, 0.4]]])
    asked = Scenario(target="ill")
    assert ask(network, asked.observe("age", "200")).notes[0].startswith("age: 200 is out of range (18 to 70)")
    assert "out of range" in to_markdown(explain_what_if(network, asked.intervene("age", "200")))
    assert "out of range" not in " ".join(ask(network, asked.observe("age", "50")).notes)


@pytest.mark.parametrize(("states", "rows"), [(50, 500), (250, 3000)])
def test_many_thin_states_earn_no_information(states, rows):
    rng = np.random.default_rng(0)
    networks = {str(n): fitted(site=rng.integers(0, states, rows), cover=rng.integers(0, 8, rows)) for n in range(40)}
    assert (drivers(networks, Scenario(target="cover"))["information_low"] > 0).mean() <= 0.1


def test_unequal_bins_of_the_target_do_not_pass_for_a_scale_effect():
    rng = np.random.default_rng(0)
    wet = rng.random(4000) < 0.5
    table = pd.DataFrame({"wet": np.where(wet, "yes", "no"), "cover": rng.uniform(0, 70, 4000) + 30 * wet})
    cuts = {"fine": [30, 65, 75, 93], "coarse": [30, 65]}
    networks = {scale: engine.learn(table, columns={"cover": {"cuts": own}}).network() for scale, own in cuts.items()}
    for conditions in ({"findings": {"wet": "yes"}}, {"interventions": {"wet": "yes"}}):
        fine, coarse = compare_networks(networks, Scenario(target="cover", **conditions)).to_dict("records")
        assert (
            fine["state"] == "65 to 75, 75 to 93 or over 93"
            and "were joined" in fine["note"]
            and "were joined" not in coarse["note"]
        )
        for figure in ("prior", "probability", "low", "high", "row_share", "direction_high"):
            assert fine[figure] == pytest.approx(coarse[figure], abs=0.01, nan_ok=True)


@pytest.mark.parametrize("unit", [1e-200, 1e300])
def test_drivers_do_not_depend_on_the_targets_unit(unit):
    rows, asked = hillside(500, 0).data, Scenario(target="cover")
    *others, cover = rows.variables
    rescaled = Encoded((*others, replace(cover, means=tuple(unit * mean for mean in cover.means))), rows.codes)
    plain, extreme = (drivers({"": Network.fit(own, [()] * 4)}, asked) for own in (rows, rescaled))
    pd.testing.assert_frame_equal(plain, extreme)
