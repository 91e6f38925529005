"""Fold numbers, comparators and units into quantities, by the grammar in quantities.lark."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, Literal, cast

import lark
from lark.lexer import Lexer

from textmed.criteria.lexing.tokens import T, Token, Tokens, merged, type_at
from textmed.logic.tree import Operator

TIME_UNITS = ("hour", "day", "week", "month", "year")
OPPOSITE: dict[Operator, Operator] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "="}
MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}

_STARTS = frozenset({T.NUMBER, T.LOWER, T.UPPER, T.EQUAL, T.BETWEEN, T.OUTSIDE, T.WITHIN, T.FOR})
_LONGEST = 24
_HIGHEST_GRADE = 5
_FOR_GRADES: dict[str, Operator] = {"worse": ">", "no better": ">=", "no worse": "<="}


@dataclass(frozen=True, slots=True)
class Bound:
    operator: Operator
    readings: tuple[float, ...]  # More than one where the notation is ambiguous.
    unit: str = ""
    diastolic: float | None = None


@dataclass(frozen=True, slots=True)
class Quantity:
    bounds: tuple[Bound, ...]
    any_bound: bool = False  # Whether one bound suffices, as in "< 50 or > 400".
    marker: Literal["within", "for", "old"] | None = None
    # What a period is measured from: the screening, or another event such as an operation.
    anchor: Literal["screening", "other"] | None = None

    @property
    def is_time(self) -> bool:
        return self.bounds[0].unit in TIME_UNITS

    @property
    def is_bare(self) -> bool:
        return self.bounds[0].operator == "="


def fold_quantities(tokens: Tokens) -> list[Token]:
    folded: list[Token] = []
    index = 0
    while index < len(tokens):
        length, quantity = _longest_at(tokens, index) if tokens[index].type in _STARTS else (0, None)
        if quantity:
            folded.append(merged(tokens[index : index + length], T.QUANTITY, quantity))
        elif _opens_one_unit_of_time(tokens, index):
            length, one = 2, Bound("=", (1.0,), tokens[index + 1].value)
            folded.append(merged(tokens[index : index + 2], T.QUANTITY, Quantity((one,), marker="within")))
        else:
            length = 1
            folded.append(tokens[index])
        index += length
    return folded


def _longest_at(tokens: Tokens, start: int) -> tuple[int, Quantity | None]:
    symbols = []
    for token in tokens[start : start + _LONGEST]:
        name = "OF" if token.type is T.PREPOSITION and token.text == "of" else token.type.value
        if name not in _terminals():
            break
        symbols.append((name, token.value))
    for length in _complete_lengths(tuple(name for name, _ in symbols)):
        try:
            return length, _QuantityBuilder(visit_tokens=False).transform(_parser().parse(symbols[:length]))
        except lark.exceptions.VisitError as error:
            if not isinstance(error.orig_exc, _MismatchError):
                raise
    return 0, None


@lru_cache(maxsize=50_000)
def _complete_lengths(names: tuple[str, ...]) -> tuple[int, ...]:
    """The lengths of the prefixes that the grammar accepts, longest first."""
    lengths = []
    for length in range(1, len(names) + 1):
        try:
            _parser().parse([(name, "") for name in names[:length]])
            lengths.append(length)
        except lark.UnexpectedToken as error:
            if error.token.type != "$END":
                break
    return tuple(reversed(lengths))


@cache
def _parser() -> Any:
    return lark.Lark.open("quantities.lark", rel_to=__file__, parser="lalr", lexer=_AlreadyTyped)


class _AlreadyTyped(Lexer):
    """Hands Lark (terminal name, value) pairs in place of text."""

    def __init__(self, _settings: object) -> None:
        pass

    def lex(self, symbols: Iterable[tuple[str, Any]]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(name, value) for name, value in symbols)


@cache
def _terminals() -> frozenset[str]:
    return frozenset(symbol.name for rule in _parser().rules for symbol in rule.expansion if symbol.is_term)


class _MismatchError(Exception):
    """The words fit the grammar, but the numbers do not belong together."""


def _values(parts: list[Any], type_: T) -> list[Any]:
    return [part.value for part in parts if isinstance(part, lark.Token) and part.type == type_]


def _unit(scale: Any) -> str:
    return str(scale.value if isinstance(scale, lark.Token) else scale or "")


def _scaled(operator: Operator, readings: tuple[float, ...], scale: Any) -> Bound:
    unit = _unit(scale)
    if unit.startswith("% of "):
        return Bound(operator, tuple(number / 100 for number in readings), unit.removeprefix("% of "))
    return Bound(operator, readings, unit)


def _sharing_unit(first: Bound, second: Bound) -> tuple[Bound, Bound]:
    first, second = (
        replace(first, unit=first.unit or second.unit),
        replace(second, unit=second.unit or first.unit),
    )
    if (first.unit in TIME_UNITS) != (second.unit in TIME_UNITS):
        raise _MismatchError
    return first, second


def _size(bound: Bound) -> float:
    hours = dict(zip(TIME_UNITS, (1, 24, 168, 730, 8766), strict=True))
    return bound.readings[0] * hours.get(bound.unit, 1)


class _QuantityBuilder(lark.Transformer[lark.Token, Quantity]):
    def start(self, parts: list[Any]) -> Quantity:
        lead, extent, old = parts
        quantity = extent if isinstance(extent, Quantity) else Quantity((extent,))
        if lead is not None and lead.type == T.OUTSIDE:
            if len(quantity.bounds) != 2 or quantity.is_bare:
                raise _MismatchError
            outside = tuple(replace(bound, operator=OPPOSITE[bound.operator]) for bound in quantity.bounds)
            quantity = replace(quantity, bounds=outside, any_bound=not quantity.any_bound)
        elif lead is not None and old is None:
            return replace(quantity, marker=quantity.marker or lead.type.lower())
        return replace(quantity, marker="old") if old is not None else quantity

    def pair(self, parts: list[Any]) -> Quantity:
        lower, upper = sorted(_sharing_unit(*map(_bound, _ends(parts))), key=lambda b: b.operator[0] == "<")
        if lower.operator[0] == upper.operator[0]:
            raise _MismatchError
        comparable = lower.unit == upper.unit or lower.unit in TIME_UNITS
        # The numbers tell a range from its complement better than "and" and "or" do.
        outside = _size(lower) >= _size(upper) if comparable else bool(_values(parts, T.OR))
        if outside and not _bound(_ends(parts)[1]).unit and lower.unit and not _values(parts, T.OR):
            raise _MismatchError  # "Under 2 mg/dL and at least one fracture".
        return Quantity((lower, upper), outside, _age_marker(parts))

    def range(self, parts: list[Any]) -> Quantity:
        ends = _sharing_unit(*map(_bound, _ends(parts)))
        if ends[0].unit != ends[1].unit and ends[0].unit not in TIME_UNITS:
            raise _MismatchError
        low, high = sorted(ends, key=_size)
        if low.operator[0] == "<" or high.operator[0] == ">" or (low is not ends[0] and _size(low) >= 0):
            raise _MismatchError
        low = replace(low, operator=">=") if low.operator == "=" else low
        high = replace(high, operator="<=") if high.operator == "=" else high
        return Quantity((low, high), marker=_age_marker(parts))

    def bare(self, parts: list[Any]) -> Any:
        return parts[0]

    def choices(self, parts: list[Any]) -> Quantity:
        numbers = _values(parts[:-1], T.NUMBER)
        if len(numbers) == 2 and _values(parts, T.SLASH) and numbers[1][0] > 10:
            return Quantity((Bound("=", numbers[0], _unit(parts[-1]), numbers[1][0]),))
        if any(number[0] > 10 for number in numbers):
            raise _MismatchError
        return Quantity(tuple(_scaled("=", number, parts[-1]) for number in numbers), any_bound=True)

    def lower(self, parts: list[Any]) -> Quantity:
        threshold = _bound(_ends(parts)[0])
        bound = replace(threshold, operator=_operator(parts[0].value, threshold))
        return Quantity((bound,), marker=_age_marker(parts))

    upper = lower

    def equal(self, parts: list[Any]) -> Any:
        return parts[1]

    def open_ended(self, parts: list[Any]) -> Quantity:
        amount = parts[0]
        operator = _operator(parts[-2].value, amount)
        bound = replace(amount, operator=operator, unit=amount.unit or _unit(parts[-1]))
        return Quantity((bound,), marker="old" if _values(parts, T.OLD) else None)

    def pressure(self, parts: list[Any]) -> Bound:
        return Bound("=", parts[0].value, _unit(parts[3]), parts[2].value[0])

    def amount(self, parts: list[Any]) -> Bound:
        return _scaled("=", parts[0].value, parts[1])

    def limit(self, parts: list[Any]) -> Bound:
        return Bound("=", (1.0,) if parts[2] is None else parts[2].value, parts[0].value)

    def multiple(self, parts: list[Any]) -> str:
        if (units := _values(parts, T.UNIT)) and units != ["%"]:
            raise _MismatchError
        return f"{'% of ' if units else ''}{parts[-1].value or 'ULN'}"


def _ends(parts: list[Any]) -> list[Bound | Quantity]:
    return [part for part in parts if isinstance(part, Bound | Quantity)]


def _bound(end: Bound | Quantity) -> Bound:
    return end if isinstance(end, Bound) else end.bounds[0]


def _age_marker(parts: list[Any]) -> Literal["old"] | None:
    aged = (
        _values(parts, T.AGE_WORD)
        or _values(parts, T.OLD)
        or any(isinstance(part, Quantity) and part.marker for part in parts)
    )
    return "old" if aged else None


def _opens_one_unit_of_time(tokens: Tokens, index: int) -> bool:
    """ "In the past year", "during the month before"."""
    if type_at(tokens, index + 1) is not T.TIME:
        return False
    looks_back = index + 2 < len(tokens) and tokens[index + 2].text.lower().startswith(
        ("prior", "before", "preceding")
    )
    return tokens[index].type is T.WITHIN or (tokens[index].type is T.PREPOSITION and looks_back)


def _operator(cue: str, amount: Bound) -> Operator:
    """Grades rise as patients get worse; points, as on Karnofsky's scale, fall."""
    if cue not in _FOR_GRADES:
        return cast(Operator, cue)
    return _FOR_GRADES[cue] if amount.readings[0] <= _HIGHEST_GRADE else MIRRORED[_FOR_GRADES[cue]]
