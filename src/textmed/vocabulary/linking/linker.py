"""Chooses how to read a record, from its kind and its code system."""

from dataclasses import replace

from textmed.vocabulary import landmarks
from textmed.vocabulary.concepts import Kind, Link, RecordKind
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.linking.findings import (
    CLINICAL,
    INTERVENTIONS,
    denied_part,
    read_finding,
    without_frames,
    without_tag,
)
from textmed.vocabulary.linking.icd import Icd
from textmed.vocabulary.linking.medicines import read_medicine, read_vaccine, route_of, without_stop
from textmed.vocabulary.linking.phrases import first_of_kind, named_whole
from textmed.vocabulary.linking.reading import Reading
from textmed.vocabulary.linking.systems import KIND_OF_SYSTEM, local_code, normal_code, resolve_system
from textmed.vocabulary.spelling import Speller
from textmed.vocabulary.store import Store
from textmed.vocabulary.words import content_words, name_key, normal_words


class Linker:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._store = lexicon.store
        self._site = Store(lexicon.store.layers[:-1])
        self._icd = Icd(lexicon)
        self._speller = Speller(lexicon.store)

    def link(self, kind: RecordKind | None, system: str, code: str, display: str) -> Link:
        system, display = system.strip().lower(), " ".join(display.replace("\u200b", "").split())
        if local := self._local_concepts(system, code):
            reading = Reading(route=route_of(display))
            reading.take(local, reading.named)
            return reading.as_link(self._lexicon, kind)
        if system == "omop" and (own := self._store.mapped_codes("omop", code.strip())):
            system, code, _ = own[0]
        system = resolve_system(self._store, kind, system, code)
        code = normal_code(system, code)
        if system not in ("icd10cm", "icd9cm"):
            display = display or self._store.code_name(system, code)[0]
        text, kind_of_tag = without_tag(display)
        kind = kind or KIND_OF_SYSTEM.get(system) or kind_of_tag
        if kind is None:
            return self._link_of_unstated_kind(system, code, text)
        if kind is RecordKind.MEASUREMENT and system not in ("icd10cm", "icd9cm"):
            return self._link_measurement(system, code, display)
        return self._read(kind, system, code, text).as_link(self._lexicon, kind)

    def _local_concepts(self, system: str, code: str) -> list[str]:
        """The site's own table overrides everything. A code there with no system is for any."""
        for listed in (system, "") if code.strip() else ():
            if ids := self._site.concepts_of_code(*local_code(listed, code), stated=True):
                return ids
        return []

    def _read(self, kind: RecordKind | None, system: str, code: str, text: str) -> Reading:
        is_icd = system in ("icd10cm", "icd9cm") and bool(code)
        reading = self._icd.read(system, code, text) if is_icd else self._read_other(kind, system, code, text)
        if kind not in (None, RecordKind.CONDITION, RecordKind.FAMILY, RecordKind.PROCEDURE):
            return reading
        if (denied := denied_part(text)) and not self._lexicon.lookup(text):  # "No reflow phenomenon".
            return self._deny(denied, reading)
        is_coded = is_icd and bool(reading.named or reading.categories)
        if kind is not RecordKind.PROCEDURE and not is_coded and landmarks.ALLERGY not in reading.roles:
            self._add_respellings(text, reading)
        return reading

    def _deny(self, denied: str, reading: Reading) -> Reading:
        """A display's "no" outranks its code, unless it denies something else: E11.9, "No retinopathy"."""
        if landmarks.ALLERGY in reading.roles:
            return reading
        concept = named_whole(self._lexicon, without_frames(denied, Reading()), CLINICAL | INTERVENTIONS)
        coded = reading.named + reading.categories
        if concept:
            instances = self._lexicon.descendants(concept.id)
            # The code may say more than is denied: E11.22 is diabetes even with no kidney disease.
            says_no_more = (instances | self._lexicon.ancestors(concept.id)).issuperset(reading.named)
            if not coded or (says_no_more and not instances.isdisjoint(coded)):
                return Reading(roles={landmarks.IRRELEVANT})
        reading.suspected |= bool(coded)
        return reading

    def _add_respellings(self, text: str, reading: Reading) -> None:
        """What a misspelt diagnosis nearly says is possible, and never certain."""
        if not reading.unread or landmarks.IRRELEVANT in reading.roles:
            return
        for respelt in self._speller.respellings(text, reading.unread):
            guess = Reading()
            read_finding(self._lexicon, respelt, RecordKind.CONDITION, guess)
            guessed = self._lexicon.concepts(guess.named + guess.possible)
            reading.possible += [concept.id for concept in guessed if concept.kind in CLINICAL]
            reading.unread |= guess.words - reading.words
            reading.words |= guess.words

    def _read_other(self, kind: RecordKind | None, system: str, code: str, text: str) -> Reading:
        reading = Reading()
        reading.take(self._store.concepts_of_code(system, code, stated=True), reading.named)
        reading.take(self._store.concepts_of_ranges(system, code), reading.categories)
        by_code = len(reading.named)
        if kind is RecordKind.IMMUNIZATION:
            read_vaccine(self._lexicon, text, reading)
        elif kind is RecordKind.DRUG:
            read_medicine(self._lexicon, without_stop(text, reading), reading)
        elif landmarks.IRRELEVANT not in reading.roles:
            read_finding(self._lexicon, text, kind, reading)
        if system == "icd10pcs" and not text:  # The ranges are exact, so the name serves only as a hint.
            reading.words = content_words(normal_words(self._store.code_name(system, code[:4])[0]))
        if by_code:
            reading.narrower, reading.unread = False, frozenset()
        elif not reading.named or reading.narrower:
            self._add_cross_references(system, code, reading)
        return reading

    def _add_cross_references(self, system: str, code: str, reading: Reading) -> None:
        referred = self._store.concepts_of_code(system, code, stated=False)
        for target_system, target, _ in self._store.mapped_codes(system, code):
            referred += self._store.concepts_of_code(target_system, target, stated=False)
        if referred and landmarks.IRRELEVANT not in reading.roles:
            if set(referred) - set(reading.named):
                reading.narrower, reading.unread = False, frozenset()
            reading.named += referred

    def _link_measurement(self, system: str, code: str, display: str) -> Link:
        # Reading the table of measurements takes longer than opening the vocabulary.
        from textmed.vocabulary.measurements import measurement_for

        for (ids,) in self._site.rows("SELECT concepts FROM names WHERE key = ?", name_key(display)):
            if concept := first_of_kind(self._lexicon.concepts(ids.split()), [Kind.MEASUREMENT]):
                return Link(RecordKind.MEASUREMENT, (concept.id,))
        if measurement := measurement_for(system, code, display):
            return Link(RecordKind.MEASUREMENT, (measurement.id,))
        return Link(RecordKind.MEASUREMENT, words=content_words(normal_words(display)))

    def _link_of_unstated_kind(self, system: str, code: str, text: str) -> Link:
        """Takes the first reading that accounts for every word, and else the first that finds anything."""
        links = [
            self._link_measurement(system, code, text),
            self._read(None, system, code, text).as_link(self._lexicon, None),
            self._read(RecordKind.DRUG, system, code, text).as_link(self._lexicon, None),
        ]
        measurement, finding, drug = links
        if drug.concepts and drug.route and finding.kind is not RecordKind.ALLERGY:
            return drug
        if measurement.concepts:
            return measurement
        if finding.concepts or finding.irrelevant or finding.kind is not None:
            return finding
        if drug.concepts:
            return drug
        return replace(finding, kind=RecordKind.DRUG, route=drug.route) if drug.route else finding
