import gzip
import json

import pytest

from tests.records.charts import LOINC, RXNORM, SNOMED, bundle, coded, ndjson, patient, resource, status
from textmed.errors import InputError


def test_patients(load_files):
    def us_core(name, **fields):
        return {"url": f"http://hl7.org/fhir/us/core/StructureDefinition/us-core-{name}", **fields}

    extensions = [
        us_core("race", extension=[{"url": "ombCategory", "valueCoding": {"display": "Asian"}}]),
        us_core("ethnicity", extension=[{"url": "text", "valueString": "Not Hispanic or Latino"}]),
    ]
    chart = load_files({"Patient.ndjson": ndjson(
        patient("a", gender="female", extension=extensions, name=[{"family": "Quillfeather"}]),
        patient("b", birthDate="1960", gender="other", deceasedBoolean=True),
        patient("c", birthDate="1960-02", gender="male", deceasedDateTime="2020-12-31T23:00:00-08:00"),
        patient("d", birthDate="0001-01-01", gender="male", extension=[us_core("birthsex", valueCode="F")]),
    )})  # fmt: skip
    assert chart.patients("id, born_earliest, born_latest, sex, deceased, died") == [
        ("a", "1960-05-04", "1960-05-04", "female", False, None),
        ("b", "1960-01-01", "1960-12-31", None, True, None),
        ("c", "1960-02-01", "1960-02-29", "male", True, "2020-12-31"),
        ("d", None, None, None, False, None),
    ]
    assert chart.patients("race, ethnicity")[0] == ("asian", "not hispanic or latino")
    assert b"Quillfeather" not in chart.database.read_bytes()


def test_conditions_in_time(load_files):
    conditions = {
        "onset": {"onsetDateTime": "2020-03-01T23:30:00-08:00", "clinicalStatus": status("active")},
        "recorded": {"recordedDate": "2020-03-01"},
        "year": {"onsetDateTime": "2020"},
        "year, recorded": {"onsetDateTime": "2020", "recordedDate": "2020-04-05"},
        "period": {"onsetPeriod": {"start": "2019-01-02", "end": "2019-03"}},
        "age": {"onsetAge": {"value": 40, "code": "a"}},
        "abated": {"onsetDateTime": "2020-03-01", "abatementDateTime": "2020-06"},
        "abated before recorded": {"recordedDate": "2021-01-01", "abatementDateTime": "2015-02-03"},
        "resolved": {"onsetDateTime": "2020-03-01", "clinicalStatus": "resolved"},
        "relapse": {"clinicalStatus": status("relapse"), "abatementDateTime": "2015-02-03"},
    }
    chart = load_files(
        {"a.json": bundle(patient(), *(resource("Condition", name, **it) for name, it in conditions.items()))}
    )
    assert chart.facts("display, earliest_start, start, stop, ongoing") == [
        ("abated", "2020-03-01", "2020-03-01", "2020-06-30", False),
        ("abated before recorded", None, "2015-02-03", "2015-02-03", False),
        ("age", "2000-05-04", "2001-05-04", None, None),
        ("onset", "2020-03-01", "2020-03-01 23:30:00", None, True),
        ("period", "2019-01-02", "2019-03-31", None, None),
        ("recorded", None, "2020-03-01", None, None),
        ("relapse", None, None, None, True),
        ("resolved", "2020-03-01", "2020-03-01", None, False),
        ("year", "2020-01-01", "2020-12-31", None, None),
        ("year, recorded", "2020-01-01", "2020-04-05", None, None),
    ]
    assert chart.report.warnings == {"records with no usable date": 1}


