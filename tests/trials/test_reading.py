import gzip
import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textmed.errors import InputError
from textmed.trials import AgeLimit, Trial, read_trials
from textmed.trials.formats import json_stream

TRIAL = Trial(
    id="NCT00000101",
    eligibility="Inclusion Criteria:\n* Sjögren's, 18~65 kg",
    title="Dry eyes",
    summary="Drops.",
    status="ACTIVE_NOT_RECRUITING",
    phases=("PHASE1", "PHASE2"),
    conditions=("Dry Eye", "Gout"),
    interventions=("Saline",),
    minimum_age=AgeLimit(6, "month"),
    sex="female",
    accepts_healthy_volunteers=True,
)
STUDY = json.dumps(
    {
        "protocolSection": {
            "identificationModule": {"nctId": "NCT00000101", "briefTitle": "Dry eyes"},
            "statusModule": {"overallStatus": "ACTIVE_NOT_RECRUITING"},
            "descriptionModule": {"briefSummary": "Drops."},
            "designModule": {"phases": ["PHASE1", "PHASE2"]},
            "conditionsModule": {"conditions": ["Dry Eye", "Gout"]},
            "armsInterventionsModule": {"interventions": [{"name": "Saline"}]},
            "eligibilityModule": {
                "eligibilityCriteria": TRIAL.eligibility,
                "minimumAge": "6 Months",
                "maximumAge": None,
                "sex": "FEMALE",
                "healthyVolunteers": True,
            },
        }
    }
)
BARE_STUDY = '{"protocolSection": {"identificationModule": {"nctId": "nct00000102"}}}'
BARE_TRIAL = Trial("NCT00000102", "")
XML = f"""<clinical_study>
  <id_info><nct_id>NCT00000101</nct_id></id_info><brief_title>Dry eyes</brief_title>
  <brief_summary><textblock>
      Drops.
  </textblock></brief_summary>
  <overall_status>Active, not recruiting</overall_status><phase>Phase 1/Phase 2</phase>
  <condition>Dry Eye</condition><condition>Gout</condition>
  <intervention><intervention_name>Saline</intervention_name></intervention>
  <eligibility><criteria><textblock>{TRIAL.eligibility}</textblock></criteria>
    <gender>Female</gender><minimum_age>6 Months</minimum_age><maximum_age>N/A</maximum_age>
    <healthy_volunteers>Accepts Healthy Volunteers</healthy_volunteers></eligibility>
</clinical_study>"""
AACT = {
    "eligibilities.txt": "id|nct_id|gender|minimum_age|maximum_age|healthy_volunteers|criteria\n"
    "1|NCT00000101|FEMALE|6 Months||t|Inclusion Criteria:~* Sjögren's, 18~65 kg\n",
    "studies.txt": "nct_id|brief_title|overall_status|phase\n"
    "NCT00000101|Dry eyes|ACTIVE_NOT_RECRUITING|PHASE1/PHASE2\nNCT00000102|||\n",
    "conditions.txt": "id|nct_id|name\n1|NCT00000101|Dry Eye\n2|NCT00000101|Gout\n",
    "interventions.txt": "id|nct_id|name\n1|NCT00000101|Saline\n",
    "brief_summaries.txt": "id|nct_id|description\n1|NCT00000101|Drops.\n",
    "sponsors.txt": "id|nct_id|name\n1|NCT00000101|A hospital\n",
}
PARSER_HEADER = "#nct_id,title,has_us_facility,conditions,eligibility_criteria\n"
PARSER_ROW = f'NCT00000101,Dry eyes,false,Dry Eye|Gout,"{TRIAL.eligibility}"\n'


def saved(folder: Path, name: str, content: str | bytes) -> Path:
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def trials_in(*sources: Path) -> list[Trial]:
    return list(read_trials(sources))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.json", f'{{"studies": [{STUDY}, {BARE_STUDY}], "nextPageToken": "x"}}'),
        ("array.json", f"\ufeff[\r\n{STUDY},\r\n{BARE_STUDY}\r\n]"),
        ("lines.jsonl", f"{STUDY}\n\n{BARE_STUDY}\n"),
        ("lines.JSONL.gz", gzip.compress(f"{STUDY}\n{BARE_STUDY}".encode())),
        ("pages.json", f'{{"studies": [{STUDY}]}}{{"studies": []}}{{"studies": [{BARE_STUDY}]}}'),
        ("download.txt", f"[{STUDY}, {BARE_STUDY}]"),
        ("download", f"[{STUDY}, {BARE_STUDY}]"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_every_shape_of_json(tmp_path, name, content):
    assert trials_in(saved(tmp_path, name, content)) == [TRIAL, BARE_TRIAL]


@pytest.mark.parametrize(
    "content",
    [
        XML.encode(),
        f'<?xml version="1.0" encoding="ISO-8859-1"?>{XML}'.encode("latin-1"),
        f"<studies>{XML}{XML}</studies>".encode(),
    ],
    ids=["plain", "declared encoding", "several"],
)
def test_legacy_xml(tmp_path, content):
    assert trials_in(saved(tmp_path, "study.xml", content)) == [TRIAL]


def test_aact_tables_are_joined_and_a_study_without_criteria_is_kept(tmp_path, caplog):
    with zipfile.ZipFile(tmp_path / "aact.zip", "w") as archive:
        for name, content in AACT.items():
            archive.writestr(name, content)
    assert trials_in(tmp_path / "aact.zip") == [TRIAL, BARE_TRIAL]
    assert len(caplog.records) == 1
    assert "aact.zip/sponsors.txt" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        f"{PARSER_HEADER}# a comment\n{PARSER_ROW}",
        PARSER_ROW,
        f"Our trials\n\n{PARSER_HEADER.replace(',', ';')}"
        f'NCT00000101;Dry eyes;false;Dry Eye|Gout;"{TRIAL.eligibility}"',
    ],
    ids=["comments", "no header", "from a spreadsheet"],
)
def test_clinical_trial_parsers_csv(tmp_path, content):
    expected = Trial(TRIAL.id, TRIAL.eligibility, TRIAL.title, conditions=TRIAL.conditions)
    assert trials_in(saved(tmp_path, "trials.csv", content)) == [expected]


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("# Dry eyes\n\n## Inclusion criteria\n- Gout\n", "Dry eyes"),
        ("NCT00000101\nInclusion criteria: gout\n", ""),
        ("NCT Number\nNCT00000101\nInclusion criteria:\n- Gout\n", ""),
    ],
)
def test_protocol_text_is_named_by_its_file(tmp_path, content, title):
    assert trials_in(saved(tmp_path, "DRY-2.md", content)) == [Trial("DRY-2", content, title)]


