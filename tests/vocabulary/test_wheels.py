import hashlib
import zipfile

import pytest

from textmed.errors import InputError
from textmed.vocabulary.compiler.wheels import Wheel


@pytest.fixture
def sha256(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTMED_WHEELS", str(tmp_path))
    path = tmp_path / "terms-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("terms/data.txt", "gout")
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_wheel_in_the_named_folder_is_read_without_installing(sha256):
    assert Wheel("terms", "1.0", sha256).read("terms/data.txt") == b"gout"


def test_a_wheel_with_another_hash_is_refused(sha256):
    with pytest.raises(InputError, match="SHA-256"):
        Wheel("terms", "1.0", sha256[::-1]).read("terms/data.txt")
