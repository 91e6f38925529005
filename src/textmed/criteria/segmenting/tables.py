"""Turn criteria that were pasted as a table into lines, one column after the other."""

import re
from collections.abc import Iterator

from textmed.criteria.segmenting.markers import split_marker
from textmed.criteria.segmenting.titles import read_title

_TAB_AFTER_MARKER = re.compile(r"(?<![^\t])([^\w\s]|\d\d?[.)])\t")


def without_tables(lines: list[str]) -> Iterator[str]:
    columns: list[list[str]] = []
    delimiter = ""
    for line in lines:
        # A row of tabbed cells whose last is empty can have lost its tab.
        is_row = delimiter in line or not line.strip() or (delimiter == "\t" and not _is_title(line))
        if columns and is_row:
            for index, cell in enumerate(_cells(line, delimiter)):
                columns[min(index, len(columns) - 1)].extend(_as_list_entry(cell))
            continue
        yield from (entry for column in columns for entry in column)
        columns = []
        delimiter = "|" if "|" in line else "\t"
        cells = _cells(line, delimiter) if delimiter in line else []
        if sum(map(_is_title, cells)) > 1:
            columns = [[cell] for cell in cells]
        else:
            yield from _row_as_lines(cells) if line.lstrip().startswith("|") else [line]
    yield from (entry for column in columns for entry in column)


def _cells(line: str, delimiter: str) -> list[str]:
    row = line.strip().removeprefix("|").removesuffix("|") if delimiter == "|" else line
    return [cell.strip() for cell in _TAB_AFTER_MARKER.sub(r"\1 ", row).split(delimiter)]


def _is_title(cell: str) -> bool:
    title = read_title(cell)
    return title is not None and not title.rest


def _as_list_entry(cell: str) -> list[str]:
    return [cell if split_marker(cell)[0] else f"- {cell}"] if cell else []


def _row_as_lines(cells: list[str]) -> list[str]:
    if _is_title(cells[0]):
        return cells
    if re.fullmatch(r"\d\d?\.?", cells[0]):
        return [f"{cells[0].rstrip('.')}. {' | '.join(cells[1:])}"]
    return _as_list_entry(" | ".join(filter(None, cells)))
