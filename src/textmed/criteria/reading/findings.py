"""A phrase about a diagnosis, drug, procedure or allergy."""

import re
from dataclasses import replace

from textmed.criteria.lexing.quantities import Bound
from textmed.criteria.lexing.tokens import (
    JOINS,
    T,
    Token,
    Tokens,
    contains,
    find,
    merged,
    type_at,
    words,
)
from textmed.criteria.reading import kinds
from textmed.criteria.reading.scope import Scope, unknown
from textmed.criteria.reading.timing import is_period, read_period, read_tense
from textmed.logic.build import all_of, any_of, negate, replace_leaves
from textmed.logic.tree import Ask, Has, Leaf, Named, Node, Not, Or, Period, Role, Tense, Unread
from textmed.vocabulary import Concept, Course, Kind

_CUES = frozenset(
    {
        T.PAST,
        T.NOW,
        T.USE,
        T.DIAGNOSED,
        T.ROUTE,
        T.ALLERGY,
        T.FAMILY,
        T.OUTCOME,
        T.NOT_AFTER,
        T.CHANGER,
        T.PLAN,
    }
)
_IDLE = frozenset(
    {T.PERSON, T.OPENER, T.EITHER, T.BOTH, T.MODAL, T.WITH, T.RELATIVE, T.ANCHOR, T.DASH, *JOINS}
)
_IDLE_NOUN = re.compile(
    r"diseases?|disorders?|conditions?|infections?|procedures?|status|class|diagnoses|virus|problems?", re.I
)
_ENDS_NOUN_GROUP = frozenset(
    {T.PREPOSITION, T.RELATIVE, T.QUANTITY, T.JUDGEMENT, T.PLAN, T.NOT, T.GROUP, *JOINS}
)
# After the head, these describe it further; any other word may be what the phrase is really about.
_DESCRIBES = _ENDS_NOUN_GROUP | {
    T.QUALIFIER,
    T.GRADE,
    T.MEASURE,
    T.METHOD,
    T.ASK,
    T.WITH,
    T.WITHOUT,
    T.FOR_SEX,
}
_PARTICIPLE = re.compile(r"\w+(ed|ing|ly|able|ant|ent|ive)|type|subtype", re.I)
_CHRONIC_BY_ANY_DEFINITION = Period(6, "month")
_TREATMENTS = (Kind.DRUG, Kind.PROCEDURE, Kind.DEVICE, Kind.ENCOUNTER)


