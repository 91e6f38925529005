"""Read trials from registry files, protocol text and NCT ids."""

from textmed.trials.reading import is_corrected_parse, read_trials
from textmed.trials.trial import AgeLimit, Trial

__all__ = ["AgeLimit", "Trial", "is_corrected_parse", "read_trials"]
