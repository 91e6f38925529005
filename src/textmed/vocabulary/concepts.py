"""What criteria words and patient codes both link to."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    CONDITION = "condition"
    SYMPTOM = "symptom"  # Often left uncoded, so a chart's silence proves little.
    DRUG = "drug"
    PROCEDURE = "procedure"
    DEVICE = "device"
    ENCOUNTER = "encounter"
    MEASUREMENT = "measurement"
    SUBSTANCE = "substance"  # An allergen that is no drug: latex, egg.
    TRAIT = "trait"  # Non-medical: contraception, language, technology, ethnicity.


class Course(StrEnum):
    """How a concept unfolds in time, which decides what a dated record of it proves."""

    LASTING = "lasting"  # Goes on until it is ended: diabetes, a statin, a pacemaker.
    EPISODE = "episode"  # Ends by itself: a pregnancy, an infection, an antibiotic course.
    EVENT = "event"  # Dated by its onset: an infarction, a fracture, an operation.


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    name: str
    kind: Kind
    course: Course = Course.LASTING
    usual_days: int | None = None  # The longest that an episode or event is normally current.
    sex: str | None = None  # "female" or "male", where the other sex cannot have it.
    # Ordinary chart codes reach it or its descendants, so a chart's silence means something.
    recordable: bool = False
    is_class: bool = False  # A class of drugs, as opposed to an ingredient or a product.
    # MeSH's heading where MeSH draws no line: "breast cancer" is indexed as Breast Neoplasms.
    mesh: str | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    """A stretch of text that is a name of one or more concepts, the likeliest first."""

    start: int
    end: int
    concepts: tuple[Concept, ...]


class RecordKind(StrEnum):
    """The part of a chart that a record belongs to."""

    CONDITION = "condition"
    DRUG = "drug"
    PROCEDURE = "procedure"
    DEVICE = "device"
    ENCOUNTER = "encounter"
    MEASUREMENT = "measurement"
    IMMUNIZATION = "immunization"
    ALLERGY = "allergy"
    FAMILY = "family"  # A relative's condition.


@dataclass(frozen=True, slots=True)
class Link:
    """What one code or name in a chart means."""

    # May differ from where the source filed it: Z88.0 is an allergy, Z95.1 a past procedure.
    # None where neither the source nor the name tells.
    kind: RecordKind | None
    # The record is an instance of each: a combination pill has several. Empty when unlinked.
    concepts: tuple[str, ...] = ()
    # The record names something narrower than its concepts, so it is no vaguer form of their other
    # descendants: "viral sinusitis" is not possibly "fungal sinusitis", though "sinusitis" is.
    narrower: bool = False
    history: bool = False  # "Old", "history of", "sequela": it happened at some time before its date.
    suspected: bool = False
    # Understood, and no finding of the patient's: "full-time employment", "no known allergies".
    irrelevant: bool = False
    route: str | None = None  # A drug's, from its dose form: 'oral', 'topical', 'inhaled', 'injected'...
    # The fields below serve Vocabulary.might_be.
    categories: tuple[str, ...] = ()  # Those of the concepts that only say where the code is filed.
    possible: tuple[str, ...] = ()  # It may be an instance of these: "angina or infarction".
    words: frozenset[str] = frozenset()  # The words of its display, or of its code's name, normalised.
    unread: frozenset[str] = frozenset()  # Those of the words that no concept accounts for.
