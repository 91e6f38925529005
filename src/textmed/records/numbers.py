"""Respell the numbers of `source_rows` with a decimal point and no thousands separators."""

import re
from collections.abc import Sequence

from textmed.records.staging import Staging
from textmed.records.tables import Table

_NUMERAL = re.compile(r"\d+(?:(?:[.,]|[ '’\u00a0\u202f](?=\d{3}(?!\d)))\d+)*")
_SPACERS = re.compile(r"[ '’\u00a0\u202f]")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?:(?P=mark)\d{3})*)(?:(?!(?P=mark))[.,](?P<fraction>\d+))?"
)
_DECIMAL = re.compile(r"\d+[.,]\d+")

# Only cells that start as numbers do: "Grade 1,2" is left alone.
_NUMERIC_START = r"^[-+<>=≤≥~ ]*"
_SEPARATED = _NUMERIC_START + r"\d[\d.]*(,\d|[ ''’\x{a0}\x{202f}]\d{3})|^[\d.]+ *[-–] *\d+,\d"
_DOTTED = _NUMERIC_START + r"\d+\.\d"
_DOTTED_CELLS_TO_WEIGH = 50_000


def respell_numbers(staging: Staging, table: Table, fields: Sequence[str]) -> None:
    """Whether 1,234 is a thousand or a little over one is settled by the file's other numbers."""

    def distinct_cells(pattern: str, limit: int | None = None) -> list[str]:
        selects = (
            f"SELECT {field} FROM source_rows WHERE regexp_matches({field}, '{pattern}')" for field in fields
        )
        query = f"SELECT DISTINCT * FROM ({' UNION ALL '.join(selects)}) ORDER BY ALL LIMIT ?"
        return [cell for (cell,) in staging.rows(query, [limit])]

    cells = distinct_cells(_SEPARATED)
    if not cells:
        return
    marks = [_decimal_mark(cell) for cell in {*cells, *distinct_cells(_DOTTED, _DOTTED_CELLS_TO_WEIGH)}]
    commas, points = marks.count(","), marks.count(".")
    # Where commas part the columns they are no decimal marks, unless some number shows that they are.
    if not commas and not points and table.header and table.header.delimiter != ",":
        for cell in cells:
            if plain_numbers(cell, ".") != plain_numbers(cell, ","):
                cause = (
                    f"the number {cell} could be {plain_numbers(cell, '.')} or {plain_numbers(cell, ',')}; "
                    "write numbers with a decimal point and no thousands separator"
                )
                raise table.error_at(cell, cause)
    if commas and not points:
        cells = list({*cells, *distinct_cells(_DOTTED)})
    mark = "," if commas > points else "."
    respelled = ((cell, plain_numbers(cell, mark)) for cell in cells)
    staging.add_lookup("numbers", respelled)
    for field in fields:
        staging.connection.execute(
            f"UPDATE source_rows SET {field} = meaning FROM numbers WHERE spelling = {field}"
        )


def _decimal_mark(cell: str) -> str | None:
    """The decimal mark that the cell's first number proves, if it proves one."""
    first = _NUMERAL.search(cell)
    numeral = _SPACERS.sub("", first[0]) if first else ""
    if _AMBIGUOUS.fullmatch(numeral):
        return None
    if grouped := _GROUPED.fullmatch(numeral):
        return "." if grouped["mark"] == "," else ","
    if _DECIMAL.fullmatch(numeral):
        return "," if "," in numeral else "."
    return None


def plain_numbers(cell: str, decimal_mark: str) -> str:
    """The cell with each of its numbers respelled. `decimal_mark` settles only those like 1,234."""

    def plain(match: re.Match[str]) -> str:
        numeral = _SPACERS.sub("", match[0])
        is_decimal = _AMBIGUOUS.fullmatch(numeral) and decimal_mark in numeral
        if not is_decimal and (grouped := _GROUPED.fullmatch(numeral)):
            return ".".join(
                filter(None, (grouped["whole"].replace(grouped["mark"], ""), grouped["fraction"]))
            )
        return numeral.replace(",", ".") if _DECIMAL.fullmatch(numeral) else numeral

    return _NUMERAL.sub(plain, cell)
