import random

import pytest

from textmed.vocabulary import Link, RecordKind
from textmed.vocabulary.compiler.tables import read_table

CASES = """
hypothyroidism | is | thyroid disorder
myocardial infarction | is | coronary artery disease
myocardial infarction | is | acute coronary syndrome
ESRD | is | chronic kidney disease
CKD stage 1 | is | chronic kidney disease
CKD stage 4 | is | renal impairment
deep vein thrombosis | is | thromboembolism
intracerebral hemorrhage | is | stroke
Alzheimer's disease | is | dementia
glioblastoma | is | cancer
lung adenocarcinoma | is | non-small cell lung cancer
basal cell carcinoma | is | skin cancer
cirrhosis | is | liver disease
schizophrenia | is | psychiatric disorder
rheumatoid arthritis | is | autoimmune disease
pre-eclampsia | is | pregnancy
appendectomy | is | surgery
hemodialysis | is | dialysis
lisinopril | is | ACE inhibitor
hypertension | may be | cardiovascular disease
gestational diabetes | may be | diabetes
carcinoma in situ of the cervix | may be | cancer
ductal carcinoma in situ | may be | breast cancer
lung cancer | may be | lung disease
lung cancer | may be | adenocarcinoma
dementia | may be | Alzheimer's disease
diabetes | may be | type 2 diabetes
essential hypertension | may be | resistant hypertension
alcoholic liver cirrhosis | may be | decompensated cirrhosis
cough | may be | respiratory disease
prediabetes | is not | diabetes
diabetes insipidus | is not | diabetes
type 2 diabetes | is not | type 1 diabetes
uterine fibroid | is not | cancer
ovarian cyst | is not | neoplasm
colonic polyp | is not | colon cancer
hemorrhoids | is not | cardiovascular disease
pulmonary hypertension | is not | hypertension
portal hypertension | is not | hypertension
TIA | is not | stroke
non-small cell lung cancer | is not | small cell lung cancer
non-Hodgkin lymphoma | is not | Hodgkin lymphoma
acute myeloid leukemia | is not | solid tumor
chronic lymphocytic leukemia | is not | acute lymphoblastic leukemia
HIV infection | is not | cancer
tobacco use disorder | is not | psychiatric disorder
tobacco use disorder | is not | substance abuse
osteoarthritis | is not | connective tissue disease
diabetes | is not | gastrointestinal disease
GERD | is not | dysphagia
cardiovascular disease | is not | myocarditis
colonoscopy | is not | surgery
prednisone | is not | chemotherapy
aspirin | is not | anticoagulant
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_subsumption_is_a_clinicians(vocabulary, id_of, case):
    name, expected, other = case.split(" | ")
    link = vocabulary.link(None, "", "", name)
    assert link.concepts == (id_of(name),)
    if id_of(other) in vocabulary.ancestors(id_of(name)):
        assert expected == "is"
    else:
        assert expected == ("may be" if vocabulary.might_be(link, name, id_of(other)) else "is not")


@pytest.mark.parametrize("table", ["conditions", "cancers", "symptoms", "procedures", "devices", "allergens"])
def test_no_override_undoes_a_parent_that_a_table_states(vocabulary, id_of, table):
    lost = [
        (row["name"], parent)
        for row in read_table(table)
        for parent in row.items_of("parents")
        if id_of(parent) not in vocabulary.ancestors(id_of(row["name"].removeprefix("+")))
    ]
    assert lost == []


def test_ancestors_and_descendants_mirror_each_other(vocabulary):
    ids = [id for (id,) in vocabulary.store.rows("SELECT id FROM concepts")]
    for id in random.Random(0).sample(ids, 300):
        assert id in vocabulary.ancestors(id) & vocabulary.descendants(id)
        assert all(id in vocabulary.descendants(ancestor) for ancestor in vocabulary.ancestors(id))
        assert all(vocabulary.concept(other) for other in vocabulary.ancestors(id))


def test_an_irrelevant_record_might_be_nothing(vocabulary, id_of):
    assert not vocabulary.might_be(Link(RecordKind.CONDITION, irrelevant=True), "", id_of("cancer"))
