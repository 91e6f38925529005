"""The words of a criterion, each with the part that it plays."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple


class T(StrEnum):
    """Token types. Those that stand for fixed wording are listed with it in cues.txt."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    WORD = auto()
    FILLER = auto()
    LABEL = auto()
    # What a phrase can be about.
    CONCEPT = auto()
    MEASURE = auto()
    RESULT = auto()
    SEX = auto()
    AGE = auto()
    AGE_GROUP = auto()
    FERTILE = auto()
    # The parts of a quantity, and the whole.
    NUMBER = auto()
    UNIT = auto()
    TIME = auto()
    TIMES = auto()
    LIMIT = auto()
    NORMAL = auto()
    ABNORMAL = auto()
    LOWER = auto()
    UPPER = auto()
    EQUAL = auto()
    OR_BEYOND = auto()
    BETWEEN = auto()
    OUTSIDE = auto()
    TO = auto()
    DASH = auto()
    WITHIN = auto()
    FOR = auto()
    OLD = auto()
    AGE_WORD = auto()
    AGO = auto()
    ANCHOR = auto()
    GRADE = auto()
    QUANTITY = auto()
    CASES = auto()
    # Modifiers.
    PERSON = auto()
    OPENER = auto()
    PAST = auto()
    NOW = auto()
    USE = auto()
    DIAGNOSED = auto()
    ROUTE = auto()
    ALLERGY = auto()
    FAMILY = auto()
    QUALIFIER = auto()
    JUDGEMENT = auto()
    CHANGER = auto()
    PLAN = auto()
    ASK = auto()
    COHORT = auto()
    FOR_SEX = auto()
    METHOD = auto()
    OUTCOME = auto()
    # Structure.
    NOT = auto()
    NOT_AFTER = auto()
    NON = auto()
    AND = auto()
    OR = auto()
    BUT = auto()
    COMMA = auto()
    SLASH = auto()
    SEMICOLON = auto()
    EITHER = auto()
    BOTH = auto()
    FOLLOWING = auto()
    WITH = auto()
    WITHOUT = auto()
    REGARDLESS = auto()
    RELATIVE = auto()
    PREPOSITION = auto()
    EXCEPT = auto()
    IF = auto()
    MODAL = auto()
    INCLUDING = auto()
    DEFINED = auto()
    FORBID = auto()
    PERMIT = auto()
    COLON = auto()
    STOP = auto()
    OPEN = auto()
    CLOSE = auto()
    GROUP = auto()  # A parenthesis; its value is the tokens inside.
    LIST = auto()  # What a colon or a nested list introduces; its value is the tokens of each entry.


JOINS = frozenset({T.AND, T.OR, T.BUT, T.COMMA, T.SLASH, T.SEMICOLON})
DEMOGRAPHICS = frozenset({T.SEX, T.AGE, T.AGE_GROUP, T.FERTILE})
FINDINGS = frozenset({T.CONCEPT, T.MEASURE, T.RESULT})
HEADS = FINDINGS | DEMOGRAPHICS


class Token(NamedTuple):
    type: T
    start: int
    end: int
    source: str
    value: Any = None

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def retyped(self, type_: T, value: Any = None) -> "Token":
        return Token(type_, self.start, self.end, self.source, value)

    def __repr__(self) -> str:
        return f"{self.type}:{self.text!r}"


Tokens = Sequence[Token]


def merged(tokens: Tokens, type_: T, value: Any = None) -> Token:
    """One token over the stretch of text from the first of `tokens` to the last."""
    own = [token for token in tokens if token.source is tokens[0].source]
    return Token(type_, min(t.start for t in own), max(t.end for t in own), own[0].source, value)


def words(tokens: Tokens) -> str:
    return merged(tokens, T.WORD).text.strip(" ,;:") if tokens else ""


def find(tokens: Tokens, types: Collection[T], start: int = 0) -> int | None:
    for index in range(start, len(tokens)):
        if tokens[index].type in types:
            return index
    return None


def contains(tokens: Iterable[Token], *types: T) -> bool:
    return any(token.type in types for token in tokens)


def type_at(tokens: Tokens, index: int) -> T | None:
    return tokens[index].type if 0 <= index < len(tokens) else None


def trimmed(tokens: Tokens, types: Collection[T] = JOINS) -> list[Token]:
    kept = [index for index, token in enumerate(tokens) if token.type not in types]
    return list(tokens[kept[0] : kept[-1] + 1]) if kept else []


def split_at(tokens: Tokens, type_: T) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.type is type_:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]
