"""Find the data files behind the paths that a user gives, and open them.

Every reader starts here, so that folders, archives, gzip, encodings and table headers are handled once.
"""

import csv
import gzip
import io
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, TextIO, cast

from textmed.errors import InputError

if TYPE_CHECKING:
    import _csv

# An archive may grow to this many times its size, or to the floor, whichever is more. Records
# compress about 30-fold at best; anything far beyond that would only fill the disk.
MAXIMUM_EXPANSION_RATIO = 200
EXPANSION_FLOOR_BYTES = 256 * 2**20
MAXIMUM_FILES_IN_ARCHIVE = 2_000_000
MAXIMUM_ARCHIVE_NESTING = 3

MAXIMUM_LINES_BEFORE_HEADER = 50
MAXIMUM_HEADER_CHARACTERS = 2**16
MAXIMUM_CELL_CHARACTERS = 2**24
DELIMITERS = (",", ";", "\t", "|")

_TAR_ENDINGS = (".tar", ".tar.gz", ".tgz")
_SYSTEM_FILE_NAMES = frozenset({"__macosx", "thumbs.db", "desktop.ini"})
_COPY_CHUNK_BYTES = 2**20


@dataclass(frozen=True, slots=True)
class DataFile:
    path: Path  # A real file, perhaps gzipped. One from an archive lasts until `data_files` exits.
    label: str  # For messages: "export.zip/Patient.ndjson".
    named_by_user: bool = False  # False for a file that was only found in a folder or an archive.

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def stem_as_written(self) -> str:
        """The stem in its own case, for use as an id."""
        return self._path_without_gz.stem

    @property
    def stem(self) -> str:
        return self.stem_as_written.lower()

    @property
    def suffix(self) -> str:
        return self._path_without_gz.suffix.lower()

    @property
    def _path_without_gz(self) -> Path:
        return self.path.with_suffix("") if self.is_gzipped else self.path

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        """The content, decompressed. Use it in a `with`, which turns a failed read into an InputError."""
        try:
            stream = gzip.open(self.path) if self.is_gzipped else self.path.open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror})", self.label) from error
        try:
            with stream:
                yield cast(IO[bytes], stream)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"is not a complete gzip file ({error})", self.label) from error

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """The content as UTF-8 text, with every kind of line end read as a newline. Use it in a `with`."""
        try:
            with self.open_bytes() as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
                yield text
        except UnicodeDecodeError as error:
            byte = error.object[error.start]
            cause = f"is not UTF-8 text (it holds the byte 0x{byte:02X}); save it as UTF-8"
            raise InputError(cause, self.label) from error


@contextmanager
def data_files(paths: Iterable[Path]) -> Iterator[list[DataFile]]:
    """Every file in these files, folders and archives: in the order given, then by name, and once each."""
    with ExitStack() as cleanup:
        walk = _Walk(cleanup)
        yield [file for path in paths for file in walk.files_at(Path(path), str(path), named_by_user=True)]


