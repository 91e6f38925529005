import pint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textmed.vocabulary.measurements import Measurement, all_measurements, listed, measurement, read_rows
from textmed.vocabulary.units import canonical_unit, conversion, infer_unit, read_unit, sole_unit

SPELLINGS = {
    "mg/dL": ["mg/dl", "mg per dL", "MG/DL", "mg / dl", "mg%", "mg/100 ml", "milligrams per\n   deciliter"],
    "umol/L": ["µmol/L", "μmol/l", "micromol/L", "µM", "umol l-1"],
    "mEq/L": ["meq/l", "milliequivalents per liter"],
    "mmHg": ["mm Hg", "mm[Hg]", "mm/Hg", "torr"],
    "kg/m2": ["kg/m²", "kg/m^2", "kg/m\\^2", "Kg/M2", "kg/m 2", "kg·m-2", "kg/m(2)", "kg per square meter"],
    "mL/min/1.73m2": ["mL/min/1.73 m2", "ml/min per 1.73 m²", "mL/min/{1.73_m2}", "mL/min/1,73m\\^2"],
    "mL/min/kg": ["mL·min−1·kg−1"],
    "/mm3": ["cells/mm^3", "per cubic millimeter", "/cu mm", "/mm³", "cells/mm 3"],
    "/uL": ["cells/µL", "/mcL", "per microliter", "#/uL", "{cells}/uL"],
    "x10^9/L": ["x 10^9/L", "x10(9)/L", "x 109/L", "×10⁹/L", "10E9/L", "10*9/L", "x 10\\^9 cells/l"],
    "x10^3/uL": ["K/uL", "10*3/uL", "x 1000/µL", "thou/mcL"],
    "x10^6/uL": ["m/uL", "10*6/uL"],
    "x10^5IU/mL": ["x 10^5 IU/mL"],
    "G/L": ["G/l"],
    "g/L": ["g/l", "grams per litre"],
    "%": ["percent", "per cent"],
    "%predicted": ["% predicted", "% of the predicted normal value"],
    "bpm": ["BPM"],
    "/min": ["beats per minute", "breaths/min", "{beats}/min"],
    "ms": ["msec", "milliseconds"],
    "IU/L": ["iu/l", "[IU]/L"],
    "copies/mL": ["copies per ml", "c/mL"],
    "mmol/mol": ["mmol / mol"],
    "mg/g": ["mg/g creatinine", "mg/g{creat}"],
    "g/24h": ["g/24 hours", "g per 24 hr", "grams in 24 hours"],
    "points": ["{score}", "(score)"],
    "degC": ["°C", "ºC", "Cel", "degrees Celsius"],
    "lb": ["lbs", "[lb_av]", "pounds"],
    "mg/day": ["mg a day", "mg daily", "mg/d"],
    "mg/m2": ["mg/m^2"],
}


def convert(name: str, value: float, unit: str) -> float:
    scale = conversion(measurement(f"TM:{name}"), unit)
    assert scale is not None
    return value * scale[0] + scale[1]


@pytest.mark.parametrize("canonical", SPELLINGS)
def test_each_spelling_is_read_whole_from_the_middle_of_a_criterion(canonical: str) -> None:
    for spelling in (canonical, *SPELLINGS[canonical]):
        assert read_unit(f"over 5 {spelling} and stable", 7) == (canonical, 7 + len(spelling)), spelling


@pytest.mark.parametrize(
    "text",
    [
        *("", "in the study", "a day", "l", "and/or", "months", "years", "weeks", "days", "hours", "minutes"),
        *("x ULN", "times the ULN", "LLN", "per day", "/90 mmHg", "lesions", "mets", "men", "grade 2"),
        *("D-dimer", "Gram-positive", "second-degree", "G-CSF", "\n\nPoints to note", "x 10"),
    ],
)
def test_words_durations_and_limits_of_normal_are_no_units(text: str) -> None:
    assert read_unit(text) is None


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("m in 6 minutes", "m"),
        ("cm 2 weeks ago", "cm"),
        ("mL/min per Cockcroft-Gault", "mL/min"),
        ("mg/dL creatinine clearance", "mg/dL"),
        ("mmHg/90", "mmHg"),
        ("kg and/or", "kg"),
    ],
)
def test_a_unit_stops_before_the_next_words(text: str, unit: str) -> None:
    assert read_unit(text) == (unit, len(unit))


