"""Which of a database's terms are, or might be, what a criterion names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from textmed.facts import Term
from textmed.logic.tree import FIRST_DEGREE, Has, Role, Tense
from textmed.screening.hints import ends_pregnancy, suggesting_measurement, suggestive
from textmed.screening.routes import takes_route
from textmed.vocabulary import Concept, Kind, RecordKind, Vocabulary
from textmed.vocabulary.landmarks import PREGNANCY, VACCINE

_FILED_UNDER = {
    Kind.CONDITION: {RecordKind.CONDITION},
    Kind.SYMPTOM: {RecordKind.CONDITION},
    Kind.DRUG: {RecordKind.DRUG},
    Kind.PROCEDURE: {RecordKind.PROCEDURE},
    Kind.DEVICE: {RecordKind.DEVICE, RecordKind.PROCEDURE},
    Kind.ENCOUNTER: {RecordKind.ENCOUNTER},
}
# Hypersensitivity, and drug, food and immediate hypersensitivity.
_ALLERGIES_IN_GENERAL = ("MESH:D006967", "MESH:D004342", "MESH:D005512", "MESH:D006969")
# HL7's role codes, or the plain words.
_FIRST_DEGREE_RELATIVE = re.compile(
    r"N?(MTH|FTH|PRN|SIB|BRO|SIS)|SONC?|DAUC?|N?CHILD"
    r"|(natural )?(mother|father|parent|sibling|brother|sister|daughter)",
    re.IGNORECASE,
)
_ROLES = {RecordKind.ALLERGY: Role.ALLERGY, RecordKind.FAMILY: Role.RELATIVE}


@dataclass(frozen=True, slots=True)
class Match:
    term: Term
    concept: Concept  # The record's own concept where it is certain, else the criterion's.
    certain: bool
    below: float | None = None  # For a result that suggests a diagnosis: only lower values do.
    ends_it: bool = False


class Charts:
    def __init__(self, terms: list[Term], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.terms = {term.term: term for term in terms}
        # What the export as a whole holds goes by where the source filed it: one allergy code among
        # the diagnoses does not make it an export of allergies.
        self._held = {term.kind or term.link.kind for term in terms}
        self._by_kind: defaultdict[RecordKind | None, list[Term]] = defaultdict(list)
        self._by_ancestor: defaultdict[str, list[tuple[Term, str]]] = defaultdict(list)
        for term in terms:
            if term.link.irrelevant:
                continue
            self._by_kind[term.link.kind].append(term)
            for concept_id in term.link.concepts:
                for ancestor in vocabulary.ancestors(concept_id):
                    self._by_ancestor[ancestor].append((term, concept_id))
        self.matches = cache(self._matches)

    def concept(self, concept_id: str) -> Concept:
        concept = self.vocabulary.concept(concept_id)
        if concept is None:
            raise ValueError(f"the vocabulary has no concept {concept_id}")
        return concept

    def linked_to(self, concept_id: str) -> list[Term]:
        return [term for term, linked in self._by_ancestor.get(concept_id, ()) if linked == concept_id]

    def why_silence_says_nothing(self, has: Has, wanted: bool) -> str | None:
        """None where having no record of it means that the patient does not have it."""
        if has.role is Role.RELATIVE:
            return "charts seldom hold a full family history"
        if not self._held & self._filed_under(has):
            return f"the records hold no {' or '.join(sorted(self._filed_under(has))) or 'such'} data"
        concept = self.concept(has.concept.id)
        # Nothing even of its wider kind is reason enough to pass a patient, but not to reject one.
        is_covered = concept.recordable or (not wanted and concept.kind is Kind.CONDITION)
        if has.role is Role.PATIENT and not is_covered:
            return "charts have no code for it"
        return None

    def _filed_under(self, has: Has) -> set[RecordKind]:
        if has.role is not Role.PATIENT:
            return {kind for kind, role in _ROLES.items() if role is has.role}
        if VACCINE in self.vocabulary.ancestors(has.concept.id):
            return {RecordKind.IMMUNIZATION}
        return _FILED_UNDER.get(self.concept(has.concept.id).kind, set())

    def _matches(self, has: Has) -> list[Match]:
        if has.worded:
            plain = self.matches(replace(has, worded=None))
            return [match for match in plain if match.certain and _is_worded(match.term, has.worded)]
        vocabulary, asked = self.vocabulary, self.concept(has.concept.id)
        excepted = {concept.id for concept in has.excepting}

        def is_excepted(term: Term) -> bool:
            return any(excepted & vocabulary.ancestors(each) for each in term.link.concepts)

        found: dict[int, Match] = {}
        instances = [
            (term, concept_id)
            for term, concept_id in self._by_ancestor.get(asked.id, ())
            if _ROLES.get(term.link.kind, Role.PATIENT) is has.role  # type: ignore[arg-type]
        ]
        for term, concept_id in instances:
            # A code for two things is excepted whole only where the other is no instance of its own.
            if is_excepted(term) and (
                asked.kind is not Kind.DRUG or excepted & vocabulary.ancestors(concept_id)
            ):
                continue
            concept = self.concept(concept_id)
            route = takes_route(has, asked, concept, term.link.route, vocabulary)
            if route is False:
                continue
            in_doubt = any(vocabulary.might_be(term.link, term.display, each) for each in excepted)
            found.setdefault(
                term.term, Match(term, concept, bool(route) and not (in_doubt or term.link.suspected))
            )
        settled = {term.term for term, _ in instances}
        for kind in (None, *self._filed_under(has)):
            for term in self._by_kind.get(kind, ()):
                if term.term in settled or is_excepted(term):
                    continue
                if vocabulary.might_be(term.link, term.display, asked.id):
                    found[term.term] = Match(term, asked, certain=False)
        for term in self._might_stand_for(has, asked):
            found.setdefault(term.term, Match(term, asked, certain=False))
        if has.role is Role.PATIENT:
            found |= {match.term.term: match for match in self._hints(has, asked, set(found))}
        return list(found.values())

    def _hints(self, has: Has, asked: Concept, matched: set[int]) -> Iterator[Match]:
        for kind in {RecordKind.CONDITION, RecordKind.PROCEDURE, RecordKind.DEVICE} - self._filed_under(has):
            # End-stage renal disease might mean dialysis, and a past bypass coronary disease.
            others = (term for term in self._by_kind.get(kind, ()) if term.term not in matched)
            yield from (
                Match(term, asked, False)
                for term in others
                if self.vocabulary.might_be(term.link, term.display, asked.id)
            )
        if hint := suggesting_measurement(asked):
            yield from (
                Match(term, asked, False, below) for term, below in suggestive(self.linked_to(hint[0]), *hint)
            )
        if asked.id == PREGNANCY and has.tense in (Tense.NOW, Tense.UNSTATED):
            own = (
                term
                for term in self.terms.values()
                if term.link.kind in (None, RecordKind.CONDITION, RecordKind.PROCEDURE)
            )
            yield from (Match(term, asked, False, ends_it=True) for term in own if ends_pregnancy(term))

    def _might_stand_for(self, has: Has, asked: Concept) -> list[Term]:
        """Records under which a chart would file it, having no better way."""
        if has.role is not Role.PATIENT:
            return []
        ancestors = self.vocabulary.ancestors(asked.id)
        if asked.id in _ALLERGIES_IN_GENERAL:
            return self._by_kind.get(RecordKind.ALLERGY, [])
        if asked.recordable or not (coded := [each for each in ancestors if self.concept(each).recordable]):
            return []
        nearest = min(coded, key=lambda each: (len(self.vocabulary.descendants(each)), each))
        return [term for term, _ in self._by_ancestor.get(nearest, ())]


def _is_worded(term: Term, words: str) -> bool:
    if words == FIRST_DEGREE:
        return bool(_FIRST_DEGREE_RELATIVE.fullmatch(term.result))
    affirmed = re.split(r"\b(?:without|not|non|no|or)\b", term.display.lower())[0]
    return set(re.findall(r"\w+", words.lower())) <= set(re.findall(r"\w+", affirmed))
