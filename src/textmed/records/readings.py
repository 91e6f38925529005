"""Interpret the words of a record: its code system, and a result such as ">60", "7.2 %" or "120/80"."""

import re
from dataclasses import dataclass, replace

from textmed.facts import Linker
from textmed.records.systems import standard_system
from textmed.vocabulary.concepts import RecordKind

MAXIMUM_RESULT_CHARACTERS = 200

BLANKS = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "?", "n/a", "na", "#n/a", "nan", "null", "none given"}
)
_MISSING_RESULT = re.compile(
    r"_+|\*+|#\S+|-?inf(inity)?|pending|cancell?ed|not (done|performed|available|reported)|unable to .*"
    r"|error|tnp|qns|(grossly )?ha?emoly[sz]ed|clotted|see (comment|note|report)s?\.?",
    re.IGNORECASE,
)
_INVISIBLE = re.compile("\x1b\\[[\\d;]*m|[\x00-\x08\x0e-\x1f\u200b-\u200d\ufeff]")
# Not NFKC, which would turn 10⁹/L into 109/L.
_FULL_WIDTH_TO_ASCII = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
DENIALS = frozenset({"no", "n", "false", "absent", "denied", "denies", "negative", "neg", "never", "none"})

# Some sources file who the patient is, and where they live, as observations.
_IDENTIFYING_LOINC_CODES = frozenset(
    {"56799-0", "54125-0", "45392-8", "45394-4", "45396-9", "42077-8", "76458-9", "45401-7", "46106-1"}
)
_IDENTIFYING_NAME = re.compile(
    r"((patient|first|last|full|given|family|home|street|e-?mail|mobile) )*"
    r"(name|surname|address|(tele)?phone( number)?|e-?mail|ssn|social security number|mrn"
    r"|(zip|post|postal) ?code|zip)",
    re.IGNORECASE,
)

_COMPARATORS = {
    **{sign: sign for sign in ("<=", ">=", "<", ">")},
    **{"≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "less than": "<", "greater than": ">"},
    **{"=": None, "~": None},
}
_NUMBER = re.compile(
    rf"(?P<comparator>{'|'.join(sorted(_COMPARATORS, key=len, reverse=True))})? ?"
    r"(?P<number>[-+]?(\d{1,30}\.?\d*|\.\d+)(e[-+]?\d{1,2})?) ?(?P<rest>.*)",
    re.IGNORECASE,
)
_FLAG = re.compile(r"(^| )\(?(HH?|LL?|A|[Hh]igh|[Ll]ow)\)?$| ?[*!]+$")
_UNIT = re.compile(
    r"%|°? ?[CF]|(x ?10\S+ ?|[a-zµμ]+)?/ ?[a-zµμ][\w./^*²{} ]*|mm ?\[?hg\]?|k?g|mg|mcg|lbs?|[cm]?m|in|inches"
    r"|ms|msec|s|secs?|seconds|bpm|[mdf]?l|pg|i?u|units|years?|yrs?|months?|weeks?|days?|points",
    re.IGNORECASE,
)
_FEET_AND_INCHES = re.compile(r"""(\d) ?(?:'|ft) ?(\d\d?(?:\.\d+)?) ?(?:"|''|in)?""")
_PRESSURES = re.compile(r"(\d{2,3}) ?/ ?(\d{2,3})(?: ?mm ?hg)?", re.IGNORECASE)
_BLOOD_PRESSURE_NAME = re.compile(r"blood pressure|\b(ni|n|a)?bp\b|systolic ?/ ?diastolic", re.IGNORECASE)
_BLOOD_PRESSURE_CODES = frozenset({"85354-9", "55284-4", "35094-2", "18684-1", "75367002"})


@dataclass(frozen=True, slots=True)
class Reading:
    kind: str | None
    system: str
    code: str
    display: str
    unit: str
    result: str
    value: float | None = None
    comparator: str | None = None
    skipped: str | None = None


def interpret(as_written: Reading, is_zero: bool | None, vocabulary: Linker) -> list[Reading]:
    """One reading, or two for a blood pressure. `is_zero` is None unless the row holds a plain number."""
    unit, result = _tidy(as_written.unit), _tidy(as_written.result)
    reading = Reading(
        kind=as_written.kind,
        system=standard_system(_tidy(as_written.system), as_written.kind) if as_written.code else "",
        code=_tidy(as_written.code),
        display=_tidy(as_written.display),
        unit="" if unit.lower() in BLANKS else unit,
        result="" if result.lower() in BLANKS else result,
    )
    if reason := _reason_to_skip(reading, is_zero, vocabulary):
        return [Reading(None, "", "", "", "", "", skipped=reason)]
    if reading.kind == RecordKind.FAMILY and reading.result.replace(" ", "").isalpha():
        return [reading]  # Which relative it is.
    if reading.kind not in (None, RecordKind.MEASUREMENT):
        return [replace(reading, result="")]  # A dose or a remark, which could say anything.
    if is_zero is not None:
        return [reading]
    if not reading.result:
        return [replace(reading, kind=None)]  # A finding that was filed among results.
    return _blood_pressures(reading) or [_with_number(reading)]


def _tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).translate(_FULL_WIDTH_TO_ASCII).split())


