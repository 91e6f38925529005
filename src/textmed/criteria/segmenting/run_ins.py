"""Split a paragraph whose titles, labels or list items have been run together."""

import re
from collections.abc import Iterator
from itertools import pairwise

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.blocks import Block
from textmed.criteria.segmenting.cohorts import cohort_of
from textmed.criteria.segmenting.markers import BULLET, MARKDOWN_HEADING, Marker, split_marker
from textmed.criteria.segmenting.preambles import LONGEST_PREAMBLE, announced_section, has_only_stock_words
from textmed.criteria.segmenting.titles import LONGEST_TITLE, Kind, Title, read_title

CHILD_INDENT = 4

_QUALIFIER = (
    "key|main|major|general|primary|additional|other|specific|subject|patient|participant|donor|study"
)
_TITLE_INSIDE = re.compile(
    rf"""(?<=[.;:)\ ])(?:(?=[A-Z])(?i:(?:the\ )?(?:(?:{_QUALIFIER}|recipient)\ ){{0,2}}))?
    (?i:(?P<keyword>{words.EXCLUSION}|{words.INCLUSION}|(?:{words.AFTER_ENTRY})(?=\ criteria)
        |criteria\ for\ (?:exclusion|inclusion))\b(?P<criteria>\ (?:{words.CRITERIA}))?)""",
    re.VERBOSE,
)
_PDQ_TITLE_INSIDE = re.compile(
    rf"(?<=\ )(?:--(?i:{words.PDQ_TITLE})\ ?--|(?=[A-Z]{{5}})(?i:{words.PDQ_TITLE}):)", re.VERBOSE
)
_SHORT_TITLE = re.compile(rf"(?:{words.SHORT_INCLUSION}|{words.SHORT_EXCLUSION})", re.IGNORECASE)
_SHORT_EXCLUSION_INSIDE = re.compile(rf"(?<= ){words.SHORT_EXCLUSION}(?=\.? ?:)", re.IGNORECASE)
_SENTENCE_START = re.compile(r"\. (?=[A-Z])")
_PDQ_LABEL = re.compile(rf"(?:^|(?<= ))(?:{words.PDQ_LABELS}):(?: |$)")
_AIDS_TRIAL_LABEL = re.compile(
    rf"(?:^|(?<=[.:] ))(?:{words.AIDS_TRIAL_TOPIC.pattern}|(?:Allowed|Excluded|Required)[\w ]{{0,50}}:)"
    r"(?: |$)"
)
_NUMBER_INSIDE = re.compile(r"(?<=[ :;])\(?(?:\d\d?(?:\.\d\d?)?|[a-zA-Z]|[ivx]{2,4})[.)](?= |[A-Z][a-z])")
_BULLET_INSIDE = re.compile(rf"[•●■➢►\uf0b7{words.INNER_BULLETS}](?! ?\d+\^)|(?<=[.;:] )[-*](?= ?[A-Za-z])")
_DASH_INSIDE = re.compile(r"(?<=[^\d ] )[-*](?= [A-Z])")


def separate(blocks: list[Block]) -> list[Block]:
    """The blocks again, with each title, label and list item in a block of its own."""
    separated: list[Block] = []
    is_pdq = False
    spelt_out: set[Kind] = set()
    for block in blocks:
        if block.is_aside:
            separated.append(block)
            continue
        for part in _split_at_titles(block):
            title = read_title(part.text)
            if title and not _SHORT_TITLE.match(title.words):
                spelt_out.add(title.kind)
            elif title and title.rest and title.kind in spelt_out:
                title = None  # Among the exclusions, "Excl: basal cell carcinoma" means "excluding".
            is_pdq = is_pdq or (title is not None and title.kind is Kind.PDQ)
            preamble = title.words if title else _leading_preamble(part.text)
            if preamble and (rest := part.text[len(preamble) :].strip()):
                separated.append(Block(part.indent, part.marker, preamble))
                marker, text = split_marker(rest)
                part = Block(part.indent + (CHILD_INDENT if part.marker else 0), marker, text)
            for piece in _split_at_labels(part, _PDQ_LABEL if is_pdq else _AIDS_TRIAL_LABEL):
                separated.extend(_split_list(piece))
    return [block for block in separated if block.text]


def _leading_preamble(text: str) -> str:
    if (colon := text.find(": ", 0, LONGEST_PREAMBLE)) < 0:
        return ""
    preamble = text[: colon + 1]
    is_preamble = len(preamble.split()) > 3 and has_only_stock_words(preamble) and announced_section(preamble)
    return preamble if is_preamble else ""


def _split_at_titles(block: Block) -> Iterator[Block]:
    text = block.text
    starts: set[int] = set()
    if words.MAY_HOLD_TITLE.search(text.lower(), 1):
        own_title = read_title(text)
        own_end = len(own_title.words) if own_title and not _has_run_into_title(block, own_title) else 1
        starts.update(found.start() for found in _TITLE_INSIDE.finditer(text, own_end) if _is_title(found))
    if _SHORT_TITLE.match(text) and (short := _SHORT_EXCLUSION_INSIDE.search(text)) and text[0] == "I":
        starts.add(short.start())
    if not block.marker and (":" in text or "--" in text):
        starts.update(found.start() for found in _PDQ_TITLE_INSIDE.finditer(text))
        sentences = (found.end() for found in _SENTENCE_START.finditer(text))
        starts.update(
            start for start in sentences if _leading_preamble(text[start : start + LONGEST_PREAMBLE])
        )
    bounds = [*sorted(starts), len(text)]
    yield Block(block.indent, block.marker, text[: bounds[0]].strip()) if starts else block
    # A title cut from the end of an item stands outside that item's list.
    yield from (Block(0, None, text[start:end].strip()) for start, end in pairwise(bounds))


