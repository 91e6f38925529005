"""Reads the project's own tables into a draft. They refer to concepts by name."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from textmed.errors import InputError
from textmed.vocabulary.compiler.draft import Draft, Entry, Trust, own_id
from textmed.vocabulary.compiler.hierarchy import Lineage
from textmed.vocabulary.concepts import Course, Kind
from textmed.vocabulary.landmarks import GENETIC_DISEASE, NEOPLASM, NEVER, POSSIBLY, ROLES
from textmed.vocabulary.linking.systems import HIERARCHICAL_SYSTEMS, normal_code
from textmed.vocabulary.word_lists import TABLES
from textmed.vocabulary.words import any_order, normal_words

CLINICAL = (Kind.CONDITION, Kind.SYMPTOM)
# Before a name that MeSH lists under another heading: it is a concept of its own.
_APART = "+"
_SUBTREE_WIDE = {"are never": "are not", "at most may be": "may be"}
_COURSE_OF_KIND = {Kind.PROCEDURE: (Course.EVENT, 30), Kind.SYMPTOM: (Course.EPISODE, 90)}
_ACUTE_DAYS = 90
_CONCEPT_TABLES = {
    "conditions": Kind.CONDITION,
    "cancers": Kind.CONDITION,
    "symptoms": Kind.SYMPTOM,
    "procedures": Kind.PROCEDURE,
    "devices": Kind.DEVICE,
    "encounters": Kind.ENCOUNTER,
    "drugs": Kind.DRUG,
    "allergens": Kind.SUBSTANCE,
    "traits": Kind.TRAIT,
}


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return (self.cells.get(column) or "").strip()

    def items_of(self, column: str) -> list[str]:
        return [item.strip() for item in self[column].split("|") if item.strip()]

    def entry(self, draft: Draft, name: str, *kinds: Kind) -> Entry:
        others = [kind for kind in Kind if kind is not Kind.MEASUREMENT]
        if entry := (kinds and draft.find(name, *kinds)) or draft.find(name, *others):
            return entry
        raise InputError(f"no concept is named {name!r}", self.path, f"line {self.line}")


def read_table(name: str) -> Iterator[Row]:
    path = TABLES / f"{name}.tsv"
    lines = ["" if line.startswith("#") else line for line in path.read_text(encoding="utf-8").splitlines()]
    header = next(number for number, line in enumerate(lines) if line)
    reader = csv.DictReader(lines[header:], delimiter="\t", quoting=csv.QUOTE_NONE)
    for cells in reader:
        yield Row(path, header + reader.line_num, cells)


def add_own_concepts(draft: Draft, outside_ids: Mapping[str, str]) -> list[tuple[Row, Entry]]:
    """Names the concepts of the tables. `outside_ids` offers ids, by name, to those that MeSH lacks."""
    added: dict[str, tuple[Row, Entry]] = {}
    for table, kind in _CONCEPT_TABLES.items():
        for row in read_table(table):
            entry = _add_own_concept(draft, row, kind, outside_ids)
            if entry.id in added:
                cause = f"{row['name']!r} is the same concept as {added[entry.id][0]['name']!r}"
                raise InputError(cause, row.path, f"line {row.line}")
            added[entry.id] = (row, entry)
    return list(added.values())


def _add_own_concept(draft: Draft, row: Row, kind: Kind, outside_ids: Mapping[str, str]) -> Entry:
    name, synonyms, alike = row["name"].removeprefix(_APART), row.items_of("synonyms"), kinds_like(kind)
    headings = [heading for synonym in synonyms if (heading := _heading_named(draft, synonym, alike))]
    entry = None if row["name"].startswith(_APART) else draft.find(name, *alike) or next(iter(headings), None)
    entry = entry or draft.add(outside_ids.get(any_order(name)) or own_id(name), name, kind, Trust.TABLE)
    entry.kind, entry.name = kind, name
    for heading in headings:
        if heading is not entry and heading.id in draft.entries:
            draft.merge(heading, entry)
    for synonym in [name, *synonyms]:
        if not synonym.startswith("MESH:"):
            draft.name(entry, synonym, Trust.TABLE)
    return entry


def _heading_named(draft: Draft, name: str, kinds: tuple[Kind, ...]) -> Entry | None:
    if name.startswith("MESH:"):
        return draft.entries[name]
    entry = draft.find(name, *kinds, at_least=Trust.HEADING)
    is_heading = (
        entry and entry.names[entry.name] is Trust.HEADING and any_order(entry.name) == any_order(name)
    )
    return entry if is_heading else None


def kinds_like(kind: Kind) -> tuple[Kind, ...]:
    """The kinds among which one name means one concept."""
    groups = [
        CLINICAL,
        (Kind.PROCEDURE, Kind.DEVICE, Kind.ENCOUNTER, Kind.TRAIT),
        (Kind.DRUG, Kind.SUBSTANCE),
    ]
    return next((group for group in groups if kind in group), (kind,))


def place_own_concepts(draft: Draft, added: list[tuple[Row, Entry]]) -> None:
    """Adds the tables' edges and codes, once every concept that they may refer to is there."""
    for row, entry in added:
        alike = kinds_like(entry.kind)
        entry.stated_parents |= {row.entry(draft, name, *alike).id for name in row.items_of("parents")}
        entry.ingredients |= {row.entry(draft, name, *alike).id for name in row.items_of("ingredients")}
        entry.recordable |= entry.kind in (Kind.DRUG, Kind.SUBSTANCE, Kind.ENCOUNTER)
        _add_codes(draft, row, entry.id)
    for row in read_table("code_roles"):
        if row["role"] not in ROLES:
            raise InputError(f"{row['role']!r} is not a role", row.path, f"line {row.line}")
        _add_codes(draft, row, row["role"])
    for relation, entry, parent in _overrides(draft):
        edges = {"are": entry.stated_parents, "are not": entry.is_not, "may be": entry.is_perhaps}
        edges[_SUBTREE_WIDE.get(relation, relation)].add(parent.id)


