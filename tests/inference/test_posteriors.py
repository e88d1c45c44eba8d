import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.inference import as_pyagrum, pyagrum_posteriors, synthetic
from engine import ImpossibleEvidence, InputError
from engine.data import Variable
from engine.inference import (
    Network,
    alignment,
    contraction,
    derivatives,
    factors,
    junction,
    ordering,
    propagation,
    sampling,
    warm_up,
)
from tests.inference import naive
from tests.inference.networks import asia, by_hand, likely_findings, questions, random_network

ASIA = asia()


@pytest.mark.parametrize(
    ("target", "findings", "interventions", "chance"),
    [
        ("lung", {}, {}, 0.055),
        ("lung", {"smoke": "yes", "dysp": "yes"}, {}, 0.148334),
        ("tub", {"asia": "yes", "xray": "yes"}, {}, 0.337716),
        ("lung", {"xray": {"yes": 0.8, "no": 0.2}}, {}, 0.162826),
        ("lung", {"xray": {"no": 1, "yes": 4}}, {}, 0.162826),
        ("lung", {"xray": ["yes", "no"]}, {}, 0.055),
        ("lung", {" SMOKE": "Yes", "Dysp": ["YES"]}, {}, 0.148334),
        ("smoke", {"lung": "yes"}, {}, 0.909091),
        ("smoke", {}, {"lung": "yes"}, 0.5),
    ],
)
def test_known_answers(target, findings, interventions, chance):
    assert ASIA.posteriors(findings, interventions)[target]["yes"] == pytest.approx(chance, abs=1e-6)


def test_probability_of_the_evidence():
    beliefs = ASIA.beliefs({"smoke": "yes", "dysp": "yes"})
    assert beliefs.evidence_probability == pytest.approx(0.276404, abs=1e-6)
    assert beliefs.error == 0
    assert ASIA.beliefs({"xray": {"yes": 0.8, "no": 0.2}}).evidence_probability is None


@pytest.mark.parametrize("target", [None, *range(8)])
@pytest.mark.parametrize("more", [{}, {"tub": "no"}])
def test_impossible_findings_are_never_answered(target, more):
    with pytest.raises(ImpossibleEvidence):
        ASIA.solve(ASIA.given({"lung": "yes", "either": "no", **more}), target)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(questions())
def test_posteriors_match_enumeration(question):
    check_by_enumeration(*question)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(questions())
def test_products_of_matrices_match_enumeration(question):
    network, findings, interventions = question
    with mock.patch.object(contraction, "suits", return_value=True):
        check_by_enumeration(network, findings, interventions)
        joint = naive.joint(network, findings, interventions)
        if joint.any():
            alone = network.solve(network.given(findings, interventions), target=0)
            assert alone.posteriors[: len(joint)] == pytest.approx(naive.marginal(joint, 0), abs=1e-12)


@pytest.mark.parametrize(("shape", "suited"), [((12, 30, 2, 3), True), ((60, 2, 4, 19), False), ((9, 3, 2, 3), False)])
def test_only_large_cliques_of_many_states_become_matrices(shape, suited):
    solver = synthetic(*shape).solver
    assert contraction.suits(*solver.plan(solver.no_evidence, solver.everything)) == suited


def check_by_enumeration(network, findings, interventions):
    joint = naive.joint(network, findings, interventions)
    if not joint.any():
        with pytest.raises(ImpossibleEvidence):
            network.posteriors(findings, interventions)
        return
    beliefs = network.beliefs(findings, interventions)
    for axis, name in enumerate(network.names):
        assert list(beliefs.posteriors[name].values()) == pytest.approx(naive.marginal(joint, axis), abs=1e-12)
    assert beliefs.evidence_probability in (None, pytest.approx(joint.sum()))


@pytest.mark.parametrize(
    "shape",
    [
        {"size": 37, "most_parents": 4, "states": (2, 4), "zeros": 0.2},
        {"size": 10, "most_parents": 2, "states": (15, 70)},
        {"size": 45, "most_parents": 6, "states": (2, 2)},
    ],
    ids=["like alarm", "many states", "large cliques"],
)
def test_pyagrum_agrees(shape):
    network = random_network(3, **shape)
    peer = as_pyagrum(network)
    for seed in range(3):
        findings = likely_findings(network, 5, seed)
        ours = network.posteriors(findings)
        for name, expected in pyagrum_posteriors(peer, network.names, findings).items():
            assert list(ours[name].values()) == pytest.approx(expected, abs=1e-9)