def test_what_did_not_happen_is_skipped_and_counted(load_files):
    chart = load_files({"a.json": bundle(
        patient(),
        resource("Condition", "a", verificationStatus=status("refuted")),
        resource("AllergyIntolerance", "b", verificationStatus=status("entered-in-error")),
        resource("Observation", "c", status="cancelled", valueString="1"),
        resource("Observation", "d", dataAbsentReason=status("unknown")),
        resource("Observation", "e", code=coded(LOINC, "56799-0"), valueString="1 High Street"),
        resource("MedicationRequest", "f", status="active", doNotPerform=True),
        resource("MedicationRequest", "g", status="active", intent="plan"),
        resource("MedicationRequest", "h", status="draft"),
        resource("MedicationStatement", "i", status="intended"),
        resource("MedicationStatement", "j", status="not-taken"),
        resource("Procedure", "k", status="not-done"),
        resource("Procedure", "l", status="preparation"),
        resource("Immunization", "m", status="not-done"),
        resource("Condition", "n", subject={"reference": "Group/1"}),
        resource("Claim", "o"),
        resource("Condition", "doubted", verificationStatus=status("differential")),
        resource("MedicationRequest", "reported", status="active", intent="plan", reportedBoolean=True),
    )})  # fmt: skip
    assert chart.facts("display, provisional") == [("doubted", True), ("reported", False)]
    once = """refuted,entered-in-error,cancelled,no result,identifies the patient,do-not-perform,planned,\
draft,intended,not-taken,preparation,no patient,Claim resources are not read"""
    assert chart.report.skipped == {"not-done": 2} | dict.fromkeys(once.split(","), 1)


def test_observations(load_files):
    def pressure(code, value):
        return {"code": coded(LOINC, code, code), "valueQuantity": {"value": value, "unit": "mmHg"}}

    ucum = {"system": "http://unitsofmeasure.org", "code": "mL/min", "unit": "ml per minute"}
    ranges = [
        {"type": status("treatment"), "high": {"value": 9}},
        {"low": {"value": 7, "unit": "U/L"}, "high": {"value": 40, "unit": "U/L"}},
    ]
    observations = {
        "panel": {"component": [pressure("8480-6", 120), pressure("8462-4", 80)]},
        "bounded": {"valueQuantity": {"value": 60, "comparator": ">", **ucum}},
        "ranged": {"valueQuantity": {"value": 55, "unit": "U/L"}, "referenceRange": ranges},
        "range in other unit": {"valueQuantity": {"value": 1, "unit": "ukat/L"}, "referenceRange": ranges},
        "coded": {"valueCodeableConcept": coded(SNOMED, "266919005", "Never smoker")},
        "text": {"valueString": "<0.01 ng/mL", "referenceRange": [{"text": "0-0.04"}]},
        "integer": {"valueInteger": 0},
        "boolean": {"valueBoolean": False},
    }
    chart = load_files(
        {"a.ndjson": ndjson(*(resource("Observation", n, **o) for n, o in observations.items()))}
    )
    assert chart.facts("display, comparator, value, unit, result, range_low, range_high") == [
        ("8462-4", None, 80, "mmHg", "", None, None),
        ("8480-6", None, 120, "mmHg", "", None, None),
        ("boolean", None, None, "", "No", None, None),
        ("bounded", ">", 60, "mL/min", "", None, None),
        ("coded", None, None, "", "Never smoker", None, None),
        ("integer", None, 0, "", "", None, None),
        ("range in other unit", None, 1, "ukat/L", "", None, None),
        ("ranged", None, 55, "U/L", "", 7, 40),
        ("text", "<", 0.01, "ng/mL", "", 0, 0.04),
    ]


def test_medications_in_time(load_files):
    def dosage(**bounds):
        return {"timing": {"repeat": bounds}}

    def request(name, **fields):
        return resource(
            "MedicationRequest", name, **{"status": "active", "authoredOn": "2020-01-01", **fields}
        )

    january = dosage(boundsPeriod={"start": "2020-01-05", "end": "2020-01-31"})
    chart = load_files({"a.ndjson": ndjson(
        request("stopped", status="stopped"),
        request("valid", dispenseRequest={"validityPeriod": {"start": "2020-01-02", "end": "2021-01-02"}}),
        request("bounded", dosageInstruction=[january]),
        request("taper", dosageInstruction=[january, dosage(boundsPeriod={"start": "2020-02-01"})]),
        request("course", dosageInstruction=[dosage(boundsDuration={"value": 2, "code": "wk"})]),
        resource("MedicationStatement", "asserted", status="active", dateAsserted="2020-01-01"),
        resource("MedicationAdministration", "given", status="completed", effectiveDateTime="2020-01-01"),
        resource("MedicationDispense", "filled", whenHandedOver="2020-01-01", daysSupply={"value": 30}),
    )})  # fmt: skip
    assert chart.facts("display, start, stop, ongoing", "kind = 'drug'") == [
        ("asserted", "2020-01-01", None, True),
        ("bounded", "2020-01-05", "2020-01-31", True),
        ("course", "2020-01-01", "2020-01-15", True),
        ("filled", "2020-01-01", "2020-01-31", None),
        ("given", "2020-01-01", "2020-01-01", False),
        ("stopped", "2020-01-01", None, False),
        ("taper", "2020-01-05", None, True),
        ("valid", "2020-01-02", "2021-01-02", True),
    ]