def override_whole_subtrees(draft: Draft, lineage: Lineage) -> None:
    """Repeats "are never" and "at most may be" on every descendant, so that no other path gets round them."""
    for relation, top, parent in _overrides(draft):
        for entry in draft.entries.values() if relation in _SUBTREE_WIDE else ():
            if top.id in lineage.ancestors[entry.id]:
                (entry.is_not if relation == "are never" else entry.is_perhaps).add(parent.id)


def _overrides(draft: Draft) -> Iterator[tuple[str, Entry, Entry]]:
    for row in read_table("hierarchy"):
        parent = row.entry(draft, row["parent"], *CLINICAL)
        for name in row.items_of("concepts"):
            yield row["relation"], row.entry(draft, name, *kinds_like(parent.kind)), parent


def _add_codes(draft: Draft, row: Row, concept: str) -> None:
    """Codes are written "icd10cm I21 I22 ?I24 !I25|snomed 22298006"."""
    for group in row.items_of("codes"):
        system, *codes = group.split()
        for written in codes:
            mark = written[0] if written.startswith((POSSIBLY, NEVER)) else ""
            target = mark + concept
            pattern = written.removeprefix(mark).replace("_", "?")
            low, _, high = (pattern, "", "") if "[" in pattern else pattern.partition("-")
            low, high = normal_code(system, low), normal_code(system, high or low)
            if system not in HIERARCHICAL_SYSTEMS:
                draft.codes.add((system, low, target, True))
                continue
            if "[" in low or "?" in low:
                high = ""  # Only the pattern applies, and no range.
            for initial in range(ord(low[0]), ord((high or low)[0]) + 1):
                draft.code_ranges.append((system, chr(initial), low, high, target))


def apply_courses(draft: Draft, lineage: Lineage) -> None:
    """Gives whole subtrees their course, usual length and sex. A later row overrides an earlier."""
    for entry in draft.entries.values():
        entry.course, entry.usual_days = _COURSE_OF_KIND.get(entry.kind, (Course.LASTING, None))
    for row in read_table("courses"):
        tops = {row.entry(draft, name, *CLINICAL).id for name in row.items_of("concepts")}
        for entry in draft.entries.values():
            if tops.isdisjoint(lineage.ancestors[entry.id]):
                continue
            if row["course"] in ("female", "male", "either"):
                entry.sex = None if row["course"] == "either" else row["course"]
            else:
                entry.course = Course(row["course"])
                entry.usual_days = int(row["usual_days"]) if row["usual_days"] else None
    for entry in draft.entries.values():
        if entry.kind in CLINICAL:
            _apply_named_course(entry, lineage.ancestors[entry.id])


def _apply_named_course(entry: Entry, ancestors: frozenset[str]) -> None:
    """A name's "chronic" or "acute" outranks the course of its subtree."""
    words = set(normal_words(entry.name))
    if "chronic" in words and "acute" not in words and entry.course is Course.EPISODE:
        entry.course, entry.usual_days = Course.LASTING, None
    is_lifelong = not ancestors.isdisjoint({NEOPLASM, GENETIC_DISEASE})  # Acute leukemia, acute porphyria.
    if "acute" in words and "chronic" not in words and entry.course is Course.LASTING and not is_lifelong:
        entry.course, entry.usual_days = Course.EPISODE, _ACUTE_DAYS
