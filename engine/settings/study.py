"""All the settings of one run."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from engine.errors import InputError, system_cause
from engine.settings.data import MAX_BINS, MAX_STATES, Binning, DataSettings, Grouping
from engine.settings.formulas import inputs_of
from engine.settings.knowledge import KnowledgeSettings
from engine.settings.search import MAX_PARENTS, Algorithm, Score, SearchSettings
from engine.text import N_, _, listed

Preset = Literal["recommended", "classic"]

TOO_DEEP = N_("{name} is not a settings file. It is nested too deeply.")


class Settings(KnowledgeSettings, SearchSettings, DataSettings):
    """The keywords of `engine.learn` and the flags of `bayescape learn`. `None` leaves a value to the preset."""

    preset: Preset = Field("recommended", description=N_("The rules that choose every value left automatic."))
    stable_threshold: float | None = Field(
        None, gt=0, le=1, description=N_("Share of scales that makes a link stable.")
    )
    prior: float | None = Field(
        None, ge=0, description=N_("Use plain counts with this many rows of prior. Without it, tables borrow strength.")
    )
    bootstrap: int = Field(0, ge=0, le=10_000, description=N_("Bootstrap replicates for each scale."))

    @field_validator("bootstrap", mode="before")
    @classmethod
    def _a_count(cls, value: Any) -> Any:
        if value is True:  # It would pass for one replicate, in which every edge has a confidence of 0 or 1.
            raise ValueError(_("bootstrap is a number of replicates, such as 200."))
        return value

    @property
    def coordinates_by_name(self) -> bool:
        return self.preset == "classic"

    @property
    def finds_counts(self) -> bool:
        return self.weighting == "counts" or (super().finds_counts and self.preset != "classic")

    @property
    def target_inputs(self) -> list[str]:
        return self.derived_from.get(self.target or "", [])

    @property
    def derived_from(self) -> dict[str, list[str]]:
        return inputs_of(self.derive)

    def weighs_blanks(self, name: str) -> bool:
        return self.blank_rule(name) == "infer" if self.preset == "classic" else super().weighs_blanks(name)

    def about(self, names: Collection[str]) -> Self:
        return super().about(names)._graph_about(names)

    def with_column_name(self, current: str, new: str) -> Self:
        return super().with_column_name(current, new)._knowledge_renamed(current, new.strip())

    def to_json(self) -> str:
        """The values that differ from the defaults, as `from_json` and `--settings` read them."""
        return self.model_dump_json(exclude_defaults=True, indent=2)

    @classmethod
    def from_json(cls, content: bytes, name: str) -> Self:
        """The settings in a file's `content`. A refusal calls the file by its `name`."""
        values = _named_values(content, name)
        try:
            return cls.of(**values)
        except InputError as error:
            raise InputError(_("The settings in {name} cannot be used. {cause}", name=name, cause=error)) from None
        except RecursionError:
            raise InputError(_(TOO_DEEP, name=name)) from None

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.from_json(path.read_bytes(), path.name)
        except OSError as error:
            raise InputError(_("Cannot read {name}: {cause}.", name=path.name, cause=system_cause(error))) from None


def _named_values(content: bytes, name: str) -> dict[str, Any]:
    def each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        values = dict(pairs)
        if twice := [key for key, value in pairs if value is not values[key] and value != values[key]]:
            raise InputError(_("{name} gives two different values for {keys}.", name=name, keys=listed(twice)))
        return values

    if not content.strip():
        raise InputError(_("{name} is empty.", name=name))
    try:
        values = json.loads(content, object_pairs_hook=each_once)
    except InputError:
        raise
    except UnicodeError:
        raise InputError(_("{name} is not a settings file, or it was not saved as UTF-8 text.", name=name)) from None
    except json.JSONDecodeError as error:
        where = {"name": name, "line": error.lineno, "character": error.colno}
        raise InputError(
            _("{name} is not a settings file, or it has a slip near line {line}, character {character}.", **where)
        ) from None
    except ValueError:  # Python reads no number of thousands of digits.
        values = None
    except RecursionError:
        raise InputError(_(TOO_DEEP, name=name)) from None
    if not isinstance(values, dict):
        raise InputError(_("{name} is not a settings file. It does not list settings by their names.", name=name))
    return values


class Resolved(Settings):
    """Settings with no value left automatic. With no `prior`, the tables borrow strength."""

    algorithm: Algorithm
    score: Score
    further_links: bool
    responses_last: bool
    bins: int = Field(ge=2, le=MAX_BINS)
    binning: Binning
    grouping: Grouping
    max_categories: int = Field(ge=2, le=MAX_STATES)
    max_parents: int = Field(ge=0, le=MAX_PARENTS)
    max_iterations: int = Field(ge=0)
    min_improvement: float = Field(ge=0)
    restarts: int = Field(ge=1, le=1000)
    stable_threshold: float = Field(gt=0, le=1)
