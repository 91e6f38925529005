"""Decide which item each block belongs under, from indentation, markers and colons."""

import re
from dataclasses import dataclass, field

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.blocks import Block
from textmed.criteria.segmenting.item import Section
from textmed.criteria.segmenting.markers import BULLET, MARKDOWN_HEADING
from textmed.criteria.segmenting.preambles import introduces_list

MAXIMUM_DEPTH = 8  # Anything deeper becomes a sibling at this depth.
MOST_WORDS_IN_LABEL = 6
INDENT_TOLERANCE = 1  # Numbers are often aligned on their right.

_AIDS_TRIAL_TOPIC = re.compile(rf"(?:{words.AIDS_TRIAL_TOPICS}):", re.IGNORECASE)
_PDQ_LABEL = re.compile(rf"(?:{words.PDQ_LABELS}):?")


@dataclass(slots=True)
class Node:
    block: Block
    section: Section
    heading: list[str] = field(default_factory=list)
    connective: str = ""  # A lone "OR" or "AND" that stood between it and its next sibling.
    children: list["Node"] = field(default_factory=list)


def depth_of(block: Block, path: list[Node], next_block: Block | None) -> int:
    """How many nodes of `path`, the open items from the outermost to the latest, are above the block."""
    return min(_depth_of(block, path, next_block), MAXIMUM_DEPTH - 1) if path else 0


def _depth_of(block: Block, path: list[Node], next_block: Block | None) -> int:
    if block.marker and block.marker.style == MARKDOWN_HEADING:
        return sum(_markdown_level(node.block) < _markdown_level(block) for node in path)
    latest = path[-1].block
    resumed = _depth_of_resumed_numbering(block, path)
    if _opens_list_under(latest, block) and resumed in (None, len(path) - 1) and not _returns(block, path):
        return len(path)
    if resumed is not None:
        return _leave_flattened_lists(block, path, resumed)
    if latest.marker and _is_deeper(block, latest):
        return len(path)
    if not block.marker and _qualifies_previous(block, latest, next_block):
        return len(path) if latest.marker or len(path) == 1 else len(path) - 1
    for depth in reversed(range(len(path))):
        other = path[depth].block
        if _look_alike(block, other):
            return _leave_flattened_lists(block, path, depth)
        if other.marker and _is_deeper(block, other):
            return depth + 1
    return _depth_of_new_style(block, path)


def _depth_of_resumed_numbering(block: Block, path: list[Node]) -> int | None:
    if block.marker is None:
        return None
    depths = [depth for depth, node in enumerate(path) if block.marker.follows(node.block.marker)]
    return min(reversed(depths), key=lambda depth: abs(path[depth].block.indent - block.indent), default=None)


def _opens_list_under(lead: Block, block: Block) -> bool:
    if _markdown_level(lead) <= 6:
        return True
    if not introduces_list(lead.text):
        return not lead.marker and _is_label(lead.text) and (bool(block.marker) or _is_deeper(block, lead))
    if not _look_alike(block, lead):
        is_new_topic = not block.marker and block.text.endswith(":") and not _is_deeper(block, lead)
        return not is_new_topic and (bool(block.marker) or lead.text.endswith(":") or _is_deeper(block, lead))
    if block.marker and block.marker.ordinal == 1:
        return True
    # From here on the indentation is lost, and only the lead's words show that a list follows.
    if block.text.endswith(":"):
        return bool(_AIDS_TRIAL_TOPIC.fullmatch(lead.text) or words.POINTS_TO_FOLLOWING.search(lead.text))
    return lead.text.endswith(":") or bool(re.search(r"(?i)\bof the following(?: \w+)?\W?$", lead.text[-40:]))


def _returns(block: Block, path: list[Node]) -> bool:
    """Whether the block steps back out to an earlier list."""
    if not block.marker or not _is_deeper(path[-1].block, block):
        return False
    return any(_look_alike(block, node.block) for node in path[:-1])


