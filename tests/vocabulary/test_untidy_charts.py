"""Problem lists as people type them: abbreviated, misspelt, dated, and at odds with their codes."""

import pytest

from textmed.vocabulary import Course, RecordKind

CONDITION, DRUG, PROCEDURE = RecordKind.CONDITION, RecordKind.DRUG, RecordKind.PROCEDURE
HOSPITAL_DRUGS = "midazolam fentanyl propofol heparin bupivacaine rocuronium norepinephrine alteplase iohexol"
STROKE_CODES = [("", ""), ("snomed", "230690007"), ("icd10cm", "I63.9"), ("icd9cm", "434.91")]


@pytest.mark.parametrize(
    ("display", "possible", "impossible"),
    [
        ("MS", "multiple sclerosis|mitral stenosis|autoimmune disease", "asthma"),
        ("ms", "multiple sclerosis", "asthma"),
        ("M.S.", "multiple sclerosis", "asthma"),
        ("PD", "Parkinson's disease", "stroke"),
        ("h/o AD", "Alzheimer's disease|atopic dermatitis|dementia", "gout"),
        ("PAF", "paroxysmal atrial fibrillation|atrial fibrillation|arrhythmia", "diabetes"),
        ("Dementia due to PD", "Parkinson's disease", "gout"),
        ("Diabtes typ 2", "type 2 diabetes|diabetes", "asthma"),
        ("Strkoe", "stroke|ischemic stroke", "asthma"),
        ("Alzhiemer's disease", "Alzheimer's disease|dementia", "asthma"),
        ("Chronic kidny diseaze", "chronic kidney disease", "gout"),
    ],
)
def test_abbreviations_and_slips_are_possibilities(vocabulary, id_of, display, possible, impossible):
    link = vocabulary.link(CONDITION, "", "", display)
    for name in possible.split("|"):
        assert vocabulary.might_be(link, display, id_of(name)), name
        assert not vocabulary.descendants(id_of(name)).intersection(link.concepts)
    assert not vocabulary.might_be(link, display, id_of(impossible))


@pytest.mark.parametrize(("system", "code"), STROKE_CODES)
@pytest.mark.parametrize(
    "display",
    [
        *["Remote stroke", "Old stroke", "s/p stroke", "History of stroke", "Remote history of stroke"],
        *["Stroke (2015)", "Stroke in 2015", "Stroke, March 2015", "Stroke 03/2015", "Stroke 10 years ago"],
    ],
)
def test_a_past_event_is_history(vocabulary, id_of, system, code, display):
    link = vocabulary.link(CONDITION, system, code, display)
    assert link.history
    assert id_of("stroke") in vocabulary.ancestors(link.concepts[0])


@pytest.mark.parametrize(
    ("kind", "display", "history"),
    [
        (DRUG, "Warfarin (stopped)", True),
        (DRUG, "warfarin - discontinued", True),
        (DRUG, "Warfarin 5 mg, held", True),
        (DRUG, "Warfarin daily until discontinued", False),
        (DRUG, "Albuterol hand-held inhaler", False),
        (CONDITION, "Diabetes since 2015", False),
        (CONDITION, "Coronavirus disease 2019", False),
    ],
)
def test_only_what_has_ended_is_history(vocabulary, kind, display, history):
    link = vocabulary.link(kind, "", "", display)
    assert link.concepts
    assert link.history is history


@pytest.mark.parametrize(("system", "code"), STROKE_CODES)
def test_a_displays_frame_outranks_its_code(vocabulary, system, code):
    assert vocabulary.link(CONDITION, system, code, "Family history of stroke").kind is RecordKind.FAMILY
    assert vocabulary.link(CONDITION, system, code, "Suspected stroke").suspected
    for display in ("No stroke", "No history of stroke", "Stroke ruled out"):
        link = vocabulary.link(CONDITION, system, code, display)
        # ICD-9's name adds an occlusion of an artery, which the display does not deny.
        assert link.suspected if system == "icd9cm" else link.irrelevant, display


@pytest.mark.parametrize(("code", "display"), [("E11.9", "No retinopathy"), ("E11.22", "No kidney disease")])
def test_denying_something_else_does_not_erase_a_code(vocabulary, id_of, code, display):
    link = vocabulary.link(CONDITION, "icd10cm", code, display)
    assert link.suspected
    assert vocabulary.descendants(id_of("diabetes")).intersection(link.concepts)


@pytest.mark.parametrize(
    ("kind", "code", "display", "name", "expected"),
    [
        (CONDITION, "N18.6", "", "dialysis", True),
        (CONDITION, "N18.6", "", "hemodialysis", True),
        (CONDITION, "N18.3", "", "dialysis", False),
        (CONDITION, "Z99.2", "", "ESRD", True),
        (CONDITION, "Z95.1", "", "coronary artery disease", True),
        (CONDITION, "Z95.5", "", "coronary artery disease", True),
        (CONDITION, "Z94.0", "", "immunosuppression", True),
        (PROCEDURE, "", "Liver transplant", "immunodeficiency", True),
        (CONDITION, "", "Dialysis disequilibrium", "dialysis", False),
        (CONDITION, "", "History of quarnel repair", "surgery", False),
        (CONDITION, "XYZ", "", "dialysis", False),
        (PROCEDURE, "", "Coronary artery scan", "coronary artery disease", False),
        (PROCEDURE, "", "MS", "multiple sclerosis", False),
    ],
)
def test_only_a_stated_doubt_crosses_kinds(vocabulary, id_of, kind, code, display, name, expected):
    link = vocabulary.link(kind, "icd10cm" if code else "", code, display)
    assert vocabulary.might_be(link, display, id_of(name)) is expected


@pytest.mark.parametrize("drug", HOSPITAL_DRUGS.split())
def test_a_drug_given_in_hospital_is_a_short_episode(vocabulary, drug):
    (concept,) = vocabulary.concepts(vocabulary.link(DRUG, "", "", f"{drug} injection").concepts)
    assert concept.course is Course.EPISODE
    assert concept.usual_days <= 14
