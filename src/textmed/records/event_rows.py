"""Bring the rows of a plain table to one event each, with no person's name among them."""

from collections.abc import Sequence

from textmed.errors import InputError
from textmed.facts import Linker
from textmed.records import event_words as words
from textmed.records.event_layout import Layout, patient_field_named
from textmed.records.staging import Staging, select_list
from textmed.records.systems import standard_system
from textmed.records.tables import Table
from textmed.vocabulary.concepts import Link, RecordKind

_CELLS_TO_LINK = 200

# Two spellings of one person's name share a word.
_HOW_NAMES_VARY = r"""
WITH patients AS (
    SELECT count(DISTINCT code) AS codes,
        regexp_extract_all(min(lower(name)), '[\pL\d]+') AS first,
        regexp_extract_all(max(lower(name)), '[\pL\d]+') AS last
    FROM source_rows WHERE name IS NOT NULL GROUP BY patient HAVING count(*) > 1
)
SELECT 2 * count(*) FILTER (NOT list_has_any(first, last)) > count(*),
    bool_and(first = last) AND max(codes) > 1
FROM patients
"""

_ICD = r"([A-Z]\d[\dAB](\.?[\dA-Z]{1,4})?|\d{3}(\.?\d{1,2})?)"
_CODE = r"[A-Za-z]?\d[\w.-]+\w|[A-Za-z]\d\w|\d{3}"
_BETWEEN_CODES = r"[,;|/\s]+"
_CODES_AMONG_NAMES = f"""
UPDATE source_rows SET code = name, name = NULL
WHERE code IS NULL AND coalesce((SELECT meaning FROM kinds WHERE spelling = kind), $kind)
        IN ('condition', 'family')
    AND regexp_full_match(name, '{_ICD}({_BETWEEN_CODES}{_ICD})*[,;]?')
"""
# The name cannot be shared out among the codes, so it stays as an event of its own.
_SPLIT_CODES = f"""
CREATE OR REPLACE TABLE code_lists AS
SELECT code AS cell FROM (SELECT DISTINCT code FROM source_rows)
WHERE regexp_full_match(code, '(({_CODE}){_BETWEEN_CODES})+({_CODE})?');

INSERT INTO source_rows BY NAME
SELECT * REPLACE (unnest(regexp_extract_all(code, '[\\w.-]+')) AS code, NULL AS name)
FROM source_rows WHERE code IN (FROM code_lists);

DELETE FROM source_rows WHERE code IN (FROM code_lists) AND name IS NULL;
UPDATE source_rows SET code = NULL WHERE code IN (FROM code_lists);
"""


def is_persons_name(staging: Staging, table: Table, layout: Layout, vocabulary: Linker) -> bool:
    """Whether a column headed only "Name" is the person's or the event's. It stops rather than guess."""
    [(varies, outlasts_codes)] = staging.rows(_HOW_NAMES_VARY)
    if outlasts_codes:
        return True
    if varies:
        return False
    kind = RecordKind(layout.kind) if layout.kind else None
    names = staging.rows(_commonest("name", "name"))
    if not names or _mostly(
        [
            bool(patient_field_named(name)) or _is_whole(vocabulary.link(kind, "", "", name))
            for (name,) in names
        ]
    ):
        return False
    codes = staging.rows(_commonest("code", "system, code"))
    if layout.system or _mostly(
        [
            bool(vocabulary.link(kind, standard_system(system or ""), code, "").concepts)
            for system, code in codes
        ]
    ):
        return True  # The codes say enough without it.
    cause = (
        f"the column {layout.fields['name']} may hold the names of people or of events; "
        "rename it patient_name if people, or description if events"
    )
    raise InputError(cause, table.source.file.label, "header")


def _commonest(field: str, columns: str) -> str:
    return f"""SELECT {columns} FROM source_rows WHERE {field} IS NOT NULL
        GROUP BY ALL ORDER BY count(*) DESC, {columns} LIMIT {_CELLS_TO_LINK}"""


def _is_whole(link: Link) -> bool:
    """There is a disease in "Mary Parkinson", but a word is left over."""
    return bool(link.concepts) and not link.unread


def _mostly(answers: Sequence[bool]) -> bool:
    return 2 * sum(answers) > len(answers)


def further_columns(layout: Layout) -> dict[str, str]:
    """What must be read, besides the first event's columns, for `add_further_events`."""
    return {
        f"{field}_{number}": column
        for number, event in enumerate(layout.further)
        for field, column in event.fields.items()
        if column != layout.fields.get(field)
    }


def add_further_events(staging: Staging, layout: Layout) -> None:
    """Give "Diagnosis 2" and its like rows of their own."""
    available = further_columns(layout)
    for number, event in enumerate(layout.further):
        cells = {
            field: f"{field}_{number}" if f"{field}_{number}" in available else field
            for field in event.fields
        }
        named = ", ".join(cells[field] for field in ("name", "code") if field in cells)
        cells["system"] = f"coalesce({cells.get('system', 'NULL')}, $system)"
        cells["kind"] = f"coalesce({cells.get('kind', 'NULL')}, $kind)"
        own = {field: cell for field, cell in cells.items() if field not in words.PATIENT_FIELDS}
        staging.connection.execute(
            f"""INSERT INTO source_rows BY NAME SELECT {select_list(own)} FROM source_rows
            WHERE coalesce({named}) IS NOT NULL""",
            {"system": event.system or "", "kind": event.kind},
        )


def split_codes(staging: Staging, layout: Layout) -> None:
    """A row for each code in "I10, E11.9", though the column be headed "Dx"."""
    staging.connection.execute(_CODES_AMONG_NAMES, {"kind": layout.kind})
    staging.connection.execute(_SPLIT_CODES)
