import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2

from engine import Cancelled, InputError, Progress
from engine.data import Encoded
from engine.model.graph import arcs
from engine.structure import counting, descent, hill_climb, order_search, scores
from engine.structure import search as search_module
from engine.structure.distance import distance, marks
from engine.structure.equivalence import reversible_edges
from engine.structure.k2 import pairwise_information
from engine.structure.moves import new_scorer
from engine.structure.pc import find_skeleton
from tests import naive

ALGORITHMS = ["order", "hill-climb", "k2", "pc"]
seeds = st.integers(0, 10**6)


def two_colliders():
    """v00 → v02 ← v01, v02 → v04 ← v03"""
    rng = np.random.default_rng(0)
    x1, x2, x4 = rng.random((3, 5000)) < 0.5
    x3 = rng.random(5000) < 0.05 + 0.45 * x1 + 0.45 * x2
    x5 = rng.random(5000) < 0.05 + 0.45 * x3 + 0.45 * x4
    return naive.table_of([x1, x2, x3, x4, x5]), ((), (), (0, 1), (), (2, 3))


@settings(max_examples=25)
@given(seeds, st.sampled_from(["bic", "k2", "bdeu", "aic"]), st.integers(1, 3))
def test_each_step_of_a_climb_is_the_best_one_and_it_ends_at_a_top(seed, score, limit):
    table, _ = naive.random_problem(seed, nodes=5, rows=120)
    result = naive.search(table, algorithm="hill-climb", score=score, max_parents=limit).run(0, Progress())
    graph = [()] * 5
    for step in [*result.trace, None]:
        before = naive.graph_score(table, graph, score)
        best = max(naive.graph_score(table, other, score) for other in naive.neighbours(graph, limit)) - before
        if step is None:
            assert best < 1e-4
            break
        graph[step.child] = tuple(sorted(set(graph[step.child]) ^ {step.parent}))
        if step.action == "reverse":
            graph[step.parent] = tuple(sorted((*graph[step.parent], step.child)))
        assert step.gain == pytest.approx(best, abs=1e-4)
        assert step.gain == pytest.approx(naive.graph_score(table, graph, score) - before, abs=1e-4)
    assert tuple(graph) == result.parents


@settings(max_examples=20)
@given(seeds)
def test_a_climb_from_a_random_graph_ends_at_a_top(seed):
    table, _ = naive.random_problem(seed, rows=100)
    found = naive.search(table, algorithm="hill-climb", max_parents=2, seed=seed).run(1, Progress()).parents
    best = max(naive.graph_score(table, other, "bic") for other in naive.neighbours(found, 2))
    assert naive.is_acyclic(found)
    assert best <= naive.graph_score(table, found, "bic") + 1e-4


def test_a_climb_that_is_cut_off_says_so():
    table, _ = two_colliders()
    steps = len(naive.solve(table, algorithm="hill-climb", restarts=1).trace)
    short = naive.solve(table, algorithm="hill-climb", restarts=1, max_iterations=2)
    assert (len(short.trace), short.finished) == (2, False)
    assert naive.solve(table, algorithm="hill-climb", restarts=1, max_iterations=steps).finished


@settings(max_examples=25)
@given(seeds, st.integers(3, 8), st.sampled_from(["bic", "sparse-aic"]))
def test_order_search_finds_the_exhaustive_optimum(seed, nodes, score):
    table, _ = naive.random_problem(seed, nodes, rows=250, most_states=3)
    found = naive.solve(table, score=score)
    assert naive.graph_score(table, found.parents, score) == pytest.approx(naive.best_possible_score(table, score))


def test_a_single_chain_nearly_always_finds_it_too():
    searches = [naive.search(naive.random_problem(seed, nodes=8)[0]) for seed in range(30)]
    gaps = [search.run(0, Progress()).score - search.run(1, Progress()).score for search in searches]
    assert min(gaps) == 0
    assert gaps.count(0) >= 28


