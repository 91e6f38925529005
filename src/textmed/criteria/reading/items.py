"""Cut a coordinated list into its items."""

from dataclasses import dataclass, field

from textmed.criteria.lexing.tokens import (
    DEMOGRAPHICS,
    FINDINGS,
    JOINS,
    T,
    Token,
    Tokens,
    contains,
    find,
    merged,
    type_at,
)
from textmed.criteria.reading.kinds import family
from textmed.criteria.reading.scope import Scope
from textmed.criteria.reading.timing import is_period

_TENSES = frozenset({T.PAST, T.NOW, T.USE, T.DIAGNOSED})
MOODS = frozenset({T.ALLERGY, T.FAMILY, T.CHANGER, T.PLAN, T.OUTCOME})
QUALIFIERS = frozenset({T.QUALIFIER, T.JUDGEMENT, T.ROUTE})
MODIFIERS = _TENSES | MOODS | QUALIFIERS
OPENERS = _TENSES | MOODS | {T.PERSON, T.OPENER, T.NOT, T.WITHOUT, T.MODAL, T.ASK, T.WITH, T.RELATIVE}
_WEIGHTLESS = MODIFIERS | {
    T.PERSON,
    T.OPENER,
    T.WITH,
    T.RELATIVE,
    T.EITHER,
    T.BOTH,
    T.NOT,
    T.ANCHOR,
    T.GRADE,
    *JOINS,
}
_OPENS_TAIL = frozenset(
    {T.WITH, T.WITHOUT, T.RELATIVE, T.PREPOSITION, T.JUDGEMENT, T.PLAN, T.REGARDLESS, T.NOT, T.USE, T.CHANGER}
    | {T.ASK, T.METHOD}
)
_CONTINUES = frozenset(
    {T.WITH, T.WITHOUT, T.RELATIVE, T.PREPOSITION, T.REGARDLESS, T.GROUP, T.METHOD, T.FOR_SEX}
)


@dataclass(slots=True)
class Item:
    joins: list[Token]  # The commas and conjunctions before it.
    tokens: list[Token]
    shared: list[Token] = field(default_factory=list)

    @property
    def word(self) -> T | None:
        conjunctions = [token.type for token in self.joins if token.type not in (T.COMMA, T.SEMICOLON)]
        return {T.BUT: T.AND}.get(conjunctions[-1], conjunctions[-1]) if conjunctions else None

    @property
    def pause(self) -> str:
        return ";" if contains(self.joins, T.SEMICOLON) else "," if contains(self.joins, T.COMMA) else ""

    @property
    def head(self) -> int | None:
        index = find(self.tokens, FINDINGS)
        own = find(self.tokens, DEMOGRAPHICS)
        if own is not None and (
            index is None or contains(self.tokens[own:index], T.WITH, T.RELATIVE, T.WITHOUT)
        ):
            return own
        return index

    @property
    def family(self) -> str:
        if self.head is not None:
            return family(self.tokens[self.head])
        return "measure" if self.tokens[0].type is T.QUANTITY and not is_period(self.tokens[0]) else "words"

    @property
    def opens_anew(self) -> bool:
        return self.tokens[0].type in OPENERS

    def extend(self, following: "Item") -> None:
        self.tokens += [*following.joins, *following.tokens]


def split_items(tokens: Tokens, scope: Scope) -> list[Item]:
    pieces = [Item([], [])]
    for token in tokens:
        if token.type in JOINS and pieces[-1].tokens:
            pieces.append(Item([], []))
        (pieces[-1].joins if token.type in JOINS else pieces[-1].tokens).append(token)
    pieces = [piece for piece in pieces if piece.tokens]
    last_weighty = max(
        (index for index, piece in enumerate(pieces) if not _is_weightless(piece.tokens)), default=0
    )
    items: list[Item] = []
    for index, piece in enumerate(pieces):
        is_last = index >= last_weighty
        if items and _belongs_to(items[-1], piece, is_last, len(items) == 1, scope):
            items[-1].extend(piece)
        else:
            if items and piece.family == items[-1].family and not piece.opens_anew and piece.pause != ";":
                piece.shared += items[
                    -1
                ].shared  # A doubt about where the last one belongs holds of this one.
            items.append(piece)
    return items


