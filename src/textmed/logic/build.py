"""Build and walk trees. The builders flatten and drop repeats, so equal meanings print alike."""

from collections.abc import Callable, Iterable, Iterator

from textmed.logic.tree import And, Answerable, Anyone, AtLeast, Leaf, Node, Not, Or

ANYONE = Anyone()
NO_ONE = Not(ANYONE)


def negate(node: Node) -> Node:
    return node.operand if isinstance(node, Not) else Not(node)


def all_of(nodes: Iterable[Node]) -> Node:
    return _join(And, nodes, neutral=ANYONE, decisive=NO_ONE)


def any_of(nodes: Iterable[Node]) -> Node:
    return _join(Or, nodes, neutral=NO_ONE, decisive=ANYONE)


def at_least(count: int, nodes: Iterable[Node]) -> Node:
    operands = tuple(nodes)
    if count <= 0:
        return ANYONE
    if count > len(operands):
        return NO_ONE
    if count == 1:
        return any_of(operands)
    return all_of(operands) if count == len(operands) else AtLeast(operands, count)


def _join(junction: type[And | Or], nodes: Iterable[Node], neutral: Node, decisive: Node) -> Node:
    flat = [part for node in nodes for part in (node.operands if isinstance(node, junction) else (node,))]
    if len(flat) == 1:
        return flat[0]
    distinct = dict.fromkeys(flat)
    if decisive in distinct:
        return decisive
    distinct.pop(neutral, None)
    # Absorption holds in Kleene logic too: "a or (a and b)" is "a".
    operands = tuple(
        node
        for node in distinct
        if not (isinstance(node, And | Or) and any(part in distinct for part in node.operands))
    )
    return junction(operands) if len(operands) > 1 else next(iter(operands), neutral)


def leaves(node: Node, wanted: bool = True) -> Iterator[tuple[Leaf, bool]]:
    """Each leaf, with whether its being true is what is wanted (each negation turns that over)."""
    if isinstance(node, Not):
        yield from leaves(node.operand, not wanted)
    elif isinstance(node, And | Or | AtLeast):
        for operand in node.operands:
            yield from leaves(operand, wanted)
    else:
        yield node, wanted


def replace_leaves(node: Node, replacement: Callable[[Leaf, bool], Node], wanted: bool = True) -> Node:
    if isinstance(node, Not):
        return negate(replace_leaves(node.operand, replacement, not wanted))
    if not isinstance(node, And | Or | AtLeast):
        return replacement(node, wanted)
    operands = [replace_leaves(operand, replacement, wanted) for operand in node.operands]
    if isinstance(node, AtLeast):
        return at_least(node.count, operands)
    return all_of(operands) if isinstance(node, And) else any_of(operands)


def can_be(node: Node, truth: bool) -> bool:
    """False where unknown words keep it from ever having that value."""
    if isinstance(node, Not):
        return can_be(node.operand, not truth)
    if not isinstance(node, And | Or | AtLeast):
        return truth if isinstance(node, Anyone) else isinstance(node, Answerable)
    size = len(node.operands)
    true_needed = node.count if isinstance(node, AtLeast) else size if isinstance(node, And) else 1
    return sum(can_be(operand, truth) for operand in node.operands) >= (
        true_needed if truth else size - true_needed + 1
    )
