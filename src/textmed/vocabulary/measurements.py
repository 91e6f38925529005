"""Labs, vitals, scores and coded tests, and which of them a chart's result is."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

Pace = Literal["fast", "slow", "fixed"]
Limits = tuple[float | None, float | None]

_TABLES = Path(__file__).parent / "tables"
_PACES: dict[str, Pace] = {"fast": "fast", "slow": "slow", "fixed": "fixed"}
_INFINITY = float("inf")
_MOST_ASIDES = 3  # Each order of dropping them is tried.


@dataclass(frozen=True, slots=True)
class Measurement:
    id: str
    name: str
    synonyms: tuple[str, ...] = ()
    # Names that mean this in a lab system only: there "Neutrophils" is a percentage and "K" is potassium.
    chart_names: tuple[str, ...] = ()
    mesh: str | None = None
    loinc: tuple[str, ...] = ()
    unit: str = ""  # Empty for scores, ratios and coded results.
    molar_mass: float | None = None
    valence: int | None = None
    # (unit, factor, offset) into `unit`, where dimensions and molar mass do not give it.
    special_conversions: tuple[tuple[str, float, float], ...] = ()
    # (unit, lowest, highest): the numbers that a criterion with no unit would write in that unit.
    customary_units: tuple[tuple[str, float, float], ...] = ()
    has_sole_unit: bool = False
    female_range: Limits = (None, None)
    male_range: Limits = (None, None)
    plausible: tuple[float, float] = (-_INFINITY, _INFINITY)
    pace: Pace = "fast"
    ordinal: bool = False
    results: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    # What the same words mean beside another unit: FEV1 in litres, neutrophils in percent.
    variants: tuple[str, ...] = ()

    def normal_range(self, sex: str | None = None) -> Limits:
        """The default adult limits of normal. With no sex, the range that covers both."""
        if sex == "female":
            return self.female_range
        if sex == "male":
            return self.male_range
        lows = [low for low, _ in (self.female_range, self.male_range) if low is not None]
        highs = [high for _, high in (self.female_range, self.male_range) if high is not None]
        return min(lows, default=None), max(highs, default=None)


def all_measurements() -> tuple[Measurement, ...]:
    return tuple(_by_id().values())


def measurement(id: str) -> Measurement:
    return _by_id()[id]


@lru_cache(maxsize=4096)
def measurement_for(system: str, code: str, display: str) -> Measurement | None:
    """What a chart's result is: by its LOINC code, else by a name whose every word is accounted for."""
    if system.lower() in ("loinc", "") and (coded := _by_loinc().get(code.strip())):
        return coded
    return _named(unicodedata.normalize("NFKC", display).replace("\u200b", ""))


def unit_in_name(display: str) -> str:
    """The unit that ends a name such as "Weight (Lbs)", else ""."""
    from .units import canonical_unit  # Units are converted per measurement, so they import this module.

    bracketed = re.search(r"[(\[]([^()\[\]]+)[)\]]\s*$", display)
    return (canonical_unit(bracketed[1]) or "") if bracketed else ""


def read_rows(pattern: str) -> list[dict[str, str]]:
    """The rows of the tables whose names match. The csv module would take an inch mark for a quote."""
    rows: list[dict[str, str]] = []
    for path in sorted(_TABLES.glob(pattern)):
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        columns = header.split("\t")
        rows += (dict(zip(columns, line.split("\t"), strict=False)) for line in lines)
    return rows


def listed(row: dict[str, str], column: str) -> tuple[str, ...]:
    cell = row.get(column)
    return tuple(cell.split("|")) if cell else ()


@cache
def _by_id() -> dict[str, Measurement]:
    return {row["id"]: _from_row(row) for row in read_rows("measurements_*.tsv")}


@cache
def _by_loinc() -> dict[str, Measurement]:
    return {code: each for each in all_measurements() for code in each.loinc}


def _from_row(row: dict[str, str]) -> Measurement:
    normal = listed(row, "normal_female_male") or ("..",)
    return Measurement(
        id=row["id"],
        name=row["name"],
        synonyms=listed(row, "synonyms"),
        chart_names=listed(row, "chart_names"),
        mesh=row.get("mesh") or None,
        loinc=listed(row, "loinc"),
        unit=row.get("unit", ""),
        molar_mass=float(row["molar_mass"]) if row.get("molar_mass") else None,
        valence=int(row["valence"]) if row.get("valence") else None,
        special_conversions=tuple(map(_special_conversion, listed(row, "special_conversions"))),
        customary_units=tuple(map(_customary_unit, listed(row, "customary_units"))),
        has_sole_unit=row.get("sole_unit") == "yes",
        female_range=_limits(normal[0]),
        male_range=_limits(normal[-1]),
        plausible=_span(row.get("plausible") or ".."),
        pace=_PACES[row["pace"]],
        ordinal=row.get("ordinal") == "yes",
        results=listed(row, "results"),
        stand_ins=listed(row, "stand_ins"),
        members=listed(row, "members"),
        variants=listed(row, "variants"),
    )


