"""Count what each criterion keeps and costs, and which missing test would settle the most."""

from collections.abc import Iterable
from itertools import islice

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


def count_funnel(protocol: Protocol, compiled: CompiledProtocol, database: Database) -> Funnel:
    verdicts, hopeful = compiled.verdicts(), compiled.verdicts(visit_goes_well)
    tests = list(dict.fromkeys(leaf.measurement for leaf, _ in compiled.measurements.slots))
    columns = [f"{verdict} AS v{step}" for step, verdict in enumerate(verdicts)]
    columns += [
        f"{count_true(f'NOT {verdict}' for verdict in verdicts)} AS failures",
        f"{_first(f'NOT {verdict}' for verdict in verdicts)} AS first_failure",
        f"{_first(f'{verdict} IS NOT TRUE' for verdict in hopeful)} AS first_doubt",
    ]
    counts = []
    for step in range(len(verdicts)):
        counts += [f"v{step}", f"NOT v{step}", f"first_failure > {step}", f"first_doubt > {step}"]
        counts.append(f"failures = 1 AND first_failure = {step}")
    for number, test in enumerate(tests):
        columns += [f"{_settles(compiled, test, verdicts)} AS s{number}"]
        columns += [
            f"{joined('AND', compiled.verdicts(_tested(test, well=True, then=visit_goes_well)))} AS l{number}"
        ]
        counts += [f"failures = 0 AND s{number}", f"first_doubt < {len(verdicts)} AND l{number}"]
    select = ", ".join(["COUNT(*)", *(f"COUNT(CASE WHEN {condition} THEN 1 END)" for condition in counts)])
    query = compiled.query(f"SELECT {select} FROM (SELECT {', '.join(columns)} FROM truths) AS judged")
    numbers = iter(database.connection.execute(query).fetchall()[0])
    patients = next(numbers)
    steps = []
    for criterion in protocol.criteria:
        passed, failed, remaining, confirmed, gain = islice(numbers, 5)
        steps.append(
            FunnelStep(criterion, passed, failed, patients - passed - failed, remaining, confirmed, gain)
        )
    missing = [MissingTest(test.name, *islice(numbers, 2)) for test in tests]
    useful = sorted(
        (test for test in missing if test.settles), key=lambda test: (-test.completes, -test.settles)
    )
    return Funnel(protocol.trial, patients, tuple(steps), tuple(useful))


def _first(conditions: Iterable[str]) -> str:
    """The index of the first that is true, else their number."""
    cases = [f"WHEN {condition} THEN {index}" for index, condition in enumerate(conditions)]
    return f"CASE {' '.join(cases)} ELSE {len(cases)} END"


def _settles(compiled: CompiledProtocol, test: Named, verdicts: list[str]) -> str:
    outcomes = zip(verdicts, *(compiled.verdicts(_tested(test, well)) for well in (True, False)), strict=True)
    return joined(
        "OR",
        [
            f"({now} IS NULL AND COALESCE({good}, {bad}) IS NOT NULL)"
            for now, good, bad in outcomes
            if good != now
        ],
    )


def _tested(test: Named, well: bool, then: Supposition = as_recorded) -> Supposition:
    """Suppose that the test is made where it is missing, and comes out well or badly."""

    def suppose(leaf: Leaf, wanted: bool, truth: str) -> str:
        if isinstance(leaf, Compare | Result) and leaf.measurement == test:
            return f"COALESCE({truth}, {str(wanted == well).upper()})"
        return then(leaf, wanted, truth)

    return suppose
