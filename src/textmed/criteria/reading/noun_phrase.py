"""Take apart a phrase about a concept: its head, the cues around it, and the tail after it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, contains, find, type_at, words
from textmed.criteria.reading.kinds import TREATMENTS
from textmed.criteria.reading.scope import Scope
from textmed.criteria.reading.timing import is_period
from textmed.vocabulary import Concept, Kind

CUES = frozenset({T.PAST, T.NOW, T.USE, T.DIAGNOSED, T.ROUTE, T.ALLERGY, T.FAMILY})
CUES |= {T.OUTCOME, T.NOT_AFTER, T.CHANGER, T.PLAN}
IDLE = JOINS | {T.PERSON, T.OPENER, T.EITHER, T.BOTH, T.MODAL, T.WITH, T.RELATIVE, T.ANCHOR, T.DASH}

_IDLE_NOUN = re.compile(
    r"(disease|disorder|condition|infection|procedure|problem|symptom)s?|status|class|diagnoses|virus|standing",
    re.I,
)
# After the head, these describe it further; any other word may be what the phrase is really about.
_DESCRIBES = JOINS | {T.PREPOSITION, T.RELATIVE, T.QUANTITY, T.JUDGEMENT, T.PLAN, T.NOT, T.GROUP, T.USE}
_DESCRIBES |= {T.QUALIFIER, T.GRADE, T.MEASURE, T.METHOD, T.ASK, T.WITH, T.WITHOUT, T.FOR_SEX}
_PARTICIPLE = re.compile(r"\w+(ed|ing|ly|able|ant|ent|ive)|type|subtype", re.I)


@dataclass(frozen=True, slots=True)
class NounPhrase:
    """ "Recent severe | asthma | patients | requiring admission" is before, head, after and tail."""

    tokens: Tokens
    concept: Concept
    before: Tokens
    after: Tokens
    tail: Tokens
    shared: Tokens  # From a lead or a neighbour.

    @property
    def modifiers(self) -> Tokens:
        return (*self.before, *self.after, *self.shared)

    @property
    def cues(self) -> Tokens:
        return [token for token in self.modifiers if token.type in CUES]

    @property
    def gives_reason(self) -> bool:
        return bool(self.tail) and (self.tail[0].text.lower() == "for" or self.tail[0].value == "cause")

    @property
    def is_indirect(self) -> bool:
        """Whether unknown words govern the concept, as in "referral from oncology for chemotherapy"."""
        noun = find(self.before, (T.WORD, T.LABEL, T.CONCEPT, T.MEASURE, T.JUDGEMENT, T.COHORT))
        if noun is not None and contains(
            self.before[noun:], T.PREPOSITION, T.RELATIVE, T.NOT, T.WITHOUT, *JOINS
        ):
            return True
        # Before a treatment an unknown word is as often a verb ("refusing") as an adjective.
        is_verb = self.concept.kind in TREATMENTS and contains(self.before, T.WORD)
        return is_verb or any(token.value == "indirect" for token in self.shared)

    @property
    def sets_a_ceiling(self) -> bool:
        """ "At most two prior regimens", "neuropathy of grade 1 or less"."""
        others = [*self.before, *self.tail]
        leading = others[: find(others, (T.MEASURE, T.RELATIVE, T.WITH))]
        bounds = [
            each.value.bounds[0] for each in leading if each.type is T.QUANTITY and not each.value.is_time
        ]
        starts_at_none = any(bound.operator[0] == "<" or bound.readings[0] == 0 for bound in bounds)
        lasts_at_most = any(
            is_period(each) and each.value.bounds[0].operator[0] == "<" and following.text.lower() == "of"
            for each, following in pairwise(self.before)
        )
        return starts_at_none or lasts_at_most or any(token.value == "at most" for token in leading)


def take_apart(tokens: Tokens, first_concept: int, scope: Scope) -> NounPhrase | None:
    """None where the phrase only mentions the concept."""
    head = _head_of_noun_group(tokens, first_concept, scope)
    end = head + 1
    while end < len(tokens) and (_adds_only_a_cue(tokens, end) or _names_its_class(tokens, head, end, scope)):
        end += 1
    concept, tail = _chosen_sense(tokens, head, scope), tokens[end:]
    if concept is None or contains(tokens[:head], T.ASK) or (tail and _is_about_something_else(tail, scope)):
        return None
    if any(map(_is_eponym, tokens[:head])):
        return None  # "Halvorsen nephropathy" may be filed under anything.
    before, after = [_as_qualifier(tokens, index, concept) for index in range(head)], tokens[head + 1 : end]
    return NounPhrase(
        tokens, concept, before, after, tail, _unless_overridden(scope.shared, [*before, *after])
    )


def _head_of_noun_group(tokens: Tokens, first: int, scope: Scope) -> int:
    """In "chemotherapy-induced neuropathy" the last concept; in "HIV infection" the narrower."""
    head = first
    for index in range(first + 1, len(tokens)):
        token = tokens[index]
        if token.type not in (T.WORD, T.CONCEPT, T.LABEL, T.QUALIFIER):
            break
        if token.type is T.CONCEPT and token.value[0].id not in scope.vocabulary.ancestors(
            tokens[head].value[0].id
        ):
            head = index
    return head


def _chosen_sense(tokens: Tokens, head: int, scope: Scope) -> Concept | None:
    senses: list[Concept] = [each for each in tokens[head].value if each.kind is not Kind.MEASUREMENT]
    around = (*tokens, *scope.shared)
    if contains(tokens[: head + 2], T.ALLERGY) or contains(scope.shared, T.ALLERGY):
        senses = [each for each in senses if each.kind in (Kind.DRUG, Kind.SUBSTANCE)]
    elif contains(around, T.USE):
        senses = [each for each in senses if each.kind in TREATMENTS] or senses
    if not senses or senses[0].kind is Kind.TRAIT:
        return None
    if senses[0].kind is Kind.SUBSTANCE and not contains(around, T.ALLERGY):
        return None
    # An abbreviation with two meanings of one kind is a guess.
    is_guess = len(senses) > 1 and senses[1].kind is senses[0].kind and tokens[head].text.isupper()
    return None if is_guess else senses[0]


def _adds_only_a_cue(tokens: Tokens, index: int) -> bool:
    token, following = tokens[index], type_at(tokens, index + 1)
    if token.type in (T.PREPOSITION, T.RELATIVE):
        if all(each.type in IDLE | {T.NOW, T.PAST, T.USE, T.PREPOSITION} for each in tokens[index:]):
            return True  # "As concomitant medication".
        return following is T.DIAGNOSED or (following is T.QUANTITY and is_period(tokens[index + 1]))
    if token.type in (T.PLAN, T.CHANGER, T.USE, T.OUTCOME):
        # With an object of its own ("requiring insulin") it begins a description.
        is_plan_for_later = (
            token.type is T.PLAN and token.value != "maybe" and following in (T.PREPOSITION, T.PLAN)
        )
        return is_plan_for_later or following in (None, T.PERSON, T.QUANTITY, *JOINS)
    if token.type is T.QUANTITY:
        return is_period(token) and token.value.anchor != "other"
    is_idle = token.type in IDLE and token.type not in (T.RELATIVE, T.WITH)
    return is_idle or token.type in CUES or bool(_IDLE_NOUN.fullmatch(token.text))


def _is_about_something_else(tail: Tokens, scope: Scope) -> bool:
    """ "Asthma clinic", "stroke risk score"."""
    first = tail[0]
    if first.text.lower().endswith(" with") and "criteria" in words(tail).lower():
        return False  # "Consistent with the ACR criteria".
    if first.type in (T.CHANGER, T.ALLERGY, T.OUTCOME, T.NOT_AFTER):
        return True
    return scope.wanted and not (first.type in _DESCRIBES or _PARTICIPLE.fullmatch(first.text))


def _as_qualifier(tokens: Tokens, index: int, concept: Concept) -> Token:
    """In "node-negative cancer" and "insulin-naive diabetes" the denial is of the word before it."""
    token = tokens[index]
    is_of_another = type_at(tokens, index - 1) in (T.WORD, T.LABEL, T.CONCEPT, T.MEASURE, T.USE)
    is_no_test = is_of_another or concept.kind is not Kind.CONDITION
    return (
        token.retyped(T.QUALIFIER)
        if token.type is T.NOT_AFTER or (token.type is T.OUTCOME and is_no_test)
        else token
    )


def _unless_overridden(shared: Tokens, own: Tokens) -> list[Token]:
    nearest_period = next(filter(is_period, (*own, *shared)), None)
    is_current = contains(own, T.NOW) and not contains(own, T.PAST)
    return [
        token
        for token in shared
        if not (is_period(token) and (token is not nearest_period or is_current))
        and not (token.type in (T.PAST, T.NOW) and contains(own, T.PAST, T.NOW))
        and not (token.type is T.ROUTE and contains(own, T.ROUTE))
    ]


def _is_eponym(token: Token) -> bool:
    is_capitalised = token.type is T.WORD and token.text.istitle() and len(token.text) > 2
    follows = token.source[max(0, token.start - 1) : token.start]
    return is_capitalised and (follows == "-" or token.source[token.end : token.end + 1] in ("'", "’"))


def _names_its_class(tokens: Tokens, head: int, index: int, scope: Scope) -> bool:
    """ "Dihydropyridine calcium antagonists"."""
    token = tokens[index]
    is_next = index == head + 1 and token.type is T.CONCEPT
    return is_next and token.value[0].id in scope.vocabulary.ancestors(tokens[head].value[0].id)
