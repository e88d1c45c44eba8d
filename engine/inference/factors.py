"""A network and its findings as flat arrays, the form that kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import lean_kernel
from engine.model.graph import topological_order
from engine.model.variable import UNOBSERVED

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.uint8]
Records = NDArray[np.void]

# `first_state` is a variable's place in any array with one entry for each state of each variable.
NODE = np.dtype([(field, np.int64) for field in ("states", "first_state", "first_cell", "first_member", "end_member")])
# One axis of one table. `family` is the variable that the table belongs to.
MEMBER = np.dtype([(field, np.int64) for field in ("family", "variable", "stride")])


class Factors(NamedTuple):
    """All the probability tables, end to end. A family's members are the parents and then the child."""

    nodes: Records
    members: Records
    values: Floats
    parents_first: Integers


class Evidence(NamedTuple):
    codes: Codes  # Each variable's known state, or UNOBSERVED.
    forced: Flags  # Known by intervention: the variable's own table no longer applies.
    soft: Flags  # Not known, but weighted by `likelihoods`.
    likelihoods: Floats  # By state; at most 1.


def flatten(parents: Sequence[tuple[int, ...]], tables: Sequence[Floats]) -> Factors:
    nodes = []
    members: list[tuple[int, int, int]] = []
    first_state = first_cell = 0
    for child, table in enumerate(tables):
        first_member, stride = len(members), table.size
        for variable, states in zip((*parents[child], child), table.shape, strict=True):
            stride //= states
            members.append((child, variable, stride))
        nodes.append((table.shape[-1], first_state, first_cell, first_member, len(members)))
        first_state += table.shape[-1]
        first_cell += table.size
    values = np.concatenate([table.ravel() for table in tables], dtype=np.float64)
    return Factors(
        np.array(nodes, NODE), np.array(members, MEMBER), values, np.array(topological_order(parents), np.int64)
    )


def no_evidence(factors: Factors) -> Evidence:
    states = factors.nodes["states"]
    # A variable with one state is as good as observed, and would otherwise widen cliques for nothing.
    codes = np.where(states == 1, 0, UNOBSERVED).astype(np.uint8)
    return Evidence(codes, np.zeros(len(states), np.bool_), np.zeros(len(states), np.bool_), np.ones(states.sum()))


def span(factors: Factors, variable: int) -> slice:
    """Where a variable's states lie in an array by state."""
    node = factors.nodes[variable]
    return slice(node["first_state"], node["first_state"] + node["states"])


def only(factors: Factors, *variables: int) -> Flags:
    wanted = np.zeros(len(factors.nodes), np.bool_)
    wanted[list(variables)] = True
    return wanted


def relevant(factors: Factors, evidence: Evidence, wanted: Flags) -> Flags:
    used = np.empty_like(wanted)
    mark_relevant(factors, evidence, wanted, used)
    return used


@lean_kernel
def mark_relevant(factors: Factors, evidence: Evidence, wanted: Flags, used: Flags) -> None:
    """Mark the tables that a question needs: those of the wanted and observed variables and their ancestors.

    Every other table sums to one, whatever the findings.
    """
    for variable in range(len(used)):
        used[variable] = wanted[variable] | evidence.soft[variable] | (evidence.codes[variable] != UNOBSERVED)
    for step in range(len(used) - 1, -1, -1):
        variable = factors.parents_first[step]
        if evidence.forced[variable]:
            used[variable] = False
        elif used[variable]:
            node = factors.nodes[variable]
            for member in range(node.first_member, node.end_member):
                used[factors.members[member].variable] = True
