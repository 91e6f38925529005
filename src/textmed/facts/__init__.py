"""The patient database: dated facts about terms, in one DuckDB file."""

from textmed.facts.database import Database, is_database
from textmed.facts.terms import Linker, Term

__all__ = ["Database", "Linker", "Term", "is_database"]
