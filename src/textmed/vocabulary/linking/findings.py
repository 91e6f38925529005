"""Reads the display of a diagnosis, a procedure or an allergy, with frames such as "history of"."""

import re
from collections.abc import Collection
from functools import cache

from textmed.vocabulary import landmarks
from textmed.vocabulary.concepts import Kind, RecordKind
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.linking.medicines import read_medicine, read_vaccine
from textmed.vocabulary.linking.phrases import first_of_kind, leftmost_longest, named_whole, read_phrase
from textmed.vocabulary.linking.reading import Reading
from textmed.vocabulary.word_lists import word_list
from textmed.vocabulary.words import content_words, normal_words

CLINICAL = frozenset({Kind.CONDITION, Kind.SYMPTOM})
INTERVENTIONS = frozenset({Kind.PROCEDURE, Kind.DEVICE, Kind.ENCOUNTER})
_ALLERGENS = frozenset({Kind.DRUG, Kind.SUBSTANCE})

_SEMANTIC_TAG = re.compile(
    r"(?i)\s*\((disorder|finding|situation|procedure|regime/therapy|substance|product|organism|event"
    r"|person|physical object|morphologic abnormality|observable entity|environment|qualifier value"
    r"|navigational concept|medicinal product|clinical drug|record artifact)\)\s*$"
)
_KIND_OF_TAG = {"disorder": RecordKind.CONDITION, "procedure": RecordKind.PROCEDURE}
_RELATIVE = "mother|father|sister|brother|parent|sibling|maternal|paternal|family"
_FAMILY = re.compile(
    rf"(?i)^(?:(?:{_RELATIVE}) (?:history|hx|with|had|has)(?: of| with)?|fhx?\b(?: of)?):?\s*"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,4}(?:y|ch|il|e|ust|t|ber))?\.? "
_DATE = rf"(?:{_MONTH}|(?:\d\d?/){{1,2}})?(?:19|20)\d\d(?:-\d\d){{0,2}}"
_WHEN = rf"(?:(?:in |on )?{_DATE}|(?:\d+|many|several) (?:years?|yrs?|months?) ago|remote|old|in the past)"
# "Since 2015" goes on, and the other years are parts of names.
_NOT_PAST = re.compile(
    r"(?i)\bsince\b|(?:covid|coronavirus(?: disease)?|h1n1)\W+(?:19|20)\d\d\W?$"
    r"|(?:year|month|week|day)s?[- ]old$"
)
_SINCE = re.compile(rf"(?i),? \(?since {_DATE}\)?$")
_DATED = re.compile(rf"(?i) ?\((?:{_WHEN}|resolved)\)$|(?:,| -)? {_WHEN}$")
_DENIAL = re.compile(
    r"(?i)^(?:no|denies|negative for|never had|ruled out:?) "
    r"(?:(?:known|prior|previous|past|personal|family) )*"
    r"(?:(?:history|hx|evidence|signs?) of |h/o )?(?P<after>.+)"
    r"|^(?P<before>.+?)[ ,(-]+ruled out\)?$"
)
_HISTORY = re.compile(
    r"(?i)^(?:(?:personal |past |past \w+ |remote |distant |prior |previous )?(?:history|hx)(?: of|:)"
    r"|h/o:?|s/p:?|status[- ]post|old|healed|remote(?! monitor| interrog| patient)"
    r"|prior|previous|(?:other |unspecified )?(?:sequelae?|late effects?) of)\s+"
    r"|,?\s*\b(?:sequelae?|(?<!not )in (?:full |complete )?remission|resolved)$"
)
_SUSPECTED = re.compile(
    r"(?i)^(?:(?:suspected|suspicion of|possible|probable|presumed|query|rule out|r/o|concern for)\s+|\?\s*)"
    r"|,?\s*\(?\b(?:suspected|probable|possible)\)?$|\s*\?$"
)
_ALLERGY = re.compile(
    r"(?i)^(?:allergy(?: status)?|allergic(?: reaction)?|hypersensitivity|intolerance|anaphylaxis)"
    r"(?:,| to| due to| caused by|:) (?P<after>.+)|^(?P<before>.+) (?:allergy|hypersensitivity)(?: status)?$"
)
_NO_ALLERGY = re.compile(r"(?i)nkd?a$|no known (?:\w+ )?allerg")
_IN_USE = re.compile(r"(?i)^long[- ]term (?:\(current\) |current )?use of ")
_PRESENT = re.compile(r"(?i)^(?:presence of|dependence on) | (?:in situ|status)$")
_CAUSE = re.compile(r"(?i) (?:due to|secondary to|associated with) (.+)")
_GIVING = re.compile(r"(?i)therapy\b|\b(?:injection|infusion|administration|vaccination)\b")
_OPERATION = re.compile(r"(?i)\b\w{3,}(?:ectomy|plasty|otomy|ostomy|pexy|rrhaphy|desis)\b")


@cache
def _any_of(list_name: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{'|'.join(word_list(list_name))})\b")


