"""Read trials from registry files, protocol text and NCT ids."""

from textmed.trials.reading import read_trials
from textmed.trials.trial import AgeLimit, Trial

__all__ = ["AgeLimit", "Trial", "read_trials"]
