"""Write small record files, load them, and look at what the database holds."""

import json
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from typing import Any

from textmed.facts import Database
from textmed.records import LoadReport, load
from textmed.vocabulary.concepts import Link, RecordKind

Json = dict[str, Any]

SNOMED = "http://snomed.info/sct"
LOINC = "http://loinc.org"
RXNORM = "http://www.nlm.nih.gov/research/umls/rxnorm"


@dataclass
class SmallVocabulary:
    """Knows three names, so that these tests do not move when the real vocabulary does."""

    fingerprint: str = "first"
    calls: int = 0

    def link(self, kind: RecordKind | None, system: str, code: str, display: str) -> Link:
        self.calls += 1
        known = {
            "asthma": RecordKind.CONDITION,
            "metformin": RecordKind.DRUG,
            "hba1c": RecordKind.MEASUREMENT,
        }
        if display.lower() not in known:
            return Link(kind)
        concept = f"{self.fingerprint}:{display.lower()}"
        return Link(kind or known[display.lower()], (concept,), words=frozenset({display.lower()}))


@dataclass(frozen=True)
class Chart:
    database: Path
    report: LoadReport

    def facts(self, columns: str, where: str = "true") -> list[Any]:
        joined = "facts JOIN terms USING (term) JOIN patients USING (patient)"
        return self._select(columns, f"{joined} WHERE {where}")

    def patients(self, columns: str) -> list[Any]:
        return self._select(columns, "patients")

    def _select(self, columns: str, source: str) -> list[Any]:
        """Sorted rows, or values if there is one column. Dates are text, and midnight is left off."""
        with Database.open(self.database) as database:
            rows = database.connection.execute(f"SELECT {columns} FROM {source} ORDER BY ALL").fetchall()
        plain = [
            tuple(str(cell).removesuffix(" 00:00:00") if hasattr(cell, "year") else cell for cell in row)
            for row in rows
        ]
        return [row[0] if len(row) == 1 else row for row in plain]


class Loader:
    """Each call loads a fresh folder of files into the same database."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = folder / "patients.db"
        self._loads = 0

    def __call__(self, files: dict[str, str | bytes | Json], day_first: bool | None = None) -> Chart:
        self._loads += 1
        export = self.folder / f"export-{self._loads}"
        export.mkdir()
        for name, content in files.items():
            if isinstance(content, dict):
                content = json.dumps(content)
            if isinstance(content, str):
                content = dedent(content).lstrip("\n").encode()
            (export / name).write_bytes(content)
        return Chart(self.database, load([export], self.database, SmallVocabulary(), day_first=day_first))


def coded(system: str, code: str, display: str | None = None) -> Json:
    return {"coding": [{"system": system, "code": code} | ({"display": display} if display else {})]}


def status(code: str) -> Json:
    return {"coding": [{"code": code}]}


def patient(id: str = "p", **fields: Any) -> Json:
    return {"resourceType": "Patient", "id": id, "birthDate": "1960-05-04", **fields}


def resource(resource_type: str, name: str, **fields: Any) -> Json:
    """A resource of patient p, whose id and whose code's text are both `name`."""
    named = {"Immunization": "vaccineCode", "Device": "type"}.get(resource_type, "code")
    if resource_type.startswith("Medication"):
        named = "medicationCodeableConcept"
    uses_patient = resource_type in ("Immunization", "Device", "AllergyIntolerance", "FamilyMemberHistory")
    about = {"patient" if uses_patient else "subject": {"reference": "Patient/p"}}
    whole = {"resourceType": resource_type, "id": name, named: {"text": name}, **about, **fields}
    return {key: value for key, value in whole.items() if value is not None}


def bundle(*resources: Json) -> Json:
    entries = [item if "resource" in item else {"resource": item} for item in resources]
    return {"resourceType": "Bundle", "type": "collection", "entry": entries}


def ndjson(*resources: Json) -> str:
    return "".join(json.dumps(item) + "\n" for item in resources)