def read_finding(tokens: Tokens, first: int, scope: Scope) -> Node:
    head = _head_of_noun_group(tokens, first, scope)
    concept = _chosen_sense(tokens, head, scope)
    end = head + 1
    while end < len(tokens) and _adds_only_a_cue(tokens, end):
        end += 1
    before, tail = tokens[:head], tokens[end:]
    before = [_as_qualifier(before, index, concept) for index in range(head)]
    around = [*before, *tokens[head + 1 : end]]
    shared = _unless_overridden(scope.shared, around)
    cues = [token for token in (*around, *shared) if token.type in _CUES]
    if concept is None or contains(before, T.ASK) or (tail and _is_about_something_else(tail, scope)):
        return unknown([*tokens, *(token for token in shared if token.type is T.PLAN)])

    if scope.wanted and _sets_a_ceiling([*before, *tail]):
        # "At most two prior regimens", "neuropathy of grade 1 or less": having none meets it.
        return any_of([negate(Has(Named(concept.id, concept.name), Tense.EVER)), unknown(tokens)])

    is_timed = any(
        is_period(token) and token.value.bounds[0].operator[0] == ">" for token in (*around, *shared)
    )
    before, shared = (
        [token for token in part if not _is_said_better(token, concept, is_timed)]
        for part in (before, shared)
    )
    qualifiers = [token for token in before if _qualifies(token, concept, scope)]
    indirect = _is_indirect(before, concept, scope) or any(token.value == "indirect" for token in shared)
    if indirect and scope.wanted:
        return unknown(tokens)
    narrowing = [_read_qualifier(qualifiers, concept)] if qualifiers else []
    if not scope.wanted and concept.kind in _TREATMENTS:  # "Glaucoma surgery" takes glaucoma.
        narrowing += _conditions_among(before[-1:])
    narrowing += [
        _read_qualifier([token], concept) for token in shared if token.type in (T.QUALIFIER, T.JUDGEMENT)
    ]
    narrowing += [
        _read_cue(cue, concept, cues) for cue in cues if _narrows(cue, concept, scope, (*around, *shared))
    ]

    periods = [
        token for token in (*_periods_before(before), *tokens[head + 1 : end], *shared) if is_period(token)
    ]
    if (not scope.wanted or _gives_reason(tail)) and not contains(tail, T.NOT, T.WITHOUT):
        # "Stroke causing admission in the past year": a stroke long ago is no reason to ask.
        windows = [token for token in tail if is_period(token) and token.value.marker == "within"]
        periods += windows
        if any(map(is_period, tail)) and not windows:
            cues = [*cues, tail[0].retyped(T.PAST)]  # The unread words may well reach into the past.
    routes = dict.fromkeys(cue.value for cue in cues if cue.type is T.ROUTE and concept.kind is Kind.DRUG)
    if routes and type_at(tokens, head - 1) is T.OR:
        routes = {}  # "Topical or systemic antibiotics", where the second route is part of the name.
    node = any_of(_timed(concept, route, cues, periods, scope) for route in routes or [None])
    if tail:
        narrowing += _read_tail(tail, concept, scope)
    # "4 weeks since radiotherapy to the chest" narrows the radiotherapy, not the wait.
    node = negate(all_of([node.operand, *narrowing])) if isinstance(node, Not) else all_of([node, *narrowing])
    return _with_mood(node, concept, tokens, cues, periods, scope)


def _timed(concept: Concept, route: str | None, cues: Tokens, periods: Tokens, scope: Scope) -> Node:
    role = (
        Role.ALLERGY
        if contains(cues, T.ALLERGY)
        else Role.RELATIVE
        if contains(cues, T.FAMILY)
        else Role.PATIENT
    )
    tense = read_tense(concept, cues, scope) if role is Role.PATIENT else Tense.UNSTATED
    if tense is Tense.UNSTATED and role is Role.PATIENT and kinds.leaves_a_lasting_change(concept):
        tense = Tense.EVER
    has = Has(
        Named(concept.id, concept.name), tense, role=role, route=route if role is Role.PATIENT else None
    )
    if not periods:
        return has
    ordered = sorted(periods, key=lambda token: token.value.marker != "within")
    ever = replace(has, tense=Tense.EVER) if role is Role.PATIENT else has
    timed = read_period(has, concept, ordered[0], cues, scope) if role is Role.PATIENT else None
    unread = [unknown([token]) for token in dict.fromkeys(ordered[1 if timed else 0 :])]
    return all_of([timed or ever, *unread])


def _with_mood(
    node: Node, concept: Concept, tokens: Tokens, cues: Tokens, periods: Tokens, scope: Scope
) -> Node:
    """Apply the words that deny the finding, or make it a plan or a possibility."""
    moods = [cue for cue in cues if cue.type is T.CHANGER or (cue.type is T.PLAN and _plans(cue, concept))]
    if moods:
        text = words(tokens) if moods[0] in tokens else f"{moods[0].text} {words(tokens)}"
        unsure = (Ask if moods[0].type is T.PLAN else Unread)(text)
        is_also_stated = contains(cues, T.PAST, T.NOW, T.ALLERGY, T.USE, T.DIAGNOSED) or periods
        # "Prior or planned surgery" is either.
        is_either = (
            is_also_stated
            and contains((*tokens, *scope.shared), T.OR)
            and _beside_or(moods[0], tokens, scope)
        )
        return any_of([node, unsure]) if is_either else unsure
    if any(cue.type is T.NOT_AFTER or cue.value == "negative" for cue in cues):
        return negate(node)
    if contains(cues, T.FAMILY):
        own = replace_leaves(node, _of_the_patient) if any(cue.value == "or own" for cue in cues) else node
        return any_of([own, node, Ask(words(tokens))])
    if scope.wanted and not contains(cues, T.ALLERGY) and _may_be_unrecorded(concept, cues, periods, scope):
        return any_of(
            [node, *kinds.defining_measurement(concept)]
            if kinds.defining_measurement(concept)
            else [node, Ask(merged(tokens, T.WORD).text)]
        )
    return node


