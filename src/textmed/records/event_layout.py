"""What the columns of a plain table stand for, going by its header and its file's name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from textmed.errors import InputError
from textmed.records import event_words as words
from textmed.records.systems import known_system
from textmed.records.tables import Table

_PATIENT_FIELD_OF_NAME = {name: field for field in words.PATIENT_FIELDS for name in words.COLUMNS[field]}
_NAMING = frozenset({*words.COLUMNS["name"], *words.COLUMNS["code"]})
_SPELLINGS = frozenset(spelling for spellings in words.COLUMNS.values() for spelling in spellings)
_BARE_IDS = ("id", "recordid")


@dataclass(frozen=True, slots=True)
class Layout:
    fields: Mapping[str, str]  # The column for each field that the table has.
    kind: str | None  # Of rows that state none, as is the system.
    system: str | None
    further: tuple["Layout", ...] = ()  # The row's other events, as in "Diagnosis 2".
    ids: tuple[str, ...] = ()  # Every column that identifies the patient, the chosen one first.


def is_header(columns: Sequence[str], file_stem: str) -> bool:
    return bool(_fields(columns, file_stem))


def layout_of(table: Table) -> Layout:
    from_file = kind_named(table.source.file.stem)
    kinds = {column: kind_named(column) for column in table.columns if _numbered(column)[0] in _NAMING}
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
    # But visits.csv or results.csv may hold anything at all.
    fallback = None if from_file in ("encounter", "measurement") else from_file

    def layout(own: Mapping[str, str]) -> Layout:
        from_columns = kinds.get(own.get("name", "")) or kinds.get(own.get("code", ""))
        system = _numbered(own.get("code", ""))[0].removesuffix("code")
        kind = from_file if is_overruled else from_columns or fallback
        return Layout(own, kind, system if known_system(system) else None)

    # Among events, a bare id is the row's.
    lists_events = "name" in fields or "code" in fields
    other_ids = [
        column
        for column in columns
        if spelling_of(column) in words.COLUMNS["patient"]
        and column != fields.get("patient")
        and not (lists_events and spelling_of(column) in _BARE_IDS)
    ]
    return replace(
        layout(fields),
        further=tuple(map(layout, _events(columns)[1:])),
        ids=(fields["patient"], *other_ids) if fields else (),
    )


def with_distinct_columns(table: Table) -> Table:
    """A second column headed "Diagnosis" becomes "Diagnosis 2"."""
    counts = (table.columns[: index + 1].count(column) for index, column in enumerate(table.columns))
    columns = (
        f"{column}_{count}" if column and count > 1 else column
        for column, count in zip(table.columns, counts, strict=True)
    )
    return replace(table, columns=tuple(columns))


def spelling_of(column: str) -> str:
    bare = _bare(column)
    return next((usual for usual, pattern in words.SYNONYMS.items() if re.fullmatch(pattern, bare)), bare)


def kind_named(name: str) -> str | None:
    if re.search(words.ADVERSE_REACTION, name.lower()):
        return "allergy"
    telling = re.sub(rf"({words.UNTELLING})(?![a-z])", " ", name.lower())
    last_word = ["", *re.findall(r"[a-z]+", telling)][-1]
    return next((kind for kind, pattern in words.KINDS.items() if re.fullmatch(pattern, last_word)), None)


def patient_field_named(name: str) -> str | None:
    return _PATIENT_FIELD_OF_NAME.get(_bare(name))


def _bare(name: str) -> str:
    """A name without its punctuation, or a remark in brackets such as "(YYYY-MM-DD)"."""
    return re.sub(r"[^a-z0-9]", "", re.sub(r"[(\[].*", "", name.lower()))


def _numbered(column: str) -> tuple[str, str]:
    """A header's spelling, and which of the row's events it belongs to: "dx2_code" gives dxcode and 2."""
    spelling = spelling_of(column)
    ordinal = found[0] if (found := re.match(words.ORDINALS, spelling)) else ""
    rest = spelling.removeprefix(ordinal)
    if rest in _SPELLINGS:
        return rest, ordinal
    # The fewest digits first, for "icd10_2" is the second ICD-10 code.
    for digits in (*re.finditer(r"\d(?!\d)", rest), *re.finditer(r"\d\d(?!\d)", rest)):
        if (unnumbered := rest[: digits.start()] + rest[digits.end() :]) in _SPELLINGS:
            return unnumbered, ordinal + digits[0]
    return spelling, ""


def _events(columns: Sequence[str]) -> list[dict[str, str]]:
    """The column for each field, once for each event that a row may hold."""
    groups: dict[str, dict[str, str]] = {"": {}}
    for column in columns:
        spelling, number = _numbered(column)
        groups.setdefault(number, {}).setdefault(spelling, column)
    plain, *others = map(_best_columns, groups.values())
    numbered = [
        {field: column for field, column in own.items() if field not in ("patient", *words.PATIENT_FIELDS)}
        for own in others
        if "code" in own or kind_named(own.get("name", ""))
    ]
    if numbered and _bare(plain.get("name", "")) == "name":
        del plain["name"]  # It is the person's.
    stands_alone = "name" in plain or "code" in plain or not numbered
    unshared = ("name", "code", *words.RESULT_FIELDS) if stands_alone or len(numbered) > 1 else ()
    shared = {field: column for field, column in plain.items() if field not in unshared}
    return ([plain] if stands_alone else []) + [shared | own for own in numbered]


def _best_columns(by_spelling: Mapping[str, str]) -> dict[str, str]:
    fields = {}
    for field, spellings in words.COLUMNS.items():
        if spelling := next((spelling for spelling in spellings if spelling in by_spelling), None):
            fields[field] = by_spelling[spelling]
    return fields


def _fields(columns: Sequence[str], file_stem: str) -> dict[str, str]:
    """The column for each field, or nothing if these are not the columns of events or of patients."""
    fields = _events(columns)[0]
    if "patient" not in fields:
        return {}
    describes_patients = any(field in fields for field in ("sex", "born", "age", "died"))
    is_dated = "onset" in fields or "recorded" in fields
    has_event_columns = any(field in fields for field in ("code", "reading", "number", "kind"))
    lists_people = re.search(words.PEOPLE, file_stem)
    lists_events = has_event_columns or kind_named(file_stem) or (is_dated and not lists_people)
    if _bare(fields.get("name", "")) == "name" and not lists_events:
        del fields["name"]  # It is the person's.
    # A bare id may be a row's or a dictionary's, unless the table is plainly about people or their days.
    if _bare(fields["patient"]) in _BARE_IDS and not (describes_patients or is_dated):
        return {}
    if "name" in fields or "code" in fields:
        return fields
    about_patients = {field: fields[field] for field in ("patient", *words.PATIENT_FIELDS) if field in fields}
    return about_patients if describes_patients else {}
