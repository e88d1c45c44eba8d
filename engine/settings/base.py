"""What all groups of settings share: they are frozen, checked on creation, and fail in plain words."""

import os
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from engine.settings.wrong_values import refusal


class Checked(BaseModel):
    """A frozen record. Build it with `of`, which turns a wrong value into an `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _from_plain_values(cls, values: Any) -> Any:
        return _plain(values)

    @classmethod
    def of(cls, /, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            raise refusal(error) from None

    def but(self, /, **changes: Any) -> Self:
        """A copy with some values changed."""
        return self.of(**{**self.__dict__, **changes})


def _plain(value: Any) -> Any:
    """Paths as text, and numpy's and pandas' values as Python's own."""
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
