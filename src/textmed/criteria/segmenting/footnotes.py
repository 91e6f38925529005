"""Match footnotes to the items that carry their marks."""

import re

_MARK = r"\*{1,3}|[†‡§]{1,2}"
# A star before a letter or a digit is a times sign or an allele: "3*ULN", "HLA-B*5701".
_CARRIED = re.compile(rf"(?:(?<=[\w).,;:%])| (?=[†‡]))({_MARK})(?![\w*†‡§]| ?\d| ?(?i:uln))")
_FOOTNOTE = re.compile(rf"((?i:note): )?({_MARK}) ?(?=[\w(])")


def marks_in(text: str) -> set[str]:
    return set(_CARRIED.findall(text)) if "*" in text or not text.isascii() else set()


def without_mark(text: str, mark: str) -> str:
    return _CARRIED.sub(lambda found: "" if found[1] == mark else found[0], text)


def split_footnote(text: str) -> tuple[str, str]:
    """The mark that the text opens with, if any, and the words after it."""
    found = _FOOTNOTE.match(text)
    return (found[2], (found[1] or "") + text[found.end() :]) if found else ("", text)


def with_sentence(text: str, sentence: str) -> str:
    text = text.rstrip(" ,;:")
    return f"{text} {sentence}" if text.endswith((".", "?", "!")) else f"{text}. {sentence}"
