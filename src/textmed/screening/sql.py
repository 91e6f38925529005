"""Small pieces of SQL. Only numbers and the project's own constants are ever written into a query."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

Cell = float | bool | None

# Each condition sets up to four flags, and a patient's flags are gathered with BIT_OR into 60-bit words.
FLAGS_PER_SLOT = 4
SLOTS_PER_WORD = 15


@cache
def template(name: str) -> str:
    return files(__package__).joinpath("queries", f"{name}.sql").read_text(encoding="utf-8").strip()


def constant_table(name: str, columns: Mapping[str, str], rows: Sequence[Sequence[Cell]]) -> str:
    """A named query of `rows`. An empty table keeps its columns."""
    values = ", ".join(f"({', '.join(map(_literal, row))})" for row in rows or [[None] * len(columns)])
    typed = ", ".join(f"CAST({column} AS {type_}) AS {column}" for column, type_ in columns.items())
    return f"{name} AS (SELECT {typed} FROM (VALUES {values}) AS given({', '.join(columns)}))"


def among(column: str, numbers: Iterable[int]) -> str:
    listed = ", ".join(map(str, sorted(set(numbers))))
    return f"{column} IN ({listed})" if listed else "FALSE"


def slot_place(slot: int) -> tuple[int, int]:
    """The word that holds a slot's flags, and what to multiply them by."""
    word, position = divmod(slot, SLOTS_PER_WORD)
    return word, 1 << (FLAGS_PER_SLOT * position)


def gathered(name: str, source: str, slots: int) -> str:
    words = range(slot_place(max(slots, 1) - 1)[0] + 1)
    columns = ", ".join(
        f"BIT_OR(CASE WHEN word = {word} THEN flags * place ELSE 0 END) AS w{word}" for word in words
    )
    return f"{name} AS (SELECT patient, {columns} FROM {source} GROUP BY patient)"


def has_flag(table: str, slot: int, flag: int) -> str:
    word, place = slot_place(slot)
    return f"(COALESCE({table}.w{word}, 0) & {flag * place}) <> 0"


def three_valued(is_true: str, is_false: str) -> str:
    return f"CASE WHEN {is_true} THEN TRUE WHEN {is_false} THEN FALSE END"


def _literal(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return "NULL" if cell is None else f"{cell:.17e}" if isinstance(cell, float) else str(int(cell))
