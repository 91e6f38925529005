"""What every reader is given and gives back."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from textmed.errors import InputError
from textmed.files import DataFile
from textmed.trials.fields import FieldError
from textmed.trials.trial import Trial


@dataclass(frozen=True, slots=True)
class TrialFile:
    file: DataFile
    start: str  # Its first few thousand characters, without leading space, to tell the format by.
    tables_beside: Mapping[str, DataFile]  # The other tables of its folder, by stem.


@dataclass(frozen=True, slots=True)
class WantedId:
    """A trial that the source only names, and that the registry has to supply."""

    id: str
    source: str = ""


class NotTrialsError(InputError):
    """A sound file that holds something else. In a folder it is skipped."""


# None means that the file is not in this reader's format.
Reader = Callable[[TrialFile], Iterable[Trial | WantedId] | None]


@contextmanager
def reading_at(source: str, place: str | None) -> Iterator[None]:
    """Add the file and the place to the complaint about a field."""
    try:
        yield
    except FieldError as error:
        raise InputError(str(error), source, place) from error
