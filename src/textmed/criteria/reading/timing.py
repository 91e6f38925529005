"""When a diagnosis, drug or procedure must have been: now, ever, within a window, for a time."""

from collections.abc import Callable
from dataclasses import replace

from textmed.criteria.lexing.quantities import Quantity
from textmed.criteria.lexing.tokens import T, Token, Tokens, contains
from textmed.criteria.reading.scope import Scope, between
from textmed.criteria.reading.thresholds import period_of
from textmed.logic.build import all_of, negate
from textmed.logic.tree import Has, Node, Period, Tense
from textmed.vocabulary import Concept, Course, Kind

_LONGER_IS_AN_AGE = Period(15, "year")
_DIAGNOSES = (Kind.CONDITION, Kind.SYMPTOM)


def is_period(token: Token) -> bool:
    return token.type is T.QUANTITY and token.value.is_time and token.value.marker != "old"


def read_tense(concept: Concept, modifiers: Tokens, scope: Scope) -> Tense:
    """The tense that the cue words give, where there is no period."""
    uses = {token.value for token in modifiers if token.type is T.USE}
    if contains(modifiers, T.PAST) or "past" in uses:
        return Tense.EVER
    if (
        contains(modifiers, T.NOW)
        or any(token.text.lower() == "undergoing" for token in modifiers)
        or "now" in uses
    ):
        return Tense.NOW
    if concept.kind is Kind.DRUG:
        return Tense.UNSTATED if scope.wanted or "vaccin" in concept.name.lower() else Tense.NOW
    return Tense.UNSTATED


def read_period(has: Has, concept: Concept, token: Token, modifiers: Tokens, scope: Scope) -> Node | None:
    """`has` in the period that `token` states, or None where it is unclear what the period measures."""
    quantity: Quantity = token.value
    first, last = period_of(quantity.bounds[0]), period_of(quantity.bounds[-1])
    if first is None or last is None or quantity.any_bound or last.days > _LONGER_IS_AN_AGE.days:
        return None

    def during(tense: Tense, period: Period | None = None) -> Has:
        return replace(has, tense=tense, period=period)

    is_diagnosis = concept.kind in _DIAGNOSES
    dates_onset = any(token.value == "start" for token in modifiers) or (
        is_diagnosis and (_dates_diagnosis(modifiers) or quantity.marker == "for")
    )
    if len(quantity.bounds) > 1:
        if not (is_diagnosis or concept.course is Course.EVENT) or not (dates_onset or quantity.anchor):
            return None
        recent = (
            _begun_within(during, last) if concept.course is not Course.EVENT else during(Tense.WITHIN, last)
        )
        return all_of([during(Tense.BEGUN_BEFORE, first), recent])
    is_a_wait = quantity.anchor == "other" and not quantity.marker  # "Six weeks since surgery".
    at_least = quantity.bounds[0].operator[0] == ">" or (
        quantity.is_bare and (quantity.marker == "for" or is_a_wait)
    )
    if not at_least:
        if quantity.is_bare and not quantity.marker and (dates_onset or not quantity.anchor):
            return None
        if dates_onset and concept.course is not Course.EVENT:
            began = _begun_within(during, last)
            # "A diagnosis of asthma within 2 years" may mean only that it was written down then.
            is_noun = any("diagnosis" in cue.text.lower() for cue in modifiers if cue.type is T.DIAGNOSED)
            return (
                between(began, during(Tense.WITHIN, last), [token])
                if is_noun and quantity.marker != "for"
                else began
            )
        return None if quantity.marker == "for" else during(Tense.WITHIN, last)
    if scope.negated and (quantity.marker or quantity.anchor):
        return during(Tense.WITHIN, last)  # "No steroids for at least 4 weeks".
    if quantity.marker == "within":
        return during(Tense.WITHIN, last)
    if quantity.anchor == "other" and scope.wanted and not dates_onset:
        return negate(during(Tense.WITHIN, last))  # "At least 4 weeks since surgery" asks for no surgery.
    if is_diagnosis or dates_onset:
        return during(Tense.BEGUN_BEFORE, last)
    if quantity.marker == "for" or (
        has.tense is Tense.NOW and not quantity.anchor and contains(modifiers, T.USE)
    ):
        throughout = during(Tense.THROUGHOUT, last)
        # "Has taken it for 8 weeks" may have been an earlier course.
        return (
            between(throughout, during(Tense.BEGUN_BEFORE, last), [token])
            if has.tense is Tense.EVER
            else throughout
        )
    if not scope.wanted or not quantity.anchor:
        return None
    washed_out = negate(during(Tense.WITHIN, last))
    begun = during(Tense.BEGUN_BEFORE, last)
    if concept.kind is Kind.DRUG and has.tense is not Tense.EVER:
        return scope.soften(begun, [token])
    return between(all_of([begun, washed_out]), washed_out, [token])


def _begun_within(during: Callable[[Tense, Period | None], Has], period: Period) -> Node:
    return all_of([during(Tense.EVER, None), negate(during(Tense.BEGUN_BEFORE, period))])


def _dates_diagnosis(modifiers: Tokens) -> bool:
    """ "Diagnosed within a year" dates the onset; "a current diagnosis, or one within a year" does not."""
    return contains(modifiers, T.DIAGNOSED) and not contains(modifiers, T.NOW)
