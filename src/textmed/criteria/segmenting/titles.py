"""Recognise the titles of sections, such as "Key exclusion criteria for donors:"."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.cohorts import names_a_group
from textmed.criteria.segmenting.words import words_of

LONGEST_TITLE = 200
LATEST_KEYWORD = 100
MOST_WORDS_BEFORE_KEYWORD = 8
MOST_WORDS_AFTER_KEYWORD = 14


class Kind(Enum):
    INCLUSION = auto()
    EXCLUSION = auto()
    ELIGIBILITY = auto()  # "Entry criteria": inclusions, as a rule.
    MIXED = auto()  # "Inclusion and exclusion criteria".
    AFTER_ENTRY = auto()  # "Withdrawal criteria".
    PDQ = auto()  # "PATIENT CHARACTERISTICS", in the National Cancer Institute's abstracts.


@dataclass(frozen=True, slots=True)
class Title:
    kind: Kind
    words: str
    qualifier: str  # Its words without the keyword: "Key for donors".
    rest: str  # What follows on the same line.


_EITHER = f"(?:{words.INCLUSION}|{words.EXCLUSION})"
_KEYWORD = re.compile(
    rf"""\b(?:(?:{words.CRITERIA})\ (?:for|of)\ (?:\w+\ ){{0,2}}?(?P<reversed>))?
    (?:(?P<MIXED>{_EITHER}(?:\ (?:{words.CRITERIA}))?\ ?(?:[/\\&]|and|or|and/or)\ ?{_EITHER})
        |(?P<EXCLUSION>{words.EXCLUSION}|^{words.SHORT_EXCLUSION})
        |(?P<INCLUSION>{words.INCLUSION}|^{words.SHORT_INCLUSION})
        |(?P<ELIGIBILITY>{words.ELIGIBILITY})|(?P<AFTER_ENTRY>{words.AFTER_ENTRY}))
    (?:(?:(?<=[cl])\.)?[- _]?(?P<criteria>{words.CRITERIA}|rules))?\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PDQ = re.compile(rf"-{{0,2}}(?P<name>{words.PDQ_TITLE})\ ?(?:--|:|$)\ ?", re.IGNORECASE | re.VERBOSE)
_BARE_AFTER = re.compile(r"(?i)\W*$|\W*(?:for|from|due|based|related)\b|\s*[-–(]")
_REMARK = re.compile(r" ?\([^()]{1,300}\) ?[:.]?(?=$| [A-Z1-])")


def read_title(text: str) -> Title | None:
    """The title that the text is or starts with. None where the criteria are only mentioned."""
    if pdq := _PDQ.match(text):
        return Title(Kind.PDQ, pdq[0].strip(), pdq["name"], text[pdq.end() :])
    return _read_title(text) if words.MAY_HOLD_TITLE.search(text[:LATEST_KEYWORD].lower()) else None


@lru_cache(maxsize=256)  # Each pass asks about the same blocks.
def _read_title(text: str) -> Title | None:
    keywords = list(_KEYWORD.finditer(text, 0, LONGEST_TITLE))
    # In "Randomization exclusion criteria" or "Eligibility: inclusion", the telling word comes second.
    telling = [found for found in keywords if found["INCLUSION"] or found["EXCLUSION"] or found["MIXED"]]
    for keyword in telling[:1] + keywords[:1]:
        if title := _title_around(keyword, text):
            return title
    return None


def _title_around(keyword: re.Match[str], text: str) -> Title | None:
    kind = next(kind for kind in Kind if kind is not Kind.PDQ and keyword[kind.name])
    before, after = text[: keyword.start()], text[keyword.end() :]
    names_criteria = keyword["criteria"] is not None or keyword["reversed"] is not None
    if kind is Kind.AFTER_ENTRY and not names_criteria:
        return None
    length = _length_after_keyword(after, names_criteria)
    if length is None:
        return None
    tail = after[:length]
    if not _can_precede_keyword(before, names_criteria, has_colon=tail.rstrip(")").endswith(":")):
        return None
    end = keyword.end() + length
    return Title(kind, text[:end].strip(), f"{before} {tail}".strip(), text[end:].strip())


