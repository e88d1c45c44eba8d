"""The errors that callers are meant to catch."""

import errno

from engine.text import Note

_SYSTEM_CAUSES = {
    errno.ENOENT: "not_there",
    errno.EACCES: "not_permitted",
    errno.EPERM: "not_permitted",
    errno.EROFS: "read_only_disk",
    errno.ENOSPC: "disk_full",
    errno.EDQUOT: "disk_full",
    errno.EISDIR: "is_folder",
    errno.ENOTDIR: "not_folder",
    errno.EEXIST: "path_taken",
    errno.ENOTEMPTY: "path_taken",
    errno.ENAMETOOLONG: "name_too_long",
    errno.ELOOP: "link_loop",
    errno.EBUSY: "in_use",
    errno.EADDRINUSE: "in_use",
    errno.EADDRNOTAVAIL: "not_this_machine",
    errno.EIO: "disk_fault",
}


class InputError(ValueError):
    """Something the user can mend. The message is plain text that names the file, column or setting."""

    @property
    def unnamed(self) -> str:
        """The message to show beside a control, whose label already says what it is about."""
        return str(self)

    @property
    def note(self) -> Note:
        """The message in the form that a run stores. An error that can fail one scale is raised with a `Note`."""
        return self.args[0] if isinstance(self.args[0], Note) else Note.of("text", text=str(self))


class WrongValue(InputError):
    """Raised with two messages: one that names the setting as Python and files do, and one that does not."""

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def unnamed(self) -> str:
        return str(self.args[1])


class ImpossibleEvidence(InputError):
    """The findings have probability zero, so there is no answer."""


class Cancelled(Exception):
    """Work stopped because its `Progress` was cancelled."""


def system_cause(error: OSError) -> Note:
    """Why the operating system refused, as a clause in our own words. Only a rare cause is quoted as it came.

    Example:
        >>> str(system_cause(PermissionError(errno.EACCES, "Access is denied")))
        'permission is denied'
    """
    if error.errno in _SYSTEM_CAUSES:
        return Note.of(_SYSTEM_CAUSES[error.errno])
    return Note.of("system_says", text=error.strerror or str(error))
