""" "Except", "unless" and "... is permitted"."""

import re
from dataclasses import replace

from textmed.criteria.lexing.tokens import JOINS, T, Tokens, contains, trimmed, words
from textmed.criteria.reading.scope import Scope, is_answerable, is_understood, unknown
from textmed.logic.build import all_of, any_of, leaves, negate, replace_leaves
from textmed.logic.tree import And, Has, Leaf, Node, Or, Unread
from textmed.vocabulary import Kind, Vocabulary

_SETS_A_CONDITION = re.compile(r"unless|except (if|when|in)", re.IGNORECASE)
_LOCAL_ROUTES = frozenset({"topical", "inhaled", "nasal", "ophthalmic"})
_LIKE_KINDS = {Kind.SYMPTOM: Kind.CONDITION, Kind.DEVICE: Kind.PROCEDURE}


def with_exception(base: Node, tokens: Tokens, scope: Scope) -> Node:
    tokens = trimmed(tokens)
    if not is_answerable(base):
        return all_of([base, unknown(tokens)])
    sets_condition = bool(_SETS_A_CONDITION.fullmatch(tokens[0].text))
    excepted = [token for token in tokens[tokens[0].type is T.EXCEPT :] if token.type is not T.PERMIT]
    if _names_only_local_routes(excepted):
        return replace_leaves(base, lambda leaf, _: _systemic(leaf, scope.vocabulary))
    is_about_findings = any(isinstance(leaf, Has) for leaf, _ in leaves(base))
    if sets_condition or not is_about_findings:
        condition = scope.alone(wanted=True).read(excepted)
        return _relieved(
            base, condition if condition and is_understood(condition) else unknown(tokens), scope
        )
    reading = scope.alone(wanted=False).read(excepted) or Unread(words(tokens))
    for part in reading.operands if isinstance(reading, Or) else (reading,):
        base = _with_one_exception(base, part, Unread(words(tokens)), scope)
    return base


def _with_one_exception(base: Node, part: Node, unread: Node, scope: Scope) -> Node:
    conjuncts = part.operands if isinstance(part, And) else (part,)
    subject = next((each for each in conjuncts if isinstance(each, Has)), None)
    vocabulary = scope.vocabulary
    findings = [(leaf, wanted) for leaf, wanted in leaves(base, scope.wanted) if isinstance(leaf, Has)]
    alike = [
        leaf for leaf, _ in findings if subject and _kind(leaf, vocabulary) is _kind(subject, vocabulary)
    ]
    if subject is None or not alike:
        narrows = all(wanted for _, wanted in findings)  # "Any cancer except ..." as an inclusion.
        return (
            (all_of if scope.wanted else any_of)([base, unread])
            if narrows
            else _relieved(base, unread, scope)
        )
    is_plain = len(conjuncts) == 1 and subject.period is None and subject.route is None

    def subtracted(leaf: Leaf, wanted: bool) -> Node:
        if not isinstance(leaf, Has) or leaf not in alike:
            return leaf
        if subject.concept.id in vocabulary.ancestors(leaf.concept.id):
            return all_of([leaf, unread])
        rest = replace(leaf, excepting=(*leaf.excepting, subject.concept))
        if is_plain or leaf.concept.id not in vocabulary.ancestors(subject.concept.id):
            return rest
        # "Except treated basal cell carcinoma": those who have just that must be asked.
        return any_of([rest, all_of([replace(leaf, concept=subject.concept, excepting=()), unread])])

    return replace_leaves(base, subtracted, scope.wanted)


def _relieved(base: Node, condition: Node, scope: Scope) -> Node:
    return any_of([base, condition]) if scope.wanted else all_of([base, negate(condition)])


def _names_only_local_routes(tokens: Tokens) -> bool:
    routes = {token.value for token in tokens if token.type is T.ROUTE}
    plain = all(token.type in (T.ROUTE, T.USE, T.CONCEPT, *JOINS) for token in tokens)
    return plain and contains(tokens[:2], T.ROUTE) and routes <= _LOCAL_ROUTES and (
        sum(token.type is T.CONCEPT for token in tokens) <= 1
    )  # fmt: skip


def _systemic(leaf: Leaf, vocabulary: Vocabulary) -> Node:
    is_drug = isinstance(leaf, Has) and _kind(leaf, vocabulary) is Kind.DRUG
    return replace(leaf, route=leaf.route or "systemic") if is_drug and isinstance(leaf, Has) else leaf


def _kind(leaf: Has, vocabulary: Vocabulary) -> Kind | None:
    concept = vocabulary.concept(leaf.concept.id)
    return concept and _LIKE_KINDS.get(concept.kind, concept.kind)