def _beside_or(mood: Token, tokens: Tokens, scope: Scope) -> bool:
    for stretch in (tokens, scope.shared):
        if mood in stretch:
            index = stretch.index(mood)
            return T.OR in (type_at(stretch, index - 1), type_at(stretch, index + 1))
    return False


def _may_be_unrecorded(concept: Concept, cues: Tokens, periods: Tokens, scope: Scope) -> bool:
    """Whether a patient who meets it could well have no such record."""
    if concept.kind is Kind.SYMPTOM:
        return True
    # With no word on when, a treatment among the inclusion criteria may be one that is still to come.
    stated = contains(cues, T.PAST, T.NOW, T.USE, T.PLAN) or periods or scope.negated
    return (concept.kind in _TREATMENTS and not stated) or bool(kinds.defining_measurement(concept))


def _plans(cue: Token, concept: Concept) -> bool:
    """ "Undergoing surgery" is a plan, but "undergoing dialysis" and "requiring insulin" are facts."""
    return cue.value != "maybe" or (concept.kind in _TREATMENTS and concept.course is Course.EVENT)


def _narrows(cue: Token, concept: Concept, scope: Scope, modifiers: Tokens) -> bool:
    if cue.value in ("recent", "start"):
        return not any(map(is_period, modifiers))
    if cue.value in ("active", "acute"):
        lasting = concept.course is Course.LASTING and concept.kind is not Kind.DRUG
        is_a_phase = kinds.flares(concept, scope.vocabulary) if cue.value == "active" else lasting
        return is_a_phase and not (contains(modifiers, T.PAST) and contains(modifiers, T.OR))
    if cue.type is T.USE and concept.kind in (Kind.CONDITION, Kind.SYMPTOM):
        return True  # "Medication for asthma" asks for more than asthma.
    return cue.value == "close" or (cue.type is T.ROUTE and concept.kind is not Kind.DRUG)


def _head_of_noun_group(tokens: Tokens, first: int, scope: Scope) -> int:
    """In "chemotherapy-induced neuropathy" the last concept; in "HIV infection" the narrower."""
    head = first
    for index in range(first + 1, len(tokens)):
        token = tokens[index]
        if token.type not in (T.WORD, T.CONCEPT, T.LABEL, T.QUALIFIER):
            break
        if token.type is T.CONCEPT and token.value[0].id not in scope.vocabulary.ancestors(
            tokens[head].value[0].id
        ):
            head = index
    return head


def _chosen_sense(tokens: Tokens, head: int, scope: Scope) -> Concept | None:
    senses: list[Concept] = [each for each in tokens[head].value if each.kind is not Kind.MEASUREMENT]
    around = (*tokens, *scope.shared)
    if contains(tokens[: head + 2], T.ALLERGY) or contains(scope.shared, T.ALLERGY):
        senses = [each for each in senses if each.kind in (Kind.DRUG, Kind.SUBSTANCE)]
    elif contains(around, T.USE):
        senses = [each for each in senses if each.kind in _TREATMENTS] or senses
    if not senses or senses[0].kind is Kind.TRAIT:
        return None
    if senses[0].kind is Kind.SUBSTANCE and not contains(around, T.ALLERGY):
        return None
    # An abbreviation with two meanings of one kind is a guess.
    is_guess = len(senses) > 1 and senses[1].kind is senses[0].kind and tokens[head].text.isupper()
    return None if is_guess else senses[0]


