"""Works out each concept's ancestors from the edges of a draft and the overrides on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from textmed.vocabulary.compiler.draft import Draft
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.landmarks import NEOPLASM
from textmed.vocabulary.lexicon import Lexicon, Relation
from textmed.vocabulary.words import content_words, normal_words, word_set


@dataclass(frozen=True)
class Lineage:
    ancestors: dict[str, frozenset[str]] = field(default_factory=dict)  # Each includes the concept itself.
    doubtful: dict[str, frozenset[str]] = field(default_factory=dict)
    denied: dict[str, frozenset[str]] = field(default_factory=dict)
    # Groups whose members are not all known to be under them, so a chart's silence on them proves nothing.
    incomplete: set[str] = field(default_factory=set)


def trace_lineage(draft: Draft, below: Lexicon | None = None) -> Lineage:
    """`below` is the compiled vocabulary that the draft adds to."""
    tracer = _Tracer(draft, below)
    tracer.visit_all(draft.entries)
    _add_doubtful_parents(draft, tracer.lineage)
    _add_foreign_ancestors(draft, tracer.lineage)
    return tracer.lineage


def _add_doubtful_parents(draft: Draft, lineage: Lineage) -> None:
    """With all that they are in turn: what may be glaucoma surgery may be eye surgery."""
    doubted = {
        id: {other for parent in parents for other in lineage.ancestors[draft.current_id(parent)]}
        for id, entry in draft.entries.items()
        if (parents := entry.doubtful_parents | entry.is_perhaps)
    }
    _spread_doubts(lineage, doubted)


def _add_foreign_ancestors(draft: Draft, lineage: Lineage) -> None:
    """Last, so that no cycle through another ontology's edges can cost an edge of the draft's own.

    Such an edge makes hypertension an "arterial disorder", so it is certain only where the names bear it out.
    """
    ancestors = lineage.ancestors
    gained: dict[str, set[str]] = {}
    doubted: dict[str, set[str]] = {}
    for id, entry in draft.entries.items():
        parents = {draft.current_id(parent) for parent in entry.foreign_parents}
        above = {other for parent in parents if id not in ancestors[parent] for other in ancestors[parent]}
        for group in (draft.entries[other] for other in above - ancestors[id]):
            if group.is_placed:
                continue
            is_tumour = NEOPLASM in ancestors[id] and NEOPLASM in ancestors[group.id]
            is_certain = is_tumour or _essential_words(group.name) <= _essential_words(entry.name)
            (gained if is_certain else doubted).setdefault(id, set()).add(group.id)
    for id, own in ancestors.items():
        ancestors[id] = own.union(*(gained[other] for other in own if other in gained))
    _spread_doubts(lineage, doubted)
    groups = {group for id, groups in doubted.items() for group in groups - ancestors[id]}
    lineage.incomplete.update(group for group in groups if NEOPLASM not in ancestors[group])


def _spread_doubts(lineage: Lineage, doubted: dict[str, set[str]]) -> None:
    for id, own in lineage.ancestors.items():
        if inherited := [doubted[other] for other in own if other in doubted]:
            lineage.doubtful[id] |= set[str]().union(*inherited) - own - lineage.denied[id]


@cache
def _essential_words(name: str) -> frozenset[str]:
    return content_words(normal_words(name)) - word_set("empty")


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
