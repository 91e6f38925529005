"""Each case is eligibility text and its outline.

In an outline, + is an inclusion and - an exclusion; ? follows where the section is not stated, and > where
the item is for a later stage. A cohort is in square brackets, and children are in braces.
"""

import pytest

from textmed.criteria.segmenting import Item, segment


def with_children(item: Item) -> str:
    return item.text + (f" {{{' | '.join(map(with_children, item.children))}}}" if item.children else "")


def outline(text: str) -> list[str]:
    return [
        ("+" if item.section == "inclusion" else "-")
        + (">" if item.later else "" if item.section_stated else "?")
        + (f" [{item.cohort}] " if item.cohort else " ")
        + with_children(item)
        for item in segment(text)
    ]


def inclusions(text: str) -> list[str]:
    return [line.removeprefix("+ ") for line in outline(f"Inclusion Criteria:\n\n{text}")]


@pytest.mark.parametrize(
    "title",
    [
        "Exclusion Criteria:",
        "EXCLUSION CRITERIA",
        "exclusion criteria :",
        "Key exclusion criteria",
        "Non-inclusion criteria:",
        "Exclusions",
        "Exclusion:",
        "Ineligibility",
        "Conditions for Patient Ineligibility:",
        "Criteria for exclusion:",
        "List of Exclusion Criteria:",
        "Exlusion critera",
        "EXCLSUION CIRTERIA:",
        "## Exclusion criteria",
        "**Exclusion Criteria:**",
        "**5.2 Exclusion Criteria**",
        "5.2. Exclusion Criteria",
        "B. Exclusion criteria",
        "* Exclusion Criteria:",
        "(Study Eye Exclusion Criteria:)",
        "Exclusion criteria (any one is enough to keep a person out)",
        "Exclusion criteria include, but are not limited to, the following:",
        "Exclusion criteria for all participants:",
        "Patients will be excluded if",
        "Subjects meeting any of the following criteria must not be enrolled in the study:",
        "You cannot participate in this study if any of the following apply to you:",
        "The following is an abbreviated list of exclusion criteria:",
        "Not eligible:",
        "Who cannot join:",
    ],
)
def test_forms_of_the_exclusion_heading(title):
    assert outline(f"Inclusion Criteria:\n\n* Asthma\n\n{title}\n\n* Gout") == ["+ Asthma", "- Gout"]


@pytest.mark.parametrize(
    "mention",
    [
        "None of the exclusion criteria",
        "No exclusion criteria",
        "Other protocol-defined exclusion criteria may apply",
        "Exclusion of other causes of cough",
        "Exclusion criteria will be assessed by chart review",
        "Stable disease (see Exclusion Criteria: item 4)",
        "Inclusion body myositis",
        "Alcohol withdrawal",
        "Consent given before inclusion",
    ],
)
def test_a_mention_is_no_heading(mention):
    assert inclusions(f"* {mention}\n* Asthma") == [mention, "Asthma"]


