"""Decides whether a record might be what a criterion asks for, when it is not certainly so."""

from functools import cache, lru_cache

from textmed.vocabulary.concepts import Concept, Kind, Link, RecordKind
from textmed.vocabulary.landmarks import CANCER, NEOPLASM, SURGERY, VACCINE
from textmed.vocabulary.lexicon import Lexicon, Relation
from textmed.vocabulary.spelling import abbreviations
from textmed.vocabulary.word_lists import word_list
from textmed.vocabulary.words import (
    any_order,
    content_words,
    normal_words,
    stem_set,
    stems,
    stems_of,
    word_set,
)

_CLINICAL = {Kind.CONDITION, Kind.SYMPTOM}
_KINDS_HELD = {
    RecordKind.CONDITION: _CLINICAL,
    RecordKind.FAMILY: _CLINICAL,
    RecordKind.DRUG: {Kind.DRUG},
    RecordKind.IMMUNIZATION: {Kind.DRUG},
    RecordKind.ALLERGY: {Kind.DRUG, Kind.SUBSTANCE},
    RecordKind.PROCEDURE: {Kind.PROCEDURE, Kind.DEVICE},
    RecordKind.DEVICE: {Kind.PROCEDURE, Kind.DEVICE},
    RecordKind.ENCOUNTER: {Kind.ENCOUNTER},
    RecordKind.MEASUREMENT: {Kind.MEASUREMENT},
}
# With more descendants than this, a concept is a whole body system, and hints at none of them.
_TOO_BROAD_TO_HINT = 1000
# "Some named heart disease" is not possibly heart failure, but "some named asthma" may be allergic.
_TOO_BROAD_WHEN_NARROWED = 60
_TOO_BROAD_TO_QUALIFY = 200
_WIDEST_ORGAN = 500  # Descendants of the cancer of one organ.


