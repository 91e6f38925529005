"""Lay a person's corrected logic over a fresh parse of the same trial."""

import logging
from dataclasses import replace

from textmed.logic.protocol import Criterion, Protocol

_log = logging.getLogger(__name__)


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
