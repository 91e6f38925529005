"""Read the text form of a tree, as printed or as a person corrected it."""

import json
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Transformer, Tree, UnexpectedInput, v_args
from lark.exceptions import VisitError

from textmed.errors import InputError
from textmed.logic import build, tree
from textmed.logic.tree import Named, Node, Operator, Period, Role, Tense, TimeUnit
from textmed.vocabulary import Kind, Vocabulary
from textmed.vocabulary.measurements import measurement
from textmed.vocabulary.units import conversion, read_unit

ROUTES = ("systemic", "oral", "injected", "topical", "inhaled", "nasal", "ophthalmic")
_MOST_NESTING = 60


def read_logic(text: str, vocabulary: Vocabulary) -> Node:
    try:
        parsed = _parser().parse(text)
    except UnexpectedInput as error:
        rest = text[error.pos_in_stream or 0 :][:30]
        raise InputError(f"cannot read the logic at {rest!r}; docs/logic.md gives its form") from None
    level = [parsed]
    for _ in range(_MOST_NESTING):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        raise InputError(f"the logic is nested more than {_MOST_NESTING} deep")
    try:
        return _TreeBuilder(vocabulary).transform(parsed)
    except VisitError as error:
        if isinstance(error.orig_exc, ValueError):
            raise InputError(str(error.orig_exc)) from None
        raise


@cache
def _parser() -> Lark:
    return Lark.open("logic.lark", rel_to=__file__, parser="lalr")


def _operator(sign: str) -> Operator:
    return cast(Operator, {"≤": "<=", "≥": ">="}.get(sign, str(sign)))


@v_args(inline=True)
class _TreeBuilder(Transformer[Token, Node]):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._vocabulary = vocabulary

    def disjunction(self, *operands: Node) -> Node:
        return build.any_of(operands)

    def conjunction(self, *operands: Node) -> Node:
        return build.all_of(operands)

    def negated(self, operand: Node) -> Node:
        return build.negate(operand)

    def counted(self, count: str, *operands: Node) -> Node:
        if not count.isdigit() or not 1 <= int(count) <= len(operands):
            raise ValueError(f"'at least {count}' does not fit a list of {len(operands)}")
        return build.at_least(int(count), operands)

    def has(
        self,
        role: Role,
        name: tuple[str, str | None],
        excepting: tuple[Named, ...] | None,
        route: str | None,
        wording: str | None,
        timing: tuple[Tense, Period | None] | None,
    ) -> Node:
        taken = route and json.loads(route)
        if taken and taken not in ROUTES:
            raise ValueError(f"the route {taken!r} is none of {', '.join(ROUTES)}")
        tense, period = timing or (Tense.UNSTATED, None)
        concept = self._concept(*name, measured=False)
        return tree.Has(concept, tense, period, role, excepting or (), taken, wording and json.loads(wording))

    def compare(
        self, name: tuple[str, str | None], sign: str, value: str, scale: Token | None, within: Period | None
    ) -> Node:
        concept = self._concept(*name, measured=True)
        unit = str(scale or "")
        if scale and scale.type == "NORMAL_LIMIT":
            unit = scale[-3:].upper()
        elif conversion(measurement(concept.id), unit) is None:
            usual = measurement(concept.id).unit or "no unit"
            raise ValueError(f"{concept.name} cannot be given in {unit or 'no unit'}; try {usual}")
        elif (spelling := read_unit(unit)) and spelling[1] == len(unit):
            unit = spelling[0]
        return tree.Compare(concept, _operator(sign), float(value), unit, within)

    def result(self, name: tuple[str, str | None], quoted: str, within: Period | None) -> Node:
        concept, result = self._concept(*name, measured=True), json.loads(quoted).lower()
        if result not in (possible := measurement(concept.id).results):
            raise ValueError(f"the results of {concept.name} are {', '.join(possible) or 'numbers'}")
        return tree.Result(concept, result, within)

    def age(self, sign: str, period: Period) -> Node:
        return tree.Age(_operator(sign), period)

    def sex(self, word: str) -> Node:
        return tree.Sex("female" if word.lower() == "female" else "male")

    def unread(self, words: str) -> Node:
        return tree.Unread(json.loads(words))

    def ask(self, words: str) -> Node:
        return tree.Ask(json.loads(words))

    def anyone(self) -> Node:
        return build.ANYONE

    def role(self, *words: str) -> Role:
        return Role(" ".join(words).lower())

    def tense(self, *parts: Any) -> tuple[Tense, Period | None]:
        words = [part for part in parts if isinstance(part, str)]
        return Tense(" ".join(words).lower()), parts[-1] if len(words) < len(parts) else None

    def period(self, amount: str, unit: str) -> Period:
        return Period(float(amount), cast(TimeUnit, unit.lower().removesuffix("s")))

    def named(self, quoted: str, bracketed_id: str | None) -> tuple[str, str | None]:
        return json.loads(quoted), bracketed_id and bracketed_id[1:-1]

    def excepting(self, *names: tuple[str, str | None]) -> tuple[Named, ...]:
        return tuple(self._concept(*name, measured=False) for name in names)

    def _concept(self, name: str, concept_id: str | None, measured: bool) -> Named:
        by_name = self._vocabulary.lookup(name)
        candidates = by_name
        if concept_id:
            if not (by_id := self._vocabulary.concept(concept_id)):
                raise ValueError(f"the vocabulary has no concept {concept_id}")
            # Someone who edits the name and forgets the id must not be screened on the old concept.
            if by_id.name != name and by_id not in by_name:
                raise ValueError(f'{concept_id} is "{by_id.name}", not "{name}"; keep the name or the id')
            candidates = (by_id,)
        for concept in candidates:
            if (concept.kind is Kind.MEASUREMENT) == measured:
                return Named(concept.id, concept.name)
        kind = "measurement" if measured else "diagnosis, drug or procedure"
        raise ValueError(f'the vocabulary has no {kind} named "{name}"')