def test_forty_rare_findings_do_not_underflow():
    children = {f"c{child}": ("T", [1e-9, 2e-9]) for child in range(40)}
    network = by_hand(T=("", 0.5), **children)
    assert network.posteriors(dict.fromkeys(children, "yes"))["T"]["yes"] == pytest.approx(9.0949e-13, rel=1e-4)


def test_a_state_recovers_from_hundreds_of_findings_against_it():
    children = {f"c{child}": ("T", [0.5, 0.001] if child < 300 else [0.001, 0.5]) for child in range(600)}
    network = by_hand(T=("", 0.3), **children)
    solution = network.solve(network.given(dict.fromkeys(children, "yes")))
    assert solution.posteriors[0] == pytest.approx(0.3)
    assert solution.log_evidence == pytest.approx(300 * math.log(0.0005))


def test_a_long_observed_chain_does_not_underflow():
    network = by_hand(x0=("", 0.5), **{f"x{link}": (f"x{link - 1}", [0.01, 0.5]) for link in range(1, 400)})
    solution = network.solve(network.given(dict.fromkeys(network.names, "yes")))
    assert solution.log_evidence == pytest.approx(math.log(0.5) + 399 * math.log(0.01))


@pytest.mark.parametrize("value", [1, "1", 1.0, np.int64(1)])
def test_a_number_names_a_state_and_never_a_position(value):
    network = Network([Variable("a", ("1", "2"))], [()], [[0.5, 0.5]])
    assert network.posteriors({"a": value})["a"] == {"1": 1.0, "2": 0.0}


@pytest.mark.parametrize(
    ("findings", "cause"),
    [
        ({"xray": {"yes": 1.5, "no": -0.5}}, "not negative"),
        ({"xray": {"yes": 0, "no": 0}}, "all zero"),
        ({"xray": {"yes": math.nan, "no": 1}}, "must be a number"),
        ({"xray": {"yes": 0.8}}, "each state of xray"),
        ({"xray": []}, "names no state"),
        ({"xray": "maybe"}, 'Its states are "yes" and "no"'),
        ({"xray": 0}, "no state"),
        ({"smokes": "yes"}, "Did you mean smoke"),
        ({"smoke": "yes", "Smoke": "no"}, "smoke is given twice"),
    ],
)
def test_bad_findings_are_refused_with_the_cause(findings, cause):
    with pytest.raises(InputError, match=cause):
        ASIA.posteriors(findings)


def test_no_question_affects_another_across_threads():
    cases = [likely_findings(random_network(1, 40), 4, seed) for seed in range(50)]
    expected = [random_network(1, 40).posteriors(findings) for findings in cases]
    shared = random_network(1, 40)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.posteriors, cases * 4)) == expected * 4
    shared.posteriors()["v0"].clear()
    assert sum(shared.posteriors()["v0"].values()) == pytest.approx(1)


def test_a_used_network_can_be_sent_to_another_process():
    before = ASIA.posteriors({"xray": "yes"})
    assert pickle.loads(pickle.dumps(ASIA)).posteriors({"xray": "yes"}) == before


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_each_elimination_adds_the_least_fill(seed):
    network = random_network(seed, 25, most_parents=4)
    everything = network.solver.everything
    neighbours = naive.moral_graph(network.parents)
    for variable in ordering.elimination_order(network.solver.factors, everything, everything):
        assert naive.fill_in(neighbours, variable) == min(naive.fill_in(neighbours, other) for other in neighbours)
        naive.eliminate(neighbours, variable)
    assert not neighbours


def test_each_kernel_compiles_once():
    warm_up()
    for module in (alignment, factors, junction, derivatives, propagation, sampling):
        kernels = [value for value in vars(module).values() if isinstance(value, numba.core.dispatcher.Dispatcher)]
        assert kernels
        # A kernel that only other kernels call has no signature of its own when they come from the cache.
        assert {kernel.__name__: kernel.signatures for kernel in kernels if len(kernel.signatures) > 1} == {}
