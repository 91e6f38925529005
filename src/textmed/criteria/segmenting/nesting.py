"""Decide which item each block belongs under, from indentation, markers and colons."""

import re
from dataclasses import dataclass, field

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.blocks import Block
from textmed.criteria.segmenting.item import Section
from textmed.criteria.segmenting.markers import BULLET, MARKDOWN_HEADING
from textmed.criteria.segmenting.preambles import LONGEST_PREAMBLE, introduces_list

MAXIMUM_DEPTH = 8  # Anything deeper becomes a sibling at this depth.
MOST_WORDS_IN_LABEL = 6
INDENT_TOLERANCE = 1  # Numbers are often aligned on their right.

_BODY_LEVEL = 7  # Below the six levels of Markdown heading.
_PDQ_LABEL = re.compile(rf"(?:{words.PDQ_LABELS}):?")


@dataclass(slots=True)
class Node:
    block: Block
    section: Section
    heading: list[str] = field(default_factory=list)
    connective: str = ""  # A lone "OR" or "AND" that stood between it and its next sibling.
    remarks: list[tuple[str, str]] = field(default_factory=list)  # Notes: each one's mark, if any, and words.
    children: list["Node"] = field(default_factory=list)


def depth_of(block: Block, path: list[Node], next_block: Block | None) -> int:
    """How many nodes of `path`, the open items from the outermost to the latest, are above the block."""
    return min(_depth_of(block, path, next_block), MAXIMUM_DEPTH - 1) if path else 0


def _depth_of(block: Block, path: list[Node], next_block: Block | None) -> int:
    if block.marker and block.marker.style == MARKDOWN_HEADING:
        return sum(_markdown_level(node.block) < _markdown_level(block) for node in path)
    if block.text.endswith(":") and words.AIDS_TRIAL_TOPIC.fullmatch(path[0].block.text):
        # In these trials a label is often bulleted as if it were one more entry of the list before it.
        if words.AIDS_TRIAL_RULING.match(block.text):
            return 1
        if words.AIDS_TRIAL_TOPIC.fullmatch(block.text):
            return 0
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
    if _markdown_level(lead) < _BODY_LEVEL:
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
        return bool(
            words.AIDS_TRIAL_TOPIC.fullmatch(lead.text) or words.POINTS_TO_FOLLOWING.search(lead.text)
        )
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
    if _markdown_level(lead.block) < _BODY_LEVEL:
        return False
    if not first.marker:
        return not _is_deeper(first, lead.block)
    has_own_numbers = first.marker.ordinal == 1
    return _look_alike(first, lead.block) and not has_own_numbers and _look_alike(block, lead.block)


def _ends_flattened_list(lead: Node, block: Block) -> bool:
    lead_text, first = lead.block.text[-LONGEST_PREAMBLE:], lead.children[0].block.text[-LONGEST_PREAMBLE:]
    last, text = lead.children[-1].block.text, block.text
    if words.AIDS_TRIAL_TOPIC.fullmatch(lead_text):
        return not words.AIDS_TRIAL_RULING.match(text)
    if _PDQ_LABEL.fullmatch(text) and _PDQ_LABEL.fullmatch(lead_text):
        return True
    if lead.children[-1].connective or words.ENDS_WITH_CONNECTIVE.search(last[-8:]):
        return False
    if text.endswith(":") != first.endswith(":"):
        return True
    forbids = lead.section == "exclusion" or words.FORBIDS.search(lead_text)
    # An alternative cut off from its list would be demanded of everyone, so a choice ends reluctantly.
    is_choice = not forbids and words.OFFERS_A_CHOICE.search(lead_text)
    if is_choice and len(lead.children) == 1:
        return False
    is_lower_case = all(child.block.text[:3].islower() for child in (lead.children[0], lead.children[-1]))
    if is_lower_case and lead.block.text[0].isupper() and text[:2].istitle() and text[:2].isalpha():
        return True
    # "A; B; or C." is complete.
    before_last = lead.children[-2].block.text if len(lead.children) > 1 else ""
    if last.endswith(".") and before_last.endswith((";", ",", " or", " and")):
        return True
    stands_alone = words.NEVER_A_CHOICE if is_choice else words.STANDS_ALONE
    if stands_alone.search(text) and not words.STANDS_ALONE.search(f"{lead_text} {first}"):
        return True
    # A requirement swallowed by a list of forbidden things would be turned into its opposite.
    return bool(forbids and words.IS_A_REQUIREMENT.search(text) and not words.IS_A_REQUIREMENT.search(first))


def _depth_of_new_style(block: Block, path: list[Node]) -> int:
    latest = path[-1].block
    under_headings = sum(_markdown_level(node.block) < _BODY_LEVEL for node in path)
    if not block.marker or (block.marker.ordinal or 1) > 1:
        return under_headings
    if not latest.marker:
        return len(path) - 1
    if _is_deeper(latest, block) and not block.marker.is_outline_number:
        return max(under_headings, len(path) - 1 if len(path) == 2 and not path[0].block.marker else 0)
    is_inner_style = block.marker.style not in (BULLET, "1.")
    return len(path) if is_inner_style or latest.marker.ordinal else len(path) - 1


def _qualifies_previous(block: Block, latest: Block, next_block: Block | None) -> bool:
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
    if block.marker and block.marker.style == MARKDOWN_HEADING and block.marker.ordinal:
        return block.marker.ordinal
    return _BODY_LEVEL
