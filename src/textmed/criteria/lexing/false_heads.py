"""Retype the words that do not mean, where they stand, what they usually do."""

from textmed.criteria.lexing.tokens import JOINS, T, Token, Tokens, type_at
from textmed.vocabulary import Kind, Vocabulary

_IMAGING = "MESH:D003952"
# "AST/ALT" is each of them. Any other pair, such as "FEV1/FVC", may be a ratio.
_NAMED_IN_PAIRS = frozenset(
    f"TM:{name}"
    for name in ("alt", "ast", "alkaline_phosphatase", "bilirubin", "inr", "prothrombin_time", "aptt")
)
_BETWEEN_SEXES = JOINS | {T.NON, T.CONCEPT, T.PERSON}


def drop_false_heads(tokens: Tokens, vocabulary: Vocabulary) -> list[Token]:
    kept = list(tokens)
    for index, token in enumerate(tokens):
        if token.type is T.CONCEPT and _is_means_of_finding(tokens, index, vocabulary):
            kept[index] = token.retyped(T.WORD)
        elif token.text.lower() in ("systolic", "diastolic") and type_at(tokens, index + 1) in (
            T.LABEL,
            T.CONCEPT,
        ):
            kept[index] = token.retyped(T.WORD)  # "Systolic function" is no blood pressure.
        elif token.type is T.NOT and _excepts_a_kind(tokens, index, vocabulary):
            kept[index] = token.retyped(T.EXCEPT)
        elif token.type is T.SLASH and (ratio := _ratio_around(tokens, index)):
            for position in ratio:
                kept[position] = tokens[position].retyped(T.WORD)
        elif token.type is T.SEX and (other := _other_sex(tokens, index)):
            kept[index], kept[other] = token.retyped(T.PERSON), tokens[other].retyped(T.PERSON)
    return kept


def _is_means_of_finding(tokens: Tokens, index: int, vocabulary: Vocabulary) -> bool:
    """Criteria name a scan or an ECG for what it shows, and seldom for having been done."""
    concept = tokens[index].value[0]
    if concept.kind is not Kind.PROCEDURE or (
        concept.recordable and _IMAGING not in vocabulary.ancestors(concept.id)
    ):
        return False
    is_dated = type_at(tokens, index + 1) is T.QUANTITY and tokens[index + 1].value.is_time
    stands_alone = type_at(tokens, index - 1) in (None, T.PAST, T.NOT, T.OPENER, T.OR)
    return not (stands_alone and (is_dated or type_at(tokens, index - 1) is T.PAST))


def _ratio_around(tokens: Tokens, slash: int) -> list[int]:
    sides = [index for index in (slash - 1, slash + 1) if type_at(tokens, index) is T.MEASURE]
    ids = {tokens[index].value[0].id for index in sides}
    says_ratio = any(token.text.lower() == "ratio" for token in tokens[slash : slash + 3])
    is_pair = len(sides) == 2 and (len(ids) == 1 or ids <= _NAMED_IN_PAIRS)
    is_ratio = says_ratio or (len(sides) == 2 and not is_pair)
    return [*sides, slash] if sides and is_ratio else []


def _other_sex(tokens: Tokens, index: int) -> int | None:
    """ "Men and non-pregnant women" are everyone who is not pregnant."""
    end = index + 1
    while type_at(tokens, end) in _BETWEEN_SEXES:
        end += 1
    between = [token.type for token in tokens[index + 1 : end]]
    is_paired = type_at(tokens, end) is T.SEX and tokens[end].value != tokens[index].value
    return end if is_paired and T.NON in between else None


def _excepts_a_kind(tokens: Tokens, index: int, vocabulary: Vocabulary) -> bool:
    """ "Cancer, but not basal cell carcinoma"."""
    if type_at(tokens, index - 1) not in (T.BUT, T.OPEN, T.COMMA) or tokens[index].text.lower() != "not":
        return False
    later = next((token for token in tokens[index + 1 : index + 3] if token.type is T.CONCEPT), None)
    wider = vocabulary.ancestors(later.value[0].id) if later else frozenset()
    return any(token.type is T.CONCEPT and token.value[0].id in wider for token in tokens[:index])
