"""Lay a person's corrected logic over a fresh parse of the same trial."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from textmed.errors import InputError
from textmed.files import DataFile
from textmed.logic.protocol import Criterion, Protocol
from textmed.logic.protocol_file import read_protocols
from textmed.vocabulary import Vocabulary

_log = logging.getLogger(__name__)


def read_corrected(files: Iterable[DataFile], vocabulary: Vocabulary) -> dict[str, Protocol]:
    """By trial id."""
    found: dict[str, tuple[Protocol, str]] = {}
    for file in files:
        for protocol in read_protocols(file, vocabulary):
            first, label = found.setdefault(protocol.trial, (protocol, file.label))
            if first != protocol:
                raise InputError(
                    f"differs from the one in {label}; keep one of them", file.label, protocol.trial
                )
    return {trial: protocol for trial, (protocol, _) in found.items()}


def apply_corrections(protocol: Protocol, corrected: Protocol) -> Protocol:
    """A correction holds for as long as the criterion's words stay the same."""
    by_words = {_words(criterion): criterion for criterion in corrected.criteria}
    criteria = tuple(by_words.get(_words(criterion), criterion) for criterion in protocol.criteria)
    for section, text in sorted(by_words.keys() - set(map(_words, criteria))):
        _log.warning(
            '%s has no %s criterion "%s", so its correction was not used', protocol.trial, section, text
        )
    return replace(protocol, criteria=criteria)


def _words(criterion: Criterion) -> tuple[str, str]:
    cohort = f"{criterion.cohort}: " if criterion.cohort else ""
    return criterion.section, " ".join(f"{cohort}{criterion.text}".split())
