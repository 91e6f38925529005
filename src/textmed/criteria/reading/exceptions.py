""" "Except", "unless" and "... is permitted"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from textmed.criteria.lexing.tokens import JOINS, T, Tokens, contains, trimmed, words
from textmed.criteria.reading.kinds import family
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
    excepted = [
        token for token in tokens[tokens[0].type is T.EXCEPT :] if token.type not in (T.PERMIT, T.FORBID)
    ]
    if _names_only_local_routes(excepted):
        return replace_leaves(base, lambda leaf, _: _systemic(leaf, scope.vocabulary))
    is_about_findings = any(isinstance(leaf, Has) for leaf, _ in leaves(base))
    if sets_condition or not is_about_findings:
        condition = scope.alone(wanted=True).read(excepted)
        return _relieved(
            base, condition if condition and is_understood(condition) else unknown(tokens), scope
        )
    if contains(tokens, T.PERMIT) and all(
        wanted for leaf, wanted in leaves(base, scope.wanted) if isinstance(leaf, Has)
    ):
        # After a requirement, "lymphoma is also allowed" widens it, and "steroids are allowed" adds nothing.
        named = {family(token) for token in tokens if token.type is T.CONCEPT}
        required = {_kind(leaf, scope.vocabulary) for leaf, _ in leaves(base) if isinstance(leaf, Has)}
        is_unrelated = named and "condition" not in named and required == {Kind.CONDITION}
        return base if is_unrelated else _relieved(base, unknown(tokens), scope)
    reading = scope.alone(wanted=False).read(excepted) or Unread(words(tokens))
    parts = reading.operands if isinstance(reading, Or) else (reading,)
    return _with_findings_excepted(base, parts, Unread(words(tokens)), scope)


def _with_findings_excepted(base: Node, parts: Sequence[Node], unread: Node, scope: Scope) -> Node:
    vocabulary = scope.vocabulary
    findings = [(leaf, wanted) for leaf, wanted in leaves(base, scope.wanted) if isinstance(leaf, Has)]
    kinds = {_kind(leaf, vocabulary) for leaf, _ in findings}
    subjects = [_subject(part) for part in parts]
    # Each excepted concept, and whether it is excepted with no strings attached.
    excepted = {
        subject.concept: subject == part and subject.period is None and subject.route is None
        for subject, part in zip(subjects, parts, strict=True)
        if subject and _kind(subject, vocabulary) in kinds
    }

    def subtracted(leaf: Leaf, _wanted: bool) -> Node:
        if not isinstance(leaf, Has):
            return leaf
        if any(concept.id in vocabulary.ancestors(leaf.concept.id) for concept in excepted):
            return all_of([leaf, unread])
        kinds_of_it = vocabulary.descendants(leaf.concept.id)
        inside = [
            each
            for each in excepted
            if leaf == findings[0][0] or not kinds_of_it.isdisjoint(vocabulary.descendants(each.id))
        ]
        rest = replace(leaf, excepting=(*leaf.excepting, *inside))
        # "Except treated basal cell carcinoma": those who have only that must be asked.
        outright = replace(leaf, excepting=(*leaf.excepting, *(each for each in inside if excepted[each])))
        return rest if rest == outright else any_of([rest, all_of([outright, unread])])

    node = replace_leaves(base, subtracted, scope.wanted)
    if all(subject and subject.concept in excepted for subject in subjects):
        return node
    if all(wanted for _, wanted in findings):  # "Any cancer except ..." as an inclusion only narrows.
        return scope.each([node, unread])
    return _relieved(node, unread, scope)


def _subject(part: Node) -> Has | None:
    conjuncts = part.operands if isinstance(part, And) else (part,)
    return next((each for each in conjuncts if isinstance(each, Has)), None)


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
    return _LIKE_KINDS.get(concept.kind, concept.kind) if concept else None
