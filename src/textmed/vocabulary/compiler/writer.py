"""Writes a draft as one layer of a store."""

import sqlite3
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from textmed.vocabulary.compiler.draft import Draft, Trust
from textmed.vocabulary.compiler.hierarchy import Lineage
from textmed.vocabulary.compiler.names import is_plain_name, name_rows
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.lexicon import Relation
from textmed.vocabulary.spelling import initials
from textmed.vocabulary.store import SCHEMA
from textmed.vocabulary.words import content_words, normal_words, stems

# A stem speaks for a family of concepts when this share of their names has it.
_FAMILY_SHARE = 0.03


def new_layer() -> sqlite3.Connection:
    """An empty layer, which spills from memory to a temporary file as it grows."""
    layer = sqlite3.connect("", check_same_thread=False)
    layer.executescript("PRAGMA cache_size = -200000;" + SCHEMA)
    return layer


def write_layer(layer: sqlite3.Connection, draft: Draft, lineage: Lineage, fingerprint: str) -> None:
    entries = draft.entries.values()
    ordered, unordered = name_rows(draft, lineage.ancestors)
    insert(layer, "about", [(fingerprint,)])
    insert(
        layer,
        "concepts",
        [(e.id, e.name, e.kind, e.course, e.usual_days, e.sex, e.is_class, e.mesh) for e in entries],
    )
    insert(layer, "relatives", list(_relatives(draft, lineage)))
    insert(layer, "names", ordered)
    insert(layer, "unordered_names", unordered)
    codes = sorted(draft.codes, key=lambda row: not row[3])
    insert(
        layer, "codes", [(system, code, draft.current_id(id), stated) for system, code, id, stated in codes]
    )
    insert(layer, "code_ranges", draft.code_ranges)
    insert(layer, "code_names", [key + value for key, value in draft.code_names.items()])
    insert(layer, "code_maps", sorted(draft.code_maps))
    coded = {draft.current_id(row[2]) for row in draft.codes} | {row[4] for row in draft.code_ranges}
    mark_recordable(layer, lineage, coded | {entry.id for entry in entries if entry.recordable})


def mark_recordable(layer: sqlite3.Connection, lineage: Lineage, reached: Iterable[str]) -> None:
    ids = {ancestor for id in reached for ancestor in lineage.ancestors.get(id, [id])} - lineage.incomplete
    insert(layer, "recordable", [(id,) for id in sorted(ids)])


def insert(layer: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    if rows:
        with layer:
            layer.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def save_layer(layer: sqlite3.Connection, path: Path) -> None:
    """Replaces the file in one step, because other processes may be reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        unfinished = Path(scratch) / "unfinished"
        layer.execute("VACUUM INTO ?", (str(unfinished),))
        unfinished.replace(path)


def _relatives(draft: Draft, lineage: Lineage) -> Iterator[tuple[str, str, str]]:
    related: dict[tuple[Relation, str], set[str]] = defaultdict(set)
    family_stems: dict[str, Counter[str]] = defaultdict(Counter)
    for id, ancestors in lineage.ancestors.items():
        for ancestor in ancestors - {id}:
            related[Relation.ANCESTORS, id].add(ancestor)
            related[Relation.DESCENDANTS, ancestor].add(id)
    for id, entry in draft.entries.items():
        related[Relation.DOUBTFUL_ANCESTORS, id] |= lineage.doubtful[id]
        related[Relation.DENIED_ANCESTORS, id] |= lineage.denied[id]
        related[Relation.INGREDIENTS, id] |= entry.ingredients
        least_trusted = Trust.HEADING if entry.kind is Kind.DRUG else Trust.ENTRY_TERM
        related[Relation.NAME_WORDS, id] |= {
            "+".join(sorted(content_words(normal_words(name))))
            for name, trust in entry.names.items()
            if (trust <= least_trusted or name == entry.name) and is_plain_name(name)
        } - {""}
        if entry.kind in (Kind.CONDITION, Kind.SYMPTOM):
            names = (name for name, trust in entry.names.items() if trust <= least_trusted)
            short_forms = {form for name in (entry.name, *names) for form in initials(name)}
            # Some rare disease has any given initials, so only everyday ones pass theirs upwards.
            for holder in lineage.ancestors[id] if entry.is_in_tables else [id]:
                related[Relation.INITIALS, holder] |= short_forms
        own_stems = stems(normal_words(entry.name))
        for ancestor in lineage.ancestors[id] - {id}:
            family_stems[ancestor].update(own_stems)
    for id, counts in family_stems.items():
        enough = max(4, _FAMILY_SHARE * len(related[Relation.DESCENDANTS, id]))
        if len(related[Relation.DESCENDANTS, id]) >= 100:
            related[Relation.FAMILY_STEMS, id] = {word for word, count in counts.items() if count >= enough}
    for (relation, id), others in related.items():
        if others:
            yield relation.value, id, " ".join(sorted(others))
