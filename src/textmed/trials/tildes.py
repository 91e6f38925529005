"""AACT writes each line break as a tilde, which authors also use for "about" and "to"."""

import re

_TILDE = re.compile(
    r"""~(?=\d\d?\\?[.)]\ [^\d])  # Opens a numbered item.
    | (?P<literal>\\~ | (?<=[\d%(<>=≤≥\ ])~(?=\ ?[-+]?\.?\d) | (?<=\S\ )~(?=\ \w))
    | ~""",
    re.VERBOSE,
)


def restore_line_breaks(text: str) -> str:
    return _TILDE.sub(lambda found: found["literal"] or "\n", text)
