"""Work out a formula for all rows at once.

simpleeval walks the tree, and knows only the kinds of node that are listed here. None of them reaches an attribute, an
item or a Python function by name, none loops, and every number is a float, so no result outgrows one column.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import reduce

import numpy as np
from simpleeval import FeatureNotAvailable, SimpleEval

from engine.data.columns.column import Categories, Column, Floats, Numbers, fold
from engine.data.columns.dates import days_of, take_date_part
from engine.data.columns.understand import check_settled
from engine.data.formulas import values
from engine.data.formulas.syntax import Formula, parse
from engine.data.formulas.values import Truth, Value
from engine.errors import InputError
from engine.libraries import pd
from engine.settings.formulas import tokens, written
from engine.text import _, joined, quoted, spell

MOST_SEARCHED = 10_000  # Labels, for a near spelling.
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ARGUMENTS = {"if": 3, "blank": 1, "fill": 2, "year": 1, "month": 1}


class Evaluator:
    """For one table, whose `columns` may be added to between formulas."""

    def __init__(self, columns: Mapping[str, Column], rows: int, day_first: bool | None = None) -> None:
        self._columns, self._rows, self._day_first = columns, rows, day_first
        # Each category that a formula names and the table lacks, with a sentence that says so. The caller decides.
        self.absent: dict[tuple[str, str], str] = {}
        self._days: dict[str, Floats] = {}
        self._labels: dict[str, dict[str, int]] = {}
        self._walker = SimpleEval(operators={}, functions={}, names={}, allowed_attrs={})
        self._walker.nodes = {
            ast.Name: self._named,
            ast.Constant: lambda node: Truth(np.array(float(node.value))),  # Only true and false are parsed as such.
            ast.UnaryOp: self._unary,
            ast.BinOp: self._arithmetic,
            ast.BoolOp: self._logic,
            ast.Compare: self._comparison,
            ast.IfExp: lambda node: self._choice(node, self._truth(node.test), node.body, node.orelse),
            ast.Call: self._call,
        }
        self._formula: Formula

    def column(self, text: str) -> Column:
        with self._working_on(text):
            return values.as_column(self._value(self._formula.tree), self._rows)

    def condition(self, text: str) -> Floats:
        """For each row 1, 0, or NaN where blanks leave it open."""
        with self._working_on(text):
            return np.broadcast_to(self._truth(self._formula.tree).values, self._rows)

    @contextmanager
    def _working_on(self, text: str) -> Iterator[None]:
        """A name with spaces or signs and no backticks fails in many ways, which all have the same cure."""
        try:
            self._formula = parse(text)
            with np.errstate(all="ignore"):
                yield
        except InputError:
            bare = re.sub(r"`[^`]*`?|\"[^\"]*\"|'[^']*'", "", text)
            unquoted = [name for name in self._columns if name in bare and len(tokens(name)) > 1]
            if not unquoted:
                raise
            name = written(max(unquoted, key=len))
            raise InputError(_("Put the name of this column in backticks: {name}.", name=name)) from None

    def _value(self, node: ast.expr) -> Value:
        try:
            value: Value = self._walker.eval(self._formula.text, node)
        except FeatureNotAvailable:
            raise self._not_allowed(node) from None
        return value

    def _part(self, node: ast.expr) -> str:
        return quoted(self._formula.part(node))

    def _not_allowed(self, node: ast.expr) -> InputError:
        return InputError(_("{part} is not something that a formula can hold.", part=self._part(node)))

    def _named(self, node: ast.Name) -> Value:
        token = self._formula.token(node)
        if token.kind == "number":
            return values.finite(float(token.value))
        if token.kind == "text":
            return token.value
        if token.value not in self._columns:
            raise self._no_column(token.value)
        column = self._columns[token.value]
        check_settled(_("The table"), token.value, column)
        if not column.distinct:  # It is of no type.
            return np.full(self._rows, np.nan)
        return column.values if isinstance(column, Numbers) else column

    def _no_column(self, name: str) -> InputError:
        if near := _near(name, list(self._columns)):
            names = joined(map(written, near), either=True)
            return InputError(_("There is no column {name}. Did you mean {names}?", name=quoted(name), names=names))
        return InputError(_("There is no column {name}. If it is a category, put it in quotes.", name=quoted(name)))

    def _numbers(self, node: ast.expr, value: Value | None = None) -> Floats:
        """Yes counts as 1, and no as 0."""
        value = self._value(node) if value is None else value
        if isinstance(value, np.ndarray):
            return value
        if truth := values.as_truth(value):
            return truth.values
        raise InputError(_("{part} holds text where numbers are needed.", part=self._part(node)))

    def _truth(self, node: ast.expr) -> Truth:
        """A bare 1 or "yes" is none, or `depth = 2 or 1` would hold in every row."""
        value = self._value(node)
        if (isinstance(value, Truth) or not _is_fixed(value)) and (truth := values.as_truth(value)):
            return truth
        raise InputError(_("{part} is not a condition. Compare it with something.", part=self._part(node)))

    def _unary(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return values.negated(self._truth(node.operand))
        return np.asarray(self._numbers(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1))

    def _arithmetic(self, node: ast.BinOp) -> Floats:
        first, second = self._value(node.left), self._value(node.right)
        if isinstance(node.op, ast.Sub) and (_is_dates(first) or _is_dates(second)):
            return values.finite(self._dates(node.left, first) - self._dates(node.right, second))
        numbers = self._numbers(node.left, first), self._numbers(node.right, second)
        return values.finite(values.ARITHMETIC[type(node.op)](*numbers))

    def _logic(self, node: ast.BoolOp) -> Truth:
        return reduce(values.both if isinstance(node.op, ast.And) else values.either, map(self._truth, node.values))

    def _comparison(self, node: ast.Compare) -> Truth:
        """As in 0 < a <= 5, each neighbouring pair must hold."""
        left, known, truths = node.left, self._operand(node.left), []
        for sign, right in zip(node.ops, node.comparators, strict=True):
            if isinstance(sign, ast.In | ast.NotIn):
                among = self._among(left, known, right.elts if isinstance(right, ast.List | ast.Tuple) else [right])
                truths.append(among if isinstance(sign, ast.In) else values.negated(among))
            else:
                other = self._operand(right)
                truths.append(self._pair(type(sign), left, known, right, other))
                left, known = right, other
        return reduce(values.both, truths)

    def _operand(self, node: ast.expr) -> Value:
        value = self._value(node)
        return values.tidied(value) if isinstance(value, np.ndarray) and not isinstance(node, ast.Name) else value

    def _pair(self, sign: type, left: ast.expr, first: Value, right: ast.expr, second: Value) -> Truth:
        if _is_dates(first) or _is_dates(second):
            return values.compared(sign, self._dates(left, first), self._dates(right, second))
        if sign not in (ast.Eq, ast.NotEq):
            return values.compared(sign, self._numbers(left, first), self._numbers(right, second))
        if isinstance(first, Categories) and isinstance(second, Categories):
            first, second = values.on_shared_labels(first, second)
            places = range(len(first.labels))
            return values.compared(sign, values.by_label(first, places), values.by_label(second, places))
        if _is_fixed(first) == _is_fixed(second):
            return values.compared(sign, self._numbers(left, first), self._numbers(right, second))
        same = self._among(left, first, [right]) if _is_fixed(second) else self._among(right, second, [left])
        return same if sign is ast.Eq else values.negated(same)

    def _among(self, node: ast.expr, value: Value, options: Sequence[ast.expr]) -> Truth:
        texts = list(map(self._fixed, options))
        if isinstance(value, Categories) and value.dates:
            value = self._dates(node, value)
            wanted = [float(self._dates(option, text)) for option, text in zip(options, texts, strict=True)]
        elif isinstance(value, Categories):
            matches = np.zeros(len(value.labels))
            matches[self._places(node, value, texts)] = 1
            return Truth(values.by_label(value, matches))
        else:
            value = self._numbers(node, value)
            wanted = list(map(_as_number, texts))
            for text in (text for text, number in zip(texts, wanted, strict=True) if np.isnan(number)):
                self.absent[self._part(node), text] = _(
                    "{part} holds numbers, so it is never {text}.", part=self._part(node), text=quoted(text)
                )
        return Truth(np.where(np.isnan(value), np.nan, np.isin(value, wanted)))

    def _fixed(self, node: ast.expr) -> str:
        value = self._operand(node)
        if isinstance(value, Categories) or not _is_fixed(value):
            raise InputError(
                _("A list holds numbers or texts in quotes, and {part} is neither.", part=self._part(node))
            )
        if isinstance(value, Truth):
            return "true" if value.values else "false"
        if isinstance(value, str) and not value.strip():
            raise InputError(_("Nothing equals a blank. To find blanks, write blank(column)."))
        return value if isinstance(value, str) else spell(float(value))

    def _places(self, node: ast.expr, column: Categories, texts: Sequence[str]) -> list[int]:
        """A text finds the label that is spelled just so, or else those that mean the same."""
        part = self._formula.part(node)
        if part not in self._labels:
            self._labels[part] = {label: place for place, label in enumerate(column.labels)}
        exact, searched = self._labels[part], column.labels[:MOST_SEARCHED]
        places = [exact[text] for text in texts if text in exact]
        others = [text for text in texts if text not in exact]
        meanings = list(map(_meaning, searched)) if others else []
        for text in others:
            meaning = _meaning(text)
            places += (alike := [place for place, own in enumerate(meanings) if own == meaning])
            if not alike and len(self.absent) < MOST_SEARCHED:
                self.absent[part, text] = _no_category(part, text, searched, suggest=len(self.absent) < 20)
        return places

    def _dates(self, node: ast.expr, value: Value) -> Floats:
        """Whole days since 1970."""
        if isinstance(value, Categories) and value.dates:
            if (part := self._formula.part(node)) not in self._days:
                check_settled(_("The table"), part, take_date_part(value, "month", self._day_first))
                self._days[part] = values.by_label(value, np.floor(days_of(value.labels, self._day_first)))
            return self._days[part]
        if isinstance(value, np.ndarray) and np.isnan(value).all():
            return value
        if isinstance(value, str) and _ISO_DAY.fullmatch(value) and not np.isnan(day := days_of([value], None)[0]):
            return np.array(day)
        raise InputError(_('{part} is not a date. Write one in quotes, like "2024-01-31".', part=self._part(node)))

    def _choice(self, node: ast.expr, condition: Truth, first: ast.expr | Value, second: ast.expr) -> Value:
        one = self._value(first) if isinstance(first, ast.expr) else first
        if (result := values.chosen(condition, one, self._value(second))) is None:
            raise InputError(_("{part} gives numbers in some rows and text in others.", part=self._part(node)))
        return result

    def _call(self, node: ast.Call) -> Value:
        if not isinstance(node.func, ast.Name) or node.keywords or self._formula.token(node.func).kind != "function":
            raise self._not_allowed(node)
        name, parts = self._formula.token(node.func).value, node.args
        function = values.OF_NUMBERS.get(name)
        if function is None and name not in _ARGUMENTS:
            raise _no_function(name)
        fewest, most = function[1:] if function else (_ARGUMENTS[name], _ARGUMENTS[name])
        if not fewest <= len(parts) <= most:
            raise InputError(_("{part} gives {name} the wrong number of values.", part=self._part(node), name=name))
        if function:
            return values.finite(function.apply(*map(self._numbers, parts)))
        if name == "if":
            return self._choice(node, self._truth(parts[0]), parts[1], parts[2])
        value = self._value(parts[0])
        if name == "blank":
            return values.is_blank(value)
        if name == "fill":
            return self._choice(node, values.negated(values.is_blank(value)), value, parts[1])
        dates = pd.to_datetime(np.broadcast_to(self._dates(parts[0], value), self._rows), unit="D")
        return np.asarray(dates.year if name == "year" else dates.month, np.float64)


def _no_function(name: str) -> InputError:
    known = joined(sorted([*values.OF_NUMBERS, *_ARGUMENTS]), 30)
    return InputError(_("There is no function {name}. The functions are {known}.", name=quoted(name), known=known))


def _is_dates(value: Value) -> bool:
    return isinstance(value, Categories) and value.dates


def _is_fixed(value: Value) -> bool:
    if isinstance(value, Categories | str):
        return isinstance(value, str)
    return np.ndim(value.values if isinstance(value, Truth) else value) == 0


def _as_number(text: str) -> float:
    """NaN if it is none. Yes is 1, and no is 0."""
    if truth := values.as_truth(text):
        return float(truth.values)
    try:
        return float(text)
    except ValueError:
        return np.nan


def _meaning(label: str) -> str | float:
    """What Yes, yes and true have in common, or 03 and 3."""
    number = _as_number(label)
    return fold(label) if np.isnan(number) else number


def _near(text: str, known: Sequence[str]) -> list[str]:
    folded = {fold(own)[:80]: own for own in known}
    short = len(text) == 2 and not text.isascii()  # One slip is half of such a Chinese word.
    close = get_close_matches(fold(text)[:80], folded, cutoff=0.5 if short else 0.6)
    close += [own for own in folded if fold(text) in own and own not in close]
    return [folded[own] for own in close[:3]]


def _no_category(part: str, text: str, labels: Sequence[str], suggest: bool) -> str:
    named = {"part": quoted(part), "text": quoted(text)}
    if suggest and (near := _near(text, labels)):
        return _(
            "{part} has no category {text}. Did you mean {near}?", near=joined(map(quoted, near), either=True), **named
        )
    known = joined(map(quoted, labels[:12]), 12, unshown=max(0, len(labels) - 12))
    return _("{part} has no category {text}. It has {known}.", known=known, **named)
