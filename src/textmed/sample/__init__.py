"""Invented trials and patients, for `textmed demo` and the examples in the docs."""

from datetime import date
from pathlib import Path

TRIALS = Path(__file__).parent / "trials"
RECORDS = Path(__file__).parent / "records"
AS_OF = date(2026, 6, 1)
