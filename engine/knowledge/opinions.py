"""Opinions on the lines of tables: where each applies, and the tables that they make with the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.blanks import fit_network
from engine.data import UNOBSERVED, Encoded, Variable
from engine.data.encode.states import state_of_labels
from engine.errors import InputError
from engine.inference import Network
from engine.inference.factors import Floats
from engine.inference.likeness import overall_likeness
from engine.model.autocorrelation import Autocorrelation
from engine.model.encoded import Counts
from engine.model.estimation import Estimator
from engine.model.graph import Arc, Parents
from engine.settings.knowledge import MOST_CASES, Opinion
from engine.text import _, joined, listed


class Line(NamedTuple):
    """An opinion, in a network's numbers."""

    child: int
    given: tuple[int, ...]  # Each parent's state.
    chances: Floats
    cases: float


class Placed(NamedTuple):
    lines: dict[int, Line]  # By the opinion's position.
    idle: dict[int, str]  # Why each of the others does not apply.


class _Table(NamedTuple):
    chances: Floats
    counts: Counts
    concentrations: Floats


def shown_opinion(opinion: Opinion, variables: Iterable[Variable]) -> Opinion:
    """A copy to be read, in which the states that we named are in the reader's language."""
    known = {variable.name: variable for variable in variables}

    def label(name: str, state: str) -> str:
        return known[name].label(state) if name in known else state

    given = {name: label(name, state) for name, state in opinion.given.items()}
    chances = {label(opinion.variable, state): chance for state, chance in opinion.chances.items()}
    return opinion.but(given=given, chances=chances)


def place_opinions(variables: Sequence[Variable], parents: Parents, opinions: Sequence[Opinion]) -> Placed:
    """An opinion applies where its variable has just the parents that it names, and all its states exist.

    Args:
        variables: Those of a network.
        parents: For each variable.
        opinions: They may have been given for another graph, or other states.

    Example:
        >>> opinion = Opinion.of(variable="wet", given={"rain": "yes"}, chances={"yes": 1})
        >>> place_opinions([Variable("wet", ("no", "yes"))], [()], [opinion]).idle
        {0: 'wet has no parents in this network.'}
    """
    index, placed = {variable.name: position for position, variable in enumerate(variables)}, Placed({}, {})
    for number, opinion in enumerate(opinions):
        try:
            if opinion.variable not in index:
                raise InputError(_("There is no variable {name} in this network.", name=opinion.variable))
            child = index[opinion.variable]
            placed.lines[number] = _line(opinion, child, [variables[own] for own in (*parents[child], child)])
        except InputError as error:
            placed.idle[number] = str(error)
    return placed


def _line(opinion: Opinion, child: int, family: Sequence[Variable]) -> Line:
    *parents, variable = family
    names = [parent.name for parent in parents]
    if opinion.given and not parents:
        raise InputError(_("{name} has no parents in this network.", name=variable.name))
    if opinion.given.keys() != set(names):
        raise InputError(_("In this network, {name} depends on {parents}.", name=variable.name, parents=joined(names)))
    chances = np.zeros(len(variable.states))
    for label, chance in opinion.chances.items():
        chances[_state(variable, label)] += chance
    given = tuple(_state(parent, opinion.given[parent.name]) for parent in parents)
    return Line(child, given, chances / chances.sum(), opinion.cases or MOST_CASES)


def _state(variable: Variable, label: str) -> int:
    """A category that has since joined a group is not that group."""
    (state,) = state_of_labels(Variable(variable.name, variable.states), [label])
    if state == UNOBSERVED:
        known = {"name": variable.name, "state": listed([variable.label(label)]), "states": listed(variable.labels)}
        raise InputError(_("{name} has no state {state}. Its states are {states}.", **known))
    return state


