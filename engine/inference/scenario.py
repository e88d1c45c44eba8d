"""A what-if question, in a form that can be saved, shared and asked again."""

from typing import Any, Self

from pydantic import ValidationError, field_validator

from engine.errors import InputError
from engine.settings.base import Checked
from engine.settings.wrong_values import describe
from engine.text import _

Finding = str | tuple[str, ...] | dict[str, float]  # A state or raw value; any of several; or likelihoods by state.


class Scenario(Checked):
    target: str | None = None
    state: str | None = None
    findings: dict[str, Finding] = {}  # noqa: RUF012 (pydantic copies defaults)
    interventions: dict[str, str] = {}  # noqa: RUF012
    scale: str | None = None

    @field_validator("state", "findings", "interventions", mode="before")
    @classmethod
    def _spell_booleans(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: str(item) if isinstance(item, bool) else item for name, item in value.items()}
        return str(value) if isinstance(value, bool) else value

    def observe(self, name: str, finding: Any) -> Self:
        return self.but(findings={**self.findings, name: finding}, interventions=self.clear(name).interventions)

    def intervene(self, name: str, state: Any) -> Self:
        return self.but(findings=self.clear(name).findings, interventions={**self.interventions, name: state})

    def clear(self, name: str) -> Self:
        return self.but(
            findings={other: finding for other, finding in self.findings.items() if other != name},
            interventions={other: state for other, state in self.interventions.items() if other != name},
        )

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(_("This scenario cannot be read. {cause}", cause=describe(error))) from None
