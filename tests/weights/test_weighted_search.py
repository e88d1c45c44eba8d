"""The weighted counter, against the rows written out and against slow and obvious sums."""

from dataclasses import replace

import numpy as np
import pytest

from engine.model.weights import MAX_CASES, Weights, draw_cases
from engine.progress import Progress
from engine.structure.counting import LONG_ROWS, count_lanes, pack_rows
from engine.structure.scores import FamilyScorer, criterion_for
from engine.structure.stratified import StratifiedTests
from tests import naive

SCORES = ["bic", "aic", "sparse-aic", "k2", "bdeu", "likelihood"]


def packed(table):
    return pack_rows(table.codes, np.array([len(variable.states) for variable in table.variables]), table.weights)


def counted_and_written_out(seed, rows=300, most=20, nodes=6):
    table, _ = naive.random_problem(seed, nodes=nodes, rows=rows)
    counts = np.random.default_rng(seed).integers(1, most, rows)
    short = replace(table, weights=Weights(counts.astype(float), "counts"))
    return short, replace(table, codes=table.codes.repeat(counts, axis=1))


def test_weighted_lanes_are_added_across_words():
    rng = np.random.default_rng(0)
    states = np.array([255, 1, 2, 70])
    codes = np.array([rng.integers(r, size=900) for r in states], np.uint8)
    weights, chosen = rng.integers(1, 2_000_000, 900), rng.integers(900, size=800).astype(np.uint32)
    rows = pack_rows(codes, states, Weights(weights.astype(float), "counts"))
    counts = np.empty_like(rows.totals)
    count_lanes(rows.one_hot, rows.weights, chosen, counts)
    expected = [np.bincount(row[chosen], weights[chosen], r) for row, r in zip(codes, states, strict=True)]
    assert counts[: states.sum()].tolist() == np.concatenate(expected).tolist()


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(("rows", "most"), [(300, 20), (300, 9000), (LONG_ROWS + 9, 3)])
def test_counts_score_exactly_as_their_rows_written_out(score, rows, most):
    short, long = (packed(table) for table in counted_and_written_out(1, rows, most))
    found, expected = (FamilyScorer(own, criterion_for(score, own)).gains(0, (2, 4), True) for own in (short, long))
    assert found[0] == expected[0]
    assert found[1].tolist() == expected[1].tolist()


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("rows", [200, 9000])
def test_survey_weights_score_as_fractions_of_rows(score, rows):
    table, _ = naive.random_problem(2, nodes=4, rows=rows, density=0.8)
    table = replace(table, weights=Weights(np.random.default_rng(0).lognormal(size=rows), "survey"))
    own = packed(table)
    scorer = FamilyScorer(own, criterion_for(score, own, 2.5))
    found, gains = scorer.gains(0, (2,), grow=True)
    for change, parents in [(0, (2,)), (gains[2], ()), (gains[3], (2, 3))]:
        expected = naive.family_score(table, 0, parents, score, 2.5)
        assert (found + change) / scorer.criterion.unit == pytest.approx(expected, rel=2e-3)


def test_stratified_tests_take_counts_as_rows():
    short, long = (StratifiedTests(packed(table)).test(0, (1, 2)) for table in counted_and_written_out(3))
    assert np.allclose(short, long, rtol=1e-12)


@pytest.mark.parametrize("heavy", ["nobody", "child", "other", "stratum"])
def test_stratified_tests_keep_their_level_whoever_has_the_heavy_weights(heavy):
    rng, rows = np.random.default_rng(0), 1500
    child, stratum, group = (rng.random((3, rows)) < 0.3).astype(int)
    others = rng.random((400, rows)) < 0.3
    weights = rng.lognormal(0, 0.5, rows) * (1 + 7 * {"child": child, "stratum": stratum, "other": group}.get(heavy, 0))
    # The test is symmetric, so a heavy group of the other variable is that group among 400 children.
    table = naive.table_of([child, stratum, group, *others], [2] * 403)
    tests = StratifiedTests(packed(replace(table, weights=Weights(weights, "survey"))))
    if heavy == "other":
        statistics = np.array([tests._test(n, (1,)).statistic[2] for n in range(3, 403)])
    else:
        statistics = tests._test(0, (1,)).statistic[3:]
    assert 0.6 < statistics.mean() < 1.1


def test_one_row_that_outweighs_the_rest_makes_no_further_link():
    rng = np.random.default_rng(12)
    table = naive.table_of(rng.choice(5, (12, 2000), p=[0.5, 0.25, 0.15, 0.07, 0.03]))
    table = replace(table, weights=Weights(rng.pareto(1.2, 2000) + 1, "survey"))
    assert table.worth < 10
    assert not any(naive.search(table, score="sparse-aic", further_links=True).quick(Progress()).parents)


@pytest.mark.parametrize("algorithm", ["order", "hill-climb", "k2", "pc"])
@pytest.mark.parametrize("most", [20, 500])
def test_counts_give_the_graph_and_the_resamples_of_their_rows(algorithm, most):
    short, long = (naive.search(table, algorithm=algorithm) for table in counted_and_written_out(4, most=most, nodes=9))
    assert short.quick(Progress()) == long.quick(Progress())
    first, second = (search.resampled(np.random.default_rng(0)).quick(Progress()) for search in (short, long))
    assert first == second


def test_the_most_cases_are_scored_and_resampled():
    table = naive.table_of([[0, 0, 1, 1], [0, 1, 0, 1]])
    table = replace(table, weights=Weights(np.array([0.4, 0.1, 0.1, 0.4]) * MAX_CASES, "counts"))
    search = naive.search(table, score="bic")
    assert search.measure([(), (0,)]).bic == pytest.approx(naive.graph_score(table, [(), (0,)], "bic"))
    assert search.resampled(np.random.default_rng(0)).rows == MAX_CASES


@pytest.mark.parametrize("size", [1000, 10**7])
def test_cases_are_drawn_and_not_rows(size):
    drawn = draw_cases(np.array([900, 90, 10]), size, np.random.default_rng(0))
    assert drawn.sum() == size
    assert drawn / size == pytest.approx([0.9, 0.09, 0.01], abs=1 / size**0.5)