class _Walk:
    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._visited: set[Path] = set()
        self._bytes_left = 0

    def files_at(
        self, path: Path, label: str, *, named_by_user: bool = False, nesting: int = 0
    ) -> Iterator[DataFile]:
        try:
            if not path.exists():
                raise InputError("no such file or folder", label)
            # This also ends a loop of symbolic links.
            if (real_path := path.resolve()) in self._visited:
                return
            self._visited.add(real_path)
            if path.is_dir():
                for child in sorted(path.iterdir()):
                    if not _is_hidden(child.name):
                        yield from self.files_at(child, f"{label.rstrip('/')}/{child.name}", nesting=nesting)
            elif path.is_file() and path.name.lower().endswith((".zip", *_TAR_ENDINGS)):
                yield from self.files_at(self._unpack(path, label, nesting), label, nesting=nesting + 1)
            elif path.is_file():
                yield DataFile(path, label, named_by_user)
            elif named_by_user:
                yield DataFile(self._copy_of_pipe(path), label, named_by_user)
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror or error})", label) from error

    def _private_folder(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="textmed-")))

    def _copy_of_pipe(self, pipe: Path) -> Path:
        """Readers look at a file more than once, which a pipe does not allow."""
        copy = self._private_folder() / pipe.name
        with pipe.open("rb") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        return copy

    def _unpack(self, archive: Path, label: str, nesting: int) -> Path:
        if nesting >= MAXIMUM_ARCHIVE_NESTING:
            raise InputError(f"archives are nested more than {MAXIMUM_ARCHIVE_NESTING} deep", label)
        if nesting == 0:  # Inner archives share the allowance of the outermost.
            self._bytes_left = max(EXPANSION_FLOOR_BYTES, MAXIMUM_EXPANSION_RATIO * archive.stat().st_size)
        folder = self._private_folder()
        try:
            for count, (name, content) in enumerate(_archive_members(archive, label), start=1):
                if count > MAXIMUM_FILES_IN_ARCHIVE:
                    cause = f"holds more than {MAXIMUM_FILES_IN_ARCHIVE:,} files; unpack it yourself"
                    raise InputError(cause, label)
                # With no root, drive or "..", a member cannot land outside the folder.
                parts = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
                parts = tuple(part for part in parts if part.strip("/") not in ("", ".."))
                if parts and not any(map(_is_hidden, parts)):
                    self._write_member(content, folder.joinpath(*parts), label)
        except (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError("is damaged, incomplete or not an archive", label) from error
        except NotImplementedError as error:
            raise InputError(f"cannot be unpacked ({error}); unpack it yourself", label) from error
        return folder

    def _write_member(self, content: IO[bytes], target: Path, label: str) -> None:
        if target.exists():
            raise InputError(f"holds two files named {target.name}", label)
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as copy:
            while chunk := content.read(_COPY_CHUNK_BYTES):
                self._bytes_left -= len(chunk)
                if self._bytes_left < 0:
                    cause = f"expands to over {MAXIMUM_EXPANSION_RATIO} times its size; unpack it yourself"
                    raise InputError(cause, label)
                copy.write(chunk)


def _archive_members(archive: Path, label: str) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and content of each regular file. Links and devices are left out."""
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if entry.flag_bits & 1:
                    raise InputError("is protected by a password; unpack it yourself", label)
                if not entry.filename.endswith(("/", "\\")):
                    with zipped.open(entry) as content:
                        yield entry.filename, content
    else:
        with tarfile.open(archive) as tarred:
            for member in tarred:
                if member.isfile() and (extracted := tarred.extractfile(member)):
                    yield member.name, extracted


def _is_hidden(name: str) -> bool:
    # "~$" marks the lock file that Office keeps beside an open document.
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILE_NAMES


@dataclass(frozen=True, slots=True)
class Header:
    delimiter: str
    lines_to_skip: int  # The lines above the header. The header itself is the next line.
    columns: tuple[str, ...]  # Normalised, one for each cell of the header line; a blank cell gives "".


def normalise_column_name(name: str) -> str:
    return re.sub(r"\s+", "_", name.strip().strip('"').strip().lower())


def find_header(file: DataFile, is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first line near the top whose normalised cells `is_header` accepts, under any delimiter."""
    with file.open_text() as text:
        for lines_above in range(MAXIMUM_LINES_BEFORE_HEADER + 1):
            line = text.readline(MAXIMUM_HEADER_CHARACTERS)
            if not line or len(line) == MAXIMUM_HEADER_CHARACTERS:
                break
            for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
                columns = [normalise_column_name(cell) for cell in next(_csv_rows([line], delimiter))]
                if any(columns) and is_header(columns):
                    return Header(delimiter, lines_above, tuple(columns))
    return None


def table_rows(file: DataFile, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header as (line number, trimmed cells by column), without blank rows.

    Cells missing at the end of a row are empty. A repeat of the header, as in joined files, is left out.
    """
    width = len(header.columns)
    for line_number, cells in table_cells(file, header.delimiter, header.lines_to_skip + 1):
        if any(cells[width:]):
            cause = (
                f"has {len(cells)} cells under {width} columns; quote cells that hold {header.delimiter!r}"
            )
            raise InputError(cause, file.label, f"line {line_number}")
        cells = cells[:width] + [""] * (width - len(cells))
        names = (normalise_column_name(cell.lstrip("\ufeff")) for cell in cells)
        if any(name != column for name, column in zip(names, header.columns, strict=True)):
            yield line_number, dict(zip(header.columns, cells, strict=True))


def table_cells(file: DataFile, delimiter: str, lines_to_skip: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank as (line number, trimmed cells), for tables that are read by position."""
    with file.open_text() as text:
        reached_end = False

        def lines() -> Iterator[str]:
            nonlocal reached_end
            yield from islice(text, lines_to_skip, None)
            reached_end = True

        line_number = lines_to_skip + 1
        rows = _csv_rows(lines(), delimiter)
        try:
            for row in rows:
                # Only a quoted cell that is still open makes the reader look past the last line.
                if reached_end:
                    raise InputError("a quotation mark is never closed", file.label, f"line {line_number}")
                cells = [cell.strip() for cell in row]
                if any(cells):
                    yield line_number, cells
                line_number = lines_to_skip + rows.line_num + 1
        except csv.Error as error:
            raise InputError(f"is not valid CSV ({error})", file.label, f"line {line_number}") from error


def _csv_rows(lines: Iterable[str], delimiter: str) -> "_csv.Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAXIMUM_CELL_CHARACTERS))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
