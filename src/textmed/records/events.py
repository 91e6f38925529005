"""A plain table of events, one a row, and the table of patients that may lie beside it."""

from collections.abc import Callable

from textmed.facts import Linker
from textmed.records import event_words as words
from textmed.records.dates import respell_dates
from textmed.records.event_layout import (
    Layout,
    is_header,
    kind_named,
    layout_of,
    patient_field_named,
    spelling_of,
    with_distinct_columns,
)
from textmed.records.event_rows import add_further_events, further_columns, is_persons_name, split_codes
from textmed.records.identities import Identities, id_columns, reading_order
from textmed.records.numbers import respell_numbers
from textmed.records.readings import DENIALS
from textmed.records.staging import EMERGENCY_VISIT, HOSPITALIZATION, VISIT, Source, Staging, sql_list
from textmed.records.systems import standard_system
from textmed.records.tables import Table, find_table, read_table
from textmed.vocabulary.concepts import RecordKind

_DONE_TO_A_PATIENT = (RecordKind.PROCEDURE, RecordKind.DEVICE, RecordKind.IMMUNIZATION)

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

_UNDERSTOOD = sql_list(
    words.ONGOING
    + words.ENDED
    + words.PROVISIONAL
    + words.NOT_SO
    + words.DONE
    + words.REQUESTED
    + words.PLAIN
)


def _has_status(statuses: tuple[str, ...]) -> str:
    return f"list_has_any(statuses, list_value{sql_list(statuses)})"


# What a row's kind, relative and statuses come to. There are few distinct sets of them.
_CIRCUMSTANCES = rf"""
CREATE OR REPLACE TABLE circumstances AS
WITH written AS (
    SELECT DISTINCT kind, status, verification, active, relative FROM source_rows
), tidied AS (
    SELECT hash(kind, status, verification, active, relative) AS circumstance, kind AS kind_as_written,
        -- In allergies.csv, the type "drug" is that of the allergen.
        if($kind IN ('allergy', 'family'), $kind, coalesce(meaning, $kind)) AS stated_kind,
        list_transform(
            list_filter([status, verification, CASE WHEN lower(active) IN {sql_list(words.YES)} THEN 'active'
                WHEN lower(active) IN {sql_list(words.NO)} THEN 'inactive' ELSE active END],
                lambda word: word IS NOT NULL),
            lambda word: regexp_replace(lower(word), '[ _]+', '-', 'g')) AS statuses,
        trim(replace(lower(relative), '-', ' ')) AS who,
        -- Only the relationship is kept, for the cell may name the relative too.
        if($is_surely_kin OR stated_kind = 'family',
            nullif(regexp_extract(who, '{words.RELATIVE}'), ''), NULL) AS kin,
        lower(concat_ws(' ', kind, $file)) AS labels
    FROM written LEFT JOIN kinds ON spelling = kind
)
SELECT circumstance, kind_as_written, if(kin IS NULL, stated_kind, 'family') AS meant_kind,
    CASE WHEN kin IN ('mom', 'mum') THEN 'mother' WHEN kin = 'dad' THEN 'father' ELSE kin END AS kin,
    list_filter(statuses, lambda word: word IN {sql_list(words.NOT_SO)})[1] AS denial,
    {_has_status(words.ONGOING)} AS is_ongoing,
    {_has_status(words.ENDED)} AS has_ended,
    len(list_filter(statuses, lambda word: word NOT IN {_UNDERSTOOD})) > 0 AS has_odd_status,
    (who NOT IN {sql_list(words.SELF)} AND meant_kind IS DISTINCT FROM 'family') IS TRUE AS has_odd_relative,
    {_has_status(words.PROVISIONAL)} OR has_odd_status OR has_odd_relative
        OR (is_ongoing AND has_ended) AS is_doubted,
    ({_has_status(words.REQUESTED)} OR regexp_matches(labels, '{words.REQUEST}'))
        AND NOT {_has_status(words.DONE)} AS is_request,
    contains(labels, 'referral') AS is_referral,
    (regexp_matches(lower(kind_as_written), '{words.HISTORY}') OR regexp_matches($file, '{words.HISTORY}'))
        IS TRUE AND coalesce(meant_kind, 'condition') IN ('condition', 'procedure') AS is_history
FROM tidied
"""
_ROWS = "source_rows JOIN circumstances ON circumstance = hash(kind, status, verification, active, relative)"

