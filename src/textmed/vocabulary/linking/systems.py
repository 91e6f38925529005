"""Code systems: how their codes are written, and which one an unlabelled code belongs to."""

import re

from textmed.vocabulary.concepts import RecordKind
from textmed.vocabulary.store import Store

ICD_SYSTEMS = frozenset({"icd10cm", "icd9cm", "icd10pcs", "icd9proc"})
# In these a code's first characters, or its place in a range, carry meaning.
HIERARCHICAL_SYSTEMS = ICD_SYSTEMS | {"cpt"}
KIND_OF_SYSTEM = {
    "icd10cm": RecordKind.CONDITION,
    "icd9cm": RecordKind.CONDITION,
    "icd10pcs": RecordKind.PROCEDURE,
    "icd9proc": RecordKind.PROCEDURE,
    "cpt": RecordKind.PROCEDURE,
    "rxnorm": RecordKind.DRUG,
    "ndc": RecordKind.DRUG,
    "cvx": RecordKind.IMMUNIZATION,
    "loinc": RecordKind.MEASUREMENT,
}
_SPELT_OUT = {"snomedct": "snomed", "sct": "snomed", "icd10": "icd10cm", "icd9": "icd9cm", "cpt4": "cpt"}
_ICD_10_CM = re.compile(r"[A-Z]\d[0-9A-Z](\.?[0-9A-Z]{1,4})?")
_ICD_10_PCS = re.compile(r"[0-9BCDFGHX][0-9A-HJ-NP-Z]{6}")
_HCPCS = re.compile(r"[A-V]\d{4}")
_ICD_9_CM = re.compile(r"(\d{3}|V\d\d)(\.?\d{1,2})?|E\d{3}(\.?\d)?")
_ICD_9_PROCEDURE = re.compile(r"\d\d\.?\d{1,2}")


def normal_code(system: str, code: str) -> str:
    code = code.strip().upper()
    if system == "icd9cm" and re.match(r"\d{1,2}\.", code):
        code = code.rjust(len(code) + 3 - code.index("."), "0")  # A spreadsheet dropped the zeros of 042.
    if system in ICD_SYSTEMS:
        return code.replace(".", "")
    return code.lstrip("0") if system == "cvx" else code


def local_code(system: str, code: str) -> tuple[str, str]:
    """The key of a code in a site's own table, however the system's name is punctuated."""
    system = re.sub(r"[\W_]+", "", system.lower())
    system = _SPELT_OUT.get(system, system)
    return f"local:{system}", normal_code(system, code)


def resolve_system(store: Store, kind: RecordKind | None, system: str, code: str) -> str:
    """The system that a code is in. It is empty where none is stated and a guess would be unsafe."""
    code = code.strip().upper()
    if kind is RecordKind.PROCEDURE and system in ("icd10cm", "icd9cm", "icd", ""):
        if _ICD_9_PROCEDURE.fullmatch(code) and (system or "." in code):
            return "icd9proc"
        if _ICD_10_PCS.fullmatch(code) and (system or not code.isdigit()) and not _is_icd_10_cm(store, code):
            return "icd10pcs"
        if not system and re.fullmatch(r"\d{5}", code):
            return "cpt"
        if system != "icd10cm" and _HCPCS.fullmatch(code):
            return "hcpcs"  # C9600 is a stent, whereas the diagnosis C96.00 would be a cancer.
    if system not in ("icd", "") or not code:
        return system
    if not system and re.fullmatch(r"\d{1,6}-\d", code):
        return "loinc"
    if not system and re.fullmatch(r"[1-9]\d{2,14}[01]0\d", code) and kind is not RecordKind.DRUG:
        return "snomed"  # The two digits before the check digit say "concept".
    if not system and kind in (RecordKind.DRUG, RecordKind.IMMUNIZATION, RecordKind.MEASUREMENT):
        return ""
    # V and E codes fit both revisions. ICD-10's V codes are road accidents, and its E codes are common.
    is_icd_9 = _ICD_9_CM.fullmatch(code) and store.mapped_codes(
        "icd9cm", normal_code("icd9cm", code), below=True
    )
    if _is_icd_10_cm(store, code) and not (is_icd_9 and (code[0] == "V" or _is_only_icd_9(store, code))):
        return "icd10cm"
    if is_icd_9 and (system or "." in code or kind is RecordKind.CONDITION):
        return "icd9cm"
    if system and _ICD_10_PCS.fullmatch(code):
        return "icd10pcs"
    return "icd9proc" if system and _ICD_9_PROCEDURE.fullmatch(code) else ""


def _is_icd_10_cm(store: Store, code: str) -> bool:
    return bool(_ICD_10_CM.fullmatch(code) and store.code_name("icd10cm", code[:3])[0])


def _is_only_icd_9(store: Store, code: str) -> bool:
    return not store.code_name("icd10cm", normal_code("icd10cm", code))[0]
