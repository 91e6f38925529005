"""A patient's status, and how much of the protocol their record supports."""

from textmed.logic.build import all_of, any_of, leaves, negate
from textmed.logic.tree import And, Anyone, Ask, AtLeast, Compare, Has, Node, Not, Or, Result, Unread
from textmed.screening.compiler import CompiledProtocol, joined, total, visit_goes_well
from textmed.screening.results import Status

STATUSES: tuple[Status, ...] = ("likely", "review", "ineligible")


def status_sql(compiled: CompiledProtocol) -> str:
    """The index of the patient's status in STATUSES."""
    possible, likely = (
        joined("AND", each) for each in (compiled.verdicts(), compiled.verdicts(visit_goes_well))
    )
    return f"CASE WHEN NOT {possible} THEN 2 WHEN {likely} THEN 0 ELSE 1 END"


def support_sql(compiled: CompiledProtocol) -> str:
    """From 0 to 1. A pass earns a criterion's weight, and a pass but for unknown words half of it."""
    points, possible = [], 0
    for criterion, verdict in zip(compiled.criteria, compiled.verdicts(), strict=True):
        if (known := _without_unknowns(criterion.requirement)) is None:
            continue
        weight = _weight(known)
        possible += 2 * weight
        nearly = compiled.expression(known)
        points.append(f"CASE WHEN {verdict} THEN {2 * weight} WHEN {nearly} THEN {weight} ELSE 0 END")
    return f"CAST({total(points)} AS DOUBLE) / {possible or 1}"


def _weight(requirement: Node) -> int:
    """Having the disease says most; a normal lab says more than lacking another disease."""
    parts = list(leaves(requirement))
    if any(wanted and isinstance(leaf, Has) for leaf, wanted in parts):
        return 8
    return 2 if any(isinstance(leaf, Compare | Result) for leaf, _ in parts) else 1


def _without_unknowns(node: Node) -> Node | None:
    if isinstance(node, Not):
        operand = _without_unknowns(node.operand)
        return operand and negate(operand)
    if isinstance(node, And | Or | AtLeast):
        operands = list(filter(None, map(_without_unknowns, node.operands)))
        return (all_of if isinstance(node, And) else any_of)(operands) if operands else None
    return None if isinstance(node, Unread | Ask | Anyone) else node
