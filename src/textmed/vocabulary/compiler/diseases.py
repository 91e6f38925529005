"""Adds MONDO's diseases to MeSH's, with the codes that MONDO, DOID and HPO cross-reference."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from textmed.vocabulary.compiler.draft import Draft, Entry, Trust
from textmed.vocabulary.compiler.hierarchy import Lineage
from textmed.vocabulary.compiler.tables import CLINICAL
from textmed.vocabulary.compiler.wheels import INDRA
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.landmarks import CANCER
from textmed.vocabulary.words import any_order, normal_words, stems

_HUMAN_DISEASE = "MONDO:0700096"
_MONDO_NEOPLASM = "MONDO:0005070"
_NOT_A_SYNONYM = re.compile(
    r"[,;(]| - |susceptib|protection|resistance to|somatic|modifier|caused by mutation"
)


_DISEASE_ENDING = re.compile("(?:itis|[oa]sis|ia|oma|ism|pathy|trophy)$")


@dataclass(frozen=True)
class Term:
    id: str
    name: str
    synonyms: list[str]
    parents: list[str]
    references: list[tuple[str, str]]

    def codes(self, namespace: str) -> list[str]:
        return [code for prefix, code in self.references if prefix.startswith(namespace)]


def _read(ontology: str) -> list[Term]:
    def prefixed(id: str) -> str:
        return id if ":" in id else f"{ontology.upper()}:{id}"

    return [
        Term(
            prefixed(term["id"]),
            term["name"],
            term.get("synonyms", []),
            [prefixed(parent) for parent in term.get("relations", {}).get("is_a", [])],
            [(reference["namespace"], reference["id"]) for reference in term.get("xrefs", [])],
        )
        for term in json.loads(INDRA.read(f"indra/resources/{ontology}.json"))
    ]


class Mondo:
    def __init__(self) -> None:
        self._all = {term.id: term for term in _read("mondo")}
        self._ancestors = cache(self._trace)
        self.terms = [term for term in self._all.values() if _HUMAN_DISEASE in self._ancestors(term.id)]

    def _trace(self, id: str) -> frozenset[str]:
        parents = self._all[id].parents if id in self._all else []
        return frozenset(parents).union(*map(self._ancestors, parents))

    def ids_by_name(self) -> dict[str, str]:
        return {any_order(term.name): term.id for term in self.terms}

    def add_to(self, draft: Draft) -> None:
        entries = self._match_by_name(draft)
        taken = {entry.id for entry in entries.values()}
        for term in self.terms:
            if term.id not in entries:
                entries[term.id] = _entry_for(draft, term, taken)
                taken.add(entries[term.id].id)
        for term in self.terms:
            entry = entries[term.id]
            draft.name(entry, term.name, Trust.ENTRY_TERM)
            for synonym in term.synonyms:
                if _is_true_synonym(synonym, term.name, entry):
                    draft.name(entry, synonym, Trust.SYNONYM)
            is_tumour = _MONDO_NEOPLASM in self._ancestors(term.id)
            above = {id for id in self._ancestors(term.id) if id in entries}
            if is_tumour:
                above = {id for id in above if _MONDO_NEOPLASM in self._ancestors(id) | {id}}
            parents = {entries[id].id for id in term.parents if id in above}
            if not entry.is_placed:
                entry.parents |= parents
                continue
            # MONDO is logical to a fault (diabetes is a digestive disease), but it alone knows malignancy.
            entry.foreign_parents |= parents
            if is_tumour and not entry.is_in_tables:
                tabled = {id for id in above if entries[id].is_in_tables}
                # The tables place their own concepts: MONDO puts chronic lymphocytic leukemia under acute.
                nearest = tabled - {other for id in tabled for other in self._ancestors(id)}
                malignant = {id for id in tabled if entries[id].id == CANCER}
                entry.parents |= {entries[id].id for id in nearest | malignant}
        self._add_codes(draft, entries)

    def _match_by_name(self, draft: Draft) -> dict[str, Entry]:
        """Where MeSH lists as an entry term what MONDO tells from the heading, the term is set apart."""
        named = {term.id: entry for term in self.terms if (entry := draft.find(term.name, *CLINICAL))}
        referred = {f"MESH:{code}" for term in self.terms for code in term.codes("MESH")}
        for term in self.terms:
            entry = named.get(term.id)
            if not entry or entry.id not in referred or entry.id.removeprefix("MESH:") in term.codes("MESH"):
                continue
            key = any_order(term.name)
            same = [name for name in entry.names if any_order(name) == key]
            if same and all(entry.names[name] is Trust.ENTRY_TERM for name in same):
                for name in same:
                    del entry.names[name]
                named[term.id] = draft.add(term.id, term.name, entry.kind, Trust.HEADING)
                _liken(named[term.id], entry)
        return named

    def _add_codes(self, draft: Draft, entries: dict[str, Entry]) -> None:
        by_doid = {f"DOID:{code}": entries[term.id] for term in self.terms for code in term.codes("DOID")}
        sources = [
            [(term, entries[term.id]) for term in self.terms],
            [(term, by_doid[term.id]) for term in _read("doid") if term.id in by_doid],
            [(term, entry) for term in _read("hp") if (entry := draft.find(term.name, *CLINICAL))],
        ]
        claimed: set[tuple[str, str]] = set()
        for source in sources:
            claims: dict[tuple[str, str], set[str]] = defaultdict(set)
            for term, entry in source:
                for code in term.codes("SCTID") + term.codes("SNOMEDCT"):
                    claims["snomed", code].add(entry.id)
                for written in term.codes("ICD10CM"):
                    code = written.replace(".", "")
                    if _is_same_as_code(entry, draft.code_names.get(("icd10cm", code), ("", ""))[0]):
                        claims["icd10cm", code].add(entry.id)
            for (system, code), ids in claims.items():
                if len(ids) == 1 and (system, code) not in claimed:
                    draft.codes.add((system, code, min(ids), False))
            claimed |= claims.keys()


def _entry_for(draft: Draft, term: Term, taken: set[str]) -> Entry:
    referred = [draft.current_id(f"MESH:{code}") for code in term.codes("MESH")]
    headings = [
        draft.entries[id] for id in referred if id in draft.entries and draft.entries[id].kind in CLINICAL
    ]
    for heading in headings:
        if heading.id not in taken and _is_same_disease(heading, term):
            return heading
    id = next((id for id in referred if id.startswith("MESH:C") and id not in taken), term.id)
    entry = draft.add(id, term.name, Kind.CONDITION, Trust.ENTRY_TERM)
    for heading in headings:
        _liken(entry, heading)
    return entry


def _liken(entry: Entry, heading: Entry) -> None:
    """A criterion may name the one and a record the other, so each might be the other."""
    entry.mesh = heading.id
    entry.lookalikes.add(heading.id)
    if not heading.is_in_tables:
        heading.lookalikes.add(entry.id)


def _is_same_disease(heading: Entry, term: Term) -> bool:
    """A cross-reference alone is not enough: some point to a neighbour, or to the wrong organ."""
    shared = set(map(any_order, heading.names)) & set(map(any_order, term.synonyms))
    return bool(shared) and _agree_on_malignancy(heading.name, term.name)


def _agree_on_malignancy(one: str, other: str) -> bool:
    """False for "lung neoplasm" and "lung cancer"."""
    words = [set(any_order(name).split()) for name in (one, other)]
    malignant = [bool(name & {"cancer", "carcinoma", "malignant"}) for name in words]
    return malignant[0] == malignant[1] or "neoplasm" not in words[0] | words[1]


def _is_true_synonym(synonym: str, name: str, entry: Entry) -> bool:
    """MONDO's synonyms come without their scope, so those that plainly say more or less are left out."""
    if _NOT_A_SYNONYM.search(synonym) or not _agree_on_malignancy(synonym, name):
        return False
    if re.search(r"\b(and|or)\b", synonym):
        return False
    if " " not in synonym and not _DISEASE_ENDING.search(synonym):
        return False
    words, name_words = normal_words(synonym), normal_words(name)
    if set(words) < set(name_words) or stems(words) > stems(name_words):
        return False
    # The tables name the concepts that criteria use most, so there a mistake costs more than a miss.
    return not entry.is_in_tables or stems(words) == stems(name_words)


