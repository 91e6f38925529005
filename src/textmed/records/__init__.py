"""Read patient records, in any of several formats, into a patient database."""

from textmed.records.loading import load, open_records
from textmed.records.report import IgnoredFile, LoadReport, UnlinkedTerm

__all__ = ["IgnoredFile", "LoadReport", "UnlinkedTerm", "load", "open_records"]
