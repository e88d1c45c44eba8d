import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2, false_discovery_control

import engine
from engine import Cancelled, Progress
from engine.data import Encoded
from engine.model.elimination import tree_cells
from engine.model.graph import arcs, topological_order
from engine.structure import further_links, stratified
from engine.structure.counting import pack_rows
from engine.structure.equivalence import reversible_edges
from engine.structure.further_links import significance_level
from engine.structure.stratified import StratifiedTests
from tests import naive

DEFAULT = {"score": "sparse-aic", "max_parents": None}


def rows_of(table):
    return pack_rows(table.codes, np.array([len(variable.states) for variable in table.variables]))


def many_modest_links(rows=2500, variables=9, seed=0):
    """Each variable is a noisy sum of all those before it, in three states."""
    rng, codes = np.random.default_rng(seed), []
    for _ in range(variables):
        latent = sum(rng.choice([-0.4, 0.4]) * (own - 1) for own in codes) + rng.logistic(size=rows)
        codes.append(np.digitize(latent, [-0.8, 0.8]))
    return naive.table_of(codes)


def named(table, edges):
    return {(table.names[edge[0]], table.names[edge[1]]) for edge in edges}


@pytest.mark.parametrize("seed", range(5))
def test_the_statistics_are_those_of_a_loop_over_the_strata(seed):
    table, _ = naive.random_problem(seed, nodes=5, rows=150)
    found = StratifiedTests(rows_of(table)).test(0, (1, 2))
    for other in (3, 4):
        counts = table.counts(0, (1, 2, other))
        excess, variance = np.zeros((2, *counts.shape[-2:]))
        for stratum in counts.reshape(-1, *excess.shape):
            if (n := stratum.sum()) > 1:
                lines, columns = stratum.sum(axis=1), stratum.sum(axis=0)
                excess += stratum - np.outer(lines, columns) / n
                variance += np.outer(lines * (n - lines), columns * (n - columns)) / n**2 / (n - 1)
        weights = np.outer(1 - variance.sum(axis=1) / variance.sum(), 1 - variance.sum(axis=0) / variance.sum())
        squares = excess**2 / (variance + np.abs(excess) / 3 + 1e-300)
        assert found.statistic[other] == pytest.approx((weights * squares).sum())
        assert found.degrees[other] == pytest.approx(
            (weights * np.minimum(1 - 1 / (1 + 3 * np.sqrt(variance)), 4 * variance)).sum()
        )
    assert len(stratified._add_strata.signatures) == len(stratified._sum_squares.signatures) == 1


@pytest.mark.parametrize("shares", [[1 / 3] * 3, [0.97, 0.02, 0.01]])
def test_the_test_keeps_its_level_with_a_common_cause_and_with_rare_states(shares):
    rng = np.random.default_rng(0)
    cause = rng.integers(3, size=1500)
    table = naive.table_of([cause, *((cause + rng.choice(3, 1500, p=shares)) % 3 for _ in range(50))])
    tests = StratifiedTests(rows_of(table))
    found = [tests.test(child, (0,)) for child in range(1, 50)]
    p_values = np.concatenate([chi2.sf(*own)[child + 1 :] for child, own in enumerate(found, 1)])
    assert 0.01 < (p_values < 0.05).mean() < 0.07
    assert (p_values < 0.001).mean() < 0.003


def test_the_level_is_benjamini_and_hochbergs_where_many_tests_pass_and_nothing_where_none_does():
    noise = np.random.default_rng(0).random(60)
    p_values = np.concatenate([noise[:40] / 100, noise])
    passing = p_values <= significance_level(p_values, 0.05)
    assert (passing == (false_discovery_control(p_values) <= further_links.MOST_RATE)).all()
    assert significance_level(noise, 0.05) == significance_level(np.empty(0), 0.05) == 0


