"""Every variable's states as far as the search has got, and what the rows say of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.data.columns.column import Mask
from engine.progress import Progress
from engine.states.counting import Positions, new_sample
from engine.states.cuts import best_cuts
from engine.states.evidence import Evidence, Question, weigh
from engine.states.groups import best_groups
from engine.states.levels import CategoryLevels, Levels, NumberLevels
from engine.states.profiles import Profiles, Term, count_profiles

FALSE_ALARMS = 0.005  # The chance that one round of tests finds a dependence among independent columns.
FIXED = range(0)


@dataclass(eq=False)
class Choice:
    """One variable's states."""

    levels: Levels
    allowed: range  # How many states the search may give it.
    recut: bool  # Whether its starting states are bins. Otherwise they are values or categories.
    codes: CategoryLevels | None = None  # Its levels, should its many numbers turn out to be codes.
    states: Positions = field(init=False)  # Of each level.
    kept: Mask = field(init=False)  # The cuts that stay whatever the graph.
    lean: bool = False  # Whether it is to have no other cuts than those.
    partners: list[int] = field(default_factory=list)  # The variables that it depends on most clearly.
    sure_partners: list[int] = field(default_factory=list)  # Those of them that are beyond doubt.

    def __post_init__(self) -> None:
        self.states = self.levels.start
        self.kept = np.zeros(self.levels.count - 1, bool)

    def best_states(self, profiles: Profiles) -> Positions:
        """Neighbouring numbers are joined, or any categories."""
        if isinstance(self.levels, NumberLevels):
            return best_cuts(self.levels, profiles, self.allowed, self.kept)
        groups = best_groups(profiles, self.allowed[-1])
        return groups if groups.any() else self.states


class Draft:
    """Variables must be numbered in the order of their names, so that the order of the columns has no effect."""

    def __init__(self, choices: Sequence[Choice], progress: Progress) -> None:
        self.choices, self.progress = choices, progress
        count, rows, self.weights = len(choices), len(choices[0].levels.of_rows), choices[0].levels.weights
        self.sample = new_sample(np.empty((count, rows), np.uint8), np.empty(count, np.int64), self.weights)
        for variable, choice in enumerate(choices):
            self.set(variable, choice.states)
        self.alpha = FALSE_ALARMS / (count * (count - 1))
        self.link_price = math.log(count) + math.log(self.weights.worth if self.weights else rows) / 2

    def free(self) -> list[int]:
        """The variables whose states may change."""
        return [variable for variable, choice in enumerate(self.choices) if choice.allowed]

    def set(self, variable: int, states: Positions) -> None:
        choice = self.choices[variable]
        choice.states = states
        self.sample.codes[variable] = choice.levels.codes(states)
        self.sample.sizes[variable] = states.max() + 1 + choice.levels.rest_apart

    def weigh(self, variable: int, questions: Sequence[Question]) -> Evidence:
        self.progress.check()
        return weigh(self.sample, self.choices[variable].levels, self.choices[variable].states, questions)

    def profiles(self, variable: int, terms: Iterable[Term]) -> Profiles:
        self.progress.check()
        return count_profiles(self.sample, self.choices[variable].levels, terms)

    def pair_profiles(self, variable: int, partners: Iterable[int]) -> Profiles:
        return self.profiles(variable, [Term((partner,)) for partner in partners])

    def keep_cuts_for(self, variable: int, terms: Sequence[Term]) -> None:
        """Add the one or two cuts that these terms alone call for. They then stay whatever the graph."""
        choice = self.choices[variable]
        if terms:
            assert isinstance(choice.levels, NumberLevels)
            bins = range(1, min(int(choice.kept.sum()) + 3, choice.allowed[-1]) + 1)
            choice.kept = np.diff(best_cuts(choice.levels, self.profiles(variable, terms), bins, choice.kept)) > 0
            self.set(variable, np.append(0, np.cumsum(choice.kept | (np.diff(choice.states) > 0))))
