"""Writing a run. A save either happens whole or leaves what was there."""

import hashlib
import io
import json
import os
import re
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from engine.data import Encoded, describe_bins
from engine.errors import InputError
from engine.files import write_whole
from engine.narrative import markdown_report
from engine.runs import layout, tables
from engine.spreadsheet import csv_bytes

if TYPE_CHECKING:
    from engine.runs.run import Run

_OWN_FILE = re.compile(
    r"(run|scenarios|checks)\.json|bn_(overview|edges|edge_stability|edge_verdicts)\.csv|bn_report\.md"
    r"|scale_\d+\w*/(rows\.parquet|bn_(discretization|cpt|markov_blanket)\.csv)"
)
# What `bayescape report` adds. Left beside another run, these would pass for its results.
_REPORT_FILE = re.compile(r"bn_report\.html|bn_tables\.xlsx|bn_graph\.(html|svg)")


def previous_folder(folder: Path) -> Path:
    """Where an old run waits for the instant in which a new one takes its place."""
    return folder.with_name(f".{folder.name}.previous")


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse a place where saving would fail or destroy something. Callers may ask before they start work."""
    with _plain_errors(folder):
        if (folder / layout.MANIFEST).is_file():
            if not overwrite:
                raise InputError(f"{folder} already holds a run. Choose another folder, or ask to overwrite it.")
        elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} exists and is not a run. Choose a new or empty folder.")
        if folder.exists() and Path.cwd().is_relative_to(folder.resolve()):
            # A save replaces the folder, which would leave the user's shell in one that is gone.
            raise InputError(f"Cannot save to {folder.resolve()} from inside it. Work from the folder above.")
        above = next(place for place in folder.resolve().parents if place.exists())
        if not above.is_dir() or not os.access(above, os.W_OK):
            raise InputError(f"Cannot save to {folder}: {above} is not a folder that can be written to.")


def save_run(run: "Run", folder: Path, overwrite: bool) -> None:
    check_destination(folder, overwrite)
    folder = folder.resolve()
    draft = folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}")
    try:
        with _plain_errors(folder):
            for name, content in _files(run):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                write_whole(draft / name, content)
            _replace(folder, draft, same_run=_stored_id(folder) == run.id)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if run.checkpoints:
        shutil.rmtree(run.checkpoints, ignore_errors=True)


def _stored_id(folder: Path) -> object:
    try:
        return json.loads((folder / layout.MANIFEST).read_bytes())["id"]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _carry_over(folder: Path, draft: Path, same_run: bool) -> None:
    """Whatever the user has put anywhere in the old run's folder stays."""

    def ours(path: Path) -> bool:
        name = path.relative_to(folder).as_posix()
        if (path / layout.ROWS).is_file() and path.parent == folder:
            return all(map(ours, path.iterdir()))
        return bool(_OWN_FILE.fullmatch(name) or (not same_run and _REPORT_FILE.fullmatch(name)))

    def left_behind(directory: str, names: list[str]) -> list[str]:
        return [name for name in names if ours(Path(directory, name))]

    shutil.copytree(folder, draft, symlinks=True, ignore=left_behind, dirs_exist_ok=True)


def _replace(folder: Path, draft: Path, same_run: bool) -> None:
    previous = previous_folder(folder)
    if folder.exists():
        _carry_over(folder, draft, same_run)
        shutil.rmtree(previous, ignore_errors=True)
        folder.rename(previous)
    try:
        draft.rename(folder)
    except OSError:
        with suppress(OSError):
            previous.rename(folder)
        raise
    shutil.rmtree(previous, ignore_errors=True)


def save_scenarios(run: "Run", folder: Path) -> None:
    if _stored_id(folder) != run.id:
        raise InputError(f"Cannot save the scenarios to {folder}: this run is not saved there.")
    with _plain_errors(folder):
        write_whole(folder / layout.SCENARIOS, layout.SCENARIOS_JSON.dump_json(run.scenarios, indent=1))
        write_whole(folder / "bn_report.md", markdown_report(run).encode())


def zip_run(run: "Run") -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(run):
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def _plain_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot save to {folder}: {error.strerror or error}.") from None


def _files(run: "Run") -> Iterator[tuple[str, bytes]]:
    yield layout.MANIFEST, layout.MANIFEST_JSON.dump_json(_manifest(run), indent=1)
    yield layout.SCENARIOS, layout.SCENARIOS_JSON.dump_json(run.scenarios, indent=1)
    yield layout.CHECKS, layout.CHECKS_JSON.dump_json(run.checks)
    yield "bn_report.md", markdown_report(run).encode()
    yield "bn_overview.csv", csv_bytes(run.overview)
    yield "bn_edges.csv", csv_bytes(run.edges)
    yield "bn_edge_stability.csv", csv_bytes(run.stability)
    if run.checks.bootstrap:
        yield "bn_edge_verdicts.csv", csv_bytes(run.verdicts)
    for position, (scale, learned) in enumerate(run.learned.items()):
        folder = layout.scale_folder(position, scale)
        yield f"{folder}/{layout.ROWS}", _parquet(learned.table)
        yield f"{folder}/bn_discretization.csv", csv_bytes(describe_bins(learned.table))
        yield f"{folder}/bn_cpt.csv", csv_bytes(tables.cpts(run, scale))
        yield f"{folder}/bn_markov_blanket.csv", csv_bytes(run.blankets[run.blankets["scale"] == scale])


def _manifest(run: "Run") -> layout.Manifest:
    scales = tuple(
        layout.StoredScale(
            scale,
            own.table.rows,
            hashlib.sha256(own.table.codes.data).hexdigest(),
            own.table.variables,
            own.structure,
            own.fit,
        )
        for scale, own in run.learned.items()
    )
    return layout.Manifest(
        layout.FORMAT,
        run.id,
        run.name,
        run.requested,
        run.settings,
        run.reasons,
        run.failures,
        run.left_out,
        run.notes,
        run.averaged_at,
        scales,
    )


def _parquet(table: Encoded) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(pa.table(list(table.codes), names=list(table.names)), buffer)
    return buffer.getvalue()
