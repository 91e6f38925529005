"""Give each conjunct the words that it shares with its neighbour: "lung or breast cancer"."""

import re

from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, merged, type_at
from textmed.vocabulary import Concept, Kind, Vocabulary

_NAMING = frozenset({T.WORD, T.LABEL, T.CONCEPT, T.MEASURE, T.NUMBER, T.QUALIFIER, T.GRADE, T.USE})
_SITE = re.compile(r"(?!chronic)(\w+(?:al|ic|ary|ar)) ", re.IGNORECASE)
_LONGEST_CONJUNCT = 3
_LONGEST_LIST = 20


def complete_elisions(tokens: Tokens, vocabulary: Vocabulary) -> list[Token]:
    done = list(tokens)
    index = 0
    while index < len(done):
        if type_at(done, index - 1) in JOINS and done[index].type in _NAMING:
            index += _share_head(done, index, vocabulary)
        if type_at(done, index + 1) in JOINS and done[index].type is T.CONCEPT:
            _share_stem(done, index, vocabulary)
            _share_site(done, index, vocabulary)
        if done[index].text.lower() == "nursing" and "pregnan" in done[index].source.lower():
            done[index] = _named(done[index], vocabulary.lookup("breastfeeding"))
        index += 1
    return done


def _share_head(tokens: list[Token], start: int, vocabulary: Vocabulary) -> int:
    """Complete the conjuncts before `start` with the last words of the one there. Returns the shift."""
    end = start
    while type_at(tokens, end) in _NAMING and end - start < _LONGEST_CONJUNCT:
        end += 1
        if tokens[end - 1].type in (T.CONCEPT, T.MEASURE):
            break
    full = merged(tokens[start:end], T.WORD).text.split()
    heads = [" ".join(full[cut:]) for cut in range(1, len(full))]
    count, position = len(tokens), start
    for _ in range(_LONGEST_LIST if heads else 0):
        while type_at(tokens, position - 1) in JOINS - {T.SEMICOLON, T.BUT}:
            position -= 1
        last = position
        while type_at(tokens, position - 1) in _NAMING and last - position < _LONGEST_CONJUNCT:
            position -= 1
        if position == last or not _may_be_completed(tokens[last - 1], heads[-1]):
            break
        for first in range(position, last):
            stem = merged(tokens[first:last], T.WORD)
            concepts = _first_known([f"{stem.text} {head}" for head in heads], vocabulary)
            if concepts and concepts != tokens[first].value:
                if concepts[0].kind is not Kind.MEASUREMENT:  # "Lung and breast cancer" are alternatives.
                    joins = [
                        each.retyped(T.OR) if each.type is T.AND else each for each in tokens[last:start]
                    ]
                    tokens[last:start] = joins
                tokens[first:last] = [_named(stem, concepts)]
                start -= last - first - 1
                break
        if type_at(tokens, position - 1) not in JOINS:
            break
    return len(tokens) - count


def _may_be_completed(token: Token, head: str) -> bool:
    # "Alcohol or drug abuse" lacks a head, as does "cataract or lid surgery"; not "asthma or lung disease".
    is_whole = token.type is T.CONCEPT and token.value[0].kind in (Kind.CONDITION, Kind.SYMPTOM)
    return not is_whole or head.lower().startswith(("surger", "exacerbation", "vaccin"))


def _share_stem(tokens: list[Token], index: int, vocabulary: Vocabulary) -> None:
    """Complete "hepatitis B or C", "atrial fibrillation or flutter" and "drug abuse or dependence"."""
    stem, _, _ = tokens[index].text.rpartition(" ")
    position = index + 1
    while stem and type_at(tokens, position) in JOINS - {T.SEMICOLON}:
        while type_at(tokens, position) in JOINS:
            position += 1
        if (
            type_at(tokens, position) not in (T.WORD, T.NUMBER, T.LABEL)
            or type_at(tokens, position + 1) is T.TIME
        ):
            return
        if not (concepts := vocabulary.lookup(f"{stem} {tokens[position].text}")):
            return
        tokens[position] = _named(tokens[position], concepts)
        position += 1


def _first_known(names: list[str], vocabulary: Vocabulary) -> tuple[Concept, ...]:
    return next(filter(None, map(vocabulary.lookup, names)), ())


def _named(token: Token, concepts: tuple[Concept, ...]) -> Token:
    return token.retyped(T.MEASURE if concepts[0].kind is Kind.MEASUREMENT else T.CONCEPT, concepts)


def _share_site(tokens: list[Token], index: int, vocabulary: Vocabulary) -> None:
    """In "intracranial tumour or aneurysm" the aneurysm may be intracranial too."""
    first = tokens[index]
    site = _SITE.match(first.text)
    position = index + 1
    while site and type_at(tokens, position) in (T.COMMA, T.OR):
        while type_at(tokens, position) in (T.COMMA, T.OR):
            position += 1
        if type_at(tokens, position) is not T.CONCEPT:
            return
        narrower = vocabulary.lookup(f"{site[1]} {tokens[position].text}")
        if not narrower or tokens[position].value[0].id not in vocabulary.ancestors(narrower[0].id) - {
            narrower[0].id
        }:
            return
        tokens.insert(position, Token(T.QUALIFIER, first.start, first.start + site.end(1), first.source))
        position += 2
