"""Pre-screen patients for clinical trials."""

from importlib import import_module
from typing import TYPE_CHECKING

from textmed.errors import InputError

if TYPE_CHECKING:
    from textmed.api import funnel, load, open_records, parse, screen
    from textmed.logic.printing import print_logic

__all__ = ["InputError", "funnel", "load", "open_records", "parse", "print_logic", "screen"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `textmed --help` starts at once.
    if name not in __all__:
        raise AttributeError(f"module 'textmed' has no attribute {name!r}")
    return getattr(import_module("textmed.logic.printing" if name == "print_logic" else "textmed.api"), name)
