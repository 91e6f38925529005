import os
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.records.charts import Loader, SmallVocabulary, bundle, ndjson, patient, resource, status
from textmed.errors import InputError
from textmed.facts import Database
from textmed.facts.schema import TABLE_NAMES
from textmed.records import UnlinkedTerm, load, open_records

EVENTS = "patient,date,name,value,end\n1,2020-01-01,HbA1c,7,\n1,2020-01-01,Metformin,,\n2,2020-01-01,Gout,,\n"


def contents(path: Path) -> list[object]:
    with Database.open(path) as database:
        return [database.connection.execute(f"FROM {name} ORDER BY ALL").fetchall() for name in TABLE_NAMES]


def test_formats_mix_and_the_report_adds_up(load_files):
    chart = load_files({
        "events.csv": EVENTS + "2,2021-01-01,Gout,,\n2,2021-01-01,Acne,,\n",
        "a.json": bundle(patient(), resource("Condition", "Asthma")),
        "README.txt": "Caf\xe9".encode("cp1252"),
        "list.xlsx": b"PK",
    })  # fmt: skip
    assert chart.report.patients == 3
    assert chart.report.facts == {"unclassed": 3, "condition": 1, "drug": 1, "measurement": 1}
    assert chart.report.unlinked == (
        UnlinkedTerm(None, "", "", "Gout", 2),
        UnlinkedTerm(None, "", "", "Acne", 1),
    )
    assert [Path(file.file).name for file in chart.report.ignored_files] == ["README.txt", "list.xlsx"]
    assert chart.database.stat().st_mode & 0o777 == 0o600


def test_loading_again_changes_nothing(load_files):
    files = {"events.csv": EVENTS, "a.json": bundle(patient(), resource("Condition", "Asthma", id=None))}
    first = load_files(files)
    before = contents(first.database)
    assert load_files(files).report.facts == first.report.facts
    assert contents(first.database) == before


def test_an_update_replaces_what_changed_and_keeps_the_rest(load_files):
    visit = resource("Encounter", "visit", period={"start": "2022-02-02"})
    load_files({
        "events.csv": EVENTS,
        "a.ndjson": ndjson(patient(gender="male"), visit, resource("Condition", "Asthma")),
    })  # fmt: skip
    chart = load_files({
        "events.csv": "patient,date,name,value,end\n1,2020-01-01,HbA1c,7.5,\n"
        "1,2020-01-01,Metformin,,2020-06-01\n",
        "a.ndjson": ndjson(resource("Condition", "Asthma", verificationStatus=status("refuted"))),
    })  # fmt: skip
    assert chart.facts("id, display, value, stop") == [
        ("1", "HbA1c", 7.5, None),
        ("1", "Metformin", None, "2020-06-01"),
        ("2", "Gout", None, None),
    ]
    assert chart.patients("id, sex, last_record")[-1] == ("p", "male", "2022-02-02")
    assert chart.report.facts.get("condition") is None


def test_demographics_are_corrected_but_never_blurred(load_files):
    load_files({"a.ndjson": ndjson(patient("a"), patient("b", deceasedDateTime="2020-01-01"))})
    chart = load_files(
        {"a.ndjson": ndjson(patient("a", birthDate="1960"), patient("b", birthDate="1961-05-04"))}
    )
    assert chart.patients("born_earliest, born_latest, deceased, died") == [
        ("1960-05-04", "1960-05-04", False, None),
        ("1961-05-04", "1961-05-04", False, None),
    ]


COPIES = st.lists(
    st.tuples(st.sampled_from("pq"), st.sampled_from("abc"), st.integers(0, 3)), min_size=1, max_size=6
)


@seed(4)
@settings(max_examples=4, deadline=None)
@given(st.lists(COPIES, min_size=2, max_size=3))
def test_the_last_copy_wins_whether_loaded_together_or_in_turn(exports):
    def reading(person, name, value):
        about = {"reference": f"Patient/{person}"}
        return resource("Observation", name, subject=about, valueInteger=value, status=value or "cancelled")

    files = {f"{n}.ndjson": ndjson(*(reading(*copy) for copy in copies)) for n, copies in enumerate(exports)}
    latest = {(person, name): value for copies in exports for person, name, value in copies}
    expected = sorted((*key, value) for key, value in latest.items() if value)
    with tempfile.TemporaryDirectory() as folder:
        loader = Loader(Path(folder))
        assert loader(files).facts("id, display, value") == expected
        loader.database.unlink()
        charts = [loader({name: content}) for name, content in files.items()]
        assert charts[-1].facts("id, display, value") == expected


