"""Respell the dates of `source_rows` as ISO text."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from textmed.records.readings import BLANKS
from textmed.records.staging import Staging
from textmed.records.tables import Table

_NO_DATE = BLANKS | {"none", "nat", "unknown", "ongoing", "present", "current", "active", "alive", "0"}
_MONTHS = re.findall(
    r"\w+", "january february march april may june july august september october november december"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_EMPTY_DATES = ("1900-01-01", "1899-12-30")  # What SQL Server and spreadsheets make of an empty cell.
_PLAUSIBLE_YEARS = range(1850, 2900)  # Date-shifted records run to the 2200s; 9999 means "no end".
_YEARS_AHEAD_FOR_TWO_DIGITS = 5

_ISO = r"(19[1-9]|2[0-8]\d)\d-\d\d-\d\d([T ]\d\d:\d\d[-+:.\dZ]*)?"
_TIME = r"(?i)[T ,:]+(\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)? ?(?:([ap])\.?m\.?)? ?[a-z]{0,4} ?(?:[-+][\d:]+)?$"

_MACROS = f"""
CREATE OR REPLACE MACRO day_part(cell) AS regexp_replace(cell, '{_TIME}', '');
CREATE OR REPLACE MACRO clock_time(t) AS CASE WHEN t.hour <> '' THEN printf(' %02d:%s:%s',
    CASE lower(t.half) WHEN '' THEN t.hour::INTEGER WHEN 'a' THEN t.hour::INTEGER % 12
        ELSE t.hour::INTEGER % 12 + 12 END,
    t.minute, lpad(t.second, 2, '0')) END;
CREATE OR REPLACE MACRO time_part(cell) AS
    clock_time(regexp_extract(cell, '{_TIME}', ['hour', 'minute', 'second', 'half']));
"""


def respell_dates(staging: Staging, table: Table, fields: Sequence[str]) -> None:
    """What is no date stays as a mark that there was one: an unreadable end is still an end."""
    odd = {field: f"NOT regexp_full_match({field}, '{_ISO}')" for field in fields}
    [found] = staging.rows(
        f"SELECT {', '.join(f'bool_or({test})' for test in odd.values())} FROM source_rows"
    )
    if not any(found):
        return
    staging.connection.execute(_MACROS)
    spellings = {
        field: [day for (day,) in staging.rows(
            f"SELECT day_part({field}) FROM source_rows WHERE {odd[field]} GROUP BY ALL ORDER BY min(rowid)")]
        for field, has_odd in zip(fields, found, strict=True) if has_odd
    }  # fmt: skip
    proofs = {field: _proofs_of_order(days) for field, days in spellings.items()}
    orders_in_file = {order for proof in proofs.values() for order in proof}
    for field, days in spellings.items():
        day_first = _settle_order(table, days, proofs[field], orders_in_file, staging.day_first)
        # No one was born in the future, but a prescription may well end there.
        latest_year = date.today().year + (0 if field == "born" else _YEARS_AHEAD_FOR_TWO_DIGITS)
        respelled = [(day, _respelled(day, day_first, latest_year)) for day in days]
        staging.add_lookup("days", respelled)
        staging.connection.execute(
            f"""UPDATE source_rows
            SET {field} = if(strlen(meaning) = 10, concat(meaning, time_part({field})), meaning)
            FROM days WHERE {odd[field]} AND spelling = day_part({field})"""
        )


def _respelled(day: str, day_first: bool, latest_year: int) -> str | None:
    if day.lower() in _NO_DATE or re.search(r"\b(9999|0000|0001)\b", day):
        return None
    iso = iso_date(day, day_first=day_first, latest_year=latest_year) or "unreadable"
    return None if iso in _EMPTY_DATES else iso


def _proofs_of_order(days: Sequence[str]) -> dict[bool, str]:
    """For day-first (True) and month-first (False), the first date that can be read in no other way."""
    proofs: dict[bool, str] = {}
    for day in days:
        as_day_first, as_month_first = _both_readings(day)
        if bool(as_day_first) != bool(as_month_first):
            proofs.setdefault(bool(as_day_first), day)
    return proofs


def _both_readings(day: str) -> tuple[str | None, str | None]:
    return iso_date(day, day_first=True), iso_date(day, day_first=False)


def _settle_order(
    table: Table, days: Sequence[str], proofs: dict[bool, str], orders_in_file: set[bool], option: bool | None
) -> bool:
    if len(proofs) == 2:
        cause = (
            f"{proofs[True]} has the day first, but {proofs[False]} in the same column has the month first; "
            "write all dates as YYYY-MM-DD"
        )
        raise table.error_at(list(proofs.values())[1], cause)
    if proofs:
        return next(iter(proofs))
    if option is not None:
        return option
    if len(orders_in_file) == 1:
        return next(iter(orders_in_file))
    for day in days:
        as_day_first, as_month_first = _both_readings(day)
        if as_day_first != as_month_first:
            cause = (
                f"the date {day} could be {as_day_first} or {as_month_first}; say which with "
                "--day-first or --month-first, or write dates as YYYY-MM-DD"
            )
            raise table.error_at(day, cause)
    return False


def iso_date(text: str, *, day_first: bool, latest_year: int = 2049) -> str | None:
    """YYYY-MM-DD, YYYY-MM or YYYY; None for what is no date. Two-digit years run up to `latest_year`."""
    text = _WEEKDAY.sub("", text.lower().lstrip("'"))
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return (_SPREADSHEET_DAY_ZERO + timedelta(days=int(text[:5]))).isoformat()
    if compact := re.fullmatch(r"(19\d\d|2\d\d\d)([01]\d)([0-3]\d)(t?\d{4}(\d\d)?z?)?", text):
        text = "-".join(compact.groups()[:3])
    tokens = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text))
    numbers = [token for token in tokens if token.isdecimal()]
    words = [token for token in tokens if not token.isdecimal()]
    months = [str(number) for number, month in enumerate(_MONTHS, start=1) for word in words
              if len(word) >= 3 and month.startswith(word)]  # fmt: skip
    if len(words) != len(months) or len(months) > 1 or not 0 < len(tokens) <= 3 or not numbers:
        return None
    if len(numbers[0]) == 4:
        year, *rest = numbers
    else:
        *rest, year = numbers
        rest = rest[::-1] if day_first else rest
    month_and_day = months + rest
    # "Mar-24" and "03/24" may each be a day or a month, so a short year needs a whole date.
    if len(year) == 2 and len(month_and_day) == 2:
        year = str(latest_year - (latest_year - int(year)) % 100)
    if len(year) != 4 or int(year) not in _PLAUSIBLE_YEARS or any(len(part) > 2 for part in month_and_day):
        return None
    month, day = (int(part) for part in [*month_and_day, "1", "1"][:2])
    try:
        return date(int(year), month, day).isoformat()[: 4 + 3 * len(month_and_day)]
    except ValueError:
        return None
