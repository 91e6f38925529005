"""Finds the concepts that the words of a diagnosis or a procedure assert."""

import re
from collections.abc import Collection
from itertools import combinations

from textmed.vocabulary.concepts import Concept, Kind, Mention
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.linking.reading import Reading
from textmed.vocabulary.words import BREAK, content_words, normal_words, stems, word_set

_ASIDE = re.compile(r"\s*(\([^()]*\)|\[[^\]]*\])")
_ABSENT = re.compile(
    r"(?i)\b(without|w/o|except|excluding|other than|not|no|unspecified (as to|whether)|negative for)\b"
    r".*?(?=\bwith\b|$)"
)
_HEDGE = re.compile(r"(?i)\b(rule out|r/o|suspected|possible|probable|likely|concern for|family history)\b")
_MOST_WORDS_TO_COMBINE = 7


def first_of_kind(concepts: Collection[Concept], kinds: Collection[Kind]) -> Concept | None:
    return next((concept for concept in concepts if concept.kind in kinds), None)


def leftmost_longest(lexicon: Lexicon, text: str, kinds: Collection[Kind]) -> list[tuple[Mention, Concept]]:
    chosen: list[tuple[Mention, Concept]] = []
    for mention in sorted(lexicon.mentions(text), key=lambda mention: (mention.start, -mention.end)):
        concept = first_of_kind(mention.concepts, kinds)
        if concept and (not chosen or mention.start >= chosen[-1][0].end):
            chosen.append((mention, concept))
    return chosen


def asserted_part(text: str) -> str:
    """Drops asides, and whatever the text says is absent."""
    return _ABSENT.sub("", _ASIDE.sub("", text))


def named_whole(lexicon: Lexicon, text: str, kinds: Collection[Kind]) -> Concept | None:
    """The concept that the text names, but for words such as "left" and "unspecified"."""
    if concept := first_of_kind(lexicon.lookup(text), kinds):
        return concept
    words = normal_words(asserted_part(text))
    for ignored in (frozenset[str](), word_set("unspecific"), word_set("unspecific") | word_set("neutral")):
        if concept := first_of_kind(lexicon.lookup_unordered(w for w in words if w not in ignored), kinds):
            return concept
    return None


def read_phrase(
    lexicon: Lexicon, text: str, kinds: Collection[Kind], reading: Reading, *, and_means_or: bool = False
) -> None:
    """`and_means_or` is for ICD's titles, where "tibia and fibula" covers either bone."""
    asserted = asserted_part(text)
    words = normal_words(asserted)
    reading.words |= content_words(words)
    if concept := named_whole(lexicon, text, kinds):
        reading.named.append(concept.id)
        return
    alternatives = {"or", "versus", "and"} if and_means_or else {"or", "versus"}
    unread = set(words)
    for mention, concept in leftmost_longest(lexicon, asserted, kinds):
        before, after = normal_words(asserted[: mention.start]), normal_words(asserted[mention.end :])
        own = normal_words(asserted[mention.start : mention.end])
        if before and before[-1] in word_set("denying"):
            # "Non-ischemic cardiomyopathy" is still a cardiomyopathy.
            heads = lexicon.lookup_unordered(own[-1:]) if len(own) > 1 and before[-1] == "non" else ()
            reading.named += [head.id for head in heads if head.id in lexicon.ancestors(concept.id)]
            unread -= set(own[-1:])
            continue
        beside = [word for word in before if word != BREAK][-1:] + [word for word in after if word != BREAK][
            :1
        ]
        # In "asthma education" the name only modifies another noun.
        is_head = not after or not after[0].isalpha() or after[0] in _trailing_words()
        clause = _clause(before[::-1]) + _clause(after, across={"of"})
        if alternatives.isdisjoint(clause):
            # "Closed fracture of hip" is a closed fracture, and by its last word alone a hip fracture too.
            for head in lexicon.lookup_unordered(own[-1:]) if len(own) > 1 and is_head else ():
                if head.id in lexicon.ancestors(concept.id):
                    reading.named.append(_narrowest(lexicon, head, own[-1:], clause)[0].id)
            concept, added = _narrowest(lexicon, concept, own, clause)
            is_head |= bool(after) and after[0] in added
            own += added
        unread -= set(own)
        is_certain = (
            is_head and alternatives.isdisjoint(beside) and not _HEDGE.search(asserted[: mention.start])
        )
        (reading.named if is_certain else reading.possible).append(concept.id)
    unread -= word_set("neutral") | word_set("unspecific") | word_set("connectives") | word_set("empty")
    reading.unread |= content_words(unread)
    reading.narrower |= bool(reading.unread) or "other" in words


def _trailing_words() -> frozenset[str]:
    return word_set("trailing") | word_set("connectives") | word_set("neutral") | word_set("unspecific")


def _clause(words: list[str], across: Collection[str] = ()) -> list[str]:
    """The words up to the next one that starts another statement, as "due to" does."""
    for position, word in enumerate(words):
        if word in word_set("connectives") and word not in across:
            return words[: position + (word in ("and", "or"))] if position else []
    return words


def _narrowest(
    lexicon: Lexicon, concept: Concept, own: list[str], clause: list[str]
) -> tuple[Concept, list[str]]:
    """Adds words of the clause that make a narrower name: "osteoarthritis" with "knee"."""
    others = sorted({word for word in clause if stems([word])} - word_set("unspecific"))[
        :_MOST_WORDS_TO_COMBINE
    ]
    for size in (3, 2, 1):
        for added in combinations(others, size):
            for narrower in lexicon.lookup_unordered([*own, *added]):
                if concept.id in lexicon.ancestors(narrower.id):
                    return narrower, list(added)
    return concept, []
