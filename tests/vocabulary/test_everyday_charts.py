"""Everyday chart entries against the concepts that criteria ask for. The answers are model-labelled."""

import re

import pytest

from textmed.vocabulary import Course, RecordKind

DIAGNOSES = """
D83.9 | is | primary immunodeficiency
D80.1 | may be | primary immunodeficiency
D86.9 | is not | primary immunodeficiency
D86.9 | is not | lymphoproliferative disorder
D84.821 | is | immunosuppression
G35 | is | demyelinating disease of the central nervous system
G36.0 | is | demyelinating disease of the central nervous system
G70.00 | is | autoimmune disease
G70.00 | is | neuromuscular disease
G70.00 | is not | neoplasm
B07.9 | is not | neoplasm
E22.0 | is | acromegaly
E05.00 | is | Graves' disease
E05.00 | is | autoimmune disease
E06.3 | is | Hashimoto's thyroiditis
L40.0 | is | autoimmune disease
M32.14 | is | lupus nephritis
M32.9 | is | rheumatic disease
M33.20 | may be | dermatomyositis
M54.16 | is | radiculopathy
B18.2 | is | chronic viral hepatitis
B18.1 | is not | chronic hepatitis C
B96.3 | is not | influenza
A41.9 | may be | shock
R65.21 | is | shock
H40.053 | is not | glaucoma
H40.053 | is | ocular hypertension
H40.003 | may be | glaucoma
H35.3211 | is | wet age-related macular degeneration
H35.3134 | is | geographic atrophy
H35.359 | is not | age-related macular degeneration
H20.9 | is | ocular inflammation
R56.9 | is not | disorder of visual system
K57.30 | is not | diverticulitis
K21.00 | may be | peptic ulcer
K57.32 | is | diverticulitis
K50.90 | is not | gastroenteritis
I85.00 | is not | cardiovascular disease
I85.00 | may be | cirrhosis
F32.3 | is | depression with psychotic features
F33.3 | is | depression with psychotic features
F33.3 | is not | schizophrenia
F31.81 | is | bipolar II
F31.81 | is not | bipolar I
F31.2 | is | bipolar I
F31.2 | is not | schizophrenia
F11.90 | may be | opioid use disorder
F03.90 | is | organic brain syndrome
N32.0 | is | urinary obstruction
N40.1 | may be | urinary obstruction
I50.22 | may be | decompensated heart failure
I50.23 | is | decompensated heart failure
I48.0 | may be | non-valvular atrial fibrillation
I20.1 | may be | unstable angina
I10 | is not | arterial disease
I34.1 | is | mitral valve prolapse
J45.909 | is not | COPD
J98.4 | may be | restrictive lung disease
J98.4 | is not | asthma
E88.89 | may be | dihydropyrimidine dehydrogenase deficiency
Q96.9 | may be | heart disease
Q96.9 | is | genetic disease
R94.31 | may be | long QT syndrome
R94.31 | is not | diabetes
C71.9 | may be | oligodendroglioma
C71.9 | may be | ependymoma
C41.9 | may be | osteosarcoma
C91.40 | is not | acute leukemia
C81.10 | is not | non-Hodgkin lymphoma
C43.9 | is not | carcinoma
B20 | is not | cancer
Z95.5 | may be | major surgery
Z90.49 | may be | bowel resection
Z90.722 | is | surgical sterilization
Z79.85 | may be | insulin
I70.213 | is | peripheral arterial disease
Z98.83 | is | glaucoma surgery
Z98.890 | is not | pregnancy
Z99.89 | is not | alcohol dependence
CML | is not | acute myeloid leukemia
chronic systolic heart failure | may be | acute decompensated heart failure
senile dementia | may be | Alzheimer's disease
"""

PROCEDURES = """
right hemicolectomy | is | bowel resection
low anterior resection | is | bowel resection
Nissen fundoplication | is | gastric surgery
sleeve gastrectomy | is | gastric surgery
trabeculectomy | is | glaucoma surgery
selective laser trabeculoplasty | may be | eye surgery
lumbar laminectomy | is | spinal surgery
mitral valve repair | may be | surgery
femoral-popliteal bypass | may be | major surgery
phacoemulsification | is not | refractive surgery
coronary artery bypass grafting | is | major surgery
"""

DRUGS = """
Skyrizi | is | biologics
Tresiba | is | insulin
Adderall XR | is | stimulants
Breztri | is | long-acting beta agonists
donepezil | is | anti-dementia therapy
pioglitazone | is | glitazon
mycophenolate | is | immunosuppression
"""


@pytest.mark.parametrize(
    ("kind", "case"),
    [
        (kind, case)
        for kind, cases in [
            (RecordKind.CONDITION, DIAGNOSES),
            (RecordKind.PROCEDURE, PROCEDURES),
            (RecordKind.DRUG, DRUGS),
        ]
        for case in cases.strip().splitlines()
    ],
)
def test_an_entry_is_what_a_clinician_would_say(vocabulary, id_of, kind, case):
    entry, expected, name = case.split(" | ")
    system, code, display = ("icd10cm", entry, "") if re.match(r"[A-Z]\d\d", entry) else ("", "", entry)
    link = vocabulary.link(kind, system, code, display)
    if any(id_of(name) in vocabulary.ancestors(id) for id in link.concepts):
        assert expected == "is"
    else:
        assert expected == ("may be" if vocabulary.might_be(link, display, id_of(name)) else "is not")


@pytest.mark.parametrize("code", ["I25.810", "Z90.5", "Z90.81", "Z98.890"])
def test_a_diagnosis_that_implies_an_operation_does_not_date_it(vocabulary, code):
    assert vocabulary.link(RecordKind.CONDITION, "icd10cm", code, "").history


@pytest.mark.parametrize("name", ["ostomy", "vascular surgical procedures", "myocardial disorder"])
def test_silence_proves_nothing_of_a_group_that_lacks_members(vocabulary, id_of, name):
    assert not vocabulary.concept(id_of(name)).recordable


@pytest.mark.parametrize(
    ("name", "course"),
    [
        ("carpal tunnel syndrome", Course.LASTING),
        ("hidradenitis suppurativa", Course.LASTING),
        ("chronic diarrhea", Course.LASTING),
        ("acute cholangitis", Course.EPISODE),
        ("acute myeloid leukemia", Course.LASTING),
        ("acute intermittent porphyria", Course.LASTING),
    ],
)
def test_course(vocabulary, id_of, name, course):
    assert vocabulary.concept(id_of(name)).course is course


@pytest.mark.parametrize(
    ("wording", "name"),
    [
        ("psychiatric disturbance", "psychiatric disorder"),
        ("bipolar I or II disorder", "bipolar disorder"),
        ("delirious", "delirium"),
        ("anaemic", "anemia"),
        ("kidney or renal disease", "kidney disease"),
        ("lipid-lowering treatment", "lipid-lowering drugs"),
        ("pre-/post-bronchodilator FEV1/FVC", "FEV1/FVC"),
    ],
)
def test_everyday_wording(id_of, wording, name):
    assert id_of(wording) == id_of(name)
