"""The command line: a thin layer over the Python API."""

import logging
import os
import sys

from textmed.cli.commands import app
from textmed.errors import InputError


def main() -> None:
    logging.basicConfig(format="textmed: %(message)s", level=logging.WARNING)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"textmed: {error}")
