"""Protocols as text that a person can correct: the .logic file. docs/logic.md gives the format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from textmed.errors import InputError
from textmed.files import DataFile
from textmed.logic.printing import print_logic
from textmed.logic.protocol import Criterion, Protocol
from textmed.logic.reading import read_logic
from textmed.logic.tree import Node
from textmed.vocabulary import Vocabulary

FORMAT_VERSION = 1

_KEYS = (
    "format",
    "trial",
    "title",
    "topic",
    "inclusion",
    "exclusion",
    "heading",
    "cohort",
    "source",
    "logic",
)
_FIELD = re.compile(rf"\s*({'|'.join(_KEYS)})\s*:\s?(.*)", re.IGNORECASE)
_CONTINUATION = re.compile(r"\s*\| ?(.*)")
_FROM_REGISTRY = "registry fields"


@dataclass(slots=True)
class _Field:
    line: int
    key: str
    value: str


@dataclass(slots=True)
class _Block:
    """A trial or a criterion, with the fields below it."""

    opening: _Field
    fields: dict[str, _Field] = field(default_factory=dict)

    def get(self, key: str) -> str:
        return self.fields[key].value.strip() if key in self.fields else ""


def print_protocols(protocols: Iterable[Protocol]) -> Iterator[str]:
    yield '# Correct any "logic:" line, then give this file to `textmed screen`.'
    yield f"format: {FORMAT_VERSION}"
    for protocol in protocols:
        topic = print_logic(protocol.topic) if protocol.topic else ""
        yield from ("", *_printed(trial=protocol.trial, title=protocol.title, topic=topic))
        for criterion in protocol.criteria:
            yield from ("", f"{criterion.section}: {_continued(criterion.text)}")
            yield from _printed(
                heading=criterion.heading,
                cohort=criterion.cohort or "",
                source=_FROM_REGISTRY if criterion.structured else "",
                logic=print_logic(criterion.logic),
            )


def read_protocols(file: DataFile, vocabulary: Vocabulary) -> list[Protocol]:
    path = file.label
    trials: list[tuple[_Block, list[Criterion]]] = []
    for block in _blocks(file):
        key, place = block.opening.key, f"line {block.opening.line}"
        if key == "trial":
            trials.append((block, []))
        elif not trials:
            raise InputError('a "trial:" line must come before the criteria', path, place)
        elif "logic" not in block.fields:
            raise InputError('this criterion has no "logic:" line', path, place)
        else:
            trials[-1][1].append(_criterion(block, path, vocabulary))
    if not trials or not all(criteria for _, criteria in trials):
        raise InputError("holds no trial, or a trial with no criteria", path)
    return [
        Protocol(
            block.opening.value.strip(),
            tuple(criteria),
            block.get("title"),
            _logic(block.fields["topic"], path, vocabulary) if block.get("topic") else None,
        )
        for block, criteria in trials
    ]


def _criterion(block: _Block, path: str, vocabulary: Vocabulary) -> Criterion:
    return Criterion(
        "inclusion" if block.opening.key == "inclusion" else "exclusion",
        block.opening.value.strip(),
        _logic(block.fields["logic"], path, vocabulary),
        structured=block.get("source") == _FROM_REGISTRY,
        cohort=block.get("cohort") or None,
        heading=block.get("heading"),
    )


def _logic(written: _Field, path: str, vocabulary: Vocabulary) -> Node:
    try:
        return read_logic(written.value, vocabulary)
    except InputError as error:
        raise InputError(error.cause, path, f"line {written.line}") from None


def _blocks(file: DataFile) -> list[_Block]:
    path = file.label
    blocks: list[_Block] = []
    for each in _fields(file):
        place = f"line {each.line}"
        if each.key == "format":
            if each.value.strip() not in map(str, range(1, FORMAT_VERSION + 1)):
                raise InputError(
                    f"this TextMed reads formats up to {FORMAT_VERSION}; upgrade it", path, place
                )
        elif each.key in ("trial", "inclusion", "exclusion"):
            blocks.append(_Block(each))
        elif not blocks or each.key in blocks[-1].fields:
            raise InputError(f'this "{each.key}:" line belongs to no trial or criterion', path, place)
        else:
            blocks[-1].fields[each.key] = each
    return blocks


def _fields(file: DataFile) -> list[_Field]:
    fields: list[_Field] = []
    with file.open_text() as lines:
        for number, raw in enumerate(lines, start=1):
            line = raw.rstrip("\r\n")
            if keyed := _FIELD.fullmatch(line):
                fields.append(_Field(number, keyed[1].lower(), keyed[2]))
            elif fields and (continued := _CONTINUATION.fullmatch(line)):
                fields[-1].value += f"\n{continued[1]}"
            elif not line.strip() or line.lstrip().startswith("#"):
                continue
            elif fields and fields[-1].key == "logic" and line[0].isspace():
                fields[-1].value += line
            else:
                raise InputError(
                    f"a line starts with one of: {', '.join(_KEYS)}", file.label, f"line {number}"
                )
    return fields


def _printed(**fields: str) -> list[str]:
    return [f"{key}: {_continued(value)}" for key, value in fields.items() if value]


def _continued(text: str) -> str:
    return re.sub(r"\r\n?|\n", "\n  | ", text)