def test_modest_links_are_added_to_the_searched_graph():
    table = many_modest_links()
    search = naive.search(table, **DEFAULT)
    plain, found = naive.solve(table, **DEFAULT, further_links=False), search.solve(Progress())
    assert len(arcs(plain.parents)) < 21 < 28 < len(arcs(found.parents))
    assert set(arcs(found.parents)) == set(arcs(plain.parents)) | {link[:2] for link in found.further}
    assert set(found.reversible) == reversible_edges(found.parents)
    fit = search.measure(found.parents, found.further)
    assert min(gain for family in fit.gains for gain in family) > 0
    assert fit.score == pytest.approx(max(found.restart_scores))


def test_they_bring_what_if_answers_to_the_shares_in_new_rows():
    frame = naive.frame_of(many_modest_links(rows=60_000))

    def error(**settings):
        network, squares = engine.learn(frame[:2500], **settings).network(), []
        for first, second in zip(frame.columns, frame.columns[1:], strict=False):
            matching = frame[(frame[first] == "s0") & (frame[second] == "s2")]
            answers = network.posteriors({first: "s0", second: "s2"})
            squares += [(answers[name]["s0"] - (matching[name] == "s0").mean()) ** 2 for name in frame]
        return np.sqrt(np.mean(squares))

    assert error() < 0.6 * error(further_links=False)


@pytest.mark.parametrize("target", [None, "v00"])
@pytest.mark.parametrize(("states", "rows"), [(3, 400), (10, 40), (30, 100), (30, 500)])
def test_independent_columns_get_none_however_thin_their_cross_tabs(target, states, rows):
    tables = (naive.table_of(np.random.default_rng(seed).integers(states, size=(10, rows))) for seed in range(15))
    assert not any(naive.search(table, **DEFAULT, target=target).quick(Progress()).further for table in tables)


def test_they_keep_to_every_constraint():
    table = many_modest_links()
    rules = {"forbidden": [("v00", "v05"), ("v05", "v00")], "tiers": [["v07", "v08"], ["v01", "v02"]]}
    found = naive.solve(table, score="sparse-aic", max_parents=3, required=[("v04", "v03")], **rules)
    edges = named(table, arcs(found.parents))
    assert found.further and max(map(len, found.parents)) == 3 and len(topological_order(found.parents)) == 9
    assert ("v04", "v03") in edges
    assert not edges & {*rules["forbidden"], *((a, b) for a in ("v01", "v02") for b in ("v07", "v08"))}


def test_the_gain_filter_applies_to_them():
    table = many_modest_links()
    search = naive.search(table, **DEFAULT, further_links=False)
    largest = max(gain for family in search.measure(search.solve(Progress()).parents).gains for gain in family)
    kept, every = (naive.solve(table, **DEFAULT, min_gain_share=share).further for share in (0.2, 0))
    assert min(link.gain for link in every) < 0.2 * largest < min(link.gain for link in kept)


def test_they_stop_where_a_table_or_the_junction_tree_would_be_too_large(monkeypatch):
    table = many_modest_links()
    assert tree_cells(naive.solve(table, **DEFAULT).parents, np.full(9, 3)) > 5000
    monkeypatch.setattr(further_links, "TREE_CELLS", 5000)
    found = naive.solve(table, **DEFAULT)
    assert found.further and tree_cells(found.parents, np.full(9, 3)) <= 5000
    monkeypatch.setattr(further_links, "LARGE_TABLE_CELLS", 81)
    assert max(map(len, naive.solve(table, **DEFAULT).parents)) == 3


def test_the_cells_of_a_tree_are_those_of_its_cliques():
    assert tree_cells([(), (0,), (1,)], np.array([2, 3, 3])) == pytest.approx(6 + 9 + 3)
    assert tree_cells([(), (0,), (0,), (1, 2)], np.full(4, 2)) == pytest.approx(8 + 8 + 4 + 2)


def test_the_order_of_rows_and_columns_does_not_matter():
    table, rng = many_modest_links(), np.random.default_rng(0)
    columns = rng.permutation(9)
    codes = table.codes[columns][:, rng.permutation(table.rows)].copy()
    shuffled = Encoded(tuple(table.variables[column] for column in columns), codes)
    one, other = (naive.solve(own, **DEFAULT) for own in (table, shuffled))
    assert named(table, one.further) == named(shuffled, other.further)
    assert [link.gain for link in one.further] == [link.gain for link in other.further]


