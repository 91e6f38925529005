"""Turn the staged rows into the patients, terms and facts that the database takes."""

from collections.abc import Iterator
from dataclasses import astuple

from textmed.facts import Linker
from textmed.facts.engine import create_table_from_rows
from textmed.records.readings import MAXIMUM_RESULT_CHARACTERS, Reading, interpret
from textmed.records.staging import NO_PATIENT, VISIT, Staging

_SPELLINGS_PER_BATCH = 20_000

# Rows are many but their spellings few, so each spelling is interpreted once, in Python.
_SPELLINGS = f"""
CREATE VIEW spelled_facts AS
SELECT *, hash(kind, system, code, display, unit, brief_result, is_zero) AS spelling
FROM (
    SELECT *, value = 0 AS is_zero,
        if(length(result) > {MAXIMUM_RESULT_CHARACTERS}, repeat('x', {MAXIMUM_RESULT_CHARACTERS} + 1), result)
        AS brief_result
    FROM staged_facts
);

CREATE TABLE spellings AS
SELECT DISTINCT spelling, kind, system, code, display, unit, brief_result, is_zero FROM spelled_facts
WHERE skipped IS NULL AND kind IS DISTINCT FROM '{VISIT}';
"""

_READING_COLUMNS = {
    "spelling": "UBIGINT",
    **dict.fromkeys(("kind", "system", "code", "display", "unit", "result"), "VARCHAR"),
    "value": "DOUBLE",
    "comparator": "VARCHAR",
    "skipped": "VARCHAR",
}

_FACTS = f"""
CREATE TABLE copied_records AS
SELECT patient_id, record, max(version) AS latest FROM staged_facts
WHERE record IS NOT NULL GROUP BY ALL HAVING min(version) < latest;

CREATE VIEW incoming_terms AS
SELECT rowid AS incoming_term, kind, system, code, display, unit, result FROM readings WHERE skipped IS NULL;

CREATE VIEW judged_facts AS
SELECT fact.* REPLACE (
        CASE WHEN patient_id IS NULL THEN coalesce(fact.skipped, '{NO_PATIENT}')
            WHEN version < latest THEN 'replaced by a later copy'
            ELSE coalesce(fact.skipped, reading.skipped) END AS skipped,
        coalesce(fact.value, reading.value) AS value,
        coalesce(fact.comparator, reading.comparator) AS comparator),
    reading.rowid AS reading
FROM spelled_facts AS fact
LEFT JOIN readings AS reading USING (spelling)
LEFT JOIN copied_records USING (patient_id, record);

CREATE VIEW incoming_facts AS
SELECT patient_id, record, if(skipped IS NULL, reading, NULL) AS incoming_term,
    -- What had ended by some day had begun by then, though it was only written down later.
    CASE WHEN stop < earliest_start THEN start
        WHEN stop < start::DATE OR (start IS NULL AND NOT ongoing) THEN stop
        ELSE start END AS start,
    earliest_start,
    if(stop < earliest_start, earliest_start, stop) AS stop,
    ongoing, coalesce(provisional, false) AS provisional, value, comparator, range_low, range_high
FROM judged_facts;
"""

_PATIENTS = f"""
CREATE TABLE seen_patients AS
SELECT patient_id AS id, max(start)::DATE AS last_seen,
    max(greatest(start::DATE, stop)) FILTER (kind IN ('{VISIT}', 'encounter') AND skipped IS NULL)
        AS last_visit
FROM staged_facts WHERE patient_id IS NOT NULL GROUP BY ALL;

CREATE MACRO standard_race(text) AS CASE
    WHEN regexp_matches(text, '(?i)unknown|unable|declin|refus|^(unk|asku|n/?a)$') THEN NULL
    WHEN regexp_matches(text, '(?i)^(white|caucasian)') THEN 'white'
    WHEN regexp_matches(text, '(?i)^(black|african)') THEN 'black or african american'
    WHEN regexp_matches(text, '(?i)^asian') THEN 'asian'
    WHEN regexp_matches(text, '(?i)hawaiian|pacific') THEN 'native hawaiian or other pacific islander'
    WHEN regexp_matches(text, '(?i)^native|american indian|alaska') THEN 'american indian or alaska native'
    ELSE lower(text) END;
CREATE MACRO standard_ethnicity(text) AS CASE
    WHEN regexp_matches(text, '(?i)unknown|unable|declin|refus|^(unk|asku|n/?a)$') THEN NULL
    WHEN regexp_matches(text, '(?i)^no[nt].?(hispanic|latin)') THEN 'not hispanic or latino'
    WHEN regexp_matches(text, '(?i)hispanic|latin') THEN 'hispanic or latino'
    ELSE lower(text) END;

CREATE TABLE incoming_patients AS
WITH claims AS (
    -- An age with no date was true on some day between the patient's last record and today.
    SELECT id, version, race, ethnicity, deceased, standard_sex(sex) AS sex, final_day(died) AS died,
        coalesce(first_day(born),
            (coalesce(age_on, least(last_seen, current_date)) - oldest)::DATE + 1) AS earliest,
        coalesce(final_day(born),
            (coalesce(age_on, greatest(last_seen, current_date)) - youngest)::DATE) AS latest,
        first_day(born) IS NOT NULL AS states_birth
    FROM staged_patients LEFT JOIN seen_patients USING (id) WHERE id IS NOT NULL
), ranked AS (
    SELECT *,
        (states_birth, version) = max((states_birth, version)) FILTER (earliest IS NOT NULL) OVER patient
            AS decides_birth,
        version = max(version) FILTER (sex IS NOT NULL) OVER patient AS decides_sex
    FROM claims WINDOW patient AS (PARTITION BY id)
), combined AS (
    -- Claims that agree narrow one another. Otherwise the latest wins, and ties leave room for both.
    SELECT id, max(earliest) <= min(latest) AS births_agree,
        if(births_agree, max(earliest), min(earliest) FILTER (decides_birth)) AS born_earliest,
        if(births_agree, min(latest), max(latest) FILTER (decides_birth)) AS born_latest,
        if(min(sex) FILTER (decides_sex) = max(sex) FILTER (decides_sex), min(sex) FILTER (decides_sex), NULL)
            AS agreed_sex,
        NOT births_agree OR min(sex) <> max(sex) AS conflicts,
        arg_max(deceased, (version, deceased)) AS is_deceased,
        arg_max(died, (version, died)) AS died,
        standard_race(arg_max(race, (version, race))) AS race,
        standard_ethnicity(arg_max(ethnicity, (version, ethnicity))) AS ethnicity
    FROM ranked GROUP BY id
)
SELECT id, born_earliest, born_latest, agreed_sex AS sex, is_deceased AS deceased, died, race, ethnicity,
    conflicts, last_visit
FROM combined FULL JOIN seen_patients USING (id);
"""

_FACT_COUNTS = f"""
SELECT skipped, count(*), count(*) FILTER (start IS NULL AND stop IS NULL),
    count(*) FILTER (stop < earliest_start), count(*) FILTER (code IS NULL AND display IS NULL)
FROM judged_facts WHERE skipped IS NOT NULL OR kind IS DISTINCT FROM '{VISIT}' GROUP BY ALL
"""

_PATIENT_COUNTS = """
SELECT count(*), count(*) FILTER (conflicts), count(*) FILTER (born_latest IS NULL),
    (SELECT count(*) FROM staged_patients WHERE id IS NULL)
FROM incoming_patients
"""


def settle(staging: Staging, vocabulary: Linker) -> int:
    """Make the tables that `write_database` reads, count what was left out, and return how many patients."""
    connection = staging.connection
    connection.execute(_SPELLINGS)
    create_table_from_rows(connection, "readings", _READING_COLUMNS, _readings(staging, vocabulary))
    connection.execute(_FACTS + _PATIENTS)
    for reason, count, undated, reversed_dates, unnamed in staging.rows(_FACT_COUNTS):
        if reason:
            staging.skipped[reason] += count
        else:
            staging.warnings["records with no usable date"] += undated
            staging.warnings["records that end before they start"] += reversed_dates
            staging.warnings["records with no code or name"] += unnamed
    [(patients, conflicting, unborn, nameless)] = staging.rows(_PATIENT_COUNTS)
    staging.warnings["patients whose rows disagree on sex or birth date"] += conflicting
    staging.warnings["patients with no birth date in this load"] += unborn
    if nameless:
        staging.skipped["patient with no id"] += nameless
    return int(patients)


def _readings(staging: Staging, vocabulary: Linker) -> Iterator[tuple[object, ...]]:
    with staging.connection.cursor() as cursor:
        cursor.execute("FROM spellings")
        while batch := cursor.fetchmany(_SPELLINGS_PER_BATCH):
            for spelling, kind, *words, is_zero in batch:
                system, code, display, unit, result = (word or "" for word in words)
                as_written = Reading(kind, system, code, display, unit, result)
                for reading in interpret(as_written, is_zero, vocabulary):
                    yield spelling, *astuple(reading)
