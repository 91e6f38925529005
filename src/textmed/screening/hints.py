"""Records that are not a diagnosis, but bear on one."""

import re
from collections.abc import Iterator

from textmed.facts import Term
from textmed.vocabulary import Concept
from textmed.vocabulary.measurements import measurement
from textmed.vocabulary.results import read_result
from textmed.vocabulary.units import conversion, sole_unit

# A condition's name, the measurement that suggests it, and the value below which it does, or a positive.
_SUGGESTED_BY: dict[str, tuple[str, float | None]] = {
    r"anemia": ("TM:hemoglobin", 12),
    r"thrombocytopenia": ("TM:platelets", 150),
    r"neutropenia": ("TM:anc", 1.5),
    r"chronic kidney disease( stage [345].?)?|renal insufficiency": ("TM:egfr", 60),
    r"HIV infection": ("TM:hiv_test", None),
    r"(chronic )?hepatitis B": ("TM:hbsag", None),
    r"(chronic )?hepatitis C": ("TM:anti_hcv", None),
    r"pregnancy": ("TM:pregnancy_test", None),
}
_ENDS_PREGNANCY = re.compile(
    r"(?<!threatened )(miscarriage|abortion)|(live|still|child) ?birth"
    r"|deliver|ca?esarean|postpartum|termination of",
    re.IGNORECASE,
)
_ENDS_PREGNANCY_CODE = re.compile(r"O0[0-8]|O8[0-2]|Z3[79]")


def suggesting_measurement(concept: Concept) -> tuple[str, float | None] | None:
    names = (hint for name, hint in _SUGGESTED_BY.items() if re.fullmatch(name, concept.name, re.IGNORECASE))
    return next(names, None)


def suggestive(
    terms: list[Term], measurement_id: str, limit: float | None
) -> Iterator[tuple[Term, float | None]]:
    """Each term that can suggest the condition, with the limit in the term's own unit."""
    measured = measurement(measurement_id)
    for term in terms:
        if limit is None and term.result and read_result(measured, term.result) == "positive":
            yield term, None
        elif limit is not None and (scale := conversion(measured, term.unit or sole_unit(measured) or "")):
            yield term, (limit - scale[1]) / scale[0]


def ends_pregnancy(term: Term) -> bool:
    is_icd = term.system in ("icd10cm", "icd", "")
    return bool(_ENDS_PREGNANCY.search(term.display) or (is_icd and _ENDS_PREGNANCY_CODE.match(term.code)))
