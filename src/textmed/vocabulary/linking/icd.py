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
            reading.categories += [id for parent, title, _ in parents for id in self._category(parent, title)]
        for included in filter(None, includes.split("|")):
            if concept := named_whole(self._lexicon, included, CLINICAL):
                reading.possible.append(concept.id)
        self._add_display(display, name, reading)
        return reading

    def _read_category(self, code: str, title: str) -> list[str]:
        concept = named_whole(self._lexicon, without_frames(title, Reading()), CLINICAL)
        return [concept.id] if concept else self._store.concepts_of_code("icd10cm", code, stated=False)

    def _read_icd_9(self, code: str, display: str) -> Reading:
        name, _ = self._store.code_name("icd9cm", code)
        targets = self._store.mapped_codes("icd9cm", code, below=not name)
        step = len(targets) // _MOST_TARGETS + 1
        readings = [(self._read_icd_10(target), together) for _, target, together in targets[::step]]
        reading = self._combine(readings)
        reading.take(self._store.concepts_of_ranges("icd9cm", code), reading.categories)
        if landmarks.IRRELEVANT not in reading.roles:
            reading.words = reading.unread = frozenset()
            mapped = len(reading.named)
            read_finding(self._lexicon, name or display, RecordKind.CONDITION, reading, and_means_or=True)
            reading.narrower &= len(reading.named) > mapped or not mapped
            self._add_display(display, name, reading)
        return reading

    def _combine(self, readings: list[tuple[Reading, int]]) -> Reading:
        """An ICD-9 code is for certain only what all of its ICD-10 counterparts are."""
        if len(readings) <= 1:
            return readings[0][0] if readings else Reading()
        ids = [reading.named + reading.categories for reading, _ in readings]
        lineages = [frozenset[str]().union(*map(self._lexicon.ancestors, each)) for each in ids]
        shared = self._lexicon.most_specific(sorted(frozenset.intersection(*lineages)))
        if len(readings) == 2 and all(together for _, together in readings):
            shared = tuple(ids[0] + ids[1])
        return Reading(
            categories=list(shared),
            possible=[id for each in ids for id in each if id not in shared],
            roles=set.intersection(*(reading.roles for reading, _ in readings)),
        )

    def _add_display(self, display: str, name: str, reading: Reading) -> None:
        """A problem list's own wording is often more exact than the code that it bills as."""
        if display in ("", name) or reading.roles & {landmarks.ALLERGY, landmarks.FAMILY}:
            return
        if concept := named_whole(self._lexicon, without_frames(display, reading), CLINICAL):
            reading.named.append(concept.id)