class Kinship:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._name_words = cache(self._read_name_words)
        self._telling_stems = cache(self._read_telling_stems)
        self._unqualified = cache(self._read_unqualified)
        self._organs = cache(self._read_organs)
        self._is_classed = cache(self._read_is_classed)
        self._doubts = lru_cache(maxsize=100_000)(self._read_doubts)

    def might_be(self, link: Link, display: str, concept_id: str) -> bool:
        concept = self._lexicon.concept(concept_id)
        if link.irrelevant or concept is None:
            return False
        if link.kind is not None and concept.kind not in _KINDS_HELD[link.kind]:
            return concept_id in self._doubts(link.concepts, _stated_possibilities(link))
        if concept_id in self._doubts(link.concepts, link.possible):
            return True
        is_vaccine = link.kind is RecordKind.IMMUNIZATION or VACCINE in link.categories
        if is_vaccine and VACCINE not in self._lexicon.ancestors(concept_id):
            return False
        ancestors = self._lexicon.ancestors(concept_id)
        for id in link.concepts:
            if id in ancestors and id != concept_id and self._is_vaguer_form(link, id, concept):
                return True
        if self._is_other_aspect(link, concept) or self._is_possible_histology(link, ancestors):
            return True
        if concept.is_class and self._is_unclassed_drug(link):
            return True
        words = link.words or content_words(normal_words(display))
        short_forms = abbreviations(display, link.unread if link.concepts else words)
        if short_forms and short_forms & self._lexicon.related(Relation.INITIALS, concept_id):
            return True
        is_doubtful_finding = link.kind is RecordKind.CONDITION and link.possible and not link.words
        if link.concepts or is_doubtful_finding:
            return self._is_named_in(link, words, concept)
        telling = stems_of(words)
        if not any(map(str.isalpha, telling)):
            return True
        if concept.kind in (Kind.PROCEDURE, Kind.DEVICE):  # An organ alone says little: "bone density scan".
            return any(
                stems_of(essential) <= telling for _, essential in self._name_words(concept_id) if essential
            )
        return not telling.isdisjoint(self._telling_stems(concept_id))

    def _is_other_aspect(self, link: Link, concept: Concept) -> bool:
        """Alcoholic cirrhosis may be decompensated cirrhosis, though neither is under the other."""
        bases, ancestors = self._unqualified(concept.id), self._lexicon.ancestors(concept.id)
        for id in link.concepts:
            if not (bases.isdisjoint(self._lexicon.ancestors(id)) and ancestors.isdisjoint(self._organs(id))):
                denied = self._lexicon.related(Relation.DENIED_ANCESTORS, id)
                # An abbreviation such as "CML" does not show which side it takes.
                words = link.words.union(*(normal_words(own.name) for own in self._lexicon.concepts([id])))
                return ancestors.isdisjoint(denied) and not _contradict(words, concept.name)
        return False

    def _is_possible_histology(self, link: Link, ancestors: frozenset[str]) -> bool:
        """A site's code that may mean glioma may mean any kind of glioma."""
        return any(
            NEOPLASM in self._lexicon.ancestors(id) and len(self._lexicon.descendants(id)) <= _WIDEST_ORGAN
            for id in ancestors.intersection(link.possible)
        )

    def _is_named_in(self, link: Link, words: frozenset[str], concept: Concept) -> bool:
        """The hierarchy may lack an edge that the words show: a "peritonsillar abscess" is an abscess."""
        for name, essential in self._name_words(concept.id):
            is_in_unread = essential <= words and not essential.isdisjoint(link.unread)
            if is_in_unread or (name <= words and concept.kind is not Kind.DRUG):
                denied = (self._lexicon.related(Relation.DENIED_ANCESTORS, id) for id in link.concepts)
                return not any(concept.id in ids for ids in denied) and ("non" in name or "non" not in words)
        return False

    def _is_vaguer_form(self, link: Link, broader_id: str, concept: Concept) -> bool:
        (broader,) = self._lexicon.concepts([broader_id])
        if broader.kind is Kind.DRUG:
            return broader.is_class and not link.narrower
        breadth = len(self._lexicon.descendants(broader_id))
        # Codes give a tumour's site, and criteria its histology, stage or receptors.
        is_tumour = NEOPLASM in self._lexicon.ancestors(broader_id)
        if not link.narrower and broader_id not in link.categories:
            return is_tumour or breadth <= _TOO_BROAD_TO_HINT
        if _contradict(link.words, concept.name):
            return False
        if is_tumour and breadth <= _WIDEST_ORGAN:
            return True
        # What has no code of its own is billed as "other specified" of its kind.
        is_residual = "other" in link.words and not link.unread and broader_id not in link.categories
        if is_residual and not is_tumour and not self._lexicon.related(Relation.ICD_REACH, concept.id):
            return True
        if broader_id not in link.categories and breadth <= _TOO_BROAD_WHEN_NARROWED:
            return True
        shared = stems_of(link.unread) & self._telling_stems(concept.id)
        return bool(shared - stems(normal_words(broader.name)))

    def _is_unclassed_drug(self, link: Link) -> bool:
        if link.kind is RecordKind.ALLERGY and not link.concepts:
            return False  # Most allergens that have no known name are no drugs.
        if link.kind not in (RecordKind.DRUG, RecordKind.IMMUNIZATION, RecordKind.ALLERGY):
            return False
        return not link.concepts or bool(link.unread) or not all(map(self._is_classed, link.concepts))

    def _read_unqualified(self, id: str) -> frozenset[str]:
        """What a concept named with a word such as "resistant" is without it."""
        (concept,) = self._lexicon.concepts([id])
        words = content_words(normal_words(concept.name))
        if concept.kind is not Kind.CONDITION or not self._is_aspect(id):
            return frozenset()
        bases = (
            ancestor
            for ancestor in self._lexicon.ancestors(id) - {id}
            if len(self._lexicon.descendants(ancestor)) <= _TOO_BROAD_TO_QUALIFY
            and any(name < words for name, _ in self._name_words(ancestor))
        )
        # "Chronic hepatitis C" cuts across the kinds of hepatitis C, and not those of hepatitis.
        nearest = self._lexicon.most_specific(bases)
        return frozenset(base for base in nearest if not self._is_aspect(base))

    def _is_aspect(self, id: str) -> bool:
        (concept,) = self._lexicon.concepts([id])
        return not word_set("aspects").isdisjoint(normal_words(concept.name))

    def _read_organs(self, id: str) -> frozenset[str]:
        """Breast cancer, for a cancer of one quadrant: the part says as little of histology as the whole."""
        lineage, (concept,) = self._lexicon.ancestors(id), self._lexicon.concepts([id])
        if CANCER not in lineage or "cancer" not in any_order(concept.name).split():
            return frozenset()
        coded = {coded for (coded,) in self._lexicon.store.rows("SELECT DISTINCT concept FROM code_ranges")}
        organs = self._lexicon.most_specific(sorted(lineage & coded))
        return frozenset(
            organ
            for organ in organs
            if organ != id and len(self._lexicon.descendants(organ)) <= _WIDEST_ORGAN
        )

    def _read_is_classed(self, id: str) -> bool:
        lineage = self._lexicon.concepts(self._lexicon.ancestors(id))
        return any(concept.is_class or concept.kind is not Kind.DRUG for concept in lineage)

    def _read_doubts(self, certain: tuple[str, ...], possible: tuple[str, ...]) -> frozenset[str]:
        doubtful = (self._lexicon.related(Relation.DOUBTFUL_ANCESTORS, id) for id in certain + possible)
        return frozenset[str]().union(*doubtful, *map(self._lexicon.ancestors, possible))

    def _read_name_words(self, id: str) -> list[tuple[frozenset[str], frozenset[str]]]:
        """Each name's words, and those that are left without the likes of "disease"."""
        names = [frozenset(name.split("+")) for name in self._lexicon.related(Relation.NAME_WORDS, id)]
        return [(name, name - word_set("empty")) for name in names]

    def _read_telling_stems(self, id: str) -> frozenset[str]:
        own = (stems(name) for name, _ in self._name_words(id))
        found = self._lexicon.related(Relation.FAMILY_STEMS, id).union(*own)
        return frozenset(word for word in found - stem_set("untelling") if len(word) > 2)


def _stated_possibilities(link: Link) -> tuple[str, ...]:
    """Without the guesses from a display's words, which are too weak to cross from one kind to another."""
    if link.unread and not link.concepts:
        return ()
    return tuple(id for id in link.possible if id != SURGERY) if link.unread else link.possible


@cache
def _contrasts() -> list[frozenset[str]]:
    return [frozenset(normal_words(entry)) for entry in word_list("contrasts")]


@lru_cache(maxsize=10_000)
def _contradict(record_words: frozenset[str], name: str) -> bool:
    """Whether the two take different sides of one contrast, as "viral" and "fungal" do."""
    name_words = frozenset(normal_words(name))
    return any(
        record_words & sides and name_words & sides and not record_words & name_words & sides
        for sides in _contrasts()
    )
