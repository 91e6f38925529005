from tests.records.charts import LOINC, RXNORM, SNOMED, coded, ndjson, patient, resource, status

PATIENTS = """
    Id,BIRTHDATE,DEATHDATE,FIRST,LAST,RACE,ETHNICITY,GENDER
    p,1960-05-04,,Ada,Quillfeather,black,nonhispanic,F
    q,1930-01-02,2019-03-04,Bo,Thistledown,white,hispanic,M
    """


def test_tables_of_old_and_new_layouts(load_files):
    chart = load_files({
        "patients.csv": PATIENTS,
        "conditions.csv": """
            START,STOP,PATIENT,ENCOUNTER,SYSTEM,CODE,DESCRIPTION
            2001-02-03,,p,e,http://snomed.info/sct,195967001,Asthma
            2005-01-01,2005-01-20,p,e,ICD10,J20.9,Bronchitis
            """,
        "allergies.csv": """
            START,STOP,PATIENT,ENCOUNTER,CODE,SYSTEM,DESCRIPTION
            1999-01-01,,p,e,1191,RxNorm,Aspirin
            """,
        "procedures.csv": """
            DATE,PATIENT,ENCOUNTER,CODE,DESCRIPTION
            2010-01-01T10:00:00Z,p,e,73761001,Colonoscopy
            """,
        "encounters.csv": """
            Id,START,STOP,PATIENT,ENCOUNTERCLASS,CODE,DESCRIPTION
            e,2012-01-01T10:00:00Z,2012-01-05T10:00:00Z,p,inpatient,1,Admission
            f,2020-01-01T10:00:00Z,2020-01-01T11:00:00Z,p,wellness,2,Check-up
            """,
        "careplans.csv": """
            Id,START,STOP,PATIENT,ENCOUNTER,CODE,DESCRIPTION
            c,2001-02-03,,p,e,699728000,Asthma self management
            """,
    })  # fmt: skip
    assert chart.facts("kind, system, display, stop, ongoing") == [
        ("allergy", "rxnorm", "Aspirin", None, True),
        ("condition", "icd10cm", "Bronchitis", "2005-01-20", False),
        ("condition", "snomed", "Asthma", None, True),
        ("encounter", "", "Hospitalization", "2012-01-05", False),
        ("procedure", "snomed", "Colonoscopy", None, None),
    ]
    assert chart.patients("id, sex, died, race, ethnicity, last_record") == [
        ("p", "female", None, "black or african american", "not hispanic or latino", "2020-01-01"),
        ("q", "male", "2019-03-04", "white", "hispanic or latino", None),
    ]
    assert [file.file.rsplit("/")[-1] for file in chart.report.ignored_files] == ["careplans.csv"]
    assert b"Quillfeather" not in chart.database.read_bytes()


def test_csv_and_fhir_give_the_same_facts(load_files):
    columns = "id, terms.* EXCLUDE (term), facts.* EXCLUDE (patient, term, record)"
    moment = "2020-03-01T23:30:00-05:00"
    from_csv = load_files({
        "conditions.csv": "START,STOP,PATIENT,ENCOUNTER,CODE,DESCRIPTION\n2001-02-03,,p,e,195967001,Asthma\n",
        "medications.csv": f"START,STOP,PATIENT,ENCOUNTER,CODE,DESCRIPTION\n{moment},,p,e,6809,Metformin\n",
        "observations.csv": f"""
            DATE,PATIENT,ENCOUNTER,CODE,DESCRIPTION,VALUE,UNITS,TYPE
            {moment},p,e,4548-4,HbA1c,7.1,%,numeric
            {moment},p,e,72166-2,Smoking,Never smoker,,text
            """,
    }).facts(columns)  # fmt: skip
    load_files.database.unlink()
    from_fhir = load_files({"a.ndjson": ndjson(
        patient(),
        resource("Condition", "a", code=coded(SNOMED, "195967001", "Asthma"), onsetDateTime="2001-02-03",
                 clinicalStatus=status("active")),
        resource("MedicationRequest", "b", medicationCodeableConcept=coded(RXNORM, "6809", "Metformin"),
                 authoredOn=moment, status="active"),
        resource("Observation", "c", code=coded(LOINC, "4548-4", "HbA1c"), effectiveDateTime=moment,
                 valueQuantity={"value": 7.1, "unit": "%"}),
        resource("Observation", "d", code=coded(LOINC, "72166-2", "Smoking"), effectiveDateTime=moment,
                 valueCodeableConcept={"text": "Never smoker"}),
    )}).facts(columns)  # fmt: skip
    assert len(from_csv) == 4
    assert from_csv == from_fhir
