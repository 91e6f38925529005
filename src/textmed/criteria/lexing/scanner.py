"""Cut a criterion into tokens: cue phrases, concepts, numbers, units and other words."""

import re
from collections.abc import Sequence

from textmed.criteria.lexing.cues import longest_cue
from textmed.criteria.lexing.tokens import T, Token, merged, type_at
from textmed.vocabulary import Kind, Mention
from textmed.vocabulary.measurements import measurement
from textmed.vocabulary.results import read_result
from textmed.vocabulary.units import read_unit

_PIECE = re.compile(
    r"""
      (?P<skipped> ['’`]s?(?!\w) | ['’"“”®™_†‡\\]
        | (?!(?<=[IV])-(?:I{1,3}|IV|V)\b) (?: (?<=\w)[-‐‑](?=[^\W\d]) | (?<=[^\W\d]{2})[-‐‑](?=\d) ) )
    | (?P<word> \d+(?:st|nd|rd|th)\b | [xX](?=[UL]LN|\d) | [^\W\d_][^\W_]* )
    | (?P<number> \d{1,3}(?:[,.\ ]\d{3})+(?:\.\d+)?(?!\d)
        | \d+(?:[.·]\d+|(?<!\d,\d),\d{1,2}(?!\d|,\s?(?:or\ )?\d))?
        | (?<![\w.])\.\d+ )
    | (?P<stop> (?<!\b[a-z])(?<!\bvs)(?<!\b[SD][tr])(?<!\b[ei][ge])(?<!approx)(?<!incl)\.(?=\s+[(\[]?[A-Z]) )
    | (?P<dot> \. )
    | \S
    """,
    re.VERBOSE,
)
_PUNCTUATION = {";": T.SEMICOLON} | dict.fromkeys("([{", T.OPEN) | dict.fromkeys(")]}", T.CLOSE)
_ROMAN = {"I": 1.0, "II": 2.0, "III": 3.0, "IV": 4.0, "V": 5.0}
_BETWEEN_GRADES = frozenset(
    {
        T.FILLER,
        T.LOWER,
        T.UPPER,
        T.EQUAL,
        T.DASH,
        T.TO,
        T.OR,
        T.AND,
        T.COMMA,
        T.SLASH,
        T.OPEN,
        T.CLOSE,
        T.COLON,
    }
    | {T.BETWEEN, T.PREPOSITION}
)
_BEFORE_ONE = (T.LOWER, T.UPPER, T.FOR)
_ALLERGY = re.compile("allerg|sensitiv", re.IGNORECASE)
_OPENS_SENTENCE = frozenset({T.NOT, T.MODAL, T.LOWER, T.ASK, T.PAST, T.NOW, T.PERSON})
_CLOSES_SENTENCE = frozenset(
    {
        T.WORD,
        T.LABEL,
        T.CONCEPT,
        T.UNIT,
        T.TIME,
        T.LIMIT,
        T.CLOSE,
        T.OUTCOME,
        T.PERMIT,
        T.USE,
        T.CHANGER,
        T.NORMAL,
    }
)
# "CKD stage 3" is a name, but not in "CKD stage 3-5".
_ENDS_IN_GRADE = re.compile(r"\b(stage|class|grade)\s+\w{1,3}$", re.IGNORECASE)
_CONTINUES_RANGE = re.compile(r"\s*([-–/+]|to\b|through\b|(or|and) (high|great|wors|abov|mor|less|low|bel))")


def scan(text: str, mentions: Sequence[Mention]) -> list[Token]:
    pieces = [piece for piece in _PIECE.finditer(text) if piece.lastgroup not in ("skipped", "dot")]
    words = [piece.group().lower() for piece in pieces]
    longest: dict[int, Mention] = {}
    for mention in sorted(mentions, key=lambda mention: mention.end):
        name = text[mention.start : mention.end]
        cuts_range = _CONTINUES_RANGE.match(text, mention.end) and _ENDS_IN_GRADE.search(name)
        if (
            not cuts_range
            and name.count("(") == name.count(")")
            and not _names_allergy(name, mention, mentions)
        ):
            longest[mention.start] = mention
    tokens: list[Token] = []
    for index, piece in enumerate(pieces):
        start = piece.start()
        if tokens and start < tokens[-1].end:
            continue
        candidates = [_plain(piece, text, tokens)]
        if named := longest.get(start):
            type_ = T.MEASURE if named.concepts[0].kind is Kind.MEASUREMENT else T.CONCEPT
            candidates.append(Token(type_, start, named.end, text, named.concepts))
        if tokens and tokens[-1].type is T.NUMBER and (unit := read_unit(text, start)):
            candidates.append(Token(T.UNIT, start, unit[1], text, unit[0]))
        if cue := longest_cue(words, index):
            end, (type_, value) = cue
            reading = (float(value),) if value and type_ is T.NUMBER else value
            token = Token(type_, start, pieces[end - 1].end(), text, reading)
            # Labels are nouns like any other, so a concept of the same name comes first.
            candidates.insert(1 if type_ is T.LABEL else len(candidates), token)
        if candidates[0].type is T.NUMBER:
            candidates.append(candidates[0])
        token = max(reversed(candidates), key=lambda candidate: candidate.end)
        if token.type is T.NUMBER and _is_minus_sign(tokens, token):
            token = Token(T.NUMBER, tokens.pop().start, token.end, text, tuple(-n for n in token.value))
        if token.type is T.TIME and (count := _unspoken_count(tokens, token)):
            tokens.append(Token(T.NUMBER, start, start, text, (count,)))
            token = token.retyped(T.TIME, "week") if token.value == "fortnight" else token
        elif _is_sign_after_amount(tokens, token):
            token = token.retyped(T.OR_BEYOND, token.value)
        if _starts_sentence(tokens, token):
            tokens.append(Token(T.STOP, start, start, text))
        if token.type is T.CLOSE and [each.type for each in tokens[-3:]] == [T.NUMBER, T.OPEN, T.NUMBER]:
            del tokens[-2:]  # "Two (2) weeks".
        elif _completes_number_word(tokens, token):
            tokens[-1] = merged([tokens[-1], token], T.NUMBER, (tokens[-1].value[0] + token.value[0],))
        else:
            tokens.append(token)
    return tokens


