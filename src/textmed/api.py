"""The public Python API. docs/python.md has examples."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from textmed.logic.corrections import apply_corrections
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
    from textmed.logic.protocol_file import SUFFIX, read_protocols
    from textmed.trials import read_trials

    concepts = _vocabulary(vocabulary)
    sources = [str(source) for source in _listed(trials)]
    logic_files = [Path(source) for source in sources if source.lower().endswith(SUFFIX)]
    folders = [Path(source) for source in sources if Path(source).is_dir()]
    # A .logic file in a folder of trials corrects them.
    beside = [path for folder in folders for path in sorted(folder.rglob(f"*{SUFFIX}"))]
    corrected = {
        protocol.trial: protocol
        for path in (*beside, *_paths(corrections))
        for protocol in read_protocols(path, concepts)
    }
    for path in logic_files:
        yield from read_protocols(path, concepts)
    others = [source for source in sources if not source.lower().endswith(SUFFIX)]
    parser = CriteriaParser(concepts)
    for trial in read_trials(others) if others else ():
        protocol = parser.parse(trial)
        yield apply_corrections(protocol, corrected.pop(trial.id)) if trial.id in corrected else protocol
    for trial_id in corrected:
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
    settings = Settings(as_of or date.today(), measurement_days, recheck_days)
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
