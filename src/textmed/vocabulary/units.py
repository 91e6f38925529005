"""Reading units as criteria and charts spell them, and converting a measurement's values between them.

A unit is a numerator and any number of denominators, each a row of `units.tsv`. Dimensions never cancel:
mg/g, mmol/mol and % are three kinds of quantity, and only a measurement's own table row may join them.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from . import measurements
from .measurements import Measurement, listed, read_rows


class _Unit(NamedTuple):
    symbol: str
    size: float  # In grams, moles, litres, metres, minutes and so on.
    numerator: str
    denominators: tuple[str, ...] = ()

    def per(self, other: "_Unit") -> "_Unit":
        denominators = tuple(sorted((*self.denominators, other.numerator)))
        return _Unit(f"{self.symbol}/{other.symbol}", self.size / other.size, self.numerator, denominators)


class _Spelling(NamedTuple):
    unit: _Unit
    places: tuple[str, ...]  # Where it may stand: "alone", "above" the line, "below" it.


_COUNT = _Unit("", 1.0, "count")
# One character for one, so that offsets into the translated text hold in the original.
_PLAIN = str.maketrans("µμΜ⁰¹²³⁴⁵⁶⁷⁸⁹⁻−–×∙⋅•ˆ∧／％º˚\xa0\u2009\u202f\n\t", "uuu0123456789---x···^^/%°°     ")
_LONGEST_UNIT = 120
_LONGEST_SPELLING = 44

_POWER_OF_TEN = (
    r"(?i)(?:(?:[x*·.]|\\\*|times) *)?10(?: ?(?:\\?\^|\\?\*{1,2}|e|exp|\^?\(|\\?\[) ?\+?(\d\d?)[)\]^]?)"
    # A superscript that lost its height: "x 109/L".
    r"|(?:[x*·]|\\\*) *10 ?(3|4|5|6|9|12)(?!\d)|10 ?(9|12)(?= ?/ ?l\b)|10(3|6)(?=/(?:ul|mm3))"
    r"|[x*] *1,?(000)(?![\d,])"
)
_PER = r"(?i) *(?:/+|per\b) *| +(?:a|each|every|in)(?= (?:day|week|minute|24))\b *"
_SQUARED_OR_CUBED = r" ?(?:\\?\^|\\?\*\*?)?\(([23])\)|(?: ?(?:\\?\^|\\?\*\*?|[eE]) ?)?([23])\^?(?![\d.,]?\d)"
# Says what was weighed or counted, and leaves the size alone: "mg/g creatinine", "ng/mL FEU".
_ANNOTATION = r"(?i)\{[^{}]*\}| ?(?:of )?(?:creatinine|creat|cr|feu|bsa|body weight|body surface area)\b"


def read_unit(text: str, position: int = 0) -> tuple[str, int] | None:
    """The longest unit that starts at `position`: its canonical spelling, and the offset of its end."""
    found = _read(text[position : position + _LONGEST_UNIT].translate(_PLAIN))
    return (found[0].symbol, position + found[1]) if found else None


def canonical_unit(text: str) -> str | None:
    """The canonical spelling of a text that is one unit and nothing else."""
    unit = _whole_unit(text)
    return unit.symbol if unit else None


def conversion(measurement: Measurement, unit: str) -> tuple[float, float] | None:
    """(factor, offset) that take a value in `unit` to the measurement's own unit."""
    if not measurement.unit and unit.strip() == "":
        return 1.0, 0.0
    written = _whole_unit(unit)
    if written is None:
        return None
    if not measurement.unit and written.symbol in ("points", "ratio"):
        return 1.0, 0.0
    # Case is the only thing between giga and grams, and writers ignore it; the measurement tells.
    twin = {"G/L": "g/L", "g/L": "G/L"}.get(written.symbol, "")
    for source in filter(None, (written, _whole_unit(twin))):
        for spelling, factor, offset in ((measurement.unit, 1.0, 0.0), *measurement.special_conversions):
            target = _whole_unit(spelling)
            if target and (ratio := _ratio(source, target, measurement)):
                # Rounded so that 90 g/L is 9 g/dL exactly, and a value at a limit stays at it.
                return float(f"{ratio * factor:.12g}"), offset
    return None


def variant_in_unit(measurement: Measurement, unit: str) -> Measurement | None:
    """The measurement that a name means beside this unit: "FEV1 > 1.5 L" and "FEV1 > 50%" name two."""
    candidates = (measurement, *map(measurements.measurement, measurement.variants))
    return next((each for each in candidates if conversion(each, unit)), None)


def infer_unit(measurement: Measurement, value: float) -> str | None:
    """The one customary unit in which a criterion's bare number makes clinical sense."""
    spans = measurement.customary_units
    if not spans and sole_unit(measurement) is not None:
        spans = ((measurement.unit, *measurement.plausible),)
    fitting = [unit for unit, lowest, highest in spans if lowest <= value <= highest]
    return fitting[0] if len(fitting) == 1 else None


def sole_unit(measurement: Measurement) -> str | None:
    """The unit of a chart value that has none, where practically no other is in use."""
    return measurement.unit if measurement.has_sole_unit or not measurement.unit else None


