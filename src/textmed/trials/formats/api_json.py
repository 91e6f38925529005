"""ClinicalTrials.gov API v2 JSON: one study, a page, a bare array or JSON Lines."""

import re
from collections.abc import Iterator

from textmed.files import DataFile
from textmed.trials.formats.interface import NotTrialsError, TrialFile, reading_at
from textmed.trials.formats.json_stream import json_values
from textmed.trials.study import is_study, trial_from_study
from textmed.trials.trial import Trial

SUFFIXES = (".json", ".jsonl", ".ndjson")


def read(source: TrialFile) -> Iterator[Trial] | None:
    if source.file.suffix in SUFFIXES or re.match(r'\[?\s*\{\s*"', source.start):
        return _trials(source.file)
    return None


def _trials(file: DataFile) -> Iterator[Trial]:
    count = 0
    with file.open_text() as text:
        for line, value in json_values(text, file.label):
            page = value.get("studies") if isinstance(value, dict) else None
            if count == 0 and not isinstance(page, list) and not is_study(value):
                cause = "is not ClinicalTrials.gov API v2 JSON: it has neither protocolSection nor studies"
                raise NotTrialsError(cause, file.label)
            for study in page if isinstance(page, list) else [value]:
                count += 1
                with reading_at(file.label, f"line {line}, study {count}"):
                    trial = trial_from_study(study)
                yield trial