SECTIONS = {
    "inline": ("Inclusion: asthma\nExclusion: gout", ["+ asthma", "- gout"]),
    "mid-paragraph": ("Inclusion criteria: Asthma. Exclusion criteria: Gout.", ["+ Asthma.", "- Gout."]),
    "as a sentence": (
        "Adults with asthma. Exclusion criteria include gout.",
        ["+? Adults with asthma.", "- gout."],
    ),
    "after a comma": ("Adults with asthma, exclusion criteria: gout", ["+? Adults with asthma,", "- gout"]),
    "run into the last item": (
        "Inclusion Criteria:\n- Asthma\n- Age 18-30 Exclusion Criteria\n- Gout",
        ["+ Asthma", "+ Age 18-30", "- Gout"],
    ),
    "no heading": ("Adults with asthma", ["+? Adults with asthma"]),
    "both at once": ("Inclusion/Exclusion Criteria:\n- Gout", ["+? Gout"]),
    "headings alone": (
        "Inclusion Criteria:\n\nExclusion Criteria:\n\n-",
        ["+? Inclusion Criteria: Exclusion Criteria:"],
    ),
    "nothing": (" \n", []),
    "a criterion that looks like a group": (
        "Inclusion:\n* Smokers\nExclusion:\n* Children",
        ["+ Smokers", "- Children"],
    ),
    "an aside among inclusions": (
        "Inclusion criteria:\n- Lymphoma\n- The following subtypes are not eligible:\n    - Burkitt\n- Adult",
        ["+ Lymphoma", "- The following subtypes are not eligible: {Burkitt}", "+ Adult"],
    ),
    "a bulleted title before the real one": (
        "Inclusion criteria:\n- Asthma\n- Exclusions:\n    - Gout\n- Adult\n\nExclusion criteria:\n- HIV",
        ["+ Asthma", "- Exclusions: {Gout}", "+ Adult", "- HIV"],
    ),
    "one excluding sentence casts doubt on the rest": (
        "Inclusion criteria:\n\nAsthma.\n\nPatients will be excluded if they smoke.\n\nGout.",
        ["+ Asthma.", "- Patients will be excluded if they smoke.", "+? Gout."],
    ),
    "ineligible for something else": (
        "Inclusion criteria:\n- Not eligible for transplant because of:\n    - Frailty",
        ["+ Not eligible for transplant because of: {Frailty}"],
    ),
    "an exception among exclusions": (
        "Exclusion criteria:\n- Hepatitis\n- Patients are eligible if:\n    - Cured\n- Gout",
        ["- Hepatitis", "- Patients are eligible if: {Cured}", "- Gout"],
    ),
    "withdrawal and randomisation": (
        "Inclusion criteria:\n- Asthma\nRandomisation criteria:\n- Diary kept\nWithdrawal criteria:\n- Rash\n"
        "Exclusion criteria:\n- Gout\nExclusion criteria for the extension:\n- Relapse",
        ["+ Asthma", "+> Diary kept", "-> Rash", "- Gout", "-> Relapse"],
    ),
    "the only criteria are the entry criteria": (
        "Inclusion criteria at randomization:\n- Asthma",
        ["+ Asthma"],
    ),
    "the next chapter of a protocol": (
        "5.1 Inclusion Criteria\n1. Asthma\n5.2 Exclusion Criteria\nMedical Conditions\n1. Gout\n"
        "5.3 Lifestyle Considerations\nNo grapefruit.",
        ["+ Asthma", "- Gout", "+> No grapefruit."],
    ),
    "Markdown chapters": (
        "# Inhalers in adults\n## Inclusion criteria\n- Asthma\n## Exclusion criteria\n### Cardiac\n"
        "- Angina\n"
        "## Outcomes\n- Death",
        ["+ Asthma", "- Cardiac {Angina}", "+> Death"],
    ),
    "a Markdown table": (
        "| Inclusion criteria | Exclusion criteria |\n|---|---|\n| Asthma | Gout |\n| | HIV |",
        ["+ Asthma", "- Gout", "- HIV"],
    ),
    "a table from a word processor": (
        "Inclusion criteria\tExclusion criteria\n•\tAsthma\t•\tGout\nAdult",
        ["+ Asthma", "+ Adult", "- Gout"],
    ),
    "PDQ": (
        "DISEASE CHARACTERISTICS:\n\n  -  Melanoma\n\nPATIENT CHARACTERISTICS:\n\nAge:\n\n  -  Over 18\n\n"
        "PRIOR CONCURRENT THERAPY:\n\nSurgery\n\n  -  Not specified",
        ["+ Melanoma", "+ Age: {Over 18}", "+ Surgery {Not specified}"],
    ),
    "PDQ run together": (
        "--Disease Characteristics-- Porphyria --Patient Characteristics-- Age: Over 18 Renal: No dialysis",
        ["+ Porphyria", "+ Age: {Over 18}", "+ Renal: {No dialysis}"],
    ),
    "PDQ titles as topics of exclusions": (
        "Exclusion criteria:\nDISEASE CHARACTERISTICS:\n- Metastases\nPATIENT CHARACTERISTICS:\n- Gout",
        ["- Metastases", "- Gout"],
    ),
    "old AIDS trials": (
        "Inclusion Criteria\n\nConcurrent Medication:\n\nAllowed:\n\n  -  Aspirin.\n\n  -  Required:\n\n"
        "  -  Zidovudine.\n\nPatients must have:\n\n  -  HIV.\n\nExclusion Criteria\n\n"
        "Co-existing Condition:\n\n"
        "Patients with the following are excluded:\n\n  -  Gout.\n\nPrior Medication: Excluded: Insulin.\n\n"
        "Diagnosis of AIDS.",
        [
            "+ Concurrent Medication: {Allowed: {Aspirin.} | Required: {Zidovudine.}}",
            "+ HIV.",
            "- Gout.",
            "- Prior Medication: {Excluded: {Insulin.}}",
            "-? Diagnosis of AIDS.",
        ],
    ),
    "AACT's tildes": (
        "Inclusion Criteria:~* Takes ~5 mg~* 18~65 years~Exclusion Criteria:~1. Gout~2. HIV",
        ["+ Takes ~5 mg", "+ 18~65 years", "- Gout", "- HIV"],
    ),
}

