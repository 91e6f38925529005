"""Compiles one of the user's vocabulary files or folders into a layer, and caches the large ones."""

import hashlib
import sqlite3
from pathlib import Path

from platformdirs import user_cache_path

from textmed.errors import InputError
from textmed.files import DataFile, data_files
from textmed.vocabulary.compiler.draft import Draft
from textmed.vocabulary.compiler.writer import new_layer, save_layer, write_layer
from textmed.vocabulary.extras.athena import is_concept_table, read_athena
from textmed.vocabulary.extras.foreign import ForeignTerm, adopt, lineage_over
from textmed.vocabulary.extras.local import local_header, read_local
from textmed.vocabulary.extras.mesh import NlmRecord, mesh_terms, read_mesh_ascii, read_mesh_xml
from textmed.vocabulary.extras.obo import read_obo
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.store import open_layer

CACHED_FROM_BYTES = 50_000
_HEAD_BYTES = 2**16
_FORMATS = (
    "expected MeSH XML or ASCII, OBO, an Athena download with CONCEPT.csv, or a table with a 'concept' "
    "column and a 'synonym', 'code' or 'parent' column"
)


def layer_for(path: Path, below: Lexicon, below_fingerprint: str) -> sqlite3.Connection:
    if not path.exists():
        raise InputError("no such file or folder", path)
    paths = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    is_large = sum(file.stat().st_size for file in paths) >= CACHED_FROM_BYTES
    digest = hashlib.sha256(below_fingerprint.encode())
    for file in paths:
        status = file.stat()
        digest.update(
            f"{file.resolve()} {status.st_size} {status.st_mtime_ns}".encode()
            if is_large
            else file.read_bytes()
        )
    if not is_large:
        return _compile(path, below, digest.hexdigest())
    folder = (
        user_cache_path("textmed") / "vocabulary" / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    )
    cached = folder / f"{digest.hexdigest()[:16]}.sqlite"
    if not cached.exists():
        layer = _compile(path, below, digest.hexdigest())
        try:
            for outdated in folder.glob("*.sqlite"):
                outdated.unlink()
            save_layer(layer, cached)
        except OSError:
            return layer  # A home folder that cannot be written to costs time, and nothing else.
        layer.close()
    return open_layer(cached)


def _compile(path: Path, below: Lexicon, fingerprint: str) -> sqlite3.Connection:
    layer, draft = new_layer(), Draft()
    with data_files([path]) as files:
        by_table = {file.stem: file for file in files}
        if len(files) == 1 and is_concept_table(files[0]):
            by_table = {"concept": files[0]}
        if "concept" in by_table and not local_header(by_table["concept"]):
            adopt(draft, read_athena(by_table, layer), below)
        elif not _read_files(files, draft, below):
            raise InputError(f"holds no vocabulary file: {_FORMATS}", path)
    write_layer(layer, draft, lineage_over(draft, below), fingerprint)
    return layer


def _read_files(files: list[DataFile], draft: Draft, below: Lexicon) -> bool:
    """Whether any was a vocabulary file. A folder may hold others too, such as a licence."""
    terms: list[ForeignTerm] = []
    mesh_records: list[NlmRecord] = []
    tables = []
    for file in files:
        head = _head(file)
        if b"<DescriptorRecord" in head or b"<SupplementalRecord" in head:
            mesh_records += read_mesh_xml(file)
        elif b"*NEWRECORD" in head:
            mesh_records += read_mesh_ascii(file)
        elif file.suffix == ".obo" or b"[Term]" in head:
            terms += read_obo(file)
        elif file.named_by_user or file.suffix in (".csv", ".tsv"):
            if (header := local_header(file)) is None:
                raise InputError(f"is no vocabulary file: {_FORMATS}", file.label)
            tables.append((file, header))
    adopt(draft, [*terms, *mesh_terms(mesh_records)], below)
    for file, header in tables:
        read_local(file, header, draft, below)
    return bool(terms or mesh_records or tables)


def _head(file: DataFile) -> bytes:
    with file.open_bytes() as stream:
        return stream.read(_HEAD_BYTES)
