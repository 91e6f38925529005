"""Screen the patients of one database against any number of protocols."""

from collections.abc import Iterator, Sequence
from typing import Any

from textmed.errors import InputError
from textmed.facts import Database
from textmed.logic.protocol import Protocol
from textmed.screening.charts import Charts
from textmed.screening.compiler import CompiledProtocol
from textmed.screening.evidence import Evidence, Person
from textmed.screening.funnel import count_funnel
from textmed.screening.ranking import STATUSES, status_sql, support_sql
from textmed.screening.results import Funnel, Outcome, Screening, Verdict
from textmed.screening.settings import Settings
from textmed.vocabulary import Vocabulary

# Evidence is fetched for this many patients at a time, which bounds memory.
_BATCH = 5000
_OUTCOMES: dict[bool | None, Outcome] = {True: "pass", False: "fail", None: "unknown"}


class Screener:
    def __init__(self, database: Database, vocabulary: Vocabulary, settings: Settings) -> None:
        self._database = database
        self._charts = Charts(database.terms(vocabulary), vocabulary)
        self._settings = settings

    def screen(
        self,
        protocol: Protocol,
        *,
        include_ineligible: bool = False,
        top: int | None = None,
        patients: str | Sequence[str] | None = None,
    ) -> Iterator[Screening]:
        """The best candidates first. Patients asked for by id are listed whatever their status."""
        chosen = (
            None
            if patients is None
            else self._numbers_of([patients] if isinstance(patients, str) else patients)
        )
        listed = len(STATUSES) if include_ineligible or patients else STATUSES.index("ineligible")
        compiled = CompiledProtocol(protocol, self._charts, self._settings)
        own = [
            compiled.expression(criterion.requirement) for criterion in protocol.criteria if criterion.cohort
        ]
        verdicts = ", ".join(
            f"{verdict} AS v{step}" for step, verdict in enumerate([*compiled.verdicts(), *own])
        )
        query = compiled.query(
            f"""
            SELECT * FROM (
                SELECT patient, sex, born_earliest, born_latest, as_of, id,
                    {status_sql(compiled)} AS status, {support_sql(compiled)} AS support, {verdicts}
                FROM truths
            ) AS judged
            WHERE status < {listed}
            ORDER BY status, support DESC, id {"" if top is None else f"LIMIT {top:d}"}""",
            chosen,
        )
        with self._database.connection.cursor() as ranked:
            ranked.execute(query)
            while rows := ranked.fetchmany(_BATCH):
                evidence = Evidence(compiled, self._charts, self._database, [row[0] for row in rows])
                yield from (_screening(protocol, row, evidence) for row in rows)

    def funnel(self, protocol: Protocol) -> Funnel:
        return count_funnel(
            protocol, CompiledProtocol(protocol, self._charts, self._settings), self._database
        )

    def _numbers_of(self, ids: Sequence[str]) -> list[int]:
        find = "SELECT patient FROM patients WHERE id = ?"
        rows = [self._database.connection.execute(find, [each]).fetchone() for each in ids]
        if None in rows:
            raise InputError(f"the records have no patient {ids[rows.index(None)]!r}")
        return [row[0] for row in rows if row]


def _screening(protocol: Protocol, row: tuple[Any, ...], evidence: Evidence) -> Screening:
    person = Person(*row[:5])
    patient, status, support, *truths = row[5:]
    within_cohort = iter(truths[len(protocol.criteria) :])
    verdicts = []
    for step, criterion in enumerate(protocol.criteria):
        own = next(within_cohort) if criterion.cohort else truths[step]
        words, records = evidence.explain(person, step, is_open=own is None)
        if own != truths[step]:
            fits = "fits" if truths[step] else "may fit"
            words += f"; this is for {criterion.cohort} only, and the patient {fits} another group"
        verdicts.append(Verdict(criterion, _OUTCOMES[truths[step]], words, records))
    return Screening(
        protocol.trial,
        patient,
        STATUSES[status],
        support,
        person.as_of,
        person.age,
        person.sex,
        tuple(verdicts),
    )
