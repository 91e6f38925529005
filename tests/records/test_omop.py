import duckdb
import pytest

from textmed.errors import InputError

CONCEPTS = "\n".join(
    "\t".join(row.split("|"))
    for row in [
        "concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|concept_code",
        "11|Asthma|Condition|SNOMED|Disorder|195967001",
        '12|"Old" stroke|Condition|SNOMED|Disorder|230690007',
        "13|Metformin|Drug|RxNorm|Ingredient|6809",
        "14|Flu vaccine|Drug|CVX|CVX|140",
        "15|eGFR|Measurement|LOINC|Lab Test|33914-3",
        "16|per minute|Unit|UCUM|Unit|mL/min",
        "17|Never smoker|Meas Value|LOINC|Answer|LA18978-9",
        "18|Smoking|Observation|LOINC|Clinical Observation|72166-2",
        "19|Appendectomy|Procedure|SNOMED|Procedure|80146002",
        "2000000001|Local rhythm|Condition|site|Local|R1",
    ]
)


def test_persons_and_deaths(load_files):
    chart = load_files({
        "PERSON.csv": """
            person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth,birth_datetime,race_concept_id
            -9223372036854775807,8532,1950,,,1950-06-15 00:00:00,8516
            2,8507,1960,2,,,0
            3,0,1970,3,4,,0
            """,
        "DEATH.csv": "person_id,death_date,death_type_concept_id\n2,2020-01-02,32817\n",
        "CONDITION_ERA.csv": "person_id,condition_concept_id,condition_era_start_date\n2,11,2001-01-01\n",
    })  # fmt: skip
    assert chart.patients("id, born_earliest, born_latest, sex, deceased, died") == [
        ("-9223372036854775807", "1950-01-01", "1950-12-31", "female", False, None),
        ("2", "1960-02-01", "1960-02-29", "male", True, "2020-01-02"),
        ("3", "1970-03-04", "1970-03-04", None, False, None),
    ]
    assert [file.reason for file in chart.report.ignored_files] == [
        "is an OMOP table that screening does not use"
    ]


def test_names_come_from_concepts_or_else_source_values(load_files):
    chart = load_files({
        "concept.csv": CONCEPTS,
        "condition_occurrence.csv": """
            person_id,condition_concept_id,condition_start_date,condition_source_value,condition_source_concept_id
            1,11,2020-01-01,J45,0
            1,0,2020-01-02,x,12
            1,999,2020-01-03,4280   ,998
            1,997,2020-01-04,R1,2000000001
            1,0,2020-01-05,Type 2 diabetes,0
            """,
        "procedure_occurrence.csv": """
            person_id,procedure_concept_id,procedure_date,procedure_source_value
            1,0,2021-01-01,3615
            1,0,2021-01-02,92980
            1,0,2021-01-03,021009W
            """,
    })  # fmt: skip
    assert [row[1:] for row in chart.facts("start, system, code, display")] == [
        ("snomed", "195967001", "Asthma"),
        ("snomed", "230690007", 'Old" stroke'),
        ("icd", "4280", ""),
        ("omop", "997", "Local rhythm"),
        ("", "", "Type 2 diabetes"),
        ("icd9proc", "3615", ""),
        ("cpt", "92980", ""),
        ("icd10pcs", "021009W", ""),
    ]


def test_a_visits_end_does_not_end_a_disease(load_files):
    header = (
        "condition_source_value,condition_end_date,condition_type_concept_id,condition_status_source_value"
    )
    rows = [
        "billed,2020-01-05,32821,",
        "until discharge,2020-01-05,32817,",
        "recovered later,2020-03-01,32817,",
        "on problem list,2020-01-03,32840,",
        "said so,2020-01-05,32817,Resolved",
        "not sure,,32817,Suspected",
    ]
    chart = load_files({
        "visit_occurrence.csv": """
            visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date
            7,1,9201,2020-01-01,2020-01-05
            8,1,9202,2022-01-01,2022-01-01
            """,
        "condition_occurrence.csv":
            f"person_id,visit_occurrence_id,condition_concept_id,condition_start_date,{header}\n"
            + "".join(f"1,7,0,2020-01-01,{row}\n" for row in rows),
    })  # fmt: skip
    assert chart.facts("display, earliest_start, stop, ongoing, coalesce(provisional, false)") == [
        ("Hospitalization", "2020-01-01", "2020-01-05", None, False),
        ("billed", None, None, None, False),
        ("not sure", None, None, None, True),
        ("on problem list", None, "2020-01-03", False, False),
        ("recovered later", None, "2020-03-01", False, False),
        ("said so", None, "2020-01-05", False, False),
        ("until discharge", None, None, None, False),
    ]
    assert chart.patients("last_record") == ["2022-01-01"]


