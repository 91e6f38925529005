"""Keep a protocol from rejecting everyone because its criteria were read one at a time.

Registry text loses its nesting and its cohort headings.
"""

from dataclasses import replace
from itertools import combinations_with_replacement

from textmed.criteria.reading.kinds import are_akin, is_condition
from textmed.logic.build import all_of, any_of, leaves, negate
from textmed.logic.protocol import Criterion
from textmed.logic.tree import Age, And, Compare, Has, Node, Not, Sex, Tense, Unread
from textmed.vocabulary import Vocabulary

_OTHER_COHORT = Unread("this may be for one group of participants only")
_ALTERNATIVE = Unread("this may be one of several alternatives")


def reconcile(criteria: list[Criterion], mentions_controls: bool, vocabulary: Vocabulary) -> list[Criterion]:
    doubts: dict[int, Node] = {}
    demands = [_demands(criterion) for criterion in criteria]
    for first, second in combinations_with_replacement(
        [index for index, demand in enumerate(demands) if demand], 2
    ):
        if criteria[first].cohort != criteria[second].cohort:
            continue
        pairs = [(one, other) for one in demands[first] for other in demands[second]]
        if any(
            _contradict(one, other, vocabulary) or _contradict(other, one, vocabulary) for one, other in pairs
        ):
            doubts |= {first: _OTHER_COHORT, second: _OTHER_COHORT}
        elif 0 < second - first <= 2 and any(
            _are_alternatives(one, other, vocabulary) for one, other in pairs
        ):
            doubts |= {first: _ALTERNATIVE, second: _ALTERNATIVE}
    if mentions_controls and not any(criterion.cohort for criterion in criteria):
        doubts |= {
            index: _OTHER_COHORT
            for index, criterion in enumerate(criteria)
            if criterion.section == "inclusion"
            and any(isinstance(leaf, Has | Compare) for leaf, _ in leaves(criterion.logic))
        }
    return [
        _doubted(criterion, doubts[index]) if index in doubts else criterion
        for index, criterion in enumerate(criteria)
    ]


def _doubted(criterion: Criterion, doubt: Node) -> Criterion:
    """The criterion, unable to reject anyone."""
    return replace(
        criterion, logic=(any_of if criterion.section == "inclusion" else all_of)([criterion.logic, doubt])
    )


def _demands(criterion: Criterion) -> list[Node]:
    """The plain conditions that every eligible patient must meet."""
    requirement = criterion.requirement
    parts = requirement.operands if isinstance(requirement, And) else (requirement,)
    demands: list[Node] = []
    for part in parts:
        if isinstance(part, Not):
            demands += [
                negate(each)
                for each in getattr(part.operand, "operands", (part.operand,))
                if not isinstance(part.operand, And)
            ]
        else:
            demands.append(part)
    return [each for each in demands if isinstance(getattr(each, "operand", each), Has | Compare | Age | Sex)]


def _contradict(one: Node, other: Node, vocabulary: Vocabulary) -> bool:
    match one, other:
        case Sex(), Sex():
            return one != other
        case Sex() | Compare() | Age(), Not() if one == other.operand:
            return True
        case Has(), Not(Has() as denied):
            covers = denied.concept.id in vocabulary.ancestors(one.concept.id) and not denied.excepting
            always = denied.tense in (Tense.EVER, one.tense) or (
                denied.period is None and one.tense is Tense.UNSTATED
            )
            return (
                covers
                and always
                and denied.role is one.role
                and denied.period in (None, one.period)
                and not denied.route
            )
    low, high = _limit(one), _limit(other)
    return bool(low and high and low[0] == high[0] and low[1] == ">" and high[1] == "<" and low[2] >= high[2])


def _limit(node: Node) -> tuple[object, str, float] | None:
    """What is limited, from which side, and where."""
    inner = node.operand if isinstance(node, Not) else node
    if not isinstance(inner, Age | Compare) or inner.operator == "=":
        return None
    side = inner.operator[0] if inner is node else {"<": ">", ">": "<"}[inner.operator[0]]
    if isinstance(inner, Age):
        return "age", side, inner.period.days
    return (inner.measurement, inner.unit), side, inner.value


def _are_alternatives(one: Node, other: Node, vocabulary: Vocabulary) -> bool:
    if not (isinstance(one, Has) and isinstance(other, Has)):
        return False
    first, second = one.concept.id, other.concept.id
    is_nested = first in vocabulary.ancestors(second) or second in vocabulary.ancestors(first)
    return not is_nested and is_condition(first, vocabulary) and are_akin(first, second, vocabulary)
