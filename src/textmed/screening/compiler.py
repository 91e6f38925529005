"""Compile a protocol to one set-based query. SQL's NULL is the unknown of three-valued logic."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from textmed.logic.build import leaves
from textmed.logic.protocol import Criterion, Protocol
from textmed.logic.tree import (
    Age,
    And,
    Answerable,
    Anyone,
    Ask,
    AtLeast,
    Compare,
    Has,
    Leaf,
    Node,
    Not,
    Or,
    Result,
    Role,
    Sex,
)
from textmed.screening import sql
from textmed.screening.charts import Charts
from textmed.screening.findings import Findings
from textmed.screening.measurements import Measurements
from textmed.screening.settings import Settings
from textmed.screening.wording import with_worded_records

UNKNOWN = "CAST(NULL AS BOOLEAN)"
# Given a leaf, whether it is wanted, and its SQL: the SQL to use, as in "suppose the visit goes well".
Supposition = Callable[[Leaf, bool, str], str]


def as_recorded(_leaf: Leaf, _wanted: bool, truth: str) -> str:
    return truth


def visit_goes_well(leaf: Leaf, wanted: bool, truth: str) -> str:
    is_question = isinstance(leaf, Ask) or (isinstance(leaf, Has) and leaf.role is Role.RELATIVE)
    return f"COALESCE({truth}, {str(wanted).upper()})" if is_question else truth


class CompiledProtocol:
    def __init__(self, protocol: Protocol, charts: Charts, settings: Settings) -> None:
        self.criteria = with_worded_records(protocol, charts).criteria
        self._settings = settings
        self.topic = protocol.topic
        trees = [criterion.requirement for criterion in self.criteria] + ([self.topic] if self.topic else [])
        answerable = [
            (leaf, wanted) for tree in trees for leaf, wanted in leaves(tree) if isinstance(leaf, Answerable)
        ]
        self._columns = {leaf: f"c{number}" for number, leaf in enumerate(dict.fromkeys(answerable))}
        conditions = list(dict.fromkeys(leaf for leaf, _ in answerable if isinstance(leaf, Has)))
        self.findings = Findings(conditions, charts, settings)
        tests = [(leaf, wanted) for leaf, wanted in self._columns if isinstance(leaf, Compare | Result)]
        self.measurements = Measurements(tests, charts, settings)
        self._sources = [*self.findings.queries(), *self.measurements.queries()]

    def query(self, select: str, patients: Iterable[int] | None = None) -> str:
        """`select` may read `truths`, which has a row for each patient and a column for each condition."""
        as_of = self._settings.as_of
        people = sql.template("people").format(
            as_of=f"DATE '{as_of.isoformat()}'"
            if isinstance(as_of, date)
            else "COALESCE(last_record, CURRENT_DATE)",
            chosen="TRUE" if patients is None else sql.among("patient", patients),
        )
        columns = "".join(f", {self._truth(*leaf)} AS {column}" for leaf, column in self._columns.items())
        truths = (
            f"truths AS (SELECT people.*{columns} FROM people"
            " LEFT JOIN found ON found.patient = people.patient"
            " LEFT JOIN measured ON measured.patient = people.patient)"
        )
        return "WITH " + ",\n".join([people, *self._sources, truths]) + f"\n{select}"

    def verdicts(self, suppose: Supposition = as_recorded) -> list[str]:
        """For each criterion, SQL over `truths` that is true of a pass and false of a fail."""
        own = [self.expression(criterion.requirement, suppose) for criterion in self.criteria]
        return [
            self._unless_in_another_cohort(criterion, own, verdict)
            for criterion, verdict in zip(self.criteria, own, strict=True)
        ]

    def expression(self, node: Node, suppose: Supposition = as_recorded, wanted: bool = True) -> str:
        if isinstance(node, Not):
            return f"(NOT {self.expression(node.operand, suppose, not wanted)})"
        if not isinstance(node, And | Or | AtLeast):
            recorded = self._columns[node, wanted] if isinstance(node, Answerable) else None
            return suppose(node, wanted, recorded or ("TRUE" if isinstance(node, Anyone) else UNKNOWN))
        operands = [self.expression(operand, suppose, wanted) for operand in node.operands]
        if not isinstance(node, AtLeast):
            return joined("AND" if isinstance(node, And) else "OR", operands)
        surely, possibly = (
            count_true(f"{each} {test}" for each in operands) for test in ("IS TRUE", "IS NOT FALSE")
        )
        return f"({sql.three_valued(f'{surely} >= {node.count}', f'{possibly} < {node.count}')})"

    def _unless_in_another_cohort(self, criterion: Criterion, own: Sequence[str], verdict: str) -> str:
        """All of "this, or another cohort" hold exactly when some cohort's criteria all hold."""
        if criterion.cohort is None:
            return verdict
        others: dict[str, list[str]] = {}
        for other, other_verdict in zip(self.criteria, own, strict=True):
            if other.cohort not in (None, criterion.cohort):
                others.setdefault(str(other.cohort), []).append(other_verdict)
        # Where only one cohort is named, there is another that the text leaves unnamed.
        return joined("OR", [verdict, *([joined("AND", each) for each in others.values()] or [UNKNOWN])])

    def _truth(self, leaf: Answerable, wanted: bool) -> str:
        match leaf:
            case Has():
                return self.findings.truth(leaf, wanted)
            case Compare() | Result():
                return self.measurements.truth((leaf, wanted))
            case Sex(sex):
                return f"people.sex = '{'female' if sex == 'female' else 'male'}'"
            case Age():
                return _age(leaf)


def joined(word: str, operands: Sequence[str]) -> str:
    return f"({f' {word} '.join(operands)})" if operands else "TRUE"


def count_true(conditions: Iterable[str]) -> str:
    return total(f"CASE WHEN {condition} THEN 1 ELSE 0 END" for condition in conditions)


def total(terms: Iterable[str]) -> str:
    """A balanced sum, since engines limit how deep an expression may be."""
    listed = list(terms)
    if len(listed) < 2:
        return listed[0] if listed else "0"
    return f"({total(listed[: len(listed) // 2])} + {total(listed[len(listed) // 2 :])})"


def _age(age: Age) -> str:
    amount, unit = age.period.amount, age.period.unit
    if unit == "year" and amount % 1:
        amount, unit = amount * 12, "month"

    def has_completed(units: int) -> str:
        span = f"INTERVAL '{units * 7}' DAY" if unit == "week" else f"INTERVAL '{units}' {unit.upper()}"
        reached = sql.three_valued(
            f"people.born_latest + {span} <= people.as_of", f"people.born_earliest + {span} > people.as_of"
        )
        return f"({reached})"

    at_least, more_than = has_completed(math.ceil(amount)), has_completed(math.floor(amount) + 1)
    return {
        ">=": at_least,
        ">": more_than,
        "<": f"NOT {at_least}",
        "<=": f"NOT {more_than}",
        "=": f"{at_least} AND NOT {more_than}",
    }[age.operator]
