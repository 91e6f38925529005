"""Files that only name trials: the registry website's CSV, and plain lists of NCT ids."""

import re
from collections.abc import Iterator

from textmed.errors import InputError
from textmed.files import DataFile, Header, find_header, table_rows
from textmed.trials.fields import nct_id
from textmed.trials.formats.interface import TrialFile, WantedId

ID_COLUMNS = ("nct_number", "nct_id", "nctid", "nct")
NOT_AN_ID = "is not an NCT id, which is NCT and eight digits"

_SEPARATORS = re.compile(r"""[\s,;|"']+""")
_COMMENT_OR_MARKER = re.compile(r"(?:^|\s)#.*|^\s*(?:[-*•]|\d+[.)])\s")


def read(source: TrialFile) -> Iterator[WantedId] | None:
    if "nct" not in source.start.lower():
        return None
    if header := find_header(source.file, lambda columns: any(name in columns for name in ID_COLUMNS)):
        # A protocol's cover page can have an "NCT Number" line too.
        is_protocol = source.file.suffix in (".txt", ".md") and re.search(
            "(?i)(?:in|ex)clusion", source.start
        )
        if not is_protocol:
            return _ids_in_table(source.file, header)
    lines = [entries for line in source.start.splitlines() if (entries := _entries(line))]
    lines_of_ids = sum(entries[0].upper().startswith("NCT") or bool(nct_id(entries[0])) for entries in lines)
    has_id = any(nct_id(entries[0]) for entries in lines)
    return (
        _ids_in_lines(source.file)
        if has_id and lines_of_ids >= max(len(lines) - 1, len(lines) * 0.51)
        else None
    )


def _entries(line: str) -> list[str]:
    return [entry for entry in _SEPARATORS.split(_COMMENT_OR_MARKER.sub("", line)) if entry]


def _ids_in_table(file: DataFile, header: Header) -> Iterator[WantedId]:
    column = next(name for name in ID_COLUMNS if name in header.columns)
    for line, row in table_rows(file, header):
        yield _wanted(row[column], file, line)


def _ids_in_lines(file: DataFile) -> Iterator[WantedId]:
    with file.open_text() as text:
        for number, line in enumerate(text, start=1):
            if number > 1 or re.search(r"(?i)NCT\d", line):  # The first line may be a title.
                yield from (_wanted(entry, file, number) for entry in _entries(line))


def _wanted(text: str, file: DataFile, line: int) -> WantedId:
    if not (trial_id := nct_id(text)):
        raise InputError(f"{text[:40]!r} {NOT_AN_ID}", file.label, f"line {line}")
    return WantedId(trial_id, f"{file.label}, line {line}")
