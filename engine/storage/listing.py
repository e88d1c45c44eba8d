"""The runs that a folder holds."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.storage import format as stored
from engine.storage.reading import folder_reader, read_manifest
from engine.storage.work import read_presentation
from engine.text.networks import data_title


class SavedRun(NamedTuple):
    folder: Path
    own_name: str  # Empty unless the user gave it one.
    saved: datetime  # When it was first saved. Later checks and scenarios do not move that.
    manifest: stored.Manifest

    @property
    def name(self) -> str:
        return self.own_name or data_title(self.manifest.name)

    @property
    def scales(self) -> int:
        return len(self.manifest.scales)

    @property
    def variables(self) -> list[str]:
        return [variable.name for variable in self.manifest.scales[0].variables]

    @property
    def has_map(self) -> bool:
        layouts = self.manifest.study.layouts.values() if self.manifest.study else ()
        return bool(self.manifest.maps) or any(layout.axes for layout in layouts)


def list_runs(folder: str | Path) -> list[SavedRun]:
    """The runs directly under a folder, newest first."""
    found = []
    for path in Path(folder).glob(f"[!.]*/{stored.MANIFEST}"):
        with suppress(InputError, OSError):
            manifest, saved = read_manifest(folder_reader(path.parent)), datetime.fromtimestamp(path.stat().st_mtime)
            found.append(SavedRun(path.parent, read_presentation(path.parent).name, saved, manifest))
    return sorted(found, key=lambda run: run.saved, reverse=True)