def test_a_failed_load_leaves_the_database_as_it_was(load_files):
    database = load_files({"events.csv": EVENTS}).database
    before = database.read_bytes()
    with pytest.raises(InputError):
        load_files({"a.ndjson": ndjson(patient()), "b.csv": "patient,date,name\n1,01/02/2020,Gout\n"})
    assert database.read_bytes() == before
    assert not list(database.parent.glob("*.loading"))


DYING_LOAD = """
import os, signal, sys
from pathlib import Path
from tests.records.charts import SmallVocabulary
from textmed.records import load

class Fatal(SmallVocabulary):
    def link(self, *words):
        if list(Path(sys.argv[2]).parent.glob(".*.loading/*.duckdb")):
            os.kill(os.getpid(), signal.SIGKILL)
        return super().link(*words)

load([Path(sys.argv[1])], Path(sys.argv[2]), Fatal())
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_load_killed_while_writing_harms_nothing(load_files, tmp_path):
    database = load_files({"events.csv": EVENTS}).database
    before = database.read_bytes()
    more = tmp_path / "more.csv"
    more.write_text("patient,diagnosis\n3,Acne\n")
    killed = subprocess.run([sys.executable, "-c", DYING_LOAD, more, database], cwd=Path(__file__).parents[2])
    assert killed.returncode == -signal.SIGKILL
    assert database.read_bytes() == before
    assert load([more], database, SmallVocabulary()).patients == 3
    assert not list(tmp_path.glob("*.loading"))


def test_a_second_writer_is_turned_away(tmp_path):
    events, database = tmp_path / "events.csv", tmp_path / "it's [mine].db"
    events.write_text(EVENTS)
    steps = []

    def intrude(step):
        with pytest.raises(InputError, match="another load is writing to it"):
            load([events], database, SmallVocabulary())
        steps.append(step)

    assert load([events], database, SmallVocabulary(), progress=intrude).patients == 2
    assert "Writing the database" in steps


def test_a_reader_keeps_its_view_during_an_update(load_files):
    count = "SELECT count(*) FROM patients"
    with Database.open(load_files({"events.csv": EVENTS}).database) as earlier:
        chart = load_files({"more.csv": "patient,diagnosis\n3,Acne\n"})
        assert chart.patients("id") == ["1", "2", "3"]
        assert earlier.connection.execute(count).fetchall() == [(2,)]


def test_a_file_that_is_no_database_is_never_overwritten(tmp_path):
    events = tmp_path / "events.csv"
    events.write_text(EVENTS)
    with pytest.raises(InputError, match=r"events\.csv: is not a patient database"):
        load([events], events, SmallVocabulary())
    assert events.read_text() == EVENTS


def test_no_patient_records_is_an_error(load_files):
    with pytest.raises(InputError, match=r"no patient records found; .*prices\.csv has no header"):
        load_files({"prices.csv": "id,name,price\n1,Gauze,2\n", "trial.json": {"protocolSection": {}}})
    assert not load_files.database.exists()


def test_open_records_takes_raw_records_or_a_database(load_files, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    archive = tmp_path / "export.zip"
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("data/events.csv", EVENTS)
    with open_records([archive], SmallVocabulary()) as (database, report):
        assert report.patients == 2
        from_archive = database.terms(SmallVocabulary())
    assert not list(scratch.iterdir())

    loaded = load_files({"events.csv": EVENTS}).database
    with open_records([loaded], SmallVocabulary()) as (database, report):
        assert report is None
        assert database.terms(SmallVocabulary()) == from_archive
    with pytest.raises(InputError, match="is a database"), open_records([loaded, archive], SmallVocabulary()):
        pass


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs a folder in which not even root may write")
def test_an_unwritable_place_is_not_blamed_on_another_load(tmp_path):
    events = tmp_path / "events.csv"
    events.write_text(EVENTS)
    with pytest.raises(InputError, match="cannot be written"):
        load([events], Path("/proc/patients.db"), SmallVocabulary())
