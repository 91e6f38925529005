"""A plain table of events, one a row, and the table of patients that may lie beside it."""

import re
from collections.abc import Iterable, Sequence

from textmed.facts.engine import create_table_from_rows, quoted
from textmed.records import event_words as words
from textmed.records.dates import respell_dates
from textmed.records.numbers import respell_numbers
from textmed.records.staging import EMERGENCY_VISIT, HOSPITALIZATION, VISIT, Source, Staging, sql_list
from textmed.records.systems import standard_system
from textmed.records.tables import Table, find_table, read_table

_FIELD_OF_ROW_NAME = {name: field for field in words.PATIENT_FIELDS for name in words.COLUMNS[field]}

# A row such as "sex, F" is moved into the column that it stands for. "Birth date" may be its own date.
_MOVE_PATIENT_ROWS = """
UPDATE source_rows SET
    sex = if(field = 'sex', stated, sex), age = if(field = 'age', concat_ws(' ', stated, unit), age),
    race = if(field = 'race', stated, race), ethnicity = if(field = 'ethnicity', stated, ethnicity),
    born = if(field = 'born', coalesce(stated, recorded, onset), born),
    died = if(field = 'died' OR (field = 'deceased' AND stated IS NULL), coalesce(stated, recorded, onset), died),
    deceased = if(field = 'deceased', coalesce(stated, 'yes'), deceased),
    name = NULL, code = NULL, reading = NULL, number = NULL, kind = NULL
FROM patient_row_names WHERE spelling = coalesce(name, code)
""".replace("stated", "coalesce(reading, number)")

_PATIENTS = rf"""
WITH stated AS (
    SELECT DISTINCT patient, sex, born, died, deceased, race, ethnicity, age,
        if(age IS NULL, NULL, first_day(coalesce(recorded, onset))) AS age_on
    FROM source_rows WHERE coalesce({", ".join(words.PATIENT_FIELDS)}) IS NOT NULL AND patient IS NOT NULL
), aged AS (
    SELECT *, try_cast(regexp_extract(age, '^[>≥= ]*(\d{{1,3}})(\D|$)', 1) AS INTEGER) AS count,
        CASE lower(regexp_extract(age, '\d *([a-zA-Z])', 1)) WHEN 'm' THEN INTERVAL 1 MONTH
            WHEN 'w' THEN INTERVAL 7 DAY WHEN 'd' THEN INTERVAL 1 DAY ELSE INTERVAL 1 YEAR END AS step
    FROM stated
)
SELECT patient AS id, sex, born, died, race, ethnicity, age_on, step * count AS youngest,
    -- "90+" and ">89" are how de-identified data hides the oldest, and "60-69" how it hides the rest.
    CASE WHEN count IS NULL THEN NULL WHEN regexp_matches(age, '[>≥+]') THEN INTERVAL 125 YEAR
        ELSE step * (coalesce(try_cast(upper_limit(age) AS UTINYINT)::INTEGER, count) + 1) END AS oldest,
    CASE WHEN died IS NOT NULL OR lower(deceased) IN {sql_list(words.DECEASED)} THEN true
        WHEN lower(deceased) IN {sql_list(words.ALIVE)} THEN false END AS deceased
FROM aged
"""

_FACTS = f"""
WITH classed AS (
    SELECT * REPLACE (coalesce(meaning, {{kind}}) AS kind, replace(lower(status), ' ', '-') AS status),
        coalesce(reading, number) AS stated, concat_ws(' ', kind, name, code) AS wording
    FROM source_rows LEFT JOIN kinds ON spelling = kind
    WHERE coalesce(name, code) IS NOT NULL OR coalesce({", ".join(words.PATIENT_FIELDS)}) IS NULL
), staged AS (
    SELECT *, CASE WHEN kind = 'encounter' THEN CASE
            WHEN regexp_matches(wording, '(?i){words.INPATIENT}') THEN '{HOSPITALIZATION}'
            WHEN regexp_matches(name, '(?i){words.EMERGENCY}') THEN '{EMERGENCY_VISIT}' END END AS stay,
        coalesce(name, code) IS NULL AND kind IS DISTINCT FROM 'encounter' AS is_nameless,
        kind = 'measurement' OR (kind IS NULL AND stated IS NOT NULL) AS is_result,
        -- The text is the fuller of the two: its number column holds 60 for ">60".
        coalesce(finite(reading), if(regexp_matches(reading, '^[<>≤≥]'), NULL, finite(number))) AS value,
        final_moment(coalesce(onset, recorded)) AS start
    FROM classed
)
SELECT
    -- A row that says nothing, such as a total at the foot, must not make a patient.
    if(is_nameless, NULL, patient) AS patient_id,
    CASE WHEN is_nameless THEN 'no code or name' WHEN status IN {sql_list(words.NOT_SO)} THEN status END AS skipped,
    natural_key(kind, code, name, start) AS record,
    if(kind = 'encounter' AND stay IS NULL, '{VISIT}', kind) AS kind,
    coalesce(system, {{system}}) AS system, if(stay IS NULL, code, NULL) AS code, coalesce(stay, name) AS display,
    unit, value, if(value IS NULL, stated, NULL) AS result,
    if(comparator IN ('<', '<=', '>', '>='), comparator, NULL) AS comparator,
    coalesce(finite(low), lower_limit(normal)) AS range_low, coalesce(finite(high), upper_limit(normal)) AS range_high,
    start,
    -- A test, an operation, a dose or a stay is dated by when it happened; a diagnosis may be far older.
    first_day(if(is_result OR kind IN ('procedure', 'immunization', 'encounter'), coalesce(onset, recorded), onset))
        AS earliest_start,
    final_day(ended) AS stop,
    CASE WHEN is_result OR kind IN ('procedure', 'immunization') THEN NULL
        WHEN status IN {sql_list(words.ONGOING)} THEN true
        WHEN status IN {sql_list(words.ENDED)} OR ended IS NOT NULL THEN false END AS ongoing,
    status IN {sql_list(words.PROVISIONAL)} AS provisional
FROM staged
"""


