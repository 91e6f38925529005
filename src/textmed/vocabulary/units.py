"""Reading units as criteria and charts spell them, and converting a measurement's values between them.

A unit is a numerator and any number of denominators, each a row of `units.tsv`. Dimensions never cancel:
mg/g, mmol/mol and % are three kinds of quantity, and only a measurement's own table row may join them.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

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
    text: str  # Matched exactly if it has a capital, else in any case.
    unit: _Unit
    # "alone" (or above the line), "above" or "below" the line, below it with no slash ("unmarked"),
    # or only as the whole of a chart's unit "field".
    places: tuple[str, ...]


_COUNT = _Unit("", 1.0, "count")
# One character for one, so that offsets into the translated text hold in the original.
_PLAIN = str.maketrans("µμ⁰¹²³⁴⁵⁶⁷⁸⁹⁻−–‐×∙⋅•ˆ∧／％º˚", "uu0123456789----x···^^/%°°")
_LONGEST_UNIT = 120

_POWER_OF_TEN = (
    r"(?i)(?:(?:[x*·.]|\\\*|times) *)?10(?: ?(?:\\?\^|\\?\*{1,2}|e|exp|_|\^?\(|\\?\[) ?\+?(\d\d?)[)\]^*]?)"
    # A superscript that lost its height: "x 109/L".
    r"|(?:[x*·]|\\\*) *10 ?(3|4|5|6|9|10|12)(?!\d)|10 ?(9|12)(?= ?/ ?l\b)|10(3|6)(?=/(?:ul|mm3))"
    r"|[x*] *1,?(000)(?![\d,])"
)
_PER = r"(?i) *(?:/+(?: ?per\b)?|per\b) *| +(?:a|each|every|in)(?= (?:day|week|minute|24))\b *"
_SQUARED_OR_CUBED = r" ?(?:\\?\^|\\?\*\*?)?\(([23])\)|(?: ?(?:\\?\^|\\?\*\*?|[eE]) ?)?([23])\^?(?![\d.,]?\d)"
# These say what was measured, and leave the size alone: "ng/mL FEU", "mg/g creatinine".
_ANNOTATION = r"(?i)\{[^{}]*\}| ?(?:feu|h2o)\b"
_REFERENCE_SUBSTANCE = r"(?i) ?(?:of )?(?:creatinine|creat|cr|bsa|body weight|body surface area)\b"


def read_unit(text: str, position: int = 0) -> tuple[str, int] | None:
    """The longest unit that starts at `position`: its canonical spelling, and the offset of its end."""
    paragraph = text[position : position + _LONGEST_UNIT].partition("\n\n")[0]
    plain = _plain(paragraph)
    found = _read(plain)
    if found is None:
        return None
    unit, end = found
    offsets = [offset for offset, character in enumerate(paragraph) if not character.isspace()]
    return unit.symbol, position + offsets[end - plain.count(" ", 0, end) - 1] + 1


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
                # Rounded so that two spellings of one size, such as /mm3 and /uL, give one factor.
                return float(f"{ratio * factor:.12g}"), offset
    return None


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
    """By first character; the longest first, and "mM" before "mm"."""
    spellings = []
    for row in read_rows("units.tsv"):
        numerator, *denominators = row["dimension"].split("/")
        unit = _Unit(row["symbol"], float(row["size"]), numerator, tuple(denominators))
        places = listed(row, "places")
        spellings += [_Spelling(text, unit, places) for text in listed(row, "spellings")]
    by_initial: dict[str, list[_Spelling]] = {}
    for spelling in sorted(spellings, key=lambda each: (-len(each.text), each.text)):
        by_initial.setdefault(spelling.text[0].lower(), []).append(spelling)
    return by_initial


def _spelled_at(text: str, start: int, place: str) -> Iterator[tuple[_Unit, int]]:
    for spelling in _spellings().get(text[start : start + 1].lower(), ()):
        if place in spelling.places:
            written = text[start : start + len(spelling.text)]
            if spelling.text in (written, written.lower()):
                yield spelling.unit, start + len(written)


def _plain(text: str) -> str:
    return " ".join(text.translate(_PLAIN).split())


@lru_cache(maxsize=1024)
def _whole_unit(text: str) -> _Unit | None:
    plain = _plain(text.replace("\u200b", ""))
    # A unit field holds no prose, so the spellings that could be words are safe there.
    for found in (*_spelled_at(plain, 0, "field"), _read(plain)):
        if found and plain[found[1] :] in ("", "."):
            return found[0]
    return None


def _match(pattern: str, text: str, position: int) -> re.Match[str] | None:
    # Compiled at first use, not at import; the re module keeps it.
    return re.compile(pattern).match(text, position)


def _read(text: str) -> tuple[_Unit, int] | None:
    readings = []
    for unit, end, stands_alone in _numerators(text):
        while below := _denominator(text, end):
            if unit == _COUNT and not _needs_no_numerator(below[0]):
                break
            unit, end, stands_alone = unit.per(below[0]), below[1], True
            if note := _match(_ANNOTATION, text, end) or (
                below[0].numerator != "volume" and _match(_REFERENCE_SUBSTANCE, text, end)
            ):
                end = note.end()
        # "D-dimer", "Gram-positive" and "second-degree" are words.
        if stands_alone and (unit.denominators or not _match(r"(?<=[A-Za-z])-[A-Za-z]", text, end)):
            readings.append((unit, end))
    return max(readings, key=lambda reading: reading[1], default=None)


def _needs_no_numerator(divisor: _Unit) -> bool:
    """Whether a bare "per ..." is a unit. "Per day" and "per kg" are prose."""
    return divisor.numerator in ("volume", "field") or divisor.symbol in ("min", "h")


def _numerators(text: str) -> list[tuple[_Unit, int, bool]]:
    """Each way to read what stands above the line: the unit, its end, and whether it needs no more."""
    readings = [(_COUNT, 0, False)]
    for place in ("alone", "above"):
        if found := _atom(text, 0, place):
            readings.append((*found, place == "alone"))
    if power := _match(_POWER_OF_TEN, text, 0):
        digits = next(filter(None, power.groups()))
        exponent = 3 if digits == "000" else int(digits)
        readings.append((_Unit(f"x10^{exponent}", 10.0**exponent, "count"), power.end(), False))
    multiplier, end, _ = readings[-1]
    if multiplier.symbol.startswith("x10"):
        start = end + text.startswith(" ", end)
        counted = _atom(text, start, "above") or _atom(text, start, "alone")
        if counted and counted[0].numerator in ("count", "copies", "activity"):
            symbol = multiplier.symbol + counted[0].symbol
            unit = _Unit(symbol, multiplier.size * counted[0].size, counted[0].numerator)
            if not counted[0].denominators and not counted[0].symbol.startswith("x"):
                readings.append((unit, counted[1], False))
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
    readings = (_with_exponent(unit, text, end, place) for unit, end in _spelled_at(text, start, place))
    return next(filter(None, readings), None)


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
