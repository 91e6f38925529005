"""Find the words of a criterion that name concepts."""

import re
from collections.abc import Sequence
from typing import Protocol

from textmed.vocabulary import Mention, Vocabulary

_ABBREVIATION_INSIDE = re.compile(r"(?<=\w )[(\[][A-Z][A-Za-z\d-]{0,6}[A-Z\d][)\]](?= [a-z])")


class Tagger(Protocol):
    def tag(self, text: str) -> Sequence[Mention]:
        """Linked mentions. They may overlap: the reader keeps the longest that fits the sentence."""


class DictionaryTagger:
    """Tags every name that the vocabulary knows."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def tag(self, text: str) -> Sequence[Mention]:
        mentions = self._vocabulary.mentions(text)
        # Blanks keep the offsets: "cytomegalovirus (CMV) retinitis" is one name.
        plain = _ABBREVIATION_INSIDE.sub(lambda found: " " * len(found.group()), text)
        return mentions if plain == text else [*mentions, *self._vocabulary.mentions(plain)]
