"""Fold a measurement's several thresholds, each for its own kind of patient, into one token."""

from dataclasses import dataclass, replace
from itertools import pairwise

from textmed.criteria.lexing.quantities import Quantity
from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, contains, find, merged, type_at

_SEXES = (T.FOR_SEX, T.SEX)
_OPENS_CONDITION = frozenset({T.IF, T.PREPOSITION, T.WITH, T.WITHOUT, T.USE, T.PERSON, T.PERMIT, *_SEXES})
_BEFORE_THRESHOLD = JOINS | {T.GROUP, T.EXCEPT, T.COLON, T.MODAL, *_SEXES}


@dataclass(frozen=True, slots=True)
class Cases:
    """ "QTc > 450 ms in men or > 470 ms in women", "ALT <= 2.5 x ULN (<= 5 x ULN with metastases)"."""

    quantities: tuple[Quantity, ...]
    condition: tuple[Token, ...]  # For the second of two, where the first has none.
    sexes: tuple[str, ...]  # One for each quantity, or none where something else tells the cases apart.


def fold_cases(tokens: Tokens) -> list[Token]:
    folded = list(tokens)
    start = 0
    while (host := find(folded, (T.MEASURE, T.AGE_WORD), start)) is not None:
        start = host + 1
        end = _end_of_cases(folded, start)
        stretch = _with_comparators(_opened(folded[start:end]))
        timed = folded[host].type is T.AGE_WORD
        quantities = [
            token.value
            for index, token in enumerate(stretch)
            if _is_threshold(token, timed)
            and (index == find(stretch, (T.QUANTITY,)) or _may_precede_threshold(stretch, index))
        ]
        if len(quantities) < 2 or not contains(stretch[:4], T.QUANTITY):
            continue
        others = [token for token in stretch if token.type not in (T.QUANTITY, T.COLON, T.GROUP, *JOINS)]
        sexes = [token.value for token in others if token.type in _SEXES]
        by_sex = all(token.type in (T.PERSON, T.IF, *_SEXES) for token in others)
        if by_sex and len(sexes) == 1:
            sexes.insert(not _names_second_case(stretch), "female" if sexes[0] == "male" else "male")
        by_sex = by_sex and len(quantities) == len(sexes) == len(set(sexes))
        cases = Cases(tuple(quantities), _second_condition(stretch), tuple(sexes) if by_sex else ())
        folded[start:end] = [merged(folded[start:end], T.CASES, cases)]
    return folded


def _is_threshold(token: Token, timed: bool) -> bool:
    if token.type is not T.QUANTITY or token.value.is_bare or token.value.anchor:
        return False
    return token.value.marker in (None, "old") and (timed or not token.value.is_time)


def _may_precede_threshold(tokens: Tokens, index: int) -> bool:
    before = tokens[index - 1].type
    # "> 3 or > 5 if ...", and also "> 3; with liver metastases > 5".
    return before in _BEFORE_THRESHOLD or before is T.CONCEPT


def _end_of_cases(tokens: Tokens, start: int) -> int:
    """Just past the last threshold that still belongs to the measurement, with its condition."""
    end, in_condition = start, False
    for index in range(start, len(tokens)):
        token = tokens[index]
        inside = token.value if token.type is T.GROUP else (token,)
        if contains(inside, T.MEASURE, T.AGE_WORD, T.STOP, T.LIST):
            break
        is_sex_after_comma = token.type is T.FOR_SEX and all(
            each.type is T.COMMA for each in tokens[end:index]
        )
        if contains(inside, T.QUANTITY) or is_sex_after_comma:
            end, in_condition = index + 1, False
        elif end == index and (in_condition or token.type in _OPENS_CONDITION) and token.type not in JOINS:
            end, in_condition = index + 1, True
        elif type_at(tokens, index - 1) in JOINS and token.type not in _OPENS_CONDITION | _BEFORE_THRESHOLD:
            break
    return end


def _opened(tokens: Tokens) -> list[Token]:
    """The tokens with each parenthesis followed by its content."""
    return [
        part for token in tokens for part in ((token, *token.value) if token.type is T.GROUP else (token,))
    ]


def _names_second_case(stretch: Tokens) -> bool:
    """Whether the one sex that is named goes with the second threshold: "> 450 (> 470 in women)"."""
    return contains(stretch[: find(stretch, _SEXES)], T.AND, T.OR, T.GROUP, T.SEMICOLON)


def _with_comparators(stretch: list[Token]) -> list[Token]:
    """In "< 450 ms (470 ms in women)" the second threshold borrows the first one's sign."""
    places = [index for index, token in enumerate(stretch) if token.type is T.QUANTITY]
    for earlier, later in pairwise(places):
        model, bare = stretch[earlier].value, stretch[later].value
        is_alike = len(model.bounds) == len(bare.bounds) == 1 and bare.bounds[0].unit in (
            "",
            model.bounds[0].unit,
        )
        if is_alike and bare.is_bare and type_at(stretch, later + 1) in (T.FOR_SEX, T.IF, T.PREPOSITION):
            bound = replace(model.bounds[0], readings=bare.bounds[0].readings)
            stretch[later] = stretch[later]._replace(value=replace(bare, bounds=(bound,)))
    return stretch


def _second_condition(stretch: Tokens) -> tuple[Token, ...]:
    places = [index for index, token in enumerate(stretch) if token.type is T.QUANTITY]
    between = stretch[places[0] + 1 : places[-1]]
    if len(places) != 2 or any(token.type not in (T.GROUP, T.EXCEPT, *JOINS) for token in between):
        return ()
    return tuple(
        token for token in stretch[places[1] + 1 :] if token.type not in (T.IF, T.PREPOSITION, T.PERMIT)
    )
