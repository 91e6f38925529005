"""Text to tokens, in a short ordered list of passes."""

from textmed.criteria.lexing.ages import mark_ages
from textmed.criteria.lexing.anchors import attach_anchors
from textmed.criteria.lexing.cases import fold_cases
from textmed.criteria.lexing.elision import complete_elisions
from textmed.criteria.lexing.false_heads import drop_false_heads
from textmed.criteria.lexing.groups import nest_groups, without_empty_brackets
from textmed.criteria.lexing.named_levels import name_levels
from textmed.criteria.lexing.quantities import fold_quantities
from textmed.criteria.lexing.scanner import scan
from textmed.criteria.lexing.senses import settle_senses
from textmed.criteria.lexing.tokens import T, Token, Tokens, trimmed
from textmed.criteria.tagger import Tagger
from textmed.vocabulary import Vocabulary


def tokenize(text: str, tagger: Tagger, vocabulary: Vocabulary) -> list[Token]:
    tokens = [token for token in scan(text, tagger.tag(text)) if token.type is not T.FILLER]
    tokens = without_empty_brackets(tokens)
    tokens = attach_anchors(fold_quantities(complete_elisions(tokens, vocabulary)))
    return _within_groups(name_levels(nest_groups(drop_false_heads(tokens, vocabulary)), vocabulary))


def _within_groups(tokens: Tokens) -> list[Token]:
    settled = mark_ages(fold_cases(settle_senses(attach_anchors(tokens))))
    nested = [
        token._replace(value=tuple(_within_groups(token.value))) if token.type is T.GROUP else token
        for token in settled
    ]
    return [token for token in nested if token.type is not T.GROUP or trimmed(token.value)]