def table_spellings(*places: str) -> list[str]:
    rows = [row for row in read_rows("units.tsv") if set(places) & set(listed(row, "places"))]
    return [spelling for row in rows for spelling in listed(row, "spellings")]


@settings(derandomize=True, max_examples=300)
@given(
    st.sampled_from(table_spellings("alone", "above")),
    st.lists(st.sampled_from(table_spellings("below")), max_size=2),
    st.sampled_from(["/", " / ", " per "]),
)
def test_a_canonical_spelling_is_plain_and_reads_back(above: str, below: list[str], per: str) -> None:
    if found := read_unit(per.join([above, *below])):
        canonical = found[0]
        assert canonical.isascii() and " " not in canonical
        assert read_unit(canonical) == (canonical, len(canonical))


@settings(derandomize=True, max_examples=300)
@given(st.text("mgdlLxµ²^/*\\ \n\xa0.-(){}10293%İ", max_size=12), st.integers(0, 12))
def test_any_text_gives_nothing_or_an_end_inside_it(text: str, position: int) -> None:
    found = read_unit(text, position)
    assert found is None or (position < found[1] <= len(text) and not text[found[1] - 1].isspace())


@pytest.mark.parametrize(
    ("name", "value", "unit", "expected"),
    [
        ("creatinine", 176.8, "µmol/L", 2.0),
        ("glucose", 7.0, "mmol/l", 126),
        ("cholesterol", 5.17, "mmol/L", 200),
        ("triglycerides", 1.69, "mmol/L", 150),
        ("bilirubin", 17.1, "umol/L", 1.0),
        ("bun", 7.14, "mmol/L", 20),
        ("urea", 7.14, "mmol/L", 42.9),
        ("calcium", 5, "mEq/L", 10),
        ("potassium", 5.5, "mEq/L", 5.5),
        ("hemoglobin", 6.2, "mmol/L", 10),
        ("hemoglobin", 90, "G/L", 9),
        ("platelets", 100, "g/l", 100),
        ("platelets", 100_000, "/mm3", 100),
        ("cd4", 0.2, "x 10^9/L", 200),
        ("hba1c", 53, "mmol/mol", 7.0),
        ("temperature", 100.4, "°F", 38),
        ("egfr", 60, "mL/min", 60),
        ("creatinine_clearance", 1, "mL/s", 60),
        ("creatinine_clearance", 50, "mL/min/1.73 m2", 50),
        ("lvef", 0.4, "fraction", 40),
        ("hematocrit", 0.3, "L/L", 30),
        ("uacr", 3.39, "mg/mmol", 30),
        ("upcr", 1000, "mg/g", 1),
        ("alt", 1, "µkat/L", 60),
        ("tsh", 4, "uIU/mL", 4),
        ("height", 70, "in", 177.8),
        ("mmse", 22, "{score}", 22),
        ("mmse", 22, "", 22),
        ("karnofsky", 70, "%", 70),
        ("d_dimer", 0.5, "ug/mL FEU", 500),
    ],
)
def test_conversions_give_the_textbook_value(name: str, value: float, unit: str, expected: float) -> None:
    assert convert(name, value, unit) == pytest.approx(expected, rel=0.004)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("creatinine", ""),
        ("creatinine", "furlongs"),
        ("creatinine", "mg/dL of urine"),
        ("creatinine", "mEq/L"),
        ("creatinine", "mL/min"),
        ("hba1c", "mg/g"),
        ("anc", "%"),
        ("egfr", "mL/min/m2"),
        ("inr", "%"),
        ("mmse", "kg"),
        ("hiv_viral_load", "log10 copies/mL"),
        ("hcv_viral_load", "copies/mL"),
        ("cholesterol", "mg/day"),
    ],
)
def test_an_unknown_or_unlike_unit_is_never_guessed(name: str, unit: str) -> None:
    assert conversion(measurement(f"TM:{name}"), unit) is None


