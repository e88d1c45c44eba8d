from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

import engine
from engine import InputError
from engine.data import Encoded
from engine.model.graph import arcs
from engine.structure import outcomes
from tests import naive


def chain():
    """v00 → v01 → v02 → v03, which the data cannot direct."""
    flips = np.random.default_rng(0).random((4, 2000)) < [[0.5], [0.15], [0.15], [0.15]]
    return naive.table_of(np.cumsum(flips, axis=0) % 2)


def collider():
    """v00 → v02 ← v01"""
    rng = np.random.default_rng(0)
    first, second = rng.random((2, 3000)) < 0.5
    return naive.table_of([first, second, rng.random(3000) < 0.05 + 0.45 * first + 0.45 * second])


def with_responses(table, *responses):
    variables = (replace(own, role="response") if v in responses else own for v, own in enumerate(table.variables))
    return Encoded(tuple(variables), table.codes)


def children(found, parent):
    return [b for a, b in arcs(found.parents) if a == parent]


@pytest.mark.parametrize("algorithm", ["order", "hill-climb", "k2", "pc"])
def test_no_edge_leaves_an_outcome_and_none_enters_a_cause(algorithm):
    outcome = naive.solve(chain(), algorithm=algorithm, target="v01")
    assert outcome.parents[1] == (0, 2) and not children(outcome, 1)
    cause = naive.solve(chain(), algorithm=algorithm, target="v01", target_is="cause")
    assert not cause.parents[1] and children(cause, 1) == [0, 2]
    assert not [edge for edge in (*outcome.reversible, *cause.reversible) if 1 in edge]


@pytest.mark.parametrize(
    "rules",
    [
        {"required": [("v01", "v02")]},
        {"tiers": [["v01"], ["v02"]]},
        {"algorithm": "hill-climb", "order": ("v00", "v01", "v02", "v03")},
    ],
)
def test_the_users_own_constraints_win(rules):
    found = naive.solve(chain(), target="v01", **rules)
    assert found.parents[1] == (0,) and children(found, 1) == [2]


def test_edges_lead_into_responses_and_between_them():
    table = with_responses(chain(), 1, 2)
    found = naive.solve(table)
    assert {(0, 1), (3, 2)} < set(arcs(found.parents))
    assert set(children(found, 1) + children(found, 2)) <= {1, 2}
    assert len(arcs(naive.solve(table, responses_last=False).parents)) == 3
    assert len(arcs(naive.solve(table, preset="classic").parents)) == 3


@pytest.mark.parametrize(("responses", "times"), [((), 0), ((1, 2, 3), 1)])
def test_links_are_priced_once_for_all_the_responses(responses, times):
    with mock.patch.object(outcomes, "criterion_for", wraps=outcomes.criterion_for) as pricing:
        naive.search(with_responses(chain(), *responses))
    assert pricing.call_count == times


def test_a_v_structure_overrules_a_role_but_not_a_target():
    assert naive.solve(with_responses(collider(), 0)).parents == ((), (), (0, 1))
    assert naive.solve(with_responses(collider(), 0), target="v00").parents[0] == (1, 2)


def test_a_target_that_is_a_cause_overrules_its_role():
    assert children(naive.solve(with_responses(chain(), 1), target="v01", target_is="cause"), 1) == [0, 2]


def test_exact_copies_are_still_settled_by_name():
    first, second, *_ = chain().codes
    table = naive.table_of([first, first, second])
    assert {naive.solve(table, target="v02", seed=seed).parents for seed in range(5)} == {((), (0,), (0,))}


def test_an_unknown_target_is_named_and_checks_may_leave_the_target_out():
    frame = naive.frame_of(chain())
    with pytest.raises(InputError, match="target v9 is not among"):
        engine.learn(frame, target="v9")
    run = engine.check(engine.learn(frame, target="v01"), replicates=5)
    assert len(run.verdicts) == len(run.edges)
