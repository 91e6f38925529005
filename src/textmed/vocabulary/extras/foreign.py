"""Fits the terms of another terminology around the vocabulary, without undoing its corrections."""

from dataclasses import dataclass, field

from textmed.vocabulary.compiler.draft import Draft, Entry, Trust
from textmed.vocabulary.compiler.hierarchy import Lineage, trace_lineage
from textmed.vocabulary.compiler.tables import kinds_like
from textmed.vocabulary.concepts import Concept, Kind, RecordKind
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.linking.linker import Linker
from textmed.vocabulary.linking.phrases import first_of_kind


@dataclass(slots=True)
class ForeignTerm:
    id: str
    name: str
    kind: Kind
    synonyms: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    same_as: list[str] = field(default_factory=list)
    codes: list[tuple[str, str]] = field(default_factory=list)
    is_class: bool = False


def entry_of(draft: Draft, concept: Concept) -> Entry:
    """A known concept in the draft, so that it can be given further names."""
    entry = Entry(concept.id, concept.name, concept.kind, course=concept.course, is_class=concept.is_class)
    entry.usual_days, entry.sex, entry.mesh = concept.usual_days, concept.sex, concept.mesh
    return draft.entries.setdefault(concept.id, entry)


def adopt(draft: Draft, terms: list[ForeignTerm], below: Lexicon) -> None:
    """A known concept gains names and codes. A new one gets its own place in the hierarchy too."""
    entries: dict[str, Entry] = {}
    linker = Linker(below)
    for term in terms:
        alike = kinds_like(term.kind)
        candidates = below.lookup(term.name) + below.concepts(term.same_as)
        known = below.concept(term.id) or first_of_kind(candidates, alike)
        entry = (
            entry_of(draft, known) if known else Entry(term.id, term.name, term.kind, is_class=term.is_class)
        )
        entry.recordable = term.kind is Kind.DRUG and not entry.is_class
        entries[term.id] = draft.entries.setdefault(entry.id, entry)
        for name in [term.name, *term.synonyms]:
            if not below.lookup(name):
                draft.name(entries[term.id], name, Trust.HEADING if name == term.name else Trust.SYNONYM)
        for system, code in term.codes:
            if not below.store.concepts_of_code(system, code, stated=False):
                draft.codes.add((system, code, entry.id, False))
    for term in terms:
        entry = entries[term.id]
        parents = {entries[id].id if id in entries else id for id in term.parents}
        if below.concept(entry.id):
            entry.foreign_parents |= {id for id in parents if id in draft.entries and not below.concept(id)}
        else:
            entry.parents |= {id for id in parents if id in draft.entries or below.concept(id)}
            entry.parents |= _read_from_name(term, linker)


def _read_from_name(term: ForeignTerm, linker: Linker) -> set[str]:
    """What a record of this name linked to before, so that adding a file loses no link."""
    kind = {Kind.CONDITION: RecordKind.CONDITION, Kind.PROCEDURE: RecordKind.PROCEDURE}.get(term.kind)
    link = linker.link(kind, "", "", term.name) if kind else None
    is_plain = link and link.kind is kind and not (link.history or link.suspected)
    return set(link.concepts) if link and is_plain else set()


def lineage_over(draft: Draft, below: Lexicon) -> Lineage:
    """From another terminology, a known concept and all under it gain only the ancestors that are new."""
    foreign_parents = {id: entry.foreign_parents for id, entry in draft.entries.items()}
    for entry in draft.entries.values():
        entry.foreign_parents = set()
    lineage = trace_lineage(draft, below)
    gained: dict[str, set[str]] = {}
    for id, parents in foreign_parents.items():
        new = {other for parent in parents for other in lineage.ancestors[parent] if not below.concept(other)}
        if below.concept(id) and (new := new | lineage.ancestors[id] - below.ancestors(id)):
            for descendant in below.descendants(id):
                gained.setdefault(descendant, set()).update(new)
    for id in [*gained, *draft.entries]:
        ancestors = lineage.ancestors.get(id) or below.ancestors(id)
        lineage.ancestors[id] = ancestors.union(*(gained.get(other, ()) for other in ancestors))
    for entry in draft.entries.values():
        known = below.concepts(
            below.most_specific(sorted(filter(below.concept, lineage.ancestors[entry.id])))
        )
        if known and not below.concept(entry.id):
            entry.course, entry.usual_days, entry.sex = known[0].course, known[0].usual_days, known[0].sex
    return lineage
