"""Recognise the bullet or number that opens a list item."""

import re
from dataclasses import dataclass

from textmed.criteria.segmenting import words

BULLET = "bullet"
MARKDOWN_HEADING = "#"
ROMAN_NUMERALS = [
    tens + ones
    for tens in ("", "x", "xx")
    for ones in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]

_MARKER = re.compile(
    rf"""(?P<hashes>\#{{1,6}})\ +(?!of\b)
    | (?P<inner_bullet>[{words.INNER_BULLETS}]\ *|o(?:\ \ +|\ (?=[A-Z])))
    | (?P<bullet>[{words.BULLETS}]\ *|(?:[-–—−]{{1,2}}|[*+])(?:\ +|$)|[-–](?=[^\W\d]|[<>≤≥]))
    | (?P<outline>\d\d?(?:\.\d\d?){{1,4}})(?:[.)](?:\ +|$|(?=[A-Z]))|\ +(?=[A-Z]|[a-z]{{5}}))
    | (?P<prefix>(?:[IE]|I[NC]|E[XC])\ ?)(?P<prefixed>\d\d?)[.):]\ +
    | (?P<open>[(\[])?(?:
        (?P<number>\d{{1,3}})(?P<close>\.?[)\]]\.?|[.、]|\.?-(?=\ ?[A-Z][a-z]))(?:\ +|$|(?=[^\W\d]))
        | (?P<letters>[a-zA-Z]|[ivx]{{2,5}}|[IVX]{{2,5}})(?P<letter_close>[.)\]])(?:\ +|$|(?=[A-Z][a-z]{{2}}))
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Marker:
    style: str  # Alike for the items of one list: "bullet", "1.", "a)", "i.", "1.1", "#".
    ordinal: int | None = None  # The place in its list; for a Markdown heading, the level.

    def follows(self, other: "Marker | None") -> bool:
        if other is None or other.ordinal is None:
            return False
        return other.style == self.style != MARKDOWN_HEADING and self.ordinal == other.ordinal + 1

    @property
    def is_outline_number(self) -> bool:
        return self.style.startswith("1.1")


def split_marker(text: str, last_letter: int = 0) -> tuple[Marker | None, str]:
    """The marker and the words after it. `last_letter` tells the letter i after h from the numeral."""
    marker, rest = _split_one_marker(text, last_letter)
    if marker is None:
        return None, text
    # The registry puts its own bullet before the author's number, and the author's says more.
    inner, inner_rest = _split_one_marker(rest, last_letter)
    if inner is None or inner.style == MARKDOWN_HEADING:
        return marker, rest
    return (inner if marker.style == BULLET else marker), inner_rest


def _split_one_marker(text: str, last_letter: int) -> tuple[Marker | None, str]:
    found = _MARKER.match(text)
    if not found:
        return None, text
    rest = text[found.end() :]
    marker = None
    if found["hashes"]:
        marker = Marker(MARKDOWN_HEADING, len(found["hashes"]))
    elif found["inner_bullet"]:
        marker = Marker("inner bullet")
    elif found["bullet"]:
        marker = Marker(BULLET)
    elif found["outline"] and not words.STARTS_WITH_UNIT.match(rest):
        numbers = found["outline"].split(".")
        marker = Marker(".".join("1" * len(numbers)), int(numbers[-1]))
    elif found["prefixed"]:
        marker = Marker("E1.", int(found["prefixed"]))
    elif found["number"]:
        marker = Marker(_style("1", found["open"], found["close"]), int(found["number"]))
    elif found["letters"] and not words.STARTS_WITH_SPECIES.match(text):
        marker = _lettered_marker(found["letters"], found["open"], found["letter_close"], last_letter)
    return marker, rest if marker else text


def _lettered_marker(letters: str, opening: str | None, closing: str, last_letter: int) -> Marker | None:
    place_in_alphabet = ord(letters[0].lower()) - ord("a") + 1
    is_numeral = letters.lower() in ROMAN_NUMERALS
    if len(letters) == 1 and (not is_numeral or place_in_alphabet == last_letter + 1):
        return Marker(_style("a" if letters.islower() else "A", opening, closing), place_in_alphabet)
    if not is_numeral:
        return None
    style = _style("i" if letters.islower() else "I", opening, closing)
    return Marker(style, ROMAN_NUMERALS.index(letters.lower()))


def _style(first_of_its_kind: str, opening: str | None, closing: str) -> str:
    return (opening or "") + first_of_its_kind + (")" if ")" in closing else ".")
