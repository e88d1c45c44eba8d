"""Settings that turn a source into encoded tables. Each description is also the help of a command flag."""

from graphlib import CycleError
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from engine.settings.base import Checked
from engine.settings.formulas import MAX_DERIVED, MAX_LENGTH, inputs_of, with_column_renamed
from engine.text import N_, _, joined

Role = Literal["source", "control", "response", "other"]
ColumnType = Literal["number", "category"]
Binning = Literal["adaptive", "quantile", "width"]
Grouping = Literal["adaptive", "past-limit", "rarest"]
Blanks = Literal["auto", "infer", "state", "fill", "drop"]
DatePart = Literal["year", "month", "weekday"]
Summary = Literal["mean", "sum", "commonest"]
Weighting = Literal["counts", "survey", "area", "points", "none"]
DecimalMark = Literal[".", ","]

MAX_STATES = 255
MAX_BINS = 12
MAX_SCALES = 100

_LAYOUT = ("sheet", "encoding", "separator", "skip_rows", "header")
# Only these settings decide what `read_source` returns, so its result can be kept while the others change.
READING = ("batch", "sheets_as_scales", *_LAYOUT, "column_names")
# These turn what was read into a study. The rest bear on encoding alone.
SHAPING = (
    *("decimal", "day_first", "columns", "variables", "preset", "blanks"),
    *("scales", "split_by", "cell_sizes", "coordinates", "degrees", "min_points"),
    *("positions", "groups", "time", "weights", "weighting", "where", "derive"),
)
# These name columns.
_NAMING = (
    "variables",
    "split_by",
    "coordinates",
    "groups",
    "time",
    "weights",
    "target",
    "required",
    "forbidden",
    "tiers",
    "graph",
    "in_doubt",
)
SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


class ColumnSettings(Checked):
    """What the user has fixed for one column. `None` means automatic, or as for the whole study."""

    type: ColumnType | None = Field(None, description=N_("Read the column as numbers or as categories."))
    date_part: DatePart | None = Field(None, description=N_("Read the column as dates, and keep this part of each."))
    role: Role | None = Field(None, description=N_("Colours the variable. Links lead into a response."))
    bins: int | None = Field(None, ge=2, le=MAX_BINS, description=N_("Bins for this column."))
    binning: Binning | None = Field(None, description=N_("How this column is cut."))
    cuts: tuple[float, ...] = Field(
        (), max_length=MAX_STATES - 2, description=N_("The upper end of each bin but the last.")
    )
    state_names: tuple[str, ...] = Field((), description=N_("Names for the bins, lowest first."))
    max_categories: int | None = Field(None, ge=2, le=MAX_STATES, description=N_("Most categories for this column."))
    rename: dict[str, str] = Field({}, description=N_("New names for categories. Those given one name are merged."))
    order: tuple[str, ...] = Field((), description=N_("The order of the categories, by their new names."))
    match_case: bool = Field(False, description=N_("Keep apart categories that differ only in letter case."))
    missing_codes: tuple[str, ...] | None = Field(None, description=N_("Values that stand for a blank."))
    blanks: Blanks | None = Field(None, description=N_("What becomes of this column's blanks."))
    summary: Summary | None = Field(None, description=N_("How the points in a cell become one value."))

    @field_validator("cuts")
    @classmethod
    def _ascending(cls, cuts: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(cuts)))

    @model_validator(mode="after")
    def _names_tell_states_apart(self) -> Self:
        if len(set(self.state_names)) < len(self.state_names):
            raise ValueError(_("Two bins cannot have the same name."))
        if not all(name.strip() for name in (*self.state_names, *self.rename.values())):
            raise ValueError(_("A state's name cannot be empty."))
        return self


_AUTOMATIC = ColumnSettings.of()


