"""Plain tables that would leak a name, lose a diagnosis or split a patient if read naively."""

import pytest

from textmed.errors import InputError


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("MRN,Name,Dx,Date\n1,Mary Parkinson,Gout,2025-01-01\n", ("", "Gout")),
        ("MRN,Name,Rx,Date\n1,Mary Parkinson,Aspirin,2025-01-01\n", ("", "Aspirin")),
        ("MRN,Name,ICD10,Date\n1,Mary Parkinson,E11.9,2025-01-01\n", ("E11.9", "")),
        ('MRN,"Name (last, first)",ICD10\n1,"Parkinson, Mary",E11.9\n', ("E11.9", "")),
        ("MRN,Name,dx1\n1,Mary Parkinson,E11.9\n", ("E11.9", "")),
        ("Patient,MRN,Dx\nMary Parkinson,1,Gout\n", ("", "Gout")),
        ("MRN,Name,Date\n1,Asthma,2025-01-01\n", ("", "Asthma")),
    ],
)
def test_a_bare_name_is_the_events_only_when_plainly_so(load_files, table, expected):
    chart = load_files({"a.csv": table})
    assert chart.facts("code, display") == [expected]
    assert b"Parkinson" not in chart.database.read_bytes()


@pytest.mark.parametrize("rows", ["1,Mary Parkinson,2025\n", "1,Mary Parkinson,2025\n1,Mary Hale,2024\n"])
def test_a_name_that_could_be_either_stops_the_load(load_files, rows):
    with pytest.raises(InputError, match="rename it patient_name if people, or description") as error:
        load_files({"a.csv": "MRN,Name,Date\n" + rows})
    assert "Mary" not in str(error.value)


@pytest.mark.parametrize(
    "table",
    [
        'MRN,ICD10\n1,"I10, E11.9"\n',
        "MRN,code\n1,I10;E11.9;\n",
        "MRN,Dx\n1,I10 E11.9\n",
        "MRN,dx1,dx2,dx3\n1,I10,,E11.9\n",
        "MRN,ICD10_1,ICD10_12\n1,I10,E11.9\n",
        "MRN,Diagnosis,Diagnosis 2,Diagnosis 3\n1,I10,E11.9,\n",
        "MRN,Diagnosis,Diagnosis\n1,I10,E11.9\n",
        "MRN,Primary Dx Code,Secondary Dx Code 1\n1,I10,E11.9\n",
    ],
)
def test_every_code_of_a_row_is_read(load_files, table):
    load_files({"a.csv": table})
    chart = load_files({"a.csv": table})
    assert chart.facts("id, code") == [("1", "E11.9"), ("1", "I10")]
    assert not chart.report.ignored_columns


def test_numbered_events_keep_their_own_dates(load_files):
    chart = load_files({"a.csv": "MRN,Date,Dx,Dx 2,Dx 3,Dx 3 Date\n1,2020-01-01,a,b,c,3/25/2021\n"})
    assert chart.facts("display, kind, start") == [
        ("a", "condition", "2020-01-01"),
        ("b", "condition", "2020-01-01"),
        ("c", "condition", "2021-03-25"),
    ]


@pytest.mark.parametrize(
    ("patients", "diagnoses", "id"),
    [
        ("patient_id,MRN,sex\np1,00123,F\n", "MRN,Dx\n00123,Gout\n", "p1"),
        ("patient_id,MRN,sex\np1,00123,F\n", "Medical Record No,Dx\n123,Gout\n", "p1"),
        ("patient_id,MRN,sex\np1,00123,F\n", "Patient,Dx\n00123,Gout\n", "p1"),
        ("MRN,sex\n123,F\n", "patient_id,MRN,Dx\np1,123,Gout\n", "p1"),
        ("id,MRN,sex\n1,123,F\n", "patient_id,Dx\n1,Gout\n", "123"),
        ("MRN,sex\n123,F\n", "id,Patient MRN No,Date,Dx\n1,123,2020-01-01,Gout\n", "123"),
    ],
)
def test_tables_are_joined_on_the_id_that_they_share(load_files, patients, diagnoses, id):
    chart = load_files({"patients.csv": patients, "dx.csv": diagnoses})
    assert chart.patients("id") == [id]
    assert chart.facts("sex, display") == [("female", "Gout")]


