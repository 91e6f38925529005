import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from textmed import files
from textmed.errors import InputError
from textmed.files import DataFile, Header, data_files, find_header, table_rows


def zip_bytes(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def saved(folder: Path, name: str, content: bytes) -> DataFile:
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return DataFile(path, name)


def text_of(file: DataFile) -> str:
    with file.open_text() as text:
        return text.read()


def rows_of(file: DataFile) -> list[tuple[int, dict[str, str]]]:
    header = find_header(file, lambda columns: "patient_id" in columns)
    assert header
    return list(table_rows(file, header))


def test_a_folder_is_walked_in_order_without_hidden_files(tmp_path):
    for name in ["b.csv", "a/z.csv", ".git/config", "__MACOSX/b.csv", "._b.csv", "~$b.csv", "Thumbs.db"]:
        saved(tmp_path, name, b"x")
    with data_files([tmp_path]) as found:
        assert [file.label for file in found] == [f"{tmp_path}/a/z.csv", f"{tmp_path}/b.csv"]
        assert not any(file.named_by_user for file in found)


def test_a_file_reached_twice_is_listed_once(tmp_path):
    path = saved(tmp_path, "a.csv", b"x").path
    (tmp_path / "loop").symlink_to(tmp_path)
    with data_files([path, tmp_path]) as found:
        assert [(file.path, file.named_by_user) for file in found] == [(path, True)]


def test_names_ignore_case_and_gzip(tmp_path):
    file = saved(tmp_path, "Patient.NDJSON.gz", gzip.compress(b"\xef\xbb\xbfone\r\ntwo\r"))
    assert (file.stem, file.stem_as_written, file.suffix) == ("patient", "Patient", ".ndjson")
    assert text_of(file) == "one\ntwo\n"


def test_archives_are_unpacked_privately_and_removed(tmp_path):
    members = {"in/a.txt": b"first", "more.zip": zip_bytes({"b.txt": b"second"}), "__MACOSX/._a.txt": b""}
    archive = saved(tmp_path, "export.zip", zip_bytes(members)).path
    with data_files([archive]) as found:
        assert {file.label: text_of(file) for file in found} == {
            f"{archive}/in/a.txt": "first",
            f"{archive}/more.zip/b.txt": "second",
        }
        assert found[0].path.parent.parent.stat().st_mode & 0o077 == 0
    assert not any(file.path.exists() for file in found)


def test_tar_members_stay_inside_the_private_folder(tmp_path):
    archive = tmp_path / "export.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        for name in ["./a.txt", "../b.txt", f"{tmp_path}/c.txt"]:
            tar.addfile(tarfile.TarInfo(name), io.BytesIO())
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(archive)
        tar.addfile(link)
    with data_files([archive]) as found:
        assert sorted(file.stem for file in found) == ["a", "b", "c"]
        assert all(file.path.is_relative_to(found[0].path.parent) for file in found)
    assert list(tmp_path.iterdir()) == [archive]


def test_expansion_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "EXPANSION_FLOOR_BYTES", 1000)
    archive = saved(tmp_path, "big.zip", zip_bytes({"zeros.csv": bytes(2**21)})).path
    with pytest.raises(InputError, match=r"big\.zip: expands to over 200 times"), data_files([archive]):
        pass


def test_nesting_is_limited(tmp_path):
    content = b"x"
    for _ in range(5):
        content = zip_bytes({"inner.zip": content})
    with pytest.raises(InputError, match="nested"), data_files([saved(tmp_path, "a.zip", content).path]):
        pass


@pytest.mark.parametrize("name", ["cut.zip", "cut.tar.gz"])
def test_a_damaged_archive_is_named(tmp_path, name):
    with (
        pytest.raises(InputError, match=f"{name}: is damaged"),
        data_files([saved(tmp_path, name, b"PK").path]),
    ):
        pass


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"), data_files([tmp_path / "absent"]):
        pass


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_refused_with_the_remedy(tmp_path, encoding):
    with pytest.raises(InputError, match=r"a\.txt: .*save it as UTF-8"):
        text_of(saved(tmp_path, "a.txt", "Sjögren".encode(encoding)))


def test_a_cut_gzip_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv\.gz: is not a complete gzip"):
        text_of(saved(tmp_path, "a.csv.gz", gzip.compress(b"some words")[:-9]))


@pytest.mark.parametrize("delimiter", files.DELIMITERS)
def test_the_header_is_found_under_title_rows(tmp_path, delimiter):
    table = 'sep=@\nWard export, March\n\n"Patient ID"@ Lab  Name \n7@"a@\nb"\n@\n8\n'.replace("@", delimiter)
    file = saved(tmp_path, "a.csv", table.encode())
    assert find_header(file, lambda columns: "patient_id" in columns) == Header(
        delimiter, 3, ("patient_id", "lab_name")
    )
    assert rows_of(file) == [
        (5, {"patient_id": "7", "lab_name": f"a{delimiter}\nb"}),
        (8, {"patient_id": "8", "lab_name": ""}),
    ]


def test_a_table_without_the_wanted_columns_has_no_header(tmp_path):
    assert find_header(saved(tmp_path, "a.csv", b"a,b\n1,2\n"), lambda columns: "c" in columns) is None


def test_a_repeated_header_is_not_a_row(tmp_path):
    file = saved(tmp_path, "a.csv", b"Patient ID,x\n1,2\nPatient ID,x\n3,4,\n")
    assert [row["patient_id"] for _, row in rows_of(file)] == ["1", "3"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("1,2,3", "has 3 cells under 2 columns"), ('1,"open\n2,x', "a quotation mark is never")],
)
def test_a_broken_row_is_reported_by_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"a.csv, line 2: {cause}"):
        rows_of(saved(tmp_path, "a.csv", f"patient_id,x\n{row}\n".encode()))
