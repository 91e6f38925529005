import gzip

import pytest

from textmed.errors import InputError

HEADER = "patient,date,name,value,unit\n"
CLEAN = (
    HEADER + '007,2024-03-15,HbA1c,7.25,%\n007,2024-01-02,"Cells, all",1234.5,/uL\n8,2023-11-28,Asthma,,\n'
)
EXPECTED = [
    ("007", "2024-01-02", "Cells, all", 1234.5, "/uL"),
    ("007", "2024-03-15", "HbA1c", 7.25, "%"),
    ("8", "2023-11-28", "Asthma", None, ""),
]
AS_USERS_SAVE_IT = {
    "clean": CLEAN,
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "title and total": "Export of 2024\n\n" + CLEAN + ",,,,\nTotal,,,1241.75,\n",
    "joined": CLEAN.replace("8,2023", HEADER + "8,2023"),
    "ragged": CLEAN.replace("Asthma,,", "Asthma"),
    "other headers": CLEAN.replace(HEADER, "MRN , Collection Date,Test Name,Result,Units\n").replace(
        "Test Name", "Description"
    ),
    "european": "patient;date;name;value;unit\n007;15.03.2024;HbA1c;7,25;%\n"
    "007;02.01.2024;Cells, all;1.234,5;/uL\n8;28.11.2023;Asthma;;\n",
    "american": HEADER + '007,3/15/24,HbA1c,7.25 %,\n007,1/2/24,"Cells, all","1,234.5",/uL\n'
    "8,11/28/23,Asthma,N/A,NULL\n",
}


@pytest.mark.parametrize("form", AS_USERS_SAVE_IT)
def test_a_table_as_users_save_it(load_files, form):
    chart = load_files({"events.csv": AS_USERS_SAVE_IT[form]})
    assert chart.facts("id, start, display, value, unit") == EXPECTED
    assert chart.patients("id, sex, born_latest") == [("007", None, None), ("8", None, None)]


def test_kinds_systems_statuses_and_ranges(load_files):
    chart = load_files({"events.csv": """
        subject_id,type,system,code,description,date,onset,end date,status,result,reference range,ward
        1,Diagnosis,ICD-10,J45,a,2020-01-01,,,Active,,,
        1,problem list,SNOMED CT,1,b,2020-01-01,2015,,suspected,,,
        1,Medication,RxNorm,2,c,2020-01-01,,2020-02-01,,500 mg,,
        1,Drug screen,,,d,2020-01-01,,,,Positive,,
        1,Lab,LOINC,3-4,e,2020-01-01 2:05 PM,,,completed,55,7 - 40,
        1,Procedure,ICD-9,3615,f,2020-01-01,,,,,,
        1,Drug allergy,,,g,,,,,,,
        1,Diagnosis,,,h,2020-01-01,,,Ruled out,,,
        1,Encounter,,,Inpatient stay,2020-01-01,,,,,,
        1,Encounter,,,Office visit,2021-01-01,,,,,,
        """})  # fmt: skip
    assert chart.facts("display, kind, system, earliest_start, start, stop, ongoing, result") == [
        ("Hospitalization", "encounter", "", "2020-01-01", "2020-01-01", None, None, ""),
        ("a", "condition", "icd10cm", None, "2020-01-01", None, True, ""),
        ("b", "condition", "snomed", "2015-01-01", "2015-12-31", None, None, ""),
        ("c", "drug", "rxnorm", None, "2020-01-01", "2020-02-01", False, ""),
        ("d", None, "", None, "2020-01-01", None, None, "Positive"),
        ("e", "measurement", "loinc", "2020-01-01", "2020-01-01 14:05:00", None, None, ""),
        ("f", "procedure", "icd9proc", "2020-01-01", "2020-01-01", None, None, ""),
        ("g", "allergy", "", None, None, None, None, ""),
    ]
    assert chart.facts("display", "provisional") == ["b"]
    assert chart.facts("range_low, range_high", "display = 'e'") == [(7, 40)]
    assert chart.patients("last_record") == ["2021-01-01"]
    assert chart.report.skipped == {"ruled-out": 1}
    assert list(chart.report.ignored_columns.values()) == [("ward",)]


def test_the_kind_may_come_from_a_column_or_a_file_name(load_files):
    chart = load_files({
        "a.csv": "mrn,date,icd10_code,diagnosis\n1,2020-01-01,J45,Asthma\n",
        "allergy_list_2024.csv": "mrn,drug\n1,Penicillin\n",
        "family_history.csv": "mrn,diagnosis\n1,Stroke\n",
        "medications.csv": "mrn,drug_name,diagnosis\n1,Metformin,Diabetes\n",
        "drug_trial_events.csv": "mrn,description\n1,Gout\n",
    })  # fmt: skip
    assert chart.facts("display, kind, system") == [
        ("Asthma", "condition", "icd10cm"),
        ("Gout", None, ""),
        ("Metformin", "drug", ""),
        ("Penicillin", "allergy", ""),
        ("Stroke", "family", ""),
    ]


