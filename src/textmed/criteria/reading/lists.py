"""Join the items of a list by its "and", "or", commas and negations."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

from textmed.criteria.lexing.tokens import HEADS, T, Token, Tokens, contains, find, type_at
from textmed.criteria.reading.asides import is_exception
from textmed.criteria.reading.exceptions import with_exception
from textmed.criteria.reading.items import Item, split_items
from textmed.criteria.reading.kinds import are_akin
from textmed.criteria.reading.phrases import read_phrase
from textmed.criteria.reading.scope import Scope, between, bounded, is_answerable, is_understood, unknown
from textmed.criteria.reading.sharing import share_modifiers
from textmed.logic.build import all_of, any_of, negate
from textmed.logic.tree import Node, Not

_CONTENT = HEADS | {T.WORD, T.LABEL, T.ASK, T.LIST, T.CHANGER, T.PLAN, T.JUDGEMENT}
_UNSURE = T.WORD  # Stands for a conjunction that could be "and" or "or".


@dataclass(slots=True)
class _Part:
    item: Item
    node: Node
    word: T = T.AND  # How it is joined to the part before.


@bounded
def read_list(tokens: Tokens, scope: Scope) -> Node | None:
    if len(tokens) > 1 and tokens[-1].type is T.GROUP and is_exception(tokens[-1]):
        node = read_list(tokens[:-1], scope)
        return with_exception(node, tokens[-1].value, scope) if node else unknown(tokens)
    items = split_items(tokens, scope)
    _share_thresholds(items)
    share_modifiers(list(takewhile(lambda item: _negation(item) is None, items)))
    parts = []
    index = 0
    while index < len(items):
        item, end = items[index], index + 1
        if (at := _negation(item)) is None:
            node = read_phrase(item.tokens, scope.sharing(item.shared))
        else:
            end = _end_of_negation(items, index, at, scope)
            node = _read_negated(items[index:end], at, scope)
        if node is not None:
            parts.append(_Part(item, node))
        index = end
    return _combine(parts, tokens, scope) if parts else None


def _share_thresholds(items: list[Item]) -> None:
    """ "AST and ALT < 3 x ULN"; "glucose < 50 mg/dL, or > 400"."""
    for following, item in pairwise(reversed(items)):
        if item.tokens[-1].type is T.MEASURE and following.tokens[0].type in (T.MEASURE, T.WORD):
            at = find(following.tokens, (T.QUANTITY, T.CASES, T.NORMAL, T.OUTCOME))
            if at is not None and following.tokens[at - 1].type is T.MEASURE:
                item.tokens += following.tokens[at:]
    for item, following in pairwise(items):
        if item.head is not None and following.head is None and item.family == following.family == "measure":
            following.tokens.insert(0, item.tokens[item.head])


def _negation(item: Item) -> int | None:
    at = find(item.tokens, (T.NOT, T.WITHOUT))
    return at if at is not None and find(item.tokens[:at], _CONTENT) is None else None


def _end_of_negation(items: list[Item], start: int, at: int, scope: Scope) -> int:
    """ "No A, B or C" denies all three; "no A and on B" only the first."""
    if items[start].tokens[at].value == "word":
        return start + 1
    for index in range(start + 1, len(items)):
        item = items[index]
        if start and item.pause and not scope.wanted:
            return index  # One entry in a list of exclusions: "pregnancy, no contraception, lactation".
        word = next((later.word for later in items[index:] if later.word), None)
        stands_alone = item.opens_anew or item.family == "measure" or contains(item.joins, T.BUT)
        if (
            _negation(item) is not None
            or item.family == "demographic"
            or (word not in (T.OR, T.SLASH) and stands_alone)
        ):
            return index
    return len(items)


def _read_negated(items: list[Item], at: int, scope: Scope) -> Node | None:
    first = items[0].tokens
    everything = [*first, *(token for item in items[1:] for token in (*item.joins, *item.tokens))]
    denied = [token for index, token in enumerate(everything) if index != at]
    if "never" in (first[at].text.lower(), first[at].value):
        denied.insert(0, first[at].retyped(T.PAST))
    if first[at].value == "word" and (head := find(first, HEADS)) is not None and head + 1 < len(first):
        # "Non-pregnant women": only the next word is denied.
        state, rest = (
            read_phrase([first[head]], scope.under_negation()),
            read_phrase(first[head + 1 :], scope),
        )
        return all_of(node for node in (state and negate(state), rest) if node)
    if type_at(first, at + 1) in (T.WORD, T.JUDGEMENT) and first[at].text.lower() == "not":
        return unknown(everything)  # "Not responding to X" is not "no X".
    node = read_list(denied, scope.under_negation())
    if node is None or not is_answerable(node):
        return unknown(everything)
    return negate(node)


def _combine(parts: list[_Part], tokens: Tokens, scope: Scope) -> Node:
    for index in range(1, len(parts)):
        parts[index].word = _conjunction(parts, index, tokens, scope)
    is_denied = False
    for before, part in pairwise(parts):
        # "Negative for A, anti-B and C": the denial may reach further than it was followed.
        is_denied = is_denied or any(token.value == "negative" for token in before.item.tokens)
        is_bare = part.item.family == "condition" and not (part.item.opens_anew or isinstance(part.node, Not))
        if (is_denied and is_bare and scope.wanted) or _may_be_part_of(before, part, scope):
            part.node = scope.soften(part.node, part.item.tokens)
    return _grouped(parts, tokens, scope)


def _conjunction(parts: list[_Part], index: int, tokens: Tokens, scope: Scope) -> T:
    """What the comma or the word between two items means here."""
    before, part = parts[index - 1], parts[index]
    families = {before.item.family, part.item.family}
    word = part.item.word
    is_comma_list = sum(bool(each.item.pause) for each in parts[1:]) > (0 if len(parts) > 2 else 1)
    if word is None:
        if (
            "demographic" in families
            and (scope.wanted or len(families) > 1)
            and not _are_alternatives(before, part)
        ):
            return T.AND if scope.wanted else _UNSURE if len(parts) == 2 else T.OR
        later = next((each for each in parts[index + 1 :] if each.item.word), None)
        if scope.wanted and ((part.item.opens_anew and len(families) > 1) or isinstance(before.node, Not)):
            return T.AND
        word = later.item.word if later and later.item.word is not T.SLASH else None
        if word is None and scope.wanted:
            return (
                _UNSURE
                if (len(families) == 1 and families < {"condition", "drug", "procedure"})
                or families == {"condition", "words"}
                else T.AND
            )
    if word is T.SLASH:
        return T.AND if scope.wanted and families == {"measure"} else T.OR
    if word is T.OR or word is None or _are_alternatives(before, part):
        return T.OR
    if (contains(tokens, T.BOTH) or part.item.tokens[0].type in (T.WITH, T.RELATIVE)) and not is_comma_list:
        return T.AND
    if scope.wanted:
        return _UNSURE if _may_mean_either(before, part, is_comma_list, scope) else T.AND
    if isinstance(part.node, Not) or "demographic" in families or contains(part.item.joins, T.BUT):
        return T.AND if not is_comma_list else T.OR
    # A list of forbidden things means any of them, but "AF and on warfarin" may be one thing.
    is_list = is_comma_list or scope.negated
    if not is_list and any(_is_elaborate(each.item) for each in (before, part)):
        return _UNSURE
    is_list = is_list or (len(families) == 1 and families != {"measure"})
    is_list = is_list or (families == {"condition", "procedure"} and not part.item.opens_anew)
    return T.OR if is_list else _UNSURE


def _are_alternatives(first: _Part, second: _Part) -> bool:
    """No one is both a man and a woman, or a child and an adult."""
    for type_ in (T.SEX, T.AGE_GROUP):
        values = [
            {token.value for token in part.item.tokens if token.type is type_} for part in (first, second)
        ]
        if all(values) and values[0] != values[1]:
            return True
    return False


def _may_mean_either(first: _Part, second: _Part, is_comma_list: bool, scope: Scope) -> bool:
    """ "Patients with Crohn's disease and ulcerative colitis" are two kinds of patient."""
    if second.item.tokens[0].type is T.PERSON or contains(second.item.tokens, T.COHORT):
        return True
    families = {first.item.family, second.item.family}
    if is_comma_list and families <= {"condition", "words"} and not second.item.opens_anew:
        return "condition" in families and not isinstance(second.node, Not)
    heads: list[Token] = [
        part.item.tokens[part.item.head] for part in (first, second) if part.item.head is not None
    ]
    if len(heads) < 2 or any(head.type is not T.CONCEPT for head in heads) or isinstance(second.node, Not):
        return False
    return first.item.family == second.item.family == "condition" and not second.item.opens_anew and (
        is_comma_list or are_akin(heads[0].value[0].id, heads[1].value[0].id, scope.vocabulary)
    )  # fmt: skip


def _grouped(parts: list[_Part], tokens: Tokens, scope: Scope) -> Node:
    words = {part.word for part in parts[1:]}
    if len(words) <= 1:
        nodes = [part.node for part in parts]
        if _UNSURE in words:
            return between(all_of(nodes), any_of(nodes), tokens)
        return any_of(nodes) if T.OR in words else all_of(nodes)
    if _UNSURE in words:
        strict, loose = (
            [_Part(p.item, p.node, word if p.word is _UNSURE else p.word) for p in parts]
            for word in (T.AND, T.OR)
        )
        return between(_grouped(strict, tokens, scope), _grouped(loose, tokens, scope), tokens)
    and_outside = all_of(_grouped(group, tokens, scope) for group in _split(parts, T.AND))
    or_outside = any_of(_grouped(group, tokens, scope) for group in _split(parts, T.OR))
    looser = _looser_conjunction(parts)
    if looser is None:
        return between(and_outside, or_outside, tokens)
    return and_outside if looser is T.AND else or_outside


def _looser_conjunction(parts: list[_Part]) -> T | None:
    """Which of "and" and "or" the sentence marks as the outer one, if it does."""
    if any(part.word is T.AND and contains(part.item.tokens[:2], T.EITHER) for part in parts[1:]):
        return T.AND

    def weight(word: T) -> int:
        return max(
            "  ,;".index(part.item.pause or " ") * bool(part.item.word or part.item.pause == ";")
            + 2 * (before.item.family != part.item.family)
            + part.item.opens_anew
            for before, part in pairwise(parts)
            if part.word is word
        )

    return None if weight(T.AND) == weight(T.OR) else max((T.AND, T.OR), key=weight)


def _split(parts: list[_Part], word: T) -> list[list[_Part]]:
    groups = [[parts[0]]]
    for part in parts[1:]:
        if part.word is word:
            groups.append([])
        groups[-1].append(part)
    return groups


def _may_be_part_of(before: _Part, part: _Part, scope: Scope) -> bool:
    """Whether a finding might only continue the unread words before it: "cholera toxin or vaccine"."""
    item = part.item
    if before.item.head is None and before.item.tokens[0].type is T.PREPOSITION and scope.wanted:
        return part.word is T.AND and not item.word  # "In borderline cases, ..."
    if item.family in ("measure", "demographic") or item.opens_anew or isinstance(part.node, Not):
        return False
    if is_understood(before.node) or before.item.tokens[-1].type not in (T.WORD, T.LABEL):
        return False
    if scope.wanted:
        return part.word is T.AND
    return (
        not item.pause
        and len(item.tokens) == 1
        and len(before.item.tokens) > 1
        and item.family != "condition"
    )


def _is_elaborate(item: Item) -> bool:
    """ "Diabetes and heart disease with eGFR > 60" describes one patient."""
    return item.head is not None and contains(item.tokens[item.head :], T.WITH, T.WITHOUT)
