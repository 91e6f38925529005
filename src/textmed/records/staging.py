"""Where every reader puts what it has read, in one shape and in the source's own words."""

import glob
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from textmed.facts.engine import Connection, create_table_from_rows, quoted
from textmed.files import DataFile
from textmed.records.report import IgnoredFile

# Past this, DuckDB works from disk, which keeps memory flat however large the input is.
MEMORY_LIMIT_BYTES = 1500 * 2**20

VISIT = "visit"  # A kind of row that is no fact, and only shows when the patient was last seen.
HOSPITALIZATION = "Hospitalization"
EMERGENCY_VISIT = "Emergency visit"
NO_PATIENT = "no patient"

_TABLES = """
-- A patient may have many rows, each with the little that it knows.
CREATE TABLE staged_patients (
    id VARCHAR, version HUGEINT,
    born VARCHAR,               -- ISO, perhaps partial, as are all dates that are held as text
    youngest INTERVAL, oldest INTERVAL, age_on DATE,  -- an age, where that is all that is known
    sex VARCHAR, died VARCHAR, deceased BOOLEAN, race VARCHAR, ethnicity VARCHAR
);

CREATE TABLE staged_facts (
    patient_id VARCHAR,
    record UBIGINT,             -- the rows of one record, such as a panel, share it
    version HUGEINT,            -- of a record's copies, only the greatest version is kept
    skipped VARCHAR,            -- the reason why this row is no fact
    kind VARCHAR, system VARCHAR, code VARCHAR, display VARCHAR, unit VARCHAR, result VARCHAR,
    start TIMESTAMP, earliest_start DATE, stop DATE, ongoing BOOLEAN, provisional BOOLEAN,
    value DOUBLE, comparator VARCHAR, range_low DOUBLE, range_high DOUBLE
);
"""

_MACROS = r"""
-- MD5 and not hash(), because keys are stored and hash() may change between DuckDB releases.
CREATE MACRO record_key(text) AS md5_number_lower(text);
CREATE MACRO natural_key(kind, code, display, start) AS
    record_key(concat(kind, '|', coalesce(code, display), '|', start));

CREATE MACRO record_version(file, updated := 0, position := 0) AS
    (updated::HUGEINT << 64) + (file::HUGEINT << 40) + position;

-- DuckDB would read 03-08-56 as the year 3, and 0001-01-01 and 9999-12-31 only mean "none".
CREATE MACRO is_iso(text) AS text BETWEEN '1850' AND '2900' AND substr(text, 5, 1) IN ('', '-');
CREATE MACRO first_day(iso) AS CASE WHEN is_iso(iso) THEN try_cast(
    CASE strlen(iso) WHEN 4 THEN iso || '-01-01' WHEN 7 THEN iso || '-01' ELSE left(iso, 10) END AS DATE) END;
CREATE MACRO final_day(iso) AS CASE WHEN is_iso(iso) THEN CASE strlen(iso)
    WHEN 4 THEN try_cast(iso || '-12-31' AS DATE)
    WHEN 7 THEN last_day(try_cast(iso || '-01' AS DATE))
    ELSE try_cast(left(iso, 10) AS DATE) END END;
-- Times are cut before their zone, so that they keep the source's calendar day.
CREATE MACRO final_moment(iso) AS coalesce(
    CASE WHEN strlen(iso) > 10 AND is_iso(iso) THEN
        try_cast(left(iso, if(substr(iso, 17, 1) = ':', 19, 16)) AS TIMESTAMP) END,
    final_day(iso));

-- For a procedure, whose end matters only if it took days: one session's end does not end dialysis.
CREATE MACRO stop_if_later(start, stop) AS CASE WHEN stop > start::DATE THEN stop END;

CREATE MACRO finite(text) AS CASE WHEN isfinite(try_cast(text AS DOUBLE)) THEN try_cast(text AS DOUBLE) END;
CREATE MACRO unless_finite(text) AS CASE WHEN finite(text) IS NULL THEN text END;

-- The limits of a normal range that is written as "10-40" or "<40".
CREATE MACRO lower_limit(text) AS coalesce(
    try_cast(regexp_extract(text, '^(\d*\.?\d+) *(?:-|–|to) *\d', 1) AS DOUBLE),
    try_cast(regexp_extract(text, '^[>≥]=? *(\d*\.?\d+)', 1) AS DOUBLE));
CREATE MACRO upper_limit(text) AS try_cast(
    regexp_extract(text, '^(?:[<≤]=?|\d*\.?\d+ *(?:-|–|to)) *(\d*\.?\d+)', 1) AS DOUBLE);

CREATE MACRO standard_sex(text) AS CASE
    WHEN lower(text) IN ('f', 'female', 'woman', 'w') THEN 'female'
    WHEN lower(text) IN ('m', 'male', 'man') THEN 'male' END;
"""


@dataclass(frozen=True, slots=True)
class Source:
    file: DataFile
    position: int  # Among the files of this load. A later file's copy of a record replaces an earlier one's.

    @property
    def pattern(self) -> str:
        """The path for DuckDB, which reads every path as a glob."""
        return glob.escape(str(self.file.path.absolute()))

    @property
    def compression(self) -> str:
        return "gzip" if self.file.is_gzipped else "none"


class Staging:
    def __init__(
        self, connection: Connection, folder: Path, day_first: bool | None, progress: Callable[[str], None]
    ) -> None:
        self.connection = connection
        self.folder = folder  # Private, and removed after the load.
        self.day_first = day_first
        self.progress = progress
        self.skipped: Counter[str] = Counter()
        self.warnings: Counter[str] = Counter()
        self.ignored_files: list[IgnoredFile] = []
        self.ignored_columns: dict[str, tuple[str, ...]] = {}
        connection.execute("SET temp_directory = ?", [str(folder / "spill")])
        self.allow_extra_memory(0)
        connection.execute(_TABLES + _MACROS)

    def allow_extra_memory(self, extra_bytes: int) -> None:
        self.connection.execute("SET memory_limit = ?", [f"{MEMORY_LIMIT_BYTES + extra_bytes} bytes"])

    def rows(self, query: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self.connection.execute(query, parameters).fetchall()

    def add_patients(self, query: str) -> None:
        """The query gives any of the columns of `staged_patients`."""
        self.connection.execute(f"INSERT INTO staged_patients BY NAME {query}")

    def add_facts(self, query: str, parameters: Mapping[str, object] | None = None) -> None:
        """The query gives any of the columns of `staged_facts`."""
        self.connection.execute(f"INSERT INTO staged_facts BY NAME {query}", parameters)

    def add_lookup(self, name: str, meanings: Iterable[tuple[str, str | None]]) -> None:
        """A table of `spelling` and `meaning`, for what is worked out in Python once a distinct cell."""
        create_table_from_rows(self.connection, name, {"spelling": "VARCHAR", "meaning": "VARCHAR"}, meanings)

    def ignore(self, source: Source, reason: str) -> None:
        self.ignored_files.append(IgnoredFile(source.file.label, reason))


class Reader(Protocol):
    """One format. It is offered every file first, because its files may refer to one another."""

    def claim(self, source: Source) -> bool:
        """Take the file if it is in this format."""

    def read(self, staging: Staging) -> None:
        """Stage all that the claimed files hold."""


def sql_list(values: Sequence[object]) -> str:
    return f"({', '.join(map(quoted, values))})"


def select_list(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{expression} AS {name}" for name, expression in columns.items())