def _reason_to_skip(reading: Reading, is_zero: bool | None, vocabulary: Linker) -> str | None:
    kind = RecordKind(reading.kind) if reading.kind else None
    if kind in (None, RecordKind.MEASUREMENT):
        # A nameless drug or diagnosis is kept, for it might be the one that a criterion asks about.
        if not reading.code and not reading.display:
            return "no code or name"
        if reading.code in _IDENTIFYING_LOINC_CODES or _IDENTIFYING_NAME.fullmatch(reading.display):
            return "identifies the patient"
        if len(reading.result) > MAXIMUM_RESULT_CHARACTERS:
            return "result is free text"
        if is_zero is None and _lacks_result(reading, vocabulary):
            return "no result"
    if reading.result.lower() in DENIALS or (is_zero and not reading.unit):
        # "Diabetes: no" is no diabetes, whereas "HIV antibody: negative" is a result.
        meant = vocabulary.link(kind, reading.system, reading.code, reading.display).kind or kind
        if meant not in (None, RecordKind.MEASUREMENT):
            return "recorded as absent"
    return None


def _lacks_result(reading: Reading, vocabulary: Linker) -> bool:
    """An empty result must not pass for the latest one. But "Current smoker" is complete without any."""
    if reading.result:
        return bool(_MISSING_RESULT.fullmatch(reading.result))
    # A test's name is often a drug's or a disease's too, but a SNOMED finding says what was found.
    if (reading.kind and reading.system != "snomed") or reading.system == "loinc" or "/" in reading.unit:
        return True
    meant = vocabulary.link(None, reading.system, reading.code, reading.display).kind
    return (meant or reading.kind) == RecordKind.MEASUREMENT


def _blood_pressures(reading: Reading) -> list[Reading]:
    pressures = _PRESSURES.fullmatch(reading.result)
    named = _BLOOD_PRESSURE_NAME.search(f"{reading.display} {reading.code}".replace("_", " "))
    # The name matters: 20/40 is eyesight, and 24/30 a score.
    if not pressures or not (named or reading.code in _BLOOD_PRESSURE_CODES):
        return []
    return [
        Reading(
            "measurement", "loinc", "8480-6", "Systolic blood pressure", "mm[Hg]", "", float(pressures[1])
        ),
        Reading(
            "measurement", "loinc", "8462-4", "Diastolic blood pressure", "mm[Hg]", "", float(pressures[2])
        ),
    ]


def _with_number(reading: Reading) -> Reading:
    """The number in the result, if that is all it holds. "2+", "1:80" and "3-5" stay as they are."""
    if height := _FEET_AND_INCHES.fullmatch(reading.result):
        return replace(reading, result="", unit="[in_i]", value=12 * int(height[1]) + float(height[2]))
    parts = _NUMBER.fullmatch(reading.result.replace("−", "-"))
    if not parts:
        return reading
    # "2.1 L" is litres, unless the row has a unit already, and then it is low. "3A" is a stage.
    is_whole_unit = parts["rest"] == "L" and not reading.unit
    is_suffix = parts["rest"].isalpha() and " " not in reading.result and "." not in parts["number"]
    unit = parts["rest"] if is_whole_unit or is_suffix else _FLAG.sub("", parts["rest"])
    if unit and unit != reading.unit and (not _UNIT.fullmatch(unit) or (is_suffix and unit.upper() == "C")):
        return reading
    comparator = _COMPARATORS.get((parts["comparator"] or "").lower())
    value = float(parts["number"])
    return replace(reading, result="", unit=unit or reading.unit, value=value, comparator=comparator)
