"""What every format says of a network, in between a file and a `Network`."""

import graphlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.inference.factors import Floats
from engine.inference.network import Network
from engine.model.estimation import MAX_TABLE_CELLS as MAX_CELLS
from engine.model.variable import Variable
from engine.text import _, ngettext, quoted

MAX_VARIABLES = 5_000
MAX_PARENTS = 30
MAX_VALUES = 100_000


class Node(NamedTuple):
    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Floats  # One axis for each parent, then the node's own.
    title: str = ""  # A name for display, in formats that have one beside the identifier.
    variable: Variable | None = None  # Where the file says more of the states: their titles, numbers or ranges.


class Utility(NamedTuple):
    name: str
    parents: tuple[str, ...]
    table: Floats  # One axis for each parent.


class Contents(NamedTuple):
    nodes: list[Node]  # With each decision as a node that has no parents.
    decisions: dict[str, tuple[str, ...]]  # What is known when each is taken.
    utilities: list[Utility]


class Draft:
    """Collects a file's variables and then their tables, and refuses what does not add up."""

    def __init__(self) -> None:
        self.states: dict[str, tuple[str, ...]] = {}
        self._nodes: dict[str, Node] = {}
        self._variables: dict[str, Variable | None] = {}
        self._decisions: dict[str, tuple[str, ...]] = {}
        self._utilities: list[Utility] = []
        self._cells = 0

    def declare(self, name: str, states: Iterable[str], variable: Variable | None = None) -> None:
        if not name:
            raise InputError(_("A variable has no name."))
        if name in self.states:
            raise InputError(_("Two variables are called {name}.", name=name))
        if len(self.states) == MAX_VARIABLES:
            raise InputError(_("It has more than {limit:,} variables, which is the limit.", limit=MAX_VARIABLES))
        self.states[name], self._variables[name] = tuple(states), variable
        if not self.states[name]:
            raise InputError(_("{name} has no states.", name=name))

    def shape(self, name: str, parents: Sequence[str], own_axis: bool = True) -> tuple[int, ...]:
        """The shape of a table, checked against the limits before anything of that size is made."""
        family = (*parents, name) if own_axis else parents
        for member in family:
            if member not in self.states:
                raise InputError(
                    _(
                        "The table of {name} refers to {member}, which is not declared as a variable.",
                        name=name,
                        member=member,
                    )
                )
        if len(parents) > MAX_PARENTS:
            raise InputError(
                _(
                    "{name} has {parents} parents, and the limit is {limit}.",
                    name=name,
                    parents=len(parents),
                    limit=MAX_PARENTS,
                )
            )
        shape = tuple(len(self.states[member]) for member in family)
        if self._cells + math.prod(shape) > MAX_CELLS:
            raise InputError(
                _(
                    "With that of {name}, the tables pass the limit of {limit:,} probabilities.",
                    name=name,
                    limit=MAX_CELLS,
                )
            )
        return shape

    def define(self, name: str, parents: Sequence[str], values: Floats, title: str = "") -> None:
        """Add a table, with the node's own state varying fastest and its first parent's slowest."""
        shape = self.shape(name, parents)
        if name in self._nodes:
            raise InputError(_("{name} has two tables.", name=name))
        check_size(name, values, math.prod(shape))
        self._cells += values.size
        self._nodes[name] = Node(
            name, self.states[name], tuple(parents), values.reshape(shape), title, self._variables[name]
        )

    def decide(self, name: str, known: Sequence[str], title: str = "") -> None:
        """Make a declared variable a decision."""
        for parent in known:
            self.shape(name, [parent])
        size = len(self.states[name])
        self.define(name, (), np.full(size, 1 / size), title)
        self._decisions[name] = tuple(known)

    def value(self, name: str, parents: Sequence[str], values: Floats) -> None:
        """Add a utility node, with its last parent varying fastest."""
        shape = self.shape(name, parents, own_axis=False)
        if sum(utility.table.size for utility in self._utilities) + math.prod(shape) > MAX_VALUES:
            raise InputError(
                _("With those of {name}, the utilities pass the limit of {limit:,}.", name=name, limit=MAX_VALUES)
            )
        self._utilities.append(Utility(name, tuple(parents), check_size(name, values, math.prod(shape)).reshape(shape)))

    def finish_undefined(self, kinds: Mapping[str, str]) -> None:
        """For the nodes whose parents the file never gave. A decision needs none, but a utility needs its table."""
        for name, kind in kinds.items():
            if kind == "decision":
                self.decide(name, [])
            elif kind == "utility":
                raise InputError(_("{name} has no table.", name=name))

    def contents(self) -> Contents:
        for name in self.states:
            if name not in self._nodes:
                raise InputError(_("{name} has no table of probabilities.", name=name))
        return Contents([self._nodes[name] for name in self.states], self._decisions, self._utilities)


def assemble(nodes: Sequence[Node], exact: Mapping[str, Variable]) -> Network:
    """The network of these nodes. A title replaces an identifier wherever that leaves no doubt."""
    uses = Counter(name for node in nodes for name in {node.name, node.title})
    names = [node.title if node.title and uses[node.title] == 1 else node.name for node in nodes]
    variables = [
        exact.get(node.name) or replace(node.variable or Variable(name, node.states), name=name)
        for node, name in zip(nodes, names, strict=True)
    ]
    index = {node.name: place for place, node in enumerate(nodes)}
    parents = [tuple(index[parent] for parent in node.parents) for node in nodes]
    return Network(variables, parents, [node.table for node in nodes])


def check_size(name: str, values: Floats, size: int) -> Floats:
    if values.size != size:
        raise InputError(
            ngettext(
                "The table of {name} has {count} number where it needs {size:,}.",
                "The table of {name} has {count:,} numbers where it needs {size:,}.",
                values.size,
                name=name,
                size=size,
            )
        )
    return values


def read_numbers(name: str, text: str) -> Floats:
    words = text.replace(",", " ").split()
    try:
        return np.array(words, np.float64)
    except ValueError:
        odd = quoted(next(filterfalse(_is_number, words), text))
        raise InputError(_("The table of {name} holds {entry}, which is not a number.", name=name, entry=odd)) from None


def _is_number(word: str) -> bool:
    with suppress(ValueError):
        float(word)
        return True
    return False


def write_rows(table: Floats, separator: str = " ") -> list[str]:
    """Each row of a table, in as many digits as it takes to read back the very same numbers."""
    return [separator.join(map(repr, row)) for row in table.reshape(-1, table.shape[-1]).tolist()]


def nested(table: Floats, comma: str = "") -> str:
    """A table with a pair of brackets for each axis."""
    parts = [f"({row})" for row in write_rows(table, f"{comma} ")]
    for size in reversed(table.shape[:-1]):
        parts = ["(" + f"{comma}\n    ".join(parts[start : start + size]) + ")" for start in range(0, len(parts), size)]
    return parts[0]


def layers(nodes: Sequence[Node]) -> list[list[Node]]:
    """The nodes, each in a later layer than its parents."""
    place = {node.name: index for index, node in enumerate(nodes)}
    sorter = graphlib.TopologicalSorter({place[node.name]: [place[name] for name in node.parents] for node in nodes})
    sorter.prepare()
    found = []
    while ready := sorter.get_ready():
        found.append([nodes[index] for index in sorted(ready)])
        sorter.done(*ready)
    return found


def unknown_state(name: str, state: str) -> InputError:
    return InputError(
        _("The table of {name} refers to {state}, which is not one of its states.", name=name, state=state)
    )


def not_discrete(cause: str) -> InputError:
    return InputError(_("{cause} Only discrete networks that do not run over time can be opened.", cause=cause))
