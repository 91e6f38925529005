"""Let a record answer a qualifier in its own words: "Severe persistent asthma" is "severe"."""

import re
from dataclasses import replace

from textmed.logic.build import all_of, any_of, at_least, negate
from textmed.logic.protocol import Protocol
from textmed.logic.tree import And, AtLeast, Has, Node, Not, Or, Unread
from textmed.screening.charts import Charts

_PLAIN_QUALIFIER = re.compile(
    r"(?!.*\b(?:other|another|second|not|no|non|without)\b)[a-z]+(?:[ -][a-z\d]+){0,2}"
)


def with_worded_records(protocol: Protocol, charts: Charts) -> Protocol:
    def rewritten(node: Node) -> Node:
        match node:
            case Not(operand):
                return negate(rewritten(operand))
            case Or(operands):
                return any_of(map(rewritten, operands))
            case AtLeast(operands, count):
                return at_least(count, map(rewritten, operands))
            case And(operands):
                findings = [each for each in operands if isinstance(each, Has)]
                if len(findings) != 1:  # There is no telling which of several a qualifier is for.
                    return all_of(map(rewritten, operands))
                return all_of(answered(each, findings[0]) for each in operands)
        return node

    def answered(node: Node, finding: Has) -> Node:
        if not (isinstance(node, Unread) and _PLAIN_QUALIFIER.fullmatch(node.words.lower())):
            return rewritten(node)
        worded = replace(finding, worded=node.words.lower())
        return any_of([worded, node]) if charts.matches(worded) else node

    criteria = tuple(replace(each, logic=rewritten(each.logic)) for each in protocol.criteria)
    return replace(protocol, criteria=criteria)
