"""Reduces names and text to keys, so that the ways of writing one name compare equal."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from textmed.vocabulary.word_lists import word_list

# Stands for any punctuation that a name does not normally run across.
BREAK = ","
# A full stop after one or two letters shortens a word ("H. pylori", "St. John's") and breaks nothing.
TOKEN = re.compile(
    r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*(?:['’`´][sS](?![^\W_]))?"
    r"|[,;:()\[\]<>=≤≥+&%]|(?<=[^\W_]{3})\.(?!\d)"
)

_SIGNS = {"+": "positive", "&": "and", "%": "percent"}
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"[ao]e(?=[a-z]{2}|a$)", "e"),
        (r"(?<=[a-z]{3})our", "or"),
        (r"(?<=[a-z]{3})is(?=(?:e|ed|er|ing|ation)$)", "iz"),
        (r"(?<=[a-z]{2}[tb])re$", "er"),
        (r"sulph", "sulf"),
        (r"^leuc(?=[oe])", "leuk"),
    ]
]
_PLURALS = [
    (re.compile(pattern), singular)
    for pattern, singular in [
        (r"(?<=..)ies$", "y"),
        (r"(?<=...)oses$", "osis"),
        (r"(?:(?<=ss)|(?<=sh)|(?<=x)|(?<=[tn]ch)|(?<=[rnt]us))es$", ""),
        (r"(?<=..[^sui])s$", ""),
        (r"(?<=...)(?<!pneumoni)(?<!influenz)ae$", "a"),  # These two end the names of bacteria.
    ]
]
_UNORDERED_FILLER = frozenset({BREAK, "of"})


def _spelling(word: str) -> str:
    for pattern, replacement in _PLURALS:
        word, changed = pattern.subn(replacement, word)
        if changed:
            break
    for pattern, replacement in _BRITISH:
        word = pattern.sub(replacement, word)
    return word


@cache
def _equivalents() -> dict[str, str]:
    groups = [[_spelling(word) for word in entry.split("=")] for entry in word_list("equivalent")]
    return {word: group[0] for group in groups for word in group}


@lru_cache(maxsize=500_000)
def normal_word(token: str) -> str:
    """One token's normal form. It is empty for "the", which names may have or lack."""
    if not token[0].isalnum():
        return _SIGNS.get(token, BREAK)
    token = re.sub(r"['’`´][sS]$|(?<=[A-Z]{2})s$", "", token)
    word = token.casefold()
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    word = _spelling(word)
    return "" if word == "the" else _equivalents().get(word, word)


def normal_words(text: str) -> list[str]:
    words = (normal_word(token) for token in TOKEN.findall(text))
    return [word for word in words if word]


def name_key(name: str) -> str:
    return " ".join(normal_words(name)).strip(BREAK + " ")


def unordered_key(words: Iterable[str]) -> str:
    """Equal for "Neoplasms, Malignant, of the Lung" and "lung cancer"."""
    kept = content_words(words)
    if "malignant" in kept and kept & {"neoplasm", "cancer"}:
        kept = kept - {"malignant", "neoplasm"} | {"cancer"}
    return " ".join(sorted(kept))


def any_order(name: str) -> str:
    return unordered_key(normal_words(name))


@cache
def word_set(name: str) -> frozenset[str]:
    """A word list, as keys."""
    return frozenset(name_key(entry) for entry in word_list(name))


def content_words(words: Iterable[str]) -> frozenset[str]:
    return frozenset(words) - _UNORDERED_FILLER


def stem(word: str) -> str:
    return word[:7]


@lru_cache(maxsize=50_000)
def stems_of(words: frozenset[str]) -> frozenset[str]:
    return stems(words)


def stems(words: Iterable[str]) -> frozenset[str]:
    """Crude stems of the words that carry meaning, to tell whether two names are akin."""
    empty = word_set("empty")
    return frozenset(stem(word) for word in words if word != BREAK and word not in empty)


@cache
def stem_set(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in word_set(name))
