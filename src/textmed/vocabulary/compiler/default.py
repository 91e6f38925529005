"""The steps that compile the default vocabulary, in order."""

import hashlib
from contextlib import closing
from pathlib import Path

from textmed.vocabulary.compiler import tables
from textmed.vocabulary.compiler.diseases import Mondo, place_cancers_by_site
from textmed.vocabulary.compiler.draft import Draft, Trust
from textmed.vocabulary.compiler.drugs import Pharmacy, apply_drug_courses
from textmed.vocabulary.compiler.hierarchy import trace_lineage
from textmed.vocabulary.compiler.icd import add_icd
from textmed.vocabulary.compiler.mesh import add_mesh, read_bundled
from textmed.vocabulary.compiler.writer import insert, mark_recordable, new_layer, save_layer, write_layer
from textmed.vocabulary.concepts import Kind, RecordKind
from textmed.vocabulary.lexicon import Relation
from textmed.vocabulary.measurements import all_measurements
from textmed.vocabulary.store import DEFAULT_PATH, Store, open_layer
from textmed.vocabulary.vocabulary import Vocabulary
from textmed.vocabulary.words import word_set


def is_up_to_date(path: Path = DEFAULT_PATH) -> bool:
    if not path.exists():
        return False
    with closing(open_layer(path)) as layer:
        return bool(
            layer.execute("SELECT fingerprint = ? FROM about", (sources_fingerprint(),)).fetchone()[0]
        )


def compile_default(path: Path = DEFAULT_PATH) -> None:
    fingerprint = sources_fingerprint()
    draft = _draft_concepts()
    tables.override_whole_subtrees(draft, trace_lineage(draft))
    place_cancers_by_site(draft, trace_lineage(draft))
    lineage = trace_lineage(draft)
    tables.apply_courses(draft, lineage)
    apply_drug_courses(draft, lineage.ancestors)
    # Only the tables give a procedure its codes, so any other group of procedures lacks most of its members.
    lineage.incomplete.update(
        id
        for id, entry in draft.entries.items()
        if entry.kind in (Kind.PROCEDURE, Kind.DEVICE) and not entry.is_in_tables
    )
    with closing(new_layer()) as layer:
        write_layer(layer, draft, lineage, fingerprint)
        insert(layer, "names", [(key, "", None) for key in sorted(word_set("false_friends"))])
        certain, possible = _reached_by_icd(Vocabulary(Store([layer])), draft)
        mark_recordable(layer, lineage, certain | possible)
        coded = {ancestor for id in certain for ancestor in lineage.ancestors[id]}
        insert(layer, "relatives", [(Relation.ICD_REACH.value, id, id) for id in sorted(coded)])
        save_layer(layer, path)


def sources_fingerprint() -> str:
    """Covers the pinned wheels too, because their hashes are in the code."""
    package = Path(__file__).parent.parent
    sources = sorted(path for pattern in ("*.py", "*.tsv", "*.txt") for path in package.rglob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _draft_concepts() -> Draft:
    draft = Draft()
    descriptors = list(read_bundled("mesh_id_label_mappings"))
    mondo = Mondo()
    pharmacy = Pharmacy(draft, descriptors)
    add_icd(draft)
    add_mesh(draft, descriptors)
    pharmacy.add_classes()
    for row in tables.read_table("drugs"):
        if not row["ingredients"]:
            pharmacy.ingredient(row["name"], Trust.TABLE)
    own_concepts = tables.add_own_concepts(draft, mondo.ids_by_name())
    mondo.add_to(draft)
    pharmacy.add_brands()
    tables.place_own_concepts(draft, own_concepts)
    for measurement in all_measurements():
        entry = draft.add(measurement.id, measurement.name, Kind.MEASUREMENT, Trust.MEASUREMENT)
        entry.mesh = measurement.mesh
        entry.name, entry.kind, entry.recordable = measurement.name, Kind.MEASUREMENT, True
        for synonym in measurement.synonyms:
            draft.name(entry, synonym, Trust.MEASUREMENT)
    return draft


def _reached_by_icd(vocabulary: Vocabulary, draft: Draft) -> tuple[set[str], set[str]]:
    """The concepts that some code certainly is, and those that some code may be."""
    certain: set[str] = set()
    possible: set[str] = set()
    for system, code in draft.code_names:
        # The later characters of an injury's code give the side and the visit, and name nothing new.
        if system == "icd10cm" and len(code) <= (4 if code[0] in "STVWXY" else 5):
            link = vocabulary.link(RecordKind.CONDITION, system, code, "")
            certain.update(link.concepts)
            possible.update(link.possible)
    ranges = (target for system, *_, target in draft.code_ranges if system == "icd10cm")
    certain.update(target for target in ranges if target in draft.entries)
    return certain, possible
