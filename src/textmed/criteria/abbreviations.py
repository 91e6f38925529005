"""Abbreviations that only their trial explains: "AD" in a trial of Alzheimer's disease."""

import re
from collections.abc import Sequence

from textmed.criteria.tagger import Tagger
from textmed.trials import Trial
from textmed.vocabulary import Concept, Kind, Mention, Vocabulary

_CAPITALS = re.compile(r"\b[A-Z]{2,6}\b")
_DEFINITION = re.compile(r"\(([A-Z]{2,6})\)")
_LONGEST_NAME = 80


class TrialTagger:
    """Another tagger's mentions, and the abbreviations that it leaves untagged."""

    def __init__(self, tagger: Tagger, trial: Trial, vocabulary: Vocabulary) -> None:
        self._tagger = tagger
        self._meanings: dict[str, tuple[Concept, ...]] = {}
        for name in trial.conditions:
            if (concepts := vocabulary.lookup(name)) and concepts[0].kind is Kind.CONDITION:
                self._meanings[_initials(name)] = concepts[:1]
        for found in _DEFINITION.finditer(trial.eligibility):
            before = " ".join(
                trial.eligibility[max(0, found.start() - _LONGEST_NAME) : found.start()].split()
            )
            for mention in vocabulary.mentions(before):
                if mention.end == len(before) and _initials(before[mention.start :]) == found[1]:
                    self._meanings[found[1]] = mention.concepts[:1]

    def tag(self, text: str) -> Sequence[Mention]:
        mentions = self._tagger.tag(text)
        tagged = {(mention.start, mention.end) for mention in mentions}
        short_forms = [
            Mention(*found.span(), self._meanings[found.group()])
            for found in (_CAPITALS.finditer(text) if self._meanings else ())
            if found.group() in self._meanings and found.span() not in tagged
        ]
        return [*mentions, *short_forms]


def _initials(name: str) -> str:
    return "".join(word[0] for word in re.split(r"[\s-]+", name.upper()) if word)
