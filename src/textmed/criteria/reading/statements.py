"""One sentence, split at its loosest joint: an exception, a condition, a "must", an elaboration."""

from textmed.criteria.lexing.tokens import (
    DEMOGRAPHICS,
    FINDINGS,
    HEADS,
    T,
    Tokens,
    contains,
    find,
    trimmed,
    type_at,
)
from textmed.criteria.reading.asides import is_heading, read_definition, read_examples
from textmed.criteria.reading.exceptions import with_exception
from textmed.criteria.reading.items import split_items
from textmed.criteria.reading.lists import read_list
from textmed.criteria.reading.scope import Scope, bounded, is_answerable, is_understood, unknown
from textmed.criteria.reading.timing import is_period
from textmed.logic.build import negate
from textmed.logic.tree import Node
from textmed.vocabulary import Kind

_OPENS_CLAUSE = frozenset({T.PERSON, T.MODAL, T.OPENER, T.NOT, T.MEASURE, T.ASK, T.LIST})


@bounded
def read_statement(tokens: Tokens, scope: Scope) -> Node | None:
    tokens = trimmed(tokens)
    if not tokens:
        return None
    for joint, read in _JOINTS:
        if (at := find(tokens, joint)) is not None:
            return read(trimmed(tokens[:at]), tokens[at:], scope)
    return read_list(tokens, scope)


def _read_excepted(main: Tokens, exception: Tokens, scope: Scope) -> Node | None:
    last = exception[-1]
    if is_period(last) and last.value.marker == "within" and not any(map(is_period, main)):
        # "Cancer other than skin cancer within 5 years": the window is the cancer's.
        scope = scope.sharing([last])
        exception = (
            exception[:-1] if type_at(exception, len(exception) - 2) in (T.CONCEPT, T.COMMA) else exception
        )
    node = read_statement(main, scope)
    return with_exception(node, exception, scope) if node else unknown(exception)


def _read_conditional(main: Tokens, rest: Tokens, scope: Scope) -> Node | None:
    if is_heading(main) and not contains(rest, T.MODAL, T.COMMA) and not scope.wanted:
        return read_statement(rest[1:], scope)  # "Excluded if pregnant".
    if main and not is_heading(main):
        node = read_statement(main, scope)
        if node is None or not is_answerable(node):
            return unknown([*main, *rest])
        if len(split_items(main, scope)) > 1 or rest[0].value == "proviso":
            return scope.soften(node, rest)
        return _if_then(rest[1:], node, scope)
    commas = [index for index, token in enumerate(rest) if token.type is T.COMMA]
    # The condition may be a list itself, with commas of its own.
    clauses = (index for index in commas if len(commas) == 1 or type_at(rest, index + 1) in _OPENS_CLAUSE)
    end = next(clauses, find(rest, (T.MODAL, T.LIST)))
    consequence = None if end is None else read_statement(rest[end:], scope)
    return _if_then(rest[1:end], consequence, scope) if consequence else unknown(rest)


def _if_then(condition: Tokens, consequence: Node, scope: Scope) -> Node:
    applies = read_statement(condition, scope.alone(wanted=False))
    if applies is None:
        return consequence
    return scope.one([negate(applies) if scope.wanted else applies, consequence])


def _read_modal(subject: Tokens, rest: Tokens, scope: Scope) -> Node | None:
    """ "Patients with diabetes must ..." binds only those with diabetes."""
    predicate = [token.retyped(T.OPENER) if token.type is T.MODAL else token for token in rest[1:]]
    if is_heading(subject):
        return read_statement(
            [*subject[: len(subject) * (not contains(subject, T.LABEL))], *predicate], scope
        )
    is_property = (
        contains(subject, T.MEASURE, T.AGE_WORD, T.DIAGNOSED) and type_at(predicate, 0) is T.QUANTITY
    )
    if is_property and not contains(subject, T.QUANTITY, T.PERSON):
        return read_statement([*subject, *predicate], scope)
    if type_at(predicate, len(predicate) - 1) is T.LIST and not contains(
        subject, *HEADS, T.PERSON, T.FOR_SEX
    ):
        label = [token for token in subject if token.type not in (T.PREPOSITION, T.COMMA)]
        return read_statement([*label, *predicate], scope)  # "Blood counts must meet the following:"
    names_people = contains(subject, T.PERSON, T.FOR_SEX, *DEMOGRAPHICS)
    treatments = [
        t for t in subject if t.type is T.CONCEPT and t.value[0].kind in (Kind.DRUG, Kind.PROCEDURE)
    ]
    if not contains(subject, *HEADS, T.FOR_SEX) or not (names_people or treatments):
        return unknown([*subject, *rest])
    consequence = read_statement(predicate, scope) if names_people else unknown(rest)
    who = [token.retyped(T.SEX, token.value) if token.type is T.FOR_SEX else token for token in subject]
    if treatments and not names_people and not contains(subject, T.NOW):
        who.insert(0, subject[0].retyped(T.PAST))
    return _if_then(who, consequence or unknown(rest), scope)


def _read_elaborated(main: Tokens, rest: Tokens, scope: Scope) -> Node | None:
    negation = find(main, (T.NOT, T.WITHOUT))
    if negation is not None and not contains(main[:negation], *FINDINGS, T.WORD, T.ASK):
        # "No heart disease, including angina" denies the examples too.
        before = main[:negation]
        node = read_statement([*main[negation + 1 :], *rest], scope.under_negation())
        denial = negate(node) if node and is_answerable(node) else unknown([*main, *rest])
        own = read_list(before, scope) if contains(before, *DEMOGRAPHICS) else None
        return (
            scope.each([own, denial]) if own and scope.wanted else scope.one([own, denial]) if own else denial
        )
    if negation is not None:
        node = read_list(main, scope)
        return (
            node if node and rest[0].type is T.INCLUDING and is_understood(node) else unknown([*main, *rest])
        )
    items = split_items(main, scope)
    if len(items) > 1 and not is_heading(main) and (items[-1].head is not None or items[-1].opens_anew):
        # It elaborates the last item alone, as a parenthesis would.
        inside = tuple(rest)
        return read_list([*main, rest[0]._replace(type=T.GROUP, end=_end(rest), value=inside)], scope)
    read = read_examples if type_at(rest, 0) is T.INCLUDING else read_definition
    return read(main, rest[1:], scope, read_list)


def _end(tokens: Tokens) -> int:
    return max(token.end for token in tokens if token.source is tokens[0].source)


_JOINTS = (
    ((T.EXCEPT,), _read_excepted),
    ((T.IF,), _read_conditional),
    ((T.MODAL,), _read_modal),
    ((T.INCLUDING, T.DEFINED), _read_elaborated),
)
