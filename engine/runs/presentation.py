"""The user's own words for a run. They change what is shown, and never an answer."""

from collections.abc import Collection, Sequence
from typing import Self

from engine.errors import InputError
from engine.settings.base import Checked
from engine.text import _


class Presentation(Checked):
    """Saved with the run. Whatever is left empty is chosen for the user.

    Example:
        >>> Presentation(short_names={"living_area_sqft": "Area"}).short("living_area_sqft")
        'Area'
    """

    name: str = ""  # Of the run, in lists of runs.
    title: str = ""  # Of the simple view.
    variables: tuple[str, ...] = ()  # Those that the simple view offers.
    target: str | None = None  # With the state and the scale, the question that the title is about.
    state: str | None = None
    scale: str | None = None
    short_names: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)

    def short(self, variable: str) -> str:
        """What to call a variable where room is short."""
        return self.short_names.get(variable, variable)

    def with_short_names(self, short_names: dict[str, str], variables: Sequence[str]) -> Self:
        """A copy with these short names too. An empty one is taken away, and no two `variables` may read the same."""
        tidied = {name: " ".join(short.split()) for name, short in (self.short_names | short_names).items()}
        changed = self.but(short_names={name: short for name, short in tidied.items() if short not in ("", name)})
        for name in variables:
            short = changed.short_names.get(name)
            if short and any(short in (other, changed.short(other)) for other in variables if other != name):
                raise InputError(_("Two variables would be called {name}. Choose another short name.", name=short))
        return changed

    def carried_to(self, variables: Collection[str]) -> Self:
        """What applies to another run with these variables. The name stays with the run that was given it.

        A short name that is now the name of a variable is dropped.
        """
        offered = [name for name in self.variables if name in variables]
        same_subject = self.target in variables if self.target else bool(offered or not self.variables)
        question = {"title": self.title, "target": self.target, "state": self.state, "scale": self.scale}
        return self.of(
            **(question if same_subject else {}),
            variables=offered if same_subject else (),
            short_names={
                name: short for name, short in self.short_names.items() if name in variables and short not in variables
            },
        )
