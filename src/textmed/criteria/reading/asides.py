"""Words that exemplify, define or make an exception to the words before them."""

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
    trimmed,
    words,
)
from textmed.criteria.reading.exceptions import with_exception
from textmed.criteria.reading.kinds import family
from textmed.criteria.reading.scope import Reader, Scope, is_answerable, present, unknown
from textmed.criteria.reading.sharing import shared_modifiers
from textmed.criteria.reading.timing import is_period
from textmed.logic.build import all_of, any_of, leaves
from textmed.logic.tree import Has, Node, Or

# States that a number defines, so that the number alone decides.
DEFINED_BY_A_NUMBER = re.compile(
    r"impair|insufficien|dysfunction|function|(?<!leuk)(?<!leuka)(?<!isch)(?<!ischa)[ae]mi[ac]|ckd|cytosis|obstruct|coagul|penia|hyper|hypo|obes"
    r"|weight|(renal|kidney|liver|hepatic)"
    r"|control|cardia\b|prolong|fever|uria|adult|child|elder",
    re.IGNORECASE,
)
_ONLY_A_HEADING = frozenset(
    {
        T.LABEL,
        T.PERSON,
        T.OPENER,
        T.WITH,
        T.RELATIVE,
        T.FOLLOWING,
        T.NORMAL,
        T.MODAL,
        T.EITHER,
        T.BOTH,
        *JOINS,
    }
    | {T.PREPOSITION, T.ANCHOR, T.PAST, T.NOW, T.USE, T.DIAGNOSED, T.DEFINED, T.INCLUDING, T.DASH}
)


def is_exception(group: Token) -> bool:
    inside = trimmed(group.value)
    return bool(inside) and (
        inside[0].type is T.EXCEPT
        or contains(inside, T.PERMIT)
        or inside[-1].text.lower() in ("excluded", "excepted")
    )


def is_heading(tokens: Tokens) -> bool:
    """Whether these words only announce what follows: "adequate organ function"."""
    return all(token.type in _ONLY_A_HEADING or is_period(token) for token in tokens)


def read_aside(main: Tokens, group: Token, scope: Scope, read_main: Reader) -> Node | None:
    inside = group.value
    opener = inside[0].type
    if is_exception(group):
        node = read_main(main, scope)
        return with_exception(node, inside, scope) if node else unknown([group])
    if opener is T.DEFINED or (opener not in (T.INCLUDING, T.QUANTITY) and _states_a_threshold(inside)):
        return read_definition(main, inside[1:] if opener is T.DEFINED else inside, scope, read_main)
    if (example := find(inside[:3], (T.INCLUDING,))) is not None:
        inside, opener = inside[example:], T.INCLUDING
    lists_findings = contains(inside[:3], T.CONCEPT) and opener in (T.CONCEPT, T.WORD, T.QUALIFIER, T.LABEL)
    if opener is T.INCLUDING or (lists_findings and not contains(main, T.MEASURE)):
        return read_examples(main, inside[1:] if opener is T.INCLUDING else inside, scope, read_main)
    if opener is T.REGARDLESS:
        return read_main(main, scope)
    if all(token.type in (T.PAST, T.NOW, T.DIAGNOSED, T.OPENER, *JOINS) for token in inside):
        return read_main([*inside, *main], scope)
    node = read_main(main, scope)
    if node is None or not is_answerable(node):
        return unknown([*main, group])
    if opener is T.OR:
        return any_of([node, unknown(inside)])
    # Beside a requirement, a remark that sets a condition may be a way round it.
    moves_threshold = contains(inside, T.QUANTITY, T.EXCEPT) and contains(main, T.MEASURE, T.AGE)
    if scope.wanted and (moves_threshold or contains(inside, T.IF, T.COHORT, T.FOR_SEX)):
        return scope.soften(node, inside)
    return all_of([node, unknown(inside)])


