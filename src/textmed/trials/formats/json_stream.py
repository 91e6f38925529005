"""Read JSON one value at a time, because an export of the registry can be larger than memory."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from textmed.errors import InputError

CHUNK_CHARACTERS = 2**20
MAXIMUM_VALUE_CHARACTERS = 2**29

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_DECODER = json.JSONDecoder(strict=False)  # Criteria pasted into a file by hand keep their line breaks.


def json_values(text: TextIO, label: str) -> Iterator[tuple[int, object]]:
    """Each top-level value with its line number. A top-level array gives its elements instead."""
    stream = _Stream(text, label)
    while stream.peek():
        if not stream.take("["):
            yield stream.value()
        elif not stream.take("]"):
            yield stream.value()
            while stream.take(","):
                yield stream.value()
            if not stream.take("]"):
                raise stream.error("Expecting ',' or ']'" if stream.peek() else "the file is cut short")


class _Stream:
    def __init__(self, text: TextIO, label: str) -> None:
        self._text = text
        self._label = label
        self._buffer = ""
        self._position = 0
        self._line = 1

    def peek(self) -> str:
        """The next character that is not space; empty at the end."""
        while not (found := _NOT_SPACE.search(self._buffer, self._position)):
            if not self._read_more():
                return ""
        self._advance_to(found.start())
        return found[0]

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        self._position += is_next
        return is_next

    def value(self) -> tuple[int, object]:
        self.peek()
        line = self._line
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < 10
                if not (may_be_cut and self._read_more()):
                    self._advance_to(error.pos)
                    is_cut = error.msg.startswith("Unterminated") or not self.peek()
                    raise self.error("the file is cut short" if is_cut else error.msg) from error
            except (RecursionError, ValueError) as error:
                raise self.error("a value is too deeply nested or too large") from error
            else:
                self._advance_to(end)
                return line, value

    def error(self, cause: str) -> InputError:
        return InputError(f"is not valid JSON ({cause})", self._label, f"line {self._line}")

    def _advance_to(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        unread = len(self._buffer) - self._position
        if unread > MAXIMUM_VALUE_CHARACTERS:
            raise self.error(f"one value is longer than {MAXIMUM_VALUE_CHARACTERS:,} characters")
        # Doubling keeps the repeated decoding of a long value linear overall.
        chunk = self._text.read(max(CHUNK_CHARACTERS, unread))
        if chunk:
            self._buffer, self._position = self._buffer[self._position :] + chunk, 0
        return bool(chunk)