def test_order_search_finds_parents_that_matter_only_together():
    codes = np.random.default_rng(0).integers(2, size=(12, 1000))
    codes[7] = codes[2] ^ codes[5]
    found = naive.solve(naive.table_of(codes), score="sparse-aic")
    assert {node for edge in arcs(found.parents) for node in edge} == {2, 5, 7}


def test_a_long_table_is_explored_on_a_sample_but_scored_on_all_rows(monkeypatch):
    monkeypatch.setattr(search_module, "EXPLORED_ROWS", 300)
    table, truth = two_colliders()
    found = naive.search(table).quick(Progress())
    assert found.parents == truth
    assert max(found.restart_scores) == pytest.approx(naive.graph_score(table, truth, "bic"))


@pytest.mark.parametrize(("algorithm", "module"), [("order", order_search), ("hill-climb", hill_climb)])
def test_a_cache_that_keeps_filling_up_changes_no_graph(monkeypatch, algorithm, module):
    table, _ = naive.random_problem(5, nodes=12, rows=500)
    expected = naive.solve(table, algorithm=algorithm)
    monkeypatch.setattr(module, "new_scorer", lambda problem, _: new_scorer(problem, 2))
    assert naive.solve(table, algorithm=algorithm) == expected


def test_k2_needs_a_good_order():
    table, truth = two_colliders()
    right = naive.solve(table, algorithm="k2", score="k2", order=table.names)
    wrong = naive.solve(table, algorithm="k2", score="k2", order=table.names[4:] + table.names[:4])
    assert right.parents == truth
    assert sorted(step[1:3] for step in right.trace) == sorted(arcs(truth))
    assert distance(marks(arcs(truth)), marks(arcs(wrong.parents))).shd > 0


@pytest.mark.parametrize("algorithm", ["k2", "hill-climb"])
@pytest.mark.parametrize("rule", ["columns", "mutual-information", "spanning-tree"])
def test_a_search_limited_to_an_order_keeps_to_it(algorithm, rule):
    table, _ = naive.random_problem(2, nodes=8, rows=800)
    found = naive.solve(table, algorithm=algorithm, order=rule, score="k2")
    assert len(arcs(found.parents)) > 4
    assert all(found.order.index(a) < found.order.index(b) for a, b in arcs(found.parents))


def test_the_made_orders_follow_mutual_information():
    table, _ = naive.random_problem(2, nodes=7, rows=800)
    alone = [naive.family_score(table, a, [], "likelihood") for a in range(7)]
    shared = np.array(
        [[(a != b) * (naive.family_score(table, a, [b], "likelihood") - alone[a]) for b in range(7)] for a in range(7)]
    )
    by_total = naive.solve(table, algorithm="k2").order
    assert list(by_total) == np.argsort(-shared.sum(axis=1)).tolist()
    walk = list(naive.solve(table, algorithm="k2", order="spanning-tree").order)
    for place in range(1, 7):
        assert shared[walk[place], walk[:place]].max() == shared[np.ix_(walk[place:], walk[:place])].max()


def test_the_gain_filter_drops_weak_edges():
    table, _ = naive.random_problem(2, nodes=8, rows=3000)
    full = naive.solve(table, algorithm="k2", order="columns")
    gains = dict(
        zip(arcs(full.parents), itertools.chain(*naive.search(table).measure(full.parents).gains), strict=True)
    )
    kept = arcs(naive.solve(table, algorithm="k2", order="columns", min_gain_share=0.2).parents)
    assert set(kept) == {edge for edge, gain in gains.items() if gain >= 0.2 * max(gains.values())} != set(gains)


def test_pc_finds_both_colliders():
    table, truth = two_colliders()
    found = naive.solve(table, algorithm="pc")
    assert (found.parents, found.reversible) == (truth, ())


