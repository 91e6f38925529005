"""Every case of verdicts.txt, from its words to its verdict."""

from pathlib import Path

import pytest

import textmed
from tests.screening.clinic import AS_OF, BYSTANDER, write_charts
from textmed.criteria.parser import CriteriaParser
from textmed.trials import Trial

LINES = (Path(__file__).parent / "verdicts.txt").read_text(encoding="utf-8").splitlines()
CASES = [[cell.strip() for cell in line.split("|")] for line in LINES if line and not line.startswith("#")]


@pytest.fixture(scope="module")
def screener(tmp_path_factory):
    charts = {f"case-{number}": (who, facts) for number, (_, who, facts, _) in enumerate(CASES)}
    folder = write_charts(tmp_path_factory.mktemp("charts"), charts | {"bystander": ("50 M", BYSTANDER)})
    with textmed.open_records(folder, as_of=AS_OF) as opened:
        yield opened


@pytest.mark.parametrize("number", range(len(CASES)), ids=[" | ".join(case[:3]) for case in CASES])
def test_verdict(number, screener, vocabulary):
    criterion, _, _, right = CASES[number]
    heading = {"incl": "Inclusion", "excl": "Exclusion"}[criterion[:4]]
    protocol = CriteriaParser(vocabulary).parse(Trial("T", f"{heading} criteria:\n\n* {criterion[6:]}"))
    (screening,) = screener.screen(protocol, patients=[f"case-{number}"])
    (verdict,) = screening.verdicts
    assert verdict.verdict == right, f"{textmed.print_logic(verdict.criterion.logic)}: {verdict.evidence}"