def _ratio(source: _Unit, target: _Unit, measurement: Measurement) -> float | None:
    if source.denominators != target.denominators:
        return None
    if source.numerator == target.numerator:
        return source.size / target.size
    per_mole = {"substance": 1.0, "mass": measurement.molar_mass, "charge": measurement.valence}
    source_per_mole, target_per_mole = per_mole.get(source.numerator), per_mole.get(target.numerator)
    if source_per_mole and target_per_mole:
        return source.size / source_per_mole * target_per_mole / target.size
    return None


@cache
def _spellings() -> dict[str, list[_Spelling]]:
    spellings: dict[str, list[_Spelling]] = {}
    for row in read_rows("units.tsv"):
        numerator, *denominators = row["dimension"].split("/")
        unit = _Unit(row["symbol"], float(row["size"]), numerator, tuple(denominators))
        for spelling in listed(row, "spellings"):
            spellings.setdefault(spelling, []).append(_Spelling(unit, listed(row, "places")))
    return spellings


@lru_cache(maxsize=1024)
def _whole_unit(text: str) -> _Unit | None:
    plain = text.replace("\u200b", "").translate(_PLAIN).strip()
    # A unit field holds no prose, so the spellings that could be words are safe there.
    for spelling in _spellings().get(plain.lower(), ()):
        if "field" in spelling.places:
            return spelling.unit
    found = _read(plain)
    return found[0] if found and plain[found[1] :] in ("", ".") else None


def _match(pattern: str, text: str, position: int) -> re.Match[str] | None:
    # Compiled at first use, not at import; the re module keeps it.
    return re.compile(pattern).match(text, position)


def _read(text: str) -> tuple[_Unit, int] | None:
    start = len(text) - len(text.lstrip(" "))
    readings = []
    for unit, end, stands_alone in _numerators(text, start):
        while below := _denominator(text, end):
            if unit == _COUNT and below[0].numerator not in ("volume", "field") and below[0].symbol != "min":
                break  # "Per day" and "per kg" with nothing above the line are prose.
            unit, end, stands_alone = unit.per(below[0]), below[1], True
            if note := _match(_ANNOTATION, text, end):
                end = note.end() if unit.denominators != ("volume",) or "cr" not in note[0].lower() else end
        if stands_alone:
            readings.append((unit, end))
    return max(readings, key=lambda reading: reading[1], default=None)


def _numerators(text: str, start: int) -> list[tuple[_Unit, int, bool]]:
    """Each way to read what stands above the line: the unit, its end, and whether it needs no more."""
    readings = [(_COUNT, start, False)]
    for place in ("alone", "above"):
        if found := _atom(text, start, place):
            readings.append((*found, place == "alone"))
    if power := _match(_POWER_OF_TEN, text, start):
        digits = next(filter(None, power.groups()))
        exponent = 3 if digits == "000" else int(digits)
        readings.append((_Unit(f"x10^{exponent}", 10.0**exponent, "count"), power.end(), False))
    multiplier, end, _ = readings[-1]
    if multiplier.symbol.startswith("x10"):
        counted = _atom(text, end + text.startswith(" ", end), "above")
        if counted and counted[0] == _COUNT:
            readings.append((multiplier, counted[1], False))
    return readings


def _denominator(text: str, position: int) -> tuple[_Unit, int] | None:
    if (per := _match(_PER, text, position)) and (found := _atom(text, per.end(), "below")):
        return found
    joint = _match(r" ?[·.*x]? ?", text, position)
    start = joint.end() if joint else position
    if position and (found := _atom(text, start, "unmarked")):
        return found
    # A negative exponent divides too: "mL·min-1", "kg.m-2".
    if inverse := _match(r"([A-Za-z]+|1\.73 ?m) ?\^?\(?-([123])\)?(?![\d.]\d|\w)", text, start):
        divisor = inverse[1] + inverse[2].replace("1", "")
        found = _atom(divisor, 0, "below")
        if found and found[1] == len(divisor):
            return found[0], inverse.end()
    return None


def _atom(text: str, start: int, place: str) -> tuple[_Unit, int] | None:
    """The longest table spelling at `start` that ends a word and may stand in this place."""
    for end in range(min(len(text), start + _LONGEST_SPELLING), start, -1):
        if text[end - 1] == " " or (text[end - 1].isalpha() and text[end : end + 1].isalpha()):
            continue
        written = " ".join(text[start:end].split(" ")) if "  " not in text[start:end] else ""
        written = written or re.sub(" +", " ", text[start:end])
        # A spelling with a capital is matched exactly, and first: "mM" is not "mm".
        for spelling in _spellings().get(written) or _spellings().get(written.lower(), ()):
            if place in spelling.places and (found := _with_exponent(spelling.unit, text, end, place)):
                return found
    return None


def _with_exponent(unit: _Unit, text: str, end: int, place: str) -> tuple[_Unit, int] | None:
    if unit.numerator == "length" or unit.symbol == "1.73m2":
        # Below the line a bare length is rare, so "cells/mm 3" is a cube; above it, "5 cm 2 weeks" is not.
        gap = place == "below" and text.startswith(" ", end)
        if power := _match(_SQUARED_OR_CUBED, text, end) or _match(_SQUARED_OR_CUBED, text, end + gap):
            end = power.end()
            if unit.numerator == "length":
                squared = "2" in power.groups()
                size, dimension = (unit.size**2, "area") if squared else (unit.size**3 * 1000, "volume")
                unit = _Unit(unit.symbol + ("2" if squared else "3"), size, dimension)
    runs_on = text[end - 1].isalnum() and _match(r"[^\W_]|'[a-z]", text, end)
    return None if runs_on else (unit, end)
