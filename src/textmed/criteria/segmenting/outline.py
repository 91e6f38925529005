"""Walk the blocks in order, keeping track of the section and the cohort that each one is in."""

import re
from dataclasses import dataclass, replace

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.blocks import Block, blocks_of
from textmed.criteria.segmenting.cohorts import cohort_of, names_a_group, reconcile
from textmed.criteria.segmenting.item import Item
from textmed.criteria.segmenting.markers import MARKDOWN_HEADING
from textmed.criteria.segmenting.markup import plain_lines
from textmed.criteria.segmenting.nesting import INDENT_TOLERANCE, Node, depth_of
from textmed.criteria.segmenting.preambles import (
    announced_section,
    has_only_stock_words,
    introduces_list,
    is_one_excluding_sentence,
    only_restates,
)
from textmed.criteria.segmenting.run_ins import separate
from textmed.criteria.segmenting.scopes import Scope, TitleScopes
from textmed.criteria.segmenting.titles import Kind, Title, read_title
from textmed.errors import InputError

MAXIMUM_CHARACTERS = 1_000_000

_INLINE_LABEL = re.compile(r"([^:]{1,120}:) (.+)")


def segment(eligibility: str) -> list[Item]:
    """The criteria in source order. Every word but list markers is in some item's text or heading."""
    if len(eligibility) > MAXIMUM_CHARACTERS:
        raise InputError(
            f"the eligibility text has {len(eligibility):,} characters and the limit is {MAXIMUM_CHARACTERS:,};"
            " keep only the criteria"
        )
    return _Outline(separate(blocks_of(plain_lines(eligibility)))).items()


@dataclass(frozen=True, slots=True)
class _ListedLabel:
    """A cohort's label that is itself an entry of a list, and so ends where that list goes on."""

    block: Block
    cohort_before: str | None


