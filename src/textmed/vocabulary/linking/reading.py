"""What has been learnt so far about one record, from its code, its code's parents and its words."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from textmed.vocabulary import landmarks
from textmed.vocabulary.concepts import Kind, Link, RecordKind
from textmed.vocabulary.lexicon import Lexicon, Relation

_FILED_AS = {
    Kind.CONDITION: RecordKind.CONDITION,
    Kind.SYMPTOM: RecordKind.CONDITION,
    Kind.DRUG: RecordKind.DRUG,
    Kind.PROCEDURE: RecordKind.PROCEDURE,
    Kind.DEVICE: RecordKind.DEVICE,
    Kind.ENCOUNTER: RecordKind.ENCOUNTER,
    Kind.MEASUREMENT: RecordKind.MEASUREMENT,
}


@dataclass
class Reading:
    named: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    possible: list[str] = field(default_factory=list)
    excluded: set[str] = field(default_factory=set)
    roles: set[str] = field(default_factory=set)
    narrower: bool = False
    suspected: bool = False
    route: str | None = None
    words: frozenset[str] = frozenset()
    unread: frozenset[str] = frozenset()

    def take(self, targets: Iterable[str], into: list[str]) -> None:
        """Sorts what a table of codes says into roles, possibilities and certainties."""
        for target in targets:
            if target in landmarks.ROLES:
                self.roles.add(target)
            elif target.startswith(landmarks.POSSIBLY):
                self.possible.append(target.removeprefix(landmarks.POSSIBLY))
            elif target.startswith(landmarks.NEVER):
                self.excluded.add(target.removeprefix(landmarks.NEVER))
            else:
                into.append(target)

    def as_link(self, lexicon: Lexicon, filed_as: RecordKind | None) -> Link:
        def related(relation: Relation, ids: list[str]) -> set[str]:
            return {other for id in ids for other in lexicon.related(relation, id)}

        # A range is coarser than the hierarchy, and the code is surer than a word in its name.
        denied = related(Relation.DENIED_ANCESTORS, self.named + self.categories)
        doubted = {
            group
            for id in self.named
            for group in lexicon.related(Relation.DOUBTFUL_ANCESTORS, id).intersection(self.categories)
            # A range for something narrower settles the doubt: I50.23 is acute, as any heart failure may be.
            if len(lexicon.descendants(group)) > len(lexicon.descendants(id))
        } - related(Relation.DESCENDANTS, self.named)
        ruled_out = related(Relation.DENIED_ANCESTORS, self.categories) | self.excluded
        categories = [id for id in self.categories if id not in denied and id not in doubted]
        ids = lexicon.most_specific(
            id for id in self.named + categories if ruled_out.isdisjoint(lexicon.ancestors(id))
        )
        implied = related(Relation.ANCESTORS, list(ids))
        kinds = [_FILED_AS.get(concept.kind) for concept in lexicon.concepts(ids)]
        kind = filed_as
        if landmarks.FAMILY in self.roles:
            kind = RecordKind.FAMILY
        elif landmarks.ALLERGY in self.roles:
            kind = RecordKind.ALLERGY
        elif filed_as not in (RecordKind.FAMILY, RecordKind.ALLERGY, RecordKind.IMMUNIZATION, *kinds):
            kind = next(filter(None, kinds), filed_as)
        # A problem list that names an operation does not date it.
        is_past_procedure = filed_as is RecordKind.CONDITION and RecordKind.PROCEDURE in kinds
        return Link(
            kind,
            ids,
            narrower=bool(ids) and (self.narrower or not self.named),
            history=landmarks.HISTORY in self.roles
            or (is_past_procedure and landmarks.CURRENT not in self.roles),
            suspected=self.suspected,
            irrelevant=landmarks.IRRELEVANT in self.roles and not ids and not self.possible,
            route=self.route,
            categories=tuple(id for id in ids if id not in self.named),
            possible=tuple(
                id
                for id in dict.fromkeys(self.possible)
                if id not in denied and id not in implied and self.excluded.isdisjoint(lexicon.ancestors(id))
            ),
            words=self.words,
            unread=self.unread,
        )
