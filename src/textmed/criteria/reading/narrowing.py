"""The words of a phrase that narrow its concept. Most are unknown; a chart can answer a few."""

from dataclasses import replace

from textmed.criteria.lexing.quantities import Bound
from textmed.criteria.lexing.tokens import T, Token, Tokens, contains
from textmed.criteria.reading.kinds import TREATMENTS, flares, has
from textmed.criteria.reading.noun_phrase import CUES, IDLE, NounPhrase
from textmed.criteria.reading.scope import Scope, unknown
from textmed.criteria.reading.timing import is_period
from textmed.logic.build import any_of
from textmed.logic.tree import Has, Node, Or, Period, Tense
from textmed.vocabulary import Course, Kind

_CHRONIC_BY_ANY_DEFINITION = Period(6, "month")
_AT_LEAST_ONE = (Bound(">=", (1.0,)),)


def read_narrowing(phrase: NounPhrase, scope: Scope) -> list[Node]:
    if not scope.wanted and contains(phrase.before[-1:], T.OR) and not phrase.tail:
        # In "active or chronic hepatitis" the name holds the second adjective, and the first adds to it.
        phrase = replace(phrase, before=())
    own = [token for token in phrase.before if _qualifies(token, phrase, scope)]
    shared = [[token] for token in phrase.shared if token.type in (T.QUALIFIER, T.JUDGEMENT)]
    groups = [[token for token in group if not _is_said_better(token, phrase)] for group in (own, *shared)]
    nodes = [_read_qualifier(group, phrase) for group in groups if group]
    if not scope.wanted and phrase.concept.kind in TREATMENTS:  # "Glaucoma surgery" takes glaucoma.
        nodes += _conditions_among(phrase.before[-1:])
    nodes += [_read_cue(cue, phrase) for cue in phrase.cues if _narrows(cue, phrase, scope)]
    return nodes + (_read_tail(phrase, scope) if phrase.tail else [])


def _qualifies(token: Token, phrase: NounPhrase, scope: Scope) -> bool:
    if token.type is T.PREPOSITION:  # "Drugs used during anesthesia".
        before = phrase.before[: phrase.before.index(token)]
        return (
            contains(before[-1:], T.USE)
            and token.text.lower() not in ("of", "as")
            and phrase.concept.kind in TREATMENTS
        )
    if token.type in CUES or token.type in IDLE or is_period(token):
        return False
    if token.type is T.QUANTITY:
        return bool(token.value.bounds != _AT_LEAST_ONE)
    return not (
        token.type is T.CONCEPT and token.value[0].id in scope.vocabulary.ancestors(phrase.concept.id)
    )


def _is_said_better(token: Token, phrase: NounPhrase) -> bool:
    """ "Chronic" beside "for over 3 months"; "other" of a drug, which means other than the trial's."""
    if token.value == "other":
        return phrase.concept.kind is Kind.DRUG and token.text.lower() != "second"
    return token.value == "lasting" and any(
        is_period(each) and each.value.bounds[0].operator[0] == ">" for each in phrase.modifiers
    )


def _read_qualifier(tokens: Tokens, phrase: NounPhrase) -> Node:
    if phrase.concept.kind is Kind.DRUG and [token.value for token in tokens] == ["lasting"]:
        return any_of([has(phrase.concept, Tense.THROUGHOUT, _CHRONIC_BY_ANY_DEFINITION), unknown(tokens)])
    return unknown(tokens)


def _narrows(cue: Token, phrase: NounPhrase, scope: Scope) -> bool:
    concept, modifiers = phrase.concept, phrase.modifiers
    if cue.value in ("recent", "start"):
        return not any(map(is_period, modifiers))
    if cue.value in ("active", "acute"):
        lasts = concept.course is Course.LASTING and concept.kind is not Kind.DRUG
        is_a_phase = flares(concept, scope.vocabulary) if cue.value == "active" else lasts
        return is_a_phase and not (contains(modifiers, T.PAST) and contains(modifiers, T.OR))
    if cue.type is T.USE:
        return concept.kind in (Kind.CONDITION, Kind.SYMPTOM)  # "Medication for asthma".
    return cue.type is T.ROUTE and concept.kind is not Kind.DRUG


def _read_cue(cue: Token, phrase: NounPhrase) -> Node:
    passes_by_itself = phrase.concept.course is not Course.LASTING
    if cue.value == "recent" and (passes_by_itself or contains(phrase.cues, T.NOW)):
        return any_of([has(phrase.concept, Tense.NOW), unknown([cue])])
    return unknown([cue])


def _read_tail(phrase: NounPhrase, scope: Scope) -> list[Node]:
    tail = phrase.tail
    if (
        tail[0].text.lower().startswith(("requir", "need", "necessitat"))
        and phrase.concept.kind is Kind.CONDITION
    ):
        # "Diabetes requiring insulin" is plain in one who takes it, and a question in one who does not.
        treatment = scope.alone(wanted=False).read([tail[0].retyped(T.NOW), *tail[1:]])
        options = treatment.operands if isinstance(treatment, Or) else (treatment,)
        taken = [each for each in options if isinstance(each, Has) and each.tense is Tense.NOW]
        return [any_of([*taken, unknown(tail)])]
    if not (phrase.gives_reason and phrase.concept.kind in TREATMENTS):
        return [unknown(tail)]
    # A chart seldom says why, but "admitted for heart failure" does take heart failure.
    reason = [token for token in tail if not is_period(token)]
    return [*_conditions_among(reason[1:] if len(reason) == 2 else ()), unknown(reason or tail)]


def _conditions_among(tokens: Tokens) -> list[Node]:
    concepts = [token.value[0] for token in tokens if token.type is T.CONCEPT]
    return [has(concept, Tense.EVER) for concept in concepts if concept.kind is Kind.CONDITION]