@settings(max_examples=15)
@given(seeds)
def test_pc_keeps_the_links_that_the_naive_version_keeps(seed):
    table, _ = naive.random_problem(seed, nodes=6, rows=1500, most_states=3)
    sizes = [len(variable.states) for variable in table.variables]

    def independent(x, y, given):
        gain = naive.family_score(table, x, [*given, y], "likelihood") - naive.family_score(
            table, x, given, "likelihood"
        )
        seen = set(map(tuple, table.codes[[x, y, *given]].T.tolist()))
        strata = [[cell for cell in seen if cell[2:] == stratum] for stratum in {cell[2:] for cell in seen}]
        degrees = sum((len({c[0] for c in cells}) - 1) * (len({c[1] for c in cells}) - 1) for cells in strata)
        return chi2.sf(2 * gain, max(degrees, 1) if given else (sizes[x] - 1) * (sizes[y] - 1)) > 0.01

    links = set(itertools.permutations(range(6), 2))
    for size in range(4):
        for x, y in (before := set(links)):
            others = [b for a, b in before if a == x and b != y]
            if any(independent(x, y, given) for given in itertools.combinations(others, size)):
                links -= {(x, y), (y, x)}
    problem = naive.search(table, max_parents=3).problem
    linked, _ = find_skeleton(problem, pairwise_information(problem.rows), 0.01, 0, Progress())
    assert set(map(tuple, np.argwhere(linked).tolist())) == links


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_chain_that_adds_uniform_noise_has_no_edges(algorithm):
    steps = np.random.default_rng(1).integers(3, size=(3, 3000))
    assert arcs(naive.solve(naive.table_of(steps.cumsum(axis=0) % 3), algorithm=algorithm).parents) == []


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_no_search_yields_a_forbidden_edge(algorithm):
    a = np.random.default_rng(0).integers(2, size=200)
    for parent, child in [(0, 1), (1, 0)]:
        forbidden = [(f"v0{child}", f"v0{parent}")]
        found = naive.solve(naive.table_of([a, 1 - a]), algorithm=algorithm, forbidden=forbidden, restarts=20)
        assert (arcs(found.parents), found.reversible) == ([(parent, child)], ())


@settings(max_examples=80)
@given(seeds, st.sampled_from(ALGORITHMS), st.integers(1, 3))
def test_every_search_respects_every_constraint(seed, algorithm, limit):
    table, _ = naive.random_problem(seed, nodes=7, rows=400, density=0.6)
    rng = np.random.default_rng(seed)
    a, b, c, d, e, f, g = rng.permutation(7).tolist()
    required, forbidden, tiers = [(a, b), (b, g)], [(c, d), (d, c), (e, a), (f, g)], [[a, c], [d, e], [g]]
    named = {
        key: [[table.names[v] for v in group] for group in groups]
        for key, groups in {"required": required, "forbidden": forbidden, "tiers": tiers}.items()
    }
    search = naive.search(table, algorithm=algorithm, max_parents=limit, min_gain_share=0.05, **named)
    found = search.finish([search.run(seed % 2, Progress())], Progress())
    edges = set(arcs(found.parents))
    backwards = {(x, y) for early, late in itertools.combinations(tiers, 2) for x in late for y in early}
    assert naive.is_acyclic(found.parents)
    assert max(map(len, found.parents)) <= limit
    assert edges >= set(required)
    assert edges.isdisjoint({*forbidden, *backwards})
    assert set(found.reversible).isdisjoint({*required, *(edge[::-1] for edge in {*forbidden, *backwards})})


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"required": [("v00", "v01"), ("v01", "v02"), ("v02", "v00")]}, "cycle: v00 → v01 → v02 → v00"),
        ({"required": [("v00", "v01")], "forbidden": [("v00", "v01")]}, "v00 → v01 is both required and forbidden"),
        ({"required": [("v00", "v01")], "tiers": [["v01"], ["v00"]]}, "v00 → v01 is both required and against"),
        ({"required": [("v00", "v00")]}, "cycle: v00 → v00"),
        ({"required": [("v00", "v02"), ("v01", "v02")], "max_parents": 1}, "v02 has more required parents"),
        ({"forbidden": [("v00", "rain")]}, "not among the chosen variables: rain"),
        ({"tiers": [["v00"], ["v00"]]}, "more than once in the tiers: v00"),
        ({"algorithm": "k2", "order": ["v00", "v01", "v02", "v03"]}, "leaves out: v04"),
        (
            {"algorithm": "k2", "order": ["v00", "v01", "v02", "v03", "v04"], "required": [("v03", "v01")]},
            "v03 → v01 is required, but goes against the order",
        ),
    ],
)
def test_contradictions_are_named(constraints, message):
    with pytest.raises(InputError, match=message):
        naive.search(two_colliders()[0], **constraints)