def _adds_only_a_cue(tokens: Tokens, index: int) -> bool:
    token = tokens[index]
    following = type_at(tokens, index + 1)
    if token.type is T.PREPOSITION:
        return following is T.DIAGNOSED or (following is T.QUANTITY and is_period(tokens[index + 1]))
    if token.text.lower() == "standing":  # "Of two years' standing".
        return True
    if token.type in (T.PLAN, T.CHANGER, T.USE, T.OUTCOME):
        # With an object of its own ("requiring insulin") it begins a description.
        return following in (None, T.PERSON, T.QUANTITY, *JOINS) or (
            token.type is T.PLAN and following is T.PREPOSITION
        )
    if token.type is T.QUANTITY:
        return is_period(token) and token.value.anchor != "other"
    if token.type is T.CONCEPT:
        return bool(_IDLE_NOUN.fullmatch(token.text))
    idle = token.type in _IDLE - {T.RELATIVE, T.WITH} or bool(_IDLE_NOUN.fullmatch(token.text))
    return idle or token.type in _CUES


def _is_about_something_else(tail: Tokens, scope: Scope) -> bool:
    """ "Asthma clinic", "stroke risk score"."""
    first = tail[0]
    if first.type in (T.CHANGER, T.ALLERGY, T.OUTCOME, T.NOT_AFTER):
        return True
    describes = first.type in _DESCRIBES or first.type is T.USE or _PARTICIPLE.fullmatch(first.text)
    return scope.wanted and not describes


def _qualifies(token: Token, concept: Concept, scope: Scope) -> bool:
    if token.type in _CUES or token.type in _IDLE or token.type is T.PREPOSITION or is_period(token):
        return False
    if token.type is T.QUANTITY and token.value.bounds == (Bound(">=", (1.0,)),):
        return False  # "At least one".
    return not (token.type is T.CONCEPT and token.value[0].id in scope.vocabulary.ancestors(concept.id))


def _is_indirect(before: Tokens, concept: Concept, scope: Scope) -> bool:
    """Whether unknown words govern the concept, as in "referral from oncology for chemotherapy"."""
    unknown_seen = False
    for token in before:
        if unknown_seen and (
            token.type in (T.PREPOSITION, T.RELATIVE, T.NOT, T.WITHOUT) or token.type in JOINS
        ):
            return True
        unknown_seen = unknown_seen or token.type in (
            T.WORD,
            T.LABEL,
            T.CONCEPT,
            T.MEASURE,
            T.JUDGEMENT,
            T.COHORT,
        )
    # Before a treatment an unknown word is as often a verb ("refusing", "tolerating") as an adjective.
    return concept.kind in _TREATMENTS and contains(before, T.WORD)


def _periods_before(before: Tokens) -> list[Token]:
    """The periods before the head: "4 weeks since surgery", "a 6-month history of asthma"."""
    periods = []
    for index, token in enumerate(before):
        if not is_period(token):
            continue
        link = before[index + 1].text.lower() if index + 1 < len(before) else ""
        quantity = token.value
        if quantity.marker != "within" and (link == "of" or "history" in link or "duration" in link):
            quantity = replace(quantity, marker="for", anchor=None)
        elif link in ("before", "prior to", "preceding"):
            quantity = replace(quantity, any_bound=True)  # Measured back from something still to come.
        periods.append(token._replace(value=quantity))
    return periods


def _unless_overridden(shared: Tokens, own: Tokens) -> list[Token]:
    nearest = next(filter(is_period, (*own, *shared)), None)
    has_tense = contains(own, T.PAST, T.NOW)
    return [
        token
        for token in shared
        if not (
            is_period(token)
            and (token is not nearest or (contains(own, T.NOW) and not contains(own, T.PAST)))
        )
        and not (token.type in (T.PAST, T.NOW) and has_tense)
        and not (token.type is T.ROUTE and contains(own, T.ROUTE))
    ]


