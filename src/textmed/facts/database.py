"""Open a patient database for reading."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import duckdb

from textmed.errors import InputError
from textmed.facts.engine import Connection, connect, quoted
from textmed.facts.schema import FORMAT_VERSION, TABLE_NAMES
from textmed.facts.terms import Linker, Term, link_terms, linking_fingerprint, stored_terms

_FOREIGN_FILE = "is not a patient database made by `textmed load`"


def is_database(path: Path) -> bool:
    """Whether this is a DuckDB file, whatever its name. `Database.open` says whether it is ours."""
    try:
        if not path.is_file():  # Peeking into a pipe would use it up.
            return False
        with path.open("rb") as file:
            return file.read(12)[8:] == b"DUCK"
    except OSError:
        return False


class Database:
    """The tables of `schema.py`, read-only. The connection may still make temporary tables."""

    def __init__(self, connection: Connection, metadata: dict[str, str], cleanup: ExitStack) -> None:
        self.connection = connection
        self._metadata = metadata
        self._cleanup = cleanup

    @classmethod
    def open(cls, path: Path) -> Self:
        with ExitStack() as cleanup:
            # DuckDB would otherwise spill patient data into the current folder.
            spill = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="textmed-"))
            connection = cleanup.enter_context(connect())
            connection.execute("SET temp_directory = ?", [spill])
            # Attached and not opened by name: DuckDB shares one instance among all who open a path, and
            # would go on showing the old file after a load has replaced it.
            metadata = attach_for_reading(connection, path, "chart")
            # Views and not USE, which a cursor of the connection would not inherit.
            connection.execute(";".join(f"CREATE VIEW {name} AS FROM chart.{name}" for name in TABLE_NAMES))
            return cls(connection, metadata, cleanup.pop_all())

    def terms(self, vocabulary: Linker) -> list[Term]:
        """Every term with its meaning, in order of id."""
        if self._metadata.get("linked_with") == linking_fingerprint(vocabulary):
            return stored_terms(self.connection)
        return link_terms(self.connection, vocabulary)

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def attach_for_reading(connection: Connection, path: Path, name: str) -> dict[str, str]:
    """Attach a database, make sure that this release can read it, and return its metadata."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", path) from error
    if not is_database(path):
        raise InputError(_FOREIGN_FILE, path)
    try:
        connection.execute(f"ATTACH {quoted(path.absolute())} AS {name} (READ_ONLY, TYPE duckdb)")
        metadata = dict(connection.execute(f"SELECT key, value FROM {name}.metadata").fetchall())
        version = int(metadata["textmed_format"])
    except (duckdb.CatalogException, duckdb.BinderException, KeyError, ValueError) as error:
        raise InputError(_FOREIGN_FILE, path) from error
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"is damaged, or held open by another program ({reason})", path) from error
    if version > FORMAT_VERSION:
        cause = (
            f"has format {version}, but this TextMed reads formats up to {FORMAT_VERSION}; upgrade TextMed"
        )
        raise InputError(cause, path)
    return metadata
