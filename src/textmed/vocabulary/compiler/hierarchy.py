"""Works out each concept's ancestors from the edges of a draft and the overrides on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from textmed.vocabulary.compiler.draft import Draft
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.landmarks import NEOPLASM
from textmed.vocabulary.lexicon import Lexicon, Relation
from textmed.vocabulary.words import normal_words


@dataclass(frozen=True)
class Lineage:
    ancestors: dict[str, frozenset[str]] = field(default_factory=dict)  # Each includes the concept itself.
    doubtful: dict[str, frozenset[str]] = field(default_factory=dict)
    denied: dict[str, frozenset[str]] = field(default_factory=dict)


def trace_lineage(draft: Draft, below: Lexicon | None = None) -> Lineage:
    """`below` is the compiled vocabulary that the draft adds to."""
    tracer = _Tracer(draft, below)
    tracer.visit_all(draft.entries)
    _add_foreign_ancestors(draft, tracer.lineage.ancestors)
    return tracer.lineage


def _add_foreign_ancestors(draft: Draft, ancestors: dict[str, frozenset[str]]) -> None:
    """Last, so that no cycle through another ontology's edges can cost an edge of the draft's own."""
    gained: dict[str, set[str]] = {}
    for id, entry in draft.entries.items():
        parents = {draft.current_id(parent) for parent in entry.foreign_parents}
        above = {other for parent in parents if id not in ancestors[parent] for other in ancestors[parent]}
        if unplaced := {other for other in above if not draft.entries[other].is_placed}:
            gained[id] = unplaced
    for id, own in ancestors.items():
        ancestors[id] = own.union(*(gained[other] for other in own if other in gained))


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
            for parent in self.visit_all(entry.parents | entry.stated_parents | entry.ingredients):
                certain |= lineage.ancestors[parent]
                doubtful |= lineage.doubtful[parent]
                denied |= lineage.denied[parent]
            stated = {id}.union(
                *(lineage.ancestors[parent] for parent in self.visit_all(entry.stated_parents))
            )
            self._open_path.remove(id)
            doubtful |= entry.lookalikes
            # To leave a concept is to leave all that lies between, too.
            for top in self._current(entry.is_perhaps):
                doubtful |= self._below_concept(top, certain - stated) | {top}
                certain -= self._below_concept(top, certain - stated) | {top}
            for top in self._current(entry.is_not):
                removed = self._below_concept(top, (certain | doubtful) - stated) | {top}
                certain -= removed
                doubtful -= removed
                denied |= removed
            if NEOPLASM in certain:
                # In a trial for lung cancer, excluding "lung disease" does not mean the cancer.
                tumours = self._below_concept(NEOPLASM, certain) | {id}
                doubtful |= {other for other in certain - tumours if self._is_placed(other)}
                certain = tumours
            if entry.kind is Kind.SYMPTOM:  # A cough is filed under respiratory diseases, and is none.
                diseases = {other for other in certain - stated if self._is_group_of_diseases(other)}
                doubtful |= diseases
                certain -= diseases
        lineage.ancestors[id] = frozenset(certain)
        lineage.doubtful[id] = frozenset(doubtful - certain)
        lineage.denied[id] = frozenset(denied - certain - doubtful)

    def _current(self, ids: Iterable[str]) -> set[str]:
        return {self._draft.current_id(id) for id in ids}

    def _known(self, relation: Relation, id: str) -> set[str]:
        return set(self._below.related(relation, id)) if self._below else set()

    def _is_placed(self, id: str) -> bool:
        return id in self._draft.entries and self._draft.entries[id].is_placed

    def _is_group_of_diseases(self, id: str) -> bool:
        entry = self._draft.entries.get(id)
        return bool(entry and entry.kind is Kind.CONDITION and "disease" in normal_words(entry.name))

    def _below_concept(self, top: str, ids: set[str]) -> set[str]:
        return {id for id in ids if top in self.lineage.ancestors.get(id, ())}