def test_an_unfamiliar_status_is_not_taken_for_a_closed_one(tmp_path, caplog):
    path = saved(tmp_path, "a.json", STUDY.replace("ACTIVE_NOT_RECRUITING", "Open"))
    assert trials_in(path) == [replace(TRIAL, status=None)]
    assert "'Open' is not a status" in caplog.text


def test_the_same_trial_twice_is_read_once_and_two_versions_are_an_error(tmp_path):
    saved(tmp_path, "a.json", STUDY)
    saved(tmp_path, "b.xml", XML)
    assert trials_in(tmp_path) == [TRIAL]
    saved(tmp_path, "c.json", STUDY.replace("6 Months", "7 Months"))
    with pytest.raises(InputError, match=r"c\.json, NCT00000101: differs from .*a\.json"):
        trials_in(tmp_path)


def test_other_files_in_a_folder_are_skipped_with_a_warning(tmp_path, caplog):
    others = {
        "README.md": "Ours",
        "LICENSE.txt": "Free",
        "plan.pdf": b"\xff",
        "x.json": "{}",
        "y.xml": "<a/>",
    }
    for name, content in {**others, "a.json": STUDY, "a.logic": "corrected"}.items():
        saved(tmp_path, name, content)
    assert trials_in(tmp_path) == [TRIAL]
    assert len(caplog.records) == len(others)
    assert all(name in caplog.text for name in others)


def test_finding_no_trial_is_an_error_unless_there_is_a_corrected_parse(tmp_path):
    saved(tmp_path, "README.md", "Ours")
    with pytest.raises(InputError, match="no trials found"):
        trials_in(tmp_path)
    saved(tmp_path, "a.logic", "corrected")
    assert trials_in(tmp_path) == []


BAD_FILES = {
    "cut.jsonl": (f"{STUDY}\n{STUDY[:90]}", r"line 2: is not valid JSON \(the file is cut short"),
    "open.json": (f"[{STUDY}", "cut short"),
    "comma.json": (f"[\n{STUDY},\n]", "line 3: is not valid JSON"),
    "deep.json": ("[" * 100_000, "too deeply nested"),
    "other.json": ('{"resourceType": "Patient"}', "is not ClinicalTrials.gov API v2 JSON"),
    "mixed.jsonl": (f"{STUDY}\n7", "line 2, study 2: is not a ClinicalTrials.gov API v2 study"),
    "no-id.json": ('{"protocolSection": {}}', "the trial has no id"),
    "type.json": (STUDY.replace('"6 Months"', "6"), "minimumAge should be text"),
    "age.json": (STUDY.replace("6 Months", "six"), "cannot read the age 'six'"),
    "sex.xml": (XML.replace("Female", "W"), "study 1: cannot read the sex 'W'"),
    "cut.xml": (XML[:-5], "line 13: is not well-formed XML"),
    "short.csv": (f"{PARSER_HEADER}NCT00000101,Dry eyes\n", "line 2: has 2 cells instead of 5"),
    "eligibilities.txt": ("id|nct_id|gender\n1|NCT00000101|ALL\n", "has no criteria column"),
    "unknown.csv": ("a,b\n1,2\n", "is in no known format"),
    "windows.txt": ("Sjögren".encode("cp1252"), "save it as UTF-8"),
    "wide.txt": ("Asthma".encode("utf-16-le"), "save it as UTF-8"),
    "empty.txt": (" \n", "is empty"),
    "plan.docx": (b"PK", "paste its criteria"),
    "list.xlsx": (b"PK", "save it as CSV"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_input_names_the_file_and_the_cause(tmp_path, name):
    content, cause = BAD_FILES[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        trials_in(saved(tmp_path, name, content))


def test_trials_come_before_the_rest_of_the_file_is_parsed(tmp_path):
    assert next(read_trials([saved(tmp_path, "a.json", f"[{STUDY}, not JSON")])) == TRIAL


json_value = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(st.text(max_size=3), json_value, max_size=3), max_size=4), st.integers(1, 30))
def test_json_is_the_same_wherever_the_chunks_end(objects, chunk):
    with patch.object(json_stream, "CHUNK_CHARACTERS", chunk):
        array = json_stream.json_values(io.StringIO(json.dumps(objects, indent=1)), "a")
        lines = json_stream.json_values(io.StringIO("\n".join(map(json.dumps, objects))), "a")
        assert [value for _, value in array] == objects
        assert list(lines) == list(enumerate(objects, start=1))


def test_reading_a_file_does_not_import_the_http_client(tmp_path):
    program = (
        "import sys, textmed.trials as t; list(t.read_trials(sys.argv[1:])); print('httpx' in sys.modules)"
    )
    command = [sys.executable, "-c", program, saved(tmp_path, "a.json", STUDY)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "False\n"