_DOUBTS = f"""
SELECT count(*) FILTER (has_odd_status), count(*) FILTER (has_odd_relative)
FROM {_ROWS} WHERE coalesce(name, code) IS NOT NULL AND denial IS NULL
"""

_FACTS = rf"""
WITH classed AS (
    SELECT * REPLACE (meant_kind AS kind, coalesce(system, $system) AS system), {_STATED} AS stated
    FROM {_ROWS}
    WHERE coalesce(name, code) IS NOT NULL OR coalesce({", ".join(words.PATIENT_FIELDS)}) IS NULL
), staged AS (
    SELECT *,
        CASE WHEN kind = 'encounter' THEN CASE
            WHEN regexp_matches(concat_ws(' ', kind_as_written, name), '(?i){words.INPATIENT}')
                THEN '{HOSPITALIZATION}'
            WHEN regexp_matches(name, '(?i){words.EMERGENCY}') THEN '{EMERGENCY_VISIT}' END END AS stay,
        coalesce(name, code) IS NULL AND kind IS DISTINCT FROM 'encounter' AS is_nameless,
        -- The day on which a history was taken, or a problem noted, says nothing of when it happened.
        is_history OR ($is_noted AND coalesce(kind, 'condition') IN ('condition', 'procedure')) AS is_listed,
        -- These are dated by when they happened, whereas a diagnosis or a drug may be far older.
        kind IN ('measurement', 'procedure', 'immunization', 'encounter') AND NOT is_listed
            AND (kind_as_written ILIKE '%history%') IS NOT TRUE AS is_event,
        is_request AND stated IS NULL AND (kind IN ('procedure', 'immunization', 'device')
            OR (kind IS NULL AND coalesce(name, code) IN (SELECT spelling FROM ordered_procedures)))
            AS is_not_done,
        -- The text is the fuller of the two: its number column holds 60 for ">60".
        coalesce(finite(reading), if(regexp_matches(reading, '^[<>≤≥]'), NULL, finite(number))) AS value,
        final_moment(coalesce(onset, recorded)) AS start
    FROM classed
)
SELECT
    -- A row that says nothing, such as a total at the foot, must not make a patient.
    if(is_nameless, NULL, patient) AS patient_id,
    CASE WHEN is_nameless THEN 'no code or name' WHEN denial IS NOT NULL THEN denial
        WHEN is_not_done THEN 'only ordered or referred' END AS skipped,
    natural_key(concat(kind, kin), code, name, start) AS record,
    if(kind = 'encounter' AND stay IS NULL, '{VISIT}', kind) AS kind,
    system, if(stay IS NULL, code, NULL) AS code,
    -- Or last year's pneumonia would seem to be present on the day of the interview.
    CASE WHEN (is_history OR (is_listed AND kind = 'procedure'))
            AND NOT is_ongoing AND onset IS NULL AND stated IS NULL
            AND NOT regexp_matches(coalesce(name, code), '(?i){words.FRAMED}')
        THEN 'History of ' || coalesce(name, code) ELSE coalesce(stay, name) END AS display,
    unit, value,
    CASE WHEN kin IS NOT NULL AND coalesce(lower(stated), '') NOT IN {sql_list(sorted(DENIALS))} THEN kin
        WHEN value IS NULL THEN stated END AS result,
    if(comparator IN ('<', '<=', '>', '>='), comparator, NULL) AS comparator,
    coalesce(finite(low), lower_limit(normal)) AS range_low,
    coalesce(finite(high), upper_limit(normal)) AS range_high,
    start, first_day(if(is_event, coalesce(onset, recorded), onset)) AS earliest_start,
    final_day(ended) AS stop,
    -- With neither an onset nor this, a fact would count as an event that was billed on its date.
    CASE WHEN kind = 'procedure' AND is_listed AND onset IS NULL THEN true
        WHEN kind IN ('measurement', 'procedure', 'immunization') THEN NULL
        WHEN is_ongoing THEN true WHEN has_ended OR ended IS NOT NULL THEN false
        WHEN is_listed AND onset IS NULL THEN true END AS ongoing,
    is_doubted OR (is_request AND is_referral AND kind IS NULL) AS provisional
FROM staged
"""


