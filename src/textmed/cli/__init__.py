"""The command line: a thin layer over the Python API."""

import logging
import os
import signal
import sys

from textmed.cli.commands import app
from textmed.errors import InputError

_INTERRUPTED = 130


def main() -> None:
    logging.basicConfig(format="textmed: %(message)s", level=logging.WARNING)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Unwind as for Ctrl-C, so that unpacked records and temporary databases are deleted.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        app()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"textmed: {error}")
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # How DuckDB reports Ctrl-C.
            raise
        sys.exit(_INTERRUPTED)
