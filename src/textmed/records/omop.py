"""OMOP CDM 5.3 and 5.4 tables, as CSV, tab-separated or Parquet files."""

from textmed.records.dates import respell_dates
from textmed.records.numbers import respell_numbers
from textmed.records.omop_tables import DEATHS, EVENT_TABLES, MACROS, PERSONS, EventTable
from textmed.records.staging import Source, Staging, select_list
from textmed.records.tables import Table, find_table, read_table

# Tables are told apart by their columns, since exports are often split and renamed.
_SIGNATURES = {
    "concept": {"concept_id", "concept_name", "vocabulary_id", "concept_code"},
    "person": {"person_id", "gender_concept_id", "year_of_birth"},
    "death": {"person_id", "death_date", "death_type_concept_id"},
    **{
        name: {"person_id", f"{table.prefix}_concept_id", table.began + "_date"}
        for name, table in EVENT_TABLES.items()
    },
}

_LOOKUPS = """
CREATE TABLE omop_concepts (
    id BIGINT, name VARCHAR, vocabulary VARCHAR, code VARCHAR, domain VARCHAR, class VARCHAR);
CREATE TABLE omop_visits (visit BIGINT, visit_end DATE);
"""


def _table_name(columns: list[str] | tuple[str, ...]) -> str | None:
    for name, signature in _SIGNATURES.items():
        if signature.issubset(columns):
            return name
    if {"person_id", "death_date"} == set(columns):
        return "death"
    has_concepts = any(column.endswith(("_concept_id", "concept_id_1")) for column in columns)
    is_lone_export = {"person_id", "concept_name"} <= set(columns)  # A query's result: plain events.
    return "unread" if has_concepts and len(columns) > 1 and not is_lone_export else None


class OmopReader:
    def __init__(self) -> None:
        self._tables: dict[str, list[Table]] = {name: [] for name in (*_SIGNATURES, "unread")}

    def claim(self, source: Source) -> bool:
        table = find_table(source, lambda columns: _table_name(columns) is not None)
        if table and (name := _table_name(table.columns)):
            self._tables[name].append(table)
        return table is not None

    def read(self, staging: Staging) -> None:
        if not any(self._tables.values()):
            return
        staging.connection.execute(_LOOKUPS + MACROS)
        # In the order of the signatures: concepts and visits come before the tables that refer to them.
        for name, tables in self._tables.items():
            for table in tables:
                if name == "unread":
                    staging.ignore(table.source, "is an OMOP table that screening does not use")
                    continue
                staging.progress(f"Reading OMOP {name}")
                if name in EVENT_TABLES:
                    _read_events(staging, table, name, EVENT_TABLES[name])
                else:
                    {"concept": _read_concepts, "person": _read_persons, "death": _read_deaths}[name](
                        staging, table
                    )


def _read_concepts(staging: Staging, table: Table) -> None:
    fields = {
        "id": "concept_id",
        "name": "concept_name",
        "vocabulary": "vocabulary_id",
        "code": "concept_code",
    }
    # Athena's tab-separated files quote nothing, and their names hold stray quotation marks.
    is_athena = table.header is not None and table.header.delimiter == "\t"
    read_table(
        staging,
        table,
        fields | {"domain": "domain_id", "class": "concept_class_id"},
        has_quotes=not is_athena,
    )
    staging.connection.execute(
        """INSERT INTO omop_concepts
        SELECT DISTINCT ON (id) * FROM (
            SELECT concept_id(trim(id, '"')) AS id, trim(COLUMNS(* EXCLUDE (id)), '"') FROM source_rows)
        ANTI JOIN omop_concepts USING (id) WHERE id IS NOT NULL"""
    )


def _read_persons(staging: Staging, table: Table) -> None:
    columns = ["year_of_birth", "month_of_birth", "day_of_birth"]
    columns += [
        f"{trait}_{form}"
        for trait in ("gender", "race", "ethnicity")
        for form in ("concept_id", "source_value")
    ]
    read_table(staging, table, {"patient": "person_id"} | {column: column for column in columns})
    staging.add_patients(f"SELECT *, record_version({table.source.position}) AS version FROM ({PERSONS})")


def _read_deaths(staging: Staging, table: Table) -> None:
    read_table(staging, table, {"patient": "person_id", "died": "death_date"})
    respell_dates(staging, table, ["died"])
    staging.add_patients(f"SELECT *, record_version({table.source.position}) AS version FROM ({DEATHS})")


def _read_events(staging: Staging, table: Table, name: str, layout: EventTable) -> None:
    dates = {
        "began_date": f"{layout.began}_date",
        "began_time": f"{layout.began}_datetime",
        "ended_date": f"{layout.ended}_date",
        "ended_time": f"{layout.ended}_datetime",
    }
    fields = {
        "patient": "person_id",
        "row_id": f"{name}_id",
        "concept": f"{layout.prefix}_concept_id",
        "source_concept": f"{layout.prefix}_source_concept_id",
        "source_value": f"{layout.prefix}_source_value",
        "type": f"{layout.prefix}_type_concept_id",
        **dates,
        **{column: column for column in layout.columns},
    }
    read_table(staging, table, fields)
    respell_dates(staging, table, list(dates))
    if numbers := [column for column in ("value_as_number", "range_low", "range_high") if column in fields]:
        respell_numbers(staging, table, numbers)
    if name == "visit_occurrence":
        staging.connection.execute(
            """INSERT INTO omop_visits SELECT try_cast(row_id AS BIGINT) AS visit, max(final_day(ended_date))
            FROM source_rows WHERE visit NOT IN (SELECT visit FROM omop_visits) GROUP BY visit"""
        )
    facts = {
        "patient_id": "patient",
        "row_id": "row_id",
        "system": "term.system",
        "code": "term.code",
        "display": "term.display",
        "start": "final_moment(began)",
        "earliest_start": "first_day(began)",
        **layout.facts,
    }
    staging.add_facts(
        f"""WITH source_systems AS (
            SELECT source_value, source_system(source_value, '{layout.prefix}') AS value_system
            FROM (SELECT DISTINCT source_value FROM source_rows)
        ), named AS (
            SELECT given.*, standard, with_time(began_date, began_time) AS began,
                with_time(ended_date, ended_time) AS ended,
                omop_term(standard, origin, meant, source_value, value_system) AS term
            FROM (SELECT *, {layout.concept} AS meant FROM source_rows) AS given
            LEFT JOIN source_systems USING (source_value)
            LEFT JOIN omop_concepts AS standard ON standard.id = meant
            LEFT JOIN omop_concepts AS origin ON origin.id = concept_id(source_concept)
        )
        SELECT * EXCLUDE (row_id), record_version({table.source.position}) AS version,
            coalesce(record_key('{name}/' || row_id), natural_key(kind, code, display, start)) AS record
        FROM (SELECT {select_list(facts)} FROM named {layout.joins})"""
    )
