"""What lets order search cope with large networks and large tables of probabilities."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from benchmarks.generated import generated_network
from benchmarks.protocol import class_distance, draw, learn
from engine.model.graph import arcs
from engine.progress import Progress
from engine.structure.crossing import cross
from engine.structure.descent import Budget
from engine.structure.order_search import OrderSearch
from engine.structure.result import SearchResult
from engine.structure.scores import FamilyScorer
from tests import naive


def scorer_of(table):
    problem = naive.search(table).problem
    return FamilyScorer(problem.rows, problem.criterion)


def scored(scorer, parents):
    score = sum(scorer.gains(child, family, grow=False)[0] for child, family in enumerate(parents))
    return SearchResult(tuple(parents), score, (), finished=True)


def random_graph(nodes, rng):
    order = rng.permutation(nodes).tolist()
    families = {child: rng.permutation(order[:place])[: rng.integers(3)] for place, child in enumerate(order)}
    return [tuple(sorted(families[child].tolist())) for child in range(nodes)]


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_a_cross_has_no_cycle_and_is_no_worse_than_either_graph(seed):
    scorer, rng = scorer_of(naive.random_problem(seed, nodes=9, rows=200)[0]), np.random.default_rng(seed)
    first, second = (scored(scorer, random_graph(9, rng)) for _ in range(2))
    crossed = cross(scorer, first, second)
    assert naive.is_acyclic(crossed)
    assert all(family in pair for family, *pair in zip(crossed, first.parents, second.parents, strict=True))
    assert scored(scorer, crossed).score >= max(first.score, second.score)


def test_a_cross_takes_a_turned_part_whole():
    a, b, d, e = np.random.default_rng(0).integers(2, size=(4, 500))
    scorer = scorer_of(naive.table_of([a, b, a + b, d, e, d + e]))
    first = scored(scorer, [(), (), (0, 1), (5,), (5,), ()])
    second = scored(scorer, [(2,), (2,), (), (), (), (3, 4)])
    assert cross(scorer, first, second) == ((), (), (0, 1), (), (), (3, 4))


def test_crossed_descents_reach_the_true_score_of_a_long_chain_of_sums():
    rng = np.random.default_rng(0)
    columns, truth = [rng.integers(4, size=1500)], [()]
    for _ in range(25):
        step = rng.integers(3, size=1500)
        truth += [(), (len(columns) - 1, len(columns))]
        columns += [step, np.clip(columns[-1] + step - 1, 0, 3)]
    table = naive.table_of(columns)
    search = OrderSearch(naive.search(table).problem, rng, 0, Progress())
    search.begin()
    search.cross_descents(10**10)
    assert search.best.score >= scored(scorer_of(table), truth).score


def test_the_trace_names_the_perturbation_that_found_the_better_graph():
    codes = np.random.default_rng(0).integers(2, size=(12, 1000))
    codes[7] = codes[2] ^ codes[5]
    problem = naive.search(naive.table_of(codes), score="sparse-aic").problem

    def perturbed(rounds):
        search = OrderSearch(problem, np.random.default_rng(0), rounds, Progress())
        search.begin()
        search.perturb(Budget(rounds, 10**10), afresh=False)
        return search.best

    best = perturbed(100)
    number = int(best.trace[-1].action.removeprefix("perturbation "))
    assert perturbed(number - 2).score < perturbed(number).score == best.score


def test_a_large_table_that_is_mostly_empty_is_affordable():
    network = generated_network("sparse tables", 0)
    found = learn(draw(network, 5000, 0), further_links=False, restarts=1).network().edges
    assert class_distance(network.names, network.edges, found).shd == 0


@pytest.mark.parametrize(("states", "rows"), [(30, 100), (12, 300), (2, 20)])
def test_noise_is_not_fitted_by_a_table_with_a_cell_for_each_row(states, rows):
    table = naive.table_of(np.random.default_rng(0).integers(states, size=(10, rows)), [states] * 10)
    assert not list(arcs(naive.solve(table, score="sparse-aic").parents))


def test_a_first_link_must_stand_out_from_all_the_pairs_of_a_wide_table():
    codes = np.random.default_rng(0).integers(2, size=(100, 500))
    codes[1, :400] = codes[0, :400]
    criterion = naive.search(naive.table_of(codes), score="sparse-aic").problem.criterion
    prices = 2 * criterion.link_prices / criterion.unit
    assert prices[2:] == pytest.approx(math.log(2 * 100**2))
    assert prices[:2] == pytest.approx(1.5 * math.log(100))
    assert len(engine.learn(pd.DataFrame(codes.T).add_prefix("v")).edges) == 1
