"""One item of a list: its heads, the words that link them, and its parentheses."""

import re
from itertools import pairwise
from typing import Literal, cast

from textmed.criteria.lexing.tokens import (
    DEMOGRAPHICS,
    FINDINGS,
    HEADS,
    JOINS,
    T,
    Token,
    Tokens,
    contains,
    find,
    trimmed,
    type_at,
    words,
)
from textmed.criteria.reading.asides import read_aside
from textmed.criteria.reading.findings import read_finding
from textmed.criteria.reading.leads import read_lead
from textmed.criteria.reading.measures import read_measure
from textmed.criteria.reading.scope import Scope, between, bounded, present, unknown
from textmed.criteria.reading.thresholds import read_age
from textmed.criteria.reading.timing import is_period
from textmed.logic.build import all_of, negate
from textmed.logic.tree import Age, Ask, Node, Period, Sex
from textmed.vocabulary import Course

SAYS_NOTHING = frozenset(
    {T.PERSON, T.OPENER, T.WITH, T.RELATIVE, T.EITHER, T.BOTH, T.MODAL, T.ANCHOR, T.FOLLOWING, T.DASH, *JOINS}
    | {T.AGE_WORD, T.COLON, T.STOP}
)
_ANOTHER_SUBJECT = (T.CHANGER, T.ASK, T.FAMILY, T.COHORT)
_OF_WOMEN = re.compile(r"pregnan|breast.?feed|lactat|nursing(?! (home|facilit|care))|menopaus", re.IGNORECASE)
_OF_MEN_TOO = re.compile(
    r"partner|father|\bm[ae]n\b|\bmales?\b|sperm|spouse|\bnot?\b|\bnon|contracep|avoid", re.I
)
_YOUNG_OR_OLD = {"young": Period(30, "year"), "old": Period(45, "year")}  # By the widest use of the words.
_ADULT = Period(18, "year")
_PAST_CHILDBEARING = Period(60, "year")


@bounded
def read_phrase(tokens: Tokens, scope: Scope) -> Node | None:
    if (ignored := find(tokens, (T.REGARDLESS,))) is not None:
        tokens = [*tokens[:ignored], *filter(is_period, tokens[ignored:])]
    tokens = trimmed(tokens, JOINS - {T.OR})
    if (guard := find(tokens, (T.FOR_SEX,))) is not None and contains(tokens, *FINDINGS, T.AGE, T.LIST):
        rest = read_phrase([*tokens[:guard], *tokens[guard + 1 :]], scope)
        sex = _sex(tokens[guard])
        return rest and scope.one([negate(sex) if scope.wanted else sex, rest])
    if (link := _first_link(tokens)) is not None:
        return _read_linked(tokens, link, scope)
    if tokens and tokens[-1].type is T.LIST:
        return read_lead(tokens[:-1], tokens[-1], scope)
    if (aside := find(tokens, (T.GROUP,))) is not None:
        rest_of_phrase = [*tokens[:aside], *tokens[aside + 1 :]]
        return read_aside(rest_of_phrase, tokens[aside], scope, read_phrase)
    return _read_heads(tokens, scope)


def _first_link(tokens: Tokens) -> int | None:
    """Where a second statement about the patient begins: "diabetes | with obesity | on metformin"."""
    head: Token | None = None
    plain = True  # Nothing since the head that the link could belong to instead.
    content = False
    for index, token in enumerate(tokens):
        if token.type in (*_ANOTHER_SUBJECT, T.PLAN, T.NOT) and head is None:
            return None
        if token.type in (T.WITH, T.WITHOUT) and content and (plain or type_at(tokens, index + 1) is T.LIST):
            return index
        if head and plain and _starts_statement(tokens, index, head):
            return index
        if token.type in HEADS and plain:
            head = token
        elif token.type in (T.JUDGEMENT, T.PLAN, T.CHANGER, T.ASK, T.NOT, T.RELATIVE) and content:
            plain = plain and token.type is T.JUDGEMENT and token.value != "clause"
        elif token.type is T.PREPOSITION and head and head.type in FINDINGS:
            plain = plain and type_at(tokens, index + 1) in (T.MEASURE, T.QUANTITY, T.AGE)
        content = content or token.type in HEADS or token.type in (T.WORD, T.LABEL)
    return None


def _starts_statement(tokens: Tokens, index: int, head: Token) -> bool:
    token, rest = tokens[index], tokens[index + 1 :]
    if head.type in DEMOGRAPHICS:
        return token.type in (T.RELATIVE, T.NOT, T.OPENER, T.DIAGNOSED, T.USE) and bool(rest)
    if token.type is T.MEASURE:
        is_one_name = head.type is T.MEASURE and not contains(tokens[:index], T.QUANTITY, T.CASES, T.NORMAL)
        return not is_one_name and type_at(rest, 0) in (T.QUANTITY, T.CASES, T.OUTCOME)
    if token.type is T.CONCEPT:
        return head.type is not T.CONCEPT and tokens[index - 1].type is not T.PREPOSITION and (
            head.type is T.RESULT or contains(tokens[:index], T.QUANTITY, T.CASES)
            or tokens[index - 1].type is T.OUTCOME
        )  # fmt: skip
    cues = [token, *rest[: find(rest, FINDINGS)]]
    if not contains(rest, *FINDINGS) or contains(cues, T.WORD, T.PREPOSITION, T.PLAN, T.JUDGEMENT, T.LABEL):
        return False
    takes = contains(cues, T.USE) and token.type in (T.USE, T.NOW, T.NOT, T.PAST, T.RELATIVE)
    return takes or token.text.lower() == "who"