def test_medication_references(load_files):
    def order(name, reference, **fields):
        return resource(
            "MedicationRequest", name, medicationCodeableConcept=None, medicationReference=reference, **fields
        )

    def medication(id, code):
        return {"resourceType": "Medication", "id": id, "code": coded(RXNORM, code)}

    chart = load_files({
        "Medication.ndjson": ndjson(medication("far", "1")),
        "a.json": bundle(
            order("a", {"reference": "Medication/far"}),
            order("b", {"reference": "#in"}, contained=[medication("other", "9"), medication("in", "2")]),
            order("c", {"reference": "Medication/m"}), medication("m", "3"),
            order("d", {"reference": "Medication/lost", "display": "Aspirin"}),
            order("e", {"reference": "Medication/lost"}),
        ),
        "b.json": bundle(order("f", {"reference": "Medication/m"}), medication("m", "4")),
    })  # fmt: skip
    assert chart.facts("code || display") == ["", "1", "2", "3", "4", "Aspirin"]
    assert chart.report.warnings["records with no code or name"] == 1


def test_other_kinds_and_last_record(load_files):
    def encounter(name, code, start, state="finished"):
        return resource("Encounter", name, status=state, period={"start": start}, **{"class": {"code": code}})

    relatives = [{"code": {"text": "Stroke"}}, {"code": {"text": "Gout"}}]
    chart = load_files({"a.json": bundle(
        resource("FamilyMemberHistory", "mother", condition=relatives),
        resource("AllergyIntolerance", "Penicillin"),
        resource("Device", "Pacemaker", status="active"),
        resource("Immunization", "Influenza", occurrenceDateTime="2019-10-01"),
        resource("Procedure", "Dialysis", performedPeriod={"start": "2019-01-01", "end": "2019-01-01"}),
        encounter("a", "IMP", "2018-01-01"),
        encounter("b", "EMER", "2018-02-01"),
        encounter("c", "AMB", "2021-07-08"),
        encounter("d", "IMP", "2030-01-01", state="planned"),
    )})  # fmt: skip
    assert chart.facts("kind, display", "stop IS NULL") == [
        ("allergy", "Penicillin"),
        ("device", "Pacemaker"),
        ("encounter", "Emergency visit"),
        ("encounter", "Hospitalization"),
        ("family", "Gout"),
        ("family", "Stroke"),
        ("immunization", "Influenza"),
        ("procedure", "Dialysis"),
    ]
    assert chart.patients("id, born_latest, last_record") == [("p", None, "2021-07-08")]


def test_every_form_of_reference_finds_the_patient(load_files):
    subjects = [
        {"reference": "Patient/p"},
        {"reference": "urn:uuid:1234"},
        {"reference": "https://example.org/fhir/Patient/p"},
        {"reference": "https://example.org/fhir/Patient/p/_history/3"},
        {"reference": "Patient?identifier=urn:mrn|77"},
        {"identifier": {"system": "urn:mrn", "value": "77"}},
    ]
    person = {
        "fullUrl": "urn:uuid:1234",
        "resource": patient(identifier=[{"system": "urn:mrn", "value": "77"}]),
    }
    conditions = [resource("Condition", str(n), subject=subject) for n, subject in enumerate(subjects)]
    chart = load_files({"a.json": bundle(person, *conditions)})
    assert chart.facts("id") == ["p"] * len(subjects)
    assert chart.report.patients == 1


