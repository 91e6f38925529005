"""Reads the ingredients and the route from the display of a drug or a vaccine."""

import difflib
import re
from collections.abc import Collection
from functools import cache
from itertools import pairwise

from textmed.vocabulary import landmarks
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.lexicon import Lexicon, Relation
from textmed.vocabulary.linking.phrases import first_of_kind, leftmost_longest
from textmed.vocabulary.linking.reading import Reading
from textmed.vocabulary.word_lists import word_list
from textmed.vocabulary.words import content_words, name_key, normal_words, word_set

# RxNorm parts the ingredients of a combination with a spaced slash.
_NEXT_INGREDIENT = re.compile(r" / | \+ ")
_STRENGTH_AFTER_NAME = re.compile(r"(?<=[A-Za-z]{5})(?=\d+ ?(?i:mg|mcg|g)\b)")
_STOPPED = re.compile(
    r"(?i)(?<!hand.)(?<!until )(?<!be )(?<!not )(?<!if )(?<!unless )"
    r"\b(?:stopped|discontinued|ceased|held|withheld|on hold|d/c'?e?d|dc'd|(?:no longer|not) taking)\b"
    r"|^(?:history of|hx of|h/o|prior|previous(?:ly on)?|former(?:ly on)?) "
    r"|\((?:d/c|past|completed|inactive)\)"
)
_LONGEST_VACCINE_TARGET = 4
_SHORTEST_TO_CORRECT = 9


@cache
def _dose_forms() -> list[tuple[str, re.Pattern[str]]]:
    routes = (entry.split("=", 1) for entry in word_list("routes"))
    return [(route, re.compile(rf"(?i)\b(?:{forms})s?\b")) for route, forms in routes]


def route_of(display: str) -> str | None:
    return next((route for route, forms in _dose_forms() if forms.search(display)), None)


def without_stop(display: str, reading: Reading) -> str:
    """A list of medicines often says only in words that one has been stopped."""
    text, count = _STOPPED.subn(" ", display)
    if count:
        reading.roles.add(landmarks.HISTORY)
    return text


def read_medicine(
    lexicon: Lexicon, display: str, reading: Reading, kinds: Collection[Kind] = (Kind.DRUG,)
) -> None:
    reading.route = route_of(display)
    words = normal_words(display)
    reading.words |= content_words(words) - content_words(word_set("dose_words"))
    if not word_set("line_care").isdisjoint(words):  # A heparin flush is no anticoagulation.
        reading.roles.add(landmarks.IRRELEVANT)
        return
    found: list[str] = []
    for part in _NEXT_INGREDIENT.split(_STRENGTH_AFTER_NAME.sub(" ", display)):
        ingredients = _ingredients(lexicon, part, kinds) or _misspelt(lexicon, part)
        found += ingredients
        if not ingredients:
            reading.unread |= content_words(
                w for w in normal_words(part) if w.isalpha() and w not in word_set("dose_words")
            )
    if not found and "vaccine" in words:
        read_vaccine(lexicon, display, reading)
    elif not found and not word_set("supplies").isdisjoint(words):
        reading.roles.add(landmarks.IRRELEVANT)
    reading.named += found + _combinations_of(lexicon, found)


def _ingredients(lexicon: Lexicon, text: str, kinds: Collection[Kind]) -> list[str]:
    found = leftmost_longest(lexicon, text, kinds)
    touching = set()
    for (left, _), (right, _) in pairwise(found):
        if text[left.end : right.start].isspace():
            touching |= {left, right}
    return [
        concept.id
        for mention, concept in found
        # The potassium of "losartan potassium" is no supplement.
        if not (mention in touching and name_key(text[mention.start : mention.end]) in word_set("salts"))
        and not re.match(r"(?i)[- ]free\b", text[mention.end :])
        and not re.search(r"(?i)\bnon[- ]$", text[: mention.start])
    ]


def _misspelt(lexicon: Lexicon, text: str) -> list[str]:
    """The drug whose long name is one slip away from the first word: "Simvistatin"."""
    word = next(iter(normal_words(text)), "")
    if len(word) < _SHORTEST_TO_CORRECT or not word.isalpha():
        return []
    query = "SELECT key, concepts FROM names WHERE key BETWEEN ? AND ? AND length(key) BETWEEN ? AND ?"
    names = dict(lexicon.store.rows(query, word[:3], word[:3] + "~", len(word) - 1, len(word) + 1))
    close = lexicon.concepts(
        id for key in difflib.get_close_matches(word, names, cutoff=0.9) for id in names[key].split()
    )
    drugs = {concept.id for concept in close if concept.kind is Kind.DRUG}
    return list(drugs) if len(drugs) == 1 else []


def _combinations_of(lexicon: Lexicon, ingredients: list[str]) -> list[str]:
    """The products that the ingredients make up, so that a criterion may name the brand."""
    if len(set(ingredients)) < 2:
        return []
    present = frozenset[str]().union(*map(lexicon.ancestors, ingredients))
    candidates = sorted({id for ingredient in ingredients for id in lexicon.descendants(ingredient)})
    return [
        id for id in candidates if (parts := lexicon.related(Relation.INGREDIENTS, id)) and parts <= present
    ]


def read_vaccine(lexicon: Lexicon, display: str, reading: Reading) -> None:
    """Immunization records name only what they protect against: "Hep B, adult"."""
    reading.words |= content_words(normal_words(display))
    words = re.findall(r"[^\W_]+", display)
    for start in range(len(words)):
        for end in range(min(start + _LONGEST_VACCINE_TARGET, len(words)), start, -1):
            name = " ".join(words[start:end])
            vaccine = first_of_kind(lexicon.lookup(f"{name} vaccine"), [Kind.DRUG])
            if vaccine and vaccine.recordable and vaccine.id != landmarks.VACCINE:
                reading.named.append(vaccine.id)
                break
    if display:
        reading.unread = frozenset() if reading.named else reading.words
        reading.narrower = True
        reading.categories.append(landmarks.VACCINE)
