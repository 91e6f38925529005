"""A trial to a protocol: segment its text, read each criterion, then check them against each other."""

from collections.abc import Iterator

from textmed.criteria.abbreviations import TrialTagger
from textmed.criteria.consistency import reconcile
from textmed.criteria.lexing import tokenize
from textmed.criteria.lexing.tokens import HEADS, JOINS, T, Token, contains, trimmed
from textmed.criteria.reading.scope import Scope
from textmed.criteria.reading.sentences import read_sentences
from textmed.criteria.segmenting import Item, segment
from textmed.criteria.structured import structured_criteria
from textmed.criteria.tagger import DictionaryTagger, Tagger
from textmed.criteria.under_study import listed_conditions, spare_condition_under_study
from textmed.errors import InputError
from textmed.logic.build import ANYONE, NO_ONE, any_of, leaves
from textmed.logic.protocol import Criterion, Protocol
from textmed.logic.tree import Has, Node, Tense, Unread
from textmed.trials import Trial
from textmed.vocabulary import Vocabulary

# Far above any real criterion; a longer one is kept whole for a person to read.
MOST_CHARACTERS = 4000
MOST_CRITERIA = 1000


class CriteriaParser:
    def __init__(self, vocabulary: Vocabulary, tagger: Tagger | None = None) -> None:
        self._vocabulary = vocabulary
        self._tagger = tagger or DictionaryTagger(vocabulary)

    def parse(self, trial: Trial) -> Protocol:
        tagger = TrialTagger(self._tagger, trial, self._vocabulary)
        criteria = []
        mentions_controls = False
        try:
            items = segment(trial.eligibility)
        except InputError as error:
            raise InputError(error.cause, trial.id) from None
        if len(items) > MOST_CRITERIA:
            raise InputError(f"has {len(items):,} criteria, and the limit is {MOST_CRITERIA:,}", trial.id)
        for alternatives in _alternatives(items):
            tokens = [self._tokens(item, tagger) for item in alternatives]
            first = alternatives[0]
            mentions_controls |= first.section == "inclusion" and any(map(_mentions_cohort, tokens))
            logic = any_of(map(self._read, alternatives, tokens))
            text = "\n".join(line for item in alternatives for line in _lines(item))
            heading = " ".join(
                filter(None, (heading for item in alternatives for heading in _headings(item)))
            )
            criteria.append(Criterion(first.section, text, logic, cohort=first.cohort, heading=heading))
        if not criteria:
            criteria.append(
                Criterion("inclusion", trial.eligibility.strip(), Unread("no criteria are given"))
            )
        listed = listed_conditions(trial, self._vocabulary)
        criteria = spare_condition_under_study(criteria, listed, self._vocabulary)
        criteria = reconcile(criteria, mentions_controls, self._vocabulary)
        topic = any_of(Has(concept, Tense.EVER) for concept in listed) if listed else None
        return Protocol(trial.id, (*structured_criteria(trial), *criteria), trial.title, topic)

    def _tokens(self, item: Item, tagger: Tagger) -> list[Token]:
        if len(item.text) > MOST_CHARACTERS:
            return [Token(T.WORD, 0, len(item.text), item.text)]
        tokens = tokenize(item.text, tagger, self._vocabulary)
        if not item.children:
            return tokens
        entries = tuple(tuple(self._tokens(child, tagger)) for child in item.children)
        listed = Token(T.LIST, 0, len(item.text), item.text, entries)
        lead = trimmed(tokens, JOINS | {T.COLON, T.STOP})
        is_lead = item.text.rstrip().endswith(":") or contains(lead, T.FOLLOWING, T.INCLUDING, T.DEFINED)
        is_lead = is_lead or not (
            contains(lead, *HEADS) and contains(lead, T.QUANTITY, T.AGE, T.NOT, T.MODAL, T.PERMIT)
        )
        if is_lead:
            return [*lead, listed]
        # Under a whole statement, the entries are further sentences.
        return [*lead, *(token for entry in entries for token in (listed.retyped(T.STOP), *entry))]

    def _read(self, item: Item, tokens: list[Token]) -> Node:
        scope = Scope(self._vocabulary, read_sentences, wanted=item.section == "inclusion")
        whole = Token(T.WORD, 0, len(item.text), item.text)
        if item.later:
            return Unread(item.text)
        node = scope.read(trimmed(tokens))
        if node is None:
            return ANYONE if scope.wanted else NO_ONE
        names_a_finding = any(isinstance(leaf, Has) and wanted for leaf, wanted in leaves(node))
        if not item.section_stated and (
            not scope.wanted or (names_a_finding and not contains(tokens, T.MODAL))
        ):
            return scope.soften(node, [whole])  # It may belong to the other section.
        return node


def _alternatives(items: list[Item]) -> Iterator[list[Item]]:
    """Inclusion criteria that "or" joins across lines are one criterion."""
    group: list[Item] = []
    for item in items:
        joined = bool(group) and (
            any(map(_ends_in_or, (group[-1].text, _lines(group[-1])[-1])))
            or item.text.lower().startswith("or ")
        )
        if group and not (
            joined and item.section == group[-1].section == "inclusion" and item.cohort == group[-1].cohort
        ):
            yield group
            group = []
        group.append(item)
    if group:
        yield group


def _lines(item: Item) -> list[str]:
    nested = [line for child in item.children for line in _lines_as_entry(child)]
    return [item.text, *nested]


def _lines_as_entry(item: Item) -> list[str]:
    first, *rest = _lines(item)
    return [f"  - {first}", *(f"  {line}" for line in rest)]


def _headings(item: Item) -> list[str]:
    return [item.heading, *(heading for child in item.children for heading in _headings(child))]


def _mentions_cohort(tokens: list[Token]) -> bool:
    return any(token.type is T.COHORT and "control" in token.text.lower() for token in tokens)


def _ends_in_or(line: str) -> bool:
    return line.lower().rstrip(" ;,.").endswith((" or", "/or"))
