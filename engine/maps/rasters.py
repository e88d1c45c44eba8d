"""Any network applied to rasters: each raster gives one variable's state in every pixel."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.data import Variable, encode_cases
from engine.data.columns.column import Numbers, fold
from engine.data.read.files import File, Upload
from engine.data.read.rasters import read_rasters
from engine.errors import InputError
from engine.inference import Network
from engine.inference.factors import Codes, Floats
from engine.inference.network import expect_network
from engine.libraries import pd
from engine.maps.cells import Cells
from engine.maps.classes import Classes, classify, read_classes
from engine.maps.files import GEOTIFF
from engine.model.ground import Ground, Pixels
from engine.model.variable import UNOBSERVED
from engine.text import N_plural, Note, _, joined, ngettext, paragraph, spell

Given = str | Path | Upload


@dataclass(frozen=True, eq=False)
class Rasters:
    """The bands of some files, on the grid of the first."""

    names: list[str]  # That of the file or, if it has several bands, of the band.
    values: list[Floats]  # For each, one value a pixel; NaN where it has no data.
    ground: Ground
    frame: Pixels
    notes: tuple[Note, ...]

    @classmethod
    def read(cls, files: Sequence[File]) -> "Rasters":
        stack = read_rasters(files, nearest=True)
        rows, columns = np.divmod(stack.pixels, stack.shape[1])
        values = [column.values for column in stack.columns.values() if isinstance(column, Numbers)]
        frame = Pixels(rows, columns, stack.shape, stack.transform)
        return cls(list(stack.columns), values, stack.ground, frame, stack.notes)


def cells_from_rasters(
    network: Network,
    rasters: Given | Mapping[str, Given] | Iterable[Given | tuple[str, Given]],
    classes: Given | Mapping[str, Classes] | None = None,
) -> Cells:
    """The pixels of GeoTIFFs as places, on the grid of the first. Where a raster has no data, its variable is unknown.

    Args:
        network: A learned or imported network.
        rasters: {variable: file}. Or files, or folders of them: each is then matched to the variable that its name
            holds, or whose classes are its values.
        classes: A class table, or {variable: Classes}. A variable without classes takes values as a finding does:
            in its own bins, or as the names of its states.

    Example:
        cells = cells_from_rasters(network, {"Slope": "slope.tif", "Cover": "cover.tif"}, "classes.txt")
    """
    expect_network(network)
    tables = class_tables(network, classes)
    names, files = _listed(network, rasters)
    read = Rasters.read(files)
    if len(read.names) > len(files) and any(names):
        raise InputError(
            _("A file has several bands. Name no variables, so that bands are matched by their own names.")
        )
    given = names if any(names) else [None] * len(read.names)
    return linked_cells(network, read, likely_links(network, read, tables, given), tables)


def class_tables(network: Network, classes: Given | Mapping[str, Classes] | None) -> dict[str, Classes]:
    """By the network's own names."""
    if classes is None:
        return {}
    tables = classes if isinstance(classes, Mapping) else read_classes(_file(classes))
    return {network.variable(name).name: Classes(*own) for name, own in tables.items()}


def likely_links(
    network: Network, rasters: Rasters, classes: Mapping[str, Classes], given: Sequence[str | None]
) -> list[str | None]:
    """For each raster, the variable that is `given`; or else the only one that its name, or else its values, fit."""
    links = list(given)
    tests: tuple[Callable[[str, int], bool], ...] = (
        lambda name, place: _plain(name) == _plain(rasters.names[place]),
        lambda name, place: len(_plain(name)) > 1 and _plain(name) in _plain(rasters.names[place]),
        lambda name, place: name in classes and _holds_just(rasters.values[place], classes[name]),
    )
    for fits in tests:
        free = [name for name in network.names if name not in links]
        pairs = [(name, place) for place, link in enumerate(links) for name in free if not link and fits(name, place)]
        for name, place in pairs:
            if sum(name == other or place == elsewhere for other, elsewhere in pairs) == 1:
                links[place] = name
    return links


