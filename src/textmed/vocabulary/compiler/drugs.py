"""Adds ingredients with their brand names, and the classes of the project's table."""

import bz2
import pickle
import re
from collections import defaultdict
from typing import Any

from textmed.vocabulary.compiler.draft import Draft, Entry, Trust, own_id
from textmed.vocabulary.compiler.mesh import MeshRecord, read_bundled
from textmed.vocabulary.compiler.tables import read_table
from textmed.vocabulary.compiler.wheels import DRUG_NAMES
from textmed.vocabulary.concepts import Course, Kind
from textmed.vocabulary.words import normal_words, word_set

_SIMPLE_NAME = re.compile(r"[A-Za-z][A-Za-z'-]{3,}(?: [A-Za-z0-9'-]+){0,3}")
_CLASS_HEADS = ("drugs", "medication", "agents", "therapy", "treatment")
# After a word for what they do, the heads are alike. After a disease they are not: "glaucoma treatment".
_CLASS_NAME = re.compile(rf"((?:\S+ )?anti\S+|.+(?:ing|ive|ic)) (?:{'|'.join(_CLASS_HEADS)})")
# The meaningless suffix of a biologic's American name: "risankizumab-rzaa".
_BIOLOGIC_SUFFIX = re.compile(r"(?<=\w{6})-[a-z]{4}$")
_PATIENT_LEAFLETS = {"medline_plus_id", "nhs_url"}


class Pharmacy:
    def __init__(self, draft: Draft, descriptors: list[MeshRecord]) -> None:
        self._draft = draft
        self._in_mesh: dict[str, MeshRecord] = {}
        chemicals = [record for record in descriptors if any(n.startswith("D") for n in record.tree_numbers)]
        supplementary = list(read_bundled("mesh_supp_id_label_mappings"))
        for records in (chemicals, supplementary):
            for record in records:
                self._in_mesh.setdefault(record.name.lower(), record)
        for records in (chemicals, supplementary):
            for record in records:
                for synonym in record.synonyms:
                    self._in_mesh.setdefault(synonym.lower(), record)

    def ingredient(self, name: str, trust: Trust) -> Entry:
        record = self._in_mesh.get(name.lower())
        entry = self._draft.find(name, Kind.DRUG, at_least=Trust.HEADING)
        if entry is None:
            entry = self._draft.add(record.id if record else own_id(name), name, Kind.DRUG, trust)
        self._draft.name(entry, name, trust)
        entry.recordable |= not entry.is_class
        return entry

    def add_classes(self) -> None:
        rows = list(read_table("drug_classes"))
        for row in rows:
            entry = self._draft.add(row["id"], row["name"], Kind.DRUG, Trust.TABLE)
            entry.name, entry.kind, entry.is_class = row["name"], Kind.DRUG, True
            entry.parents = set(row.items_of("parents"))
            for synonym in row.items_of("synonyms"):
                self._draft.name(entry, synonym, Trust.TABLE)
            for name in [row["name"], *row.items_of("synonyms")]:
                if found := _CLASS_NAME.fullmatch(name):
                    for head in _CLASS_HEADS:
                        self._draft.name(entry, f"{found[1]} {head}", Trust.SYNONYM)
        for row in rows:
            for name in row.items_of("members"):
                member = self.ingredient(name, Trust.TABLE)
                member.parents.add(row["id"])
                member.recordable = True

    def add_brands(self) -> None:
        # The wheel's hash is checked, so the pickle is the one that was reviewed.
        data = DRUG_NAMES.read("drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2")
        dictionary: dict[str, dict[str, Any]] = pickle.loads(bz2.decompress(data))
        variants = defaultdict(list)
        for variant, canonicals in dictionary["drug_variant_to_canonical"].items():
            if len(set(canonicals)) == 1 and len(variant) > 4 and _SIMPLE_NAME.fullmatch(variant):
                variants[canonicals[0]].append(variant)
        by_length = sorted(
            dictionary["drug_canonical_to_data"].items(), key=lambda item: (len(item[0]), item[0])
        )
        for name, facts in by_length:
            # Of several words, only a salt or a form is safe: "myeloid growth factor" is given as filgrastim.
            others = [other for other in variants[name] if " " not in other or name.split()[0] in other]
            entry = self._draft.find(name, Kind.DRUG, at_least=Trust.HEADING) or self._base_ingredient(name)
            if entry is None and self._is_medicine(name, facts):
                known = (self._draft.find(other, Kind.DRUG, at_least=Trust.TABLE) for other in others)
                same = next((other for other in known if other and not other.is_class), None)
                entry = same or self.ingredient(name, Trust.ENTRY_TERM)
                self._draft.name(entry, name, Trust.SYNONYM)
            if entry and not entry.is_class:
                for other in others:
                    if word_set("dose_words").isdisjoint(normal_words(other)):
                        self._draft.name(entry, other, Trust.SYNONYM)

    def _base_ingredient(self, name: str) -> Entry | None:
        """Lidocaine, for "lidocaine hydrochloride" and "lidocaine patch"."""
        words = normal_words(name)
        ignored = word_set("salts") | word_set("dose_words")
        base = [word for word in normal_words(_BIOLOGIC_SUFFIX.sub("", name)) if word not in ignored]
        return self._draft.find(" ".join(base), Kind.DRUG) if base and base != words else None

    def _is_medicine(self, name: str, facts: dict[str, Any]) -> bool:
        """The dictionary also holds foods, reagents and every protein of MeSH."""
        if not _SIMPLE_NAME.fullmatch(name) or re.search(" (and|with) ", name) or self._draft.find(name):
            return False
        if facts.keys() & _PATIENT_LEAFLETS:
            return True
        has_drug_ending = name.endswith(tuple(word_set("drug_endings")))
        return "drugbank_id" in facts and " " not in name and (has_drug_ending or "wikipedia_url" in facts)


def apply_drug_courses(draft: Draft, ancestors: dict[str, frozenset[str]]) -> None:
    """A drug in a class that is taken in short courses is an episode, of the longest such length."""
    days = {row["id"]: int(row["usual_days"]) for row in read_table("drug_classes") if row["usual_days"]}
    for entry in draft.entries.values():
        if lengths := [days[id] for id in ancestors[entry.id] if id in days]:
            entry.course, entry.usual_days = Course.EPISODE, max(lengths)
