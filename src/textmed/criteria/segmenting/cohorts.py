"""Name the group of people that a heading is for, alike wherever the group recurs."""

import re
from collections.abc import Collection

from textmed.criteria.segmenting import words
from textmed.criteria.segmenting.words import words_of

MOST_WORDS_IN_LABEL = 8
LONGEST_LABEL = 120
EVERYONE = ""

_NOUNS = words.GROUP_NOUNS | words.GENERIC_PEOPLE | words.SEXES


def names_a_group(label: str) -> bool:
    """Whether a label such as "Cohort B" or "For healthy controls only" is the name of a group."""
    if len(label) > LONGEST_LABEL:
        return False
    label = label.strip(" :-–()[].")
    # What is in brackets describes the group, in any words.
    name = re.sub(r"\([^()]*\)?", " ", label)
    tokens = [_singular(token) for token in words_of(name) if token not in ("for", "only", "the", "in")]
    if not tokens or len(tokens) > MOST_WORDS_IN_LABEL or words.NOT_A_GROUP.search(name):
        return False
    if words.DESIGNATED_GROUP.search(name):
        return True
    while len(tokens) > 1 and tokens[-1] in words.TITLE_QUALIFIERS:
        tokens.pop()
    if tokens[-1] in words.GROUP_NOUNS or tokens == ["all"]:
        return len(tokens) <= 5 and not re.search(r"[<>≤≥]|\b(?:of|with|to|on|by)\b", name)
    return tokens[-1] in words.GENERIC_PEOPLE and len(tokens) <= 4 and not words.SEXES.intersection(tokens)


def cohort_of(qualifier: str) -> str | None:
    """The label for the group that a heading's words name, EVERYONE for "all subjects", or None."""
    if designations := words.DESIGNATED_GROUP.findall(qualifier):
        names = [
            f"{kind.lower()} {words.NUMBER_WORDS.get(name.lower(), name.lower())}"
            for kind, name in designations
        ]
        others = [token for token in _telling_words(words.DESIGNATED_GROUP.sub(" ", qualifier.split("(")[0]))]
        return " ".join(names + [token for token in others if token not in words.GENERIC_PEOPLE])
    tokens = _telling_words(qualifier)
    if (
        tokens
        and tokens[0] in words.EVERYONE
        and (len(tokens) == 1 or _NOUNS.issuperset(tokens[1:2]) & (len(tokens) == 2))
    ):
        is_everyone = len(tokens) == 1 or tokens[1] in words.GENERIC_PEOPLE | {"group", "cohort", "arm"}
        return EVERYONE if is_everyone else tokens[1]
    tokens = [token for token in tokens if token not in words.EVERYONE and not token.isdigit()] and tokens
    is_for_someone = re.search(r"(?i)\bfor\b", qualifier) and not words.MENTIONS_LATER_STAGE.search(qualifier)
    if tokens and (is_for_someone or _NOUNS.intersection(tokens)):
        return " ".join(tokens)
    return None


def reconcile(labels: Collection[str], inclusion_labels: Collection[str]) -> dict[str, str | None]:
    """The final name of each label. One used only for exclusions takes that of the inclusions it matches."""
    final: dict[str, str | None] = {}
    for label in labels:
        matches = [other for other in inclusion_labels if _may_be_same_group(label, other)]
        final[label] = matches[0] if len(matches) == 1 and label not in inclusion_labels else label
    # "Patients" is a group only beside another.
    if all(words.GENERIC_PEOPLE.issuperset(label.split()) for label in labels):
        return dict.fromkeys(labels)
    return final


def _may_be_same_group(label: str, other: str) -> bool:
    mine, theirs = (set(name.split()) - words.GENERIC_PEOPLE for name in (label, other))
    if not mine or not theirs:
        return mine == theirs
    if words.DESIGNATED_GROUP.findall(label) != words.DESIGNATED_GROUP.findall(other):
        return False
    mine, theirs = mine - {"group", "cohort"}, theirs - {"group", "cohort"}
    return mine <= theirs or theirs <= mine or words.CONTROL_WORDS.issuperset(mine | theirs)


def _telling_words(qualifier: str) -> list[str]:
    tokens = [_singular(token) for token in words_of(qualifier) if token not in words.TITLE_QUALIFIERS]
    return [
        token for token in tokens if token in _NOUNS | words.EVERYONE or token not in words.PREAMBLE_FILLER
    ]


def _singular(token: str) -> str:
    return words.SINGULARS.get(token) or (
        token[:-1] if token.endswith("s") and token[:-1] in _NOUNS else token
    )
