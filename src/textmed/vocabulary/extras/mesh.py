"""Reads NLM's MeSH files: descriptors and supplementary records, as XML or ASCII."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

from textmed.errors import InputError
from textmed.files import DataFile
from textmed.vocabulary.compiler.mesh import (
    MeshRecord,
    ids_by_tree_number,
    kind_of,
    natural_order,
    parent_ids,
)
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.extras.foreign import ForeignTerm

_RARE_DISEASE_CLASS = "3"


@dataclass(frozen=True)
class NlmRecord(MeshRecord):
    mapped_to: list[str]
    is_rare_disease: bool
    has_drug_action: bool


def read_mesh_xml(file: DataFile) -> Iterator[NlmRecord]:
    with file.open_bytes() as stream:
        try:
            for _, element in ElementTree.iterparse(stream):
                if element.tag in ("DescriptorRecord", "SupplementalRecord"):
                    yield _from_element(element, file)
                    element.clear()
        except ElementTree.ParseError as error:
            cause = f"is not well-formed XML ({str(error).partition(':')[0]})"
            raise InputError(cause, file.label, f"line {error.position[0]}") from error


def _from_element(record: ElementTree.Element, file: DataFile) -> NlmRecord:
    def texts(path: str) -> list[str]:
        return [" ".join(element.text.split()) for element in record.iterfind(path) if element.text]

    ids = texts("DescriptorUI") + texts("SupplementalRecordUI")
    names = texts("DescriptorName/String") + texts("SupplementalRecordName/String")
    if not ids or not names:
        raise InputError("a record lacks its UI or its name", file.label, " ".join(ids + names) or None)
    return NlmRecord(
        f"MESH:{ids[0]}",
        names[0],
        # The terms of a record's other concepts are narrower or merely related.
        texts("ConceptList/Concept[@PreferredConceptYN='Y']/TermList/Term/String"),
        texts("TreeNumberList/TreeNumber"),
        [f"MESH:{id.lstrip('*')}" for id in texts("HeadingMappedToList/*/DescriptorReferredTo/DescriptorUI")],
        record.get("SCRClass") == _RARE_DISEASE_CLASS,
        record.find("PharmacologicalActionList/*") is not None,
    )


def read_mesh_ascii(file: DataFile) -> Iterator[NlmRecord]:
    fields: dict[str, list[str]] = defaultdict(list)
    first_line = 1
    with file.open_text() as text:
        for number, line in enumerate(text, 1):
            if line.strip() == "*NEWRECORD":
                if fields:
                    yield _from_fields(fields, file, first_line)
                fields, first_line = defaultdict(list), number
            elif " = " in line:
                name, _, value = line.partition(" = ")
                fields[name.strip()].append(value.strip())
    if fields:
        yield _from_fields(fields, file, first_line)


def _from_fields(fields: dict[str, list[str]], file: DataFile, line: int) -> NlmRecord:
    names = fields["MH"] + fields["NM"]
    if not fields["UI"] or not names:
        raise InputError("the record lacks its UI or its name (MH or NM)", file.label, f"line {line}")
    terms = [value.split("|") for value in fields["ENTRY"] + fields["PRINT ENTRY"] + fields["SY"]]
    # A bare term is a permutation of one that may be narrower, so only those marked equivalent count.
    synonyms = [term for term, *marks in terms if "EQV" in marks]
    return NlmRecord(
        f"MESH:{fields['UI'][0]}", names[0], synonyms, fields["MN"], [], False, bool(fields["PA"])
    )


def mesh_terms(records: list[NlmRecord]) -> Iterator[ForeignTerm]:
    """The clinical records: those in a kept branch, rare diseases, and chemicals that act as drugs."""
    id_at = ids_by_tree_number(records)
    for record in records:
        if kind := kind_of(record):
            parents = sorted(parent_ids(record, id_at))
            name = natural_order(record.name)
            yield ForeignTerm(record.id, name, kind, record.synonyms, parents, is_class=kind is Kind.DRUG)
        elif record.is_rare_disease:
            yield ForeignTerm(record.id, record.name, Kind.CONDITION, record.synonyms, record.mapped_to)
        elif record.has_drug_action:
            yield ForeignTerm(record.id, record.name, Kind.DRUG, record.synonyms)
