"""Reads an ICD code: by the project's ranges, by its name, by its parents and by the ICD-9 map."""

import re
from functools import lru_cache

from textmed.vocabulary import landmarks
from textmed.vocabulary.concepts import RecordKind
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.linking.findings import CLINICAL, read_finding, without_frames
from textmed.vocabulary.linking.phrases import named_whole
from textmed.vocabulary.linking.reading import Reading

# The seventh character of an injury: any but the first visit is about something that happened earlier.
_LATER_VISIT = re.compile(r"(?:[ST]|M8[04]|M48)\w+[D-S]")
_FEW_TARGETS = 4
_MOST_TARGETS = 60


class Icd:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._store = lexicon.store
        self._category = lru_cache(maxsize=50_000)(self._read_category)

    def read(self, system: str, code: str, display: str) -> Reading:
        if system == "icd9cm":
            return self._read_icd_9(code, display)
        return self._read_icd_10(code, display)

    def _read_icd_10(self, code: str, display: str = "") -> Reading:
        reading = Reading()
        reading.take(self._store.concepts_of_ranges("icd10cm", code), reading.categories)
        doubted = set(reading.possible)
        if len(code) == 7 and _LATER_VISIT.fullmatch(code):
            reading.roles.add(landmarks.HISTORY)
        lineage = [code[:length] for length in range(len(code), 2, -1)]
        known = [
            (prefix, *names) for prefix in lineage if (names := self._store.code_name("icd10cm", prefix))[0]
        ]
        if landmarks.IRRELEVANT in reading.roles:
            return reading
        if not known:
            read_finding(self._lexicon, display, RecordKind.CONDITION, reading)
            return reading
        (own_code, name, includes), *parents = known
        read_finding(self._lexicon, name, RecordKind.CONDITION, reading, and_means_or=True)
        if not reading.named:
            reading.named += self._store.concepts_of_code("icd10cm", own_code, stated=False)
        if landmarks.ALLERGY not in reading.roles:
            # A range's doubt outranks a parent's title: "glaucoma suspect" is filed under "Glaucoma".
            filed_under = (id for parent, title, _ in parents for id in self._category(parent, title))
            reading.categories += [id for id in filed_under if id not in doubted]
        for included in filter(None, includes.split("|")):
            if concept := named_whole(self._lexicon, included, CLINICAL):
                reading.possible.append(concept.id)
        self._add_display(display, name, reading)
        return reading

    def _read_category(self, code: str, title: str) -> list[str]:
        if re.search(r"\b(and|or)\b", title):
            return []  # Each code under "Gastritis and duodenitis" is one of the two.
        concept = named_whole(self._lexicon, without_frames(title, Reading()), CLINICAL)
        return [concept.id] if concept else self._store.concepts_of_code("icd10cm", code, stated=False)

    def _read_icd_9(self, code: str, display: str) -> Reading:
        name, _ = self._store.code_name("icd9cm", code)
        targets = self._store.mapped_codes("icd9cm", code, below=not name)
        step = len(targets) // _MOST_TARGETS + 1
        readings = [(self._read_icd_10(target), together) for _, target, together in targets[::step]]
        reading = self._combine(readings)
        mapped = reading.named + reading.categories
        if landmarks.IRRELEVANT not in reading.roles:
            own = Reading()
            read_finding(self._lexicon, name or display, RecordKind.CONDITION, own, and_means_or=True)
            if not own.unread or "unspecified" in name.lower():
                # The map must pick some code, so it may claim more than ICD-9 does: 311 becomes F32.9.
                named = set(own.named)
                overclaimed = [id for id in mapped if id not in named and named & self._lexicon.ancestors(id)]
                reading.named = [id for id in reading.named if id not in overclaimed]
                reading.categories = [id for id in reading.categories if id not in overclaimed]
                reading.possible += overclaimed
            reading.narrower = own.narrower and (reading.narrower or not reading.named)
            reading.named += own.named
            reading.possible += own.possible
            reading.roles |= own.roles
            reading.words, reading.unread = own.words, own.unread
            self._add_display(display, name, reading)
        reading.take(self._store.concepts_of_ranges("icd9cm", code), reading.categories)
        return reading

    def _combine(self, readings: list[tuple[Reading, int]]) -> Reading:
        """An ICD-9 code is for certain only what all of its ICD-10 counterparts are."""
        if len(readings) <= 1:
            return readings[0][0] if readings else Reading()
        ids = [reading.as_link(self._lexicon, RecordKind.CONDITION).concepts for reading, _ in readings]
        lineages = [frozenset[str]().union(*map(self._lexicon.ancestors, each)) for each in ids]
        shared = self._lexicon.most_specific(sorted(frozenset.intersection(*lineages)))
        if len(readings) == 2 and all(together for _, together in readings):
            shared = ids[0] + ids[1]
        # Of many counterparts, those known only by their chapter would hint at half of medicine.
        is_few = len(readings) <= _FEW_TARGETS
        hints = ids if is_few else [tuple(reading.named) for reading, _ in readings]
        return Reading(
            categories=list(shared),
            possible=[id for each in hints for id in each],
            roles=set.intersection(*(reading.roles for reading, _ in readings)),
        )

    def _add_display(self, display: str, name: str, reading: Reading) -> None:
        """A problem list's own wording is often more exact than the code that it bills as."""
        if display in ("", name) or reading.roles & {landmarks.ALLERGY, landmarks.FAMILY}:
            return
        if concept := named_whole(self._lexicon, without_frames(display, reading), CLINICAL):
            reading.named.append(concept.id)
