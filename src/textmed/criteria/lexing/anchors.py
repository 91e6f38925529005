"""Attach "prior to screening" and its like to the period before it, and drop it elsewhere."""

import re
from dataclasses import replace

from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, merged, type_at

_LOOKING_BACK = re.compile(
    r"(immediately )?(prior( to)?|before|preceding|previous(ly)?"
    r"|of|from|to|(leading )?up to|ahead of|(that|which) preced\w+)",
    re.I,
)
_BEFORE = re.compile(r"prior to|before|preceding", re.I)
_PAST_EVENT = re.compile(
    r"onset|diagnos|symptom|birth|deliver|injur|admi|discharg|event|index|presen|last|complet|end|stop|each|life"
    r"|age|gestat|treat|therap|use|prior|previous|follow|continuous|consecutive|recover",
    re.I,
)
_NAMES_A_MOMENT = frozenset({T.WORD, T.ANCHOR, T.LABEL, T.TIME, T.DASH, T.QUALIFIER, T.DIAGNOSED})
_AT = re.compile(r"at|on|during|by|upon|as|prior to|before", re.I)
_STUDY_MOMENT = re.compile(
    r"(informed )?consent|sign(ing|ed)"
    r"|(study|trial|investigational) (drug|medication|product|treatment|vaccine)s?",
    re.I,
)
_AROUND_MOMENT = re.compile(
    r"of|in|into|on|to|for|this|time|date|day|visits?|period|phase|first|initial|planned|scheduled|signature|form"
    r"|doses?( of)?|administration( of)?|initiation( of)?|receiving|receipt of|start|therapy|treatment|drug"
    r"|examination|evaluation|assessment|participation|protocol|clinical|medication|written|icf|imp|vaccin\w+"
    r"|[v-]?\d",
    re.I,
)
_OTHER_EVENT = re.compile(r"after|since|following|post|of|from|before|prior to|preceding", re.I)


def attach_anchors(tokens: Tokens) -> list[Token]:
    kept: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        period = kept[-1] if kept and kept[-1].type is T.QUANTITY and kept[-1].value.is_time else None
        end = index + 1
        if period and not period.value.anchor and period.value.marker != "old":
            looks_back = token.type is T.AGO or _LOOKING_BACK.fullmatch(token.text)
            end = _end_of_moment(tokens, index + 1) if looks_back else end
            if _counts_back_from_the_trial(period, tokens, index):
                while _goes_on_naming(tokens, end, is_first=end == index + 1):
                    end += 1
            alone = token.type in (T.AGO, T.PAST) or type_at(tokens, end) in (None, T.CLOSE, *JOINS)
            if looks_back and (end > index + 1 or alone):
                anchored = replace(period.value, anchor="screening")
                kept[-1] = merged([period, tokens[end - 1]], T.QUANTITY, anchored)
                index = end
                continue
            if _OTHER_EVENT.fullmatch(token.text):
                kept[-1] = period._replace(value=replace(period.value, anchor="other"))
        if _AT.fullmatch(token.text) and (end := _end_of_moment(tokens, index + 1)) > index + 1:
            index = end
            continue
        kept.append(token)
        index += 1
    return kept


def _end_of_moment(tokens: Tokens, start: int) -> int:
    """Where "the first dose of study drug" ends; `start` if no such moment starts there."""
    end, seen = start, False
    for index in range(start, len(tokens)):
        token = tokens[index]
        if token.type is T.ANCHOR or _STUDY_MOMENT.fullmatch(token.text):
            end, seen = index + 1, True
        elif _AROUND_MOMENT.fullmatch(token.text):
            if seen and token.type is not T.PREPOSITION and token.text.lower() not in ("on", "to", "for"):
                end = index + 1
        elif not (seen and token.type in (T.OR, T.AND, T.SLASH) and type_at(tokens, index + 1) is T.ANCHOR):
            break
    return end


def _counts_back_from_the_trial(period: Token, tokens: Tokens, index: int) -> bool:
    """Whether what follows is still to come, as "the exercise test" is and "symptom onset" is not."""
    link, event = tokens[index], tokens[index + 1 : index + 4]
    is_window = link.text.lower() == "of" and period.value.marker == "within"
    if not event or not (is_window or _BEFORE.fullmatch(link.text)):
        return False
    past = [token for token in event if token.type is T.CONCEPT or _PAST_EVENT.search(token.text)]
    if is_window:
        return not past or event[0].type is T.ANCHOR
    return event[0].type not in (T.CONCEPT, T.PAST) and not (
        event[0].type is T.DIAGNOSED and event[0].value is None
    )


def _goes_on_naming(tokens: Tokens, index: int, is_first: bool) -> bool:
    if type_at(tokens, index) in _NAMES_A_MOMENT:
        return is_first or not tokens[index].text.endswith("ing")  # A participle begins a new thought.
    return type_at(tokens, index + 1) in _NAMES_A_MOMENT and tokens[index].text.lower() == "of"
