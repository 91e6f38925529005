"""Walk the blocks in order, keeping track of the section and the cohort that each one is in."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.blocks import Block, blocks_of
from textmed.criteria.segmenting.cohorts import cohort_of, names_a_group, reconcile
from textmed.criteria.segmenting.footnotes import marks_in, split_footnote, with_sentence, without_mark
from textmed.criteria.segmenting.item import Item, Section
from textmed.criteria.segmenting.markers import MARKDOWN_HEADING
from textmed.criteria.segmenting.markup import plain_lines
from textmed.criteria.segmenting.nesting import INDENT_TOLERANCE, Node, depth_of
from textmed.criteria.segmenting.preambles import (
    announced_section,
    group_of_preamble,
    has_only_stock_words,
    introduces_list,
    is_one_excluding_sentence,
    only_restates,
)
from textmed.criteria.segmenting.run_ins import separate
from textmed.criteria.segmenting.scopes import Scope, TitleScopes, is_about_later_stage, section_titles
from textmed.criteria.segmenting.titles import Kind, read_title
from textmed.errors import InputError

MAXIMUM_CHARACTERS = 1_000_000

_INLINE_LABEL = re.compile(r"([^:]{1,120}:) (.+)")
_NAMES_THE_TRIAL = re.compile(r"(?i)study|trial|inclusion")


def segment(eligibility: str) -> list[Item]:
    """The criteria in source order. Every word but the list markers is in some item's text or heading."""
    if len(eligibility) > MAXIMUM_CHARACTERS:
        raise InputError(f"the criteria are longer than the limit of {MAXIMUM_CHARACTERS:,} characters")
    return _Outline(separate(blocks_of(plain_lines(eligibility)))).items()


@dataclass(frozen=True, slots=True)
class _ListedLabel:
    """A cohort's label that is itself an entry of a list, and so ends where that list goes on."""

    block: Block
    cohort_before: str | None


