"""Tell the patient's age from every other number of years."""

import re

from textmed.criteria.lexing.quantities import Quantity
from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, merged, trimmed, type_at

_PEOPLE = frozenset({T.PERSON, T.SEX, T.AGE_GROUP})
_BEFORE_AGE_WORD = (
    _PEOPLE | JOINS | {T.WITH, T.OPENER, T.MODAL, T.RELATIVE, T.NOW, T.ANCHOR, T.FOR_SEX, T.COLON}
)
_BEFORE_AGE_WORD |= {
    T.JUDGEMENT,
    T.EITHER,
    T.IF,
    T.EXCEPT,
    T.NOT,
    T.CONCEPT,
    T.GROUP,
    T.FERTILE,
    T.STOP,
    T.COHORT,
}
_BEFORE_AGE_WORD |= {T.DASH, T.RESULT}
_BETWEEN_PERSON_AND_AGE = frozenset({T.COMMA, T.RELATIVE, T.MODAL, T.DASH, T.COLON})
_OLDEST = 130
_ADULT_AT_THE_EARLIEST = 12
_OLDER = re.compile("older|younger", re.IGNORECASE)


def mark_ages(tokens: Tokens) -> list[Token]:
    marked: list[Token] = []
    for index, token in enumerate(tokens):
        quantities = _quantities(token)
        if not quantities or not all(map(_could_be_age, quantities)):
            marked.append(token)
            continue
        first = len(marked)
        while type_at(marked, first - 1) in _BETWEEN_PERSON_AND_AGE or _is(marked, first - 1, "of", "from"):
            first -= 1
        if type_at(marked, first - 1) is T.AGE_WORD:
            first -= 1
            stated = True
        else:
            stated = quantities[0].marker == "old" or bool(_OLDER.search(token.text))
            first = len(marked) - (1 if _is(marked, len(marked) - 1, "of", "from") else 0)
        if stated:
            is_age = _is_own_age(marked, first)
        else:
            is_age = not quantities[0].is_bare and _follows_person(marked, tokens, index, quantities[0])
        # "Aged 18 or more at diagnosis" is not about today.
        if is_age and not _is(tokens, index + 1, "at", "when") and type_at(tokens, index + 1) is not T.TIME:
            marked[first:] = [merged([*marked[first:], token], T.AGE, token.value)]
        else:
            marked.append(token)
    return marked


def _quantities(token: Token) -> tuple[Quantity, ...]:
    if token.type is T.CASES:
        return tuple(token.value.quantities)
    return (token.value,) if token.type is T.QUANTITY else ()


def _could_be_age(quantity: Quantity) -> bool:
    return (
        quantity.anchor is None
        and quantity.marker != "for"
        and not (quantity.marker == "within" and len(quantity.bounds) == 1)
        and all(bound.readings[0] >= 0 and bound.diastolic is None for bound in quantity.bounds)
        and all(
            bound.readings[0] <= _OLDEST if bound.unit in ("", "year") else quantity.is_time
            for bound in quantity.bounds
        )
    )


def _is_own_age(before: Tokens, first: int) -> bool:
    """Not "gestational age", nor "diagnosed before the age of 50"."""
    if first == 0 or before[first - 1].type in _BEFORE_AGE_WORD:
        return not (type_at(before, first - 1) is T.CONCEPT and type_at(before, first - 2) is T.PAST)
    if _is(before, first - 1, "of", "at", "in", "from"):
        return first == 1 or before[first - 2].type in _PEOPLE | {T.MODAL, T.COMMA}
    return before[first - 1].text.lower().endswith(("s", "ed")) and before[first - 1].type is T.WORD


def _follows_person(before: Tokens, tokens: Tokens, index: int, quantity: Quantity) -> bool:
    """ "Adults over 50", or "18 and over" alone."""
    if type_at(tokens, index + 1) not in (None, T.WITH, T.RELATIVE, T.STOP, T.AGE_WORD, *_PEOPLE, *JOINS):
        return False
    if type_at(tokens, index + 1) is T.AGE_WORD:
        return True
    lead = trimmed(
        [token for token in before if token.text.lower() not in ("of", "from")], _BETWEEN_PERSON_AND_AGE
    )
    if lead:
        return lead[-1].type in _PEOPLE
    sizeable = all(
        bound.unit == "year" or (not bound.unit and bound.readings[0] >= 10) for bound in quantity.bounds
    )
    is_in_years = all(bound.unit == "year" for bound in quantity.bounds)
    return sizeable and (
        index == len(tokens) - 1
        or (is_in_years and quantity.bounds[-1].readings[0] >= _ADULT_AT_THE_EARLIEST)
    )


def _is(tokens: Tokens, index: int, *words: str) -> bool:
    return 0 <= index < len(tokens) and tokens[index].text.lower() in words