def test_resamples_find_real_further_links_again_and_unrelated_columns_stay_unlinked():
    rng = np.random.default_rng(1)
    table = naive.table_of([*many_modest_links().codes, *rng.integers(3, size=(3, 2500))])
    run = engine.learn(naive.frame_of(table), bootstrap=30)
    edges = run.edges
    assert not edges[["parent", "child"]].isin(["v09", "v10", "v11"]).any(axis=None)
    assert edges["confidence"][edges["further"]].median() > 0.85
    confidence = run.checks.bootstrap[run.scales[0]].confidence()
    assert sum(share for pair, share in confidence.items() if max(pair) > 8) / 30 < 0.2


def test_an_averaged_graph_tells_its_further_links_and_gives_them_gains():
    search = naive.search(many_modest_links(), **DEFAULT)
    adopted = search.adopt(arcs(search.solve(Progress()).parents))
    gains = [gain for family in search.measure(adopted.parents, adopted.further).gains for gain in family]
    assert len(adopted.further) > 10 and min(gains) > 0


def test_adding_them_can_be_cancelled():
    search, progress = naive.search(many_modest_links(), **DEFAULT), Progress()
    result = search.run(0, progress, brief=True)
    progress.cancel()
    with pytest.raises(Cancelled):
        search.finish([result], progress)


def test_a_target_takes_more_parents_than_any_other_table_could(monkeypatch):
    rng = np.random.default_rng(0)
    causes = rng.integers(2, size=(8, 4000))
    table = naive.table_of([rng.random(4000) < expit(0.5 * (causes.sum(axis=0) - 4)), *causes])
    monkeypatch.setattr(further_links, "LARGE_TABLE_CELLS", 16)
    assert naive.solve(table, **DEFAULT, target="v00").parents[0] == tuple(range(1, 9))


@pytest.mark.parametrize(
    ("given", "further", "method"),
    [
        ({}, True, "shrinkage"),
        ({"algorithm": "order", "score": "sparse-aic"}, True, "shrinkage"),
        ({"algorithm": "hill-climb"}, False, "shrinkage"),
        ({"algorithm": "hill-climb", "further_links": True}, True, "shrinkage"),
        ({"score": "bic"}, False, "shrinkage"),
        ({"prior": 2}, False, "counts"),
        ({"preset": "classic"}, False, "counts"),
    ],
)
def test_which_settings_add_them_and_that_a_runs_own_settings_repeat_it(given, further, method, tmp_path):
    frame = naive.frame_of(many_modest_links(variables=7))
    run = engine.learn(frame, **given)
    assert bool(run.learned[run.scales[0]].structure.further) == further
    assert run.network().estimation.estimator.method == method
    run.save(tmp_path / "run")
    from_file = engine.Settings.from_json(run.settings.to_json().encode(), "settings.json")
    for again in (engine.learn(frame, run.settings), engine.learn(frame, from_file), engine.open_run(tmp_path / "run")):
        assert again.edges.equals(run.edges)
        assert again.network().posteriors({"v00": "s0"}) == run.network().posteriors({"v00": "s0"})


def test_what_binning_a_mediator_leaves_behind_is_not_drawn():
    rng = np.random.default_rng(0)
    middle = rng.normal(size=12_000)
    numbers = {name: 0.6 * middle + rng.normal(size=len(middle)) for name in "abcd"} | {"middle": middle}
    as_numbers = engine.learn(pd.DataFrame(numbers), bins=4)
    assert all("middle" in edge for edge in as_numbers.network().edges)
    assert engine.learn(naive.frame_of(as_numbers.network().data)).edges["further"].any()


def test_a_large_table_is_listed_only_where_it_has_rows():
    network = engine.learn(naive.frame_of(many_modest_links()), target="v08").network()
    listing, grid = network.cpt("v08"), network.cpt_grid("v08")
    assert len(listing) < grid.size == network.tables[8].size
    assert listing["count"].sum() == 2500
    last = listing.iloc[-1]
    given = tuple(condition.split(" = ")[1] for condition in last["parent_states"].split("; "))
    assert last["probability"] == grid.loc[given, last["state"]]