COHORTS = {
    "in titles, worded differently": (
        "Inclusion criteria for patients:\n- Asthma\nInclusion criteria for healthy controls:\n- Well\n"
        "Exclusion criteria (controls):\n- Asthma\nExclusion criteria for all subjects:\n- Gout",
        ["+ [patient] Asthma", "+ [healthy control] Well", "- [healthy control] Asthma", "- Gout"],
    ),
    "as labels": (
        "Inclusion criteria:\n- Adult\n\nPart I:\n- Well\n\nPart 2 only:\n- Asthma\n\n"
        "Exclusion criteria:\n- Gout\n\n"
        "Part 1:\n- Smoker\n\nParts 1 and 2:\n- HIV",
        ["+ Adult", "+ [part 1] Well", "+ [part 2] Asthma", "- Gout", "- [part 1] Smoker", "- HIV"],
    ),
    "above the titles": (
        "Donors\nInclusion:\n- Well\nExclusion:\n- HIV\nRecipients:\nInclusion:\n- Dialysis\n"
        "Exclusion:\n- Gout",
        ["+ [donor] Well", "- [donor] HIV", "+ [recipient] Dialysis", "- [recipient] Gout"],
    ),
    "as entries of a list": (
        "Inclusion:\n- Caregivers:\n    - Adult\n- Patients:\n    - Dementia\n"
        "- Cohort B: on insulin\n- Consent",
        ["+ [caregiver] Adult", "+ [patient] Dementia", "+ [cohort b] on insulin", "+ Consent"],
    ),
    "in preambles": (
        "Mothers may be eligible for this study if they:\n- Have HIV\n"
        "Mothers will not be eligible for this study if they:\n- Smoke\n"
        "Infants may be eligible for this study if they:\n- Weigh 2 kg",
        ["+ [mother] Have HIV", "- [mother] Smoke", "+ [infant] Weigh 2 kg"],
    ),
    "unnamed pairs": (
        "Inclusion:\n- Asthma\nExclusion:\n- Gout\nInclusion:\n- Well\nExclusion:\n- Asthma",
        ["+ [set 1] Asthma", "- [set 1] Gout", "+ [set 2] Well", "- [set 2] Asthma"],
    ),
    "unfamiliar names": (
        "MCI inclusion criteria:\n- Forgetful\nFTD inclusion criteria:\n- Disinhibited\n"
        "Exclusion criteria:\n- Gout",
        ["+ [mci] Forgetful", "+ [ftd] Disinhibited", "- Gout"],
    ),
    "opposites stay apart": (
        "Inclusion criteria for diabetic adults:\n- Insulin\n"
        "Inclusion criteria for non-diabetic adults:\n- Well",
        ["+ [diabetic adult] Insulin", "+ [non diabetic adult] Well"],
    ),
    "topics are not groups": (
        "General inclusion criteria:\n- Adult\nAngiographic inclusion criteria:\n- Stenosis\n"
        "Blood group:\n- O",
        ["+ Adult", "+ Stenosis", "+ Blood group: {O}"],
    ),
    "patients alone are everyone": ("Patient inclusion criteria:\n- Asthma", ["+ Asthma"]),
}


@pytest.mark.parametrize("name", SECTIONS | COHORTS)
def test_sections_and_cohorts(name):
    text, expected = (SECTIONS | COHORTS)[name]
    assert outline(text) == expected


