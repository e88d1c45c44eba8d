"""The stored form of a run: the names of its files, what `run.json` holds, and how earlier formats are brought up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from engine.data import Variable
from engine.inference import Scenario
from engine.model.estimation import Estimator
from engine.model.layout import Layout
from engine.model.weights import WeightKind
from engine.runs.recipe import Averaging, States
from engine.runs.run import Decisions
from engine.settings import Resolved, Settings
from engine.stability.bootstrap import REPLICATES
from engine.stability.checks import Checks
from engine.structure.search import Fit, Structure
from engine.text import Note

FORMAT = 2
MANIFEST = "run.json"
SCENARIOS = "scenarios.json"
STAKES = "stakes.json"
PRESENTATION = "presentation.json"
CHECKS = "checks.json"
TABLES = "tables.parquet"
ROWS = "rows.parquet"
VALUES = "values.parquet"
POSITIONS = "positions.parquet"
MAP = "map.parquet"
REPORT = "bn_report.md"

OWN_FILE = re.compile(
    r"(run|scenarios|stakes|presentation|checks)\.json"
    r"|bn_(overview|edges|edge_stability|edge_verdicts)\.csv|bn_report\.md"
    r"|scale_\d+\w*/((tables|rows|values|positions|map)\.parquet|bn_(discretization|cpt|markov_blanket)\.csv)"
)
# What `bayescape report` adds. Left beside another run, these would pass for its results.
REPORT_FILE = re.compile(r"bn_report\.html|bn_tables\.xlsx|bn_graph\.(html|svg)")


@dataclass(frozen=True)
class StoredScale:
    name: str
    rows: int  # Cases, where rows have counts.
    data_hash: str | None  # SHA-256 of the state numbers, one byte each, variable after variable. None without rows.
    variables: tuple[Variable, ...]
    structure: Structure
    fit: Fit
    estimator: Estimator
    tables_hash: str | None  # SHA-256 of the file of tables. None in format 1, whose tables are counted from the rows.
    weights: WeightKind | None = None  # If set, the file of rows ends with a column of them, which `data_hash` covers.


@dataclass(frozen=True)
class StoredStudy:
    """What reading said of the values, so that learning from them again says it too."""

    scales: tuple[str, ...]
    with_positions: tuple[str, ...]
    failures: dict[str, Note]
    notes: dict[str, list[Note]]
    remarks: dict[str, dict[str, tuple[Note, ...]]]
    layouts: dict[str, Layout] = field(default_factory=dict)  # What each scale's positions mean.


@dataclass(frozen=True)
class StoredGround:
    """What the positions in a file for maps mean."""

    names: tuple[str, str]
    crs: str | None
    degrees: bool
    cell: tuple[float, float] | None
    y_down: bool


@dataclass(frozen=True)
class Manifest:
    format: int
    id: str
    name: str
    requested: Settings
    settings: Resolved
    borrowed: States
    averaging: Averaging | None
    failures: dict[str, Note]
    decisions: Decisions
    study: StoredStudy | None  # None where the values are not stored.
    scales: tuple[StoredScale, ...]
    maps: dict[str, StoredGround] = field(default_factory=dict)  # By scale, in a copy that was made with maps.


MANIFEST_JSON = TypeAdapter(Manifest)
SCENARIOS_JSON = TypeAdapter(dict[str, Scenario])
CHECKS_JSON = TypeAdapter(Checks)


def scale_folder(position: int, name: str) -> str:
    """Scale names are users' text, so only their plainest characters reach a path."""
    return f"scale_{position + 1}_{re.sub('[^A-Za-z0-9]+', '_', name)[:40]}".rstrip("_")


def value_folders(learned: Sequence[str], studied: Sequence[str]) -> dict[str, str]:
    """A scale that failed keeps its values too, so that other settings can be tried on them."""
    places = list(dict.fromkeys([*learned, *studied]))
    return {scale: scale_folder(places.index(scale), scale) for scale in studied}


def from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 holds no values and no tables, and its notes are English sentences."""

    def note(text: str) -> dict[str, Any]:
        return {"code": "text", "values": {"text": text}}

    def notes(key: str) -> dict[str, Any]:
        return {name: note(text) for name, text in old[key].items()}

    by_scale = {scale: list(map(note, texts)) for scale, texts in old["notes"].items()}
    estimator = {"method": "counts", "prior": old["settings"]["prior"]}
    return old | {
        "settings": old["settings"] | {"further_links": False, "responses_last": False, "grouping": "rarest"},
        "borrowed": {},
        "averaging": old["averaged_at"] and (old["averaged_at"], REPLICATES),
        "failures": notes("failures"),
        "decisions": {"reasons": notes("reasons"), "left_out": notes("left_out"), "notes": by_scale},
        "study": None,
        "scales": [scale | {"estimator": estimator, "tables_hash": None} for scale in old["scales"]],
    }