PINT_NAMES = {
    **{name: name for name in ("kg", "g", "mg", "ug", "ng", "pg", "lb", "oz", "L", "dL", "mL", "uL", "fL")},
    **{name: name for name in ("mol", "mmol", "umol", "nmol", "pmol", "m", "cm", "mm", "um", "inch", "ft")},
    **{name: name for name in ("ms", "s", "min", "day", "week", "mmHg", "kPa")},
    **{"h": "hour", "mm3": "mm**3", "cm3": "cm**3", "m2": "m**2", "cm2": "cm**2", "cmH2O": "cmH2O"},
}


def test_sizes_and_molar_conversions_agree_with_pint() -> None:
    registry = pint.UnitRegistry()

    def quantity(unit: str) -> pint.Quantity:
        return registry("/".join(f"({PINT_NAMES[part]})" for part in unit.split("/")))

    amounts = ("g", "mg", "ug", "ng", "pg", "mmol", "umol", "nmol", "pmol")
    units = [*PINT_NAMES, *(f"{amount}/{volume}" for amount in amounts for volume in ("L", "dL", "mL"))]
    units += ["mL/s", "L/h", "L/day", "mL/min", "mg/day", "g/week", "cm/s", "g/cm2", "mg/mm3"]
    quantities = {unit: quantity(unit) for unit in units}
    compared = 0
    for each in all_measurements():
        if not set(each.unit.split("/")) <= PINT_NAMES.keys() or each.special_conversions:
            continue
        target, mass = quantity(each.unit), registry.Quantity(each.molar_mass or 1, "g/mol")
        for unit, source in quantities.items():
            if scale := conversion(each, unit):
                if source.dimensionality != target.dimensionality:
                    source = source * mass if "mol" in unit else source / mass
                assert scale == pytest.approx(((source / target).to("").magnitude, 0), rel=1e-6), (each, unit)
                compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("name", "value", "unit"),
    [
        ("platelets", 100_000, "/uL"),
        ("platelets", 100, "x10^9/L"),
        ("anc", 1500, "/uL"),
        ("anc", 1.5, "x10^9/L"),
        ("creatinine", 1.5, "mg/dL"),
        ("creatinine", 150, "umol/L"),
        ("hba1c", 7, "%"),
        ("hba1c", 53, "mmol/mol"),
        ("bmi", 30, "kg/m2"),
        ("lvef", 0.40, "fraction"),
        ("lvef", 40, "%"),
        ("mmse", 24, ""),
        ("mmse", 60, None),
        ("weight", 100, None),
        ("hemoglobin", 6, None),
        ("alt", 2.5, None),
        ("crp", 5, None),
    ],
)
def test_a_bare_number_gets_a_unit_only_if_just_one_fits(name: str, value: float, unit: str | None) -> None:
    assert infer_unit(measurement(f"TM:{name}"), value) == unit


def test_a_chart_value_gets_a_unit_only_where_no_other_is_in_use() -> None:
    names = ("systolic_blood_pressure", "bmi", "inr", "weight", "creatinine", "platelets")
    assumed = [sole_unit(measurement(f"TM:{name}")) for name in names]
    assert assumed == ["mmHg", "kg/m2", "", None, None, None]


def units_of(each: Measurement) -> set[str]:
    return {each.unit, *(unit for unit, *_ in (*each.customary_units, *each.special_conversions))} - {""}


def test_every_unit_in_the_tables_is_canonical_and_converts() -> None:
    for each in all_measurements():
        for unit in units_of(each):
            assert canonical_unit(unit) == unit and conversion(each, unit), (each.id, unit)


def test_customary_numbers_are_possible_values() -> None:
    for each in all_measurements():
        for unit, *ends in each.customary_units:
            for value in (convert(each.id.removeprefix("TM:"), end, unit) for end in ends):
                assert each.plausible[0] <= round(value, 6) <= each.plausible[1], (each.id, unit)
