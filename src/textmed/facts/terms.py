"""The distinct things that the sources said, and what a vocabulary makes of them."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from functools import cache
from typing import Protocol

from textmed.facts.engine import Connection
from textmed.vocabulary.concepts import Link, RecordKind


class Linker(Protocol):
    """The part of a vocabulary that the database needs."""

    @property
    def fingerprint(self) -> str: ...

    def link(self, kind: RecordKind | None, system: str, code: str, display: str) -> Link: ...


@dataclass(frozen=True, slots=True)
class Term:
    term: int
    kind: RecordKind | None  # Where the source filed it. `link.kind` is what it turned out to be.
    system: str
    code: str
    display: str
    unit: str
    result: str
    link: Link


def linking_fingerprint(vocabulary: Linker) -> str:
    """Stored links hold only while both the vocabulary and the shape of a link stay the same."""
    return f"{vocabulary.fingerprint} {','.join(field.name for field in fields(Link))}"


def link_terms(connection: Connection, vocabulary: Linker) -> list[Term]:
    link = cache(vocabulary.link)  # Terms that differ only in unit or result share a link.
    terms = []
    for term, kind_name, system, code, display, unit, result in connection.execute(
        "SELECT term, kind, system, code, display, unit, result FROM terms ORDER BY term"
    ).fetchall():
        kind = _record_kind(kind_name)
        terms.append(Term(term, kind, system, code, display, unit, result, link(kind, system, code, display)))
    return terms


def stored_terms(connection: Connection) -> list[Term]:
    link = cache(_link_from_json)
    return [
        Term(term, _record_kind(kind), system, code, display, unit, result, link(stored))
        for term, kind, system, code, display, unit, result, stored in connection.execute(
            """SELECT term, kind, system, code, display, unit, result, link
            FROM terms JOIN links USING (term) ORDER BY term"""
        ).fetchall()
    ]


def links_as_rows(terms: Iterable[Term]) -> list[tuple[int, str]]:
    return [(term.term, json.dumps(asdict(term.link), default=sorted)) for term in terms]


def _link_from_json(text: str) -> Link:
    stored = json.loads(text)
    for field in fields(Link):
        if isinstance(stored[field.name], list):
            collection = frozenset if isinstance(field.default, frozenset) else tuple
            stored[field.name] = collection(stored[field.name])
    stored["kind"] = _record_kind(stored["kind"])
    return Link(**stored)


def _record_kind(name: str | None) -> RecordKind | None:
    return RecordKind(name) if name else None
