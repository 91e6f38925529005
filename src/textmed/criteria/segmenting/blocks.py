"""Join hard-wrapped lines into blocks: one paragraph or list item each."""

import re
from dataclasses import dataclass
from itertools import pairwise

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.markers import MARKDOWN_HEADING, Marker, split_marker
from textmed.criteria.segmenting.titles import read_title

NARROWEST_WRAP = 40
WIDEST_WRAP = 135
# The registry's XML indents all text and wraps it at 79 or 99 columns.
REGISTRY_INDENT = 4
REGISTRY_FULL_LINE = 72
# Text from a page in a proportional font has a ragged edge when counted in characters.
FULL_LINE_SHARE = 0.85

_HAS_WORD = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Block:
    indent: int
    marker: Marker | None
    text: str


@dataclass(frozen=True, slots=True)
class _Layout:
    width: int
    every_break_is_a_wrap: bool  # Blank lines, and nothing else, part the items.

    def is_full(self, line: str, next_line: str) -> bool:
        in_range = NARROWEST_WRAP <= self.width <= WIDEST_WRAP
        return in_range and _width_with_next_word(line, next_line) > self.width * FULL_LINE_SHARE


def blocks_of(lines: list[str]) -> list[Block]:
    layout = _layout_of(lines)
    paragraphs: list[tuple[Block, list[str]]] = []
    last_letter = 0
    previous = ""
    for line in lines:
        content = line.lstrip()
        if content:
            marker, text = split_marker(content, last_letter)
            block = Block(len(line) - len(content), marker, text)
            if previous and _is_wrapped(paragraphs[-1][0], previous, block, content, layout):
                paragraphs[-1][1].append(content)
            else:
                paragraphs.append((block, [text]))
                if marker and marker.style.lstrip("([")[0] in "aA":
                    last_letter = marker.ordinal or 0
        previous = line
    joined = (
        Block(first.indent, first.marker, " ".join(" ".join(parts).split())) for first, parts in paragraphs
    )
    return [block for block in joined if _HAS_WORD.search(block.text)]


def _width_with_next_word(line: str, next_line: str) -> int:
    return len(line) + 1 + len(next_line.split(None, 1)[0])


def _layout_of(lines: list[str]) -> _Layout:
    width = max(map(len, lines), default=0)
    breaks = [_width_with_next_word(line, after) for line, after in pairwise(lines) if line and after]
    narrowest = min(breaks, default=0)
    written = [line for line in lines if line]
    is_indented = all(line.startswith(" " * REGISTRY_INDENT) for line in written[1:])
    # A cell of a table has lost the indentation of its first line, but not its blank lines.
    if is_indented and len(written) > 1 and (written[0].startswith(" ") or len(breaks) + 1 < len(written)):
        return _Layout(width, narrowest >= REGISTRY_FULL_LINE)
    return _Layout(width, len(breaks) >= 3 and REGISTRY_FULL_LINE <= width <= min(narrowest, WIDEST_WRAP))


def _is_wrapped(opening: Block, previous: str, line: Block, content: str, layout: _Layout) -> bool:
    """Whether `line` goes on with the block that began with `opening` and has reached `previous`."""
    is_hanging = opening.marker is not None and line.indent > opening.indent + 1
    if layout.every_break_is_a_wrap:
        return not (line.marker and opening.marker and not is_hanging)
    if opening.marker and opening.marker.style == MARKDOWN_HEADING:
        return False
    if words.LONE_CONNECTIVE.fullmatch(content) or not _HAS_WORD.search(previous):
        return bool(opening.marker) and not opening.text and not line.marker
    is_full = layout.is_full(previous, content)
    ends_mid_phrase = bool(words.ENDS_MID_PHRASE.search(previous[-20:]))
    if line.marker:
        return is_full and _is_false_marker(opening, previous, line, ends_mid_phrase)
    if not opening.text:
        return True  # The number stood on a line of its own.
    if _is_whole_title(previous.lstrip()) or (
        read_title(content) and not (ends_mid_phrase and content.islower())
    ):
        return False
    if ends_mid_phrase:
        return True
    # In a list written all in lower case, a small letter is no sign of a wrap.
    starts_mid_sentence = words.STARTS_MID_SENTENCE.match(content) and not (
        opening.text[0].islower() and not opening.marker
    )
    if previous.endswith(":"):
        return is_full and is_hanging
    if previous.endswith((".", ";")):
        return is_hanging or (is_full and bool(starts_mid_sentence or opening.marker))
    if is_hanging or (is_full and (opening.marker or previous.count("(") > previous.count(")"))):
        return True
    return bool(starts_mid_sentence) and (is_full or opening.marker is not None)


def _is_false_marker(opening: Block, previous: str, line: Block, ends_mid_phrase: bool) -> bool:
    """Whether what looks like a marker is the end of a sentence or of a range that the wrap cut."""
    assert line.marker
    if line.marker.ordinal is None:
        is_in_same_list = line.marker == opening.marker and line.indent == opening.indent
        return previous[-1].isdigit() and line.text[:1].isdigit() and not is_in_same_list
    if line.marker.follows(opening.marker):
        return False
    last_word = previous.rsplit(None, 1)[-1].lower()
    return last_word in words.WORDS_BEFORE_A_NUMBER or (ends_mid_phrase and line.marker.ordinal > 1)


def _is_whole_title(line: str) -> bool:
    title = read_title(split_marker(line)[1])
    return title is not None and not title.rest
