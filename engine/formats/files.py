"""Opening and saving network files, by extension."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from engine.data.read.encoding import find_encoding
from engine.errors import InputError, system_cause
from engine.files import write_whole
from engine.formats import bif, drawings, genie, hugin, netica, xmlbif
from engine.formats.decisions import Diagram, stakes_of
from engine.formats.labels import Spelling, comments, exact_variables, identifier, respell
from engine.formats.nodes import Contents, Node, assemble
from engine.inference.network import Network, expect_network
from engine.text import _, joined

MAX_BYTES = 64 * 2**20  # Of an upload.
DISK_ALLOWANCE = 8  # A file on disk may be this many times larger: BIF spells out the parents' states on every row.


class Format(NamedTuple):
    read: Callable[[str], Contents]
    write: Callable[[Sequence[Node], Sequence[str]], str]
    names: Spelling
    states: Spelling


FORMATS = {
    "bif": Format(bif.read, bif.write, identifier, identifier),
    **dict.fromkeys(("xmlbif", "bifxml", "xml"), Format(xmlbif.read, xmlbif.write, xmlbif.label, xmlbif.label)),
    "net": Format(hugin.read, hugin.write, hugin.node_name, hugin.state_label),
    "xdsl": Format(genie.read, genie.write, identifier, identifier),
    **dict.fromkeys(("dne", "dnet"), Format(netica.read, netica.write, netica.short_name, netica.short_name)),
}
DRAWINGS = {"dot": drawings.dot, "graphml": drawings.graphml}
BINARY = "neta"  # Known only so that it can be refused with advice.
READABLE = tuple(FORMATS)
WRITABLE = {
    "bif": "BIF",
    "bifxml": "XMLBIF",  # pyAgrum knows it by no other ending.
    "net": "Hugin NET",
    "xdsl": "GeNIe XDSL",
    "dne": "Netica DNE",
    "dot": "Graphviz DOT",
    "graphml": "GraphML",
}


def is_network_file(name: str | PathLike[str]) -> bool:
    """Whether the name is that of a file for `read_network`.

    Args:
        name: A file's name or path.

    Example:
        >>> is_network_file("alarm.bif.gz")
        True
    """
    return _extension(Path(name)) in (*FORMATS, BINARY)


def read_network(path: str | PathLike[str], data: bytes | None = None) -> Network:
    """Open a BIF, XMLBIF, NET, XDSL or DNE file, gzipped or not. For an upload, give its name and its bytes.

    Args:
        path: The file. Its ending decides the format.
        data: Its contents, if they are already in memory.

    Example:
        >>> read_network("sample_data/asia.bif").states["lung"]
        ('yes', 'no')
    """
    return read_diagram(path, data).network


def read_diagram(path: str | PathLike[str], data: bytes | None = None) -> Diagram:
    """Open a network file, with the lever and values that it holds if it is an influence diagram with one decision.

    Args:
        path: The file. Its ending decides the format.
        data: Its contents, if they are already in memory.

    Example:
        >>> read_diagram("sample_data/asia.bif").stakes is None
        True
    """
    path = Path(path)
    try:
        if _extension(path) == BINARY:
            raise InputError(_("A .neta file is in Netica's own binary format. In Netica, save it as a .dne file."))
        if not is_network_file(path):
            raise InputError(_("Its name should end in {endings}, with or without .gz.", endings=_endings(READABLE)))
        text = _text(path, data)
        contents = FORMATS[_extension(path)].read(text)
        network = assemble(contents.nodes, exact_variables(text, contents.nodes))
        return Diagram(network, stakes_of(contents, network))
    except InputError as error:
        raise InputError(_("{file} cannot be opened as a network. {error}", file=path.name, error=error)) from None


def network_bytes(network: Network, extension: str) -> bytes:
    """The contents of a file in one of the `WRITABLE` formats.

    Args:
        network: A learned or imported network.
        extension: The format, without a dot.

    Example:
        >>> network_bytes(read_network("sample_data/asia.bif"), "net")[:3]
        b'net'
    """
    expect_network(network)
    if extension in DRAWINGS:
        return DRAWINGS[extension](network).encode()
    if extension not in FORMATS:
        endings = _endings(WRITABLE)
        raise InputError(
            _("A network cannot be saved as .{extension}. Choose {endings}.", extension=extension, endings=endings)
        )
    form = FORMATS[extension]
    names = respell(network.names, form.names)
    nodes = [
        Node(
            name,
            respell(variable.states, form.states),
            tuple(names[p] for p in parents),
            table,
            variable.name,
            variable,
        )
        for name, variable, parents, table in zip(
            names, network.variables, network.parents, network.tables, strict=True
        )
    ]
    return form.write(nodes, comments(nodes, network.variables)).encode()


def write_network(network: Network, path: str | PathLike[str]) -> None:
    """Save a network, whole or not at all.

    Args:
        network: A learned or imported network.
        path: Its ending decides the format; add .gz to compress.

    Example:
        >>> write_network(read_network("sample_data/asia.bif"), "asia.xdsl")
    """
    path = Path(path)
    data = network_bytes(network, _extension(path))
    write_whole(path, gzip.compress(data, mtime=0) if _is_gzipped(path) else data)


def _text(path: Path, data: bytes | None) -> str:
    limit = MAX_BYTES * DISK_ALLOWANCE if data is None else MAX_BYTES
    try:
        with path.open("rb") if data is None else io.BytesIO(data) as file:
            data = (gzip.GzipFile(fileobj=file) if _is_gzipped(path) else file).read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(_("It is not a whole gzip file.")) from None
    except OSError as error:
        raise InputError(_("It cannot be read: {cause}.", cause=system_cause(error))) from None
    if len(data) > limit:
        raise InputError(_("It is larger than the limit of {limit} MB.", limit=limit // 2**20))
    try:
        return io.TextIOWrapper(io.BytesIO(data), find_encoding(data) or "utf-8").read()
    except UnicodeDecodeError:
        raise InputError(_("It is not a text file.")) from None


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _extension(path: Path) -> str:
    return (Path(path.stem) if _is_gzipped(path) else path).suffix.lower().removeprefix(".")


def _endings(extensions: Iterable[str]) -> str:
    return joined((f".{extension}" for extension in extensions), either=True)
