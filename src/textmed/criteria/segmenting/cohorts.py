"""Name the group of people that a heading is for, alike wherever the group recurs."""

import re
from collections.abc import Collection

from textmed.criteria.segmenting import words

MOST_WORDS_IN_LABEL = 8
LONGEST_LABEL = 120
MOST_LABELS_TO_COMPARE = 100
EVERYONE = ""

_NOUNS = words.GROUP_NOUNS | words.GENERIC_PEOPLE | words.SEXES
# The signs stay, or "HIV+ adults" and "HIV- adults" would be one group that nobody can belong to.
_TOKEN = re.compile(r"[^\W_]+(?:[+-](?![\w]))?|[<>≤≥]")
_BRACKETS = re.compile(r"\(([^()]*)\)?")


def names_a_group(label: str) -> bool:
    """Whether a label such as "Cohort B" or "For healthy controls only" is the name of a group."""
    if len(label) > LONGEST_LABEL:
        return False
    # What is in brackets describes the group, in any words.
    name = _BRACKETS.sub(" ", label.strip(" :-–()[]."))
    tokens = [token for token in _tokens(name) if token not in ("for", "only", "the", "in")]
    if not tokens or len(tokens) > MOST_WORDS_IN_LABEL or words.NOT_A_GROUP.search(name):
        return False
    if words.DESIGNATED_GROUP.search(name):
        return True
    while len(tokens) > 1 and tokens[-1] in words.TITLE_QUALIFIERS:
        tokens.pop()
    if tokens[-1] in words.GROUP_NOUNS or tokens == ["all"]:
        return not re.search(r"(?i)[<>≤≥:]|\b(?:of|with|to|on|by)\b|\w in\b", name)
    # "Female patients:" opens a condition on some patients, not a list of its own.
    return tokens[-1] in words.GENERIC_PEOPLE and len(tokens) <= 5 and not words.SEXES.intersection(tokens)


def cohort_of(qualifier: str, any_words_name_one: bool = False) -> str | None:
    """The label for the group that a heading's words name, EVERYONE for "all subjects", or None."""
    outside_brackets = _BRACKETS.sub(" ", qualifier)
    if designations := _designations(outside_brackets) or _designations(qualifier):
        others = _telling_words(words.DESIGNATED_GROUP.sub(" ", outside_brackets))
        return " ".join(
            [", ".join(designations), *(word for word in others if word not in words.GENERIC_PEOPLE)]
        )
    telling = _telling_words(outside_brackets)
    # A bracket can be all that tells "Patients (MCI)" from "Patients (AD)"; a long one is a remark.
    remarks = [remark for remark in _BRACKETS.findall(qualifier) if len(remark.split()) <= 5]
    telling += _telling_words(" ".join(remarks))
    if telling and telling[0] in words.EVERYONE:
        if words.ANY_GROUP.issuperset(telling[1:]):
            return EVERYONE
        qualifier, telling = re.sub(rf"(?i)\b{telling[0]}\b", "", qualifier), telling[1:]
    is_for_someone = re.search(r"(?i)\bfor\b", qualifier) and not words.MENTIONS_LATER_STAGE.search(qualifier)
    if not telling or not (is_for_someone or any_words_name_one or _NOUNS.intersection(telling)):
        return None
    kept = _tokens(" ".join([outside_brackets, *remarks]))
    return " ".join(word for word in kept if word in telling or word in words.DISTINGUISHING_QUALIFIERS)


def reconcile(
    inclusion_labels: Collection[str | None], exclusion_labels: Collection[str | None]
) -> dict[str, str | None]:
    """The final name of each label, or None where it turns out to be for everyone."""
    groups = {label for label in inclusion_labels if label}
    final: dict[str, str | None] = {label: label for label in groups}
    for label in {label for label in exclusion_labels if label} - groups:
        comparable = groups if len(groups) <= MOST_LABELS_TO_COMPARE else ()
        matches = [group for group in comparable if _may_be_same_group(label, group)]
        final[label] = matches[0] if len(matches) == 1 else label
    singles = {label for label in groups if ", " not in label}
    for label in final.keys() - singles:
        named = set(_designations(label))
        if len(named) > 1 and singles and all(named.intersection(_designations(each)) for each in singles):
            final[label] = None  # "Parts 1 and 2", where there are no others.
    names = {name for name in final.values() if name}
    # "Patients" is a group only beside another, and so is a group that has all the inclusions.
    is_whole_trial = len(names) == 1 and bool(groups) and all(inclusion_labels)
    if is_whole_trial or all(words.GENERIC_PEOPLE.issuperset(name.split()) for name in names):
        return dict.fromkeys(final)
    return final


def _may_be_same_group(label: str, other: str) -> bool:
    mine, theirs = (set(name.split()) - words.ANY_GROUP for name in (label, other))
    if not mine or not theirs:
        return mine == theirs
    if _designations(label) != _designations(other) or (mine ^ theirs) & words.OPPOSITE_GROUP:
        return False
    return mine <= theirs or theirs <= mine or words.CONTROL_WORDS.issuperset(mine | theirs)


def _designations(text: str) -> list[str]:
    """Turn "Parts I and II" into "part 1" and "part 2"."""
    return [
        f"{kind.lower()} {words.NUMBER_WORDS.get(name, name)}"
        for kind, names in words.DESIGNATED_GROUP.findall(text)
        for name in words.words_of(names)
        if name not in ("and", "or")
    ]


def _telling_words(qualifier: str) -> list[str]:
    tokens = (token for token in _tokens(qualifier) if token not in words.TITLE_QUALIFIERS)
    return [
        token
        for token in tokens
        if token in _NOUNS or token in words.EVERYONE or token not in words.PREAMBLE_FILLER
    ]


def _tokens(text: str) -> list[str]:
    return [_singular(token) for token in _TOKEN.findall(text.lower())]


def _singular(token: str) -> str:
    return words.SINGULARS.get(token) or (
        token[:-1] if token.endswith("s") and token[:-1] in _NOUNS else token
    )