class EventsReader:
    def __init__(self, vocabulary: Linker) -> None:
        self._vocabulary = vocabulary
        self._tables: list[Table] = []

    def claim(self, source: Source) -> bool:
        if table := find_table(source, lambda columns: is_header(columns, source.file.stem)):
            self._tables.append(with_distinct_columns(table))
        return table is not None

    def read(self, staging: Staging) -> None:
        identities = Identities(staging)
        laid_out = [(table, layout_of(table)) for table in self._tables]
        laid_out.sort(key=lambda pair: reading_order(pair[1]))
        for number, (table, layout) in enumerate(laid_out, start=1):
            staging.progress(f"Reading table {number:,} of {len(self._tables):,}")
            self._read_rows(staging, table, layout, identities)
            self._stage(staging, table, layout)
        identities.refuse_strangers()

    def _read_rows(self, staging: Staging, table: Table, layout: Layout, identities: Identities) -> None:
        """Fill `source_rows` with one event a row."""
        columns = {field: layout.fields.get(field) for field in words.COLUMNS}
        columns |= further_columns(layout) | id_columns(layout)
        read_table(staging, table, columns)
        identities.unify(table, layout)
        if spelling_of(columns["name"] or "") == "name" and is_persons_name(
            staging, table, layout, self._vocabulary
        ):
            staging.connection.execute("UPDATE source_rows SET name = NULL")
            del columns["name"]
        if unread := tuple(column for column in table.columns if column and column not in columns.values()):
            staging.ignored_columns[table.source.file.label] = unread
        add_further_events(staging, layout)
        if _look_up(staging, "patient_row_names", "coalesce(name, code)", patient_field_named):
            staging.connection.execute(_MOVE_PATIENT_ROWS)
        _look_up(staging, "kinds", "kind", kind_named)
        split_codes(staging, layout)

    def _stage(self, staging: Staging, table: Table, layout: Layout) -> None:
        fields = {field for event in (layout, *layout.further) for field in event.fields}
        respell_dates(staging, table, ["recorded", "onset", "ended", "born", "died"])
        if numbers := [field for field in ("reading", "number", "low", "high", "normal") if field in fields]:
            respell_numbers(staging, table, numbers)

        # A bare "Relationship" may be to whoever holds the insurance.
        is_surely_kin = spelling_of(layout.fields.get("relative", "")) != "relationship"
        staging.connection.execute(
            _CIRCUMSTANCES,
            {"kind": layout.kind, "file": table.source.file.stem.lower(), "is_surely_kin": is_surely_kin},
        )
        [(odd_statuses, odd_relatives)] = staging.rows(_DOUBTS)
        staging.warnings["records kept as provisional, for their status was not understood"] += odd_statuses
        staging.warnings["records kept as provisional, for they may be a relative's"] += odd_relatives
        self._look_up_procedures(staging, layout)

        version = f"record_version({table.source.position}) AS version"
        is_noted = "noted" in spelling_of(layout.fields.get("recorded", ""))
        staging.add_patients(f"SELECT *, {version} FROM ({_PATIENTS})")
        staging.add_facts(
            f"SELECT *, {version} FROM ({_FACTS})", {"system": layout.system, "is_noted": is_noted}
        )

    def _look_up_procedures(self, staging: Staging, layout: Layout) -> None:
        """An order of no stated kind may be for a drug, which counts, or for a procedure, which does not."""
        orders = staging.rows(
            f"""SELECT DISTINCT coalesce(system, ?, ''), coalesce(code, ''), coalesce(name, '') FROM {_ROWS}
            WHERE is_request AND meant_kind IS NULL""",
            [layout.system],
        )
        procedures = [
            (name or code, None)
            for system, code, name in orders
            if self._vocabulary.link(None, standard_system(system), code, name).kind in _DONE_TO_A_PATIENT
        ]
        staging.add_lookup("ordered_procedures", procedures)


def _look_up(staging: Staging, name: str, cell: str, meaning_of: Callable[[str], str | None]) -> bool:
    """Make a table of the distinct cells that mean something, and say whether there are any."""
    cells = staging.rows(f"SELECT DISTINCT {cell} FROM source_rows WHERE {cell} IS NOT NULL")
    meanings = [(spelling, meaning) for (spelling,) in cells if (meaning := meaning_of(spelling))]
    staging.add_lookup(name, meanings)
    return bool(meanings)
