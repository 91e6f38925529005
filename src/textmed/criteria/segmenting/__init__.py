"""Cut eligibility text into an outline of criteria: sections, cohorts, items and nested lists."""

from textmed.criteria.segmenting.item import Item, Section
from textmed.criteria.segmenting.outline import segment

__all__ = ["Item", "Section", "segment"]
