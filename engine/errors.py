"""The errors that callers are meant to catch."""


class InputError(ValueError):
    """Something the user can mend. The message is plain text that names the file, column or setting."""


class ImpossibleEvidence(InputError):
    """The findings have probability zero, so there is no answer."""


class Cancelled(Exception):
    """Work stopped because its `Progress` was cancelled."""
