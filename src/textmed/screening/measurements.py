"""Compile the conditions on measurements. See queries/measurements.sql and queries/comparisons.sql."""

from textmed.facts import Term
from textmed.logic.tree import NORMAL_LIMITS, Compare, Result
from textmed.screening import sql
from textmed.screening.charts import Charts
from textmed.screening.derived import DERIVATIONS, derived_query
from textmed.screening.settings import Settings
from textmed.vocabulary.measurements import Measurement, measurement, unit_in_name
from textmed.vocabulary.results import read_result
from textmed.vocabulary.units import conversion, sole_unit

# A condition, and whether an eligible patient meets it: an old value may support but not reject.
Test = tuple[Compare | Result, bool]

HUGE = 1e300
IS_TRUE, IS_FALSE = 1, 2
_OPERATORS = {"<": "LESS", "<=": "AT_MOST", "=": "EQUAL", ">=": "AT_LEAST", ">": "GREATER"}
_CODES = {name: code for code, name in enumerate((*_OPERATORS.values(), *NORMAL_LIMITS))}
# Converting units leaves rounding errors below the tolerance, and ">60" lies a nudge above 60.
_CONSTANTS = _CODES | {"HUGE": HUGE, "TOLERANCE": "1e-7", "NUDGE": "1e-6", "TRUE": IS_TRUE, "FALSE": IS_FALSE}
_CONSTANTS |= {"ROUNDING": 0.008, "CHILDHOOD": int(18 * 365.25)}
_SCALES = dict.fromkeys(("term", "measure", "outcome"), "INTEGER")
_SCALES |= dict.fromkeys(("grade", "factor", "shift", "least_possible", "most_possible"), "DOUBLE")
_SCALES |= dict.fromkeys(("converts", "lasts", "grows"), "BOOLEAN")
_TESTS = dict.fromkeys(("measure", "slot", "word"), "INTEGER") | {"place": "BIGINT", "wanted": "BOOLEAN"}
_TESTS |= dict.fromkeys(("window_days", "reject_days", "child_reject_days"), "INTEGER")
_TESTS |= dict.fromkeys(("sought_outcome", "operator", "relative_to"), "INTEGER")
_TESTS |= dict.fromkeys(("threshold", "factor", "female", "male", "anyone"), "DOUBLE")
_CHANGES_WITH_GROWTH = ("TM:height", "TM:bmi")


class Measurements:
    def __init__(self, tests: list[Test], charts: Charts, settings: Settings) -> None:
        self.slots = {test: slot for slot, test in enumerate(tests)}
        self._charts = charts
        self._settings = settings
        asked = dict.fromkeys(leaf.measurement.id for leaf, _ in tests)
        self._derived = {each: DERIVATIONS[each] for each in asked if each in DERIVATIONS}
        inputs = dict.fromkeys(f"TM:{name}" for each in self._derived.values() for name in each.inputs)
        self._numbers = {measurement_id: number for number, measurement_id in enumerate(asked | inputs)}

    def queries(self) -> list[str]:
        scales = [
            _scale(term, number, measurement(measurement_id))
            for measurement_id, number in self._numbers.items()
            for source in (measurement_id, *measurement(measurement_id).stand_ins)
            for term in self._charts.linked_to(source)
        ]
        terms = sql.among("facts.term", (int(row[0] or 0) for row in scales))
        return [
            sql.constant_table("scales", _SCALES, scales),
            sql.constant_table(
                "tests", _TESTS, [self._test(test, slot) for test, slot in self.slots.items()]
            ),
            sql.template("measurements").format_map(_CONSTANTS | {"terms": terms}),
            *self._latest(),
            sql.template("comparisons").format_map(_CONSTANTS),
            sql.gathered("measured", "comparisons", len(self.slots)),
        ]

    def truth(self, test: Test) -> str:
        return sql.three_valued(
            *(sql.has_flag("measured", self.slots[test], flag) for flag in (IS_TRUE, IS_FALSE))
        )

    def window_days(self, leaf: Compare | Result) -> int:
        return self._settings.days_in(leaf.within) if leaf.within else self._settings.measurement_days

    def _rejecting_days(self, measurement_id: str, window_days: int) -> int:
        is_fast = measurement(measurement_id).pace == "fast"
        return min(window_days, self._settings.recheck_days) if is_fast else window_days

    def _latest(self) -> list[str]:
        if not self._derived:
            return ["latest AS (SELECT * FROM latest_results)"]
        window = self._settings.measurement_days
        derived = " UNION ALL ".join(
            derived_query(
                derivation,
                self._numbers[measurement_id],
                [self._numbers[f"TM:{name}"] for name in derivation.inputs],
                window,
                self._rejecting_days(measurement_id, window),
            )
            for measurement_id, derivation in self._derived.items()
        )
        return [
            f"derived AS ({derived})",
            "latest AS (SELECT * FROM derived UNION ALL SELECT * FROM latest_results AS own WHERE NOT EXISTS"
            " (SELECT 1 FROM derived WHERE derived.patient = own.patient AND derived.measure = own.measure))",
        ]

    def _test(self, test: Test, slot: int) -> list[sql.Cell]:
        leaf, wanted = test
        measured = measurement(leaf.measurement.id)
        window = self.window_days(leaf)
        rejecting = self._rejecting_days(measured.id, window)
        of_child = (
            min(rejecting, self._settings.recheck_days) if measured.id in _CHANGES_WITH_GROWTH else rejecting
        )
        row: list[sql.Cell] = [self._numbers[measured.id], slot, *sql.slot_place(slot)]
        row += [wanted, window, rejecting, of_child]
        if isinstance(leaf, Result):
            return [*row, measured.results.index(leaf.result), *[None] * 7]
        row += [None, _CODES[_OPERATORS[leaf.operator]]]
        if leaf.unit in NORMAL_LIMITS:
            defaults = [measured.normal_range(sex)[leaf.unit == "ULN"] for sex in ("female", "male", None)]
            return [*row, _CODES[leaf.unit], float(leaf.value), None, *defaults]
        factor, shift = conversion(measured, leaf.unit) or (None, 0.0)
        # Degrees convert exactly, and a share of 38 would be a fever's worth.
        inexact = None if measured.id == "TM:temperature" else factor
        return [*row, None, factor and leaf.value * factor + shift, inexact, None, None, None]


def _scale(term: Term, number: int, measured: Measurement) -> list[sql.Cell]:
    """How a term's values become the measurement's own unit."""
    result = read_result(measured, term.result) if term.result else None
    unit = term.unit or unit_in_name(term.display) or sole_unit(measured) or ""
    scale = conversion(measured, unit)
    least, most = measured.plausible
    return [
        term.term,
        number,
        measured.results.index(result) if isinstance(result, str) else None,
        result if isinstance(result, float) else None,
        *(scale or (1.0, 0.0)),
        max(least, -HUGE),
        min(most, HUGE),
        scale is not None,
        measured.pace == "fixed",
        measured.id == "TM:height",
    ]
