"""A column once it is understood: numbers, or categories."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.data.threads import once
from engine.libraries import pd
from engine.model.variable import Tick
from engine.model.weights import Weights, count_cases
from engine.settings.data import DatePart
from engine.text import Note, spell

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

_FEW_LABELS = 8  # With no more, comparing the codes with each in turn is faster than `bincount`.
_MOST_MASS = 1 << 30  # Its square must fit 64 bits.
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def tidy(text: str) -> str:
    """The text without the differences that a reader cannot see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


def fold(text: str) -> str:
    """What two spellings of one category have in common."""
    text = tidy(unicodedata.normalize("NFKC", text)).casefold().translate(_PLAIN_PUNCTUATION)
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


@dataclass(frozen=True, eq=False, kw_only=True)
class _History:
    remarks: tuple[Note, ...] = ()  # What was decided in reading the column.
    missing_codes: tuple[str, ...] = ()
    date_part: DatePart | None = None
    tick: Tick | None = None
    unreadable: int = 0  # Blanks that held something which could not be read. They must not be filled in.
    doubt: Note | None = None  # What the user must settle before it can be used. `check_settled` adds its name.
    weights: Weights | None = None  # Those of its table's rows.

    @property
    def repeats(self) -> Integers | None:
        """The cases in each row; None if each is one."""
        return self.weights.repeats if self.weights else None

    def _weights_of(self, rows: Integers) -> Weights | None:
        return self.weights.take(rows) if self.weights else None


@dataclass(frozen=True, eq=False)
class Numbers(_History):
    values: Floats  # NaN where blank.

    def __len__(self) -> int:
        return len(self.values)

    @once
    def tally(self) -> tuple[Floats, Integers]:
        """The distinct values, ascending, and the cases that hold each."""
        if self.repeats is not None:
            values, places = np.unique(self.values[~self.blank], return_inverse=True)
            return values, np.bincount(places, self.repeats[~self.blank]).astype(np.int64)
        ascending = np.sort(self.values)[: len(self) - self.blanks]
        changes = np.ones(len(ascending) + 1, dtype=bool)
        np.not_equal(ascending[1:], ascending[:-1], out=changes[1:-1])
        edges = np.flatnonzero(changes)
        return ascending.take(edges[:-1]), edges[1:] - edges[:-1]

    @once
    def masses(self) -> Integers:
        """The weight of each distinct value, in any unit. Shares and means go by this, and rarity by the cases."""
        if not (self.weights and self.weights.survey):
            return self.tally[1]
        known = ~self.blank
        in_parts = self.weights.in_parts(_MOST_MASS)[0]
        return np.bincount(np.searchsorted(self.tally[0], self.values[known]), in_parts[known]).astype(np.int64)

    @property
    def cases(self) -> int:
        return self.weights.cases if self.weights else len(self)

    @property
    def blank_cases(self) -> int:
        return self.blanks if self.repeats is None else count_cases(self.blank, self.weights)

    @property
    def distinct(self) -> int:
        return len(self.tally[0])

    @once
    def whole(self) -> bool:
        return bool((np.floor(self.tally[0]) == self.tally[0]).all())

    @property
    def blank(self) -> Mask:
        return np.isnan(self.values)

    @once
    def blanks(self) -> int:
        return int(np.count_nonzero(self.blank))

    def take(self, rows: Integers) -> Self:
        return replace(self, values=self.values[rows], weights=self._weights_of(rows))

    def as_categories(self) -> "Categories":
        values = self.tally[0]
        codes = np.where(self.blank, -1, np.searchsorted(values, self.values))
        return Categories(codes, tuple(spell(value) for value in values), ordered=True, weights=self.weights)

    def to_pandas(self) -> "pd.Series[Any]":
        exact = self.whole and not self.blanks and np.abs(self.values).max(initial=0) < 2**53
        return pd.Series(self.values.astype(np.int64) if exact else self.values)


