"""A phrase about a lab, a vital sign, a score or a coded test."""

import re

from textmed.criteria.lexing.quantities import Bound, Quantity
from textmed.criteria.lexing.tokens import T, Token, Tokens, contains, words
from textmed.criteria.reading.scope import Scope, present, unknown
from textmed.criteria.reading.thresholds import period_of, read_threshold
from textmed.logic.build import all_of, any_of, negate
from textmed.logic.tree import Ask, Named, Node, Period, Result, Sex
from textmed.vocabulary import Kind
from textmed.vocabulary.measurements import Measurement, measurement

_IDLE = frozenset(
    {T.PERSON, T.OPENER, T.NOW, T.ANCHOR, T.METHOD, T.GRADE, T.LABEL, T.MODAL, T.EITHER, T.BOTH, T.DIAGNOSED}
    | {T.WITH, T.RELATIVE, T.DASH, T.EQUAL, T.COMMA, T.PAST, T.SEMICOLON}
)
_IDLE_WORDS = re.compile(
    r"serum|plasma|blood|total|absolute|mean|average|resting|sitting|seated|supine|office|clinic|venous|of|to|from"
    r"|peripheral|performance|functional|points?|predicted|initial|index|rating|on|fasting|central|local|interval"
    r"|morning|casual|cuff|diurnal|daytime|arterial|circulating|whole|baseline|qualifying|range|time|pretreatment|ps|units?",
    re.IGNORECASE,
)
# "HbA1c > 7% at diagnosis" is not about the latest value, nor "in smokers" about everyone.
_MOVES_THE_QUESTION = re.compile(r"in|for|at|before|prior to|after|following|post|during|while|among", re.I)
_THRESHOLDS = (T.QUANTITY, T.CASES)
_NORMAL_RANGE = Quantity((Bound(">=", (1.0,), "LLN"), Bound("<=", (1.0,), "ULN")))


def read_measure(tokens: Tokens, head: int, scope: Scope) -> Node:
    others = [*tokens[:head], *tokens[head + 1 :]]
    window = next((token for token in (*others, *scope.shared) if _window(token)), None)
    value = next((token for token in tokens[head + 1 : head + 3] if _is_value(token)), None)
    value = value or next((token for token in (*others, *scope.shared) if _is_word_value(token)), None)
    rest = [token for token in others if token is not window and token is not value and not _is_idle(token)]
    after = [token for token in rest if token.start > max(tokens[head].start, value.start if value else 0)]
    if after and after[0].type is T.PREPOSITION and contains(tokens[-2:], T.METHOD) and len(after) <= 3:
        rest, after = rest[: -len(after)], []  # "By the simplified MDRD formula".
    changed = contains(scope.shared, T.CHANGER, T.PLAN, T.FAMILY) or (
        after and _changes_meaning(after[0], value, scope)
    )
    node = None
    if len(rest) == len(after) and not changed:
        node = _read_value(tokens[head], value, window and _window(window), scope)
    if node is None:
        return unknown(tokens)
    if contains(tokens, T.PAST) or (head == 1 and tokens[0].text.lower() == "any" and not window):
        # Only the latest value is read, and an earlier one may have met it.
        node = any_of([node, unknown(tokens)])
    return all_of([node, unknown(tokens[tokens.index(after[0]) :])]) if after else node


def _read_value(head: Token, value: Token | None, within: Period | None, scope: Scope) -> Node | None:
    if head.type is T.RESULT:
        measurement_id, *results = head.value.split()
        return any_of(_result(measurement(measurement_id), result, within) for result in results)
    candidates = [measurement(concept.id) for concept in head.value if concept.kind is Kind.MEASUREMENT]
    if value is None:
        # "Hepatitis B surface antigen" alone, as an exclusion, is having it.
        is_marker = not scope.wanted and re.search(r"anti(gen|bod)|Ag\b", head.text)
        return (
            _read_outcome(candidates[0], head, head.retyped(T.OUTCOME, "positive"), within, scope)
            if is_marker
            else None
        )
    if value.type is T.OUTCOME:
        return _read_outcome(candidates[0], head, value, within, scope)
    if value.type in _THRESHOLDS:
        return next(iter(present(read_threshold(each, value, within, scope) for each in candidates)), None)
    if candidates[0].normal_range() == (None, None):
        return None
    beyond = Quantity((Bound(value.value, (1.0,), "ULN" if value.value == ">" else "LLN"),))
    quantity = _NORMAL_RANGE if value.type is T.NORMAL else beyond
    node = read_threshold(candidates[0], value.retyped(T.QUANTITY, quantity), within, scope)
    if node and value.value == "outside":
        node = negate(node)
    # A hair outside the range is seldom what "normal" or "elevated" is meant to turn on.
    return node and scope.soften(node, [head, value])


def _read_outcome(
    test: Measurement, head: Token, value: Token, within: Period | None, scope: Scope
) -> Node | None:
    tests = [measurement(member) for member in test.members] or [test]
    if any(value.value not in each.results for each in tests):
        return None
    node = (any_of if value.value == "positive" else all_of)(
        _result(each, value.value, within) for each in tests
    )
    if test.id != "TM:pregnancy_test":
        return node
    # The test is made at the visit, and of women only.
    ask = Ask(words([head, value]))
    if value.value == "negative":
        return any_of([Sex("male"), node, ask])
    return all_of([Sex("female"), node, ask])


def _result(test: Measurement, result: str, within: Period | None) -> Node:
    return Result(Named(test.id, test.name), result, within)


def _is_value(token: Token) -> bool:
    return token.type is T.CASES or (token.type is T.QUANTITY and not token.value.is_time)


def _is_word_value(token: Token) -> bool:
    return token.type in (T.OUTCOME, T.NORMAL, T.ABNORMAL)


def _is_idle(token: Token) -> bool:
    return token.type in _IDLE or token.type is T.ABNORMAL or bool(_IDLE_WORDS.fullmatch(token.text))


def _changes_meaning(first: Token, value: Token | None, scope: Scope) -> bool:
    # An unknown word right after a bare number may be its unit.
    has_no_unit = value is not None and value.type is T.QUANTITY and not value.value.bounds[-1].unit
    if first.type is T.CHANGER or first.text == "/" or (has_no_unit and first.type in (T.WORD, T.TIME)):
        return True
    return scope.wanted and bool(_MOVES_THE_QUESTION.fullmatch(first.text))


def _window(token: Token) -> Period | None:
    if token.type is not T.QUANTITY or not token.value.is_time or token.value.anchor == "other":
        return None
    quantity: Quantity = token.value
    looks_back = quantity.marker == "within" or (quantity.anchor and quantity.bounds[0].operator[0] != ">")
    return period_of(quantity.bounds[-1]) if looks_back else None
