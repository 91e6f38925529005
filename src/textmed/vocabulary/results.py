"""Reading a chart's coded results: "Non-reactive", "Ex-smoker (finding)", "Class III"."""

import re
from functools import cache

from .measurements import Measurement, listed, read_rows

# Outside a known wording, any of these may turn the meaning round or take the certainty away.
_DOUBTING_WORDS = frozenset(
    "not no non never if unknown pending indeterminate equivocal inconclusive invalid borderline possible "
    "possibly probable presumptive suspected false falsely previous previously prior history was control "
    "reference expected unable cannot cancelled passive secondhand exposure partner mother father family "
    "< > ? less greater least above below".split()
)


def read_result(measurement: Measurement, text: str) -> float | str | None:
    """One of the measurement's results, or its grade as a number; None if the text is not plainly either."""
    wordings = _wordings(measurement)
    words = _words(text)
    whole = wordings.get(words)
    if whole is not None:
        return whole
    found: set[float | str] = set()
    position = 0
    while position < len(words):
        phrases = (words[position:end] for end in range(min(len(words), position + 8), position, -1))
        phrase = next((each for each in phrases if each in wordings and not _needs_no_company(each)), None)
        if phrase:
            found.add(wordings[phrase])
        elif words[position] in _DOUBTING_WORDS:
            return None
        position += len(phrase) if phrase else 1
    return found.pop() if len(found) == 1 else None


def _needs_no_company(phrase: tuple[str, ...]) -> bool:
    """Whether this is an answer only as the whole text: "No", "N", "-"."""
    return len(phrase) == 1 and phrase[0] in ("yes", "no", "y", "n", "-", "a", "never", "true", "false")


def _words(text: str) -> tuple[str, ...]:
    words = re.findall(r"\d+(?:\.\d+)?\+?|[^\W\d_]+|\++|[<>?]|^-$", text.strip().lower())
    return tuple(word.removesuffix(".0") for word in words)


@cache
def _rows() -> list[dict[str, str]]:
    return read_rows("results.tsv")


@cache
def _wordings(measurement: Measurement) -> dict[tuple[str, ...], float | str]:
    wordings: dict[tuple[str, ...], float | str] = {}
    lowest, highest = measurement.plausible
    for row in _rows():
        only_for = listed(row, "only_for")
        if only_for and measurement.id not in only_for:
            continue
        result: float | str = row["result"]
        if result not in measurement.results:
            if not (measurement.ordinal and row["result"][0].isdigit()):
                continue
            result = float(result)
            if not lowest <= result <= highest:
                continue
        wordings |= dict.fromkeys(map(_words, (row["result"], *listed(row, "wordings"))), result)
    return wordings
