"""Find when a table's rows were observed. Dates become days since 1970."""

import re
from collections.abc import Mapping

import numpy as np

from engine.data.columns.choose import holds_dates
from engine.data.columns.column import Categories, Column, Floats, Numbers
from engine.data.columns.dates import clock_days, days_of
from engine.data.columns.table import RawTable
from engine.data.columns.understand import check_settled
from engine.data.words import bare, lines, words
from engine.errors import InputError
from engine.libraries import pd
from engine.text import _

_FEW_TIMES = 12  # Fewer are waves of a survey: too few for a series, and better taken as a variable.
_OF_A_PERSON = re.compile(r"birth|born|(?<![a-z])dob(?![a-z])|出生|生日", re.IGNORECASE)
_CLOCK = re.compile(r"\d\d?(:\d\d|\.\d\d\.\d\d).*")


def find_time(
    table: RawTable, columns: Mapping[str, Column], day_first: bool | None
) -> tuple[tuple[str, ...], Floats] | None:
    """The columns that date the rows, and each row's time. Of several dates, the plainest name and the fullest wins."""
    dated = [name for name, column in columns.items() if column.date_part or holds_dates(name, column)]
    dated = [name for name in dated if not _OF_A_PERSON.search(name)]
    dated.sort(key=lambda name: (bare(name) not in words("times"), columns[name].blanks, name))
    for name in dated:
        names, days = _with_clock((name,), _dates(table, name, day_first), columns)
        if _is_a_series(days):
            return names, days
    if parts := _from_parts(columns):
        names, days = _with_clock(*parts, columns)
        if _is_a_series(days):
            return names, days
    return None


def named_time(
    table: RawTable, columns: Mapping[str, Column], name: str, day_first: bool | None, varying: bool = True
) -> tuple[tuple[str, ...], Floats]:
    """The time that a column of dates, numbers or ordered categories gives. It may have to be `varying`."""
    column = columns[name]
    if column.date_part or holds_dates(name, column):
        names, times = _with_clock((name,), _dates(table, name, day_first), columns)
    elif isinstance(column, Numbers):
        check_settled(table.name, name, column)
        names, times = (name,), _from_numbers(column)
    elif column.ordered:
        names, times = (name,), np.where(column.blank, np.nan, column.codes)
    else:
        names, times = (name,), _dates(table, name, day_first)
    if varying and len(pd.unique(times[~np.isnan(times)])) < 2:
        raise InputError(_('"{name}" cannot be the time, as it does not hold different dates or numbers.', name=name))
    return names, times


def _is_a_series(days: Floats) -> bool:
    known = days[~np.isnan(days)]
    return len(known) > len(days) / 2 and len(pd.unique(known)) >= _FEW_TIMES


def _dates(table: RawTable, name: str, day_first: bool | None) -> Floats:
    """From the cells as they were written, since a variable may have kept only the month."""
    if (name, day_first) not in table.days:
        written = table.columns[name].as_categories()
        table.days[name, day_first] = np.append(days_of(written.labels, day_first), np.nan)[written.codes]
    return table.days[name, day_first]


def _from_numbers(column: Numbers) -> Floats:
    """Months written like 202412, and days like 20241231, would leave a gap at each new year."""
    values = column.tally[0]
    if not (column.whole and len(values)):
        return column.values
    if values[0] >= 1800_01 and values[-1] <= 2200_12 and np.isin(values % 100, range(1, 13)).all():
        months: Floats = column.values // 100 * 12 + column.values % 100
        return months
    if values[0] >= 1800_01_01 and values[-1] <= 2200_12_31:
        written = column.as_categories()
        if not np.isnan(days := days_of(written.labels, None)).any():
            return np.append(days, np.nan)[written.codes]
    return column.values


def _named(columns: Mapping[str, Column], line: str) -> str | None:
    return min((name for name in columns if bare(name) in line.split("|")), default=None)


def _within(column: Column, low: int, high: int) -> bool:
    if not isinstance(column, Numbers) or not column.distinct:
        return False
    return column.whole and bool(low <= column.tally[0][0] and column.tally[0][-1] <= high)


def _from_parts(columns: Mapping[str, Column]) -> tuple[tuple[str, ...], Floats] | None:
    """A date that is spread over a year, a month and perhaps a day."""
    parts = {}
    for line, limits in zip(lines("calendar"), [(1600, 2200), (1, 12), (1, 31)], strict=False):
        name = _named(columns, line)
        if name is None or not isinstance(column := columns[name], Numbers) or not _within(column, *limits):
            break
        parts[name] = column.values
    if len(parts) < 2:
        return None
    year, month, *day = parts.values()
    months = (year - 1970) * 12 + month - 1
    firsts = np.nan_to_num(months).astype("datetime64[M]").astype("datetime64[D]").astype(np.float64)
    return tuple(parts), np.where(np.isnan(months), np.nan, firsts + (day[0] - 1 if day else 0))


def _with_clock(names: tuple[str, ...], days: Floats, columns: Mapping[str, Column]) -> tuple[tuple[str, ...], Floats]:
    """Add the time of day, where it has a column of its own."""
    name = _named({name: own for name, own in columns.items() if name not in names}, lines("calendar")[3])
    if name is None or np.nanmax(days % 1, initial=0) > 0:
        return names, days
    clock = columns[name]
    if isinstance(clock, Categories) and not clock.dates and all(map(_CLOCK.fullmatch, clock.labels[:30])):
        return (*names, name), days + np.append(clock_days(clock.labels), 0)[clock.codes]
    if isinstance(clock, Numbers) and bare(name) not in words("times") and _within(clock, 0, 24):
        return (*names, name), days + np.nan_to_num(clock.values) / 24
    return names, days
