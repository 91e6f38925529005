"""A trial as its source states it, before any criterion is read."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class AgeLimit:
    amount: float
    unit: Literal["year", "month", "week", "day", "hour", "minute"]


@dataclass(frozen=True, slots=True)
class Trial:
    id: str
    eligibility: str
    title: str = ""
    summary: str = ""
    status: str | None = None  # API v2's spelling, such as RECRUITING.
    phases: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    interventions: tuple[str, ...] = ()
    minimum_age: AgeLimit | None = None
    maximum_age: AgeLimit | None = None
    sex: Literal["female", "male"] | None = None
    accepts_healthy_volunteers: bool | None = None
