"""The many names of each code system."""

import re

# Searched for in a name or URI that has lost its case and its punctuation. The first match wins.
_NAME_PATTERNS = {
    "snomed": r"snomed|^sct$",
    "loinc": r"^loinc|loincorg$|^ln$",
    "rxnorm": r"rxnorm$|^rxcui$|^rxn$",
    "cvx": r"(^|sid)cvx$",
    "ndc": r"(^|sid)ndc(11)?$",
    "cpt": r"(^|go)cpt4?$",
    "icd10pcs": r"icd10pcs$|cmsgovmedicarecodingicd10$",
    "icd9proc": r"icd9(cm)?(proc(edure)?s?|pcs|v3)$",
    "icd10cm": r"icd10(cm|am|ca|gm|who)?$|^i?10$",
    "icd9cm": r"icd9(cm)?(diagnosis)?$|^i?0?9$",
    "icd": r"^icd$",
    "omop": r"^omop(conceptid)?$",
}

OIDS = {
    "2.16.840.1.113883.6.96": "snomed",
    "2.16.840.1.113883.6.1": "loinc",
    "2.16.840.1.113883.6.88": "rxnorm",
    "2.16.840.1.113883.12.292": "cvx",
    "2.16.840.1.113883.6.69": "ndc",
    "2.16.840.1.113883.6.12": "cpt",
    "2.16.840.1.113883.6.4": "icd10pcs",
    "2.16.840.1.113883.6.104": "icd9proc",
    "2.16.840.1.113883.6.90": "icd10cm",
    "2.16.840.1.113883.6.3": "icd10cm",
    "2.16.840.1.113883.6.103": "icd9cm",
}

# One URI, or one "ICD version" column, serves both diagnoses and procedures.
_PROCEDURE_SYSTEMS = {"icd9cm": "icd9proc", "icd10cm": "icd10pcs"}


def known_system(name: str) -> str | None:
    bare = re.sub(r"[^a-z0-9]", "", name.lower())
    matches = (system for system, pattern in _NAME_PATTERNS.items() if re.search(pattern, bare))
    return OIDS.get(name.removeprefix("urn:oid:")) or next(matches, None)


def standard_system(name: str, kind: str | None = None) -> str:
    """The vocabulary's name for a code system. A site's own system keeps its name."""
    system = known_system(name) or name
    # But a status code such as Z95.1, said to be of ICD-10-CM, may be filed as a procedure.
    if kind == "procedure" and not re.search(r"10.?cm$", name, re.IGNORECASE):
        return _PROCEDURE_SYSTEMS.get(system, system)
    return system
