"""Build or update a patient database from files of records."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from textmed.errors import InputError
from textmed.facts import Database, Linker, is_database
from textmed.facts.engine import connect
from textmed.facts.replacing import replacement_for
from textmed.facts.writing import attach_earlier, write_database
from textmed.files import DataFile, data_files
from textmed.records.events import EventsReader
from textmed.records.fhir import FhirReader
from textmed.records.identities import ids_that_lost_zeros
from textmed.records.omop import OmopReader
from textmed.records.report import UNCLASSED, LoadReport, UnlinkedTerm
from textmed.records.settling import settle
from textmed.records.staging import Reader, Source, Staging
from textmed.records.synthea import SyntheaReader
from textmed.records.tables import TABLE_SUFFIXES
from textmed.vocabulary.concepts import RecordKind

_FILES_NAMED_IN_AN_ERROR = 3


def load(
    sources: Sequence[Path],
    database: Path,
    vocabulary: Linker,
    *,
    day_first: bool | None = None,
    progress: Callable[[str], None] | None = None,
) -> LoadReport:
    """Add these files, folders and archives to a database, or leave it as it was and raise InputError.

    `day_first` settles dates such as 01/02/2024 where their file does not. `progress` is told of each
    step, in words that hold no patient data.
    """
    tell = progress or (lambda _: None)
    try:
        with replacement_for(database) as replacement, connect() as connection:
            staging = Staging(connection, replacement.parent, day_first, tell)
            attach_earlier(connection, database)
            tell("Finding files")
            with data_files(sources) as files:
                _read(
                    [file for file in files if file.path.resolve() != database.resolve()], staging, vocabulary
                )
            tell("Checking records")
            if not settle(staging, vocabulary):
                raise InputError(_why_no_patients(staging), ", ".join(map(str, sources)))
            if cause := ids_that_lost_zeros(staging):
                raise InputError(cause, ", ".join(map(str, sources)))
            tell("Writing the database")
            write_database(connection, replacement, vocabulary)
            return _report(replacement, staging, vocabulary)
    except duckdb.OutOfMemoryException as error:
        cause = "ran out of memory or of disk space; load fewer files at a time"
        raise InputError(cause, database) from error
    except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise InputError(f"cannot be written ({str(error).splitlines()[0]})", database) from error


@contextmanager
def open_records(
    sources: Sequence[Path],
    vocabulary: Linker,
    *,
    day_first: bool | None = None,
    progress: Callable[[str], None] | None = None,
) -> Iterator[tuple[Database, LoadReport | None]]:
    """A database as it stands, with no report; or raw records, loaded into one that lasts for the block."""
    if len(sources) == 1 and is_database(sources[0]):
        with Database.open(sources[0]) as database:
            yield database, None
        return
    with tempfile.TemporaryDirectory(prefix="textmed-") as folder:
        path = Path(folder, "records.duckdb")
        report = load(sources, path, vocabulary, day_first=day_first, progress=progress)
        with Database.open(path) as database:
            yield database, report


def _read(files: Sequence[DataFile], staging: Staging, vocabulary: Linker) -> None:
    # From the strictest format to the loosest, since the first to claim a file gets it.
    readers: list[Reader] = [FhirReader(), OmopReader(), SyntheaReader(), EventsReader(vocabulary)]
    for position, file in enumerate(files):
        source = Source(file, position)
        try:
            if not any(reader.claim(source) for reader in readers):
                staging.ignore(source, _why_unclaimed(file))
        except InputError as error:
            if file.suffix != ".txt" or file.named_by_user:
                raise
            staging.ignore(source, error.cause)  # A stray read-me need not be UTF-8.
    for reader in readers:
        reader.read(staging)


def _why_unclaimed(file: DataFile) -> str:
    if is_database(file.path):
        if file.named_by_user:
            raise InputError("is a database, which cannot be loaded or mixed with other records", file.label)
        return "is a database"
    if file.suffix in (".xlsx", ".xls", ".ods"):
        return "is a spreadsheet; save it as CSV"
    if file.suffix in TABLE_SUFFIXES:
        return "has no header with a patient column and a code, name, sex or birth date column"
    return "is not FHIR JSON, CSV or Parquet"


def _why_no_patients(staging: Staging) -> str:
    ignored = staging.ignored_files
    reasons = [f"{file.file} {file.reason}" for file in ignored[:_FILES_NAMED_IN_AN_ERROR]]
    if len(ignored) > len(reasons):
        reasons.append(f"{len(ignored) - len(reasons):,} more files were ignored")
    reasons += [f"{count:,} skipped: {reason}" for reason, count in staging.skipped.most_common()]
    return "; ".join(["no patient records found", *reasons])


def _report(path: Path, staging: Staging, vocabulary: Linker) -> LoadReport:
    with Database.open(path) as database:
        [(patients,)] = database.connection.execute("SELECT count(*) FROM patients").fetchall()
        counts = dict(
            database.connection.execute("SELECT term, count(*) FROM facts GROUP BY term").fetchall()
        )
        terms = database.terms(vocabulary)
    facts: Counter[str] = Counter()
    for term in terms:
        facts[str(term.link.kind or term.kind or UNCLASSED)] += counts[term.term]
    unlinked = Counter[tuple[RecordKind | None, str, str, str]]()
    for term in terms:
        if not term.link.concepts and not term.link.irrelevant:
            unlinked[term.kind, term.system, term.code, term.display] += counts[term.term]
    return LoadReport(
        patients=patients,
        facts=dict(facts.most_common()),
        unlinked=tuple(UnlinkedTerm(*name, count) for name, count in unlinked.most_common()),
        skipped=_most_frequent_first(staging.skipped),
        warnings=_most_frequent_first(staging.warnings),
        ignored_files=tuple(staging.ignored_files),
        ignored_columns=staging.ignored_columns,
    )


def _most_frequent_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted((+counts).items(), key=lambda item: (-item[1], item[0])))