def read_examples(main: Tokens, examples: Tokens, scope: Scope, read_main: Reader) -> Node | None:
    """ "Heart disease, such as angina": either, and "severe" before the first holds of both."""
    if exception := next(
        (token for token in examples if token.type is T.GROUP and is_exception(token)), None
    ):
        node = read_examples(main, [token for token in examples if token is not exception], scope, read_main)
        return node and with_exception(node, exception.value, scope)
    modifiers = shared_modifiers(main)
    if is_heading(main):
        return scope.sharing(modifiers).read(examples)
    # In "cancer, including lymphoma, in the past year" the window may be for both.
    window = [
        token for token in examples[-1:] if is_period(token) and not scope.wanted and contains(main, T.PAST)
    ]
    general = read_main(main, scope.sharing(window))
    if contains(main, T.ASK) or not contains(examples, *HEADS, T.LIST):
        return general if general and is_answerable(general) else unknown([*main, *examples])
    if _ends_in_another_noun(main):
        # In "insomnia due to another illness, such as asthma" the examples are of the illness.
        modifiers.append(merged(main, T.QUALIFIER, "indirect"))
    if not _states_a_threshold(examples):
        examples = [token.retyped(T.OR) if token.type is T.AND else token for token in examples]
        examples = _with_last_comma_as_or(examples)
    specific = scope.sharing(modifiers).read(examples)
    if specific and _families(examples) == {"drug"} and _families(main) == {"condition"}:
        specific = scope.soften(specific, main)  # "Substance abuse, such as opioids" is not their use.
    if general and is_answerable(general) and specific:
        # The general term covers whichever examples were not understood.
        listed = specific.operands if isinstance(specific, Or) else (specific,)
        specific = any_of(known) if (known := list(filter(is_answerable, listed))) else None
    if specific and _states_a_threshold(examples) and scope.wanted:
        return all_of(present([general, specific]))
    return any_of(parts) if (parts := present([general, specific])) else None


def read_definition(main: Tokens, definition: Tokens, scope: Scope, read_main: Reader) -> Node | None:
    """ "Renal impairment (eGFR < 30)": the number decides. "Asthma (FEV1 < 80%)": it takes both."""
    if is_heading(main):
        return scope.sharing(shared_modifiers(main)).read(definition)
    if contains(main, T.ASK, T.PLAN, T.FAMILY):
        return unknown([*main, *definition])
    # A definition may be read twice over, so one inside another is left unread.
    definition = [token.retyped(T.WORD) if token.type is T.DEFINED else token for token in definition]
    term, meaning = read_main(main, scope), scope.alone().sharing(filter(is_period, main)).read(definition)
    if term is None or meaning is None:
        return term or meaning
    if not is_answerable(meaning):
        return all_of([term, unknown(definition)]) if is_answerable(term) else unknown([*main, *definition])
    if any(isinstance(leaf, Has) for leaf, _ in leaves(meaning)):
        if scope.wanted and not is_answerable(term):
            return scope.soften(meaning, main)  # It may list what a score counts, not what it takes.
        return read_examples(main, definition, scope, read_main) if scope.wanted else meaning
    if _states_a_threshold(main):
        return scope.one([term, meaning])
    beyond = [token for token in main if token.start > definition[0].start and not is_period(token)]
    if contains(beyond, T.WORD, T.USE, *FINDINGS):
        meaning = all_of([meaning, unknown(beyond)])  # "... (over 160 mmHg) despite treatment".
    if DEFINED_BY_A_NUMBER.search(words(main)):
        return any_of([meaning, unknown(main)]) if contains(main, T.PAST) else meaning
    if is_answerable(term):
        # A number given as the very meaning may hold of someone whose chart lacks the name.
        says_so = not scope.wanted and "(" not in words([*main[-1:], definition[0]])
        return all_of([any_of([term, unknown(main)]) if says_so else term, meaning])
    return scope.soften(meaning, main) if contains(main, T.CHANGER) else meaning


def _states_a_threshold(tokens: Tokens) -> bool:
    return contains(tokens, T.AGE) or (contains(tokens, T.MEASURE) and contains(tokens, T.QUANTITY, T.CASES))


def _ends_in_another_noun(main: Tokens) -> bool:
    noun = find(main, FINDINGS | {T.WORD})
    link = None if noun is None else find(main, (T.PREPOSITION, T.RELATIVE), noun)
    return link is not None and contains(main[link:], T.WORD, T.LABEL, *FINDINGS)


def _with_last_comma_as_or(tokens: Tokens) -> list[Token]:
    last = max((index for index, token in enumerate(tokens) if token.type in JOINS), default=None)
    if last is None or tokens[last].type is not T.COMMA:
        return list(tokens)
    return [*tokens[: last + 1], tokens[last].retyped(T.OR), *tokens[last + 1 :]]


def _families(tokens: Tokens) -> set[str]:
    return {family(token) for token in tokens if token.type in FINDINGS}
