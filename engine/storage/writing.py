"""A run as the contents of its files."""

import io
import zipfile
from collections.abc import Iterator

from engine.narrative import markdown_report
from engine.runs import Run, tables
from engine.spreadsheet import csv_bytes
from engine.storage import arrays
from engine.storage import format as stored
from engine.storage.located import describe_ground, write_located
from engine.text import in_language
from engine.text.catalogue import ENGLISH

Files = Iterator[tuple[str, bytes]]


def zip_run(run: Run) -> bytes:
    """The run's folder as a zip file, which `open_run` reads."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in all_files(run):
            archive.writestr(name, content, zipfile.ZIP_STORED if stored.VALUES in name else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def all_files(run: Run) -> Files:
    scales, blankets = [], run.blankets
    for position, (scale, own) in enumerate(run.learned.items()):
        folder, network = stored.scale_folder(position, scale), own.network
        assert network.estimation is not None
        probabilities = arrays.write_tables(network)
        yield f"{folder}/{stored.TABLES}", probabilities
        yield f"{folder}/bn_discretization.csv", csv_bytes(tables.states(run, scale))
        yield f"{folder}/bn_markov_blanket.csv", csv_bytes(blankets[blankets["scale"] == scale])
        if own.encoded:
            yield f"{folder}/{stored.ROWS}", arrays.write_rows(own.encoded)
            yield f"{folder}/bn_cpt.csv", csv_bytes(tables.cpts(run, scale))
        if scale in run.kept_for_maps:
            yield f"{folder}/{stored.MAP}", write_located(run.kept_for_maps[scale], f"{run.id} {scale}")
        scales.append(
            stored.StoredScale(
                name=scale,
                rows=own.rows,
                data_hash=arrays.hash_rows(own.encoded) if own.encoded else None,
                variables=network.variables,
                structure=own.structure,
                fit=own.fit,
                estimator=network.estimation.estimator,
                tables_hash=arrays.sha256(probabilities),
                weights=own.encoded.weights.kind if own.encoded and own.encoded.weights else None,
            )
        )
    yield from _value_files(run)
    yield "bn_overview.csv", csv_bytes(run.overview)
    yield "bn_edge_stability.csv", csv_bytes(run.stability)
    yield from work_files(run)
    yield from check_files(run)
    yield stored.MANIFEST, stored.MANIFEST_JSON.dump_json(_manifest(run, tuple(scales)), indent=1)


@in_language(ENGLISH)  # A run's files are the same whoever saved it.
def _report(run: Run) -> bytes:
    return markdown_report(run).encode()


def scenario_files(run: Run) -> Files:
    yield stored.SCENARIOS, stored.SCENARIOS_JSON.dump_json(run.scenarios, indent=1)
    yield stored.REPORT, _report(run)


def stakes_files(run: Run) -> Files:
    yield _stakes_file(run)
    yield stored.REPORT, _report(run)


def work_files(run: Run) -> Files:
    yield stored.PRESENTATION, run.presentation.model_dump_json(indent=1).encode()
    yield _stakes_file(run)
    yield from scenario_files(run)


def _stakes_file(run: Run) -> tuple[str, bytes]:
    return stored.STAKES, run.stakes.model_dump_json(indent=1).encode()


def check_files(run: Run) -> Files:
    yield stored.CHECKS, stored.CHECKS_JSON.dump_json(run.checks)
    yield "bn_edges.csv", csv_bytes(run.edges)
    if run.checks.bootstrap:
        yield "bn_edge_verdicts.csv", csv_bytes(run.verdicts)


def _value_files(run: Run) -> Files:
    study = run.study
    if study is None:
        return
    for scale, folder in stored.value_folders(run.scales, study.scales).items():
        owner = f"{run.id} {scale}"
        yield f"{folder}/{stored.VALUES}", arrays.write_columns(study.tables[scale], owner)
        if study.positions[scale]:
            yield f"{folder}/{stored.POSITIONS}", arrays.write_columns(study.positions[scale], owner)


def _manifest(run: Run, scales: tuple[stored.StoredScale, ...]) -> stored.Manifest:
    described = None
    if study := run.study:
        placed = tuple(scale for scale in study.scales if study.positions[scale])
        layouts = {scale: study.positions[scale].layout for scale in study.scales}
        described = stored.StoredStudy(study.scales, placed, study.failures, study.notes, study.remarks, layouts)
    return stored.Manifest(
        format=stored.FORMAT,
        id=run.id,
        name=run.name,
        requested=run.requested,
        settings=run.settings,
        borrowed=run.borrowed,
        averaging=run.averaging,
        failures=run.failed,
        decisions=run.decisions,
        study=described,
        scales=scales,
        maps={scale: describe_ground(own.ground) for scale, own in run.kept_for_maps.items()},
    )
