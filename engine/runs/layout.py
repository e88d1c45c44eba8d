"""The stored form of a run: the names of its files, and what `run.json` holds."""

import re
from dataclasses import dataclass

from pydantic import TypeAdapter

from engine.data import Variable
from engine.inference import Scenario
from engine.settings import Settings
from engine.stability.checks import Checks
from engine.structure.search import Fit, Structure

FORMAT = 1
MANIFEST = "run.json"
SCENARIOS = "scenarios.json"
CHECKS = "checks.json"
ROWS = "rows.parquet"


@dataclass(frozen=True)
class StoredScale:
    name: str
    rows: int
    data_hash: str  # SHA-256 of the state numbers, one byte each, variable after variable.
    variables: tuple[Variable, ...]
    structure: Structure
    fit: Fit


@dataclass(frozen=True)
class Manifest:
    format: int
    id: str
    name: str
    requested: Settings
    settings: Settings
    reasons: dict[str, str]
    failures: dict[str, str]
    left_out: dict[str, str]
    notes: dict[str, list[str]]
    averaged_at: float | None
    scales: tuple[StoredScale, ...]


MANIFEST_JSON = TypeAdapter(Manifest)
SCENARIOS_JSON = TypeAdapter(dict[str, Scenario])
CHECKS_JSON = TypeAdapter(Checks)


def scale_folder(position: int, name: str) -> str:
    """Scale names are users' text, so only their plainest characters reach a path."""
    return f"scale_{position + 1}_{re.sub('[^A-Za-z0-9]+', '_', name)[:40]}".rstrip("_")
