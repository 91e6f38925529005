"""Statuses, ranking, evidence, cohorts and the funnel."""

import json

import pytest
import sqlglot

import textmed
from tests.screening.clinic import AS_OF, BYSTANDER, write_charts
from textmed.criteria.parser import CriteriaParser
from textmed.facts import Database
from textmed.screening.charts import Charts
from textmed.screening.compiler import CompiledProtocol
from textmed.screening.ranking import status_sql, support_sql
from textmed.screening.settings import Settings
from textmed.trials import Trial

GOUT_TRIAL = """Inclusion criteria:
* Gout
* Uric acid ≥ 7 mg/dL
* Able to give consent

Exclusion criteria:
* eGFR < 30
* Severe asthma
"""
LABS = "lab uric acid = 8 mg/dL @5; lab eGFR = 80 mL/min/1.73m2 @5"
CLINIC = {
    "complete": ("50 M", f"dx gout @400; {LABS}"),
    "asthmatic": ("50 M", f"dx gout @400; dx asthma @400; {LABS}"),
    "untested": ("50 M", "dx gout @400; lab eGFR = 80 mL/min/1.73m2 @5"),
    "no-labs": ("50 M", "dx gout @400"),
    "renal": ("50 M", "dx gout @400; lab uric acid = 8 mg/dL @5; lab eGFR = 20 mL/min/1.73m2 @5"),
    "twice-out": ("50 M", "lab eGFR = 20 mL/min/1.73m2 @5"),
    "dead": ("50 M 2026-06-01", f"dx gout @400; {LABS}"),
}


@pytest.fixture
def write(tmp_path):
    def write(text, charts):
        (tmp_path / "trial.txt").write_text(text, encoding="utf-8")
        return tmp_path / "trial.txt", write_charts(tmp_path / "charts", charts)

    return write


def statuses(trial, records, **options):
    with textmed.open_records(records, **{"as_of": AS_OF} | options) as screener:
        (protocol,) = textmed.parse(trial)
        return {each.patient: each.status for each in screener.screen(protocol, include_ineligible=True)}


def evidence(trial, records):
    return [
        each.evidence
        for each in next(textmed.screen(trial, records, as_of=AS_OF, include_ineligible=True)).verdicts
    ]


def test_candidates_come_best_first_and_the_dead_are_left_out(write):
    ranked = [(each.patient, each.status) for each in textmed.screen(*write(GOUT_TRIAL, CLINIC), as_of=AS_OF)]
    assert ranked == [
        ("complete", "likely"),
        ("asthmatic", "review"),
        ("untested", "review"),
        ("no-labs", "review"),
    ]


def test_the_trials_own_condition_ranks_a_patient_and_their_sex_does_not(write, vocabulary):
    text = "Inclusion criteria:\n* Zorbitis\n* Women must be sterile or willing to use contraception"
    protocol = CriteriaParser(vocabulary).parse(Trial("T", text, conditions=("Gout",)))
    _, records = write("", {"a": ("50 M", ""), "b": ("30 F", "dx gout @9"), "c": ("30 M", "dx gout @9")})
    with textmed.open_records(records, as_of=AS_OF) as screener:
        assert [(each.patient, each.support) for each in screener.screen(protocol)] == [
            ("b", 1),
            ("c", 1),
            ("a", 0),
        ]


def test_the_funnel_counts_each_step_and_what_dropping_it_gains(write):
    (funnel,) = textmed.funnel(*write(GOUT_TRIAL, CLINIC), as_of=AS_OF)
    assert [
        (s.passed, s.failed, s.unknown, s.remaining, s.confirmed, s.gain_if_dropped) for s in funnel.steps
    ] == [
        (5, 1, 0, 5, 5, 0),
        (3, 0, 3, 5, 3, 0),
        (0, 0, 6, 5, 3, 0),
        (3, 2, 1, 4, 2, 1),
        (5, 0, 1, 4, 1, 0),
    ]
    assert (funnel.patients, funnel.confirmed, funnel.possible) == (6, 1, 4)
    assert [(test.settles, test.completes) for test in funnel.missing_tests] == [(2, 1), (1, 0)]
    assert funnel.missing_tests[1].name == "eGFR"


def test_an_export_with_no_drugs_says_nothing_on_drugs(write):
    trial = "Inclusion criteria:\n* Taking metformin"
    patient = {"p": ("50 M", "dx gout @9")}
    assert statuses(*write(trial, patient)) == {"p": "review"}
    assert "hold no drug data" in evidence(*write(trial, patient))[0]
    assert statuses(*write(trial, patient | {"other": ("50 M", BYSTANDER)}))["p"] == "ineligible"