def linked_cells(
    network: Network, rasters: Rasters, links: Sequence[str | None], classes: Mapping[str, Classes]
) -> Cells:
    """`links` has each raster's variable, or None to leave it out."""
    if not any(links):
        files, names = joined(rasters.names), joined(network.names)
        raise InputError(
            _("Say which variable each raster holds: {files} match none of {names}.", files=files, names=names)
        )
    codes = np.full((len(network.names), len(rasters.ground.x)), UNOBSERVED, np.uint8)
    numbers, notes = {}, []
    for file, values, name in zip(rasters.names, rasters.values, links, strict=True):
        if name is None:
            notes.append(_("{file} is matched to no variable, and is not used.", file=file))
            continue
        if links.count(name) > 1:
            raise InputError(_("Two rasters are given for {name}.", name=name))
        variable, own = network.variable(name), classes.get(name)
        codes[network.index(name)] = states = _states(variable, own, values)
        notes += _reading_notes(file, variable, values, states)
        if own.ranges if own else variable.binned:
            numbers[name] = values
    known = np.flatnonzero((codes != UNOBSERVED).any(axis=0))
    return Cells(
        codes.take(known, axis=1),
        rasters.ground.take(known),
        network=network,
        numbers={name: values[known] for name, values in numbers.items()},
        frame=rasters.frame._replace(rows=rasters.frame.rows[known], columns=rasters.frame.columns[known]),
        notes=(*notes, *map(str, rasters.notes)),
    )


def _states(variable: Variable, classes: Classes | None, values: Floats) -> Codes:
    if classes:
        return classify(variable, classes, values)
    # Codes that the network has never seen are more likely to lack a class table than to be other categories.
    strict = replace(variable, other_state=None, missing_state=None)
    states: Codes = encode_cases([strict], pd.DataFrame({variable.name: values}))[0][0]
    return states


def _reading_notes(file: str, variable: Variable, values: Floats, states: Codes) -> list[str]:
    named, blank = {"file": file, "name": variable.name}, np.isnan(values)
    if blank.all():
        raise InputError(_("{file} has no data on the grid of the first raster.", file=file))
    strays = values[~blank & (states == UNOBSERVED)]
    if len(strays) == np.count_nonzero(~blank):
        raise InputError(
            _(
                "No value in {file}, such as {value}, is a state of {name}. Give a class table for it.",
                value=spell(strays[0]),
                **named,
            )
        )
    notes = [_("{file} gives {name}.", **named)]
    if count := int(blank.sum()):
        forms = N_plural(
            "It is unknown in {count} pixel without data.", "It is unknown in {count:,} pixels without data."
        )
        notes.append(ngettext(*forms, count))
    if len(distinct := np.unique(strays)):
        notes.append(
            ngettext(
                "It is unknown in {count} pixel whose value is in no class: {values}.",
                "It is unknown in {count:,} pixels whose values are in no class: {values}.",
                len(strays),
                values=joined(map(spell, distinct[:3]), unshown=len(distinct[3:])),
            )
        )
    return [paragraph(notes)]


def _listed(
    network: Network, rasters: Given | Mapping[str, Given] | Iterable[Given | tuple[str, Given]]
) -> tuple[list[str | None], list[File]]:
    """The files, and the variable of each that names one."""
    if isinstance(rasters, str | Path | Upload):
        rasters = [rasters]
    names: list[str | None] = []
    files: list[File] = []
    for item in rasters.items() if isinstance(rasters, Mapping) else rasters:
        if isinstance(item, tuple):
            names.append(network.variable(item[0]).name)
            files.append(_file(item[1]))
            continue
        file = _file(item)
        found = _in_folder(file) if isinstance(file, Path) and file.is_dir() else [file]
        names += [None] * len(found)
        files += found
    if not files:
        raise InputError(_("No GeoTIFF was given."))
    return names, files


def _in_folder(folder: Path) -> list[File]:
    return [path for path in sorted(folder.iterdir()) if path.suffix.lower() in GEOTIFF and path.name[0] != "."]


def _file(given: Given) -> File:
    return Path(given) if isinstance(given, str) else given


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, fold(name)))


def _holds_just(values: Floats, classes: Classes) -> bool:
    return not classes.ranges and np.array_equal(np.unique(values[~np.isnan(values)]), np.sort(classes.values))
