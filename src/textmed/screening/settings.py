"""The date of a screening, and how long a measurement counts."""

import calendar
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from textmed.errors import InputError
from textmed.logic.tree import Period

LAST_RECORD: Literal["last-record"] = "last-record"


@dataclass(frozen=True, slots=True)
class Settings:
    # For date-shifted data, "last-record" screens each patient as of their own last record.
    as_of: date | Literal["last-record"] = field(default_factory=date.today)
    # How old a measurement may be, where the criterion sets no window.
    measurement_days: int = 365
    # How old a fast-moving value may be and still reject a patient.
    recheck_days: int = 90

    def __post_init__(self) -> None:
        if not isinstance(self.as_of, date) and self.as_of != LAST_RECORD:
            raise InputError(f"{self.as_of!r} is neither a date nor {LAST_RECORD!r}", "as_of")
        if self.measurement_days < 0 or self.recheck_days < 0:
            raise InputError("a number of days cannot be negative")

    def days_in(self, period: Period) -> int:
        """Calendar months and years are exact where there is one date to count back from."""
        months = period.amount * {"month": 1, "year": 12}.get(period.unit, 0)
        if not months or months % 1 or not isinstance(self.as_of, date):
            return round(period.days)
        year, month = divmod(self.as_of.year * 12 + self.as_of.month - 1 - int(months), 12)
        if year < 1:
            return round(period.days)
        day = min(self.as_of.day, calendar.monthrange(year, month + 1)[1])
        return (self.as_of - date(year, month + 1, day)).days
