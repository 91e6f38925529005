"""Work out what each title means for the criteria under it, given the titles around it."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.blocks import Block
from textmed.criteria.segmenting.cohorts import EVERYONE, cohort_of
from textmed.criteria.segmenting.item import Section
from textmed.criteria.segmenting.markers import MARKDOWN_HEADING
from textmed.criteria.segmenting.titles import Kind, Title, read_title
from textmed.criteria.segmenting.words import words_of


@dataclass(frozen=True, slots=True)
class Scope:
    section: Section = "inclusion"
    stated: bool = False
    cohort: str | None = None
    later: bool = False


def section_titles(blocks: list[Block]) -> list[Title | None]:
    """For each block, the title that it is, if it opens a section."""
    titles: list[Title | None] = []
    next_opening: tuple[Block, Title] | None = None
    for block in reversed(blocks):
        title = read_title(block.text)
        if title and not title.rest and not (next_opening and _is_aside(block, title, *next_opening)):
            next_opening = block, title
            titles.append(title)
        else:
            titles.append(None)
    return titles[::-1]


def _is_aside(block: Block, title: Title, next_block: Block, next_title: Title) -> bool:
    """Whether this is "- Exclusions:" amid the inclusions, with the real exclusions still to come."""
    both_exclude = title.kind is next_title.kind is Kind.EXCLUSION
    is_listed = block.marker is not None and block.marker.style != MARKDOWN_HEADING
    return both_exclude and is_listed and not next_block.marker and "criteria" not in title.words.lower()


class TitleScopes:
    def __init__(self, titles: list[Title]) -> None:
        paired = [title for title in titles if title.kind in (Kind.INCLUSION, Kind.EXCLUSION)]
        alternate = all(first.kind is not second.kind for first, second in pairwise(paired))
        inclusions = [title for title in paired if title.kind is Kind.INCLUSION]
        # In inclusion, exclusion, inclusion, exclusion, each pair is for one group.
        self._comes_in_pairs = alternate and len(inclusions) > 1 and paired[0].kind is Kind.INCLUSION
        wordings = Counter(tuple(words_of(title.qualifier)) for title in inclusions)
        self._pairs_are_unnamed = self._comes_in_pairs and len(wordings) == 1
        # "Inclusion criteria at randomization", where there are no others, are the entry criteria.
        self._has_entry_title = any(
            title.kind is not Kind.AFTER_ENTRY and title.kind is not Kind.EXCLUSION and not _is_later(title)
            for title in titles
        )
        # "AD inclusion criteria" and "MCI inclusion criteria" are for two groups, whatever the words mean.
        labels = {cohort_of(title.qualifier, True) for title in inclusions if not _is_later(title)}
        self._qualifiers_name_groups = len(labels - {None, EVERYONE}) > 1
        self._pairs_entered = 0
        self._outer = Scope()  # From a heading above the titles: "Cohort A", "Randomization criteria".
        self._last_inclusion = Scope()
        self._pdq_titles_seen: set[str] = set()
        self._pdq_is_under_exclusion = False

    def enter_group(self, cohort: str | None) -> None:
        self._outer = Scope(cohort=cohort)

    def enter(self, title: Title, current: Scope, follows_heading: bool) -> Scope:
        if title.kind is Kind.PDQ:
            return self._enter_pdq(title, current, follows_heading)
        if title.kind is Kind.AFTER_ENTRY:
            excludes = re.search(words.AFTER_ENTRY_EXCLUDING, title.words, re.IGNORECASE | re.VERBOSE)
            return Scope("exclusion" if excludes else "inclusion", cohort=self._outer.cohort, later=True)
        if follows_heading and current.later:
            self._outer = replace(self._outer, later=True)
        cohort = cohort_of(title.qualifier, self._qualifiers_name_groups and not _is_later(title))
        later = self._outer.later or (self._has_entry_title and _is_later(title))
        if title.kind in (Kind.ELIGIBILITY, Kind.MIXED):
            if cohort is not None:
                self._outer = Scope(cohort=cohort)
            if follows_heading and current.section == "exclusion" and cohort is None and not later:
                return current
            stated = title.kind is Kind.ELIGIBILITY and not later
            return Scope("inclusion", stated, self._outer.cohort, later)
        if cohort is None or (self._outer.cohort and cohort in words.GENERIC_PEOPLE):
            cohort = self._outer.cohort
        if title.kind is Kind.INCLUSION:
            self._pairs_entered += 1
            if self._pairs_are_unnamed and not self._outer.cohort and not later:
                cohort = f"set {self._pairs_entered}"
            self._last_inclusion = Scope("inclusion", not later, cohort, later)
            return self._last_inclusion
        if self._comes_in_pairs and cohort is None:
            cohort = self._last_inclusion.cohort
        later = later or (self._comes_in_pairs and self._last_inclusion.later)
        return Scope("exclusion", not later, cohort, later)

    def _enter_pdq(self, title: Title, current: Scope, follows_heading: bool) -> Scope:
        """These titles head inclusions, but some authors use them as topics among the exclusions too."""
        name = title.qualifier.lower()
        is_topic = follows_heading or name in self._pdq_titles_seen or not title.words.isupper()
        self._pdq_titles_seen.add(name)
        if current.section == "exclusion" and (is_topic or self._pdq_is_under_exclusion):
            self._pdq_is_under_exclusion = True
            return current
        return Scope("inclusion", True, "donor" if name.startswith("donor") else self._outer.cohort)


def _is_later(title: Title) -> bool:
    return is_about_later_stage(title.qualifier)


def is_about_later_stage(text: str) -> bool:
    return bool(words.MENTIONS_LATER_STAGE.search(text) and not words.MENTIONS_ENTRY.search(text))