LISTS = {
    "indented": ("* One of these:\n\n  * A1\n  * B1\n    * C1\n* D1", ["One of these: {A1 | B1 {C1}}", "D1"]),
    "by marker style": (
        "1. Organs:\na) Liver\ni. ALT\nii. AST\nb) Kidney\n2. Adult",
        ["Organs: {Liver {ALT | AST} | Kidney}", "Adult"],
    ),
    "by restarted numbers": ("1. Any of:\n1. Gout\n2. HIV\n3. Flu", ["Any of: {Gout | HIV | Flu}"]),
    "by outline numbers": (
        "1. Organs\n1.1 Liver\n1.2 Kidney\n2. Adult",
        ["Organs {Liver | Kidney}", "Adult"],
    ),
    "the letter i": ("g. One\nh. Two\ni. Three\nj. Four", ["One", "Two", "Three", "Four"]),
    "flattened, ended by a full stop": (
        "- One of the following:\n- Fever;\n- Cough.\n- Adult",
        ["One of the following: {Fever; | Cough.}", "Adult"],
    ),
    "flattened, ended by a capital": (
        "- One of the following:\n- fever\n- cough\n- Adult",
        ["One of the following: {fever | cough}", "Adult"],
    ),
    "flattened, ended by the next lead": (
        "- Hepatic:\n- ALT normal\n- Renal:\n- No dialysis",
        ["Hepatic: {ALT normal}", "Renal: {No dialysis}"],
    ),
    "a choice keeps its alternatives": (
        "- One of the following:\n- Age over 75\n- ECOG 2\n- Written consent",
        ["One of the following: {Age over 75 | ECOG 2}", "Written consent"],
    ),
    "a requirement is not swallowed by a ban": (
        "- No heart disease, including:\n- Angina\n- Age over 18",
        ["No heart disease, including: {Angina}", "Age over 18"],
    ),
    "preambles with meaning": (
        "One of the following:\n\n* Gout\n* HIV\n\nPatients must NOT have any of:\n\n* Flu",
        ["One of the following: {Gout | HIV}", "Patients must NOT have any of: {Flu}"],
    ),
    "lone connectives": ("* Gout\n\nOR\n\n* HIV\n\n- AND -\n\n* Flu", ["Gout OR", "HIV AND", "Flu"]),
    "alternative lists": (
        "All of the following:\n\n* Gout\n* HIV\n\nOR\n\nAll of the following:\n\n* Flu",
        ["All of the following: OR {Gout | HIV}", "All of the following: {Flu}"],
    ),
    "a note inside a list": (
        "1. Gout\n\nNote: mild is allowed\n\n2. HIV",
        ["Gout {Note: mild is allowed}", "HIV"],
    ),
    "run-in numbers": ("1. Adult 2. Diabetes type 1. 3. BMI < 30", ["Adult", "Diabetes type 1.", "BMI < 30"]),
    "run-in letters": ("* Either: (a) gout; or (b) HIV", ["Either: {gout; or | HIV}"]),
    "run-in bullets": ("• Gout • HIV", ["Gout", "HIV"]),
    "no true sequence": ("1. Seen at visits 1 and 2. Has stage 2. Lives near", None),
    "bullets of all kinds": (
        "\uf0b7\tGout\n–  HIV\n-Flu\n\\- Acne\nI5. Rash",
        ["Gout", "HIV", "Flu", "Acne", "Rash"],
    ),
    "numbers that are no markers": (
        "1.5 x ULN at most\n\nE. coli infection",
        ["1.5 x ULN at most", "E. coli infection"],
    ),
    "one criterion a line": ("asthma\nage over 18\nAble to walk", ["asthma", "age over 18", "Able to walk"]),
    "markup": (
        "* **eGFR** \\< 30 mL/min/1.73 m\\^2 &amp; _no_ R&D job\n* 3*10 or 4*10",
        ["eGFR < 30 mL/min/1.73 m^2 & no R&D job", "3*10 or 4*10"],
    ),
    "wrapped in a PDF": (
        "1. A diagnosis of asthma made at least one year before the\n"
        "Screening Visit, in a patient who has heart failure of class\n"
        "II. Treatment is stable\n2. BMI\n> 25\n3.\nAdult",
        [
            "A diagnosis of asthma made at least one year before the Screening Visit, in a patient who"
            " has heart failure of class II. Treatment is stable",
            "BMI > 25",
            "Adult",
        ],
    ),
}


@pytest.mark.parametrize("name", LISTS)
def test_lists(name):
    text, expected = LISTS[name]
    assert inclusions(text) == (expected or [text.removeprefix("1. ")])


def test_all_of_carries_meaning_among_exclusions_and_any_of_does_not():
    assert outline("Exclusion:\nAny of the following:\n- Gout\n- HIV") == ["- Gout", "- HIV"]
    assert outline("Exclusion:\nAll of the following:\n- Gout") == ["- All of the following: {Gout}"]
    assert outline("Exclusion:\nAny of the following within 6 months:\n- Gout") == [
        "- Any of the following within 6 months: {Gout}"
    ]


@pytest.mark.parametrize(
    "next_line", ["- 65 years", "2. Visits are short", "> 7", "Exclusion criteria apply"]
)
def test_the_registrys_wrapped_lines_are_joined_whatever_they_start_with(next_line):
    first_line = "People who live near the clinic, can come every week for a year, and are aged about 18"
    text = f"\r\n        Inclusion Criteria:\r\n\r\n          -  {first_line}\r\n             {next_line}\r\n"
    assert outline(text) == [f"+ {first_line} {next_line}"]


