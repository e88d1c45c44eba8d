"""What all groups of settings share: they are frozen, checked on creation, and fail in plain words."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from engine.errors import InputError


class Checked(BaseModel):
    """A frozen record. Build it with `of`, which turns a wrong value into an `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    def of(cls, /, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(describe(error)) from None

    def but(self, /, **changes: Any) -> Self:
        """A copy with some values changed."""
        return self.of(**{**self.__dict__, **changes})


def describe(error: ValidationError) -> str:
    """One sentence for each wrong value."""
    sentences = []
    for fault in error.errors():
        name = ".".join(str(part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            sentences.append(f"There is no setting called {name}.")
        elif fault["type"] == "value_error":
            sentences.append(str(fault["ctx"]["error"]))
        elif fault["type"] == "missing":
            sentences.append(f"{name} is missing.")
        else:
            sentences.append(f"{name} cannot be {fault['input']!r:.80}. {fault['msg']}.")
    return " ".join(sentences)
