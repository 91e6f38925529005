"""The public Python API. docs/python.md has examples."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from textmed.files import data_files
from textmed.logic.protocol import Protocol
from textmed.vocabulary import Vocabulary

if TYPE_CHECKING:
    from textmed.records import LoadReport
    from textmed.screening.results import Funnel, Screening
    from textmed.screening.screener import Screener

# Each function imports what it alone needs: parsing does without DuckDB, and loading without the grammar.

Source: TypeAlias = str | PathLike[str]
Sources: TypeAlias = Source | Sequence[Source]
AsOf: TypeAlias = date | Literal["last-record"] | None
Progress: TypeAlias = Callable[[str], None] | None

_log = logging.getLogger(__name__)


def parse(trials: Sources, *, corrections: Sources = (), vocabulary: Sources = ()) -> Iterator[Protocol]:
    """Read trials (files, folders, NCT ids, or corrected .logic files) into logic."""
    from textmed.criteria.parser import CriteriaParser
    from textmed.logic.corrections import apply_corrections, read_corrected
    from textmed.trials import is_corrected_parse, read_trials

    concepts, sources = _vocabulary(vocabulary), list(map(str, _listed(trials)))
    with data_files(path for path in map(Path, sources) if path.exists()) as files:
        among_trials = read_corrected(filter(is_corrected_parse, files), concepts)
    with data_files(_paths(corrections)) as files:
        given = read_corrected(files, concepts)
    # A pasted protocol is known only by its file's name, which an amendment is likely to change.
    for_any_text = next(iter(given.values())) if len(given) == 1 else None
    unused = dict(given)
    parser = CriteriaParser(concepts)
    for trial in read_trials(sources):
        protocol = parser.parse(trial)
        named = given.get(trial.id) or (None if trial.id.startswith("NCT") else for_any_text)
        for corrected in filter(None, (among_trials.pop(trial.id, None), named)):
            protocol = apply_corrections(protocol, corrected)
        unused.pop(named.trial if named else "", None)
        yield protocol
    for protocol in among_trials.values():
        yield (
            apply_corrections(protocol, unused.pop(protocol.trial)) if protocol.trial in unused else protocol
        )
    for trial_id in unused:
        _log.warning("the corrections for %s were not used: it is not among the trials", trial_id)


def load(
    records: Sources,
    database: Source,
    *,
    day_first: bool | None = None,
    vocabulary: Sources = (),
    progress: Progress = None,
) -> "LoadReport":
    """Build or update a patient database."""
    from textmed.records import load as load_records

    concepts = _vocabulary(vocabulary)
    return load_records(_paths(records), Path(database), concepts, day_first=day_first, progress=progress)


@contextmanager
def open_records(
    records: Sources,
    *,
    as_of: AsOf = None,
    measurement_days: int = 365,
    recheck_days: int = 90,
    day_first: bool | None = None,
    vocabulary: Sources = (),
    progress: Progress = None,
) -> Iterator["Screener"]:
    """Open a database, or load raw records for the length of the block, to screen many trials."""
    from textmed.records import open_records as open_database
    from textmed.screening.screener import Screener
    from textmed.screening.settings import Settings

    concepts = _vocabulary(vocabulary)
    day = as_of.date() if isinstance(as_of, datetime) else as_of
    settings = Settings(day or date.today(), measurement_days, recheck_days)
    with open_database(_paths(records), concepts, day_first=day_first, progress=progress) as (
        database,
        report,
    ):
        if report:
            _log_losses(report)
        yield Screener(database, concepts, settings)


def screen(
    trials: Sources, records: Sources, *, as_of: AsOf = None, include_ineligible: bool = False
) -> Iterator["Screening"]:
    """Each trial's candidates, the best first."""
    with open_records(records, as_of=as_of) as screener:
        for protocol in parse(trials):
            yield from screener.screen(protocol, include_ineligible=include_ineligible)


def funnel(trials: Sources, records: Sources, *, as_of: AsOf = None) -> list["Funnel"]:
    """How many patients each criterion keeps, and what it costs."""
    with open_records(records, as_of=as_of) as screener:
        return [screener.funnel(protocol) for protocol in parse(trials)]


def _log_losses(report: "LoadReport") -> None:
    for reason, count in report.skipped.items():
        _log.warning("skipped %d record(s): %s", count, reason)
    for flaw, count in report.warnings.items():
        _log.warning("kept %d record(s) with a flaw: %s", count, flaw)
    if unread := sum(map(len, report.ignored_columns.values())):
        _log.warning("did not read %d column(s); `textmed load` lists them", unread)
    if report.ignored_files:
        _log.warning("ignored %d file(s); `textmed load` lists them", len(report.ignored_files))


def _listed(sources: Sources) -> Iterable[Source]:
    return [sources] if isinstance(sources, str | PathLike) else sources


def _paths(sources: Sources) -> list[Path]:
    return [Path(source) for source in _listed(sources)]


def _vocabulary(extra: Sources) -> Vocabulary:
    paths = _paths(extra)
    return Vocabulary.open(paths) if paths else _default_vocabulary()


@lru_cache(maxsize=1)
def _default_vocabulary() -> Vocabulary:
    return Vocabulary.open()