class EventsReader:
    def __init__(self) -> None:
        self._tables: list[Table] = []

    def claim(self, source: Source) -> bool:
        if table := find_table(source, lambda columns: bool(_fields(columns))):
            self._tables.append(table)
        return table is not None

    def read(self, staging: Staging) -> None:
        for number, table in enumerate(self._tables, start=1):
            staging.progress(f"Reading table {number:,} of {len(self._tables):,}")
            _read(staging, table)


def _bare(name: str) -> str:
    """A header without its punctuation, or a remark in brackets such as "(YYYY-MM-DD)"."""
    return re.sub(r"[^a-z0-9]", "", re.sub(r"[(\[].*", "", name.lower()))


def _fields(columns: Sequence[str]) -> dict[str, str]:
    """The column for each field, or nothing if these are not the columns of events or of patients."""
    by_spelling = {_bare(column): column for column in reversed(columns)}
    fields = {}
    for field, spellings in words.COLUMNS.items():
        if spelling := next((spelling for spelling in spellings if spelling in by_spelling), None):
            fields[field] = by_spelling[spelling]
    if "patient" not in fields:
        return {}
    describes_patients = any(field in fields for field in ("sex", "born", "age", "died"))
    is_dated = "onset" in fields or "recorded" in fields
    has_event_columns = any(field in fields for field in ("code", "reading", "number"))
    if (
        _bare(fields.get("name", "")) == "name"
        and not has_event_columns
        and (describes_patients or not is_dated)
    ):
        del fields["name"]  # It is the person's.
    # A bare id may be a row's or a dictionary's, unless the table is plainly about people or their days.
    if _bare(fields["patient"]) in ("id", "recordid") and not (describes_patients or is_dated):
        return {}
    if "name" in fields or "code" in fields:
        return fields
    if describes_patients:
        return {
            field: column for field, column in fields.items() if field in ("patient", *words.PATIENT_FIELDS)
        }
    return {}


def _kind_in(names: Iterable[str]) -> str | None:
    """The kind that the first telling name tells."""
    for name in names:
        for kind, pattern in words.KINDS.items():
            if re.search(pattern, name.lower()):
                return kind
    return None


def _kind_of_table(table: Table, fields: dict[str, str]) -> str | None:
    from_file = _kind_in([table.source.file.stem])
    from_columns = _kind_in(_bare(fields.get(field, "")) for field in ("name", "code"))
    # A drug in allergies.csv is an allergen, and a diagnosis in family_history.csv is a relative's.
    if from_file in ("allergy", "family"):
        return from_file
    # But visits.csv or results.csv may hold anything at all.
    return from_columns or (None if from_file in ("encounter", "measurement") else from_file)


def _system_of_column(column: str) -> str | None:
    name = _bare(column).removesuffix("code")
    return name if standard_system(name.upper()) != name.upper() else None


def _read(staging: Staging, table: Table) -> None:
    fields = _fields(table.columns)
    read_table(staging, table, {field: fields.get(field) for field in words.COLUMNS})
    connection = staging.connection
    lookup = {"spelling": "VARCHAR", "meaning": "VARCHAR"}

    names = staging.rows(
        "SELECT DISTINCT coalesce(name, code) AS spelling FROM source_rows WHERE spelling NOTNULL"
    )
    patient_rows = [
        (name, _FIELD_OF_ROW_NAME[_bare(name)]) for (name,) in names if _bare(name) in _FIELD_OF_ROW_NAME
    ]
    if patient_rows:
        create_table_from_rows(
            connection, "patient_row_names", {"spelling": "VARCHAR", "field": "VARCHAR"}, patient_rows
        )
        connection.execute(_MOVE_PATIENT_ROWS)
    kinds = staging.rows("SELECT DISTINCT kind FROM source_rows WHERE kind IS NOT NULL")
    create_table_from_rows(connection, "kinds", lookup, ((kind, _kind_in([kind])) for (kind,) in kinds))

    respell_dates(staging, table, ["recorded", "onset", "ended", "born", "died"])
    if numbers := [field for field in ("reading", "number", "low", "high", "normal") if field in fields]:
        respell_numbers(staging, table, numbers)

    kind, system = _kind_of_table(table, fields), _system_of_column(fields.get("code", ""))
    facts = _FACTS.replace("{kind}", quoted(kind) if kind else "NULL")
    facts = facts.replace("{system}", quoted(system) if system else "NULL")
    version = f"record_version({table.source.position}) AS version"
    staging.add_patients(f"SELECT *, {version} FROM ({_PATIENTS})")
    staging.add_facts(f"SELECT *, {version} FROM ({facts})")
