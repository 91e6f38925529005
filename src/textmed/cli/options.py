"""The arguments and options that several commands share."""

from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from textmed.errors import InputError


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


class ParseFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    LOGIC = "logic"


class LoadFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


Trials = Annotated[list[str], typer.Argument(help="Trial files, folders, NCT ids or .logic files.")]
Records = Annotated[
    list[Path], typer.Option("--records", help="A file, folder or archive of records, or a loaded database.")
]
AsOf = Annotated[
    str | None,
    typer.Option(
        metavar="YYYY-MM-DD", help="The date to screen at (today), or 'last-record' for date-shifted data."
    ),
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False)]
Corrections = Annotated[
    list[Path] | None, typer.Option("--corrections", help="A .logic file whose logic replaces the parser's.")
]
ExtraVocabulary = Annotated[
    list[Path] | None,
    typer.Option("--vocabulary", help="MeSH, OBO or Athena files, or your own synonyms and codes."),
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read dates such as 01/02/2024.")
]
MeasurementDays = Annotated[int, typer.Option(min=0, help="How old a measurement may be, by default.")]
RecheckDays = Annotated[int, typer.Option(min=0, help="How old a lab or vital may be and still reject.")]


def read_as_of(text: str | None) -> date | Literal["last-record"] | None:
    if text is None or text == "last-record":
        return None if text is None else "last-record"
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{text!r} is no date; write YYYY-MM-DD or last-record", "--as-of") from None
