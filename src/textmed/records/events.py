"""A plain table of events, one a row, and the table of patients that may lie beside it."""

from collections.abc import Callable

from textmed.records import event_words as words
from textmed.records.dates import respell_dates
from textmed.records.event_layout import is_header, kind_named, layout_of, patient_field_named
from textmed.records.numbers import respell_numbers
from textmed.records.staging import EMERGENCY_VISIT, HOSPITALIZATION, VISIT, Source, Staging, sql_list
from textmed.records.tables import Table, find_table, read_table

# A row such as "sex, F" is moved into the column that it stands for. "Birth date" may be its own date.
_STATED = "coalesce(reading, number)"
_MOVE_PATIENT_ROWS = f"""
UPDATE source_rows SET
    sex = if(meaning = 'sex', {_STATED}, sex),
    age = if(meaning = 'age', concat_ws(' ', {_STATED}, unit), age),
    race = if(meaning = 'race', {_STATED}, race),
    ethnicity = if(meaning = 'ethnicity', {_STATED}, ethnicity),
    born = if(meaning = 'born', coalesce({_STATED}, recorded, onset), born),
    died = CASE WHEN meaning = 'died' THEN coalesce({_STATED}, recorded, onset)
        WHEN meaning = 'deceased' AND {_STATED} IS NULL THEN coalesce(recorded, onset) ELSE died END,
    deceased = if(meaning = 'deceased', coalesce({_STATED}, 'yes'), deceased),
    name = NULL, code = NULL, reading = NULL, number = NULL, kind = NULL
FROM patient_row_names WHERE spelling = coalesce(name, code)
"""

# One name for all of a patient's different codes is the patient's own.
_NAME_IS_THE_PERSONS = """
SELECT max(names) = 1 AND max(codes) > 1
FROM (SELECT count(DISTINCT name) AS names, count(DISTINCT code) AS codes FROM source_rows GROUP BY patient)
"""

_PATIENTS = rf"""
WITH stated AS (
    SELECT DISTINCT patient, sex, born, died, deceased, race, ethnicity, age,
        if(age IS NULL, NULL, first_day(coalesce(recorded, onset))) AS age_on
    FROM source_rows WHERE coalesce({", ".join(words.PATIENT_FIELDS)}) IS NOT NULL AND patient IS NOT NULL
), aged AS (
    SELECT *, try_cast(regexp_extract(age, '^[>≥= ]*(\d{{1,3}})(\D|$)', 1) AS INTEGER) AS count,
        CASE lower(regexp_extract(age, '\d *([a-zA-Z])', 1)) WHEN 'm' THEN INTERVAL 1 MONTH
            WHEN 'w' THEN INTERVAL 7 DAY WHEN 'd' THEN INTERVAL 1 DAY ELSE INTERVAL 1 YEAR END AS step
    FROM (SELECT * REPLACE (nullif(age, '999') AS age) FROM stated)  -- A common code for "unknown".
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
    SELECT * REPLACE (
            coalesce(meaning, $kind) AS kind, coalesce(system, $system) AS system,
            replace(replace(lower(status), ' ', '-'), '_', '-') AS status),
        {_STATED} AS stated, kind AS kind_as_written
    FROM source_rows LEFT JOIN kinds ON spelling = kind
    WHERE coalesce(name, code) IS NOT NULL OR coalesce({", ".join(words.PATIENT_FIELDS)}) IS NULL
), staged AS (
    SELECT *,
        CASE WHEN kind = 'encounter' THEN CASE
            WHEN regexp_matches(concat_ws(' ', kind_as_written, name), '(?i){words.INPATIENT}')
                THEN '{HOSPITALIZATION}'
            WHEN regexp_matches(name, '(?i){words.EMERGENCY}') THEN '{EMERGENCY_VISIT}' END END AS stay,
        coalesce(name, code) IS NULL AND kind IS DISTINCT FROM 'encounter' AS is_nameless,
        -- These are dated by when they happened, whereas a diagnosis or a drug may be far older.
        kind IN ('measurement', 'procedure', 'immunization', 'encounter')
            AND (kind_as_written ILIKE '%history%') IS NOT TRUE AS is_event,
        -- The text is the fuller of the two: its number column holds 60 for ">60".
        coalesce(finite(reading), if(regexp_matches(reading, '^[<>≤≥]'), NULL, finite(number))) AS value,
        final_moment(coalesce(onset, recorded)) AS start
    FROM classed
)
SELECT
    -- A row that says nothing, such as a total at the foot, must not make a patient.
    if(is_nameless, NULL, patient) AS patient_id,
    CASE WHEN is_nameless THEN 'no code or name' WHEN status IN {sql_list(words.NOT_SO)} THEN status END
        AS skipped,
    natural_key(kind, code, name, start) AS record,
    if(kind = 'encounter' AND stay IS NULL, '{VISIT}', kind) AS kind,
    system, if(stay IS NULL, code, NULL) AS code, coalesce(stay, name) AS display,
    unit, value, if(value IS NULL, stated, NULL) AS result,
    if(comparator IN ('<', '<=', '>', '>='), comparator, NULL) AS comparator,
    coalesce(finite(low), lower_limit(normal)) AS range_low,
    coalesce(finite(high), upper_limit(normal)) AS range_high,
    start, first_day(if(is_event, coalesce(onset, recorded), onset)) AS earliest_start,
    final_day(ended) AS stop,
    CASE WHEN kind IN ('measurement', 'procedure', 'immunization') THEN NULL
        WHEN status IN {sql_list(words.ONGOING)} THEN true
        WHEN status IN {sql_list(words.ENDED)} OR ended IS NOT NULL THEN false END AS ongoing,
    status IN {sql_list(words.PROVISIONAL)} AS provisional
FROM staged
"""


