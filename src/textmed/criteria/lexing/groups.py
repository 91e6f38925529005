"""Nest parentheses, and dissolve those that only repeat or complete the words before them."""

import re

from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, merged
from textmed.vocabulary.units import canonical_unit

# Deeper brackets than real criteria have are read as if they were not there.
_DEEPEST = 6
_ABBREVIATION = re.compile(r"[a-z]{0,2}[A-Z][\w-]*[A-Z\d]\w{0,3}")
_EXPLANATION = re.compile(
    r"\s*(used (for|to|in)|because|since (it|this|these)|see|refer to|appendix|section|for safety)\b", re.I
)
_SILENT = frozenset({T.ANCHOR, T.LIMIT, T.METHOD, T.UNIT})


def nest_groups(tokens: Tokens) -> list[Token]:
    stack: list[list[Token]] = [[]]
    for token in tokens:
        if token.type is T.OPEN:
            if len(stack) <= _DEEPEST:
                stack.append([token])
        elif token.type is not T.CLOSE:
            stack[-1].append(token)
        elif len(stack) > 1:
            _close(stack, token)
    while len(stack) > 1:
        _close(stack, stack[-1][-1])
    return stack[0]


def _close(stack: list[list[Token]], closing: Token) -> None:
    opening, *inside = stack.pop()
    outside = stack[-1]
    before = outside[-1] if outside else None
    content = [token for token in inside if token.type not in JOINS]
    if all(token.type in _SILENT or token.text == "s" or _repeats(token, before) for token in content):
        return
    if _EXPLANATION.match(opening.source, opening.end):
        return
    types = [token.type for token in content if token.type not in (T.GRADE, T.EQUAL)]
    if types in ([T.QUANTITY], [T.QUANTITY, T.WORD]) and before and before.type is T.QUANTITY:
        return  # The same threshold in another unit.
    if types == [T.SEX]:
        outside.append(merged([opening, closing], T.FOR_SEX, content[0].value))
    elif types in ([T.QUANTITY], [T.FOR_SEX], [T.AGE_WORD, T.QUANTITY]):
        outside.extend(inside)
    elif set(types) == {T.MEASURE} and before and before.type in (T.MEASURE, T.LABEL, T.WORD):
        # "Liver enzymes (ALT or AST) > 3 x ULN": the parenthesis says which.
        while outside and outside[-1].type in (T.MEASURE, T.LABEL, T.WORD):
            outside.pop()
        outside.extend(inside)
    else:
        outside.append(merged([opening, closing], T.GROUP, tuple(inside)))


def _repeats(token: Token, before: Token | None) -> bool:
    if before is None:
        return False
    if token.type in (T.CONCEPT, T.MEASURE):
        letters = ".*".join(map(re.escape, token.text))
        is_short_form = _ABBREVIATION.fullmatch(token.text) and re.match(letters, before.text, re.IGNORECASE)
        is_synonym = before.type is token.type and before.value[0] in token.value
        return is_synonym or (
            before.type in (T.CONCEPT, T.MEASURE) and bool(is_short_form) and len(token.text) < 7
        )
    is_unit = before.type is T.QUANTITY and canonical_unit(token.text) is not None
    return is_unit or (token.type in (T.WORD, T.TIME) and bool(_ABBREVIATION.fullmatch(token.text)))


def without_empty_brackets(tokens: Tokens) -> list[Token]:
    """Those that held only filler: "18 to 35 years (inclusive) of age"."""
    kept: list[Token] = []
    for token in tokens:
        if token.type is T.CLOSE and kept and kept[-1].type is T.OPEN:
            kept.pop()
        else:
            kept.append(token)
    return kept
