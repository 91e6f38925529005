"""What surrounds the words being read, and the ways of being unsure about them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import wraps
from typing import TypeAlias

from textmed.criteria.lexing.tokens import T, Token, Tokens, contains, words
from textmed.logic.build import all_of, any_of, can_be, leaves
from textmed.logic.tree import Answerable, Ask, Node, Unread
from textmed.vocabulary import Kind, Vocabulary

Reader: TypeAlias = Callable[[Tokens, "Scope"], Node | None]
_DEEPEST = 27


@dataclass(frozen=True, slots=True)
class Scope:
    vocabulary: Vocabulary
    # Parentheses and nested lists hold whole sentences, so the lowest level calls the highest.
    read_sentences: Reader
    # Whether an eligible patient meets these words. Where they are wanted, being false rejects a
    # patient, and where they are not, being true does: every doubt leans the other way.
    wanted: bool = True
    negated: bool = False
    depth: int = 0
    shared: tuple[Token, ...] = ()  # Modifiers from a lead or a neighbour: "in the last 6 months".

    def read(self, tokens: Tokens) -> Node | None:
        return self.read_sentences(tokens, self)

    def opposite(self) -> "Scope":
        return replace(self, wanted=not self.wanted)

    def under_negation(self) -> "Scope":
        return replace(self, wanted=not self.wanted, negated=not self.negated)

    def sharing(self, modifiers: Iterable[Token]) -> "Scope":
        return replace(self, shared=(*modifiers, *self.shared))

    def alone(self, wanted: bool | None = None) -> "Scope":
        return replace(self, shared=(), negated=False, wanted=self.wanted if wanted is None else wanted)

    def soften(self, node: Node, tokens: Tokens) -> Node:
        """`node`, but never rejecting a patient by itself."""
        if not is_answerable(node):
            return node
        return (any_of if self.wanted else all_of)([node, unknown(tokens)])

    def each(self, nodes: Iterable[Node]) -> Node:
        """All of several requirements, or any of several exclusions."""
        return (all_of if self.wanted else any_of)(nodes)

    def one(self, nodes: Iterable[Node]) -> Node:
        """The reading that is kindest to the patient."""
        return (any_of if self.wanted else all_of)(nodes)


def unknown(tokens: Tokens) -> Node:
    for_the_visit = contains(tokens, T.ASK, T.JUDGEMENT, T.FERTILE) or any(
        (token.type is T.PLAN and token.value != "maybe")
        or (token.type is T.CONCEPT and token.value[0].kind is Kind.TRAIT)
        for token in tokens
    )
    return (Ask if for_the_visit else Unread)(words(tokens))


def between(strict: Node, loose: Node, tokens: Tokens) -> Node:
    """For words with two readings: known where the readings agree, and unknown where they differ."""
    if strict == loose or not is_answerable(loose):
        return strict
    doubt = Unread(words(tokens))
    if not can_be(strict, True):
        return all_of([loose, doubt])
    return any_of([strict, all_of([loose, doubt]) if can_be(loose, False) else doubt])


def is_answerable(node: Node) -> bool:
    return any(isinstance(leaf, Answerable) for leaf, _ in leaves(node))


def is_understood(node: Node) -> bool:
    return not any(isinstance(leaf, Unread | Ask) for leaf, _ in leaves(node))


def present(nodes: Iterable[Node | None]) -> list[Node]:
    return [node for node in nodes if node is not None]


def bounded(read: Reader) -> Reader:
    """Leave unread what is nested deeper than real criteria are, so that no text can take long."""

    @wraps(read)
    def read_within_bounds(tokens: Tokens, scope: Scope) -> Node | None:
        if scope.depth >= _DEEPEST:
            return unknown(tokens)
        deeper = Scope(
            scope.vocabulary, scope.read_sentences, scope.wanted, scope.negated, scope.depth + 1, scope.shared
        )
        return read(tokens, deeper)

    return read_within_bounds
