from datetime import date

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from tests.records.charts import SmallVocabulary
from textmed.records.dates import iso_date
from textmed.records.numbers import plain_numbers
from textmed.records.readings import Reading, interpret
from textmed.records.systems import standard_system

DAY_FIRST = ["%d/%m/%Y", "%d.%m.%y", "%d-%m-%Y"]
MONTH_FIRST = ["%m/%d/%Y", "%m-%d-%y"]
EITHER = ["%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%d%b%Y"]


@seed(1)
@given(st.dates(date(1950, 1, 1), date(2049, 12, 31)), st.booleans(), st.data())
def test_a_date_reads_back_from_any_spelling(day, day_first, data):
    spelling = data.draw(st.sampled_from(EITHER + (DAY_FIRST if day_first else MONTH_FIRST)))
    assert iso_date(day.strftime(spelling), day_first=day_first) == day.isoformat()


@seed(2)
@given(st.text("0123456789/-. ,:TMarch٣²", max_size=14), st.booleans())
def test_any_text_gives_a_real_date_or_none(text, day_first):
    iso = iso_date(text, day_first=day_first)
    assert iso is None or date.fromisoformat((iso + "-01-01")[:10])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2020", "2020"),
        ("March 2020", "2020-03"),
        ("3/2020", "2020-03"),
        ("Sept 3rd, 2020", "2020-09-03"),
        ("44197", "2021-01-01"),
        ("Mar-24", None),
        ("31/02/2020", None),
        ("last spring", None),
    ],
)
def test_partial_and_odd_dates(text, expected):
    assert iso_date(text, day_first=True) == expected


@seed(3)
@given(st.integers(0, 10**9), st.integers(0, 4), st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]))
def test_a_number_reads_back_from_any_locale(digits, places, marks):
    number = digits / 10**places
    written = f"{number:,.{places}f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert float(plain_numbers(written, marks[1])) == number


@pytest.mark.parametrize(
    ("result", "unit", "expected"),
    [
        (">60", "mL/min", (">", 60, "mL/min", "")),
        ("≤ 0.01", "", ("<=", 0.01, "", "")),
        ("less than 5", "", ("<", 5, "", "")),
        ("7.2 %", "", (None, 7.2, "%", "")),
        ("80kg", "", (None, 80, "kg", "")),
        ("5.9 mmol/L (H)", "", (None, 5.9, "mmol/L", "")),
        ("2.1 L", "", (None, 2.1, "L", "")),
        ("2.1 L", "mmol/L", (None, 2.1, "mmol/L", "")),
        ("５.５", "", (None, 5.5, "", "")),
        ("5'10\"", "", (None, 70, "[in_i]", "")),
        *(
            (text, "", (None, None, "", text))
            for text in ("2+", "1:80", "3-5", "3A", "3C", "20/40", "Positive")
        ),
    ],
)
def test_results(result, unit, expected):
    [reading] = interpret(Reading("measurement", "", "", "Test", unit, result), None, SmallVocabulary())
    assert (reading.comparator, reading.value, reading.unit, reading.result) == expected


@pytest.mark.parametrize("result", ["___", "", "#DIV/0!", "Pending", "n/a", "Hemolyzed"])
def test_a_test_without_a_result_is_no_drug_or_disease(result):
    [reading] = interpret(Reading("measurement", "", "", "Metformin", "", result), None, SmallVocabulary())
    assert reading.skipped == "no result"


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("http://hl7.org/fhir/sid/icd-9-cm", "condition", "icd9cm"),
        ("http://hl7.org/fhir/sid/icd-9-cm", "procedure", "icd9proc"),
        ("http://www.cms.gov/Medicare/Coding/ICD10", "procedure", "icd10pcs"),
        ("ICD-10-CM", "procedure", "icd10cm"),
        ("10", "procedure", "icd10pcs"),
        ("http://www.ama-assn.org/go/cpt", None, "cpt"),
        ("http://hl7.org/fhir/sid/ndc", None, "ndc"),
        ("urn:oid:2.16.840.1.113883.6.1", None, "loinc"),
        ("RxNorm Extension", None, "RxNorm Extension"),
        ("site_lab_loinc", None, "site_lab_loinc"),
    ],
)
def test_systems(name, kind, expected):
    assert standard_system(name, kind) == expected
