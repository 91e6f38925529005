"""A lead and the entries under it: "At least two of the following: ...", "Hepatic: ..."."""

from textmed.criteria.lexing.tokens import (
    DEMOGRAPHICS,
    FINDINGS,
    HEADS,
    JOINS,
    T,
    Token,
    Tokens,
    contains,
    find,
    trimmed,
    type_at,
    words,
)
from textmed.criteria.reading.asides import DEFINED_BY_A_NUMBER, is_heading
from textmed.criteria.reading.exceptions import with_exception
from textmed.criteria.reading.items import split_items
from textmed.criteria.reading.kinds import family
from textmed.criteria.reading.scope import Scope, between, is_answerable, present, unknown
from textmed.criteria.reading.sharing import shared_modifiers
from textmed.logic.build import all_of, any_of, at_least, leaves, negate
from textmed.logic.tree import Compare, Has, Node

_ALL = -1
_LABELS_ONLY = frozenset({T.CONCEPT, T.WORD, T.LABEL, T.USE, T.MEASURE, T.AGE_WORD, T.PAST, T.NOW, *JOINS})


def read_lead(lead: Tokens, listed: Token, scope: Scope) -> Node | None:
    permissions = [
        entry for entry in listed.value if contains(entry, T.PERMIT) and not contains(entry, T.NOT)
    ]
    if permissions and not scope.wanted and contains(lead, *FINDINGS):
        # "Cancer: skin cancer is allowed".
        others = tuple(entry for entry in listed.value if entry not in permissions)
        node = read_lead(lead, listed._replace(value=others), scope) if others else scope.read(lead)
        for permission in permissions:
            node = node and with_exception(node, permission, scope)
        return node
    count, lead = _take_count(lead)
    entries: list[Tokens] = list(listed.value)
    if count is not None and len(entries) == 1 and not contains(entries[0], T.LIST):
        entries = _entries_of_one_line(entries[0], count, scope)
    if contains(lead, T.ASK, T.PLAN) or count == 0:
        return unknown([*lead, listed] if lead and lead[0].source is listed.source else lead or [listed])
    modifiers = shared_modifiers(lead)
    is_own_requirement = scope.wanted and contains(lead, T.CONCEPT)
    body = _read_entries(entries, count, listed, scope.sharing(() if is_own_requirement else modifiers))
    is_only_counted = count is not None and not contains(
        lead, *HEADS, T.CHANGER, T.COHORT, T.IF, T.FOR_SEX, T.NOT
    )
    if is_heading([token for token in lead if token not in modifiers]) or (is_only_counted and scope.wanted):
        return body
    if contains(lead, T.CHANGER, T.COHORT):
        return unknown(lead)
    subject = (scope.alone(wanted=False) if _names_who(lead, count) else scope).read(lead)
    if body is None or subject is None:
        return body or (None if _is_label(lead, count) else subject)
    if _is_numeric(body) and not scope.wanted and DEFINED_BY_A_NUMBER.search(words(lead)):
        return body
    if _names_who(lead, count):
        return scope.one([negate(subject) if scope.wanted else subject, body])
    is_only_a_name = contains(lead, T.MEASURE) and not contains(lead, T.QUANTITY, T.CASES, T.WORD, T.CONCEPT)
    if (scope.wanted and _is_label(lead, count)) or (is_only_a_name and _is_numeric(body)):
        return body
    is_numeric = _is_numeric(body)
    if not is_answerable(subject):
        return body if is_numeric and not contains(lead, T.PREPOSITION, T.IF) else scope.soften(body, lead)
    if scope.wanted:
        is_a_line_of_its_own = listed.start == 0 and ":" not in listed.text
        is_required = (
            count is not None or is_a_line_of_its_own or contains(lead, T.DIAGNOSED, T.OPENER, T.PAST)
        )
        return all_of([subject if is_required else scope.soften(subject, lead), body])
    # Under "Heart disease:" stand either its kinds or the circumstances in which it counts.
    if not is_answerable(body) or is_numeric:
        return all_of([subject, body])
    head = find(lead, FINDINGS) or 0
    return scope.soften(body, lead) if contains(lead[head + 1 :], T.WORD) else body


