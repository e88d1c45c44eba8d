"""What the analyst knows without the data: the graph, variables and their states, and lines of tables."""

from collections.abc import Collection
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from engine.settings.base import Checked
from engine.settings.data import MAX_STATES
from engine.settings.search import Edge
from engine.text import N_, _, joined

ROUNDING = 0.02  # How far from 1 a line of probabilities may sum: people and files often give two decimals.
MOST_CASES = 1e9  # An opinion that overrules the rows counts as so many.


class Opinion(Checked):
    """One line of a variable's table: its chances where its parents are in the `given` states.

    Example:
        >>> Opinion.of(variable="lung", given={"smoke": "yes"}, chances={"yes": 0.2, "no": 0.8}, cases=50).line
        'lung | smoke = yes'
    """

    variable: str
    given: dict[str, str] = Field(default_factory=dict)  # A state for each parent.
    chances: dict[str, float]  # A state that is left out has none.
    cases: float | None = Field(None, gt=0, le=MOST_CASES)  # What it is worth. With None, it overrules the rows.

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        total = sum(self.chances.values())
        if min(self.chances.values(), default=0) < 0:
            raise ValueError(_("The chances of {line} cannot be negative.", line=self.line))
        if abs(total - 1) > ROUNDING + 1e-9:
            raise ValueError(_("The chances of {line} add up to {total:.1%}, not 100%.", line=self.line, total=total))
        return self

    @property
    def line(self) -> str:
        given = ", ".join(f"{parent} = {state}" for parent, state in self.given.items())
        return f"{self.variable} | {given}" if given else self.variable

    @property
    def place(self) -> tuple[str, frozenset[tuple[str, str]]]:
        """The same for two opinions on one line."""
        return self.variable, frozenset(self.given.items())


class KnowledgeSettings(Checked):
    graph: tuple[Edge, ...] | None = Field(None, description=N_("Fit exactly these links, and search for none."))
    in_doubt: tuple[Edge, ...] = Field((), description=N_("Links of the given graph that may point the other way."))
    states: dict[str, tuple[str, ...]] = Field(
        default_factory=dict, description=N_("A variable's states. One that is not in the data rests on opinion alone.")
    )
    opinions: tuple[Opinion, ...] = Field((), description=N_("Lines of tables, with the cases that each is worth."))

    @field_validator("graph", "in_doubt")
    @classmethod
    def _each_once(cls, edges: tuple[Edge, ...] | None) -> tuple[Edge, ...] | None:
        return edges and tuple(sorted(set(edges)))

    @field_validator("states")
    @classmethod
    def _distinct(cls, declared: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        for name, states in declared.items():
            if not name.strip():
                raise ValueError(_("A variable has no name."))
            if not (all(states) and 0 < len(set(states)) == len(states) <= MAX_STATES):
                raise ValueError(_("{name} needs up to {most} states, each named once.", name=name, most=MAX_STATES))
        return declared

    @field_validator("opinions")
    @classmethod
    def _one_for_each_line(cls, opinions: tuple[Opinion, ...]) -> tuple[Opinion, ...]:
        latest = {own.place: own for own in opinions}
        if twice := [own.line for own in opinions if latest[own.place] is not own]:
            raise ValueError(_("There is more than one opinion on {lines}.", lines=joined(twice)))
        return opinions

    def without_knowledge(self) -> Self:
        return self.but(graph=None, in_doubt=(), states={}, opinions=())

    def _graph_about(self, names: Collection[str]) -> Self:
        known = {*names, *self.states}
        if not self.graph or all(map(known.issuperset, self.graph)):
            return self
        return self.but(graph=[edge for edge in self.graph if known.issuperset(edge)])

    def _knowledge_renamed(self, current: str, new: str) -> Self:
        def renamed(name: str) -> str:
            return new if name == current else name

        def with_new_keys(by_name: dict[str, Any]) -> dict[str, Any]:
            return {renamed(name): value for name, value in by_name.items()}

        opinions = [own.but(variable=renamed(own.variable), given=with_new_keys(own.given)) for own in self.opinions]
        return self.but(states=with_new_keys(self.states), opinions=opinions)
