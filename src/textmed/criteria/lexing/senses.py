"""Settle the tokens whose part depends on their neighbours."""

import re
from dataclasses import replace

from textmed.criteria.lexing.quantities import MIRRORED, Bound, Quantity
from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, merged, type_at, words
from textmed.vocabulary import Kind

# What the parts of a quantity are when no quantity took them.
_LEFT_OVER = dict.fromkeys((T.LOWER, T.BETWEEN, T.OUTSIDE, T.TO, T.WITHIN, T.FOR), T.PREPOSITION)
_LEFT_OVER |= dict.fromkeys((T.NUMBER, T.UNIT, T.TIMES, T.LIMIT, T.OR_BEYOND, T.OLD, T.AGO), T.WORD)
_BEFORE_VALUE = frozenset({T.GRADE, T.EQUAL, T.DASH, T.COLON, T.MODAL, T.METHOD, T.ANCHOR, T.COMMA, T.LABEL})
_HAS_ONE = re.compile(
    r"\b(has|have|having|raising|expecting)( (an?|at least (one|1)|one or more|young))*$", re.I
)


def settle_senses(tokens: Tokens) -> list[Token]:
    settled: list[Token] = []
    skipped: set[int] = set()
    for index, token in enumerate(tokens):
        if index in skipped:
            continue
        before, after = type_at(settled, len(settled) - 1), type_at(tokens, index + 1)
        if token.type is T.MEASURE:
            token = _measure_or_concept(token, tokens, index)
        if _is_bare_period(tokens, index) and index and tokens[index - 1].text.lower() in ("in", "during"):
            token = token._replace(value=replace(token.value, marker="within"))
        elif token.type is T.QUANTITY and not token.value.is_time:
            _join_to_measure(settled)
            token = _with_bound_before_name(settled, _with_sign_before_name(settled, token))
        elif token.type is T.NON and after is not None:
            token = token.retyped(T.NOT if _is_state(tokens[index + 1]) else T.CHANGER, "word")
        elif token.type is T.OR_BEYOND and token.text == "+" and before in (T.MEASURE, T.CONCEPT):
            token = token.retyped(T.OUTCOME, "positive")
        elif token.type is T.USE and token.text.lower() == "on" and after not in _TAKEN:
            token = token.retyped(T.PREPOSITION)
        elif token.type is T.DASH and after not in (T.QUANTITY, None, *JOINS) and before is not None:
            token = token.retyped(T.SEMICOLON if after is T.MEASURE else T.PREPOSITION)
        elif before in (None, T.STOP) and _opens_a_case(tokens, index):
            settled.append(token.retyped(T.IF))
            if token.type is not T.FOR_SEX:
                continue
            token = token.retyped(T.SEX, token.value)
        elif token.text.lower() == "eligible" and after in (None, T.STOP):
            token = token.retyped(T.PERMIT, "eligible")
        elif token.text.lower() in ("in", "during") and _is_bare_period(tokens, index + 1):
            continue
        elif token.text == "IV" and after is T.CONCEPT and tokens[index + 1].value[0].kind is Kind.DRUG:
            token = token.retyped(T.ROUTE, "injected")
        elif token.text == "*" or (token.type is T.DASH and after in (None, *JOINS)):
            continue  # A footnote mark, or the hyphen of "codeine- or morphine-containing".
        elif token.text.lower() == "earlier" and after in (T.CONCEPT, T.USE):
            token = token.retyped(T.PAST)
        elif token.type is T.INCLUDING and before is T.MODAL:
            continue  # "Treatment must include a statin".
        elif before in (T.CONCEPT, T.USE) and _says_any_sort(tokens, index):
            skipped = {index + 1, index + 2}
            continue
        elif token.type is T.RELATIVE and after is T.QUANTITY:
            continue  # "A stroke that was over 6 months ago".
        elif token.type is T.WITH and after is T.DIAGNOSED and type_at(tokens, index + 2) is T.QUANTITY:
            continue  # "With onset in the past week".
        elif token.type is T.SEX and after is T.MEASURE:
            token = token.retyped(T.FOR_SEX, token.value)
        elif (
            token.type is T.RELATIVE
            and before is T.CONCEPT
            and after is T.NOT
            and type_at(tokens, index + 2) is T.CONCEPT
        ):
            token, skipped = token.retyped(T.EXCEPT), {index + 1}  # "A statin that is not simvastatin".
        elif token.type is T.AGE_GROUP and _HAS_ONE.search(words(tokens[max(0, index - 4) : index])):
            token = token.retyped(T.CHANGER)  # One who has a child is not that child.
        elif token.type is T.UPPER:
            token = token.retyped(T.PREPOSITION, "at most")
        elif token.type is T.WITH and before is T.ALLERGY:
            continue
        elif token.type is T.MODAL and before is T.RELATIVE:
            token = token.retyped(T.PLAN)  # "Patients who must take ..."
        elif token.value == "modal" and before is not T.RELATIVE:
            settled.append(token.retyped(T.MODAL))
        elif token.type is T.PERMIT and before is T.RELATIVE:
            token = token.retyped(T.CHANGER)
        settled.append(token.retyped(_LEFT_OVER[token.type]) if token.type in _LEFT_OVER else token)
    return _with_mirrored_bounds(settled)


_TAKEN = frozenset(
    {T.CONCEPT, T.QUALIFIER, T.ROUTE, T.NOW, T.OPENER, T.USE, T.EITHER, T.QUANTITY, T.FOLLOWING}
)