class _Outline:
    def __init__(self, all_blocks: list[Block]) -> None:
        blocks: list[Block] = []
        asides_before: defaultdict[int, list[str]] = defaultdict(list)
        for block in all_blocks:
            if block.is_aside:
                asides_before[len(blocks)].append(block.text)
            else:
                blocks.append(block)
        self._blocks = blocks
        self._titles = section_titles(blocks)
        self._title_scopes = TitleScopes([title for title in self._titles if title])
        self._scope = Scope()
        self._title_block: Block | None = None
        self._listed_label: _ListedLabel | None = None
        self._roots: list[tuple[Node, Scope]] = []
        self._path: list[Node] = []  # The open items, from the outermost to the latest.
        self._heading: list[str] = []  # Waiting for the next item.
        self._connective = ""  # Likewise.
        self._asides: list[str] = []  # Likewise, but unlike a heading they close no list.
        self._awaiting_footnote: defaultdict[str, list[Node]] = defaultdict(list)
        self._is_after_aids_trial_topic = False
        # In "all of these ... OR all of these ...", even a plain preamble has to hold its list together.
        self._has_alternative_lists = any(
            block.text.lower() == "or" and after.text.endswith(":") and not names_a_group(after.text)
            for block, after in pairwise(blocks)
        )
        for index in range(len(blocks)):
            self._asides += asides_before[index]
            self._read(index)
        self._asides += asides_before[len(blocks)]

    def items(self) -> list[Item]:
        self._drop_connective()
        if not self._roots:
            text, asides = " ".join(self._heading), " ".join(self._asides)
            if text:
                return [Item("inclusion", text, heading=asides, section_stated=False)]
            return [Item("inclusion", asides, section_stated=False, later=True)] if asides else []
        self._roots[-1][0].heading.extend(self._heading + self._asides)
        cohorts = reconcile(
            {scope.cohort for _, scope in self._roots if scope.section == "inclusion"},
            {scope.cohort for _, scope in self._roots if scope.section == "exclusion"},
        )
        return [_item(node, scope, cohorts.get(scope.cohort or "")) for node, scope in self._roots]

    def _read(self, index: int) -> None:
        block = self._blocks[index]
        following = self._blocks[index + 1] if index + 1 < len(self._blocks) else None
        precedes_title = following is not None and self._titles[index + 1] is not None
        if title := self._titles[index]:
            self._scope = self._title_scopes.enter(title, self._scope, follows_heading=bool(self._heading))
            self._title_block, self._listed_label, self._is_after_aids_trial_topic = block, None, False
            self._add_heading(block.text)
        elif words.LONE_CONNECTIVE.fullmatch(block.text) and self._path and not self._connective:
            self._connective = block.text
        elif precedes_title and self._names_the_next_sections(block):
            self._title_scopes.enter_group(cohort_of(block.text, any_words_name_one=True))
            self._add_heading(block.text)
        elif self._starts_another_chapter(block):
            self._scope = Scope(later=True)
            self._add_heading(block.text)
        elif (precedes_title and _is_markdown_heading(block)) or _is_template_topic(block):
            self._add_heading(block.text)
        elif not self._read_footnote(block):
            self._read_content(block, following)

    def _read_footnote(self, block: Block) -> bool:
        mark, text = split_footnote(block.text)
        carriers = [] if block.marker or text.endswith(":") else self._awaiting_footnote.pop(mark, [])
        for node in carriers:
            node.remarks.append((mark, text))
        return bool(carriers)

    def _is_closing_note(self, block: Block, depth: int) -> bool:
        """Whether this is a note that would stand alone, so that its exception would be lost."""
        is_note = not block.marker and words.NOTE.match(block.text) and not block.text.endswith(":")
        if words.MORE_CRITERIA_APPLY.search(block.text[:80]):
            return False
        return bool(is_note) and depth < len(self._path) and not self._connective

    def _read_content(self, block: Block, following: Block | None) -> None:
        depth = depth_of(block, self._path, following)
        if self._is_closing_note(block, depth):
            self._path[-1].remarks.append(("", block.text))
            return
        self._leave_listed_label(block)
        # A paragraph of its own can end a list that has lost its indentation; a list entry cannot.
        stands_free = depth == 0 or (
            not block.marker and block.indent <= self._path[0].block.indent and len(self._path) > 1
        )
        if following and (stands_free or not block.marker) and self._read_cohort_label(block, following):
            return
        if following and stands_free and self._read_preamble(block, following):
            return
        scope = self._scope
        inline = _INLINE_LABEL.fullmatch(block.text) if stands_free else None
        if inline and names_a_group(inline[1]) and (cohort := cohort_of(inline[1])) is not None:
            scope = replace(scope, cohort=cohort)
            self._scope = self._scope if block.marker else scope
            self._add_heading(inline[1])
            block, depth = replace(block, text=inline[2]), 0
        if depth == 0:
            scope = self._scope_of_root(block, scope)
        self._add_node(block, depth, scope)

    def _read_cohort_label(self, block: Block, following: Block) -> bool:
        text = block.text
        has_list = _is_markdown_heading(block) or (
            following.marker is not None and (not block.marker or following.indent > block.indent)
        )
        is_set_as_label = text.endswith(":") or has_list or (text.isupper() and not block.marker)
        if not is_set_as_label or text.endswith(".") or not names_a_group(text):
            return False
        if block.marker and has_list and not _is_markdown_heading(block):
            self._listed_label = _ListedLabel(block, self._scope.cohort)
        self._scope = replace(self._scope, cohort=cohort_of(text))
        self._add_heading(text)
        return True

    def _leave_listed_label(self, block: Block) -> None:
        label = self._listed_label
        if label and block.indent <= label.block.indent + INDENT_TOLERANCE:
            self._scope, self._listed_label = replace(self._scope, cohort=label.cohort_before), None

    def _read_preamble(self, block: Block, following: Block) -> bool:
        """Take in a sentence of stock words that introduces a list, if it governs a whole section."""
        text = block.text
        if not introduces_list(text):
            return False
        group = None if block.marker or has_only_stock_words(text) else group_of_preamble(text)
        stock_words = text.replace(group, "patients", 1) if group else text
        if not has_only_stock_words(stock_words):
            return False
        announced = announced_section(text)
        if self._is_local_preamble(block, following, announced):
            return False
        if announced:
            cohort = cohort_of(group) if group else self._scope.cohort
            self._scope = replace(self._scope, section=announced, stated=not self._scope.later, cohort=cohort)
            self._is_after_aids_trial_topic = False
        if only_restates(stock_words, self._scope.section):
            self._add_heading(text)
        else:
            self._add_node(block, 0, self._scope_of_root(block, self._scope))
        return True

    def _is_local_preamble(self, block: Block, following: Block, announced: Section | None) -> bool:
        """Whether a preamble is one criterion among others, and so leaves the section as it is."""
        owns_nested_list = block.marker is not None and following.indent > block.indent + INDENT_TOLERANCE
        is_mid_list = bool(self._path)
        if announced == "inclusion" and self._scope.section == "exclusion":
            # "Patients are eligible if:" brings in exceptions there.
            return block.marker is not None or not _NAMES_THE_TRIAL.search(block.text)
        if announced == "exclusion" and self._scope.section == "inclusion":
            is_ruling = self._is_after_aids_trial_topic and words.AIDS_TRIAL_RULING.match(block.text)
            return bool(is_ruling or (is_mid_list and owns_nested_list))
        if self._connective or self._has_alternative_lists:
            return True
        if not is_mid_list:
            return False
        is_joined = words.ENDS_WITH_CONNECTIVE.search(self._path[-1].block.text[-8:])
        return bool(block.marker or is_joined or len(block.text.split()) < 3)

    def _scope_of_root(self, block: Block, scope: Scope) -> Scope:
        """The scope of one criterion whose own words go against, or cast doubt on, its section."""
        text = block.text
        announced = announced_section(text) if introduces_list(text) else None
        if announced and self._path and is_about_later_stage(text):
            return replace(scope, section=announced, stated=False, later=True)
        if words.AIDS_TRIAL_TOPIC.fullmatch(text):
            self._is_after_aids_trial_topic = True
            return scope
        if scope.section == "exclusion":
            # Old AIDS trials often end with their inclusions, after the exclusions and with no heading.
            is_stray = self._is_after_aids_trial_topic and not words.NOT_ADMITTED.search(text)
            admits = announced == "inclusion" and not block.marker
            return replace(scope, stated=False) if is_stray or admits else scope
        title = read_title(text)
        is_aside = title is not None and title.kind is Kind.EXCLUSION
        if not (announced == "exclusion" or is_aside or is_one_excluding_sentence(text)):
            return scope
        if not block.marker:
            # The author may have moved on to exclusions for good.
            self._scope = replace(self._scope, stated=False)
        return replace(scope, section="exclusion", stated=not scope.later)

    def _names_the_next_sections(self, block: Block) -> bool:
        """Whether the block before a title is a group's name, and not a last criterion such as "Smokers"."""
        is_in_section = self._title_block is not None
        is_set_as_label = block.text.endswith(":") or _is_markdown_heading(block) or not is_in_section
        follows_a_list = not block.marker and any(node.block.marker for node in self._path)
        is_label = (is_set_as_label or follows_a_list) and not block.text.endswith(".")
        return is_label and names_a_group(block.text)

    def _starts_another_chapter(self, block: Block) -> bool:
        """Whether this is "5.3 Lifestyle" after "5.2 Exclusion criteria", or the like in Markdown."""
        own, title = block.marker, self._title_block.marker if self._title_block else None
        if not own or not title or own.style != title.style:
            return False
        if own.style == MARKDOWN_HEADING:
            return (own.ordinal or 0) <= (title.ordinal or 0) and not names_a_group(block.text)
        # Where the criteria themselves are numbered 5.3, 5.4 and so on, there are no chapters.
        latest = self._path[0].block.marker if self._path else own
        return own.is_outline_number and own.follows(title) and (not latest or latest.style != own.style)

    def _add_heading(self, text: str) -> None:
        self._drop_connective()
        self._heading.append(text)
        self._path = []

    def _drop_connective(self) -> None:
        """Before a heading, a lone "OR" joins no two items."""
        if self._connective:
            self._heading.append(self._connective)
            self._connective = ""

    def _add_node(self, block: Block, depth: int, scope: Scope) -> None:
        if self._connective:
            self._path[min(depth, len(self._path) - 1)].connective = self._connective
            self._connective = ""
        node = Node(block, self._path[0].section if depth else scope.section, self._heading + self._asides)
        self._heading, self._asides = [], []
        for mark in marks_in(block.text):
            self._awaiting_footnote[mark].append(node)
        if depth:
            self._path[depth - 1].children.append(node)
        else:
            self._roots.append((node, scope))
        self._path[depth:] = [node]


def _is_markdown_heading(block: Block) -> bool:
    return block.marker is not None and block.marker.style == MARKDOWN_HEADING


def _is_template_topic(block: Block) -> bool:
    is_listed = block.marker is not None and not _is_markdown_heading(block)
    return not is_listed and bool(words.TEMPLATE_TOPIC.fullmatch(block.text))


def _item(node: Node, scope: Scope, cohort: str | None) -> Item:
    connective = words.LONE_CONNECTIVE.fullmatch(node.connective)
    text = node.block.text
    for mark, _ in node.remarks:
        text = without_mark(text, mark) if mark else text
    for _, remark in node.remarks:
        text = with_sentence(text, remark)
    return Item(
        section=scope.section,
        text=f"{text} {connective[1]}" if connective else text,
        children=tuple(_item(child, scope, cohort) for child in node.children),
        cohort=cohort,
        heading=" ".join(node.heading),
        section_stated=scope.stated,
        later=scope.later,
    )