def _is_same_as_code(entry: Entry, code_name: str) -> bool:
    """A cross-reference may point to the broader code that a rare disease is billed under."""
    code_stems = stems(normal_words(code_name))
    if not code_name or re.search(r"(?i)\b(other|and|or)\b", code_name):
        return False
    return any(stems(normal_words(name)) <= code_stems for name in entry.names if len(name) > 5)


def place_cancers_by_site(draft: Draft, lineage: Lineage) -> None:
    """Whatever is both malignant and a neoplasm of some site is a cancer of that site."""
    cancer_of = {}
    for entry in draft.entries.values():
        words = any_order(entry.name).split()
        wider = "cancer" in words and draft.find(" ".join(words).replace("cancer", "neoplasm"), *CLINICAL)
        if wider and wider is not entry:
            cancer_of[wider.id] = entry.id
            entry.parents |= {wider.id, CANCER}
            entry.mesh = wider.id if wider.id.startswith("MESH:") else entry.mesh
    for entry in draft.entries.values():
        sites = {cancer_of[id] for id in lineage.ancestors[entry.id] - {entry.id} if id in cancer_of}
        sites = {site for site in sites if entry.id not in lineage.ancestors[site]}
        if CANCER in lineage.ancestors[entry.id]:
            entry.parents |= sites
        elif CANCER in lineage.doubtful[entry.id]:
            entry.is_perhaps |= sites