def _has_run_into_title(block: Block, title: Title) -> bool:
    """Whether this is "- Age 18-30 Exclusion Criteria": a list's last entry, and the title after it."""
    is_listed = block.marker and block.marker.style != MARKDOWN_HEADING and not block.marker.is_outline_number
    is_plain = words.TITLE_QUALIFIERS.issuperset(words.words_of(title.qualifier))
    return (
        bool(is_listed) and title.kind is Kind.EXCLUSION and not is_plain and not cohort_of(title.qualifier)
    )


def _is_title(found: re.Match[str]) -> bool:
    text, start = found.string, found.start()
    before = text[max(0, start - LONGEST_TITLE) : start].rstrip()
    title = read_title(text[start : start + LONGEST_TITLE + 1])
    if title is None or before.count("(") > before.count(")"):
        return False
    has_colon = title.words.endswith(":")
    if before.endswith((".", ";")) and not before.lower().endswith(("e.g.", "i.e.", "cf.")):
        return has_colon or (
            found[0][0].isupper() and bool(found["criteria"] or len(title.words.split()) > 1)
        )
    last_word = "".join(words.words_of(before)[-1:])
    if last_word in words.WORDS_OF_MENTION or words.ENDS_MID_PHRASE.search(f" {last_word}"):
        return False
    if last_word in ("and", "or", "following", "other", "non", "inclusion") or has_only_stock_words(before):
        return False
    if has_colon and found["criteria"] and title.kind is Kind.EXCLUSION:
        return True
    is_capitalised = found["keyword"][0].isupper()
    ends_the_block = bool(found["criteria"]) and not title.rest and not title.qualifier
    return is_capitalised and (has_colon or ends_the_block or bool(found["criteria"] and found[0].isupper()))


def _split_at_labels(block: Block, label: re.Pattern[str]) -> Iterator[Block]:
    """Turn "Age: 18 and over Renal: ..." into labels, each with its own text beneath it."""
    labels = [] if block.marker or ":" not in block.text else list(label.finditer(block.text))
    if not labels:
        yield block
        return
    yield Block(block.indent, None, block.text[: labels[0].start()].strip())
    for found, end in zip(labels, [*(found.start() for found in labels[1:]), len(block.text)], strict=True):
        yield Block(block.indent, None, found[0].strip())
        marker, text = split_marker(block.text[found.end() : end].strip())
        yield Block(block.indent + CHILD_INDENT, marker, text)


def _split_list(block: Block, may_nest: bool = True) -> Iterator[Block]:
    text = block.text
    starts, are_siblings = _numbered_starts(block)
    if not starts:
        starts, are_siblings = _bulleted_starts(block)
    if not starts:
        yield block
        return
    parts = [Block(block.indent, block.marker, text[: starts[0]].strip())]
    for start, end in pairwise([*starts, len(text)]):
        marker, own_text = split_marker(text[start:end].strip(), _last_ordinal(parts[-1].marker))
        parts.append(Block(block.indent + (0 if are_siblings else CHILD_INDENT), marker, own_text))
    for part in parts:
        yield from _split_list(part, may_nest=False) if may_nest else [part]


def _numbered_starts(block: Block) -> tuple[list[int], bool]:
    """Where the items of a true sequence start, and whether it carries on from the block's own number."""
    text = block.text
    starts: list[int] = []
    last = block.marker
    are_siblings = True
    for found in _NUMBER_INSIDE.finditer(text):
        marker, rest = split_marker(text[found.start() : found.end() + 20], _last_ordinal(last))
        before = text[max(0, found.start() - 30) : found.start()].rstrip()
        if marker is None or not rest or before.rsplit(" ", 1)[-1].lower() in words.WORDS_BEFORE_A_NUMBER:
            continue
        if before.count("(") > before.count(")") and not found[0].startswith("("):
            continue
        after_break = before.endswith((".", ";", ":"))
        if marker.follows(last):
            after_connective = words.ENDS_WITH_CONNECTIVE.search(before) or before.endswith(",")
            if after_connective and re.search(r"\d,?(?: and| or)?$", before) and found[0][0].isdigit():
                continue  # "visits 1 and 2. Patients ..."
            is_unmistakable = not are_siblings or found[0].endswith(")")
            if after_break or rest[0].isupper() or after_connective or is_unmistakable:
                starts.append(found.start())
                last = marker
        elif marker.ordinal == 1 and after_break and len(starts) < (1 if are_siblings else 2):
            starts, last, are_siblings = [found.start()], marker, False
    return (starts if are_siblings or len(starts) > 1 else []), are_siblings


def _bulleted_starts(block: Block) -> tuple[list[int], bool]:
    text = block.text
    if text.isascii() and " -" not in text and " *" not in text:
        return [], False
    starts = [found.start() for found in _BULLET_INSIDE.finditer(text)]
    is_bulleted = block.marker is not None and block.marker.style == BULLET
    opens_after_colon = bool(starts) and text[: starts[0]].rstrip().endswith(":")
    dashes = [found.start() for found in _DASH_INSIDE.finditer(text)]
    if opens_after_colon or (is_bulleted and len(dashes) > 1):
        starts = sorted({*starts, *dashes})
    if len(starts) == 1 and text[starts[0]] in "-*":
        return [], False
    return starts, is_bulleted and not opens_after_colon


def _last_ordinal(marker: Marker | None) -> int:
    return (marker.ordinal or 0) if marker else 0