def _plain(piece: re.Match[str], text: str, before: list[Token]) -> Token:
    word = piece.group()
    token = Token(_PUNCTUATION.get(word, T.WORD), piece.start(), piece.end(), text)
    if piece.lastgroup == "stop":
        return token.retyped(T.STOP)
    if piece.lastgroup == "number":
        return token.retyped(T.NUMBER, _number_readings(word))
    if (word in _ROMAN or word in ("A", "B", "C")) and (grade := _grade(word, before)):
        return token.retyped(T.NUMBER, (grade,))
    return token


def _number_readings(digits: str) -> tuple[float, ...]:
    """What a number may mean, the likeliest first: "150.000" is 150 or 150,000."""
    digits = digits.replace("·", ".")
    if re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}", digits):
        whole = float(re.sub(r"\D", "", digits))
        return (whole, whole / 1000) if "," in digits else (whole / 1000, whole)
    if re.fullmatch(r"\d+[,.]\d+|\.?\d+", digits):
        return (float(digits.replace(",", ".")),)
    return (float(re.sub(r"[, ]|\.(?=\d{3})", "", digits)),)


def _grade(word: str, before: list[Token]) -> float | None:
    """The number that a Roman numeral or a letter stands for after "class" or the name of a scale."""
    context = [token for token in before[-12:] if token.type not in _BETWEEN_GRADES]
    if not context or context[-1].type not in (T.GRADE, T.MEASURE, T.NUMBER):
        return None
    if word in _ROMAN:
        return _ROMAN[word]
    scale = next((token for token in reversed(context) if token.type is T.MEASURE), None)
    level = scale and read_result(measurement(scale.value[0].id), word)
    return level if isinstance(level, float) else None


def _is_minus_sign(before: list[Token], number: Token) -> bool:
    return (
        len(before) > 1
        and before[-1].type is T.DASH
        and before[-1].end == number.start
        and before[-2].type in (T.LOWER, T.UPPER, T.EQUAL, T.BETWEEN, T.AND, T.TO, T.PREPOSITION)
    )


def _starts_sentence(before: list[Token], token: Token) -> bool:
    """Older records ran their lines together, and only a capital shows where one began."""
    if token.type not in _OPENS_SENTENCE or not before or before[-1].type not in _CLOSES_SENTENCE:
        return False
    first, *others = token.text.split()
    return first.istitle() and not any(word.istitle() for word in others) and not token.source.istitle()


def _names_allergy(name: str, mention: Mention, mentions: Sequence[Mention]) -> bool:
    """A chart files "latex allergy" as an allergy to latex, not as a disease."""
    return bool(_ALLERGY.search(name)) and any(
        mention.start <= other.start
        and other.end <= mention.end
        and other.concepts[0].kind in (Kind.DRUG, Kind.SUBSTANCE)
        for other in mentions
    )


def _completes_number_word(before: list[Token], token: Token) -> bool:
    """ "Seventy-five"."""
    is_unit = token.type is T.NUMBER and token.text.isalpha() and token.value[0] < 10
    return is_unit and bool(before) and before[-1].type is T.NUMBER and before[-1].text.lower().endswith("ty")


def _unspoken_count(before: list[Token], unit: Token) -> float | None:
    """ "Less than a year", "the fortnight before"."""
    if unit.value == "fortnight":
        return 2.0
    return (
        1.0
        if before
        and before[-1].text.lower() in ("a", "an")
        and type_at(before, len(before) - 2) in _BEFORE_ONE
        else None
    )


def _is_sign_after_amount(before: list[Token], token: Token) -> bool:
    """ "100 ng/mL at most"."""
    is_sign = token.type in (T.LOWER, T.UPPER) and token.text.lower() in (
        "at most",
        "at least",
        "maximum",
        "minimum",
    )
    is_last = not re.match(r"\s*\w", token.source[token.end : token.end + 3])
    return is_sign and is_last and type_at(before, len(before) - 1) in (T.NUMBER, T.UNIT, T.TIME)
