"""What a load took in, and what it left out."""

from collections.abc import Mapping
from dataclasses import dataclass

from textmed.vocabulary.concepts import RecordKind

UNCLASSED = "unclassed"


@dataclass(frozen=True, slots=True)
class UnlinkedTerm:
    kind: RecordKind | None
    system: str
    code: str
    display: str
    count: int


@dataclass(frozen=True, slots=True)
class IgnoredFile:
    file: str
    reason: str


@dataclass(frozen=True, slots=True)
class LoadReport:
    # These three describe the whole database, earlier loads included.
    patients: int
    facts: Mapping[str, int]  # By the name of their RecordKind, or UNCLASSED.
    unlinked: tuple[UnlinkedTerm, ...]  # The most frequent first.
    # The rest describe this load alone.
    skipped: Mapping[str, int]  # Records left out, by reason.
    warnings: Mapping[str, int]  # Records kept in spite of a flaw, by flaw.
    ignored_files: tuple[IgnoredFile, ...]
    ignored_columns: Mapping[str, tuple[str, ...]]  # Of plain tables, by file.