def _formula(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise ValueError(_("A formula can have {limit:,} characters at most.", limit=MAX_LENGTH))
    return text.strip()


class DataSettings(Checked):
    """`None` means automatic."""

    batch: str | None = Field(None, description=N_("The batch to read, where a folder holds several."))
    sheet: str | None = Field(None, description=N_("The sheet of a workbook to read."))
    sheets_as_scales: bool = Field(False, description=N_("Read each sheet of a workbook as one scale."))
    encoding: str | None = Field(None, description=N_("The text encoding, such as utf-8 or cp1252."))
    separator: str | None = Field(None, description=N_("One character, or comma, semicolon, tab, bar or space."))
    skip_rows: int | None = Field(None, ge=0, le=10_000, description=N_("Rows above the table, such as titles."))
    header: bool | None = Field(None, description=N_("Whether the table's first row holds the column names."))
    decimal: DecimalMark | None = Field(None, description=N_("The decimal mark, which settles what 1,234 means."))
    day_first: bool | None = Field(None, description=N_("Whether 01/02/2024 is the first of February."))
    column_names: dict[str, str] = Field({}, description=N_("New names for columns, which other settings then use."))
    derive: dict[str, str] = Field(
        {}, description=N_("New columns, each worked out row by row by a formula such as birds / area.")
    )
    where: str | None = Field(
        None, description=N_("Keep only the rows that meet this condition, such as depth > 5 and site != 'A'.")
    )

    scales: tuple[str, ...] | None = Field(None, description=N_("The scales to learn at."))
    split_by: str | None = Field(None, description=N_("Make one scale for each value of this column."))
    cell_sizes: Literal["auto"] | tuple[PositiveFloat, ...] | None = Field(
        None, description=N_("Gather points into square cells of these sizes (km for lon/lat), or auto for five sizes.")
    )
    coordinates: tuple[str, str] | None = Field(None, description=N_("The x and y columns, or longitude and latitude."))
    degrees: bool | None = Field(None, description=N_("Whether the coordinates are longitude and latitude."))
    min_points: int = Field(2, ge=1, description=N_("Fewest points that a cell must hold."))
    positions: bool | None = Field(
        None, description=N_("Allow for rows being alike when they are near in space or time, or in one group.")
    )
    groups: str | None = Field(None, description=N_("The column that names each row's group, such as its site."))
    time: str | None = Field(None, description=N_("The column of dates or numbers that places each row in time."))
    weights: str | None = Field(
        None, description=N_("The column of counts or survey weights. An obvious count is found without it.")
    )
    weighting: Weighting | None = Field(
        None,
        description=N_(
            "Whether the weights are counts of cases or survey weights; or weight cells by their area or points;"
            " or none, to take no column for a count and no row for a copy."
        ),
    )

    variables: tuple[str, ...] | None = Field(None, description=N_("The columns to learn from."))
    bins: int | None = Field(
        None, ge=2, le=MAX_BINS, description=N_("Bins for each number column; the most, if they are adaptive.")
    )
    binning: Binning | None = Field(
        None,
        description=N_("Cut where the dependence changes (adaptive), at equal frequency (quantile) or equal width."),
    )
    max_categories: int | None = Field(None, ge=2, le=MAX_STATES, description=N_("Most categories in a column."))
    grouping: Grouping | None = Field(
        None,
        description=N_(
            "Group categories that behave alike where that helps (adaptive) or only past-limit;"
            " or past the limit merge the rarest."
        ),
    )
    blanks: Blanks = Field(
        "auto",
        description=N_(
            "Infer blanks as unobserved values, give them a state, fill them, or drop their rows."
            " auto gives a state to those that tell something, and infers the rest."
        ),
    )
    shared_cuts: bool = Field(False, description=N_("Use the same bins at every scale."))
    cuts_from: str | None = Field(None, description=N_("The folder of an earlier run whose bins are used again."))
    columns: dict[str, ColumnSettings] = Field({}, description=N_("Settings for single columns, by name."))

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        separator = given and SEPARATOR_NAMES.get(given, given.replace("\\t", "\t"))
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise ValueError(
                _("The separator must be one character, or one of {names}.", names=joined(SEPARATOR_NAMES))
            )
        return separator

    @field_validator("column_names")
    @classmethod
    def _not_empty(cls, names: dict[str, str]) -> dict[str, str]:
        if not all(name.strip() for name in names.values()):
            raise ValueError(_("A column's name cannot be empty."))
        return {old: new.strip() for old, new in names.items() if new.strip() != old}

    @field_validator("where")
    @classmethod
    def _empty_keeps_all(cls, where: str | None) -> str | None:
        return _formula(where or "") or None

    @field_validator("derive")
    @classmethod
    def _derivable(cls, given: dict[str, str]) -> dict[str, str]:
        if len(given) > MAX_DERIVED:
            raise ValueError(_("At most {limit} columns can be derived.", limit=MAX_DERIVED))
        derive = {name.strip(): _formula(formula) for name, formula in given.items()}
        if "" in derive or len(derive) < len(given):
            raise ValueError(_("Each derived column needs a name of its own."))
        try:
            inputs_of(derive)
        except CycleError as error:
            cycle = " → ".join(error.args[1])
            raise ValueError(_("A column cannot be derived from itself: {cycle}.", cycle=cycle)) from None
        return derive

    @model_validator(mode="after")
    def _one_way_to_make_scales(self) -> Self:
        if self.split_by is not None and self.cell_sizes:
            raise ValueError(_("Scales come from split_by or from cell_sizes, not from both."))
        return self

    @model_validator(mode="before")
    @classmethod
    def _false_is_no_weights(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("weights") is False:
            return given | {"weights": None, "weighting": "none"}
        return given

    @model_validator(mode="after")
    def _one_source_of_weights(self) -> Self:
        if self.weights is None or self.weighting in (None, "counts", "survey"):
            return self
        if self.weighting == "none" or not self.cell_sizes:  # Points may have weights, and their cells others.
            raise ValueError(_("weights names a column, so weighting must be counts or survey."))
        return self

    @property
    def finds_counts(self) -> bool:
        """Whether an obvious count column is taken as one without being named, and copied rows are merged."""
        return self.weighting in (None, "counts")

    @property
    def named_columns(self) -> set[str]:
        """The columns that some setting gives a part to."""

        def names_in(value: Any) -> set[str]:
            if isinstance(value, tuple):
                return set().union(*map(names_in, value))
            return {value} if isinstance(value, str) else set()

        cut_up = {name for name, own in self.columns.items() if own.cuts or own.bins or own.binning or own.role}
        return cut_up | names_in(tuple(value for name, value in self if name in (*_NAMING, "order")))

    @property
    def target_inputs(self) -> list[str]:
        """The columns that the target is derived from."""
        return []

    @property
    def makes_scales(self) -> bool:
        return self.split_by is not None or bool(self.cell_sizes)

    @property
    def coordinates_by_name(self) -> bool:
        """Whether numbers called x or y are taken for coordinates, whatever their values."""
        return False

    def column(self, name: str) -> ColumnSettings:
        return self.columns.get(name, _AUTOMATIC)

    def blank_rule(self, name: str) -> Blanks:
        return self.column(name).blanks or self.blanks

    def weighs_blanks(self, name: str) -> bool:
        """Whether links are judged by the column's values, so that neither many blanks nor shared ones mislead."""
        return self.blank_rule(name) in ("auto", "infer")

    def with_column(self, name: str, /, **changes: object) -> Self:
        """A copy with some of one column's settings changed."""
        columns = {**self.columns, name: self.column(name).but(**changes)}
        return self.but(columns={key: value for key, value in columns.items() if value != _AUTOMATIC})

    def with_column_name(self, current: str, new: str) -> Self:
        """A copy in which a column has a new name, in every setting that names it."""
        new = new.strip()

        def renamed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(renamed, value))
            return new if value == current else value

        in_file = next((old for old, name in self.column_names.items() if name == current), current)
        changes = {name: renamed(value) for name, value in self if name in _NAMING}
        if isinstance(order := getattr(self, "order", None), tuple):  # Otherwise it is the name of a rule.
            changes["order"] = renamed(order)
        columns = {renamed(name): own for name, own in self.columns.items()}
        changes["where"] = self.where and with_column_renamed(self.where, current, new)
        changes["derive"] = {renamed(name): with_column_renamed(own, current, new) for name, own in self.derive.items()}
        names = self.column_names if current in self.derive else {**self.column_names, in_file: new}
        return self.but(column_names=names, columns=columns, **changes)

    def for_cases(self, **given: Any) -> "CaseSettings":
        """How to read cases for a run that was learned with these settings. What is `given`, and not None, prevails."""
        given = {name: value for name, value in given.items() if value is not None}
        inherited = {name: value for name, value in self if name in _LAYOUT and name not in given and value is not None}
        kept = {"decimal": self.decimal, "day_first": self.day_first, "column_names": self.column_names}
        return CaseSettings.of(inherited=inherited, columns=self.columns, **kept | given)


class CaseSettings(DataSettings):
    inherited: dict[str, Any]  # The layout of the run's own file. It is tried first, but the cases may differ.
