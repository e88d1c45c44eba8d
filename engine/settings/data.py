"""Settings that turn a source into encoded tables. Each description is also the help of a command flag."""

from pydantic import Field

from engine.settings.base import Checked


class DataSettings(Checked):
    """`None` means automatic."""

    variables: tuple[str, ...] | None = Field(None, description="The columns to learn from.")
    bins: int | None = Field(None, ge=2, le=12, description="Bins for each number column.")
    max_categories: int | None = Field(None, ge=2, le=255, description="Categories kept before the rest are merged.")
