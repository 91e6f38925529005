"""A trial whose criteria have been read into logic."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from textmed.logic.build import leaves, negate
from textmed.logic.tree import Answerable, Ask, Compare, Node, Result, Unread

Section: TypeAlias = Literal["inclusion", "exclusion"]
Coverage: TypeAlias = Literal["full", "partial", "none"]


@dataclass(frozen=True, slots=True)
class Criterion:
    section: Section
    text: str
    logic: Node  # What the text describes: true of an excluded patient, for an exclusion.
    structured: bool = False  # From the registry's age and sex fields.
    cohort: str | None = None  # A patient need meet the criteria of only one cohort.
    heading: str = ""  # The headings and preambles that stood before it in the source.

    @property
    def requirement(self) -> Node:
        """What is true of an eligible patient."""
        return self.logic if self.section == "inclusion" else negate(self.logic)

    @property
    def measurements(self) -> set[str]:
        return {leaf.measurement.name for leaf, _ in leaves(self.logic) if isinstance(leaf, Compare | Result)}

    @property
    def coverage(self) -> Coverage:
        parts = [leaf for leaf, _ in leaves(self.logic)]
        if not any(isinstance(part, Unread | Ask) for part in parts):
            return "full"
        return "partial" if any(isinstance(part, Answerable) for part in parts) else "none"


@dataclass(frozen=True, slots=True)
class Protocol:
    trial: str
    criteria: tuple[Criterion, ...]
    title: str = ""
    # Having a condition that the registry lists for the trial. It ranks patients, and rejects none.
    topic: Node | None = None