def test_huge_families_are_neither_counted_nor_overflow():
    table = naive.table_of(np.random.default_rng(0).integers(12, size=(13, 300)))
    with pytest.raises(InputError, match="v12 would give it a table of 106,993,205,379,072 cells"):
        naive.search(table, max_parents=12, required=[(name, "v12") for name in table.names[:12]])
    # K2's score does not charge for size, so only the cap stops these families from growing.
    found = naive.solve(table, algorithm="hill-climb", score="k2", max_parents=12)
    assert all(12 ** (len(family) + 1) <= counting.MAX_CELLS for family in found.parents)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_order_of_rows_and_columns_does_not_matter(algorithm):
    table, _ = naive.random_problem(7, nodes=12, rows=400)
    rng = np.random.default_rng(0)
    columns = rng.permutation(12)
    codes = np.ascontiguousarray(table.codes[columns][:, rng.permutation(400)])
    shuffled = Encoded(tuple(table.variables[v] for v in columns), codes)

    def named(own):
        search = naive.search(own, algorithm=algorithm, restarts=4)
        graphs = search.solve(Progress()), search.resampled(np.random.default_rng(1)).quick(Progress())
        return [{(own.names[a], own.names[b]) for a, b in arcs(graph.parents)} for graph in graphs]

    assert named(table) == named(shuffled)


def test_reversible_edges_run_from_sources_to_responses():
    rng = np.random.default_rng(0)
    table = naive.table_of(np.cumsum(rng.random((3, 2000)) < [[0.5], [0.1], [0.1]], axis=0) % 2)
    first, middle, last = table.variables
    roles = Encoded((replace(first, role="response"), middle, replace(last, role="source")), table.codes)
    assert naive.solve(table).parents == ((), (0,), (1,))
    found = naive.solve(roles, responses_last=False)
    assert found.parents == ((1,), (2,), ())
    assert set(found.reversible) == reversible_edges(found.parents) == {(2, 1), (1, 0)}


def test_of_exact_copies_the_first_carries_the_edges_whatever_the_seed():
    table, _ = two_colliders()
    table = naive.table_of([*table.codes, 1 - table.codes[2]])
    graphs = {naive.search(table, seed=seed).quick(Progress()).parents for seed in range(8)}
    assert graphs == {((), (), (0, 1), (), (2, 3), (2,))}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_search_can_be_cancelled(algorithm):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        naive.search(two_colliders()[0], algorithm=algorithm).run(0, progress)


def test_each_kernel_is_compiled_for_one_signature():
    table, _ = two_colliders()
    awkward = np.asfortranarray(table.codes)
    awkward.flags.writeable = False
    for algorithm, score in itertools.product(ALGORITHMS, ["bic", "k2", "bdeu"]):
        search = naive.search(Encoded(table.variables, awkward), algorithm=algorithm, score=score)
        search.measure(search.resampled(np.random.default_rng(0)).quick(Progress()).parents)
    kernels = (
        counting._fill_one_hot,
        counting.count_lanes,
        scores.score_family,
        hill_climb._climb,
        descent.advance,
    )
    assert [len(kernel.signatures) for kernel in kernels] == [1] * 5
