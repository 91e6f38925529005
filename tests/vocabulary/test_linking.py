import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textmed.vocabulary import RecordKind

CONDITION, DRUG, PROCEDURE = RecordKind.CONDITION, RecordKind.DRUG, RecordKind.PROCEDURE


@pytest.fixture
def answer(vocabulary, id_of):
    def answer(kind, system, code, display, name):
        link = vocabulary.link(kind, system, code, display)
        if any(id_of(name) in vocabulary.ancestors(id) for id in link.concepts):
            return "yes"
        return "maybe" if vocabulary.might_be(link, display, id_of(name)) else "no"

    return answer


@pytest.mark.parametrize(
    ("system", "code", "name", "expected"),
    [
        ("icd10cm", "I48.0", "atrial fibrillation", "yes"),
        ("icd10cm", "n184", "chronic kidney disease", "yes"),
        ("icd10cm", "N18.4", "ESRD", "no"),
        ("icd10cm", "N18.9", "ESRD", "maybe"),
        ("icd10cm", "E11.22", "type 2 diabetes", "yes"),
        ("icd10cm", "E11.22", "chronic kidney disease", "yes"),
        ("icd10cm", "E16.2", "diabetes", "no"),
        ("icd10cm", "I11.0", "hypertension", "yes"),
        ("icd10cm", "I11.0", "heart failure", "yes"),
        ("icd10cm", "I11.9", "heart failure", "no"),
        ("icd10cm", "I51.7", "heart failure", "no"),
        ("icd10cm", "I61.9", "stroke", "yes"),
        ("icd10cm", "S06.350A", "stroke", "no"),
        ("icd10cm", "Z86.73", "stroke", "maybe"),
        ("icd10cm", "G40.109", "epilepsy", "yes"),
        ("icd10cm", "F03.90", "anxiety", "no"),
        ("icd10cm", "C50.411", "breast cancer", "yes"),
        ("icd10cm", "C50.411", "breast adenocarcinoma", "maybe"),
        ("icd10cm", "C71.1", "glioblastoma", "maybe"),
        ("icd10cm", "C34.11", "non-small cell lung cancer", "maybe"),
        ("icd10cm", "C18.7", "rectal cancer", "no"),
        ("icd10cm", "C78.00", "lung cancer", "no"),
        ("icd10cm", "C43.52", "breast cancer", "no"),
        ("icd10cm", "D12.6", "cancer", "no"),
        ("icd10cm", "Z12.31", "breast cancer", "no"),
        ("icd10cm", "I50.99", "heart failure", "yes"),
        ("icd9cm", "428.0", "heart failure", "yes"),
        ("icd9cm", "250", "diabetes", "yes"),
        ("icd9cm", "25000", "type 2 diabetes", "yes"),
        ("icd9cm", "311", "major depressive disorder", "maybe"),
        ("icd9cm", "42.", "HIV", "yes"),
        ("icd", "V4581", "CABG", "yes"),
        ("icd", "E119", "type 2 diabetes", "yes"),
        ("", "I21.4", "myocardial infarction", "yes"),
        ("", "44054006", "type 2 diabetes", "yes"),
        ("snomed", "49436004", "atrial fibrillation", "yes"),
        ("snomed", "999999999", "atrial fibrillation", "maybe"),
    ],
)
def test_a_diagnosis_code_alone(answer, system, code, name, expected):
    assert answer(CONDITION, system, code, "", name) == expected