class EventsReader:
    def __init__(self) -> None:
        self._tables: list[Table] = []

    def claim(self, source: Source) -> bool:
        if table := find_table(source, lambda columns: is_header(columns, source.file.stem)):
            self._tables.append(table)
        return table is not None

    def read(self, staging: Staging) -> None:
        for number, table in enumerate(self._tables, start=1):
            staging.progress(f"Reading table {number:,} of {len(self._tables):,}")
            _read(staging, table)


def _read(staging: Staging, table: Table) -> None:
    layout = layout_of(table)
    fields = layout.fields
    read_table(staging, table, {field: fields.get(field) for field in words.COLUMNS})
    if unread := tuple(column for column in table.columns if column and column not in fields.values()):
        staging.ignored_columns[table.source.file.label] = unread
    if fields.get("name") == "name" and "code" in fields and staging.rows(_NAME_IS_THE_PERSONS)[0][0]:
        staging.connection.execute("UPDATE source_rows SET name = NULL")

    if _look_up(staging, "patient_row_names", "coalesce(name, code)", patient_field_named):
        staging.connection.execute(_MOVE_PATIENT_ROWS)
    _look_up(staging, "kinds", "kind", kind_named)
    respell_dates(staging, table, ["recorded", "onset", "ended", "born", "died"])
    if numbers := [field for field in ("reading", "number", "low", "high", "normal") if field in fields]:
        respell_numbers(staging, table, numbers)

    version = f"record_version({table.source.position}) AS version"
    staging.add_patients(f"SELECT *, {version} FROM ({_PATIENTS})")
    staging.add_facts(f"SELECT *, {version} FROM ({_FACTS})", {"kind": layout.kind, "system": layout.system})


def _look_up(staging: Staging, name: str, cell: str, meaning_of: Callable[[str], str | None]) -> bool:
    """Make a table of the distinct cells that mean something, and say whether there are any."""
    cells = staging.rows(f"SELECT DISTINCT {cell} FROM source_rows WHERE {cell} IS NOT NULL")
    meanings = [(spelling, meaning) for (spelling,) in cells if (meaning := meaning_of(spelling))]
    staging.add_lookup(name, meanings)
    return bool(meanings)
