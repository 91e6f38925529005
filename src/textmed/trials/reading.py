"""From what the user names to trials: choose a reader for each file, and fetch what is only named."""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from textmed.errors import InputError
from textmed.files import DataFile, data_files
from textmed.trials.fields import nct_id
from textmed.trials.formats import READERS
from textmed.trials.formats.id_list import NOT_AN_ID
from textmed.trials.formats.interface import NotTrialsError, TrialFile, WantedId
from textmed.trials.trial import Trial

CORRECTED_PARSE_SUFFIX = ".logic"  # The criteria package reads these.
TABLE_SUFFIXES = (".txt", ".csv", ".tsv", ".psv")
TEXT_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".jsonl", ".ndjson", ".xml", ".text", ".md", ".markdown")
DOCUMENT_SUFFIXES = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".htm", ".html")
WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".ods")
START_CHARACTERS = 8192

_ABOUT_THE_FOLDER = re.compile(
    r"(?:read[-_ ]?me|licen[cs]e|copying|notice|changelog|contents|manifest)(?![a-z])"
)

logger = logging.getLogger(__name__)


def read_trials(sources: Sequence[str | Path]) -> Iterator[Trial]:
    """The trials in these files, folders and archives, then those named by NCT id, each once."""
    paths = [Path(source) for source in sources if not _named_id(source)]
    wanted = {each.id: each for each in map(_named_id, sources) if each}
    seen = _SeenTrials()
    with data_files(paths) as files:
        tables: dict[Path, dict[str, DataFile]] = defaultdict(dict)
        for file in files:
            if file.suffix in TABLE_SUFFIXES:
                tables[file.path.parent][file.stem] = file
        for file in files:
            for entry in _entries(file, tables[file.path.parent]):
                if isinstance(entry, WantedId):
                    wanted.setdefault(entry.id, entry)
                elif seen.is_new(entry, file.label):
                    yield entry
        has_corrected_parse = any(is_corrected_parse(file) for file in files)
    if to_fetch := [each for each in wanted.values() if each.id not in seen.by_id]:
        from textmed.trials.registry import fetch_trials  # The HTTP client is slow to import.

        yield from (trial for trial in fetch_trials(to_fetch) if seen.is_new(trial, "the registry"))
    if not seen.by_id and not has_corrected_parse:
        raise InputError("no trials found", ", ".join(map(str, sources)))


def is_corrected_parse(file: DataFile) -> bool:
    """Notepad saves "fix.logic" as "fix.logic.txt"."""
    return CORRECTED_PARSE_SUFFIX in (file.suffix, Path(file.stem).suffix)


def _named_id(source: str | Path) -> WantedId | None:
    name = str(source)
    trial_id = nct_id(name)
    if not (trial_id or re.fullmatch(r"(?i)NCT[ -]?\d+", name)) or Path(source).exists():
        return None
    if trial_id is None:
        raise InputError(NOT_AN_ID, name)
    return WantedId(trial_id)


class _SeenTrials:
    def __init__(self) -> None:
        self.by_id: dict[str, tuple[bytes, str]] = {}

    def is_new(self, trial: Trial, label: str) -> bool:
        # A digest is kept instead of the trial, so that memory stays small over a whole registry.
        digest = hashlib.sha256(repr(trial).encode()).digest()
        if trial.id not in self.by_id:
            self.by_id[trial.id] = digest, label
            return True
        first_digest, first_label = self.by_id[trial.id]
        if digest != first_digest:
            raise InputError(
                f"differs from the {trial.id} in {first_label}; keep one of them", label, trial.id
            )
        return False


def _entries(file: DataFile, tables_beside: Mapping[str, DataFile]) -> Iterator[Trial | WantedId]:
    if is_corrected_parse(file):
        return
    try:
        source = TrialFile(file, _start_of(file), tables_beside)
        for read in READERS:
            if (entries := read(source)) is not None:
                yield from entries
                return
        raise NotTrialsError(
            "is in no known format of trials; a table needs the columns nct_id and eligibility_criteria,"
            " and protocol text the suffix .txt or .md",
            file.label,
        )
    except NotTrialsError as error:
        if file.named_by_user:
            raise
        logger.warning("Skipped %s", error)


def _start_of(file: DataFile) -> str:
    """The beginning of a file that could hold trials."""
    if file.suffix in DOCUMENT_SUFFIXES:
        raise NotTrialsError("is a document; paste its criteria into a .txt or .md file", file.label)
    if file.suffix in WORKBOOK_SUFFIXES:
        raise NotTrialsError("is a workbook; save it as CSV in UTF-8", file.label)
    if not file.named_by_user and (_ABOUT_THE_FOLDER.match(file.stem) or file.suffix not in TEXT_SUFFIXES):
        raise NotTrialsError("by its name it holds no trials", file.label)
    if file.suffix == ".xml":
        return ""  # XML declares its own encoding.
    with file.open_text() as text:
        start = text.read(START_CHARACTERS).lstrip()
    if "\x00" in start:
        raise InputError("is not UTF-8 text (it holds zero bytes); save it as UTF-8", file.label)
    if not start:
        raise NotTrialsError("is empty", file.label)
    return start
