"""Clinical-Trial-Parser's input CSV, in which rows that start with # are comments."""

import re
from collections.abc import Iterator, Sequence

from textmed.errors import InputError
from textmed.files import DataFile, find_header, table_cells
from textmed.trials import fields
from textmed.trials.formats.interface import TrialFile, reading_at
from textmed.trials.trial import Trial

COLUMNS = ("nct_id", "title", "has_us_facility", "conditions", "eligibility_criteria")

_ROW_WITHOUT_HEADER = re.compile(r'(?im)^"?NCT\d{8}"?([,;\t]).*\1"?(?:true|false)"?\1')


def read(source: TrialFile) -> Iterator[Trial] | None:
    header = find_header(
        source.file, lambda names: {"nct_id", "eligibility_criteria"} <= set(_uncommented(names))
    )
    if header:
        return _trials(source.file, header.delimiter, header.lines_to_skip, _uncommented(header.columns))
    row = _ROW_WITHOUT_HEADER.search(source.start)
    if row and all(line.startswith("#") for line in source.start[: row.start()].split("\n") if line):
        return _trials(source.file, row[1], 0, COLUMNS)
    return None


def _uncommented(names: Sequence[str]) -> list[str]:
    return [name.lstrip("#_") for name in names]


def _trials(file: DataFile, delimiter: str, lines_to_skip: int, columns: Sequence[str]) -> Iterator[Trial]:
    for line, cells in table_cells(file, delimiter, lines_to_skip):
        row = dict(zip(columns, cells, strict=False))
        if cells[0].startswith("#") or row.get("nct_id", "").lower().replace(" ", "_").endswith("nct_id"):
            continue
        if "eligibility_criteria" not in row or any(cells[len(columns) :]):
            cause = f"has {len(cells)} cells instead of {len(columns)}; put the criteria in quotation marks"
            raise InputError(cause, file.label, f"line {line}")
        with reading_at(file.label, f"line {line}"):
            trial_id = fields.trial_id(row.get("nct_id", ""))
        conditions = map(fields.one_line, row.get("conditions", "").split("|"))
        yield Trial(
            trial_id,
            row["eligibility_criteria"],
            fields.one_line(row.get("title", "")),
            conditions=tuple(filter(None, conditions)),
        )
