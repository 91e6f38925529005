"""Find the words of a criterion that name concepts."""

from collections.abc import Sequence
from typing import Protocol

from textmed.vocabulary import Mention, Vocabulary


class Tagger(Protocol):
    def tag(self, text: str) -> Sequence[Mention]:
        """Linked mentions. They may overlap: the reader keeps the longest that fits the sentence."""


class DictionaryTagger:
    """Tags every name that the vocabulary knows."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def tag(self, text: str) -> Sequence[Mention]:
        return self._vocabulary.mentions(text)
