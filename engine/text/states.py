"""The names that we give to states. They are stored in English, and shown in the reader's language."""

import re
from functools import cache

from engine.text.catalogue import ENGLISH, N_context, _, language

_NUMBER = r"-?(?:\d[\d.e+-]*|inf)"
_FORMS = {
    re.compile(rf"(?P<low>{_NUMBER}) to (?P<high>{_NUMBER})"): N_context("state", "{low} to {high}"),
    re.compile(rf"up to (?P<high>{_NUMBER})"): N_context("state", "up to {high}"),
    re.compile(rf"over (?P<low>{_NUMBER})"): N_context("state", "over {low}"),
    re.compile(r"\(missing\)"): N_context("state", "(missing)"),
    re.compile(r"other"): N_context("state", "other"),
    re.compile(r"no"): N_context("state", "no"),
    re.compile(r"yes"): N_context("state", "yes"),
}
_NUMBERED = re.compile(r"(.+?)( \(\d+\))?", re.DOTALL)  # As `free_name` tells ours from a user's.


def own_label(state: str) -> str:
    """How to show a state that we named. `Variable.is_ours` knows which those are."""
    if language() == ENGLISH or not (parts := _NUMBERED.fullmatch(state)):
        return state
    for form, template in _FORMS.items():
        if found := form.fullmatch(parts[1]):
            return _(template, **found.groupdict()) + (parts[2] or "")
    return _calendar(language()).get(state, state)


@cache
def _calendar(code: str) -> dict[str, str]:
    """The months and weekdays, by their English names."""
    from babel.dates import get_day_names, get_month_names

    return {
        name: names(locale=code)[number]
        for names in (get_month_names, get_day_names)
        for number, name in names(locale=ENGLISH).items()
    }
