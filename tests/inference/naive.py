"""Slow, obvious inference: write out the whole joint distribution."""

import itertools

import numpy as np


def joint(network, findings=None, interventions=None):
    """P(every variable, findings) with an axis for each variable. Findings are likelihoods by state."""
    table = np.zeros([len(variable.states) for variable in network.variables])
    for case in itertools.product(*map(range, table.shape)):
        weight = 1.0
        for child, variable in enumerate(network.variables):
            if variable.name in (interventions or {}):
                weight *= variable.states[case[child]] == interventions[variable.name]
            else:
                weight *= network.tables[child][tuple(case[member] for member in (*network.parents[child], child))]
            if variable.name in (findings or {}):
                weight *= findings[variable.name][variable.states[case[child]]]
        table[case] = weight
    return table


def marginal(table, *axes):
    kept = np.einsum(table, range(table.ndim), axes)
    return kept / kept.sum()


def mutual_information(pair):
    rows, columns = pair.sum(axis=1), pair.sum(axis=0)
    return sum(p * np.log2(p / (rows[i] * columns[j])) for (i, j), p in np.ndenumerate(pair) if p > 0)


def fill_in(neighbours, variable):
    return sum(b not in neighbours[a] for a, b in itertools.combinations(neighbours[variable], 2))


def moral_graph(parents):
    neighbours = {variable: set() for variable in range(len(parents))}
    for child, family in enumerate(parents):
        for a, b in itertools.permutations((*family, child), 2):
            neighbours[a].add(b)
    return neighbours


def eliminate(neighbours, variable):
    around = neighbours.pop(variable)
    for other in around:
        neighbours[other] = (neighbours[other] | around) - {other, variable}
