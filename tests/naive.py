"""Slow, obvious versions of the structure engine, and small random problems to compare it on."""

import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd

from engine import Progress
from engine.data import Encoded, Variable
from engine.settings import Settings, Shape, resolve
from engine.structure.search import Search


def table_of(codes, states=None):
    codes = np.array(codes, dtype=np.uint8, order="C")
    states = [int(row.max()) + 1 for row in codes] if states is None else states
    return Encoded(tuple(Variable(f"v{i:02}", tuple(map(str, range(r)))) for i, r in enumerate(states)), codes)


def frame_of(table):
    return pd.DataFrame(
        {name: [f"s{code}" for code in row] for name, row in zip(table.names, table.codes, strict=True)}
    )


def random_graph(rng, nodes, density=0.4, max_parents=3):
    order = rng.permutation(nodes).tolist()
    parents = [()] * nodes
    for place, child in enumerate(order):
        parents[child] = tuple(sorted([p for p in order[:place] if rng.random() < density][-max_parents:]))
    return parents


def random_problem(seed, nodes=6, rows=300, most_states=4, density=0.4):
    """(table, the graph that it was drawn from)"""
    rng = np.random.default_rng(seed)
    parents, states = random_graph(rng, nodes, density), rng.integers(2, most_states + 1, nodes).tolist()
    codes = {}
    while len(codes) < nodes:
        for child in range(nodes):
            if child not in codes and all(p in codes for p in parents[child]):
                cpt = rng.dirichlet([0.5] * states[child], [states[p] for p in parents[child]]).cumsum(axis=-1)
                bounds = cpt[tuple(codes[p] for p in parents[child])]
                codes[child] = (rng.random((rows, 1)) > bounds[..., :-1]).sum(axis=-1)
    return table_of([codes[child] for child in range(nodes)], states), parents


def search(table, **settings):
    defaults = {"algorithm": "order", "score": "bic", "max_parents": 8, "min_improvement": 1e-6, "restarts": 2}
    return Search(table, resolve(Settings.of(**{**defaults, **settings}), Shape(table.cases, len(table.names), 1))[0])


def solve(table, **settings):
    return search(table, **settings).solve(Progress())


def family_score(table, child, parents, score, a=1.0):
    n = table.worth
    r = len(table.variables[child].states)
    q = math.prod(len(table.variables[parent].states) for parent in parents)
    cells, weights = Counter(), table.weights.values.tolist() if table.weights else [1] * table.rows
    for cell, weight in zip(table.codes[[*parents, child]].T.tolist(), weights, strict=True):
        cells[tuple(cell)] += weight
    combinations = Counter()
    for cell, count in cells.items():
        combinations[cell[:-1]] += count
    if score in ("k2", "bdeu"):
        prior = 1 if score == "k2" else a / (q * r)
        return sum(math.lgamma(count + prior) - math.lgamma(prior) for count in cells.values()) + sum(
            math.lgamma(prior * r) - math.lgamma(count + prior * r) for count in combinations.values()
        )
    likelihood = sum(count * math.log(count / combinations[cell[:-1]]) for cell, count in cells.items())
    free = max(1, (r - 1) * q)
    if score.startswith("sparse"):
        size = table_price(q * r, len(cells)) - table_price(q, len(combinations)) if r > 1 else 1
        if score == "sparse, with free links":
            return likelihood - size
        links = sum(link_price(table, child, parent) for parent in parents)
        return likelihood - size - links - math.comb(len(parents), 2) / 2
    return likelihood - {"likelihood": 0, "bic": free * math.log(n) / 2, "aic": free}[score]


def table_price(cells, filled):
    return 0.05 * cells + 0.95 * filled * (1 + math.log(cells / filled))


def link_price(table, *ends):
    n, p = table.worth, len(table.variables)
    first = math.log(p) + max(math.log(n) / 2, math.log(2 * p))

    def has_clear_link(v):
        alone, *linked = (
            family_score(table, v, parents, "sparse, with free links")
            for parents in [(), *((other,) for other in range(p) if other != v)]
        )
        return max(linked) - alone > first

    later = min(first, max(math.log(p) + math.log(n) / 4, 1.5 * math.log(p), 5))
    return sum(later if has_clear_link(end) else first for end in ends) / 2


def graph_score(table, parents, score):
    return sum(family_score(table, child, family, score) for child, family in enumerate(parents))


def is_acyclic(parents):
    done = set()
    for _ in parents:
        done |= {child for child, family in enumerate(parents) if done.issuperset(family)}
    return len(done) == len(parents)


def neighbours(parents, max_parents):
    """Every graph one addition, deletion or reversal away."""
    for a, b in itertools.permutations(range(len(parents)), 2):
        toggled = [set(family) for family in parents]
        toggled[b] ^= {a}
        turned = [family | {b} if child == a else family for child, family in enumerate(toggled)]
        for graph in [toggled, turned] if a in parents[b] else [toggled]:
            if is_acyclic(graph) and max(map(len, graph)) <= max_parents:
                yield [tuple(sorted(family)) for family in graph]


def best_possible_score(table, score):
    """Dynamic programming over all subsets of the variables."""
    nodes = range(len(table.variables))
    subsets = [frozenset(c) for size in range(len(nodes) + 1) for c in itertools.combinations(nodes, size)]
    best_family, best = {}, {frozenset(): 0.0}
    for subset in subsets:
        for child in set(nodes) - subset:
            smaller = [best_family[child, subset - {member}] for member in subset]
            best_family[child, subset] = max([family_score(table, child, sorted(subset), score), *smaller])
        if subset:
            best[subset] = max(best[subset - {last}] + best_family[last, subset - {last}] for last in subset)
    return best[subsets[-1]]


def colliders(parents):
    return {
        (a, child, b)
        for child, family in enumerate(parents)
        for a, b in itertools.combinations(sorted(family), 2)
        if a not in parents[b] and b not in parents[a]
    }


def equivalent_graphs(parents, fixed=()):
    """Every graph with the same links and v-structures that keeps the `fixed` edges."""
    edges = [(a, b) for b, family in enumerate(parents) for a in family]
    for directed in itertools.product(*([edge] if edge in fixed else [edge, edge[::-1]] for edge in edges)):
        graph = tuple(tuple(sorted(a for a, b in directed if b == child)) for child in range(len(parents)))
        if is_acyclic(graph) and colliders(graph) == colliders(parents):
            yield graph
