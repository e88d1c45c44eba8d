"""Checks of the arguments of public functions, so that a slip gets a sentence and not a traceback."""

from numbers import Real
from typing import Any

from engine.errors import InputError, WrongValue
from engine.text import _


def whole_number(name: str, value: Any, least: int) -> int:
    """The value as an `int`. Numpy's numbers and 1e3 will do."""
    is_number: bool = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and value >= least and value % 1 == 0:
        return int(value)
    raise WrongValue(
        _(
            "{name} cannot be {value!r:.80}. It is a whole number, {least} or more.",
            name=name,
            value=value,
            least=least,
        ),
        _("{value} cannot be used here. It must be a whole number, {least} or more.", value=value, least=least),
    )


def share(name: str, value: Any) -> float:
    if isinstance(value, Real) and 0 < float(value) <= 1:
        return float(value)
    raise InputError(_("{name} cannot be {value!r:.80}. It is a share, above 0 and at most 1.", name=name, value=value))


def expect(value: object, kind: type | tuple[type, ...], wanted: str) -> None:
    if not isinstance(value, kind):
        raise InputError(_("Give {wanted}, not {value!r:.80}.", wanted=wanted, value=value))