def fit_with_opinions(
    rows: Encoded,
    parents: Parents,
    estimator: Estimator,
    reversible: Iterable[Arc],
    autocorrelation: Autocorrelation | None,
    opinions: Sequence[Opinion],
) -> Network:
    """The network of a graph, its rows and the opinions that apply to it.

    A line with n cases and an opinion worth w is (n · the rows' chances + w · the opinion's) / (n + w), where n is
    their `effective_cases`. No row can be counted into a line that names a variable without data, so there an opinion
    stands alone.
    """
    measured = rows.measured
    if measured is rows and not opinions:
        return fit_network(rows, parents, estimator, reversible, autocorrelation)
    count = len(measured.names)
    among_measured = [tuple(parent for parent in family if parent < count) for family in parents[:count]]
    fitted = fit_network(measured, among_measured, estimator, (), autocorrelation)
    assert fitted.estimation is not None
    tables = [_from_rows(fitted, rows.variables, child, family) for child, family in enumerate(parents)]
    worths = [np.zeros(table.concentrations.shape) for table in tables]
    for child, given, chances, cases in place_opinions(rows.variables, parents, opinions).lines.values():
        table = tables[child]
        counted = max((child, *parents[child])) < count and cases < MOST_CASES
        own = table.counts[given].sum() if counted else 0.0
        blank = rows.variables[child].apart_state
        if blank is not None and not chances[blank]:  # The opinion is about the cases that have a value.
            chances = chances * (1 - table.chances[given][blank])
            chances[blank] = table.chances[given][blank]
        weight = effective_cases(fitted, child, own) if counted else 0.0
        table.chances[given] = (weight * table.chances[given] + cases * chances) / (weight + cases)
        # Intervals add the neighbours' likeness by themselves, so here the rows count in full.
        table.concentrations[given], worths[child][given] = own + cases, cases
    estimation = replace(
        fitted.estimation,
        counts=tuple(table.counts for table in tables),
        concentrations=tuple(table.concentrations for table in tables),
        rows=rows,
        opinions=tuple(worths),
    )
    return Network(rows.variables, parents, [table.chances for table in tables], estimation, reversible)


def effective_cases(network: Network, child: int, cases: float) -> float:
    """How many independent cases so many of a table's are worth, where neighbouring rows are alike."""
    return cases / (1 + cases * max(0.0, overall_likeness(network, child)))


def _from_rows(fitted: Network, variables: Sequence[Variable], child: int, family: Sequence[int]) -> _Table:
    """A parent without data starts with no effect, and a variable without data with even chances."""
    assert fitted.estimation is not None
    shape = tuple(len(variables[member].states) for member in (*family, child))
    if not variables[child].measured:
        flat = np.full(shape[:-1], float(shape[-1]))  # A flat Dirichlet.
        return _Table(np.full(shape, 1 / shape[-1]), np.zeros(shape, np.int64), flat)
    unseen = tuple(axis for axis, parent in enumerate(family) if not variables[parent].measured)

    def spread(values: Counts, to: tuple[int, ...]) -> Counts:
        return np.broadcast_to(np.expand_dims(values, unseen), to).copy()

    counts = spread(fitted.estimation.counts[child], shape)
    concentrations = spread(fitted.estimation.concentrations[child], shape[:-1])
    if unseen:  # The cases are shared out, so that each is still counted once.
        copies = np.prod([shape[axis] for axis in unseen])
        counts, concentrations = counts / copies, concentrations / copies
    return _Table(spread(fitted.tables[child], shape), counts, concentrations)


def opinions_in(network: Network, child: int, cases: float | None) -> list[Opinion]:
    """Every line of a table, as an opinion worth so many cases."""
    *parents, variable = network.family(child)
    return [
        Opinion.of(
            variable=variable.name,
            given={parent.name: parent.states[state] for parent, state in zip(parents, given, strict=True)},
            chances=dict(zip(variable.states, network.tables[child][given].tolist(), strict=True)),
            cases=cases,
        )
        for given in np.ndindex(network.tables[child].shape[:-1])
    ]
