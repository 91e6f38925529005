"""Look up the phrases of cues.txt."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from textmed.criteria.lexing.tokens import T

_BEFORE_AMOUNT = "#"
_ENTRY = ""
Cue = tuple[T, str | None]
_Trie = dict[str, Any]


def longest_cue(words: Sequence[str], start: int) -> tuple[int, Cue] | None:
    """The end, type and value of the longest phrase that starts at `words[start]`."""
    node: _Trie | None = _trie()
    found: tuple[int, Cue] | None = None
    for index in range(start, len(words)):
        if not node or (node := node.get(words[index])) is None:
            break
        if _BEFORE_AMOUNT in node and index + 1 < len(words) and _is_amount(words[index + 1]):
            found = (index + 1, node[_BEFORE_AMOUNT][_ENTRY])
        elif _ENTRY in node and not _goes_on(node[_ENTRY][0], words[index + 1 : index + 2]):
            found = (index + 1, node[_ENTRY])
    return found


def _is_amount(word: str) -> bool:
    return word[0].isdigit() or _trie().get(word, {}).get(_ENTRY, (None,))[0] in (T.NUMBER, T.TIME)


@cache
def _trie() -> _Trie:
    root: _Trie = {}
    entry: Cue = (T.WORD, None)
    for line in files(__package__).joinpath("cues.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            name, _, value = line.strip("[]").partition(" ")
            entry = (T(name), value or None)
        elif line and not line.startswith("#"):
            for pattern in line.split(" ; "):
                choices = [part.split("|") for part in re.split(r"[()]", pattern)]
                for phrase in product(*choices):
                    node = root
                    for word in "".join(phrase).split():
                        node = node.setdefault(word, {})
                    node[_ENTRY] = entry
    return root


def _goes_on(type_: T, following: Sequence[str]) -> bool:
    """ "Or older" ends "18 or older", but not "under 18 or older than 80"."""
    return type_ is T.OR_BEYOND and any(word == "than" or word[0].isdigit() for word in following)
