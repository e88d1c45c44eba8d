"""A run's arrays as Parquet files: encoded rows, probability tables, and values. Reading raises `ValueError`."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pydantic import TypeAdapter

from engine.data import Encoded
from engine.data.columns.column import Categories, Column, Numbers, weights_of, with_weights
from engine.inference import Network
from engine.model.estimation import Estimation
from engine.model.variable import UNOBSERVED, Tick
from engine.model.weights import MAX_CASES, WeightKind, Weights
from engine.settings.data import DatePart
from engine.storage.format import StoredScale
from engine.text import free_name

MAX_CELLS = 1 << 30  # In one file. Parquet can pack a billion equal values into a few bytes.


@dataclass(frozen=True)
class _ColumnFacts:
    """What a column holds beside its cells. It is kept in the Parquet field's metadata."""

    missing_codes: tuple[str, ...]
    date_part: DatePart | None
    labels: tuple[str, ...] | None = None  # None for numbers.
    ordered: bool = False
    tick: Tick | None = None
    unreadable: int = 0


_FACTS_JSON = TypeAdapter(_ColumnFacts)
_KIND: TypeAdapter[WeightKind] = TypeAdapter(WeightKind)


def sha256(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_rows(table: Encoded) -> str:
    hashed = hashlib.sha256(table.codes.data)
    if table.weights:
        hashed.update(table.weights.given.astype("<f8").data)
    return hashed.hexdigest()


def write_rows(table: Encoded) -> bytes:
    columns = dict(zip(table.names, table.codes, strict=True))
    if table.weights:
        columns[free_name("weight", table.names)] = table.weights.given
    return _write(pa.table(columns))


def read_rows(content: bytes, scale: StoredScale) -> Encoded:
    table, sizes = _read(content), [len(variable.states) for variable in scale.variables]
    weights = None
    if scale.weights:
        table, weights = _without_weights(table, scale.weights)
    if table.schema.types == [pa.uint8()] * len(sizes):
        codes = np.array([_cells(column, np.uint8) for column in table.columns])
        rows = Encoded(scale.variables, codes, weights=weights)
        if rows.cases == scale.rows and hash_rows(rows) == scale.data_hash and _within(codes, sizes):
            return rows
    raise ValueError


def _within(codes: NDArray[np.uint8], sizes: Sequence[int]) -> bool:
    """Whether each cell is one of its variable's states, or unobserved."""
    return bool((codes.max(axis=1, where=codes != UNOBSERVED, initial=0) < sizes).all())


def _without_weights(table: pa.Table, kind: WeightKind) -> tuple[pa.Table, Weights]:
    """They are the last column."""
    given = _cells(table.columns[-1], np.float64)
    if not (np.isfinite(given) & (given > 0)).all():
        raise ValueError
    if kind == "counts" and (given.sum() > MAX_CASES or (given % 1).any()):
        raise ValueError
    return table.remove_column(table.num_columns - 1), Weights(given, kind)


def write_tables(network: Network) -> bytes:
    """One row for each cell of each table, variable after variable, with the variable's own state varying fastest."""
    estimation = network.estimation
    assert estimation is not None
    pairs = zip(estimation.concentrations, network.tables, strict=True)
    columns = {
        "probability": network.tables,
        "count": estimation.counts,
        "concentration": [np.repeat(concentration, table.shape[-1]) for concentration, table in pairs],
    }
    if estimation.opinions is not None:
        worths = zip(estimation.opinions, network.tables, strict=True)
        columns["opinion"] = [np.repeat(worth, table.shape[-1]) for worth, table in worths]
    return _write(pa.table({name: np.concatenate(parts, axis=None) for name, parts in columns.items()}))


def read_tables(content: bytes, scale: StoredScale, rows: Encoded | None) -> Network:
    table, parents = _read(content), scale.structure.parents
    shapes = [[len(scale.variables[v].states) for v in (*family, child)] for child, family in enumerate(parents)]
    ends = np.cumsum([math.prod(shape) for shape in shapes])[:-1]

    def cells(name: str, kind: type) -> tuple[Any, ...]:
        parts: list[Any] = np.split(_cells(table[name], kind), ends)
        return tuple(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True))

    concentrations = tuple(own[..., 0] for own in cells("concentration", np.float64))
    counts = cells("count", np.float64 if pa.types.is_floating(table["count"].type) else np.int64)
    estimation = Estimation(scale.estimator, counts, concentrations, rows, scale.rows, scale.fit.autocorrelation)
    if "opinion" in table.column_names:
        estimation = replace(estimation, opinions=tuple(own[..., 0] for own in cells("opinion", np.float64)))
    return Network(scale.variables, parents, cells("probability", np.float64), estimation, scale.structure.reversible)


def write_columns(columns: Mapping[str, Column], owner: str) -> bytes:
    """Numbers as floats, and categories as positions in their labels. `owner` ties the file to its run and scale."""
    fields, cells = [], []
    for name, column in columns.items():
        if isinstance(column, Numbers):
            facts, array = _ColumnFacts(column.missing_codes, column.date_part), pa.array(column.values)
        else:
            facts = _ColumnFacts(column.missing_codes, column.date_part, column.labels, column.ordered)
            array = pa.array(column.codes, pa.int32())
        facts = replace(facts, tick=column.tick, unreadable=column.unreadable)
        fields.append(pa.field(name, array.type, metadata={"bayescape": _FACTS_JSON.dump_json(facts)}))
        cells.append(array)
    metadata = {"owner": owner}
    if weights := weights_of(columns):
        fields.append(pa.field(free_name("weight", columns), pa.float64()))
        cells.append(pa.array(weights.given))
        metadata["weights"] = weights.kind
    table = pa.table(cells, pa.schema(fields, metadata))
    coded = [field.name for field in fields if field.type == pa.int32()]  # Trying it on measurements only costs time.
    return _write(table, use_dictionary=coded, write_statistics=False)


def read_columns(content: bytes, owner: str) -> dict[str, Column]:
    table = _read(content)
    if table.schema.metadata[b"owner"].decode() != owner:
        raise ValueError
    weights = None
    if kind := table.schema.metadata.get(b"weights"):
        table, weights = _without_weights(table, _KIND.validate_python(kind.decode()))
    columns: dict[str, Column] = {}
    for field, cells in zip(table.schema, table.columns, strict=True):
        facts = _FACTS_JSON.validate_json(field.metadata[b"bayescape"])
        shared: dict[str, Any] = {"missing_codes": facts.missing_codes, "date_part": facts.date_part}
        shared |= {"tick": facts.tick, "unreadable": facts.unreadable}
        if facts.labels is None:
            columns[field.name] = Numbers(_cells(cells, np.float64), **shared)
            continue
        codes = _cells(cells, np.int32)
        if codes.min() < -1 or codes.max() >= len(facts.labels):
            raise ValueError
        columns[field.name] = Categories(codes, facts.labels, facts.ordered, **shared)
    return with_weights(columns, weights) if weights else columns


def _cells(column: pa.ChunkedArray, kind: type) -> NDArray[Any]:
    """A copy. Arrow's own `to_numpy` would import pandas."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks], dtype=kind, casting="unsafe")


def _write(table: pa.Table, **options: Any) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, write_page_checksum=True, **options)
    return bytes(sink.getvalue())


def _read(content: bytes) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
    if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
        raise ValueError
    return file.read()
