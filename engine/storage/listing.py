"""The runs that a folder holds."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.storage import format as stored
from engine.storage.reading import folder_reader, read_manifest
from engine.text import _, ngettext


class SavedRun(NamedTuple):
    folder: Path
    name: str
    saved: datetime
    scales: int
    variables: int
    description: str
    has_map: bool


def list_runs(folder: str | Path) -> list[SavedRun]:
    """The runs directly under a folder, newest first."""
    found = []
    for path in Path(folder).glob(f"[!.]*/{stored.MANIFEST}"):
        with suppress(InputError, OSError):
            manifest, saved = read_manifest(folder_reader(path.parent)), datetime.fromtimestamp(path.stat().st_mtime)
            sizes = len(manifest.scales), len(manifest.scales[0].variables)
            found.append(SavedRun(path.parent, manifest.name, saved, *sizes, _describe(manifest), _has_map(manifest)))
    return sorted(found, key=lambda run: run.saved, reverse=True)


def _describe(manifest: stored.Manifest) -> str:
    settings = manifest.settings
    parts = [settings.algorithm, settings.score, _("{count} bins", count=settings.bins)]
    if settings.graph is not None:
        parts = [ngettext("{count} given link", "{count:,} given links", len(settings.graph))]
    if settings.opinions:
        parts.append(ngettext("{count} opinion", "{count:,} opinions", len(settings.opinions)))
    if manifest.decisions.updates:
        parts.append(_("updated with {source}", source=manifest.decisions.updates[-1].source))
    if settings.required or settings.forbidden or settings.tiers:
        parts.append(_("with link rules"))
    if manifest.averaging:
        parts.append(_("averaged"))
    if manifest.scales[0].data_hash is None:
        parts.append(_("without rows"))
    if manifest.maps:
        parts.append(_("with maps"))
    return " · ".join(parts)


def _has_map(manifest: stored.Manifest) -> bool:
    layouts = manifest.study.layouts.values() if manifest.study else ()
    return bool(manifest.maps) or any(layout.axes for layout in layouts)
