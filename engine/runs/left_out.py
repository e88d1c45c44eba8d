"""Settings that name a column which was left out automatically. The refusal says why it was."""

from collections.abc import Iterable
from itertools import chain

from engine.data import Study
from engine.errors import InputError
from engine.settings import Settings
from engine.text import _, paragraph, quoted

MOST_EXPLAINED = 5


def named_by_rules(settings: Settings) -> list[str]:
    order = settings.order if isinstance(settings.order, tuple) else ()
    target = () if settings.target is None else (settings.target,)
    return list(chain(target, *settings.required, *settings.forbidden, *settings.tiers, order))


def named_by_graph(settings: Settings) -> list[str]:
    """A variable whose states are declared needs no column."""
    return [name for edge in settings.graph or () for name in edge if name not in settings.states]


def refuse_left_out(study: Study, named: Iterable[str]) -> None:
    missing = [name for name in dict.fromkeys(named) if name in study.advice and name not in study.variables]
    if not missing:
        return
    sentences = [
        _("The settings name {column}, which was left out. {reason}", column=quoted(name), reason=study.advice[name])
        for name in missing[:MOST_EXPLAINED]
    ]
    if set(missing) <= set(study.candidates):
        sentences.append(_("To use such a column anyway, choose it as a variable (variables)."))
    raise InputError(paragraph(sentences))
