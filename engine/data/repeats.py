"""New cases that a run seems to have already. They would pass for twice the evidence."""

import numpy as np

from engine.data.additions import Addition
from engine.data.columns.column import Numbers, stack, with_weights
from engine.data.encode.states import Codes
from engine.data.scales.study import Study
from engine.libraries import pd
from engine.model.encoded import Encoded
from engine.text import Note

FEWEST_TOLD_APART = 20  # Fewer rows than this may well repeat earlier ones by chance.
BEYOND_CHANCE = 3  # Times as many repeats as fresh rows would bring.
TOO_UNLIKELY = 1e-9


def repeats(study: Study, scale: str, old: Encoded, new: Addition) -> list[Note]:
    """`old` are the states of the scale's rows."""
    if new.weights is None:
        if _is_stretch_of(new.codes, old.codes):
            return [Note.of("added_before")]
        if _is_stretch_of(old.codes, new.codes):
            return [Note.of("old_among_new")]
    elif old.weights and np.array_equal(old.codes, new.codes) and np.array_equal(old.weights.given, new.weights.given):
        return [Note.of("added_before")]
    count = _unique_rows_again(study, scale, new)
    return [Note.of("some_added_before", count=count)] if count else []


def _is_stretch_of(part: Codes, whole: Codes) -> bool:
    varied = (part != part[:, :1]).any(axis=0).sum() >= FEWEST_TOLD_APART / 2
    return bool(varied) and part.shape[1] >= FEWEST_TOLD_APART and part.T.tobytes() in whole.T.tobytes()


def _unique_rows_again(study: Study, scale: str, new: Addition) -> int:
    """How many rows that were one of a kind come again, in any order; 0 if chance explains them.

    By Good and Turing's rule, a fresh row is of such a kind as often as an old row is one of a pair.
    """
    before = with_weights(study.tables[scale], None) | study.positions[scale].columns
    after = with_weights(new.columns, None) | new.positions.columns
    stacked = [stack([column, after[name]]) for name, column in before.items() if not after[name].blank.all()]
    if not stacked:
        return 0
    values = pd.DataFrame(dict(enumerate(own.values if isinstance(own, Numbers) else own.codes for own in stacked)))
    kinds = values.groupby(list(values), dropna=False, sort=False).ngroup().to_numpy()
    old_kinds, new_kinds = np.split(kinds, [study.rows(scale)])
    sizes = np.bincount(old_kinds, minlength=len(kinds))
    again = int((sizes[np.unique(new_kinds)] == 1).sum())
    by_chance = len(new_kinds) * 2 * (int((sizes == 2).sum()) + 1) / len(old_kinds)
    if again < FEWEST_TOLD_APART:
        return 0
    all_again = again == (sizes == 1).sum() and (1 - np.exp(-by_chance / again)) ** again < TOO_UNLIKELY
    return again if all_again or again >= BEYOND_CHANCE * by_chance else 0
