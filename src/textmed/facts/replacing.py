"""Replace a database file in one step, so that a load that dies leaves the earlier one whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from textmed.errors import InputError


@contextmanager
def replacement_for(database: Path) -> Iterator[Path]:
    """A path in a private folder. What is written there becomes `database` if the block succeeds."""
    target = database.resolve()  # Through a symbolic link, which must stay one.
    folder = target.with_name(f".{target.name}.loading")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # The lock reports a folder that takes no files as a lock that is held.
        tempfile.TemporaryFile(dir=target.parent).close()
        # The system drops this lock when its holder dies, so a folder found under it is a dead load's.
        with FileLock(target.with_name(f".{target.name}.lock"), timeout=0, mode=0o600):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(mode=0o700)
            try:
                replacement = folder / "replacement.duckdb"
                yield replacement
                replacement.chmod(0o600)
                replacement.replace(target)
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except Timeout as error:
        raise InputError(
            "another load is writing to it; try again when that has finished", database
        ) from error
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror})", database) from error