def _read_tail(tail: Tokens, concept: Concept, scope: Scope) -> list[Node]:
    if tail[0].text.lower().startswith("requir") and concept.kind is Kind.CONDITION:
        # "Diabetes requiring insulin" is plain in one who takes it, and a question in one who does not.
        treatment = scope.alone(wanted=False).read([tail[0].retyped(T.NOW), *tail[1:]])
        options = treatment.operands if isinstance(treatment, Or) else (treatment,)
        taken = [each for each in options if isinstance(each, Has) and each.tense is Tense.NOW]
        return [any_of([*taken, unknown(tail)])]
    if not (_gives_reason(tail) and concept.kind in _TREATMENTS):
        return [unknown(tail)]
    # A chart seldom says why, but "admitted for heart failure" does take heart failure.
    reason = [token for token in tail if not is_period(token)]
    return [*_conditions_among(reason[1:] if len(reason) == 2 else ()), unknown(reason)]


def _conditions_among(tokens: Tokens) -> list[Node]:
    concepts = [token.value[0] for token in tokens if token.type is T.CONCEPT]
    return [Has(Named(each.id, each.name), Tense.EVER) for each in concepts if each.kind is Kind.CONDITION]


def _sets_a_ceiling(tokens: Tokens) -> bool:
    leading = tokens[: find(tokens, (T.MEASURE, T.RELATIVE, T.WITH))]
    bounds = [token.value.bounds for token in leading if token.type is T.QUANTITY and not token.value.is_time]
    starts_at_none = any(first.operator[0] == "<" or first.readings[0] == 0 for first, *_ in bounds)
    return starts_at_none or any(token.value == "at most" for token in leading)


def _as_qualifier(before: Tokens, index: int, concept: Concept | None) -> Token:
    """In "node-negative cancer" and "insulin-naive diabetes" the denial is of the word before it."""
    token = before[index]
    is_of_another = type_at(before, index - 1) in (T.WORD, T.LABEL, T.CONCEPT, T.MEASURE, T.USE)
    is_no_test = concept is None or concept.kind is not Kind.CONDITION
    if token.type is T.NOT_AFTER or (token.type is T.OUTCOME and (is_of_another or is_no_test)):
        return token.retyped(T.QUALIFIER)
    return token


def _gives_reason(tail: Tokens) -> bool:
    return bool(tail) and (tail[0].text.lower() == "for" or tail[0].value == "cause")


def _is_said_better(token: Token, concept: Concept, is_timed: bool) -> bool:
    """ "Chronic" beside "for 3 months"; "other" of a treatment, which means other than the trial's."""
    if token.value == "other":
        return concept.kind is Kind.DRUG and token.text.lower() != "second"
    return is_timed and token.value == "lasting" and token.type is T.QUALIFIER


def _of_the_patient(leaf: Leaf, _wanted: bool) -> Node:
    return (
        replace(leaf, role=Role.PATIENT, tense=Tense.EVER)
        if isinstance(leaf, Has) and not leaf.period
        else leaf
    )


def _read_qualifier(tokens: Tokens, concept: Concept) -> Node:
    if concept.kind is Kind.DRUG and [token.value for token in tokens] == ["lasting"]:
        taken = Has(Named(concept.id, concept.name), Tense.THROUGHOUT, _CHRONIC_BY_ANY_DEFINITION)
        return any_of([taken, unknown(tokens)])
    return unknown(tokens)


def _read_cue(cue: Token, concept: Concept, cues: Tokens) -> Node:
    if cue.value == "recent" and (contains(cues, T.NOW) or concept.course is not Course.LASTING):
        return any_of([Has(Named(concept.id, concept.name), Tense.NOW), unknown([cue])])
    return unknown([cue])
