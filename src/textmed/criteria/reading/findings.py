"""A phrase about a diagnosis, drug, procedure or allergy, as logic."""

import re
from dataclasses import replace

from textmed.criteria.lexing.tokens import T, Token, Tokens, contains, find, type_at, words
from textmed.criteria.reading.kinds import TREATMENTS, defining_measurement, has, leaves_a_lasting_change
from textmed.criteria.reading.narrowing import read_narrowing
from textmed.criteria.reading.noun_phrase import NounPhrase, take_apart
from textmed.criteria.reading.scope import Scope, is_answerable, unknown
from textmed.criteria.reading.timing import is_period, read_period, read_tense
from textmed.logic.build import all_of, any_of, negate
from textmed.logic.tree import FIRST_DEGREE, Ask, Node, Not, Role, Tense, Unread
from textmed.vocabulary import Course, Kind

_NAMES_A_RELATIVE = re.compile(
    r"(?P<close>first|1st|immediate|close)|parent|sibling|mother|father|sister", re.I
)


def read_finding(tokens: Tokens, first_concept: int, scope: Scope) -> Node:
    phrase = take_apart(tokens, first_concept, scope)
    if phrase is None or (scope.wanted and phrase.is_indirect):
        is_planned = contains(scope.shared, T.PLAN)
        return Ask(words(tokens)) if is_planned else unknown(tokens)
    if denials := [cue for cue in phrase.cues if cue.type is T.NOT_AFTER or cue.value == "negative"]:
        return _read_denied(phrase, denials, scope)
    if scope.wanted and phrase.sets_a_ceiling:  # Having none at all meets it.
        return any_of([negate(has(phrase.concept, Tense.EVER)), unknown(tokens)])
    node, narrowing = _read_record(phrase, scope), read_narrowing(phrase, scope)
    # "4 weeks since radiotherapy to the chest" narrows the radiotherapy, not the wait.
    node = negate(all_of([node.operand, *narrowing])) if isinstance(node, Not) else all_of([node, *narrowing])
    return _with_mood(node, phrase, scope)


def _read_record(phrase: NounPhrase, scope: Scope) -> Node:
    """The record that the chart must hold: whose, by which route, and when."""
    periods = _periods(phrase, scope)
    if relatives := [cue for cue in phrase.cues if cue.type is T.FAMILY]:
        return all_of([_of_relatives(phrase, relatives[0]), *(unknown([period]) for period in periods)])
    if contains(phrase.cues, T.ALLERGY):
        allergy = replace(has(phrase.concept, Tense.UNSTATED), role=Role.ALLERGY)
        return all_of([allergy, *(unknown([period]) for period in periods)])
    records = [_timed(phrase, route, periods, scope) for route in _routes(phrase)]
    measured = defining_measurement(phrase.concept) if scope.wanted else None
    return any_of([*records, measured] if measured else records)


def _of_relatives(phrase: NounPhrase, cue: Token) -> Node:
    record = replace(has(phrase.concept, Tense.UNSTATED), role=Role.RELATIVE)
    if cue.value == "or own":
        return any_of([has(phrase.concept, Tense.EVER), record])
    if not (which := _NAMES_A_RELATIVE.search(cue.text)):
        return record
    close = replace(record, worded=FIRST_DEGREE)
    return close if which["close"] or " or " in cue.text else all_of([close, unknown([cue])])


def _routes(phrase: NounPhrase) -> list[str | None]:
    routes = dict.fromkeys(cue.value for cue in phrase.cues if cue.type is T.ROUTE)
    # In "topical or systemic antibiotics" the second route may be part of the name.
    names_another = type_at(phrase.before, len(phrase.before) - 1) is T.OR
    return list(routes) if routes and phrase.concept.kind is Kind.DRUG and not names_another else [None]


def _timed(phrase: NounPhrase, route: str | None, periods: Tokens, scope: Scope) -> Node:
    concept = phrase.concept
    tense = read_tense(concept, phrase.cues, scope)
    reaches_back = not scope.wanted and any(map(is_period, phrase.tail))
    if reaches_back or (tense is Tense.UNSTATED and leaves_a_lasting_change(concept)):
        tense = Tense.EVER
    record = replace(has(concept, tense), route=route)
    if not periods:
        return record
    timed = read_period(record, concept, periods[0], phrase.cues, scope)
    if timed is None and scope.wanted and periods[0].value.anchor == "other":
        return unknown(phrase.tokens)  # A wait since something does not ask for that thing.
    unread = [unknown([token]) for token in periods[1 if timed else 0 :]]
    return all_of([timed or replace(record, tense=Tense.EVER), *unread])


