"""Tables from AACT, the relational copy of ClinicalTrials.gov."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from textmed.errors import InputError
from textmed.files import DataFile, Header, find_header, table_rows
from textmed.trials import fields
from textmed.trials.formats.interface import NotTrialsError, TrialFile, reading_at
from textmed.trials.tildes import restore_line_breaks
from textmed.trials.trial import Trial

# The tables that are joined to the eligibilities, and the columns taken from each.
COMPANION_COLUMNS = {
    "studies": ("brief_title", "official_title", "overall_status", "phase"),
    "brief_summaries": ("description",),
    "conditions": ("name",),
    "interventions": ("name",),
}

_ValuesByColumn = dict[tuple[str, str], list[str]]


def read(source: TrialFile) -> Iterable[Trial] | None:
    file = source.file
    header = _header(file) if "nct" in source.start.lower() else None
    if header is None:
        return None
    if "criteria" in header.columns:
        return _trials(file, header, source.tables_beside if file.stem == "eligibilities" else {})
    if file.stem in COMPANION_COLUMNS and "eligibilities" in source.tables_beside:
        return ()
    if file.stem == "eligibilities" and "eligibility_criteria" not in header.columns:
        raise InputError("has no criteria column", file.label, f"line {header.lines_to_skip + 1}")
    if header.delimiter == "|" and len(header.columns) > 1 and "eligibility_criteria" not in header.columns:
        raise NotTrialsError("is an AACT table without criteria, which are in eligibilities.txt", file.label)
    return None


def _header(file: DataFile) -> Header | None:
    return find_header(file, lambda columns: "nct_id" in columns)


def _trials(file: DataFile, header: Header, tables_beside: Mapping[str, DataFile]) -> Iterator[Trial]:
    companions = _companion_values(tables_beside)
    without_eligibility = dict.fromkeys(companions)
    for line, row in table_rows(file, header):
        with reading_at(file.label, f"line {line}"):
            trial_id = fields.trial_id(row["nct_id"])
            trial = _trial(trial_id, row, companions.get(trial_id, {}))
        without_eligibility.pop(trial_id, None)
        yield trial
    for trial_id in without_eligibility:
        if any(table == "studies" for table, _ in companions[trial_id]):
            yield _trial(trial_id, {}, companions[trial_id])


def _companion_values(tables_beside: Mapping[str, DataFile]) -> dict[str, _ValuesByColumn]:
    by_trial: dict[str, _ValuesByColumn] = defaultdict(dict)
    for table, columns in COMPANION_COLUMNS.items():
        if (file := tables_beside.get(table)) and (header := _header(file)):
            for line, row in table_rows(file, header):
                with reading_at(file.label, f"line {line}"):
                    values = by_trial[fields.trial_id(row["nct_id"])]
                for column in columns:
                    values.setdefault((table, column), []).append(row.get(column, ""))
    return by_trial


def _trial(trial_id: str, row: Mapping[str, str], companions: _ValuesByColumn) -> Trial:
    def every(table: str, column: str) -> tuple[str, ...]:
        return tuple(filter(None, companions.get((table, column), [])))

    def one(table: str, column: str) -> str:
        return next(iter(every(table, column)), row.get(column, "") if table == "studies" else "")

    criteria = row.get("criteria", "")
    return Trial(
        id=trial_id,
        # A table saved from the database itself has real line breaks, and its tildes are the author's.
        eligibility=criteria if "\n" in criteria else restore_line_breaks(criteria),
        title=fields.one_line(one("studies", "brief_title") or one("studies", "official_title")),
        summary=restore_line_breaks(one("brief_summaries", "description")),
        status=fields.status(one("studies", "overall_status")),
        phases=fields.phases(one("studies", "phase")),
        conditions=every("conditions", "name"),
        interventions=every("interventions", "name"),
        minimum_age=fields.age_limit(row.get("minimum_age", "")),
        maximum_age=fields.age_limit(row.get("maximum_age", "")),
        sex=fields.sex(row.get("gender") or row.get("sex", "")),
        accepts_healthy_volunteers=fields.accepts_healthy_volunteers(row.get("healthy_volunteers", "")),
    )
