"""Conditions that are the level of a measurement, and so stand for it: "anemia (< 9 g/dL)"."""

import re

from textmed.criteria.lexing.tokens import T, Token, Tokens, type_at
from textmed.vocabulary import Vocabulary

_MEASURED_BY = {
    r"an(a)?emia": "TM:hemoglobin",
    r"thrombocytopenia": "TM:platelets",
    r"neutropenia": "TM:anc",
    r"leu[ck]openia": "TM:wbc",
    r"hypercholesterol(a)?emia": "TM:cholesterol",
    r"hypertriglycerid(a)?emia": "TM:triglycerides",
    r"hyp(er|o)kal(a)?emia": "TM:potassium",
    r"hyp(er|o)natr(a)?emia": "TM:sodium",
    r"hyp(er|o)calc(a)?emia": "TM:calcium",
    r"hyp(er|o)glyc(a)?emia": "TM:glucose",
    r"hyperbilirubin(a)?emia": "TM:bilirubin",
    r"hypoalbumin(a)?emia": "TM:albumin",
    r"hyperuric(a)?emia": "TM:uric_acid",
    r"(arterial )?hyp(er|o)tension": "TM:blood_pressure",
    r"(brady|tachy)cardia": "TM:heart_rate",
    r"fever|febrile|pyrexia": "TM:temperature",
    r"obesity|obese": "TM:bmi",
}


def name_levels(tokens: Tokens, vocabulary: Vocabulary) -> list[Token]:
    named: list[Token] = []
    for index, token in enumerate(tokens):
        if (
            token.type is T.CONCEPT
            and type_at(tokens, index + 1) is T.QUANTITY
            and _is_a_level(tokens[index + 1])
        ):
            ids = (id_ for name, id_ in _MEASURED_BY.items() if re.fullmatch(name, token.text, re.IGNORECASE))
            if measured := vocabulary.concept(next(ids, "")):
                # The number says what "severe" or "uncontrolled" means.
                while type_at(named, len(named) - 1) in (T.QUALIFIER, T.JUDGEMENT):
                    named.pop()
                token = token.retyped(T.MEASURE, (measured,))
        named.append(token)
    return named


def _is_a_level(token: Token) -> bool:
    bound = token.value.bounds[0]
    return not (token.value.is_time or token.value.is_bare) and bool(bound.unit or bound.diastolic)