@dataclass(frozen=True, eq=False)
class Categories(_History):
    codes: Integers  # Positions in `labels`; -1 where blank.
    labels: tuple[str, ...]
    ordered: bool = False  # Whether the order of `labels` means something.
    dates: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    @once
    def counts(self) -> list[int]:
        """The cases that hold each label."""
        if self.repeats is None and len(self.labels) <= _FEW_LABELS:
            return [int(np.count_nonzero(self.codes == code)) for code in range(len(self.labels))]
        counts: list[int] = np.bincount(self.codes + 1, self.repeats, len(self.labels) + 1).astype(np.int64).tolist()
        return counts[1:]

    @property
    def masses(self) -> Floats:
        """The weight of each label, in any unit."""
        if not (self.weights and self.weights.survey):
            return np.array(self.counts, np.float64)
        return np.bincount(self.codes + 1, self.weights.values, len(self.labels) + 1)[1:].astype(np.float64)

    @property
    def cases(self) -> int:
        return self.weights.cases if self.weights else len(self)

    @property
    def blank_cases(self) -> int:
        return self.cases - sum(self.counts)

    @once
    def distinct(self) -> int:
        return len(self.labels) - self.counts.count(0)

    @property
    def blank(self) -> Mask:
        return self.codes < 0

    @once
    def blanks(self) -> int:
        return self.blank_cases if self.repeats is None else int(np.count_nonzero(self.blank))

    def take(self, rows: Integers) -> Self:
        return replace(self, codes=self.codes[rows], weights=self._weights_of(rows))

    def as_categories(self) -> Self:
        return self

    def relabel(self, labels: Sequence[str | None]) -> Self:
        """Give each label a new one. Those given the same are merged, and those given None become blank."""
        positions: dict[str, int] = {}
        moves = [-1 if label is None else positions.setdefault(label, len(positions)) for label in labels]
        return replace(self, codes=np.array([*moves, -1], dtype=np.int32)[self.codes], labels=tuple(positions))

    def to_pandas(self) -> "pd.Series[Any]":
        series = pd.Series(pd.Categorical.from_codes(self.codes, pd.Index(self.labels, dtype="str"), self.ordered))
        return series if self.ordered else series.astype("str")


Column = Numbers | Categories


def stack(columns: Sequence[Column]) -> Column:
    """One column with the rows of all. Those that are not all blank must be of one type."""
    filled = [column for column in columns if column.distinct] or columns[:1]
    first = replace(filled[0], unreadable=sum(column.unreadable for column in columns), weights=_stack_weights(columns))
    if isinstance(first, Numbers):
        values = [part.values if isinstance(part, Numbers) else np.full(len(part), np.nan) for part in columns]
        return replace(first, values=np.concatenate(values))
    labels: list[str] = []
    codes = []
    for part in columns:
        if not part.distinct:
            codes.append(np.full(len(part), -1))
            continue
        assert isinstance(part, Categories)
        codes.append(np.where(part.blank, -1, part.codes.astype(np.int32) + len(labels)))
        labels += part.labels
    return replace(first, codes=np.concatenate(codes), labels=tuple(labels)).relabel(labels)


def _stack_weights(columns: Sequence[Column]) -> Weights | None:
    kind = next((column.weights.kind for column in columns if column.weights), None)
    if kind is None:
        return None
    return Weights(np.concatenate([own.weights.values if own.weights else np.ones(len(own)) for own in columns]), kind)


def with_weights(columns: Mapping[str, Column], weights: Weights | None) -> dict[str, Column]:
    return {name: replace(column, weights=weights) for name, column in columns.items()}


def weights_of(columns: Mapping[str, Column]) -> Weights | None:
    """Every column of a table has the same."""
    return next(iter(columns.values())).weights


def take_rows(columns: Mapping[str, Column], rows: Integers, counts: Integers | None = None) -> dict[str, Column]:
    """Some rows of a table. Where rows have counts, `counts` may take only so many of each one's cases."""
    weights = weights_of(columns)
    if weights is None:
        return {name: column.take(rows) for name, column in columns.items()}
    weights = weights.take(rows) if counts is None else Weights(counts.astype(np.float64), "counts")
    return with_weights({name: column.take(rows) for name, column in with_weights(columns, None).items()}, weights)
