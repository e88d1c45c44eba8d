import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.structure.counting import LONG_ROWS, count_lanes, pack_rows
from engine.structure.scores import IMPOSSIBLE, FamilyScorer, criterion_for
from tests import naive

SCORES = ["bic", "aic", "sparse-aic", "k2", "bdeu", "likelihood"]


def scorer_of(table, score, prior_rows=1):
    rows = pack_rows(table.codes, np.array([len(variable.states) for variable in table.variables]))
    return FamilyScorer(rows, criterion_for(score, rows, prior_rows))


@pytest.mark.parametrize(
    ("score", "prior_rows", "expected"),
    [
        ("likelihood", 1, -3.81908501),
        ("aic", 1, -11.81908501),
        ("bic", 1, -12.13685118),
        ("k2", 1, -8.594154233),
        ("bdeu", 1, -10.31681313),
        ("bdeu", 10, -8.608516268),
    ],
)
def test_scores_match_bnlearn_when_a_parent_combination_is_unseen(score, prior_rows, expected):
    rows = ["000", "011", "102", "000", "011", "102", "100", "001"]
    scorer = scorer_of(naive.table_of(np.array([list(map(int, row)) for row in rows]).T), score, prior_rows)
    assert scorer.gains(2, (0, 1), grow=False)[0] / scorer.criterion.unit == pytest.approx(expected, abs=1e-6)


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    states=st.lists(st.sampled_from([1, 2, 2, 3, 5, 17, 40]), min_size=2, max_size=7),
    rows=st.sampled_from([2, 9, 255, 256, 700]),
    score=st.sampled_from(SCORES),
)
def test_a_family_and_all_its_neighbours_score_as_the_naive_version(seed, states, rows, score):
    rng = np.random.default_rng(seed)
    table = naive.table_of([rng.choice(r, rows, p=rng.dirichlet([0.4] * r)) for r in states], states)
    child, *others = rng.permutation(len(states)).tolist()
    parents = tuple(others[: rng.integers(3)])
    scorer = scorer_of(table, score, 2.5)
    own, gains = scorer.gains(child, parents, grow=True)
    expected = naive.family_score(table, child, parents, score, 2.5)
    assert own / scorer.criterion.unit == pytest.approx(expected, abs=1e-4)
    for other in others:
        changed = sorted(set(parents) ^ {other})
        gain = naive.family_score(table, child, changed, score, 2.5) - expected
        if own + gains[other] == IMPOSSIBLE:  # Skipped, which is right only if it is too large or cannot gain.
            assert gain <= 1e-6 or np.prod([states[v] for v in (child, *changed)]) > 2**20
        else:
            assert gains[other] / scorer.criterion.unit == pytest.approx(gain, abs=1e-4)


def test_a_long_table_is_counted_in_blocks_to_the_same_scores():
    table, _ = naive.random_problem(2, nodes=4, rows=LONG_ROWS + 77, density=0.8)
    scorer = scorer_of(table, "bic")
    own, gains = scorer.gains(0, (2,), grow=True)
    for other in (1, 3):
        assert own + gains[other] == scorer.gains(0, (2, other), grow=False)[0]
    assert (own + gains[3]) / scorer.criterion.unit == pytest.approx(naive.family_score(table, 0, (2, 3), "bic"))


def test_lanes_are_counted_past_the_capacity_of_a_byte_and_across_words():
    rng = np.random.default_rng(0)
    states = np.array([255, 1, 2, 70])
    codes = np.array([rng.integers(r, size=70_000) for r in states], np.uint8)
    rows, chosen = pack_rows(codes, states), rng.integers(70_000, size=66_000).astype(np.uint32)
    counts = np.empty_like(rows.totals)
    count_lanes(rows.one_hot, rows.weights, chosen, counts)
    expected = np.concatenate([np.bincount(row[chosen], minlength=r) for row, r in zip(codes, states, strict=True)])
    assert counts[: states.sum()].tolist() == expected.tolist()


@pytest.mark.parametrize("score", ["bic", "sparse-aic", "bdeu"])
def test_equivalent_graphs_tie_exactly(score):
    table, _ = naive.random_problem(3, nodes=4, rows=1000)
    search = naive.search(table, score=score)
    graphs = list(naive.equivalent_graphs([(), (0,), (0, 1), (2,)]))
    assert len(graphs) > 5
    assert len({search.measure(graph).score for graph in graphs}) == 1


def test_gain_is_the_score_lost_without_the_edge_and_bic_is_always_reported():
    table, parents = naive.random_problem(1)
    fit = naive.search(table, score="k2").measure(parents)
    assert fit.bic == pytest.approx(naive.graph_score(table, parents, "bic"))
    assert sum(map(len, fit.gains)) > 3
    for child, family in enumerate(parents):
        for parent, gain in zip(family, fit.gains[child], strict=True):
            without = naive.family_score(table, child, [p for p in family if p != parent], "k2")
            assert gain == pytest.approx(naive.family_score(table, child, family, "k2") - without, abs=1e-5)
