"""Guesses at what a chart's abbreviations and slips of the keyboard stand for."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import islice, product
from string import ascii_lowercase

from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.lexicon import Relation
from textmed.vocabulary.store import Store
from textmed.vocabulary.word_lists import word_list
from textmed.vocabulary.words import normal_word, word_set

_SHORT_FORM = re.compile(r"[a-z0-9]{2,5}")
_CORRECTABLE = re.compile(r"\b([A-Za-z]{5,30})\b")
_MOST_RESPELLINGS = 8


def initials(name: str) -> set[str]:
    """With and without its small words: "sob" and "sb" for shortness of breath."""
    words = re.findall(r"[a-z0-9]+", " ".join(reversed(name.lower().replace("'s", "").split(","))))
    main = [word for word in words if word not in ("of", "the", "and", "with", "in", "to")]
    forms = {"".join(word[0] for word in each) for each in (words, main)}
    return set(filter(_SHORT_FORM.fullmatch, forms))


@lru_cache(maxsize=50_000)
def abbreviations(display: str, unread: frozenset[str]) -> frozenset[str]:
    """The unread words that are in capitals, or are all that is unread of a short display."""
    tokens = re.findall(r"[A-Za-z0-9]+", re.sub(r"(?<=\b[A-Za-z])\.", "", display))
    is_terse = len(unread) == 1 and len(tokens) <= 3
    dotted = {"".join(letters).lower() for letters in re.findall(r"\b(\w)\.(\w)\b\.?(\w\b)?", display)}
    plain = {
        token.lower() for token in tokens if (token.isupper() or is_terse) and normal_word(token) in unread
    }
    return frozenset(filter(_SHORT_FORM.fullmatch, plain | (dotted if unread else set())))


class Speller:
    def __init__(self, store: Store) -> None:
        self._store = store

    def respellings(self, text: str, unread: Collection[str]) -> Iterator[str]:
        """The text with each unread and unknown word changed to a diagnosis's word that is one edit away."""
        parts = _CORRECTABLE.split(text)
        choices = [
            (position % 2 and normal_word(part) in unread and self._near(part)) or [part]
            for position, part in enumerate(parts)
        ]
        texts = map("".join, islice(product(*choices), _MOST_RESPELLINGS))
        return (respelt for respelt in texts if respelt != text)

    def _near(self, token: str) -> list[str]:
        word = normal_word(token)
        if word in self._known:
            return []
        return sorted(self._known.intersection([*_edits(word), *_edits(token.lower())]))

    @cached_property
    def _known(self) -> frozenset[str]:
        query = "SELECT others FROM relatives JOIN concepts USING (id) WHERE relation = ? AND kind IN (?, ?)"
        rows = self._store.rows(query, Relation.NAME_WORDS.value, Kind.CONDITION.value, Kind.SYMPTOM.value)
        words = {word for (names,) in rows for word in names.replace("+", " ").split()}
        equivalents = (word for entry in word_list("equivalent") for word in entry.split("="))
        return word_set("neutral").union(words, equivalents)


def _edits(word: str) -> Iterator[str]:
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
