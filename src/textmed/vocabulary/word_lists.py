"""Where the project's tables are, and the reader of those that are plain lists of words."""

from functools import cache
from pathlib import Path

TABLES = Path(__file__).parent / "tables"


@cache
def word_list(name: str) -> tuple[str, ...]:
    """The comma-separated entries of tables/words/NAME.txt."""
    lines = (TABLES / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    entries = (entry.strip() for line in lines if not line.startswith("#") for entry in line.split(","))
    return tuple(entry for entry in entries if entry)
