"""How whole trials, and the wordings that trip other parsers, are read."""

import pytest

from textmed import print_logic
from textmed.criteria.parser import MOST_CHARACTERS, CriteriaParser
from textmed.logic.build import can_be
from textmed.trials import AgeLimit, Trial
from textmed.vocabulary import Mention


@pytest.fixture(scope="module")
def parse(vocabulary):
    def parse(inclusion="", exclusion="", **fields):
        sections = {"Inclusion": inclusion, "Exclusion": exclusion}
        text = "\n\n".join(f"{name} Criteria:\n\n* {body}" for name, body in sections.items() if body)
        return CriteriaParser(vocabulary).parse(Trial("T", text, **fields)).criteria

    return parse


def logic(criterion):
    return print_logic(criterion.logic, ids=False).replace('"', "'")


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Platelets ≥ 120.000/μL", "'platelets' >= 120000 /uL"),
        ("Platelets ≥ 75,000", "'platelets' >= 75000 /uL"),
        ("Creatinine < 1,4 mg/dL", "'creatinine' < 1.4 mg/dL"),
        ("WBC above 2.5 x 10(9)/L", "'white cell count' > 2.5 x10^9/L"),
        ("HbA1c 42 to 86 mmol/mol", "'HbA1c' >= 42 mmol/mol and 'HbA1c' <= 86 mmol/mol"),
        ("20 < BMI ≤ 32", "'BMI' > 20 kg/m2 and 'BMI' <= 32 kg/m2"),
        ("ALT no more than twice the upper limit of normal", "'ALT' <= 2 x ULN"),
        ("ALT under 150% of ULN", "'ALT' < 1.5 x ULN"),
        ("T-score ≤ -2.5", "'bone density T-score' <= -2.5"),
        ("NYHA class II-III", "'NYHA class' >= 2 and 'NYHA class' <= 3"),
        ("ECOG 1 or better", "'ECOG performance status' <= 1"),
        ("Karnofsky 70 or better", "'Karnofsky performance status' >= 70"),
        ("BP < 140/90 mmHg", "'systolic blood pressure' < 140 mmHg and 'diastolic blood pressure' < 90 mmHg"),
        ("Over 18 years old but under 75 years old", "age > 18 years and age < 75 years"),
        ("Children 6 months to 5 years", "age >= 6 months and age <= 5 years"),
        ("No stroke within two (2) years before the first dose", "not has 'stroke' within 2 years"),
        ("Lipid-lowering drugs for at least 8 weeks", "has 'lipid-lowering drugs' throughout 8 weeks"),
        (
            "Weight 55 to 95 kg if male, and 45 to 85 kg if female, BMI 19 to 29 kg/m2",
            "((sex is male and 'weight' >= 55 kg and 'weight' <= 95 kg)"
            " or (sex is female and 'weight' >= 45 kg and 'weight' <= 85 kg))"
            " and 'BMI' >= 19 kg/m2 and 'BMI' <= 29 kg/m2",
        ),
    ],
)
def test_numbers_and_units(text, reading, parse):
    assert [logic(each) for each in parse(text)] == [reading]


@pytest.mark.parametrize(
    "text",
    [
        "Change in body weight > 4 kg",
        "Gestational age 34 to 38 weeks",
        "Age at diagnosis under 40 years",
        "Creatinine < 2 blorps",
        "Neutrophils between 1500/mL and 8000/mL",
        "AST/platelet ratio < 2",
        "Ferritin 30 ng/mL",
        "Mothers of children with asthma",
        "Attending an asthma clinic",
        "Refusing chemotherapy",
        "Metformin is encouraged but not mandatory",
        "Hepatitis B vaccinated",
        "Therapists treating patients with asthma",
        "On a statin (if applicable) for 30 days",
        "Treatment-naive or not, healthy controls with no asthma",
        "In borderline cases, creatinine clearance ≥ 50 mL/min",
    ],
)
def test_what_cannot_be_read_safely_rejects_no_one(text, parse):
    (criterion,) = parse(text)
    assert not can_be(criterion.requirement, False), logic(criterion)


def test_part_of_an_exclusion_is_not_taken_for_the_whole(parse):
    (criterion,) = parse(exclusion="Gout and heart failure with eGFR > 60")
    assert logic(criterion).startswith(
        "(has 'gout' and has 'heart failure' and 'eGFR' > 60 mL/min/1.73m2) or (("
    )


def test_coverage(parse):
    criteria = parse("Gout\n* Severe asthma\n* Owns a bicycle")
    assert [each.coverage for each in criteria] == ["full", "partial", "none"]


def test_registry_fields_are_criteria(parse):
    age, sex, _ = parse(
        "Gout", minimum_age=AgeLimit(36, "hour"), maximum_age=AgeLimit(6, "month"), sex="female"
    )
    assert (logic(age), logic(sex)) == ("age >= 1 day and age <= 6 months", "sex is female")
    assert age.structured and sex.structured


def test_a_trial_without_criteria_stays_and_rejects_no_one(parse):
    (criterion,) = parse()
    assert criterion.coverage == "none"


def test_the_condition_under_study_is_no_reason_to_exclude(parse):
    _, criterion = parse("Parkinson's disease", "Other neurological disease")
    assert logic(criterion) == "has 'neurologic disease' except ('Parkinson disease')"


@pytest.mark.parametrize(
    "inclusions",
    ["Age 18 to 30 years\n* Age 65 years or more", "Men\n* Women", "Lung cancer\n* Breast cancer"],
)
def test_criteria_that_no_one_could_meet_together_are_alternatives(inclusions, parse):
    assert [can_be(each.requirement, False) for each in parse(inclusions)] == [False, False]


def test_the_trial_explains_its_own_abbreviations(parse):
    assert parse("AD")[0].coverage == "none"
    assert logic(parse("AD", conditions=("Alzheimer's Disease",))[0]) == "has 'Alzheimer disease'"
    assert logic(parse("Atopic dermatitis (AD)\n* No AD in the past")[1]).startswith(
        "not has 'atopic dermatitis'"
    )


@pytest.mark.parametrize("joint", ["defined as", "if", "except", "(", "not", ":", "with"])
def test_endless_nesting_is_left_unread(joint, parse):
    assert parse(f"gout {joint} " * 200 + "asthma")[0].text.endswith("asthma")


def test_a_diagnosis_above_a_nested_list_is_still_required(parse):
    assert logic(parse("Melanoma\n\n  * Unresectable")[0]) == "has 'melanoma' and unread 'Unresectable'"


def test_or_between_lines_joins_them(parse):
    assert [logic(each) for each in parse("Gout, or\n* Asthma")] == ["has 'gout' or has 'asthma'"]


def test_an_enormous_criterion_is_kept_unread(parse):
    text = " or ".join(["gout"] * MOST_CHARACTERS)
    (criterion,) = parse(text)
    assert (criterion.text, criterion.coverage) == (text, "none")


def test_another_tagger_can_stand_in(vocabulary):
    class OneWordTagger:
        def tag(self, text):
            return [Mention(text.index("podagra"), len(text), vocabulary.lookup("gout"))]

    protocol = CriteriaParser(vocabulary, OneWordTagger()).parse(
        Trial("T", "Inclusion criteria:\n* No podagra")
    )
    assert logic(protocol.criteria[0]) == "not has 'gout'"
