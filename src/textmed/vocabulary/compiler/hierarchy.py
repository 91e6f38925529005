"""Works out each concept's ancestors from the edges of a draft and the overrides on them."""

from collections.abc import Iterable
from dataclasses import dataclass

from textmed.vocabulary.compiler.draft import Draft
from textmed.vocabulary.lexicon import Lexicon, Relation


@dataclass(frozen=True)
class Lineage:
    ancestors: dict[str, frozenset[str]]  # Each includes the concept itself.
    doubtful: dict[str, frozenset[str]]


def trace_lineage(draft: Draft, below: Lexicon | None = None) -> Lineage:
    """`below` is the compiled vocabulary that the draft adds to."""
    ancestors: dict[str, frozenset[str]] = {}
    doubtful: dict[str, frozenset[str]] = {}
    open_path: set[str] = set()

    def visit_all(ids: Iterable[str]) -> list[str]:
        # Two ontologies that nest a pair in opposite ways make a cycle: the edge that closes it is dropped.
        current = sorted({draft.current_id(id) for id in ids} - open_path)
        for id in current:
            visit(id)
        return current

    def visit(id: str) -> None:
        if id in ancestors:
            return
        certain = set(below.ancestors(id)) if below else {id}
        perhaps = set(below.related(Relation.DOUBTFUL_ANCESTORS, id)) if below else set()
        if entry := draft.entries.get(id):
            open_path.add(id)
            for parent in visit_all(entry.parents | entry.ingredients):
                certain |= ancestors[parent]
                perhaps |= doubtful[parent]
            for parent in visit_all(entry.foreign_parents):
                certain |= {other for other in ancestors[parent] if not other.startswith("MESH:D")}
            open_path.remove(id)
            for denied in map(draft.current_id, entry.is_not):
                certain -= _at_or_below(denied, certain - {id})
                perhaps -= _at_or_below(denied, perhaps)
            for doubted in map(draft.current_id, entry.is_perhaps):
                demoted = _at_or_below(doubted, certain - {id})
                certain -= demoted
                perhaps |= demoted | {doubted}
        ancestors[id] = frozenset(certain)
        doubtful[id] = frozenset(perhaps - certain)

    def _at_or_below(top: str, ids: set[str]) -> set[str]:
        return {id for id in ids if id == top or top in ancestors.get(id, ())}

    visit_all(draft.entries)
    return Lineage(ancestors, doubtful)