@pytest.mark.parametrize(
    ("patients", "diagnoses", "message"),
    [
        ("MRN,sex\n00123,F\n", "MRN,Dx\n123,Gout\n", "00123 and 123 differ only in leading zeros"),
        ("patient_id,sex\np1,F\n", "MRN,Dx\n123,Gout\n", "no mrn here matches a patient_id"),
        ("patient_id,MRN,sex\n1,5,F\n2,5,M\n", "MRN,Dx\n5,Gout\n", "belongs to several patients"),
        ("patient_id,MRN,sex\n1,5,F\n", "MRN,Dx\n1,Gout\n", "is another patient's id"),
    ],
)
def test_ids_that_cannot_be_matched_stop_the_load(load_files, patients, diagnoses, message):
    with pytest.raises(InputError, match=message):
        load_files({"patients.csv": patients, "dx.csv": diagnoses})


def test_zeros_matter_across_loads_unless_the_people_differ(load_files):
    load_files({"patients.csv": "MRN,sex\n007,F\n7,M\n08,F\n"})
    with pytest.raises(InputError, match="08 and 8 differ only"):
        load_files({"dx.csv": "MRN,Dx\n7,Gout\n8,Gout\n"})


def test_statuses(load_files):
    chart = load_files({
        "a.csv": "MRN,Rx,Med Status,Discontinue Date\n1,a,D/C,\n1,b,On Hold,\n1,c,held,\n1,d,tapering?,\n"
        "1,e,,2020-01-01\n1,f,Ordered,\n",
        "b.csv": "MRN,Rx,Active\n1,g,Y\n1,h,N\n",
        "c.csv": "MRN,Dx,Clinical Status,Verification Status\n1,i,active,refuted\n1,j,active,confirmed\n",
    })  # fmt: skip
    assert chart.facts("display", "provisional") == ["b", "c", "d"]
    assert chart.facts("display", "NOT ongoing") == ["a", "e", "h"]
    assert chart.facts("display", "ongoing") == ["g", "j"]
    assert chart.report.warnings["records kept as provisional, for their status was not understood"] == 1


def test_an_ordered_procedure_was_not_done(load_files):
    chart = load_files({
        "a.csv": "MRN,Type,Procedure,Status\n1,,a,ordered\n1,,b,scheduled\n1,referral,c,\n1,order,d,\n"
        "1,order,e,completed\n",
        "b.csv": "MRN,Type,Description\n1,order,Metformin\n1,referral,Asthma\n",
    })  # fmt: skip
    assert chart.facts("display, provisional") == [("Asthma", True), ("Metformin", False), ("e", False)]


def test_reactions_and_relatives(load_files):
    chart = load_files({
        "a.csv": "MRN,Type,Description\n1,Adverse reaction,a\n1,Family medical history,b\n",
        "adverse_reactions.csv": "MRN,Drug,Type\n1,c,Medication\n",
        "b.csv": "MRN,Dx,Relation\n1,d,Mother (Ada)\n1,e,self\n1,f,\n1,g,lodger\n1,h,Half-sister\n",
        "claims.csv": "MRN,Dx,Relationship\n1,i,Spouse\n",
    })  # fmt: skip
    assert chart.facts("display", "kind = 'allergy'") == ["a", "c"]
    assert chart.facts("display, result", "kind = 'family'") == [
        ("b", ""),
        ("d", "mother"),
        ("h", "half sister"),
    ]
    assert chart.facts("display", "provisional") == ["g", "i"]


def test_the_date_of_a_history_is_no_onset(load_files):
    chart = load_files({
        "a.csv": "MRN,Date,Type,Description\n1,2025-01-01,Medical History,a\n"
        "1,2025-01-01,Surgical history,b\n",
        "past_medical_history.csv": "MRN,Date,ICD10\n1,2025-01-01,I63.9\n",
        "problems.csv": "MRN,Noted Date,Problem\n1,2025-01-01,c\n",
    })  # fmt: skip
    undated = "earliest_start IS NULL AND ongoing IS NOT NULL"
    assert chart.facts("display", undated) == ["History of I63.9", "History of a", "History of b", "c"]
