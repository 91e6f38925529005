"""Reading a chart's coded results: "Non-reactive", "Ex-smoker (finding)", "Class III"."""

import re
from functools import cache

from .measurements import Measurement, listed, read_rows

_Phrase = tuple[str, ...]

# Outside a known wording, any of these may turn the meaning round or take the certainty away.
_DOUBTING_WORD = (
    "not|no|non|never|if|don|unknown|pending|indeterminate|equivocal|inconclusive|invalid|borderline"
    "|possibl[ey]|probable|presumptive|suspected|false|falsely|previous|previously|prior|history|was"
    "|control|reference|expected|unable|cannot|cancell?ed|declined|refused|passive|second|secondhand"
    "|exposure|partner|mother|father|family|less|greater|least|above|below|[<>≤≥?]"
)
# Answers only as the whole text; inside a sentence they are ordinary words.
_LONE_ANSWERS = frozenset((word,) for word in ("yes", "no", "y", "n", "a", "never", "true", "false", "low"))
# The table's mark for a wording that is no answer for one test, though it is for others: HER2 "2+".
_UNCLEAR = "unclear"
_LONGEST_WORDING = 8


def read_result(measurement: Measurement, text: str) -> float | str | None:
    """One of the measurement's results, or its grade as a number; None if the text is not plainly either."""
    wordings = _wordings(measurement)
    words = _words(text)
    found = {wordings[words]} if words in wordings else _results_within(words, wordings)
    return found.pop() if len(found) == 1 and _UNCLEAR not in found else None


def _results_within(words: _Phrase, wordings: dict[_Phrase, float | str]) -> set[float | str]:
    found: set[float | str] = set()
    while words:
        phrases = (words[:length] for length in range(_LONGEST_WORDING, 0, -1))
        phrase = next((each for each in phrases if each in wordings and each not in _LONE_ANSWERS), ())
        if phrase:
            found.add(wordings[phrase])
        elif re.fullmatch(_DOUBTING_WORD, words[0]):
            found.add(_UNCLEAR)
        words = words[len(phrase) or 1 :]
    return found


def _words(text: str) -> _Phrase:
    words = re.findall(r"\d+(?:\.\d+)?\+?|[^\W\d_]+|\++|[<>≤≥?]|^-$", text.strip().lower())
    return tuple(word.removesuffix(".0") for word in words)


@cache
def _rows() -> list[dict[str, str]]:
    return read_rows("results.tsv")


@cache
def _wordings(measurement: Measurement) -> dict[_Phrase, float | str]:
    wordings: dict[_Phrase, float | str] = {}
    lowest, highest = measurement.plausible
    for row in _rows():
        only_for = listed(row, "only_for")
        if only_for and measurement.id not in only_for:
            continue
        result: float | str = row["result"]
        if result not in (*measurement.results, _UNCLEAR):
            if not (measurement.ordinal and row["result"][0].isdigit()):
                continue
            result = float(result)
            if not lowest <= result <= highest:
                continue
        wordings |= dict.fromkeys(map(_words, (row["result"], *listed(row, "wordings"))), result)
    return wordings
