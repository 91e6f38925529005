"""A tree as plain text that `read_logic` turns back into the same tree."""

import json

from textmed.logic.tree import (
    NORMAL_LIMITS,
    Age,
    And,
    Anyone,
    Ask,
    AtLeast,
    Compare,
    Has,
    Named,
    Node,
    Not,
    Or,
    Period,
    Result,
    Sex,
    Unread,
)


def print_logic(node: Node, *, ids: bool = True) -> str:
    def named(concept: Named) -> str:
        return f"{_quoted(concept.name)} [{concept.id}]" if ids else _quoted(concept.name)

    def operand(part: Node) -> str:
        text = print_logic(part, ids=ids)
        return f"({text})" if isinstance(part, And | Or) else text

    match node:
        case And(operands):
            return " and ".join(map(operand, operands))
        case Or(operands):
            return " or ".join(map(operand, operands))
        case AtLeast(operands, count):
            return f"at least {count} of ({', '.join(print_logic(part, ids=ids) for part in operands)})"
        case Not(negated):
            return f"not {operand(negated)}"
        case Has(concept, tense, period, role, excepting, route, worded):
            exceptions = excepting and f"except ({', '.join(map(named, excepting))})"
            taken = route and f"by {_quoted(route)} route"
            wording = worded and f"worded {_quoted(worded)}"
            return _spaced(
                role, named(concept), exceptions, taken, wording, tense, period and print_period(period)
            )
        case Compare(measurement, operator, value, unit, within):
            scale = f"x {unit}" if unit in NORMAL_LIMITS else unit
            return _spaced(named(measurement), operator, print_number(value), scale, _window(within))
        case Result(measurement, result, within):
            return _spaced(named(measurement), "is", _quoted(result), _window(within))
        case Age(operator, period):
            return f"age {operator} {print_period(period)}"
        case Sex(sex):
            return f"sex is {sex}"
        case Unread(words):
            return f"unread {_quoted(words)}"
        case Ask(words):
            return f"ask {_quoted(words)}"
        case Anyone():
            return "anyone"


def print_number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def print_period(period: Period) -> str:
    return f"{print_number(period.amount)} {period.unit}{'' if period.amount == 1 else 's'}"


def _window(within: Period | None) -> str:
    return f"within {print_period(within)}" if within else ""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _spaced(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)
