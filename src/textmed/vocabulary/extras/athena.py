"""Reads an Athena download: the names of all codes, and the hierarchy of the standard clinical ones."""

import sqlite3
from collections.abc import Iterator, Mapping
from itertools import islice

from textmed.errors import InputError
from textmed.files import DataFile, find_header, table_rows
from textmed.vocabulary.compiler.writer import insert
from textmed.vocabulary.concepts import Kind
from textmed.vocabulary.extras.foreign import ForeignTerm
from textmed.vocabulary.linking.systems import HIERARCHICAL_SYSTEMS, normal_code

_SYSTEMS = {"cpt4": "cpt", "icd10": "icd10cm"}
_KINDS = {"Condition": Kind.CONDITION, "Procedure": Kind.PROCEDURE}
_ENGLISH = "4180186"
_ROWS_AT_ONCE = 50_000
_CONCEPT_COLUMNS = (
    "concept_id concept_name domain_id vocabulary_id concept_class_id standard_concept concept_code"
)


def is_concept_table(file: DataFile) -> bool:
    is_table = file.suffix in (".csv", ".tsv", ".txt")
    return is_table and bool(find_header(file, lambda names: set(_CONCEPT_COLUMNS.split()) <= set(names)))


def read_athena(files: Mapping[str, DataFile], layer: sqlite3.Connection) -> list[ForeignTerm]:
    """`files` is by table name. Millions of codes go straight to the layer, and not through memory."""
    terms = _read_concepts(files["concept"], layer)
    for id, name, language in _rows(
        files.get("concept_synonym"), "concept_id concept_synonym_name language_concept_id"
    ):
        if id in terms and language == _ENGLISH:
            terms[id].synonyms.append(name)
    relationships = files.get("concept_relationship")
    for first, second, relationship, invalid in _rows(
        relationships, "concept_id_1 concept_id_2 relationship_id invalid_reason"
    ):
        if second not in terms or invalid or first == second:
            continue
        if relationship == "Is a" and first in terms:
            terms[first].parents.append(terms[second].id)
        elif relationship == "Maps to":
            query = "SELECT target_system, target FROM code_maps WHERE system = 'omop' AND code = ?"
            codes = layer.execute(query, (first,)).fetchall()
            terms[second].codes += [code for code in codes if code[0] not in HIERARCHICAL_SYSTEMS]
    ancestry = None if relationships else files.get("concept_ancestor")
    for above, under, levels in _rows(
        ancestry, "ancestor_concept_id descendant_concept_id min_levels_of_separation"
    ):
        if levels == "1" and above in terms and under in terms:
            terms[under].parents.append(terms[above].id)
    return list(terms.values())


def _read_concepts(file: DataFile, layer: sqlite3.Connection) -> dict[str, ForeignTerm]:
    terms = {}
    rows = _rows(file, _CONCEPT_COLUMNS)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        names, maps = [], []
        for id, name, domain, vocabulary, concept_class, standard, written in batch:
            system = _SYSTEMS.get(vocabulary.lower(), vocabulary.lower())
            code = normal_code(system, written)
            maps.append(("omop", id, system, code, True))
            if system not in ("icd10cm", "icd9cm"):  # The default has these, with what they include.
                names.append((system, code, name, ""))
            kind = Kind.DRUG if concept_class == "Ingredient" else _KINDS.get(domain)
            if kind and standard == "S" and system not in HIERARCHICAL_SYSTEMS:
                terms[id] = ForeignTerm(f"OMOP:{id}", name, kind, codes=[(system, code)])
        insert(layer, "code_names", names)
        insert(layer, "code_maps", maps)
    return terms


def _rows(file: DataFile | None, columns: str) -> Iterator[list[str]]:
    if file is None:
        return
    wanted = columns.split()
    header = find_header(file, lambda names: set(wanted) <= set(names))
    if header is None:
        raise InputError(f"has no header with the columns {', '.join(wanted)}", file.label)
    if header.delimiter != "\t":
        yield from ([row[column] for column in wanted] for _, row in table_rows(file, header))
        return
    # Athena quotes nothing, and its names hold stray quotation marks.
    positions = [header.columns.index(column) for column in wanted]
    with file.open_text() as text:
        for number, line in islice(enumerate(text, 1), header.lines_to_skip + 1, None):
            cells = line.split("\t")
            if len(cells) > len(header.columns) and any(map(str.strip, cells[len(header.columns) :])):
                raise InputError(
                    f"has more cells than the {len(header.columns)} columns", file.label, f"line {number}"
                )
            if line.strip():
                cells += [""] * (len(header.columns) - len(cells))
                yield [_unquoted(cells[position].strip()) for position in positions]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
