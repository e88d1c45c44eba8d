import numpy as np
import pandas as pd
import pytest

import engine
from engine.runs import tables
from sample_data import SAMPLES
from sample_data.make_landscape import LINKS, LOOK_ALIKE
from tests import naive


@pytest.fixture(scope="module")
def landscape(whole_landscape):
    return whole_landscape


def test_the_planted_links_of_the_landscape_are_found_and_no_others(landscape):
    for scale in landscape.scales:
        planted = {link[:2] for link in LINKS if link.kind == "everywhere" or scale in ("2km", "3km", "4km")}
        assert set(map(frozenset, landscape.network(scale).edges)) == set(map(frozenset, planted))
    assert tuple(landscape.look_alikes.iloc[0][["variable", "other"]]) == LOOK_ALIKE


def test_the_tables_describe_the_networks(landscape):
    assert landscape.scales == ["2km", "3km", "4km", "6km", "8km"]
    learned = landscape.learned["8km"]
    last = landscape.overview.iloc[-1]
    assert (last["rows"], last["nodes"], last["edges"]) == (576, 12, len(learned.network.edges))
    assert last["total_bic"] == pytest.approx(naive.graph_score(learned.table, learned.structure.parents, "bic"))
    assert last["mean_blanket_size"] == np.mean([len(learned.network.blanket(name)) for name in landscape.variables])
    edges = landscape.edges.query("scale == '8km'")
    assert set(zip(edges["parent"], edges["child"], strict=True)) == set(learned.network.edges)
    assert edges["gain"].is_monotonic_decreasing
    assert set(edges["parent_role"]) == {"source", "control", "response"}
    assert tables.trace(landscape, "8km")["score"].iloc[-1] == pytest.approx(last["score"])
    assert tables.cpts(landscape, "8km").groupby("variable")["count"].sum().eq(576).all()


def test_stability_is_the_share_of_scales(landscape):
    shares = landscape.stability.set_index(["parent", "child"])
    assert shares.loc["ctrl_slope_deg", "resp_erosion_t_ha"][["stability", "stable"]].tolist() == [0.6, True]
    assert landscape.stability_at(0.8)["stable"].sum() == len(shares) - 2


def test_an_edge_and_its_reverse_are_counted_apart():
    from engine.stability.across_scales import edge_stability

    table = edge_stability({"1": [("a", "b")], "2": [("b", "a")], "3": [("a", "b")], "4": []}, 0.5)
    assert table[["parent", "stability", "stable", "either_direction"]].to_numpy().tolist() == [
        ["a", 0.5, True, 0.75],
        ["b", 0.25, False, 0.75],
    ]


@pytest.mark.parametrize("preset", ["recommended", "classic"])
def test_neither_row_order_nor_column_order_nor_workers_change_a_run(preset):
    frame = engine.read_table(SAMPLES["credit"].path)
    shuffled = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    runs = [engine.learn(own, preset=preset, jobs=jobs, bootstrap=3) for own, jobs in [(frame, 1), (shuffled, 3)]]
    first, second = (run.edges.sort_values(["parent", "child"], ignore_index=True) for run in runs)
    assert len(first) > 10
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize("preset", ["recommended", "classic"])
def test_shared_zeros_do_not_invent_an_edge_and_an_empty_network_is_whole(preset, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.where(rng.random((2000, 2)) < 0.7, 0, rng.exponential(size=(2000, 2))), columns=["a", "b"])
    run = engine.check(engine.learn(frame, preset=preset), replicates=5)
    assert run.edges.empty
    assert run.stability.empty
    assert run.verdicts.empty
    run.save(tmp_path / "run")
    assert list(engine.open_run(tmp_path / "run").network().posteriors()) == ["a", "b"]
    assert set(tables.cpts(run, "all")["variable"]) == {"a", "b"}


def test_a_scale_that_fails_is_named_and_the_others_go_on():
    rng = np.random.default_rng(0)
    many, few = (pd.DataFrame(rng.integers(r, size=(3000, 7)), columns=list("abcdefg")) for r in (12, 2))
    run = engine.learn({"many": many, "few": few}, bins=12, required=[(name, "g") for name in "abcdef"])
    assert run.scales == ["few"]
    with pytest.raises(engine.InputError, match="required parents of g"):
        run.network("many")


def test_relearning_obeys_the_new_rule_and_costs_score():
    landscape = engine.learn(SAMPLES["landscape"].path, scales=["6km", "8km"])
    edge = "src_grazing", "resp_vegetation_pct"
    turned = engine.relearn(landscape, *edge, "reverse")
    assert edge[::-1] in turned.network().edges
    assert (turned.overview["score"] < landscape.overview["score"]).all()
    assert {edge, edge[::-1]}.isdisjoint(engine.relearn(turned, *edge, "forbid").network().edges)
    assert engine.relearn(turned, *edge, "free").id == landscape.id != turned.id


def test_cuts_can_come_from_an_earlier_run(tmp_path):
    frame = engine.read_table(SAMPLES["credit"].path)
    earlier = engine.learn(frame[:1500])
    earlier.save(tmp_path / "run")
    again, fresh = engine.learn(frame[1500:], cuts_from=str(tmp_path / "run")), engine.learn(frame[1500:])
    cuts = [[variable.cuts for variable in run.network().variables] for run in (earlier, again, fresh)]
    assert cuts[0] == cuts[1] != cuts[2]


@pytest.mark.parametrize("preset", ["recommended", "classic"])
def test_an_order_given_alone_is_kept_to(preset):
    order = ["dysp", "xray", "either", "bronc", "lung", "smoke", "tub", "asia"]
    edges = engine.learn(SAMPLES["asia"].path, preset=preset, order=order).network().edges
    assert {order.index(parent) < order.index(child) for parent, child in edges} == {True}
