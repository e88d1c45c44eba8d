"""Recognise dates, and turn them into a year, a month or a weekday."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.columns.column import Categories, Column, Floats, Numbers
from engine.libraries import pd
from engine.settings.data import DatePart
from engine.text import Note

MONTHS = ("January", "February", "March", "April", "May", "June", "July",
          "August", "September", "October", "November", "December")  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SAMPLE = 30
# pandas also reads "May", "12:30" and "18-29" as dates. A date has three parts, or a month and a full year.
_SHAPE = re.compile(
    r"\d{4}[-/.]\d+[-/.]\d+|\d\d?([-/])\w+\1\d\d(?:\d\d)?|\d+\.\d+\.\d{4}|\d{4}-\d\d|\d{8}|.*[a-zA-Z]{3}.* \d{4}"
)
_CHINESE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月(?: ?(\d\d?) ?[日号])?.*")
_AFTER_DATE = re.compile(
    r"(?<=\d)(?:,?[T ]\d\d?[:.]\d\d.*|\s*[(（]?(?:周|星期).*| \(?(?:[A-Z][a-z]+day|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\)?)$"
)
_FIRST = re.compile(r"\d\d?(?=[-/.]\d)")  # The day, or else the month.
_CLOCK = re.compile(r"(?:^|[T\s])(\d\d?)[:.时](\d\d)(?:[:.分](\d\d(?:\.\d+)?))?(?![\d.])\s*([aApP](?=\.?[mM]))?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_SERIAL = re.compile(r"([2-5]\d{4})(?:\.\d+)?")


def _day(label: str) -> str:
    """The label without its time and its weekday; empty if it cannot be a date."""
    if chinese := _CHINESE.fullmatch(label):
        return f"{chinese[1]}-{chinese[2]}-{chinese[3] or 1}"
    day = _AFTER_DATE.sub("", label)
    return day if len(day) < 40 and _SHAPE.fullmatch(day) else ""


def _read(days: Sequence[str], day_first: bool) -> pd.DatetimeIndex:
    texts = pd.Index(list(days), dtype="str")
    by_year = pd.to_datetime(texts.where(texts.str.match(r"\d{4}")), format="mixed", errors="coerce")
    others = pd.to_datetime(texts.where(by_year.isna()), format="mixed", dayfirst=day_first, errors="coerce")
    dates = by_year.where(by_year.notna(), others)
    return pd.DatetimeIndex(dates.where((dates.year >= 1600) & (dates.year < 2200)))


def look_like_dates(labels: Sequence[str]) -> bool:
    if not any(_day(label) for label in labels[:_SAMPLE] if len(label) > 5 and not label.isalpha()):
        return False
    sample = sorted(labels)[len(labels) // _SAMPLE // 2 :: len(labels) // _SAMPLE + 1]
    return _read(list(map(_day, sample)), False).dropna().size >= 0.8 * len(sample)


def take_date_part(column: Categories, part: DatePart, day_first: bool | None) -> Column:
    """The time of day and its zone are ignored: a date is the one that is written."""
    days = column.relabel([_day(_from_serial(label)) for label in column.labels])
    by_day, by_month = _read(days.labels, True), _read(days.labels, False)
    if by_day.isna().all():
        return replace(column, doubt=Note.of("no_dates"))
    doubt = None
    if day_first is None:
        firsts = np.array([int(day[0]) if (day := _FIRST.match(label)) else 0 for label in days.labels])
        day_first = bool((by_day.notna() & (firsts > 12)).any())
        month_first = ((by_day.day > 12) & (firsts == by_day.month)).any()
        unsure = np.flatnonzero(by_day.notna() & (by_day != by_month))
        if day_first == month_first and len(unsure) and part != "year":
            doubt = Note.of("day_or_month", cell=days.labels[unsure[0]])
    dates = by_day if day_first else by_month
    parts = {"year": dates.year, "month": dates.month - 1, "weekday": dates.day_of_week}[part]
    values = np.append(parts.to_numpy(np.float64), np.nan)[days.codes]
    lost = int(np.isnan(values).sum()) - column.blanks
    remarks = (Note.of("not_dates", count=lost),) if lost else ()
    if part == "year":
        return Numbers(values, remarks=remarks, unreadable=lost, date_part=part)
    codes = np.nan_to_num(values, nan=-1).astype(np.int8)
    labels = MONTHS if part == "month" else WEEKDAYS
    return Categories(codes, labels, ordered=True, remarks=remarks, unreadable=lost, date_part=part, doubt=doubt)


def days_of(labels: Sequence[str], day_first: bool | None) -> Floats:
    """Each label as days since 1970, with the time of day; NaN if it is no date.

    Where the day could be the month, the reading that leaves the smaller gaps is taken.
    """
    if all(map(_ISO.match, labels[:_SAMPLE])):
        moments = pd.to_datetime(list(labels), format="ISO8601", errors="coerce", utc=True)
        if not moments.hasnans:
            return _since_1970(moments.tz_localize(None))
    codes, days = pd.factorize(np.array([_day(_from_serial(label)) for label in labels], dtype=object))
    orders = (False, True) if day_first is None else (day_first,)
    readings = [_since_1970(_read(days.tolist(), order)) for order in orders]
    best = min(readings, key=lambda own: np.square(np.diff(np.sort(own[~np.isnan(own)]))).sum())
    return best[codes] + clock_days(labels)


def clock_days(labels: Sequence[str]) -> Floats:
    """The time of day in each label, as a share of a day; 0 if it has none."""
    return np.array(list(map(_clock, labels)), dtype=np.float64)


def _clock(label: str) -> float:
    if _SERIAL.fullmatch(label):
        return float(label) % 1
    clock = _CLOCK.search(label)
    if clock is None:
        return 0
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] in "pP" else 0)
    return (hour + int(clock[2]) / 60 + float(clock[3] or 0) / 3600) / 24


def _since_1970(moments: pd.DatetimeIndex) -> Floats:
    days: Floats = (moments.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return days


def are_date_numbers(low: float, high: float) -> bool:
    """Whether numbers in this range could be dates, as a spreadsheet counts them or written like 20240131."""
    return 20_000 <= low <= high < 60_000 or 1900_01_01 <= low <= high <= 2100_12_31


def _from_serial(label: str) -> str:
    serial = _SERIAL.fullmatch(label)
    return str(np.datetime64("1899-12-30") + int(serial[1])) if serial else label