def without_tag(display: str) -> tuple[str, RecordKind | None]:
    """Splits off SNOMED's "(disorder)", which may tell the kind."""
    tag = _SEMANTIC_TAG.search(display)
    return (display[: tag.start()], _KIND_OF_TAG.get(tag[1].lower())) if tag else (display, None)


def denied_part(text: str) -> str | None:
    """The "stroke" of "No history of stroke"."""
    found = _DENIAL.match(text)
    return (found["after"] or found["before"]) if found else None


def without_frames(text: str, reading: Reading) -> str:
    text = _SINCE.sub("", text)
    if (dated := _DATED.search(text)) and not _NOT_PAST.search(text):
        text = text[: dated.start()]
        reading.roles.add(landmarks.HISTORY)
    for role, frame in ((landmarks.FAMILY, _FAMILY), (landmarks.HISTORY, _HISTORY)):
        text, count = frame.subn("", text)
        if count:
            reading.roles.add(role)
    text, count = _SUSPECTED.subn("", text)
    reading.suspected |= bool(count)
    return text


def read_finding(
    lexicon: Lexicon, text: str, kind: RecordKind | None, reading: Reading, *, and_means_or: bool = False
) -> None:
    is_intervention = kind in (RecordKind.PROCEDURE, RecordKind.DEVICE, RecordKind.ENCOUNTER)
    kinds = INTERVENTIONS if is_intervention else CLINICAL | INTERVENTIONS
    unframed = without_frames(text, reading)
    whole = first_of_kind(lexicon.lookup(unframed) or lexicon.lookup(text), kinds | {Kind.TRAIT})
    allergy = _ALLERGY.match(unframed)
    allergen = allergy and (allergy["after"] or allergy["before"])
    if (
        kind is RecordKind.ALLERGY
        or _NO_ALLERGY.match(text)
        or (allergen and (not whole or _allergens_in(lexicon, allergen)))
    ):
        _read_allergy(lexicon, allergen or unframed, reading)
    elif whole:
        reading.named.append(whole.id)
        reading.words |= content_words(normal_words(unframed))
        for cause in _CAUSE.findall(unframed):
            read_phrase(lexicon, cause, CLINICAL, reading)
    elif _IN_USE.match(text):
        read_medicine(lexicon, _IN_USE.sub("", text), reading)
        reading.roles.add(landmarks.IRRELEVANT)  # Unless a drug is named: most say "other drug therapy".
    elif _any_of("irrelevant").search(unframed) and not named_whole(lexicon, unframed, kinds):
        reading.roles.add(landmarks.IRRELEVANT)
    else:
        is_framed = unframed != text or _PRESENT.search(text)
        if kind in (RecordKind.CONDITION, RecordKind.FAMILY) and not is_framed:
            kinds = CLINICAL  # "Complication of dialysis" dates no procedure.
        read_phrase(lexicon, unframed, kinds, reading, and_means_or=and_means_or)
        if Kind.PROCEDURE in kinds:
            _read_operation(lexicon, unframed, reading)
        if is_intervention and not reading.named and _GIVING.search(unframed):
            _read_drug_given(lexicon, unframed, reading)


def _read_drug_given(lexicon: Lexicon, text: str, reading: Reading) -> None:
    """Charts file "heparin therapy" and "vaccination for tetanus" among the procedures."""
    drugs = [drug.id for _, drug in leftmost_longest(lexicon, text, [Kind.DRUG])]
    if landmarks.VACCINE in drugs:
        read_vaccine(lexicon, text, reading)
    elif drugs:
        reading.named += drugs
        reading.narrower, reading.unread = False, frozenset()


def _allergens_in(lexicon: Lexicon, text: str) -> list[str]:
    return [concept.id for _, concept in leftmost_longest(lexicon, text, _ALLERGENS)]


def _read_allergy(lexicon: Lexicon, allergen: str, reading: Reading) -> None:
    reading.roles.add(landmarks.ALLERGY)
    if _any_of("no_allergy").search(allergen):
        reading.roles.add(landmarks.IRRELEVANT)
    else:
        read_medicine(lexicon, allergen, reading, _ALLERGENS)
        reading.route = None


def _read_operation(lexicon: Lexicon, text: str, reading: Reading) -> None:
    """An operation that has no concept of its own is still surgery."""
    if _any_of("undoing").search(text):  # "Removal of intrauterine device" is no sign of having one.
        devices = [concept.id for concept in lexicon.concepts(reading.named) if concept.kind is Kind.DEVICE]
        reading.named[:] = [id for id in reading.named if id not in devices]
    if _any_of("not_operations").search(text) or _has_kind(
        lexicon, reading.named + reading.categories, {Kind.PROCEDURE}
    ):
        return
    if _OPERATION.search(text):
        reading.categories.append(landmarks.SURGERY)
    elif _any_of("perhaps_operations").search(text):
        reading.possible.append(landmarks.SURGERY)


def _has_kind(lexicon: Lexicon, ids: list[str], kinds: Collection[Kind]) -> bool:
    return first_of_kind(lexicon.concepts(ids), kinds) is not None
