"""Work out which modifiers the items of a list share, and which a lead gives its entries."""

import re
from itertools import pairwise

from textmed.criteria.lexing.tokens import (
    FINDINGS,
    HEADS,
    T,
    Token,
    Tokens,
    contains,
    find,
    merged,
    words,
)
from textmed.criteria.reading.items import MODIFIERS, MOODS, OPENERS, QUALIFIERS, Item, is_clause, tail_start
from textmed.criteria.reading.timing import is_period
from textmed.vocabulary.landmarks import CANCER, NEOPLASM

_MISUSE = re.compile(r"abuse|misuse|dependen|addict|withdrawal|intoxication|overdose|resistan", re.IGNORECASE)


def share_modifiers(items: list[Item]) -> None:
    """Copy "history of" forward along the list, and "within 6 months" back."""
    carried: list[Token] = []
    for index, item in enumerate(items):
        if index and item.family == items[index - 1].family and not _is_about_cancer(item):
            # "Schizophrenia or other psychosis" is any psychosis; "other cancer" spares the trial's own.
            item.tokens = [token for token in item.tokens if token.value != "other"] or item.tokens
        before = item.tokens[: item.head]
        if index and item.pause == ";":
            carried = [token for token in carried if token.type in MOODS | {T.PAST} or is_period(token)]
        elif item.tokens[0].type in OPENERS - {T.OPENER} or item.tokens[0].text.lower() == "known":
            keeps_past = item.tokens[0].type in (T.USE, T.DIAGNOSED) and item.tokens[0].value is None
            carried = [
                token for token in carried if is_period(token) or (keeps_past and token.type is T.PAST)
            ]
        elif (item.pause and index > 1) or contains(before, *QUALIFIERS):
            leading = items[0].tokens if not contains(before, T.QUALIFIER) else ()
            carried = [
                token
                for token in carried
                if token.type not in QUALIFIERS or token.type is T.JUDGEMENT or token in leading
            ]
        if item.pause and index > 1:
            carried = [
                token
                for token in carried
                if token.type not in (T.CHANGER, T.PLAN, T.NOW) or token in items[0].tokens
            ]
        if index and items[index - 1].family == "condition" and item.family in ("drug", "procedure"):
            carried = [
                token for token in carried if token.type is not T.QUALIFIER or token.value == "indirect"
            ]
        item.shared += [token for token in carried if _suits(token, item.family)]
        carried = [*_modifiers_before_head(item), *carried]
    for index in reversed(range(1, len(items))):
        _share_back(items[:index], items[index], index == len(items) - 1)


def shared_modifiers(lead: Tokens) -> list[Token]:
    """What a lead or a general term says of each entry or example after it."""
    modifiers = []
    for index, token in enumerate(lead):
        if token.value == "clause" or (
            token.type is T.RELATIVE and contains(lead[:index], T.LABEL, T.WORD, T.USE, *FINDINGS)
        ):
            rest = [each for each in lead[index:] if not is_period(each)]
            modifiers.append(merged(rest, T.JUDGEMENT if contains(rest, T.JUDGEMENT) else T.QUALIFIER))
            return modifiers + [each for each in lead[index:] if is_period(each)]
        if (token.type in MODIFIERS | {T.OR} and token.value not in ("other", "word")) or is_period(token):
            modifiers.append(token)
    return modifiers


def _modifiers_before_head(item: Item) -> list[Token]:
    before = item.tokens[: item.head]
    modifiers = [
        token
        for token in before
        if (token.type in MODIFIERS | {T.OR} and token.value != "word")
        or (is_period(token) and item.head is not None and (token.value.marker or token.value.anchor))
    ]
    if contains(before[: find(before, (T.OUTCOME,)) or 0], T.WORD, T.LABEL):  # "Node-negative".
        modifiers = [token for token in modifiers if token.type is not T.OUTCOME]
    if item.head is None:
        # Of a phrase that was not understood, only how it opens is known to hold for the next.
        content = find(before, (T.WORD, T.LABEL, T.ASK))
        modifiers = [token for token in modifiers if token in before[:content] or token.type in MOODS]
    unknown_at = find(before, (T.WORD, T.LABEL))
    if unknown_at is not None and contains(before[unknown_at:], T.PREPOSITION, T.RELATIVE):
        modifiers.append(merged(before[unknown_at:], T.QUALIFIER, "indirect"))
    elif item.family == "condition" and contains(before, T.USE):
        modifiers.append(merged(before, T.QUALIFIER))  # "Treatment for gout or arthritis".
    return modifiers


def _share_back(earlier: list[Item], item: Item, is_last: bool) -> None:
    head = -1 if item.head is None else item.head
    tail = tail_start(item)
    periods = [token for token in item.tokens[head + 1 :] if _is_window(token, item)]
    direct = item.tokens[head + 1 : tail] if item.head is not None else item.tokens[1:][-1:]
    cues = [token for token in direct if token.type in MOODS | {T.USE, T.NOT_AFTER, T.PAST, T.DIAGNOSED}]
    described = _description(item, tail, is_last)
    for following, other in pairwise([item, *reversed(earlier)]):
        described = [] if following.pause == ";" else described
        alike = other.family == item.family
        if any(map(is_period, other.tokens)):
            break
        # "History of cancer or use of steroids within 30 days" sets no window on the cancer.
        has_own_tense = other.family == "condition" and contains([*other.tokens, *other.shared], T.PAST)
        if not (item.opens_anew and has_own_tense):
            other.shared += periods
        if (alike or item.family == "words") and other.head in (None, len(other.tokens) - 1):
            other.shared += [cue for cue in cues if _suits(cue, other.family) and not item.opens_anew]
        if described and (is_clause(described) or (alike and not item.opens_anew)):
            other.shared.append(
                merged(described, T.JUDGEMENT if contains(described, T.JUDGEMENT) else T.QUALIFIER)
            )


def _is_window(token: Token, item: Item) -> bool:
    return is_period(token) and (
        token.value.marker == "within" or (item.head is not None and token.value.anchor != "other")
    )


def _description(item: Item, tail: int | None, is_last: bool) -> list[Token]:
    """The words after the head that may describe the items before it too."""
    if tail is None:
        after = [] if item.head is None or not is_last else item.tokens[item.head + 1 :]
        if item.family == "drug" and _MISUSE.search(words(after)):
            return after  # "Opioid or sedative dependence".
        return after[-1:] if not item.pause and contains(after[-1:], T.GROUP) else []
    described = [token for token in item.tokens[tail:] if not is_period(token)]
    opener = item.tokens[tail].type
    if opener is T.REGARDLESS or (opener in (T.WITH, T.WITHOUT) and (item.pause or item.word is T.AND)):
        return []
    says_something = contains(described, T.WORD, T.LABEL, T.JUDGEMENT, T.GROUP, T.ASK, T.USE, *HEADS)
    return described if says_something and (is_last or not item.pause) else []


def _suits(modifier: Token, item_family: str) -> bool:
    if modifier.type in (T.ALLERGY, T.ROUTE, T.USE):
        return item_family in ("drug", "words") or (modifier.type is T.USE and item_family == "procedure")
    if modifier.type is T.FAMILY:
        return item_family in ("condition", "words")
    return item_family != "demographic" and not (modifier.type is T.PLAN and item_family == "measure")


def _is_about_cancer(item: Item) -> bool:
    return any(token.type is T.CONCEPT and token.value[0].id in (CANCER, NEOPLASM) for token in item.tokens)
