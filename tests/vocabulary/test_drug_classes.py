import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter

import pytest

from textmed.vocabulary.measurements import listed, read_rows

ROWS = read_rows("drug_classes.tsv")
PARENTS = {row["id"]: listed(row, "parents") for row in ROWS}


def wordings(row: dict[str, str]) -> set[str]:
    return {wording.lower() for wording in (row["name"], *listed(row, "synonyms"))}


@cache
def members(id: str) -> frozenset[str]:
    own = next(listed(row, "members") for row in ROWS if row["id"] == id)
    return frozenset(own).union(*(members(child) for child in PARENTS if id in PARENTS[child]))


def test_the_table_is_a_hierarchy_of_distinct_classes() -> None:
    assert list(ROWS[0]) == ["id", "name", "parents", "synonyms", "members", "usual_days"]
    assert len(PARENTS) == len(ROWS) >= 300
    assert set(TopologicalSorter(PARENTS).static_order()) == set(PARENTS)
    assert [id for id in PARENTS if not re.fullmatch(r"MESH:D\d{6,9}|TM:[a-z0-9_]+", id)] == []
    assert [
        wording for wording, n in Counter(w for row in ROWS for w in wordings(row)).items() if n > 1
    ] == []


def test_every_class_has_members_written_as_lower_case_ingredients() -> None:
    for row in ROWS:
        assert members(row["id"]), row["id"]
        assert all(name == name.lower().strip() for name in listed(row, "members")), row["id"]
        assert row["usual_days"] == "" or int(row["usual_days"]) > 0


@pytest.mark.parametrize(
    ("wording", "inside", "outside"),
    [
        ("anticoagulants", "warfarin apixaban enoxaparin heparin bivalirudin", "aspirin clopidogrel"),
        ("oral anticoagulants", "warfarin dabigatran", "heparin fondaparinux"),
        ("DOAC", "rivaroxaban dabigatran", "warfarin"),
        ("blood thinners", "warfarin clopidogrel aspirin", "ibuprofen"),
        ("β-blockers", "metoprolol nebivolol carvedilol", "albuterol"),
        ("ACEi", "lisinopril ramipril", "losartan"),
        ("antihypertensives", "amlodipine hydrochlorothiazide losartan atenolol", "tamsulosin simvastatin"),
        ("OADs", "metformin glipizide empagliflozin sitagliptin", "liraglutide"),
        ("antidiabetic drugs", "metformin liraglutide", "glucagon topiramate"),
        ("NSAIDs", "ibuprofen naproxen celecoxib", "acetaminophen prednisone etanercept"),
        ("anticancer drugs", "cisplatin tamoxifen pembrolizumab imatinib", "prednisone dexamethasone"),
        ("chemotherapy", "cisplatin paclitaxel fluorouracil", "tamoxifen trastuzumab prednisone leucovorin"),
        ("hormone therapy", "tamoxifen leuprolide estradiol", "levonorgestrel levothyroxine"),
        ("immunosuppressants", "tacrolimus prednisone adalimumab", "fluticasone hydrocortisone"),
        ("steroids", "prednisone fluticasone hydrocortisone", "estradiol"),
        ("systemic corticosteroids", "prednisone dexamethasone", "fluticasone clobetasol"),
        ("cholinesterase inhibitors", "donepezil galantamine", "memantine"),
        ("antibiotics", "amoxicillin vancomycin sulfamethoxazole", "fluconazole doxorubicin"),
        ("strong CYP3A4 inhibitors", "clarithromycin ritonavir", "azithromycin diltiazem rifampin"),
        ("QT-prolonging drugs", "amiodarone sotalol methadone", "metoprolol"),
        ("anti-TNF", "infliximab etanercept", "tocilizumab"),
        ("checkpoint inhibitors", "nivolumab ipilimumab", "abatacept"),
    ],
)
def test_classes_hold_what_a_clinician_means(wording: str, inside: str, outside: str) -> None:
    held = members(next(row["id"] for row in ROWS if wording.lower() in wordings(row)))
    assert set(inside.split()) <= held
    assert not set(outside.split()) & held
