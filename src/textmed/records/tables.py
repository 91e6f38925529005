"""Read a CSV or Parquet file into the table `source_rows`, as trimmed text."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import duckdb

from textmed.errors import InputError
from textmed.facts.engine import connect, quoted
from textmed.files import DataFile, Header, find_header, normalise_column_name, table_cells
from textmed.records.staging import Source, Staging, select_list

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".parquet", ""})

_FOOTER = r"(?i)^((grand |sub)?totals?\b|\(?\d+ (rows?|records?)\b|```|(generated|exported|printed) |end of )"
_FOOTER_ROWS = 4

_READ_CSV = r"""read_csv(
    $path, columns = $columns, delim = $delimiter, compression = $compression, header = true,
    quote = $quote, escape = $quote, nullstr = ['', 'NULL', '\N'], auto_detect = false, strict_mode = true,
    hive_partitioning = false)"""


@dataclass(frozen=True, slots=True)
class Table:
    source: Source
    columns: tuple[str, ...]  # Normalised.
    header: Header | None  # None for Parquet.

    def error_at(self, cell: str, cause: str) -> InputError:
        """An error that names the first line on which a cell starts with this text."""
        file = self.source.file
        if self.header:
            for line, cells in table_cells(file, self.header.delimiter, self.header.lines_to_skip + 1):
                if any(candidate.startswith(cell) for candidate in cells):
                    return InputError(cause, file.label, f"line {line}")
        return InputError(cause, file.label)


def find_table(source: Source, is_header: Callable[[list[str]], bool]) -> Table | None:
    if source.file.suffix not in TABLE_SUFFIXES:
        return None
    if source.file.suffix == ".parquet":
        try:
            with connect() as connection:
                described = connection.execute("DESCRIBE FROM read_parquet(?)", [source.pattern]).fetchall()
        except duckdb.Error as error:
            raise InputError("is not a complete Parquet file", source.file.label) from error
        columns = [normalise_column_name(column[0]) for column in described]
        return Table(source, tuple(columns), None) if is_header(columns) else None
    try:
        header = find_header(source.file, is_header)
    except InputError:
        if source.file.suffix:
            raise
        return None  # Nothing said that it was text.
    return Table(source, header.columns, header) if header else None


def read_table(
    staging: Staging, table: Table, fields: Mapping[str, str | None], *, has_quotes: bool = True
) -> None:
    """Fill `source_rows` with these fields, each from the column named, or NULL where the file lacks it."""
    cells = {
        field: f"nullif(trim(c{table.columns.index(column)}::VARCHAR), '')"
        if column in table.columns
        else "NULL::VARCHAR"
        for field, column in fields.items()
    }
    present = {field: column for field, column in fields.items() if column in table.columns}
    first_field, first_column = next(iter(present.items()))
    names = [f"c{index}" for index in range(len(table.columns))]
    # Blank rows go, and so does the header where it comes again in files that were joined.
    query = f"""CREATE OR REPLACE TABLE source_rows AS
        FROM (SELECT {select_list(cells)} FROM {{}} AS file({", ".join(names)}))
        WHERE coalesce({", ".join(present)}) IS NOT NULL AND if(
            lower(right({first_field}, 1)) = {quoted(first_column[-1])},
            replace(lower(ltrim({first_field}, chr(65279))), ' ', '_') <> {quoted(first_column)}, true)"""
    source = table.source
    if table.header is None:
        try:
            staging.connection.execute(query.replace("{}", "read_parquet(?)"), [source.pattern])
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            raise InputError("is not a complete Parquet file", source.file.label) from error
    else:
        parameters = {"columns": dict.fromkeys(names, "VARCHAR"), "quote": '"' if has_quotes else ""}
        _read_csv(staging, source, table.header, query.replace("{}", _READ_CSV), parameters)
    if "patient" in fields:
        _tidy_ids(staging, table)


def _read_csv(
    staging: Staging, source: Source, header: Header, query: str, parameters: Mapping[str, object]
) -> None:
    def read(readable: Source, delimiter: str) -> None:
        where = {"path": readable.pattern, "compression": readable.compression, "delimiter": delimiter}
        staging.connection.execute(query, {**parameters, **where})

    if not header.lines_to_skip:
        try:
            return read(source, header.delimiter)
        except (duckdb.InvalidInputException, duckdb.IOException):
            pass  # The slower reader either copes, or names the line and the cause.
    regular = _regular_copy(staging, source, header)
    try:
        return read(regular, ",")
    except duckdb.InvalidInputException as error:
        # DuckDB's own message quotes the row, which is patient data.
        raise InputError("is not valid CSV: it holds a row of over 2 MB", source.file.label) from error


def _regular_copy(staging: Staging, source: Source, header: Header) -> Source:
    """The table without its title, with one kind of line end, and with every row of the same length."""
    width = len(header.columns)
    named_width = max(index for index, column in enumerate(header.columns, start=1) if column)
    label = source.file.label
    path = staging.folder / "regular.csv"
    short_rows = line = 0
    cells: Sequence[str] = header.columns
    with path.open("w", encoding="utf-8", newline="") as copy:
        writer = csv.writer(copy, lineterminator="\n")
        writer.writerow(header.columns)
        for line, cells in table_cells(source.file, header.delimiter, header.lines_to_skip + 1):
            if any(cells[width:]):
                fix = f"quote cells that hold {header.delimiter!r}"
                cause = f"has {len(cells)} cells under {width} columns; {fix}"
                raise InputError(cause, label, f"line {line}")
            short_rows += len(cells) < named_width
            writer.writerow([*cells[:width], *[""] * (width - len(cells))])
    if short_rows == 1 and len(cells) < named_width and not _ends_with_line_break(source):
        cause = f"the file ends after {len(cells)} of this row's {width} cells, so it seems to be cut short"
        raise InputError(cause, label, f"line {line}")
    staging.warnings["rows with fewer cells than the header"] += short_rows
    return Source(DataFile(path, label), source.position)


def _ends_with_line_break(source: Source) -> bool:
    last = b""
    with source.file.open_bytes() as stream:
        for chunk in iter(partial(stream.read, 2**20), b""):
            last = chunk
    return last.endswith((b"\n", b"\r"))


def _tidy_ids(staging: Staging, table: Table) -> None:
    [(footers,)] = staging.rows(
        f"""DELETE FROM source_rows WHERE rowid >= (SELECT max(rowid) - {_FOOTER_ROWS} FROM source_rows)
        AND regexp_matches(patient, '{_FOOTER}')"""
    )
    staging.skipped["a total or note at the foot of a table"] += footers
    # pandas writes whole numbers so in a column that has gaps.
    staging.rows("UPDATE source_rows SET patient = left(patient, -2) WHERE ends_with(patient, '.0')")
    rounded = staging.rows(
        r"""SELECT patient FROM source_rows
        WHERE contains(patient, '+') AND regexp_full_match(patient, '-?\d([.,]\d+)?[eE]\+\d+') LIMIT 1"""
    )
    for (patient,) in rounded:
        cause = f"a spreadsheet has rounded the patient id to {patient}; export it again, with ids as text"
        raise table.error_at(patient, cause)
