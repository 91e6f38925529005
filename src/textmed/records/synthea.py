"""Synthea's CSV tables, in the layouts of every release."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from textmed.records.dates import respell_dates
from textmed.records.numbers import respell_numbers
from textmed.records.staging import EMERGENCY_VISIT, HOSPITALIZATION, VISIT, Source, Staging, select_list
from textmed.records.tables import Table, find_table, read_table

_EVENT_COLUMNS = frozenset({"patient", "encounter", "code", "description"})
_UNREAD_TABLES = frozenset(
    {"careplans", "claims", "claims_transactions", "imaging_studies", "organizations", "payer_transitions"}
    | {"payers", "providers", "supplies", "patient_expenses"}
)
_UNREAD_TABLE_MARKS = frozenset(
    {"encounter", "appointmentid", "payer", "payer_id", "revenue", "organization"}
)


@dataclass(frozen=True, slots=True)
class _Layout:
    kind: str
    system: str  # For releases that have no SYSTEM column.
    facts: Mapping[str, str] = field(default_factory=dict)  # SQL for the columns that differ from a state's.


_MOMENT = {"stop": "NULL", "ongoing": "NULL"}
_IS_STAY = "lower(class) IN ('inpatient', 'emergency')"

_LAYOUTS = {
    "conditions": _Layout("condition", "snomed"),
    # Drug allergies have RxNorm codes, which the newer layout marks as of an unknown system.
    "allergies": _Layout(
        "allergy", "snomed", {"system": "if(lower(system) = 'unknown', '', coalesce(system, 'snomed'))"}
    ),
    "medications": _Layout("drug", "rxnorm"),
    "devices": _Layout("device", "snomed"),
    "immunizations": _Layout("immunization", "cvx", _MOMENT),
    "procedures": _Layout(
        "procedure",
        "snomed",
        {"stop": "stop_if_later(first_day(began), final_day(ended))", "ongoing": "NULL"},
    ),
    "observations": _Layout(
        "measurement",
        "loinc",
        {
            **_MOMENT,
            "system": "CASE WHEN contains(code, '-') THEN 'loinc' WHEN finite(code) > 0 THEN 'snomed' END",
            "value": "finite(reading)",
            "result": "unless_finite(reading)",
            "unit": "units",
        },
    ),
    "encounters": _Layout(
        "encounter",
        "",
        {
            "kind": f"if({_IS_STAY}, 'encounter', '{VISIT}')",
            "code": "NULL",
            "display": f"if(lower(class) = 'inpatient', '{HOSPITALIZATION}', '{EMERGENCY_VISIT}')",
        },
    ),
}


class SyntheaReader:
    def __init__(self) -> None:
        self._tables: list[tuple[str, Table]] = []
        self._unread: list[Source] = []

    def claim(self, source: Source) -> bool:
        # Copies and parts are named like "conditions (1).csv" and "conditions_2.csv".
        name = re.sub(r"[^a-z]+$", "", source.file.stem)
        if name in _UNREAD_TABLES:
            # Care plans and supplies look like events, but are no diagnoses or procedures.
            if find_table(source, lambda columns: not _UNREAD_TABLE_MARKS.isdisjoint(columns)):
                self._unread.append(source)
                return True
            return False
        if name == "patients":
            required = frozenset({"id", "birthdate", "deathdate", "gender", "race", "ethnicity"})
        elif name == "encounters":
            required = frozenset({"id", "patient", "code", "description"})
        elif name in _LAYOUTS:
            required = _EVENT_COLUMNS
        else:
            return False
        table = find_table(source, required.issubset)
        # A hospital's own table may have the same name, and a status that must not go unread.
        if not table or "status" in table.columns:
            return False
        self._tables.append((name, table))
        return True

    def read(self, staging: Staging) -> None:
        for source in self._unread:
            staging.ignore(source, "is a Synthea table that holds no clinical facts")
        for name, table in self._tables:
            staging.progress(f"Reading Synthea {name}")
            if name == "patients":
                _read_patients(staging, table)
            else:
                _read_events(staging, table, _LAYOUTS[name])


def _read_patients(staging: Staging, table: Table) -> None:
    fields = {"patient": "id", "born": "birthdate", "died": "deathdate", "sex": "gender"}
    read_table(staging, table, fields | {"race": "race", "ethnicity": "ethnicity"})
    respell_dates(staging, table, ["born", "died"])
    staging.add_patients(
        f"""SELECT patient AS id, * EXCLUDE (patient), died IS NOT NULL AS deceased,
        record_version({table.source.position}) AS version FROM source_rows"""
    )


def _read_events(staging: Staging, table: Table, layout: _Layout) -> None:
    fields = {name: name for name in ("patient", "system", "code", "description", "units")}
    began = "start" if "start" in table.columns else "date"
    fields |= {"began": began, "ended": "stop", "reading": "value", "class": "encounterclass"}
    read_table(staging, table, fields)
    respell_dates(staging, table, ["began", "ended"])
    if "value" in table.columns:
        respell_numbers(staging, table, ["reading"])
    facts = {
        "patient_id": "patient",
        "kind": f"'{layout.kind}'",
        "system": f"coalesce(system, '{layout.system}')",
        "code": "code",
        "display": "description",
        "start": "final_moment(began)",
        "earliest_start": "first_day(began)",
        "stop": "final_day(ended)",
        "ongoing": "ended IS NULL" if "stop" in table.columns else "NULL",
        **layout.facts,
    }
    staging.add_facts(
        f"""SELECT *, natural_key(kind, code, display, start) AS record,
            record_version({table.source.position}) AS version
        FROM (SELECT {select_list(facts)} FROM source_rows)"""
    )