@pytest.mark.parametrize(
    ("kind", "display", "name", "expected"),
    [
        (CONDITION, "Chronic congestive heart failure (disorder)", "heart failure", "yes"),
        (CONDITION, "Closed fracture of left hip", "hip fracture", "yes"),
        (CONDITION, "Neuropathy due to type 2 diabetes mellitus", "type 2 diabetes", "yes"),
        (CONDITION, "Fracture of spine without spinal cord injury", "spinal cord injury", "no"),
        (CONDITION, "Chest pain, rule out MI", "myocardial infarction", "maybe"),
        (CONDITION, "Asthma or COPD", "COPD", "maybe"),
        (CONDITION, "Acute bacterial sinusitis", "viral sinusitis", "no"),
        (CONDITION, "Neoplasm of prostate", "prostate cancer", "maybe"),
        (CONDITION, "Odd hepatic syndrome of Quarnel", "liver disease", "maybe"),
        (CONDITION, "Odd hepatic syndrome of Quarnel", "asthma", "no"),
        (PROCEDURE, "Laparoscopic cholecystectomy", "surgery", "yes"),
        (PROCEDURE, "Zygomatic ostectomy", "surgery", "yes"),
        (PROCEDURE, "Excision of lingual torus", "surgery", "maybe"),
        (PROCEDURE, "Collection of blood specimen", "surgery", "no"),
        (PROCEDURE, "Bone density scan", "bone marrow transplant", "no"),
        (PROCEDURE, "Referral for hemodialysis", "dialysis", "no"),
        (PROCEDURE, "Pre-operative chemotherapy", "chemotherapy", "yes"),
        (DRUG, "24 HR Metformin hydrochloride 500 MG Extended Release Oral Tablet", "biguanides", "yes"),
        (DRUG, "Losartan potassium 50 MG", "potassium supplements", "no"),
        (DRUG, "sacubitril 97 MG / valsartan 103 MG Oral Tablet", "Entresto", "yes"),
        (DRUG, "valsartan 80 MG Oral Tablet", "Entresto", "no"),
        (DRUG, "Percocet", "opioids", "yes"),
        (DRUG, "Simvistatin 10 MG", "statins", "yes"),
        (DRUG, "Heparin Flush (10 units/ml)", "anticoagulants", "no"),
        (DRUG, "Zorblaxin 10 MG Oral Tablet", "anticoagulants", "maybe"),
        (DRUG, "Zorblaxin 10 MG Oral Tablet", "warfarin", "no"),
        (DRUG, "aspirin 81 MG / zorblaxin 10 MG Oral Tablet", "anticoagulants", "maybe"),
        (RecordKind.IMMUNIZATION, "Hep B, adult", "hepatitis B vaccine", "yes"),
        (RecordKind.IMMUNIZATION, "MMR", "live vaccines", "yes"),
        (RecordKind.IMMUNIZATION, "Quarnel fever", "antibiotics", "no"),
        (RecordKind.ALLERGY, "Penicillin V", "penicillins", "yes"),
        (RecordKind.ENCOUNTER, "Hospitalization", "hospital admission", "yes"),
    ],
)
def test_a_display_alone(answer, kind, display, name, expected):
    assert answer(kind, "", "", display, name) == expected


@pytest.mark.parametrize(
    ("kind", "system", "code", "name", "expected"),
    [
        (PROCEDURE, "icd10pcs", "0SRC0J9", "knee replacement", "yes"),
        (PROCEDURE, "icd", "36.15", "CABG", "yes"),
        (PROCEDURE, "cpt", "90935", "dialysis", "yes"),
        (PROCEDURE, "icd9proc", "38.99", "surgery", "no"),
        (PROCEDURE, "icd9proc", "35.21", "transplant", "no"),
        (PROCEDURE, "icd10pcs", "B548ZZA", "dialysis", "no"),
        (PROCEDURE, "cpt", "36415", "surgery", "no"),
        (DRUG, "rxnorm", "11289", "anticoagulants", "yes"),
        (RecordKind.IMMUNIZATION, "cvx", "03", "live vaccines", "yes"),
    ],
)
def test_other_codes_alone(answer, kind, system, code, name, expected):
    assert answer(kind, system, code, "", name) == expected


