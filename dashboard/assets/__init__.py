"""Scripts, styles and images, read from this folder."""

from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent

Json = dict[str, Any]  # What a script is given to draw.


@cache
def asset(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