def _leave_flattened_lists(block: Block, path: list[Node], depth: int) -> int:
    """A list that looks just like its lead may have ended: then the block is the lead's sibling."""
    while depth and _is_flattened(path[depth - 1], block) and _ends_flattened_list(path[depth - 1], block):
        depth -= 1
    return depth


def _is_flattened(lead: Node, block: Block) -> bool:
    first = lead.children[0].block
    if _markdown_level(lead.block) <= 6:
        return False
    if not first.marker:
        return not _is_deeper(first, lead.block)
    has_own_numbers = first.marker.ordinal == 1
    return _look_alike(first, lead.block) and not has_own_numbers and _look_alike(block, lead.block)


def _ends_flattened_list(lead: Node, block: Block) -> bool:
    first, last, text = lead.children[0].block.text, lead.children[-1].block.text, block.text
    if _AIDS_TRIAL_TOPIC.fullmatch(lead.block.text):
        return not words.AIDS_TRIAL_RULING.match(text)
    if _PDQ_LABEL.fullmatch(text) and _PDQ_LABEL.fullmatch(lead.block.text):
        return True
    if lead.children[-1].connective or words.ENDS_WITH_CONNECTIVE.search(last[-8:]):
        return False
    if text.endswith(":") != first.endswith(":"):
        return True
    if first[0].islower() and first[:3].islower() and lead.block.text[0].isupper() and text[:2].istitle():
        return True
    if len(lead.children) > 1:
        before_last = lead.children[-2].block.text
        # "A; B; or C." is complete.
        if last.endswith(".") and before_last.endswith((";", ",", " or", " and")):
            return True
    if words.STANDS_ALONE.search(text) and not words.STANDS_ALONE.search(f"{lead.block.text} {first}"):
        return True
    # A requirement swallowed by a list of forbidden things would be turned into its opposite.
    forbids = lead.section == "exclusion" or words.FORBIDS.search(lead.block.text)
    return bool(forbids and words.IS_A_REQUIREMENT.search(text) and not words.IS_A_REQUIREMENT.search(first))


def _depth_of_new_style(block: Block, path: list[Node]) -> int:
    latest = path[-1].block
    under_headings = sum(_markdown_level(node.block) <= 6 for node in path)
    if not block.marker or (block.marker.ordinal or 1) > 1:
        return under_headings
    if not latest.marker:
        return len(path) - 1
    if _is_deeper(latest, block) and not block.marker.is_outline_number:
        return max(under_headings, len(path) - 1 if len(path) == 2 and not path[0].block.marker else 0)
    is_inner_style = block.marker.style not in (BULLET, "1.")
    return len(path) if is_inner_style or latest.marker.ordinal else len(path) - 1


def _qualifies_previous(block: Block, latest: Block, next_block: Block | None) -> bool:
    # A note after a list is about the whole list; one inside a list is about the item before it.
    is_inside_list = bool(latest.marker and next_block and _look_alike(next_block, latest))
    return bool(
        words.QUALIFIES_PREVIOUS.match(block.text) or (is_inside_list and words.NOTE.match(block.text))
    )


def _is_label(text: str) -> bool:
    return text.count(" ") < MOST_WORDS_IN_LABEL and not re.search(r"[\d.;,]", text)


def _is_deeper(block: Block, other: Block) -> bool:
    return block.indent > other.indent + INDENT_TOLERANCE


def _look_alike(block: Block, other: Block) -> bool:
    same_style = (block.marker and block.marker.style) == (other.marker and other.marker.style)
    return same_style and abs(block.indent - other.indent) <= INDENT_TOLERANCE


def _markdown_level(block: Block) -> int:
    """1 to 6 for a Markdown heading, and more for anything else."""
    is_heading = block.marker is not None and block.marker.style == MARKDOWN_HEADING
    return block.marker.ordinal or 1 if block.marker and is_heading else 7