@pytest.mark.parametrize(
    ("code", "display", "kind", "name", "flags"),
    [
        ("I25.2", "", CONDITION, "myocardial infarction", {"history"}),
        ("Z85.3", "", CONDITION, "breast cancer", {"history"}),
        ("I69.398", "", CONDITION, "ischemic stroke", {"history"}),
        ("Z21", "", CONDITION, "HIV", set()),
        ("Z80.3", "", RecordKind.FAMILY, "breast cancer", set()),
        ("Z88.0", "", RecordKind.ALLERGY, "penicillins", set()),
        ("Z79.01", "", DRUG, "anticoagulants", set()),
        ("Z95.1", "", PROCEDURE, "CABG", {"history"}),
        ("Z99.2", "", PROCEDURE, "dialysis", set()),
        ("Z95.0", "", RecordKind.DEVICE, "pacemaker", set()),
        ("", "History of appendectomy (situation)", PROCEDURE, "appendectomy", {"history"}),
        ("", "Suspected lung cancer (situation)", CONDITION, "lung cancer", {"suspected"}),
        ("", "Mother with breast cancer", RecordKind.FAMILY, "breast cancer", set()),
        ("", "Allergy to peanuts", RecordKind.ALLERGY, "peanut", set()),
        ("Z23", "", CONDITION, None, {"irrelevant"}),
        ("", "Full-time employment (finding)", CONDITION, None, {"irrelevant"}),
        ("", "No known drug allergies", RecordKind.ALLERGY, None, {"irrelevant"}),
    ],
)
def test_a_problem_list_holds_more_than_diagnoses(vocabulary, id_of, code, display, kind, name, flags):
    link = vocabulary.link(CONDITION, "icd10cm" if code else "", code, display)
    assert (link.kind, link.concepts) == (kind, (id_of(name),) if name else ())
    assert {flag for flag in ("history", "suspected", "irrelevant") if getattr(link, flag)} == flags


@pytest.mark.parametrize(
    ("display", "route"),
    [
        ("prednisone 5 MG Oral Tablet", "oral"),
        ("Hydrocortisone 10 MG/ML Topical Cream", "topical"),
        ("120 ACTUAT fluticasone propionate 0.044 MG/ACTUAT Metered Dose Inhaler", "inhaled"),
        ("fluticasone 0.05 MG/ACTUAT Nasal Spray", "nasal"),
        ("Prednisolone acetate 1% eye drops", "ophthalmic"),
        ("dexamethasone 4 MG/ML Injectable Solution", "injected"),
        ("dexamethasone", None),
    ],
)
def test_the_route_comes_from_the_dose_form(vocabulary, id_of, display, route):
    link = vocabulary.link(DRUG, "rxnorm", "", display)
    assert link.route == route
    assert id_of("corticosteroids") in vocabulary.ancestors(*link.concepts)


@pytest.mark.parametrize(
    ("display", "kind"),
    [
        ("Hypertension", CONDITION),
        ("Potassium", RecordKind.MEASUREMENT),
        ("Potassium chloride 20 mEq tablet", DRUG),
        ("s/p CABG x3", PROCEDURE),
        ("Quarnel", None),
    ],
)
def test_an_unstated_kind_is_inferred(vocabulary, display, kind):
    assert vocabulary.link(None, "", "", display).kind is kind


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from([None, *RecordKind]),
    st.sampled_from(
        ["", "icd", "icd10cm", "icd9cm", "icd10pcs", "snomed", "rxnorm", "cpt", "omop", "ward 7"]
    ),
    st.text(max_size=8) | st.from_regex(r"[A-Z]?\d{2,3}\.?\d{0,3}", fullmatch=True),
    st.lists(
        st.text(max_size=6) | st.sampled_from(["history of", "non", "stroke", "or", "aspirin", "/"]),
        max_size=5,
    ),
)
def test_any_record_links_to_known_concepts_or_to_none(vocabulary, id_of, kind, system, code, words):
    link = vocabulary.link(kind, system, code, " ".join(words))
    assert all(vocabulary.concept(id) for id in link.concepts + link.possible)
    assert not (link.irrelevant and link.concepts)
    assert vocabulary.might_be(link, " ".join(words), id_of("stroke")) in (True, False)
