"""DuckDB, set up so that it never reaches for the network."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import duckdb

Connection = duckdb.DuckDBPyConnection

_ROWS_PER_INSERT = 20_000


def connect(path: Path | None = None, *, read_only: bool = False) -> Connection:
    connection = duckdb.connect(
        str(path.absolute()) if path else ":memory:",
        read_only=read_only,
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False},
    )
    connection.execute("SET enable_progress_bar = false")
    return connection


def quoted(text: object) -> str:
    """An SQL string, for the few places that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def create_table_from_rows(
    connection: Connection, name: str, types: Mapping[str, str], rows: Iterable[Sequence[object]]
) -> None:
    """Rows travel as JSON, which is far quicker than `executemany` and needs neither Arrow nor pandas."""
    columns = ", ".join(f"{column} {type_}" for column, type_ in types.items())
    cells = ", ".join(f"cells[{index}]" for index in range(1, len(types) + 1))
    connection.execute(f"CREATE OR REPLACE TABLE {name} ({columns})")
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_PER_INSERT)):
        connection.execute(
            f"""INSERT INTO {name} SELECT {cells}
            FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS cells)""",
            [json.dumps(batch)],
        )