def _read_linked(tokens: Tokens, link: int, scope: Scope) -> Node | None:
    left, right = tokens[:link], list(tokens[link:])
    if right[0].type is T.WITHOUT:
        right[0] = right[0].retyped(T.NOT)
    if right[0].type in (T.WITH, T.NOT):  # "Women with children" are not children.
        right = [token.retyped(T.CHANGER) if token.type in (T.SEX, T.AGE_GROUP) else token for token in right]
    is_event = any(token.type is T.CONCEPT and token.value[0].course is Course.EVENT for token in left)
    window = [token for token in right[-1:] if is_event and is_period(token)]
    first = read_phrase(left, scope.sharing(window))
    second = (scope.alone() if contains(left, *FINDINGS, T.WORD, T.LABEL) else scope).read(right)
    if (
        second
        and scope.wanted
        and not contains(left, *HEADS)
        and (contains(left, T.PREPOSITION, T.QUANTITY, T.GROUP) or _acts_on_people(left))
    ):
        second = scope.soften(second, right)  # There is no telling what this "with" belongs to.
    return all_of(parts) if (parts := present([first, second])) else None


def _read_heads(tokens: Tokens, scope: Scope) -> Node | None:
    whole_words = [token.retyped(T.WORD) if token.value == "word" else token for token in tokens]
    other_subject = find(whole_words, (*_ANOTHER_SUBJECT, T.PLAN, T.PREPOSITION))
    is_own = [
        token.type in DEMOGRAPHICS
        and (other_subject is None or index < other_subject or _only_prepositions(tokens[:index], token))
        and type_at(tokens, index + 1) is not T.CHANGER
        and not (token.type is not T.AGE and scope.wanted and contains(tokens[index + 1 : index + 3], T.WORD))
        for index, token in enumerate(tokens)
    ]
    if contains(scope.shared, *_ANOTHER_SUBJECT):
        is_own = [False] * len(tokens)
    has_age = contains(tokens, T.AGE)
    parts = [
        read_demographic(token, scope)
        for token, own in zip(tokens, is_own, strict=True)
        if own and not (has_age and token.type is T.AGE_GROUP)
    ]
    rest = [token for token, own in zip(tokens, is_own, strict=True) if not own]
    content = [token for token in rest if token.type not in SAYS_NOTHING]
    head = find(rest, FINDINGS)
    if head is not None and rest[head].type is T.CONCEPT:
        parts.append(_of_women(read_finding(rest, head, scope), scope))
    elif head is not None:
        parts.append(read_measure(rest, head, scope))
    elif any(token.type not in (T.PREPOSITION, T.NOW) for token in content):
        planned = [token for token in scope.shared if token.type in (T.PLAN, T.JUDGEMENT, T.ALLERGY)]
        about = unknown(content)
        is_question = planned or contains(content, T.ALLERGY, T.FAMILY)
        parts.append(_of_women(Ask(words(content)) if is_question else about, scope))
    return all_of(parts) if parts else None


def _only_prepositions(before: Tokens, token: Token) -> bool:
    return token.type in (T.AGE, T.FERTILE) and not contains(before, *_ANOTHER_SUBJECT, T.PLAN, T.WORD)


def read_demographic(token: Token, scope: Scope) -> Node:
    if token.type is T.SEX:
        return _sex(token)
    if token.type is T.FERTILE:
        return all_of([Sex("female"), Age("<", _PAST_CHILDBEARING), Ask(token.text)])
    if token.type is T.AGE:
        return read_age(token, scope) or unknown([token])
    if token.value in ("young", "old"):
        return all_of(
            [Age("<=" if token.value == "young" else ">=", _YOUNG_OR_OLD[token.value]), unknown([token])]
        )
    # Trials draw the line anywhere from 16 to 21.
    if token.value == "adult":
        return between(Age(">=", _ADULT), Age(">=", Period(16, "year")), [token])
    return between(Age("<", _ADULT), Age("<=", Period(21, "year")), [token])


def _of_women(node: Node, scope: Scope) -> Node:
    """No man need be asked whether he plans a pregnancy."""
    text = getattr(node, "words", "")
    if scope.wanted or not _OF_WOMEN.search(text) or _OF_MEN_TOO.search(text):
        return node
    return all_of([Sex("female"), node])


def _sex(token: Token) -> Node:
    return Sex(cast(Literal["female", "male"], token.value))


def _acts_on_people(tokens: Tokens) -> bool:
    """ "Therapists treating patients"."""
    return any(
        verb.type is T.WORD and verb.text.endswith("ing") and whom.type is T.PERSON
        for verb, whom in pairwise(tokens)
    )