def _limits(cell: str) -> Limits:
    low, high = cell.split("..")
    return float(low) if low else None, float(high) if high else None


def _span(cell: str) -> tuple[float, float]:
    low, high = _limits(cell)
    return -_INFINITY if low is None else low, _INFINITY if high is None else high


def _special_conversion(cell: str) -> tuple[str, float, float]:
    unit, factor, *offset = cell.split()
    return unit, float(factor), float(offset[0]) if offset else 0.0


def _customary_unit(cell: str) -> tuple[str, float, float]:
    unit, span = cell.split()
    return unit, *_span(span)


# A chart's name is matched as a set of words, and an unknown word means no match. That is what keeps
# "Glucose, Pleural" and "Birth weight" away from glucose and weight.
_JOINING_WORDS = frozenset({"in", "of", "or", "by", "the", "on"})
_IDLE_WORD = (
    "levels?|value|result|concentration|measurement|measured|calculated|calc|automated|auto|manual|poc"
    "|reported|score|test|lab|quantitative|quant|routine"
)
_BLOOD_WORD = "blood|serum|plasma|whole|ser|plas|serpl|bld|venous|capillary"
_SAME_WORDS = {
    "%": "percent",
    "pct": "percent",
    "percentage": "percent",
    "#": "absolute",
    "abs": "absolute",
    "ab": "antibody",
    "antibodies": "antibody",
    "ag": "antigen",
    "urinary": "urine",
    "ur": "urine",
}
# Parts of a LOINC name that add nothing. Other brackets stay: [Percentile], [Partial pressure], [KOOS].
_IDLE_LOINC_PART = (
    r"\[(?:[a-z ]+/(?:volume|vol|area|time|mass)|[a-z ]*fraction|[a-z ]*ratio|entitic [a-z ]+"
    r"|time|reported[^]]*)\]|platelet poor plasma"
)


def _words(name: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+|[%#]", name.lower())
    return frozenset(_SAME_WORDS.get(word, word) for word in words) - _JOINING_WORDS


@cache
def _by_words() -> dict[frozenset[str], Measurement]:
    # A chart holds single results, so "LFTs" names nothing there; a blood pressure is the one pair it holds.
    charted = [each for each in all_measurements() if each.loinc or not each.members]
    index = {_words(name): each for each in charted for name in (each.name, *each.synonyms)}
    return index | {_words(name): each for each in charted for name in each.chart_names}


def _named(display: str) -> Measurement | None:
    name = re.sub(r"\[#/vol(?:ume)?\]", " absolute ", display.lower()).replace("/100 leukocytes", " percent ")
    name = re.sub(_IDLE_LOINC_PART, " ", name)
    # What follows "--" is a challenge or a timing, which changes the meaning as a method does not.
    without_method = re.sub(r" by (?:(?!--).)*", " ", name)
    for key in (*_ever_fewer(_words(name)), *_ever_fewer(_words(without_method))):
        if found := _by_words().get(key):
            return found
        if (found := _by_words().get(key - {"presence"})) and found.results:
            return found
    return _named_without_aside(display)


def _ever_fewer(words: frozenset[str]) -> list[frozenset[str]]:
    """The words, then without the idle ones, then without those that only say the specimen was blood."""
    telling = frozenset(word for word in words if not re.fullmatch(_IDLE_WORD, word))
    if "urine" in words:  # "Creatinine, Serum (Urine)" contradicts itself.
        return [words, telling]
    specimen = {word for word in words if re.fullmatch(_BLOOD_WORD, word)}
    return [words, telling, telling - (specimen - {"blood"}), words - specimen, telling - specimen]


def _named_without_aside(display: str) -> Measurement | None:
    """Drop a bracket that only repeats the name or gives its unit: "Creatine Kinase (CK)"."""
    asides = list(re.finditer(r"\(([^()]*)\)", display))
    for aside in asides if len(asides) <= _MOST_ASIDES else ():
        found = _named(f"{display[: aside.start()]} {display[aside.end() :]}")
        if found and (unit_in_name(aside[0]) or _named(aside[1]) is found):
            return found
    return None
