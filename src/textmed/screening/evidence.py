"""Say in words which records a verdict rests on."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from textmed.facts import Database, Term
from textmed.logic.build import leaves
from textmed.logic.protocol import Criterion
from textmed.logic.tree import NORMAL_LIMITS, Age, Anyone, Ask, Compare, Has, Result, Role, Sex, Unread
from textmed.screening.charts import Charts
from textmed.screening.compiler import CompiledProtocol
from textmed.screening.derived import DERIVATIONS
from textmed.screening.findings import Flag
from textmed.screening.measurements import HUGE
from textmed.screening.results import Record
from textmed.vocabulary.measurements import measurement
from textmed.vocabulary.units import conversion

_MOST_RECORDS = 3
_SURE_OR_MAYBE = int(Flag.SURE | Flag.MAYBE)
_FINDINGS = f"""
    SELECT patient, slot, term, CAST(start AS DATE), stop, is_it, flags FROM (
        SELECT *, ROW_NUMBER() OVER (
            PARTITION BY patient, slot ORDER BY flags & {_SURE_OR_MAYBE} DESC, is_it DESC, start DESC, term
        ) AS position
        FROM findings WHERE is_it OR flags & {Flag.MAYBE:d} <> 0
    ) AS ranked WHERE position <= {_MOST_RECORDS} ORDER BY position"""
_READINGS = """
    SELECT patient, slot, term, CAST(start AS DATE), age, low, high, outcome, is_usable,
        range_low, range_high, line, holds, reject_days, flags
    FROM comparisons"""


class _Finding(NamedTuple):
    term: int
    start: date | None
    stop: date | None
    is_it: bool
    flags: int


class _Reading(NamedTuple):
    term: int | None
    day: date
    age: int
    low: float | None
    high: float | None
    outcome: int | None
    is_usable: bool
    range_low: float | None
    range_high: float | None
    line: float | None
    holds: bool | None
    reject_days: int
    flags: int


@dataclass(frozen=True, slots=True)
class Person:
    number: int
    sex: str | None
    born_earliest: date | None
    born_latest: date | None
    as_of: date

    @property
    def age(self) -> int | None:
        if not (born := self.born_latest):
            return None
        return max(
            0, self.as_of.year - born.year - ((self.as_of.month, self.as_of.day) < (born.month, born.day))
        )


class Evidence:
    """The records behind the verdicts of some patients."""

    def __init__(
        self, compiled: CompiledProtocol, charts: Charts, database: Database, patients: list[int]
    ) -> None:
        self._compiled = compiled
        self._charts = charts
        self._findings: defaultdict[tuple[int, int], list[_Finding]] = defaultdict(list)
        self._readings: dict[tuple[int, int], _Reading] = {}
        run = database.connection.execute
        if compiled.findings.slots:
            for patient, slot, *row in run(compiled.query(_FINDINGS, patients)).fetchall():
                self._findings[patient, slot].append(_Finding(*row))
        if compiled.measurements.slots:
            for patient, slot, *row in run(compiled.query(_READINGS, patients)).fetchall():
                self._readings[patient, slot] = _Reading(*row)
        self._conditions = [_Conditions(criterion, compiled, charts) for criterion in compiled.criteria]

    def explain(self, person: Person, step: int, is_open: bool) -> tuple[str, tuple[Record, ...]]:
        conditions = self._conditions[step]
        parts: list[str] = []
        records: list[Record] = []
        silent: defaultdict[str | None, dict[object, str]] = defaultdict(dict)
        recorded = []
        for has, slot, name, why in conditions.findings:
            if found := self._findings.get((person.number, slot)):
                recorded.append((found, has, name))
            elif not has.worded:
                silent[why].setdefault((has.role, has.concept), name)
        for found, has, name in sorted(recorded, key=lambda each: -_certainty(each[0][0])):
            alike = [each for each in found if _certainty(each) == _certainty(found[0])]
            cited = [_record(self._charts.terms[each.term], each.start) for each in alike]
            if not set(cited) <= set(records):
                parts.append(f"{name}: {self._described(has, alike)}")
                records += cited
        values: dict[str, str] = {}
        for leaf, slot in conditions.tests:
            reading = self._readings.get((person.number, slot))
            value = self._read(leaf, reading) if reading else "no result"
            # The two ends of a range read one value; the longer account says why it settles nothing.
            values[leaf.measurement.name] = max(value, values.get(leaf.measurement.name, ""), key=len)
            if reading and reading.term is not None:
                records.append(_record(self._charts.terms[reading.term], reading.day))
        parts += [f"{name}: {value}" for name, value in values.items()]
        if conditions.asks_age:
            parts.append(_age(person))
        if conditions.asks_sex:
            parts.append(person.sex or "sex not recorded")
        for why, names in silent.items():
            listed = ", ".join(names.values())
            parts.append(f"no record of {listed}" if why is None else f"nothing on {listed}, but {why}")
        if is_open or not parts:
            parts += conditions.open_questions
        return "; ".join(dict.fromkeys(parts)), tuple(dict.fromkeys(records))

    def _described(self, has: Has, found: list[_Finding]) -> str:
        best = found[0]
        entries = ", ".join(dict.fromkeys(_entry(self._charts.terms[each.term], each) for each in found))
        if not best.is_it:
            return f"{entries} may be this"
        if best.flags & (Flag.SURE | Flag.BILLED):
            return entries
        if best.flags & Flag.MAYBE:
            return f"{entries}, whose dates do not settle it"
        return f"{entries}, {'outside the period' if has.period else 'no longer current'}"

    def _read(self, leaf: Compare | Result, reading: _Reading) -> str:
        measured = measurement(leaf.measurement.id)
        term = self._charts.terms.get(reading.term) if reading.term is not None else None
        if reading.low is None or reading.high is None:
            value = term.result if term else ""
        elif not reading.is_usable:
            value = f"{_interval(reading.low, reading.high)} {term.unit if term else ''}".strip()
        else:
            # Shown in the criterion's unit, so that it can be held against the threshold.
            unit = (
                leaf.unit if isinstance(leaf, Compare) and leaf.unit not in NORMAL_LIMITS else measured.unit
            )
            factor, shift = conversion(measured, unit) or (1.0, 0.0)
            value = (
                f"{_interval((reading.low - shift) / factor, (reading.high - shift) / factor)} {unit}".strip()
            )
        notes = [f"{value} on {reading.day}"]
        if term is None:
            notes.append(f"from {DERIVATIONS[measured.id].method}")
        if (
            isinstance(leaf, Compare)
            and leaf.unit in NORMAL_LIMITS
            and reading.line is not None
            and leaf.value
        ):
            is_own = (reading.range_high if leaf.unit == "ULN" else reading.range_low) is not None
            notes.append(f"{'its own' if is_own else 'default'} {leaf.unit} {reading.line / leaf.value:.4g}")
        if not reading.flags:
            notes.append(self._why_unsettled(leaf, reading))
        return ", ".join(notes)

    def _why_unsettled(self, leaf: Compare | Result, reading: _Reading) -> str:
        if reading.age > self._compiled.measurements.window_days(leaf):
            return "too old to use"
        if reading.holds is not None:
            if reading.age > reading.reject_days:
                return "too old to reject on: recheck"
            is_relative = isinstance(leaf, Compare) and leaf.unit in NORMAL_LIMITS
            return "which is an adult's" if is_relative else "too close to call across units"
        if not reading.is_usable and reading.line is None:
            return "in a unit that cannot be converted, or not a possible value"
        return "which does not settle it"


class _Conditions:
    """A criterion's leaves, sorted once for all patients."""

    def __init__(self, criterion: Criterion, compiled: CompiledProtocol, charts: Charts) -> None:
        parts = list(dict.fromkeys(leaves(criterion.requirement)))
        self.findings = [
            (leaf, compiled.findings.slots[leaf], _name(leaf), charts.why_silence_says_nothing(leaf, wanted))
            for leaf, wanted in parts
            if isinstance(leaf, Has)
        ]
        self.tests = [
            (leaf, compiled.measurements.slots[leaf, wanted])
            for leaf, wanted in parts
            if isinstance(leaf, Compare | Result)
        ]
        self.asks_age = any(isinstance(leaf, Age) for leaf, _ in parts)
        self.asks_sex = any(isinstance(leaf, Sex) for leaf, _ in parts)
        self.open_questions = [
            f'not understood: "{leaf.words}"' for leaf, _ in parts if isinstance(leaf, Unread)
        ]
        self.open_questions += [
            f'ask at the visit: "{leaf.words}"' for leaf, _ in parts if isinstance(leaf, Ask)
        ]
        self.open_questions += ["sets no condition" for leaf, _ in parts if isinstance(leaf, Anyone)]


