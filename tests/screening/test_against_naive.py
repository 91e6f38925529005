"""The SQL agrees with a plain evaluator, on random trees and charts."""

import operator
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textmed
from tests.logic.trees import STROKE, trees
from tests.screening.clinic import AS_OF, BYSTANDER, write_charts
from textmed.logic.protocol import Criterion, Protocol
from textmed.logic.tree import Age, And, Anyone, AtLeast, Compare, Has, Not, Or, Sex, Tense

COMPARE = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
DAYS = [-5, 0, 9, 10, 11, 30, 31, 90, 91, 100, 101, 365, 366]


def random_patient(rng):
    starts = rng.sample(DAYS, rng.randint(0, 2))
    return {
        "age": rng.choice([39, 40, 41, 50, 51, None]),
        "sex": rng.choice(["female", "male", None]),
        "strokes": rng.sample(DAYS, rng.randint(0, 2)),
        "courses": [
            (start, rng.choice([None, *(day for day in DAYS if day < start - 7 and day)])) for start in starts
        ],
        "sodium": {day: rng.choice([125, 130, 135, 140]) for day in rng.sample(DAYS, rng.randint(0, 2))},
    }


PATIENTS = {f"p{seed}": random_patient(random.Random(seed)) for seed in range(80)}


def naive(node, patient, wanted=True):
    match node:
        case Not(operand):
            truth = naive(operand, patient, not wanted)
            return None if truth is None else not truth
        case And(operands) | Or(operands) | AtLeast(operands):
            truths = [naive(operand, patient, wanted) for operand in operands]
            needed = {And: len(truths), Or: 1}.get(type(node)) or node.count
            return truths.count(True) >= needed or (
                None if len(truths) - truths.count(False) >= needed else False
            )
        case Has(concept, tense, period):
            spans = [(day, day) for day in patient["strokes"]] if concept == STROKE else patient["courses"]
            truths = [in_tense(start, end, tense, period, spans) for start, end in spans if start >= 0]
            return True in truths or (None if None in truths else False)
        case Compare(_, sign, threshold, _, within):
            day = min((day for day in patient["sodium"] if day >= 0), default=None)
            if day is None or day > (within.amount if within else 365):
                return None
            truth = COMPARE[sign](patient["sodium"][day], threshold)
            return truth if truth == wanted or day <= 90 else None
        case Age(sign, period):
            return patient["age"] and COMPARE[sign](patient["age"], period.amount)
        case Sex(sex):
            return patient["sex"] and patient["sex"] == sex
    return True if isinstance(node, Anyone) else None


def in_tense(start, end, tense, period, spans):
    # An open course is in doubt once a later record says that the drug was stopped.
    goes_on = None if any(other is not None and 0 <= other < start - 7 for _, other in spans) else True
    if tense is Tense.NOW:
        return goes_on if end is None else end < 0
    if tense is Tense.WITHIN:
        return (start <= period.amount or goes_on) if end is None else end <= period.amount
    return tense is Tense.EVER or start >= period.amount


def as_chart(patient):
    facts = [f"dx stroke @{day}" for day in patient["strokes"]]
    facts += [f"rx warfarin @{start}{'' if end is None else f'-{end}'}" for start, end in patient["courses"]]
    facts += [f"lab sodium = {value} mmol/L @{day}" for day, value in patient["sodium"].items()]
    return f"{patient['age'] or '?'} {patient['sex'] or '?'}", "; ".join(facts)


@pytest.fixture(scope="module")
def screener(tmp_path_factory):
    charts = {name: as_chart(patient) for name, patient in PATIENTS.items()} | {
        "bystander": ("50 M", BYSTANDER)
    }
    with textmed.open_records(write_charts(tmp_path_factory.mktemp("charts"), charts), as_of=AS_OF) as opened:
        yield opened


@settings(max_examples=40)
@given(
    st.lists(
        st.builds(Criterion, st.sampled_from(["inclusion", "exclusion"]), st.just("text"), trees),
        min_size=4,
        max_size=6,
    )
)
def test_verdicts_and_counts_agree(screener, criteria):
    protocol = Protocol("T", tuple(criteria))
    screenings = {each.patient: each for each in screener.screen(protocol, include_ineligible=True)}
    for name, patient in PATIENTS.items():
        right = [
            {True: "pass", False: "fail", None: "unknown"}[naive(each.requirement, patient)]
            for each in criteria
        ]
        assert [verdict.verdict for verdict in screenings[name].verdicts] == right, patient
        assert (screenings[name].status == "ineligible") == ("fail" in right)
    funnel, statuses = screener.funnel(protocol), [each.status for each in screenings.values()]
    assert (funnel.confirmed, funnel.possible) == (
        statuses.count("likely"),
        len(statuses) - statuses.count("ineligible"),
    )
