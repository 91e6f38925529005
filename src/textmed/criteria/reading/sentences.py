"""The sentences of one criterion: which forbid, which permit, and which are for another cohort."""

import re

from textmed.criteria.lexing.tokens import (
    FINDINGS,
    HEADS,
    JOINS,
    T,
    Token,
    Tokens,
    contains,
    find,
    merged,
    split_at,
    trimmed,
    type_at,
    words,
)
from textmed.criteria.reading.exceptions import with_exception
from textmed.criteria.reading.phrases import read_demographic
from textmed.criteria.reading.scope import Scope, is_answerable, is_understood, present, unknown
from textmed.criteria.reading.statements import read_statement
from textmed.logic.build import all_of, any_of, can_be, leaves, negate, replace_leaves
from textmed.logic.tree import Compare, Has, Leaf, Node, Sex, Tense

_OWN_SENTENCE = (T.MODAL, T.PERMIT, T.FORBID, T.COLON, T.LIST)
_REFERS_BACK = frozenset({"this", "these", "such", "it", "that", "however", "but", "for", "in", "otherwise"})
_AVOIDS_PREGNANCY = re.compile(
    r"contracep|birth control|steril|pregnancy test|abstinen"
    r"|\b(no[nt]?|neither)\b.{0,25}(pregnan|lactat|breast.?f|nursing|child.?bearing)",
    re.IGNORECASE,
)
_ALLOWS = re.compile(r"allowed|permitted|^may", re.IGNORECASE)
_MUST = re.compile(r"(?<!who )(?<!that )(?<!which )\b(must|should|shall)\b", re.IGNORECASE)
_PICKS_FROM = re.compile(r"(out )?of|among(st)?|from", re.IGNORECASE)
_LIMITS_A_PERMISSION = (T.IF, T.EXCEPT, T.QUANTITY, T.NOT, T.MODAL, T.BUT, T.FORBID)


def read_sentences(tokens: Tokens, scope: Scope) -> Node | None:
    sentences = _split_sentences(tokens)
    if any(contains(_label(sentence), T.COHORT) for sentence in sentences) and len(sentences) > 1:
        return _read_cohorts(sentences, scope)
    node: Node | None = None
    is_alternative = False
    for sentence in sentences:
        node = _add_sentence(node, sentence, is_alternative or sentence[0].type is T.OR, scope)
        is_alternative = sentence[-1].type is T.OR
    return node


def _add_sentence(so_far: Node | None, sentence: Tokens, is_alternative: bool, scope: Scope) -> Node | None:
    sentence = _without_needless_permission(sentence)
    if so_far is not None and (contains(sentence, T.PERMIT) or sentence[0].type is T.EXCEPT):
        return with_exception(so_far, _with_list(sentence), scope)
    node = _read_sentence(_with_list(sentence), scope)
    if so_far is None or node is None:
        return so_far or node
    if is_alternative:
        return any_of([so_far, node])
    is_remark = sentence[0].text.lower() in _REFERS_BACK or sentence[0].type in (T.IF, T.DEFINED, T.FOLLOWING)
    if _measured(so_far) & _measured(node) or (is_remark and not is_answerable(node)):
        return scope.soften(so_far, sentence)  # It may move the line that the first sentence drew.
    if not contains(sentence, T.MODAL):
        node = _doubt_required_findings(node, sentence, scope)
    return scope.each([so_far, node])


def _read_sentence(tokens: Tokens, scope: Scope) -> Node | None:
    if not (tokens := trimmed(tokens)):
        return None
    tokens = _without_needless_permission(tokens)
    if contains(tokens, T.PERMIT):
        return _read_permission(tokens, scope)
    if (at := find(tokens, (T.FORBID,))) is not None:
        if (comma := _comma_before_excepted(tokens, scope)) and (
            main := read_statement(tokens[:comma], scope)
        ):
            return with_exception(main, tokens[comma:], scope)
        forbidden = [token for token in tokens if token.type is not T.FORBID]
        inner = scope.under_negation() if scope.wanted else scope
        node = read_statement(forbidden, inner)
        if node is None:
            return None
        if type_at(tokens, at + 1) in (T.AND, T.BUT, T.COMMA) and not contains(tokens[at:], T.EXCEPT):
            node = inner.soften(node, tokens[at:])
        return negate(node) if scope.wanted else node
    if not scope.wanted and not scope.negated and _restates_exclusion(tokens):
        return _read_restated(tokens, scope)
    if (node := read_statement(tokens, scope)) is None:
        return None
    if not scope.wanted:
        return node if is_understood(node) else _doubt_required_findings(node, tokens, scope)
    return (
        scope.soften(node, tokens)
        if contains(tokens, T.COHORT)
        else _only_for_the_fertile(node, tokens, scope)
    )


