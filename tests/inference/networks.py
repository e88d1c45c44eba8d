"""Networks to test on."""

import numpy as np
from hypothesis import strategies as st

from engine.data import Variable
from engine.inference import Network


def by_hand(**families):
    """Yes/no variables, each given as (parent names, the chance of yes for each combination of them)."""
    names = list(families)
    parents = [tuple(names.index(name) for name in given.split()) for given, _ in families.values()]
    tables = [np.stack([np.array(yes, float), 1 - np.array(yes, float)], axis=-1) for _, yes in families.values()]
    return Network([Variable(name, ("yes", "no")) for name in names], parents, tables)


def asia():
    """The chest clinic of Lauritzen and Spiegelhalter (1988)."""
    return by_hand(
        asia=("", 0.01),
        tub=("asia", [0.05, 0.01]),
        smoke=("", 0.5),
        lung=("smoke", [0.1, 0.01]),
        bronc=("smoke", [0.6, 0.3]),
        either=("lung tub", [[1, 1], [1, 0]]),
        xray=("either", [0.98, 0.05]),
        dysp=("bronc either", [[0.9, 0.8], [0.7, 0.1]]),
    )


def random_network(seed, size, most_parents=3, states=(2, 3), zeros=0.0, concentration=1.0):
    rng = np.random.default_rng(seed)
    order = rng.permutation(size)
    counts = rng.integers(states[0], states[1] + 1, size)
    parents, tables = [()] * size, [None] * size
    for place, child in enumerate(order):
        parents[child] = tuple(rng.choice(order[:place], min(place, rng.integers(most_parents + 1)), replace=False))
        table = rng.dirichlet(np.full(counts[child], concentration), counts[list(parents[child])]) + 1e-4
        table[(rng.random(table.shape) < zeros) & (table < table.max(axis=-1, keepdims=True))] = 0
        tables[child] = table / table.sum(axis=-1, keepdims=True)
    variables = [Variable(f"v{v}", tuple(f"s{s}" for s in range(count))) for v, count in enumerate(counts)]
    return Network(variables, parents, tables)


def likely_findings(network, count, seed=0):
    """Findings that can occur together, as they come from one drawn case."""
    case = network.sample(1, seed).codes[:, 0]
    chosen = np.random.default_rng(seed).choice(len(case), count, replace=False)
    return {network.names[v]: network.variables[v].states[case[v]] for v in chosen}


@st.composite
def questions(draw):
    """A small network, findings of every kind written as likelihoods, and interventions. v0 is left free."""
    network = random_network(
        draw(st.integers(0, 10**6)), draw(st.integers(1, 7)), states=(1, 3), zeros=draw(st.sampled_from([0, 0.3]))
    )
    findings, interventions = {}, {}
    for variable in network.variables[1:]:
        kind, state = draw(st.integers(0, 6)), draw(st.sampled_from(variable.states))
        if kind == 6:
            interventions[variable.name] = state
        elif kind >= 3:
            others = st.sampled_from([[0.0], [0.0, 1.0], [0.0, 0.2, 0.7]][kind - 3])
            findings[variable.name] = {label: 1.0 if label == state else draw(others) for label in variable.states}
    return network, findings, interventions
