import subprocess
import sys

import duckdb
import pytest

from tests.records.charts import Loader, SmallVocabulary
from textmed.errors import InputError
from textmed.facts import Database, is_database
from textmed.facts.engine import connect, create_table_from_rows
from textmed.vocabulary.concepts import RecordKind


@pytest.fixture
def path(tmp_path):
    events = "patient,name,value,unit\n1,HbA1c,7,%\n1,HbA1c,53,mmol/mol\n2,Asthma,,\n"
    return Loader(tmp_path)({"events.csv": events}).database


def test_stored_links_spare_the_vocabulary(path):
    vocabulary = SmallVocabulary()
    with Database.open(path) as database:
        terms = database.terms(vocabulary)
    assert vocabulary.calls == 0
    assert [(term.display, term.unit, term.kind) for term in terms] == [
        ("Asthma", "", None),
        ("HbA1c", "%", None),
        ("HbA1c", "mmol/mol", None),
    ]
    assert terms[0].link == vocabulary.link(None, "", "", "Asthma")
    assert terms[0].link.kind is RecordKind.CONDITION
    assert isinstance(terms[0].link.words, frozenset)


def test_another_vocabulary_links_afresh(path):
    before = path.read_bytes()
    with Database.open(path) as database:
        assert database.terms(SmallVocabulary("second"))[0].link.concepts == ("second:asthma",)
    assert path.read_bytes() == before


def test_it_is_read_only_and_cursors_see_it(path):
    with Database.open(path) as database:
        assert database.connection.cursor().execute("SELECT count(*) FROM facts").fetchall() == [(3,)]
        with pytest.raises(duckdb.Error, match="read-only"):
            database.connection.execute("DELETE FROM chart.facts")


def test_a_newer_format_asks_for_an_upgrade(path):
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE metadata SET value = '99' WHERE key = 'textmed_format'")
    with pytest.raises(InputError, match=r"has format 99, .* upgrade TextMed"):
        Database.open(path)


def test_other_files_are_named_for_what_they_are(path, tmp_path):
    foreign, text, cut = tmp_path / "other.duckdb", tmp_path / "text.db", tmp_path / "cut.db"
    with duckdb.connect(foreign) as connection:
        connection.execute("CREATE TABLE metadata (other INTEGER)")
    text.write_text("patient,name\n")
    cut.write_bytes(path.read_bytes()[:20_000])
    assert [is_database(file) for file in (path, foreign, text, tmp_path)] == [True, True, False, False]
    for file, message in [
        (foreign, "is not a patient database"),
        (text, "is not a patient database"),
        (cut, "is damaged"),
        (tmp_path / "absent.db", "No such file"),
    ]:
        with pytest.raises(InputError, match=message):
            Database.open(file)


def test_extensions_are_never_fetched():
    settings = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    assert connect().execute(settings).fetchall() == [("false",), ("false",)]


def test_rows_keep_their_values_on_the_way_in():
    rows = [(2**64 - 1, 'it\'s "µ"\n', 0.1), (0, None, None)]
    connection = connect()
    create_table_from_rows(connection, "t", {"a": "UBIGINT", "b": "VARCHAR", "c": "DOUBLE"}, rows)
    assert connection.execute("FROM t").fetchall() == rows


def test_opening_imports_nothing_heavy(path):
    program = (
        "import sys, pathlib, textmed.facts; textmed.facts.Database.open(pathlib.Path(sys.argv[1])).close();"
        "print(sorted({'numpy', 'pandas', 'pyarrow', 'filelock'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True) == "[]\n"