def _restates_exclusion(tokens: Tokens) -> bool:
    main = tokens[: find(tokens, (T.EXCEPT, T.IF, T.LIST))]
    # By its words, since a quantity swallows the "must" of "eGFR must be over 30".
    has_modal = contains(main, T.MODAL) or _MUST.search(re.sub(r"\(.*?\)", "", words(main)))
    return bool(has_modal) or tokens[0].text.lower() == "no"


def _read_restated(tokens: Tokens, scope: Scope) -> Node | None:
    """ "Must not have X" and "No X" under Exclusion describe the eligible patient."""
    requirement = read_statement(tokens, scope.opposite())
    if requirement is None:
        return None
    modal = find(tokens, (T.MODAL,))
    if modal is not None and type_at(tokens, modal + 1) is T.NOT:
        return negate(requirement)
    if contains(tokens[:2], T.DIAGNOSED):
        return scope.soften(read_statement(tokens, scope) or requirement, tokens)  # Likelier as it stands.
    return scope.soften(negate(requirement), tokens) if is_answerable(requirement) else requirement


def _read_permission(tokens: Tokens, scope: Scope) -> Node | None:
    at = find(tokens, (T.PERMIT,)) or 0
    turn = max((index for index in range(at) if _turns(tokens[index])), default=None)
    if turn is not None and (main := _read_sentence(tokens[:turn], scope)):
        return with_exception(main, tokens[turn + (tokens[turn].type is T.PREPOSITION) :], scope)
    rest = [token for token in tokens if token.type is not T.PERMIT]
    if tokens[at].value == "eligible" and scope.wanted:
        # "Patients with X are eligible" may be a requirement, or only a reassurance.
        node = read_statement(rest, scope)
        return node and scope.soften(node, tokens)
    is_limited = (
        tokens[at].value == "perhaps"
        or contains(tokens, *_LIMITS_A_PERMISSION)
        or (
            not scope.wanted
            and (contains(tokens, T.COMMA, T.WORD) or sum(each.type in HEADS for each in tokens) > 1)
        )
    )
    return unknown(tokens) if is_limited else None


def _read_cohorts(sentences: list[list[Token]], scope: Scope) -> Node | None:
    """ "Patients: ... Healthy controls: ..." are alternatives."""
    cohorts: list[list[Node | None]] = []
    for sentence in sentences:
        if _label(sentence) or not cohorts:
            cohorts.append([])
        body = sentence[len(_label(sentence)) + 1 :] if _label(sentence) else sentence
        cohorts[-1].append(_read_sentence(_with_list(body), scope) if body else None)
    nodes = [scope.each(parts) for cohort in cohorts if (parts := present(cohort))]
    if len(nodes) == 1:
        return scope.soften(nodes[0], _label(sentences[-1]) or sentences[0])
    return (any_of if scope.wanted else all_of)(nodes) if nodes else None


def _label(sentence: Tokens) -> Tokens:
    colon = find(sentence, (T.COLON,))
    return sentence[:colon] if colon and not contains(sentence[:colon], *FINDINGS) else ()


def _measured(node: Node) -> set[str]:
    return {leaf.measurement.id for leaf, _ in leaves(node) if isinstance(leaf, Compare)}


def _split_sentences(tokens: Tokens) -> list[list[Token]]:
    sentences: list[list[Token]] = []
    for whole in split_at(tokens, T.STOP):
        sentence = list(whole[0].value) if len(whole) == 1 and whole[0].type is T.GROUP else whole
        start = 0
        for index, token in enumerate(sentence):
            if _ends_clause(sentence, start, index):
                sentences.append(sentence[start:index])
                start = index + (token.type is T.SEMICOLON)
        sentences.append(sentence[start:])
    return [sentence for sentence in sentences if trimmed(sentence)]


