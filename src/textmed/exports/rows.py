"""Results as plain rows, for JSON Lines and CSV. docs/commands.md lists the fields."""

from collections.abc import Iterable, Iterator
from typing import Any

from textmed.logic.printing import print_logic
from textmed.logic.protocol import Criterion, Protocol
from textmed.screening.results import Funnel, Screening

Row = dict[str, Any]


def protocol_row(protocol: Protocol) -> Row:
    criteria = [
        _criterion_row(each) | {"coverage": each.coverage, "heading": each.heading}
        for each in protocol.criteria
    ]
    return {"trial": protocol.trial, "title": protocol.title, "criteria": criteria}


def screening_rows(screenings: Iterable[Screening]) -> Iterator[Row]:
    """The rows of one trial."""
    criteria: list[Row] = []
    for rank, each in enumerate(screenings, start=1):
        criteria = criteria or [_criterion_row(verdict.criterion) for verdict in each.verdicts]
        yield {
            "trial": each.trial,
            "patient": each.patient,
            "status": each.status,
            "rank": rank,
            "support": round(each.support, 4),
            "as_of": each.as_of.isoformat(),
            "criteria": [
                criterion
                | {
                    "verdict": verdict.verdict,
                    "evidence": verdict.evidence,
                    "records": [
                        {
                            "date": record.date and record.date.isoformat(),
                            "system": record.system,
                            "code": record.code,
                            "display": record.display,
                        }
                        for record in verdict.records
                    ],
                }
                for criterion, verdict in zip(criteria, each.verdicts, strict=True)
            ],
        }


def funnel_rows(funnel: Funnel) -> Iterator[Row]:
    for step in funnel.steps:
        yield (
            {"trial": funnel.trial}
            | _criterion_row(step.criterion)
            | {
                "pass": step.passed,
                "fail": step.failed,
                "unknown": step.unknown,
                "remaining": step.remaining,
                "confirmed": step.confirmed,
                "gain_if_dropped": step.gain_if_dropped,
                "missing_tests": [
                    {"name": test.name, "settles": test.settles, "completes": test.completes}
                    for test in funnel.missing_tests
                    if test.name in step.criterion.measurements
                ],
            }
        )


def _criterion_row(criterion: Criterion) -> Row:
    return {
        "section": criterion.section,
        "text": criterion.text,
        "logic": print_logic(criterion.logic),
        "structured": criterion.structured,
        "cohort": criterion.cohort,
    }
