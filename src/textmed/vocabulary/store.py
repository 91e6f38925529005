"""Reads compiled vocabularies: SQLite files, stacked so that a user's lie over the default."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

DEFAULT_PATH = Path(__file__).parent / "compiled" / "vocabulary.sqlite"

# Lists of ids and words are joined by spaces, which neither contains.
SCHEMA = """
CREATE TABLE about (fingerprint TEXT NOT NULL);
CREATE TABLE concepts (
    id TEXT PRIMARY KEY, name TEXT, kind TEXT, course TEXT, usual_days INTEGER, sex TEXT,
    is_class INTEGER, mesh TEXT
) WITHOUT ROWID;
CREATE TABLE recordable (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE relatives (relation TEXT, id TEXT, others TEXT, PRIMARY KEY (relation, id)) WITHOUT ROWID;
-- cased: the only spelling that matches, for short abbreviations.
-- A name with no concepts is a false friend, which hides the names within it.
CREATE TABLE names (key TEXT PRIMARY KEY, concepts TEXT, cased TEXT) WITHOUT ROWID;
CREATE TABLE unordered_names (key TEXT PRIMARY KEY, concepts TEXT) WITHOUT ROWID;
-- stated: by the project or the user, and not merely a cross-reference.
CREATE TABLE codes (
    system TEXT, code TEXT, concept TEXT, stated INTEGER, PRIMARY KEY (system, code, concept)
) WITHOUT ROWID;
CREATE TABLE code_ranges (system TEXT, initial TEXT, low TEXT, high TEXT, concept TEXT);
CREATE INDEX code_ranges_by_initial ON code_ranges (system, initial);
-- includes: what else is filed under the code, joined by "|".
CREATE TABLE code_names (
    system TEXT, code TEXT, name TEXT, includes TEXT, PRIMARY KEY (system, code)
) WITHOUT ROWID;
-- together: the code means all of its targets, and not one of them.
CREATE TABLE code_maps (
    system TEXT, code TEXT, target_system TEXT, target TEXT, together INTEGER,
    PRIMARY KEY (system, code, target_system, target)
) WITHOUT ROWID;
"""


def open_layer(path: Path) -> sqlite3.Connection:
    # Compiled files are replaced and never changed, so they need no locks and can serve any thread.
    return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False)


class Store:
    def __init__(self, layers: Sequence[sqlite3.Connection]) -> None:
        """Where layers disagree, the first wins."""
        self.layers = tuple(layers)

    def rows(self, query: str, *parameters: object) -> Iterator[Any]:
        for layer in self.layers:
            yield from layer.execute(query, parameters).fetchall()

    def first(self, query: str, *parameters: object) -> Any:
        return next(self.rows(query, *parameters), None)

    def code_name(self, system: str, code: str) -> tuple[str, str]:
        """A code's own name and what else it includes; empty for a code that is not known."""
        row = self.first("SELECT name, includes FROM code_names WHERE system = ? AND code = ?", system, code)
        return row or ("", "")

    def concepts_of_code(self, system: str, code: str, *, stated: bool) -> list[str]:
        query = "SELECT concept FROM codes WHERE system = ? AND code = ? AND stated = ?"
        for layer in self.layers:
            if rows := layer.execute(query, (system, code, stated)).fetchall():
                return [concept for (concept,) in rows]
        return []

    def concepts_of_ranges(self, system: str, code: str) -> list[str]:
        query = """
            SELECT concept FROM code_ranges WHERE system = ? AND initial = ?
            AND (high != '' AND low <= ? AND substr(?, 1, length(high)) <= high OR ? GLOB low || '*')
        """
        return [concept for (concept,) in self.rows(query, system, code[:1], code, code, code)]

    def mapped_codes(self, system: str, code: str, *, below: bool = False) -> list[tuple[str, str, int]]:
        """What a code, or every code below it, is in other systems."""
        query = (
            "SELECT target_system, target, together FROM code_maps WHERE system = ? AND code BETWEEN ? AND ?"
        )
        return list(self.rows(query, system, code, code + "~" if below else code))
