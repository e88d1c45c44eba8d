"""A tab's address names what the tab shows, so that a reload, a restart or a copied link comes back to it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dashboard.session.workspace import Workspace
from engine import InputError
from engine.text import _

PLACES = ("run", "network")
CHOICES = ("scale", "section", "lead", "view", "layer", "observed", "all_scales")


def address_of(space: Workspace) -> dict[str, str | None]:
    """The query parameters, with None for those that do not apply."""
    saved = {"run": space.run_folder, "network": space.imported.file if space.imported else None}
    return {
        **{name: path.relative_to(space.files.folder).as_posix() if path else None for name, path in saved.items()},
        **{name: space.choices.get(name) for name in CHOICES},
        "ask": space.question.to_json() if space.question else None,
        "language": space.language,
        "tab": space.tab,
    }


def follow(space: Workspace, address: Mapping[str, str]) -> None:
    """Show what the address names. A part that cannot be followed becomes a notice, and the rest goes on."""
    if "run" in address and "network" not in address:
        space.close_import()
    for name in (*(() if space.read_only else PLACES), "ask"):
        if address.get(name) and address[name] != address_of(space)[name]:
            try:
                _follow_part(space, name, address[name])
            except InputError as error:
                space.notices.append((str(error), "error"))
                if name in PLACES:
                    return
    whole = "tab" in address  # The dashboard wrote it, so what it leaves out was not chosen.
    space.choices |= {name: address.get(name) for name in CHOICES if name in address or (whole and name != "scale")}


def _follow_part(space: Workspace, name: str, value: str) -> None:
    from engine.data.read.files import read_bytes
    from engine.inference import Scenario

    if name == "run":
        space.open(_found(space, value))
    elif name == "network":
        file = _found(space, value)
        space.import_network(file.name, read_bytes(file))
    else:
        space.question = Scenario.from_json(value)
        space.choices["scale"] = space.question.scale


def _found(space: Workspace, link: str) -> Path:
    with suppress(InputError, OSError):
        if (path := space.files.confine(link)).exists():
            return path
    raise InputError(_("What this link names is not here. It was moved, or it belongs to another visitor."))