def _take_count(lead: Tokens) -> tuple[int | None, list[Token]]:
    """How many entries must hold (0 if that is stated but unclear), and the lead without those words."""
    end = find(lead, (T.FOLLOWING,))
    rest = [token for token in lead if token.type is not T.FOLLOWING]
    for index in reversed(range(len(lead) if end is None else end)):
        token = lead[index]
        others = [each for each in rest if each is not token]
        if (
            token.type is T.QUANTITY
            and not token.value.bounds[0].unit
            and type_at(lead, index - 1) is not T.MEASURE
        ):
            bound = token.value.bounds[0]
            if bound.operator[0] == "<" or (len(token.value.bounds) > 1 and not token.value.any_bound):
                return 0, list(lead)
            return int(bound.readings[0]) + (bound.operator == ">"), others
        if (token.type is T.BOTH and token.value is None) or (
            token.text.lower() == "all" and end is not None
        ):
            return _ALL, others
        if token.type is T.EITHER or (token.text.lower() == "any" and index + 1 == end):
            return 1, others
    return None, rest


def _entries_of_one_line(tokens: Tokens, count: int, scope: Scope) -> list[Tokens]:
    separators = (
        (T.SEMICOLON,) if contains(tokens, T.SEMICOLON) else (T.COMMA,) if contains(tokens, T.COMMA) else ()
    )
    if count == 1 and not separators:
        return [tokens]
    entries: list[list[Token]] = [[]]
    for item in split_items(tokens, scope):
        if (item.pause in (",", ";") and (item.pause == ";" or T.COMMA in separators)) or not separators:
            entries.append([])
        entries[-1] += [*item.joins, *item.tokens]
    last = split_items(entries[-1], scope)
    if separators == (T.COMMA,) and len(last) == 2 and entries[-1][0].type is T.COMMA and not last[0].word:
        entries[-1:] = [item.tokens for item in last]  # "a, b and c"
    return [trimmed(entry) for entry in entries if trimmed(entry)]


def _read_entries(entries: list[Tokens], count: int | None, listed: Token, scope: Scope) -> Node | None:
    edges = {token.type for entry in entries for token in (*entry[:1], *entry[-1:])}
    nodes = present(scope.read(trimmed(entry, JOINS | {T.STOP})) for entry in entries)
    if len(nodes) < 2 and (count or 1) <= 1:
        return nodes[0] if nodes else None
    if count is not None and count != _ALL:
        return at_least(count, nodes) if count <= len(nodes) else unknown([listed])
    if not scope.wanted:
        # "Must have none of" and "is excluded if all of" are both worded with "all".
        is_conjunction = (count == _ALL and not scope.negated) or (T.AND in edges and len(nodes) == 2)
        return between(all_of(nodes), any_of(nodes), [listed]) if is_conjunction and count != _ALL else (
            all_of(nodes) if is_conjunction else any_of(nodes)
        )  # fmt: skip
    if count == _ALL or (T.AND in edges and T.OR not in edges):
        return all_of(nodes)
    either = [index for index, entry in enumerate(entries) if type_at(entry, len(entry) - 1) is T.OR]
    if T.OR in edges:
        is_whole_list = (
            either in ([len(entries) - 2], list(range(len(entries) - 1)), []) and T.AND not in edges
        )
        is_lab_list = (
            len(nodes) > 2 and len(either) == 1 and all(contains(entry, T.MEASURE) for entry in entries)
        )
        return (
            any_of(nodes)
            if is_whole_list and not is_lab_list
            else between(all_of(nodes), any_of(nodes), [listed])
        )
    if sum(_only_names_a_finding(entry) for entry in entries) > 1:
        return between(all_of(nodes), any_of(nodes), [listed])
    return all_of(nodes)


def _only_names_a_finding(entry: Tokens) -> bool:
    return contains(entry, T.CONCEPT, T.SEX) and not contains(
        entry, T.NOT, T.PERMIT, T.MODAL, T.QUANTITY, T.FORBID
    )


def _names_who(lead: Tokens, count: int | None) -> bool:
    """ "Women:" and "Patients with diabetes:" say whom the entries are for."""
    people = contains(lead, *DEMOGRAPHICS, T.FOR_SEX) or (contains(lead, T.PERSON) and contains(lead, *HEADS))
    return people and count is None


def _is_label(lead: Tokens, count: int | None) -> bool:
    """ "Chemotherapy:" files the entries under a topic, and asks for nothing itself."""
    names_a_condition = any(token.type is T.CONCEPT and family(token) == "condition" for token in lead)
    is_short = not names_a_condition and len(lead) <= 4 and all(token.type in _LABELS_ONLY for token in lead)
    return (
        count is None
        and is_short
        and not (contains(lead, T.PAST, T.NOW) and not contains(lead, T.USE, *FINDINGS))
    )


def _is_numeric(node: Node) -> bool:
    types = {type(leaf) for leaf, _ in leaves(node)}
    return Compare in types and Has not in types