class _Outline:
    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._titles = _section_titles(blocks)
        self._title_scopes = TitleScopes([title for title in self._titles if title])
        self._scope = Scope()
        self._title_block: Block | None = None
        self._listed_label: _ListedLabel | None = None
        self._roots: list[tuple[Node, Scope]] = []
        self._path: list[Node] = []
        self._heading: list[str] = []
        self._connective = ""
        # With "all of these ... OR all of these ...", even a plain preamble has to hold its list together.
        self._has_alternative_lists = any(
            block.text.lower() == "or" and after.text.endswith(":")
            for block, after in zip(blocks, blocks[1:], strict=False)
        )
        for index in range(len(blocks)):
            self._read(index)

    def items(self) -> list[Item]:
        self._drop_connective()
        if not self._roots:
            text = " ".join(self._heading)
            return [Item("inclusion", text, section_stated=False)] if text else []
        self._roots[-1][0].heading.extend(self._heading)
        scopes = [scope for _, scope in self._roots]
        cohorts = reconcile(
            {scope.cohort for scope in scopes if scope.cohort},
            {scope.cohort for scope in scopes if scope.cohort and scope.section == "inclusion"},
        )
        return [
            _item(node, replace(scope, cohort=cohorts.get(scope.cohort or ""))) for node, scope in self._roots
        ]

    def _read(self, index: int) -> None:
        block = self._blocks[index]
        following = self._blocks[index + 1] if index + 1 < len(self._blocks) else None
        if title := self._titles[index]:
            self._scope = self._title_scopes.enter(title, self._scope, follows_heading=bool(self._heading))
            self._title_block, self._listed_label = block, None
            self._add_heading(block.text)
        elif words.LONE_CONNECTIVE.fullmatch(block.text) and self._path and not self._connective:
            self._connective = block.text
        elif following and self._titles[index + 1] and self._names_the_next_sections(block):
            self._title_scopes.enter_group(cohort_of(block.text) or " ".join(words.words_of(block.text)))
            self._add_heading(block.text)
        elif self._starts_another_chapter(block):
            self._scope = Scope(later=True)
            self._add_heading(block.text)
        else:
            self._read_content(block, following)

    def _read_content(self, block: Block, following: Block | None) -> None:
        depth = depth_of(block, self._path, following)
        self._leave_listed_label(block)
        # A paragraph of its own can end a list that has lost its indentation; a list entry cannot.
        stands_free = depth == 0 or (
            not block.marker and block.indent <= self._path[0].block.indent and len(self._path) > 1
        )
        if stands_free and following and self._read_preamble(block, following):
            return
        if (stands_free or not block.marker) and following and self._read_cohort_label(block, following):
            return
        scope = self._scope
        if stands_free and (inline := _INLINE_LABEL.fullmatch(block.text)) and _is_inline_cohort(inline[1]):
            scope = replace(scope, cohort=cohort_of(inline[1]))
            self._scope = self._scope if block.marker else scope
            self._add_heading(inline[1])
            block, depth = replace(block, text=inline[2]), 0
        if depth == 0:
            scope = self._scope_of_root(block, scope)
        self._add_node(block, depth, scope)

    def _read_preamble(self, block: Block, following: Block) -> bool:
        text = block.text
        if not has_only_stock_words(text) or not (introduces_list(text) or text.lower() == "criteria"):
            return False
        section = self._scope.section
        announced = announced_section(text)
        owns_nested_list = block.marker is not None and following.indent > block.indent + INDENT_TOLERANCE
        is_within_list = (
            bool(self._roots) and not self._heading and (owns_nested_list or len(text.split()) < 3)
        )
        if announced and announced != section:
            # Among exclusions, "Patients are eligible if:" brings in exceptions.
            is_exception = announced == "inclusion" and (
                block.marker or not re.search("(?i)study|trial|inclusion", text)
            )
            if is_exception or (is_within_list and (block.marker or self._is_in_aids_trial_topic())):
                return False
            section = announced
        elif self._connective or self._has_alternative_lists or (is_within_list and "existing" not in text):
            return False
        elif self._path and (
            block.marker or words.ENDS_WITH_CONNECTIVE.search(self._path[-1].block.text[-8:])
        ):
            return False
        if announced:
            self._scope = replace(self._scope, section=section, stated=not self._scope.later)
        if not only_restates(text, section):
            self._path = []
            self._add_node(block, 0, self._scope)
        else:
            self._add_heading(text)
        return True

    def _read_cohort_label(self, block: Block, following: Block) -> bool:
        has_list = following.marker is not None and (not block.marker or following.indent > block.indent)
        if not (block.text.endswith(":") or has_list or block.text.isupper()) or not names_a_group(
            block.text
        ):
            return False
        if block.text.endswith(".") or (block.marker and not has_list and not block.text.endswith(":")):
            return False
        if block.marker and has_list:
            self._listed_label = _ListedLabel(block, self._scope.cohort)
        self._scope = replace(self._scope, cohort=cohort_of(block.text))
        self._add_heading(block.text)
        return True

    def _leave_listed_label(self, block: Block) -> None:
        label = self._listed_label
        if label and block.indent <= label.block.indent + INDENT_TOLERANCE:
            self._scope, self._listed_label = replace(self._scope, cohort=label.cohort_before), None

    def _scope_of_root(self, block: Block, scope: Scope) -> Scope:
        """A criterion that says "... are excluded:" is an exclusion wherever it stands."""
        if scope.section == "exclusion":
            return scope
        is_lead = introduces_list(block.text)
        title = read_title(block.text)
        excludes = (is_lead and announced_section(block.text) == "exclusion") or is_one_excluding_sentence(
            block.text
        )
        if not (excludes or (title and title.kind is Kind.EXCLUSION)):
            return scope
        if not block.marker:
            # The author may have moved on to exclusions for good.
            self._scope = replace(self._scope, stated=False)
        return replace(scope, section="exclusion", stated=not scope.later)

    def _names_the_next_sections(self, block: Block) -> bool:
        is_paragraph = not block.marker or block.marker.style == MARKDOWN_HEADING or not self._roots
        if not (is_paragraph or block.text.endswith(":")) or block.text.endswith("."):
            return False
        return names_a_group(block.text) and not (
            self._heading and self._roots == [] and self._scope.stated and block.marker
        )

    def _starts_another_chapter(self, block: Block) -> bool:
        """Whether this is "5.3 Lifestyle" after "5.2 Exclusion criteria", or the like in Markdown."""
        own, title = block.marker, self._title_block and self._title_block.marker
        if not own or not title or own.style != title.style or names_a_group(block.text):
            return False
        if own.style == MARKDOWN_HEADING:
            return (own.ordinal or 0) <= (title.ordinal or 0)
        is_after_other_items = (
            bool(self._path)
            and self._path[0].block.marker != own
            and not own.follows(self._path[0].block.marker)
        )
        return own.is_outline_number and own.follows(title) and is_after_other_items

    def _is_in_aids_trial_topic(self) -> bool:
        return bool(self._path and re.match(words.AIDS_TRIAL_TOPICS, self._path[0].block.text))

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
        if self._connective and self._path:
            self._path[min(depth, len(self._path) - 1)].connective = self._connective
            self._connective = ""
        self._drop_connective()
        node = Node(block, self._path[0].section if depth else scope.section, self._heading)
        self._heading = []
        if depth:
            self._path[depth - 1].children.append(node)
        else:
            self._roots.append((node, scope))
        self._path[depth:] = [node]


def _section_titles(blocks: list[Block]) -> list[Title | None]:
    """The title that each block is, if it opens a section."""
    titles = [read_title(block.text) for block in blocks]
    next_opening: tuple[Block, Title] | None = None
    for index in reversed(range(len(blocks))):
        block, title = blocks[index], titles[index]
        if title is None:
            continue
        if title.rest:
            titles[index] = None
        elif next_opening and _is_aside(block, title, *next_opening):
            titles[index] = None
        else:
            next_opening = block, title
    return titles


def _is_aside(block: Block, title: Title, next_block: Block, next_title: Title) -> bool:
    """Whether this is "- Exclusions:" amid the inclusions, with the real exclusions still to come."""
    both_exclude = title.kind is next_title.kind is Kind.EXCLUSION
    is_listed = block.marker is not None and block.marker.style != MARKDOWN_HEADING
    return both_exclude and is_listed and not next_block.marker and "criteria" not in title.words.lower()


def _is_inline_cohort(label: str) -> bool:
    return names_a_group(label) and cohort_of(label) is not None


def _item(node: Node, scope: Scope) -> Item:
    connective = words.LONE_CONNECTIVE.fullmatch(node.connective)
    return Item(
        section=scope.section,
        text=f"{node.block.text} {connective[1]}" if connective else node.block.text,
        children=tuple(_item(child, scope) for child in node.children),
        cohort=scope.cohort,
        heading=" ".join(node.heading),
        section_stated=scope.stated,
        later=scope.later,
    )