def test_demographics_as_columns_rows_or_a_table(load_files):
    chart = load_files({
        "columns.csv": "patient,date,name,gender,DOB\ncolumns,2020-01-01,Asthma,Female,23 Apr 1961\n",
        "rows.csv": HEADER + "rows,,Sex,M,\nrows,1950-02-03,birth date,,\nrows,,Date of death,2021-03-04,\n"
        "aged,2020-06-15,age,40,years\naged,2021-01-15,Age,41,\n"
        "baby,2020-06-15,age,3,months\nold,2020-06-15,age,90+,\n",
        "people.csv": "id,name,sex,birth year,vital status\ntable,Ada Quillfeather,f,1970,Deceased\n",
    })  # fmt: skip
    assert chart.patients("id, sex, born_earliest, born_latest, deceased, died") == [
        ("aged", None, "1979-06-16", "1980-01-15", False, None),
        ("baby", None, "2020-02-16", "2020-03-15", False, None),
        ("columns", "female", "1961-04-23", "1961-04-23", False, None),
        ("old", None, "1895-06-16", "1930-06-15", False, None),
        ("rows", "male", "1950-02-03", "1950-02-03", True, "2021-03-04"),
        ("table", "female", "1970-01-01", "1970-12-31", True, None),
    ]
    assert chart.facts("display") == ["Asthma"]
    assert chart.report.skipped == {}


def test_rows_that_disagree_rule_no_one_out(load_files):
    chart = load_files({"people.csv": "patient,sex,dob\n1,F,1960-01-01\n1,M,1962-01-01\n"})
    assert chart.patients("sex, born_earliest, born_latest") == [(None, "1960-01-01", "1962-01-01")]
    assert chart.report.warnings == {"patients whose rows disagree on sex or birth date": 1}


def test_a_persons_name_is_not_kept(load_files):
    chart = load_files({"a.csv": "mrn,name,code\n1,Ada Quillfeather,J45\n1,Ada Quillfeather,E11\n"})
    assert chart.facts("code, display") == [("E11", ""), ("J45", "")]


def test_unusable_rows_are_counted_or_kept_undated(load_files):
    rows = [
        "1,2020-01-01,HbA1c,___,%",
        "1,2020-01-02,HbA1c,,",
        "1,2020-01-01,Asthma,No,",
        "1,2020-01-02,Asthma,0,",
        ",2020-01-01,Asthma,,",
        "1,2020-01-01,,5,",
        "1,last spring,Gout,,",
        "1,2020-01-01,BP,120/80,",
    ]
    chart = load_files({"a.csv": HEADER + "\n".join(rows)})
    assert chart.facts("display, start, value") == [
        ("Diastolic blood pressure", "2020-01-01", 80),
        ("Gout", None, None),
        ("Systolic blood pressure", "2020-01-01", 120),
    ]
    assert chart.report.skipped == {
        "no result": 2,
        "recorded as absent": 2,
        "no patient": 1,
        "no code or name": 1,
    }


def test_an_ambiguous_date_needs_the_option(load_files):
    files = {"a.csv": HEADER + "1,05/05/2024,Gout,,\n1,01/02/2024,Asthma,,\n"}
    with pytest.raises(
        InputError, match=r"a\.csv, line 3: the date 01/02/2024 .*--day-first or --month-first"
    ):
        load_files(files)
    for day_first, expected in ((True, "2024-02-01"), (False, "2024-01-02")):
        load_files.database.unlink(missing_ok=True)
        assert load_files(files, day_first).facts("start", "display = 'Asthma'") == [expected]


def test_another_column_may_settle_the_order(load_files):
    chart = load_files({"a.csv": "patient,date,event,dob,end\n1,01/02/2024,Gout,25/12/1950,31/12/9999\n"})
    assert chart.facts("start, born_latest, stop, ongoing") == [("2024-02-01", "1950-12-25", None, None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "1,13/01/2024,a,,\n1,01/13/2024,b,,\n", "line 3: 13/01/2024 has the day first"),
        ("patient;name;value\n1;a;5\n1;b;1,234\n", r"line 3: the number 1,234 could be 1234 or 1\.234"),
        (HEADER + "1,2024-01-01,a,1,%\n1,2024-01-01,b, c,2,%\n", "line 3: has 6 cells under 5 columns"),
        (HEADER + '1,2024-01-01,"a,1,%\n1,2024-01-01,b,2,%\n', "line 2: a quotation mark is never closed"),
        (HEADER + "1,2024-01-01,a,1,%\n1,2024-01-01,b,12", "line 3: .* cut short"),
        (HEADER + "1.23457E+17,2024-01-01,a,,\n", "line 2: a spreadsheet has rounded the patient id"),
        ("patient,diagnosis,medication\n1,a,b\n", "header: the columns diagnosis and medication"),
        ((HEADER + "1,2024-01-01,Ménière,,\n").encode("cp1252"), "is not UTF-8"),
    ],
    ids=["orders", "number", "long row", "quote", "cut", "rounded id", "two kinds", "encoding"],
)
def test_what_cannot_be_read_is_named(load_files, content, message):
    with pytest.raises(InputError, match=rf"a\.csv[,:] {message}"):
        load_files({"a.csv": content})


def test_a_cut_gzip_is_refused(load_files):
    rows = "".join(f"{n},2024-01-01,a,{n * n},%\n" for n in range(20_000))
    with pytest.raises(InputError, match="not a complete gzip"):
        load_files({"a.csv.gz": gzip.compress((HEADER + rows).encode())[:-5000]})
