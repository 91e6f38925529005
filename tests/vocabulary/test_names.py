import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textmed.vocabulary import Course, Kind


def found(vocabulary, text):
    return [text[mention.start : mention.end] for mention in vocabulary.mentions(text)]


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Alzheimer's disease", "ALZHEIMER DISEASE"),
        ("Sjögren’s syndrome", "Sjogren syndrome"),
        ("Sjo\u0308gren's syndrome", "SJOGREN'S SYNDROME"),
        ("type 2 diabetes mellitus", "Diabetes Mellitus, Type II"),
        ("pulmonary hypertension", "Hypertension, Pulmonary"),
        ("iron deficiency anemia", "iron-deficiency anaemia"),
        ("esophageal varices", "oesophageal varices"),
        ("thyroid disease", "thyroid disorders"),
        ("lung cancer", "malignant neoplasm of the lung"),
        ("lung cancer", "pulmonary malignancies"),
        ("brain metastasis", "brain metastases"),
        ("transient ischemic attack", "TIAs"),
        ("non-small cell lung cancer", "nonsmall cell lung cancer"),
        ("kidney transplant", "renal transplantation"),
        ("apixaban", "Eliquis"),
    ],
)
def test_ways_of_writing_one_name(vocabulary, name, other):
    assert vocabulary.lookup(name)
    assert vocabulary.lookup(other) == vocabulary.lookup(name)


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("CHF", "MESH:D006333"),
        ("cirrhosis", "MESH:D008103"),
        ("dialysis", "MESH:D006435"),
        ("CABG", "MESH:D001026"),
        ("ESRD", "MESH:D007676"),
        ("CKD", "MESH:D051436"),
        ("tumor", "MESH:D009369"),
        ("malignancy", "MONDO:0004992"),
    ],
)
def test_ids_are_mesh_where_mesh_has_the_concept(vocabulary, name, id):
    assert vocabulary.lookup(name)[0].id == id
    assert vocabulary.concept(id) == vocabulary.lookup(name)[0]


def test_a_cancer_knows_the_heading_it_is_indexed_under(vocabulary):
    assert vocabulary.lookup("breast cancer")[0].mesh == "MESH:D001943"


def test_an_unknown_id_or_name_gives_nothing(vocabulary):
    assert vocabulary.concept("MESH:nothing") is None
    assert vocabulary.lookup("Quarnel-Voss syndrome") == vocabulary.lookup("") == ()


def test_every_overlapping_name_is_a_mention(vocabulary):
    mentions = found(vocabulary, "Stage IV non-small cell lung cancer")
    assert {"non-small cell lung cancer", "small cell lung cancer", "lung cancer", "cancer"} <= set(mentions)


def test_a_name_does_not_run_across_a_comma(vocabulary):
    assert found(vocabulary, "of the breast, cancer or gout") == ["cancer", "gout"]


@pytest.mark.parametrize(
    "text",
    [
        "Men who will give informed consent to study treatment, and whose disease history is under control",
        "Diagnosis of a syndrome that may lead to therapy with drugs at screening",
        "all subjects in the US with MS or AD",
        "ALL PATIENTS must meet ALL of these",
        "an ICD-10 code for ST depression",
        "100,000/mcL",
    ],
)
def test_ordinary_and_ambiguous_words_are_no_mentions(vocabulary, text):
    assert found(vocabulary, text) == []


def test_short_abbreviations_need_their_capitals(vocabulary):
    assert found(vocabulary, "relapsed ALL, or an MI") == ["ALL", "MI"]
    assert found(vocabulary, "all of 5 mi") == []


def test_a_measurement_takes_a_shared_name_and_the_drug_comes_second(vocabulary):
    assert [concept.kind for concept in vocabulary.lookup("ALT")] == [Kind.MEASUREMENT]
    assert [concept.kind for concept in vocabulary.lookup("testosterone")] == [Kind.MEASUREMENT, Kind.DRUG]


@pytest.mark.parametrize(
    ("name", "course", "sex"),
    [
        ("NSTEMI", Course.EVENT, None),
        ("hip fracture", Course.EVENT, None),
        ("hysterectomy", Course.EVENT, "female"),
        ("pregnancy", Course.EPISODE, "female"),
        ("pneumonia", Course.EPISODE, None),
        ("amoxicillin", Course.EPISODE, None),
        ("HIV", Course.LASTING, None),
        ("chronic hepatitis C", Course.LASTING, None),
        ("epilepsy", Course.LASTING, None),
        ("prostate cancer", Course.LASTING, "male"),
        ("breast cancer", Course.LASTING, None),
    ],
)
def test_course_and_sex(vocabulary, name, course, sex):
    concept = vocabulary.lookup(name)[0]
    assert (concept.course, concept.sex) == (course, sex)
    assert (concept.usual_days is None) == (course is Course.LASTING)


def test_only_what_codes_can_reach_is_recordable(vocabulary):
    assert all(vocabulary.lookup(name)[0].recordable for name in ("heart disease", "statins", "surgery"))
    assert not any(vocabulary.lookup(name)[0].recordable for name in ("smartphone", "compensated cirrhosis"))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text(max_size=30), st.sampled_from(["heart failure", "Crohn’s disease", "T2DM"]), st.text(max_size=30)
)
def test_offsets_hold_in_any_text(vocabulary, before, name, after):
    text = f"{before} ; {name} ; {after}"
    spans = {(mention.start, mention.end): mention.concepts for mention in vocabulary.mentions(text)}
    start = len(before) + 3
    assert spans[start, start + len(name)] == vocabulary.lookup(name)
    assert all(0 <= start < end <= len(text) and concepts for (start, end), concepts in spans.items())