def test_drugs(load_files):
    chart = load_files({
        "concept.csv": CONCEPTS,
        "drug_exposure.csv": """
            person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date,days_supply,drug_type_concept_id
            1,13,2020-01-01,2020-02-01,31,32838
            1,13,2020-03-01,2020-03-01,0,32838
            1,13,2020-04-01,2020-04-01,,32818
            1,13,2020-05-01,,10,32838
            1,14,2020-06-01,2020-06-01,,32818
            """,
    })  # fmt: skip
    assert chart.facts("start, kind, stop") == [
        ("2020-01-01", "drug", "2020-02-01"),
        ("2020-03-01", "drug", None),
        ("2020-04-01", "drug", "2020-04-01"),
        ("2020-05-01", "drug", "2020-05-11"),
        ("2020-06-01", "immunization", None),
    ]


def test_measurements_from_parquet(load_files, tmp_path):
    path = tmp_path / "made.parquet"
    duckdb.connect().sql(
        """FROM (VALUES
            (1, -5::BIGINT, 15, DATE '2020-01-01', TIMESTAMP '2020-01-01 08:30', 4172704, 60.0, 16, 90, 0),
            (2, -5, 15, DATE '2020-01-02', NULL, 0, 45.5, 8554, NULL, 0),
            (3, -5, 18, DATE '2020-01-03', NULL, 0, NULL, 0, NULL, 17),
            (4, -5, 15, DATE '2020-01-04', NULL, 0, NULL, 0, NULL, 0)
        ) AS t(measurement_id, person_id, measurement_concept_id, measurement_date, measurement_datetime,
            operator_concept_id, value_as_number, unit_concept_id, range_low, value_as_concept_id)"""
    ).write_parquet(str(path))
    chart = load_files({"concept.tsv": CONCEPTS, "part-0001.parquet": path.read_bytes()})
    assert chart.facts("start, id, comparator, value, unit, range_low, result") == [
        ("2020-01-01 08:30:00", "-5", ">", 60, "mL/min", 90, ""),
        ("2020-01-02", "-5", None, 45.5, "%", None, ""),
        ("2020-01-03", "-5", None, None, "", None, "Never smoker"),
    ]
    assert chart.report.skipped == {"no result": 1}
    with pytest.raises(InputError, match=r"cut\.parquet: is not a complete Parquet file"):
        load_files({"cut.parquet": path.read_bytes()[:-20]})


def test_observations_are_about_their_value(load_files):
    chart = load_files({
        "concept.csv": CONCEPTS,
        "observation.csv": """
            person_id,observation_concept_id,observation_date,value_as_concept_id,observation_source_value
            1,4167217,2020-01-01,11,
            1,439224,2020-01-02,13,
            1,1340204,2020-01-03,19,
            1,1340204,2020-01-04,996,Z85.3
            1,18,2020-01-05,17,
            1,13,2020-01-06,0,
            """,
    })  # fmt: skip
    assert [row[1:] for row in chart.facts("start, kind, code, result, ongoing, provisional")] == [
        ("family", "195967001", "", None, False),
        ("allergy", "6809", "", None, False),
        ("procedure", "80146002", "", False, False),
        ("condition", "Z85.3", "", False, False),
        ("measurement", "72166-2", "Never smoker", None, False),
        ("allergy", "6809", "", None, True),
    ]
    assert chart.facts("earliest_start", "kind <> 'measurement'") == [None] * 5


def test_a_row_id_replaces_its_earlier_self(load_files):
    header = "measurement_id,person_id,measurement_concept_id,measurement_date,value_as_number\n"
    load_files({"measurement.csv": header + "1,1,15,2020-01-01,10\n2,1,15,2020-01-01,20\n"})
    chart = load_files({"measurement.csv": header + "1,1,15,2020-01-09,11\n"})
    assert chart.facts("start, value") == [("2020-01-01", 20), ("2020-01-09", 11)]
