"""Measurements that are worked out from others where the chart lacks them."""

from dataclasses import dataclass

# The SQL below sees each input by its name, and the patient's age in years and sex.
_YEARS = "FLOOR((people.as_of - people.born_latest) / 365.25)"
_OUTDATED_AFTER_DAYS = 30  # Inputs that are this much newer cast doubt on a value of its own.
_IS_ADULT = f"{_YEARS} >= 18 AND people.sex IS NOT NULL AND creatinine > 0"


def _by_sex(female: float, male: float) -> str:
    return f"(CASE people.sex WHEN 'female' THEN {female} ELSE {male} END)"


_RELATIVE_CREATININE = f"creatinine / {_by_sex(0.7, 0.9)}"


@dataclass(frozen=True, slots=True)
class Derivation:
    method: str
    inputs: tuple[str, ...]  # The first dates the result.
    formula: str
    applies: str


DERIVATIONS = {
    "TM:bmi": Derivation(
        "weight and height", ("weight", "height"), "weight / POWER(height / 100, 2)", "height > 0"
    ),
    "TM:body_surface_area": Derivation(
        "weight and height by Mosteller", ("weight", "height"), "SQRT(weight * height / 3600)", "height > 0"
    ),
    "TM:egfr": Derivation(
        "creatinine by CKD-EPI 2021",
        ("creatinine",),
        f"142 * POWER(LEAST({_RELATIVE_CREATININE}, 1), {_by_sex(-0.241, -0.302)})"
        f" * POWER(GREATEST({_RELATIVE_CREATININE}, 1), -1.2)"
        f" * POWER(0.9938, {_YEARS}) * {_by_sex(1.012, 1)}",
        _IS_ADULT,
    ),
    "TM:creatinine_clearance": Derivation(
        "creatinine and weight by Cockcroft-Gault",
        ("creatinine", "weight"),
        f"(140 - {_YEARS}) * weight / (72 * creatinine) * {_by_sex(0.85, 1)}",
        _IS_ADULT,
    ),
}


def derived_query(
    derivation: Derivation, measure: int, inputs: list[int], window_days: int, stale_days: int
) -> str:
    """Rows shaped like `latest_results`, for those whose own value is missing, stale or well behind."""
    columns = ", ".join(
        f"MAX(CASE WHEN measure = {number} THEN low END) AS {name}"
        for name, number in zip(derivation.inputs, inputs, strict=True)
    )
    # While the chart's own value is still current, a limit between the two values decides nothing.
    low, high = (
        f"CASE WHEN own.age <= {stale_days} THEN {pick}({derivation.formula}, own.{end})"
        f" ELSE {derivation.formula} END"
        for pick, end in (("LEAST", "low"), ("GREATEST", "high"))
    )
    return f"""
        SELECT inputs.patient, {measure} AS measure, CAST(NULL AS INTEGER) AS term, inputs.start, inputs.age,
            {low} AS low, {high} AS high, TRUE AS is_usable,
            CAST(NULL AS DOUBLE) AS range_low, CAST(NULL AS DOUBLE) AS range_high,
            CAST(NULL AS DOUBLE) AS factor, CAST(NULL AS INTEGER) AS outcome
        FROM (
            SELECT patient, {columns},
                MAX(CASE WHEN measure = {inputs[0]} THEN start END) AS start,
                MAX(CASE WHEN measure = {inputs[0]} THEN age END) AS age
            FROM latest_results
            WHERE is_usable AND high - low <= 0.05 * high AND age <= {window_days}
            GROUP BY patient
        ) AS inputs
        JOIN people ON people.patient = inputs.patient
        LEFT JOIN latest_results AS own
            ON own.patient = inputs.patient AND own.measure = {measure} AND own.is_usable
        WHERE {derivation.applies} AND {" AND ".join(f"{name} IS NOT NULL" for name in derivation.inputs)}
            AND COALESCE(own.age > inputs.age + {_OUTDATED_AFTER_DAYS}
                OR own.age > GREATEST({stale_days}, inputs.age), TRUE)"""