def test_a_standard_coding_is_preferred(load_files):
    local = {"system": "urn:oid:1.2.3", "code": "X1", "display": "Local name"}
    icd = {"system": "urn:oid:2.16.840.1.113883.6.90", "code": "J45.909"}
    unknown = {"system": "http://terminology.hl7.org/CodeSystem/v3-NullFlavor", "code": "UNK", "display": "?"}
    chart = load_files({"a.ndjson": ndjson(
        resource("Condition", "a", code={"coding": [local, icd], "text": "Asthma"}),
        resource("Condition", "b", code={"coding": [local]}),
        resource("Condition", "c", code={"coding": [unknown], "text": "Gout"}),
    )})  # fmt: skip
    assert chart.facts("system, code, display") == [
        ("", "", "Gout"),
        ("icd10cm", "J45.909", "Asthma"),
        ("urn:oid:1.2.3", "X1", "Local name"),
    ]


def test_every_container_is_read(load_files):
    chart = load_files({
        "single.json": resource("Condition", "single"),
        "nested.json": bundle(bundle(resource("Condition", "nested"))),
        "array.json": json.dumps([resource("Condition", "array"), bundle(resource("Condition", "listed"))]),
        "lines.ndjson.gz": gzip.compress(ndjson(resource("Condition", "gzipped")).encode()),
        "indented.ndjson": json.dumps(resource("Condition", "indented"), indent=2),
        "[odd] *name?.json": "\ufeff" + json.dumps(resource("Condition", "marked")),
        "log.ndjson": ndjson({"eventId": "kickoff"}),
    })  # fmt: skip
    assert chart.facts("display") == ["array", "gzipped", "indented", "listed", "marked", "nested", "single"]
    assert [(file.file[-10:], file.reason) for file in chart.report.ignored_files] == [
        ("log.ndjson", "holds no FHIR resources")
    ]


def test_a_bundle_larger_than_the_usual_buffer(load_files):
    note = {"resourceType": "Binary", "data": "A" * 40 * 2**20}
    assert load_files({"a.json": bundle(note, resource("Condition", "Asthma"))}).facts("display") == [
        "Asthma"
    ]


def test_reused_and_missing_ids_overwrite_nothing(load_files):
    def chart_of(id, value):
        about = {"subject": {"reference": f"Patient/{id}"}}
        reading = resource("Observation", "HbA1c", id=None, valueInteger=value, **about)
        return bundle(patient(id), resource("Condition", f"of {id}", id="1", **about), reading)

    load_files({"a.json": chart_of("a", 6), "b.json": chart_of("b", 7)})
    chart = load_files({"c.json": chart_of("c", 8), "a.json": chart_of("a", 9)})
    assert chart.facts("display", "kind = 'condition'") == ["of a", "of b", "of c"]
    assert chart.facts("id, value", "kind = 'measurement'") == [("a", 6), ("a", 9), ("b", 7), ("c", 8)]


def test_two_people_with_one_id_are_refused(load_files):
    with pytest.raises(InputError, match=r"b\.json: a patient has the id of a different person in .*a\.json"):
        load_files({
            "a.json": bundle(patient("1", gender="male")),
            "b.json": bundle(patient("1", gender="female", birthDate="1980-01-01")),
        })  # fmt: skip


def test_the_latest_copy_in_one_load_wins(load_files):
    def reading(name, value, updated=None):
        return resource("Observation", name, valueInteger=value, meta=updated and {"lastUpdated": updated})

    chart = load_files({
        "a.ndjson": ndjson(reading("dated", 2, "2021-01-01T00:00:00Z"), reading("line", 1))
        + ndjson(reading("line", 2)),
        "b.ndjson": ndjson(reading("dated", 1, "2020-01-01T00:00:00Z")),
    })  # fmt: skip
    assert chart.facts("display, value") == [("dated", 2), ("line", 2)]
    assert chart.report.skipped == {"replaced by a later copy": 2}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ndjson", ndjson(patient()) + '{"resourceType": "Pat', r"a\.ndjson, line 2, .*cut short"),
        ("a.json", '{"resourceType": "Bundle",\n"entry": [nonsense]}', r"a\.json, line 2, column 11"),
        ("a.ndjson.gz", gzip.compress(ndjson(patient()).encode() * 50)[:-30], r"a\.ndjson\.gz: .*gzip"),
        ("a.json", json.dumps(patient()).encode("utf-16"), r"a\.json: is not UTF-8"),
    ],
    ids=["cut", "malformed", "cut gzip", "utf-16"],
)
def test_damaged_files_are_named(load_files, name, content, message):
    with pytest.raises(InputError, match=message):
        load_files({"0.ndjson": ndjson(patient("fine")), name: content})


