"""The logic tree: what a criterion says about a patient, in three-valued logic."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeAlias

Operator: TypeAlias = Literal["<", "<=", "=", ">=", ">"]
TimeUnit: TypeAlias = Literal["day", "week", "month", "year"]

DAYS_IN: dict[TimeUnit, float] = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
# Multiples of the upper and the lower limit of normal stand where a unit would.
NORMAL_LIMITS = ("ULN", "LLN")
FIRST_DEGREE = "first-degree"  # As `worded`, of a relative's record: a parent, sibling or child.
_LONGEST_PERIOD_IN_YEARS = 1000


@dataclass(frozen=True, slots=True)
class Period:
    amount: float
    unit: TimeUnit

    def __post_init__(self) -> None:
        if not 0 <= self.days <= _LONGEST_PERIOD_IN_YEARS * DAYS_IN["year"]:
            raise ValueError(f"a period lies between 0 and {_LONGEST_PERIOD_IN_YEARS} years")

    @property
    def days(self) -> float:
        return self.amount * DAYS_IN[self.unit]


@dataclass(frozen=True, slots=True)
class Named:
    """A concept of the vocabulary, with the name that people read."""

    id: str
    name: str


class Role(StrEnum):
    PATIENT = "has"
    ALLERGY = "allergic to"
    RELATIVE = "relative has"


class Tense(StrEnum):
    UNSTATED = ""  # A present record counts; one that has ended is a question.
    EVER = "ever"
    NOW = "now"
    WITHIN = "within"
    BEGUN_BEFORE = "since at least"
    THROUGHOUT = "throughout"

    @property
    def takes_period(self) -> bool:
        return self in (Tense.WITHIN, Tense.BEGUN_BEFORE, Tense.THROUGHOUT)


@dataclass(frozen=True, slots=True)
class Has:
    """The chart holds a diagnosis, drug, procedure, device or allergy."""

    concept: Named
    tense: Tense = Tense.UNSTATED
    period: Period | None = None
    role: Role = Role.PATIENT
    excepting: tuple[Named, ...] = ()
    route: str | None = None
    worded: str | None = None  # Only records whose own name has these words, such as "severe".

    def __post_init__(self) -> None:
        if self.tense.takes_period != (self.period is not None):
            raise ValueError("'within', 'since at least' and 'throughout' take a period, and no others do")


@dataclass(frozen=True, slots=True)
class Compare:
    """The latest value of a measurement against a threshold."""

    measurement: Named
    operator: Operator
    value: float
    unit: str = ""
    within: Period | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.value):
            raise ValueError("a threshold is a finite number")


@dataclass(frozen=True, slots=True)
class Result:
    """The latest coded result of a test."""

    measurement: Named
    result: str
    within: Period | None = None


@dataclass(frozen=True, slots=True)
class Age:
    """Age in completed units."""

    operator: Operator
    period: Period


@dataclass(frozen=True, slots=True)
class Sex:
    sex: Literal["female", "male"]


@dataclass(frozen=True, slots=True)
class Unread:
    """Words that were not understood. Always unknown."""

    words: str


@dataclass(frozen=True, slots=True)
class Ask:
    """What no record answers: a question for the visit. Always unknown."""

    words: str


@dataclass(frozen=True, slots=True)
class Anyone:
    """True of every patient."""


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Node"


@dataclass(frozen=True, slots=True)
class _Junction:
    operands: tuple["Node", ...]

    def __post_init__(self) -> None:
        if len(self.operands) < 2:
            raise ValueError("'and', 'or' and 'at least' join two or more conditions")


@dataclass(frozen=True, slots=True)
class And(_Junction):
    pass


@dataclass(frozen=True, slots=True)
class Or(_Junction):
    pass


@dataclass(frozen=True, slots=True)
class AtLeast(_Junction):
    count: int

    def __post_init__(self) -> None:
        if not 1 < self.count < len(self.operands):
            raise ValueError("'at least' one is 'or', and all of them is 'and'")


Answerable: TypeAlias = Has | Compare | Result | Age | Sex
Leaf: TypeAlias = Answerable | Unread | Ask | Anyone
Node: TypeAlias = Leaf | Not | And | Or | AtLeast
