"""Works out each concept's ancestors from the edges of a draft and the overrides on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from textmed.vocabulary.compiler.draft import Draft
from textmed.vocabulary.lexicon import Lexicon, Relation


@dataclass(frozen=True)
class Lineage:
    ancestors: dict[str, frozenset[str]] = field(default_factory=dict)  # Each includes the concept itself.
    doubtful: dict[str, frozenset[str]] = field(default_factory=dict)
    denied: dict[str, frozenset[str]] = field(default_factory=dict)


def trace_lineage(draft: Draft, below: Lexicon | None = None) -> Lineage:
    """`below` is the compiled vocabulary that the draft adds to."""
    tracer = _Tracer(draft, below)
    tracer.visit_all(draft.entries)
    return tracer.lineage


class _Tracer:
    def __init__(self, draft: Draft, below: Lexicon | None) -> None:
        self.lineage = Lineage()
        self._draft = draft
        self._below = below
        self._open_path: set[str] = set()

    def visit_all(self, ids: Iterable[str]) -> list[str]:
        # Two ontologies that nest a pair in opposite ways make a cycle: the edge that closes it is dropped.
        current = sorted(self._current(ids) - self._open_path)
        for id in current:
            if id not in self.lineage.ancestors:
                self._visit(id)
        return current

    def _visit(self, id: str) -> None:
        lineage = self.lineage
        certain = {id} | self._known(Relation.ANCESTORS, id)
        doubtful = self._known(Relation.DOUBTFUL_ANCESTORS, id)
        denied = self._known(Relation.DENIED_ANCESTORS, id)
        if entry := self._draft.entries.get(id):
            self._open_path.add(id)
            for parent in self.visit_all(entry.parents | entry.ingredients):
                certain |= lineage.ancestors[parent]
                doubtful |= lineage.doubtful[parent]
                denied |= lineage.denied[parent]
            for parent in self.visit_all(entry.foreign_parents):
                certain |= {other for other in lineage.ancestors[parent] if not self._is_placed(other)}
            self._open_path.remove(id)
            for top in self._current(entry.is_perhaps):
                demoted = self._at_or_below(top, certain - {id})
                certain -= demoted
                doubtful |= demoted | {top}
            for top in self._current(entry.is_not):
                removed = self._at_or_below(top, (certain | doubtful) - {id})
                certain -= removed
                doubtful -= removed
                denied |= removed | {top}
        lineage.ancestors[id] = frozenset(certain)
        lineage.doubtful[id] = frozenset(doubtful - certain)
        lineage.denied[id] = frozenset(denied - certain - doubtful)

    def _current(self, ids: Iterable[str]) -> set[str]:
        return {self._draft.current_id(id) for id in ids}

    def _known(self, relation: Relation, id: str) -> set[str]:
        return set(self._below.related(relation, id)) if self._below else set()

    def _is_placed(self, id: str) -> bool:
        return self._draft.entries[id].is_placed

    def _at_or_below(self, top: str, ids: set[str]) -> set[str]:
        return {id for id in ids if id == top or top in self.lineage.ancestors.get(id, ())}