def _periods(phrase: NounPhrase, scope: Scope) -> list[Token]:
    """Those that are about the head, a window first."""
    leading = [
        _as_seen_from_head(phrase.before, index)
        for index, each in enumerate(phrase.before)
        if is_period(each)
    ]
    periods = [*leading, *filter(is_period, (*phrase.after, *phrase.shared))]
    if (not scope.wanted or phrase.gives_reason) and not contains(phrase.tail, T.NOT, T.WITHOUT):
        # "Stroke causing admission in the past year": a stroke long ago is no reason to ask.
        periods += [token for token in phrase.tail if is_period(token) and token.value.marker == "within"]
    return sorted(dict.fromkeys(periods), key=lambda token: token.value.marker != "within")


def _as_seen_from_head(before: Tokens, index: int) -> Token:
    """A period before the head: "a 6-month history of asthma" is a duration."""
    token, link = before[index], words(before[index + 1 : index + 2]).lower()
    if token.value.marker != "within" and (link == "of" or "history" in link or "duration" in link):
        return token._replace(value=replace(token.value, marker="for", anchor=None))
    if link in ("before", "prior to", "preceding"):  # Measured back from something still to come.
        return token._replace(value=replace(token.value, any_bound=True))
    return token


def _with_mood(node: Node, phrase: NounPhrase, scope: Scope) -> Node:
    """Apply the words that deny the finding, or make it a plan or a possibility."""
    cues, text = phrase.cues, words(phrase.tokens)
    if mood := next((cue for cue in cues if _is_unreal(cue, phrase)), None):
        unsure = (Ask if mood.type is T.PLAN else Unread)(
            text if mood in phrase.tokens else f"{mood.text} {text}"
        )
        return any_of([node, unsure]) if _is_one_of_two_moods(mood, phrase, scope) else unsure
    if contains(cues, T.FAMILY):
        return any_of([node, Ask(text)])
    if not scope.wanted:
        return node
    return any_of([node, Ask(text)]) if _may_be_unrecorded(phrase, scope) else node


def _is_unreal(cue: Token, phrase: NounPhrase) -> bool:
    if cue.value == "maybe":  # "Undergoing surgery" is a plan, but "undergoing dialysis" a fact.
        return phrase.concept.kind in TREATMENTS and phrase.concept.course is Course.EVENT
    return cue.type in (T.CHANGER, T.PLAN)


def _is_one_of_two_moods(mood: Token, phrase: NounPhrase, scope: Scope) -> bool:
    """ "Prior or planned surgery"."""
    stretch = phrase.tokens if mood in phrase.tokens else scope.shared
    stretch = [token for token in stretch if token.type is not T.OPENER]
    index = stretch.index(mood)
    is_beside_or = T.OR in (type_at(stretch, index - 1), type_at(stretch, index + 1))
    is_stated = contains(phrase.cues, T.PAST, T.NOW, T.ALLERGY, T.USE, T.DIAGNOSED)
    return is_beside_or and (is_stated or any(map(is_period, phrase.modifiers)))


def _may_be_unrecorded(phrase: NounPhrase, scope: Scope) -> bool:
    """Whether a patient who meets it could well have no such record."""
    if allergies := [cue for cue in phrase.cues if cue.type is T.ALLERGY]:
        return "intoleran" in allergies[0].text.lower()
    # With no word on when, a treatment among the inclusion criteria may be one that is still to come.
    is_needed = any(cue.text.lower().startswith(("requir", "need")) for cue in phrase.cues)
    is_dated = contains(phrase.cues, T.PAST, T.NOW, T.USE, T.PLAN, T.DIAGNOSED) and not is_needed
    is_dated = is_dated or bool(_periods(phrase, scope))
    is_to_come = phrase.concept.kind in TREATMENTS and not (is_dated or scope.negated)
    return is_to_come or phrase.concept.kind is Kind.SYMPTOM


def _read_denied(phrase: NounPhrase, denials: Tokens, scope: Scope) -> Node:
    """ "Cancer-free for 5 years" is "no cancer for 5 years", and "insulin-naive" is "never insulin"."""

    def affirmed(tokens: Tokens) -> list[Token]:
        return [
            token.retyped(T.PAST if token.value is None else T.OPENER) if token in denials else token
            for token in tokens
        ]

    inner = replace(scope.under_negation(), shared=tuple(affirmed(scope.shared)))
    tokens = affirmed(phrase.tokens)
    node = read_finding(tokens, find(tokens, (T.CONCEPT,)) or 0, inner)
    return negate(node) if is_answerable(node) else unknown(phrase.tokens)
