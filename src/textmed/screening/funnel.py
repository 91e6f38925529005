"""Count what each criterion keeps and costs, and which missing test would settle the most."""

from collections.abc import Iterable
from typing import NamedTuple

from textmed.facts import Database
from textmed.logic.protocol import Protocol
from textmed.logic.tree import Compare, Leaf, Named, Result
from textmed.screening.compiler import (
    CompiledProtocol,
    Supposition,
    as_recorded,
    count_true,
    joined,
    visit_goes_well,
)
from textmed.screening.results import Funnel, FunnelStep, MissingTest


class _Group(NamedTuple):
    """Patients who leave the funnel at the same step. A step past the last means never."""

    first_failure: int
    first_doubt: int
    fails_once: bool
    size: int


def count_funnel(protocol: Protocol, compiled: CompiledProtocol, database: Database) -> Funnel:
    verdicts, hopeful = compiled.verdicts(), compiled.verdicts(visit_goes_well)
    tests = list(dict.fromkeys(leaf.measurement for leaf, _ in compiled.measurements.slots))
    # Each of these is counted twice: where it is true, and where it is known.
    tallied = [*verdicts, *(_what_a_test_gives(compiled, test, verdicts) for test in tests)]
    columns = [f"t{number}" for number in range(len(tallied))]
    failures = [f"{column} = 0" for column in columns[: len(verdicts)]]
    query = compiled.query(f"""
        SELECT {_first(failures)} AS first_failure, first_doubt, {count_true(failures)} = 1 AS fails_once,
            COUNT(*), {", ".join(f"COALESCE(SUM({column}), 0), COUNT({column})" for column in columns)}
        FROM (
            SELECT {_first(f"{verdict} IS NOT TRUE" for verdict in hopeful)} AS first_doubt,
                {", ".join(map("CAST({} AS INTEGER) AS {}".format, tallied, columns))}
            FROM truths
        ) AS judged
        GROUP BY 1, 2, 3""")
    rows = database.connection.execute(query).fetchall()
    groups = [_Group(*row[:4]) for row in rows]
    patients = sum(group.size for group in groups)

    def tally(number: int, among: list[tuple[int, ...]]) -> tuple[int, int]:
        return sum(row[4 + 2 * number] for row in among), sum(row[5 + 2 * number] for row in among)

    steps = []
    for step, criterion in enumerate(protocol.criteria):
        passed, known = tally(step, rows)
        remaining = sum(group.size for group in groups if group.first_failure > step)
        confirmed = sum(group.size for group in groups if group.first_doubt > step)
        gain = sum(group.size for group in groups if group.fails_once and group.first_failure == step)
        steps.append(
            FunnelStep(criterion, passed, known - passed, patients - known, remaining, confirmed, gain)
        )
    end = len(verdicts)
    to_review = [
        row for row, group in zip(rows, groups, strict=True) if group.first_doubt < end == group.first_failure
    ]
    gains = [(test, *tally(end + number, to_review)) for number, test in enumerate(tests)]
    missing = [MissingTest(test.name, settles, completes) for test, completes, settles in gains if settles]
    missing.sort(key=lambda test: (-test.settles, -test.completes))
    return Funnel(protocol.trial, patients, tuple(steps), tuple(missing))


def _first(conditions: Iterable[str]) -> str:
    """The index of the first that is true, else their number."""
    cases = [f"WHEN {condition} THEN {index}" for index, condition in enumerate(conditions)]
    return f"CASE {' '.join(cases)} ELSE {len(cases)} END"


def _what_a_test_gives(compiled: CompiledProtocol, test: Named, verdicts: list[str]) -> str:
    """Null where a result could settle no criterion; true where a good one makes the patient likely."""
    outcomes = zip(verdicts, *(compiled.verdicts(_tested(test, well)) for well in (True, False)), strict=True)
    settles = [
        f"({now} IS NULL AND COALESCE({good}, {bad}) IS NOT NULL)"
        for now, good, bad in outcomes
        if good != now
    ]
    likely = joined("AND", compiled.verdicts(_tested(test, well=True, then=visit_goes_well)))
    return f"CASE WHEN {joined('OR', settles)} THEN {likely} IS TRUE END"


def _tested(test: Named, well: bool, then: Supposition = as_recorded) -> Supposition:
    """Suppose that the test is made where it is missing, and comes out well or badly."""

    def suppose(leaf: Leaf, wanted: bool, truth: str) -> str:
        if isinstance(leaf, Compare | Result) and leaf.measurement == test:
            return f"COALESCE({truth}, {str(wanted == well).upper()})"
        return then(leaf, wanted, truth)

    return suppose
