"""Write rows as JSON Lines, or as CSV that is safe to open in a spreadsheet."""

import csv
import json
from collections.abc import Iterable, Sequence
from typing import TextIO

from textmed.exports.rows import Row

PROTOCOL_COLUMNS = ("trial", "section", "text", "logic", "coverage", "structured", "cohort")
SCREENING_COLUMNS = ("trial", "rank", "patient", "status", "section", "text", "verdict", "evidence", "logic")
FUNNEL_COLUMNS = (
    "trial",
    "section",
    "text",
    "pass",
    "fail",
    "unknown",
    "remaining",
    "confirmed",
    "gain_if_dropped",
)
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_json_lines(rows: Iterable[Row], out: TextIO) -> None:
    for row in rows:
        out.write(json.dumps(row) + "\n")


def write_csv(rows: Iterable[Row], columns: Sequence[str], out: TextIO) -> None:
    """One line for each criterion of each row."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        for criterion in row.get("criteria", [{}]):
            cells = row | criterion
            writer.writerow([_as_text(cells[column]) for column in columns])


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_STARTS_A_FORMULA)
    return f"'{cell}" if is_formula else cell
