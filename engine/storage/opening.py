"""From the files of a saved run to a `Run`."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from engine.data import Study
from engine.data.columns.understand import Columns
from engine.data.encode.tables import surroundings_of
from engine.data.scales.placing import stored_positions
from engine.errors import InputError
from engine.lazy import Lazy
from engine.model.located import Located
from engine.model.places import Surroundings
from engine.runs import Run
from engine.runs.results import Learned
from engine.settings import Resolved
from engine.storage import arrays
from engine.storage import format as stored
from engine.storage.bounds import check_graph
from engine.storage.folders import locked, previous_folder
from engine.storage.located import read_located
from engine.storage.reading import Reader, folder_reader, naming, read_manifest, stored_id, zip_reader
from engine.storage.work import fitted_to, work_from
from engine.text import _


def open_run(path: Path, content: bytes | None = None) -> Run:
    """Open a run's folder or zip file. With `content`, that is the zip file, and `path` only names it."""
    try:
        if content is not None or path.is_file():
            zipped = path if content is None else io.BytesIO(content)
            with naming(path.name), zipfile.ZipFile(zipped) as archive:
                return _read_run(zip_reader(archive))
        with suppress(InputError):
            run = read_folder(path)
            if stored_id(path) == run.id:
                return run
        real = path.resolve()
        if real.name and (real.exists() or previous_folder(real).is_dir()):
            with suppress(InputError), locked(real):  # Wait for a save that is under way, or mend a killed one.
                pass
        return read_folder(path)
    except (InputError, OSError) as error:
        raise InputError(_("Cannot open {name} as a run. {cause}", name=path.name or path, cause=error)) from None


def read_folder(folder: Path) -> Run:
    if not folder.exists():
        raise InputError(_("There is no such folder."))
    if not (folder / stored.MANIFEST).is_file():
        raise InputError(_("It has no {name}.", name=stored.MANIFEST))
    return _read_run(folder_reader(folder))


def _read_run(read: Reader) -> Run:
    manifest, work = read_manifest(read), work_from(read)
    values, lost = None, []
    try:
        values = _lazy_study(read, manifest, manifest.study) if manifest.study else None
    except InputError as error:
        lost.append(_("The run was opened without its original values. {cause}", cause=error))
    kept_for_maps = {}
    try:
        kept_for_maps = _read_maps(read, manifest)
    except InputError as error:
        lost.append(_("The run was opened without its maps. {cause}", cause=error))
    learned = {}
    for position, scale in enumerate(manifest.scales):
        around = None
        if values and scale.fit.autocorrelation and scale.fit.autocorrelation.placed:
            around = Lazy(partial(_surroundings, values, scale.name, manifest.settings))
        learned[scale.name] = _read_scale(read, stored.scale_folder(position, scale.name), scale, around)
    work = fitted_to(learned, len(manifest.scales[0].variables), work)
    warnings = [
        _("{name} is missing or damaged, so the run was opened without it.", name=name) for name in work.damaged
    ]
    return Run(
        name=manifest.name,
        requested=manifest.requested,
        settings=manifest.settings,
        borrowed=manifest.borrowed,
        averaging=manifest.averaging,
        learned=learned,
        failed=manifest.failures,
        decisions=manifest.decisions,
        values=values,
        kept_for_maps=kept_for_maps,
        checks=work.checks,
        scenarios=work.scenarios,
        stakes=work.stakes,
        presentation=work.presentation,
        warnings=(*warnings, *lost),
        known_id=manifest.id,
    )


def _surroundings(values: Lazy[Study], scale: str, settings: Resolved) -> Surroundings:
    return surroundings_of(values(), scale, settings)


def _read_scale(read: Reader, folder: str, scale: stored.StoredScale, around: Lazy[Surroundings] | None) -> Learned:
    check_graph(scale)
    rows = None
    if scale.data_hash:
        with naming(f"{folder}/{stored.ROWS}"):
            rows = replace(arrays.read_rows(read(f"{folder}/{stored.ROWS}"), scale), surroundings=around)
        if scale.tables_hash is None:
            return Learned.of(rows, scale.structure, scale.fit, scale.estimator)
    with naming(f"{folder}/{stored.TABLES}"):
        content = read(f"{folder}/{stored.TABLES}")
        if arrays.sha256(content) != scale.tables_hash:
            raise ValueError
    network = partial(_unpack, f"{folder}/{stored.TABLES}", partial(arrays.read_tables, content, scale, rows))
    return Learned(scale.structure, scale.fit, scale.rows, rows, Lazy(network))


def _unpack(name: str, unpack: Callable[[], Any]) -> Any:
    with naming(name):
        return unpack()


def _read_maps(read: Reader, manifest: stored.Manifest) -> dict[str, Located]:
    kept = {}
    for position, scale in enumerate(manifest.scales):
        if facts := manifest.maps.get(scale.name):
            name, owner = f"{stored.scale_folder(position, scale.name)}/{stored.MAP}", f"{manifest.id} {scale.name}"
            with naming(name):
                kept[scale.name] = read_located(read(name), owner, facts, scale.variables)
    return kept


def _lazy_study(read: Reader, manifest: stored.Manifest, described: stored.StoredStudy) -> Lazy[Study]:
    """The files are read now, while they belong together, and unpacked only if a check or a page needs them."""
    folders = stored.value_folders([scale.name for scale in manifest.scales], described.scales)

    def columns(scale: str, file: str) -> Callable[[], Columns]:
        name = f"{folders[scale]}/{file}"
        with naming(name):
            return partial(_unpack, name, partial(arrays.read_columns, read(name), f"{manifest.id} {scale}"))

    values = {scale: columns(scale, stored.VALUES) for scale in folders}
    positions = {scale: columns(scale, stored.POSITIONS) for scale in folders if scale in described.with_positions}
    return Lazy(partial(_study, manifest, described, values, positions))


def _study(
    manifest: stored.Manifest,
    described: stored.StoredStudy,
    values: dict[str, Callable[[], Columns]],
    positions: dict[str, Callable[[], Columns]],
) -> Study:
    names = tuple(variable.name for variable in manifest.scales[0].variables if variable.measured)
    tables = {scale: unpack() for scale, unpack in values.items()}
    if any(tuple(columns) != names for columns in tables.values()):
        raise InputError(_("{name} is missing, changed or damaged.", name=stored.VALUES))
    placed = {}
    for scale, columns in tables.items():
        axes = positions[scale]() if scale in positions else {}
        with naming(stored.POSITIONS):
            placed[scale] = stored_positions(axes, described.layouts.get(scale), len(columns[names[0]]))
    return Study(
        name=manifest.name,
        tables=tables,
        candidates=names,
        variables=names,
        advice=manifest.decisions.left_out,
        failures=described.failures,
        notes=described.notes,
        remarks=described.remarks,
        all_scales=described.scales,
        read_with=manifest.requested,
        borrowed=manifest.borrowed,
        positions=placed,
        independent=manifest.requested.positions is False,
    )
