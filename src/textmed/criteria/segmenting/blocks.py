"""Join hard-wrapped lines into blocks: one paragraph or list item each."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.asides import split_asides
from textmed.criteria.segmenting.cohorts import names_a_group
from textmed.criteria.segmenting.footnotes import marks_in, split_footnote
from textmed.criteria.segmenting.markers import MARKDOWN_HEADING, Marker, split_marker
from textmed.criteria.segmenting.preambles import announced_section
from textmed.criteria.segmenting.titles import read_title

NARROWEST_WRAP = 40
WIDEST_WRAP = 135
# The registry's XML indents all text and wraps it at 79 or 99 columns.
REGISTRY_INDENT = 4
REGISTRY_FULL_LINE = 72
# Text from a page in a proportional font has a ragged edge when counted in characters.
FULL_LINE_SHARE = 0.85

_GROUP_LABEL = re.compile(r"for [A-Z]\w+(?: [a-z]+)?:?")
_HAS_WORD = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Block:
    indent: int
    marker: Marker | None
    text: str
    is_aside: bool = False  # A page number, or words that are struck out.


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
    asides: defaultdict[int, list[str]] = defaultdict(list)  # By the paragraph that they come before.
    carried_marks: set[str] = set()
    stars_are_bullets = sum(line.lstrip().startswith("* ") for line in lines) > 1
    last_letter = 0
    previous = ""
    for whole_line in lines:
        line, set_aside = split_asides(whole_line)
        asides[len(paragraphs)] += set_aside
        if content := line.lstrip():
            is_bullet = content.startswith("* ") and (stars_are_bullets or content.endswith(":"))
            is_footnote = not is_bullet and split_footnote(content)[0] in carried_marks
            marker, text = (None, content) if is_footnote else split_marker(content, last_letter)
            block = Block(len(line) - len(content), marker, text)
            if is_footnote or not paragraphs:
                goes_on = False
            elif previous:
                goes_on = _is_wrapped(paragraphs[-1][0], previous, block, content, layout)
            else:
                goes_on = _resumes_after_gap(paragraphs[-1][0], paragraphs[-1][1][-1], block)
            if goes_on:
                paragraphs[-1][1].append(content)
            else:
                paragraphs.append((block, [text]))
                if marker and marker.style.lstrip("([")[0] in "aA":
                    last_letter = marker.ordinal or 0
            carried_marks |= marks_in(text)
        previous = line
    blocks: list[Block] = []
    for index in range(len(paragraphs) + 1):
        blocks += (Block(0, None, text, is_aside=True) for text in asides[index])
        for first, parts in paragraphs[index : index + 1]:
            blocks.append(Block(first.indent, first.marker, " ".join(" ".join(parts).split())))
    return [block for block in blocks if _HAS_WORD.search(block.text)]


def _resumes_after_gap(opening: Block, last_line: str, line: Block) -> bool:
    """Whether a page break has cut an item in two, which would part a diagnosis from its time limit."""
    text = line.text
    if line.marker or not opening.marker or opening.marker.style == MARKDOWN_HEADING:
        return False
    if last_line.endswith((".", ";", ":", "?", "!")) or words.POINTS_TO_FOLLOWING.search(last_line[-40:]):
        return False
    if words.LONE_CONNECTIVE.fullmatch(text) or words.NOTE.match(text):
        return False
    if read_title(text) or _is_whole_title(last_line) or names_a_group(last_line):
        return False
    if text.endswith(":") and (names_a_group(text) or announced_section(text)):
        return False
    if _GROUP_LABEL.fullmatch(text):
        return False
    if text[0].islower():
        return bool(words.STARTS_MID_SENTENCE.match(text))
    return text[0].isdigit() and bool(words.ENDS_MID_PHRASE.search(last_line[-20:]))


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