def _name(has: Has) -> str:
    role = {Role.PATIENT: "", Role.ALLERGY: "allergy to", Role.RELATIVE: "a relative's"}[has.role]
    others = has.excepting and f"other than {', '.join(each.name for each in has.excepting)}"
    return " ".join(str(part) for part in (role, has.route, has.worded, has.concept.name, others) if part)


def _record(term: Term, day: date | None) -> Record:
    return Record(day, term.system, term.code, term.display)


def _entry(term: Term, finding: _Finding) -> str:
    dates = f"{finding.start or 'undated'}"
    if finding.stop and finding.stop != finding.start:
        dates += f" to {finding.stop}"
    return f"{term.display or f'code {term.code}'} ({dates})"


def _interval(low: float, high: float) -> str:
    def number(value: float) -> str:
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    if high > HUGE**0.5 or low < -(HUGE**0.5):
        return f"above {number(low)}" if high > HUGE**0.5 else f"below {number(high)}"
    return number(low) if low == high else f"{number(low)} to {number(high)}"


def _age(person: Person) -> str:
    if person.born_latest is None:
        return "birth date not recorded"
    if person.born_earliest and person.born_earliest != person.born_latest:
        return f"age about {person.age}, born {person.born_earliest} to {person.born_latest}"
    return (
        f"age {person.age}"
        if (person.age or 0) >= 2
        else f"age {(person.as_of - person.born_latest).days} days"
    )


def _certainty(finding: _Finding) -> int:
    return 2 * (finding.flags & _SURE_OR_MAYBE) + finding.is_it
