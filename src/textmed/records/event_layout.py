"""What the columns of a plain table stand for, going by its header and its file's name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from textmed.errors import InputError
from textmed.records import event_words as words
from textmed.records.systems import known_system
from textmed.records.tables import Table

_PATIENT_FIELD_OF_NAME = {name: field for field in words.PATIENT_FIELDS for name in words.COLUMNS[field]}


@dataclass(frozen=True, slots=True)
class Layout:
    fields: Mapping[str, str]  # The column for each field that the table has.
    kind: str | None  # Of rows that state none, as is the system.
    system: str | None


def is_header(columns: Sequence[str], file_stem: str) -> bool:
    return bool(_fields(columns, file_stem))


def layout_of(table: Table) -> Layout:
    from_file = kind_named(table.source.file.stem)
    naming = {*words.COLUMNS["name"], *words.COLUMNS["code"]}
    kinds = {column: kind_named(column) for column in table.columns if _bare(column) in naming}
    # A drug in allergies.csv is an allergen, and a diagnosis in family_history.csv is a relative's.
    is_overruled = from_file in ("allergy", "family")
    if from_file and from_file in kinds.values():
        # In medications.csv, a diagnosis is only the reason for the drug.
        columns = [column for column in table.columns if kinds.get(column) in (None, from_file)]
    elif len(telling := {kind: column for column, kind in kinds.items() if kind}) > 1:
        cause = (
            f"the columns {' and '.join(telling.values())} name different kinds of event; "
            "put each kind in its own file, or each event on its own row"
        )
        raise InputError(cause, table.source.file.label, "header")
    else:
        columns = list(table.columns)
    fields = _fields(columns, table.source.file.stem)
    from_columns = kinds.get(fields.get("name", "")) or kinds.get(fields.get("code", ""))
    # But visits.csv or results.csv may hold anything at all.
    fallback = None if from_file in ("encounter", "measurement") else from_file
    kind = from_file if is_overruled else from_columns or fallback
    system = _bare(fields.get("code", "")).removesuffix("code")
    return Layout(fields, kind, system if known_system(system) else None)


def kind_named(name: str) -> str | None:
    telling = re.sub(rf"({words.UNTELLING})(?![a-z])", " ", name.lower())
    last_word = ["", *re.findall(r"[a-z]+", telling)][-1]
    return next((kind for kind, pattern in words.KINDS.items() if re.fullmatch(pattern, last_word)), None)


def patient_field_named(name: str) -> str | None:
    return _PATIENT_FIELD_OF_NAME.get(_bare(name))


def _bare(name: str) -> str:
    """A name without its punctuation, or a remark in brackets such as "(YYYY-MM-DD)"."""
    return re.sub(r"[^a-z0-9]", "", re.sub(r"[(\[].*", "", name.lower()))


def _fields(columns: Sequence[str], file_stem: str) -> dict[str, str]:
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
    has_event_columns = any(field in fields for field in ("code", "reading", "number", "kind"))
    lists_people = re.search(words.PEOPLE, file_stem)
    lists_events = has_event_columns or kind_named(file_stem) or (is_dated and not lists_people)
    if fields.get("name") == "name" and not lists_events:
        del fields["name"]  # It is the person's.
    # A bare id may be a row's or a dictionary's, unless the table is plainly about people or their days.
    if _bare(fields["patient"]) in ("id", "recordid") and not (describes_patients or is_dated):
        return {}
    if "name" in fields or "code" in fields:
        return fields
    about_patients = {field: fields[field] for field in ("patient", *words.PATIENT_FIELDS) if field in fields}
    return about_patients if describes_patients else {}