def _is_state(token: Token) -> bool:
    """Whether "non-" denies it of the patient ("non-pregnant"), unlike in "non-ischemic stroke"."""
    is_condition = token.type is T.CONCEPT and token.value[0].kind is Kind.CONDITION
    return is_condition and token.text.lower().endswith(("ant", "ing", "ic", "ics", "ive", "obese"))


def _measure_or_concept(token: Token, tokens: Tokens, index: int) -> Token:
    """ "Potassium" and "testosterone" are drugs where they are taken."""
    others = tuple(concept for concept in token.value if concept.kind is not Kind.MEASUREMENT)
    taken = {type_at(tokens, index - 1), type_at(tokens, index + 1)} & {T.USE, T.ALLERGY}
    return token.retyped(T.CONCEPT, others) if others and taken else token


def _join_to_measure(settled: list[Token]) -> None:
    """Drop what stands idle between a measurement and its threshold: "NYHA class", "BMI of"."""
    end = len(settled)
    while end and (
        settled[end - 1].type in _BEFORE_VALUE
        or settled[end - 1].text.lower() in ("of", "from", "to", "total", "absolute", "in", "that")
    ):
        end -= 1
    if type_at(settled, end - 1) is T.MEASURE:
        del settled[end:]


def _with_bound_before_name(settled: list[Token], token: Token) -> Token:
    """Merge the two halves of "18.5 <= BMI < 30"."""
    if len(settled) < 3 or settled[-1].type not in (T.MEASURE, T.AGE_WORD) or len(token.value.bounds) > 1:
        return token
    bound = _mirrored(settled[-3], settled[-2])
    if bound is None or bound.operator[0] == token.value.bounds[0].operator[0]:
        return token
    del settled[-3:-1]
    last = token.value.bounds[0]
    return token._replace(value=Quantity((replace(bound, unit=bound.unit or last.unit), last)))


def _with_mirrored_bounds(tokens: list[Token]) -> list[Token]:
    """Put "class III or IV NYHA" and ">= 50% LVEF" in the usual order."""
    for index in range(len(tokens) - 1):
        if type_at(tokens, index) is T.QUANTITY and _is_on_a_scale(tokens, index + 1):
            del tokens[index + 1]  # "Below 21 on the MoCA".
        if index + 1 >= len(tokens):
            break
        first, second = tokens[index], tokens[index + 1]
        alone = type_at(tokens, index - 1) in (
            None,
            T.GRADE,
            T.WITH,
            T.OPENER,
            T.PREPOSITION,
            T.MODAL,
            T.PERSON,
            *JOINS,
        )
        unbounded = second.type is T.MEASURE and type_at(tokens, index + 2) is not T.QUANTITY
        if first.type is T.QUANTITY and not first.value.is_time and alone and unbounded:
            tokens[index : index + 2] = [second, merged([first, second], T.QUANTITY, first.value)]
    return tokens


def _mirrored(number: Token, sign: Token) -> Bound | None:
    signs = {"<": "<", "≤": "<=", "<=": "<=", ">": ">", "≥": ">=", ">=": ">="}
    if number.type is not T.QUANTITY or not number.value.is_bare or sign.text not in signs:
        return None
    operator = next(mirror for plain, mirror in MIRRORED.items() if plain == signs[sign.text])
    bound: Bound = number.value.bounds[0]
    return replace(bound, operator=operator)


def _opens_a_case(tokens: Tokens, index: int) -> bool:
    """ "For patients with diabetes, ..." is "if"."""
    is_for = tokens[index].text.lower() in ("for", "in") and type_at(tokens, index + 1) in (
        T.PERSON,
        T.COHORT,
        T.AGE_GROUP,
    )
    return is_for or (tokens[index].type is T.FOR_SEX and type_at(tokens, index + 1) is not T.COLON)


def _is_bare_period(tokens: Tokens, index: int) -> bool:
    if type_at(tokens, index) is not T.QUANTITY:
        return False
    quantity: Quantity = tokens[index].value
    return quantity.is_time and quantity.is_bare and not quantity.marker and quantity.anchor != "other"


def _with_sign_before_name(settled: list[Token], token: Token) -> Token:
    """ "A minimum weight of 50 kg"."""
    extreme = re.search(r"(min|max)imum$", settled[-2].text.lower()) if len(settled) > 1 else None
    if not extreme or settled[-1].type is not T.MEASURE or not token.value.is_bare:
        return token
    del settled[-2]
    return token._replace(
        value=Quantity((replace(token.value.bounds[0], operator=">=" if extreme[1] == "min" else "<="),))
    )


def _says_any_sort(tokens: Tokens, index: int) -> bool:
    """ "Of either type", "from any cause"."""
    link, sort = [token.text.lower() for token in tokens[index : index + 2]], type_at(tokens, index + 2)
    is_any = link[0] in ("of", "from", "due to") and link[-1] in ("any", "either", "whatever", "whichever")
    return (
        is_any
        and sort in (T.WORD, T.LABEL, T.GRADE)
        and type_at(tokens, index + 3) in (None, T.QUANTITY, *JOINS)
    )


def _is_on_a_scale(tokens: Tokens, index: int) -> bool:
    is_on = type_at(tokens, index + 1) is T.MEASURE and tokens[index].text.lower() in ("on", "in")
    return is_on and type_at(tokens, index - 2) is not T.MEASURE and not tokens[index - 1].value.is_time
