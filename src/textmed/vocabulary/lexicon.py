"""Concepts, their names and their hierarchy, read from a store as they are asked for."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache, lru_cache
from re import Match
from typing import Any

from textmed.vocabulary.concepts import Concept, Course, Kind, Mention
from textmed.vocabulary.store import Store
from textmed.vocabulary.words import BREAK, TOKEN, name_key, normal_word, unordered_key, word_set

# A trie node maps the next word to a node, and this key to the name that ends there.
_NAME_ENDS = ""
_Node = dict[str, Any]


class Relation(StrEnum):
    ANCESTORS = "a"
    DESCENDANTS = "d"
    DOUBTFUL_ANCESTORS = "m"  # Where a clinician would hesitate.
    INGREDIENTS = "i"  # Of a combination product.
    DENIED_ANCESTORS = "x"  # What its name suggests and it is not: portal hypertension, hypertension.
    NAME_WORDS = "n"  # One entry for each name, its words joined by "+".
    ICD_REACH = "c"  # Holds the concept itself, where some ICD-10-CM code is certainly an instance of it.
    INITIALS = "s"  # Of a diagnosis's names, and of those of its everyday descendants.
    FAMILY_STEMS = "f"  # Stems that recur in the names of the descendants.


class Lexicon:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._concept = cache(self._read_concept)
        self.related = cache(self._read_related)
        self._names_starting = lru_cache(maxsize=200_000)(self._read_names_starting)

    def concept(self, id: str) -> Concept | None:
        return self._concept(id)

    def concepts(self, ids: Iterable[str]) -> tuple[Concept, ...]:
        return tuple(concept for id in ids if (concept := self._concept(id)))

    def ancestors(self, id: str) -> frozenset[str]:
        """Everything that the concept certainly is, itself included."""
        return self.related(Relation.ANCESTORS, id)

    def descendants(self, id: str) -> frozenset[str]:
        """Everything that certainly is the concept, itself included."""
        return self.related(Relation.DESCENDANTS, id)

    def most_specific(self, ids: Iterable[str]) -> tuple[str, ...]:
        distinct = dict.fromkeys(ids)
        implied = {ancestor for id in distinct for ancestor in self.ancestors(id) if ancestor != id}
        return tuple(id for id in distinct if id not in implied)

    def lookup(self, name: str) -> tuple[Concept, ...]:
        """The concepts that the whole string names, the likeliest first."""
        key = name_key(name)
        row = self.store.first("SELECT concepts, cased FROM names WHERE key = ?", key)
        if row is None:
            return self.lookup_unordered(key.split())
        ids, cased = row
        return self.concepts(ids.split()) if _is_spelt(name.strip(), cased) else ()

    def lookup_unordered(self, words: Iterable[str]) -> tuple[Concept, ...]:
        row = self.store.first("SELECT concepts FROM unordered_names WHERE key = ?", unordered_key(words))
        return self.concepts(row[0].split()) if row else ()

    def mentions(self, text: str) -> list[Mention]:
        """Every name in the text, overlapping ones too, by start and then by end."""
        tokens = [token for token in TOKEN.finditer(text) if normal_word(token[0])]
        words = [normal_word(token[0]) for token in tokens]
        words.append(" ")  # In no name, so every walk stops here.
        found = []
        for first, token in enumerate(tokens):
            node: _Node | None = self._names_starting(words[first])
            last = first
            while node:
                if name := node.get(_NAME_ENDS):
                    ids, cased = name
                    start, end = token.start(), _past_bracket(text, token.start(), tokens[last].end())
                    if not cased or (_is_spelt(text[start:end], cased) and not _is_shouted(tokens, first)):
                        found.append(Mention(start, end, self.concepts(ids)))
                last += 1
                node = node.get(words[last])
        return _without_false_friends(found)

    def _read_concept(self, id: str) -> Concept | None:
        row = self.store.first("SELECT * FROM concepts WHERE id = ?", id)
        if row is None:
            return None
        _, name, kind, course, usual_days, sex, is_class, mesh = row
        recordable = self.store.first("SELECT 1 FROM recordable WHERE id = ?", id) is not None
        mesh = id if id.startswith("MESH:") else mesh
        return Concept(
            id, name, Kind(kind), Course(course), usual_days, sex, recordable, bool(is_class), mesh
        )

    def _read_related(self, relation: Relation, id: str) -> frozenset[str]:
        rows = self.store.rows(
            "SELECT others FROM relatives WHERE relation = ? AND id = ?", relation.value, id
        )
        itself = [id] if relation in (Relation.ANCESTORS, Relation.DESCENDANTS) else []
        return frozenset(itself + [other for (others,) in rows for other in others.split()])

    def _read_names_starting(self, word: str) -> _Node:
        root: _Node = {}
        if word == BREAK:
            return root
        for key, ids, cased in self.store.rows(
            "SELECT * FROM names WHERE key >= ? AND key < ?", word, word + "!"
        ):
            node = root
            for following in key.split()[1:]:
                node = node.setdefault(following, {})
            node.setdefault(_NAME_ENDS, (ids.split(), cased))
        return root


def _past_bracket(text: str, start: int, end: int) -> int:
    """A name such as "Lp(a)" takes its closing bracket."""
    return end + (text[end : end + 1] == ")" and text.count("(", start, end) > text.count(")", start, end))


def _without_false_friends(found: list[Mention]) -> list[Mention]:
    """A name with no concepts hides those within it: "ST depression" is no depression."""
    for hiding in [mention for mention in found if not mention.concepts]:
        found = [mention for mention in found if mention.start < hiding.start or mention.end > hiding.end]
    return found


def _is_spelt(written: str, cased: str | None) -> bool:
    return not cased or any(written in (form, form + "s", form + "'s") for form in cased.split("|"))


def _is_shouted(tokens: list[Match[str]], position: int) -> bool:
    """Whether an ordinary word is in capitals for emphasis: "ALL PATIENTS", "meet ALL of the following"."""
    if normal_word(tokens[position][0]) not in word_set("ordinary"):
        return False
    following = tokens[position + 1][0] if position + 1 < len(tokens) else ""
    if following.isupper() and following.isalpha() and len(following) > 4:
        return True
    return tokens[position][0] == "ALL" and normal_word(following or ",") in word_set("after_all")
