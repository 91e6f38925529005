"""Reads an ontology of diseases in the OBO format."""

import re
from collections import defaultdict
from collections.abc import Iterator

from textmed.errors import InputError
from textmed.files import DataFile
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.extras.foreign import ForeignTerm

_EXACT_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s+EXACT\b')
_Tags = dict[str, list[str]]


def read_obo(file: DataFile) -> Iterator[ForeignTerm]:
    for line, tags in _term_stanzas(file):
        if not tags["id"]:
            raise InputError("the term has no id", file.label, f"line {line}")
        if not tags["name"] or "true" in tags["is_obsolete"]:
            continue
        exact = (_EXACT_SYNONYM.match(synonym) for synonym in tags["synonym"])
        references = [value.split()[0].upper().partition(":")[::2] for value in tags["xref"]]
        yield ForeignTerm(
            tags["id"][0].split()[0],
            _unescaped(tags["name"][0].split(" ! ")[0]),
            Kind.CONDITION,
            [_unescaped(synonym[1]) for synonym in exact if synonym],
            [value.split()[0] for value in tags["is_a"]],
            [f"MONDO:{code}" for prefix, code in references if prefix == "MONDO"],
            [("snomed", code) for prefix, code in references if prefix.startswith(("SNOMED", "SCTID"))],
        )


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _term_stanzas(file: DataFile) -> Iterator[tuple[int, _Tags]]:
    stanza: tuple[int, _Tags] | None = None
    with file.open_text() as text:
        for number, line in enumerate(map(str.strip, text), 1):
            if line.startswith("["):
                if stanza:
                    yield stanza
                stanza = (number, defaultdict(list)) if line == "[Term]" else None
            elif stanza and line and not line.startswith("!"):
                tag, colon, value = line.partition(":")
                if not colon:
                    raise InputError("expected 'tag: value'", file.label, f"line {number}")
                if value.strip():
                    stanza[1][tag.strip()].append(value.strip())
    if stanza:
        yield stanza
