"""A measurement or an age, and the quantity after it, as comparisons."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Literal, cast

from textmed.criteria.lexing.cases import Cases
from textmed.criteria.lexing.quantities import Bound, Quantity
from textmed.criteria.lexing.tokens import T, Token
from textmed.criteria.reading.scope import Scope, between, present
from textmed.logic.build import all_of, any_of, negate
from textmed.logic.tree import NORMAL_LIMITS, Age, Compare, Has, Named, Node, Period, Sex, TimeUnit
from textmed.vocabulary.measurements import Measurement, measurement
from textmed.vocabulary.units import conversion, infer_unit

_HIGHEST_GRADE = 10
_HIGHEST_MULTIPLE_OF_NORMAL = 100


def read_age(token: Token, scope: Scope) -> Node | None:
    node = _read_cases(token, lambda quantity: _joined(quantity, _age), scope)
    if node and re.search(r"(?<![a-z])(hours?|hrs?|h)\b", token.text, re.IGNORECASE):
        if not isinstance(node, Age):
            return None
        # A birth date has no hour: only a day or more from the limit is certain.
        early, late = (Period(max(0, node.period.amount + days), "day") for days in (-1, 1))
        strict, loose = (early, late) if node.operator[0] == "<" else (late, early)
        return between(replace(node, period=strict), replace(node, period=loose), [token])
    return node


def read_threshold(measured: Measurement, token: Token, within: Period | None, scope: Scope) -> Node | None:
    return _read_cases(token, lambda quantity: _comparison(measured, quantity, within, scope), scope)


def period_of(bound: Bound) -> Period | None:
    amount = bound.readings[0]
    try:
        if bound.unit == "hour":
            return Period(math.ceil(amount / 24), "day")
        return Period(amount, cast(TimeUnit, bound.unit or "year"))
    except ValueError:
        return None


def _read_cases(token: Token, read: Callable[[Quantity], Node | None], scope: Scope) -> Node | None:
    if not isinstance(token.value, Cases):
        return read(token.value)
    cases = present(map(read, token.value.quantities))
    if len(cases) < len(token.value.quantities):
        return None
    if not token.value.sexes:
        strict, loose = _strictest_and_loosest(cases)
        condition = scope.alone(wanted=False).read(token.value.condition)
        if isinstance(condition, Has):
            chosen = (all_of([negate(condition), cases[0]]), all_of([condition, cases[1]]))
            return any_of([strict, *chosen])
        return between(strict, loose, [token.retyped(T.WORD)])
    sexes = cast(tuple[Literal["female", "male"], ...], token.value.sexes)
    return any_of(all_of([Sex(sex), case]) for sex, case in zip(sexes, cases, strict=True))


def _joined(quantity: Quantity, read: Callable[[Bound], Node | None]) -> Node | None:
    nodes = present(map(read, quantity.bounds))
    if len(nodes) < len(quantity.bounds):
        return None
    return any_of(nodes) if quantity.any_bound else all_of(nodes)


def _age(bound: Bound) -> Node | None:
    # A lone number is nearly always a limit that lost its sign.
    period = None if bound.operator == "=" else period_of(bound)
    return Age(bound.operator, period) if period else None


def _comparison(
    measured: Measurement, quantity: Quantity, within: Period | None, scope: Scope
) -> Node | None:
    if measured.id == "TM:blood_pressure":
        return _blood_pressure(measured, quantity, within, scope)
    if measured.members:
        members = [_comparison(measurement(member), quantity, within, scope) for member in measured.members]
        return None if None in members else scope.each(present(members))
    if quantity.marker == "within" and len(quantity.bounds) == 1 and quantity.bounds[0].unit == "ULN":
        quantity = Quantity((Bound("<=", quantity.bounds[0].readings, "ULN"),))
    for meant in (measured, *map(measurement, measured.variants)):
        if node := _joined(quantity, lambda bound: _compare(meant, bound, quantity, within)):  # noqa: B023
            return node
    return None


def _blood_pressure(
    pair: Measurement, quantity: Quantity, within: Period | None, scope: Scope
) -> Node | None:
    bound = quantity.bounds[0]
    if len(quantity.bounds) > 1 or bound.diastolic is None:
        return None
    halves = [
        Bound(bound.operator, bound.readings, bound.unit),
        Bound(bound.operator, (bound.diastolic,), bound.unit),
    ]
    nodes = present(
        _compare(measurement(member), half, quantity, within)
        for member, half in zip(pair.members, halves, strict=True)
    )
    if len(nodes) < len(halves):
        return None
    # Either number makes a pressure too high or too low; it takes both to keep it in bounds.
    keeps_in_bounds = scope.wanted and (bound.operator[0] == "<") == (bound.readings[0] > 110)
    return all_of(nodes) if keeps_in_bounds else any_of(nodes)


def _compare(measured: Measurement, bound: Bound, quantity: Quantity, within: Period | None) -> Node | None:
    if bound.diastolic not in (None, measured.plausible[1]):  # "24/30" is a score out of 30.
        return None
    if bound.operator == "=" and not (measured.ordinal and measured.plausible[1] <= _HIGHEST_GRADE):
        return None
    name = Named(measured.id, measured.name)
    if bound.unit in NORMAL_LIMITS:
        sensible = 0 < bound.readings[0] <= _HIGHEST_MULTIPLE_OF_NORMAL
        return Compare(name, bound.operator, bound.readings[0], bound.unit, within) if sensible else None
    lowest, highest = _sensible_thresholds(measured)
    for value in bound.readings:
        unit = bound.unit or _unstated_unit(measured, value, quantity)
        scale = None if unit is None else conversion(measured, unit)
        if unit is not None and scale and lowest <= value * scale[0] + scale[1] <= highest:
            return Compare(name, bound.operator, value, unit, within)
    return None


def _unstated_unit(measured: Measurement, value: float, quantity: Quantity) -> str | None:
    """The customary unit, which the two ends of a range must agree on."""
    others = {infer_unit(measured, bound.readings[0]) for bound in quantity.bounds[1:]} - {None}
    unit = infer_unit(measured, value)
    return unit if len(others | {unit}) == 1 else None


@cache
def _sensible_thresholds(measured: Measurement) -> tuple[float, float]:
    """Outside these, the unit was mistyped: "neutrophils > 1,500/mL"."""
    lowest, highest = measured.plausible
    customary = [
        end * scale[0] + scale[1]
        for unit, *ends in measured.customary_units
        if (scale := conversion(measured, unit))
        for end in ends
    ]
    return max(lowest, min(customary) / 20) if customary and min(customary) > 0 else lowest, highest


def _strictest_and_loosest(cases: list[Node]) -> tuple[Node, Node]:
    limits = [case for case in cases if isinstance(case, Compare) and case.operator != "="]
    if len(limits) < len(cases) or len({(limit.operator[0], limit.unit) for limit in limits}) > 1:
        return all_of(cases), any_of(cases)
    ordered = sorted(limits, key=lambda limit: limit.value, reverse=limits[0].operator[0] == ">")
    return ordered[0], ordered[-1]
