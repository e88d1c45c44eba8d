"""Where the dashboard saves a visitor's runs and network files. Nothing here belongs to a tab, so jobs call it."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import engine
from dashboard.server.hosting import Files
from engine import InputError
from engine.files import plain_write_errors, write_whole
from engine.text import _

if TYPE_CHECKING:
    from engine.inference import Network, Scenario, Stakes
    from engine.runs import Presentation, Run

NETWORKS = ".networks"


class Kept(NamedTuple):
    run: "Run"
    folder: Path | None  # None if it could not be saved.
    warnings: tuple[str, ...] = ()


class Imported(NamedTuple):
    name: str
    network: "Network"
    file: Path | None  # The dashboard's own copy, with the scenarios beside it. None if it could not be saved.
    scenarios: "dict[str, Scenario]"
    stakes: "Stakes | None" = None  # Those in the file, until others are saved beside it.
    presentation: "Presentation | None" = None


def keep_run(files: Files, run: "Run", folder: Path | None = None, since: "Run | None" = None) -> Kept:
    """Save a run, or add to its saved copy the checks and scenarios that it has gained `since` another."""
    from engine.storage import add_to_run

    is_new = folder is None  # A job that ends after its run was deleted must not bring it back.
    folder = folder or files.runs / f"{_slug(run.name)}-{run.id[:12]}"
    try:
        files.confine(folder)
        return Kept(add_to_run(run, folder, since, create=is_new), folder)
    except (InputError, OSError) as error:
        return Kept(run, None, (_("The run is ready, but it could not be saved. {cause}", cause=error),))


def keep_network(files: Files, name: str, content: bytes) -> Imported:
    """Read a network file, and keep a copy of it. The same file always comes back to the same scenarios."""
    network, stakes = engine.read_diagram(name, content)
    folder = files.runs / NETWORKS / hashlib.sha256(content).hexdigest()[:12]
    file = folder / re.sub(r"[^\w .()-]", "_", name)[-80:].lstrip(".")
    with suppress(InputError), plain_write_errors(file):
        if not files.confine(file).exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_whole(file, content)
        return Imported(name, network, file, {}, stakes)
    return Imported(name, network, None, {}, stakes)


def kept_networks(files: Files) -> list[Path]:
    """Newest first."""
    from engine.formats import is_network_file

    found = [file for file in files.runs.glob(f"{NETWORKS}/*/[!.]*") if is_network_file(file.name)]
    return sorted(filter(files.allows, found), key=lambda file: -file.stat().st_mtime)


def checkpoint_folder(files: Files) -> Path | None:
    """Where a visitor's jobs resume from. A folder that cannot be written costs the checkpoints, not the job."""
    with suppress(InputError, OSError):
        folder = files.confine(files.runs / ".checkpoints")
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    return None


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:40] or "run"
