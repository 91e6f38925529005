"""Logic as text, and the .logic file."""

import shutil

import pytest
from hypothesis import given

import textmed
from tests.logic.trees import STROKE, trees
from textmed import InputError, print_logic, sample
from textmed.logic.protocol_file import print_protocols
from textmed.logic.reading import read_logic
from textmed.logic.tree import Has, Period, Tense


@given(trees)
def test_a_printed_tree_reads_back(vocabulary, tree):
    assert read_logic(print_logic(tree), vocabulary) == tree
    assert read_logic(print_logic(tree, ids=False), vocabulary) == tree


def test_a_person_may_write_a_synonym_in_any_case(vocabulary):
    typed = read_logic('HAS "cerebrovascular accident" Within 1 Year', vocabulary)
    assert typed == Has(STROKE, Tense.WITHIN, Period(1, "year"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('has "stroke" lately', "cannot read the logic at 'lately'"),
        ('has "stroke" and', "cannot read the logic"),
        ('has "zorbitis"', "no diagnosis, drug or procedure named"),
        ('has "asthma" [MESH:D020521]', "keep the name or the id"),
        ('"sodium" > 140 kg', "cannot be given in kg"),
        ('"HBsAg" is "purple"', "the results of HBsAg are"),
        ('at least 3 of (has "gout", has "asthma")', "does not fit a list of 2"),
        ('has "aspirin" by "pigeon" route', "the route 'pigeon'"),
        ("age > 99999 years", "between 0 and"),
        ("not " * 5000 + "anyone", "nested more than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(text, cause, vocabulary):
    with pytest.raises(InputError, match=cause):
        read_logic(text, vocabulary)


def test_protocols_read_back_from_their_file(tmp_path):
    protocols = list(textmed.parse(sample.TRIALS))
    path = tmp_path / "trials.logic"
    path.write_text("\r\n".join(print_protocols(protocols)), encoding="utf-8-sig", newline="")
    assert list(textmed.parse(path)) == protocols


def test_format_1_stays_readable(tmp_path):
    path = tmp_path / "old.logic"
    path.write_text(
        "format: 1\ntrial: T\n\nexclusion: Any of:\n  | a recent stroke\ncohort: patients\n"
        'logic: has "stroke" [MESH:D020521]\n  within 1 year\n'
    )
    ((criterion,),) = [protocol.criteria for protocol in list(textmed.parse(path))]
    assert (criterion.text, criterion.cohort) == ("Any of:\na recent stroke", "patients")
    assert criterion.logic == Has(STROKE, Tense.WITHIN, Period(1, "year"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format: 2\ntrial: T", "line 1: this TextMed reads formats up to 1"),
        ("trial: T\ninclusion: Gout", 'line 2: this criterion has no "logic:" line'),
        ("trial: T\ninclusion: Gout\nlogic: gout", "line 3: cannot read the logic"),
        ("trial: T\ninclusion: Gout\nlogic: anyone\nlogic: anyone", "line 4: this"),
        ("trial: T\ninclusoin: Gout", "line 2: a line starts with"),
        ("", "holds no trial"),
    ],
)
def test_a_faulty_file_names_its_line(content, message, tmp_path):
    (tmp_path / "bad.logic").write_text(content)
    with pytest.raises(InputError, match=message):
        list(textmed.parse(tmp_path / "bad.logic"))


def test_a_correction_outlives_an_amendment_but_not_new_wording(tmp_path, caplog):
    trial, corrections = tmp_path / "T.txt", tmp_path / "fixes.logic"
    corrections.write_text('trial: T\nexclusion: Recent stroke\nlogic: has "stroke" within 1 year\n')
    trial.write_text("Exclusion criteria:\n* Gout\n* Recent  stroke")
    for protocols in (textmed.parse(trial, corrections=corrections), textmed.parse(tmp_path)):
        assert [each.coverage for each in next(protocols).criteria] == ["full", "full"]
    trial.write_text("Exclusion criteria:\n* Very recent stroke")
    assert next(textmed.parse(trial, corrections=corrections)).criteria[0].coverage == "partial"
    assert "its correction was not used" in caplog.text


def test_a_correction_is_found_wherever_it_was_saved(tmp_path):
    folder = tmp_path / "trials"
    folder.mkdir()
    (folder / "T.txt").write_text("Exclusion criteria:\n* Recent stroke")
    (tmp_path / "amended.txt").write_text("Exclusion criteria:\n* Recent stroke")
    fix = folder / "fix.logic.txt"
    fix.write_text('trial: T\nexclusion: Recent stroke\nlogic: has "stroke" within 1 year\n')
    archive = shutil.make_archive(tmp_path / "trials", "gztar", folder)
    ways = [textmed.parse(each) for each in (folder, archive, sorted(folder.iterdir()), fix)]
    for protocols in (*ways, textmed.parse(tmp_path / "amended.txt", corrections=fix)):
        assert [each.criteria[0].logic for each in protocols] == [
            Has(STROKE, Tense.WITHIN, Period(1, "year"))
        ]
    (folder / "old.logic").write_text("trial: T\nexclusion: Recent stroke\nlogic: anyone\n")
    with pytest.raises(InputError, match="keep one of them"):
        list(textmed.parse(folder))