def _belongs_to(previous: Item, piece: Item, is_last: bool, follows_first: bool, scope: Scope) -> bool:
    if piece.pause == ";":
        return False
    if _is_weightless(previous.tokens) or _awaits_its_object(previous):
        return True  # "Mild or | moderate asthma", "history of, or | current ..."
    if (
        not scope.wanted
        and _is_lone_adjective(previous)
        and piece.tokens[0].type in (T.QUALIFIER, T.JUDGEMENT)
    ):
        return True  # "Labile or | uncontrolled hypertension"
    if _is_weightless(piece.tokens):
        return is_last or (piece.word is None and any(map(is_period, piece.tokens))) or _opens_clause(piece)
    if piece.word is None and (piece.tokens[0].type in _CONTINUES or _opens_clause(piece)):
        return not (
            previous.family == "demographic" and piece.tokens[0].type in (T.WITH, T.WITHOUT, T.RELATIVE)
        )
    if previous.head is None and piece.head is None:
        return not (
            piece.tokens[0].type is T.NOT
            or (contains(piece.tokens, T.LIST) and contains(previous.tokens, T.ASK))
        )
    asks = find(previous.tokens, (T.ASK,))
    if contains(previous.tokens, T.ALLERGY) and piece.family == "drug" and asks is not None:
        return False  # "Allergy to the study drug or | aspirin"
    if asks is not None and (
        previous.head is None or asks < previous.head or previous.family == "demographic"
    ):
        is_own_finding = (
            piece.family == "condition" and not scope.wanted and _tail_family(previous, asks) != "condition"
        )
        states_a_fact = piece.tokens[0].type in (T.PERSON, T.PAST, T.DIAGNOSED, T.NOT, T.OPENER, T.NOW)
        return not (is_own_finding or states_a_fact or piece.family == "demographic" or _is_bounded(piece))
    tail = tail_start(previous)
    return tail is not None and _continues_tail(previous, tail, piece, follows_first, scope)


def _continues_tail(previous: Item, tail: int, piece: Item, follows_first: bool, scope: Scope) -> bool:
    """Whether "Y" in "X with A or Y" goes with "A", and not with "X"."""
    opener, ending = previous.tokens[tail], _tail_family(previous, tail)
    if piece.family == "demographic" or piece.tokens[0].type is T.PERSON:
        return False
    if piece.family == "words" and piece.pause != ";" and is_clause(previous.tokens[tail:]):
        return True
    if previous.family == "demographic":
        return not (piece.pause and piece.opens_anew and not scope.wanted)
    if contains(previous.tokens[tail:], T.EITHER, T.REGARDLESS) and not (piece.pause and piece.word is T.AND):
        return True
    has_period = any(map(is_period, previous.tokens[tail:]))
    is_linked = opener.type in (T.WITH, T.WITHOUT)
    if has_period or (
        piece.opens_anew
        and not (is_linked and not piece.pause and type_at(previous.tokens, tail + 1) in OPENERS)
    ):
        return False
    if piece.family == "words":
        return not contains(piece.tokens, T.LABEL) and (ending == "words" or not piece.pause)
    if piece.family != previous.family:
        return piece.family == ending or not (is_linked or _is_bounded(piece) or piece.family == "condition")
    if piece.family != ending:
        return False
    if not piece.pause or (follows_first and scope.wanted):
        return not _is_bounded(piece)
    # "Diabetes with retinopathy, nephropathy, ...": it could go with either.
    piece.shared += [] if scope.wanted else [merged(previous.tokens, T.QUALIFIER)]
    return False


def _is_weightless(tokens: Tokens) -> bool:
    return all(
        token.type in _WEIGHTLESS or is_period(token) or token.type is T.PREPOSITION for token in tokens
    )


def _opens_clause(piece: Item) -> bool:
    return piece.word is None and (piece.tokens[0].value == "clause" or piece.tokens[0].type is T.RELATIVE)


def _is_bounded(item: Item) -> bool:
    return item.family == "measure" and contains(item.tokens, T.QUANTITY, T.CASES, T.RESULT, T.OUTCOME)


def tail_start(item: Item) -> int | None:
    """Where the words that describe the head begin."""
    tokens = item.tokens
    if item.head is None:
        content = find(tokens, (T.WORD, T.LABEL, T.USE))
        return (
            None if content is None else find(tokens, (T.WITH, T.WITHOUT, T.RELATIVE, T.JUDGEMENT), content)
        )
    for index in range(item.head + 1, len(tokens)):
        governs = (
            any(not is_period(token) for token in tokens[index + 1 :]) or tokens[index].type is T.JUDGEMENT
        )
        if governs and (tokens[index].type in _OPENS_TAIL or tokens[index].text.endswith(("ing", "ed"))):
            return index
    return None


def _tail_family(item: Item, tail: int) -> str:
    last = next((token for token in reversed(item.tokens[tail:]) if token.type in FINDINGS), None)
    return family(last) if last else "words"


def is_clause(tail: Tokens) -> bool:
    """ "That would interfere with ...", "precluding ...": often said of the whole list."""
    opening = tail[:1]
    return contains(opening, T.RELATIVE, T.JUDGEMENT) or any(token.text.endswith("ing") for token in opening)


def _is_lone_adjective(item: Item) -> bool:
    last = item.tokens[-1]
    is_adjective = last.type is T.WORD and last.text.endswith(
        ("al", "ic", "ive", "ous", "ed", "ent", "ant", "le")
    )
    return is_adjective and _is_weightless(item.tokens[:-1])


def _awaits_its_object(item: Item) -> bool:
    """ "Men with a history of, | or ..."."""
    link = find(item.tokens, (T.WITH,))
    is_open = link is not None and _is_weightless(item.tokens[link:])
    return is_open and not any(map(is_period, item.tokens))
