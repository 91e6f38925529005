"""Find the words that are on the page but are no criteria: page numbers and what is struck out."""

import re

from textmed.criteria.segmenting.markers import split_marker

# Tildes within a word or a number are a range, or AACT's line breaks.
STRUCK_OUT = re.compile(r"(?<![^\s(*_])~~(?=[^\s~])([^~]{1,2000}?)(?<=\S)~~(?![\w~])")

_PAGE = r"page \d{1,4}(?: ?(?:of|/) ?\d{1,4})?"
_RUNNING_TITLE = r"(?:(?:clinical |study )*protocol|confidential|version|amendment)\b.{0,80}"
_PAGE_LINE = re.compile(
    rf"(?i)(?:{_RUNNING_TITLE} )?[-–\[(]? ?{_PAGE} ?[-–\])]?(?:[ |]+{_RUNNING_TITLE})?|[-–] ?\d{{1,3}} ?[-–]"
)


def split_asides(line: str) -> tuple[str, list[str]]:
    """What is left of the line, and what is set aside."""
    if _PAGE_LINE.fullmatch(plain := " ".join(line.split())):
        return "", [plain]
    struck = STRUCK_OUT.findall(line) if "~~" in line else []
    if not struck:
        return line, []
    indent = line[: len(line) - len(line.lstrip())]
    kept = " ".join(STRUCK_OUT.sub("", line).split())
    has_words = any(map(str.isalnum, split_marker(kept)[1]))
    return indent + kept if has_words else "", [" ".join(words.split()) for words in struck]
