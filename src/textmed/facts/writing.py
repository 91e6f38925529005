"""Write a new database from an earlier one and the records that have just been read.

The connection holds those records in three tables or views:

- `incoming_patients`: one row for each id, with the columns of `patients`. NULL means not stated.
- `incoming_terms`: `incoming_term`, and the columns of `terms`.
- `incoming_facts`: `patient_id`, `incoming_term`, and the columns of `facts`. A row without a term
  adds no fact, but still withdraws the earlier copy of its record.
"""

from pathlib import Path

from textmed.facts.database import attach_for_reading
from textmed.facts.engine import Connection, create_table_from_rows, quoted
from textmed.facts.schema import FORMAT_VERSION, TABLES
from textmed.facts.terms import Linker, link_terms, linking_fingerprint, links_as_rows

# Patients and terms keep their numbers, so loading the same records again changes nothing.
_MERGE = """
CREATE TABLE memory.merged_patients AS
WITH joined AS (
    SELECT id, old, new, old.patient,
        old.born_earliest <= new.born_latest AND new.born_earliest <= old.born_latest AS births_agree
    FROM earlier.patients AS old FULL JOIN memory.incoming_patients AS new USING (id)
)
SELECT
    coalesce(patient, coalesce(max(patient) OVER (), 0)
        + row_number() OVER (PARTITION BY patient IS NULL ORDER BY id))::INTEGER AS patient,
    id,
    if(births_agree, greatest(old.born_earliest, new.born_earliest),
        coalesce(new.born_earliest, old.born_earliest)) AS born_earliest,
    if(births_agree, least(old.born_latest, new.born_latest),
        coalesce(new.born_latest, old.born_latest)) AS born_latest,
    coalesce(new.sex, old.sex) AS sex,
    if(new.deceased IS FALSE, NULL, coalesce(new.died, old.died)) AS died,
    coalesce(new.deceased, old.deceased, false) AS deceased,
    coalesce(new.race, old.race) AS race,
    coalesce(new.ethnicity, old.ethnicity) AS ethnicity,
    greatest(new.last_visit, old.last_visit) AS last_visit
FROM joined;

CREATE TABLE memory.merged_terms AS
WITH spoken AS (
    SELECT kind, system, code, display, unit, result,
        max(term) AS term, list(incoming_term) FILTER (incoming_term IS NOT NULL) AS incoming
    FROM (FROM earlier.terms UNION ALL BY NAME FROM memory.incoming_terms)
    GROUP BY ALL
)
SELECT * REPLACE (
    coalesce(term, coalesce(max(term) OVER (), 0) + row_number() OVER (
        PARTITION BY term IS NULL ORDER BY kind, system, code, display, unit, result))::INTEGER AS term)
FROM spoken;

INSERT INTO facts BY NAME
WITH arrived AS NOT MATERIALIZED (
    SELECT merged_patients.patient, incoming_facts.* EXCLUDE (patient_id)
    FROM memory.incoming_facts JOIN memory.merged_patients ON id = patient_id
)
FROM (
    FROM earlier.facts ANTI JOIN arrived USING (patient, record)
    UNION ALL BY NAME
    SELECT * EXCLUDE (incoming_term) FROM arrived
    JOIN (SELECT term, unnest(incoming) AS incoming_term FROM memory.merged_terms) USING (incoming_term)
)
ORDER BY term, patient, start, record;

INSERT INTO terms BY NAME
SELECT * EXCLUDE (incoming) FROM memory.merged_terms SEMI JOIN facts USING (term) ORDER BY term;

-- A partial date counts by its first day here, or "2026" would put the last record in the future.
INSERT INTO patients BY NAME
SELECT * EXCLUDE (last_fact), greatest(last_visit, last_fact) AS last_record
FROM memory.merged_patients LEFT JOIN (
    SELECT patient, max(coalesce(earliest_start, start::DATE)) AS last_fact FROM facts GROUP BY patient
) USING (patient)
ORDER BY patient;
"""


def attach_earlier(connection: Connection, database: Path) -> None:
    """Make the database that is being updated, or an empty one, visible as `earlier`."""
    # An empty file is what `mktemp` and `touch` leave. Any other file is never overwritten unread.
    if database.exists() and (database.is_dir() or database.stat().st_size):
        attach_for_reading(connection, database, "earlier")
    else:
        connection.execute(f"ATTACH ':memory:' AS earlier; USE earlier; {TABLES} USE memory")


def write_database(connection: Connection, path: Path, vocabulary: Linker) -> None:
    connection.execute(f"ATTACH {quoted(path)} AS written; USE written")
    connection.execute(TABLES + _MERGE)
    terms = link_terms(connection, vocabulary)
    link_columns = {"term": "INTEGER", "link": "VARCHAR"}
    create_table_from_rows(connection, "memory.new_links", link_columns, links_as_rows(terms))
    connection.execute("INSERT INTO links FROM memory.new_links")
    connection.execute(
        "INSERT INTO metadata VALUES ('textmed_format', ?), ('linked_with', ?)",
        [str(FORMAT_VERSION), linking_fingerprint(vocabulary)],
    )
    # A checkpoint of our own reports a full disk, where the one at closing may not.
    connection.execute("CHECKPOINT written; USE memory; DETACH written; DETACH earlier")
