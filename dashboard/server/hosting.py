"""What this server process offers, and which of its files a visitor may reach."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.text import _

if TYPE_CHECKING:
    from engine.runs import Run

RUNS = "bayescape_runs"


@dataclass(frozen=True)
class Site:
    folder: Path | None  # Resolved. None where visitors may touch no file.
    shared: bool = False  # Whether visitors may be different people.
    viewed: "Run | None" = None  # The one run that `bayescape view` shows.
    language: str | None = None  # What tabs open in. None follows each browser.


site = Site(Path.cwd().resolve())  # Replaced once, before the server starts. Read it as `hosting.site`.


@dataclass(frozen=True)
class Files:
    """One visitor's view of the served folder."""

    folder: Path
    runs: Path  # Where this visitor's runs and checkpoints go.

    @classmethod
    def of(cls, folder: Path, visitor: str | None) -> "Files":
        """`visitor` is None on a private server, whose runs all belong to one person."""
        if visitor is None:
            return cls(folder, folder / RUNS)
        # The visitor's id opens their workspace, so only its hash goes on disk.
        return cls(folder, folder / RUNS / ".visitors" / hashlib.sha256(visitor.encode()).hexdigest()[:24])

    def allows(self, path: Path) -> bool:
        """Whether `path`, once links are followed, is in the served folder and not among others' runs."""
        real = _real(path)
        if not real.is_relative_to(self.folder):
            return False
        among_runs = RUNS in (part.casefold() for part in real.relative_to(self.folder).parts)
        return self.runs.name == RUNS or not among_runs or real.is_relative_to(self.runs)

    def confine(self, path: str | Path) -> Path:
        """The real path of a file or folder named relative to the served folder.

        A folder is refused if any link in it leads where the visitor may not go, since readers follow links.
        """
        # Windows contacts a host as soon as a network path is resolved, so the spelling is judged first.
        named = Path(os.path.normpath(self.folder / path))
        if "\0" in str(named) or not named.is_relative_to(self.folder) or not self.allows(named):
            raise InputError(_("{path} is outside the folder that this dashboard may read.", path=path))
        real = _real(named)
        self._refuse_links_out(real, {real})
        return real

    def _refuse_links_out(self, top: Path, seen: set[Path]) -> None:
        for parent, folders, files in os.walk(top):
            folders[:] = [name for name in folders if not name.startswith(".")]  # No reader looks in these.
            # A folder may be a Windows junction, which only its real path gives away.
            links = [path for name in folders if _real(path := Path(parent, name)) != path]
            links += [path for name in files if (path := Path(parent, name)).is_symlink()]
            for link in links:
                if not self.allows(link):
                    named = link.relative_to(self.folder)
                    raise InputError(_("{path} is a link that leads outside the served folder.", path=named))
                if _real(link) not in seen:
                    seen.add(_real(link))
                    self._refuse_links_out(_real(link), seen)


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))
