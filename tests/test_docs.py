"""The examples in the docs work."""

import re
from pathlib import Path

import pytest

import textmed
from textmed.logic.reading import read_logic
from textmed.logic.tree import Unread

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )


@pytest.mark.parametrize("example", blocks("python.md", "python"), ids=["screen", "open_records"])
def test_python_examples(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "age" in capsys.readouterr().out


@pytest.mark.parametrize("line", blocks("logic.md", "logic")[0].splitlines())
def test_logic_examples(line, vocabulary):
    assert not isinstance(read_logic(line, vocabulary), Unread)


def test_logic_file_example(tmp_path):
    (tmp_path / "example.logic").write_text(blocks("logic.md", "text")[0])
    assert next(textmed.parse(tmp_path / "example.logic")).criteria[0].coverage == "full"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (target or page.name)).read_text(encoding="utf-8")
        headings = [
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings
