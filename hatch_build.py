"""Compiles the default vocabulary whenever a wheel is built, an editable one too."""

import runpy
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileVocabulary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A bare stand-in for the package: its __init__ may need what only the run-time install has.
        package = ModuleType("textmed")
        package.__path__ = [str(Path(self.root) / "src" / "textmed")]
        sys.modules["textmed"] = package
        runpy.run_module("textmed.vocabulary.compiler")
