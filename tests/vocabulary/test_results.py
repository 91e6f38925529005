import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textmed.vocabulary.measurements import Measurement, all_measurements, listed, measurement, read_rows
from textmed.vocabulary.results import read_result

CODED = [each for each in all_measurements() if each.results or each.ordinal]


@pytest.mark.parametrize(
    ("name", "result", "texts"),
    [
        ("hbsag", "positive", ["Reactive", "Detected (qualifier value)", "POS", "+", "HBsAg positive."]),
        ("hbsag", "negative", ["Non-reactive", "NONREACTIVE", "Not detected", "neg", "-", "No"]),
        ("hbsag", None, ["", "___", "Indeterminate", "False positive", "Previously positive", "No result"]),
        ("hbsag", None, ["Positive, then negative", "Not clearly positive", "Positive?", "Former smoker"]),
        ("hiv_test", "negative", ["not HIV positive", "HIV-1 not detected"]),
        ("pregnancy_test", "negative", ["Not pregnant"]),
        ("blood_culture", "positive", ["Gram negative rods"]),
        ("her2", "positive", ["3+", "Amplified", "HER2 positive"]),
        ("her2", "negative", ["0", "1+", "Not amplified"]),
        ("her2", None, ["2+", "IHC 2+", "Equivocal"]),
        ("smoking_status", "former", ["Ex-smoker (finding)", "Former smoker, quit 2010"]),
        ("smoking_status", "never", ["Never smoked tobacco (finding)", "Never smoker", "Never"]),
        ("smoking_status", "current", ["Smokes tobacco daily (finding)", "Current every day smoker"]),
        ("smoking_status", None, ["Non-smoker", "Smoker, current status unknown", "Passive smoker"]),
        ("nyha", 3.0, ["Class III", "III", "3", "3.0", "NYHA class IIIb"]),
        ("nyha", None, ["Class II-III", "Class V", "0", "> II", "I don't know", "Positive"]),
        ("ecog", 0.0, ["0", "ECOG 0", "Fully active"]),
        ("child_pugh_class", 2.0, ["B", "Child-Pugh class B", "B7"]),
        ("child_pugh_class", 1.0, ["A", "Class A"]),
        ("cdr", 0.5, ["0.5", "CDR 0.5"]),
        ("urine_protein_dipstick", 2.0, ["2+", "Urine protein test = ++ (finding)"]),
        ("urine_protein_dipstick", 0.0, ["NEG"]),
        ("creatinine", None, ["Positive", "2"]),
    ],
)
def test_results(name: str, result: float | str | None, texts: list[str]) -> None:
    assert [read_result(measurement(f"TM:{name}"), text) for text in texts] == [result] * len(texts)


def test_every_result_reads_as_itself_and_the_table_names_real_measurements() -> None:
    for each in CODED:
        assert tuple(read_result(each, result) for result in each.results) == each.results
    assert {id for row in read_rows("results.tsv") for id in listed(row, "only_for")} <= {m.id for m in CODED}


WORDINGS = [wording for row in read_rows("results.tsv") for wording in listed(row, "wordings")]


@settings(derandomize=True, max_examples=300)
@given(st.sampled_from(CODED), st.lists(st.sampled_from(WORDINGS) | st.text(max_size=4), max_size=3))
def test_a_reading_is_always_one_the_measurement_can_have(each: Measurement, words: list[str]) -> None:
    result = read_result(each, " ".join(words))
    if isinstance(result, float):
        assert each.ordinal and each.plausible[0] <= result <= each.plausible[1]
    else:
        assert result in (None, *each.results)
