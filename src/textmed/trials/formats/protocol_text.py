"""Criteria pasted from a protocol, as plain text or Markdown. The file's stem is the trial's id."""

import re

from textmed.errors import InputError
from textmed.trials import fields
from textmed.trials.formats.interface import TrialFile
from textmed.trials.trial import Trial

SUFFIXES = (".txt", ".text", ".md", ".markdown")
MAXIMUM_CHARACTERS = 1_000_000

_MARKDOWN_TITLE = re.compile(r"# +(?!.*(?i:criteri|clusion|eligib))(.+)")


def read(source: TrialFile) -> list[Trial] | None:
    file = source.file
    if file.suffix not in SUFFIXES and (file.suffix or not file.named_by_user):
        return None
    with file.open_text() as text:
        content = text.read(MAXIMUM_CHARACTERS + 1)
    if len(content) > MAXIMUM_CHARACTERS:
        raise InputError(
            f"is longer than {MAXIMUM_CHARACTERS:,} characters; keep only the criteria", file.label
        )
    title = _MARKDOWN_TITLE.match(source.start)
    return [Trial(fields.trial_id(file.stem_as_written), content, title[1].strip("# ") if title else "")]
