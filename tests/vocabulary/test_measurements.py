from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textmed.vocabulary.measurements import all_measurements, measurement, measurement_for, unit_in_name


def named(display: str) -> str | None:
    found = measurement_for("", "", display)
    return found and found.id.removeprefix("TM:")


def repeated(values: list[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]


def test_measurements_are_found_by_id() -> None:
    assert len(all_measurements()) >= 400
    assert measurement("TM:hba1c").unit == "%"
    with pytest.raises(KeyError):
        measurement("TM:midichlorians")


def test_no_code_or_name_belongs_to_two_measurements() -> None:
    assert not repeated([code for each in all_measurements() for code in each.loinc])
    names = [{name.lower() for name in (each.name, *each.synonyms)} for each in all_measurements()]
    assert not repeated([name for own in names for name in own])


def test_loinc_check_digits() -> None:
    for code in (code for each in all_measurements() for code in each.loinc):
        digits = [int(digit) for digit in reversed(code.replace("-", ""))]
        assert (
            sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(digits)) % 10 == 0
        ), code


def test_references_between_measurements_hold() -> None:
    for each in all_measurements():
        assert {measurement(id).unit for id in each.stand_ins} <= {each.unit}, each.id
        assert not any(measurement(id).members for id in (*each.members, *each.variants)), each.id


def test_normal_values_are_possible_and_in_order() -> None:
    for each in all_measurements():
        for sex in ("female", "male", None):
            limits = [each.plausible[0], *each.normal_range(sex), each.plausible[1]]
            stated = [limit for limit in limits if limit is not None]
            assert stated == sorted(stated), each.id


def test_the_normal_range_follows_sex_and_covers_both_without_it() -> None:
    hemoglobin = measurement("TM:hemoglobin")
    assert hemoglobin.normal_range("female") == (12, 16)
    assert hemoglobin.normal_range("male") == (13.5, 17.5)
    assert hemoglobin.normal_range(None) == (12, 17.5)
    assert measurement("TM:weight").normal_range("male") == (None, None)


def test_pace() -> None:
    names = ("potassium", "heart_rate", "weight", "bmi", "lvef", "mmse", "height", "apoe_e4")
    assert [measurement(f"TM:{name}").pace for name in names] == ["fast"] * 3 + ["slow"] * 3 + ["fixed"] * 2


def test_a_loinc_code_outranks_the_name_and_other_systems_do_not() -> None:
    assert measurement_for("loinc", "2161-8", "Creatinine") is measurement("TM:urine_creatinine")
    assert measurement_for("", "2160-0", "") is measurement("TM:creatinine")
    assert measurement_for("local", "2160-0", "Sodium") is measurement("TM:sodium")
    assert measurement_for("loinc", "0000-0", "") is None


@pytest.mark.parametrize(
    ("display", "name"),
    [
        ("Creatinine [Mass/volume] in Serum or Plasma", "creatinine"),
        ("Creatinine, Whole Blood", "creatinine"),
        ("Creatinine, Urine", "urine_creatinine"),
        ("Creatinine, Serum (Urine)", None),
        ("Glucose (Blood)", "glucose"),
        ("Glucose (Urine)", "urine_glucose"),
        ("Glucose, Pleural", None),
        ("Glucose [Mass/volume] in Cerebral spinal fluid", None),
        ("Glucose [Mass/volume] in Serum or Plasma by Test strip --1 hour post meal", None),
        ("Fasting glucose [Mass/volume] in Serum or Plasma", "fasting_glucose"),
        ("Protein [Mass/volume] in Serum or Plasma", "total_protein"),
        ("Protein [Presence] in Urine by Test strip", "urine_protein_dipstick"),
        ("Protein", None),
        ("Hemoglobin [Mass/volume] in Blood", "hemoglobin"),
        ("Hemoglobin A1c/Hemoglobin.total in Blood", "hba1c"),
        ("% Hemoglobin A1c", "hba1c"),
        ("Hemoglobin F", None),
        ("Mean corpuscular hemoglobin concentration", "mchc"),
        ("Neutrophils", "neutrophil_percent"),
        ("Neutrophils/100 leukocytes in Blood by Automated count", "neutrophil_percent"),
        ("Neutrophils [#/volume] in Blood by Automated count", "anc"),
        ("Eosinophils (Blood)", "eosinophil_percent"),
        ("Lymphocytes (Ascites)", None),
        ("Bilirubin, Total", "bilirubin"),
        ("Bilirubin.direct [Mass/volume] in Serum or Plasma", "direct_bilirubin"),
        ("Body mass index (BMI) [Ratio]", "bmi"),
        ("Body mass index (BMI) [Percentile] Per age and sex", "bmi_percentile"),
        ("Weight (Lbs)", "weight"),
        ("Birth weight Measured", "birth_weight"),
        ("Ideal body weight", None),
        ("NTproBNP", "nt_probnp"),
        ("Natriuretic peptide B [Mass/volume] in Serum or Plasma", "bnp"),
        ("Glomerular filtration rate/\u200b1.73 sq M.predicted", "egfr"),
        ("Asparate Aminotransferase (AST)", "ast"),
        ("Carbon dioxide [Partial pressure] in Venous blood", "venous_pco2"),
        ("Hepatitis B virus surface Ag [Presence] in Serum", "hbsag"),
        ("Hepatitis B Surface Antibody", "anti_hbs"),
        ("Blood Pressure", "blood_pressure"),
        ("Total score [MMSE]", "mmse"),
        ("Pain score [KOOS]", None),
        ("Liver function tests", None),
        ("Blood", None),
    ],
)
def test_a_chart_name_never_confuses_specimens_or_variants(display: str, name: str | None) -> None:
    assert named(display) == name


def test_every_chart_name_finds_its_measurement() -> None:
    for each in all_measurements():
        for name in each.chart_names:
            assert measurement_for("", "", name) is each, name


@settings(derandomize=True)
@given(
    st.sampled_from([each.name for each in all_measurements()]),
    st.sampled_from(["{}, Pleural", "{} (Ascites)", "Maternal {}", "{} in Synovial fluid", "{} goal"]),
)
def test_an_unknown_qualifier_means_no_match(name: str, qualified: str) -> None:
    assert named(qualified.format(name)) is None


def test_unit_in_name() -> None:
    names = ("Weight (Lbs)", "Height (Inches)", "BMI (kg/m2)", "Creatine Kinase (CK)", "Glucose")
    assert [unit_in_name(name) for name in names] == ["lb", "inch", "kg/m2", "", ""]