def test_each_icd_coding_of_a_condition_is_a_fact(load_files):
    icd = "http://hl7.org/fhir/sid/icd-10-cm"
    codings = [{"system": SNOMED, "code": "1", "display": "Kidney disorder"}]
    codings += [{"system": icd, "code": code} for code in ("E11.22", "N18.3")]
    both = resource("Condition", "a", code={"coding": codings})
    only_icd = resource("Condition", "b", id=None, code={"coding": codings[1:]})
    for _ in range(2):
        chart = load_files({"a.json": bundle(patient(), both, only_icd)})
        assert chart.facts("code") == ["1", "E11.22", "E11.22", "N18.3", "N18.3"]
    chart = load_files({"a.json": bundle(both | {"verificationStatus": status("refuted")})})
    assert chart.facts("code") == ["E11.22", "N18.3"]


def test_words_that_change_what_a_code_means(load_files):
    texts = ["Family history of stroke", "History of stroke", "Suspected stroke", "CVA"]
    stroke = coded(SNOMED, "230690007", "Stroke")
    chart = load_files({"a.json": bundle(
        patient(),
        *(resource("Condition", text, code=stroke | {"text": text}) for text in texts),
        resource("Condition", "modified", modifierExtension=[{"url": "negation", "valueBoolean": True}]),
        resource("MedicationRequest", "held", status="on-hold"),
        resource("Condition", "vague", onsetString="10 years ago", recordedDate="2025-01-01"),
    )})  # fmt: skip
    assert chart.facts("display", "code <> ''") == sorted([*texts[:3], "Stroke"])
    assert chart.facts("display", "provisional") == ["held", "modified"]
    assert chart.facts("earliest_start, ongoing", "display = 'vague'") == [(None, True)]


def test_an_order_with_no_repeats_ends_with_its_supply(load_files):
    def order(name, repeats):
        supply = {"expectedSupplyDuration": {"value": 30, "code": "d"}, "numberOfRepeatsAllowed": repeats}
        return resource(
            "MedicationRequest", name, status="active", authoredOn="2024-01-01", dispenseRequest=supply
        )

    chart = load_files({"a.json": bundle(patient(), order("once", 0), order("repeated", 3))})
    assert chart.facts("display, stop, ongoing") == [("once", "2024-01-31", None), ("repeated", None, True)]


def test_route_specimen_and_focus(load_files):
    def result(name, code, **fields):
        return resource("Observation", name, code=coded(LOINC, code, name), valueString="1", **fields)

    route = coded(SNOMED, "54485002", "Ophthalmic route")
    chart = load_files({"a.json": bundle(
        patient(),
        resource("MedicationRequest", "Dexamethasone", dosageInstruction=[{"route": route}]),
        resource("MedicationAdministration", "Heparin", dosage={"text": "once"}),
        result("Creatinine", "2160-0", specimen={"display": "Urine of Ada Quillfeather"}),
        result("Albumin in Urine", "1754-1", specimen={"display": "Urine"}),
        result("Potassium", "2823-3", specimen={"display": "Serum"}),
        result("Heart rate", "8867-4", focus=[{"display": "fetus"}]),
    )})  # fmt: skip
    assert chart.facts("display, code") == [
        ("Albumin in Urine", "1754-1"),
        ("Creatinine (urine)", ""),
        ("Dexamethasone (ophthalmic)", ""),
        ("Heparin", ""),
        ("Potassium", "2823-3"),
    ]
    assert chart.report.skipped == {"not about the patient": 1}
