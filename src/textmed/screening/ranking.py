"""A patient's status, and how much of the protocol their record supports."""

from textmed.logic.build import NO_ONE, all_of, any_of, can_be, leaves, negate, replace_leaves
from textmed.logic.protocol import Criterion
from textmed.logic.tree import And, Anyone, Ask, AtLeast, Compare, Has, Node, Not, Or, Result, Sex, Unread
from textmed.screening.compiler import CompiledProtocol, joined, total, visit_goes_well
from textmed.screening.results import Status

STATUSES: tuple[Status, ...] = ("likely", "review", "ineligible")
# Having the disease says most; a lab in range says more than lacking another disease.
_FINDING, _MEASUREMENT, _OTHER = 8, 2, 1


def status_sql(compiled: CompiledProtocol) -> str:
    """The index of the patient's status in STATUSES."""
    possible, likely = (
        joined("AND", each) for each in (compiled.verdicts(), compiled.verdicts(visit_goes_well))
    )
    return f"CASE WHEN NOT {possible} THEN 2 WHEN {likely} THEN 0 ELSE 1 END"


def support_sql(compiled: CompiledProtocol) -> str:
    """From 0 to 1. A pass earns a criterion's weight, and a pass but for unknown words half of it."""
    points, possible = [], 0
    if compiled.topic:
        points.append(f"CASE WHEN {compiled.expression(compiled.topic)} THEN {2 * _FINDING} ELSE 0 END")
        possible += 2 * _FINDING
    for criterion, verdict in zip(compiled.criteria, compiled.verdicts(), strict=True):
        if (known := _without_unknowns(criterion.requirement)) is None or _is_question_for_one_sex(criterion):
            continue
        weight = _weight(known)
        possible += 2 * weight
        nearly = compiled.expression(known)
        points.append(f"CASE WHEN {verdict} THEN {2 * weight} WHEN {nearly} THEN {weight} ELSE 0 END")
    return f"CAST({total(points)} AS DOUBLE) / {possible or 1}"


def _weight(requirement: Node) -> int:
    without_findings = replace_leaves(
        requirement, lambda leaf, wanted: NO_ONE if wanted and isinstance(leaf, Has) else leaf
    )
    if not can_be(without_findings, True):
        return _FINDING
    return (
        _MEASUREMENT if any(isinstance(leaf, Compare | Result) for leaf, _ in leaves(requirement)) else _OTHER
    )


def _is_question_for_one_sex(criterion: Criterion) -> bool:
    """Men would otherwise outrank women in every trial that asks about contraception."""
    return {Sex, Ask} <= {type(leaf) for leaf, _ in leaves(criterion.logic)} and can_be(
        criterion.requirement, True
    )


def _without_unknowns(node: Node) -> Node | None:
    if isinstance(node, Not):
        operand = _without_unknowns(node.operand)
        return operand and negate(operand)
    if isinstance(node, And | Or | AtLeast):
        operands = list(filter(None, map(_without_unknowns, node.operands)))
        return (all_of if isinstance(node, And) else any_of)(operands) if operands else None
    return None if isinstance(node, Unread | Ask | Anyone) else node
