"""What a clinician knows of certain kinds of concept, and that changes how their names are read."""

import re

from textmed.criteria.lexing.tokens import T, Token
from textmed.logic.tree import Compare, Has, Named, Node, Period, Tense
from textmed.vocabulary import Concept, Kind, Vocabulary
from textmed.vocabulary.landmarks import CANCER

TREATMENTS = (Kind.DRUG, Kind.PROCEDURE, Kind.DEVICE, Kind.ENCOUNTER)

_CLOSE_FAMILY = 20  # MeSH headings under one ancestor.
_LASTING_CHANGE = re.compile(
    r"transplant|ectomy|bypass|replacement|arthroplasty|bariatric|amputation|implant", re.I
)
# Often left out of a problem list, because the number says it.
_LOWEST_BMI = {"MESH:D009765": 30.0, "MESH:D050177": 25.0, "MESH:D009767": 40.0}
_FLARING: tuple[str, ...] = (
    "autoimmune disease",
    "inflammatory bowel disease",
    "arthritis",
    "hepatitis",
    "hepatitis B",
)
_FLARING += ("hepatitis C", "psoriasis", "asthma", "brain metastasis", "epilepsy")
_FAMILIES = {
    Kind.CONDITION: "condition",
    Kind.SYMPTOM: "condition",
    Kind.DRUG: "drug",
    Kind.SUBSTANCE: "drug",
    Kind.PROCEDURE: "procedure",
    Kind.DEVICE: "procedure",
    Kind.ENCOUNTER: "procedure",
    Kind.MEASUREMENT: "measure",
    Kind.TRAIT: "words",
}


def family(token: Token) -> str:
    """Things of one family stand side by side in lists."""
    if token.type is T.CONCEPT:
        return _FAMILIES[token.value[0].kind]
    return "measure" if token.type in (T.MEASURE, T.RESULT) else "demographic"


def leaves_a_lasting_change(concept: Concept) -> bool:
    return concept.kind is Kind.PROCEDURE and bool(_LASTING_CHANGE.search(concept.name))


def is_cancer(concept_id: str, vocabulary: Vocabulary) -> bool:
    return CANCER in vocabulary.ancestors(concept_id)


def defining_measurement(concept: Concept) -> Node | None:
    lowest = _LOWEST_BMI.get(concept.id)
    return Compare(Named("TM:bmi", "BMI"), ">=", lowest, "kg/m2") if lowest else None


def are_akin(first: str, second: str, vocabulary: Vocabulary) -> bool:
    """Whether two concepts are so alike that a trial would take either, and hardly ask for both."""
    if is_cancer(first, vocabulary) and is_cancer(second, vocabulary):
        return True
    common = vocabulary.ancestors(first) & vocabulary.ancestors(second)
    sizes = (
        sum(each.startswith("MESH:D") for each in vocabulary.descendants(ancestor)) for ancestor in common
    )
    return any(size < _CLOSE_FAMILY for size in sizes)


def flares(concept: Concept, vocabulary: Vocabulary) -> bool:
    """Whether "active" means more than that the patient has it now."""
    ancestors = vocabulary.ancestors(concept.id)
    return any(each.id in ancestors for name in _FLARING for each in vocabulary.lookup(name))


def has(concept: Concept, tense: Tense, period: Period | None = None) -> Has:
    return Has(Named(concept.id, concept.name), tense, period)


def is_condition(concept_id: str, vocabulary: Vocabulary) -> bool:
    concept = vocabulary.concept(concept_id)
    return concept is not None and concept.kind is Kind.CONDITION
