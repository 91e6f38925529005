"""One hierarchy of concepts, which the words of criteria and the codes of charts both link to."""

from textmed.vocabulary.concepts import Concept, Course, Kind, Link, Mention, RecordKind
from textmed.vocabulary.vocabulary import Vocabulary

__all__ = ["Concept", "Course", "Kind", "Link", "Mention", "RecordKind", "Vocabulary"]
