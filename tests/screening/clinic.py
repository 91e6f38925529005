"""Tiny charts for tests, written a fact a phrase.

    dx stroke @60            a diagnosis that began 60 days ago and is active
    rx warfarin @900-10      a drug taken from 900 days ago until 10 days ago
    lab ALT = 60 U/L <40 @7  a result, with its upper limit of normal
    billed I21.4 @30         a code with only a billing date

The other kinds are `op` (a procedure), `allergy`, `relative`, `suspected`, `stopped` (end unknown)
and `ordered` (a drug with no status).
"""

import csv
import re
from datetime import date, timedelta

AS_OF = date(2026, 6, 15)
_FACT = re.compile(r"(\w+) (.+?)(?: = (\S+)(?: ([^<\s]\S*))?(?: <(\S+))?)? @(-?\d+)(?:-(-?\d+))?")
_KINDS = {"dx": "diagnosis", "billed": "diagnosis", "suspected": "diagnosis", "op": "procedure"}
_KINDS |= {"rx": "medication", "stopped": "medication", "ordered": "medication", "relative": "family history"}
_STATUSES = {
    "dx": "active",
    "rx": "active",
    "allergy": "active",
    "suspected": "suspected",
    "stopped": "stopped",
}
_COLUMNS = [
    "patient_id",
    "type",
    "date",
    "onset",
    "end_date",
    "status",
    "code",
    "description",
    "value",
    "unit",
    "range_high",
]
# So that the load holds every kind of data, and silence means "has not".
BYSTANDER = "dx gout @9; rx allopurinol @9; op appendectomy @9; allergy latex @9; lab sodium = 140 mmol/L @9"


def days_ago(days):
    return AS_OF - timedelta(days=int(days))


def write_charts(folder, charts):
    """`charts` maps each id to ("61 F", "fact; fact"). The age may be a birth date instead."""
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "patients.csv").open("w", newline="") as people,
        (folder / "events.csv").open("w", newline="") as events,
    ):
        csv.writer(people).writerows(
            [
                ["patient_id", "sex", "birth_date", "death_date"],
                *(_person(id_, who) for id_, (who, _) in charts.items()),
            ]
        )
        facts = [_row(id_, fact) for id_, (_, facts) in charts.items() for fact in facts.split("; ") if fact]
        csv.writer(events).writerows([_COLUMNS, *facts])
    return folder


def _person(id_, who):
    age, sex, *died = who.split()
    born = date(AS_OF.year - int(age), 2, 1) if len(age) < 4 and age != "?" else age.strip("?")
    return [id_, sex.strip("?"), born, *(died or [""])]


def _row(id_, fact):
    kind, name, value, unit, high, began, ended = _FACT.fullmatch(fact).groups()
    is_code = re.fullmatch(r"[A-Z]\d\d[.\w]*", name)
    dates = [days_ago(began), ""] if kind in ("billed", "lab") else ["", days_ago(began)]
    status = "resolved" if ended and kind != "ordered" else _STATUSES.get(kind, "")
    named = [name, ""] if is_code else ["", name]
    return [id_, _KINDS.get(kind, kind), *dates, ended and days_ago(ended), status, *named, value, unit, high]