def _can_precede_keyword(before: str, names_criteria: bool, has_colon: bool) -> bool:
    before = re.sub(r"(?i)^\W*(?:(?:list|summary) of )?", "", before)
    tokens = words_of(before)
    if len(tokens) > MOST_WORDS_BEFORE_KEYWORD or re.search(r"[a-z]{3}[.;] |[<>≤≥]|\([^)]*$", before):
        return False
    if tokens and tokens[-1] in ("at", "to", "of", "for", "on", "with", "in", "following"):
        return False
    if names_a_group(before):
        return has_colon or not words.WORDS_OF_MENTION.intersection(tokens)
    if words.WORDS_OF_MENTION.intersection(tokens):
        return False
    if all(token in words.TITLE_QUALIFIERS or token in words.PEOPLE for token in tokens):
        return True
    if re.search(r",|\bwith\b", before):
        return False  # A criterion that has run into the title.
    is_set_as_title = before.isupper() or before.istitle() or (len(tokens) <= 2 and before[0].isupper())
    return names_criteria and (has_colon or is_set_as_title) and "the" not in tokens[1:]


def _is_instruction(after: str) -> bool:
    """Whether all that follows the keyword is "(all must be NO)" or the like."""
    tokens = set(words_of(after[:LONGEST_TITLE]))
    is_set_off = bool(re.match(r" ?[(\[]| [-–—] |(?i: checklist)", after)) and len(after) < LONGEST_TITLE
    return is_set_off and tokens <= words.CHECKLIST_WORDS | words.PREAMBLE_FILLER | words.ANY_OF | {"none"}


def _length_after_keyword(after: str, names_criteria: bool) -> int | None:
    """How much of the text after the keyword belongs to the title; None if it shows that this is no title."""
    if not words_of(after[:LONGEST_TITLE]):
        return len(after)
    colon = re.search("[:：]", after[:LONGEST_TITLE])
    tail = after[: colon.start()] if colon else after
    tokens = words_of(tail[:LONGEST_TITLE])
    if colon and not tokens:
        rest = after[colon.end() :]
        return len(after) if names_a_group(rest) and len(rest.split()) <= 2 else colon.end()
    if names_criteria and (remark := _REMARK.match(after)):
        return remark.end()
    if not colon and _is_instruction(after):
        return len(after)
    is_short = len(tokens) <= MOST_WORDS_AFTER_KEYWORD
    is_plain = all(token in words.TITLE_QUALIFIERS or token in words.PREAMBLE_FILLER for token in tokens)
    verb = (
        words.OPENS_INLINE_LIST.match(after)
        if names_criteria or after[:8] in (" include", " are as ")
        else None
    )
    if not (names_criteria or verb):
        if colon and is_short and (_BARE_AFTER.match(tail) or names_a_group(tail)):
            return colon.end()
        dash = re.match(r" ?[-–—] ", after)
        return (
            len(after) if after.startswith(" for ") and names_a_group(tail) else dash.end() if dash else None
        )
    opens_qualifier = words.OPENS_QUALIFIER.match(tail) or names_a_group(tail)
    if colon and (is_plain or (is_short and (opens_qualifier or len(tokens) <= 4) and not verb)):
        return colon.end()
    if verb:
        return len(after) if is_plain else verb.end()
    is_mention = any(token in words.WORDS_OF_MENTION_AFTER_TITLE for token in tokens)
    if opens_qualifier and is_short and not is_mention:
        return len(after)
    # With neither colon nor line break, a capital, a dash or a number opens the first criterion.
    run_on = re.match(r" ?[.;] | ?[-–—] ?| (?=[A-Z•*]|\(?[1a][.)])", after)
    return run_on.end() if run_on else None
