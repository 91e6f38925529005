"""Read the sentences that introduce a list, such as "Patients will be excluded if they have:"."""

import re

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.cohorts import names_a_group
from textmed.criteria.segmenting.item import Section
from textmed.criteria.segmenting.words import words_of

LONGEST_PREAMBLE = 300

_ALL_PREAMBLE_WORDS = words.PREAMBLE_FILLER | words.ANY_OF | words.NEGATIONS | words.EXCLUDING
_SENTENCE_END = re.compile(r"[a-z)][.;] +[A-Z]")


def introduces_list(text: str) -> bool:
    if text.endswith(":"):
        return True
    last_sentence = text[-LONGEST_PREAMBLE:].rsplit(". ", 1)[-1]
    # With a colon inside, the list has been given on the same line.
    if ": " in last_sentence:
        return False
    return bool(words.POINTS_TO_FOLLOWING.search(last_sentence) or words.ENDS_AS_LEAD.search(text[-20:]))


def announced_section(text: str) -> Section | None:
    """The section that a preamble opens, if it says in one plain sentence who is left out or let in."""
    if len(text) > LONGEST_PREAMBLE or _SENTENCE_END.search(text) or words.HAS_A_TWIST.search(text):
        return None
    tokens = set(words_of(text))
    not_admitted = words.NOT_ADMITTED if has_only_stock_words(text) else words.NOT_ADMITTED_TO_THE_TRIAL
    if not_admitted.search(text) or words.NAMES_EXCLUSION_LIST.search(text):
        return "exclusion"
    if words.ADMITS.search(text) and not tokens & (words.NEGATIONS | words.EXCLUDING):
        return "inclusion"
    return None


def has_only_stock_words(text: str) -> bool:
    return len(text) <= LONGEST_PREAMBLE and _ALL_PREAMBLE_WORDS.issuperset(words_of(text))


def only_restates(text: str, section: Section) -> bool:
    """Whether a preamble says no more than the section's title does."""
    if not has_only_stock_words(text) or words.HAS_A_TWIST.search(text):
        return False
    tokens = set(words_of(text))
    if section == "inclusion":
        return not tokens & (words.ANY_OF | words.NEGATIONS | words.EXCLUDING)
    if re.search(r"(?i)\b(?:all|each) (?:of|the|these|following)\b|\bnot (?:be )?exclu", text):
        return False
    # Under exclusions, "are eligible if" and "must have" turn the list around.
    is_negative = bool(tokens & (words.NEGATIONS | words.EXCLUDING))
    return is_negative or not tokens & (words.ADMITTING | {"must", "required", "allowed", "permitted"})


def group_of_preamble(text: str) -> str | None:
    """The "Mothers" of "Mothers may be eligible for this study if they:", where the rest is stock words."""
    found = words.SUBJECT_OF_PREAMBLE.match(text) if len(text) <= LONGEST_PREAMBLE else None
    if found and names_a_group(found["subject"]) and has_only_stock_words(text[found.end() :]):
        return found["subject"] if announced_section(text) else None
    return None


def is_one_excluding_sentence(text: str) -> bool:
    """Whether the text is "Patients will be excluded if ..." and nothing else."""
    return bool(words.OPENS_WITH_EXCLUSION.match(text)) and not _SENTENCE_END.search(text)