def _ends_clause(sentence: Tokens, start: int, index: int) -> bool:
    if sentence[index].type is T.SEMICOLON:
        clause = trimmed(sentence[index + 1 : find(sentence, (T.SEMICOLON,), index + 1)])
        if contains(sentence[start:index], T.COLON) and not contains(clause, T.PERMIT, T.COLON):
            return False
        is_closed = contains(sentence[start:index], T.EXCEPT, T.IF, T.DEFINED) and contains(clause, T.MEASURE)
        return is_closed or contains(clause, *_OWN_SENTENCE) or type_at(clause, 0) in (T.NOT, T.IF, T.EXCEPT)
    if sentence[index].type is T.AND and contains(sentence[start:index], T.MODAL):
        # "... and women must ...": a new subject, with its own verb.
        clause = list(sentence[index + 1 : find(sentence, JOINS | {T.MODAL}, index + 1)])
        return type_at(sentence, index + 1 + len(clause)) is T.MODAL and contains(
            clause, *HEADS, T.PERSON, T.WORD
        )
    return False


def _with_list(sentence: Tokens) -> list[Token]:
    """Turn what follows a colon into a list of one entry, as a nested list is one of several."""
    colon = find(sentence, (T.COLON,))
    if colon is None:
        return _with_counted_list(sentence)
    entry = tuple(sentence[colon + 1 :])
    if not entry or entry[0].type is T.LIST:
        return [*sentence[:colon], *entry]
    return [*sentence[:colon], merged(entry, T.LIST, (entry,))]


def _doubt_required_findings(node: Node, tokens: Tokens, scope: Scope) -> Node:
    """A remark, or a half-read exclusion, is too weak a reason to reject everyone who lacks something."""

    def doubted(leaf: Leaf, wanted: bool) -> Node:
        is_required = wanted and isinstance(leaf, Has) and leaf.tense is not Tense.BEGUN_BEFORE
        return any_of([leaf, unknown(tokens)]) if is_required else leaf

    return replace_leaves(node, doubted, scope.wanted)


def _only_for_the_fertile(node: Node, tokens: Tokens, scope: Scope) -> Node:
    """ "Women who are not pregnant" asks nothing of men, nor "women on contraception" of the old."""
    sexes = {token.value or "female" for token in tokens if token.type in (T.SEX, T.FERTILE)}
    if len(sexes) != 1 or not can_be(node, False) or not _AVOIDS_PREGNANCY.search(words(tokens)):
        return node
    if contains(tokens, T.AGE):  # "Non-pregnant women aged 18 to 45" describes who takes part.
        return any_of([node, all_of([Sex("male" if "female" in sexes else "female"), unknown(tokens)])])
    subject = next(token for token in reversed(tokens) if token.type in (T.SEX, T.FERTILE))
    return any_of([negate(read_demographic(subject, scope)), node])


def _with_counted_list(sentence: Tokens) -> list[Token]:
    """ "Two or more of gout, asthma and obesity" needs no colon."""
    count, first = find(sentence, (T.QUANTITY,)), find(sentence, HEADS)
    if count is None or first is None or sentence[count].value.bounds[0].unit or contains(sentence, T.LIST):
        return list(sentence)
    links = [index for index in range(count + 1, first) if _PICKS_FROM.fullmatch(sentence[index].text)]
    entry = (
        tuple(token for token in sentence[links[0] + 1 :] if token.type is not T.FOLLOWING) if links else ()
    )
    if not contains(entry, T.COMMA):
        return list(sentence)
    return [*sentence[: count + 1], merged(entry, T.LIST, (entry,))]


def _comma_before_excepted(tokens: Tokens, scope: Scope) -> int | None:
    """ "Eye disease, cataract excluded" makes an exception, since the one is a kind of the other."""
    concepts = [token.value[0].id for token in tokens if token.type is T.CONCEPT]
    is_narrower = len(concepts) > 1 and concepts[0] in scope.vocabulary.ancestors(concepts[-1])
    return find(tokens, (T.COMMA,)) if is_narrower and tokens[-1].text.lower() == "excluded" else None


def _without_needless_permission(tokens: Tokens) -> Tokens:
    """ "No steroids are allowed" permits nothing."""
    at = find(tokens, (T.PERMIT,))
    if at is None or tokens[0].text.lower() not in ("no", "neither") or not _ALLOWS.search(tokens[at].text):
        return tokens
    is_one_clause = not any(_turns(token) or token.type in (T.COMMA, T.IF) for token in tokens[:at])
    return [*tokens[:at], *tokens[at + 1 :]] if is_one_clause else tokens


def _turns(token: Token) -> bool:
    return token.type in (T.BUT, T.EXCEPT, T.SEMICOLON, T.COLON) or token.text in ("-", "–", "—")
