"""One criterion of the outline."""

from dataclasses import dataclass
from typing import Literal

Section = Literal["inclusion", "exclusion"]


@dataclass(frozen=True, slots=True)
class Item:
    section: Section
    text: str  # Its own words: unwrapped, without bullet or markup, otherwise verbatim.
    children: tuple["Item", ...] = ()  # They share their parent's section, cohort and flags.
    cohort: str | None = None  # The group that it is for; None if it is for everyone.
    heading: str = ""  # The headings and pure preambles since the previous item.
    section_stated: bool = True  # False where the section is only a guess.
    later: bool = False  # Not a condition of entry: withdrawal, randomisation and the like.