def test_headings_are_kept_on_the_next_item_and_trailing_ones_on_the_last():
    text = "Inclusion Criteria:\nPatients must meet all of the following:\n- Asthma\n- Adult\nExclusions:"
    assert [item.heading for item in segment(text)] == [
        "Inclusion Criteria: Patients must meet all of the following:",
        "Exclusions:",
    ]


def headings(text: str) -> str:
    return " ".join(item.heading for item in segment(text)).strip()


@pytest.mark.parametrize("page", ["", "Page 24 of 88", "page 24", "- 24 -", "Protocol v2.0   Page 24 of 88"])
@pytest.mark.parametrize("gap", ["\n\n", "\n\n\f"])
def test_a_page_break_does_not_part_an_item_from_its_window(page, gap):
    text = f"1. Myocardial infarction{gap}{page}\n\nwithin the past 6 months\n2. Gout"
    assert inclusions(text) == ["Myocardial infarction within the past 6 months", "Gout"]
    assert headings(text) == " ".join(page.split())


def test_a_page_number_does_not_end_a_nested_list():
    assert inclusions("1. Either:\n   a. Gout\nPage 2 of 3\n   b. HIV") == ["Either: {Gout | HIV}"]


@pytest.mark.parametrize(
    "text", ["1. Gout.\n\nable to walk", "1. Gout\n\neGFR over 30", "1. Gout\n\nAble to walk"]
)
def test_a_new_paragraph_is_not_the_rest_of_an_item(text):
    assert len(inclusions(text)) == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Gout\n2. Cancer\n\nNote: BCC is allowed.", ["Gout", "Cancer. Note: BCC is allowed."]),
        ("- Gout\n- Cancer.\nNB: BCC is allowed", ["Gout", "Cancer. NB: BCC is allowed"]),
        ("1. HCV*\n2. Gout\n\n*Cured patients may enroll", ["HCV. Cured patients may enroll", "Gout"]),
        ("- HCV*\n- Gout\n* Cured patients may enroll", ["HCV. Cured patients may enroll", "Gout"]),
        ("* HCV\\*\n* Gout\n\n\\* Cured patients may enroll", ["HCV. Cured patients may enroll", "Gout"]),
        (
            "1. HCV*\n2. HBV*\n3. Gout†\n*Unless cured\n† If active",
            ["HCV. Unless cured", "HBV. Unless cured", "Gout. If active"],
        ),
        ("1. HCV*\n2. Gout\n\nNOTE: *Unless cured", ["HCV. NOTE: Unless cured", "Gout"]),
        ("1. Gout\n\nNote: other criteria may apply", ["Gout", "Note: other criteria may apply"]),
        ("* HCV*\n* Gout", ["HCV*", "Gout"]),
        ("1. ALT < 3*ULN\n\n*Fasting", ["ALT < 3*ULN", "*Fasting"]),
    ],
)
def test_notes_and_footnotes_stay_with_their_item(text, expected):
    assert inclusions(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Inclusion (all must be YES)\n1. Asthma\nExclusion (all must be NO)\n1. Gout",
        "Inclusion - all answers must be yes\n- Asthma\nExclusion checklist\n- Gout",
        "Incl:\n- Asthma\nExcl:\n- Gout",
        "INCL\n- Asthma\nEXCL\n- Gout",
        "Incl. criteria\n- Asthma\nExcl. criteria:\n- Gout",
        "Inc: Asthma\nExc.: Gout",
        "Incl: Asthma Excl: Gout",
    ],
)
def test_the_titles_of_checklists_set_the_section(text):
    assert outline(text) == ["+ Asthma", "- Gout"]


def test_excl_among_the_exclusions_means_excluding():
    assert outline("Exclusion criteria:\n- Cancer\n  - Excl: BCC") == ["- Cancer {Excl: BCC}"]


@pytest.mark.parametrize(
    "text",
    [
        "1. Gout\n2. ~~Diabetes~~\n3. HIV",
        "- Gout\n~~- Diabetes~~\n- HIV",
        "- Gout\n- ~~Diabetes of\n  any type~~\n- HIV",
        "- Gout ~~or Diabetes~~\n- HIV",
        "- Gout\n- HIV\n- <del>Diabetes</del>",
    ],
)
def test_what_is_struck_out_is_kept_only_as_a_heading(text):
    assert inclusions(text) == ["Gout", "HIV"]
    assert "Diabetes" in headings(text)


def test_doubled_tildes_may_still_be_line_breaks():
    assert outline("Inclusion Criteria:~~Adult~~Exclusion Criteria:~~Gout") == ["+ Adult", "- Gout"]
