"""Small pieces that every passage needs."""

from collections.abc import Iterable

from engine.inference.wording import describe_finding, named
from engine.model.variable import Variable
from engine.runs import Run
from engine.text import N_, _, joined

OBSERVATIONAL = N_(
    "The structure is observational. A link means that one variable depends on another in these data; "
    "it does not show that changing one would change the other."
)


def being(variable: Variable, state: str) -> str:
    return describe_finding(named(variable.name), variable.label(state))


def names_of(names: Iterable[str], most: int = 6) -> str:
    return joined(map(named, names), most)


def at_scale(run: Run, scale: str, sentence: str) -> str:
    """A sentence about one scale, which is named if there are others."""
    return _("At {scale}: {sentence}", scale=scale, sentence=sentence) if len(run.scales) > 1 else sentence
