"""What a screening and a funnel return."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias

from textmed.logic.protocol import Criterion

Status: TypeAlias = Literal["likely", "review", "ineligible"]
Outcome: TypeAlias = Literal["pass", "fail", "unknown"]


@dataclass(frozen=True, slots=True)
class Record:
    """An entry of the chart, in the source's own words."""

    date: date | None
    system: str
    code: str
    display: str


@dataclass(frozen=True, slots=True)
class Verdict:
    criterion: Criterion
    verdict: Outcome
    evidence: str
    records: tuple[Record, ...]


@dataclass(frozen=True, slots=True)
class Screening:
    trial: str
    patient: str
    status: Status
    support: float  # How much of the protocol the record supports, from 0 to 1.
    as_of: date
    age: int | None
    sex: str | None
    verdicts: tuple[Verdict, ...]


@dataclass(frozen=True, slots=True)
class FunnelStep:
    criterion: Criterion
    passed: int
    failed: int
    unknown: int
    remaining: int  # Not rejected by this criterion or any before it.
    confirmed: int  # Of those, the ones who so far have only questions for the visit left.
    gain_if_dropped: int  # Rejected by this criterion alone.


@dataclass(frozen=True, slots=True)
class MissingTest:
    name: str
    settles: int  # Candidates for whom a result could decide a criterion that is now unknown.
    completes: int  # Candidates who need only a good result to be likely.


@dataclass(frozen=True, slots=True)
class Funnel:
    trial: str
    patients: int
    steps: tuple[FunnelStep, ...]
    missing_tests: tuple[MissingTest, ...]  # The most useful first.

    @property
    def confirmed(self) -> int:
        return self.steps[-1].confirmed

    @property
    def possible(self) -> int:
        return self.steps[-1].remaining
