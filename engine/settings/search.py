"""Settings of the structure search. Each description is also the help of a command flag."""

from collections.abc import Collection
from typing import Literal, Self, get_args

from pydantic import Field

from engine.errors import InputError
from engine.settings.base import Checked
from engine.text import N_, _, joined

Algorithm = Literal["order", "hill-climb", "k2", "pc"]
Score = Literal["sparse-aic", "bic", "aic", "k2", "bdeu"]
OrderRule = Literal["columns", "mutual-information", "spanning-tree"]
EdgeRule = Literal["require", "forbid", "reverse", "free"]
TargetKind = Literal["outcome", "cause"]
Edge = tuple[str, str]

MAX_PARENTS = 12


class SearchSettings(Checked):
    """`None` means automatic."""

    target: str | None = Field(None, description=N_("The variable to explain. States and links serve it first."))
    target_is: TargetKind = Field(
        "outcome", description=N_("An outcome has no link out of it. A cause, as in diagnosis, has none into it.")
    )
    responses_last: bool | None = Field(
        None, description=N_("Links lead into responses, not out to other variables, unless the data clearly disagree.")
    )
    algorithm: Algorithm | None = Field(None, description=N_("How to search for the graph."))
    score: Score | None = Field(None, description=N_("What the search maximises."))
    further_links: bool | None = Field(
        None, description=N_("After the search, add the modest links that tables which borrow strength can afford.")
    )
    max_parents: int | None = Field(None, ge=0, le=MAX_PARENTS, description=N_("Most parents a variable may have."))
    max_iterations: int | None = Field(None, ge=0, description=N_("Most steps in one hill climb; 0 for no limit."))
    min_improvement: float | None = Field(None, ge=0, description=N_("Gain that a step must exceed."))
    restarts: int | None = Field(None, ge=1, le=1000, description=N_("Independent searches for each scale."))
    order: OrderRule | tuple[str, ...] | None = Field(
        None, description=N_("K2's order of variables, or a rule that makes one. It limits hill climbing too.")
    )
    min_gain_share: float = Field(
        0, ge=0, lt=1, description=N_("Drop links that gain under this share of the largest.")
    )
    equivalent_sample_size: float = Field(1, ge=1e-3, le=1e6, description=N_("The weight of BDeu's prior, in rows."))
    alpha: float = Field(0.01, gt=0, lt=1, description=N_("Significance level of PC's tests."))
    required: tuple[Edge, ...] = Field((), description=N_("Links that must be in the graph."))
    forbidden: tuple[Edge, ...] = Field((), description=N_("Links that may not be in the graph."))
    tiers: tuple[tuple[str, ...], ...] = Field(
        (), description=N_("Groups of variables; no link leads to an earlier one.")
    )
    seed: int = Field(0, ge=0, description=N_("Seed of all random choices."))

    @property
    def derived_from(self) -> dict[str, list[str]]:
        """All the columns that each derived column rests on."""
        return {}

    def about(self, names: Collection[str]) -> Self:
        """The same settings for these variables only: constraints on any others are dropped."""
        known, order = set(names), self.order
        if not (self.target or self.required or self.forbidden or self.tiers or isinstance(order, tuple)):
            return self
        if isinstance(order, tuple):
            order = tuple(name for name in order if name in known) if known.issubset(order) else None
        return self.but(
            target=self.target if self.target in known else None,
            order=order,
            required=[edge for edge in self.required if known.issuperset(edge)],
            forbidden=[edge for edge in self.forbidden if known.issuperset(edge)],
            tiers=[[name for name in tier if name in known] for tier in self.tiers],
        )

    def with_edge(self, parent: str, child: str, rule: EdgeRule) -> Self:
        """The settings with one rule for this pair, in place of any it had. `forbid` bars both directions."""
        if rule not in get_args(EdgeRule):
            raise InputError(
                _("There is no rule called {name}. The rules are {known}.", name=rule, known=joined(get_args(EdgeRule)))
            )
        pair = [(parent, child), (child, parent)]
        required = [edge for edge in self.required if edge not in pair]
        forbidden = [edge for edge in self.forbidden if edge not in pair]
        required += {"require": pair[:1], "reverse": pair[1:]}.get(rule, [])
        return self.but(required=required, forbidden=forbidden + (pair if rule == "forbid" else []))
