"""What holds of any wording."""

from hypothesis import given, settings
from hypothesis import strategies as st

from textmed import print_logic
from textmed.criteria.parser import CriteriaParser
from textmed.logic.build import can_be
from textmed.logic.reading import read_logic
from textmed.logic.tree import Compare, Named
from textmed.trials import Trial

PIECES = [
    "asthma",
    "stroke",
    "cancer",
    "metformin",
    "CABG",
    "latex",
    "HbA1c",
    "ALT",
    "blood pressure",
    "NYHA",
    "HBsAg",
    "age",
    "women",
    "patients",
    "no",
    "not",
    "without",
    "with",
    "or",
    "and",
    "but",
    ",",
    ";",
    ":",
    "(",
    ")",
    ". The",
    "except",
    "unless",
    "if",
    "must",
    "including",
    "defined as",
    "is allowed",
    "are excluded",
    "history of",
    "allergy to",
    "planned",
    "at risk of",
    "severe",
    ">",
    "≤ 5",
    "3",
    "0",
    "2.5",
    "160/100",
    "III",
    "6 months",
    "within",
    "for",
    "at least",
    "of the following",
    "mg/dL",
    "x ULN",
    "to",
    "between",
    "ago",
    "prior to screening",
    "zork",
    "99999999999",
    "\n  *",
    "\n    1.",
]
SIGNS = {"<": ["<", "less than", "below"], "<=": ["≤", "<=", "at most", "no more than", "not exceeding"]}
SIGNS |= {">": [">", "above", "greater than"], ">=": ["≥", ">=", "at least", "not less than", "> or ="]}


def read(vocabulary, section, text):
    return CriteriaParser(vocabulary).parse(Trial("T", f"{section} Criteria:\n\n* {text}")).criteria


sections = st.sampled_from(["Inclusion", "Exclusion"])


@settings(max_examples=600)
@given(sections, st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map(" ".join) | st.text())
def test_any_text_gives_logic_that_reads_back(vocabulary, section, text):
    criteria = read(vocabulary, section, text)
    assert criteria
    for criterion in criteria:
        assert read_logic(print_logic(criterion.logic), vocabulary) == criterion.logic


@given(
    st.data(),
    st.sampled_from(list(SIGNS)),
    st.integers(60, 170),
    st.sampled_from([".", ","]),
    st.sampled_from(["", " "]),
)
def test_a_threshold_reads_the_same_however_it_is_spelled(vocabulary, data, operator, tenths, point, gap):
    number = f"{tenths // 10}{point}{tenths % 10}"
    text = f"Hemoglobin {data.draw(st.sampled_from(SIGNS[operator]))} {number}{gap}g/dL"
    (criterion,) = read(
        vocabulary, "Inclusion", data.draw(st.sampled_from([text, text.lower(), text.upper()]))
    )
    assert criterion.logic == Compare(Named("TM:hemoglobin", "hemoglobin"), operator, tenths / 10, "g/dL")


@given(
    st.sampled_from(["asthma", "stroke", "warfarin", "HbA1c > 8%"]),
    st.sampled_from(["zork", "of zork", "(zork)", "unless zork"]),
    st.booleans(),
)
def test_an_unknown_word_keeps_an_exclusion_from_rejecting(vocabulary, finding, unknown, is_first):
    (criterion,) = read(vocabulary, "Exclusion", f"zork {finding}" if is_first else f"{finding} {unknown}")
    assert not can_be(criterion.requirement, False)