@pytest.mark.parametrize(("relative", "status"), [("MTH", "ineligible"), ("AUNT", "likely")])
def test_only_a_close_relative_is_of_the_first_degree(relative, status, write, tmp_path):
    history = {
        "resourceType": "FamilyMemberHistory",
        "patient": {"reference": "Patient/p"},
        "relationship": {"coding": [{"code": relative}]},
        "condition": [{"code": {"text": "Colon cancer"}}],
    }
    (tmp_path / "history.json").write_text(json.dumps(history))
    trial, _ = write("Exclusion criteria:\n* A first-degree relative with colon cancer", {})
    assert statuses(trial, tmp_path / "history.json") == {"p": status}


def test_an_unknown_drug_might_belong_to_the_class(write):
    charts = {"p": ("50 M", "rx Zorvaxitol 20 mg @9")}
    assert statuses(*write("Inclusion criteria:\n* Taking a beta blocker", charts)) == {"p": "review"}


def test_evidence_names_the_record_the_limit_and_the_method(write):
    criteria = ["Stroke within 1 year", "ALT > 3 x ULN", "eGFR < 30", "Epilepsy", "Sodium < 130 mmol/L"]
    trial = "\n* ".join(["Exclusion criteria:", *criteria])
    facts = "dx stroke @900; lab ALT = 30 U/L @5; lab creatinine = 2.0 mg/dL @5; lab sodium = 120 mmol/L @200"
    stroke, alt, egfr, epilepsy, sodium = evidence(*write(trial, {"p": ("60 M", facts)}))
    assert stroke == "stroke: stroke (2023-12-28), outside the period"
    assert "30 U/L on 2026-06-10, default ULN" in alt
    assert "37.5 mL/min/1.73m2 on 2026-06-10, from creatinine by CKD-EPI 2021" in egfr
    assert epilepsy == "no record of epilepsy"
    assert sodium.endswith("recheck")


def test_a_patient_need_fit_only_one_cohort(write):
    trial = """Inclusion criteria for patients:
* Asthma
* Age 18 to 40 years

Inclusion criteria for healthy controls:
* No history of asthma
* Age 30 to 60 years
"""
    charts = {"patient": ("25 F", "dx asthma @400"), "control": ("55 F", "")}
    charts |= {"neither": ("55 F", "dx asthma @400")}
    assert statuses(*write(trial, charts)) == {
        "patient": "likely",
        "control": "likely",
        "neither": "ineligible",
    }


def test_date_shifted_patients_are_screened_at_their_own_last_record(write):
    charts = {
        "early": ("50 M", "lab sodium = 120 mmol/L @3000"),
        "late": ("50 M", "lab sodium = 140 mmol/L @-9000"),
    }
    files = write("Inclusion criteria:\n* Sodium ≥ 130 mmol/L", charts)
    assert statuses(*files) == {"early": "review", "late": "review"}
    assert statuses(*files, as_of="last-record") == {"early": "ineligible", "late": "likely"}


def test_both_periods_are_settings(write):
    files = write(
        "Inclusion criteria:\n* Sodium ≥ 130 mmol/L", {"p": ("50 M", "lab sodium = 120 mmol/L @400")}
    )
    assert statuses(*files, recheck_days=500) == {"p": "review"}
    assert statuses(*files, recheck_days=500, measurement_days=500) == {"p": "ineligible"}


def test_a_protocol_of_hundreds_of_criteria_is_screened(write):
    lines = [f"* Sodium > {150 + step / 100} mmol/L or stroke within {step + 1} days" for step in range(200)]
    files = write(
        "\n".join(["Exclusion criteria:", *lines]),
        {"p": ("50 M", "lab sodium = 140 mmol/L @1; dx stroke @191")},
    )
    (funnel,) = textmed.funnel(*files, as_of=AS_OF)
    assert [step.failed for step in funnel.steps] == [0] * 190 + [1] * 10
    assert statuses(*files) == {"p": "ineligible"}


@pytest.mark.parametrize("dialect", ["postgres", "spark"])
def test_the_query_uses_nothing_that_other_engines_lack(dialect, write, tmp_path, vocabulary):
    trial, records = write(GOUT_TRIAL, CLINIC)
    textmed.load(records, tmp_path / "db")
    with Database.open(tmp_path / "db") as database:
        charts = Charts(database.terms(vocabulary), vocabulary)
    compiled = CompiledProtocol(next(textmed.parse(trial)), charts, Settings(AS_OF))
    query = sqlglot.parse_one(
        compiled.query(f"SELECT {status_sql(compiled)}, {support_sql(compiled)} FROM truths"), "duckdb"
    )
    assert not list(query.find_all(sqlglot.exp.Anonymous))
    assert "BIT_OR" in query.sql(dialect, unsupported_level=sqlglot.ErrorLevel.RAISE)
