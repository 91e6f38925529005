"""A trial in Alzheimer's disease that excludes "neurological disease" means any other."""

import re
from collections.abc import Sequence
from dataclasses import replace

from textmed.criteria.reading.kinds import is_cancer, is_condition
from textmed.logic.build import ANYONE, all_of, any_of, leaves, replace_leaves
from textmed.logic.protocol import Criterion
from textmed.logic.tree import And, Has, Leaf, Named, Node, Role, Unread
from textmed.trials import Trial
from textmed.vocabulary import Kind, Vocabulary

_DOUBT = Unread("this may not mean the condition under study")
_OTHER = re.compile(r"(any )?other|another", re.IGNORECASE)


def listed_conditions(trial: Trial, vocabulary: Vocabulary) -> list[Named]:
    concepts = [concept for name in trial.conditions for concept in vocabulary.lookup(name)[:1]]
    return [Named(each.id, each.name) for each in dict.fromkeys(concepts) if each.kind is Kind.CONDITION]


def spare_condition_under_study(
    criteria: list[Criterion], listed: Sequence[Named], vocabulary: Vocabulary
) -> list[Criterion]:
    required = {
        leaf.concept
        for criterion in criteria
        if criterion.section == "inclusion"
        for leaf, wanted in leaves(criterion.logic)
        if wanted
        and isinstance(leaf, Has)
        and leaf.role is Role.PATIENT
        and is_condition(leaf.concept.id, vocabulary)
    }
    in_order = sorted(required | set(listed), key=lambda concept: concept.id)
    return [_spared(criterion, in_order, required, vocabulary) for criterion in criteria]


def _spared(
    criterion: Criterion, studied: list[Named], required: set[Named], vocabulary: Vocabulary
) -> Criterion:
    settled: list[bool] = []

    def spared(leaf: Leaf, wanted: bool) -> Node:
        if wanted or not isinstance(leaf, Has) or leaf.role is not Role.PATIENT:
            return leaf
        narrower = [
            concept
            for concept in studied
            if concept not in (leaf.concept, *leaf.excepting)
            and leaf.concept.id in vocabulary.ancestors(concept.id)
        ]
        if not narrower:
            return leaf
        rest = replace(leaf, excepting=(*leaf.excepting, *narrower))
        if any(is_cancer(concept.id, vocabulary) for concept in narrower):
            return all_of([rest, _DOUBT])  # A chart codes the same cancer's spread as another.
        # Where the registry only lists it, it may be what the trial sets out to prevent.
        settled.append(
            leaf.period is None and all(_is_among(each, required, vocabulary) for each in narrower)
        )
        return rest if settled[-1] else any_of([rest, all_of([leaf, _DOUBT])])

    logic = replace_leaves(criterion.logic, spared, criterion.section == "inclusion")
    findings = sum(isinstance(leaf, Has) for leaf, _ in leaves(logic))
    if (
        settled == [True] and findings == 1 and isinstance(getattr(logic, "operand", logic), And)
    ):  # Now it is known what "other" is other than.
        logic = replace_leaves(logic, lambda leaf, _: ANYONE if _says_other(leaf) else leaf)
    return replace(criterion, logic=logic)


def _says_other(leaf: Leaf) -> bool:
    return isinstance(leaf, Unread) and bool(_OTHER.fullmatch(leaf.words))


def _is_among(concept: Named, required: set[Named], vocabulary: Vocabulary) -> bool:
    ancestors = vocabulary.ancestors
    return any(concept.id in ancestors(each.id) or each.id in ancestors(concept.id) for each in required)
