"""A vocabulary while it is being put together."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from textmed.vocabulary.concepts import Course, Kind
from textmed.vocabulary.words import any_order, name_key


class Trust(IntEnum):
    """Where several concepts claim one name, the lowest value takes it."""

    MEASUREMENT = 0
    TABLE = 1
    HEADING = 2
    ENTRY_TERM = 3
    SYNONYM = 4


@dataclass
class Entry:
    id: str
    name: str
    kind: Kind
    names: dict[str, Trust] = field(default_factory=dict)
    parents: set[str] = field(default_factory=set)
    stated_parents: set[str] = field(default_factory=set)  # By the tables: no override undoes them.
    # Another ontology's view of a placed concept: it yields no ancestor that is placed too.
    foreign_parents: set[str] = field(default_factory=set)
    doubtful_parents: set[str] = field(default_factory=set)
    is_not: set[str] = field(default_factory=set)
    is_perhaps: set[str] = field(default_factory=set)
    lookalikes: set[str] = field(default_factory=set)  # Perhaps the same thing under another name.
    ingredients: set[str] = field(default_factory=set)
    course: Course = Course.LASTING
    usual_days: int | None = None
    sex: str | None = None
    is_class: bool = False
    mesh: str | None = None
    recordable: bool = False

    @property
    def is_placed(self) -> bool:
        """Whether MeSH or the project's tables say where it belongs."""
        return self.id.startswith("MESH:D") or self.is_in_tables

    @property
    def is_in_tables(self) -> bool:
        return self.names.get(self.name) is Trust.TABLE


class Draft:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.codes: set[tuple[str, str, str, bool]] = set()
        self.code_ranges: list[tuple[str, str, str, str, str]] = []
        self.code_names: dict[tuple[str, str], tuple[str, str]] = {}
        self.code_maps: set[tuple[str, str, str, str, bool]] = set()
        self._claims: dict[str, dict[str, Trust]] = {}
        self._merged_into: dict[str, str] = {}

    def add(self, id: str, name: str, kind: Kind, trust: Trust) -> Entry:
        entry = self.entries.setdefault(self.current_id(id), Entry(id, name, kind))
        self.name(entry, name, trust)
        return entry

    def name(self, entry: Entry, name: str, trust: Trust) -> None:
        entry.names[name] = min(trust, entry.names.get(name, trust))
        claims = self._claims.setdefault(any_order(name), {})
        claims[entry.id] = min(trust, claims.get(entry.id, trust))

    def find(self, name: str, *kinds: Kind, at_least: Trust = Trust.ENTRY_TERM) -> Entry | None:
        """The concept with the best claim to a name, among some kinds or all."""
        for id, trust in sorted(self._claims.get(any_order(name), {}).items(), key=lambda claim: claim[1]):
            entry = self.entries[self.current_id(id)]
            if trust <= at_least and (not kinds or entry.kind in kinds):
                return entry
        return None

    def merge(self, duplicate: Entry, kept: Entry) -> None:
        del self.entries[duplicate.id]
        self._merged_into[duplicate.id] = kept.id
        kept.names = duplicate.names | kept.names
        kept.parents |= duplicate.parents

    def current_id(self, id: str) -> str:
        while id in self._merged_into:
            id = self._merged_into[id]
        return id


def own_id(name: str) -> str:
    return "TM:" + (re.sub(r"\W+", "-", name.lower().replace("'", "")).strip("-") or name_key(name))
