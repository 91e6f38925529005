"""Reads a site's own table of synonyms and local codes."""

from textmed.errors import InputError
from textmed.files import DataFile, Header, find_header, table_rows
from textmed.vocabulary.compiler.draft import Draft, Entry, Trust, own_id
from textmed.vocabulary.extras.foreign import entry_of
from textmed.vocabulary.landmarks import IRRELEVANT
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.linking.systems import local_code

_COLUMNS = {"concept", "synonym", "code", "system", "parent"}


def local_header(file: DataFile) -> Header | None:
    return find_header(
        file, lambda names: "concept" in names and bool({"synonym", "code", "parent"} & set(names))
    )


def read_local(file: DataFile, header: Header, draft: Draft, below: Lexicon) -> None:
    if repeated := sorted(name for name in _COLUMNS if header.columns.count(name) > 1):
        raise InputError(
            f"has two columns named {repeated[0]!r}", file.label, f"line {header.lines_to_skip + 1}"
        )
    for line, row in table_rows(file, header):
        try:
            _read_row({name: " ".join(row.get(name, "").split()) for name in _COLUMNS}, draft, below)
        except InputError as error:
            raise InputError(error.cause, file.label, f"line {line}") from error


def _read_row(row: dict[str, str], draft: Draft, below: Lexicon) -> None:
    if not row["concept"]:
        raise InputError("the concept is empty")
    if not (row["synonym"] or row["code"] or row["parent"]):
        raise InputError(f"{row['concept']!r} is given no synonym, code or parent")
    target = IRRELEVANT
    if row["concept"].lower() != IRRELEVANT or row["synonym"]:
        entry = _concept(row, draft, below)
        target, entry.recordable = entry.id, True
        for synonym in filter(None, map(str.strip, row["synonym"].split("|"))):
            draft.name(entry, synonym, Trust.TABLE)
    if row["code"]:
        draft.codes.add((*local_code(row["system"], row["code"]), target, True))


def _concept(row: dict[str, str], draft: Draft, below: Lexicon) -> Entry:
    entry = _known(row["concept"], draft, below)
    if row["parent"]:
        parent = _known(row["parent"], draft, below)
        if parent is None:
            raise InputError(f"the parent {row['parent']!r} is no known concept's id or name")
        entry = entry or draft.add(own_id(row["concept"]), row["concept"], parent.kind, Trust.TABLE)
        entry.parents.add(parent.id)
    if entry is None:
        raise InputError(f"{row['concept']!r} is no known concept's id or name; to add it, give it a parent")
    return entry


def _known(written: str, draft: Draft, below: Lexicon) -> Entry | None:
    concepts = below.concepts([written, written.upper()]) or below.lookup(written)
    return entry_of(draft, concepts[0]) if concepts else draft.find(written)
