"""The commands, run as a user runs them."""

import csv
import io
import json
import os
import subprocess
import sys
import time

import pytest

from textmed import sample

HEART = sample.TRIALS / "heart-failure.md"
ON_SAMPLE = ("--records", sample.RECORDS, "--as-of", sample.AS_OF)


def run(*arguments, python=("-m", "textmed")):
    return subprocess.run(
        [sys.executable, *python, *map(str, arguments)], capture_output=True, encoding="utf-8"
    )


def lines(*arguments):
    done = run(*arguments, "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_demo_needs_no_network():
    offline = (
        "import sys; from textmed.cli import main\n"
        "def refuse(event, _):\n"
        "    if event.startswith('socket.'): raise SystemExit('used the network')\n"
        "sys.addaudithook(refuse); main()"
    )
    done = run("demo", python=("-c", offline))
    assert done.returncode == 0, done.stderr
    assert "12 patients screened: 2 likely, 3 to review, 7 ineligible." in done.stdout


def test_help_imports_nothing_heavy():
    imported = run("--help", python=("-X", "importtime", "-m", "textmed")).stderr
    assert "typer" in imported
    assert not [name for name in ("duckdb", "lark", "httpx", "textmed.vocabulary") if name in imported]


def test_parse():
    (trial,) = lines("parse", HEART)
    assert trial["trial"] == "heart-failure"
    assert {
        key: trial["criteria"][2][key] for key in ("section", "text", "logic", "coverage", "structured")
    } == {
        "section": "inclusion",
        "text": "LVEF of 40% or less",
        "logic": '"LVEF" [TM:lvef] <= 40 %',
        "coverage": "full",
        "structured": False,
    }


def test_screen_lists_candidates_and_with_all_everyone():
    candidates, everyone = lines("screen", HEART, *ON_SAMPLE), lines("screen", HEART, *ON_SAMPLE, "--all")
    assert [(row["patient"], row["status"]) for row in candidates[:3]] == [
        ("S01", "likely"),
        ("S02", "likely"),
        ("S04", "review"),
    ]
    assert everyone[: len(candidates)] == candidates
    assert [row["status"] for row in everyone[len(candidates) :]] == ["ineligible"] * 7
    assert candidates[0]["criteria"][1]["records"][0]["code"] == "I50.22"


def test_one_patient_is_explained_even_if_ineligible():
    done = run("screen", HEART, *ON_SAMPLE, "--patient", "S05")
    assert "S05: ineligible" in done.stdout
    assert "NSTEMI (2026-04-19)" in done.stdout


def test_a_loaded_database_gives_the_same_funnel(tmp_path):
    (report,) = lines("load", sample.RECORDS, "--db", tmp_path / "clinic.db")
    assert report["patients"] == 12
    steps = lines("funnel", HEART, "--records", tmp_path / "clinic.db", "--as-of", sample.AS_OF)
    assert steps == lines("funnel", HEART, *ON_SAMPLE)
    assert [steps[5][key] for key in ("pass", "fail", "unknown", "remaining", "gain_if_dropped")] == [
        11,
        1,
        0,
        6,
        1,
    ]


def test_a_corrected_parse_changes_the_list(tmp_path):
    written = run("parse", HEART, "--format", "logic").stdout
    (tmp_path / "heart.logic").write_text(written.replace("<= 40 %", "<= 35 %"), encoding="utf-8")
    for trial in ([tmp_path / "heart.logic"], [HEART, "--corrections", tmp_path / "heart.logic"]):
        assert [row["patient"] for row in lines("screen", *trial, *ON_SAMPLE)] == ["S01", "S04", "S03", "S06"]


def test_a_terminated_run_leaves_no_records_behind(tmp_path):
    rows = "".join(f"P{number},2026-01-02,gout\n" for number in range(400_000))
    (tmp_path / "events.csv").write_text(f"patient,date,diagnosis\n{rows}")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "textmed", "screen", HEART, "--records", tmp_path / "events.csv"]
    process = subprocess.Popen(
        command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE, text=True
    )
    while not list(scratch.glob("textmed-*/*")) and process.poll() is None:
        time.sleep(0.02)
    process.terminate()
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert not list(scratch.iterdir())


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(tmp_path):
    (tmp_path / "events.csv").write_text("patient,date,diagnosis\n=1+1,2026-01-02,gout [/bold]\x1b[2J\n")
    (tmp_path / "trial.txt").write_text("Inclusion criteria:\n* @SUM gout or [red]anything")
    arguments = ("screen", tmp_path / "trial.txt", "--records", tmp_path / "events.csv", "--all")
    (row,) = csv.DictReader(io.StringIO(run(*arguments, "--format", "csv").stdout))
    assert (row["patient"], row["text"]) == ("'=1+1", "'@SUM gout or [red]anything")
    table = run(*arguments).stdout
    assert "[red]anything" in table
    assert "\x1b" not in table


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("screen", "missing.json", *ON_SAMPLE), "missing.json"),
        (("screen", HEART, "--records", "nowhere"), "nowhere"),
        (("screen", HEART, "--records", sample.RECORDS, "--as-of", "soon"), "YYYY-MM-DD"),
        (("screen", HEART, *ON_SAMPLE, "--patient", "S99"), "no patient 'S99'"),
        (("funnel", HEART, "--records", sample.TRIALS), "no patient"),
    ],
)
def test_bad_input_gets_a_message_and_no_output(arguments, message):
    done = run(*arguments, "--format", "jsonl")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
