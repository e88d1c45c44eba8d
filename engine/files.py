"""Writing a file so that it is either whole or unchanged."""

import os
import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # A full disk may only show here.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
